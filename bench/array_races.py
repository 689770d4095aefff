"""What race_arrays.py races: a row for each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Data:
    """A random array: unit normal, uniform `within` a range, integers `below`, or half true."""

    shape: tuple[int, ...]
    dtype: str = "float32"
    below: int | None = None
    positive: bool = False
    within: tuple[float, float] | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Shape(int):
    """An operand of the peers that Stoker takes as an attribute."""


@dataclass
class Race:
    group: str
    name: str
    # A name in the table, or a function for stoker.fuse.
    operation: str | Callable[..., Any]
    # Data and scalars for a size, which is a number of elements and a power of 4.
    operands: Callable[[int], list[Any]]
    numpy: Callable[..., Any]
    # It gets the torch module first.
    torch: Callable[..., Any]
    # The bytes that are moved for each element, or 0 for no rate.
    bytes_each: float = 0
    # Stoker's, given the operands.
    attributes: Callable[[list[Any]], dict[str, Any]] = lambda _: {}
    # As a share of the largest result.
    tolerance: float = 1e-5
    # What is compared, where the two sides' elements differ.
    summary: Callable[[Any], Any] | None = None


def square(size: int, dtype: str = "float32") -> Data:
    return Data((math.isqrt(size),) * 2, dtype)


def function(name: str, arity: int = 1, dtype: str = "float32", **data: Any) -> Race:
    """An element-wise function that has one name in all three libraries."""
    return Race(
        "elementwise",
        name if dtype == "float32" else f"{name}:{dtype}",
        name,
        lambda n: [Data((n,), dtype, **data)] * arity,
        getattr(np, name),
        lambda torch, *operands: getattr(torch, name)(*operands),
        np.dtype(dtype).itemsize * (arity + 1),
        tolerance=max(1e-5, float(np.finfo(dtype).eps)) if "float" in dtype else 0,
    )


def random_race(name: str, numpy: Callable[..., Any], torch: str) -> Race:
    return Race(
        "making",
        name,
        name,
        lambda n: [Shape(n)],
        lambda n: numpy(n, np.float32),
        lambda module, n: getattr(module, torch)(n, device="cuda"),
        4,
        lambda operands: {"shape": operands[0], "dtype": "float32"},
        tolerance=0.25,
        summary=lambda x: np.array([x.mean(), x.std()]),
    )


def reduction(
    name: str, dtype: str = "float32", axis: int | None = None, torch: str = "", **options: Any
) -> Race:
    """Of all of a square matrix, or along one axis."""
    return Race(
        "reductions",
        name + ("" if dtype == "float32" else f":{dtype}") + ("" if axis is None else f":{axis}"),
        name,
        lambda n: [Data((math.isqrt(n),) * 2, dtype, 100 if "int" in dtype else None)],
        lambda x: getattr(np, name)(x, axis=axis),
        lambda module, x: getattr(module, torch or name)(x, dim=axis, **options),
        np.dtype(dtype).itemsize,
        lambda _: {"axis": axis},
        tolerance=1e-3,
    )


def sort_race(dtype: str) -> Race:
    """NumPy's default sort is vectorised, and faster than its stable one."""
    return Race(
        "query",
        f"sort:{dtype}",
        "sort",
        lambda n: [Data((n,), dtype, np.iinfo(dtype).max if "int" in dtype else None)],
        np.sort,
        lambda torch, x: torch.sort(x, stable=True).values,
    )


def log_softmax(x: Any) -> Any:
    shifted = x - x.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def added_at(x: Any, indices: Any, values: Any) -> Any:
    result = x.copy()
    np.add.at(result, indices, values)
    return result


def transpose_race(name: str, data: Callable[[int], Data]) -> Race:
    return Race(
        "transpose",
        name,
        "transpose",
        lambda n: [data(n)],
        lambda x: x.T.copy(),
        lambda _, x: x.T.contiguous(),
        2 * np.dtype(data(4).dtype).itemsize,
        tolerance=0,
    )


DOMAINS = {
    "exp exp2 expm1 sin cos atan sinh cosh tanh asinh cbrt": (-4, 4),
    "sqrt log log2 log10 log1p acosh": (1, 100),
    "tan asin acos atanh": (-0.99, 0.99),
}
GENERATOR = np.random.default_rng()

# fmt: off
RACES = [
    Race("types", "astype:float16", "astype", lambda n: [Data((n,))],
         lambda x: x.astype(np.float16), lambda t, x: x.half(), 6,
         lambda _: {"dtype": "float16"}),
    Race("types", "int8+float32", "add", lambda n: [Data((n,), "int8", 100), Data((n,))],
         np.add, lambda t, x, y: x + y, 9),

    Race("shapes", "copy", "copy", lambda n: [Data((n,))], np.copy, lambda t, x: x.clone(), 8),
    Race("shapes", "matrix+row", "add", lambda n: [square(n), Data((math.isqrt(n),))],
         np.add, lambda t, x, y: x + y, 8),
    Race("shapes", "matrix+column", "add", lambda n: [square(n), Data((math.isqrt(n), 1))],
         np.add, lambda t, x, y: x + y, 8),

    Race("making", "fill", "fill", lambda n: [Data((n,)), 1.5],
         lambda x, value: x.fill(value) or x, lambda t, x, value: x.fill_(value), 4),
    Race("making", "arange", "arange", lambda n: [n],
         np.arange, lambda t, n: t.arange(n, device="cuda"), 8),
    random_race("uniform", GENERATOR.random, "rand"),
    random_race("normal", GENERATOR.standard_normal, "randn"),

    function("add", 2),
    function("add", 2, "int8", below=100),
    function("add", 2, "float16"),
    function("add", 2, "float64"),
    function("divide", 2),
    function("maximum", 2),
    function("floor_divide", 2, "int32", below=1000, positive=True),
    function("negative", 1, "int8", below=100),
    *(function(name, 1, dtype, within=domain)
      for dtype in ("float32", "float64", "float16")
      for names, domain in DOMAINS.items() for name in names.split()),
    *(function(name, 2, dtype, positive=True)
      for dtype in ("float32", "float64") for name in ("pow", "atan2", "hypot")),
    Race("elementwise", "less", "less", lambda n: [Data((n,)), 0.5],
         np.less, lambda t, x, y: x < y, 5),
    Race("elementwise", "where", "where", lambda n: [Data((n,), "bool"), Data((n,)), Data((n,))],
         np.where, lambda t, *operands: t.where(*operands), 13),

    Race("fusion", "exp(-a*a)*b+1",
         lambda a, b, one: np.exp(-a * a) * b + one,
         lambda n: [Data((n,)), Data((n,)), 1],
         lambda a, b, one: np.exp(-a * a) * b + one, lambda t, a, b, one: t.exp(-a * a) * b + one,
         12),
    Race("fusion", "sum(a*b)", lambda a, b: (a * b).sum(), lambda n: [Data((n,))] * 2,
         lambda a, b: (a * b).sum(), lambda t, a, b: (a * b).sum(), 8, tolerance=1e-3),

    reduction("sum"),
    reduction("sum", axis=0),
    reduction("sum", axis=1),
    reduction("sum", "float64"),
    reduction("sum", "int32"),
    reduction("mean", "float16"),
    reduction("var", correction=0),
    reduction("max", torch="amax"),
    reduction("max", "int8", torch="amax"),
    reduction("max", axis=0, torch="amax"),
    reduction("argmax"),
    reduction("count_nonzero", "bool"),
    Race("reductions", "contains:miss", "contains", lambda n: [Data((n,)), 99.0],
         lambda x, value: value in x, lambda t, x, value: (x == value).any(), 4),
    Race("reductions", "contains:hit", "contains", lambda n: [Data((n,), "int32", 100), 7],
         lambda x, value: value in x, lambda t, x, value: (x == value).any()),
    Race("reductions", "log_softmax", "log_softmax", lambda n: [square(n)],
         log_softmax, lambda t, x: x.log_softmax(-1), 8),
    Race("reductions", "softmax:float16", "softmax", lambda n: [square(n, "float16")],
         lambda x: np.exp(log_softmax(x.astype(np.float32))).astype(x.dtype),
         lambda t, x: x.softmax(-1), 4, tolerance=1e-3),

    Race("query", "take", "take", lambda n: [Data((n,)), Data((n,), "int64", n)],
         np.take, lambda t, x, indices: x[indices]),
    Race("query", "take:rows", "take",
         lambda n: [square(n), Data((math.isqrt(n),), "int64", math.isqrt(n))],
         lambda x, rows: x.take(rows, 0), lambda t, x, rows: x[rows], 8, lambda _: {"axis": 0}),
    Race("query", "extract", "extract", lambda n: [Data((n,), "bool"), Data((n,))],
         np.extract, lambda t, mask, x: x[mask]),
    Race("query", "flatnonzero", "flatnonzero", lambda n: [Data((n,), "bool")],
         np.flatnonzero, lambda t, x: x.nonzero()),
    Race("query", "cumsum", "cumsum", lambda n: [Data((n,))],
         np.cumsum, lambda t, x: x.cumsum(0), 8, tolerance=1e-3),
    Race("query", "scatter_add", "scatter_add",
         lambda n: [Data((1000,)), Data((n,), "int64", 1000), Data((n,))],
         added_at, lambda t, x, indices, values: x.index_add(0, indices, values)),
    Race("query", "concatenate", "concatenate", lambda n: [Data((n // 2,))] * 2,
         lambda *parts: np.concatenate(parts), lambda t, *parts: t.cat(parts), 8),
    sort_race("float32"),
    sort_race("float64"),
    sort_race("int16"),
    Race("query", "argsort", "argsort", lambda n: [Data((n,))],
         lambda x: np.argsort(x, stable=True), lambda t, x: x.argsort(stable=True)),

    # The size is that of an operand, but a sixteenth of it for the slower types.
    Race("matmul", "matmul", "matmul", lambda n: [square(n)] * 2,
         np.matmul, lambda t, a, b: a @ b),
    Race("matmul", "matmul:float64/16", "matmul", lambda n: [square(n // 16, "float64")] * 2,
         np.matmul, lambda t, a, b: a @ b),
    Race("matmul", "matmul:float16/16", "matmul", lambda n: [square(n // 16, "float16")] * 2,
         np.matmul, lambda t, a, b: a @ b, tolerance=1e-3),
    Race("matmul", "relu(2*a@b)/16", "matmul", lambda n: [square(n // 16)] * 2,
         lambda a, b: np.maximum(2 * (a @ b), 0), lambda t, a, b: t.relu(2 * (a @ b)),
         attributes=lambda _: {"alpha": 2, "activation": "relu"}),

    transpose_race("transpose", square),
    transpose_race("transpose:odd", lambda n: Data((math.isqrt(n) - 1, math.isqrt(n) + 3))),
    transpose_race("transpose:Nx3", lambda n: Data((n // 3, 3))),
    transpose_race("transpose:3xN", lambda n: Data((3, n // 3))),
    transpose_race("transpose:float16", lambda n: square(n, "float16")),
]
# fmt: on
