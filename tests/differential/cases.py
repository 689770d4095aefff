"""Random operands, and the comparison with NumPy's answer."""

import os

import numpy as np

try:
    from ml_dtypes import bfloat16, finfo
except ImportError:
    bfloat16, finfo = None, np.finfo

# Each kind of layout needs a kernel of its own, so only a long run tries many for each type.
LONG = bool(os.environ.get("STOKER_TEST_LONG"))

SIGNED = [np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)]
UNSIGNED = [np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)]
FLOATS = [np.dtype(t) for t in (np.float16, bfloat16, np.float32, np.float64) if t is not None]
INTEGERS = SIGNED + UNSIGNED
DTYPES = [np.dtype(bool), *INTEGERS, *FLOATS]


def is_float(dtype):
    return np.dtype(dtype) in FLOATS


def edge_values(dtype):
    """The values that break things."""
    if dtype == np.dtype(bool):
        return np.array([False, True])
    if is_float(dtype):
        info = finfo(dtype)
        sizes = [0, 0.5, 1, 1.5, 2, 2.5, 3, 100, np.inf, np.nan]
        sizes += [float(x) for x in (info.max, info.tiny, info.smallest_subnormal, info.eps)]
        return np.array(sizes + [-float(size) for size in sizes]).astype(dtype)
    info = np.iinfo(dtype)
    values = [0, 1, 2, 3, 7, info.bits - 1, info.bits, info.bits + 1, info.max - 1, info.max]
    return np.array(values + ([-1, -2, -7, info.min + 1, info.min] if info.min else []), dtype)


def random_values(random, shape, dtype):
    """Floats are unit normal, and integers are of every size."""
    dtype = np.dtype(dtype)
    if is_float(dtype):
        return np.array(random.standard_normal(shape)).astype(dtype)
    if dtype == np.dtype(bool):
        return np.array(random.random(shape) < 0.5)
    info = np.iinfo(dtype)
    values = random.integers(info.min, info.max, shape, dtype, endpoint=True)
    return np.array(values >> random.integers(0, info.bits, shape, dtype))


def random_shape(random, rank=None, most=2000):
    """A shape of up to about `most` elements."""
    rank = int(random.integers(0, 9)) if rank is None else rank
    return tuple(int(random.integers(1, 2 + most ** (1 / rank))) for _ in range(rank))


def random_view(random, values):
    """The same values, in memory that is permuted, stepped, reversed and padded at random."""
    order = random.permutation(values.ndim)
    slices, sizes = [], []
    for size in np.array(values.shape, int)[order]:
        step = int(random.choice([1, 1, 1, 2, -1, -2]))
        before, after = random.integers(0, 2, 2)
        sizes.append(before + size * abs(step) + after)
        slices.append((slice(before, before + size * abs(step)), slice(None, None, step)))
    view = random_values(random, sizes, values.dtype)
    for part in zip(*slices, strict=True):
        view = view[part]
    view = view.transpose(np.argsort(order))
    view[...] = values
    return view


def precise(x):
    """The same values with more bits, in which to compute a reference."""
    return x.astype(np.float64).astype(np.longdouble)


def ulp(values, dtype):
    """The spacing of a float type at these values."""
    info = finfo(dtype)
    size = np.clip(np.abs(np.asarray(values, np.longdouble)), float(info.tiny), float(info.max))
    return np.ldexp(np.longdouble(info.eps), np.frexp(size)[1] - 1)


def assert_matches(got, expected, ulps=0, *, exact=None, scale=None, zeros=False, inputs=()):
    """The type and shape are NumPy's, and so are the values: floats to within `ulps`.

    `exact` is a more precise answer to measure from. The ulps are those of `scale`, if that is
    larger. With `zeros`, their signs must agree too. `inputs` are shown with a wrong element.
    """
    expected = np.asarray(expected)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    right, error = got == expected, np.zeros(got.shape)
    if is_float(got.dtype):
        with np.errstate(all="ignore"):
            ours, theirs = (x.astype(np.float64).astype(np.longdouble) for x in (got, expected))
            target = theirs if exact is None else np.asarray(exact, np.longdouble)
            size = target if scale is None else np.fmax(np.abs(target), np.abs(scale))
            error = np.abs(ours - target) / ulp(size, got.dtype)
            right = right | (error <= ulps) | (np.isnan(ours) & np.isnan(theirs))
            if zeros:
                right &= (ours != 0) | (theirs != 0) | (np.signbit(ours) == np.signbit(theirs))
    wrong = [tuple(map(int, at)) for at in np.argwhere(~np.asarray(right))]
    lines = [
        f"at {at}: {[np.broadcast_to(x, got.shape)[at].item() for x in inputs]} gave {got[at]}, "
        f"not {expected[at]} ({float(error[at]):.3g} ulps)"
        for at in wrong[:4]
    ]
    assert not wrong, f"{len(wrong)} of {got.size} are wrong\n" + "\n".join(lines)
