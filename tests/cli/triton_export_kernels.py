"""Kernels for test_triton_export.py."""

import triton.language as tl

import triton


@triton.jit
def fill(out, bias, layout, value, MODE: tl.constexpr, BLOCK: tl.constexpr = 64):
    at = tl.arange(0, BLOCK)
    tl.store(out + at * layout[1], value, at < layout[0])


@triton.heuristics({"BLOCK": lambda arguments: triton.next_power_of_2(arguments["n"])})
@triton.jit
def sized(out, n, BLOCK: tl.constexpr):
    tl.store(out + tl.arange(0, BLOCK), 0, tl.arange(0, BLOCK) < n)


def another_sized():
    @triton.jit
    def sized(out):
        tl.store(out, 1)

    return sized


@triton.autotune([triton.Config({"BLOCK": 32}), triton.Config({"BLOCK": 128})], key=["n"])
@triton.jit
def tuned(out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, 0, at < n)


@triton.heuristics({"BLOCK": lambda arguments: arguments["out"].shape[0]})
@triton.jit
def shaped(out, n, BLOCK: tl.constexpr):
    tl.store(out + tl.arange(0, BLOCK), 0, tl.arange(0, BLOCK) < n)


@triton.jit
def scale(x, factor, n, BLOCK: tl.constexpr, EVEN: tl.constexpr = False):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = (at < n) | EVEN
    tl.store(x + at, tl.load(x + at, inside) * factor, inside)


@triton.jit
def zero_rows(out, rows, columns, BLOCK: tl.constexpr):
    row = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    column = tl.arange(0, BLOCK)[None, :]
    tl.store(out + row * columns + column, 0, (row < rows) & (column < columns))
