"""Builds a SPIR-V module with one bit flipped, many times over, and counts what comes of it.

Usage: flip_bits.py STOKER MODULE.spv COUNT. The device is the one that the command would choose.
"""

import collections
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path


def outcome(stoker, path):
    command = ["timeout", "20", stoker, "inspect", path]
    environment = {**os.environ, "STOKER_CACHE_MIB": "0"}
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    if done.returncode == 0:
        return "built"
    if done.returncode == 1 and b"stoker: " in done.stderr:
        return "refused"
    return "ended or hung the process"


def main(stoker, module, count):
    code = Path(module).read_bytes()
    outcomes = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "flipped.spv")
        for bit in random.Random(3).sample(range(8 * len(code)), int(count)):
            flipped = bytearray(code)
            flipped[bit // 8] ^= 1 << bit % 8
            path.write_bytes(flipped)
            outcomes[outcome(stoker, path)] += 1
    print(dict(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
