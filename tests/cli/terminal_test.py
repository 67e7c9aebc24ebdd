"""What all commands have in common: help, hints, colour, completion and pipes."""
import os
import pty
import subprocess
import unittest

from harness import PLAYER, PROGRAM, Case


class Terminal(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")

    def commands(self, *words):
        for word in self.raw("__complete", *words, "").stdout.split():
            yield (*words, word)
            yield from self.commands(*words, word)

    def test_every_command_has_json_and_an_example(self):
        commands = list(self.commands())
        self.assertIn(("player", "inventory"), commands)
        for command in commands:
            text = self.raw(*command, "--help").stdout
            self.assertIn("--json", text, command)
            self.assertRegex(text, rf"Example.*\s+worldkeep {command[0]}", command)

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

    def test_bash_completes_commands_flags_and_choices(self):
        def complete(*words):
            return self.shell(
                f"""source <(worldkeep completion bash)
                COMP_WORDS=(worldkeep {" ".join(words)}) COMP_CWORD={len(words)}
                _worldkeep && echo "${{COMPREPLY[@]}}" """
            ).split()

        self.assertEqual(complete("rep"), ["repair"])
        self.assertEqual(complete("backup", "ver"), ["verify"])
        self.assertEqual(complete("map", "out.png", "--sl"), ["--slice"])
        self.assertEqual(complete("map", "--overlay", "c"), ["claims", "changes"])


if __name__ == "__main__":
    unittest.main()
