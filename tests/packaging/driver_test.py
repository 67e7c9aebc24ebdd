"""Configures the project where pkg-config knows one version of MongoDB's C driver, or both."""
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from container import SOURCE
from harness import Case, write

VERSIONS = {"libbson-1.0": 1, "libmongoc-1.0": 1, "bson2": 2, "mongoc2": 2}


class Driver(Case):
    def configure(self, *modules):
        """Returns the modules whose flags reach the compiler, and the installed package's text."""
        known = self.root / "-".join(modules)
        known.mkdir()
        command = ["pkg-config", "--variable", "pc_path", "pkg-config"]
        for folder in reversed(subprocess.check_output(command, text=True).strip().split(":")):
            for file in Path(folder).glob("*.pc"):
                if file.stem not in VERSIONS and file.exists():
                    (known / file.name).write_bytes(file.read_bytes())
        for name in modules:
            head = f"Name: {name}\nDescription: {name}\nVersion: {VERSIONS[name]}.30.0\n"
            write(known / f"{name}.pc", f"{head}Cflags: -DMODULE={name}\n")
        build = known / "build"
        environment = dict(os.environ, PKG_CONFIG_LIBDIR=str(known), PKG_CONFIG_PATH="")
        command = ["cmake", "-S", SOURCE, "-B", build, "-G", "Ninja"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        commands = json.loads((build / "compile_commands.json").read_text())
        used = set(re.findall(r"-DMODULE=(\S+)", " ".join(each["command"] for each in commands)))
        return used, (build / "packaging/worldkeep-config.cmake").read_text()

    def test_it_takes_both_libraries_from_one_version_and_holds_a_game_to_it(self):
        for modules, wanted, version in (
            (["bson2", "mongoc2"], {"bson2", "mongoc2"}, 2),
            (["bson2"], {"bson2"}, 2),
            (["libbson-1.0", "bson2", "mongoc2"], {"bson2", "mongoc2"}, 2),
            (["libbson-1.0", "libmongoc-1.0", "bson2"], {"libbson-1.0", "libmongoc-1.0"}, 1),
        ):
            with self.subTest(modules):
                used, package = self.configure(*modules)
                self.assertEqual(used, wanted)
                self.assertIn(f"worldkeep_find_for_client({version})", package)


if __name__ == "__main__":
    unittest.main()
