"""Unpacks the tarball as the manual says, and uses each thing in it."""
import re
import subprocess
import unittest

from container import SOURCE
from harness import write
from manual import Reader, text_of


class Tarball(Reader):
    def setUp(self):
        super().setUp()
        (self.root / "build").symlink_to(SOURCE / "build")
        self.assertIn("worldkeep", self.type(text_of("install", "sh tarball")))
        self.prefix = self.root / ".local"

    def configure(self, lines, *flags):
        head = "cmake_minimum_required(VERSION 3.25)\nproject(game CXX)\n"
        write(self.root / "CMakeLists.txt", head + lines)
        command = ["cmake", "--fresh", "-B", "game", f"-DCMAKE_PREFIX_PATH={self.prefix}", *flags]
        result = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        return " ".join(result.stderr.split()) if result.returncode else ""

    def test_all_of_its_headers_go_into_a_shared_library_without_a_warning(self):
        headers = sorted((self.prefix / "include").rglob("*.h"))
        self.assertEqual([each for each in headers if "internal" in each.parts], [])
        source = "".join(f'#include "{each}"\n' for each in headers)
        source += """using namespace worldkeep;
            bool Play(const Schema& s) { return Connect("", s).ok() || Open("", s).ok(); }"""
        write(self.root / "plugin.cc", source)
        project = """find_package(worldkeep REQUIRED COMPONENTS client storage)
            add_library(plugin SHARED plugin.cc)
            target_compile_options(plugin PRIVATE -Wall -Wextra -Wpedantic -Werror)
            target_link_options(plugin PRIVATE LINKER:--no-undefined)
            target_link_libraries(plugin PRIVATE worldkeep::client worldkeep::storage)"""
        self.assertEqual(self.configure(project), "")
        self.type("cmake --build game")

    def test_its_examples_build_alone(self):
        self.environment["CMAKE_PREFIX_PATH"] = str(self.prefix)
        printed = self.type(
            """cmake -S .local/share/doc/worldkeep/examples -B out
            cmake --build out --target example-ice && out/example-ice data"""
        )
        self.assertIn("221 blocks of ice", printed)

    def test_the_cmake_package_names_what_is_missing(self):
        without = "-DCMAKE_DISABLE_FIND_PACKAGE_RocksDB=ON"
        for rest, problem in (
            ("REQUIRED", "^$"),
            ("REQUIRED OPTIONAL_COMPONENTS storage", "^$"),
            ("REQUIRED COMPONENTS storage", r"apt install librocksdb-dev\b"),
            ("REQUIRED COMPONENTS clinet", 'no component "clinet"'),
            ("99 REQUIRED", 'requested version "99"'),
        ):
            self.assertRegex(self.configure(f"find_package(worldkeep {rest})", without), problem)

    def test_the_config_file_has_each_setting_and_true_defaults(self):
        text = (self.prefix / "etc/worldkeep/worldkeep.conf").read_text()
        flags = {each[2:] for each in self.raw("__complete", "serve", "--").stdout.split()}
        flags -= {"help", "config", "json", "server", "tls", "tls-ca", "token-file"}
        self.assertEqual(set(re.findall(r"^#?([\w-]+) = ", text, re.M)), flags)

        usage = " ".join(self.raw("serve", "--help").stdout.split())
        stated = dict(
            re.findall(r"--([\w-]+) (?:(?! --[\w-]+ [A-Z]).)*?efault ([\w.:]*\d\w*)", usage)
        )
        self.assertGreaterEqual(len(stated), 10)
        for name, value in stated.items():
            self.assertIn(f"\n#{name} = {value}\n", text)

        alone = re.sub(r"^#(?!tls-|engine|advertise|failover|metrics| )", "", text, flags=re.M)
        write(self.root / "worldkeep.conf", alone.replace("/var/lib/", "").replace("/mnt/", ""))
        self.serve("--config", "worldkeep.conf")
        self.assertTrue((self.root / "worldkeep/FORMAT").exists())


if __name__ == "__main__":
    unittest.main()
