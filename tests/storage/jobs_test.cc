
#include <random>

#include "chunks/column_access.h"
#include "jobs/migration.h"
#include "storage/maintenance/repair_copy.h"
#include "storage/maintenance/salvage.h"
#include "tests/storage/history_fixture.h"
#include "world/new_storage.h"
#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Jobs : public HistoryTest {
 protected:
  // Each entity is known by its number, and one that is 0 has no UUID.
  Revision Place(const Address& column, const std::vector<uint64_t>& entities) {
    Array list;
    for (const uint64_t number : entities)
      list.emplace_back(Document{
          {"Components",
           number == 0 ? Document() : Document{{"UUID", Document{{"UUID", Uuid{0, number}}}}}}});
    return Set(column,
               Document{{"Components", Document{{"EntityChunk", Document{{"Entities", list}}}}}});
  }

  std::vector<uint64_t> EntitiesAt(const Address& address) {
    Document column = Content(address);
    std::vector<uint64_t> numbers;
    for (Value& entity : *EntitiesOf(column))
      numbers.push_back(UuidOfEntity(entity).value_or(Uuid()).low);
    return numbers;
  }

  // So large that a job takes a commit for every few.
  void PutPlayers(const Document& components) {
    std::mt19937 random(1);
    for (uint64_t i = 1; i <= kPlayers; ++i) {
      std::string noise(300'000, '\0');
      for (char& each : noise) each = static_cast<char>(random());
      Set(Address::Player({0, i}), Document{{"Components", components}, {"Noise", Bytes(noise)}});
    }
  }

  // The disk fails once so many commits of a job are on it, with the next one there too.
  void FailAfter(int commits) {
    engine->after_write = [commits](const Batch& batch) mutable {
      if (std::ranges::any_of(
              batch, [](const Mutation& each) { return each.key.starts_with(kJournalSpace); }))
        --commits;
      return commits < 0 ? absl::UnavailableError("the disk is gone") : absl::OkStatus();
    };
  }

  Job BeginRestore(const std::string& world) {
    return universe->BeginJob({{Uuid::Random()}, {JobKind::kRestore}, "", {world}}).value();
  }

  static constexpr uint64_t kPlayers = 12;
};

TEST_F(Jobs, ARollbackNeitherDoublesAnEntityThatLeftNorLosesOneThatCameIn) {
  ASSERT_OK(universe->CreateWorld({"nether"}, ""));
  ASSERT_OK(universe->ForkWorld({"w", "pruned"}));
  const Address inside = At(10), beside = At(11), outside = At(20),
                elsewhere = Address::Column("nether", {0, 0});
  Place(inside, {1, 2, 3, 4, 7, 0});
  Place(beside, {});
  Place(outside, {5, 7});
  const Revision then = Place(elsewhere, {});
  ASSERT_OK(universe->ForkWorld({"w", "copy"}));
  // 1 leaves, 2 changes worlds, 3 dies, 4 moves within, 5 comes in, 6 is born; one of two 7s dies.
  Place(inside, {5, 6});
  Place(beside, {4});
  Place(outside, {1, 7});
  Place(elsewhere, {2});
  ASSERT_OK(RunOrder({.kind = JobKind::kPrune, .scope = {"pruned", Area{}}, .forget = true}));
  ASSERT_OK_AND_ASSIGN(const Job job,
                       RunOrder({JobKind::kRollback, {"w", Area{{10, 0}, {11, 0}}}, false, then}));
  EXPECT_THAT(EntitiesAt(inside), ElementsAre(3, 4, 7, 0, 5));
  EXPECT_THAT(EntitiesAt(beside), ElementsAre());
  EXPECT_THAT(EntitiesAt(outside), ElementsAre(1, 7));
  EXPECT_THAT(EntitiesAt(elsewhere), ElementsAre(2));
  EXPECT_EQ(job.after, job.before + 1);
  for (const char* note : {"0001 has moved to world \"w\", column 20,0",
                           "doubtful: world \"w\", column 10,0: an entity without a UUID",
                           "no past to compare: copy, pruned"})
    EXPECT_THAT(job.step.report.notes, Contains(HasSubstr(note)));
}

TEST_F(Jobs, FencedARollbackIsRefusedByAnyClaimInItsAreaUnlessItIsForced) {
  Set("w", 6, 1);
  const Revision then = Set("w", 5, 1);
  const Revision read = Set("w", 5, 2);
  ASSERT_OK_AND_ASSIGN(const LeaseId game, universe->OpenLease({"game"}, {}));
  ASSERT_OK(universe->StartClaim({game, {At(6), At(0)}}));
  JobOrder order{JobKind::kRollback, {"w", Area{{5, 0}, {6, 0}}}, false, then};
  EXPECT_THAT(RunOrder(order, true)->step.report.notes,
              Contains(HasSubstr("refused without --force")));
  EXPECT_FAILS(RunOrder(order), Code::kAborted, "column 6,0: is claimed by \"game\"");
  EXPECT_EQ(Now(), read);
  EXPECT_TRUE(universe->ListJobs().empty());
  order.force = true;
  ASSERT_OK(RunOrder(order));
  EXPECT_EQ(Get("w", 5).value(), 1);
  EXPECT_THAT(universe->RenewLease(game, 0, {})->lost, ElementsAre(At(6)));
  EXPECT_EQ(universe->leases().Count(), std::pair(size_t{1}, size_t{1}));
}

TEST_F(Jobs, AMigrationThatIsCutShortChangesEachObjectExactlyOnce) {
  PutPlayers({{"Bag", Document{{"Left", "a"}, {"Right", "b"}}}});
  const Revision before = Now();
  // Applied twice, it would swap them back.
  const JobOrder order{.kind = JobKind::kMigrate,
                       .plan = R"({"steps": [{"op": "replace_value", "from": "a", "to": "t"},
      {"op": "replace_value", "from": "b", "to": "a"}, {"op": "replace_value", "from": "t", "to": "b"}]})"};
  FailAfter(1);
  EXPECT_FAILS(RunOrder(order), Code::kUnavailable, "the disk is gone");
  Reopen();
  TrimAll();
  ASSERT_EQ(universe->Describe()->jobs.size(), 1);
  EXPECT_FAILS(RunOrder({JobKind::kRollback, {"w"}, false, Now()}), Code::kFailedPrecondition,
               "is unfinished");
  EXPECT_FAILS(universe->DeleteWorld("w", "", false), Code::kFailedPrecondition, "is unfinished");
  // A backup or an export meanwhile has none of it.
  EXPECT_EQ(PastReader::Open(*universe, When()).value()->RevisionOf(false, kDefaultGroup), before);

  ASSERT_OK_AND_ASSIGN(const Job job, RunOrder(order));
  EXPECT_EQ(std::tuple(job.step.run, job.before, job.step.report.changed),
            std::tuple(2, before.number, kPlayers));
  for (uint64_t i = 1; i <= kPlayers; ++i)
    EXPECT_EQ(*Content(Address::Player({0, i})).Find("Components"),
              Json(R"({"Bag": {"Left": "b", "Right": "a"}})"));
}

TEST_F(Jobs, AMigrationLeavesOutWhatIsClaimedAndForceTakesOnlyWhatItChanges) {
  for (uint64_t i = 1; i <= 3; ++i)
    Set(Address::Player({0, i}), Json(R"({"Components": {"Old": {}}})"));
  ASSERT_OK_AND_ASSIGN(const LeaseId game, universe->OpenLease({"game"}, {}));
  ASSERT_OK(universe->StartClaim({game, {Address::Player({0, 2}), At(0)}}));
  JobOrder order{.kind = JobKind::kMigrate,
                 .plan = R"({"steps": [{"op": "drop_component", "component": "Old"}]})"};
  for (const bool dry_run : {true, false}) {
    ASSERT_OK_AND_ASSIGN(const Job job, RunOrder(order, dry_run));
    EXPECT_EQ(job.step.report.changed, 2);
    EXPECT_THAT(job.step.report.left_out, ElementsAre(HasSubstr("0002: is claimed by \"game\"")));
  }
  order.force = true;
  EXPECT_EQ(RunOrder(order)->step.report.changed, 1);
  EXPECT_THAT(universe->RenewLease(game, 0, {})->lost, ElementsAre(Address::Player({0, 2})));
}

TEST_F(Jobs, ARepairKeepsAJobWhoseEntryIsLost) {
  const Job job = BeginRestore("w");
  const std::string key = JobKey(job.id());
  ASSERT_OK(engine->Write({{key, std::nullopt}}));
  ASSERT_OK(engine->Write(
      RepairCopy(*universe->feed().state(), *engine->NewSnapshot(), {{key, key + '\0'}}).value()));
  Reopen();
  EXPECT_EQ(BeginRestore("w").id(), job.id());
}

TEST_F(Jobs, ASalvageDropsThePinOfAJobThatIsLostAndNoOther) {
  ASSERT_OK(universe->CreateWorld({"nether"}, ""));
  ASSERT_OK(universe->CreateSnapshot({"kept"}));
  const std::string key = JobKey(BeginRestore("w").id());
  const Job other = BeginRestore("nether");
  ASSERT_OK(engine->Write({{key, std::nullopt}}));
  SalvageReport report;
  ASSERT_OK(engine->Write(
      SalvageCopy(*engine->NewSnapshot(), {{{key, key + '\0'}}}, 78, report).value()));
  Reopen();
  EXPECT_EQ(CountKeys(kPinSpace), 2);
  ASSERT_OK(universe->EndJob({{other.id()}}));
  EXPECT_EQ(CountKeys(kPinSpace), 1);
}

TEST_F(Jobs, TheCommitsOfARunThatWasTakenOverOrCancelledAreRefused) {
  const Job wanted{{Uuid::Random()}, {JobKind::kRestore}, "", {"w"}};
  ASSERT_OK_AND_ASSIGN(const Job first, universe->BeginJob(wanted));
  ASSERT_OK_AND_ASSIGN(const Job second, universe->BeginJob(wanted));
  const auto commit = [&](const Job& job) {
    return universe->Commit({.author = "", .writes = {Writing(At(5), Marked(1))}, .job = job.step});
  };
  EXPECT_FAILS(commit(first), Code::kFailedPrecondition, "taken up by another");
  ASSERT_OK(universe->EndJob({{wanted.id()}}));
  EXPECT_FAILS(commit(second), Code::kFailedPrecondition, "cancelled");
  EXPECT_FAILS(Get("w", 5), Code::kNotFound, "");
}

struct Mana {
  int points = 0;
};

TEST_F(Jobs, UpgradingInBulkGivesWhatLoadingGivesAndResumes) {
  Schema schema;
  const auto step = [](Document& old) {
    old.Set("Points", *old.Get<int32_t>("Tens") * 10);
    old.Remove("Tens");
    return absl::OkStatus();
  };
  ASSERT_OK(schema.entities().Register(
      "Mana", BuilderCodec<Mana>().Version(1).Upgrade(0, step).Field("Points", &Mana::points),
      {.former_names = {"Magic"}}));
  const Document old = Json(R"({"Magic": {"Tens": 4, "Unknown": true}, "Mod": {"Kept": 1}})");
  PutPlayers(old);
  Set(At(5), Document{{"Components",
                       Document{{"EntityChunk",
                                 Document{{"Entities", Array{Document{{"Components", old}}}}}}}}});
  const auto open = [&] { return NewWorldStorage(universe, schema, "tool"); };
  const Document column = open()->LoadColumn("w", {5, 0}).Get()->Encode();
  const Document player = open()->LoadPlayer({0, kPlayers}).Get()->Encode();
  ASSERT_NE(player, Content(Address::Player({0, kPlayers})));

  EXPECT_EQ(open()->Upgrade({.dry_run = true}).Get()->changed, kPlayers + 1);
  FailAfter(1);
  EXPECT_FAILS(open()->Upgrade().Get(), Code::kUnavailable, "the disk is gone");
  Reopen();
  ASSERT_OK_AND_ASSIGN(const UpgradeReport report, open()->Upgrade().Get());
  EXPECT_EQ(report.changed, kPlayers + 1);
  EXPECT_EQ(Content(At(5)), column);
  EXPECT_EQ(Content(Address::Player({0, kPlayers})), player);
  EXPECT_EQ(open()->Upgrade().Get()->changed, 0);
  ASSERT_OK_AND_ASSIGN(const Revision before, open()->Resolve(report.snapshot).Get());
  EXPECT_EQ(open()->LoadPlayer({0, 1}, kDefaultGroup, before).Get()->Get<Mana>()->points, 40);
}

absl::StatusOr<Document> Migrated(const std::string& steps, const std::string& json) {
  WK_ASSIGN_OR_RETURN(const std::vector<PlanStep> plan, ParsePlan("{\"steps\": [" + steps + "]}"));
  Document document = Json(json);
  Counts counts;
  for (const PlanStep& step : plan)
    WK_RETURN_IF_ERROR(ApplyToDocument(step, Address::Player({}, kDefaultGroup), document, counts));
  return document;
}

TEST(Plan, StepsReachComponentsFieldsAndValuesAtAnyDepth) {
  const std::string stored =
      R"({"Components": {"A": {"Version": 1, "Items": [{"Id": "x", "N": 2.0}, {"Id": "y"}]}, "Flock": {"Members": [{"Components": {"A": {"Id": "x"}}}]}}})";
  const auto expect = [&](const std::string& steps, const std::string& a,
                          const std::string& nested) {
    EXPECT_EQ(Migrated(steps, stored).value(),
              Json("{\"Components\": {" + a + R"("Flock": {"Members": [{"Components": {)" + nested +
                   "}}]}}}"))
        << steps;
  };
  const std::string items = R"("Items": [{"Id": "x", "N": 2.0}, {"Id": "y"}]},)";
  expect(R"({"op": "drop_component", "component": "A"})", "", "");
  expect(R"({"op": "rename_component", "from": "A", "to": "B", "version": 1})",
         R"("B": {"Version": 1,)" + items, R"("A": {"Id": "x"})");
  expect(R"({"op": "set_version", "component": "A", "from": 0, "to": 3})",
         R"("A": {"Version": 1,)" + items, R"("A": {"Id": "x", "Version": 3})");
  expect(
      R"({"op": "rename_field", "component": "A", "field": "Items.*.Id", "to": "Item"}, {"op": "default_field", "component": "A", "field": "Items.*.N", "value": 1}, {"op": "drop_field", "component": "A", "field": "Id"})",
      R"("A": {"Version": 1, "Items": [{"Item": "x", "N": 2.0}, {"Item": "y", "N": 1}]},)",
      R"("A": {})");
  expect(
      R"({"op": "replace_value", "from": "x", "to": "z"}, {"op": "replace_value", "key": "N", "from": 2, "to": 5})",
      R"("A": {"Version": 1, "Items": [{"Id": "z", "N": 5.0}, {"Id": "y"}]},)",
      R"("A": {"Id": "z"})");
  EXPECT_FAILS(Migrated(R"({"op": "rename_component", "from": "A", "to": "Flock"})", stored),
               Code::kFailedPrecondition, "has a Flock already");
}

TEST(Plan, ABadOneIsRefusedWithItsLine) {
  const auto refusal = [](const std::string& second) {
    return ParsePlan(
               "{\"comment\": \"a \\\" [\",\n\"steps\": [\n{\"op\": \"drop_component\", "
               "\"component\": \"A\"},\n" +
               second + "]}")
        .status();
  };
  for (const auto& [step, text] : std::vector<std::pair<std::string, std::string>>{
           {"{\"op\": \"rename_block\",\n\"form\": \"A\", \"to\": \"B\"}",
            "line 5: step 2: rename_block has no \"form\""},
           {"\n{\"op\": \"rename_block\",\n\"from\": \"A\"}",
            "line 5: step 2: rename_block needs \"to\""},
           {"{\n\n\"op\": \"explode\"}", "line 6: step 2: op: expected one of rename_block"},
           {R"({"op": "drop_component", "component": "Block"})",
            "line 4: step 2: component: Block is a part of every column"},
           {R"({"op": "replace_value", "from": 1, "to": 2})",
            "line 4: step 2: from: what is not text"},
           {R"({"op": "replace_block", "to": "A"})", "line 4: step 2: give one of"},
           {R"({"op": "rename_block", "from": "A ", "to": "B"})", "ends with a space"},
           {R"({"op": "rename_block", "from": "A", "to": "B", "to": "C"})", "given twice"},
           {"7", "line 4: step 2: expected an object"},
           {"\n{,}", "line 5"}}) {
    EXPECT_FAILS(refusal(step), Code::kInvalidArgument, text);
  }
  EXPECT_FAILS(ParsePlan("[]"), Code::kInvalidArgument, "a plan is");
}

}  // namespace

}  // namespace worldkeep
