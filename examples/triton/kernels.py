# mypy: ignore-errors
"""Add, softmax and matmul in Triton, and their export. It needs no GPU:

python kernels.py FOLDER sm_90
"""

import sys

import triton.language as tl
from stoker.triton import Bundle, Pointer

import triton


@triton.jit
def add_kernel(a, b, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n
    tl.store(out + at, tl.load(a + at, inside) + tl.load(b + at, inside), inside)


@triton.jit
def softmax_kernel(x, out, rows, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * columns + column
    row = tl.load(x + at, column < columns, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, weights / tl.sum(weights, 0), column < columns)


SMALL_TILES = triton.Config({"TILE": 16}, num_warps=2, num_stages=1)
LARGE_TILES = triton.Config({"TILE": 32}, num_warps=8, num_stages=1)


@triton.autotune([SMALL_TILES, LARGE_TILES], key=["m", "n", "k"])
@triton.jit
def matmul_kernel(a, b, out, m, n, k, b_row_step, b_column_step, TILE: tl.constexpr):
    row = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    column = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, 16):
        inner = start + tl.arange(0, 16)
        left = tl.load(a + row * k + inner[None, :], (row < m) & (inner[None, :] < k), other=0)
        right = tl.load(
            b + inner[:, None] * b_row_step + column * b_column_step,
            (inner[:, None] < k) & (column < n),
            other=0,
        )
        total += tl.dot(left, right, input_precision="ieee")
    tl.store(out + row * n + column, total, (row < m) & (column < n))


def export(bundle, target):
    x = Pointer("float32")  # With a GPU, pass real tensors.
    bundle.add(add_kernel, [x, x, x, 4096], {"BLOCK": 256}, grid="cdiv(n, BLOCK)", target=target)
    for block, where in [(128, "columns <= BLOCK"), (1024, "128 < columns <= BLOCK")]:
        arguments = [x, x, 64, block, block]
        bundle.add(softmax_kernel, arguments, grid="rows", where=where, target=target)
    # With a GPU, launch the kernel first and leave the choice to its autotuner.
    for size, config in [(32, SMALL_TILES), (96, LARGE_TILES)]:
        arguments = [x, x, x, size, size, size, size, 1]
        grid = "cdiv(m, TILE), cdiv(n, TILE)"
        bundle.add(matmul_kernel, arguments, grid=grid, target=target, config=config)


if __name__ == "__main__":
    kernels = Bundle()
    for name in sys.argv[2:] or [None]:
        export(kernels, name)
    kernels.save(sys.argv[1])
