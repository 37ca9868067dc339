"""Describes the results that are objects. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import cache
from itertools import islice
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from frames import describe_table, is_table, table_state
    from values import (
        DEEPEST,
        UnsupportedResult,
        collected,
        encode,
        encode_items,
        encode_view,
        has_own_methods,
        package_of,
        public_fields,
    )
    from worker import HANDLERS

PLAIN_CLASSES = {
    "builtins": "NoneType bool int float complex str bytes bytearray memoryview list tuple dict set frozenset range "
    "dict_keys dict_values dict_items odict_keys odict_values odict_items",
    "collections": "OrderedDict defaultdict Counter deque",
    "datetime": "date datetime timedelta",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "pandas": "NAType NaTType",
}
SCALARS = {type(None), bool, int, float, str}
CODE_CLASSES = {"function", "builtin_function_or_method", "method", "method-wrapper", "method_descriptor"}
# What these packages make serves an object, and says nothing of its value.
MACHINERY = {"_thread", "threading", "asyncio", "logging", "weakref", "functools", "operator"}
# The private fields of these packages' objects are caches.
KNOWN_BY_VIEW = {"pathlib", "uuid", "ipaddress", "zoneinfo", "datetime", "re", "pandas"}
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
LONGEST_TEXT = 200
MOST_ITERATED = 1000
MOST_STATE_PARTS = 50_000
# Whether the iterators of a class end, once one has been tried.
ITERATOR_ENDS: dict[type, bool] = {}
Question = TypeVar("Question", bound=Callable[..., Any])


def per_class(question: Question) -> Question:
    """`functools.cache`, whose own hints do not take a class for hashable."""
    return cast(Question, cache(question))


def is_code(kind: type) -> bool:
    return issubclass(kind, (type, ModuleType)) or (kind.__module__ == "builtins" and kind.__name__ in CODE_CLASSES)


class ObjectClasses(dict[type, bool]):
    """Whether mumt has no value for a class's instances. It is a dict because every step of a recipe asks."""

    def __missing__(self, kind: type) -> bool:
        package = package_of(kind)
        is_plain = (
            kind.__name__ in PLAIN_CLASSES.get(package, "").split()
            or (package in ("builtins", "itertools", "collections", "_collections") and issubclass(kind, Iterator))
            or (package == "numpy" and hasattr(kind, "tolist"))
            or (issubclass(kind, tuple) and hasattr(kind, "_fields") and not has_own_methods(kind))
            or hasattr(kind, "__members__")
            or hasattr(kind, "__await__")
            or is_code(kind)  # It has no state, so any two would be equal. It stays an unsupported result.
        )
        self[kind] = not is_plain
        return not is_plain


IS_OBJECT = ObjectClasses()


def holds_object(value: Any) -> bool:
    if type(value) in SCALARS:
        return False
    if IS_OBJECT[type(value)] or isinstance(value, Iterator):  # An iterator is spent by now, and may have had one.
        return True
    if isinstance(value, dict):
        return any(map(holds_object, value.values()))
    return isinstance(value, Sequence) and not isinstance(value, (bytes, range)) and any(map(holds_object, value))


def bounded_view(value: Any, depth: int) -> Any:
    """The plain view, unless it takes an iterator that may be endless."""
    kind = type(value)
    if not (IS_OBJECT[kind] and isinstance(value, Iterator)) or isinstance(value, (Mapping, Sequence, Set)):
        return encode_view(value, depth, bounded_view)
    if ITERATOR_ENDS.get(kind, True):
        items = list(islice(value, MOST_ITERATED + 1))
        ITERATOR_ENDS.setdefault(kind, len(items) <= MOST_ITERATED)
        if len(items) <= MOST_ITERATED:
            return encode_items(items, depth, bounded_view)
    raise UnsupportedResult(f"a {kind.__name__} may never end")


def defines(kind: type, method: str) -> bool:
    """Whether the class has more than the method that every object has."""
    return getattr(kind, method) is not getattr(object, method)


@per_class
def generated_comparison(kind: type) -> list[str] | None:
    """The fields that `==` compares, if dataclasses or attrs wrote it."""
    owner = vars(next(it for it in kind.__mro__ if "__eq__" in vars(it)))
    if not hasattr(owner["__eq__"], "__code__") or owner["__eq__"].__code__.co_filename[0] != "<":
        return None
    if "__dataclass_fields__" in owner:
        fields = owner["__dataclass_fields__"].values()
        return [it.name for it in fields if it.compare and it._field_type.name == "_FIELD"]
    if "__attrs_attrs__" in owner and not any(getattr(it, "eq_key", None) for it in owner["__attrs_attrs__"]):
        return [it.name for it in owner["__attrs_attrs__"] if it.eq]
    return None


class Layout:
    """Where the instances of a class keep their state, besides `__dict__`."""

    def __init__(self, kind: type) -> None:
        members = {name: it for base in kind.__mro__[::-1] for name, it in vars(base).items() if name[:2] != "__"}
        self.caches = {name for name, it in members.items() if "cached" in type(it).__name__.lower()}
        self.slots = [name for name, it in members.items() if isinstance(it, MemberDescriptorType)]
        getters = (name for name, it in members.items() if isinstance(it, (property, GetSetDescriptorType)))
        self.properties = [name for name in getters if name[0] != "_" and name not in self.caches]
        self.is_compiled = kind is not object and not self.slots and not getattr(kind, "__dictoffset__", 0)


@per_class
def layout_of(kind: type) -> Layout:
    return Layout(kind)


def readable(value: Any, names: list[str]) -> dict[str, Any]:
    found = {}
    for name in names:
        try:
            found[name] = getattr(value, name)
        except Exception:
            continue
    return found


def is_machinery(value: Any) -> bool:
    return package_of(type(value)) in MACHINERY or (is_code(type(value)) and not isinstance(value, type))


class StateReader:
    """One walk over an object and all that it holds."""

    def __init__(self) -> None:
        # The depth of each value that is being read, by its address.
        self.path: dict[int, int] = {}
        self.count = 0
        # A property may give a new object with the same property, and so on without end.
        self.is_in_property = False
        self.met_iterator = False
        self.met_own_equality = False

    def read(self, value: Any, depth: int) -> Any:
        if type(value) in SCALARS:
            return None if type(value) is int and value in self.path else encode(value)
        if id(value) in self.path:
            return {"__cycle__": depth - self.path[id(value)]}
        self.count += 1
        if depth >= DEEPEST or self.count > MOST_STATE_PARTS:
            raise UnsupportedResult("the object's state is too large")
        self.path[id(value)] = depth
        try:
            if is_machinery(value):
                return None
            return self.read_object(value, depth) if IS_OBJECT[type(value)] else self.read_plain(value, depth)
        finally:
            del self.path[id(value)]

    def read_plain(self, value: Any, depth: int) -> Any:
        if isinstance(value, type):
            return encode(value.__qualname__)
        if isinstance(value, Iterator) or hasattr(type(value), "__await__"):  # To read it would be to spend it.
            self.met_iterator = True
            return None
        if isinstance(value, Mapping) and not all(type(key) is str and key[:1] != "$" for key in value):
            return {"$map": [[self.read(it, depth + 3) for it in pair] for pair in value.items()]}
        if isinstance(value, Mapping):
            return {encode(key): self.read(it, depth + 1) for key, it in value.items()}
        if isinstance(value, Set):
            return {"$set": [self.read(it, depth + 2) for it in value]}
        if isinstance(value, Sequence) and not isinstance(value, (str, bytes, bytearray, memoryview)):
            return [self.read(it, depth + 1) for it in value]
        return encode_view(value, depth, self.read)

    def read_object(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if is_table(kind):
            return table_state(value, depth)
        state: dict[str, Any] = {"__class__": kind.__qualname__}
        if (compared := generated_comparison(kind)) is not None:
            return {**state, **self.read_fields(readable(value, compared), depth)}
        if defines(kind, "__eq__"):
            self.met_own_equality = True
            # Such a class compares its content, whatever else it keeps.
            if isinstance(value, (Mapping, Set, Sequence, int, float)) or hasattr(kind, "isoformat"):
                return self.read_plain(value, depth)
        if package_of(kind) in KNOWN_BY_VIEW:
            return {**state, "__view__": bounded_view(value, depth + 1)}
        layout = layout_of(kind)
        if layout.is_compiled and (text := text_of(value)):
            state["__text__"] = text
        # Properties come first, so that what they cache is there whether or not they were read before.
        if not self.is_in_property:
            self.is_in_property = True
            state.update(self.read_fields(readable(value, layout.properties), depth))
            self.is_in_property = False
        fields = {name: it for name, it in getattr(value, "__dict__", {}).items() if name not in layout.caches}
        return {**state, **self.read_fields({**fields, **readable(value, layout.slots)}, depth)}

    def read_fields(self, fields: dict[str, Any], depth: int) -> dict[str, Any]:
        kept = ((name, it) for name, it in fields.items() if type(it) in SCALARS or not is_machinery(it))
        return {encode(str(name)): self.read(it, depth + 1) for name, it in kept}


def text_of(value: Any) -> str | None:
    for method, show in (("__repr__", repr), ("__str__", str)):
        try:
            if defines(type(value), method):
                return str(encode(ADDRESS.sub("", show(value))[:LONGEST_TEXT]))[:LONGEST_TEXT]
        except Exception:
            continue
    return None


def view_entries(value: Any, depth: int) -> dict[str, Any]:
    try:
        view = bounded_view(value, depth)
    except Exception:
        return {}
    if type(view) is dict and not isinstance(value, Mapping) and list(view) == public_fields(value):
        if not any(holds_object(getattr(value, name, None)) for name in view):
            return {"view": view, "has_fields": True}
    return {"view": view}


def state_entries(value: Any, depth: int, reader: StateReader) -> dict[str, Any]:
    is_generated = generated_comparison(type(value)) is not None
    if defines(type(value), "__eq__") and not is_generated:
        return {}
    try:
        state = reader.read(value, depth + 2)
    except Exception:
        return {}
    # A generated `==` defers to those of its fields, which only a call can run.
    return {} if state is None or (is_generated and reader.met_own_equality) else {"state": state}


def describe_object(value: Any, depth: int) -> Any:
    value = collected(value)
    kind = type(value)
    if not IS_OBJECT[kind]:
        return encode_view(value, depth, describe_object)
    if is_table(kind):
        return {"$object": describe_table(value, depth)}
    entries: dict[str, Any] = {"class": kind.__name__}
    if (text := text_of(value)) is not None:
        entries["text"] = text
    reader = StateReader()
    # The view spends an iterator, and the state's properties may leave new fields in any other object.
    if isinstance(value, Iterator):
        entries.update(state_entries(value, depth, reader), **view_entries(value, depth))
    else:
        entries.update(view_entries(value, depth), **state_entries(value, depth, reader))
    # Only the view tells what an iterator inside would give. Without it, unlike objects would be equal.
    if reader.met_iterator and (state := entries.pop("state", None)) and "view" in entries:
        entries["state"] = {**state, "__view__": entries["view"]}
    return {"$object": entries}


HANDLERS["object"] = describe_object
