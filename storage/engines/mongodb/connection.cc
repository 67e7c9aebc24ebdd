#include "storage/engines/mongodb/connection.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "util/errors.h"
#include "util/files.h"
#include "util/mutex.h"

namespace worldkeep::mongodb {
namespace {

// As it is loaded, the driver names a piece of shared memory after the process. If a kill left that
// behind, a later process with the same id would start with a warning on standard error.
[[gnu::constructor]] void UnlinkCounters() {
  shm_unlink(fmt::format("/mongoc-{}", getpid()).c_str());
}

bool Seek(const bson_t& document, const char* path, bson_type_t type, bson_iter_t& found) {
  bson_iter_t all;
  return bson_iter_init(&all, &document) && bson_iter_find_descendant(&all, path, &found) &&
         bson_iter_type(&found) == type;
}

// The driver's own are far longer than a lease. The address may give others.
void SetTimeouts(mongoc_uri_t& uri, std::chrono::milliseconds lease) {
  const auto option = [&uri](const char* name, int64_t millis) {
    if (!mongoc_uri_has_option(&uri, name))
      mongoc_uri_set_option_as_int32(&uri, name, static_cast<int32_t>(millis));
    return int64_t{mongoc_uri_get_option_as_int32(&uri, name, static_cast<int32_t>(millis))};
  };
  const int64_t heartbeat =
      option(MONGOC_URI_HEARTBEATFREQUENCYMS, std::clamp<int64_t>(lease.count() / 20, 500, 2'000));
  const int64_t connecting =
      option(MONGOC_URI_CONNECTTIMEOUTMS, std::clamp<int64_t>(lease.count() / 5, 1'000, 10'000));
  // So long the driver's monitor takes to set a silent server aside. A call waits a little longer,
  // and its next try therefore goes to another.
  const int64_t noticing = std::min<int64_t>(heartbeat + connecting, 30'000);
  option(MONGOC_URI_SERVERSELECTIONTIMEOUTMS, noticing);
  option(MONGOC_URI_SOCKETTIMEOUTMS, noticing + 500);
}

// Whatever the address says, reads go to a primary and see what it has.
void SetReading(mongoc_uri_t& uri) {
  const Owned<mongoc_read_prefs_t> primary(mongoc_read_prefs_new(MONGOC_READ_PRIMARY),
                                           mongoc_read_prefs_destroy);
  mongoc_uri_set_read_prefs_t(&uri, primary.get());
  const Owned<mongoc_read_concern_t> local(mongoc_read_concern_new(), mongoc_read_concern_destroy);
  mongoc_read_concern_set_level(local.get(), MONGOC_READ_CONCERN_LEVEL_LOCAL);
  mongoc_uri_set_read_concern(&uri, local.get());
}

// The driver would only say that it finds no server.
absl::Status CheckTlsFiles(const mongoc_uri_t& uri) {
  for (const char* name : {MONGOC_URI_TLSCAFILE, MONGOC_URI_TLSCERTIFICATEKEYFILE}) {
    if (const char* path = mongoc_uri_get_option_as_utf8(&uri, name, nullptr))
      WK_RETURN_IF_ERROR(At(name, File::Open(path, O_RDONLY).status()));
  }
  return absl::OkStatus();
}

constexpr int kSnapshotTooOld = 239;
constexpr int kStaleChunkHistory = 250;

// Each release has new codes for elections and migrations, so it is the others that are listed.
constexpr std::array kLastingCodes = {
    2,      // BadValue
    9,      // FailedToParse
    13,     // Unauthorized
    14,     // TypeMismatch
    20,     // IllegalOperation
    59,     // CommandNotFound
    61,     // ShardKeyNotFound
    72,     // InvalidOptions
    73,     // InvalidNamespace
    79,     // UnknownReplWriteConcern
    85,     // IndexOptionsConflict
    86,     // IndexKeySpecsConflict
    100,    // UnsatisfiableWriteConcern
    115,    // CommandNotSupported
    121,    // DocumentValidationFailure
    166,    // CommandNotSupportedOnView
    263,    // OperationNotSupportedInTransaction
    10334,  // BSONObjectTooLarge
    13297,  // DatabaseDifferCase
};

bool MentionsAny(std::string_view message, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [message](std::string_view phrase) {
    return message.find(phrase) != std::string_view::npos;
  });
}

absl::Status FromServer(int64_t code, std::string_view message) {
  const bool lasts = std::ranges::count(kLastingCodes, code) > 0;
  const bool too_old = code == kSnapshotTooOld || code == kStaleChunkHistory;
  return (lasts ? FailedPrecondition : too_old ? OutOfRange : Unavailable)("MongoDB: {}", message);
}

// Once the address `has_worked`, a failed login or handshake is not taken for a mistake in it.
// The driver has one code for all that can end a login, a broken connection included, and one for
// all that keeps it from a server. Only the text tells more.
absl::Status FromDriver(const bson_error_t& error, const mongoc_uri_t& address, bool has_worked) {
  const std::string_view message = error.message;
  if (error.domain == MONGOC_ERROR_SERVER || error.domain == MONGOC_ERROR_WRITE_CONCERN)
    return FromServer(error.code, message);
  const ErrorKind mistake = has_worked ? Unavailable : FailedPrecondition;
  if (error.domain == MONGOC_ERROR_CLIENT && error.code == MONGOC_ERROR_CLIENT_AUTHENTICATE &&
      MentionsAny(message,
                  {"Authentication failed", "SCRAM Failure", "Could not find user", "mechanism"})) {
    return mistake(
        "MongoDB: {} (the user was looked up in the database \"{}\"; authSource in the "
        "address names another)",
        message, mongoc_uri_get_auth_source(&address));
  }
  if (MentionsAny(message, {"certificate verif", "verify peer certificate"}))
    return mistake("MongoDB's certificate is not accepted: {}", message);
  if (error.domain == MONGOC_ERROR_PROTOCOL && error.code == MONGOC_ERROR_PROTOCOL_BAD_WIRE_VERSION)
    return mistake("MongoDB: {}", message);
  return Unavailable("MongoDB: {}", message);
}

}  // namespace

Bson& Bson::Text(const char* key, std::string_view text) {
  bson_append_utf8(get(), key, -1, text.empty() ? "" : text.data(), static_cast<int>(text.size()));
  return *this;
}

Bson& Bson::Binary(const char* key, std::string_view bytes) {
  bson_append_binary(get(), key, -1, BSON_SUBTYPE_BINARY,
                     reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  return *this;
}

Bson& Bson::Int(const char* key, int64_t number) {
  bson_append_int64(get(), key, -1, number);
  return *this;
}

Bson& Bson::Flag(const char* key, bool value) {
  bson_append_bool(get(), key, -1, value);
  return *this;
}

Bson& Bson::Time(const char* key, ClusterTime time) {
  bson_append_timestamp(get(), key, -1, time >> 32, static_cast<uint32_t>(time));
  return *this;
}

Bson& Bson::Doc(const char* key, const Bson& document) {
  bson_append_document(get(), key, -1, document.get());
  return *this;
}

Bson& Bson::Texts(const char* key, const std::vector<std::string>& texts) {
  Bson list;
  for (size_t i = 0; i < texts.size(); ++i) list.Text(std::to_string(i).c_str(), texts[i]);
  bson_append_array(get(), key, -1, list.get());
  return *this;
}

Bson& Bson::List(const char* key, const std::vector<Bson>& documents) {
  Bson list;
  for (size_t i = 0; i < documents.size(); ++i) list.Doc(std::to_string(i).c_str(), documents[i]);
  bson_append_array(get(), key, -1, list.get());
  return *this;
}

std::string_view TextAt(const bson_t& document, const char* path) {
  bson_iter_t at;
  return Seek(document, path, BSON_TYPE_UTF8, at) ? bson_iter_utf8(&at, nullptr) : "";
}

std::string_view BinaryAt(const bson_t& document, const char* path) {
  bson_iter_t at;
  uint32_t size = 0;
  const uint8_t* bytes = nullptr;
  if (Seek(document, path, BSON_TYPE_BINARY, at)) bson_iter_binary(&at, nullptr, &size, &bytes);
  return {reinterpret_cast<const char*>(bytes), size};
}

int64_t IntAt(const bson_t& document, const char* path) {
  bson_iter_t at;
  return Seek(document, path, BSON_TYPE_INT64, at) || Seek(document, path, BSON_TYPE_INT32, at)
             ? bson_iter_as_int64(&at)
             : 0;
}

ClusterTime TimeAt(const bson_t& document, const char* path) {
  bson_iter_t at;
  uint32_t seconds = 0;
  uint32_t count = 0;
  if (Seek(document, path, BSON_TYPE_TIMESTAMP, at)) bson_iter_timestamp(&at, &seconds, &count);
  return ClusterTime{seconds} << 32 | count;
}

std::optional<Bson> DocAt(const bson_t& document, const char* path) {
  bson_iter_t at;
  if (!Seek(document, path, BSON_TYPE_DOCUMENT, at)) return std::nullopt;
  uint32_t size = 0;
  const uint8_t* bytes = nullptr;
  bson_iter_document(&at, &size, &bytes);
  bson_t inner;
  return bson_init_static(&inner, bytes, size) ? std::optional(Bson(inner)) : std::nullopt;
}

struct Connection::Shared {
  Shared(Owned<mongoc_uri_t> address, std::string name)
      : uri(std::move(address)), database(std::move(name)) {}

  const Owned<mongoc_uri_t> uri;
  const std::string database;
  std::atomic<bool> has_worked = false;
  Mutex mutex;
  std::optional<Bson> cluster_time ABSL_GUARDED_BY(mutex);
};

absl::StatusOr<std::shared_ptr<Connection>> Connection::Open(const std::string& address,
                                                             std::chrono::milliseconds lease) {
  static std::once_flag once;
  std::call_once(once, [] {
    mongoc_log_set_handler(nullptr, nullptr);  // its warnings quote the address
    mongoc_init();
  });
  // And so do its errors.
  Owned<mongoc_uri_t> uri(mongoc_uri_new_with_error(address.c_str(), nullptr), mongoc_uri_destroy);
  const char* path = uri ? mongoc_uri_get_database(uri.get()) : nullptr;
  std::string database = path == nullptr || *path == 0 ? "worldkeep" : path;
  // A slash in a password makes the rest of it a part of the database's name.
  if (!uri || database.find('@') != std::string::npos) {
    return Invalid(
        "the engine's address is not of the form mongodb://USER:PASSWORD@HOST:PORT/DATABASE; "
        "in a password, each of : / ? # [ ] @ % is written as % and its two hexadecimal digits");
  }
  if (const char* password = std::getenv("WORLDKEEP_ENGINE_PASSWORD"))
    mongoc_uri_set_password(uri.get(), password);
  WK_RETURN_IF_ERROR(CheckTlsFiles(*uri));
  SetTimeouts(*uri, lease);
  SetReading(*uri);
  const std::chrono::milliseconds timeout(
      mongoc_uri_get_option_as_int32(uri.get(), MONGOC_URI_SOCKETTIMEOUTMS, 30'000));
  return Make(std::make_shared<Shared>(std::move(uri), std::move(database)), timeout);
}

absl::StatusOr<std::shared_ptr<Connection>> Connection::WithTimeout(
    std::chrono::milliseconds timeout) const {
  return Make(shared_, timeout);
}

absl::StatusOr<std::shared_ptr<Connection>> Connection::Make(std::shared_ptr<Shared> shared,
                                                             std::chrono::milliseconds timeout) {
  const Owned<mongoc_uri_t> uri(mongoc_uri_copy(shared->uri.get()), mongoc_uri_destroy);
  mongoc_uri_set_option_as_int32(uri.get(), MONGOC_URI_SOCKETTIMEOUTMS,
                                 static_cast<int32_t>(timeout.count()));
  Owned<mongoc_client_pool_t> pool(mongoc_client_pool_new_with_error(uri.get(), nullptr),
                                   mongoc_client_pool_destroy);
  if (!pool) return Unavailable("the hosts in the engine's address cannot be looked up");
  mongoc_client_pool_set_error_api(pool.get(), MONGOC_ERROR_API_VERSION_2);
  mongoc_client_pool_set_appname(pool.get(), "worldkeep");
  // Our threads bound it. One that reads while it scans must not wait for another to finish.
  mongoc_client_pool_max_size(pool.get(), INT32_MAX);
  return std::shared_ptr<Connection>(new Connection(std::move(shared), std::move(pool), timeout));
}

const std::string& Connection::database() const { return shared_->database; }

absl::Status Connection::Failure(const bson_error_t& error) const {
  return FromDriver(error, *shared_->uri, shared_->has_worked);
}

void Connection::AdvanceClusterTime(const bson_t& cluster_time) {
  const MutexLock lock(shared_->mutex);
  shared_->cluster_time.emplace(cluster_time);
}

Connection::Client::Client(Connection& connection)
    : connection_(connection), client_(mongoc_client_pool_pop(connection.pool_.get())) {}

Connection::Client::~Client() { mongoc_client_pool_push(connection_.pool_.get(), client_); }

absl::StatusOr<Bson> Connection::Client::RunIn(const char* database, const Bson& command,
                                               const Bson& options) const {
  bson_t raw;
  bson_error_t error;
  const bool ran = mongoc_client_command_with_opts(client_, database, command.get(), nullptr,
                                                   options.get(), &raw, &error);
  Bson reply(raw);
  bson_destroy(&raw);
  if (!ran) return connection_.Failure(error);
  connection_.shared_->has_worked = true;
  for (const char* path : {"writeErrors.0", "writeConcernError"}) {
    if (const std::optional<Bson> failure = DocAt(*reply.get(), path))
      return FromServer(IntAt(*failure->get(), "code"), TextAt(*failure->get(), "errmsg"));
  }
  return reply;
}

absl::Status Connection::Client::Drain(mongoc_cursor_t* cursor, Visitor visit) const {
  const Owned<mongoc_cursor_t> owned(cursor, mongoc_cursor_destroy);
  for (const bson_t* each = nullptr; mongoc_cursor_next(cursor, &each);) {
    if (!visit(*each)) return absl::OkStatus();
  }
  bson_error_t error;
  return mongoc_cursor_error(cursor, &error) ? connection_.Failure(error) : absl::OkStatus();
}

absl::StatusOr<Bson> Connection::Client::Run(const Bson& command, const Bson& options) const {
  return RunIn(connection_.database().c_str(), command, options);
}

absl::StatusOr<Bson> Connection::Client::RunAsAdmin(const Bson& command) const {
  return RunIn("admin", command, Bson());
}

absl::StatusOr<Bson> Connection::Client::RunDurably(Bson command) const {
  return Run(command.Doc("writeConcern", Bson().Text("w", "majority").Flag("j")));
}

// The driver's own find keeps only the level of a read concern, and would read the present.
absl::Status Connection::Client::FindAt(ClusterTime time, Bson find, Visitor visit) const {
  find.Doc("readConcern", Bson().Text("level", "snapshot").Time("atClusterTime", time));
  // A cursor goes on at the router, and in the session, where it began.
  bson_error_t error;
  const Owned<mongoc_server_description_t> server(
      mongoc_client_select_server(client_, true, nullptr, &error),
      mongoc_server_description_destroy);
  if (!server) return connection_.Failure(error);
  const Owned<mongoc_client_session_t> session(
      mongoc_client_start_session(client_, nullptr, &error), mongoc_client_session_destroy);
  const Bson options = Bson().Int("serverId", mongoc_server_description_id(server.get()));
  if (!session || !mongoc_client_session_append(session.get(), options.get(), &error))
    return connection_.Failure(error);
  if (const MutexLock lock(connection_.shared_->mutex); connection_.shared_->cluster_time)
    mongoc_client_session_advance_cluster_time(session.get(),
                                               connection_.shared_->cluster_time->get());
  bson_t reply;
  if (!mongoc_client_command_with_opts(client_, connection_.database().c_str(), find.get(), nullptr,
                                       options.get(), &reply, &error)) {
    bson_destroy(&reply);
    return connection_.Failure(error);
  }
  return Drain(mongoc_cursor_new_from_command_reply_with_opts(client_, &reply, options.get()),
               visit);
}

absl::StatusOr<std::optional<Bson>> Connection::Client::FindOne(const char* collection,
                                                                const Bson& filter,
                                                                Bson options) const {
  const Owned<mongoc_collection_t> from(
      mongoc_client_get_collection(client_, connection_.database().c_str(), collection),
      mongoc_collection_destroy);
  options.Int("limit", 1).Flag("singleBatch");
  std::optional<Bson> found;
  WK_RETURN_IF_ERROR(
      Drain(mongoc_collection_find_with_opts(from.get(), filter.get(), options.get(), nullptr),
            [&found](const bson_t& each) {
              found.emplace(each);
              return false;
            }));
  return found;
}

}  // namespace worldkeep::mongodb
