"""PyTorch, CuPy and JAX on a CUDA device."""

import os
import time

import numpy as np
import pytest
import stoker as sk
from numpy.testing import assert_allclose, assert_array_equal

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
COUNT = 4096
SLOW = """
extern "C" __global__ void slow_fill(float* x, float value) {
  for (long long end = clock64() + 200000000; clock64() < end;) {}
  x[blockIdx.x * blockDim.x + threadIdx.x] = value;
}
"""


@pytest.fixture(autouse=True)
def cuda(device):
    if device.backend != "cuda":
        pytest.skip("the best device is not CUDA's")
    yield device
    device.wait()


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    # Loading a kernel can wait for the whole device, which would hide a missing wait.
    (module.zeros(COUNT, device="cuda").fill_(1) * 2).cpu()
    module.cuda._sleep(1)
    (sk.empty(COUNT, "float32") * 2).numpy()
    sk.zeros(COUNT, "float32").numpy()
    yield module
    module.cuda.synchronize()


@pytest.fixture
def slow_fill(cuda):
    kernel = sk.build_module(cuda, sk.Source("cuda", SLOW)).kernel()
    return lambda queue, x, value: queue.launch(kernel, sk.Launch(global_=COUNT), x, value)


def stall(torch):
    torch.cuda._sleep(200_000_000)


def test_torch_tensors_keep_their_address(torch):
    for dtype in (torch.float32, torch.bfloat16, torch.int64, torch.bool):
        tensor = torch.rand(6, 8, device="cuda").to(dtype)[1:, ::2].T
        a = sk.from_dlpack(tensor)
        assert (a.buffer.address, a.strides, a.dtype) == (tensor.data_ptr(), tensor.stride(), dtype)
        back = torch.from_dlpack(a)
        assert back.data_ptr() == tensor.data_ptr() and torch.equal(back, tensor)
    assert torch.from_dlpack(sk.arange(3)[::-1]).tolist() == [2, 1, 0]
    x = torch.rand(64, 64, device="cuda")
    result = sk.softmax(sk.matmul(x, x) + x)
    out = torch.from_dlpack(result)
    assert out.data_ptr() == result.buffer.address
    assert torch.as_tensor(result, device="cuda").data_ptr() == result.buffer.address
    assert_allclose(out.cpu(), torch.softmax(x.double() @ x.double() + x, -1).cpu(), rtol=1e-4)


@pytest.mark.parametrize("ours", ["default", "side"])
@pytest.mark.parametrize("theirs", ["default", "side"])
def test_an_import_follows_the_producers_stream(torch, cuda, ours, theirs):
    queue = cuda.queue() if ours == "default" else cuda.create_queue()
    tensor, out = torch.zeros(COUNT, device="cuda"), sk.zeros(COUNT, "float32")
    cuda.wait()
    with torch.cuda.stream(torch.cuda.Stream() if theirs == "side" else None):
        stall(torch)
        tensor.fill_(21)
        a = sk.from_dlpack(tensor)
        assert not torch.cuda.current_stream().query(), "the host must not have waited"
    sk.multiply(a, 2, out=out, queue=queue)
    assert (out.numpy() == 42).all()


@pytest.mark.parametrize("ours", ["default", "side"])
@pytest.mark.parametrize("theirs", ["default", "side"])
def test_an_export_makes_the_consumers_stream_wait(torch, cuda, slow_fill, ours, theirs):
    queue = cuda.queue() if ours == "default" else cuda.create_queue()
    a, out = sk.zeros(COUNT, "float32"), torch.zeros(COUNT, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream() if theirs == "side" else None):
        slow_fill(queue, a, 21)
        filled = queue.event()
        tensor = torch.from_dlpack(a)
        assert not filled.done(), "the host must not have waited"
        torch.mul(tensor, 2, out=out)
    torch.cuda.synchronize()
    assert (out.cpu() == 42).all()


@pytest.mark.parametrize("ours", ["default", "side"])
@pytest.mark.parametrize("theirs", ["default", "side"])
def test_exported_memory_is_not_reused_under_the_consumer(torch, cuda, ours, theirs):
    queue = cuda.queue() if ours == "default" else cuda.create_queue()
    out = torch.zeros(COUNT, device="cuda")
    a = sk.full(COUNT, 21, "float32", queue=queue)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream() if theirs == "side" else None):
        tensor = torch.from_dlpack(a)
        stall(torch)
        torch.mul(tensor, 2, out=out)
    del a, tensor
    others = [sk.zeros(COUNT, "float32", queue=queue) for _ in range(8)]
    torch.cuda.synchronize()
    assert (out.cpu() == 42).all() and not others[0].numpy().any()


def test_imported_memory_is_not_released_under_our_work(torch, cuda, slow_fill):
    queue, tensor = cuda.create_queue(), torch.full((COUNT,), 21.0, device="cuda")
    slow_fill(queue, sk.empty(COUNT, "float32"), 0)
    before = torch.cuda.memory_allocated()
    result = sk.multiply(tensor, 2, queue=queue)
    del tensor
    assert torch.cuda.memory_allocated() == before
    assert (result.numpy() == 42).all()
    deadline = time.monotonic() + 30
    while torch.cuda.memory_allocated() >= before:
        assert time.monotonic() < deadline, "the tensor was never released"


def test_work_on_the_default_streams_stays_in_order(torch, cuda, slow_fill):
    tensor = torch.zeros(COUNT, device="cuda")
    slow_fill(cuda.queue(), tensor, 21)
    assert ((tensor * 2).cpu() == 42).all()


def test_every_stream_value(cuda, slow_fill):
    a = sk.zeros(COUNT, "float32")
    for stream, waits in [(None, False), (1, False), (-1, False), (2, True)]:
        slow_fill(cuda.queue(), a, 1)
        filled = cuda.queue().event()
        capsule = a.__dlpack__(stream=stream)
        assert filled.done() == waits
        assert sk.from_dlpack(capsule).buffer.address == a.buffer.address
    for stream in (0, -2, 3):
        with pytest.raises(ValueError, match="is no stream"):
            a.__dlpack__(stream=stream)
    with pytest.raises(BufferError, match="allow a copy"):
        a.__dlpack__(dl_device=(1, 0), copy=False)


def test_bad_tensors_raise(torch, cpu):
    tensor = torch.ones(4, device="cuda")
    with pytest.raises(ValueError, match="cuda:0"):
        sk.asarray([1.0] * 4, device=cpu) + tensor
    with pytest.raises(ValueError, match="cannot share"):
        sk.add(tensor, 1, out=torch.ones(4), device="cuda:0")
    with pytest.raises(TypeError, match="complex64"):
        sk.from_dlpack(tensor.to(torch.complex64))
    assert sk.asarray(tensor, device=cpu).tolist() == [1] * 4


def test_cupy_both_ways(cuda, slow_fill):
    cupy = pytest.importorskip("cupy")
    theirs = cupy.arange(COUNT, dtype="float32")
    a = sk.from_dlpack(theirs)
    assert a.buffer.address == theirs.data.ptr
    for take in (cupy.from_dlpack, cupy.asarray):
        assert take(a).data.ptr == theirs.data.ptr
        assert_array_equal(take(a[::-2]).get(), a[::-2])
    with cupy.cuda.Stream(non_blocking=True):
        slow_fill(cuda.create_queue(), a, 7)
        view = cupy.from_dlpack(a)
        assert (view.get() == 7).all()
    del view  # Its stream is gone by now.


def test_jax_both_ways(cuda, slow_fill):
    jnp = pytest.importorskip("jax.numpy")
    theirs = jnp.arange(COUNT, dtype="float32") * 2
    a = sk.from_dlpack(theirs)
    assert a.buffer.address == theirs.unsafe_buffer_pointer()
    assert_array_equal(a, np.arange(COUNT) * 2)
    ours = sk.zeros(COUNT, "float32")
    slow_fill(cuda.create_queue(), ours, 7)
    view = jnp.from_dlpack(ours)
    assert (np.asarray(view * 2) == 14).all()
    assert view.unsafe_buffer_pointer() == ours.buffer.address
