from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def a():
    values = np.random.default_rng(1).normal(size=(5, 7)).astype(np.float32)
    np.save("a.npy", values)
    return values


def applied(stoker, *words):
    stoker("apply", *words, "-o", "out.npy")
    return np.load("out.npy")


def test_operations_match_numpy(stoker, a):
    np.save("b b.npy", a.T.astype(">f8"))  # Fortran order, big-endian.
    product = applied(stoker, "matmul", "a.npy", "b b.npy")
    np.testing.assert_allclose(product, a.astype(float) @ a.T.astype(float), rtol=1e-12)
    powers = np.exp(a.astype(float))
    softmax = applied(stoker, "softmax", "a.npy", "--axis", "-2")
    np.testing.assert_allclose(softmax, powers / powers.sum(axis=0), rtol=2e-6)


def test_matmul_takes_an_epilogue(stoker):
    x = np.arange(-6, 6, dtype=np.int8).reshape(3, 4) * 20
    np.save("x.npy", x)
    np.save("t.npy", applied(stoker, "transpose", "x.npy"))
    np.save("bias.npy", np.array([1, 2, 3], np.int8))
    options = ["--dtype", "int32", "--alpha", "-2", "--bias", "bias.npy"]
    expected = -2 * np.matmul(x, x.T, dtype=np.int32) + np.load("bias.npy")
    result = applied(stoker, "matmul", "x.npy", "t.npy", *options)
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("number", ["-2", "-1.5e-3", "-.5", "+3", "-inf"])
def test_numbers_are_weakly_typed(stoker, a, number):
    result = applied(stoker, "add", "a.npy", number)
    assert result.dtype == np.float32
    np.testing.assert_array_equal(result, a + np.float32(number))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("mod i.npy -3", lambda i: i % -3),
        ("subtract -0x10 i.npy", lambda i: -16 - i),
        ("greater i.npy -9223372036854775808", lambda i: i > -(2**63)),
        ("where i.npy true -1.5", lambda i: np.where(i, True, -1.5)),
        ("astype i.npy --dtype uint8", lambda i: i.astype(np.uint8)),
        ("arange 5 -5 -3", lambda i: np.arange(5, -5, -3)),
        ("eye 2 3 -1 --dtype bool", lambda i: np.eye(2, 3, -1, bool)),
        ("ones --shape 2x3", lambda i: np.ones((2, 3))),
    ],
)
def test_integers_and_attributes(stoker, line, expected):
    i = np.arange(-4, 5, dtype=np.int16)
    np.save("i.npy", i)
    np.testing.assert_array_equal(applied(stoker, *line.split()), expected(i), strict=True)


@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_arrays_with_no_axes_or_no_elements(stoker, shape):
    np.save("a.npy", np.ones(shape, np.float32))
    report = stoker.json("apply", "add", "-o", "a.npy", "--", "a.npy", "-3")
    assert report["output"] == {"path": "a.npy", "dtype": "float32", "shape": list(shape)}
    np.testing.assert_array_equal(np.load("a.npy"), np.full(shape, -2, np.float32), strict=True)


@pytest.mark.parametrize(
    ("line", "causes"),
    [
        ("plus a.npy 1", ["plus", "add"]),
        ("add a.npy", ["add", "2"]),
        ("add a.npy absent.npy", ["absent.npy", "No such file"]),
        ("add a.npy half.npy", ["half.npy", "truncated"]),
        ("add a.npy both.npz", ["both.npz", "archive"]),
        ("add a.npy complex.npy", ["complex numbers"]),
        ("add a.npy 1e999", ["1e999"]),
        ("exp a.npy --axis 0", ["exp", "no axis"]),
        ("astype a.npy", ["astype", "dtype"]),
        ("matmul a.npy a.npy", ["(5, 7)"]),
        ("softmax a.npy --axis 2", ["axis", "2"]),
        ("take a.npy at.npy --axis 0", ["index 9 is out of range"]),
    ],
)
def test_bad_input_leaves_the_output_alone(stoker, a, line, causes):
    Path("half.npy").write_bytes(Path("a.npy").read_bytes()[:-4])
    np.savez("both.npz", a, a)
    np.save("complex.npy", a * 1j)
    np.save("at.npy", [9])
    Path("out.npy").write_text("old")
    before = sorted(Path().iterdir())
    stoker.fails("apply", *line.split(), "-o", "out.npy", saying=causes)
    assert Path("out.npy").read_text() == "old"
    assert sorted(Path().iterdir()) == before


def test_an_unwritable_output_fails_first(stoker):
    stoker.fails("apply", "exp", "absent.npy", "-o", "no/out.npy", saying=["no/out.npy"])
