"""Arrays as a NumPy user writes them. tests/differential checks the operations' values."""

import copy
import pickle

import ml_dtypes
import numpy as np
import pytest
import stoker as sk
from numpy.testing import assert_allclose, assert_array_equal

TYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
TYPES += ["float16", ml_dtypes.bfloat16, "float32", "float64"]


def same(actual, expected):
    assert isinstance(actual, sk.Array)
    assert_array_equal(actual.numpy(), expected, strict=True)


def test_matmul_path_takes_what_matmul_does(host):
    a = sk.asarray(host)
    path = sk.matmul_path(a, a.T)
    assert path != "none"
    assert sk.matmul_path(a, sk.Prepared(a.T, "right"), precision="strict") != "none"
    assert sk.matmul_path(a, host.T, out=sk.empty((4, 4), "float32")) == path
    assert sk.matmul_path(a, a.T, alpha=0) == "none"
    with pytest.raises(TypeError, match="no keyword 'axis'"):
        sk.matmul_path(a, a.T, axis=0)


def test_add_softmax_and_matmul(host):
    a = sk.asarray(host)
    same(a + a, host + host)
    weights = np.exp(host.astype(float))
    assert_allclose(sk.softmax(a), weights / weights.sum(-1, keepdims=True), rtol=1e-6)
    assert_allclose(a @ a.T, host.astype(float) @ host.T, atol=1e-5)
    assert_allclose(a @ sk.Prepared(a.T, "right"), host.astype(float) @ host.T, atol=1e-5)
    fused = sk.matmul(a, a.T, alpha=2, bias=np.ones(4, np.float32), activation="relu")
    assert_allclose(fused, np.maximum(2 * host.astype(float) @ host.T + 1, 0), atol=1e-5)


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_goes_there_and_back(dtype):
    values = np.arange(6).reshape(2, 3).astype(dtype)
    a = sk.asarray(values)
    same(a, values)
    assert a.dtype == values.dtype == np.dtype(a.dtype)
    assert a.dtype == dtype and a.dtype != np.complex64
    assert (a.shape, a.ndim, a.size, a.nbytes, len(a)) == ((2, 3), 2, 6, values.nbytes, 2)


def test_host_data_of_any_layout_is_copied(host):
    packed = np.zeros(3, [("tag", "u1"), ("value", "f4")])
    packed["value"] = [1, 2, 3]
    unusual = [host.T, host[::-1, ::2], np.broadcast_to(host[0], (2, 6)), host[:0], host[1, 2]]
    for values in [*unusual, host.astype(">f4"), packed["value"]]:
        same(sk.asarray(values), np.asarray(values, np.float32))
    same(sk.asarray([[1, 2], [3, 4]]), np.array([[1, 2], [3, 4]]))
    same(sk.asarray([2**63 + 1], "uint64"), np.array([2**63 + 1], np.uint64))
    same(sk.asarray(2.5), np.array(2.5))
    a = sk.asarray(host)
    fetched = np.asarray(a)
    expected = host.copy()
    host[:] = fetched[:] = 0
    same(a, expected)
    assert sk.asarray(a).buffer.overlaps(a.buffer)
    assert not sk.asarray(a, copy=True).buffer.overlaps(a.buffer)


@pytest.mark.parametrize("dtype", [sk.int32, "int32", "i4", np.int32, np.dtype("int32")])
def test_a_dtype_is_given_in_any_usual_way(dtype):
    assert sk.empty(2, dtype).dtype is sk.int32


def test_making_takes_numpys_order_of_parameters():
    same(sk.zeros((2, 3), "float32"), np.zeros((2, 3), np.float32))
    same(sk.full(sk.asarray(3), np.float32(2)), np.full(3, 2, np.float32))
    same(sk.ones(shape=[], dtype="float32"), np.ones((), np.float32))
    same(sk.arange(np.int64(5)), np.arange(5))
    assert sk.empty(3).dtype == float
    seeded = sk.uniform(8, 1, dtype="float32")
    same(seeded, sk.uniform(8, seed=1, dtype="float32").numpy())
    assert not np.array_equal(seeded, sk.uniform(8, 0, dtype="float32"))


@pytest.mark.parametrize("draw", [sk.uniform, sk.normal])
def test_each_draw_with_no_seed_is_new(draw):
    assert not np.array_equal(draw(8, dtype="float32"), draw(8, dtype="float32"))


def test_operands_may_be_numbers_lists_and_numpys(host):
    a = sk.asarray(host)
    same(a + 1, host + 1)
    same(2 - a, 2 - host)
    same(a + host, host + host)
    same(host + a, host + host)
    same(a + np.float64(0.1), host + np.float64(0.1))
    same(np.float64(0.1) + a, host + np.float64(0.1))
    same(a + [0.5] * 6, host + np.full(6, 0.5))
    same(sk.add(host, host), host + host)
    assert (a == None) is False  # noqa: E711


def test_each_operator_is_its_operation():
    def all_of(x, y):
        arithmetic = [x + y, x - y, x * y, x / y, x // y, x % y, x**2, 7 - x, 7 // y, 2**y]
        bits = [x & y, x | y, x ^ y, x << y, x >> y, ~x, -x, +x, abs(x)]
        return (*arithmetic, *bits, x == y, x != y, x < y, x <= y, x > y, x >= y)

    x, y = np.array([-7, 2, 9], np.int32), np.array([2, 2, 4], np.int32)
    for actual, expected in zip(sk.fuse(all_of)(x, y), all_of(x, y), strict=True):
        same(actual, expected)


def test_writing_in_place(host):
    a = alias = sk.asarray(host)
    a += 1
    assert a is alias
    same(a, host + 1)
    assert sk.add(a, a, out=a) is a
    same(a, (host + 1) * 2)
    a.fill(3)
    same(a, np.full_like(host, 3))
    sk.clear(a)
    out = np.ones_like(host)
    a.copy_to(out)
    assert not out.any()


def test_reductions_as_functions_and_methods(host):
    a = sk.asarray(host)
    assert_allclose(float(a.sum()), host.sum(), rtol=1e-5)
    for total in [sk.sum(a, axis=0), sk.sum(a, 0), a.sum(-2), np.sum(a, axis=0)]:
        assert_allclose(total.numpy(), host.sum(0), rtol=1e-5)
    assert a.sum(axis=(0, np.int64(1)), keepdims=True).shape == (1, 1)
    assert float(host[1, 1]) in a
    same(sk.concatenate([a, host]), np.concatenate([host, host]))


def test_numpys_ufuncs_run_on_the_device_or_fall_back(host):
    a = sk.asarray(host)
    same(np.add(a, a), host + host)
    assert_array_equal(np.heaviside(a, 0), np.heaviside(host, 0))
    assert_array_equal(np.add.reduce(a), np.add.reduce(host))
    total = kept = host.copy()
    total += a
    assert total is kept
    assert_array_equal(total, host + host)
    assert "acos" in sk.arccos.__doc__


def test_values_reach_python(device):
    a = sk.asarray([[1.5, 2], [3, 4]], "float32")
    assert repr(a) == f"Array([[1.5, 2. ],\n       [3. , 4. ]], dtype=float32, device='{device}')"
    assert (float(a[0, 0]), int(a[0, 0]), bool(a[0, 0]), a[1, 1].item()) == (1.5, 1, True, 4)
    assert f"{a[0, 0]:.2f} {a[1]}" == "1.50 [3. 4.]"
    assert [row.tolist() for row in a] == a.tolist() == [[1.5, 2], [3, 4]]
    assert "abc"[sk.asarray(1)] == "b"
    assert "shape=(2097152,)" in repr(sk.empty(2**21, "int8"))
    for twin in [pickle.loads(pickle.dumps(a)), copy.deepcopy(a)]:
        assert twin.tolist() == a.tolist() and not twin.buffer.overlaps(a.buffer)
    assert pickle.loads(pickle.dumps([sk.bool_, sk.int8])) == [sk.bool_, sk.int8]


def test_files(host, tmp_path):
    sk.save_npy(tmp_path / "a b.npy", sk.asarray(host))
    same(sk.load_npy(str(tmp_path / "a b.npy")), host)
    with pytest.raises(FileNotFoundError, match="missing"):
        sk.load_npy(tmp_path / "missing.npy")


@pytest.mark.parametrize(
    ("action", "kind", "saying"),
    [
        (lambda a: sk.add(a, "text"), TypeError, "add: .* not str"),
        (lambda a: sk.exp(None), TypeError, "NoneType"),
        (lambda a: sk.asarray(object()), TypeError, "not object"),
        (lambda a: sk.asarray("12", "float32"), TypeError, "not str"),
        (lambda a: sk.asarray([[1], [2, 3]]), ValueError, "inhomogeneous"),
        (lambda a: sk.asarray(np.zeros((1,) * 9)), ValueError, "8"),
        (lambda a: a + object(), TypeError, "unsupported operand"),
        (lambda a: sk.asarray(np.zeros(2, complex)), TypeError, "complex128"),
        (lambda a: sk.asarray(np.zeros(2, np.longdouble)), TypeError, "float128"),
        (lambda a: sk.zeros(2, "quaternion"), TypeError, "quaternion.*float32"),
        (lambda a: a & a, TypeError, "does not take float32"),
        (lambda a: a + a.T, ValueError, r"\(4, 6\).*\(6, 4\)"),
        (lambda a: a + 2**64, OverflowError, "64 bits"),
        (lambda a: a.sum(axis=2), ValueError, "axis 2"),
        (lambda a: a.sum(axis=0.5), TypeError, "float"),
        (lambda a: a.sum(0, axis=0), TypeError, "two values"),
        (lambda a: sk.exp(a, axis=0), TypeError, "no keyword 'axis'"),
        (lambda a: sk.add(a), TypeError, "2 operands, not 1"),
        (lambda a: sk.add(a, a, out=[0]), ValueError, "no memory that can be shared"),
        (lambda a: sk.add(a, a, wait_for=[1]), TypeError, "events"),
        (lambda a: sk.zeros(-1), ValueError, "-1"),
        (lambda a: sk.empty(2**50, "int8"), MemoryError, "largest allocation"),
        (lambda a: a.reshape(5), ValueError, "do not fit"),
        (lambda a: a.copy_to(np.zeros((4, 6))), TypeError, "float64"),
        (lambda a: a.copy_to(np.zeros((6, 4), np.float32).T), ValueError, "contiguous"),
        (lambda a: bool(a), ValueError, "any"),
        (lambda a: len(a[0, 0]), TypeError, "no length"),
        (lambda a: list(a[0, 0]), TypeError, "no length"),
        (lambda a: hash(a), TypeError, "unhashable"),
        (lambda a: sk.asarray(a, device="abacus"), RuntimeError, "no device 'abacus'"),
    ],
)
def test_bad_input_raises_the_usual_exception(host, action, kind, saying):
    with pytest.raises(kind, match=saying):
        action(sk.asarray(host))


def test_errors_have_one_base_and_a_code(host):
    with pytest.raises(sk.Error) as caught:
        sk.asarray(host).reshape(5)
    assert caught.value.code == "bad_input"


def test_an_axis_of_none_flattens_where_it_does_in_numpy(host):
    a = sk.asarray(host)
    assert_array_equal(sk.sort(a.T, axis=None), np.sort(host.T, axis=None), strict=True)
    assert_array_equal(a.argsort(None), host.argsort(None), strict=True)
    joined = sk.concatenate([a.T, host[0]], axis=None)
    assert_array_equal(joined, np.concatenate([host.T, host[0]], axis=None), strict=True)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_astype_keeps_the_order_of_the_axes(host, dtype):
    result = sk.asarray(host).T.astype(dtype)
    assert result.strides == (1, 6)
    assert result.tolist() == host.T.astype(dtype).tolist()
