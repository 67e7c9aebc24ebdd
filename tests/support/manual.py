"""Reads the blocks of the README and the guides, and follows them as their reader would.

The word after a block's language says what it is:

    ```sh              commands that anyone can run
    ```sh NEEDS        commands that need more, and that the test with those means runs
    ```LANGUAGE FILE   a file for the reader to save
    ```text output     lines that the commands before it print
"""
import contextlib
import os
import pty
import re
import shlex
import socket
import subprocess
import threading
from typing import NamedTuple

from harness import DOCS, PROGRAM, Case, write

PAGES = {path.stem: path for path in (DOCS.parent / "README.md", *DOCS.glob("*.md"))}


class Block(NamedTuple):
    kind: str
    text: str
    heading: str

    @property
    def file(self):
        return self.kind.split()[-1] if "." in self.kind else None


def blocks(page):
    found, heading = [], ""
    pattern = r"^#+ ([^\n]*)$|^```([^\n]*)\n(.*?)^```$"
    for title, kind, text in re.findall(pattern, PAGES[page].read_text(), re.M | re.S):
        heading = title.strip('"') or heading
        found += [] if title else [Block(kind, text, heading)]
    return found


def text_of(page, kind):
    texts = [block.text for block in blocks(page) if block.kind == kind]
    assert texts, f"{page} has no block of {kind}"
    return "".join(texts)


def replaced(text, names):
    for old, new in names.items():
        text = text.replace(old, new)
    return text


class Reader(Case):
    """Has the manual's folders within its own, and a free port for the manual's."""

    def setUp(self):
        super().setUp()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.data = self.root / "worldkeep-data"
        self.names = {
            "127.0.0.1:7450": self.address,
            "/var/lib/worldkeep": "worldkeep-data",
            "/srv/": "",
            "/mnt/": "",
        }
        path = f"{os.path.dirname(PROGRAM)}:/usr/bin:{os.environ['PATH']}"
        self.environment = dict(os.environ, PATH=path, HOME=str(self.root), PYTHONPATH="")

    def type(self, script, status=0):
        """Runs it on a terminal, says yes to each question, and returns what it printed."""
        script, serve, flags = replaced(script, self.names).partition("worldkeep serve")
        ours, theirs = pty.openpty()
        os.write(ours, b"y\n" * script.count("\n"))
        messages = []

        def listen():
            with contextlib.suppress(OSError):  # which is how a terminal ends
                while piece := os.read(ours, 1 << 16):
                    messages.append(piece)

        listener = threading.Thread(target=listen)
        listener.start()
        # Every command must end with that status, and not only the last.
        guard = f"trap 'each=$?; ((each == {status})) || exit $each' ERR\n"
        result = subprocess.run(
            ["bash", "-c", guard + script],
            cwd=self.root,
            env=self.environment,
            stdin=theirs,
            stdout=subprocess.PIPE,
            stderr=theirs,
            text=True,
        )
        os.close(theirs)
        listener.join()
        os.close(ours)
        said = b"".join(messages).decode(errors="replace")
        self.assertEqual(result.returncode, status, f"{script}\n{result.stdout}\n{said}")
        return result.stdout + (self.serve(*shlex.split(flags, comments=True)) if serve else "")

    def serve(self, *flags):
        """As in a terminal of its own."""
        command = [PROGRAM, "serve", *flags, "--listen", self.address]
        with self.log.open("a") as log:
            self.service = self.start(*command, cwd=self.root, stdout=subprocess.PIPE, stderr=log)
        line = self.service.stdout.readline()
        self.assertIn(self.address, line, self.log.read_text())
        return line

    def follow(self, page, *headings, status=0):
        """Goes through the page, or those parts. Returns what was printed under each heading."""
        printed = {}
        for block in blocks(page):
            if headings and block.heading not in headings:
                continue
            if block.file:
                write(self.root / block.file, replaced(block.text, self.names))
            elif block.kind == "sh":
                last = self.type(block.text, status)
                printed[block.heading] = printed.get(block.heading, "") + last
            elif block.kind == "text output":
                for line in block.text.splitlines():
                    self.assertIn(line, last)
        return printed
