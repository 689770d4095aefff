"""take, selection, cumsum, scatter_add, concatenate and sorting.

Float sums are measured from a more precise answer, in ulps of the sum of the terms' magnitudes.
"""

import numpy as np
import pytest
from cases import (
    DTYPES,
    INTEGERS,
    LONG,
    assert_matches,
    edge_values,
    is_float,
    precise,
    random_shape,
    random_values,
    random_view,
)
from runner import StokerError

SUM_ULPS = 16
# Kernels that only move elements depend on nothing but their size.
MOVED = DTYPES if LONG else [np.dtype(t) for t in (bool, np.float16, np.int32, np.float64)]
SORTED = DTYPES if LONG else [np.dtype(t) for t in (np.int8, np.float16, np.float32, np.int64)]


def assert_same_bits(got, expected):
    bits = f"u{got.itemsize}"
    assert got.dtype == expected.dtype
    assert_matches(got.view(bits), np.asarray(expected, order="C").view(bits))


def random_operand(random, dtype, most=2000):
    """A view with at least one axis, and one of its axes."""
    shape = random_shape(random, int(random.integers(1, 5)), most)
    axis = int(random.integers(-len(shape), len(shape)))
    return random_view(random, random_values(random, shape, dtype)), axis


def random_indices(random, shape, size, dtype=np.int64):
    info = np.iinfo(dtype)
    return np.asarray(random.integers(max(-size, info.min), min(size, info.max), shape, dtype))


@pytest.mark.parametrize("dtype", MOVED, ids=str)
def test_take(stoker, random, dtype):
    for _ in range(4 if LONG else 1):
        x, axis = random_operand(random, dtype)
        shape = random_shape(random, int(random.integers(3)), 60)
        index_type = INTEGERS[random.integers(len(INTEGERS))]
        indices = random_view(random, random_indices(random, shape, x.shape[axis], index_type))
        expected = np.take(x, indices.astype(np.int64), axis)
        assert_same_bits(stoker.apply("take", x, indices, axis=axis), expected)
    indices = random_indices(random, 40_000, x.size)
    assert_same_bits(stoker.apply("take", x, indices), np.take(x, indices))


def test_take_whole_rows(stoker, random):
    x, rows = random_values(random, (50, 1200), np.float32), random_indices(random, 70, 50)
    assert_same_bits(stoker.apply("take", x, rows, axis=0), x[rows])


@pytest.mark.parametrize("length", [2, 3, 7, 8, 13, 37, 200])
def test_take_short_rows_and_few_columns(stoker, random, length):
    x = random_values(random, (9001, length + 1), np.uint8)[:, 1:]
    rows, columns = random_indices(random, 9500, 9001), random_indices(random, 3, length)
    assert_same_bits(stoker.apply("take", x, rows, axis=0), x[rows])
    assert_same_bits(stoker.apply("take", x, columns, axis=1), x[:, columns])
    stack, rows = x[1:].reshape(30, 300, length)[:, 7:], random_indices(random, 170, 293)
    assert_same_bits(stoker.apply("take", stack, rows, axis=1), stack[:, rows])
    assert_same_bits(stoker.apply("take", stack, columns, axis=2), stack[..., columns])


@pytest.mark.parametrize("dtype", MOVED, ids=str)
def test_selection(stoker, random, dtype):
    for size, share in [(0, 1), (1, 1), (5000, 0), (70_001, 1), (70_001, 0.5), (200_000, 1e-4)]:
        x, mask = random_values(random, size, dtype), random.random(size) < share
        assert_same_bits(stoker.apply("extract", mask, x), x[mask])
        assert_matches(stoker.apply("flatnonzero", mask), np.flatnonzero(mask))
    if LONG or dtype == np.float16:
        x, axis = random_operand(random, dtype)
        x[random.random(x.shape) < 0.5] = 0
        assert_matches(stoker.apply("nonzero", x), np.array(np.nonzero(x)))
        mask = random.random(x.shape[axis]) < 0.5
        assert_same_bits(stoker.apply("compress", mask, x, axis=axis), np.compress(mask, x, axis))


def check_cumsum(stoker, x, axis=None):
    got = stoker.apply("cumsum", x, axis=axis)
    if not is_float(x.dtype):
        return assert_matches(got, np.cumsum(x, axis))
    exact, scale = (np.cumsum(values, axis) for values in (precise(x), np.abs(precise(x))))
    ulps = 1 if x.itemsize == 2 else SUM_ULPS
    expected = exact.astype(np.float64).astype(x.dtype)
    return assert_matches(got, expected, ulps, exact=exact, scale=scale)


@pytest.mark.parametrize("dtype", DTYPES if LONG else [*DTYPES[::3], np.dtype("f4")], ids=str)
def test_cumsum(stoker, random, dtype):
    for size in (0, 300, 4096, 20_001):
        check_cumsum(stoker, random_values(random, size, dtype))
    if LONG or dtype == np.float32:
        check_cumsum(stoker, *random_operand(random, dtype))
        for shape in [(3, 5000, 7), (2, 9, 1100), (700, 5, 1), (3, 9000, 1)]:
            check_cumsum(stoker, random_values(random, shape, dtype), 1)


def check_scatter_add(stoker, x, indices, values, axis=0):
    def added(target, terms):
        np.add.at(target, (slice(None),) * (axis % x.ndim) + (indices,), terms)
        return target

    got = stoker.apply("scatter_add", x, indices, values, axis=axis)
    if not is_float(x.dtype):
        return assert_matches(got, added(x.copy(), values))
    terms = precise(np.asarray(values))
    exact, scale = added(precise(x), terms), added(np.abs(precise(x)), np.abs(terms))
    expected = exact.astype(np.float64).astype(x.dtype)
    return assert_matches(got, expected, SUM_ULPS, exact=exact, scale=scale)


@pytest.mark.parametrize("dtype", DTYPES if LONG else DTYPES[3::6], ids=str)
def test_scatter_add(stoker, random, dtype):
    for size, count in [(5, 0), (5, 20), (3, 100), (300, 5000), (70_000, 40_000)]:
        x, values = random_values(random, size, dtype), random_values(random, count, dtype)
        check_scatter_add(stoker, x, random_indices(random, count, size), values)
    x, axis = random_operand(random, dtype)
    indices = random_indices(random, (4, 11), x.shape[axis])
    values = random_values(random, np.take(x, indices, axis).shape, dtype)
    check_scatter_add(stoker, x, indices, random_view(random, values), axis)
    check_scatter_add(stoker, x, indices, True, axis)


@pytest.mark.parametrize("index", [5, -6, -(2**63), 2**64 - 1])
def test_index_out_of_range(stoker, index):
    x = np.arange(5, dtype=np.int32)
    indices = np.array([1, index, 2] * 20, np.int64 if index < 2**63 else np.uint64)
    for name, *values in [("take",), ("scatter_add", 1)]:
        with pytest.raises(StokerError, match=f"{name}: the index {index} is .* of size 5"):
            stoker.apply(name, x, indices, *values)


def test_indices_are_checked_for_an_empty_result(stoker):
    x = np.zeros((2, 3, 0), np.int32)
    for name, *values in [("take",), ("scatter_add", 1)]:
        assert stoker.apply(name, x, np.array([2, -3]), *values, axis=1).size == 0
        with pytest.raises(StokerError, match=f"{name}: the index 7 is .* axis 1 of size 3"):
            stoker.apply(name, x, np.array([0, 7]), *values, axis=1)


def test_a_0d_array_counts_as_one_element(stoker):
    x, indices, mask = np.array(3, np.int32), np.array([0, -1]), np.array([True])
    assert_matches(stoker.apply("take", x, indices, axis=0), np.take(x, indices, 0))
    assert_matches(stoker.apply("compress", mask, x, axis=0), np.compress(mask, x, 0))
    assert_matches(stoker.apply("argsort", x), np.argsort(x))


def test_a_mask_may_be_false_past_the_axis(stoker):
    mask = np.array([1, 0, 1, 0, 0], bool)
    for x in (np.arange(3, dtype=np.int32), np.arange(6, dtype=np.int32).reshape(3, 2)):
        assert_matches(stoker.apply("compress", mask, x, axis=0), np.compress(mask, x, 0))
        with pytest.raises(StokerError, match=r"compress: .*\(5,\) is true past .* 3 elements"):
            stoker.apply("compress", ~mask, x, axis=0)


@pytest.mark.parametrize("dtype", MOVED if LONG else MOVED[2:3], ids=str)
def test_concatenate(stoker, random, dtype):
    x, axis = random_operand(random, dtype)
    parts = [x, np.take(x, [], axis), np.take(x, [0, 0], axis)]
    assert_same_bits(stoker.apply("concatenate", *parts, axis=axis), np.concatenate(parts, axis))


def test_concatenate_promotes(stoker, random):
    parts = [random_values(random, 5, dtype) for dtype in (np.int8, np.uint8)]
    assert_same_bits(stoker.apply("concatenate", *parts), np.concatenate(parts))


def check_sort(stoker, x, axis=-1):
    keys = x.astype(np.float32) if x.dtype.name == "bfloat16" else x
    order = np.argsort(keys, axis, stable=True)
    assert_matches(stoker.apply("argsort", x, axis=axis), order)
    assert_same_bits(stoker.apply("sort", x, axis=axis), np.take_along_axis(x, order, axis))


@pytest.mark.parametrize("dtype", SORTED, ids=str)
def test_sort(stoker, random, dtype):
    for size in (4097, 270_000 if dtype.itemsize == 2 else 70_000):
        edges = random.choice(edge_values(dtype), size // 3)
        x = np.concatenate([edges, random_values(random, size - edges.size, dtype)])
        check_sort(stoker, random.permutation(x))
    if LONG or dtype == np.float32:
        for length in [*range(260), 1023, 1024, 1025, 2048, 2049, 4096, 8193, 12289]:
            check_sort(stoker, random.choice(edge_values(dtype), (3, length)))
        check_sort(stoker, random_values(random, (301, 100), dtype))
        check_sort(stoker, *random_operand(random, dtype))
        check_sort(stoker, random_values(random, (5000, 3), dtype), 0)


@pytest.mark.parametrize("dtype", SORTED, ids=str)
def test_sort_many_short_rows(stoker, random, dtype):
    for length in [*range(1, 20), 31, 33, 64, 100, 256, 257, 1001]:
        x = random_values(random, (35, length), dtype)
        x[::3] = random.choice(edge_values(dtype), (12, length))
        check_sort(stoker, x)


def test_sort_patterns(stoker, random):
    ramp = np.arange(600_000, dtype=np.float32)
    for x in (ramp, ramp[::-1], ramp * 0, ramp % 2, ramp % 37_500, np.abs(ramp - 300_000)):
        check_sort(stoker, x)
    for length in (65_535, 65_536):  # One digit's count fills 16 bits, and then would not fit.
        check_sort(stoker, np.full(length, -3, np.int8))
    check_sort(stoker, random_values(random, (3, 300_000), np.float32))
    check_sort(stoker, random_values(random, 1_200_000, np.float32))


def test_cumsum_of_many_short_rows(stoker, random):
    for shape in [(5000, 1), (700, 7), (90, 160), (9, 161), (5, 700)]:
        x = random.integers(-99, 99, shape)
        assert_matches(stoker.apply("cumsum", x, axis=1), np.cumsum(x, 1))


def test_concatenate_of_many_small_views(stoker, random):
    for shape in [(30, 7), (3, 4, 5, 6)]:
        parts = [random_view(random, random_values(random, shape, np.int16)) for _ in range(17)]
        parts[5] = parts[5][:, :0]
        assert_matches(stoker.apply("concatenate", *parts, axis=1), np.concatenate(parts, 1))
