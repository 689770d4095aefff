"""Runs the built programs as a user does, each test in a folder of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("STOKER_BIN_DIR", ROOT / "build" / "bin")).resolve()
DEPS = Path(os.environ.get("STOKER_DEPS_DIR", ROOT / "build" / "deps"))

# The export helper, and the Triton that CI installs, where there is no other.
sys.path += [str(ROOT / "python"), str(DEPS / "triton" / "3.6")]


class Program:
    def __init__(self, name):
        self.path = BIN / name
        self.env = {}

    def __call__(self, *words, status=0):
        done = subprocess.run(
            [self.path, *map(str, words)],
            env={**os.environ, **self.env},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, command, *words):
        return json.loads(self(command, "--json", *words).stdout)

    def fails(self, *words, saying, status=1):
        done = self(*words, status=status)
        assert done.stdout == ""
        for part in saying:
            assert part in done.stderr

    def hide_devices(self):
        self.env = {
            "OCL_ICD_VENDORS": str(Path.cwd()),
            "OCL_ICD_FILENAMES": "",
            "CUDA_VISIBLE_DEVICES": "",
            "STOKER_DEVICE": "",
        }


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STOKER_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def stoker():
    return Program("stoker")


@pytest.fixture
def example():
    return Program("own_kernel")


@pytest.fixture
def bin_dir():
    return BIN


@pytest.fixture
def spirv():
    return ROOT / "tests" / "fixtures" / "spirv"


@pytest.fixture
def triton_fixtures():
    return ROOT / "tests" / "fixtures" / "triton"


@pytest.fixture
def triton_example():
    return Program("triton_kernels")


@pytest.fixture
def spirv_runtime(monkeypatch):
    """Makes the only OpenCL driver one that takes SPIR-V."""
    vendors = DEPS / "vendors"
    if not vendors.is_dir() or not (BIN.parent / "lib" / "libze_stoker.so").exists():
        reason = "this needs the Level Zero driver and scripts/ze-runtimes"
        assert "CI" not in os.environ, reason
        pytest.skip(reason)
    monkeypatch.setenv("OCL_ICD_VENDORS", str(vendors))
    monkeypatch.setenv("STOKER_ZE_STRICT", "1")


@pytest.fixture
def scale():
    return ROOT / "examples" / "scale.cl"
