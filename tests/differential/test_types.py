"""Conversion and promotion."""

import numpy as np
import pytest
from cases import DTYPES, assert_matches, edge_values, is_float, random_values


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_astype(stoker, random, source):
    values = random_values(random, 3000, source)
    if is_float(source):
        values = (values * 2.0 ** random.integers(-30, 66, values.size)).astype(source)
    if source.itemsize == 2:
        values = np.arange(2**16, dtype=np.uint16).view(source)
    if source == np.float64:
        # Just past the ties of float16, where rounding twice goes wrong.
        values = np.concatenate([values, 1 + np.arange(-64, 64) * 2.0**-11 + 2.0**-40])
    values = np.concatenate([edge_values(source), values])
    results = stoker.fuse([("astype", 0, {"dtype": target}) for target in DTYPES], values)
    for got, target in zip(results, DTYPES, strict=True):
        expected = values.astype(target)
        if is_float(source) and target.kind in "iu":
            expected = np.array([cut(float(value), target) for value in values]).astype(target)
        assert_matches(got, expected, zeros=True, inputs=[values])


def cut(value, dtype):
    """NumPy's value where C defines one, and beyond that the one that Stoker documents."""
    wide = np.iinfo(np.int32 if dtype.itemsize < 4 or dtype == np.int32 else np.int64)
    most = max(wide.max, np.iinfo(dtype).max)
    return np.uint64((0 if value != value else int(max(wide.min, min(value, most)))) % 2**64)
