"""Usage: tidy.py BUILD_DIR SOURCE...

Runs clang-tidy on the sources, in the batches in which they are compiled. It skips a batch that has
passed before with the same content, headers, flags, checks and clang-tidy. The build must be up to
date, since Ninja supplies the list of headers.
"""
import concurrent.futures
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TIDY = "clang-tidy-16"
ROOT = Path(__file__).resolve().parent.parent
CHECKS = ROOT / ".clang-tidy"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "worldkeep-tidy"


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).digest()


@functools.cache
def version() -> bytes:
    return subprocess.check_output([TIDY, "--version"])


def fingerprint(build: Path, command: str) -> str:
    target = command.split(" -o ")[1].split()[0]
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps", target], text=True)
    inputs = [build / line.strip() for line in listing.splitlines() if line.startswith(" ")]
    if not inputs:
        raise SystemExit(f"{target} has not been built")
    total = hashlib.sha256(version() + command.replace(str(ROOT), "").encode())
    for path in (CHECKS, Path(__file__), *inputs):
        total.update(digest(path))
    return total.hexdigest()


def batch_of(compiled: Path) -> list[Path]:
    if compiled.parent.name != "Unity":
        return [compiled.resolve()]
    return [Path(name).resolve() for name in re.findall('#include "(.*)"', compiled.read_text())]


def join(sources: list[Path]) -> list[tuple[str, str]]:
    """Each line with its place. Some checks see only the main file, so none is included."""
    lines = []
    included: set[str] = set()
    for source in sources:
        own = source.read_text().split("\n")
        for number, line in enumerate(own, 1):
            lines.append((f"{source}:{number}", "" if line in included else line))
        included.update(line for line in own if line.startswith("#include"))
    return lines


def check(build: Path, command: str, sources: list[Path]) -> bool:
    stamp = PASSED / fingerprint(build, command)
    if stamp.exists():
        return True
    lines = join(sources)
    with tempfile.NamedTemporaryFile("w", suffix=".cc", dir=build) as joined:
        joined.write("\n".join(line for _, line in lines))
        joined.flush()
        flags = shlex.split(command.split(" -o ")[0])[1:]
        flags += sorted({f"-iquote{source.parent}" for source in sources})
        arguments = [TIDY, "--quiet", joined.name, "--", *flags]
        result = subprocess.run(arguments, capture_output=True, text=True, cwd=build)
    if result.returncode != 0:
        place = re.compile(re.escape(joined.name) + r":(\d+)")
        printed = result.stdout or result.stderr
        print(place.sub(lambda found: lines[int(found[1]) - 1][0], printed), flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    sources = {Path(name).resolve() for name in sys.argv[2:]}
    entries = json.loads((build / "compile_commands.json").read_text())
    batches = {entry["command"]: batch_of(Path(entry["file"])) for entry in entries}
    batches = {command: batch for command, batch in batches.items() if sources.intersection(batch)}
    strays = sources.difference(*batches.values())
    for source in sorted(strays):
        print(f"{source} is in no CMake target")
    PASSED.mkdir(parents=True, exist_ok=True)
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(functools.partial(check, build), batches, batches.values()))
    print(f"clang-tidy: {len(sources)} files, {passed.count(False)} batches with findings")
    return 0 if all(passed) and not strays else 1


if __name__ == "__main__":
    sys.exit(main())
