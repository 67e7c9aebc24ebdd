// Declares a command and its flags. It keeps the parser's heavy header to one file.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "cli/commands/commands.h"

namespace worldkeep::cli {

class Parser;

class Command {
 public:
  using Run = absl::StatusOr<CommandResult> (*)(const Arguments&);
  // A failure is wrong usage.
  using Take = std::function<absl::Status(const std::string&)>;

  // A command beneath this one. It has the flags that all have.
  Command Add(const char* name, Run run, const char* help, const char* example) const;

  // A name without dashes is an argument by position, and is required unless it is in brackets.
  Command& Parsed(const char* name, const char* type, Take take, const std::string& help);
  Command& Text(const char* name, const char* type, std::optional<std::string>& value,
                const char* help);
  Command& Text(const char* name, std::string& value, const char* help);
  // A flag that may be given several times.
  Command& Texts(const char* name, const char* type, std::vector<std::string>& values,
                 const char* help);
  Command& Number(const char* name, const char* type, int32_t least,
                  std::function<void(size_t)> take, const std::string& help);
  Command& Age(const char* name, std::optional<std::chrono::seconds>& value, const char* help);
  Command& Point(const char* name, std::optional<When>& value, const char* help);
  Command& EntityUuid(const char* name, const char* type, const char* help);
  Command& Flag(const char* name, bool& value, const char* help);
  Command& Choice(const char* name, std::vector<std::string> choices,
                  std::optional<std::string>& value, const char* help);
  // Runs if this is the command that was given.
  Command& Chosen(std::function<void()> note);
  // Of the flag that was declared last.
  Command& Required();
  // Wrong usage, with this message, if the command is chosen and `holds` is false.
  Command& Needs(std::function<bool(const Arguments&)> holds, const char* message);

  // Flags that many commands have.
  Command& World(const char* help = "The world (default: the only one, else \"default\")");
  Command& Area();
  Command& Box(const char* help);
  Command& Into(const char* help);  // with --keep-in and --server-stopped
  Command& Coordinate(const char* name, int32_t& value, const char* help);
  Command& Position();
  Command& Limit(int32_t least, const char* help);
  Command& All(const char* help);  // in place of a world, an area, a player or a group
  Command& Player();               // with --group
  Command& AsOf();
  Command& Force();
  Command& Confirms();  // --dry-run and --yes

  Arguments& arguments() const;

 private:
  friend class Parser;
  struct Node;

  explicit Command(Node& node) : node_(&node) {}

  Node* node_;
};

// Always decimal.
absl::StatusOr<int32_t> ParseNumber(std::string_view text);
// The block that holds a position, which may have a fraction.
absl::StatusOr<int32_t> ParseCoordinate(std::string_view text);
// So many of those, with commas between them.
absl::StatusOr<std::vector<int32_t>> ParseNumbers(std::string_view text, size_t count,
                                                  const char* form);

// For the value of a flag of that type: a path that begins with ~/ is one in the home folder, also
// where no shell has seen it.
absl::StatusOr<std::string> WithHome(std::string_view type, const std::string& text);

// Each adds some of the commands.
void DeclareSaveCommands(const Command& program);
void DeclareServiceCommands(const Command& program);
void DeclareReadingCommands(const Command& program);
void DeclareSearchCommands(const Command& program);
void DeclareEditingCommands(const Command& program);
void DeclareRepairCommands(const Command& program);
void DeclareHistoryCommands(const Command& program);
void DeclareBackupCommands(const Command& program);

// The flags that every command has.
void AddCommonFlags(Command& command);
// Those of `backup prune`, and of `serve`.
void AddRetention(Command& command);

}  // namespace worldkeep::cli
