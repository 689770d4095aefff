from pathlib import Path

import numpy as np
import pytest

KERNELS = """
typedef float real;
// Launched twice on the same buffers, it would count on and write out of bounds.
kernel void append(global int* count, global int* list, global int* ticks) {
  list[atomic_inc(count)] += 1 + atomic_add(ticks, 0);
}
kernel void numbers(global long* out, char a, ulong b, int c, real d) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = as_int(d);
}
kernel void sums(global const float* x, global float* sums, local float* part, float2 line) {
  part[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int i = 0; i < get_local_size(0); ++i) sum += part[i];
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum * line.x + line.y;
}
kernel void stray(global int* p) { p[1L << 44] = 1; }
kernel void shift(global const float* from, global float* to, int by) {
  to[(int)get_global_id(0) + by] = from[get_global_id(0)];
}
"""
SHIFT = "run k.cl --kernel shift --global {} -- x.npy out:o.npy:float32:8 {}"
NUMBERS = "run k.cl --kernel numbers --global 1 -- out:o.npy:int64:4"


@pytest.fixture(autouse=True)
def files(in_own_folder):
    Path("k.cl").write_text(KERNELS)
    np.save("x.npy", np.arange(8, dtype=np.float32))


def test_files_hold_exactly_one_launch(stoker, scale):
    report = stoker.json("run", scale, "--global", 8, "--", "inout:x.npy", "-2")
    assert report["timed_launches"] > 1
    np.testing.assert_array_equal(np.load("x.npy"), -2 * np.arange(8))


def test_outputs_start_zeroed_and_inputs_stay(stoker):
    np.save("t.npy", np.int32([4]))
    before = Path("t.npy").read_bytes()
    words = "run k.cl --kernel append --global 6 -- out:n.npy:int32: out:a:b.npy:int32:2x4 t.npy"
    assert "wrote a:b.npy: int32 (2, 4)" in stoker(*words.split()).stdout
    assert np.load("n.npy").tolist() == 6
    assert np.load("a:b.npy").tolist() == [[5, 5, 5, 5], [5, 5, 0, 0]]
    assert Path("t.npy").read_bytes() == before


def test_numbers_take_their_parameters_types(stoker):
    stoker(*f"{NUMBERS} -128 0xffffffffffffffff 1e6 -.1".split())
    assert np.load("o.npy").tolist() == [-128, -1, 10**6, np.float32(-0.1).view(np.int32)]


def test_a_number_may_bring_its_type(stoker):
    stoker(*f"{NUMBERS} int8:-3 uint64:7 int32:1e6 float32:1".split())
    assert np.load("o.npy").tolist() == [-3, 7, 10**6, np.float32(1).view(np.int32)]


def test_a_launch_past_an_array_changes_no_file(stoker, scale):
    np.save("x.npy", np.ones(1000, np.float32))
    words = ["run", scale, "--global", 1024, "--", "inout:x.npy", 0.5]
    stoker.fails(*words, saying=["argument 0 (inout:x.npy) has 1000 elements, and element 1023 "])
    assert np.load("x.npy").tolist() == [1] * 1000


def test_groups_local_memory_and_bytes(stoker):
    words = "run k.cl --kernel sums --grid 2 --block 4 -- x.npy out:s.npy:float32:2 local:16"
    stoker(*words.split(), "bytes:" + np.float32([2, 1]).tobytes().hex())
    assert np.load("s.npy").tolist() == [13, 45]


def test_a_write_before_an_array_is_reported(stoker):
    best = stoker.json("devices")[0]
    if best["backend"] == "opencl" and not best["unified_memory"]:
        pytest.skip("a plain cl_mem has no guard before it")
    stoker.fails(*SHIFT.format(8, -2).split(), saying=["argument 1 ", "element -2 was"])


def test_guards_keep_the_devices_alignment(stoker):
    Path("a.cl").write_text(
        "kernel void a(global char* odd, global ulong* p) { *p = (ulong)p | (ulong)odd; }"
    )
    stoker("run", "a.cl", "--global", 1, "--", "out:odd.npy:int8:3", "out:p.npy:uint64:")
    assert np.load("p.npy") % 64 == 0


def test_macros_and_two_dimensions(stoker):
    Path("m.cl").write_text(
        "kernel void m(global int* p) { p[get_global_id(1) * 3 + get_global_id(0)] = VALUE; }"
    )
    stoker("run", "m.cl", "--const", "VALUE=1 + 2", "--global", "3,2", "--", "out:m.npy:int32:6")
    assert np.load("m.npy").tolist() == [3] * 6


@pytest.mark.parametrize(
    ("line", "causes"),
    [
        (f"{NUMBERS} 128 0 0 0", ["128", "char a"]),
        (f"{NUMBERS} 0 -1 0 0", ["-1", "ulong b"]),
        (f"{NUMBERS} 0 18446744073709551616 0 0", ["ulong b"]),
        (f"{NUMBERS} 0 0 1.5 0", ["1.5", "int c"]),
        (f"{NUMBERS} 0 0 0 1e39", ["1e39", "real d"]),
        (f"{NUMBERS} 0 0 0 1e-50", ["1e-50", "real d"]),
        (f"{NUMBERS} 0 0 0 1,5", ["1,5", "not a number"]),
        (f"{NUMBERS} 0 0 int32:1.5 0", ["1.5", "int32"]),
        (f"{NUMBERS} 0 0 0 int32:1", ["int32", "float32"]),
        # It copies one array's guard to the other's.
        (SHIFT.format(9, 0), ["argument 1 (out:o.npy:float32:8)", "element 8 was"]),
        (f"{NUMBERS} 0 0 0", ["takes 5", "not 4"]),
        (f"{NUMBERS} 0 0 0 bytes:123", ["bytes:HEX"]),
        (f"{NUMBERS} inout:./o.npy", ["two arguments", "o.npy"]),
        ("run k.cl --kernel numbers --global 1 -- 0 0 0 0 0", ["long* out", ".npy"]),
        ("run k.cl --kernel numbers --global 1 -- out:o.npy:float32:8 0 0 0 0", ["float32"]),
        ("run k.cl --kernel numbers --global 1 -- out:o.npy:4", ["DTYPE:SHAPE"]),
        ("run k.cl --kernel numbers --global 1 -- out:o.npy:float:4", ["float32"]),
        (NUMBERS.replace("--global 1", "--grid 1 --block 1000000") + " 0 0 0 0", ["1000000"]),
        ("run k.cl --kernel stray --global 1 -- out:o.npy:int32:1", ["kernel"]),
        ("run k.cl --global 1", ["append", "numbers", "sums"]),
        ("run k.cl --kernel absent --global 1", ["absent", "numbers"]),
        ("run broken.cl --global 1 -- out:o.npy:int32:1", ["broken.cl", "oops"]),
        ("run broken.cl --global 1 -- out:no/o.npy:int32:1", ["no/o.npy"]),
    ],
)
def test_bad_input_leaves_the_output_alone(stoker, line, causes):
    Path("broken.cl").write_text("kernel void k(global int* p) { oops; }")
    Path("o.npy").write_text("old")
    before = sorted(Path().iterdir())
    stoker.fails(*line.split(), saying=causes)
    assert Path("o.npy").read_text() == "old"
    assert sorted(Path().iterdir()) == before
