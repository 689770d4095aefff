"""Writes the type stubs of the package that is built in the given folder."""

import importlib
import sys
from pathlib import Path

from nanobind.stubgen import StubGen  # type: ignore[import-untyped]

# Comparisons give arrays, which have no hash, and numbers suit the overloads for Array and Expr.
HEADER = '# mypy: disable-error-code="assignment, overload-overlap, override, type-arg"\n'

sys.path.insert(0, sys.argv[1])
for name in ("stoker", "stoker.triton"):
    module = importlib.import_module(name)
    generator = StubGen(module, quiet=True)
    generator.put(module)
    text = HEADER + generator.get() + ("\n__version__: str\n" if name == "stoker" else "")
    Path(str(module.__file__)).with_suffix(".pyi").write_text(text, encoding="utf-8")
