"""Stoker against NumPy 2, on the devices in STOKER_TEST_DEVICES or else the best one.

STOKER_TEST_SEED gives other cases, and STOKER_TEST_LONG=1 more of them.
"""

import os
import zlib

import numpy as np
import pytest
from runner import Runner

DEVICES = os.environ.get("STOKER_TEST_DEVICES", "").split(",")


@pytest.fixture(scope="session", params=DEVICES, ids=lambda name: name or "best")
def stoker(request, tmp_path_factory):
    assert int(np.__version__.split(".")[0]) >= 2, "the rules under test are those of NumPy 2"
    printed = tmp_path_factory.mktemp("runner") / "stderr"
    with printed.open("w") as stderr:
        runner = Runner(request.param, stderr=stderr)
        yield runner
        runner.close()
    assert printed.read_text() == "", "nothing that the library does may print"


@pytest.fixture
def random(request):
    """Each test has its own numbers, which are the same on every run."""
    seed = int(os.environ.get("STOKER_TEST_SEED", "0"))
    return np.random.default_rng([seed, zlib.crc32(request.node.name.encode())])


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield
