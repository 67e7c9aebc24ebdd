"""Usage: includes.py SOURCE...

Checks each include of the product against the READMEs of its folders. A library is a folder whose
README says what it may include; that brings along whatever those may. The headers that lie
directly in a library are what it offers. Those in its subfolders are private to it, and a subfolder
may include only those that the README lists before it.
"""
import functools
import re
import sys
from pathlib import Path

INSTALLED = Path("include/worldkeep")
UNCHECKED = ("bench", "examples", "tests")


@functools.cache
def readme(folder: Path) -> str:
    file = folder / "README.md"
    return file.read_text() if file.exists() else ""


def listed(folder: Path, label: str) -> list[Path]:
    found = re.search(rf"^{label}: (.*?)\.$", readme(folder), re.M | re.S)
    return [Path(name) for name in re.findall("`(.*?)`", found[1])] if found else []


@functools.cache
def allowed(library: Path) -> frozenset[Path]:
    return frozenset([library]).union(*map(allowed, listed(library, "May include")))


@functools.cache
def library_of(file: Path) -> Path | None:
    if not file.is_relative_to(INSTALLED):
        return next((each for each in file.parents if "\nMay include:" in readme(each)), None)
    name = file.relative_to(INSTALLED)
    owners = (each for each in Path().iterdir() if name in listed(each, "Installed headers"))
    return next(owners, Path(name.parts[0]))


def subfolder(file: Path, library: Path) -> str | None:
    parts = file.relative_to(library).parts if file.is_relative_to(library) else ()
    return parts[0] if len(parts) > 1 else None


def fault(source: Path, header: Path) -> str | None:
    own, other = library_of(source), library_of(header)
    if source.is_relative_to(INSTALLED) and not header.is_relative_to(INSTALLED):
        return "an installed header includes only installed ones"
    if own is None:
        return "its folder has no README that says what it may include"
    if other is None or other not in allowed(own):
        return f"{own}/README.md does not allow that"
    here, there = subfolder(source, own), subfolder(header, other)
    if there and own != other:
        return f"that is private to {other}/"
    order = re.findall(r"^- `(\w+)/`", readme(own), re.M)
    if here and there and here != there:
        if here not in order or there not in order[: order.index(here)]:
            return f"{own}/README.md does not list {there}/ before {here}/"
    return None


def faults(source: Path) -> list[str]:
    found = []
    for name in re.findall(r'^#include "(.*)"', source.read_text(), re.M):
        header = Path("include", name) if name.startswith("worldkeep/") else Path(name)
        if name.startswith("worldkeep/proto/"):  # generated
            header = Path(name).relative_to("worldkeep")
        elif not header.exists():
            continue  # a library's
        if cause := fault(source, header):
            found.append(f"{source}: includes {name}, but {cause}")
    return found


def main() -> int:
    sources = [Path(name) for name in sys.argv[1:] if not name.startswith(UNCHECKED)]
    found = [line for source in sources for line in faults(source)]
    for line in found:
        print(line)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
