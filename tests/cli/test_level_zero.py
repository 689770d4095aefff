"""`stoker ze`, SPIR-V files, and the examples that use them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest


def test_ze_passes_on_arguments_and_status(stoker, spirv_runtime):
    script = 'echo "$ZE_ENABLE_ALT_DRIVERS" "$@"; exit 7'
    done = stoker("ze", "sh", "-c", script, "sh", "--help", "--", "a b", "--json", status=7)
    assert done.stdout.endswith("libze_stoker.so --help -- a b --json\n")
    stoker.fails("ze", "./absent", saying=["./absent", "No such file"])
    stoker.fails("ze", saying=["PROGRAM"], status=2)


def test_our_drivers_devices_come_last(stoker, spirv_runtime):
    devices = json.loads(stoker("ze", stoker.path, "devices", "--json").stdout)
    assert devices[-1]["backend"] == "level_zero"
    assert devices[-1]["emulated"]
    assert not devices[0]["emulated"]


def test_inspect_demangles_sycl_names(stoker, spirv):
    names = [kernel["name"] for kernel in stoker.json("inspect", spirv / "vec_add_usm.spv")]
    assert names == ["sycl::_V1::detail::__pf_kernel_wrapper<vec_add_usm>", "vec_add_usm"]


@pytest.mark.parametrize("backend", ["level_zero", "opencl"])
def test_run_takes_spirv(stoker, spirv, spirv_runtime, backend):
    run = ["ze", stoker.path, "run", "--device", backend]
    a = np.arange(100, dtype=np.float32)
    np.save("a.npy", a)
    sycl = [spirv / "vec_add_usm.spv", "--kernel", "vec_add_usm", "--global", 100]
    stoker(*run, *sycl, "--", "out:c.npy:float32:100", "a.npy", "a.npy")
    np.testing.assert_array_equal(np.load("c.npy"), 2 * a)

    constants = [spirv / "constants.spv", "--global", 1, "--const", "value=-3"]
    stoker(*run, *constants, "--", "out:v.npy:int64:1", 0)
    assert np.load("v.npy")[0] == -3

    Path("cut.spv").write_bytes((spirv / "kernels.spv").read_bytes()[:400])
    stoker.fails(*run, "cut.spv", "--global", 1, saying=["cut.spv", "truncated"])
    stoker.fails(*run, spirv / "shader.spv", "--global", 1, saying=["Vulkan"])
    Path("bad.cl").write_text("kernel void k(int n) { absent = n; }")
    stoker.fails(*run, "bad.cl", "--global", 1, "--", 1, saying=["bad.cl", "absent"])


def test_column_store_example(stoker, bin_dir, spirv_runtime):
    matches, devices = map(int, re.findall(r"\d+", stoker("ze", bin_dir / "column_store").stdout))
    assert matches == 1000 * 2 * 3 * 5
    assert devices >= 2


def test_sycl_example(stoker, bin_dir, spirv, spirv_runtime):
    first, *times = stoker(
        "ze", bin_dir / "sycl_kernel", spirv / "vec_add_usm.spv"
    ).stdout.splitlines()
    assert first == "the last element is 22"
    left, right, total = ([int(n) for n in re.findall(r"-?\d+", line)] for line in times)
    assert all(0 < context <= duration for _, duration, context in (left, right, total))
    assert total[0] >= max(left[0] + left[1], right[0] + right[1])
