#!/usr/bin/env python3
"""Times freshly drawn cases through C++, Python and the command line, beside PyTorch on a GPU or
NumPy on a CPU, and lists the worst.

Both sides get the same data, make their own results, and are timed by the host's clock until the
device is done. The figure is the best of several turns. Stoker's results are checked first, against
the peer's in float64.
"""

import argparse
import concurrent.futures
import importlib
import math
import multiprocessing
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import stoker
from race_arrays import seconds
from survey_cases import Case, Drawer, View
from survey_peers import NumPy, Torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "differential"))
runner: Any = importlib.import_module("runner")
sk: Any = stoker

# As a share of the largest result.
TOLERANCES = {"bfloat16": 2e-2, "float16": 4e-3, "float32": 1e-4, "float64": 1e-11}
FUSED = ("add", ("multiply", ("exp", ("multiply", ("negative", 0), 0)), 1), 2)
# On a CPU, shorter work measures only the time to wake the driver's threads.
LEAST_CPU_SECONDS = 500e-6
TURNS = 3
# In a turn, so that the caches hold that side's data.
RUNS = 2


class Survey:
    def __init__(self, device: str):
        self.device = sk.device(device)
        self.gpu = self.device.properties.type != "cpu"
        self.peer = Torch() if self.gpu else NumPy()
        self.fused = sk.fuse(lambda a, b: sk.exp(-a * a) * b + 1)

    def load(self, case: Case) -> None:
        random = np.random.default_rng(0)
        self.case = case
        views = [x for x in case.operands if isinstance(x, View)]
        self.stored = {id(view): self.peer.stored(view, random) for view in views}
        self.theirs = self.operands(lambda stored: stored)
        self.ours = self.operands(lambda stored: sk.asarray(stored, device=self.device).copy())

    def release(self) -> None:
        """Gives memory back, for the other processes on the device."""
        self.stored, self.theirs, self.ours = {}, [], []
        if self.gpu and self.device.free_memory() < self.device.properties.total_memory / 1.3:
            self.device.pool().trim()
            self.peer.library.cuda.empty_cache()

    def operands(self, convert: Callable[[Any], Any]) -> list[Any]:
        operands = self.case.operands
        return [x.of(convert(self.stored[id(x)])) if isinstance(x, View) else x for x in operands]

    def in_python(self) -> Callable[[], Any]:
        name, operands, attributes = self.case.name, self.ours, self.case.attributes
        if name == "layer":
            attributes = {**attributes, "bias": operands[2]}
            name, operands = "matmul", [operands[0], sk.Prepared(operands[1], "right")]
        if name == "concatenate":
            operands = [operands]
        function = self.fused if name == "fused" else getattr(sk, name)
        return lambda: function(*operands, **attributes)

    def in_cpp(self, session: Any) -> Callable[[int], float]:
        case = self.case
        session.prepare([], [], case.attributes)
        numbers = []
        for x in case.operands:
            if not isinstance(x, View):
                numbers.append(session.value(x))
                continue
            stored, outline = self.stored[id(x)], x.outline()
            offset = x.cut[-1].start or 0
            data = self.peer.period_of(stored)
            numbers.append(session.repeat_view(data, stored.nbytes, x.dtype, offset, outline))
        words: list[object] = ["apply", case.name]
        if case.name == "fused":
            words = ["fuse", 1, *runner.expr_words(FUSED)]
            numbers.append(session.value(1))
        if case.name == "layer":
            words = ["prepared"]
            session.tell("set", "bias", numbers.pop())
        session.tell("operands", *numbers)
        session.tell("quiet")
        session.ask(*words)
        return lambda calls: min(map(float, session.ask("time", calls, RUNS)[0]))

    def check(self) -> None:
        """Raises if Stoker's result is wrong."""
        result = self.in_python()()
        wide = [
            self.peer.astype(x, "float64") if "float" in str(getattr(x, "dtype", "")) else x
            for x in self.theirs
        ]
        expected = self.peer.bind(self.case, wide)()
        # It may overflow the result's type.
        expected = self.peer.astype(self.peer.astype(expected, str(result.dtype)), "float64")
        got = self.peer.library.from_dlpack(result.astype("float64"))
        is_right = tuple(got.shape) == tuple(expected.shape)
        if is_right and math.prod(got.shape):
            # A sum's error grows with its size, which an activation may hide.
            sums = (
                wide[0] @ wide[1] if self.case.attributes.get("activation") == "tanh" else expected
            )
            largest = float(self.peer.library.nan_to_num(abs(sums), posinf=0).max())
            bound = TOLERANCES.get(str(result.dtype), 0) * max(1, largest)
            is_right = bool(((abs(got - expected) <= bound) | (got == expected)).all())
        if not is_right:
            raise AssertionError(f"a wrong result: {self.case}")

    def peer_seconds(self, work: Callable[[], Any], calls: int) -> float:
        taken = seconds(work, self.peer.wait, calls, RUNS)
        # OpenBLAS's threads go on spinning for a while, on the cores that Stoker needs next.
        if not self.gpu and self.case.name in ("matmul", "layer"):
            time.sleep(0.15)
        return taken

    def time(self, session: Any) -> list[float]:
        """The seconds of the peer, C++ and Python, or nothing if the case is too short."""
        theirs, ours = self.peer.bind(self.case, self.theirs), self.in_python()
        once = self.peer_seconds(theirs, 1)
        if not self.gpu and once < LEAST_CPU_SECONDS:
            return []
        calls = min(100, math.ceil(2e-3 / once))
        in_cpp = self.in_cpp(session)
        turns = [
            (
                self.peer_seconds(theirs, calls) if once < 0.1 else once,
                in_cpp(calls),
                seconds(ours, sk.synchronize, calls, RUNS),
            )
            for _ in range(TURNS)
        ]
        best = [min(times) for times in zip(*turns, strict=True)]
        return best if self.gpu or best[0] >= LEAST_CPU_SECONDS else []

    def time_commands(self) -> list[float]:
        """The seconds of a script of the peer's and of `stoker apply`, from files to a file."""
        case = self.case
        views = [x for x in case.operands if isinstance(x, View)]
        if (
            case.name in ("fused", "layer")
            or "bfloat16" in str(case)
            or len(views) < len(self.ours)
        ):
            return []
        with tempfile.TemporaryDirectory() as folder:
            files = [f"{folder}/{number}.npy" for number in range(len(views))]
            for file, operand in zip(files, self.ours, strict=True):
                np.save(file, operand.numpy())
            script = (
                f"import numpy as np, survey_peers as p; peer = p.{type(self.peer).__name__}()\n"
                f"x = [np.load(file) for file in {files!r}]\n"
                + "x = [peer.library.from_numpy(each).cuda() for each in x]\n"
                * self.gpu
                + f"y = peer.bind(p.Case({case.name!r}, [], {case.attributes!r}), x)()\n"
                f"np.save({folder + '/out.npy'!r}, y{'.cpu().numpy()' * self.gpu})"
            )
            options = [f"--{name}={value}" for name, value in case.attributes.items()]
            options += ["--device", self.device.id, "-o", f"{folder}/out.npy"]
            commands = [
                [sys.executable, "-c", script],
                [str(runner.BIN / "stoker"), "apply", case.name, *files, *options],
            ]
            return [command_seconds(command) for command in commands]


def command_seconds(command: list[str]) -> float:
    def run() -> None:
        subprocess.run(command, check=True, cwd=Path(__file__).parent)

    return seconds(run, lambda: None, 1, RUNS)


def check_all(device: str, cases: list[Case]) -> list[str]:
    """It also fills the kernel cache, so that timing waits for no compiler."""
    survey, failures = Survey(device), []
    for case in cases:
        survey.load(case)
        try:
            survey.check()
        except AssertionError as error:
            failures.append(str(error))
        survey.release()
    return failures


def summarise(interface: str, ratios: list[float]) -> None:
    if ratios:
        print(
            f"{interface}: {len(ratios)} cases, geometric mean "
            f"{statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x, "
            f"{sum(ratio < 0.7 for ratio in ratios)} below 0.7x, "
            f"{sum(ratio < 1 for ratio in ratios)} below 1x"
        )


def least_ratio(row: tuple[Case, list[float]]) -> float:
    theirs, *ours = row[1]
    return theirs / max(ours)


def line(case: Case, times: list[float]) -> str:
    theirs, cpp, python = times
    return f"{theirs * 1e6:10.1f} {theirs / cpp:6.2f}x {theirs / python:6.2f}x  {case}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these operations, such as sort or layer")
    parser.add_argument("--device", help="such as cuda:0 or cpu; the default is the best")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9))
    parser.add_argument("--cases", type=int, default=300, help="how many to draw")
    parser.add_argument("--commands", type=int, default=5, help="of those, through the command")
    parser.add_argument("--worst", type=int, default=20, help="how many to list at the end")
    parser.add_argument("--jobs", type=int, default=1, help="processes that compile and check")
    parser.add_argument("--all", type=argparse.FileType("w"), help="a file for every case's times")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    device = arguments.device or sk.best_device().id
    survey = Survey(device)
    drawer = Drawer(arguments.seed, *((4, 28) if survey.gpu else (17, 24)), survey.gpu)
    drawn = (drawer.case() for _ in range(1000 * arguments.cases))
    chosen = (case for case in drawn if not arguments.names or case.name in arguments.names)
    cases = [case for _, case in zip(range(arguments.cases), chosen, strict=False)]
    library = survey.peer.library
    print(f"# {survey.device.id} beside {library.__name__} {library.__version__}", end="")
    print(f", seed {arguments.seed}", flush=True)

    jobs, context = arguments.jobs, multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(jobs, context) as pool:
        parts = pool.map(check_all, [device] * jobs, [cases[job::jobs] for job in range(jobs)])
        failures = [failure for part in parts for failure in part]

    session = runner.Runner(device)
    rows = []
    commands: list[float] = []
    for case in cases:
        survey.load(case)
        if times := survey.time(session):
            rows.append((case, times))
            if arguments.all:
                print(line(case, times), file=arguments.all, flush=True)
            if len(commands) < arguments.commands and (pair := survey.time_commands()):
                commands.append(pair[0] / pair[1])
    # A process can be half as fast for a second at a time, which is longer than a short case. So
    # the worst are timed once more, and every side keeps its best.
    rows.sort(key=least_ratio)
    for case, times in rows[: arguments.worst]:
        survey.load(case)
        times[:] = map(min, times, survey.time(session) or times)
    session.close()

    print(f"{'peer_us':>10} {'C++':>7} {'Python':>7}")
    rows.sort(key=least_ratio)
    print("\n".join(line(*row) for row in rows[: arguments.worst]))
    summarise("C++", [times[0] / times[1] for _, times in rows])
    summarise("Python", [times[0] / times[2] for _, times in rows])
    summarise("The command", commands)
    print("\n".join(failures) or "Every result is right.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
