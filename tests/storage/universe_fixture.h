// A universe on real RocksDB, with hooks in the engine beneath it, and a clock that the test sets.
#pragma once

#include "chunks/sample_terrain.h"
#include "storage/engines/rocksdb_engine.h"
#include "storage/universe.h"
#include "tests/support/checks.h"
#include "tests/support/watched_engine.h"
#include "util/files.h"

namespace worldkeep {

class UniverseTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(Universe::Initialize(*OpenRocksDb(folder.path(), true, 8 << 20).value(), 77));
    Reopen();
    ASSERT_OK(universe->CreateWorld({"w"}, "founder"));
    for (int x = 0; x < 3; ++x) ASSERT_OK(Put(x, Sample(x), {}));
  }

  void Reopen() {
    universe.reset();
    auto watched =
        std::make_unique<WatchedEngine>(OpenRocksDb(folder.path(), false, 8 << 20).value());
    engine = watched.get();
    const auto clock = [this] { return std::chrono::system_clock::time_point(now); };
    universe = Universe::Open(std::move(watched), {clock}).value();
  }

  static Address At(int x) { return Address::Column("w", {x, 0}); }
  static std::string KeyOf(int x) { return ObjectKey(At(x), OwnerId{1}); }
  static Holder<ChunkStore> Sample(int x) { return SampleColumn(Schema::Default(), {x, 0}, 1); }

  absl::StatusOr<Revision> Put(int x, const Holder<ChunkStore>& column, Revision read) {
    return universe->Commit(
        {"builder", {{At(x), read, PackObject(ObjectKind::kColumn, column.Encode()).value()}}});
  }

  std::string Raw(const std::string& key) { return engine->NewSnapshot()->Get(key)->value(); }

  void Tamper(const std::string& key, std::optional<std::string> value) {
    ASSERT_OK(engine->Write({{key, std::move(value)}}));
    Reopen();
  }

  // Column 1 reports the damage, and its neighbours still arrive.
  void ExpectOnlyTheMiddleColumnLost(const std::string& cause) {
    std::vector<absl::Status> answers;
    ASSERT_OK(universe->Load(std::vector{At(0), At(1), At(2)}, {}, [&](const StoredObject& object) {
      answers.push_back(object.Unpack().status());
      return absl::OkStatus();
    }));
    ASSERT_EQ(answers.size(), 3);
    EXPECT_TRUE(answers[0].ok() && answers[2].ok());
    EXPECT_FAILS(answers[1], Code::kDataLoss, "world \"w\", column 1,0: " + cause);
  }

  void CollectGarbage() {
    while (universe->CollectGarbage().value()) continue;
  }

  // Hour by hour, as a service sees it: a jump of the clock does not age history.
  void Pass(std::chrono::seconds time) {
    for (const auto end = now + time; now < end;) {
      CollectGarbage();
      now = std::min(end, now + std::chrono::hours(1));
    }
  }

  int CountKeys(std::string_view space) {
    int keys = 0;
    EXPECT_TRUE(engine->NewSnapshot()
                    ->Scan(space, KeyAfter(space), [&](auto, auto) { return ++keys > 0; })
                    .ok());
    return keys;
  }

  JournalEntry Journal(uint64_t revision) {
    return JournalEntry::Decode(JournalKey(revision), Raw(JournalKey(revision))).value();
  }

  TemporaryFolder folder = TemporaryFolder::Create().value();
  std::chrono::seconds now{5};

  std::shared_ptr<Universe> universe;
  WatchedEngine* engine = nullptr;
};

}  // namespace worldkeep
