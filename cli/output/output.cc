#include "cli/output/output.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "codecs/compact_json.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::cli {
namespace {

constexpr const char* kBold = "1";
constexpr const char* kRed = "31";
constexpr const char* kYellow = "33";

std::string Styled(int descriptor, const char* style, const std::string& text) {
  const auto setting = [](const char* name) {
    return std::string_view(std::getenv(name) == nullptr ? "" : std::getenv(name));
  };
  if (isatty(descriptor) == 0 || !setting("NO_COLOR").empty() || setting("TERM") == "dumb")
    return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", style, text);
}

void SayAs(const char* style, const std::string& label, const std::string& message) {
  std::cerr << "worldkeep: " << Styled(STDERR_FILENO, style, label) << Printable(message) << '\n';
}

void PrintLines(const CommandResult& result) {
  for (size_t i = 0; i < result.lines.size(); ++i) {
    const std::string line = Printable(result.lines[i]);
    std::cout << (std::ranges::count(result.headings, i) > 0 ? Styled(STDOUT_FILENO, kBold, line)
                                                             : line)
              << '\n';
  }
}

// Whoever was reading has had enough, as `head` has.
bool IsPipeClosed() {
  pollfd out{STDOUT_FILENO, 0, 0};
  return poll(&out, 1, 0) == 1 && (out.revents & POLLERR) != 0;
}

Field ErrorOf(const absl::Status& status) {
  return {"error", Document{{"code", absl::StatusCodeToString(status.code())},
                            {"message", Printable(MessageOf(status))}}};
}

int Fail(const absl::Status& status, bool json) {
  SayAs(kRed, Printable(MessageOf(status)), "");
  // On one line, since it may end a stream of events.
  if (json) std::cout << CompactJson(Document{ErrorOf(status)}) << '\n';
  return kFailed;
}

void SayNotes(const CommandResult& result) {
  for (const std::string& note : result.notes) SayAs(kBold, "note: ", note);
  for (const std::string& item : result.left_out) SayAs(kYellow, "left out: ", item);
}

}  // namespace

int Report(const absl::StatusOr<CommandResult>& result, bool json) {
  if (!result.ok() && !std::cout && IsPipeClosed()) return 0;
  if (!result.ok()) return Fail(result.status(), json);
  if (result->wrong_usage) return ReportWrongUsage(MessageOf(result->failure), json);
  SayNotes(*result);
  if (!json) {
    PrintLines(*result);
  } else if (!result->json.empty()) {
    Document document = result->json;
    document.Append("notes", Texts(result->notes));
    document.Append("left_out", Texts(result->left_out));
    if (!result->failure.ok()) document.fields().push_back(ErrorOf(result->failure));
    const absl::StatusOr<std::string> text = ToJson(document);
    if (!text.ok()) return Fail(text.status(), json);
    std::cout << *text << '\n';
  }
  if (!std::cout.flush() && !IsPipeClosed())
    return Fail(FailedPrecondition("cannot write to standard output"), false);
  if (!result->failure.ok()) return Fail(result->failure, false);
  if (result->left_out.empty()) return 0;
  Say(fmt::format("done in part: {} left out", Grouped(result->left_out.size())));
  return kDoneInPart;
}

int ReportWrongUsage(const std::string& message, bool json) {
  Fail(Invalid("{}", message), json);
  Say("run with --help for usage");
  return kWrongUsage;
}

bool PrintEvent(const CommandResult& result, bool json) {
  SayNotes(result);
  if (!json) {
    PrintLines(result);
  } else if (!result.json.empty()) {
    std::cout << CompactJson(result.json) << '\n';
  }
  return static_cast<bool>(std::cout.flush());
}

void Preview(const CommandResult& result) {
  for (const std::string& line : result.lines) std::cerr << Printable(line) << '\n';
  SayNotes(result);
}

void Say(std::string_view message) { std::cerr << "worldkeep: " << Printable(message) << '\n'; }

Value Count(int64_t number) {
  if (std::in_range<int32_t>(number)) return static_cast<int32_t>(number);
  return number;
}

Array Texts(const std::vector<std::string>& texts) {
  Array array;
  for (const std::string& text : texts) array.emplace_back(Printable(text));
  return array;
}

std::string Grouped(uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", Grouped(number / 1000), number % 1000);
}

std::string Plural(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(number), noun, number == 1 ? "" : "s");
}

std::string ByteSize(uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1000;
  std::string_view units = "kMGTPE";
  for (; size >= 1000; units.remove_prefix(1)) size /= 1000;
  return fmt::format("{:.1f} {}B", size, units[0]);
}

std::vector<std::string> Aligned(const Rows& rows) {
  size_t width = 0;
  for (const auto& [label, value] : rows) width = std::max(width, label.size());
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  for (const auto& [label, value] : rows) {
    lines.push_back(value.empty() ? label : fmt::format("{:<{}}  {}", label, width, value));
  }
  return lines;
}

}  // namespace worldkeep::cli
