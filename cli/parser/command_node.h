// The program or a command as CLI11 has it, with what CLI11 does not keep.
#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/output/output.h"

namespace worldkeep::cli {

class CommandNode : public CLI::App {
 public:
  CommandNode(const char* help, const char* name, CommonFlags& flags)
      : App(help, name), common(flags) {}
  CommandNode(const char* help, const char* name, CommandNode& parent)
      : App(help, name, &parent), common(parent.common) {}

  CommonFlags& common;  // one for all commands, since these flags may stand anywhere
  std::string example;  // without the program's name
  std::vector<const CommandNode*> commands;
  // Flags and arguments. Only the program lists the flags that all commands have.
  std::vector<CLI::Option*> parameters;
  std::function<absl::StatusOr<CommandResult>()> run;  // empty if it needs a subcommand
  CommonFlags* run_flags = nullptr;                    // gets a copy of `common` before it runs
  std::vector<std::pair<std::function<bool()>, const char*>> rules;  // from Needs
  std::optional<std::string> config_file;
  std::vector<std::shared_ptr<void>> owned_flags;
};

}  // namespace worldkeep::cli
