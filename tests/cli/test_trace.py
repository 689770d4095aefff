import json
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

SLOW = """kernel void slow(global uint* x, uint steps) {
  uint state = *x;
  while (steps--) state = (state ^ (state >> 7)) * 69069u + 1u;
  *x = state;
}"""


def read_trace(path):
    """The spans on the host and on devices, after checking that they are on one clock."""
    events = json.loads(Path(path).read_text())["traceEvents"]
    named = {(e["pid"], e["tid"]) for e in events if e["name"] == "thread_name"}
    spans = [e for e in events if e["ph"] == "X"]
    assert {(e["pid"], e["tid"]) for e in spans} == named
    assert all(e["ts"] >= 0 and e["dur"] >= 0 for e in spans)
    host = [e for e in spans if "flow_in" not in e]
    device = [e for e in spans if "flow_in" in e]
    submitted = {e["bind_id"]: e["ts"] for e in host if "flow_out" in e}
    assert all(e["ts"] > submitted[e["bind_id"]] for e in device)
    for one, after in pairwise(sorted(device, key=lambda e: (e["tid"], e["ts"]))):
        assert one["tid"] != after["tid"] or end(one) <= after["ts"] + 1e-4
    return host, device


def end(span):
    return span["ts"] + span["dur"]


def names(spans):
    return [span["name"] for span in spans]


def test_trace_shows_calls_compiles_copies_and_kernels(stoker, tmp_path):
    np.save("a.npy", np.ones(1 << 20, np.float32))
    stoker.env = {"STOKER_CACHE_DIR": str(tmp_path / "empty")}
    stoker("apply", "add", "a.npy", 1, "-o", "b.npy", "--trace", "a trace.json")
    host, device = read_trace("a trace.json")
    assert {"add", "write", "read"} <= set(names(host))
    assert {"compile rows.cl", "compile flat.cl"} & set(names(host))
    assert list(dict.fromkeys(names(device))) == [
        "copy to device",
        "add: elementwise",
        "copy to host",
    ]
    assert sum(e["args"]["bytes"] for e in device if e["name"] == "copy to host") == 4 << 20
    # The host cannot have had the result before the device gave it.
    assert max(map(end, device)) <= max(end(e) for e in host if e["name"] == "read") + 20


def test_trace_from_the_environment(example, scale):
    example.env = {"STOKER_TRACE": "trace-%p.json"}
    example(scale)
    (path,) = Path().iterdir()
    assert path.stem.removeprefix("trace-").isdigit()
    host, device = read_trace(path)
    assert {"capture", "matmul", "softmax"} <= set(names(host))
    assert names(device).count("command list") == 2


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({"OMPI_COMM_WORLD_RANK": "1", "OMPI_COMM_WORLD_SIZE": "2"}, "t.rank1.json"),
        ({"PMI_RANK": "0", "PMI_SIZE": "4"}, "t.rank0.json"),
        ({"PMI_RANK": "0", "PMI_SIZE": "1"}, "t.json"),
    ],
)
def test_each_rank_of_a_job_has_its_own_trace(stoker, variables, name):
    stoker.env = {"STOKER_TRACE": "t.json", **variables}
    stoker("devices")
    assert [path.name for path in Path().iterdir()] == [name]


def test_odd_names_stay_text_and_a_failure_is_traced(stoker):
    name = '=<b>"\\.cl'
    Path(name).write_text("kernel void broken(")
    stoker("run", name, "--global", 1, "--trace", "t.json", status=1)
    assert f"compile {name}" in names(read_trace("t.json")[0])


@pytest.mark.parametrize("command", [["devices"], ["check"], ["probe"], ["ze", "true"]])
def test_unwritable_trace_fails_before_the_work(stoker, command):
    stoker.fails(command[0], "--trace", "no/t.json", *command[1:], saying=["no/t.json"])


def test_unwritable_trace_in_the_environment(stoker):
    stoker.env = {"STOKER_TRACE": "no/t.json"}
    stoker.fails("check", saying=["STOKER_TRACE", "no/t.json"])


def test_times_are_true_across_a_wrap_of_the_counter(stoker, spirv_runtime):
    """The strict driver's counter ticks each 10 ns, and wraps half a second after it starts."""
    Path("slow.cl").write_text(SLOW)

    def run(steps, *options):
        words = ["--device", "level_zero", "--global", 1, "--repeat", 0, "--json"]
        words += ["--", "out:x.npy:uint32:1", steps]
        return json.loads(stoker("ze", *options, stoker.path, "run", "slow.cl", *words).stdout)

    run(1)  # With the kernel in the cache, the next one starts before the wrap.
    start = time.monotonic()
    report = run(600_000_000, "--trace", "t.json")
    longest = (time.monotonic() - start) * 1e6
    (kernel,) = [e for e in read_trace("t.json")[1] if e["name"] == "slow"]
    for microseconds in (report["device_us"], kernel["dur"]):
        assert report["first_run_us"] / 2 < microseconds < longest
