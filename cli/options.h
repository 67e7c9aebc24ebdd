// Helpers for declaring flags. A wrong value throws CLI::ValidationError, as CLI11's own do.
#pragma once

#include <CLI/CLI.hpp>

#include "worldkeep/cli/commands.h"

namespace worldkeep::cli {

// Always decimal: CLI11 itself would read 010 as eight.
int32_t ParseNumber(const std::string& what, std::string_view text);

CLI::Option* AddText(CLI::App& command, const char* name, const char* type,
                     const std::function<void(const std::string&)>& take, const std::string& help);
void AddOptional(CLI::App& command, const char* name, const char* type,
                 std::optional<std::string>& value, const char* help);
void AddNumber(CLI::App& command, const char* name, const char* type, int32_t least,
               const std::function<void(size_t)>& take, const std::string& help);
void AddArea(CLI::App& command, std::optional<Area>& area);
void AddPosition(CLI::App& command, BlockPos& position);

// Gives each flag of the command that has no value yet that of its key in a file.
void ReadConfig(CLI::App& command, const std::string& path);

}  // namespace worldkeep::cli
