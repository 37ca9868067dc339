"""What a value is made of, one level at a time. The worker, `mumt.close` and emitted tests all carry this text."""

from __future__ import annotations

import copyreg
import numbers
import os
import struct
import sys
import types
import weakref
from collections import OrderedDict, abc, deque
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

# The classes whose instances are plain values in a relation, by package.
PLAIN_CLASSES = {
    "builtins": "NoneType bool int float str bytes bytearray memoryview list tuple dict set frozenset range "
    "dict_keys dict_values dict_items odict_keys odict_values odict_items",
    "collections": "defaultdict deque",
    "datetime": "date datetime timedelta",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "pandas": "NAType NaTType",
}
TABLE_CLASSES = {"pandas": "DataFrame Series Index ExtensionArray", "polars": "DataFrame Series"}
CODE_CLASSES = (type, types.ModuleType, types.FunctionType, types.MethodType, types.BuiltinFunctionType)
LONGEST_COLLECTION = 5_000_000
NO_CONTENT = object()


class TooLarge(Exception):
    pass


class Parts:
    """An object's class, what it stores, and what its properties give."""

    def __init__(self, name: str, stored: dict[str, Any], computed: dict[str, Any] | None = None) -> None:
        self.name = name
        self.stored = stored
        self.computed = computed or {}
        # There is more, which cannot be read.
        self.is_partial = False


def top_package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def is_listed(kind: type, classes: dict[str, str]) -> bool:
    return kind.__name__ in classes.get(top_package(kind), "").split()


def has_own_methods(kind: type) -> bool:
    """Whether the author of a named tuple, a dataclass or their like wrote more than fields and a constructor."""
    for base in (it for it in kind.__mro__ if top_package(it) == top_package(kind)):
        for name, member in vars(base).items():
            inner = (it for key in ("fget", "func", "__func__") if callable(it := getattr(member, key, None)))
            function = next(inner, member)
            function = getattr(function, "__wrapped__", function)
            if type(function) is types.FunctionType and not name.endswith(("init__", "__new__", "annotate_func__")):
                if function.__globals__.get("__name__") == base.__module__ and function.__code__.co_filename[0] != "<":
                    return True
    return False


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
    """What a class is, and where its instances keep their state."""

    def __init__(self, kind: type) -> None:
        self.is_enum = hasattr(kind, "__members__")
        self.is_plain = (
            is_listed(kind, PLAIN_CLASSES)
            or self.is_enum
            or (top_package(kind) == "numpy" and hasattr(kind, "tolist"))
            or (issubclass(kind, tuple) and hasattr(kind, "_fields") and not has_own_methods(kind))
        )
        self.table_class = next((base for base in kind.__mro__ if is_listed(base, TABLE_CLASSES)), None)
        self.is_table = self.table_class is not None
        self.compared = generated_comparison(kind)
        # The `==` of a table gives an answer for each cell, and that of code says no more than its parts.
        defines_equality = any("__eq__" in vars(base) for base in kind.__mro__[:-1])
        self.has_equality = defines_equality and not self.is_table and not issubclass(kind, CODE_CLASSES)
        # The `==` that it inherits from a collection tells apart items that have one state and no `==`.
        owner = next(base for base in kind.__mro__ if "__eq__" in vars(base))
        self.has_items_equality = owner in (list, tuple, dict, set, frozenset, deque, abc.Mapping, abc.Set)
        slotted = (member for base in kind.__mro__ if "__slots__" in vars(base) for member in vars(base).items())
        self.slots = [name for name, it in slotted if type(it) is types.MemberDescriptorType]
        pointers = len(self.slots) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
        # Its instances are larger than their Python fields account for.
        self.is_native = kind.__basicsize__ > object.__basicsize__ + pointers * struct.calcsize("P")
        members = {name: it for base in kind.__mro__[::-1] for name, it in vars(base).items() if name[:2] != "__"}
        getters = (property, types.GetSetDescriptorType, types.MemberDescriptorType)
        public = (name for name, it in members.items() if isinstance(it, getters) and name[0] != "_")
        self.properties = [name for name in public if name not in self.slots]
        # As `cached_property`: a descriptor that an entry of the instance's own hides.
        hidden = (name for name, it in members.items() if hasattr(it, "__get__") and not hasattr(it, "__set__"))
        methods = (*CODE_CLASSES, classmethod, staticmethod)
        self.cached = [name for name in hidden if not isinstance(members[name], methods)]


class Layouts(dict[type, Layout]):
    def __missing__(self, kind: type) -> Layout:
        self[kind] = Layout(kind)
        return self[kind]


LAYOUTS = Layouts()


def all_items(items: Any) -> list[Any]:
    taken = list(islice(items, LONGEST_COLLECTION + 1))
    if len(taken) > LONGEST_COLLECTION:
        raise TooLarge
    return taken


class Members(list[Any]):
    """The items of a set. They need not be hashable."""


def with_python_units(times: Any) -> Any:
    """numpy's times in a unit that Python's have, or as text if that would lose digits."""
    if sys.modules["numpy"].datetime_data(times.dtype)[0] not in ("ns", "ps", "fs", "as"):
        return times
    coarser = times.astype(f"{times.dtype.kind}8[us]")
    return coarser if ((coarser == times) | (times != times)).all() else times.astype(str)


def plain_form(value: Any) -> Any:
    """A plain value as a scalar, a list, a dict or `Members`."""
    if type(value) in (float, int, str, list, dict) or value is None:
        return value
    if LAYOUTS[type(value)].is_enum:
        return value.value if isinstance(value, (int, float, str)) or value.name is None else value.name
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value)
    if top_package(type(value)) == "numpy":
        listed = (with_python_units(value) if value.dtype.kind in "mM" else value).tolist()
        return float(value) if type(listed) is type(value) else listed
    if isinstance(value, abc.Mapping):
        return dict(value)
    if isinstance(value, abc.Iterable):
        return Members(all_items(value)) if isinstance(value, abc.Set) else all_items(value)
    return None if top_package(type(value)) == "pandas" else value


def content_of(value: Any) -> Any:
    """The plain value that an object is by its type, or `NO_CONTENT`."""
    if isinstance(value, (str, bytes)):
        return str.__str__(value) if isinstance(value, str) else bytes(memoryview(value))
    if isinstance(value, abc.Mapping):
        return dict(all_items(value.items()))
    if isinstance(value, (abc.Set, abc.Sequence)):
        return Members(all_items(value)) if isinstance(value, abc.Set) else all_items(value)
    if isinstance(value, complex):
        return {"real": value.real, "imag": value.imag}
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return Decimal(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if hasattr(type(value), "__array__") and not hasattr(type(value), "columns"):
        try:
            return __import__("numpy").asarray(value)
        except Exception:  # As for a tensor that tracks gradients.
            return value.tolist() if hasattr(value, "tolist") else NO_CONTENT
    return NO_CONTENT


def cells_of(series: Any) -> list[Any]:
    """With `None` for what is missing, so that one missing value equals another."""
    is_polars = top_package(type(series)) == "polars"
    # To polars a NaN is a value, which equals itself, and Python's times would drop its nanoseconds.
    nan = "NaN" if is_polars else None
    if is_polars and getattr(series.dtype, "time_unit", None) == "ns":
        series = series.to_physical()

    def cell(it: Any) -> Any:
        if type(it) is tuple:
            return list(map(cell, it))
        if isinstance(it, float) or LAYOUTS[type(it)].is_plain:
            return None if top_package(type(it)) == "pandas" else nan if isinstance(it, float) and it != it else it
        return it.isoformat() if top_package(type(it)) == "pandas" and hasattr(it, "isoformat") else it

    return list(map(cell, series.to_list() if hasattr(series, "to_list") else series))


def type_of_column(series: Any, is_approximate: bool) -> Any:
    dtype = series.dtype
    if is_approximate and (dtype.is_numeric() if hasattr(dtype, "is_numeric") else dtype.kind in "iuf"):
        return "number"
    is_categorical = top_package(type(dtype)) == "pandas" and hasattr(dtype, "ordered")
    return [cells_of(dtype.categories), dtype.ordered] if is_categorical else str(dtype)


def table_parts(table: Any, is_approximate: bool) -> dict[str, Any]:
    """What the `equals` of pandas compares. For `~=` all numbers are of one type."""
    parts: dict[str, Any] = {}
    has_index = hasattr(type(table), "iloc")
    if hasattr(type(table), "columns"):
        columns = list(table.items() if has_index else zip(table.columns, table.get_columns()))
        cells = [(name, cells_of(it)) for name, it in columns]
        parts["columns"] = dict(cells) if len(dict(cells)) == len(cells) else cells
        parts["types"] = [[name, type_of_column(it, is_approximate)] for name, it in columns]
    else:
        parts["values"], parts["type"] = cells_of(table), type_of_column(table, is_approximate)
    return {**parts, "index": cells_of(table.index)} if has_index else parts


def code_parts(code: Any) -> Parts:
    """A function is its name and what it has captured. Local ones may share a name, so their instructions count."""
    name = getattr(code, "__qualname__", None) or code.__name__
    stored = {}
    if isinstance(code, types.FunctionType) and "<" in name:
        body = code.__code__
        constants = [it for it in body.co_consts if not isinstance(it, types.CodeType)]
        cells = [readable(cell, ["cell_contents"]).get("cell_contents") for cell in code.__closure__ or ()]
        stored = {"__code__": [body.co_code, constants, body.co_names], "captured": [cells, code.__defaults__]}
    elif not isinstance(code, (type, types.ModuleType)) and getattr(code, "__self__", None) is not None:
        stored = {"self": code.__self__}
    return Parts(name, stored)


def readable(value: Any, names: list[str]) -> dict[str, Any]:
    found = {}
    for name in names:
        try:
            found[name] = getattr(value, name)
        except Exception:
            continue
    return found


def standard_parts(value: Any) -> dict[str, Any] | None:
    """The state of the standard library's objects whose fields are caches, machinery or out of reach."""
    kind = type(value)
    if kind in weakref.ProxyTypes:
        return {"referent": value.__reduce_ex__.__self__}
    if issubclass(kind, weakref.ref):
        return {"referent": value()}
    if kind.__module__ == "_thread" and hasattr(kind, "acquire"):
        return {}
    if issubclass(kind, getattr(sys.modules.get("logging"), "Logger", ())):
        return {"name": value.name}
    if kind is getattr(sys.modules.get("re"), "Match", None):
        return readable(value, ["re", "string", "regs", "pos", "endpos"])
    if top_package(kind) == "pathlib" and isinstance(value, os.PathLike):
        return {"path": os.fspath(value)}
    return None


def pickled_parts(value: Any) -> dict[str, Any] | None:
    """What a native object says that it takes to make it again."""
    kind = type(value)
    try:
        reduced = copyreg.dispatch_table[kind](value) if kind in copyreg.dispatch_table else value.__reduce_ex__(4)
    except Exception:
        return None
    if isinstance(reduced, str):
        return {"name": reduced}
    parts = dict(zip(("maker", "arguments", "state", "items", "entries"), reduced))
    return {name: all_items(it) if name in ("items", "entries") else it for name, it in parts.items() if it is not None}


def visible_parts(value: Any) -> Parts:
    """What a native object shows: its plain attributes, and its items if it has a length."""
    kind = type(value)
    shown = readable(value, LAYOUTS[kind].properties).items()
    stored = {name: it for name, it in shown if LAYOUTS[type(it)].is_plain or isinstance(it, abc.Mapping)}
    if isinstance(value, abc.Collection) and not isinstance(value, abc.Iterator):
        stored["__items__"] = all_items(value)
    parts = Parts(kind.__qualname__, stored)
    parts.is_partial = True
    return parts


def parts_of(value: Any, is_computed: bool = False, is_approximate: bool = False) -> Parts:
    """The properties of what a property gave are not run, or one like `negated` would never end."""
    kind = type(value)
    name, layout = kind.__qualname__, LAYOUTS[kind]
    if issubclass(kind, CODE_CLASSES):
        return code_parts(value)
    if layout.table_class is not None:
        return Parts(layout.table_class.__name__, table_parts(value, is_approximate))
    if layout.compared is not None:
        return Parts(name, readable(value, layout.compared))
    if (known := standard_parts(value)) is not None:
        return Parts(name, known)
    # Properties come first, so that what they cache is there whether or not they were read before.
    computed = {} if is_computed or layout.has_equality or layout.is_native else readable(value, layout.properties)
    stored = {**getattr(value, "__dict__", {}), **readable(value, layout.slots)}
    content = content_of(value) if layout.has_equality or layout.is_native else NO_CONTENT
    if content is not NO_CONTENT and (layout.is_native or not hasattr(kind, "__array__")):
        if isinstance(value, numbers.Number) and not isinstance(value, (int, float, complex)):
            # Its fields are its digits, in which a tolerance means nothing. Only a label, such as a unit, says more.
            stored = {key: it for key, it in stored.items() if type(it) is str or LAYOUTS[type(it)].is_enum}
        order = {"__order__": list(value)} if isinstance(value, OrderedDict) else {}
        return Parts(name, {**stored, **order, "__content__": content})
    if layout.is_native:
        pickled = pickled_parts(value)
        parts = visible_parts(value) if pickled is None else Parts(name, pickled)
        parts.stored.update(stored)
        return parts
    return Parts(name, stored, computed)
