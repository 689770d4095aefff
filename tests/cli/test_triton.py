"""`inspect`, `run` and the example, on kernels that Triton compiled. Triton is not needed."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(params=["cuda", "level_zero", "opencl"])
def cache(request, stoker, triton_fixtures, bin_dir, monkeypatch):
    """Chooses a device, and gives a cache that was compiled for it."""
    if request.param == "cuda":
        hoppers = [d for d in stoker.json("devices") if d["architecture"] == "sm_90"]
        if not any(device["backend"] == "cuda" for device in hoppers):
            pytest.skip("the fixtures for CUDA need an sm_90 GPU")
    else:
        request.getfixturevalue("spirv_runtime")
        monkeypatch.setenv("ZE_ENABLE_ALT_DRIVERS", str(bin_dir.parent / "lib" / "libze_stoker.so"))
    monkeypatch.setenv("STOKER_DEVICE", request.param)
    return triton_fixtures / ("3.9" if request.param == "cuda" else "xpu-3.3")


def saved(name, *shape):
    values = np.random.default_rng().random(shape, np.float32)
    np.save(name, values)
    return values


def test_inspect_lists_variants_with_no_device(stoker, triton_fixtures):
    stoker.hide_devices()
    variants = stoker.json("inspect", triton_fixtures / "bundle-v1")
    assert {v["name"] for v in variants} == {"add_kernel", "matmul_kernel", "softmax_kernel"}
    assert variants[0]["constants"]["BLOCK"] == "256"
    assert variants[0]["parameters"][3] == {
        "name": "n",
        "type": "i32",
        "kind": "scalar",
        "dtype": "int32",
        "multiple_of": 16,
    }
    text = stoker("inspect", triton_fixtures / "bundle-v1").stdout
    for part in ["b_column_step: 1)", "grid: cdiv(n, 256)", "where: columns <= 128", "fallback"]:
        assert part in text


def test_inspect_reports_a_broken_entry_and_lists_the_rest(stoker, triton_fixtures):
    shutil.copytree(triton_fixtures / "3.0", "my cache")
    next(Path("my cache").glob("*/softmax_kernel.json")).write_text('{"name": ')
    done = stoker("inspect", "my cache")
    assert "softmax_kernel.json" in done.stderr
    assert "add_kernel(*f32:16, *f32:16, *f32:16, i32:16)" in done.stdout
    Path("empty").mkdir()
    stoker.fails("inspect", "empty", saying=["no usable Triton kernel"])


def test_run_launches_from_a_moved_cache(stoker, cache):
    shutil.copytree(cache, "my cache")
    a, b = saved("a.npy", 1000), saved("b.npy", 1000)
    run = ["my cache", "--kernel", "add_kernel", "--grid", 4, "--", "a.npy", "b.npy"]
    result = stoker.json("run", *run, "out:c.npy:float32:1000", 1000)
    assert result["variant"]["parameters"][3]["multiple_of"] == 1
    assert np.array_equal(np.load("c.npy"), a + b)
    stoker.fails("run", *run, "out:c.npy:float64:1000", 1000, saying=["float64, but must be *f32"])
    stoker.fails("run", *run, "none", 1000, saying=["stands for None"])
    stoker.fails("run", *run, "a.npy", 0.5, saying=["0.5 does not fit"])

    run = [cache, "--kernel", "scalars_kernel", "--grid", 1, "--", "out:s.npy:float64:3"]
    stoker("run", *run, 3, "true", 2**40)
    assert np.load("s.npy").tolist() == [3, 1, 2**40]


def test_run_takes_the_grid_from_a_bundle_and_const_as_a_constexpr(stoker, cache):
    a, b = saved("a.npy", 20, 30), saved("b.npy", 30, 40)
    run = [cache.parent / "bundle-v1", "--kernel", "matmul_kernel"]
    arguments = ["--", "a.npy", "b.npy", "out:c.npy:float32:20x40", 20, 40, 30, 40, 1]
    result = stoker.json("run", *run, "--const", "TILE=32", *arguments)
    assert result["variant"]["constants"]["TILE"] == "32"
    np.testing.assert_allclose(np.load("c.npy"), a.astype(np.float64) @ b, rtol=30 * 2**-24)
    stoker.fails("run", *run, "--const", "TILE=8", *arguments, saying=["its TILE is 16, not 8"])


def test_the_example_matches_float64(triton_example, cache):
    assert triton_example(cache.parent / "bundle-v1").stdout.count(": right") == 3


@pytest.mark.parametrize("cache", ["cuda", "level_zero"], indirect=True)
def test_the_sweep_example_checks_triton_beside_the_built_in_kernels(bin_dir, cache):
    line = [bin_dir / "triton_sweep", cache.parent / "bundle-v1", "page.html", "4096"]
    rows = re.findall(r"(\w+) +(\w+) +float32 .* ok ", subprocess.check_output(line, text=True))
    operations = ["add"] + 3 * ["softmax"]
    assert rows == [(op, kernel) for op in operations for kernel in ["stoker", "triton"]]
    assert Path("page.html").read_text().count('<polyline class="line') == 4
