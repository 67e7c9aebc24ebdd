#include "cli/output/confirm.h"

#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

// `remedy` is for when there is nobody to ask.
absl::Status Ask(std::string_view action, const char* remedy) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0)
    return FailedPrecondition("this would {}; {}", action, remedy);
  std::cerr << "This will " << Printable(action) << ". Go ahead? [y/N] ";
  std::string answer;
  std::getline(std::cin, answer);
  if (answer == "y" || answer == "Y" || answer == "yes") return absl::OkStatus();
  return absl::CancelledError("nothing was changed");
}

}  // namespace

absl::Status Confirm(std::string_view action, const CommandResult& preview) {
  Preview(preview);
  return Ask(action, "add --yes to go ahead, or --dry-run to see what");
}

absl::Status ConfirmOverwrite(const std::string& path, bool agreed) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (!exists(status)) return absl::OkStatus();
  if (!is_regular_file(status)) return FailedPrecondition("{} is not an ordinary file", path);
  return agreed ? absl::OkStatus() : Ask("replace " + path, "add --yes to go ahead");
}

}  // namespace worldkeep::cli
