"""Draws the cases of survey.py: operations, types, shapes and layouts."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

Shape = tuple[int, ...]
T = TypeVar("T")


@dataclass
class View:
    """`stored[cut].transpose(order)`, of unit normal floats, integers `below`, or half true."""

    stored: Shape
    dtype: str
    cut: tuple[slice, ...]
    order: Shape
    layout: str = ""
    below: int = 100

    def of(self, stored: Any) -> Any:
        part = stored[self.cut]
        return part.permute(self.order) if hasattr(part, "permute") else part.transpose(self.order)

    def outline(self) -> Any:
        """An array with the view's shape, and its strides in elements, over no memory."""
        strides = [math.prod(self.stored[axis + 1 :]) for axis in range(len(self.stored))]
        return self.of(np.lib.stride_tricks.as_strided(np.zeros(1, "u1"), self.stored, strides))

    def __str__(self) -> str:
        return f"{self.dtype}[{'x'.join(map(str, self.outline().shape))}]{self.layout}"


@dataclass
class Case:
    # A row of Stoker's table, "fused" or "layer".
    name: str
    operands: list[Any]
    attributes: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        words = [*map(str, self.operands), *(f"{k}={v}" for k, v in self.attributes.items())]
        return f"{self.name} {' '.join(words)}"


def is_prime(number: int) -> bool:
    return number > 1 and all(number % factor for factor in range(2, math.isqrt(number) + 1))


class Drawer:
    """Sizes are spread evenly in their logarithm, from 2^`least` to 2^`most` elements."""

    def __init__(self, seed: int, least: int, most: int, gpu: bool):
        self.random = np.random.default_rng(seed)
        self.least, self.most, self.gpu = least, most, gpu

    def pick(self, *choices: T) -> T:
        return choices[int(self.random.integers(len(choices)))]

    def side(self, power: float) -> int:
        """About 2^power: round, a power of two, odd or prime."""
        size = max(1, round(2**power))
        kind = self.pick("round", "power", "odd", "prime")
        if kind == "round" and size > 64:
            return size // 32 * 32
        if kind == "power":
            return int(2 ** round(power))
        while kind == "prime" and not is_prime(size):
            size += 1
        return size | (kind == "odd")

    def shape(self, rank: int = 0, smaller: float = 0) -> Shape:
        power = self.random.uniform(self.least, self.most - smaller)
        shares = self.random.dirichlet([1.5] * (rank or self.pick(1, 2, 2, 2, 3, 4)))
        return tuple(self.side(power * share) for share in shares)

    def floats(self) -> str:
        return self.pick(*["float32"] * 4, "float64", "float16", *["bfloat16"] * self.gpu)

    def numbers(self) -> str:
        integer = self.pick("int32", "int32", "int64", "int16", "int8", "uint8")
        return self.pick(self.floats(), self.floats(), integer)

    def view(self, shape: Shape, dtype: str, layout: str = "", below: int = 100) -> View:
        layout = layout or self.pick(*["dense"] * 5, "transposed", "transposed", "padded", "step")
        order = list(range(len(shape)))
        while layout == "transposed" and len(shape) > 1 and order == sorted(order):
            self.random.shuffle(order)
        stored = [shape[order.index(axis)] for axis in range(len(shape))]
        cut = [slice(None)] * len(shape)
        if layout == "padded":
            cut[-1], stored[-1] = slice(1, stored[-1] + 1), stored[-1] + 3
        if layout == "step":
            axis = self.random.integers(len(shape))
            cut[axis], stored[axis] = slice(None, None, 2), 2 * stored[axis]
        label = f":{layout}" if layout in ("padded", "step") else ""
        if order != sorted(order):
            label = ":T" + "".join(map(str, order))
        return View(tuple(stored), dtype, tuple(cut), tuple(order), label, below)

    def partner(self, shape: Shape, dtype: str) -> View:
        """Of the same shape, or one that broadcasts to it."""
        if self.pick(True, False):
            shape = tuple(self.pick(size, 1) for size in shape)
        return self.view(shape, dtype)

    def axis(self, shape: Shape) -> int:
        return self.pick(len(shape) - 1, int(self.random.integers(len(shape))))

    def unary(self) -> Case:
        name = self.pick("exp", "tanh", "sin", "abs", "negative", "sigmoid", "relu", "atan")
        return Case(name, [self.view(self.shape(), self.floats())])

    def binary(self) -> Case:
        shape, dtype = self.shape(), self.numbers()
        name = self.pick("add", "multiply", "subtract", "maximum", "less", "equal")
        other: Any = self.partner(shape, dtype)
        if name != "maximum":
            other = self.pick(other, other, other, 3)
        return Case(name, [self.view(shape, dtype), other])

    def where(self) -> Case:
        shape, dtype = self.shape(), self.numbers()
        values = [self.view(shape, dtype), self.partner(shape, dtype)]
        return Case("where", [self.partner(shape, "bool"), *values])

    def fused(self) -> Case:
        shape, dtype = self.shape(), self.floats()
        return Case("fused", [self.view(shape, dtype), self.partner(shape, dtype)])

    def copy(self) -> Case:
        x = self.view(self.shape(), self.numbers(), self.pick("", "transposed"))
        dtype = self.floats()
        return self.pick(Case("copy", [x]), Case("astype", [x], {"dtype": dtype}))

    def reduction(self) -> Case:
        name = self.pick("sum", "sum", "mean", "var", "max", "min", "argmax", "count_nonzero")
        dtype = self.floats() if name in ("mean", "var") else self.numbers()
        shape = self.shape()
        axis = self.pick(None, self.axis(shape), self.axis(shape), 0)
        return Case(name, [self.view(shape, dtype)], {} if axis is None else {"axis": axis})

    def softmax(self) -> Case:
        shape = self.shape(self.pick(2, 2, 3))
        name = self.pick("softmax", "log_softmax")
        return Case(name, [self.view(shape, self.floats())], {"axis": self.axis(shape)})

    def cumsum(self) -> Case:
        shape = self.shape(smaller=1)
        return Case("cumsum", [self.view(shape, self.numbers())], {"axis": self.axis(shape)})

    def sort(self) -> Case:
        shape = self.shape(self.pick(1, 1, 2), smaller=2)
        x = self.view(shape, self.numbers(), below=2**62)
        return Case(self.pick("sort", "argsort"), [x], {"axis": self.axis(shape)})

    def indices(self, shape: Shape, axis: int) -> View:
        count = self.side(max(0, math.log2(shape[axis]) + self.random.uniform(-3, 1)))
        return self.view((count,), self.pick("int64", "int64", "int32"), "dense", shape[axis])

    def take(self) -> Case:
        shape = self.shape(self.pick(1, 2, 2, 3), smaller=1)
        axis = self.pick(0, self.axis(shape))
        x = self.view(shape, self.numbers())
        return Case("take", [x, self.indices(shape, axis)], {"axis": axis})

    def scatter(self) -> Case:
        shape, dtype = self.shape(self.pick(1, 2), smaller=3), self.pick("float32", "int32")
        indices = self.indices(shape, 0)
        values = self.view(indices.stored + shape[1:], dtype, "dense")
        return Case("scatter_add", [self.view(shape, dtype, "dense"), indices, values])

    def select(self) -> Case:
        shape = self.shape(smaller=1)
        mask = self.view(shape, "bool")
        values = self.view(shape, self.numbers())
        return (
            Case("extract", [mask, values]) if self.pick(0, 1, 1) else Case("flatnonzero", [mask])
        )

    def concatenate(self) -> Case:
        shape, dtype = self.shape(smaller=2), self.numbers()
        parts = [self.view(shape, dtype) for _ in range(self.pick(2, 2, 3, 8))]
        return Case("concatenate", parts, {"axis": self.axis(shape)})

    def product_type(self) -> str:
        # NumPy's 16-bit products are a plain loop, which would take minutes.
        return self.floats() if self.gpu else (self.pick("float32", "float32", "float64"))

    def matmul(self) -> Case:
        dtype = self.product_type()
        # The three sides and the batch share the logarithm of the work.
        while True:
            work = self.random.uniform(self.least + 4, self.most * 1.35)
            shares = self.random.dirichlet([self.pick(2, 12)] * self.pick(3, 3, 4))
            m, k, n, *batch = (self.side(work * share) for share in shares)
            if math.prod(batch) * max(m * k, k * n, m * n) <= 2**self.most:
                break
        layouts = [self.pick("dense", "dense", "transposed") for _ in range(2)]
        a, b = (*batch, m, k), (*self.pick(batch, batch, []), k, n)
        return Case("matmul", [self.view(a, dtype, layouts[0]), self.view(b, dtype, layouts[1])])

    def layer(self) -> Case:
        dtype = self.product_type()
        rows = self.side(self.random.uniform(0, 12))
        k, n = (self.side(self.random.uniform(7, self.most / 2 - 0.5)) for _ in range(2))
        operands = [self.view(shape, dtype, "dense") for shape in [(rows, k), (k, n), (n,)]]
        activation = self.pick("relu", "gelu" if self.gpu else "tanh")
        return Case("layer", operands, {"activation": activation})

    def case(self) -> Case:
        families: list[Callable[[], Case]] = [
            *[self.binary, self.reduction, self.matmul] * 3,
            *[self.unary, self.copy, self.softmax, self.sort, self.take, self.layer] * 2,
            *[self.where, self.fused, self.cumsum, self.scatter, self.select, self.concatenate],
        ]
        return self.pick(*families)()
