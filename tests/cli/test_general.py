"""Usage, `devices`, `check` and the example."""

import re

import pytest


@pytest.mark.parametrize("command", ["devices", "check", "apply", "inspect", "run", "tune", "ze"])
def test_help_has_examples(stoker, command):
    assert command in stoker("--help").stdout
    assert f"Examples:\n  stoker {command}" in stoker(command, "--help").stdout


def test_version(stoker):
    assert re.fullmatch(r"stoker \d+\.\d+\.\d+\n", stoker("--version").stdout)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "Usage"),
        ("chek", "chek"),
        ("devices --jason", "--jason"),
        ("apply add 1 2", "--output"),
        ("apply softmax a.npy -o b.npy --axis last", "--axis"),
        ("apply zeros --shape 3x-1 -o b.npy", "3x-1"),
        ("inspect", "PATH"),
        ("inspect k.cl --const N", "NAME=VALUE"),
        ("run k.cl", "--grid or --global"),
        ("run k.cl --grid 1 --global 1", "excludes"),
        ("run k.cl --global 1,2,3,4", "1,2,3,4"),
        ("run k.cl --global=-1", "-1"),
        ("run k.cl --global 1 --repeat=-1", "--repeat"),
        ("run k.cl --global 1 --repeat 2.5", "'2.5' is not a whole number"),
        ("run k.cl --global 1 --shared nan", "--shared"),
        ("bench --seconds nan", "--seconds: 'nan' is not a number from 0 to 1000000"),
        ("bench --seconds -inf", "'-inf'"),
        ("bench --seconds 1e999", "--seconds"),
        ("bench --rounds 01001", "--rounds"),  # As octal it would be in range.
        ("compare a.json b.json --threshold nan", "--threshold"),
        ("probe --size true", "--size"),
    ],
)
def test_wrong_usage_is_status_2(stoker, line, cause):
    stoker.fails(*line.split(), saying=[cause], status=2)


def test_devices_can_be_chosen_by_id(stoker):
    devices = stoker.json("devices")
    assert devices
    for device in devices:
        assert device["name"] in stoker("devices").stdout
        assert device["compute_units"] > 0
        assert [d["id"] for d in stoker.json("devices", "--device", device["id"])] == [device["id"]]
    stoker.fails("check", "--device", "opencl:99", saying=["opencl:99", devices[0]["id"]])


def test_with_no_device(stoker):
    stoker.hide_devices()
    assert stoker.json("devices") == []
    assert "install" in stoker("devices").stdout
    stoker.fails("check", saying=["device", "install"])


def test_check_ends_with_three_results(stoker):
    rows = stoker.json("check")["rows"]
    assert [row["op"] for row in rows] == ["add", "softmax", "matmul"]
    assert all(row["passed"] and 0 < row["error"] <= row["tolerance"] for row in rows[1:])
    for line, row in zip(stoker("check").stdout.splitlines()[-3:], rows, strict=True):
        assert re.fullmatch(rf"{row['op']} +{row['shape']} +ok .* [\d.]+ \w+/s", line)


def test_example(example, scale):
    assert example(scale).stdout == " 26.89 73.11 50.00 50.00\n 50.00 50.00 88.08 11.92\n"
