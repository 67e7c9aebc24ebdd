"""Has Debian's own checker read the .deb."""
import subprocess
import unittest

from container import SOURCE


class Lintian(unittest.TestCase):
    def test_it_finds_no_error_and_no_warning(self):
        (package,) = (SOURCE / "build/packages").glob("*.deb")
        command = ["lintian", "--no-cfg", "--allow-root", "--fail-on", "error,warning", package]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)


if __name__ == "__main__":
    unittest.main()
