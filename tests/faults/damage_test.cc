// Damage to each file of a data directory, as a kill leaves it.
#include <iostream>

#include "tests/disk/watch.h"
#include "tests/faults/universe_script.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"
#include "tests/support/stamped.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kDb = "new/data/db/";

class Damage : public testing::Test {
 protected:
  void SetUp() override { Reach("stamp 30"); }
  void TearDown() override { disk::Watch(""); }

  void Reach(const char* step) {
    const size_t done = UniverseScript(folder.path()).StepsTo(step);
    expected = UniverseScript(folder.path()).Expected(done);
    files = FilesAfter(UniverseScript::New, done).value();
    // A compaction may have been under way. The tests decide whether a table is unfinished.
    std::erase_if(files, [](const auto& file) {
      constexpr std::string_view kTableEnd = "\xf7\xcf\xf4\x85\xb7\x41\xe2\x88";
      return file.first.ends_with(".sst") && !file.second.ends_with(kTableEnd);
    });
    disk::Watch(canonical(folder.path()));  // only to spare the syncs
    disk::WriteFiles(folder.path(), files);
    UniverseScript whole(folder.path());
    ASSERT_EQ(whole.Observe().value(), expected);
    last = whole.universe().Describe()->revision;
  }

  // The largest of the engine's that has this in its name.
  std::string Named(const char* part) {
    std::string found;
    for (const auto& [path, content] : files) {
      if (path.find(part) != std::string::npos &&
          (found.empty() || content.size() > files[found].size()))
        found = path;
    }
    return found;
  }

  // After the compaction no flush is under way, which could make a log obsolete and its loss
  // harmless.
  std::string ReachOneLog() {
    Reach("stamp 41");
    return Named(".log");
  }

  void Put(const std::string& path, const std::optional<std::string>& content) {
    damaged = files;
    damaged.erase(path);
    if (content) damaged[path] = *content;
    disk::WriteFiles(folder.path(), damaged);
  }

  absl::StatusOr<Stamps> Observe() { return UniverseScript(folder.path()).Observe(); }
  absl::StatusOr<SalvageReport> Salvage(bool dry_run = false) {
    return DataDirectory::Salvage(UniverseScript(folder.path()).path(), dry_run);
  }

  // Whether all that differs is reported as damaged.
  bool IsRightOrReported(const Stamps& seen) const {
    const bool has_gap =
        std::ranges::any_of(seen, [](const auto& each) { return each.first.ends_with("gap"); });
    return std::ranges::all_of(
               seen,
               [&](const auto& each) {
                 return each.second == kDamagedStamp ||
                        (expected.contains(each.first) && expected.at(each.first) == each.second);
               }) &&
           std::ranges::all_of(
               expected, [&](const auto& each) { return has_gap || seen.contains(each.first); });
  }

  void ExpectRightOrReported() {
    ++tried;
    absl::StatusOr<Stamps> seen = Observe();
    if (seen.ok()) {
      EXPECT_TRUE(IsRightOrReported(*seen)) << testing::PrintToString(*seen);
      return;
    }
    if (absl::IsUnimplemented(seen.status())) return;  // FORMAT names a later one
    ASSERT_EQ(seen.status().code(), Code::kDataLoss) << seen.status();
    if (MessageOf(seen.status()).find("salvage") == std::string::npos) return;  // it opens
    ++salvaged;
    ASSERT_OK_AND_ASSIGN(const SalvageReport report, Salvage());
    UniverseScript script(folder.path());
    seen = script.Observe();
    ASSERT_TRUE(seen.ok() || (absl::IsDataLoss(seen.status()) && !report.lost.empty()))
        << seen.status();
    EXPECT_TRUE(!report.lost.empty() || IsRightOrReported(*seen)) << testing::PrintToString(*seen);
    EXPECT_THAT(seen.value_or(Stamps()),
                testing::Not(Contains(testing::Pair(testing::_, kWrongStamp))));
    ASSERT_OK(script.universe().CreateWorld({"new"}, ""));
    ASSERT_OK(script.universe().Compact());
  }

  TemporaryFolder folder = TemporaryFolder::Create().value();
  Stamps expected;
  Revision last;
  disk::Files files;
  disk::Files damaged;
  int tried = 0;
  int salvaged = 0;
};

TEST_F(Damage, IntactInAnyFileEndsInTheRightDataOrInAReportAndWhatIsRefusedCanBeSalvaged) {
  Random random;
  for (const char* step : {"stamp 30", "stamp 41"}) {
    Reach(step);
    for (const auto& [path, content] : files) {
      if (path.ends_with('/')) continue;
      SCOPED_TRACE(path);
      Put(path, std::nullopt);
      ExpectRightOrReported();
      Put(path, std::string(content.size(), '\0'));
      ExpectRightOrReported();
      for (size_t i = 0; i < 2 + 14 / Stride() && !HasFailure(); ++i) {
        // Half of it near the end, where a table has its index and its footer.
        const size_t spared =
            i % 2 * (content.size() - std::min<size_t>(content.size(), 64 << i % 5));
        Put(path, content.substr(0, spared) + random.Damage(content.substr(spared)));
        ExpectRightOrReported();
      }
    }
  }
  EXPECT_GT(salvaged, 10);
  std::cout << "survived " << tried << ", of which " << salvaged << " by a salvage\n";
}

TEST_F(Damage, DurableALogThatIsChangedCutShortOrMissingIsRefusedAndLeftAsItIs) {
  const std::string log = ReachOneLog();
  std::string changed = files[log];
  changed[changed.size() / 2] ^= 1;
  for (const std::optional<std::string>& content : std::vector<std::optional<std::string>>{
           changed, files[log].substr(0, files[log].size() - 1), "", std::nullopt}) {
    Put(log, content);
    EXPECT_FAILS(Observe(), Code::kDataLoss, "is damaged, cut short or missing");
    ASSERT_OK(Salvage(true));
    EXPECT_TRUE(disk::ReadFiles(folder.path()) == damaged);
  }
}

TEST_F(Damage, GarbageInALogIsHarmlessAtItsEndAndRefusedBeforeWhateverTypeItSeemsToHave) {
  const std::string log = ReachOneLog();
  for (char type = 1; type < 12; ++type) {
    SCOPED_TRACE(static_cast<int>(type));
    const std::string garbage(64, type);
    Put(log, files[log] + garbage);
    EXPECT_EQ(Observe().value(), expected);
    Put(log, garbage + files[log].substr(garbage.size()));
    EXPECT_FAILS(Observe(), Code::kDataLoss, "is damaged, cut short or missing");
    ASSERT_OK(Salvage(true));
  }
}

TEST_F(Damage, ASalvageGoesBackToOneRevisionListsWhatIsLostAndTakesNoOldRevision) {
  UniverseScript script(folder.path());
  ASSERT_OK(script.Observe());
  const Address column = Address::Column("w", {0, 0});
  // The first fills a block of the log, beyond which the second can still be read.
  ASSERT_OK(CommitStamp(script.universe(), {column}, 50, 40'000));
  ASSERT_OK(CommitStamp(script.universe(), {column}, 51, 1000, {"builder", {}}));
  const LeaseId lease = script.universe().OpenLease({"game"}, {}).value();
  files = disk::ReadFiles(folder.path());

  const TemporaryFolder other = TemporaryFolder::Create().value();
  files[Named(".log")][100] ^= 1;
  disk::WriteFiles(other.path(), files);
  UniverseScript saved(other.path());
  ASSERT_OK_AND_ASSIGN(const SalvageReport report, DataDirectory::Salvage(saved.path(), false));
  EXPECT_THAT(
      report.lost,
      testing::ElementsAre(
          fmt::format("all after revision {}: 3 of the log's writes", last.number),
          fmt::format(R"(revision {}, by "builder": world "w", column 0,0)", last.number + 2)));
  EXPECT_TRUE(
      disk::ReadFiles(saved.path() / report.kept).at(Named(".log").substr(std::strlen(kDb))) ==
      files[Named(".log")]);
  EXPECT_EQ(saved.Observe().value(), expected);
  Universe& universe = saved.universe();
  EXPECT_FAILS(universe.Commit({"", {{column, last, {}}}}), Code::kAborted,
               "not one of this universe");
  EXPECT_FAILS(universe.DescribeAsOf(last), Code::kOutOfRange, "not one of this universe");
  EXPECT_FAILS(universe.RenewLease(lease, 0, {}), Code::kAborted, "has ended");
}

TEST_F(Damage, ASalvageLosesNothingToALostManifestOrFormat) {
  for (const char* name : {"MANIFEST", "CURRENT", "FORMAT"}) {
    SCOPED_TRACE(name);
    Put(Named(name), std::nullopt);
    EXPECT_FAILS(Observe(), Code::kDataLoss, "worldkeep salvage");
    ASSERT_OK_AND_ASSIGN(const SalvageReport report, Salvage());
    EXPECT_THAT(report.lost, IsEmpty());
    EXPECT_EQ(Observe().value(), expected);
    EXPECT_FAILS(Salvage(), Code::kFailedPrecondition, "opens as it is");
  }
}

TEST_F(Damage, OnlyTheManifestTellsAnUnfinishedTableFromOneThatIsCutShort) {
  const std::string table = Named(".sst");
  files[std::filesystem::path(table).replace_filename("999999.sst")] = files[table].substr(0, 100);
  Put("", std::nullopt);
  EXPECT_EQ(Observe().value(), expected);
  Put(Named("MANIFEST"), std::nullopt);
  EXPECT_THAT(Salvage().value().lost, Contains(HasSubstr("a table of which nothing is known")));
}

TEST_F(Damage, ASalvageNamesTheWorldsWhoseEntriesAreLost) {
  // RocksDB notes in each table which family it is of.
  for (const auto& [path, content] : disk::Files(files)) {
    if (path.ends_with(".sst") && content.find("namedefault") != std::string::npos)
      files.erase(path);
  }
  Put("", std::nullopt);
  ASSERT_OK_AND_ASSIGN(const SalvageReport report, Salvage());
  EXPECT_THAT(report.lost, Contains(HasSubstr("the name of a group, which is now \"salvaged-")));
  EXPECT_THAT(Observe().value(), Contains(testing::Pair(HasSubstr("column 7,0"), 30)));
}

}  // namespace

}  // namespace worldkeep
