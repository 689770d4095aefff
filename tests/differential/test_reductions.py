"""Reductions and softmax.

Float sums are measured from a more precise answer, in ulps of the sum of the terms' magnitudes.
"""

import numpy as np
import pytest
from cases import (
    DTYPES,
    FLOATS,
    LONG,
    assert_matches,
    edge_values,
    finfo,
    is_float,
    precise,
    random_shape,
    random_values,
    random_view,
)
from runner import StokerError

SUM_ULPS = 4
VARIANCE_ULPS = 8
EXACT = ["min", "max", "argmin", "argmax", "any", "all", "count_nonzero"]
NAMES = ["sum", "prod", "mean", "var", "std", *EXACT]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def check(got, name, x, **attributes):
    """NumPy adds bfloat16 up in its own 8 bits, so each answer comes from wider values."""
    function = getattr(np, name)
    dtype = attributes.pop("dtype", None)
    if name in EXACT:
        wide = x.astype(np.float32) if x.dtype.name == "bfloat16" else x
        expected = np.asarray(function(wide, **attributes))
        return assert_matches(got, expected.astype(x.dtype) if name in ("min", "max") else expected)
    if dtype is None:
        dtype = x.dtype if is_float(x.dtype) else function(np.ones(1, x.dtype)).dtype
    if not is_float(dtype):
        return assert_matches(got, function(x, dtype=dtype, **attributes))

    wide = precise(x.astype(dtype))
    exact = np.asarray(function(wide, **attributes))
    expected = exact.astype(np.float64).astype(dtype)
    if name == "prod":
        return assert_matches(got, expected, x.size // max(got.size, 1), exact=exact)
    if name in ("var", "std"):
        return assert_matches(got, expected, VARIANCE_ULPS, exact=exact)
    scale = function(np.abs(wide), **attributes)
    return assert_matches(got, expected, SUM_ULPS, exact=exact, scale=scale)


def run(stoker, name, x, **attributes):
    check(stoker.apply(name, x, **attributes), name, x, **attributes)


def values_for(random, name, shape, dtype):
    x = random_values(random, shape, dtype)
    if name == "prod":
        # Products that neither overflow nor come to 0.
        return np.exp(x / 64).astype(dtype) if is_float(dtype) else x | np.ones(1, dtype)[0]
    return x


def types_for(name):
    """Each type of each reduction is a kernel. A short run gives each kind of type a turn."""
    if LONG or name == "sum":
        return DTYPES
    return DTYPES[NAMES.index(name) % 5 :: 5]


@pytest.mark.parametrize(
    ("name", "dtype"), [(name, dtype) for name in NAMES for dtype in types_for(name)], ids=str
)
def test_types(stoker, random, name, dtype):
    for length in (2, 17, 1000):
        run(stoker, name, values_for(random, name, length, dtype))
    edges = edge_values(dtype)
    if name in EXACT or (name in ("sum", "prod") and not is_float(dtype)):
        run(stoker, name, random.permutation(np.tile(edges, 3)))
        for value in edges:
            run(stoker, name, np.full(19, value, dtype))


@pytest.mark.parametrize("turn", range(120 if LONG else 12))
def test_random_axes_and_views(stoker, random, turn):
    name = NAMES[turn % len(NAMES)]
    dtype = DTYPES[random.integers(len(DTYPES))]
    shape = random_shape(random, most=2000 if name == "prod" else random.choice([2000, 400_000]))
    x = random_view(random, np.asarray(values_for(random, name, shape, dtype)))
    axes = tuple(int(axis) for axis in random.permutation(x.ndim)[: random.integers(x.ndim + 1)])
    if name.startswith("arg"):
        axes = axes[0] - x.ndim if axes else None
    run(stoker, name, x, axis=axes, keepdims=bool(random.integers(2)))


@pytest.mark.parametrize("name", ["var", "argmin", "all"])
def test_ways_through_a_matrix(stoker, random, name):
    """Long rows and long columns, each with one segment and with several."""
    for shape in [(3, 200_000), (40, 4400), (3000, 100)]:
        x = random.integers(-3000, 3000, shape).astype(np.float32)
        run(stoker, name, x, axis=0 if shape[0] > 3 else 1)


def test_first_of_equal_extremes_in_any_layout(stoker, random):
    x = random.integers(0, 50, (300, 700)).astype(np.int16).T[::-1]
    run(stoker, "argmax", x)


def test_attributes(stoker, random):
    x = random_values(random, 500, np.int32)
    run(stoker, "sum", x, dtype=np.int8)
    run(stoker, "mean", x, dtype=np.float32)
    for ddof in (1, 500, 600):
        run(stoker, "std", x.astype(np.float32), ddof=ddof)


@pytest.mark.parametrize("dtype", FLOATS if LONG else FLOATS[-2:], ids=str)
def test_only_the_result_of_a_product_overflows(stoker, dtype):
    info = finfo(dtype)
    least, top = float(info.smallest_subnormal), 2.0 ** (info.maxexp - 1)
    for factors, product in [
        (np.arange(1000), 0),
        (np.tile([8, 0.125], 150_000), 1),
        (np.repeat([least, top, 1 / (least * top), -3], [64, 64, 64, 1]), -3),
        ([top, top, least, 1 / top, 1 / top, 3], 3 * least),
        ([top, 1.5, 1], 1.5 * top),
        ([top, -2], -np.inf),
        ([least] * 99 + [-1], -0.0),
        ([least] * 99 + [np.inf], np.inf),
        ([0, 1, np.inf], np.nan),
    ]:
        got = stoker.apply("prod", np.array(factors, np.float64).astype(dtype))
        assert_matches(got, np.array(product, np.float64).astype(dtype), zeros=True)
    if LONG or dtype == np.float32:
        columns = np.repeat([8, 0.125], 3000 * 21).reshape(-1, 21).astype(dtype)
        assert_matches(stoker.apply("prod", columns, axis=0), np.ones(21, dtype))


def test_a_wider_output_sets_the_type(stoker):
    halves = np.resize(np.float16([0, 1000]), 70_000)
    for name, x, wide in [
        ("sum", halves, np.float32),
        ("var", halves, np.float32),
        ("mean", np.float32([2**24, 1]), np.float64),
        ("prod", np.full(4, 2**62), np.float64),
    ]:
        out = np.zeros((), wide)
        check(stoker.apply(name, x, out=out), name, x, dtype=wide)
    sums = stoker.apply("cumsum", np.ones(70_000, np.float16), out=np.zeros(70_000, np.float32))
    assert_matches(sums, np.arange(1, 70_001, dtype=np.float32))


def test_a_0d_array_takes_one_axis(stoker):
    x = np.array(3, np.float32)
    for axis in (0, -1):
        run(stoker, "sum", x, axis=axis)
        assert_matches(stoker.apply("cumsum", x, axis=axis), np.cumsum(x, axis))
    with pytest.raises(StokerError, match=r"sum: .*\(\) has no axis 1"):
        stoker.apply("sum", x, axis=1)


def test_empty(stoker):
    x = np.zeros((0, 3), np.float32)
    for name in ("sum", "mean", "all"):
        run(stoker, name, x, axis=0)
    run(stoker, "max", x, axis=1)
    with pytest.raises(StokerError, match=r"argmin: .*\(0, 3\) is empty"):
        stoker.apply("argmin", x, axis=0)


def test_fused(stoker, random):
    x, row = random_values(random, (70, 90), np.int32), random_values(random, 90, np.int8)
    product = ("multiply", ("subtract", 0, 1), 2)
    for axis in (0, None):
        [got] = stoker.fuse([("sum", product, {"axis": axis})], x, row, 3)
        check(got, "sum", (x - row) * 3, axis=axis)


@pytest.mark.parametrize("dtype", DTYPES if LONG else DTYPES[1::5], ids=str)
def test_contains(stoker, random, dtype):
    x = np.zeros(300_001, dtype)
    assert_matches(stoker.apply("contains", x, 1), False)
    for position in (0, random.integers(x.size), x.size - 1):
        x[position] = 1
        assert_matches(stoker.apply("contains", x, 1), True)
        assert_matches(stoker.apply("contains", x, 257), False)
        x[position] = 0


@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_softmax(stoker, random, name, dtype):
    cases = [(random_values(random, (5, 1000), dtype), -1)]
    if LONG or (dtype == np.float16 and name == "log_softmax"):
        cases += [(random_values(random, 100_001, dtype), 0)]
        cases += [(random_view(random, random_values(random, (7, 50, 30), dtype)), 0)]
    for x, axis in cases:
        x.flat[3] = -np.inf
        shifted = precise(x) - precise(x).max(axis, keepdims=True)
        exact = shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))
        got = stoker.apply(name, x, axis=axis)
        # The 16-bit floats are computed in float32, and rounded once.
        if name == "softmax":
            exact = np.exp(exact)
            ulps, scale = 1 if x.itemsize == 2 else 8 - np.fmax(shifted, -1000), None
        else:
            ulps, scale = 1 if x.itemsize == 2 else 8, 1
        assert_matches(got, exact.astype(np.float64).astype(dtype), ulps, exact=exact, scale=scale)


def test_a_variance_is_not_lost_beside_its_mean_or_first_element(stoker, random):
    far = (1e8 + 8 * random.integers(0, 2, 300_001)).astype(np.float32)
    outlier = random.standard_normal(300_001, np.float32)
    outlier[0] = 1e7
    for x in (far, outlier, np.full(300_001, 0.1, np.float32)):
        assert_matches(stoker.apply("var", x), np.var(x.astype(float)).astype(x.dtype), 1)


def test_a_float64_variance_has_no_wider_type_to_help_it(stoker, random):
    outlier = random.standard_normal(3_000_001)
    outlier[0] = 1e9
    for x in (1e9 + outlier[1:], outlier, np.sort(outlier[1:]), np.full(1000, 0.1)):
        # Without the shift, the reference itself would lose the digits.
        exact = np.var(precise(x) - np.median(x))
        assert_matches(stoker.apply("var", x), np.float64(exact), VARIANCE_ULPS, exact=exact)
    run(stoker, "var", 100 + outlier[1:].reshape(-1, 75), axis=0)


@pytest.mark.parametrize("name", ["sum", "argmax"])
def test_many_short_lines(stoker, random, name):
    x = random.integers(0, 50, (3, 3000, 40), np.int32)[..., 1:38]
    assert_matches(stoker.apply(name, x[0]), getattr(np, name)(x[0]))
    assert_matches(stoker.apply(name, x, axis=(1, 2)), getattr(np, name)(x.reshape(3, -1), axis=1))


@pytest.mark.parametrize("name", ["sum", "argmax"])
def test_a_few_long_rows_of_odd_length(stoker, random, name):
    x = random.integers(0, 50, (2, 3, 300_001), np.int16)
    assert_matches(stoker.apply(name, x, axis=1), getattr(np, name)(x, axis=1))
