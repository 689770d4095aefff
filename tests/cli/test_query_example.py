import re
import subprocess

import numpy as np
import pytest


@pytest.mark.parametrize("aggregate", ["sum", "max"])
def test_filter_and_aggregate(bin_dir, aggregate):
    query = f"{aggregate} price quantity greater 2 region not_equal 1".split()
    printed = subprocess.check_output([bin_dir / "filter_and_aggregate", *query], text=True)

    row = np.arange(100_000)
    price, region = row % 100 / 4, row % 3
    keep = (row % 7 > 2) & (region != 1)
    groups = np.bincount(region[keep], price[keep])
    expected = [getattr(np, aggregate)(price[keep]), keep.sum(), *groups]
    assert [float(number) for number in re.findall(r"[\d.]+", printed)] == expected
