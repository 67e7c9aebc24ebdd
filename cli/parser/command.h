// Declares a command and its flags, without the heavy header of CLI11.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/output/output.h"
#include "util/errors.h"

namespace worldkeep::cli {

// Always decimal.
absl::StatusOr<int32_t> ParseNumber(int32_t least, std::string_view text);
// Returns bytes.
absl::StatusOr<uint64_t> ParseMebibytes(int32_t least, std::string_view text);
// The block that holds a position, which may have a fraction.
absl::StatusOr<int32_t> ParseCoordinate(std::string_view text);
// So many of those, with commas between them.
absl::StatusOr<std::vector<int32_t>> ParseNumbers(std::string_view text, size_t count,
                                                  const char* form);

// For the value of a flag of that type: a path that begins with ~/ is one in the home folder, also
// where no shell has seen it.
absl::StatusOr<std::string> WithHome(std::string_view type, const std::string& text);

class CommandNode;

class Command {
 public:
  // A failure is wrong usage.
  using Take = std::function<absl::Status(const std::string&)>;

  explicit Command(CommandNode& node) : node_(&node) {}

  // A struct of flags that lasts as long as the parser. Commands that take a flag both before and
  // after the name of a subcommand must share one.
  template <class Flags>
  Flags& NewFlags() const {
    const auto flags = std::make_shared<Flags>();
    Keep(flags);
    return *flags;
  }

  // A command beneath this one, with the flags that all have. It calls `run(flags)`, or
  // `run(flags, store)` with the store of a universe that must exist.
  template <class Function, class Flags>
  Command Add(const char* name, Function* run, Flags& flags, const char* help,
              const char* example) const {
    const auto call = [run, &flags]() -> absl::StatusOr<CommandResult> {
      if constexpr (std::is_invocable_v<Function*, Flags&>) {
        return run(flags);
      } else {
        WK_ASSIGN_OR_RETURN(const Session session, Session::Open(flags.target, false));
        return run(flags, *session.store());
      }
    };
    return AddFamily(name, help, example).Runs(call, flags);
  }
  // The same with new flags, which it returns too.
  template <class Flags, class... Store>
  std::pair<Command, Flags&> Add(const char* name,
                                 absl::StatusOr<CommandResult> (*run)(const Flags&, Store&...),
                                 const char* help, const char* example) const {
    Flags& flags = NewFlags<Flags>();
    return {Add(name, run, flags, help, example), flags};
  }
  // One that only has others beneath it.
  Command AddFamily(const char* name, const char* help, const char* example) const;

  // A name without dashes is an argument by position, and is required unless it is in brackets.
  Command& Parsed(const char* name, const char* type, Take take, const std::string& help);
  Command& Text(const char* name, const char* type, std::optional<std::string>& value,
                const char* help);
  Command& Text(const char* name, std::string& value, const char* help);
  // A flag that may be given several times.
  Command& Texts(const char* name, const char* type, std::vector<std::string>& values,
                 const char* help);
  // `parse` takes the text, and returns a StatusOr of the value.
  template <class T, class Parse>
  Command& Typed(const char* name, const char* type, T& value, Parse parse,
                 const std::string& help) {
    const auto take = [&value, parse](const std::string& text) {
      const auto parsed = parse(text);
      if (parsed.ok()) value = *parsed;
      return parsed.status();
    };
    return Parsed(name, type, take, help);
  }
  template <class T>
  Command& Number(const char* name, const char* type, int32_t least, T& value,
                  const std::string& help) {
    return Typed(name, type, value, std::bind_front(ParseNumber, least), help);
  }
  template <class T>
  Command& Mebibytes(const char* name, int32_t least, T& bytes, const std::string& help) {
    return Typed(name, "MIB", bytes, std::bind_front(ParseMebibytes, least), help);
  }
  Command& Age(const char* name, std::optional<std::chrono::seconds>& value, const char* help);
  Command& Point(const char* name, std::optional<When>& value, const char* help);
  Command& Flag(const char* name, bool& value, const char* help);
  Command& Choice(const char* name, std::vector<std::string> choices,
                  std::optional<std::string>& value, const char* help);
  // --config: a file of values for the flags that are not given.
  Command& ConfigFile(const char* help);
  // Of the flag that was declared last.
  Command& Required();
  // Wrong usage, with this message, if the command is chosen and `holds` is false.
  Command& Needs(std::function<bool()> holds, const char* message);

  // Flags that many commands have.
  static constexpr char kWorldHelp[] = "The world (default: the only one, else \"default\")";
  Command& World(std::optional<std::string>& world, const char* help = kWorldHelp);
  Command& Area(std::optional<worldkeep::Area>& area);
  Command& Box(std::optional<worldkeep::Box>& box, const char* help);
  Command& Into(IntoFlags& flags, const char* help);
  Command& Coordinate(const char* name, int32_t& value, const char* help);
  Command& Position(BlockPos& position);
  Command& Limit(size_t& limit, int32_t least, const char* help);
  Command& All(ScopeFlags& flags, const char* help);
  Command& Player(ScopeFlags& flags);  // with --group
  // --world, --area, --player and --group.
  Command& Scope(ScopeFlags& flags, const char* world_help = kWorldHelp);
  Command& AsOf(std::optional<When>& as_of);
  Command& Overwrites(ChangeFlags& flags);  // --force, and those of Confirms
  Command& Confirms(ChangeFlags& flags);    // --dry-run and --yes
  Command& Common(CommonFlags& flags);      // which the parser gives to every command

 private:
  void Keep(std::shared_ptr<void> flags) const;
  Command& Runs(std::function<absl::StatusOr<CommandResult>()> run, CommonFlags& flags);

  CommandNode* node_;
};

}  // namespace worldkeep::cli
