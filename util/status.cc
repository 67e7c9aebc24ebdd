#include "worldkeep/codecs/status.h"

#include <string>

#include "absl/strings/cord.h"

namespace worldkeep {
namespace {

// Marks a status whose message already starts with a path.
constexpr const char* kHasPath = "worldkeep/has-path";

absl::Status AddStep(std::string step, const absl::Status& status) {
  const std::string message(status.message());
  if (!status.GetPayload(kHasPath)) {
    step += ": ";
  } else if (!message.starts_with('[')) {
    step += '.';
  }
  absl::Status result(status.code(), step + message);
  result.SetPayload(kHasPath, absl::Cord());
  return result;
}

}  // namespace

absl::Status At(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), std::string(place) + ": " + std::string(status.message())};
}

absl::Status AtKey(std::string_view key, const absl::Status& status) {
  return status.ok() ? status : AddStep(std::string(key), status);
}

absl::Status AtIndex(size_t index, const absl::Status& status) {
  return status.ok() ? status : AddStep('[' + std::to_string(index) + ']', status);
}

}  // namespace worldkeep
