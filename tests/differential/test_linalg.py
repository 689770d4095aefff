"""Matmul and transposes."""

import math

import numpy as np
import pytest
from cases import (
    DTYPES,
    FLOATS,
    LONG,
    assert_matches,
    is_float,
    random_shape,
    random_values,
    random_view,
    ulp,
)
from runner import StokerError

ACTIVATIONS = {
    "none": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
}


def wide(values):
    return values.astype(np.float64).astype(np.longdouble)


def random_operands(random, dtype, m=None, n=None):
    """Views with batches that broadcast."""
    m, n = m or random.integers(9, 40), n or random.integers(9, 40)
    k = random.integers(1, 600)
    batch = random_shape(random, random.integers(0, 3), most=4)
    shapes = [
        (*(size if random.random() < 0.7 else 1 for size in batch), *matrix)
        for matrix in ((m, k), (k, n))
    ]
    return [random_view(random, random_values(random, shape, dtype)) for shape in shapes]


def assert_rounded(got, dtype, exact, magnitude, ulps):
    """Sums are within `ulps` of `magnitude` in their own type, and are then rounded once."""
    assert (got.dtype, got.shape) == (dtype, np.shape(exact))
    summed = np.float64 if dtype == np.float64 else np.float32
    allowed = ulps * ulp(magnitude, summed) + ulp(wide(got), dtype) / 2
    worst = np.max(np.abs(wide(got) - exact) / allowed, initial=0)
    assert worst <= 1


def sum_ulps(a):
    return max(math.sqrt(a.shape[-1]), 8)


def assert_product(got, a, b, dtype):
    if is_float(dtype):
        magnitude = np.abs(wide(a)) @ np.abs(wide(b))
        assert_rounded(got, dtype, wide(a) @ wide(b), magnitude, sum_ulps(a))
    else:
        assert_matches(got, np.matmul(a, b, dtype=dtype))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_matmul(stoker, random, dtype):
    for _ in range(10 if LONG else 1):
        a, b = random_operands(random, dtype)
        if dtype == np.dtype(bool):
            a &= random.random(a.shape) < 1 / a.shape[-1]
        assert_product(stoker.apply("matmul", a, b), a, b, dtype)


@pytest.mark.parametrize("dtype", DTYPES if LONG else ["int8", "float16", "float64"], ids=str)
def test_matmul_of_vectors(stoker, random, dtype):
    dtype = np.dtype(dtype)
    vector = random_view(random, random_values(random, 70, dtype))
    stack = random_values(random, (2, 70, 70), dtype)
    for a, b in ((stack, vector), (vector, stack), (vector, vector)):
        assert_product(stoker.apply("matmul", a, b), a, b, dtype)


@pytest.mark.parametrize(
    ("left", "right", "dtype"),
    [
        ("uint8", "int8", None),
        ("int32", "float32", None),
        ("bool", "bool", "int32"),
        ("int8", "int8", "int32"),
        ("uint8", "uint8", "int64"),
        ("int64", "int64", "int16"),
        ("int16", "int16", "float32"),
        ("float16", "float16", "float32"),
        ("float32", "float32", "float16"),
        ("float32", "float32", "float64"),
        ("float64", "float64", "float32"),
    ],
)
def test_matmul_of_mixed_types(stoker, random, left, right, dtype):
    a, b = random_values(random, (21, 530), left), random_values(random, (530, 35), right)
    result = np.matmul(a, b, dtype=dtype).dtype
    assert_product(stoker.apply("matmul", a, b, dtype=dtype), a, b, result)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_matmul_epilogue(stoker, random, dtype):
    names = list(ACTIVATIONS)
    for name in names if LONG else [names[FLOATS.index(dtype) - len(FLOATS) - 1]]:
        a, b = random_operands(random, dtype)
        product, magnitude = wide(a) @ wide(b), np.abs(wide(a)) @ np.abs(wide(b))
        out = random_view(random, random_values(random, product.shape, dtype))
        bias = random_view(random, random_values(random, product.shape[-1:], dtype))
        exact = ACTIVATIONS[name](product / 16 - 1.5 * wide(out) + wide(bias))
        magnitude = magnitude / 16 + 1.5 * np.abs(wide(out)) + np.abs(wide(bias))
        stoker.apply("matmul", a, b, out=out, alpha=1 / 16, beta=-1.5, bias=bias, activation=name)
        # No activation is steeper than 1.13, or less exact than OpenCL's 16 ulps for erfc.
        ulps = 1.13 * (sum_ulps(a) + 3) + 16
        assert_rounded(out, dtype, exact, np.maximum(magnitude, np.abs(exact)), ulps)


def test_matmul_wraps_before_it_converts_to_the_output(stoker, random):
    a = random_values(random, (20, 20), "int8")
    assert_matches(
        stoker.apply("matmul", a, a, out=np.zeros((20, 20), np.int32)),
        np.matmul(a, a, out=np.zeros((20, 20), np.int32)),
    )
    with pytest.raises(StokerError, match=r"int8.*uint8"):
        stoker.apply("matmul", a, a, dtype="uint8")


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_transpose(stoker, random, dtype):
    x = random_values(random, random.integers(65, 150, 2), dtype)
    assert_matches(stoker.apply("transpose", x), x.T)
    if not LONG and dtype not in FLOATS:
        return
    for _ in range(6 if LONG else 1):
        shape = random_shape(random, random.integers(2, 5), most=500_000)
        x = random_view(random, random_values(random, shape, dtype))
        axes = random.permutation(x.ndim).tolist()
        assert_matches(stoker.apply("transpose", x, axis=axes), x.transpose(axes))
        assert_matches(stoker.apply("matrix_transpose", x), np.matrix_transpose(x))


@pytest.mark.parametrize("dtype", ["uint8", "float16", "int32", "float64"])
def test_transpose_into_itself(stoker, random, dtype):
    side = random.integers(33, 200)
    whole = random_values(random, (side, side + 3), dtype)
    expected = whole.copy()
    expected[:, :side] = whole[:, :side].T
    stoker.apply("transpose", whole[:, :side], out=whole[:, :side])
    assert_matches(whole, expected)
