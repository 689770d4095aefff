"""The views and compositions that have NumPy's names, against NumPy."""

import numpy as np
import pytest
import stoker as sk
from numpy.testing import assert_array_equal

VIEWS = [
    ("squeeze", ()),
    ("squeeze", (1,)),
    ("squeeze", ((-1, 1),)),
    ("squeeze", ((),)),
    ("expand_dims", (0,)),
    ("expand_dims", (-1,)),
    ("expand_dims", ((5, 2),)),
    ("swapaxes", (0, -2)),
    ("moveaxis", (0, 2)),
    ("moveaxis", (-2, 0)),
    ("flip", ()),
    ("flip", (-2,)),
    ("flip", ((0, 2),)),
    ("ravel", ()),
    ("reshape", ((-1, 1),)),
]


def same(actual, expected):
    assert isinstance(actual, sk.Array)
    assert_array_equal(actual.numpy(), expected, strict=True)


@pytest.mark.parametrize("key", [..., np.s_[::-1, :, 1::2], np.s_[:1, :, ::2], np.s_[:0]], ids=str)
def test_views_have_numpys_elements_and_share_as_its_do(host, key):
    values = host.reshape(4, 1, 6, 1)
    a = sk.asarray(values)
    wide = ("broadcast_to", ((2, *values[key].shape),))
    for name, arguments in [*VIEWS, wide]:
        expected = getattr(np, name)(values[key], *arguments)
        result = getattr(sk, name)(a[key], *arguments)
        same(result, expected)
        assert result.buffer.overlaps(a.buffer) == np.shares_memory(expected, values), name


def test_methods_and_arrays_with_no_axes(host):
    a = sk.asarray(host)
    same(a[None].squeeze(), host)
    same(np.squeeze(a[:, None], axis=1), host)
    same(a.swapaxes(0, 1), host.T)
    same(a.T.flatten(), host.T.flatten())
    assert not a.flatten().buffer.overlaps(a.buffer)
    for name in ("squeeze", "flip", "ravel"):
        same(getattr(sk, name)(a[1, 2]), getattr(np, name)(host[1, 2]))
    same(sk.expand_dims(host, axis=0), host[None])


@pytest.mark.parametrize("axis", [0, 1, -1, -3])
def test_stack(host, axis):
    a = sk.asarray(host)
    expected = np.stack([host, host[::-1], host], axis)
    same(sk.stack([a, a[::-1], host], axis), expected)
    out = sk.empty_like(expected)
    assert sk.stack((a, a[::-1], a), axis=axis, out=out) is out
    same(out, expected)


def test_stack_takes_single_values_and_promotes(host):
    same(sk.stack([sk.asarray(host)[0, 0], np.int32(3)]), np.stack([host[0, 0], np.int32(3)]))


@pytest.mark.parametrize("dtype", [None, "int16"])
def test_like(host, dtype):
    a = sk.asarray(host).T
    same(sk.zeros_like(a, dtype), np.zeros_like(host.T, dtype))
    same(sk.ones_like(a, dtype=dtype), np.ones_like(host.T, dtype))
    same(sk.full_like(a, 2.5, dtype), np.full_like(host.T, 2.5, dtype))
    blank = sk.empty_like(a, dtype)
    assert (blank.shape, blank.dtype, blank.device) == (a.shape, dtype or a.dtype, a.device)


@pytest.mark.parametrize("endpoint", [True, False])
@pytest.mark.parametrize("dtype", [None, "float32", "int32"])
def test_linspace_has_numpys_bits(endpoint, dtype):
    for start, stop in [(0, 1), (7.3, -11.9), (2, 2), (0, 1e-323)]:
        for count in (0, 1, 2, 50, 1001):
            expected = np.linspace(start, stop, count, endpoint, dtype=dtype)
            same(sk.linspace(start, stop, count, endpoint, dtype=dtype), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: a.squeeze(0), r"squeeze: axis 0 of the shape \(4, 6\) has size 4"),
        (lambda a: a.squeeze(2**32), "squeeze: .* has no axis"),
        (lambda a: sk.flip(a, (0, -2)), "flip: .* repeat one"),
        (lambda a: sk.expand_dims(a, 3), "expand_dims: .* from -3 to 2"),
        (lambda a: sk.expand_dims(a, range(7)), "expand_dims: .* 9 axes"),
        (lambda a: sk.moveaxis(a, 0, 2), "moveaxis: .* has no axis 2"),
        (lambda a: a.swapaxes(0, -3), "swapaxes: .* has no axis -3"),
        (lambda a: sk.stack([]), "stack: there are no arrays"),
        (lambda a: sk.stack([a, a.T]), r"stack: the shapes \(4, 6\) and \(6, 4\) differ"),
        (lambda a: sk.stack([a], 3), "stack: .* from -3 to 2"),
        (lambda a: sk.full_like(a, 300, "uint8"), "300 is out of the range"),
        (lambda a: sk.linspace(0, 1, -1), "linspace: .* negative size"),
    ],
)
def test_refusals(host, call, message):
    with pytest.raises(sk.BadInputError, match=message):
        call(sk.asarray(host))
