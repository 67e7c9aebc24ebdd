"""The project's own checks find what they are for."""
import os
import subprocess
import sys
import unittest

from harness import DOCS, Case, write


class Checks(Case):
    def run_tool(self, name, *arguments, **variables):
        command = [sys.executable, "-B", DOCS.parent / f"tools/{name}.py", *arguments]
        environment = {k: v for k, v in os.environ.items() if k != "WORLDKEEP_TEST_MAY_SKIP"}
        result = subprocess.run(
            command, cwd=self.root, env=environment | variables, capture_output=True, text=True
        )
        self.assertEqual(result.stderr, "")
        return result.returncode, result.stdout

    def test_includes_follow_the_readmes(self):
        write(self.root / "low/README.md", "# low\n\nMay include: nothing.\n")
        write(self.root / "mid/README.md", "- `a/`: x\n- `b/`: y\n\nMay include: `low/`.\n")
        write(self.root / "top/README.md", "# top\n\nMay include: `mid/`.\n")
        for source, header, cause in (
            ("top/x.h", "low/y.h", ""),
            ("mid/b/x.h", "mid/a/y.h", ""),
            ("top/x.h", "include/worldkeep/mid/y.h", ""),
            ("low/x.h", "mid/y.h", "low/README.md does not allow that"),
            ("low/x.h", "include/worldkeep/mid/y.h", "low/README.md does not allow that"),
            ("top/x.h", "mid/a/y.h", "private to mid/"),
            ("mid/a/x.h", "mid/b/y.h", "does not list b/ before a/"),
            ("include/worldkeep/mid/x.h", "mid/y.h", "only installed ones"),
            ("new/x.h", "low/y.h", "has no README"),
        ):
            with self.subTest(source=source, header=header):
                write(self.root / header, "")
                write(self.root / source, f'#include "{header.removeprefix("include/")}"\n')
                status, printed = self.run_tool("includes", source)
                self.assertEqual(status, int(bool(cause)))
                self.assertIn(cause, printed)

    def test_only_expected_skips_pass(self):
        for output in ("[  SKIPPED ] A.B (0 ms)", "OK (skipped=1)", "skipped: this needs root"):
            write(self.root / "log", f"1/2 Test: cli/a\nOK\n2/2 Test: cli/b\n{output}\n")
            self.assertEqual(self.run_tool("skips", "log"), (0, "skipped: cli/b\n"))
            for words, status in (("", 1), ("cli/a", 1), ("cli/a cli/b", 0)):
                result = self.run_tool("skips", "log", WORLDKEEP_TEST_MAY_SKIP=words)
                self.assertEqual(result[0], status, (output, words))


if __name__ == "__main__":
    unittest.main()
