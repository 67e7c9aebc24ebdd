#include "storage/engines/mongodb/writer.h"

#include <map>

#include "storage/engines/mongodb/collections.h"
#include "util/errors.h"

namespace worldkeep::mongodb {
namespace {

// A transaction must end within a minute and fit in MongoDB's cache, and a command holds 16 MiB. So
// a batch beyond this is cut into pieces. A value of 15 MiB is a piece by itself.
constexpr size_t kPieceBytes = size_t{6} << 20;
constexpr size_t kPieceKeys = 4000;

Owned<mongoc_session_opt_t> DurableSessionOptions() {
  const Owned<mongoc_write_concern_t> majority(mongoc_write_concern_new(),
                                               mongoc_write_concern_destroy);
  mongoc_write_concern_set_w(majority.get(), MONGOC_WRITE_CONCERN_W_MAJORITY);
  mongoc_write_concern_set_journal(majority.get(), true);
  const Owned<mongoc_transaction_opt_t> transaction(mongoc_transaction_opts_new(),
                                                    mongoc_transaction_opts_destroy);
  mongoc_transaction_opts_set_write_concern(transaction.get(), majority.get());
  Owned<mongoc_session_opt_t> options(mongoc_session_opts_new(), mongoc_session_opts_destroy);
  mongoc_session_opts_set_default_transaction_opts(options.get(), transaction.get());
  return options;
}

Bson Removal(const Bson& filter) { return Bson().Doc("q", filter).Int("limit", 1); }

Bson Upsert(const Bson& filter, const Bson& document) {
  return Bson().Doc("q", filter).Doc("u", document).Flag("upsert");
}

}  // namespace

ClusterTime Writer::time() const {
  return TimeAt(*mongoc_client_session_get_cluster_time(session_->handle.get()), "clusterTime");
}

absl::StatusOr<Bson> Writer::Run(const Bson& command) const {
  return session_->client.Run(command, session_->options);
}

absl::Status Writer::MoveFence() {
  const Connection::Client& client = session_->client;
  WK_ASSIGN_OR_RETURN(const std::optional<Bson> fence,
                      client.FindOne(kElectionCollection, Bson().Text("_id", "fence")));
  if (!fence)
    return DataLoss("MongoDB: the document \"fence\" of {} is missing", kElectionCollection);
  const int64_t last = IntAt(*fence->get(), "term");
  if (last > term_.number()) return term_.End(Unavailable("another has taken over"));
  Bson unchanged = Bson().Text("_id", "fence").Int("term", last);
  // A session that was cut off in a transaction would hold the fence until MongoDB gave up on it.
  // If it was another user's, this is refused, and that minute has to pass.
  if (const std::optional<Bson> before = DocAt(*fence->get(), "session")) {
    unchanged.Doc("session", *before);
    client.RunAsAdmin(Bson().List("killSessions", {*before})).IgnoreError();
  }
  const Bson ours = Bson().Int("term", term_.number()).Doc("session", session_->id);
  WK_ASSIGN_OR_RETURN(const Bson reply,
                      client.RunDurably(ElectionUpdate(unchanged, ours).Int("maxTimeMS", 1000)));
  return DocAt(*reply.get(), "value") ? absl::OkStatus() : Unavailable("the fence has moved");
}

absl::Status Writer::Prepare(const std::shared_ptr<Connection>& connection) {
  if (!session_ || session_->connection != connection) {
    auto next = std::make_unique<Session>(connection);
    bson_error_t error;
    next->handle.reset(
        mongoc_client_start_session(next->client.get(), DurableSessionOptions().get(), &error));
    if (!next->handle ||
        !mongoc_client_session_append(next->handle.get(), next->options.get(), &error))
      return connection->Failure(error);
    next->id = Bson(*mongoc_client_session_get_lsid(next->handle.get()));
    std::swap(session_, next);
    if (next) closer_ = std::jthread([old = std::move(next)]() mutable { old.reset(); });
  }
  if (mongoc_client_session_in_transaction(session_->handle.get()))
    mongoc_client_session_abort_transaction(session_->handle.get(), nullptr);
  if (!session_->has_fence) WK_RETURN_IF_ERROR(MoveFence());
  session_->has_fence = true;
  return absl::OkStatus();
}

// There is seldom anything staged, and the first transaction is quick then.
absl::Status Writer::Start() { return FinishStaged(Work::kLight); }

// A transaction that fails is left open, since its server may be silent.
absl::Status Writer::TryOnce(absl::FunctionRef<absl::Status()> work) {
  mongoc_client_session_t* session = session_->handle.get();
  bson_error_t error;
  if (!mongoc_client_session_start_transaction(session, nullptr, &error))
    return session_->connection->Failure(error);
  // It writes the fence, since only writes conflict.
  const Bson ours =
      Bson().Text("_id", "fence").Int("term", term_.number()).Doc("session", session_->id);
  WK_ASSIGN_OR_RETURN(const Bson fence,
                      Run(ElectionUpdate(ours, Bson().Doc("$inc", Bson().Int("writes", 1)))));
  if (!DocAt(*fence.get(), "value")) return term_.End(Unavailable("another has taken over"));
  WK_RETURN_IF_ERROR(work());
  has_tried_commit_ = true;
  if (!mongoc_client_session_commit_transaction(session, nullptr, &error))
    return session_->connection->Failure(error);
  session_->connection->AdvanceClusterTime(*mongoc_client_session_get_cluster_time(session));
  return absl::OkStatus();
}

// Whether a transaction failed or its result is unknown, it is made anew. That is safe since each
// can be applied twice and nobody else writes, and the fence puts it after its earlier tries.
absl::Status Writer::Transact(Work weight, absl::FunctionRef<absl::Status()> work) {
  WK_RETURN_IF_ERROR(ended_);  // so a batch that was refused for good is never written
  absl::Status status =
      term_.Retry(weight, [&](const std::shared_ptr<Connection>& connection) -> absl::Status {
        WK_RETURN_IF_ERROR(Prepare(connection));
        return TryOnce(work);
      });
  if (status.ok()) return status;
  const bool is_final =
      !has_tried_commit_ && !absl::IsUnavailable(status) && !absl::IsOutOfRange(status);
  ended_ = is_final ? term_.EndSoon(status) : term_.End(status);
  return is_final ? status : ended_;
}

absl::Status Writer::Apply(Piece piece) const {
  std::map<std::pair<const char*, bool>, std::vector<Bson>> statements;
  for (const Mutation* each : piece) {
    const Bson filter = Bson().Text("_id", ToId(each->key)).Text("p", PlaceOf(each->key, options_));
    Bson statement =
        each->value ? Upsert(filter, Bson(filter).Binary("v", *each->value)) : Removal(filter);
    // By the index of places it would go through all of an object's versions.
    statement.Doc("hint", Bson().Int("_id", 1));
    statements[{CollectionOf(each->key), each->value.has_value()}].push_back(std::move(statement));
  }
  for (const auto& [kind, list] : statements) {
    const auto [collection, puts] = kind;
    WK_RETURN_IF_ERROR(Run(Bson()
                               .Text(puts ? "update" : "delete", collection)
                               .List(puts ? "updates" : "deletes", list)
                               .Flag("ordered", false))
                           .status());
  }
  return absl::OkStatus();
}

absl::Status Writer::Stage(size_t number, Piece piece) const {
  Bson keys;
  for (const Mutation* each : piece) {
    const std::string id = ToId(each->key);
    each->value ? keys.Binary(id.c_str(), *each->value) : keys.Flag(id.c_str(), false);
  }
  const Bson filter = Bson().Int("_id", static_cast<int64_t>(number));
  return Run(Bson()
                 .Text("update", kStagedCollection)
                 .List("updates", {Upsert(filter, Bson(filter).Doc("keys", keys))}))
      .status();
}

// Piece 0 is staged last and taken last, so it says that the batch is whole.
absl::StatusOr<bool> Writer::TakeStaged() const {
  WK_ASSIGN_OR_RETURN(
      const std::optional<Bson> last,
      session_->client.FindOne(kStagedCollection, Bson(),
                               Bson(session_->options).Doc("sort", Bson().Int("_id", -1))));
  if (!last) return false;
  WK_ASSIGN_OR_RETURN(
      const std::optional<Bson> whole,
      session_->client.FindOne(kStagedCollection, Bson().Int("_id", 0),
                               Bson(session_->options).Doc("projection", Bson().Int("_id", 1))));
  if (whole) {
    const Bson keys = DocAt(*last->get(), "keys").value_or(Bson());
    Batch batch;
    bson_iter_t at;
    for (bson_iter_init(&at, keys.get()); bson_iter_next(&at);) {
      Mutation& each = batch.emplace_back(Mutation{FromId(bson_iter_key(&at)), std::nullopt});
      uint32_t size = 0;
      const uint8_t* bytes = nullptr;
      bson_iter_binary(&at, nullptr, &size, &bytes);
      if (BSON_ITER_HOLDS_BINARY(&at)) each.value.emplace(bytes, bytes + size);
    }
    std::vector<const Mutation*> piece;
    piece.reserve(batch.size());
    for (const Mutation& each : batch) piece.push_back(&each);
    WK_RETURN_IF_ERROR(Apply(piece));
  }
  const Bson filter = Bson().Int("_id", IntAt(*last->get(), "_id"));
  WK_RETURN_IF_ERROR(
      Run(Bson().Text("delete", kStagedCollection).List("deletes", {Removal(filter)})).status());
  return true;
}

// Nobody sees a part of the batch, since the leader reads only at times between batches.
absl::Status Writer::FinishStaged(Work weight) {
  for (bool more = true; more; weight = Work::kHeavy) {
    WK_RETURN_IF_ERROR(Transact(weight, [&]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(more, TakeStaged());
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

absl::Status Writer::Write(const Batch& batch) {
  has_tried_commit_ = false;
  std::map<std::string_view, const Mutation*> last;
  for (const Mutation& each : batch) last[each.key] = &each;
  std::vector<std::vector<const Mutation*>> pieces(1);
  size_t bytes = 0;
  for (const auto& [key, each] : last) {
    const size_t size = each->value ? each->value->size() : 0;
    if (pieces.back().size() == kPieceKeys || (bytes > 0 && bytes + size > kPieceBytes)) {
      pieces.emplace_back();
      bytes = 0;
    }
    pieces.back().push_back(each);
    bytes += size;
  }
  if (pieces.size() == 1) {
    const bool heavy = last.size() > kPieceKeys / 4 || bytes > kPieceBytes / 4;
    return Transact(heavy ? Work::kHeavy : Work::kLight, [&] { return Apply(pieces.front()); });
  }
  for (size_t i = pieces.size(); i-- > 0;)
    WK_RETURN_IF_ERROR(Transact(Work::kHeavy, [&] { return Stage(i, pieces[i]); }));
  return FinishStaged(Work::kHeavy);
}

}  // namespace worldkeep::mongodb
