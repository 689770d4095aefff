#!/usr/bin/env python3
"""Races the cost of one small call from Python, beside PyTorch on a GPU or NumPy on a CPU.

Each figure is the median of several rounds, taken in turns. A round ends when the device is done.
"""

import argparse
import importlib
import statistics
import sys
import timeit
from typing import Any

import numpy as np
import stoker

SIZE = 1024
CALLS = 2000
COLUMNS = "{:<28} {:>9} {:>10} {:>7}"
# `xp` is the library, and `foreign` an array of the other one.
RACES = [
    "a + b",
    "a + 1.5",
    "xp.add(a, b)",
    "xp.add(a, b, out=out)",
    "xp.exp(a)",
    "a.sum()",
    "m.sum(axis=0)",
    "m @ m",
    "a[1:]",
    "xp.from_dlpack(foreign)",
]


def names_for(library: Any, place: dict[str, Any], values: Any) -> dict[str, Any]:
    a, b, out = (library.asarray(row.copy(), **place) for row in values)
    return {"xp": library, "a": a, "b": b, "out": out, "m": a.reshape(32, -1)}


def microseconds(statement: str, names: dict[str, Any], wait: Any) -> float:
    timer = timeit.Timer(statement, globals=names)
    wait()
    start = timeit.default_timer()
    timer.timeit(CALLS)
    wait()
    return (timeit.default_timer() - start) / CALLS * 1e6


def check(statement: str, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
    got, expected = (eval(statement, names).tolist() for names in (ours, theirs))
    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="such as cuda:0 or cpu; the default is the best")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    device = stoker.device(arguments.device) if arguments.device else stoker.best_device()
    on_cuda = device.backend == "cuda"
    if not on_cuda and device.properties.type != "cpu":
        parser.error(f"{device} has no peer; choose a CUDA device or a CPU")
    peer = importlib.import_module("torch" if on_cuda else "numpy")
    peer_wait = peer.cuda.synchronize if on_cuda else lambda: None

    values = np.random.default_rng().standard_normal((3, SIZE), np.float32)
    ours = names_for(stoker, {"device": device}, values)
    theirs = names_for(peer, {"device": device.id} if on_cuda else {}, values)
    ours["foreign"] = peer.asarray(values[0], device=device.id if on_cuda else "cpu")
    theirs["foreign"] = stoker.asarray(values[0], device=device)

    print(f"# {device.properties.name} beside {peer.__name__} {peer.__version__}")
    print(COLUMNS.format("call", "peer_us", "stoker_us", "speed"))
    for statement in RACES:
        check(statement, ours, theirs)
        rounds = [
            (microseconds(statement, theirs, peer_wait), microseconds(statement, ours, device.wait))
            for _ in range(arguments.rounds)
        ]
        peers, own = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(
            COLUMNS.format(statement, f"{peers:.2f}", f"{own:.2f}", f"{peers / own:.2f}x"),
            flush=True,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
