"""Describes the results that are no plain values."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence, Set
from datetime import date, timedelta, timezone
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from mumt.state import CODE_CLASSES, LAYOUTS, NO_CONTENT, Members, content_of, plain_form

from .states import state_entries
from .values import (
    MOST_ITEMS,
    SCALAR_CLASSES,
    TUPLE_MARK,
    UnsupportedResult,
    collected,
    encode,
    encode_items,
    encode_view,
    finish,
    package_of,
    public_fields,
)

# These are made again from their content, with no need to repeat the call that gave them.
MAKERS = {kind.__name__: kind for kind in (tuple, frozenset, bytearray)}
FUNCTION_CLASSES = (FunctionType, MethodType, BuiltinFunctionType)
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
LONGEST_TEXT = 200
MOST_ITERATED = 1000
# Whether the iterators of a class end, once one has been tried.
ITERATOR_ENDS: dict[type, bool] = {}


class ObjectClasses(dict[type, bool]):
    """Whether mumt has no value for a class's instances. It is a dict because every step of a recipe asks."""

    def __missing__(self, kind: type) -> bool:
        is_pythons = package_of(kind) in ("builtins", "itertools", "collections", "_collections")
        self[kind] = not (
            LAYOUTS[kind].is_plain
            or (is_pythons and issubclass(kind, (Iterator, AsyncIterator)))
            or hasattr(kind, "__await__")
            or issubclass(kind, CODE_CLASSES)
        )
        return self[kind]


IS_OBJECT = ObjectClasses()


def is_exact(value: Any) -> bool:
    """Whether mumt sends a plain value back just as it is, but for its parts."""
    kind = type(value)
    package, name = package_of(kind), kind.__name__
    if package == "numpy":
        is_numeric = name == "ndarray" and value.dtype.kind in "fiub" and value.dtype.itemsize <= 8
        return name == "float64" or (is_numeric and value.ndim > 0 and (value.size > 0 or value.ndim == 1))
    if package == "decimal":
        return bool(value.is_finite() and value.as_tuple().exponent <= 0 and (value or not value.is_signed()))
    if package == "datetime":
        zone = getattr(value, "tzinfo", None)
        return zone is None or type(zone) is timezone or package_of(type(zone)) == "zoneinfo"
    return kind in SCALAR_CLASSES or kind in (list, dict, set, bytes) or package == "fractions"


def is_all_exact(value: Any) -> bool:
    if type(value) is dict:
        return all(map(is_all_exact, value)) and all(map(is_all_exact, value.values()))
    if type(value) in (list, set):
        return all(map(is_all_exact, value))
    return not IS_OBJECT[type(value)] and is_exact(value)


def bounded_items(iterator: Any) -> list[Any]:
    if ITERATOR_ENDS.get(type(iterator), True):
        items = list(islice(iterator, MOST_ITERATED + 1))
        ITERATOR_ENDS.setdefault(type(iterator), len(items) <= MOST_ITERATED)
        if len(items) <= MOST_ITERATED:
            return items
    raise UnsupportedResult(f"a {type(iterator).__name__} may never end")


def is_own_iterator(value: Any) -> bool:
    return IS_OBJECT[type(value)] and isinstance(value, Iterator) and not isinstance(value, (Mapping, Sequence, Set))


def bounded_view(value: Any, depth: int) -> Any:
    """The plain view, unless it takes an iterator that may be endless."""
    if is_own_iterator(value):
        return encode_items(bounded_items(value), depth, bounded_view)
    return encode_view(value, depth, bounded_view)


def defines(kind: type, method: str) -> bool:
    """Whether the class has more than the method that every object has."""
    return getattr(kind, method) is not getattr(object, method)


def text_of(value: Any) -> str | None:
    for method, show in (("__repr__", repr), ("__str__", str)):
        try:
            if defines(type(value), method):
                return str(encode(ADDRESS.sub("", show(value))[:LONGEST_TEXT]))[:LONGEST_TEXT]
        except Exception:
            continue
    return None


def described_members(items: Any, depth: int) -> list[tuple[Any, Any]]:
    """The items of a set with their descriptions. Objects may hash by address, so they are put in order."""
    listed = list(items)
    pairs = list(zip(listed, encode_items(listed, depth, describe_result)))
    are_scalars = SCALAR_CLASSES.issuperset(map(type, listed))
    return pairs if are_scalars else sorted(pairs, key=lambda pair: json.dumps(pair[1]))


def with_plain_times(value: Any) -> Any:
    """numpy would give times that are finer than Python's as bare numbers."""
    return plain_form(value) if package_of(type(value)) == "numpy" and value.dtype.kind in "mM" else value


def shown_entries(value: Any, depth: int) -> dict[str, Any]:
    """The plain value that the object is, or else a view of it."""
    try:
        content = bounded_items(value) if is_own_iterator(value) else content_of(value)
        if type(content) is Members:
            return {"content": {"$set": [member for _, member in described_members(content, depth)]}}
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return {"content": encode_view(value, depth, describe_result)}
        if content is not NO_CONTENT:
            if hasattr(type(value), "__array__"):
                return {"content": encode_view(with_plain_times(content), depth)}
            return {"content": encode(content, depth, describe_result)}
        view = bounded_view(value, depth)
    except Exception:
        return {}
    if isinstance(value, (date, timedelta)) and type(view) is dict:
        return {"content": view}
    has_fields = type(view) is dict and list(view) == public_fields(value)
    return {"view": view, "has_fields": has_fields and all(is_all_exact(getattr(value, key, None)) for key in view)}


def describe_object(value: Any, depth: int) -> dict[str, Any]:
    entries: dict[str, Any] = {"class": type(value).__name__}
    if LAYOUTS[type(value)].is_table:
        # The library's own text takes milliseconds, and many lines.
        return {**entries, **state_entries(value, depth), **shown_entries(value, depth), "is_table": True}
    if (text := text_of(value)) is not None:
        entries["text"] = text
    # Its content spends an iterator, and the state's properties may leave new fields in any other object.
    if not isinstance(value, Iterator):
        return {**entries, **shown_entries(value, depth), **state_entries(value, depth)}
    entries.update(state_entries(value, depth), **shown_entries(value, depth))
    if "unread" in entries and "content" in entries:
        # All that it had left to give has been seen.
        del entries["unread"]
        state = {"__class__": entries["class"], "__items__": entries["content"]}
        entries.update(state=state, is_loose=False, holds_equality=False)
    return entries


async def drained(items: AsyncIterator[Any]) -> list[Any]:
    taken = []
    async for item in items:
        taken.append(item)
        if len(taken) > MOST_ITEMS:
            break
    return taken


def describe_result(value: Any, depth: int) -> Any:
    kind = type(value)
    if hasattr(kind, "__await__"):
        return encode(finish(value), depth + 1, describe_result)
    value = collected(value)
    if IS_OBJECT[type(value)] or isinstance(value, FUNCTION_CLASSES):
        return {"$object": describe_object(value, depth)}
    if kind is tuple:
        return [TUPLE_MARK, *encode_items(value, depth, describe_result)]
    if isinstance(value, Set):
        plain: Any = {"$set": [member for _, member in described_members(value, depth)]}
    else:
        whole = finish(drained(value)) if isinstance(value, AsyncIterator) else with_plain_times(value)
        plain = (encode if type(whole) in SCALAR_CLASSES else encode_view)(whole, depth, describe_result)
    if LAYOUTS[kind].is_enum:
        return {"$enum": [kind.__name__, plain]}
    if kind in MAKERS.values():
        return {"$as": [kind.__name__, plain]}
    return plain if is_exact(value) else {"$typed": plain}
