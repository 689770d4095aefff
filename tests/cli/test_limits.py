"""Input past a limit in docs/limits.md is refused under a cap on memory and CPU time."""

import json
import resource
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

MIB = 1 << 20
MEMORY_CAP = 1024 * MIB
SECONDS_CAP = 10


def refusal(stoker, *words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))

    done = subprocess.run(
        [stoker.path, *words],
        env=stoker.env or None,
        preexec_fn=cap,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1, done.stderr[:1000]
    return done.stderr


def doubling(first, levels):
    lines = [f"#define A{n + 1} A{n} A{n}\n" for n in range(levels)]
    return f"#define A0 {first}\n{''.join(lines)}A{levels}"


def spirv(id_bound, instructions=0):
    return struct.pack("<5I", 0x07230203, 0x10000, 0, id_bound, 0) + b"\0\0\1\0" * instructions


@pytest.mark.parametrize(
    ("name", "contents", "limit"),
    [
        ("tokens.cl", lambda: ";" * (9 * MIB), "8000000 tokens"),
        ("macros.cl", lambda: doubling("x", 60), "8000000 tokens"),
        ("long_macros.cl", lambda: doubling("x" * MIB, 20), "8000000 tokens"),
        ("arguments.cl", lambda: "#define F(x) x\n" + "F(" * 10**5 + ")" * 10**5, "8000000 tokens"),
        ("calls.cl", lambda: "#define F(x) x\n" + "F(" * 300 + ")" * 300, "256 deep"),
        ("brackets.cu", lambda: "namespace a {" * 10**5, "1024 deep"),
        ("includes.cu", lambda: "#include <absent>\n" * (10**5 + 1), "100000 #include"),
        ("entry.ptx", lambda: ".version 8.0 .entry k(" + "," * (60 * MIB), "500000 tokens"),
        ("ids.spv", lambda: spirv(2**32 - 1), "4194303"),
        ("instructions.spv", lambda: spirv(1, 2**24 + 1), "16777216 instructions"),
        ("nested.json", lambda: "[" * (10 * MIB), "64 deep"),
        ("values.json", lambda: "[" + "{}," * (5 * MIB), "4000000 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_contents_past_a_limit(stoker, name, contents, limit):
    stoker.hide_devices()
    data = contents()
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    message = refusal(stoker, "inspect", name)
    Path(name).unlink()
    assert name in message
    assert limit in message


@pytest.mark.parametrize(
    ("name", "limit"), [("k.cl", "32 MiB"), ("k.spv", "512 MiB"), ("k.json", "64 MiB")]
)
def test_a_huge_file_is_not_read(stoker, name, limit):
    stoker.hide_devices()
    with Path(name).open("wb") as file:
        file.truncate(4 * MEMORY_CAP)
    message = refusal(stoker, "inspect", name)
    Path(name).unlink()
    assert limit in message


def test_includes_that_double_at_each_level(stoker):
    stoker.hide_devices()
    for level in range(60):
        Path(f"{level}.cl").write_text(f'#include "{level + 1}.cl"\n' * 2 + "// padding\n" * 200)
    Path("60.cl").write_text("")
    assert "32 MiB" in refusal(stoker, "inspect", "0.cl")


def test_a_triton_signature_with_no_end(stoker, triton_fixtures):
    stoker.hide_devices()
    shutil.copytree(triton_fixtures / "bundle-v1" / "add_kernel-223dd07b4b39", "entry")
    Path("entry/add_kernel.source").write_text("tt.func public @k(" + "," * (20 * MIB) + ")\n}")
    assert "32768 parameters" in refusal(stoker, "inspect", "entry")


def test_a_long_list_of_objects_takes_linear_time(stoker):
    Path("run.json").write_text(json.dumps({"version": 1, "rows": [{}] * 500_000}))
    assert "no field 'device'" in refusal(stoker, "compare", "run.json", "run.json")


def test_a_header_that_claims_terabytes(stoker):
    header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (1000000, 1000000)}"
    Path("a.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)
    stoker.fails("apply", "sum", "a.npy", "-o", "b.npy", saying=["needs 4000000000000 bytes"])
