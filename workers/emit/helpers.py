# Regression tests, from failures that mumt found. Paths start from this file's folder.
# ruff: noqa: F401, I001
from __future__ import annotations
import dataclasses
import enum
import importlib
import importlib.util
import inspect
import math
import numbers
import sys
import typing
from collections import abc
from pathlib import Path
from typing import Any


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


def plain(value: Any) -> Any:
    """Tuples, arrays and iterators as lists, and objects as their fields."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, (str, bytes, abc.Set, abc.Mapping)):
        return value
    if isinstance(value, complex):
        return {"real": value.real, "imag": value.imag}
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, (abc.Sequence, abc.Iterator, abc.ValuesView)):
        return list(value)
    slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
    names = [] if isinstance(value, numbers.Number) else [*getattr(value, "__dict__", ()), *slots]
    return {name: getattr(value, name, None) for name in names if not name.startswith("__")} or value


def alike(left: Any, right: Any, numbers_agree: Any) -> bool:
    left, right = plain(left), plain(right)
    if isinstance(left, numbers.Number) and isinstance(right, numbers.Number):
        return bool(numbers_agree(left, right))
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(alike(a, b, numbers_agree) for a, b in zip(left, right))
    if isinstance(left, abc.Mapping) and isinstance(right, abc.Mapping):
        return left.keys() == right.keys() and all(alike(left[key], right[key], numbers_agree) for key in left)
    return bool(left == right)


def same(left: Any, right: Any, allow_nan: bool) -> bool:
    has_equality = type(left) is type(right) and any("__eq__" in vars(it) for it in type(left).__mro__[:-1])
    if has_equality and not isinstance(left, (float, abc.Sequence, abc.Mapping)) and not hasattr(left, "tolist"):
        return bool(left == right)
    return alike(left, right, lambda a, b: a == b or (allow_nan and a != a and b != b))


def close(left: Any, right: Any, rel_tol: float, abs_tol: float, allow_nan: bool) -> bool:
    def agree(a: Any, b: Any) -> bool:
        return a == b or math.isclose(a, b, rel_tol=rel_tol, abs_tol=abs_tol) or (allow_nan and a != a and b != b)
    return alike(left, right, agree)


def same_items(left: Any, right: Any) -> bool:
    left, right = plain(left), plain(right)
    return len(left) == len(right) and all(list(left).count(it) == list(right).count(it) for it in left)


def at(whole: Any, place: Any) -> Any:
    return (whole if hasattr(whole, "__getitem__") else plain(whole))[place]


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
