"""This module evaluates a task file's comparator, which is the source text of a lambda: `lambda x: int(x) > 80`.

OfficeBench passes that text to `eval`. Here it is never run as code. Its syntax tree is interpreted, and only a safe
subset of Python is understood.
"""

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
_COLLECTIONS: dict[type, Callable[[Any], Any]] = {ast.List: list, ast.Tuple: tuple, ast.Set: set}
_STRING_METHODS = ("lower", "upper", "strip", "startswith", "endswith", "isdigit", "isnumeric", "isalpha", "isalnum")


def _range(*limits: int) -> range:
    span = range(*limits)
    if len(span) > _MAX_RANGE:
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
    """Whether the lambda is true of the text. Raises Unreadable if it would raise, or is outside the subset."""
    try:
        if len(source) > MAX_CHARACTERS:
            raise ValueError(f"it is over the limit of {MAX_CHARACTERS:,} characters")
        with ignoring_warnings():  # about unknown escapes
            tree = ast.parse(source.strip(), mode="eval").body
        match tree:
            case ast.Lambda(ast.arguments(posonlyargs=[], args=[ast.arg(name)], kwonlyargs=[]), body):
                return bool(_evaluate(body, {name: text}))
        raise ValueError("it is not a lambda of one argument")
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError) as cause:
        failure = f"The comparator `{shorten(source, 80)}` cannot be applied to {shorten(text, 40)!r}"
        raise Unreadable(f"{failure}: {shorten(str(cause), 120)}.") from None


def _evaluate(node: ast.expr, variables: dict[str, str]) -> Any:
    """Return the value of the expression. Raises ValueError if it is outside the subset."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name) if name in variables:
            return variables[name]
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return _COLLECTIONS[type(node)](_evaluate_all(items, variables))
        case ast.UnaryOp(ast.Not(), operand):
            return not _evaluate(operand, variables)
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate(operand, variables)
        case ast.BoolOp():
            return _evaluate_and_or(node, variables)
        case ast.Compare() if all(type(sign) in _COMPARISONS for sign in node.ops):
            return _evaluate_comparison(node, variables)
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            sides = _evaluate_all([left, right], variables)
            if all(isinstance(side, int | float) for side in sides):  # text times a number could fill the memory
                return _ARITHMETIC[type(sign)](*sides)
        case ast.Call(ast.Name(name), arguments, keywords=[]) if name in _FUNCTIONS and name not in variables:
            return _FUNCTIONS[name](*_evaluate_all(arguments, variables))
        case ast.Call(ast.Attribute(owner, name), arguments, keywords=[]) if name in _STRING_METHODS:
            # Taken from `str` and not from the owner, so that it can be called on nothing else.
            method = getattr(str, name)
            return method(*_evaluate_all([owner, *arguments], variables))
    raise ValueError(f"`{ast.unparse(node)}` is not in the subset of Python that is interpreted")


def _evaluate_all(nodes: list[ast.expr], variables: dict[str, str]) -> list[Any]:
    return [_evaluate(node, variables) for node in nodes]


def _evaluate_and_or(node: ast.BoolOp, variables: dict[str, str]) -> Any:
    """As in Python, `or` stops at the first true operand and `and` at the first false one, and that is the value."""
    stops_at = isinstance(node.op, ast.Or)
    for operand in node.values:
        value = _evaluate(operand, variables)
        if bool(value) == stops_at:
            break
    return value


def _evaluate_comparison(node: ast.Compare, variables: dict[str, str]) -> bool:
    """Evaluate a comparison, which may be a chain such as `1 < x <= 9`."""
    left = _evaluate(node.left, variables)
    for sign, operand in zip(node.ops, node.comparators, strict=True):
        right = _evaluate(operand, variables)
        if not _COMPARISONS[type(sign)](left, right):
            return False
        left = right
    return True
