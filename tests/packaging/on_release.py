"""Runs `./dev test` on a bare Debian of the release that is named, with the further arguments.

The container is kept, with its build, so a later run from any checkout builds only what differs.
"""
import os
import subprocess
import sys
from pathlib import Path

from container import bootstrap, copy_sources, entering, require_containers

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "worldkeep"


def mirror_sources(folder):
    names = copy_sources(folder)
    for path in list(folder.rglob("*")):
        name = path.relative_to(folder)
        if name.parts[0] != "build" and path.is_file() and str(name) not in names:
            path.unlink()


def settings():
    """Flags that pass on the variables of `./dev` and of the tests."""
    wanted = ("WORLDKEEP_TEST_", "WORLDKEEP_JOBS")
    variables = {name: value for name, value in os.environ.items() if name.startswith(wanted)}
    flags = []
    if saves := variables.get("WORLDKEEP_TEST_SAVES"):
        # The tests look for tools/ beside that folder.
        saves = Path(saves).resolve()
        flags.append(f"--bind-ro={saves.parent}:/mnt")
        variables["WORLDKEEP_TEST_SAVES"] = f"/mnt/{saves.name}"
    return flags + [f"--setenv={name}={value}" for name, value in variables.items()]


def main(release, *arguments):
    require_containers()
    root = CACHE / release
    if not root.exists():
        print(f"Making a bare Debian {release} in {root}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        unfinished = CACHE / f"{release}.new"
        subprocess.run(["rm", "-rf", "--one-file-system", unfinished], check=True)
        bootstrap(unfinished, release)
        unfinished.rename(root)
    mirror_sources(root / "root/worldkeep")
    command = [*entering(root), "--as-pid2", *settings(), "/root/worldkeep/dev", "test", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
