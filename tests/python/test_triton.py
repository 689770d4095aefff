"""Triton's kernels from Python. tests/cli has the export helper's tests."""

import os
import runpy
from pathlib import Path

import numpy as np
import pytest
import stoker as sk
from numpy.testing import assert_allclose, assert_array_equal


def test_a_bundle_is_read_with_no_device(root):
    catalog = sk.triton.inspect(root / "tests" / "fixtures" / "triton" / "bundle-v1")
    assert catalog.problems == []
    assert (catalog.variants[0].name, catalog.variants[0].constants["BLOCK"]) == (
        "add_kernel",
        "256",
    )


def test_intels_kernel_runs_from_its_cache(python, root):
    vendors = Path(os.environ.get("STOKER_DEPS_DIR", root / "build" / "deps")) / "vendors"
    if not vendors.is_dir():
        assert "CI" not in os.environ
        pytest.skip("this needs the runtime that scripts/ze-runtimes installs")
    script = f"""
        import numpy as np, pytest, stoker as sk
        device = sk.device("opencl")
        add = sk.triton.load(device, {str(root / "tests/fixtures/triton/xpu-3.3")!r}, "add_kernel")
        a, out = sk.asarray(np.arange(1000), "float32", device=device), np.zeros(1000, np.float32)
        device.queue().launch(add, sk.Launch(grid=4), a, a, out, 1000)
        assert np.array_equal(out, 2 * np.arange(1000))
        assert add.select(a, a, out, 1000).name == "add_kernel"
        with pytest.raises(ValueError, match="float64"):
            device.queue().launch(add, sk.Launch(grid=4), a, a, np.zeros(1000), 1000)
    """
    python(script, OCL_ICD_VENDORS=str(vendors))


def test_exported_kernels_run_on_cuda(device, root, tmp_path):
    if device.backend != "cuda":
        pytest.skip("the best device is not CUDA's")
    pytest.importorskip("triton")
    torch = pytest.importorskip("torch")
    bundle = sk.triton.Bundle()
    example = runpy.run_path(str(root / "examples" / "triton" / "kernels.py"))
    example["export"](bundle, device.properties.architecture)
    bundle.save(tmp_path / "bundle")

    def run(name, *arguments):
        device.queue().launch(
            sk.triton.load(device, tmp_path / "bundle", name), sk.Launch(), *arguments
        )

    host = np.random.default_rng(1).random((96, 96), np.float32)
    x, out = torch.tensor(host, device="cuda"), sk.empty((96, 96), "float32")
    run("add_kernel", x, x, out, host.size)
    assert_array_equal(out, host + host)
    run("softmax_kernel", x, out, 96, 96)
    assert_allclose(out, np.exp(host) / np.exp(host).sum(1, keepdims=True), rtol=1e-5)
    run("matmul_kernel", x, x, out, 96, 96, 96, 96, 1)
    assert_allclose(out, host.astype(float) @ host, rtol=1e-5)
