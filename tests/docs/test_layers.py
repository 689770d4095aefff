"""The includes agree with the table of layers in docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAYERS = re.findall(r"^\| `src/(\w+)/`", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def uses(folder):
    """Each file under a folder, with each layer whose private headers it includes."""
    return {
        (str(path.relative_to(ROOT)), layer)
        for path in (ROOT / folder).rglob("*.[ch]pp")
        for layer in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE)
        if layer in LAYERS
    }


def test_the_table_has_every_folder():
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "src").iterdir() if path.is_dir())


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_uses_only_those_above_it(layer):
    below = LAYERS[LAYERS.index(layer) + 1 :]
    found = uses(f"src/{layer}")
    assert found
    assert not [use for use in found if use[1] in below]


@pytest.mark.parametrize("folder", ["include", "cli", "python", "bench", "examples"])
def test_the_rest_use_only_public_headers(folder):
    assert not uses(folder)


def test_the_driver_shares_nothing_that_has_state():
    assert {layer for _, layer in uses("ze_driver")} <= {"support", "formats", "backends"}
