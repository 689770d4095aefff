"""Follows each page of the manual as a reader would, against an installed Stoker."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from fragments import cpp_program, python_script
from pages import PATHS, ROOT, read_page

BUILD = Path(os.environ.get("STOKER_BUILD_DIR", ROOT / "build"))
DEPS = Path(os.environ.get("STOKER_DEPS_DIR", BUILD / "deps"))
PAGES = [read_page(path) for path in PATHS]

# For each `needs=`: a command that succeeds if it is there, and the variables that it runs under.
NEEDS = {
    "cuda": ("stoker devices | grep ^cuda:0", {}),
    "nvcc": ("command -v nvcc", {"NVCC_APPEND_FLAGS": "-Werror all-warnings"}),
    "level_zero": (
        "stoker ze stoker devices | grep ^level_zero:0",
        {"OCL_ICD_VENDORS": str(DEPS / "vendors"), "STOKER_ZE_STRICT": "1"},
    ),
    "spirv": (
        "stoker devices | grep ^opencl:0",
        {"OCL_ICD_VENDORS": str(DEPS / "vendors"), "STOKER_DEVICE": "opencl"},
    ),
    "mpi": ("pkg-config stoker-mpi && command -v mpirun", {}),
    "package": ("python -c 'import stoker._core'", {}),
    "torch": ("python -c 'import torch'", {}),
    "triton": ("python -c 'import triton'", {}),
}
ABSENT_IN_CI = {"cuda", "nvcc", "torch"}

NOT_RUN = {
    "installs or builds": r"(sudo|pip|cmake|scripts/\S+)( |$)",
    "runs tests": r"ctest |tests/|.*-m pytest ",
    "is a benchmark": r"stoker (bench|check|probe|tune)\b",
}
# These pages record how their figures were measured.
RECORDS = {"performance.md", "reliability.md"}

# What the pages take the reader to have, beside tests/docs/given/ and some arrays.
GIVEN = {
    "examples": "examples",
    "scale.cl": "examples/scale.cl",
    "kernels.py": "examples/triton/kernels.py",
    "kernels.spv": "tests/fixtures/spirv/vec_add_usm.spv",
    "triton-cache": "tests/fixtures/triton/xpu-3.3",
    "old.json": "tests/fixtures/bench/v1.json",
    "new.json": "tests/fixtures/bench/v1-again.json",
}


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Where this build is installed, or STOKER_PREFIX."""
    if "STOKER_PREFIX" in os.environ:
        return Path(os.environ["STOKER_PREFIX"])
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", folder], check=True, stdout=subprocess.DEVNULL
    )
    return folder


@pytest.fixture(scope="session")
def environment(tmp_path_factory, prefix):
    packages = next(prefix.glob("lib*/**/stoker.pc")).parent
    is_built = (BUILD / "python" / "stoker").is_dir()
    paths = {
        "PATH": [prefix / "bin", Path(sys.executable).parent],
        "PKG_CONFIG_PATH": [packages],
        "LD_LIBRARY_PATH": [packages.parent],
        "PYTHONPATH": [(BUILD if is_built else ROOT) / "python", DEPS / "triton" / "3.6"],
    }
    cache = tmp_path_factory.mktemp("triton")
    variables = dict(os.environ, STOKER_SOURCE=str(ROOT), TRITON_CACHE_DIR=str(cache))
    for name, first in paths.items():
        variables[name] = os.pathsep.join(map(str, [*first, *filter(None, [os.getenv(name)])]))
    return variables


def shell(command, variables, folder=None):
    return subprocess.run(
        ["bash", "-c", command],
        env=variables,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def output_of(command, variables, folder):
    done = shell(command, variables, folder)
    assert done.returncode == 0, f"$ {command}\n{done.stdout}{done.stderr}"
    return done.stdout


def why_not_run(command):
    return next((why for why, start in NOT_RUN.items() if re.match(start, command)), None)


def furnish(folder, prefix):
    shutil.copytree(Path(__file__).with_name("given"), folder, dirs_exist_ok=True)
    for name, source in GIVEN.items():
        (shutil.copytree if (ROOT / source).is_dir() else shutil.copy)(ROOT / source, folder / name)
    (folder / "build").symlink_to(prefix)
    random = np.random.default_rng(0)
    for name in ("a", "b", "w", "x"):
        np.save(folder / name, random.random((64, 64), np.float32))
    np.save(folder / "bias", random.random(64, np.float32))


@pytest.fixture(scope="session")
def fragments(tmp_path_factory, environment):
    """The program that holds every C++ block that is not a file, skipped ones too."""
    folder = tmp_path_factory.mktemp("fragments")
    (folder / "fragments.cpp").write_text(cpp_program(PAGES))
    shutil.copy(Path(__file__).with_name("given") / "names.hpp", folder)
    flags = "$(pkg-config --cflags --libs stoker)"
    output_of(f"c++ -std=c++20 -O0 fragments.cpp {flags} -o fragments", environment, folder)
    return folder / "fragments"


class Reader:
    """Works down one page, in a folder that holds its files."""

    def __init__(self, page, folder, environment, fragments):
        self.page = page
        self.folder = folder
        self.environment = environment
        self.fragments = fragments
        self.unread = list(page.blocks)
        for name, text in page.files.items():
            (folder / name).write_text(text)

    def follow(self, block):
        """Runs the block, after any before it that have not run. Returns why it could not."""
        while (earlier := self.unread.pop(0)) is not block:
            self._run(earlier)
        return self._run(block)

    def _run(self, block):
        if block.language == "python":
            compile(python_script(self.page, block), self.page.path, "exec")
        if block.skip:
            return block.skip
        variables = dict(self.environment)
        for need in block.needs or (["package"] if block.language == "python" else []):
            probe, extra = NEEDS[need]
            variables |= extra
            if shell(probe, variables).returncode != 0:
                assert need in ABSENT_IN_CI or "CI" not in os.environ, f"CI must have {need}"
                return f"there is no {need} here"
        if block.language == "console":
            return self._type(block.commands(), variables)
        if block.language == "cpp":
            command = f"{self.fragments} {self.page.path.name} {block.line}"
        else:
            (self.folder / "page.py").write_text(python_script(self.page, block))
            command = "python page.py"
        output_of(command, variables, self.folder)
        return None

    def _type(self, commands, variables):
        reasons = []
        for command, printed in commands:
            if reason := why_not_run(command):
                reasons.append(reason)
                self._check_options(command)
                continue
            output = output_of(command, variables, self.folder)
            assert not printed or output.splitlines() == printed, command
        return f"it {reasons[0]}" if len(reasons) == len(commands) else None

    def _check_options(self, command):
        """Of a command that is not run."""
        if start := re.match(r"stoker \w+", command):
            usage = output_of(f"{start[0]} --help", self.environment, self.folder)
            option = r"--[\w-]+"
            assert set(re.findall(option, command)) <= set(re.findall(option, usage)), command


@pytest.fixture(scope="session")
def reader_of(tmp_path_factory, prefix, environment, fragments):
    readers = {}

    def find(page):
        if page.path not in readers:
            folder = tmp_path_factory.mktemp(page.path.stem)
            furnish(folder, prefix)
            readers[page.path] = Reader(page, folder, environment, fragments)
        return readers[page.path]

    return find


@pytest.mark.parametrize(
    ("page", "block"),
    [
        pytest.param(page, block, id=f"{page.path.name}:{block.line}")
        for page in PAGES
        for block in page.blocks
        if page.path.name not in RECORDS
    ],
)
def test_the_block_does_what_the_page_shows(reader_of, page, block):
    if reason := reader_of(page).follow(block):
        pytest.skip(reason)


def test_every_guide_has_a_program():
    guides = [page for page in PAGES if page.path.name.startswith("guide-")]
    assert guides
    assert all(page.files and page.code("console") for page in guides)


@pytest.mark.parametrize("start", ["```", "```sh", "```c++", "```c", "```cpp need=cuda"])
def test_a_block_that_would_not_run_is_refused(tmp_path, start):
    (tmp_path / "new.md").write_text(f"# New\n\n{start}\nx\n```\n")
    with pytest.raises(ValueError, match=r"new\.md:3"):
        read_page(tmp_path / "new.md")
