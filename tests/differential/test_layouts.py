"""Element-wise work on random shapes and views, into outputs, and fused."""

import numpy as np
import pytest
from cases import DTYPES, LONG, assert_matches, random_shape, random_values, random_view
from runner import StokerError, bytes_of, owner_of


def broadcast_part(random, shape):
    """A shape that broadcasts to this one."""
    kept = shape[random.integers(0, 2) :]
    return tuple(size if random.random() < 0.7 else 1 for size in kept)


def assert_writes(run, out, expected):
    """All of `out` is written, and nothing around it."""
    before = bytes_of(owner_of(out)).copy()
    old = out.copy()
    run()
    assert_matches(out, np.broadcast_to(expected, out.shape).astype(out.dtype))
    out[...] = old
    np.testing.assert_array_equal(bytes_of(owner_of(out)), before)


@pytest.mark.parametrize("trial", range(8 if LONG else 1))
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_views_broadcast_into_a_view(stoker, random, dtype, trial):
    shape = random_shape(random, (DTYPES.index(dtype) + trial) % 9)
    x = random_view(random, random_values(random, shape, dtype))
    other = DTYPES[random.integers(len(DTYPES))]
    y = random_view(random, random_values(random, broadcast_part(random, shape), other))
    expected = [np.multiply(x, y), np.less(x, y)]
    out, mask = (random_view(random, random_values(random, shape, e.dtype)) for e in expected)
    calls = [("multiply", 0, 1), ("less", 0, 1)]
    assert_writes(lambda: stoker.fuse(calls, x, y, outs=[out, mask]), out, expected[0])
    assert_matches(mask, expected[1])


@pytest.mark.parametrize("dtype", ["int8", "float16"])
def test_every_length_around_a_vector(stoker, random, dtype):
    for length in [0, *range(14, 19), 63, 64, 65, 16383, 16385]:
        for start in (0, 1):
            x = random_values(random, length + 1, dtype)[start : start + length]
            out = random_values(random, length + 40, dtype)[start : start + length]
            assert_writes(lambda x=x, out=out: stoker.apply("add", x, 3, out=out), out, x + 3)


def test_outputs_follow_the_same_kind_rule(stoker, random):
    for source in DTYPES:
        x = random_values(random, 0, source)
        for target in DTYPES:
            if "bfloat16" in (source.name, target.name):
                continue  # ml_dtypes gives it a kind of its own.
            out = np.zeros(0, target)
            if np.can_cast(source, target, "same_kind"):
                assert stoker.apply("add", x, x, out=out).dtype == target
            else:
                with pytest.raises(StokerError, match=f"is {source} but the output is {target}"):
                    stoker.apply("add", x, x, out=out)
    x, out = random_values(random, 99, "int16"), np.zeros((2, 99), np.float64)
    assert_writes(lambda: stoker.apply("add", x, x, out=out), out, x + x)


def test_outputs_may_be_the_inputs_of_each_other(stoker, random):
    x, y = random_values(random, (2, 50_000), "int32")
    expected = [y[::-1] - x, x + y[::-1]]
    stoker.fuse([("subtract", 1, 0), ("add", 0, 1)], x, y[::-1], outs=[y, x])
    assert_matches(y, expected[0])
    assert_matches(x, expected[1])


def test_a_column_plus_its_own_transpose(stoker, random):
    column = random_values(random, (37, 1), "float32")
    assert_matches(stoker.fuse([("add", 0, 1)], column, column.T)[0], column + column.T)


def test_each_fused_step_rounds_to_its_type(stoker, random):
    x, y = random_values(random, (2, 1000), "float16")
    assert_matches(stoker.fuse([("subtract", ("add", 0, 1), 0)], x, y)[0], x + y - x)


def test_scalars_alone_have_default_types(stoker):
    assert_matches(stoker.apply("floor_divide", -7, 2), np.floor_divide(-7, 2))
    assert_matches(stoker.apply("add", 1, 0.5), np.add(1, 0.5))
    with pytest.raises(StokerError, match="out of the range of int64"):
        stoker.apply("less", 2**63, 2**63 + 1)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_vectors_that_cross_rows(stoker, random, dtype):
    for shape in [(301, 3), (7, 11, 13), (5, 1031)]:
        x, row = random_values(random, shape, dtype), random_values(random, shape[-1], dtype)
        assert_matches(stoker.apply("add", x, row), x + row)
        assert_matches(stoker.apply("add", x.T, x.T[..., :1]), x.T + x.T[..., :1])


@pytest.mark.parametrize("shape", [(40, 128), (37, 131), (3, 19, 5, 33)])
def test_operands_stored_in_two_orders(stoker, random, shape):
    x, y = random_values(random, (2, *shape), "float32")
    turned = np.moveaxis(np.moveaxis(y, len(shape) // 2 - 1, -1).copy(), -1, len(shape) // 2 - 1)
    assert_matches(stoker.apply("add", x, turned), x + y)
