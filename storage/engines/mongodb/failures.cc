#include "storage/engines/mongodb/failures.h"

#include <algorithm>
#include <array>

#include "util/errors.h"

namespace worldkeep::mongodb {
namespace {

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

}  // namespace

absl::Status FromServer(int64_t code, std::string_view message) {
  const bool lasts = std::ranges::count(kLastingCodes, code) > 0;
  const bool too_old = code == kSnapshotTooOld || code == kStaleChunkHistory;
  return (lasts ? FailedPrecondition : too_old ? OutOfRange : Unavailable)("MongoDB: {}", message);
}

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

}  // namespace worldkeep::mongodb
