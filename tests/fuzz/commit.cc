// A commit as it comes from the wire, up to the batch that would be written.
#include <google/protobuf/text_format.h>

#include "hytale/column/column_document.h"
#include "records/packing.h"
#include "service/encodings/decode_write.h"
#include "service/encodings/encodings.h"
#include "storage/commit/commit_check.h"
#include "storage/commit/overlay.h"
#include "storage/data_directory.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/target.h"
#include "wire/wire.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep::fuzz {
namespace {

constexpr const char* kColumn = R"(address { column { world: "w" } })";

struct Sample {
  Sample() {
    directory->universe().CreateWorld({"w"}, "").value();
    directory->universe()
        .Commit({"",
                 {{Address::Column("w", {}),
                   {},
                   PackObject(ObjectKind::kColumn, SmallColumn(0).Encode()).value()}}})
        .value();
  }

  TemporaryFolder folder = TemporaryFolder::Create().value();
  std::shared_ptr<DataDirectory> directory =
      DataDirectory::Open(folder.path(), true, 8 << 20).value();
};

v1::CommitRequest Writing(const std::string& text) {
  v1::CommitRequest request;
  Require(google::protobuf::TextFormat::ParseFromString(text, request.add_writes()),
          "the seed parses");
  return request;
}

}  // namespace

std::vector<std::string> Seeds() {
  const std::string column = kColumn;
  const std::string holder =
      R"(components { key: "A" value { document_value { fields { key: "B" value { array_value {
      values { string_value: "c" } values { double_value: 1 } values { bson_value { type: 17 content: "12345678" } } } } } } } }
      components { key: "UUID" value { document_value { fields { key: "UUID" value { uuid_value: "00000000-0000-0000-0000-000000000001" } } } } })";
  std::vector<v1::CommitRequest> requests = {
      Writing(column + " remove {}"),
      Writing(
          R"(address { player { group: "g" uuid: "00000000-0000-0000-0000-000000000001" } } put { player {)" +
          holder + "} }"),
      Writing(
          R"(address { world_resource { world: "w" name: "a/b" } } put { file: "c" } imported { save: 1 })"),
      Writing(
          R"(address { group_resource { group: "g" name: "a" } } put { document { fields { key: "A" } } })"),
      Writing(column +
              R"( put { column { remove_sections: 1 
          sections { y: -1 blocks { palette: "A" } rotation { palette: 3 } ticking { cells: [1, 9] } fluids { palette: "Water" } local_light { palette: 7 } }
          block_entities { entries { x: 1 y: 2 holder {)" +
              holder + "} } } entities { holders {" + holder + "} } } }"),
      Writing(
          column +
          R"( edit { cells { x: 1 y: 40 block: "A" rotation: 2 ticking: true fluid { name: "Water" level: 2 }
          block_entity { plain {)" +
          holder + "} } } put_entities { plain {" + holder + "} } }")};
  const auto add = [&](const char* change) {
    return requests.emplace_back(Writing(column + change)).mutable_writes(0);
  };
  const std::vector<Record> records =
      PackObject(ObjectKind::kColumn, SmallColumn(1).Encode()).value();
  ToWire(records, *add("")->mutable_put()->mutable_packed());
  add("")->mutable_put()->set_bson(
      hytale::ColumnToBson(Schema::Default().NewColumn().Encode()).value());
  add(" edit { sections { y: 1 } }")
      ->mutable_edit()
      ->mutable_sections(0)
      ->mutable_holder()
      ->set_packed(
          std::ranges::find(records, RecordId{RecordKind::kSection, 1}, &Record::id)->payload);
  add("")->mutable_edit()->add_put_entities()->set_bson(ToBson(MixedDocument()).value());
  std::vector<std::string> seeds(requests.size());
  std::ranges::transform(requests, seeds.begin(),
                         [](const auto& request) { return request.SerializeAsString(); });
  return seeds;
}

bool Try(std::string_view input) {
  static const Sample kSample;
  const google::protobuf::LogSilencer quiet;
  v1::CommitRequest wire;
  if (!wire.ParseFromArray(input.data(), input.size())) return false;
  CommitRefusal refusal;
  absl::StatusOr<CommitRequest> request = DecodeCommit(wire, refusal);
  const std::shared_ptr<const UniverseState> state = kSample.directory->universe().feed().state();
  if (!request.ok() || !CheckRequest(*request, refusal).ok() ||
      !PrepareWrites(*state, *request, refusal).ok())
    return false;
  Transaction transaction(*state, {});
  for (Write& write : request->writes) {
    write.read = state->ReadRevision(write.address).revision;
    if (!transaction.Apply(write, std::nullopt).ok()) return false;
  }
  const auto overlay = std::make_shared<Overlay>(state->snapshot);
  overlay->Add(transaction.Finish());
  UniverseState after = transaction.next();
  after.snapshot = overlay;
  after.past = true;  // to leave the cache alone
  for (const Write& write : request->writes) {
    const StoredObject object = after.Read(write.address);
    Require(write.deletes() ? absl::IsNotFound(object.status) : object.Unpack().ok(),
            "what is committed can be loaded");
    if (write.address.kind == ObjectKind::kColumn && !write.deletes())
      Require(object.ToColumn(Schema::Default()).ok(), "a column that is committed is one");
    for (const v1::Encoding encoding : {v1::ENCODING_PLAIN, v1::ENCODING_HYTALE}) {
      v1::WatchViewsResponse::Update sent;
      if (write.address.kind == ObjectKind::kColumn) EncodeUpdate({object}, encoding, sent);
    }
  }
  return true;
}

}  // namespace worldkeep::fuzz
