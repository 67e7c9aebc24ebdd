#include "storage/engines/mongodb/collections.h"

#include <algorithm>
#include <array>

#include "absl/strings/escaping.h"
#include "util/errors.h"

namespace worldkeep::mongodb {
namespace {

constexpr int kDatabaseFormat = 2;
constexpr const char* kObjectCollection = "objects";
constexpr const char* kPastCollection = "past";
constexpr const char* kStateCollection = "state";
constexpr std::array kCollections = {kObjectCollection, kPastCollection, kStateCollection,
                                     kStagedCollection, kElectionCollection};

absl::Status CheckNothingElse(const Connection::Client& client) {
  WK_ASSIGN_OR_RETURN(const Bson reply,
                      client.Run(Bson().Int("listCollections", 1).Flag("nameOnly")));
  for (int i = 0;; ++i) {
    const std::string_view name =
        TextAt(*reply.get(), fmt::format("cursor.firstBatch.{}.name", i).c_str());
    if (name.empty()) return absl::OkStatus();
    if (std::ranges::count(kCollections, name) == 0 && !name.starts_with("system."))
      return FailedPrecondition("the database is not worldkeep's, and has a collection \"{}\"",
                                name);
  }
}

// Each step can be repeated, also by two nodes at once.
absl::Status MakeCollections(const Connection::Client& client, const std::string& database,
                             bool sharded) {
  const Bson by_place = Bson().Text("p", "hashed");
  // Only MongoDB 5 needs it.
  if (sharded)
    WK_RETURN_IF_ERROR(client.RunAsAdmin(Bson().Text("enableSharding", database)).status());
  for (const std::string_view name : kCollections) {
    // A transaction that spans shards cannot make a collection.
    const Bson index = name == kObjectCollection
                           ? Bson().Doc("key", by_place).Text("name", "p_hashed")
                           : Bson().Doc("key", Bson().Int("_id", 1)).Text("name", "_id_");
    WK_RETURN_IF_ERROR(
        client.RunDurably(Bson().Text("createIndexes", name).List("indexes", {index})).status());
    if (!sharded || (name != kObjectCollection && name != kPastCollection)) continue;
    const std::string whole = fmt::format("{}.{}", database, name);
    WK_RETURN_IF_ERROR(
        client.RunAsAdmin(Bson().Text("shardCollection", whole).Doc("key", by_place)).status());
  }
  for (const auto& [id, field, value] :
       {std::tuple("lease", "term", 0), std::tuple("fence", "term", 0),
        std::tuple("format", "number", kDatabaseFormat)}) {
    const Bson insert = Bson().Doc("$setOnInsert", Bson().Int(field, value));
    WK_RETURN_IF_ERROR(
        client.RunDurably(ElectionUpdate(Bson().Text("_id", id), insert).Flag("upsert")).status());
  }
  return absl::OkStatus();
}

}  // namespace

std::string ToId(std::string_view key) { return absl::BytesToHexString({key.data(), key.size()}); }

std::string FromId(std::string_view id) { return absl::HexStringToBytes({id.data(), id.size()}); }

const char* CollectionOf(std::string_view key) {
  if (key.find_first_of(kObjectSpaces) == 0) return kObjectCollection;
  return key.find_first_of(kPastSpaces) == 0 ? kPastCollection : kStateCollection;
}

std::string PlaceOf(std::string_view key, const MongoDbOptions& options) {
  const std::string_view object = options.object_of(key);
  return ToId(object.empty() ? key : object);
}

Bson ElectionUpdate(const Bson& query, const Bson& update) {
  return Bson()
      .Text("findAndModify", kElectionCollection)
      .Doc("query", query)
      .Doc("update", update);
}

absl::Status PrepareCollections(Connection& connection, bool create) {
  constexpr int kWireVersionOfFive = 13;
  const Connection::Client client(connection);
  WK_ASSIGN_OR_RETURN(const Bson hello, client.RunAsAdmin(Bson().Int("hello", 1)));
  const bool sharded = TextAt(*hello.get(), "msg") == "isdbgrid";
  if ((!sharded && TextAt(*hello.get(), "setName").empty()) ||
      IntAt(*hello.get(), "maxWireVersion") < kWireVersionOfFive)
    return FailedPrecondition(
        "the engine needs a replica set or a sharded cluster of MongoDB 5.0 or later");
  WK_ASSIGN_OR_RETURN(const std::optional<Bson> format,
                      client.FindOne(kElectionCollection, Bson().Text("_id", "format")));
  if (format) {
    const int64_t number = IntAt(*format->get(), "number");
    if (number == kDatabaseFormat) return absl::OkStatus();
    if (number < kDatabaseFormat) {
      const Bson raise = Bson().Doc("$max", Bson().Int("number", kDatabaseFormat));
      return client.RunDurably(ElectionUpdate(Bson().Text("_id", "format"), raise)).status();
    }
    return Unimplemented(
        "the database has format {}, and this release of worldkeep reads up to format {}; use a "
        "later release. Nothing was changed",
        number, kDatabaseFormat);
  }
  if (!create) return NotFound("the database holds no universe");
  WK_RETURN_IF_ERROR(CheckNothingElse(client));
  // Sharding a collection takes seconds.
  const auto timeout =
      std::max<std::chrono::milliseconds>(connection.timeout(), std::chrono::minutes(1));
  WK_ASSIGN_OR_RETURN(const std::shared_ptr<Connection> patient, connection.WithTimeout(timeout));
  return MakeCollections(Connection::Client(*patient), connection.database(), sharded);
}

}  // namespace worldkeep::mongodb
