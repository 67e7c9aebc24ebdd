// The commands as they were declared, for the manual page, completion and hints. Plain values.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace worldkeep::cli {

// A flag, or an argument by position.
struct Parameter {
  std::string name;
  // What its value is called, or its choices with bars between them. Empty for a flag that takes
  // none, and for an argument whose name says it.
  std::string type;
  std::string help;
  bool required = false;

  bool is_flag() const { return name.starts_with("--"); }
};

// The program, or a command.
struct Syntax {
  std::string name;
  std::string help;
  std::string example{};  // without the program's name
  bool runs = false;      // also without a command beneath it
  // Those of the program are the flags that all commands have, and no command lists them again.
  std::vector<Parameter> parameters{};
  std::list<Syntax> commands{};
};

// Fails, with a hint, on the first word that is neither a command nor a flag where it stands.
absl::Status CheckSpelling(const Syntax& program, const std::vector<std::string>& words);

// What the last word, which is unfinished, may become. None where any text or a file belongs.
std::vector<std::string> Candidates(const Syntax& program, std::vector<std::string> words);

}  // namespace worldkeep::cli
