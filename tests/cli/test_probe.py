import json
import platform
import subprocess
from pathlib import Path

import numpy as np
import pytest

MARKED = """#include <stoker/probe.h>
kernel void twice(global float* x, STOKER_PROBE) {
  STOKER_PROBE_BEGIN();
  x[get_global_id(0)] *= 2;
  STOKER_PROBE_END();
}"""


@pytest.fixture
def device(stoker):
    best = stoker.json("devices")[0]
    on_pocl = best["name"].startswith(("pthread", "cpu-")) and platform.machine() == "x86_64"
    if not on_pocl and best["vendor_id"] != 0x10DE:
        pytest.skip("the best device is not known to have a cycle counter")
    return best


def test_probe_sees_every_unit(stoker, device):
    report = stoker.json("probe", "--size", 500)
    assert report["launches"] == 4
    assert report["samples"] == 4 * 32 * 32 * (1 if device["type"] == "cpu" else 8)
    assert report["bad_samples"] == 0
    assert report["units_seen"] == len(report["units"]) == device["compute_units"]
    assert report["levels"][0]["seen"] == report["levels"][0]["claimed"]
    assert report["mean_cycles"] > 500
    assert report["mean_us"] == pytest.approx(report["mean_cycles"] / report["clock_mhz"])
    assert report["error"] < 1e-6


def test_a_device_with_no_counter_says_so(stoker, spirv_runtime):
    words = ["ze", stoker.path, "probe", "--device", "level_zero", "--size", 20]
    assert "no cycle counter" in stoker(*words).stdout
    report = json.loads(stoker(*words, "--json").stdout)
    assert (report["has_counter"], report["mean_cycles"], report["samples"]) == (False, None, 0)


def test_bad_sizes(stoker):
    for option in ("--size", "--repeat"):
        for value in ("0", "-1", "many"):
            stoker.fails("probe", option, value, saying=[option], status=2)
    stoker.fails("probe", "--size", 2_000_000_000, saying=["2000000000", "--size"])


def test_run_with_and_without_the_probe(stoker, device):
    Path("twice.cl").write_text(MARKED)
    np.save("x.npy", np.ones(256, np.float32))
    words = ["twice.cl", "--grid", 8, "--block", 32, "--", "inout:x.npy"]
    report = stoker.json("run", "--probe", *words)
    assert (report["samples"], report["bad_samples"]) == (32, 0)
    assert report["mean_cycles"] > 0
    assert "samples" not in stoker.json("run", "--cold", *words)
    assert "imbalance" in stoker("run", "--probe", *words).stdout
    assert (np.load("x.npy") == 8).all()


def test_run_refuses_to_probe_a_plain_kernel(stoker, scale):
    np.save("x.npy", np.ones(4, np.float32))
    words = ["--probe", "--global", 4, "--", "inout:x.npy", 2]
    stoker.fails("run", scale, *words, saying=["scale", "STOKER_PROBE"])


def test_topology_example(bin_dir, scale, device):
    program = [bin_dir / "probe_topology", scale.with_name("probed_gemm.cl")]
    done = subprocess.run(program, capture_output=True, text=True, timeout=300, check=True)
    assert f"of {device['compute_units']} that the driver claims" in done.stdout
    assert " threads, busy for " in done.stdout
