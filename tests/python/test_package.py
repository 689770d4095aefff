"""The stubs, the docstrings and the manual."""

import ast
import re
from pathlib import Path

import stoker as sk


def test_every_operation_has_a_function_a_stub_and_a_docstring():
    stubs = ast.parse(Path(sk.__file__).with_suffix(".pyi").read_text())
    named = [node for node in stubs.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    documented = {node.name for node in named if ast.get_docstring(node)}
    assert len(sk.operations()) > 100 and set(sk.operations()) <= documented
    assert {node.name for node in named} == documented
    assert "sum(x: stoker.typing.ArrayLike, /, axis" in sk.sum.__doc__


def test_the_manuals_code_runs(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs" / "python.md").read_text(), re.S)
    assert blocks
    names = {}
    for block in blocks:
        if "torch" not in block or sk.best_device().backend == "cuda":
            exec(block, names)
