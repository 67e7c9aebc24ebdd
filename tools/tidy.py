"""Usage: tidy.py BUILD_DIR SOURCE...

Runs clang-tidy on each source, unless it has passed before with the same content, headers, flags,
checks and clang-tidy. The build must be up to date, since Ninja supplies the list of headers.
"""
import concurrent.futures
import functools
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

TIDY = "clang-tidy-16"
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "worldkeep-tidy"


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@functools.cache
def version() -> bytes:
    return subprocess.check_output([TIDY, "--version"])


def fingerprint(build: Path, source: Path, command: str) -> str:
    target = command.split(" -o ")[1].split()[0]
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps", target], text=True)
    inputs = [build / line.strip() for line in listing.splitlines() if line.startswith(" ")]
    if not inputs:
        raise SystemExit(f"{source} has not been built")
    inputs += [config for up in source.parents if (config := up / ".clang-tidy").exists()]
    total = hashlib.sha256(version() + command.replace(str(ROOT), "").encode())
    for path in inputs:
        total.update(digest(path))
    return total.hexdigest()


def check(build: Path, commands: dict[Path, str], source: Path) -> bool:
    if source not in commands:
        print(f"{source} is in no CMake target")
        return False
    stamp = PASSED / fingerprint(build, source, commands[source])
    if stamp.exists():
        return True
    result = subprocess.run([TIDY, "--quiet", "-p", build, source], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1])
    sources = [Path(name).resolve() for name in sys.argv[2:]]
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    PASSED.mkdir(parents=True, exist_ok=True)
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(functools.partial(check, build, commands), sources)).count(False)
    print(f"clang-tidy: {len(sources)} files, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
