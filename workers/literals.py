"""The little that is computed of example code, and its values. It runs inside the Python worker."""

from __future__ import annotations

import ast
import enum
import importlib
import operator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kinds import is_record
    from values import encode

MOST_EXAMPLE_ITEMS = 1000
LITERAL_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.BitOr: operator.or_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
PURE_CONSTRUCTORS = {
    *(f"builtins.{it}" for it in "range list tuple set frozenset dict float int str".split()),
    *(f"datetime.{it}" for it in "datetime date timedelta timezone".split()),
    "decimal.Decimal",
    "fractions.Fraction",
}
SCALAR_CLASSES = {"builtins.NoneType", "builtins.bool", "builtins.bytes"} | PURE_CONSTRUCTORS - {"datetime.timezone"}
# Where to find the names that examples use without importing them.
USUAL_HOMES = {"date": "datetime", "timedelta": "datetime", "timezone": "datetime"}
USUAL_HOMES.update(Decimal="decimal", Fraction="fractions")
VALUE_MODULES = ("datetime", "decimal", "fractions", "math", "string")


class NoValue(Exception):
    """Only running the example would tell."""


class Instance:
    """An object of the package that an example makes, and its constructor's arguments if it called that."""

    def __init__(self, kind: type, fields: dict[str, Any] | None = None) -> None:
        self.kind, self.fields = kind, fields


def full_name_of(kind: Any) -> str:
    return f"{kind.__module__}.{kind.__name__}" if isinstance(kind, type) else ""


def usual_meaning(name: str) -> Any:
    if name in VALUE_MODULES:
        return importlib.import_module(name)
    return getattr(importlib.import_module(USUAL_HOMES.get(name, "builtins")), name)


def checked_plain(value: Any) -> Any:
    """The value, if it is small and working with it runs none of the package's code."""
    pending, count = [value], 0
    while pending:
        part, count = pending.pop(), count + 1
        if full_name_of(type(part)) not in SCALAR_CLASSES | PURE_CONSTRUCTORS or count > MOST_EXAMPLE_ITEMS:
            raise NoValue
        if type(part) in (list, tuple, set, frozenset, range, dict):
            if len(part) > MOST_EXAMPLE_ITEMS:
                raise NoValue
            pending += part.items() if type(part) is dict else part
    return value


def computed(operation: ast.AST, *operands: Any) -> Any:
    checked_plain(operands)
    is_repeat = isinstance(operation, ast.Mult) and any(hasattr(it, "__len__") for it in operands)
    if is_repeat or isinstance(operation, (ast.Pow, ast.LShift)):
        sizes = [abs(it) for it in operands if not hasattr(it, "__len__")]
        if sizes[-1] > MOST_EXAMPLE_ITEMS or sizes[0] > 1e30:
            raise NoValue
    result = LITERAL_OPERATORS[type(operation)](*operands)
    if hasattr(result, "__len__") and len(result) > MOST_EXAMPLE_ITEMS:
        raise NoValue
    return result


def kinds_within(described: dict[str, Any]) -> set[str]:
    return {described["kind"]}.union(*map(kinds_within, described.get("of", ())))


def plain_argument(value: Any, kinds: set[str]) -> Any:
    """The value as the worker takes it for a parameter whose hint has these kinds of types."""
    if isinstance(value, enum.Enum):
        if "one_of" not in kinds and not isinstance(value, (int, str)):
            raise NoValue
        return value.name if "one_of" in kinds else value.value
    if isinstance(value, Instance):
        if value.fields is None or not is_record(value.kind) or not kinds & {"record", "options", "tuple"}:
            raise NoValue
        return plain_argument(list(value.fields.values()) if issubclass(value.kind, tuple) else value.fields, kinds)
    if type(value) in (list, tuple, range) and len(value) <= MOST_EXAMPLE_ITEMS:
        return [plain_argument(it, kinds) for it in value]
    if type(value) is dict:
        return {checked_plain(key): plain_argument(it, kinds) for key, it in value.items()}
    if full_name_of(type(value)) not in SCALAR_CLASSES:
        raise NoValue
    checked_plain(value)
    # A set of texts has no order that two runs share.
    return dict.fromkeys(sorted(value, key=repr)).keys() if type(value) in (set, frozenset) else value


def encoded_argument(value: Any, described: dict[str, Any]) -> Any:
    return encode(plain_argument(value, kinds_within(described)))
