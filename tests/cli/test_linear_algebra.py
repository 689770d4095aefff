import subprocess

import numpy as np


def test_linear_algebra_example(bin_dir):
    a = 2 * np.add.outer(np.arange(100), np.arange(70))
    b = np.zeros((70, 100))
    b[:, :10] = 1
    c = (a @ b / 2 + 3).T
    found = ["yes" if value in c else "no" for value in (2418, 2419)]
    program = [bin_dir / "linear_algebra"]
    done = subprocess.run(program, capture_output=True, text=True, timeout=300, check=True)
    assert done.stdout.splitlines() == [
        f"c[0][99] = {c[0, 99]:g}, c[99][0] = {c[99, 0]:g}",
        f"contains 2418: {found[0]}, contains 2419: {found[1]}",
    ]
