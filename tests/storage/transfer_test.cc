#include "storage/transfer.h"

#include "storage/engines/mongodb_engine.h"
#include "tests/storage/universe_fixture.h"

namespace worldkeep {
namespace {

// It loses the last key of each larger batch.
class LossyEngine final : public Engine {
 public:
  explicit LossyEngine(Engine& real) : real_(real) {}

  std::unique_ptr<const EngineSnapshot> NewSnapshot() override { return real_.NewSnapshot(); }
  absl::Status Write(const Batch& batch) override {
    return real_.Write({batch.begin(), batch.end() - (batch.size() > 2 ? 1 : 0)});
  }
  absl::Status Compact(std::string_view prefix) override { return real_.Compact(prefix); }
  absl::StatusOr<std::vector<std::string>> CheckFiles() override { return real_.CheckFiles(); }
  absl::StatusOr<std::vector<std::string>> Rebuild(Repair repair) override {
    return real_.Rebuild(repair);
  }

 private:
  Engine& real_;
};

TEST_F(UniverseTest, ATransferCountsOnlyOnceItHasComparedEqualAndStartsANewEpoch) {
  const TemporaryFolder other = TemporaryFolder::Create().value();
  std::unique_ptr<Engine> to = OpenRocksDb(other.path(), true, 8 << 20).value();
  LossyEngine lossy(*to);
  EXPECT_FAILS(Transfer(*engine, lossy), Code::kDataLoss, "the copy differs");
  EXPECT_EQ(*OccupancyOf(*to->NewSnapshot()), Occupancy::kUnfinishedCopy);

  ASSERT_OK(Transfer(*engine, *to));
  ASSERT_OK_AND_ASSIGN(const auto copy, Universe::Open(std::move(to)));
  ASSERT_OK_AND_ASSIGN(const StoredObject before, universe->LoadOne(At(1)));
  ASSERT_OK_AND_ASSIGN(const StoredObject after, copy->LoadOne(At(1)));
  EXPECT_EQ(after.Unpack().value(), before.Unpack().value());
  EXPECT_EQ(after.revision.number, before.revision.number);
  EXPECT_FAILS(copy->Commit({"", {{At(1), before.revision, {}}}}), Code::kAborted, "load it again");
}

TEST(Keys, ThoseOfAnObjectAndOfItsVersionsNameIt) {
  for (const Address& address :
       {Address::Column("w", {-3, 70}), Address::WorldResource("w", "a")}) {
    const std::string object = ObjectKey(address, OwnerId{9});
    const std::string record = RecordKey(object, {RecordKind::kSection, 2});
    for (const std::string& key : {HeadKey(object), record, VersionKey(record, 5)})
      EXPECT_EQ(ObjectOfKey(key), object);
    EXPECT_EQ(ObjectOfKey(HeadKey(object.substr(0, object.size() - 1))), "");
    EXPECT_EQ(ObjectOfKey(RetentionKey(0, 5) + record), "");
  }
}

TEST(EngineAddress, IsShownWithoutItsSecrets) {
  for (const auto& [text, shown] : std::map<std::string, std::string>{
           {"mongodb://a:1,b:2/d", "mongodb://a:1,b:2/d"},
           {"no mongodb+srv://me:se/c@ret@a/d", "no mongodb+srv://a/d"},
           {"mongodb://me:secret@a/d?tlsCertificateKeyFilePassword=secret", "mongodb://a/d"},
           {"mongodb://me:sec?ret@a/d", "mongodb://..."},
           {"mongodb://a/?tlsCertificateKeyFilePassword=sec@ret", "mongodb://..."},
           {"me@home?", "me@home?"}})
    EXPECT_EQ(WithoutCredentials(text), shown);
}

}  // namespace
}  // namespace worldkeep
