// The engine alone, on the cluster that `./dev test mongodb` starts.
#include "storage/cluster.h"
#include "storage/engines/mongodb/collections.h"
#include "storage/transfer.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace worldkeep::mongodb {
namespace {

using Contents = std::map<std::string, std::string>;

Contents ContentsOf(const EngineSnapshot& snapshot) {
  Contents all;
  for (const std::string_view space : {"H", "R", "V", "J", "O"}) {
    const absl::Status scanned = snapshot.Scan(space, KeyAfter(space), [&](auto key, auto value) {
      return all.emplace(key, value).second;
    });
    EXPECT_EQ(scanned, absl::OkStatus());
  }
  return all;
}

std::string ColumnKey(int x) { return ObjectKey(Address::Column("", {x, 0}), OwnerId{1}); }

// Some for each shard.
Batch Heads(int count, const std::string& value) {
  Batch batch;
  batch.reserve(count);
  for (int x = 0; x < count; ++x) batch.push_back({HeadKey(ColumnKey(x)), value});
  return batch;
}

void ApplyTo(Contents& model, const Batch& batch) {
  for (const auto& [key, value] : batch) {
    model.erase(key);
    if (value) model[key] = *value;
  }
}

Contents Applied(const Batch& batch) {
  Contents model;
  ApplyTo(model, batch);
  return model;
}

class MongoDbEngine : public testing::Test {
 protected:
  void SetUp() override {
    options.address = NewDatabase().value();
    connection = Connection::Open(options.address, std::chrono::minutes(1)).value();
    Reopen();
  }
  void TearDown() override { Fail(0, Bson()); }

  void Reopen() {
    node = {};
    node = TakeCluster(options).value();
  }

  Bson Run(const Bson& command) const {
    return Connection::Client(*connection).RunDurably(command).value();
  }

  // Has the router fail so many of the driver's commands.
  void Fail(int times, Bson how, int skip = 0, const char* command = "commitTransaction") const {
    how.Texts("failCommands", {command});
    const Bson mode = skip > 0 ? Bson().Int("skip", skip) : Bson().Int("times", times);
    ASSERT_OK(Connection::Client(*connection)
                  .RunAsAdmin(Bson()
                                  .Text("configureFailPoint", "failCommand")
                                  .Doc("mode", mode)
                                  .Doc("data", how)));
  }

  void Set(const char* id, const Bson& fields) const {
    Run(ElectionUpdate(Bson().Text("_id", id), Bson().Doc("$set", fields)));
  }

  Contents Stored() const { return ContentsOf(*node.engine->NewSnapshot()); }

  ClusterOptions options{"", true, size_t{8} << 20, std::chrono::seconds(30)};
  std::shared_ptr<Connection> connection;
  NodeRole node;
};

TEST_F(MongoDbEngine, EverySnapshotKeepsItsStateThroughTheCache) {
  Random random;
  std::vector<std::string> keys = {JournalKey(1), JournalKey(256), OwnerKey(OwnerId{1}), "O"};
  for (int x = -2; x < 3; ++x) {
    keys.push_back(HeadKey(ColumnKey(x)));
    keys.push_back(VersionKey(keys.back(), 7));
    for (int y = -1; y < 2; ++y) keys.push_back(RecordKey(ColumnKey(x), {RecordKind::kSection, y}));
  }
  const auto any = [&random](const auto& list) -> auto& {
    return list[random.Bits() % list.size()];
  };
  Contents model;
  std::vector<std::pair<std::unique_ptr<const EngineSnapshot>, Contents>> snapshots;
  for (int step = 0; step < 60; ++step) {
    Batch batch(4);
    for (Mutation& each : batch) {
      each.key = any(keys);
      // The largest make an object too large to be read whole.
      const size_t size = random.OneIn(4) ? 600'000 : random.Between(0, 20);
      if (!random.OneIn(4)) each.value.emplace(size, static_cast<char>(step));
    }
    ASSERT_OK(node.engine->Write(batch));
    ApplyTo(model, batch);
    snapshots.emplace_back(node.engine->NewSnapshot(), model);
    for (int i = 0; i < 20; ++i) {
      const auto& [snapshot, then] = i % 2 == 0 ? snapshots.back() : any(snapshots);
      const std::string& key = any(keys);
      if (random.OneIn(5)) snapshot->ReadAhead([&keys] { return keys; });
      ASSERT_TRUE(snapshot->Get(key).value() ==
                  (then.contains(key) ? std::optional(then.at(key)) : std::nullopt));
    }
    const auto& [snapshot, then] = any(snapshots);
    ASSERT_TRUE(ContentsOf(*snapshot) == then);
  }
}

TEST_F(MongoDbEngine, TakesABatchBeyondTheLimitsOfATransactionAndOfACommand) {
  Batch batch = Heads(9000, "small");
  for (uint64_t i = 0; i < 3; ++i)
    batch.push_back({JournalKey(i), std::string((size_t{15} << 20) + 100, 'x')});
  ASSERT_OK(node.engine->Write({{OwnerKey(OwnerId{1}), "old"}}));
  batch.push_back({OwnerKey(OwnerId{1}), std::nullopt});
  const auto before = node.engine->NewSnapshot();
  ASSERT_OK(node.engine->Write(batch));
  EXPECT_TRUE(Stored() == Applied(batch));
  EXPECT_EQ(ContentsOf(*before).size(), 1);
}

TEST_F(MongoDbEngine, ALargeBatchThatIsCutOffIsThereWholeOrNotAtAll) {
  constexpr int kUnauthorized = 13;  // which is not tried again
  const Batch batch = Heads(2, std::string(size_t{5} << 20, 'x'));
  // Two transactions stage its pieces, and the next two apply them.
  for (const int succeeding : {1, 3}) {
    Fail(0, Bson().Int("errorCode", kUnauthorized), succeeding);
    EXPECT_FAILS(node.engine->Write(batch), Code::kUnavailable, "no longer leads");
    Fail(0, Bson());
    Reopen();
    EXPECT_TRUE(Stored() == (succeeding < 2 ? Contents() : Applied(batch))) << succeeding;
    EXPECT_FALSE(Connection::Client(*connection).FindOne(kStagedCollection, Bson()).value());
  }
}

TEST_F(MongoDbEngine, RetriesACommitThatFailedOrWhoseResultIsUnknown) {
  constexpr int kNoSuchTransaction = 251;
  constexpr int kWriteConcernTimeout = 64;
  int round = 0;
  for (const Bson& how :
       {Bson().Flag("closeConnection"), Bson().Int("errorCode", kNoSuchTransaction),
        Bson().Doc("writeConcernError",
                   Bson().Int("code", kWriteConcernTimeout).Text("errmsg", "late"))}) {
    Fail(3, how);
    const Batch batch = Heads(20, std::to_string(++round));
    ASSERT_OK(node.engine->Write(batch));
    EXPECT_EQ(Stored(), Applied(batch));
  }
}

TEST_F(MongoDbEngine, APermanentFailureIsFinalUnlessItMayHaveBeenWritten) {
  constexpr int kBadValue = 2;
  Run(Bson().Text("collMod", CollectionOf(JournalKey(1))).Doc("validator", Bson().Int("never", 1)));
  EXPECT_FAILS(node.engine->Write({{JournalKey(1), "x"}}), Code::kFailedPrecondition, "validation");
  EXPECT_FAILS(node.engine->Write(Heads(1, "x")), Code::kUnavailable, "no longer leads");
  Reopen();
  EXPECT_EQ(Stored(), Contents());
  Fail(1, Bson().Int("errorCode", kBadValue));
  EXPECT_FAILS(node.engine->Write(Heads(1, "x")), Code::kUnavailable, "no longer leads");
}

TEST_F(MongoDbEngine, WorkThatTakesLongerThanTheFirstTimeoutGetsDone) {
  options.address += "?socketTimeoutMS=400";
  Reopen();
  Fail(1000, Bson().Flag("blockConnection").Int("blockTimeMS", 1000), 0, "update");
  ASSERT_OK(node.engine->Write(Heads(20, "slow")));
  Fail(0, Bson());
  EXPECT_EQ(Stored(), Applied(Heads(20, "slow")));
}

TEST_F(MongoDbEngine, TheReadConcernOfTheAddressChangesNothing) {
  for (const std::string level : {"linearizable", "snapshot", "available"}) {
    options.address =
        options.address.substr(0, options.address.find('?')) + "?readConcernLevel=" + level;
    Reopen();
    ASSERT_OK(node.engine->Write(Heads(4, level)));
    EXPECT_EQ(Stored(), Applied(Heads(4, level)));
  }
}

TEST(MongoDbIds, HoldEveryByte) {
  std::string key;
  for (int byte = 0; byte < 256; ++byte) key += static_cast<char>(byte);
  EXPECT_EQ(FromId(ToId(key)), key);
}

// As if it had been paused between looking at its clock and writing.
TEST_F(MongoDbEngine, FencesALeaderThatStillBelievesInItsLease) {
  ASSERT_OK(node.engine->Write(Heads(20, "first")));
  const auto snapshot = node.engine->NewSnapshot();
  ASSERT_OK(snapshot->Get(HeadKey(ColumnKey(0))));
  Set("fence", Bson().Int("term", 2));
  ASSERT_OK(node.leads());
  EXPECT_FAILS(node.engine->Write(Heads(20, "late")), Code::kUnavailable, "another has taken over");
  EXPECT_FAILS(node.leads(), Code::kUnavailable, "no longer leads");
  EXPECT_FAILS(snapshot->Get(HeadKey(ColumnKey(0))), Code::kUnavailable, "no longer leads");
  Set("lease", Bson().Int("term", 2).Int("millis", 0));
  const NodeRole next = TakeCluster(options).value();
  EXPECT_EQ(ContentsOf(*next.engine->NewSnapshot()), Applied(Heads(20, "first")));
}

TEST_F(MongoDbEngine, ANewLeaderEndsTheTransactionThatTheLastLeftOpen) {
  // A session of ours stands in for that of a leader which died with the fence in hand.
  node = {};
  const Connection::Client client(*connection);
  const Owned<mongoc_client_session_t> session(
      mongoc_client_start_session(client.get(), nullptr, nullptr), mongoc_client_session_destroy);
  Set("fence", Bson().Doc("session", Bson(*mongoc_client_session_get_lsid(session.get()))));
  const Bson in_session;
  ASSERT_TRUE(mongoc_client_session_append(session.get(), in_session.get(), nullptr));
  ASSERT_TRUE(mongoc_client_session_start_transaction(session.get(), nullptr, nullptr));
  ASSERT_OK(client.Run(
      ElectionUpdate(Bson().Text("_id", "fence"), Bson().Doc("$inc", Bson().Int("writes", 1))),
      in_session));
  ASSERT_OK(TakeCluster(options));
  EXPECT_FALSE(mongoc_client_session_commit_transaction(session.get(), nullptr, nullptr));
}

TEST_F(MongoDbEngine, ATransferThatWasCutOffIsNoUniverseAndIsMadeAnew) {
  ASSERT_OK(Universe::Initialize(*node.engine, 7));
  ASSERT_OK(node.engine->Write(Heads(30, "kept")));
  ClusterOptions other = options;
  other.address = NewDatabase().value();
  Batch leftover = Heads(40, "left over");
  leftover.push_back({std::string(kCopyingKey), ""});
  ASSERT_OK(TakeCluster(other)->engine->Write(leftover));
  EXPECT_FAILS(OpenCluster(TakeCluster(other).value().engine, other), Code::kFailedPrecondition,
               "was cut off");
  const NodeRole copy = TakeCluster(other).value();
  EXPECT_EQ(Transfer(*node.engine, *copy.engine).value().keys, 30);
  EXPECT_EQ(ContentsOf(*copy.engine->NewSnapshot()), Stored());
  EXPECT_FAILS(Transfer(*node.engine, *copy.engine), Code::kAlreadyExists, "holds a universe");
}

}  // namespace
}  // namespace worldkeep::mongodb
