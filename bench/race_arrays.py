#!/usr/bin/env python3
"""Races the rows of Stoker's table, small and large, beside NumPy on a CPU or PyTorch on a GPU.

Both sides get the same random data, make their own results, and are timed by the host's clock until
the device is done. Stoker's result is checked against NumPy's wherever NumPy can make it in time:
always on a CPU, and on a GPU at the small size.
"""

import argparse
import functools
import importlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import stoker
from array_races import RACES, Data, Race, Shape

SMALL = 2**10
# A prime number of random values repeats, since drawing 2^28 takes longer than a race.
PERIOD = 1_048_573
TURNS = 3
COLUMNS = "{:<12} {:<22} {:>10} {:>11} {:>11} {:>8} {:>9}"


def pattern(data: Data, random: np.random.Generator) -> Any:
    count = min(PERIOD, data.size)
    if data.below is not None:
        return random.integers(int(data.positive), data.below, count).astype(data.dtype)
    if data.within is not None:
        return random.uniform(*data.within, count).astype(data.dtype)
    if data.dtype == "bool":
        return random.random(count) < 0.5
    values = random.standard_normal(count)
    return (np.abs(values) + 0.1 if data.positive else values).astype(data.dtype)


def stoker_work(race: Race, operands: list[Any], patterns: list[Any]) -> Callable[[], Any]:
    given = [
        repeated(values, operand) if isinstance(operand, Data) else operand
        for operand, values in zip(operands, patterns, strict=True)
        if not isinstance(operand, Shape)
    ]
    is_name = isinstance(race.operation, str)
    function = getattr(stoker, str(race.operation)) if is_name else stoker.fuse(race.operation)
    if race.operation == "concatenate":
        given = [given]
    return functools.partial(function, *given, **race.attributes(operands))


def repeated(values: Any, data: Data) -> Any:
    rows = stoker.asarray(values).broadcast_to((-(-data.size // values.size), values.size))
    return rows.copy().ravel()[: data.size].reshape(data.shape)


def seconds(work: Callable[[], object], wait: Callable[[], object], calls: int, runs: int) -> float:
    samples = []
    for _ in range(runs):
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        wait()
        samples.append((time.perf_counter() - start) / calls)
    return min(samples)


def expand(operand: Any, values: Any, torch: Any) -> Any:
    if not isinstance(operand, Data):
        return operand
    if torch is None:
        return np.resize(values, operand.shape)
    repeated = torch.from_numpy(values).cuda().repeat(-(-operand.size // values.size))
    return repeated[: operand.size].reshape(operand.shape)


def check(race: Race, got: Any, expected: Any) -> None:
    if race.summary is not None:
        got, expected = race.summary(got), race.summary(expected)
    if got.dtype.kind == "f":
        scale = max(1, float(np.abs(expected).max()))
        np.testing.assert_allclose(got, expected, rtol=0, atol=race.tolerance * scale)
    else:
        np.testing.assert_array_equal(got, expected)


def run(torch: Any, race: Race, size: int) -> None:
    random = np.random.default_rng()
    operands = race.operands(size)
    patterns = [pattern(x, random) if isinstance(x, Data) else None for x in operands]
    checked = torch is None or size == SMALL
    own_work = stoker_work(race, operands, patterns)
    got = own_work()
    if checked:
        given = [expand(x, values, None) for x, values in zip(operands, patterns, strict=True)]
        check(race, got.numpy(), race.numpy(*given))
    del got
    if torch is not None:
        given = [expand(x, values, torch) for x, values in zip(operands, patterns, strict=True)]

    def work() -> object:
        return race.numpy(*given) if torch is None else race.torch(torch, *given)

    wait = torch.cuda.synchronize if torch is not None else lambda: None
    calls = 200 if size == SMALL else 1 if torch is None else 4
    runs = 1 if seconds(work, wait, 1, 1) * calls > 0.1 else 3
    turns = [
        (seconds(work, wait, calls, runs), seconds(own_work, stoker.synchronize, calls, runs))
        for _ in range(TURNS)
    ]
    theirs, ours = (min(times) for times in zip(*turns, strict=True))
    rate = f"{race.bytes_each * size / ours / 1e9:.1f}" if race.bytes_each else ""
    figures = f"{theirs * 1e6:.1f}", f"{ours * 1e6:.1f}", f"{theirs / ours:.2f}x", rate
    print(COLUMNS.format(race.group, race.name, size, *figures), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="groups or races; the default is all")
    parser.add_argument("--device", help="such as cuda:0 or cpu; the default is the best")
    parser.add_argument("--power", type=int, help="the large size is 2 to this: 24, or 28 on a GPU")
    arguments = parser.parse_args()
    known = {name for race in RACES for name in (race.group, race.name)}
    if unknown := set(arguments.names) - known:
        parser.error(f"there is no race {unknown.pop()}; choose from {', '.join(sorted(known))}")

    if arguments.device:
        os.environ["STOKER_DEVICE"] = arguments.device
    device = stoker.best_device()
    torch = None if device.properties.type == "cpu" else importlib.import_module("torch")
    peer = np if torch is None else torch
    print(f"# {device} beside {peer.__name__} {peer.__version__}; the best times")
    print(COLUMNS.format("group", "race", "size", "peer_us", "stoker_us", "speed", "GB/s"))
    for race in RACES:
        if not arguments.names or {race.group, race.name} & set(arguments.names):
            for size in (SMALL, 2 ** (arguments.power or (24 if torch is None else 28))):
                run(torch, race, size)
    return 0


if __name__ == "__main__":
    sys.exit(main())
