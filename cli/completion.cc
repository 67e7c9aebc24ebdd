#include "worldkeep/cli/completion.h"

namespace worldkeep::cli {

std::optional<std::string> CompletionScript(const std::string& shell) {
  constexpr const char* kBash = R"sh(_worldkeep() {
  mapfile -t COMPREPLY < <("${COMP_WORDS[0]}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _worldkeep worldkeep)sh";
  constexpr const char* kZsh = R"sh(_worldkeep() {
  local -a found
  found=(${(f)"$(worldkeep __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _worldkeep worldkeep)sh";
  constexpr const char* kFish =
      "complete -c worldkeep -a '(worldkeep __complete (commandline -opc)[2..] (commandline -ct | "
      "string collect -a))'";
  if (shell == "bash") return kBash;
  if (shell == "zsh") return kZsh;
  if (shell == "fish") return kFish;
  return std::nullopt;
}

}  // namespace worldkeep::cli
