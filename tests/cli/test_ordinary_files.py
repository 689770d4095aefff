"""Files as editors, shells and NumPy save them."""

import json
import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

RESULTS = Path(__file__).resolve().parents[1] / "fixtures" / "bench" / "v1-own-kernel.json"
# A shell would run the command in it.
FOLDER = Path("Mes noyaux é $(touch ran); x")
KERNEL = """// Größe
#define HEADER "step size.h"
#include {include}
#define TWICE(x) \\ \t
  (2 * (x))
kernel void k(global int* out) {{ *out = TWICE(STEP) + N; }}"""


def run_kernel(stoker, prefix, include, encoding, newline):
    FOLDER.mkdir()
    for name, text in [("K.CL", KERNEL.format(include=include)), ("step size.h", "#define STEP 3")]:
        (FOLDER / name).write_text(text, encoding=encoding, newline=newline)
    stoker(
        *prefix,
        *[FOLDER / "K.CL", "--global", 1, "--const", "N=1 // `touch ran`"],
        *["--", f"out:{FOLDER / 'OUT.NPY'}:int32:1"],
    )
    assert np.load(FOLDER / "OUT.NPY")[0] == 7
    assert not list(Path().rglob("ran"))


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_a_kernel_and_its_header(stoker, encoding, newline):
    run_kernel(stoker, ["run"], '"step size.h"', encoding, newline)
    stoker.hide_devices()
    assert stoker.json("inspect", FOLDER / "K.CL")[0]["name"] == "k"


def test_an_include_that_opencl_finds(stoker):
    run_kernel(stoker, ["run", "--device", "opencl"], "HEADER", "utf-8", "\n")


def test_an_include_that_ocloc_finds(stoker, spirv_runtime):
    prefix = ["ze", stoker.path, "run", "--device", "level_zero"]
    run_kernel(stoker, prefix, "HEADER", "utf-8", "\n")


def save_again(path, encoding):
    value = json.loads(path.read_text(), parse_int=float)
    text = json.dumps(value, indent="\t", sort_keys=True, ensure_ascii=False)
    path.write_text(text, encoding=encoding, newline="\r\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_results_saved_again(stoker, encoding):
    save_again(Path(shutil.copy(RESULTS, "My Run.JSON")), encoding)
    assert stoker.json("compare", RESULTS, "My Run.JSON") == stoker.json(
        "compare", RESULTS, RESULTS
    )


@pytest.mark.parametrize("fixture", ["bundle-v1", "sm80-3.6"])
def test_triton_files_saved_again(stoker, triton_fixtures, fixture):
    stoker.hide_devices()
    shutil.copytree(triton_fixtures / fixture, FOLDER)
    before = stoker.json("inspect", FOLDER)
    for path in FOLDER.rglob("*"):
        if path.suffix == ".json":
            save_again(path, "utf-8-sig")
        elif path.suffix in {".source", ".ttir", ".ptx"}:
            path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
            if path.suffix == ".ptx":
                path.with_suffix(".cubin").unlink()
    assert stoker.json("inspect", FOLDER) == before


def numpy_arrays():
    for code in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]:
        plain = (np.arange(24) % 7).reshape(2, 3, 4).astype(code)
        yield from [plain, plain.astype(plain.dtype.newbyteorder())]
    yield plain.astype(ml_dtypes.bfloat16)
    yield from [plain.T, plain.T.astype(">f8"), plain[::-1, :, ::2], plain[0, 0, 1]]
    yield from [plain[:, :0], np.ones((1,) * 8)]


def test_every_npy_that_numpy_writes(stoker):
    arrays = list(numpy_arrays())
    for index, array in enumerate(arrays):
        with Path(f"{index}.npy").open("wb") as file:
            np.lib.format.write_array(file, np.asarray(array), version=(1 + index % 3, 0))
    parameters = ", ".join(f"global void* a{index}" for index in range(len(arrays)))
    Path("k.cl").write_text(f"kernel void k({parameters}) {{}}")
    stoker("run", "k.cl", "--global", 1, "--", *(f"inout:{n}.npy" for n in range(len(arrays))))
    for index, array in enumerate(arrays):
        saved = np.load(f"{index}.npy")
        assert saved.dtype.isnative
        if array.dtype == ml_dtypes.bfloat16:
            saved = saved.view(array.dtype)
        np.testing.assert_array_equal(
            saved, array.astype(array.dtype.newbyteorder("=")), strict=True
        )
