"""What all commands have in common: help, the manual page, hints, colour, completion and pipes."""
import contextlib
import itertools
import os
import pty
import re
import subprocess
import unittest
from pathlib import Path

from harness import DOCS, PLAYER, PROGRAM, Case, write
from reference import reference


class Terminal(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")

    def test_mistakes_get_suggestions(self):
        for line, hint in (
            ("fnd x", "find"),
            ("player inventroy x", "inventory"),
            ("stats --wrold demo", "--world"),
            ("stats --world dmeo", "demo"),
            ("find Rock_Stoen", "Rock_Stone"),
            ("set-block 0 100 0 soil_grass", "Soil_Grass"),
        ):
            printed = self.raw(*line.split(), "--data", self.data).stderr
            self.assertIn(f'did you mean "{hint}"?', printed)

    def on_terminal(self, **settings):
        ours, theirs = pty.openpty()
        environment = dict(os.environ, TERM="xterm", NO_COLOR="") | settings
        subprocess.run([PROGRAM, "player", "--data", self.data], stdout=theirs, env=environment)
        printed = os.read(ours, 1 << 16).decode()
        for each in (ours, theirs):
            os.close(each)
        return printed

    def test_colour_is_for_terminals_that_want_it(self):
        self.assertIn("\x1b[1m", self.on_terminal())
        piped = self.raw("player", "--data", self.data).stdout
        for plain in (self.on_terminal(NO_COLOR="1"), self.on_terminal(TERM="dumb"), piped):
            self.assertIn(PLAYER, plain)
            self.assertNotIn("\x1b", plain)

    def test_stored_text_is_never_a_control(self):
        evil = '{"Text": "Z\\u001b[2J\\u009b", "Id": "Z\\u001b", "Quantity": 1, "Z\\u0007": 1}'
        self.worldkeep("player", "set", PLAYER, "Nameplate", evil, "--yes")
        lines = (
            "player",
            "find Z*",
            "diff 3",
            f"player get {PLAYER}",
            f"player inventory {PLAYER}",
        )
        for line in lines:
            for flags in ((), ("--json",)):
                printed = self.raw(*line.split(), *flags, "--data", self.data).stdout
                self.assertIn("Z", printed)
                self.assertNotRegex(printed, "[\x07\x1b\x9b]")

    def test_a_closed_pipe_is_no_error(self):
        for line in ("find * --limit 100000", "ticking --cells --follow", f"player get {PLAYER}"):
            reader, writer = os.pipe()
            os.close(reader)
            command = [PROGRAM, *line.split(), "--data", self.data]
            result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
            os.close(writer)
            self.assertEqual((result.returncode, result.stderr), (0, b""), line)


class Reference(Case):
    def helps(self, *words):
        """The help of each command, by its words."""
        text = self.raw(*words, "--help").stdout
        found = {words: text} if words else {}
        for name in re.findall(r"^  ([a-z-]+)", text.partition("\nSubcommands:")[2], re.M):
            found |= self.helps(*words, name)
        return found

    def test_every_command_has_json_an_example_and_help_for_all_that_it_takes(self):
        helps = self.helps()
        self.assertIn(("player", "inventory"), helps)
        for command, text in helps.items():
            self.assertIn("--json", text, command)
            self.assertRegex(text, rf"Example.*\s+worldkeep {command[0]}", command)
            # A help text is in column 30, of its own line if the flag is long.
            for entry in re.findall(r"^  \S.*(?:\n {30}.*)?", text, re.M):
                self.assertRegex(entry.split("\n")[-1], r"^.{29} \S", command)

    def test_the_manual_page_is_clean_and_has_every_command_and_flag(self):
        def groff(*flags):
            command = ["groff", "-man", "-ww", *flags]
            result = subprocess.run(command, input=roff, capture_output=True, text=True)
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            return result.stdout

        roff = self.raw("__manual").stdout
        groff("-z")
        page = groff("-Tutf8", "-P-cbou")
        self.assertTrue(page.isascii())  # so that all can be pasted
        self.assertEqual(
            "|".join(re.findall(r"^[A-Z][A-Z ]+$", page, re.M)),
            "NAME|SYNOPSIS|DESCRIPTION|OPTIONS|COMMANDS|EXIT STATUS|ENVIRONMENT|FILES|SEE ALSO",
        )
        common, *parts = re.split(r"^   ([a-z].*)\n", page.partition("\nOPTIONS")[2], flags=re.M)
        sections = dict(zip(parts[::2], parts[1::2]))
        helps = self.helps()
        self.assertEqual(list(sections), [" ".join(command) for command in helps])
        for command, text in helps.items():
            section, _, example = sections[" ".join(command)].partition("Example: ")
            for name in re.findall(r"^  (--[a-z-]+|[A-Z]+)", text, re.M):
                entries = re.findall(rf"^ {{7}}{name}\s", common + section, re.M)
                self.assertEqual(len(entries), 1, (command, name))
            self.assertIn(re.search("Example: (.*)", text)[1], " ".join(example.split()))

    def test_the_reference_is_what_the_program_declares(self):
        page = (DOCS / "commands.md").read_text()
        self.assertEqual(page, reference(PROGRAM), "generate it again with reference.py")
        self.assertEqual(re.findall(r"^##+ (.*)", page, re.M), list(map(" ".join, self.helps())))

    def test_the_tables_of_commands_name_every_one(self):
        table = (DOCS / "command-line.md").read_text().partition("\n## Conventions")[0]
        named = set()
        for cell in re.findall(r"^\| (.*?) \| ", table, re.M):
            for usage in re.findall("`(.*?)`", cell):
                first, second, *_ = (
                    each.strip("[]").split("\\|") for each in f"{usage} ".split(" ")
                )
                named |= {*itertools.product(first), *itertools.product(first, second)}
        self.assertEqual(set(self.helps()) - named, set())


class Completion(Case):
    """Each line goes to a new shell, so that its Tab is the first."""

    LINES = {
        "rep": "repair",
        "backup ver": "backup verify",
        "--data backup ver": "--data backup verify",
        "player --server node:7450 inv": "player --server node:7450 inventory",
        "map out.png --sl": "map out.png --slice",
        "map --overlay cl": "map --overlay claims",
        "map --overlay=ti": "map --overlay=ticking",
        "token create a --role w": "token create a --role write",
        "completion z": "completion zsh",
        "migrate pl": "migrate plan.json",
        "stats --token-file=pl": "stats --token-file=plan.json",
    }

    def setUp(self):
        super().setUp()
        write(self.root / "plan.json", "")
        write(self.root / "report.txt", "")  # not to be offered in place of a command
        self.environment = dict(
            PATH=f"{Path(PROGRAM).parent}:{os.environ['PATH']}",
            HOME=str(self.root),
            LANG="C.UTF-8",
            TERM="dumb",
        )

    def install(self, shell, path):
        write(self.root / path, self.raw("completion", shell).stdout)

    def typed(self, shell, line):
        """What the line has become, which the shell is then made to echo."""
        ours, theirs = pty.openpty()
        process = self.start(
            *("setsid", "--ctty", "--wait", *shell),
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=self.root,
            env=self.environment,
        )
        os.close(theirs)
        shown = b""
        with open(ours, "r+b", buffering=0) as terminal:
            while b"ready>" not in shown:
                shown += terminal.read(4096)
            terminal.write(f"worldkeep {line}\t\x01echo >line \x05; exit\n".encode())
            with contextlib.suppress(OSError):  # how a terminal reports its end
                while terminal.read(4096):
                    pass
            process.wait()
        return (self.root / "line").read_text().strip()

    def check_typing(self, *shell):
        for line, expected in self.LINES.items():
            self.assertEqual(self.typed(shell, line), f"worldkeep {expected}")

    def test_bash(self):
        self.install("bash", "script")
        write(self.root / "rc", "PS1='ready>'; source ~/script")
        self.check_typing("bash", "--rcfile", "rc", "-i")

    def test_all_candidates_are_offered(self):
        offered = self.raw("__complete", "map", "--overlay", "c").stdout
        self.assertEqual(offered.split(), ["claims", "changes"])

    def check_zsh(self, setup):
        self.install("zsh", "functions/_worldkeep")
        write(self.root / ".zshrc", f"PS1='ready>'; bindkey -e; {setup}")
        self.check_typing("zsh", "--no-globalrcs", "-i")

    def test_zsh_when_autoloaded(self):
        self.check_zsh("fpath=(~/functions $fpath); autoload -Uz compinit; compinit -u")

    def test_zsh_when_sourced(self):
        self.check_zsh("autoload -Uz compinit; compinit -u; source <(worldkeep completion zsh)")

    def test_zsh_when_sourced_before_its_completion_is_set_up(self):
        self.check_zsh("source ~/functions/_worldkeep")

    def test_fish(self):
        def offered(line):
            command = ["fish", "-c", "complete -C $argv[1]", f"worldkeep {line}"]
            result = subprocess.run(
                command, cwd=self.root, env=self.environment, capture_output=True, text=True
            )
            self.assertEqual(result.stderr, "")
            return [each.split("\t")[0] for each in result.stdout.splitlines()]

        self.install("fish", ".local/share/fish/vendor_completions.d/worldkeep.fish")
        for line, expected in self.LINES.items():
            self.assertEqual(offered(line), [expected.split()[-1]], line)
        self.assertCountEqual(offered("prefab "), ["save", "paste"])
        self.assertCountEqual(offered("map --overlay c"), ["claims", "changes"])


if __name__ == "__main__":
    unittest.main()
