"""Importing, threads, Ctrl-C, exit and fork."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import stoker as sk

NO_DEVICES = {
    "OCL_ICD_VENDORS": ".",
    "OCL_ICD_FILENAMES": "",
    "CUDA_VISIBLE_DEVICES": "",
    "STOKER_DEVICE": "",
}


def test_importing_starts_no_driver(python):
    script = """
        import sys, stoker, stoker.triton
        maps = open("/proc/self/maps").read()
        print([name for name in ("libcuda", "libOpenCL", "libze_", "libnvrtc") if name in maps],
              [name for name in ("numpy", "triton") if name in sys.modules])
    """
    assert python(script) == "[] []\n"


def test_with_no_device_the_error_says_what_to_install(python):
    script = """
        import stoker
        stoker.triton.Bundle()
        try:
            stoker.asarray([1])
        except stoker.UnsupportedError as error:
            print(error)
    """
    assert "apt install pocl-opencl-icd" in python(script, **NO_DEVICES)


@pytest.mark.parametrize(
    "wait",
    [lambda a: a.numpy(), lambda a: a.device.wait(), lambda a: np.from_dlpack(a, device="cpu")],
)
def test_other_threads_run_during_a_wait(device, wait):
    gate, a = sk.HostEvent(), sk.asarray([1.0], "float32")
    late = sk.add(a, a, queue=device.create_queue(), wait_for=[gate])
    threading.Timer(0.02, gate.signal).start()
    wait(late)  # This would never end if it held the GIL.
    assert gate.done()


def test_other_threads_run_during_a_compile(python):
    script = """
        import sys, threading, stoker
        device = stoker.best_device()
        sys.setswitchinterval(1000)  # The other thread now runs only if this one lets go.
        go, ran = threading.Event(), []
        threading.Thread(target=lambda: (go.wait(), ran.append(True))).start()
        go.set()
        stoker.build_module(device, "kernel void k(global int* x) { *x = 1; }")
        print(ran)
    """
    assert python(script, STOKER_CACHE_MIB="0") == "[True]\n"


def test_threads_share_a_device(device):
    def work(number):
        queue = device.create_queue()
        total = sk.asarray(np.zeros(64, np.float32))
        for _ in range(50):
            total = sk.add(total, np.full(64, number, np.float32), queue=queue)
        return total.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [[50 * number] * 64 for number in range(8)]


def test_ctrl_c_ends_each_kind_of_wait(python):
    script = """
        import os, signal, threading, numpy as np, stoker as sk
        signal.signal(signal.SIGINT, signal.default_int_handler)
        device = sk.best_device()
        queue = device.queue()
        a = sk.asarray([1.0], "float32")

        def interrupted(wait):
            try:
                threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
                wait()
            except KeyboardInterrupt:
                return True

        gate = sk.HostEvent()
        b = sk.add(a, a, wait_for=[gate])
        done = queue.event()
        for wait in (b.numpy, queue.wait, done.wait, lambda: done.wait(100), sk.synchronize):
            assert interrupted(wait)
        gate.signal()
        assert b.tolist() == [2]

        # And for a kernel that is running, and ends only when the host says so.
        if device.properties.host_pointers:
            spin = "kernel void k(global ulong* at) { while (*(volatile global int*)*at == 0); }"
            flag = np.zeros(1, np.int32)
            at = sk.asarray([flag.ctypes.data], "uint64")
            queue.launch(sk.build_module(device, spin).kernel(), sk.Launch(global_=1), at)
            assert interrupted(at.numpy) and interrupted(queue.wait)
            flag[0] = 1
            queue.wait()
    """
    python(script)


def test_exit_with_work_callbacks_and_daemon_threads(python):
    script = """
        import threading, time, numpy as np, stoker as sk
        device = sk.best_device()
        a = sk.asarray(np.ones(2**20, np.float32))
        (a + a).numpy()

        def forever(action):
            def loop():
                while True:
                    action()
            threading.Thread(target=loop, daemon=True).start()

        small, side = sk.asarray([1.0], "float32"), device.create_queue()
        forever(lambda: (small + np.ones(1, np.float32)).numpy())
        forever(lambda: (side.event().on_complete(lambda: time.sleep(0)), time.sleep(0.001)))
        never, held = sk.HostEvent(), device.create_queue()
        sk.add(np.ones(4, np.float32), small, queue=held, wait_for=[never]).buffer
        held.event().on_complete(lambda: None)
        forever(never.wait)
        time.sleep(0.05)
        view = np.from_dlpack(a + a, device="cpu")
        for _ in range(100):
            a += a
        device.queue().event().on_complete(lambda: print("called"))
    """
    assert python(script) == "called\n"


def test_a_callbacks_exception_is_reported(python):
    script = """
        import sys, stoker as sk
        sys.unraisablehook = lambda failure: print(failure.exc_type.__name__)
        sk.best_device().queue().event().on_complete(lambda: 1 / 0)
    """
    assert python(script) == "ZeroDivisionError\n"


@pytest.mark.parametrize("work", ["sk.take(a, at)", "a[at] = 0"])
def test_a_bad_index_that_nobody_collects_is_reported_at_exit(python, work):
    script = f"""
        import sys, stoker as sk
        sys.unraisablehook = lambda failure: print(repr(failure.exc_value))
        a, at = sk.asarray([1, 2, 3, 4]), sk.asarray([9])
        {work}
    """
    printed = python(script)
    assert printed.startswith("BadIndexError")
    assert "index 9 is out of range" in printed


def test_a_forked_child_gets_an_error_unless_it_was_first(python):
    script = """
        import os, sys, warnings, numpy as np, stoker as sk
        warnings.simplefilter("ignore")

        def in_child(action):
            if (child := os.fork()) == 0:
                try:
                    print(action())
                except (sk.UnsupportedError, BufferError) as error:
                    print("fork" in str(error))
                sys.exit()
            assert os.waitpid(child, 0)[1] == 0

        in_child(lambda: sk.asarray([1, 2]).tolist())
        a, shared = sk.asarray([1.0], "float32"), sk.from_dlpack(np.ones(3))
        view, gate = np.from_dlpack(a, device="cpu"), sk.HostEvent()
        gate.on_complete(lambda: None)
        for action in (a.numpy, lambda: a + a, a.__dlpack__, gate.wait):
            in_child(action)
        print(a.tolist())
    """
    assert python(script) == "[1, 2]\nTrue\nTrue\nTrue\nTrue\n[1.0]\n"


@pytest.mark.parametrize("setting", ["", "0"])
def test_pocl_has_a_thread_on_each_cpu_unless_told_otherwise(python, cpu, setting):
    allowed = os.sched_getaffinity(0)
    if not cpu.properties.name.startswith(("pthread-", "cpu-")):
        pytest.skip("the CPU's driver is not PoCL")
    if len(allowed) < 2 or cpu.properties.compute_units != len(allowed):
        pytest.skip("PoCL does not have one thread for each of several CPUs")
    printed = python(
        f"""
        import os, stoker
        stoker.zeros(1, device="{cpu.id}").numpy()
        masks = [os.sched_getaffinity(int(thread)) for thread in os.listdir("/proc/self/task")]
        print(sorted(min(mask) for mask in masks if len(mask) == 1), len(os.sched_getaffinity(0)))
        """,
        POCL_AFFINITY=setting,
    )
    assert printed.strip() == f"{[] if setting else sorted(allowed)} {len(allowed)}"
