// The parts of Command that need no parser. command_line.cc has the rest.
#include "worldkeep/cli/command.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "absl/strings/numbers.h"
#include "worldkeep/chunks/internal/history/when.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep::cli {

absl::StatusOr<int32_t> ParseNumber(std::string_view text) {
  int32_t number = 0;
  if (absl::SimpleAtoi(std::string(text), &number)) return number;
  return Invalid("\"{}\" is not a 32-bit whole number", text);
}

absl::StatusOr<std::vector<int32_t>> ParseNumbers(std::string_view text, size_t count,
                                                  const char* form) {
  const std::vector<std::string_view> parts = Split(text, ',');
  if (parts.size() != count) return Invalid("expected {}", form);
  std::vector<int32_t> numbers(count);
  for (size_t i = 0; i < count; ++i) {
    WK_ASSIGN_OR_RETURN(numbers[i], ParseNumber(parts[i]));
  }
  return numbers;
}

Command& Command::Text(const char* name, const char* type, std::optional<std::string>& value,
                       const char* help) {
  return Parsed(
      name, type,
      [&value](const std::string& text) {
        value = text;
        // An unset variable in a script must not widen a command to everything.
        return text.empty() ? Invalid("is empty") : absl::OkStatus();
      },
      help);
}

Command& Command::Text(const char* name, std::string& value, const char* help) {
  return Parsed(
      name, "",
      [&value](const std::string& text) {
        value = text;
        return text.empty() ? Invalid("is empty") : absl::OkStatus();
      },
      help);
}

Command& Command::Number(const char* name, const char* type, int32_t least,
                         std::function<void(size_t)> take, const std::string& help) {
  return Parsed(
      name, type,
      [least, take = std::move(take)](const std::string& text) -> absl::Status {
        WK_ASSIGN_OR_RETURN(const int32_t number, ParseNumber(text));
        if (number < least) return Invalid("must be at least {}", least);
        take(number);
        return absl::OkStatus();
      },
      help);
}

Command& Command::Age(const char* name, std::optional<std::chrono::seconds>& value,
                      const char* help) {
  return Parsed(
      name, "AGE",
      [&value](const std::string& text) -> absl::Status {
        WK_ASSIGN_OR_RETURN(value, ParseAge(text));
        return value->count() > 0 ? absl::OkStatus() : Invalid("must be at least a second");
      },
      help);
}

Command& Command::Point(const char* name, std::optional<When>& value, const char* help) {
  return Parsed(
      name, "WHEN",
      [&value](const std::string& text) -> absl::Status {
        WK_ASSIGN_OR_RETURN(value, ParseWhen(text));
        return absl::OkStatus();
      },
      help);
}

Command& Command::Choice(const char* name, std::vector<std::string> choices,
                         std::optional<std::string>& value, const char* help) {
  const std::string type = fmt::format("{}", fmt::join(choices, "|"));
  return Parsed(
      name, type.c_str(),
      [&value, choices = std::move(choices)](const std::string& text) {
        value = text;
        return std::ranges::count(choices, text) > 0
                   ? absl::OkStatus()
                   : Invalid("expected one of {}", fmt::join(choices, ", "));
      },
      help);
}

Command& Command::World(const char* help) {
  return Text("--world", "NAME", arguments().world, help);
}

Command& Command::Area() {
  return Parsed(
      "--area", "X1,Z1,X2,Z2",
      [&area = arguments().area](const std::string& text) -> absl::Status {
        WK_ASSIGN_OR_RETURN(const std::vector<int32_t> at, ParseNumbers(text, 4, "X1,Z1,X2,Z2"));
        area = worldkeep::Area::Between(ColumnOf({at[0], 0, at[1]}), ColumnOf({at[2], 0, at[3]}));
        return absl::OkStatus();
      },
      "In blocks; widened to whole columns");
}

Command& Command::Position() {
  BlockPos& position = arguments().position;
  for (const auto& axis :
       {std::pair("X", &position.x), std::pair("Y", &position.y), std::pair("Z", &position.z)}) {
    Number(
        axis.first, "INT", INT32_MIN,
        [axis](size_t number) { *axis.second = static_cast<int32_t>(number); }, "");
  }
  return *this;
}

Command& Command::Player() {
  return Text("--player", "NAME", arguments().player, "A player's name or UUID")
      .Text("--group", "NAME", arguments().group,
            "That player's group; alone, all of its players and resources");
}

Command& Command::AsOf() {
  return Point("--as-of", arguments().as_of,
               "A revision, a snapshot, a time, or an age such as 2h");
}

Command& Command::Force() {
  return Flag("--force", arguments().force,
              "Revoke the claims in the way; what is unsaved is lost");
}

Command& Command::Confirms() {
  return Flag("--dry-run", arguments().dry_run, "Say what would change, and change nothing")
      .Flag("--yes", arguments().yes, "Do not ask");
}

}  // namespace worldkeep::cli
