"""Usage: reference.py PROGRAM > docs/commands.md

Makes the reference of commands from the program's manual page.
"""
import re
import subprocess
import sys

HEAD = """# Commands and flags

Generated from the program, whose `--help` and manual page say the same. Every command also takes
the [common flags](command-line.md#conventions).
"""
ESCAPES = {"\\-": "-", "\\ ": " ", "\\&": "", "\\(aq": "'", "\\(dq": '"', "\\(ti": "~"}


def markdown(roff, font="`"):
    for escape, plain in ESCAPES.items():
        roff = roff.replace(escape, plain)
    return re.sub(r"\\f[BIR]", font, roff)


def reference(program):
    page = subprocess.check_output([program, "__manual"], text=True)
    lines = [HEAD]
    pattern = r'^\.SS "(.*?)"\n(.*?)\n\.PP\n(.*?)\n(.*?)\.PP\nExample: (.*?)$'
    for name, usage, summary, items, example in re.findall(pattern, page, re.M | re.S):
        lines += [f"{'###' if ' ' in name else '##'} {markdown(name)}\n"]
        lines += [f"`{markdown(usage, '')}`\n", f"{markdown(summary)}\n"]
        rows = [
            f"| `{markdown(tag, '')}` | {markdown(text)} |"
            for tag, text in re.findall(r"\.TP\n(.*)\n(.*)", items.replace("|", "\\|"))
        ]
        lines += ["| Argument or flag | Meaning |", "|---|---|", *rows, ""] if rows else []
        lines += [f"Example: {markdown(example)}\n"]
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(sys.argv[1]), end="")
