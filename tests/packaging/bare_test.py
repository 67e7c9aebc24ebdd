"""Runs each of the README's commands alone, from a fresh clone on a bare Debian 12."""
import subprocess
import unittest

from container import Container, make_repository, require_containers
from manual import text_of

DEMO, TEST = text_of("README", "sh dev").splitlines()


class Bare(unittest.TestCase):
    def setUp(self):
        self.debian = Container(self)
        origin = self.debian.root.with_name("origin")
        self.clone = self.debian.root / "root/worldkeep"
        make_repository(origin)
        subprocess.run(["git", "clone", "-q", origin, self.clone], check=True)

    def test_the_demo_and_then_the_packages(self):
        printed = self.debian.run(f"cd worldkeep\n{DEMO}")
        self.assertIn("the tower", printed)
        self.assertIn("east: 8 eaten", printed)
        self.debian.run("cd worldkeep\n" + text_of("install", "sh dev"))
        suffixes = sorted(each.suffix for each in (self.clone / "build/packages").iterdir())
        self.assertEqual(suffixes, [".deb", ".gz", ".jar", ".jar", ".jar"])

    def test_the_tests(self):
        printed = self.debian.run(f"cd worldkeep\n{TEST}")
        self.assertIn("100% tests passed", printed)
        print(printed[printed.index("100% tests passed") :])


if __name__ == "__main__":
    require_containers()
    unittest.main()
