"""Stoker's launch gives the very bits that Triton's own does. It needs a Hopper GPU."""

import numpy as np
import pytest
from stoker.triton import Bundle

torch = pytest.importorskip("torch", reason="Triton's own launch needs PyTorch")
triton = pytest.importorskip("triton", minversion="3.5", reason="Triton is not installed")
kernels = pytest.importorskip("triton_parity_kernels")
descriptors = pytest.importorskip("triton.tools.tensor_descriptor")
if not torch.cuda.is_available() or torch.cuda.get_device_capability() < (9, 0):
    pytest.skip("there is no GPU with TMA and clusters", allow_module_level=True)


@pytest.fixture(autouse=True)
def own_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "inductor"))


@pytest.fixture
def same_bits(stoker):
    """Runs `stoker run` on arguments that Triton was given, and compares `out` with Triton's."""

    def word_for(index, value, out):
        tensor = value.base if isinstance(value, descriptors.TensorDescriptor) else value
        if not isinstance(tensor, torch.Tensor):
            return value
        array = tensor.cpu().numpy()
        if tensor is out:
            return f"out:out.npy:{array.dtype}:{'x'.join(map(str, array.shape))}"
        np.save(f"{index}.npy", array)
        return f"{index}.npy"

    def compare(path, options, arguments, out):
        words = [word_for(index, value, out) for index, value in enumerate(arguments)]
        result = stoker.json("run", path, "--device", "cuda:0", *options, "--", *words)
        expected = out.cpu().numpy()
        assert np.isfinite(expected).all()
        assert np.load("out.npy").tobytes() == expected.tobytes()
        return result["variant"]

    return compare


@pytest.fixture
def from_cache(same_bits):
    def launch_both_ways(kernel, grid, arguments, out, **constants):
        kernel[grid](*arguments, **constants)
        names = ",".join(kernel.arg_names[: len(arguments)])
        options = [
            "--kernel",
            kernel.__name__,
            "--grid",
            ",".join(map(str, grid)),
            "--names",
            names,
        ]
        return same_bits("cache", options, arguments, out)

    return launch_both_ways


def normal(*shape, dtype=torch.float16):
    return torch.randn(shape, dtype=dtype, device="cuda")


def unwritten(*shape, dtype=torch.float16):
    return torch.full(shape, float("nan"), dtype=dtype, device="cuda")


def test_add(from_cache):
    a, b, out = normal(100_003), normal(100_003), unwritten(100_003)
    from_cache(kernels.add, (98,), [a, b, out, 100_003], out, BLOCK=1024)


def test_softmax(from_cache):
    x, out = normal(517, 781, dtype=torch.float32), unwritten(517, 781, dtype=torch.float32)
    from_cache(kernels.softmax, (517,), [x, out, 781], out, BLOCK=1024, num_warps=8)


def test_layer_norm(from_cache):
    x, gain, out = normal(300, 2000), normal(2000), unwritten(300, 2000)
    from_cache(kernels.layer_norm, (300,), [x, out, gain, None, 2000, 1e-2], out, BLOCK=2048)


def test_fused_attention(from_cache):
    q, k, v, out = *(normal(4, 512, 128) for _ in range(3)), unwritten(4, 512, 128)
    arguments = [q, k, v, out, 512, 128**-0.5]
    variant = from_cache(kernels.attention, (4, 4), arguments, out, WIDTH=128, num_warps=8)
    assert variant["shared_bytes"] > 48 * 1024


def test_autotuned_matmul(same_bits):
    bundle, launches = Bundle(), []
    for m, n, k in [(2048, 2048, 1024), (33, 48, 999)]:
        out = unwritten(m, n)
        arguments = [normal(m, k), normal(k, n), out, m, n, k, 1, 1]
        kernels.tuned_matmul[
            lambda meta: (
                triton.cdiv(meta["m"], meta["ROWS"]),
                triton.cdiv(meta["n"], meta["COLUMNS"]),
            )
        ](*arguments)
        launches.append((arguments, out, kernels.tuned_matmul.best_config.kwargs["ROWS"]))
        bundle.add(kernels.tuned_matmul, arguments, grid="cdiv(m, ROWS), cdiv(n, COLUMNS)")
    bundle.save("bundle")
    for arguments, out, rows in launches:
        assert same_bits("bundle", [], arguments, out)["constants"]["ROWS"] == str(rows)


def test_cluster(from_cache):
    a, b, out = normal(512, 256), normal(256, 384), unwritten(512, 384)
    arguments = [a, b, out, 512, 384, 256, 1, 1]
    variant = from_cache(kernels.matmul, (2, 3), arguments, out, ROWS=256, COLUMNS=128, num_ctas=2)
    assert variant["constants"]["num_ctas"] == "2"


def test_host_tma_descriptors(from_cache, same_bits):
    a, b, out = normal(500, 328), normal(328, 360), unwritten(500, 360)
    describe = descriptors.TensorDescriptor.from_tensor
    arguments = [describe(a, [128, 64]), describe(b, [64, 128]), describe(out, [128, 128]), 328]
    from_cache(kernels.host_tma_matmul, (4, 3), arguments, out)
    bundle = Bundle()
    bundle.add(kernels.host_tma_matmul, arguments)
    bundle.save("bundle")
    same_bits("bundle", ["--grid", "4,3"], arguments, out)


def test_device_built_descriptors(from_cache):
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
    a, b, out = normal(500, 328), normal(328, 360), unwritten(500, 360)
    variant = from_cache(kernels.device_tma_matmul, (4, 3), [a, b, out, 500, 360, 328], out)
    assert variant["scratch_bytes"] > 0


def test_torch_compile(stoker, same_bits):
    a, b = normal(100_000, dtype=torch.float32), normal(100_000, dtype=torch.float32)
    with pytest.importorskip("torch._inductor.config").patch(compile_threads=1):
        out = torch.compile(lambda x, y: torch.exp(-x * x) * y + 1)(a, b)
    # It may try several block sizes, and each gives the same bits.
    for variant in stoker.json("inspect", "."):
        grid = triton.cdiv(100_000, variant["ranges"][0])
        same_bits(variant["path"], ["--grid", grid], [a, b, out, 100_000], out)
