"""The .proto files are the API's reference: each field must say what its zero value means."""
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from google.protobuf import descriptor_pb2 as descriptor
from harness import PROGRAM

INCLUDE = Path(PROGRAM).parents[1] / "include"
PROTOS = [path.relative_to(INCLUDE) for path in INCLUDE.glob("worldkeep/proto/*.proto")]
ZERO = re.compile(r"(^| )(0:|Empty:|Unset:|False:|0 is\b|Never (0|empty|unset)\b)")
ANY = re.compile(r"\w")


def protoc(*arguments, include=INCLUDE):
    """Returns its warnings."""
    command = ["protoc", "-I", include, *arguments]
    return subprocess.run(command, check=True, stderr=subprocess.PIPE, text=True).stderr


def parts(parent, kind, path):
    """Those of one list of a descriptor, each with the path that its comments have."""
    field = parent.DESCRIPTOR.fields_by_name.get(kind)
    items = getattr(parent, kind) if field else []
    return [(item, (*path, field.number, i)) for i, item in enumerate(items)]


def needs(parent, path=(), prefix=""):
    """The name and path of all that needs a comment, and the pattern that this must have."""
    for field, place in parts(parent, "field", path) + parts(parent, "extension", path):
        member = field.HasField("oneof_index") and not field.proto3_optional
        yield prefix + field.name, place, ANY if member else ZERO
    for oneof, place in parts(parent, "oneof_decl", path):
        if not any(each.proto3_optional and each.oneof_index == place[-1] for each in parent.field):
            yield prefix + oneof.name, place, ZERO
    for enum, place in parts(parent, "enum_type", path):
        zero, place = parts(enum, "value", place)[0]
        yield prefix + zero.name, place, ANY
    for message, place in parts(parent, "message_type", path) + parts(parent, "nested_type", path):
        if not message.options.map_entry:
            yield from needs(message, place, f"{prefix}{message.name}.")


def lacking(file):
    comments = {
        tuple(each.path): " ".join(each.leading_comments.split())
        for each in file.source_code_info.location
    }
    return [name for name, path, pattern in needs(file) if not pattern.search(comments[path])]


class Comments(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def parse(self, *protos, **include):
        out = self.root / "descriptors"
        protoc("--include_source_info", f"--descriptor_set_out={out}", *protos, **include)
        return descriptor.FileDescriptorSet.FromString(out.read_bytes()).file

    def test_every_field_says_what_its_zero_value_means(self):
        self.assertGreaterEqual(len(PROTOS), 7)
        self.assertEqual([name for file in self.parse(*PROTOS) for name in lacking(file)], [])

    def test_the_check_finds_what_is_lacking(self):
        (self.root / "a.proto").write_text(
            """syntax = "proto3";
            message A {
              // 0: none.
              int32 good = 1;
              int32 bare = 2;
              // At most 10: more is refused.
              optional int32 vague = 3;
              message B { bool inner = 1; }
              enum E { E_UNSPECIFIED = 0; }
              oneof choice { int32 member = 4; }
            }"""
        )
        [file] = self.parse("a.proto", include=self.root)
        self.assertCountEqual(
            lacking(file),
            ["A.bare", "A.vague", "A.B.inner", "A.E_UNSPECIFIED", "A.choice", "A.member"],
        )

    def test_java_gets_a_package_and_names_that_do_not_clash(self):
        for file in self.parse(*PROTOS):
            self.assertTrue(file.options.java_multiple_files, file.name)
            self.assertEqual(file.options.java_package, "worldkeep.v1", file.name)
        self.assertEqual(protoc(f"--java_out={self.root}", *PROTOS), "")


if __name__ == "__main__":
    unittest.main()
