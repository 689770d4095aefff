#!/usr/bin/env python3
"""Times the headline work on an NVIDIA GPU beside its peers: cuBLAS through PyTorch, CuPy, a copy.

The sides take turns on one stream under stoker.Timer, with a cold cache, and the figures are
medians of device time. Data is random, and each result is checked against float64.
"""

import argparse
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

sk: Any = importlib.import_module("stoker")
torch: Any = importlib.import_module("torch")
Work = Callable[[], Any]


@dataclass
class Row:
    name: str
    ours: Work
    peers: dict[str, Work]
    # Bytes or operations.
    work: float
    is_right: Callable[[Any], bool]
    on_host: bool = False


def normal(*shape: int, dtype: str = "float32") -> Any:
    return torch.randn(shape, dtype=getattr(torch, dtype), device="cuda")


def copy_of(size: float) -> Work:
    """A copy that reads and writes this many bytes in all."""
    source, target = normal(int(size) // 8), normal(int(size) // 8)
    return lambda: target.copy_(source)


def near(expected: Work, bound: float) -> Callable[[Any], bool]:
    def is_right(result: Any) -> bool:
        exact = expected().double()
        return bool((torch.from_dlpack(result) - exact).abs().max() <= bound * exact.abs().max())

    return is_right


def product(name: str, a: Any, b: Any) -> Row:
    x, y = sk.from_dlpack(a), sk.from_dlpack(b)
    work = 2 * a.numel() * b.shape[-1]
    bound = 8 * float(torch.finfo(a.dtype).eps) * (1 if a.itemsize == 2 else a.shape[-1] ** 0.5)
    check = near(lambda: a.double() @ b.double(), bound)
    sides = "x".join(map(str, (*a.shape, b.shape[-1])))
    return Row(f"{name} {sides}", lambda: x @ y, {"cuBLAS": lambda: a @ b}, work, check)


def matmul() -> Iterator[Row]:
    for n in (1024, 2048, 4096, 4097, 8192):
        yield product("float32", normal(n, n), normal(n, n))


def odd_matmul() -> Iterator[Row]:
    kinds: dict[str, Callable[..., Any]] = {
        "normal": normal,
        "uniform": lambda *shape: torch.rand(shape, device="cuda"),
        "relu": lambda *shape: normal(*shape).relu(),
        "softmax": lambda *shape: normal(*shape).softmax(-1),
    }
    for _ in range(2):
        m, k, n = (int(side) | 1 for side in np.random.default_rng().integers(5000, 9000, 3))
        for name, make in kinds.items():
            yield product(name, make(m, k), make(k, n))


def recomputed_matmul() -> Iterator[Row]:
    shapes = [(1024,) * 3, (1152,) * 3, (1536,) * 3, (2048,) * 3, (4096,) * 3]
    for m, k, n in [*shapes, (1100, 3000, 1100), (1024, 2048, 1024), (1024, 8192, 1024)]:
        one_hot = torch.eye(k, device="cuda")[torch.randint(k, (n,))].T.contiguous()
        yield product("one-hot", normal(m, k), one_hot)


def unaligned_halves() -> Iterator[Row]:
    """cuBLAS has faster kernels where rows start on 4 bytes than where they start on 2."""
    for name, remainders in {"odd": (1, 3, 5, 7), "even": (2, 4, 6)}.items():
        random = np.random.default_rng()
        for _ in range(20):
            sides = 8 * random.integers(256, 875, 3) + random.choice(remainders, 3)
            m, k, n = map(int, sides)
            yield product(name, normal(m, k, dtype="float16"), normal(k, n, dtype="float16"))


def other_matmul() -> Iterator[Row]:
    for dtype in ("bfloat16", "float16"):
        for m, k, n in [(4097,) * 3, (2051, 2053, 2055), (3001, 5003, 7001), (4096,) * 3]:
            yield product(dtype, normal(m, k, dtype=dtype), normal(k, n, dtype=dtype))
    yield product("float64", *(normal(4096, 4096, dtype="float64") for _ in range(2)))
    yield product("transposed", normal(4096, 4096).T, normal(4096, 4096).T)
    for m, k, n in [(256,) * 3, (512,) * 3, (1, 8192, 8192), (16, 4096, 4096), (8192, 64, 8192)]:
        yield product("float32", normal(m, k), normal(k, n))
    for batch, n in [(64, 512), (4096, 32)]:
        yield product("batched", normal(batch, n, n), normal(batch, n, n))
    cupy = importlib.import_module("cupy")
    a = torch.randint(-1000, 1000, (4096, 4096), dtype=torch.int32, device="cuda") // 2
    x, y = sk.from_dlpack(a), cupy.from_dlpack(a)
    with cupy.cuda.Stream.from_external(torch.cuda.current_stream()):
        check = near(lambda: a.double() @ a.double(), 0)
        yield Row("int32 4096", lambda: x @ x, {"CuPy": lambda: y @ y}, 2 * 4096**3, check)


def memory() -> Iterator[Row]:
    n = 2**28
    a, b, c = normal(n), normal(n), normal(n)
    x, y, z = map(sk.from_dlpack, (a, b, c))
    fused = sk.fuse(lambda a, b: sk.exp(-a * a) * b + 1)
    rows: dict[str, tuple[Work, Work, int]] = {
        "add": (lambda: x + y, lambda: a + b, 12),
        "fill": (lambda: sk.fill(z, 1.5), lambda: torch.full_like(a, 1.5), 4),
        "sum": (lambda: sk.sum(x), a.sum, 4),
        "contains": (lambda: sk.contains(x, 99.0).astype("int8"), lambda: (a == 99).any(), 4),
        "fused": (lambda: fused(x, y), lambda: torch.exp(-a * a) * b + 1, 12),
    }
    for name, (ours, theirs, each) in rows.items():
        peers: dict[str, Work] = {"copy": copy_of(each * n), "PyTorch": theirs}
        yield Row(name, ours, peers, each * n, near(theirs, 1e-3 if name == "sum" else 1e-6))


def beside_copy(name: str, ours: Any, theirs: Any, a: Any) -> Row:
    peers: dict[str, Work] = {"copy": copy_of(2 * a.nbytes), "PyTorch": partial(theirs, a)}
    check = near(lambda: theirs(a.double()), 1e-5)
    label = f"{name} {'x'.join(map(str, a.shape))}"
    return Row(label, partial(ours, sk.from_dlpack(a)), peers, 2 * a.nbytes, check)


def softmax() -> Iterator[Row]:
    lengths = (256, 384, 640, 1024, 1537, 3200, 4224, 6272, 8320, 12800, 16384, 20001, 32768)
    for shape in [*((4096, n) for n in lengths), (1024, 131072), (32, 2**20), (4, 50257)]:
        yield beside_copy("softmax", sk.softmax, lambda a: a.softmax(-1), normal(*shape))


def transpose() -> Iterator[Row]:
    for shape in [(8192, 8192), (8191, 4099), (2**24, 3)]:
        yield beside_copy("transpose", sk.transpose, lambda a: a.T.contiguous(), normal(*shape))


def round_trip_of(n: int) -> Row:
    a, b = normal(n).cpu(), normal(n).cpu()
    ours_sum, their_sum = torch.zeros(n), torch.zeros(n)

    def ours() -> Any:
        x, y = (sk.asarray(each.numpy(), device="cuda") for each in (a, b))
        (x + y).copy_to(ours_sum.numpy())

    peers: dict[str, Work] = {"PyTorch": lambda: their_sum.copy_(a.cuda() + b.cuda())}
    return Row(f"round trip {n}", ours, peers, 12 * n, lambda _: ours_sum.equal(a + b), True)


def round_trip() -> Iterator[Row]:
    return map(round_trip_of, (2**24, 2**28))


def first_call() -> Iterator[Row]:
    """It has no peer, so it prints its own line."""
    x, random = sk.from_dlpack(normal(2**20)), np.random.default_rng()
    times = []
    for _ in range(7):
        a, b = sk.Expr.input(0), sk.Expr.input(1)
        value = sk.exp(-a * a) * b + 1
        # A few more steps make it one that no cache has.
        for name in random.choice(["add", "subtract", "multiply", "maximum", "minimum"], 5):
            value = getattr(sk, name)(value, (a, b)[random.integers(2)])
        start = time.perf_counter()
        sk.Fused(value)(x, x)
        sk.synchronize()
        times.append(time.perf_counter() - start)
    print(f"first call of a new expression: {np.median(times):.3f} s; the first, {times[0]:.3f} s")
    return iter(())


def cost_of(work: Work) -> tuple[float, int]:
    """Its best time, and the memory that it takes from an empty pool."""
    pool = sk.device("cuda:0").pool()
    sk.synchronize()
    pool.trim()
    before = pool.statistics().used_bytes
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        sk.synchronize()
        times.append(time.perf_counter() - start)
    after = pool.statistics()
    return min(times), after.used_bytes + after.cached_bytes - before


def growth() -> Iterator[Row]:
    """How much more time and memory ten times the rows take. It prints its own lines."""
    weights = sk.normal((4096, 4096), dtype="float32")
    operations: dict[str, Callable[[Any], Any]] = {
        "add": lambda x: x + x,
        "sum": lambda x: sk.sum(x, 0),
        "softmax": sk.softmax,
        "transpose": sk.transpose,
        "cumsum": sk.cumsum,
        "sort": lambda x: sk.sort(x.reshape(-1)),
        "extract": lambda x: sk.extract(x > 0, x),
        "matmul": lambda x: x @ weights,
    }
    usual, larger = (sk.normal((rows, 4096), dtype="float32") for rows in (2**16, 10 * 2**16))
    for name, operation in operations.items():
        small, large = (cost_of(partial(operation, x)) for x in (usual, larger))
        print(
            f"{name:10} at 10 x 2^28: {large[0] / small[0]:4.1f}x the time, "
            f"{large[1] / small[1]:4.1f}x the memory, {large[1] / larger.nbytes:.2f}x the input's"
        )
    return iter(())


GROUPS = {
    group.__name__: group
    for group in (
        *(matmul, odd_matmul, recomputed_matmul, unaligned_halves, other_matmul),
        *(memory, softmax, transpose, round_trip, first_call, growth),
    )
}


def run(row: Row, timers: list[Any]) -> bool:
    is_right = row.is_right(row.ours())
    timings = timers[row.on_host].measure_in_turns([row.ours, *row.peers.values()])
    ours, *theirs = ((each.host if row.on_host else each.device).median for each in timings)
    ratios = [
        f"{seconds / ours:5.2f}x {name}" for name, seconds in zip(row.peers, theirs, strict=True)
    ]
    figures = f"{ours * 1e6:10.1f} us {row.work / ours / 1e9:9.0f} G/s"
    print(f"{row.name:30}{figures}", *ratios, "" if is_right else "WRONG", sep="  ", flush=True)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; the default is all")
    groups = parser.parse_args().groups or list(GROUPS)
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    device = sk.device("cuda:0")
    device.set_queue(device.create_queue())
    torch.cuda.set_stream(torch.cuda.ExternalStream(device.queue().native))
    limits = {"budget_seconds": 0.1, "min_samples": 7, "max_samples": 30}
    timers = [
        sk.Timer(device, cache="cold", host_time=False, **limits),
        sk.Timer(device, device_time=False, **limits),
    ]
    print(f"# {device.properties.name}, PyTorch {torch.__version__}")
    results = [run(row, timers) for group in groups for row in GROUPS[group]()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
