"""The stubs and the docstrings."""

import ast
from pathlib import Path

import stoker as sk


def test_every_operation_has_a_function_a_stub_and_a_docstring():
    stubs = ast.parse(Path(sk.__file__).with_suffix(".pyi").read_text())
    named = [node for node in stubs.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    documented = {node.name for node in named if ast.get_docstring(node)}
    assert len(sk.operations()) > 100 and set(sk.operations()) <= documented
    assert {node.name for node in named} == documented
    assert "sum(x: stoker.typing.ArrayLike, /, axis" in sk.sum.__doc__
