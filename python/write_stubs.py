"""Writes the type stubs of the package that is built in the given folder."""

import importlib
import sys
from pathlib import Path

from nanobind.stubgen import StubGen  # type: ignore[import-untyped]

sys.path.insert(0, sys.argv[1])
for name in ("stoker", "stoker.triton"):
    module = importlib.import_module(name)
    generator = StubGen(module, quiet=True)
    generator.put(module)
    Path(str(module.__file__)).with_suffix(".pyi").write_text(generator.get(), encoding="utf-8")
