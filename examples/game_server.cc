// One of two game servers that share a world, split at x = 0. A sheep walks east along a row of
// wheat and eats it, first on one server and then on the other. What it has eaten grows back.
#include <thread>

#include "example.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::examples {
namespace {

using namespace std::chrono_literals;

constexpr Area kField{{-1, 0}, {0, 0}};
constexpr Box kRow{{-4, 32, 0}, {3, 32, 0}};
constexpr const char* kWheat = "Plant_Wheat";
constexpr const char* kStubble = "Plant_Stubble";

struct Sheep {
  int eaten = 0;
};
struct Harvest {
  int eaten = 0;
};

absl::Status Run(Arguments arguments) {
  const std::string side = arguments[1];
  const bool west = side == "west";
  if (!west && side != "east") return absl::InvalidArgumentError("the side is west or east");
  const auto say = [&side](const std::string& text) {
    std::cout << side + ": " + text + "\n" << std::flush;
  };

  Schema schema;
  const auto transform = schema.types().transform;
  const Codec<Sheep> sheep_codec = BuilderCodec<Sheep>().Field("Eaten", &Sheep::eaten);
  const Codec<Harvest> harvest_codec = BuilderCodec<Harvest>().Field("Eaten", &Harvest::eaten);
  WK_ASSIGN_OR_RETURN(const auto sheep, schema.entities().Register("Sheep", sheep_codec));
  WK_ASSIGN_OR_RETURN(const auto harvest, schema.resources().Register("Harvest", harvest_codec));
  WK_ASSIGN_OR_RETURN(const auto storage, Connect(arguments[0], schema, {.author = side}));

  WorldOptions options = FlatWorld(schema);
  options.may_claim = [west](ColumnPos column) { return (column.x < 0) == west; };
  WK_ASSIGN_OR_RETURN(const auto world, World::Open(*storage, "shared", options));
  WK_ASSIGN_OR_RETURN(const Ticket ticket, world->Hold(kField));
  WK_RETURN_IF_ERROR(world->Await(world->WhenLoaded(kField)).status());
  ChunkStore& chunks = world->chunks();
  EntityStore& entities = world->entities();

  // The sheep steps over the border like anywhere else, and is then the other server's.
  absl::Status status;
  world->schedule()
      .Add("Graze", entities.Select(Mutable(transform), Mutable(sheep)),
           [&](const Step&, Transform& place, Sheep& grazer) {
             const BlockPos at{static_cast<int>(place.position.x), 32, 0};
             if ((at.x < 0) != west || at.x > kRow.max.x) return;
             status.Update(chunks.SetBlock(at, kStubble));
             status.Update(chunks.ScheduleTick(at, 1s));
             ++grazer.eaten;
             ++place.position.x;
           })
      .Every(100ms);
  world->schedule().Add("Regrow", [&](const Step&) {
    chunks.ForEachTicking({.blocks = kStubble}, [&](BlockPos at, std::string_view) {
      status.Update(chunks.SetBlock(at, kWheat));
      return BlockTickStrategy::kSleep;
    });
  });

  WK_RETURN_IF_ERROR(
      chunks.Fill(west ? Box{kRow.min, {-1, 32, 0}} : Box{{0, 32, 0}, kRow.max}, kWheat));
  if (west) entities.Spawn(transform({{kRow.min.x, 32, 0}, {}}), sheep());

  // Each reads the other's blocks and the world's resources as it does its own.
  const auto grown = [&](BlockPos at) { return chunks.GetBlock(at).value_or("") == kWheat; };
  while (status.ok() && (world->Get(harvest)->eaten == 0 || !grown(kRow.max))) {
    std::this_thread::sleep_for(33ms);
    status.Update(world->Tick());
    for (const auto& gone : world->changes().entities.removed) {
      if (gone.reason == RemoveReason::kUnload) say("the sheep has left");
    }
    for (const auto ref : entities.InRange({kRow.max.x + 1, 32, 0}, 0.5, sheep)) {
      WK_RETURN_IF_ERROR(world->Await(world->Acquire(harvest)).status());
      world->Edit(harvest)->eaten += entities.Get(ref, sheep)->eaten;
      WK_RETURN_IF_ERROR(world->DeclareTransfer(ref, harvest));
      WK_RETURN_IF_ERROR(entities.RemoveEntity(ref, RemoveReason::kRemove).status());
      say("the sheep is home");
    }
  }
  WK_RETURN_IF_ERROR(status);
  say(std::to_string(world->Get(harvest)->eaten) + " eaten, and grown again");
  return world->Close();
}

}  // namespace
}  // namespace worldkeep::examples

int main(int argc, char** argv) {
  return worldkeep::examples::Main(argc, argv, {"HOST:PORT", "west|east"},
                                   worldkeep::examples::Run);
}
