"""The export helper, whose bundles are read back by the command. It needs Triton but no GPU."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from stoker.triton import Bundle, Pointer
from stoker.triton._rules import parse_rules

X = Pointer("float32")


@pytest.fixture
def kernels(monkeypatch, tmp_path_factory):
    if importlib.util.find_spec("triton") is None:
        assert "CI" not in os.environ, "Triton is not installed"
        pytest.skip("Triton is not installed")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "triton"))
    return importlib.import_module("triton_export_kernels")


def read_back(stoker, bundle):
    bundle.save("bundle")
    done = stoker("inspect", "--json", "bundle")
    assert done.stderr == ""
    return json.loads(done.stdout)


def types_of(variant):
    return {p["name"]: (p["type"], p["multiple_of"]) for p in variant["parameters"]}


def test_rules_are_trees_with_the_constexprs_filled_in():
    names = {"n": "n", "t.0": "t.0", "BLOCK": 64}
    assert parse_rules("triton.cdiv(n, BLOCK), t[0] * 2", names) == [
        ["cdiv", "n", 64],
        ["*", "t.0", 2],
    ]
    assert parse_rules("0 < n <= BLOCK", names) == [["and", ["<", 0, "n"], ["<=", "n", 64]]]
    for text, cause in [("m", "no integer"), ("n / 2", "not allowed"), ("n +", "not a Python")]:
        with pytest.raises(ValueError, match=cause):
            parse_rules(text, names)
    with pytest.raises(TypeError, match="text"):
        parse_rules(lambda meta: (1,), names)


def test_saving_never_writes_into_or_reads_from_other_folders():
    Path("used").mkdir()
    Path("used/notes.txt").write_text("mine")
    with pytest.raises(FileExistsError):
        Bundle().save("used")
    Bundle().save("bundle")
    manifest = json.loads(Path("bundle/bundle.json").read_text())
    manifest["variants"] = [{"entry": "../used/notes.json"}]
    Path("bundle/bundle.json").write_text(json.dumps(manifest))
    for action in (Bundle.open, Bundle().save):
        with pytest.raises(ValueError, match="outside"):
            action("bundle")


def test_a_bundle_records_what_the_cache_forgets(stoker, kernels):
    bundle = Bundle()
    arguments = [Pointer("uint8"), None, (32, 1), 0.5]
    rules = {"grid": "layout[0]", "where": "True"}
    bundle.add(kernels.fill, arguments, {"MODE": "fast"}, **rules, target="sm_90")
    special, unaligned, general = read_back(stoker, bundle)
    assert types_of(special) == {
        "out": ("*u8", 16),
        "bias": ("None", 1),
        "layout.0": ("i32", 16),
        "layout.1": ("1", 1),
        "value": ("f32", 1),
    }
    assert types_of(unaligned) == types_of(special) | {"out": ("*u8", 1), "layout.0": ("i32", 1)}
    assert types_of(general) == types_of(unaligned) | {"layout.1": ("i32", 1)}
    assert general["constants"].items() >= {("MODE", "fast"), ("BLOCK", "64")}
    assert general["grid"] == "layout.0"


def test_a_constexpr_that_may_follow_from_an_argument_needs_a_where(kernels):
    bundle, tensor = Bundle(), Pointer("float32")
    tensor.shape = (128,)
    for kernel, arguments, grid, cause in [
        (kernels.sized.fn, [X, 100, 128], None, "BLOCK=128, .* values of n;"),
        (kernels.shaped, [tensor, 100], None, "BLOCK=128, .* values of n;"),
        (kernels.zero_rows, [X, 5, 7, 8], "cdiv(rows, BLOCK)", "BLOCK=8, .* columns;"),
        (kernels.scale, [X, 0.5, 256, 64, True], "cdiv(n, BLOCK)", "EVEN=True"),
    ]:
        with pytest.raises(ValueError, match=f"{cause}.* where="):
            bundle.add(kernel, arguments, grid=grid, target="sm_90")


def test_a_block_that_the_grid_divides_by_serves_any_size(stoker, kernels):
    bundle = Bundle()
    bundle.add(kernels.scale, [X, 0.5, 256], {"BLOCK": 64}, grid="cdiv(n, BLOCK)", target="sm_90")
    assert {(v["grid"], v["where"]) for v in read_back(stoker, bundle)} == {("cdiv(n, 64)", None)}


def test_heuristics_hold_only_where_they_are_known_to(stoker, kernels):
    bundle = Bundle()
    bundle.add(kernels.sized, [X, 100], target="sm_90")
    bundle.add(kernels.sized, [X, 200], where="128 < n <= BLOCK", target="sm_90")
    assert {(v["constants"]["BLOCK"], v["where"]) for v in read_back(stoker, bundle)} == {
        ("128", "n == 100"),
        ("256", "128 < n and n <= 256"),
    }


def test_a_hook_that_writes_to_a_tensor_is_refused(kernels):
    class Tensor(Pointer):
        def zero_(self):
            pass

    def export(hook):
        config = kernels.triton.Config({"BLOCK": 32}, pre_hook=hook)
        Bundle().add(kernels.tuned, [Tensor("float32"), 5], target="sm_90", config=config)

    with pytest.raises(ValueError, match="zero_, but a launch from a bundle runs no hooks"):
        export(lambda arguments: arguments["out"].zero_())
    seen = []
    export(lambda arguments: seen.append((arguments["out"].dtype, arguments["n"])))
    assert seen == [("float32", 5)]


def test_the_autotuners_choice_is_recorded_for_each_key(stoker, kernels):
    bundle = Bundle()
    with pytest.raises(ValueError, match="launch the kernel with them first"):
        bundle.add(kernels.tuned, [X, 7], target="sm_90")
    small, large = kernels.tuned.configs
    for n, config in [(3, large), (5, small), (7, large)]:
        bundle.add(kernels.tuned, [X, n], grid="cdiv(n, BLOCK)", target="sm_90", config=config)
    variants = read_back(stoker, bundle)
    assert {(v["grid"], v["tuned_for"], v["fallback"]) for v in variants} == {
        ("cdiv(n, 128)", "n == 3 or n == 7", True),
        ("cdiv(n, 32)", "n == 5", False),
    }


def test_a_bundle_takes_more_targets_and_is_replaced_whole(stoker, kernels):
    bundle = Bundle()
    bundle.add(kernels.sized, [X, 100], target="sm_90")
    bundle.save("bundle")
    bundle = Bundle.open("bundle")
    bundle.add(kernels.sized, [X, 100], target="sm_80")
    assert {v["target"] for v in read_back(stoker, bundle)} == {"sm_80", "sm_90"}
    with pytest.raises(ValueError, match="other code named sized"):
        bundle.add(kernels.another_sized(), [X], target="sm_80")
    Bundle().save("bundle")
    assert [path.name for path in Path("bundle").iterdir()] == ["bundle.json"]


def test_the_example_exports_a_bundle_that_only_its_gpu_takes(
    kernels, triton_example, triton_fixtures, stoker
):
    script = triton_fixtures.parents[2] / "examples" / "triton" / "kernels.py"
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-B", script, "bundle", "sm_90"], env=env, check=True)
    variants = stoker.json("inspect", "bundle")
    assert {v["name"] for v in variants} == {"add_kernel", "matmul_kernel", "softmax_kernel"}
    if [device["architecture"] for device in stoker.json("devices")][:1] == ["sm_90"]:
        assert triton_example("bundle").stdout.count(": right") == 3
    else:
        triton_example.fails("bundle", saying=["compiled for sm_90"])
