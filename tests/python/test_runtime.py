"""Devices, queues, events, the user's kernels, capture, the timer and the trace."""

import json
import threading

import numpy as np
import pytest
import stoker as sk

SOURCE = """
typedef struct { int add; float scale; } Change;
kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor * SIGN; }
kernel void change(global const float* x, global float* y, local float* room, Change c, short n) {
  size_t i = get_global_id(0);
  room[get_local_id(0)] = x[i];
  y[i] = room[get_local_id(0)] * c.scale + c.add + n;
}
"""


@pytest.fixture(scope="module")
def module(device):
    return sk.build_module(device, SOURCE, macros={"SIGN": True})


@pytest.fixture
def ones():
    return sk.asarray(np.ones(8, np.float32))


def test_devices_describe_themselves(device):
    assert device == sk.device(device.id) and device in set(sk.devices())
    assert device.id.startswith(device.backend) and device.accepts("opencl_c")
    assert device.properties.type in ("gpu", "accelerator", "cpu")
    assert sk.best_device(type=device.properties.type).properties.total_memory > 0
    assert any(device.id in driver.device_ids for driver in sk.drivers())


def test_buffers_and_their_transfers(device):
    queue = device.create_queue()
    first, second = device.allocate(8), queue.allocate(8, kind="host")
    queue.write(first, b"abcdefgh")
    queue.fill_bytes(first.sub(4, 4), b"xy")
    queue.copy(second, first)
    fetched = bytearray(8)
    queue.read(fetched, second)
    assert (fetched, second.kind) == (b"abcdxyxy", "host")
    assert sk.Array(first, "uint8", 2, offset=1).tolist() == list(b"bc")
    with pytest.raises(BufferError):
        queue.read(bytes(8), second)


def test_the_pool_can_be_capped(device):
    pool = device.pool()
    pool.set_cap(pool.statistics().used_bytes + 2**20)
    try:
        with pytest.raises(MemoryError, match="cap"):
            sk.empty(2**21, "int8")
    finally:
        pool.set_cap(None)


def test_events_order_queues_and_call_back(device, ones):
    gate, side = sk.HostEvent(), device.create_queue()
    twos = sk.add(ones, ones, queue=side, wait_for=[gate])
    done, called = side.event(), threading.Event()
    done.on_complete(called.set)
    with pytest.raises(TimeoutError):
        done.wait(0.01)
    assert not done.done() and not called.is_set()
    gate.signal()
    assert twos.tolist() == [2] * 8
    assert called.wait(30) and done.timestamp() <= side.event().timestamp()


def test_a_kernel_takes_each_kind_of_argument(device, module, ones):
    change = module.kernel("change")
    assert [p.kind for p in change.signature.parameters][:2] == ["pointer", "pointer"]
    y = sk.empty(8, "float32")
    record = device.allocate(sk.timestamps_size)
    launch = sk.Launch(grid=2, block=(4, 1), timestamps=record)
    by_value = np.array((10, 0.5), "i4,f4")[()]
    device.queue().launch(change, launch, sk.read_only(ones), y.buffer, sk.Local(16), by_value, 3)
    assert y.tolist() == [13.5] * 8 and sk.read_timestamps(record)[0].global_ > 0
    for factor in (2, 2.0, np.float32(2)):
        device.queue().launch(module.kernel("scale"), sk.Launch(global_=8), ones, factor)
    assert ones.tolist() == [8] * 8


@pytest.mark.parametrize(
    ("arguments", "kind", "saying"),
    [
        (lambda x: (x,), ValueError, "2"),
        (lambda x: (x, np.float64(2)), TypeError, "float64"),
        (lambda x: (x, 1e300), ValueError, "does not fit"),
        (lambda x: (3, 2), TypeError, "argument 0"),
        (lambda x: (sk.empty(8, "int32"), 2), TypeError, "int32"),
        (lambda x: (x[::2], 2), ValueError, "not contiguous"),
        (lambda x: ([1.0] * 8, 2), TypeError, "not list"),
        (lambda x: (sk.Argument.pointer(64), 2), ValueError, "not memory of"),
    ],
)
def test_a_wrong_argument_is_refused(device, module, ones, arguments, kind, saying):
    with pytest.raises(kind, match=saying):
        device.queue().launch(module.kernel("scale"), sk.Launch(global_=4), *arguments(ones))


def test_a_bad_build_or_launch_says_why(device, root):
    with pytest.raises(sk.BuildError, match="nonsense"):
        sk.build_module(device, "kernel void k() { nonsense; }")
    with pytest.raises(FileNotFoundError):
        sk.load_module(device, "missing.cl")
    with pytest.raises(ValueError, match="negative"):
        sk.Launch(grid=-1)
    assert sk.inspect(sk.read_source(root / "examples" / "scale.cl"))[0].name == "scale"


def test_a_capture_replays_and_changes(device, module, ones):
    queue, results = device.queue(), []

    def record():
        queue.launch(module.kernel("scale"), sk.Launch(grid=2, block=4), ones, 2)
        results.append(ones + ones)

    step = queue.capture(record)
    assert ones.tolist() == [1] * 8
    queue.submit(step)
    step.set_argument(0, 1, 3)
    step.set_grid(0, 1)
    queue.submit(step)
    assert results[0].tolist() == [12] * 4 + [4] * 4


def test_an_exception_ends_a_capture(device, ones):
    with pytest.raises(ZeroDivisionError):
        device.queue().capture(lambda: 1 / 0)
    with pytest.raises(ValueError, match="capture"):
        device.queue().capture(ones.numpy)
    assert ones.tolist() == [1] * 8


def test_the_timer_runs_python_functions(device, ones):
    calls = []
    timer = sk.Timer(device, max_samples=3)
    timing = timer.measure(lambda: ones + ones, after_first_run=lambda: calls.append(1))
    assert calls == [1] and len(timing.device.seconds) == 3
    assert timing.device.median > 0 and timing.host.median > 0
    assert len(timer.measure_in_turns([lambda: ones + ones] * 2)) == 2
    with pytest.raises(ValueError, match="already measuring"):
        timer.measure(lambda: timer.measure(print))


def test_a_trace_shows_spans_and_kernels(device, module, ones, tmp_path):
    with sk.Trace(tmp_path / "trace.json"), sk.TraceSpan("my step"):
        device.queue().launch(module.kernel("scale"), sk.Launch(global_=8), ones, 2)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert {"my step", "scale"} <= {event["name"] for event in events}
