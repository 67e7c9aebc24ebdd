// The parts of Command that need no parser. command_line.cc has the rest.
#include "cli/parser/command.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

// An unset variable in a script must not widen a command to everything.
absl::StatusOr<std::string> NonEmpty(const std::string& text) {
  if (text.empty()) return Invalid("is empty");
  return text;
}

absl::StatusOr<Area> ParseArea(std::string_view text) {
  WK_ASSIGN_OR_RETURN(const std::vector<int32_t> at, ParseNumbers(text, 4, "X1,Z1,X2,Z2"));
  return Area::Between(ColumnOf({at[0], 0, at[1]}), ColumnOf({at[2], 0, at[3]}));
}

absl::StatusOr<Box> ParseBox(std::string_view text) {
  WK_ASSIGN_OR_RETURN(const std::vector<int32_t> at, ParseNumbers(text, 6, "X1,Y1,Z1,X2,Y2,Z2"));
  return Box{{std::min(at[0], at[3]), std::min(at[1], at[4]), std::min(at[2], at[5])},
             {std::max(at[0], at[3]), std::max(at[1], at[4]), std::max(at[2], at[5])}};
}

}  // namespace

absl::StatusOr<int32_t> ParseNumber(int32_t least, std::string_view text) {
  int32_t number = 0;
  if (!absl::SimpleAtoi(std::string(text), &number))
    return Invalid("\"{}\" is not a 32-bit whole number", text);
  if (number < least) return Invalid("must be at least {}", least);
  return number;
}

absl::StatusOr<uint64_t> ParseMebibytes(int32_t least, std::string_view text) {
  WK_ASSIGN_OR_RETURN(const uint64_t mebibytes, ParseNumber(least, text));
  return mebibytes << 20;
}

absl::StatusOr<int32_t> ParseCoordinate(std::string_view text) {
  std::string digits(absl::StripAsciiWhitespace(std::string(text)));
  if (digits.ends_with(',')) digits.pop_back();  // as in "-1275, 40, 1029"
  double position = 0;
  if (digits.find_first_not_of("+-.0123456789") == std::string::npos &&
      absl::SimpleAtod(digits, &position) && position >= INT32_MIN && position < INT32_MAX + 1.0)
    return static_cast<int32_t>(std::floor(position));
  return Invalid("\"{}\" is not a coordinate, a number within 32 bits", text);
}

absl::StatusOr<std::string> WithHome(std::string_view type, const std::string& text) {
  constexpr auto kPaths =
      std::to_array<std::string_view>({"DIR", "FILE", "OUT", "PLAN", "REPO", "SAVE", "TO"});
  if (std::ranges::count(kPaths, type) == 0 || (text != "~" && !text.starts_with("~/")))
    return text;
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0')
    return Invalid("~ means nothing, since HOME is not set; write the path out");
  return home + text.substr(1);
}

absl::StatusOr<std::vector<int32_t>> ParseNumbers(std::string_view text, size_t count,
                                                  const char* form) {
  const std::vector<std::string_view> parts = Split(text, ',');
  if (parts.size() != count) return Invalid("expected {}", form);
  std::vector<int32_t> numbers(count);
  for (size_t i = 0; i < count; ++i) {
    WK_ASSIGN_OR_RETURN(numbers[i], ParseCoordinate(parts[i]));
  }
  return numbers;
}

Command& Command::Text(const char* name, const char* type, std::optional<std::string>& value,
                       const char* help) {
  return Typed(name, type, value, NonEmpty, help);
}

Command& Command::Text(const char* name, std::string& value, const char* help) {
  return Typed(name, "", value, NonEmpty, help);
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
  return Typed(name, "WHEN", value, ParseWhen, help);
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

Command& Command::World(std::optional<std::string>& world, const char* help) {
  return Text("--world", "NAME", world, help);
}

Command& Command::Area(std::optional<worldkeep::Area>& area) {
  return Typed("--area", "X1,Z1,X2,Z2", area, ParseArea,
               "Only between these corners, in blocks; widened to whole columns");
}

Command& Command::Coordinate(const char* name, int32_t& value, const char* help) {
  return Typed(name, "INT", value, ParseCoordinate, help);
}

Command& Command::Box(std::optional<worldkeep::Box>& box, const char* help) {
  return Typed("--box", "X1,Y1,Z1,X2,Y2,Z2", box, ParseBox, help);
}

Command& Command::Into(IntoFlags& flags, const char* help) {
  return Text("--into", "SAVE", flags.into, help)
      .Text("--keep-in", "DIR", flags.keep_in, "Where the files go that --into replaces")
      .Flag("--server-stopped", flags.server_stopped,
            "With --into: the server is stopped, where the system cannot tell")
      .Needs([&flags] { return flags.into || (!flags.keep_in && !flags.server_stopped); },
             "--keep-in and --server-stopped go with --into");
}

Command& Command::Position(BlockPos& position) {
  return Coordinate("X", position.x, "The block's x")
      .Coordinate("Y", position.y, "The block's y, which is its height")
      .Coordinate("Z", position.z, "The block's z");
}

Command& Command::Limit(size_t& limit, int32_t least, const char* help) {
  return Number("--limit", "COUNT", least, limit, help);
}

Command& Command::All(ScopeFlags& flags, const char* help) {
  return Flag("--all", flags.all, help)
      .Needs(
          [&flags] {
            return !flags.all || (!flags.world && !flags.area && !flags.player && !flags.group);
          },
          "--all takes no --world, --area, --player or --group");
}

Command& Command::Player(ScopeFlags& flags) {
  return Text("--player", "PLAYER", flags.player, "This player, by name or UUID")
      .Text("--group", "NAME", flags.group,
            "That player's group; alone, all of its players and resources");
}

Command& Command::Scope(ScopeFlags& flags, const char* world_help) {
  return World(flags.world, world_help).Area(flags.area).Player(flags);
}

Command& Command::AsOf(std::optional<When>& as_of) {
  return Point("--as-of", as_of,
               "As it was at a revision, a snapshot, a time, or an age such as 2h");
}

Command& Command::Overwrites(ChangeFlags& flags) {
  return Flag("--force", flags.force, "Revoke the claims in the way; what is unsaved is lost")
      .Confirms(flags);
}

Command& Command::Confirms(ChangeFlags& flags) {
  return Flag("--dry-run", flags.dry_run, "Say what would change, and change nothing")
      .Flag("--yes", flags.yes, "Go ahead without asking");
}

Command& Command::Common(CommonFlags& flags) {
  Target& target = flags.target;
  return Text("--data", "DIR", target.data, "The data directory (default ./worldkeep-data)")
      .Text("--engine", "URI", target.engine, "Use the MongoDB database at this address instead")
      .Text("--server", "HOST:PORT", target.server,
            "Use a running service instead; several nodes have commas between them")
      .Text("--token-file", "FILE", target.token_file,
            "With --server: the file that has the token (default $WORLDKEEP_TOKEN)")
      .Flag("--tls", target.tls, "With --server: use TLS")
      .Text("--tls-ca", "FILE", target.tls_ca,
            "With --server: use TLS, and trust these certificates")
      .Mebibytes("--cache", 4, target.cache_bytes,
                 fmt::format("Memory for the data directory's cache (default {})",
                             target.cache_bytes >> 20))
      .Flag("--json", flags.json, "Print one JSON document");
}

}  // namespace worldkeep::cli
