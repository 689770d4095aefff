"""The timer agrees with PyTorch's profiler on the very same kernels. It needs an NVIDIA GPU.

Run it with -s to see the figures.
"""

import ctypes
import statistics

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the profiler is PyTorch's")
triton = pytest.importorskip("triton", reason="Triton is not installed")
tl = pytest.importorskip("triton.language")
if not torch.cuda.is_available():
    pytest.skip("there is no NVIDIA GPU", allow_module_level=True)

BLOCK = 1024
LAUNCHES = 50


@triton.jit
def churn(x, y, steps, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + at)
    for _ in range(steps):
        value = value * value - 0.5
    tl.store(y + at, value)


def prepare_as_stoker_does(output):
    """Zeroes with the driver and then idles, so that the cache holds the same for both."""
    address, size = ctypes.c_uint64(output.data_ptr()), ctypes.c_size_t(output.nbytes)
    assert ctypes.CDLL("libcuda.so.1").cuMemsetD8Async(address, 0, size, None) == 0
    torch.cuda._sleep(200_000)


def profiled_microseconds(launch, output):
    launch()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(LAUNCHES):
            prepare_as_stoker_does(output)
            launch()
        torch.cuda.synchronize()
    return statistics.median(e.device_time for e in profile.events() if e.name == "churn")


# Arithmetic of several lengths, and then copies that memory limits.
@pytest.mark.parametrize(
    ("groups", "steps"),
    [(1024, 528), (1024, 1504), (1024, 6000), (1024, 60000), (8192, 2), (16384, 2), (32768, 2)],
)
def test_timer_agrees_with_the_profiler(stoker, tmp_path, monkeypatch, groups, steps):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    churn.device_caches.clear()  # So that Triton writes this test's cache.
    x = torch.rand(groups * BLOCK, device="cuda")
    y = torch.empty_like(x)
    theirs = profiled_microseconds(lambda: churn[(groups,)](x, y, steps, BLOCK), y)

    np.save("x.npy", x.cpu().numpy())
    options = ["--device", "cuda:0", "--kernel", "churn", "--grid", groups, "--repeat", LAUNCHES]
    arguments = ["x.npy", f"out:y.npy:float32:{x.numel()}", steps]
    ours = stoker.json("run", "cache", *options, "--", *arguments)["device_us"]
    print(f"\n{groups} x {steps}: {ours:.2f} us, profiler {theirs:.2f}, {ours / theirs - 1:+.1%}")
    assert np.array_equal(np.load("y.npy"), y.cpu().numpy())
    assert ours == pytest.approx(theirs, rel=0.03)
