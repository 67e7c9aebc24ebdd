"""Usage: skips.py CTEST_LOG

Lists the tests that were skipped, whole or in part. If WORLDKEEP_TEST_MAY_SKIP is set, it fails on
any whose name starts with none of the words in that.
"""
import os
import re
import sys
from pathlib import Path

# As GoogleTest, unittest and the harness each say it.
SKIP = re.compile(r"^\[  SKIPPED \]|^OK \(.*(skipped|expected failures)=|^skipped: ", re.M)


def main() -> int:
    log = Path(sys.argv[1]).read_text(errors="replace")
    _, *parts = re.split(r"^\d+/\d+ Test: (.*)$", log, flags=re.M)
    skipped = [name for name, output in zip(parts[::2], parts[1::2]) if SKIP.search(output)]
    expected = os.environ.get("WORLDKEEP_TEST_MAY_SKIP")
    failed = False
    for name in skipped:
        allowed = expected is None or name.startswith(tuple(expected.split()))
        print(f"skipped: {name}" + ("" if allowed else ", which was not expected"))
        failed |= not allowed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
