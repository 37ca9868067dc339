# Regression tests, from failures that mumt found. Paths start from this file's folder.
# ruff: noqa: E402, F401, F811, I001
from __future__ import annotations
import dataclasses
import datetime
import decimal
import enum
import importlib
import importlib.util
import fractions
import inspect
import math
import operator
import re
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
    def given(record: Any, like: Any) -> Any:
        try:  # A record beside a dataclass stands for one, as it does in a call.
            return built(type(like), record)
        except TypeError:
            return record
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
    def agree(pair: Any) -> bool:
        a, b = operands(pair[0], pair[1])
        return bool(a == b or (allow_nan and a != a and b != b))
    return judged(left, right, False, agree)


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
        own = {**sides, "issubset": "le", "issuperset": "ge"}.get(name)
        return (lambda other: getattr(self, f"__{own}__")(Distinct(other))) if own else getattr((), name)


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


def plain(value: Any) -> Any:
    """As a relation sees it: a tuple or an iterator is a list, and an enum's member is its value or its name."""
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value, (int, float, str)) else value.name
    is_list = type(value) is tuple or (isinstance(value, abc.Iterator) and not hasattr(value, "__dict__"))
    return list(value) if is_list else value


def operands(left: Any, right: Any) -> Any:
    """A float beside a decimal is read as it is written, and a fraction beside a float is the nearest float."""
    def beside(own: Any, other: Any) -> Any:
        if type(own) is float and isinstance(other, decimal.Decimal):
            return decimal.Decimal(repr(own))
        if type(own) is int and type(other) is datetime.date:
            return datetime.timedelta(own)
        return float(own) if type(own) is fractions.Fraction and type(other) is float else own
    return beside(left, right), beside(right, left)


def arithmetic(left: Any, name: str, right: Any) -> Any:
    result = getattr(operator, name)(*operands(plain(left), plain(right)))
    return result.days if type(left) is type(right) is datetime.date else result


def ordered(left: Any, name: str, right: Any) -> bool:
    """For arrays it must hold of every item."""
    are_members = isinstance(left, enum.Enum) and getattr(left, f"__{name}__")(right) is not NotImplemented
    answer = getattr(operator, name)(*((left, right) if are_members else operands(plain(left), plain(right))))
    return bool(answer.all() if getattr(answer, "shape", ()) else answer)


def mask(left: Any, name: str, right: Any) -> Any:
    """For arrays and series it has an answer for each item."""
    if any(getattr(it, "shape", ()) for it in (left, right)):
        return getattr(operator, name)(left, right)
    return same(left, right, False) == (name == "eq") if name in ("eq", "ne") else ordered(left, name, right)


def method(receiver: Any, name: str) -> Any:
    """Its own, or else that of the plain value that it is in a relation."""
    if type(receiver) is dict and name == "values":
        return lambda: list(receiver.values())
    return getattr(receiver if hasattr(receiver, name) else plain(receiver), name)


def formatted(template: Any, *args: Any, **keywords: Any) -> Any:
    return template.format(*[plain(it) for it in args], **keywords)


def at(whole: Any, place: Any) -> Any:
    if type(whole) is dict:
        found = [it for key, it in whole.items() if same(key, place, True)]
        return found[0] if found else whole[place]
    return (whole if hasattr(whole, "__getitem__") else plain(whole))[place]


def field(whole: Any, name: str) -> Any:
    if name == "tzinfo" and type(whole) is datetime.datetime:
        return whole.tzinfo and str(whole.tzinfo)
    if name == "days" and type(whole) is int:
        return whole
    return whole[name] if isinstance(whole, abc.Mapping) and name in whole else getattr(whole, name)


def each(items: Any, results_of: Any) -> list[Any]:
    return [result for item in items for result in results_of(item)]


def after(thing: Any, change: Any) -> Any:
    change(thing)
    return thing


def deep_copy(value: Any) -> Any:
    return importlib.import_module("copy").deepcopy(value)


def raises(call: Any, *names: Any) -> bool:
    wanted = {name for given in names for name in (given if type(given) is list else [given])}
    try:
        if isinstance(result := call(), abc.Iterator):
            list(result)
    except Exception as error:
        own = {name for kind in type(error).__mro__ for name in (kind.__name__, f"{kind.__module__}.{kind.__name__}")}
        return not names or bool(own & wanted)
    return False


def trace(subject: Any, calls: Any) -> list[Any]:
    """Each call's result as it was at the time, or its error's class."""
    results: list[Any] = []
    for name, *args in calls:
        try:
            member = getattr(subject, name)
            result = member(*args) if callable(member) else member
            is_lazy = isinstance(result, (abc.Iterator, abc.KeysView, abc.ValuesView, abc.ItemsView))
            result = list(result) if is_lazy else result
            results.append({"self": True} if result is subject else deep_copy(result))
        except Exception as error:
            results.append({"error": type(error).__name__})
    return results


def applied(subject: Any, calls: Any) -> Any:
    trace(subject, calls)
    return subject


def groups_of(match: Any) -> Any:
    return match and [match[0], *match.groups()]


def sign(number: Any) -> int:
    return int(number > 0) - int(number < 0)


def raise_unless(error: Exception, *refusals: str) -> None:
    """The code may refuse the input with one of these errors."""
    if not any({kind.__name__, f"{kind.__module__}.{kind.__name__}"} & set(refusals) for kind in type(error).__mro__):
        raise error
