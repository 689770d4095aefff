"""DLPack with NumPy on a CPU device. test_cuda.py has PyTorch, CuPy and JAX."""

import ctypes
import gc
import weakref

import ml_dtypes
import numpy as np
import pytest
import stoker as sk
from numpy.testing import assert_array_equal

READ_ONLY, IS_COPIED = 1, 2
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def field(capsule, offset, kind):
    """A member of a DLManagedTensorVersioned, by its offset in the specification's struct."""
    return kind.from_address(capsule_pointer(capsule, b"dltensor_versioned") + offset)


def flags_of(array, **options):
    capsule = array.__dlpack__(max_version=(1, 0), **options)
    return field(capsule, 24, ctypes.c_uint64).value


def address_of(array):
    return array.buffer.address + array.offset * array.itemsize


class BeforeVersion1:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("key", [..., np.s_[::-1, 1::2], np.s_[1, 2, ...]])
@pytest.mark.parametrize("wrap", [lambda array: array, BeforeVersion1])
def test_both_directions_keep_the_address(cpu, host, key, wrap):
    a = sk.from_dlpack(wrap(host[key]))
    assert (a.device, address_of(a)) == (cpu, host[key].ctypes.data)
    assert_array_equal(a.numpy(), host[key])
    own = sk.asarray(host, device=cpu)[key]
    view = np.from_dlpack(wrap(own))
    assert (view.ctypes.data == address_of(own)) == (own.offset == 0)
    assert_array_equal(view, host[key], strict=True)


def test_a_negative_stride_is_exported_only_on_request(cpu, host):
    backwards = sk.asarray(host, device=cpu)[::-1]
    assert flags_of(backwards) == IS_COPIED
    assert min(np.from_dlpack(backwards).strides) > 0
    assert np.from_dlpack(backwards, copy=False).ctypes.data == address_of(backwards)
    assert np.asarray(backwards, copy=False).ctypes.data == address_of(backwards)


def test_asarray_shares_on_request(cpu, host):
    for values in (host, host.astype(ml_dtypes.bfloat16)):
        assert address_of(sk.asarray(values, copy=False)) == values.ctypes.data
    a = sk.asarray(host, device=cpu)
    assert np.asarray(a, copy=False).ctypes.data == address_of(a)
    assert not hasattr(a, "__cuda_array_interface__")


def test_shared_memory_needs_no_waiting_by_hand(cpu):
    ours = sk.zeros(2**23, "float32", device=cpu)
    theirs = np.zeros(2**23, np.float32)
    for array, view in [(ours, np.from_dlpack(ours)), (sk.from_dlpack(theirs), theirs)]:
        for step in range(1, 4):
            array += 1
            assert view[-1] == view[2**22 - 1] == step
        total = array + 1
        view[::-1] = 0
        assert (total.numpy() == 4).all()


def test_numpy_arrays_serve_as_outputs(cpu, host):
    out = np.empty_like(host)
    assert sk.add(host, 1, out=out) is out
    assert_array_equal(out, host + 1)


def test_an_owner_lives_as_long_as_the_work_and_no_longer(cpu):
    values = np.ones(64, np.float32)
    alive = weakref.ref(values)
    gate, queue = sk.HostEvent(), cpu.create_queue()
    result = sk.add(values, 1, queue=queue, wait_for=[gate])
    del values
    gc.collect()
    assert alive() is not None
    gate.signal()
    assert result.tolist() == [2] * 64
    released = sk.HostEvent()
    queue.event().on_complete(released.signal)
    released.wait(30)
    assert alive() is None


def test_an_export_holds_the_memory_until_it_is_dropped(cpu):
    gc.collect()
    used = cpu.pool().statistics().used_bytes
    for export in (np.from_dlpack, sk.Array.__dlpack__):
        held = export(sk.empty(2**20, "int8", device=cpu))
        assert cpu.pool().statistics().used_bytes == used + 2**20
        del held
        assert cpu.pool().statistics().used_bytes == used


def test_read_only_memory_is_read_and_never_written(cpu, host):
    host.flags.writeable = False
    a = sk.from_dlpack(host)
    assert address_of(a) == host.ctypes.data
    assert_array_equal(a + 1, host + 1)
    scale = sk.build_module(cpu, "kernel void k(global float* x) { x[0] = 0; }").kernel()
    queue = cpu.queue()
    for write in [
        lambda: a.__iadd__(1),
        lambda: a[1:].__setitem__(0, 1),
        lambda: a.fill(0),
        lambda: sk.copy(a, out=host),
        lambda: sk.transpose_in_place(a[:, :4]),
        lambda: queue.zero(a.buffer),
        lambda: queue.write(a.buffer, bytes(a.nbytes)),
        lambda: queue.launch(scale, sk.Launch(global_=1), host),
    ]:
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert not np.from_dlpack(a).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        a.__dlpack__()
    assert (flags_of(a), flags_of(a, copy=True), flags_of(a.copy())) == (READ_ONLY, IS_COPIED, 0)


def test_jaxs_arrays_are_read_only(cpu, host):
    theirs = type("ArrayImpl", (BeforeVersion1,), {"__module__": "jaxlib._jax"})(host)
    a = sk.from_dlpack(theirs)
    assert address_of(a) == host.ctypes.data
    for write in [lambda: a.fill(0), lambda: sk.add(a, 1, out=theirs)]:
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert not sk.from_dlpack(theirs, copy=True).buffer.is_read_only


def test_copy_and_device_are_honoured(device, host):
    a = sk.asarray(host)
    fetched = np.from_dlpack(a, device="cpu", copy=True)
    assert_array_equal(fetched, host)
    assert fetched.ctypes.data != address_of(a)
    copied = sk.from_dlpack(host, device=device, copy=True)
    assert copied.device == device and address_of(copied) != host.ctypes.data
    with pytest.raises(BufferError, match="ask for the host"):
        a.__dlpack__(dl_device=(10, 0))
    with pytest.raises(ValueError, match="no streams"):
        a.__dlpack__(dl_device=(1, 0), stream=1)
    with pytest.raises(ValueError, match="no memory that can be shared"):
        sk.from_dlpack(host.astype(">f4"), copy=False)


class OnRocm:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, *, dl_device=None, copy=None, **options):
        assert (dl_device, copy) == ((1, 0), True)
        return self.array.copy().__dlpack__(**options)

    def __dlpack_device__(self):
        return (10, 0)


def test_a_tensor_on_a_foreign_device_is_copied_only_on_request(cpu, host):
    for options in ({"copy": True}, {"device": cpu}):
        assert_array_equal(sk.from_dlpack(OnRocm(host), **options), host)
    for options in ({}, {"copy": False, "device": cpu}):
        with pytest.raises(BufferError, match=r"type 10.*copy=True"):
            sk.from_dlpack(OnRocm(host), **options)


def test_a_capsule_serves_once(host):
    capsule = host.__dlpack__()
    assert_array_equal(sk.from_dlpack(capsule), host)
    with pytest.raises(ValueError, match="only once"):
        sk.from_dlpack(capsule)
    with pytest.raises(TypeError, match="__dlpack__"):
        sk.from_dlpack([1, 2])


@pytest.mark.parametrize(
    ("offset", "value", "kind", "saying"),
    [
        (0, 2, sk.UnsupportedError, r"DLPack 2\."),
        (40, 10, sk.UnsupportedError, "type 10"),
        (48, -1, ValueError, "-1 axes"),
        (52, 5 | 64 << 8 | 1 << 16, TypeError, "complex64"),
        (52, 2 | 32 << 8 | 4 << 16, TypeError, "4 lanes"),
    ],
)
def test_a_tensor_that_is_refused_is_still_released(offset, value, kind, saying):
    values = np.ones(4, np.float32)
    alive = weakref.ref(values)
    capsule = values.__dlpack__(max_version=(1, 0))
    field(capsule, offset, ctypes.c_int32).value = value
    del values
    with pytest.raises(kind, match=saying):
        sk.from_dlpack(capsule)
    assert alive() is None


def test_arrays_on_two_devices_do_not_mix(python):
    script = """
        import numpy as np, pytest, stoker as sk
        first, second = sk.devices()[:2]
        a, b = sk.asarray([1, 2], device=first), sk.asarray([3, 4], device=second)
        for mix in (lambda: a + b, lambda: a.__setitem__(..., b), lambda: sk.copy(a, out=b)):
            with pytest.raises(ValueError, match=f"{second.id}"):
                mix()
        with pytest.raises(ValueError, match="leave `device` out"):
            sk.zeros(1, device=first, queue=second.queue())
        assert b.to_device(first).device == first and b.to_device(first).tolist() == [3, 4]
    """
    python(script, POCL_DEVICES="pthread pthread")


def test_a_shared_host_tensor_goes_to_the_other_operands_device(python):
    script = """
        import numpy as np, pytest, stoker as sk
        first, second = [d for d in sk.devices() if d.properties.host_pointers][:2]
        host = np.array([1, 2])
        shared, a = sk.from_dlpack(host, device=first), sk.asarray([3, 4], device=second)
        for total in (a + shared, shared[::-1] + a[::-1]):
            assert total.device == second and sorted(total.tolist()) == [4, 6]
        a[...] = shared
        assert a.tolist() == [1, 2]
        with pytest.raises(ValueError, match=second.id):
            shared += a
    """
    python(script, POCL_DEVICES="pthread pthread")


class GivesCopies(BeforeVersion1):
    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options, copy=True)


class ConvertsByCopying:
    def __array__(self, dtype=None, copy=None):
        if copy is False:
            raise ValueError("it needs a copy")
        return np.zeros((6, 4), np.float32).T


def test_an_output_that_gives_a_copy_is_refused(cpu, host):
    for out in (GivesCopies(np.zeros_like(host)), ConvertsByCopying()):
        with pytest.raises(ValueError, match="a copy"):
            sk.add(host, 1, out=out)
        assert_array_equal(sk.add(host, out), host)


def test_an_array_may_go_back_and_forth_for_long(cpu, python):
    script = """
        import weakref, numpy as np, stoker as sk
        first = np.ones(4)
        alive, a = weakref.ref(first), sk.from_dlpack(first)
        for _ in range(50_000):
            a = sk.from_dlpack(np.from_dlpack(a))
        del first, a
        assert alive() is None
    """
    python(script)
