"""A comparator is the source text of a Python lambda. This interprets a safe subset of it, and runs none of it."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.thread_warnings import ignoring_warnings
from pytest_odyssey.office.contents import Unreadable

MAX_CHARACTERS = 1000
_MAX_RANGE = 10_000
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, group: item in group,
    ast.NotIn: lambda item, group: item not in group,
}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_GROUPS: dict[type, Callable[[Any], Any]] = {ast.List: list, ast.Tuple: tuple, ast.Set: set}
_METHODS = ("lower", "upper", "strip", "startswith", "endswith", "isdigit", "isnumeric", "isalpha", "isalnum")


def _range(*limits: int) -> range:
    if len(span := range(*limits)) > _MAX_RANGE:
        raise ValueError(f"a range holds at most {_MAX_RANGE:,} numbers")
    return span


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "int": int,
    "float": float,
    "str": str,
    "len": len,
    "abs": abs,
    "range": _range,
}


def accepts(source: str, text: str) -> bool:
    """What the lambda makes of the text. Raises Unreadable if it would raise, or is outside the subset."""
    try:
        if len(source) > MAX_CHARACTERS:
            raise ValueError(f"it is over the limit of {MAX_CHARACTERS:,} characters")
        with ignoring_warnings():  # about unknown escapes
            tree = ast.parse(source.strip(), mode="eval").body
        match tree:
            case ast.Lambda(ast.arguments(posonlyargs=[], args=[ast.arg(name)], kwonlyargs=[]), body):
                return bool(_value(body, {name: text}))
        raise ValueError("it is not a lambda of one argument")
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError) as cause:
        what = f"The comparator `{shorten(source, 80)}` cannot be applied to {shorten(text, 40)!r}"
        raise Unreadable(f"{what}: {shorten(str(cause), 120)}.") from None


def _value(node: ast.expr, names: dict[str, str]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name) if name in names:
            return names[name]
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return _GROUPS[type(node)](_value(item, names) for item in items)
        case ast.UnaryOp(ast.Not() | ast.USub() as sign, operand):
            return (operator.not_ if isinstance(sign, ast.Not) else operator.neg)(_value(operand, names))
        case ast.BoolOp():
            return _joined(node, names)
        case ast.Compare() if all(type(each) in _COMPARISONS for each in node.ops):
            return _compared(node, names)
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            sides = _value(left, names), _value(right, names)
            if all(isinstance(side, int | float) for side in sides):  # text times a number could fill the memory
                return _ARITHMETIC[type(sign)](*sides)
        case ast.Call(ast.Name(name), given, []) if name in _FUNCTIONS and name not in names:
            return _FUNCTIONS[name](*(_value(each, names) for each in given))
        case ast.Call(ast.Attribute(owner, name), given, []) if name in _METHODS:
            return getattr(str, name)(_value(owner, names), *(_value(each, names) for each in given))
    raise ValueError(f"`{ast.unparse(node)}` is not in the subset of Python that is interpreted")


def _joined(node: ast.BoolOp, names: dict[str, str]) -> Any:
    for operand in node.values:
        value = _value(operand, names)
        if bool(value) == isinstance(node.op, ast.Or):
            break
    return value


def _compared(node: ast.Compare, names: dict[str, str]) -> bool:
    left = _value(node.left, names)
    for sign, operand in zip(node.ops, node.comparators, strict=True):
        right = _value(operand, names)
        if not _COMPARISONS[type(sign)](left, right):
            return False
        left = right
    return True
