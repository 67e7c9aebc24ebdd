// A ticking block that turns the stone around it to ice. Each run plays ten ticks, and the next
// goes on from there: nothing here saves anything.
#include "example.h"
#include "worldkeep/storage/open.h"

namespace worldkeep::examples {
namespace {

constexpr const char* kIce = "Rock_Ice";
constexpr BlockPos kSeed{0, 31, 0};

absl::Status Freeze(ChunkStore& chunks, BlockPos at) {
  WK_ASSIGN_OR_RETURN(const std::string block, chunks.GetBlock(at));
  if (block != "Rock_Stone") return absl::OkStatus();
  WK_RETURN_IF_ERROR(chunks.SetBlock(at, kIce));
  return chunks.SetTicking(at, true);
}

BlockTickStrategy Spread(ChunkStore& chunks, BlockPos at) {
  if (chunks.GetBlock(at).value_or("") != kIce) return BlockTickStrategy::kIgnored;
  absl::Status status;
  for (const auto& [x, z] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
    status.Update(Freeze(chunks, {at.x + x, at.y, at.z + z}));
  }
  // At the edge of what is loaded it keeps ticking, and goes on once its neighbour is there.
  return status.ok() ? BlockTickStrategy::kSleep : BlockTickStrategy::kContinue;
}

absl::Status Run(Arguments arguments) {
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(const auto storage, Open(arguments[0], schema));
  WK_ASSIGN_OR_RETURN(const auto world, World::Open(*storage, "winter", FlatWorld(schema)));
  ChunkStore& chunks = world->chunks();
  world->schedule().Add("Ice", [&](const Step&) {
    chunks.ForEachTicking([&](BlockPos at) { return Spread(chunks, at); });
  });

  const Area area = Area::Around({0, 0}, 2);
  WK_ASSIGN_OR_RETURN(const Ticket ticket, world->Hold(area));
  WK_RETURN_IF_ERROR(world->Await(world->WhenLoaded(area)).status());
  WK_RETURN_IF_ERROR(Freeze(chunks, kSeed));
  for (int tick = 0; tick < 10; ++tick) WK_RETURN_IF_ERROR(world->Tick());

  int frozen = 0;
  area.ForEach([&](ColumnPos column) {
    for (int cell = 0; cell < kMapCells; ++cell) {
      frozen +=
          chunks.GetBlock(BlockInColumn(column, kSeed.y * kMapCells + cell)).value_or("") == kIce;
    }
  });
  std::cout << frozen << " blocks of ice\n";
  return world->Close();
}

}  // namespace
}  // namespace worldkeep::examples

int main(int argc, char** argv) {
  return worldkeep::examples::Main(argc, argv, {"DATA_DIRECTORY"}, worldkeep::examples::Run);
}
