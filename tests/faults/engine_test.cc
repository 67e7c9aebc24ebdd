// The embedded engine alone: while descriptors run short, and while checks overlap.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <map>
#include <thread>

#include "storage/engines/rocksdb_engine.h"
#include "tests/disk/watch.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep {
namespace {

// While it lives, the process can open only so many more files.
class Shortage {
 public:
  explicit Shortage(int spare) {
    getrlimit(RLIMIT_NOFILE, &usual_);
    const rlimit low{std::min<rlim_t>(usual_.rlim_cur, 256), usual_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &low);
    for (int each = open("/", O_RDONLY); each >= 0; each = open("/", O_RDONLY))
      held_.push_back(each);
    for (; spare > 0; --spare, held_.pop_back()) close(held_.back());
  }
  Shortage(const Shortage&) = delete;
  ~Shortage() {
    for (const int each : held_) close(each);
    setrlimit(RLIMIT_NOFILE, &usual_);
  }

 private:
  rlimit usual_{};
  std::vector<int> held_;
};

class EmbeddedEngine : public testing::Test {
 protected:
  using Values = std::map<std::string, std::string>;

  static constexpr size_t kCacheBytes = size_t{1} << 20;  // so a few writes fill a table
  static constexpr int kPlenty = 40;

  void SetUp() override {
    disk::Watch(canonical(folder.path()));  // only to spare the syncs
    engine = OpenRocksDb(db, true, kCacheBytes).value();
    for (int i = 0; i < 12; ++i) ASSERT_OK(Write());
  }
  void TearDown() override {
    engine.reset();
    disk::Watch("");
  }

  // A failed one is written again first, as the committer does.
  absl::Status Write() {
    if (pending.empty()) {
      for (const char* space : {"H", "V", "O"})
        pending.push_back({space + std::to_string(random.Between(0, 30)), random.Noise(40'000)});
    }
    WK_RETURN_IF_ERROR(engine->Write(pending));
    for (const Mutation& each : std::exchange(pending, {})) acknowledged[each.key] = *each.value;
    return absl::OkStatus();
  }

  absl::StatusOr<Values> Stored() const {
    Values all;
    for (const auto& [begin, end] : {std::pair("H", "I"), {"V", "W"}, {"O", "P"}}) {
      WK_RETURN_IF_ERROR(engine->NewSnapshot()->Scan(
          begin, end, [&all](auto key, auto value) { return all.emplace(key, value).second; }));
    }
    return all;
  }

  absl::Status Reopen() {
    engine.reset();
    WK_ASSIGN_OR_RETURN(engine, OpenRocksDb(db, false, kCacheBytes));
    return absl::OkStatus();
  }

  void Note(const absl::Status& status) {
    if (status.ok()) return;
    ++failures;
    EXPECT_EQ(status.code(), Code::kUnavailable) << status;
  }

  TemporaryFolder folder = TemporaryFolder::Create().value();
  std::filesystem::path db = folder.path() / "db";
  Random random;
  std::unique_ptr<Engine> engine;
  Batch pending;
  Values acknowledged;
  int failures = 0;
};

TEST_F(EmbeddedEngine, WithFewDescriptorsEveryFailureIsTransientAndNothingIsLost) {
  for (int spare = 0; spare < 12; ++spare) {
    SCOPED_TRACE(spare);
    {
      const Shortage shortage(spare);
      for (int i = 0; i < 12; ++i) Note(Write());
      Note(engine->Compact(""));
      Note(Stored().status());
      const auto damaged = engine->CheckFiles();
      Note(damaged.status());
      EXPECT_THAT(damaged.value_or(std::vector<std::string>()), testing::IsEmpty());
    }
    ASSERT_OK(Write());
    ASSERT_TRUE(Stored().value() == acknowledged);
  }
  EXPECT_GT(failures, 0);
  ASSERT_OK(Reopen());
  EXPECT_TRUE(Stored().value() == acknowledged);
}

TEST_F(EmbeddedEngine, OpeningWithFewDescriptorsFindsNoDamage) {
  // As a kill leaves it: the last write is only in the log.
  ASSERT_OK(engine->Compact(""));
  ASSERT_OK(Write());
  const std::filesystem::path killed = folder.path() / "killed";
  {
    // Nothing is under way after the compaction, but the removal of its inputs.
    std::error_code gone;
    create_directory(killed);
    const std::vector<std::string> names = FileNames(db).value();
    for (const std::string& name : names) copy_file(db / name, killed / name, gone);
  }
  engine.reset();
  db = killed;
  for (int spare = 0; !engine && spare < kPlenty; ++spare) {
    const Shortage shortage(spare);
    Note(Reopen());
  }
  EXPECT_GT(failures, 0);
  ASSERT_TRUE(engine);
  EXPECT_TRUE(Stored().value() == acknowledged);
}

TEST_F(EmbeddedEngine, ASalvageWithFewDescriptorsLosesNothing) {
  engine.reset();
  remove(db / "CURRENT");
  absl::Status status = absl::UnknownError("not tried");
  for (int spare = 0; !status.ok() && spare < kPlenty; ++spare) {
    const Shortage shortage(spare);
    status = SalvageRocksDb(db, false, [](const EngineSnapshot&, const DamageReport& damage) {
               EXPECT_FALSE(damage.tables_lost);
               EXPECT_EQ(damage.writes_lost, 0);
               return Batch();
             }).status();
    Note(status);
  }
  EXPECT_GT(failures, 0);
  ASSERT_OK(status);
  ASSERT_OK(Reopen());
  EXPECT_TRUE(Stored().value() == acknowledged);
}

TEST_F(EmbeddedEngine, WritesGoOnAfterARepairThatRanOutOfDescriptors) {
  ASSERT_OK(engine->Compact(""));
  const std::vector<std::string> names = FileNames(db).value();
  for (const std::string& name : names) {
    if (!name.ends_with(".sst")) continue;
    ASSERT_OK(File::Open(db / name, O_WRONLY)->Write(100, "damage"));
  }
  {
    std::optional<Shortage> shortage;
    const auto repaired = engine->Rebuild([&](const EngineSnapshot&, const std::vector<KeyRange>&) {
      shortage.emplace(0);
      return Batch();
    });
    EXPECT_EQ(repaired.status().code(), Code::kUnavailable);
  }
  ASSERT_OK(engine->Write({{"Olater", "kept"}}));
  ASSERT_OK(Reopen());
  EXPECT_EQ(engine->NewSnapshot()->Get("Olater").value(), "kept");
}

TEST_F(EmbeddedEngine, ChecksThatOverlapFindNoDamageBesideCompactions) {
  std::atomic<int> false_alarms = 0;
  std::atomic<int> checks = 0;
  std::vector<std::jthread> checkers;
  checkers.reserve(4);
  for (int i = 0; i < 4; ++i) {
    checkers.emplace_back([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++checks)
        false_alarms += engine->CheckFiles()->empty() ? 0 : 1;
    });
  }
  for (int round = 0; round < 20 || checks < 200; ++round) {
    ASSERT_OK(Write());
    ASSERT_OK(engine->Compact(""));
  }
  checkers.clear();
  EXPECT_EQ(false_alarms, 0);
}

}  // namespace
}  // namespace worldkeep
