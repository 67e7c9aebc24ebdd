// Each script asks `worldkeep __complete WORD...`, whose last word is the unfinished one, for the
// candidates, and offers files if there are none.
#include "cli/commands/commands.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

// Bash makes words of their own of "=" and ":". They are joined again for the question, and bash
// gets only the part of an answer that it would replace.
constexpr const char* kBashScript = R"sh(_worldkeep() {
  local i word line=$COMP_LINE words=()
  for ((i = 0; i <= COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if ((i > 1)) && [[ -n $line && $line != [[:space:]]* ]]; then
      words[-1]+=$word
    else
      words+=("$word")
    fi
    line=${line#*"$word"}
  done
  mapfile -t COMPREPLY < <("${words[0]/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)
  COMPREPLY=("${COMPREPLY[@]#*=}")
}
complete -o default -F _worldkeep worldkeep)sh";

// Autoloaded from $fpath, the script is the function's first call. Sourced, it registers it.
constexpr const char* kZshScript = R"sh(#compdef worldkeep
_worldkeep() {
  local program=${${(Q)words[1]}/#\~\//$HOME/}
  local -a found
  found=(${(f)"$("$program" __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then
    compadd -a found
  else
    compset -P 1 '--*='
    _files
  fi
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _worldkeep "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _worldkeep worldkeep
fi)sh";

constexpr const char* kFishScript = R"sh(function __worldkeep_candidates
    set -l words (commandline -opc)
    set -l begun (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    command -q $program; and $program __complete $words[2..] "$begun" 2>/dev/null
end
complete -c worldkeep -f -n '__worldkeep_candidates | string length -q' \
    -a '(__worldkeep_candidates)')sh";

struct CompletionFlags : CommonFlags {
  std::optional<std::string> shell;
};

absl::StatusOr<CommandResult> RunCompletion(const CompletionFlags& flags) {
  const char* script = flags.shell == "bash"  ? kBashScript
                       : flags.shell == "zsh" ? kZshScript
                                              : kFishScript;
  CommandResult result{{{"script", script}}};
  for (const std::string_view line : Split(script, '\n')) result.lines.emplace_back(line);
  return result;
}

}  // namespace

void DeclareCompletion(const Command& program) {
  auto [command, flags] =
      program.Add("completion", RunCompletion, "Print the completion script for a shell",
                  "completion bash > ~/.local/share/bash-completion/completions/worldkeep");
  command.Choice("SHELL", {"bash", "zsh", "fish"}, flags.shell, "The shell: bash, zsh or fish");
}

}  // namespace worldkeep::cli
