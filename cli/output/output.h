// What a command prints. Results go to standard output and all else to standard error. No text from
// a save reaches either as control characters.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep::cli {

inline constexpr int kFailed = 1;
inline constexpr int kWrongUsage = 2;
inline constexpr int kDoneInPart = 3;

struct CommandResult {
  Document json;                     // empty if the command has already printed its result
  std::vector<std::string> lines{};  // the same, for a person
  std::vector<std::string> notes{};
  std::vector<std::string> left_out{};  // with any, the command is done in part
  std::vector<size_t> headings{};       // the lines that are
  absl::Status failure{};               // it has a result, and that is a failure
  bool wrong_usage = false;             // that failure is one of the flags or settings
};

// Prints the result or the failure, and returns the exit status.
int Report(const absl::StatusOr<CommandResult>& result, bool json);

// The same, for a command line that cannot be run.
int ReportWrongUsage(const std::string& message, bool json);

// Prints one of several results at once, with its JSON on one line. Returns whether it could.
bool PrintEvent(const CommandResult& result, bool json);

// Shows on standard error what a command is about to do.
void Preview(const CommandResult& result);

// A message on standard error.
void Say(std::string_view message);

// A number that prints bare in JSON.
Value Count(int64_t number);
Array Texts(const std::vector<std::string>& texts);

// "1,234,567".
std::string Grouped(uint64_t number);
// "1 column", "2 columns".
std::string Plural(uint64_t number, std::string_view noun);
// "12.3 MB".
std::string ByteSize(uint64_t bytes);

// Each a label and a value.
using Rows = std::vector<std::pair<std::string, std::string>>;

// With the values aligned.
std::vector<std::string> Aligned(const Rows& rows);

}  // namespace worldkeep::cli
