# Regression tests, from failures that mumt found. Paths start from this file's folder.
# ruff: noqa: E402, F401, F811, I001
from __future__ import annotations
import dataclasses
import enum
import importlib
import importlib.util
import inspect
import math
import sys
import typing
from collections import abc
from pathlib import Path
from typing import Any

from mumt.equality import Comparison, are_close, compared
from mumt.state import Members


def load(folder: str, name: str) -> Any:
    """A module, or a file. A file's name may be one that Python has taken."""
    root = (Path(__file__).parent / folder).resolve()
    sys.path.insert(0, str(root))
    if not name.endswith(".py"):
        return importlib.import_module(name)
    file = (root / name).resolve()
    root = next(it for it in file.parents if not (it / "__init__.py").is_file())
    sys.path.insert(0, str(root))
    name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    if root != file.parent or getattr(sys.modules.get(name), "__file__", None) == str(file):
        return importlib.import_module(name)
    name = f"{name}_{len(sys.modules)}" if name in sys.modules else name
    spec: Any = importlib.util.spec_from_file_location(name, file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def typed(function: Any) -> Any:
    """`function`, for plain values in place of the enums, dataclasses, tuples and sets that its hints name."""
    def call(*args: Any, **keywords: Any) -> Any:
        bound = inspect.signature(function).bind(*args, **keywords)
        has_init = isinstance(function, type) and not dataclasses.is_dataclass(function)
        hints = typing.get_type_hints(vars(function).get("__init__", function) if has_init else function)
        bound.arguments.update((name, built(hints.get(name), value)) for name, value in bound.arguments.items())
        return function(*bound.args, **bound.kwargs)
    return call


def built(hint: Any, value: Any) -> Any:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind is typing.Union or getattr(kind, "__name__", "") == "UnionType":
        return next((it for part in parts if (it := built(part, value)) is not value), value)
    if not isinstance(kind, type) or type(value) not in (str, int, list, dict):
        return value
    if issubclass(kind, enum.Enum) and type(value) in (str, int):
        return kind[value] if value in kind.__members__ else kind(value)
    if (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")) and type(value) in (list, dict):
        return typed(kind)(**value) if type(value) is dict else typed(kind)(*value)
    if type(value) is list and issubclass(kind, abc.Iterable) and parts:
        places = parts if kind is tuple and parts[-1] is not ... else parts[:1] * len(value)
        return (kind if kind in (tuple, set, frozenset) else list)(map(built, places, value))
    if type(value) is dict and len(parts) == 2:
        return {built(parts[0], key): built(parts[1], item) for key, item in value.items()}
    return kind(value) if kind in (tuple, set, frozenset) and type(value) is list else value


def judged(left: Any, right: Any, is_approximate: bool, agree: Any) -> bool:
    """With no difference in what can be read, and some state that cannot, the test is skipped."""
    def given(plain: Any, like: Any) -> Any:
        try:  # A record beside a dataclass stands for one, as it does in a call.
            return built(type(like), plain)
        except TypeError:
            return plain
    comparison = Comparison(is_approximate)
    comparison.given = given
    if inspect.isawaitable(left) or inspect.isawaitable(right):
        raise TypeError("this function returns an awaitable: add `asyncio.run` to its calls")
    left, right = (Members(it) if type(it).__module__ == __name__ else it for it in (left, right))
    are_alike = compared(left, right, comparison) and all(map(agree, comparison.numbers))
    if are_alike and comparison.unread:
        importlib.import_module("pytest").skip(f"no difference was found, but {comparison.unread} cannot be read")
    return are_alike


def same(left: Any, right: Any, allow_nan: bool) -> bool:
    return judged(left, right, False, lambda it: it[0] == it[1] or (allow_nan and it[0] != it[0] and it[1] != it[1]))


def close(left: Any, right: Any, rel_tol: float, abs_tol: float, allow_nan: bool) -> bool:
    def agree(pair: Any) -> bool:
        return are_close(pair, rel_tol, abs_tol) or (allow_nan and pair[0] != pair[0] and pair[1] != pair[1])
    return judged(left, right, True, agree)


class Distinct(abc.Set[Any]):
    """A set in which objects with the same state are one."""
    def __init__(self, items: Any = ()) -> None:
        self.items: list[Any] = []
        for item in items:
            self.items += [] if item in self else [item]
    def __contains__(self, item: Any) -> bool:
        return any(same(it, item, True) for it in self.items)
    def __iter__(self) -> Any:
        return iter(self.items)
    def __len__(self) -> int:
        return len(self.items)
    def __getattr__(self, name: str) -> Any:
        sides = {"union": "or", "intersection": "and", "difference": "sub", "symmetric_difference": "xor"}
        operator = {**sides, "issubset": "le", "issuperset": "ge"}.get(name)
        return (lambda other: getattr(self, f"__{operator}__")(Distinct(other))) if operator else getattr((), name)


def set_of(items: Any = ()) -> Any:
    items = list(items)
    return set(items) if all(type(it) in (str, int, float, bool, bytes) for it in items) else Distinct(items)


def contains(whole: Any, item: Any) -> bool:
    is_plain = type(whole) in (list, tuple, set, frozenset, dict) or isinstance(whole, abc.Iterator)
    return any(same(it, item, False) for it in whole) if is_plain else item in whole


def count(whole: Any, item: Any, *bounds: Any) -> Any:
    is_plain = type(whole) in (list, tuple) or not hasattr(whole, "count")
    return sum(same(it, item, False) for it in whole) if is_plain else whole.count(item, *bounds)


def index(whole: Any, item: Any, *bounds: Any) -> Any:
    is_plain = type(whole) in (list, tuple) or not hasattr(whole, "index")
    return [same(it, item, False) for it in whole].index(True, *bounds) if is_plain else whole.index(item, *bounds)


def same_items(left: Any, right: Any) -> bool:
    left, right = list(left), list(right)
    def tally(items: Any, item: Any) -> int:
        return sum(same(it, item, True) for it in items)
    return len(left) == len(right) and all(tally(left, it) == tally(right, it) for it in left)


def fields(whole: Any) -> Any:
    slots = [name for kind in type(whole).__mro__ for name in getattr(kind, "__slots__", ())]
    names = [*getattr(whole, "_fields", ()), *getattr(whole, "__dict__", ()), *slots]
    return whole if isinstance(whole, dict) else {name: getattr(whole, name) for name in names if name[0] != "_"}


def at(whole: Any, place: Any) -> Any:
    return (whole if hasattr(whole, "__getitem__") else list(whole))[place]


def field(whole: Any, name: str) -> Any:
    return whole[name] if isinstance(whole, abc.Mapping) else getattr(whole, name)


def each(items: Any, results_of: Any) -> list[Any]:
    return [result for item in items for result in results_of(item)]


def after(thing: Any, change: Any) -> Any:
    change(thing)
    return thing


def sign(number: Any) -> int:
    return int(number > 0) - int(number < 0)


def raise_unless(error: Exception, *refusals: str) -> None:
    """The code may refuse the input with one of these errors."""
    if not any({kind.__name__, f"{kind.__module__}.{kind.__name__}"} & set(refusals) for kind in type(error).__mro__):
        raise error
