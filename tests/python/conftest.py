"""These tests import whichever `stoker` is on the path, and use its best device."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import stoker


@pytest.fixture(scope="session")
def device():
    return stoker.best_device()


@pytest.fixture(scope="session")
def cpu():
    """A device that shares the host's memory."""
    for each in stoker.devices():
        if each.properties.host_pointers:
            return each
    assert "CI" not in os.environ
    pytest.skip("no device shares the host's memory")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def host():
    return np.random.default_rng(7).standard_normal((4, 6), np.float32)


@pytest.fixture
def python(tmp_path):
    """Runs a script in a process of its own, which must end cleanly, and gives what it printed."""

    def run(script, **environment):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            env={**os.environ, **environment},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout

    return run
