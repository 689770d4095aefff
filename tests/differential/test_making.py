"""The functions that make arrays."""

import numpy as np
import pytest
from cases import (
    DTYPES,
    FLOATS,
    LONG,
    assert_matches,
    edge_values,
    finfo,
    random_values,
    random_view,
)
from runner import StokerError


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_constants(stoker, dtype):
    for shape in [(), (0, 3), (3, 50)]:
        assert_matches(stoker.apply("zeros", shape=shape, dtype=dtype), np.zeros(shape, dtype))
        assert_matches(stoker.apply("ones", shape=shape, dtype=dtype), np.ones(shape, dtype))
    for value in [*edge_values(dtype).tolist(), 2.7]:
        got = stoker.apply("full", value, shape=(19,), dtype=dtype)
        assert_matches(got, np.full(19, value, dtype), zeros=True)


@pytest.mark.parametrize("dtype", DTYPES if LONG else [np.dtype("int16")], ids=str)
def test_eye_and_fill(stoker, random, dtype):
    for sizes in [(0,), (4,), (3, 5), (5, 3, -1), (3, 5, 4), (3, 5, 5), (4, 4, -9)]:
        assert_matches(stoker.apply("eye", *sizes, dtype=dtype), np.eye(*sizes, dtype=dtype))
    out = random_view(random, random_values(random, (6, 9), dtype))
    assert_matches(stoker.apply("eye", 6, 9, 2, out=out), np.eye(6, 9, 2, dtype))
    assert_matches(stoker.apply("fill", out, 7, out=out), np.full((6, 9), 7, dtype))
    assert_matches(stoker.apply("clear", out, out=out), np.zeros((6, 9), dtype))


@pytest.mark.parametrize(
    ("bounds", "dtype"),
    [
        *[((3, 120, 2), dtype) for dtype in (DTYPES[1:] if LONG else ["uint8", "float16"])],
        ((70_001,), None),
        ((5, -60, -7), None),
        ((5, 5), None),
        ((5, 0), None),
        ((2**62 + 1, 2**62 + 9, 3), None),
        ((100, 0, -30), "uint8"),
        ((1, 1.3, 0.1), None),
        ((-2.5, 700, 0.37), None),
        ((-2.5, 700, 0.37), "float32"),
        ((0, 1, np.inf), None),
        ((-0.0, 2), None),
        ((-1, 2, 1 + 1e-8), "float32"),
        ((-3e38, 3.1e38, 6e38), "float32"),
    ],
    ids=str,
)
def test_arange(stoker, bounds, dtype):
    got = stoker.apply("arange", *bounds, dtype=dtype)
    assert_matches(got, np.arange(*bounds, dtype=dtype), zeros=True)


def philox(counter, key):
    """Philox4x32-10 for arrays of words."""
    a, b, c, d = np.broadcast_arrays(*(np.asarray(word, np.uint64) for word in counter))
    for step in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a = (second >> 32) ^ b ^ ((key[0] + step * 0x9E3779B9) % 2**32)
        c = (first >> 32) ^ d ^ ((key[1] + step * 0xBB67AE85) % 2**32)
        b, d = second % 2**32, first % 2**32
    return np.array([a, b, c, d])


def test_the_reference_is_philox():
    """A known answer from the generator's authors."""
    got = philox([0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344], [0xA4093822, 0x299F31D0])
    assert got.tolist() == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]


def fractions(blocks, seed, kind, bits):
    """Uniform values by row, block and column, as docs/arrays.md describes them."""
    counters = np.arange(blocks * 16).reshape(blocks, 16)
    high, low = (philox([counters, 0, part, kind], [seed % 2**32, seed >> 32]) for part in (0, 1))
    return ((high << 32 | low) >> (64 - bits)) * 2.0**-bits


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_random_numbers_are_the_same_everywhere(stoker, dtype):
    seed, size, blocks = 2**63 + 12345, 63_963, 1000

    def in_order(rows):
        return np.moveaxis(rows, 0, 1).ravel()[:size]

    expected = in_order(fractions(blocks, seed, 1, finfo(dtype).nmant + 1)).astype(dtype)
    assert_matches(stoker.apply("uniform", shape=(size,), seed=seed, dtype=dtype), expected)

    rows = fractions(blocks, seed, 2, 53 if dtype == np.float64 else 24).astype(np.longdouble)
    radius = np.repeat(np.sqrt(-2 * np.log(1 - rows[::2])), 2, axis=0)
    angle = 8 * np.arctan(np.longdouble(1)) * rows[1::2]
    exact = in_order(radius * np.stack([np.cos(angle), np.sin(angle)], 1).reshape(rows.shape))
    got = stoker.apply("normal", shape=(size,), seed=seed, dtype=dtype)
    ulps = 1 if dtype.itemsize == 2 else 10
    scale = in_order(radius) / 256
    assert_matches(got, exact.astype(float).astype(dtype), ulps, exact=exact, scale=scale)
    assert abs(exact.mean()) < 0.02 and abs(exact.std() - 1) < 0.02


def test_random_numbers_fill_a_view_in_c_order(stoker):
    out = np.zeros((50, 9), np.float32)[::-1, 1:].T
    expected = stoker.apply("uniform", shape=(400,), seed=3, dtype="float32").reshape(8, 50)
    assert_matches(stoker.apply("uniform", seed=3, out=out), expected)


@pytest.mark.parametrize(
    ("name", "operands", "attributes", "message"),
    [
        ("zeros", [], {}, "needs a shape"),
        ("full", [0], {"shape": (2**40, 2**40)}, "more than 2.63 bytes"),
        ("full", [256], {"shape": (1,), "dtype": "uint8"}, "256 is out of the range of uint8"),
        ("full", [np.nan], {"shape": (1,), "dtype": "int32"}, "nan is out of the range"),
        ("arange", [0, 1, 0], {}, "steps of 0"),
        ("arange", [np.nan], {}, "nan"),
        ("arange", [300], {"dtype": "int8"}, "299 is out of the range of int8"),
        ("eye", [-1], {}, "negative"),
        ("eye", [2.5], {}, "2.5 is not"),
        ("normal", [], {"shape": (1,), "dtype": "int32"}, "floats, not int32"),
    ],
)
def test_bad_input(stoker, name, operands, attributes, message):
    with pytest.raises(StokerError, match=f"{name}: .*{message}"):
        stoker.apply(name, *operands, **attributes)
