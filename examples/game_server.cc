// One of two game servers that share a world, split at x = 0. A player walks back and forth across
// that line, laying bricks from a backpack. Whichever server it stands on has it.
#include <iostream>

#include "example.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::examples {
namespace {

using Entity = Ref<EntityStore>;

constexpr Uuid kWalker{0x3a1c000000004000, 0x8000000000000001};
constexpr const char* kBrick = "Rock_Stone_Brick";
constexpr int kRow = 8;
constexpr int kBricks = 4 * kRow;
constexpr Area kField{{-1, 0}, {0, 0}};

struct Backpack {
  int bricks = kBricks;
};

// The path runs east along one row, and west along the next.
BlockPos PathAt(int step) {
  const int row = step / kRow;
  const int along = row % 2 == 0 ? step % kRow : kRow - 1 - step % kRow;
  return {along - kRow / 2, 32, row};
}

class GameServer {
 public:
  GameServer(World& world, ComponentType<EntityStore, Backpack> backpack, std::string side)
      : world_(world), backpack_(backpack), side_(std::move(side)) {}

  static bool IsOn(const std::string& side, int x) { return (x < 0) == (side == "west"); }

  // Returns once the whole path can be seen from here.
  absl::Status Play() {
    std::optional<Future<Entity>> joining;
    while (BricksOn(true) + BricksOn(false) < kBricks) {
      if (!joining) joining = world_.AddPlayer(kWalker, Holder(backpack_()));
      WK_RETURN_IF_ERROR(world_.Tick());
      if (!joining->WaitFor(std::chrono::milliseconds(10))) continue;
      WK_ASSIGN_OR_RETURN(const Entity player, std::exchange(joining, std::nullopt)->Get());
      WK_RETURN_IF_ERROR(Walk(player));
    }
    Say(std::to_string(BricksOn(true)) + " bricks here, and " + std::to_string(BricksOn(false)) +
        " in the copy of the other side");
    return absl::OkStatus();
  }

 private:
  // Until the next step is the other server's.
  absl::Status Walk(Entity player) {
    EntityStore& entities = world_.entities();
    const int brought = entities.Get(player, backpack_)->bricks;
    int bricks = brought;
    for (; bricks > 0 && IsOn(side_, PathAt(kBricks - bricks).x); --bricks) {
      const BlockPos at = PathAt(kBricks - bricks);
      WK_RETURN_IF_ERROR(world_.SetBlock(at, kBrick));
      WK_RETURN_IF_ERROR(world_.DeclareTransfer(player, world_.chunks().ColumnAt(ColumnOf(at))));
      entities.Put(player, backpack_, {bricks - 1});
      entities.Put(player, world_.schema().types().transform,
                   {{at.x + 0.5, at.y + 1.0, at.z + 0.5}, {}});
    }
    if (bricks < brought)
      Say("the player comes with " + std::to_string(brought) + " bricks, and leaves with " +
          std::to_string(bricks));
    WK_RETURN_IF_ERROR(entities.RemoveEntity(player, RemoveReason::kUnload).status());
    return world_.Await(world_.Save()).status();
  }

  int BricksOn(bool this_side) const {
    int count = 0;
    for (int step = 0; step < kBricks; ++step) {
      const BlockPos at = PathAt(step);
      if (IsOn(side_, at.x) == this_side && world_.chunks().GetBlock(at).value_or("") == kBrick)
        ++count;
    }
    return count;
  }

  void Say(const std::string& text) const { std::cout << side_ + ": " + text + "\n" << std::flush; }

  World& world_;
  ComponentType<EntityStore, Backpack> backpack_;
  std::string side_;
};

absl::Status Run(Arguments arguments) {
  const std::string side = arguments[1];
  if (side != "west" && side != "east")
    return absl::InvalidArgumentError("the side is west or east");
  Schema schema;
  const Codec<Backpack> codec =
      BuilderCodec<Backpack>().Field("Bricks", &Backpack::bricks, InRange(0, kBricks));
  WK_ASSIGN_OR_RETURN(const auto backpack, schema.entities().Register("Backpack", codec));
  WK_ASSIGN_OR_RETURN(const auto storage, Connect(arguments[0], schema, {.author = side}));

  WorldOptions options = FlatWorld(schema);
  options.view_radius = 0;
  options.may_claim = [side](ColumnPos column) { return GameServer::IsOn(side, column.x); };
  // The player leaves when it walks out, not when the other server asks.
  options.on_hand_over = [](const Address&, const std::string&) { return false; };
  WK_ASSIGN_OR_RETURN(const auto world, World::Open(*storage, "shared", options));
  WK_ASSIGN_OR_RETURN(const Ticket ticket, world->Hold(kField));
  WK_RETURN_IF_ERROR(world->Await(world->WhenLoaded(kField)).status());
  WK_RETURN_IF_ERROR(GameServer(*world, backpack, side).Play());
  return world->Close();
}

}  // namespace
}  // namespace worldkeep::examples

int main(int argc, char** argv) {
  return worldkeep::examples::Main(argc, argv, {"HOST:PORT", "west|east"},
                                   worldkeep::examples::Run);
}
