"""Every element-wise function, in every type, at its edge cases."""

import math

import numpy as np
import pytest
from cases import DTYPES, LONG, assert_matches, edge_values, is_float, random_values
from runner import StokerError


def each(function):
    """A function of Python floats, for arrays, with the result type of NumPy's own."""
    return lambda x: np.vectorize(function, [float])(x.astype(float)).astype(np.sin(x).dtype)


def sigmoid(x):
    return 1 / (1 + math.exp(-x)) if x > 0 else math.exp(x) / (1 + math.exp(x))


def gelu(x):
    return -0.0 if x < -100 else 0.5 * x * math.erfc(-x * math.sqrt(0.5))


# The ulps that each may be off in float32 and float64, and its reference if NumPy has none by that
# name. The ulps are OpenCL's bounds. A 16-bit float is rounded from float32, so it may be off by 1.
FUNCTIONS = {
    "add": (0,),
    "subtract": (0,),
    "multiply": (0,),
    "divide": (2.5,),
    "floor_divide": (3,),
    "remainder": (0,),
    "pow": (16,),
    "negative": (0,),
    "positive": (0,),
    "real": (0,),
    "conj": (0,),
    "abs": (0,),
    "sign": (0,),
    "square": (0,),
    "reciprocal": (2.5,),
    "maximum": (0,),
    "minimum": (0,),
    "clip": (0,),
    "where": (0,),
    "ceil": (0,),
    "floor": (0,),
    "trunc": (0,),
    "round": (0, lambda x: x if x.dtype == bool else np.rint(x) if is_float(x.dtype) else x),
    "rint": (0,),
    "fabs": (0,),
    "sqrt": (3,),
    "rsqrt": (2, lambda x: np.reciprocal(np.sqrt(x))),
    "cbrt": (2,),
    "exp": (3,),
    "exp2": (3,),
    "expm1": (3,),
    "log": (3,),
    "log2": (3,),
    "log10": (3,),
    "log1p": (2,),
    "sin": (4,),
    "cos": (4,),
    "tan": (5,),
    "asin": (4,),
    "acos": (4,),
    "atan": (5,),
    "sinh": (4,),
    "cosh": (4,),
    "tanh": (5,),
    "asinh": (4,),
    "acosh": (4,),
    "atanh": (5,),
    "erf": (16, each(math.erf)),
    "atan2": (6,),
    "hypot": (4,),
    "copysign": (0,),
    "nextafter": (0,),
    "logaddexp": (4,),
    "sigmoid": (6, each(sigmoid)),
    "gelu": (18, each(gelu)),
    "relu": (0, lambda x: np.where(x <= 0, np.zeros_like(x), x)),
    "equal": (0,),
    "not_equal": (0,),
    "less": (0,),
    "less_equal": (0,),
    "greater": (0,),
    "greater_equal": (0,),
    "isnan": (0,),
    "isinf": (0,),
    "isfinite": (0,),
    "signbit": (0,),
    "logical_and": (0,),
    "logical_or": (0,),
    "logical_xor": (0,),
    "logical_not": (0,),
    "bitwise_and": (0,),
    "bitwise_or": (0,),
    "bitwise_xor": (0,),
    "bitwise_invert": (0,),
    "bitwise_left_shift": (0,),
    "bitwise_right_shift": (0,),
}

# Where a result is ill-conditioned, its ulps are those of this size.
SCALES = {
    "logaddexp": lambda result, x, y: np.maximum(x, y),
    "gelu": lambda result, x: result * (1 + np.minimum(x, 0) ** 2 / 8),
}
# Which of two zeros these give depends on NumPy's build.
EITHER_ZERO = {"maximum", "minimum", "clip"}
# For these, NumPy's and ml_dtypes' 16-bit code disagrees with float32's, which Stoker follows.
EITHER_HALF_ZERO = {"nextafter", "sign"}


def reference(name):
    return FUNCTIONS[name][1] if len(FUNCTIONS[name]) > 1 else getattr(np, name)


def arity(name):
    return 3 if name in ("clip", "where") else getattr(reference(name), "nin", 1)


def numpy_result(name, *operands):
    """NumPy's answer, and for integers Stoker's own where NumPy leaves it to the CPU."""
    x = operands[0]
    if name == "reciprocal" and not is_float(x.dtype):
        return np.where(x == 0, 0, np.reciprocal(x))
    result = reference(name)(*operands)
    # ml_dtypes has no clip of its own, so NumPy widens it.
    return result.astype(x.dtype) if name == "clip" and x.dtype.name == "bfloat16" else result


def check(name, got, *operands):
    expected = numpy_result(name, *operands)
    ulps, exact, scale = FUNCTIONS[name][0], None, None
    if ulps and is_float(expected.dtype):
        wide = [np.asarray(x).astype(expected.dtype).astype(float) for x in operands]
        if expected.dtype.itemsize == 2:
            ulps = 1
        if name != "floor_divide":
            exact = reference(name)(*(x.astype(np.longdouble) for x in wide))
        if name in SCALES:
            scale = SCALES[name](exact, *wide)
    zeros = name not in EITHER_ZERO and not (name in EITHER_HALF_ZERO and got.itemsize == 2)
    assert_matches(got, expected, ulps, exact=exact, scale=scale, zeros=zeros, inputs=operands)


def hard_operands(random, *dtypes):
    """Every combination of edge values, and then random ones of many sizes."""
    edges = np.meshgrid(*map(edge_values, dtypes))
    operands = []
    for edge, dtype in zip(edges, dtypes, strict=True):
        values = random_values(random, (2, 2001), dtype)
        if is_float(dtype):
            values[1] = values[1] * 2.0 ** random.integers(-40, 40, 2001)
        operands.append(np.concatenate([edge.ravel(), values.ravel()]))
    return operands


def numpy_takes(name, operands):
    try:
        numpy_result(name, *(x[:1] if np.ndim(x) else x for x in operands))
    except TypeError:
        return False
    return True


def check_all(stoker, calls, operands):
    """Each call is a name and the numbers of its operands. One kernel makes all that NumPy can."""
    taken = []
    for name, *inputs in calls:
        if numpy_takes(name, [operands[index] for index in inputs]):
            taken.append((name, *inputs))
        else:
            with pytest.raises(StokerError, match=f"{name}: it does not take"):
                stoker.apply(name, *(operands[index] for index in inputs))
    failures = []
    for (name, *inputs), got in zip(taken, stoker.fuse(taken, *operands), strict=True):
        given = [operands[index] for index in inputs]
        try:
            check(name, got, *given)
        except AssertionError as error:
            failures.append(f"{name} of {[getattr(x, 'dtype', x) for x in given]}: {error}")
    assert not failures, "\n".join(failures)


def test_every_function_has_a_row_here(stoker):
    assert set(stoker.names(elementwise=True)) == {*FUNCTIONS, "astype"}


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_functions(stoker, random, dtype):
    names = list(FUNCTIONS)
    if not is_float(dtype) and not LONG:
        # These only convert an integer and run the float's code, so one stands for them all.
        x = np.ones(1, dtype)
        floating = [
            n for n in names if FUNCTIONS[n][0] and is_float(reference(n)(*[x] * arity(n)).dtype)
        ]
        names = [name for name in names if name not in floating or name in ("divide", "sqrt")]
    calls = [(name, *range(arity(name))) for name in names]
    operands = hard_operands(random, dtype, dtype, dtype)
    if dtype.kind == "i":
        operands.append(operands[1] & np.iinfo(dtype).max)
        calls[calls.index(("pow", 0, 1))] = ("pow", 0, 3)
    check_all(stoker, calls, operands)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_promotion(stoker, random, dtype):
    operands = [np.resize(edge_values(dtype), 29 * 31)]
    operands += [np.resize(np.repeat(edge_values(other), 29), 29 * 31) for other in DTYPES]
    names = ["add", "less", "equal", "copysign"] + LONG * ["divide", "floor_divide", "bitwise_or"]
    calls = [(name, 0, other + 1) for name in names for other in range(len(DTYPES))]
    check_all(stoker, calls, operands)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_scalars_are_weak(stoker, random, dtype):
    operands = [*hard_operands(random, dtype), True, 3, 0.1, -1, 300, 2**63, -(2**63)]
    pairs = [pair for scalar in (1, 2, 3) for pair in [(0, scalar), (scalar, 0)]]
    calls = [(name, *pair) for name in ("subtract", "divide", "copysign") for pair in pairs]
    calls += [("where", 0, 0, 2), ("where", 0, 2, 3), ("pow", 0, 2)]
    if dtype.kind in "iu":
        calls += [(name, 0, scalar) for name in ("less", "equal") for scalar in range(4, 8)]
        calls += [("greater_equal", scalar, 0) for scalar in range(4, 8)] + [("clip", 0, 4, 5)]
    check_all(stoker, calls, operands)


@pytest.mark.parametrize(
    ("name", "dtype", "scalars", "message"),
    [
        ("add", "uint8", [-1], "-1 is out of the range of uint8"),
        ("multiply", "int8", [128], "128 is out of the range of int8"),
        ("add", "int64", [2**63], "9223372036854775808 is out of the range of int64"),
        ("clip", "uint8", [300, 400], "300 is out of the range of uint8"),
        ("pow", "int32", [-1], "negative power -1"),
    ],
)
def test_scalars_that_numpy_refuses(stoker, name, dtype, scalars, message):
    with pytest.raises(StokerError, match=message):
        stoker.apply(name, np.ones(3, dtype), *scalars)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_powers_over_the_whole_range(stoker, random, dtype):
    exact = random.uniform(-1, 1, 50_000) * np.finfo(dtype).maxexp
    y = np.rint(random.standard_normal(exact.size) * 2.0 ** random.integers(3, 14, exact.size)) / 4
    x = np.exp2(exact / y) * random.choice([-1, 1], exact.size)
    operands = x.astype(dtype), y.astype(dtype)
    check("pow", stoker.apply("pow", *operands), *operands)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_functions_where_they_are_hardest(stoker, random, dtype):
    count = 4000
    x = np.concatenate(
        [
            random.integers(0, 256, count * np.dtype(dtype).itemsize, np.uint8).view(dtype),
            random.integers(0, 2**17, count) * (np.pi / 2),
            1 + random.standard_normal(count) * 2.0 ** random.integers(-25, 0, count),
            random.uniform(-1.1, 1.1, count) * np.log(np.finfo(dtype).max),
            2.0 ** random.uniform(-30, 50, count),
        ]
    ).astype(dtype)
    names = [name for name, row in FUNCTIONS.items() if row[0] and len(row) == 1]
    check_all(stoker, [(name, 0) for name in names if arity(name) == 1], [x])


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint32"])
def test_quotients_beside_whole_numbers(stoker, random, dtype):
    info = np.iinfo(dtype)
    y = (2.0 ** random.uniform(0, info.bits - 1, 5000)).astype(dtype)
    x = random.integers(info.min, info.max, y.size, dtype) // y * y
    x -= random.integers(0, 2, y.size, dtype)
    check_all(stoker, [("floor_divide", 0, 1), ("remainder", 0, 1)], [x, y])


# A CPU stores these a line at a time, and the larger ones past its cache.
@pytest.mark.parametrize("size", [50_001, 9_000_001])
def test_long_runs_of_bytes(stoker, random, size):
    x = random.integers(-128, 128, size, np.int8)
    y = random.standard_normal(size, np.float32)
    negated, greater = stoker.fuse([("negative", 0), ("greater", 0, 1)], x, y)
    np.testing.assert_array_equal(negated, -x)
    np.testing.assert_array_equal(greater, x > y)
    np.testing.assert_array_equal(stoker.apply("isfinite", x), np.ones(size, bool), strict=True)
