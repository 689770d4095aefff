#!/usr/bin/env python3
"""Races Stoker against NumPy on the CPU, taking turns with the `race` program.

NumPy writes into arrays that it already has, as Stoker does there. If the scipy-openblas32 package
is installed, matmul is raced against that build, which knows newer CPUs than most distributions'.
"""

import argparse
import importlib.util
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float32]
TURNS = 3
ROUNDS = 7


def softmax(x: Floats, out: Floats) -> None:
    np.subtract(x, x.max(axis=-1, keepdims=True), out=out)
    np.exp(out, out=out)
    np.divide(out, out.sum(axis=-1, keepdims=True), out=out)


def numpy_microseconds(work: Callable[[], object]) -> float:
    samples = []
    for _ in range(ROUNDS + 1):
        start = time.perf_counter()
        work()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples[1:]) * 1e6


def stoker_microseconds(program: Path, race: str) -> float:
    command = [str(program), "--device", "cpu", "--rounds", str(ROUNDS), race]
    table = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    rows = [line.split() for line in table.splitlines()]
    return next(float(row[2]) for row in rows if row[1] == "stoker")


def compare(program: Path, race: str, work: Callable[[], object]) -> None:
    turns = [(numpy_microseconds(work), stoker_microseconds(program, race)) for _ in range(TURNS)]
    theirs, ours = (statistics.median(times) for times in zip(*turns, strict=True))
    print(f"{race:<24} NumPy {theirs:9.0f} us   Stoker {ours:9.0f} us   {theirs / ours:.2f}x")


def openblas_option() -> list[str]:
    package = importlib.util.find_spec("scipy_openblas32")
    if package is None or package.origin is None:
        return []
    return ["--openblas", str(Path(package.origin).parent / "lib" / "libscipy_openblas.so")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the race program, such as build/bin/race")
    parser.add_argument("races", nargs=argparse.REMAINDER, help="what it runs afterwards (matmul)")
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is not there; build the target race first")
    program = arguments.program.resolve()

    random = np.random.default_rng()
    a = random.standard_normal((4096, 4096), dtype=np.float32)
    b = random.standard_normal(a.shape, dtype=np.float32)
    out = np.empty_like(a)
    print(f"# NumPy {np.__version__}, float32, medians")
    compare(program, f"add:{a.size}", lambda: np.add(a, b, out=out))
    compare(program, "softmax:4096x4096", lambda: softmax(a, out))
    sys.stdout.flush()
    command = [program, "--device", "cpu", *openblas_option(), *(arguments.races or ["matmul"])]
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
