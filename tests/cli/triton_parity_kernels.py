"""Kernels for test_triton_parity.py."""

import triton.language as tl

import triton


@triton.jit
def add(a, b, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(a + at, at < n) + tl.load(b + at, at < n), at < n)


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * columns + column
    row = tl.load(x + at, column < columns, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, weights / tl.sum(weights, 0), column < columns)


@triton.jit
def layer_norm(x, out, gain, bias, columns, epsilon, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    inside = column < columns
    at = tl.program_id(0) * columns + column
    row = tl.load(x + at, inside, other=0).to(tl.float32)
    centred = tl.where(inside, row - tl.sum(row, 0) / columns, 0)
    result = centred / tl.sqrt(tl.sum(centred * centred, 0) / columns + epsilon)
    result *= tl.load(gain + column, inside)
    if bias is not None:
        result += tl.load(bias + column, inside)
    tl.store(out + at, result, inside)


@triton.jit
def matmul(a, b, out, m, n, k, a_step, b_step, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, k, 64):
        inner = start + tl.arange(0, 64)
        left = tl.load(a + row * k + inner[None, :] * a_step, (row < m) & (inner[None, :] < k), 0)
        right = tl.load(
            b + inner[:, None] * n + column * b_step, (inner[:, None] < k) & (column < n), 0
        )
        total = tl.dot(left, right, total)
    tl.store(out + row * n + column, total, (row < m) & (column < n))


tuned_matmul = triton.autotune(
    [
        triton.Config({"ROWS": 32, "COLUMNS": 32}, num_warps=2),
        triton.Config({"ROWS": 128, "COLUMNS": 128}, num_warps=8),
    ],
    key=["m", "n", "k"],
)(matmul)


@triton.jit
def attention(q, k, v, out, length, scale, WIDTH: tl.constexpr):
    """Causal attention for 128 queries of one head, with the softmax taken as the keys go by."""
    head = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)[None, :]
    query = tl.program_id(0) * 128 + tl.arange(0, 128)
    queries = tl.load(q + head + query[:, None] * WIDTH)
    highest = tl.full((128,), -float("inf"), tl.float32)
    weight_sum = tl.zeros((128,), tl.float32)
    total = tl.zeros((128, WIDTH), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * 128, 64):
        key = start + tl.arange(0, 64)
        scores = tl.dot(queries, tl.trans(tl.load(k + head + key[:, None] * WIDTH))) * scale
        scores = tl.where(key[None, :] <= query[:, None], scores, -float("inf"))
        new_highest = tl.maximum(highest, tl.max(scores, 1))
        fade = tl.exp(highest - new_highest)
        weights = tl.exp(scores - new_highest[:, None])
        weight_sum = weight_sum * fade + tl.sum(weights, 1)
        values = tl.load(v + head + key[:, None] * WIDTH)
        total = tl.dot(weights.to(tl.float16), values, total * fade[:, None])
        highest = new_highest
    tl.store(out + head + query[:, None] * WIDTH, total / weight_sum[:, None])


@triton.jit
def host_tma_matmul(a, b, out, k):
    row, column = tl.program_id(0) * 128, tl.program_id(1) * 128
    total = tl.zeros((128, 128), tl.float32)
    for inner in range(0, k, 64):
        total = tl.dot(a.load([row, inner]), b.load([inner, column]), total)
    out.store([row, column], total.to(tl.float16))


@triton.jit
def device_tma_matmul(a, b, out, m, n, k):
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [128, 64])
    right = tl.make_tensor_descriptor(b, [k, n], [n, 1], [64, 128])
    result = tl.make_tensor_descriptor(out, [m, n], [n, 1], [128, 128])
    host_tma_matmul(left, right, result, k)
