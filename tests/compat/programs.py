"""The programs that a release shows: its examples, and those in its guides."""
import shutil

from harness import DOCS, write
from manual import blocks

GUIDES = ("game-server", "components", "world")


def gather(folder):
    """Makes one CMake project of them."""
    shutil.copytree(DOCS.parent / "examples", folder)
    project = (folder / "CMakeLists.txt").read_text()
    for page in GUIDES:
        for block in blocks(page):
            if block.kind.startswith("cpp "):
                name = f"{page}-{block.file.removesuffix('.cc')}"
                write(folder / f"{name}.cc", block.text)
                project += f"add_example({name} {name}.cc client)\n"
    write(folder / "CMakeLists.txt", project)
    return folder
