"""Lists what programs and stored data rely on, as lines that must never go or change."""
import re
import subprocess
import tempfile
from pathlib import Path

from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from harness import PROGRAM
from worldkeep.proto import worldkeep_pb2


def options(of):
    return " ".join(str(of.options).split())


def enum_lines(scope, enum):
    return [f"{scope}{enum.name}.{value.name} = {value.number}" for value in enum.value]


def message_lines(scope, message):
    name = scope + message.name
    yield name
    for field in message.field:
        words = [f"{name}.{field.name} = {field.number}:"]
        words += ["repeated"] * (field.label == Field.LABEL_REPEATED)
        words.append(field.type_name or Field.Type.Name(field.type).removeprefix("TYPE_").lower())
        if field.proto3_optional:
            words.append("optional")
        elif field.HasField("oneof_index"):
            words.append(f"in {message.oneof_decl[field.oneof_index].name}")
        yield " ".join([*words, options(field)]).strip()
    for nested in message.nested_type:
        yield from message_lines(name + ".", nested)
    for enum in message.enum_type:
        yield from enum_lines(name + ".", enum)


def file_lines(file):
    yield f"package {file.package} {options(file)}"
    for service in file.service:
        for call in service.method:
            takes = "stream " * call.client_streaming + call.input_type
            gives = "stream " * call.server_streaming + call.output_type
            role = worldkeep_pb2.Role.Name(call.options.Extensions[worldkeep_pb2.role])
            yield f"{service.name}.{call.name}({takes}) -> {gives}, {role}"
    for message in file.message_type:
        yield from message_lines("", message)
    for enum in file.enum_type:
        yield from enum_lines("", enum)
    for extension in file.extension:
        yield f"{extension.extendee}.{extension.name} = {extension.number}"


def api(folder):
    """The file counts too, since generated code is imported by its name."""
    names = sorted(f"worldkeep/proto/{path.name}" for path in folder.glob("*.proto"))
    with tempfile.NamedTemporaryFile() as out:
        command = ["protoc", f"-Iworldkeep/proto={folder}", f"-o{out.name}", *names]
        subprocess.run(command, check=True)
        files = FileDescriptorSet.FromString(out.read()).file
    return [
        f"{Path(file.name).stem}: {line}".replace(".worldkeep.v1.", "")
        for file in files
        for line in file_lines(file)
    ]


def records(folder):
    """Each field with its type, its default and its place in the struct."""
    lines = []
    for schema in sorted(folder.glob("*.capnp")):
        scope = []
        for line in subprocess.check_output(
            ["capnp", "compile", "-ocapnp", schema], text=True
        ).splitlines():
            if opening := re.match(r" *(?:struct |enum )?(\w+).*\{", line):
                scope.append(opening[1])
            elif line.strip() == "}":
                scope.pop()
            elif scope:
                lines.append(f"{schema.stem}: {'.'.join(scope)}.{' '.join(line.split())}")
    return lines


def command_line(*words):
    def complete(begun):
        command = [PROGRAM, "__complete", *words, begun]
        return subprocess.check_output(command, text=True).split()

    name = " ".join(["worldkeep", *words])
    lines = [f"{name} {flag}" for flag in complete("--")]
    return lines + [line for word in complete("") for line in command_line(*words, word)]
