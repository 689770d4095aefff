"""`bench`, `compare` and their reports. No test here depends on how long anything takes."""

import csv
import json
import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

STORED = Path(__file__).resolve().parents[1] / "fixtures" / "bench"
QUICK = ["--rounds", 1, "--warm"]

# It runs in the page, and leaves the size of all that was drawn for each chart.
LIST_CHARTS = """<script>
const drawn = marks => [...marks].filter(mark => mark.getBoundingClientRect().width > 0).length;
document.body.textContent = JSON.stringify({
  loaded: performance.getEntriesByType("resource").length,
  charts: [...document.querySelectorAll("svg")].map(svg => ({
    kind: svg.getAttribute("class"),
    wide: svg.getBoundingClientRect().width > 300,
    marks: drawn(svg.querySelectorAll("circle, .unit")),
    limits: drawn(svg.querySelectorAll(".limit")),
  })),
});
</script>"""


def charts_in(page):
    browser = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not browser:
        assert "CI" not in os.environ, "Chromium is missing"
        pytest.skip("this needs Chromium")
    text = Path(page).read_text()
    assert not re.search(r"<script|src=|href=|url\(|@import", text)
    probed = Path("probed.html").resolve()
    probed.write_text(text + LIST_CHARTS)
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=browser", *offline]
    dom = subprocess.check_output(
        [browser, *options, "--dump-dom", probed.as_uri()], text=True, timeout=120
    )
    found = json.loads(re.search("<body>(.*)</body>", dom, re.DOTALL)[1])
    assert found["loaded"] == 0
    assert all(chart["wide"] for chart in found["charts"])
    return [(chart["kind"], chart["marks"], chart["limits"]) for chart in found["charts"]]


def test_a_sweep_in_every_format(stoker):
    shapes = ["--shape", 48, "--shape", 2**62, "--shape", 96]
    run = stoker.json("bench", *shapes, *QUICK, "--csv", "my rows.csv", "--report", "page.html")
    assert run["version"] == 1
    assert run["device"] == stoker.json("devices")[0]["id"]
    rows = run["rows"]
    assert [row["op"] for row in rows[::3]] == ["add", "softmax", "matmul"]
    assert [row["status"] for row in rows] == ["ok", "skipped", "ok"] * 3
    assert "the device has" in rows[1]["reason"] and rows[1]["rate"] is None
    assert rows[-1]["shape"] == "96x96x96"
    assert rows[-1]["flops"] == 2 * 96**3 and rows[-1]["unit"].endswith("FLOP/s")
    assert rows[-1]["path"] and rows[-1]["share_of"] == "float32 FMA"
    assert 0 < rows[-1]["error"] <= rows[-1]["tolerance"]
    assert rows[0]["rate"] == pytest.approx(12 * 48 / rows[0]["device_us"] / 1e3)
    with Path("my rows.csv").open(newline="") as file:
        assert [float(line["device_us"] or 0) for line in csv.DictReader(file)] == [
            row["device_us"] or 0 for row in rows
        ]
    Path("run.json").write_text(json.dumps(run))
    assert "3 of 9 rows were not compared" in stoker("compare", "run.json", "run.json").stdout
    assert charts_in("page.html") == [("rate", 2, 1)] * 3 + [("roofline", 6, 2)]


def test_any_operation_can_be_named(stoker):
    # Each needs kernels of its own, so by default there is one of each kind of input.
    names = ["where", "contains", "transpose", "take", "arange", "normal"]
    if os.environ.get("STOKER_TEST_LONG"):
        names = re.search("One of (.*)", stoker("apply", "--help").stdout)[1].split(", ")
    table = stoker("bench", *names, "--shape", 100, *QUICK).stdout
    assert re.findall(r"^(\w+) +stoker.* ok \[\d+\]$", table, re.MULTILINE) == names


def test_a_failed_row_gives_status_1_and_is_kept(stoker):
    done = stoker("bench", "bitwise_or", "--dtype", "float32", "--shape", 8, "--json", status=1)
    assert json.loads(done.stdout)["rows"][0]["status"] == "failed"
    assert "float32" in done.stderr


def test_bad_requests_fail_before_any_work(stoker):
    stoker.fails("bench", "matmul", "--shape", "4x4", saying=["matmul", "MxKxN"])
    stoker.hide_devices()
    stoker.fails("bench", "--csv", "none/a.csv", saying=["cannot write 'none/a.csv'"])
    stoker.fails("bench", "--csv", "a.csv", "--report", ".", saying=["cannot write '.'"])
    stoker.fails("bench", "--csv", "a", "--report", "./a", saying=["its own file"])
    stoker.fails("bench", "ad", saying=["no operation 'ad'"])
    for words in ["--shape 4x0", "--shape big", "--dtype real", "--rounds 0", "--full --shape 4"]:
        stoker.fails("bench", *words.split(), saying=[words.split()[0]], status=2)
    assert not any(Path().iterdir())


def test_ctrl_c_on_a_terminal_keeps_the_rows_so_far(stoker):
    screen, terminal = pty.openpty()
    line = ["bench", "add", "--shape=48", "--shape=96", "--rounds=1000", "--json", "--csv=rows.csv"]
    with subprocess.Popen([stoker.path, *line], stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"\] +\d+% add float32 96", shown):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        run = json.loads(process.communicate(timeout=120)[0])
    os.close(screen)
    assert process.returncode == 1
    assert run["interrupted"] and run["rows"][0]["status"] == "ok"
    assert len(Path("rows.csv").read_text().splitlines()) == 1 + len(run["rows"])


def test_compare_passes_one_build_and_fails_a_slowed_kernel(stoker):
    runs = [STORED / "v1.json", STORED / "v1-again.json"]
    for pair in [runs, runs[::-1]]:
        assert {row["verdict"] for row in stoker.json("compare", *pair)["rows"]} == {"same"}
    runs = [STORED / "v1-own-kernel.json", STORED / "v1-own-kernel-slowed.json"]
    done = stoker("compare", *runs, status=1)
    assert re.findall(r"(stoker|mine) .* (\w+)$", done.stdout, re.MULTILINE) == 2 * [
        ("stoker", "same"),
        ("mine", "slower"),
    ]
    assert "2 slower" in done.stderr
    stoker("compare", *runs, "--threshold", 25)


def test_compare_opens_a_file_that_an_editor_saved(stoker):
    text = (STORED / "v1.json").read_text()
    Path("My Run.JSON").write_text(text, encoding="utf-8-sig", newline="\r\n")
    rows = stoker.json("compare", STORED / "v1.json", "My Run.JSON")["rows"]
    assert [row["change"] for row in rows] == [0] * 23


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "use a newer Stoker"),
        ('"version": 1,', "", "stoker bench --json"),
        ('"device_us": 1.274', '"device_us": "fast"', "rows[0].device_us must be a number"),
        ('"device_us": 1.274', '"device_us": 0', "rows[0] has no time"),
        ('"shape": "16384"', '"shape": "4096"', "rows[1] repeats add"),
        ('"rows": [', '"rows": ', "not whole JSON"),
        ("H100", "H200", "--force"),
    ],
)
def test_compare_refuses(stoker, old, new, cause):
    Path("new.json").write_text((STORED / "v1.json").read_text().replace(old, new))
    stoker.fails("compare", STORED / "v1.json", "new.json", saying=[cause])


def test_a_probe_report_has_a_line_for_each_unit(stoker, scale):
    stoker.fails("probe", "--report", "none/page.html", saying=["cannot write"])
    seen = stoker.json("probe", "--size", 256, "--repeat", 1, "--report", "page.html")["units_seen"]
    assert charts_in("page.html") == [("timeline", seen, 0)]

    run = ["run", scale.with_name("probed_gemm.cl"), "--grid", 1, "--report", "own.html"]
    stoker.fails(*run, saying=["--probe"], status=2)
    outputs = [f"out:{name}.npy:float32:1" for name in "abc"]
    # Its one group may run on another unit each time.
    seen = stoker.json(*run, "--probe", "--", *outputs, 1)["units_seen"]
    assert Path("own.html").read_text().count('class="unit') == seen > 0
