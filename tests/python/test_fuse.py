import inspect

import numpy as np
import pytest
import stoker as sk
from numpy.testing import assert_allclose


@sk.fuse
def damp(x, w=2.0):
    """A bell curve."""
    return sk.exp(-x * x) * w + 1


def test_a_decorated_function_is_one_kernel(device, host):
    a = sk.asarray(host)
    assert_allclose(damp(a, 0.5), np.exp(-host * host) * 0.5 + 1, rtol=1e-6)
    assert device.queue().capture(lambda: damp(a, 0.5)).launch_count == 1
    builds = sk.cache_statistics().builds
    assert_allclose(damp(a), damp(w=2.0, x=a))
    assert damp(a, 0.0, out=a) is a and (a.numpy() == 1).all()
    assert sk.cache_statistics().builds == builds
    assert (damp.__name__, damp.__doc__) == ("damp", "A bell curve.")
    assert str(inspect.signature(damp)) == "(x, w=2.0)"


def test_fused_functions_nest_reduce_and_take_numpys_ufuncs(host):
    total = sk.fuse(lambda x: (np.square(damp(x)) * np.float64(2)).sum(axis=0))(host)
    assert total.dtype == "float64"
    assert_allclose(total, 2 * ((np.exp(-host * host) * 2 + 1) ** 2).sum(0), rtol=1e-5)


def test_a_graph_built_by_hand_may_have_several_results(host):
    x = sk.Expr.input(0)
    out = sk.empty(host.shape, "float32")
    doubled, positive = sk.Fused([x + x, x > 0])(host, out=(out, None))
    assert doubled.buffer.overlaps(out.buffer)
    assert (out.tolist(), positive.tolist()) == ((host + host).tolist(), (host > 0).tolist())


@pytest.mark.parametrize(
    ("function", "kind", "saying"),
    [
        (lambda x: x if x > 0 else -x, TypeError, "where"),
        (lambda x: x + np.ones(3), TypeError, "must be its parameters"),
        (lambda x: None, TypeError, "must return"),
        (lambda *xs: xs[0], TypeError, "arity"),
        (lambda x: sk.softmax(x), ValueError, "not element-wise"),
        (3, TypeError, "a function"),
    ],
)
def test_what_cannot_be_traced_says_so(function, kind, saying):
    with pytest.raises(kind, match=saying):
        sk.fuse(function)


def test_a_wrong_call_is_refused(host):
    with pytest.raises(TypeError, match="too many"):
        damp(host, 1, 2)
    with pytest.raises(TypeError, match="no keyword 'axis'"):
        damp(host, axis=0)
