"""A bare Debian, made by debootstrap and entered by systemd-nspawn. It needs root."""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).parents[2]
SKIPPED = 77


def require_containers():
    """Without the right to make one, the whole file reports a skip."""
    probe = ["unshare", "--mount", "--pid", "--net", "--fork", "true"]
    if os.geteuid() != 0 or subprocess.run(probe).returncode != 0:
        print("skipped: this needs root, and namespaces")
        sys.exit(SKIPPED)


def copy_sources(folder):
    """Copies the files as they are now, committed or not, and returns their names.

    A file that is there already, with the same content, keeps its time.
    """
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.check_output(command, cwd=SOURCE, text=True).split("\0")
    names = {name for name in listed if (SOURCE / name).is_file()}
    for name in names:
        source, copy = SOURCE / name, folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.is_file() or copy.read_bytes() != source.read_bytes():
            shutil.copyfile(source, copy)
        shutil.copymode(source, copy)
    return names


def make_repository(folder):
    """A git repository of those files."""
    copy_sources(folder)
    git = [
        "git",
        "-C",
        folder,
        "-c",
        "user.name=test",
        "-c",
        "user.email=",
        "-c",
        "commit.gpgsign=0",
    ]
    for step in ("init -q -b main", "add -A", "commit -q -m all"):
        subprocess.run([*git, *step.split()], check=True)


def bootstrap(root, release, *packages):
    more = [f"--include={','.join(packages)}"] if packages else []
    command = ["debootstrap", "--variant=minbase", *more, release, root]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr


def entering(root):
    """The start of a command that runs something in it."""
    command = ["systemd-nspawn", "--quiet", "--directory", root, "--console=pipe"]
    command += ["--register=no", "--keep-unit", "--link-journal=no"]
    return [*command, "--machine", f"worldkeep-test-{os.getpid()}"]


class Container:
    def __init__(self, case, *packages):
        """Debian 12, for as long as that test lasts."""
        self.root = Path(case.enterContext(tempfile.TemporaryDirectory())) / "debian"
        bootstrap(self.root, "bookworm", *packages)

    def enter(self, *arguments):
        command = [*entering(self.root), *arguments]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def run(self, script, user="root", boot=False):
        """Runs it in that user's home, and returns what it printed.

        With `boot`, systemd runs meanwhile, on a network of its own. Without, it has the host's.
        """
        (self.root / "script").write_text(f"set -euo pipefail\n{script}\n")
        (self.root / "start").write_text(
            f"#!/bin/sh\nrunuser -l {user} -c 'bash -x /script' >/out 2>/err\necho $? >/status\n"
        )
        (self.root / "start").chmod(0o755)
        (self.root / "status").unlink(missing_ok=True)
        booted = ["--private-network", "--boot", "--", "systemd.run=/start"]
        entered = self.enter(*(booted if boot else ["/start"]))
        assert (self.root / "status").exists(), entered.stderr
        out, err, status = [(self.root / name).read_text() for name in ("out", "err", "status")]
        assert status == "0\n", f"{out[-4000:]}\n{err[-4000:]}"
        return out
