#include "cli/parser/manual.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "cli/output/output.h"

namespace worldkeep::cli {
namespace {

// So that each character prints as itself, and can be pasted into a shell.
std::string RoffEscaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\", "\\e"},
                                    {"-", "\\-"},
                                    {"'", "\\(aq"},
                                    {"\"", "\\(dq"},
                                    {"`", "\\(ga"},
                                    {"^", "\\(ha"},
                                    {"~", "\\(ti"},
                                    {"\n", " "}});
}

std::string RoffBold(const std::string& text) { return "\\fB" + RoffEscaped(text) + "\\fR"; }
std::string RoffItalic(const std::string& text) { return "\\fI" + RoffEscaped(text) + "\\fR"; }

// A line of text, in which what stands between backticks is bold.
std::string RoffLine(const std::string& text) {
  std::string line = text.starts_with('.') ? "\\&" : "";
  bool bold = false;
  for (size_t start = 0; start <= text.size(); bold = !bold) {
    const size_t end = std::min(text.find('`', start), text.size());
    line += (bold ? RoffBold : RoffEscaped)(text.substr(start, end - start));
    start = end + 1;
  }
  return line + '\n';
}

std::string RoffItem(const std::string& tag, const std::string& text) {
  return ".TP\n" + tag + '\n' + RoffLine(text);
}

std::string TagOf(const CLI::Option& parameter) {
  if (parameter.get_positional()) return RoffItalic(parameter.get_name());
  const std::string type = parameter.get_type_name();
  return RoffBold(parameter.get_name()) + (type.empty() ? "" : "\\ " + RoffItalic(type));
}

std::string ParameterItems(const CommandNode& command) {
  std::string items;
  for (const bool positional : {true, false}) {
    for (const CLI::Option* each : command.parameters) {
      if (each->get_positional() == positional)
        items += RoffItem(TagOf(*each), each->get_description() + '.');
    }
  }
  return items;
}

std::string SynopsisOf(const CommandNode& command, const std::string& words) {
  std::string line = RoffBold(words);
  if (!command.commands.empty())
    line += command.run ? " [" + RoffItalic("COMMAND") + ']' : ' ' + RoffItalic("COMMAND");
  for (const CLI::Option* each : command.parameters) {
    if (each->get_required()) line += ' ' + TagOf(*each);
    if (!each->get_required() && each->get_positional()) line += " [" + TagOf(*each) + ']';
  }
  return line + " [" + RoffItalic("OPTIONS") + "]\n";
}

// A subsection for each command beneath `parent`, which `words` name.
std::string CommandSections(const CommandNode& program, const CommandNode& parent,
                            const std::string& words) {
  std::string sections;
  for (const CommandNode* command : parent.commands) {
    const std::string name = words + command->get_name();
    sections += fmt::format(".SS \"{}\"\n{}.PP\n{}{}.PP\nExample: {}\n", RoffEscaped(name),
                            SynopsisOf(*command, program.get_name() + ' ' + name),
                            RoffLine(command->get_description() + '.'), ParameterItems(*command),
                            RoffBold(program.get_name() + ' ' + command->example));
    sections += CommandSections(program, *command, name + ' ');
  }
  return sections;
}

std::string DescriptionSection(const CommandNode& program) {
  std::string section = ".SH DESCRIPTION\n" + RoffLine(program.get_description() + '.');
  for (const char* paragraph : {
           "A command works on a data directory (`--data`), on a MongoDB database (`--engine`) or "
           "on a running service (`--server`). One program at a time can use a data directory, so "
           "give `--server` while the service runs. Saves, backups and pictures are always read "
           "and written by the command.",
           "Coordinates are in blocks, and negative ones are typed plainly. An AGE is such as 90s, "
           "2h or 1d12h. WHEN is a point of history: a revision, a snapshot's name, a time, or an "
           "age.",
           "Results go to standard output, and messages to standard error. A command that would "
           "remove or overwrite content asks on a terminal, and elsewhere needs `--yes` or "
           "`--dry-run`.",
       })
    section += ".PP\n" + RoffLine(paragraph);
  return section;
}

std::string OptionsSection(const CommandNode& program) {
  return ".SH OPTIONS\nEvery command takes these.\n" + ParameterItems(program) +
         RoffItem(RoffBold("-h") + ", " + RoffBold("--help"), "Print a command's help.") +
         RoffItem(RoffBold("--version"), "Without a command: print the version.");
}

std::string ClosingSections() {
  const auto status = [](int number) { return RoffBold(std::to_string(number)); };
  return ".SH \"EXIT STATUS\"\n" + RoffItem(status(0), "Done.") +
         RoffItem(status(kFailed), "Failed.") + RoffItem(status(kWrongUsage), "Wrong usage.") +
         RoffItem(status(kDoneInPart),
                  "Done in part. What was left out is listed, each with its place and cause.") +
         ".SH ENVIRONMENT\n" +
         RoffItem(RoffBold("WORLDKEEP_TOKEN"),
                  "The token for `--server`, unless `--token-file` is given.") +
         RoffItem(RoffBold("WORLDKEEP_ENGINE_PASSWORD"),
                  "The password of the user that the address of `--engine` names.") +
         RoffItem(RoffBold("NO_COLOR"), "Turns colour off, unless it is empty.") +
         RoffItem(RoffBold("TMPDIR"), "Where temporary files go.") +
         RoffItem(RoffBold("USER"), "Is named as the author of changes, in `worldkeep log`.") +
         ".SH FILES\n" +
         RoffItem(RoffItalic("./worldkeep-data"), "The data directory, unless another is given.") +
         RoffItem(RoffItalic("/etc/worldkeep/worldkeep.conf"),
                  "The settings of the installed service: lines of NAME = VALUE for the flags of "
                  "`serve`. It is read only where `--config` names it.") +
         RoffItem(RoffItalic("/var/lib/worldkeep"), "Where the installed service keeps its data.") +
         ".SH \"SEE ALSO\"\nThe manual, in " + RoffItalic("/usr/share/doc/worldkeep") + ".\n";
}

}  // namespace

std::string ManualPage(const CommandNode& program, const std::string& version) {
  // No hyphenation, which would break the names of flags.
  return fmt::format(".TH WORLDKEEP 1 \"\" \"worldkeep {}\" \"User Commands\"\n", version) +
         ".nr HY 0\n.nh\n.ad l\n"
         ".SH NAME\nworldkeep \\- store voxel worlds and stream them to game servers\n"
         ".SH SYNOPSIS\n" +
         SynopsisOf(program, program.get_name()) + DescriptionSection(program) +
         OptionsSection(program) + ".SH COMMANDS\n" + CommandSections(program, program, "") +
         ClosingSections();
}

}  // namespace worldkeep::cli
