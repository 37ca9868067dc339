"""Builds the enums, dataclasses and tuples that a function's hints ask for. It runs inside the Python worker."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, get_args, get_origin

if TYPE_CHECKING:
    from worker import HANDLERS, is_enum


def resolved(hint: Any, owner: Any) -> Any:
    hint = getattr(hint, "__forward_arg__", hint)
    try:
        return eval(hint, vars(sys.modules[owner.__module__])) if isinstance(hint, str) else hint
    except Exception:
        return None


def converter(hint: Any, depth: int = 0) -> Callable[[Any], Any] | None:
    """What turns a plain value into one of this type; None if it already is."""
    origin, args = get_origin(hint) or hint, get_args(hint)
    if depth > 6:
        return None
    if hasattr(hint, "__metadata__"):
        return converter(args[0], depth)
    if "Union" in str(origin):
        inner = next(filter(None, (converter(it, depth + 1) for it in args)), None)
        return inner and (lambda value: None if value is None else inner(value))
    if not isinstance(origin, type):
        return None
    kind: Any = origin
    if hasattr(kind, "__members__"):
        return lambda value: kind[value] if value in kind.__members__ else kind(value)

    def part(hint: Any) -> Callable[[Any], Any]:
        return converter(resolved(hint, kind), depth + 1) or (lambda value: value)

    if any(hasattr(kind, mark) for mark in ("__dataclass_fields__", "_fields", "model_fields", "__total__")):
        fields = {
            name: part(it) for base in kind.__mro__[::-1] for name, it in vars(base).get("__annotations__", {}).items()
        }

        def build(value: Any) -> Any:
            named = value if isinstance(value, dict) else dict(zip(fields, value))
            return kind(**{name: fields[name](it) if name in fields else it for name, it in named.items()})

        return lambda value: build(value) if isinstance(value, (dict, list)) else value
    if kind is tuple and args and args[-1] is not ...:
        parts = [part(it) for it in args]
        return lambda value: tuple(each(it) for each, it in zip(parts, value)) if len(value) == len(parts) else value
    container = kind if kind in (tuple, set, frozenset) else list
    item = converter(args[0], depth + 1) if args and not hasattr(kind, "keys") else None
    if item or container is not list:
        return lambda value: container(map(item, value) if item else value) if type(value) is list else value
    return None


def convert(call: Callable[..., Any], function: Any, params: list[str]) -> Callable[..., Any]:
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    own = code.co_varnames[hasattr(function, "__self__") : code.co_argcount] if code else ()
    defaults = zip(own[::-1], (getattr(function, "__defaults__", None) or ())[::-1])
    hints = {**{name: type(it) for name, it in defaults if is_enum(it)}, **function.__annotations__}
    names = [name if name in hints or at >= len(own) else own[at] for at, name in enumerate(params)]
    converters = [converter(resolved(hints.get(name), function)) for name in names]
    if not any(converters):
        return call
    return lambda *args: call(*(each(arg) if each else arg for each, arg in zip(converters, args)))


HANDLERS["convert"] = convert
