from pathlib import Path


def test_a_device_adds_what_the_kernel_needs(stoker, scale):
    (kernel,) = stoker.json("inspect", scale)
    assert kernel["name"] == "scale"
    assert [(p["name"], p["kind"], p["dtype"]) for p in kernel["parameters"]] == [
        ("data", "pointer", "float32"),
        ("factor", "scalar", "float32"),
    ]
    assert 0 < kernel["suggested_group_size"] <= kernel["max_group_size"]
    assert stoker("inspect", scale).stdout.startswith("scale(float* data, float factor)\n  on ")


def test_macros_and_includes_with_and_without_a_device(stoker):
    Path("my headers").mkdir()
    Path("my headers/real.h").write_text("typedef REAL real;")
    Path("K.CL").write_bytes(
        b"\xef\xbb\xbf#include <real.h>\r\n// \xc3\xa9\r\n"
        b"__attribute__((reqd_work_group_size(N, 1, 1))) kernel void k(real x) {}"
    )
    words = ["--const", "REAL=short", "--const", "N=2 * 4", "-I", "my headers", "K.CL"]
    for built in (True, False):
        (kernel,) = stoker.json("inspect", *words)
        assert ("device" in kernel) == built
        assert kernel["parameters"][0]["dtype"] == "int16"
        assert kernel["required_block"] == [8, 1, 1]
        stoker.hide_devices()


def test_cuda_and_ptx_need_no_gpu(stoker):
    Path("k.cu").write_text('extern "C" __global__ void k(const double* x) {}')
    Path("k.ptx").write_text(
        ".version 8.0\n.target sm_75\n.address_size 64\n.entry k(.param .f32 x) { ret; }"
    )
    assert stoker("inspect", "k.cu").stdout.startswith("k(const double* x)\n")
    assert stoker("inspect", "k.ptx").stdout.startswith("k(f32)\n")


def test_bad_files(stoker):
    for name, text, cause in [
        ("broken.cl", "\nkernel void k() { oops; }", "oops"),
        ("none.cl", "// Nothing here.", "no kernel"),
        ("notes.txt", "kernel void k() {}", ".cl"),
        ("cut.cubin", "\x7fELF\2\1\1", "truncated"),
    ]:
        Path(name).write_text(text)
        stoker.fails("inspect", name, saying=[name, cause])
    stoker.fails("inspect", "absent.cl", saying=["absent.cl", "No such file"])
