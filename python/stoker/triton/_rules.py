"""Integer expressions in Python's syntax, turned into the trees that a bundle stores."""

import ast
from collections.abc import Mapping, Sequence
from typing import TypeAlias

# A number, a parameter's name, or an operation followed by its operands.
Rule: TypeAlias = "int | str | list[Rule]"

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.And: "and",
    ast.Or: "or",
}
_FUNCTIONS = ("cdiv", "min", "max")


def combine(operation: str, rules: Sequence[Rule]) -> "Rule | None":
    """Joins conditions with "and" or "or", each once."""
    operands: list[Rule] = []
    for rule in rules:
        parts = rule[1:] if isinstance(rule, list) and rule[0] == operation else [rule]
        operands += [part for part in parts if part not in operands]
    if len(operands) > 1:
        return [operation, *operands]
    return operands[0] if operands else None


def parse_rules(text: str, names: Mapping[str, Rule]) -> list[Rule]:
    """One rule for each expression between commas. `names` gives what each name stands for."""

    def convert(node: ast.expr) -> Rule:
        match node:
            case ast.Constant(value=int(number)):
                return int(number)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return ["-", 0, convert(operand)]
            case ast.Name() | ast.Subscript():
                name = ast.unparse(node).replace("[", ".").replace("]", "")
                if name not in names:
                    raise ValueError(
                        f"in the rule '{text}', {name} is no integer argument or constexpr;"
                        f" there are {', '.join(names) or 'none'}"
                    )
                return names[name]
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return [_OPERATORS[type(op)], convert(left), convert(right)]
            case ast.BoolOp(op, values):
                return [_OPERATORS[type(op)], *map(convert, values)]
            case ast.Compare(left, ops, rights) if all(type(op) in _OPERATORS for op in ops):
                steps: list[Rule] = [
                    [_OPERATORS[type(op)], convert(a), convert(b)]
                    for op, a, b in zip(ops, [left, *rights], rights, strict=False)
                ]
                return steps[0] if len(steps) == 1 else ["and", *steps]
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [a, b], []) if (
                name in _FUNCTIONS
            ):
                return [name, convert(a), convert(b)]
        raise ValueError(
            f"in the rule '{text}', '{ast.unparse(node)}' is not allowed; use integers, names,"
            f" {' '.join(_OPERATORS.values())} and {', '.join(_FUNCTIONS)} of two values"
        )

    if not isinstance(text, str):
        raise TypeError(f"a rule is text such as 'cdiv(n, BLOCK)', not {type(text).__name__}")
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"the rule '{text}' is not a Python expression") from error
    return [convert(node) for node in (tree.elts if isinstance(tree, ast.Tuple) else [tree])]
