"""`tune`, on the CPU. Which candidate wins is a matter of timing, so no test depends on it."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def own_tuning(in_own_folder, monkeypatch):
    monkeypatch.setenv("STOKER_DEVICE", "cpu")
    monkeypatch.setenv("STOKER_CACHE_DIR", str(Path.cwd() / "my cache"))


def write_tuning(stoker, parameters, /, **changes):
    (device,) = stoker.json("devices", "--device", "cpu")
    stored = {
        "backend": device["backend"],
        "device": f"{device['name']} (cpu, {device['compute_units']} compute units)",
        "driver": device["driver_version"],
        "stoker": stoker("--version").stdout.split()[1],
        "parameters": parameters,
        **changes,
    }
    path = Path(stoker.json("tune", "--show")["path"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(stored, indent=1), encoding="utf-8-sig", newline="\r\n")
    return path


def values_of(report):
    return {setting["name"]: setting["value"] for setting in report["settings"]}


def test_a_search_stores_its_steps_and_keeps_the_others(stoker):
    path = write_tuning(stoker, {"matmul.depth": 128})
    report = stoker.json("tune", "transpose", "sort")
    skipped, *steps = report["steps"]
    assert (skipped["name"], skipped["outcome"]) == ("sort", "skipped")
    assert [step["name"] for step in steps] == ["transpose.tile_x", "transpose.tile_y"]
    expected = {"matmul.depth": 128}
    for step in steps:
        assert all(candidate["speedup"] > 0 for candidate in step["candidates"])
        (setting,) = step["settings"]
        assert (setting["value"] != setting["default"]) == (step["outcome"] == "changed")
        expected |= values_of(step)
    assert values_of(stoker.json("tune", "--show")) == expected
    assert list(path.parent.iterdir()) == [path]


def test_ctrl_c_keeps_the_steps_done(stoker):
    command = [stoker.path, "tune", "transpose", "matmul"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert any(line.startswith(b"transpose.tile_x") for line in process.stdout)
        process.send_signal(signal.SIGINT)
        assert b"interrupted" in process.communicate(timeout=120)[1]
    assert process.returncode == 1
    stored = values_of(stoker.json("tune", "--show"))
    assert "transpose.tile_x" in stored and "matmul.depth" not in stored


def test_a_stored_tuning_is_used_shown_and_reset(stoker):
    def bench():
        run = stoker.json("bench", "add", "--shape", 100_000, "--rounds", 1, "--warm")
        assert run["rows"][0]["status"] == "ok"
        return run["tuning"]

    path = write_tuning(stoker, {"elementwise.share": 4096, "matmul.depth": 512})
    assert bench() == "elementwise.share=4096"
    assert stoker.json("devices", "--device", "cpu")[0]["tuned"]
    assert f"tuned: 1 of 2 parameters changed, in {path}" in stoker("devices").stdout
    assert "4096  (default 16384)" in stoker("tune", "--show").stdout
    for _ in range(2):
        assert "not tuned" in stoker("tune", "--reset").stdout
    assert not path.exists() and bench() is None


@pytest.mark.parametrize(
    ("parameters", "changes", "cause"),
    [
        ({"elementwise.share": 0}, {}, "not among its candidates"),
        ({"matmul.speed.64_4x4_16": 101}, {}, "not among its candidates"),
        ({"elementwise.share": "4096"}, {}, "an integer"),
        ({"elementwise.shares": 4096}, {}, "no parameter"),
        ({}, {"stoker": "0.0.1"}, "0.0.1"),
        ({}, {"driver": "older"}, "older"),
        ({}, {"device": "another"}, "another"),
    ],
)
def test_a_file_with_any_fault_is_ignored(stoker, parameters, changes, cause):
    write_tuning(stoker, {"matmul.depth": 128, **parameters}, **changes)
    shown = stoker.json("tune", "--show")
    assert shown["settings"] == [] and cause in shown["why_ignored"]


def test_calls_work_whatever_is_in_the_files_place(stoker):
    path = write_tuning(stoker, {"elementwise.share": 4096})
    path.write_bytes(path.read_bytes()[:-9])
    assert "not whole JSON" in stoker("devices").stdout
    stoker("apply", "add", 1, 2, "-o", "sum.npy")
    path.unlink()
    os.mkfifo(path)
    stoker("apply", "add", 1, 2, "-o", "sum.npy")
    stoker.fails("tune", saying=["not a plain file"])


def test_refusals_come_before_the_work(stoker):
    stoker.fails("tune", "transpose", "matmull", saying=["matmull"])
    stoker.fails("tune", "matmul", "--reset", saying=["excludes"], status=2)
    Path("my cache").write_text("a file")
    stoker.fails("tune", saying=["cannot write", "my cache", "STOKER_CACHE_DIR"])
