"""Holds the API, the schemas, the command line and the headers to what has been released."""
import shutil
import unittest
from pathlib import Path

import surface
from harness import DOCS, Case, install

PROTO = DOCS.parent / "proto"


def promised(name):
    return set((Path(__file__).parent / f"surface/{name}.txt").read_text().splitlines())


class Surface(Case):
    def check(self, name, lines):
        gone = "\n".join(sorted(promised(name).difference(lines)))
        self.assertFalse(gone, f"\nThese were promised, and are gone or have changed:\n{gone}")
        new = "\n".join(line for line in lines if line not in promised(name))
        self.assertFalse(new, f"\nAdd these to tests/compat/surface/{name}.txt, for good:\n{new}")

    def test_the_api(self):
        self.check("api", surface.api(PROTO))

    def test_the_records(self):
        self.check("records", surface.records(PROTO))

    def test_the_command_line(self):
        self.check("command-line", surface.command_line())

    def test_the_headers(self):
        folder = install(self.root) / "include"
        self.assertEqual([name for name in promised("headers") if not (folder / name).exists()], [])

    def broken_by(self, file, old, new):
        """What is lost of the promise if the file is changed so."""
        folder = shutil.copytree(PROTO, self.root / "proto", dirs_exist_ok=True)
        text = (folder / file).read_text()
        self.assertIn(old, text)
        (folder / file).write_text(text.replace(old, new, 1))
        name = "api" if file.endswith(".proto") else "records"
        return promised(name).difference(getattr(surface, name)(folder))

    def test_each_kind_of_incompatible_change_is_seen(self):
        for change in (
            ("worldkeep.proto", "fixed64 epoch = 1;", ""),
            ("worldkeep.proto", "fixed64 epoch = 1;", "fixed64 epoch = 9;"),
            ("worldkeep.proto", "fixed64 epoch = 1;", "fixed64 era = 1;"),
            ("worldkeep.proto", "fixed64 epoch = 1;", "uint64 epoch = 1;"),
            ("worldkeep.proto", "fixed64 epoch = 1;", "repeated fixed64 epoch = 1;"),
            ("worldkeep.proto", "fixed64 epoch = 1;", "oneof some { fixed64 epoch = 1; }"),
            ("worldkeep.proto", "ENCODING_HYTALE = 3;", "ENCODING_HYTALE = 99;"),
            ("worldkeep.proto", "rpc Commit(", "rpc Save("),
            ("worldkeep.proto", "(stream LoadResponse)", "(LoadResponse)"),
            ("worldkeep.proto", "(role) = ROLE_READ", "(role) = ROLE_WRITE"),
            ("admin.proto", "java_multiple_files = true", "java_multiple_files = false"),
            ("document.capnp", "size @1 :UInt32;", "size @1 :UInt64;"),
            ("document.capnp", "size @1 :UInt32;", "size @1 :UInt32 = 1;"),
            ("document.capnp", "data @2 :Data;", ""),
            ("document.capnp", "no @1;\n    yes @2;", "yes @1;\n    no @2;"),
            ("storage.capnp", "    age @3 :UInt64;", "    age @3 :Int64;"),
        ):
            self.assertTrue(self.broken_by(*change), change)

    def test_an_addition_breaks_nothing(self):
        for change in (
            ("worldkeep.proto", "fixed64 epoch = 1;", "fixed64 epoch = 1; bool more = 99;"),
            ("worldkeep.proto", "ROLE_ADMIN = 3;", "ROLE_ADMIN = 3; ROLE_OWNER = 99;"),
            ("document.capnp", "data @2 :Data;", "data @2 :Data; more @3 :UInt64;"),
        ):
            self.assertFalse(self.broken_by(*change), change)


if __name__ == "__main__":
    unittest.main()
