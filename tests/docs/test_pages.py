"""Follows each page of the manual as a reader would, against an installed Stoker."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from pages import read_page

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STOKER_BUILD_DIR", ROOT / "build"))
DEPS = Path(os.environ.get("STOKER_DEPS_DIR", BUILD / "deps"))
PAGES = [page for path in sorted(ROOT.glob("docs/*.md")) if (page := read_page(path)).files]

# For each `needs=`: a command that succeeds if it is there, and the variables that it runs under.
NEEDS = {
    "cuda": ("stoker devices | grep ^cuda:0", {}),
    "nvcc": ("command -v nvcc", {"NVCC_APPEND_FLAGS": "-Werror all-warnings"}),
    "level_zero": (
        "stoker ze stoker devices | grep ^level_zero:0",
        {"OCL_ICD_VENDORS": str(DEPS / "vendors"), "STOKER_ZE_STRICT": "1"},
    ),
    "mpi": ("pkg-config stoker-mpi && command -v mpirun", {}),
    "triton": ("python -c 'import triton'", {}),
}
ABSENT_IN_CI = {"cuda", "nvcc"}


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """That of a reader who has installed this build, or has the one in STOKER_PREFIX."""
    folder = tmp_path_factory.mktemp("installed")
    prefix = Path(os.environ.get("STOKER_PREFIX", folder))
    if prefix == folder:
        subprocess.run(
            ["cmake", "--install", BUILD, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL
        )
    packages = next(prefix.glob("lib*/**/stoker.pc")).parent
    paths = {
        "PATH": [prefix / "bin", Path(sys.executable).parent],
        "PKG_CONFIG_PATH": [packages],
        "LD_LIBRARY_PATH": [packages.parent],
        "PYTHONPATH": [ROOT / "python", DEPS / "triton" / "3.6"],
    }
    variables = dict(os.environ, STOKER_SOURCE=str(ROOT), TRITON_CACHE_DIR=str(folder / "triton"))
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


class Reader:
    """Works down one page, in a folder that holds its files."""

    def __init__(self, page, folder, environment):
        self.folder = folder
        self.environment = environment
        self.unread = list(page.sessions)
        for name, text in page.files.items():
            (folder / name).write_text(text)

    def follow(self, session):
        """Runs the session, after any before it that have not run. Returns what it lacks."""
        while (earlier := self.unread.pop(0)) is not session:
            self._run(earlier)
        return self._run(session)

    def _run(self, session):
        variables = dict(self.environment)
        for need in session.needs:
            probe, extra = NEEDS[need]
            variables |= extra
            if shell(probe, variables).returncode != 0:
                return need
        for command in session.commands:
            done = shell(command.text, variables, self.folder)
            assert done.returncode == 0, f"$ {command.text}\n{done.stdout}{done.stderr}"
            if command.output:
                assert done.stdout.splitlines() == command.output, command.text
        return None


@pytest.fixture(scope="session")
def readers(tmp_path_factory, environment):
    return {p.name: Reader(p, tmp_path_factory.mktemp(p.name), environment) for p in PAGES}


@pytest.mark.parametrize(
    ("page", "session"),
    [pytest.param(p, s, id=f"{p.name}.md:{s.line}") for p in PAGES for s in p.sessions],
)
def test_the_commands_give_what_the_page_shows(readers, page, session):
    if lacking := readers[page.name].follow(session):
        assert lacking in ABSENT_IN_CI or "CI" not in os.environ, f"CI must have {lacking}"
        pytest.skip(f"there is no {lacking} here")


def test_every_guide_has_code_that_runs():
    guides = {path.stem for path in ROOT.glob("docs/guide-*.md")}
    assert guides
    assert guides <= {page.name for page in PAGES if page.sessions}
