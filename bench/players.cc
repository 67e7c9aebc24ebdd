#include "worldkeep/bench/players.h"

#include <random>

#include "worldkeep/chunks/internal/backoff.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::bench {

absl::Status MakeWorld(const Options& options, const std::string& address) {
  WK_ASSIGN_OR_RETURN(const Terrain terrain, Terrain::Load(options, Schema::Default()));
  WK_ASSIGN_OR_RETURN(const auto storage, Connect(address, Schema::Default()));
  WK_RETURN_IF_ERROR(storage->CreateWorld(kWorld).Get().status());
  for (int x = 0; x < kSide; ++x) {
    Changes row;
    for (int z = 0; z < kSide; ++z) row.PutColumn(kWorld, {x, z}, terrain.At({x, z}), {});
    WK_RETURN_IF_ERROR(storage->Commit(std::move(row)).Get().status());
  }
  return absl::OkStatus();
}

absl::Status Play(RecordStore& store, int writer, const std::stop_token& stop,
                  const std::function<void(uint64_t revision, Clock::time_point sent)>& committed) {
  constexpr std::chrono::milliseconds kCommitInterval(100);
  std::mt19937 random(writer);
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  Revision read = universe.revision;
  for (auto next = Clock::now() + writer * kCommitInterval / kWriters;; next += kCommitInterval) {
    WaitOrStop(next - Clock::now(), stop);
    if (stop.stop_requested()) return absl::OkStatus();
    const ColumnPos at{static_cast<int>(random() % (kSide / kWriters)) * kWriters + writer,
                       static_cast<int>(random() % kSide)};
    const ColumnEdit edit{
        .cells = {{BlockInColumn(at, 40 * kMapCells + random() % kMapCells), "Rock_Gold"}}};
    const Clock::time_point sent = Clock::now();
    WK_ASSIGN_OR_RETURN(read,
                        store.Commit({"", {{Address::Column(kWorld, at), read, {}, {}, edit}}}));
    committed(read.number, sent);
  }
}

}  // namespace worldkeep::bench
