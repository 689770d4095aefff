"""Runs the `stoker` command, which the wheel holds."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "bin" / "stoker"
    if not program.exists():
        sys.exit(f"stoker: {program} is missing; install the package with pip")
    # Python ignores these, and a program inherits that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["stoker", *sys.argv[1:]])


if __name__ == "__main__":
    main()
