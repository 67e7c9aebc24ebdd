"""Builds the programs of each release, unchanged, against an installed copy of this one."""
import shutil
import subprocess
import unittest

from harness import PROGRAM, Case, install
from samples import FOLDER


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.splitlines()


class Programs(Case):
    def build(self, release):
        source, out = self.root / release.name, self.root / f"{release.name}-built"
        shutil.unpack_archive(release / "programs.tar.gz", source)
        [project] = source.rglob("CMakeLists.txt")
        prefix = f"-DCMAKE_PREFIX_PATH={install(self.root / 'prefix')}"
        output_of("cmake", "-S", project.parent, "-B", out, "-G", "Ninja", prefix)
        output_of("ninja", "-C", out, "-j1")
        return project.parent, out

    def test_those_of_each_release_build_and_those_of_the_first_do_what_they_did(self):
        built = {release.name: self.build(release) for release in FOLDER.iterdir()}
        source, out = built["1.0.0"]
        self.assertEqual(output_of(out / "example-ice", self.root / "ice"), ["221 blocks of ice"])
        poison = output_of(out / "example-poison", self.root / "poison")
        self.assertEqual(poison[-1], "1 left standing")
        particles = output_of(out / "example-particles", self.root / "particles")
        self.assertEqual(particles[1], "after 10 s: 20000 particles, 20000 at the beacon")

        (out / "worldkeep").symlink_to(PROGRAM)
        lines = output_of(source / "two_servers.sh", out)
        self.assertEqual(lines[5], "west: the player comes with 4 bricks, and leaves with 0")
        seen = "{}: 16 bricks here, and 16 in the copy of the other side"
        self.assertEqual(sorted(lines[6:]), [seen.format("east"), seen.format("west")])


if __name__ == "__main__":
    unittest.main()
