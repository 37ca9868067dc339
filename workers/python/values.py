"""Values from the protocol's JSON, and results into it."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import cache, partial
from itertools import islice, repeat
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Optional

    # Encodes, at a given depth, a value that is not a number, text, a list or a dict. `None` gives the plain view.
    Encoder = Optional[Callable[[Any, int], Any]]

DEEPEST = 100
MOST_ITEMS = 5_000_000
NUMBER_CODES: dict[type, str] = {float: "d", int: "q"}
SCALAR_CLASSES = {int, float, str, bool, type(None)}
TEXT_CLASS = {str}
# Arrays of this many floats travel as their bytes.
LEAST_PACKED = 256
# The first item of a list that stands for a tuple.
TUPLE_MARK = {"$tuple": None}


class UnsupportedResult(Exception):
    """A result that the protocol cannot carry."""


class Snapshot:
    """A part of a result that has been encoded already."""

    def __init__(self, encoded: Any) -> None:
        self.encoded = encoded


class HashableRecipe(dict):  # type: ignore[type-arg]
    """A recipe that waits in a set or a key until it is built."""

    __hash__ = object.__hash__  # type: ignore[assignment]


def convert_digits(convert: Callable[[Any], Any], number: Any) -> Any:
    """Convert between int and str past Python's limit on digits, and leave the limit as it was."""
    if not hasattr(sys, "get_int_max_str_digits"):
        return convert(number)
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return convert(number)
    finally:
        sys.set_int_max_str_digits(limit)


def hashable(value: Any) -> Any:
    if type(value) is dict and "$do" in value:
        return HashableRecipe(value)
    if type(value) is set:
        return frozenset(value)
    return tuple(map(hashable, value)) if type(value) is list else value


def decode_datetime(pair: list[Any]) -> Any:
    from datetime import datetime, timezone

    written = datetime.fromisoformat(pair[0])
    if pair[1] is None:
        return written
    zone = timezone.utc if pair[1] == "UTC" else importlib.import_module("zoneinfo").ZoneInfo(pair[1])
    folds = [written.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    return next((moment for moment in folds if moment.utcoffset() == written.utcoffset()), folds[0])


def unpacked(dtype: str, shape: list[int], digits: str) -> Any:
    floats = importlib.import_module("numpy").frombuffer(bytes.fromhex(digits), "<f8")
    return floats.astype(dtype or float).reshape(shape)


DECODERS: dict[str, Callable[[Any], Any]] = {
    "$int": partial(convert_digits, int),
    "$float": float,
    "$decimal": lambda text: importlib.import_module("decimal").Decimal(text),
    "$fraction": lambda text: convert_digits(importlib.import_module("fractions").Fraction, text),
    "$date": lambda text: importlib.import_module("datetime").date.fromisoformat(text),
    "$datetime": decode_datetime,
    "$duration": lambda pair: importlib.import_module("datetime").timedelta(0, *pair),
    "$array": lambda pair: importlib.import_module("numpy").array(pair[1], dtype=pair[0] or None),
    "$packed": lambda parts: unpacked(*parts),
    "$bytes": bytes.fromhex,
    "$set": lambda items: set(map(hashable, items)),
    "$map": lambda pairs: {hashable(key): value for key, value in pairs},
}


def decode(fields: dict[str, Any]) -> Any:
    if len(fields) == 1:
        for tag in fields:
            if tag in DECODERS:
                return DECODERS[tag](fields[tag])
    return fields


def encode(value: Any, depth: int = 0, encoder: Encoder = None) -> Any:
    """A copy of a result that JSON can carry."""
    kind = type(value)
    if kind is float:
        return value if value - value == 0 else {"$float": repr(value)}
    if kind is int:
        if value.bit_length() > 1 << 20:
            raise UnsupportedResult("the integer is too large: the limit is 1048576 bits")
        return value if value.bit_length() < 64 else {"$int": convert_digits(str, value)}
    if kind is str:
        return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()
    if value is None or kind is bool:
        return value
    if depth >= DEEPEST:
        raise UnsupportedResult(f"the result is nested too deeply: the limit is {DEEPEST} levels")
    if kind is list or (kind is tuple and encoder is None):
        items = encode_items(value, depth, encoder)
        return {"$typed": items} if encoder and has_shared_part(value) else items
    if kind is dict:
        fields = value if value is TUPLE_MARK else encode_fields(value, depth, encoder)
        return {"$typed": fields} if encoder and has_shared_part(value.values()) else fields
    return value.encoded if kind is Snapshot else (encoder or encode_view)(value, depth)


def has_shared_part(parts: Any) -> bool:
    """Whether one list, set or record stands in two places, as in `[[0]] * 2`. A copy would not change as it does."""
    if len(set(map(id, parts))) == len(parts):
        return False
    changeable = [id(part) for part in parts if type(part) in (list, dict, set)]
    return len(set(changeable)) < len(changeable)


def listed(items: Any) -> list[Any]:
    """The items of an iterable, which may have no end."""
    taken = list(islice(items, MOST_ITEMS + 1))
    if len(taken) > MOST_ITEMS:
        raise UnsupportedResult(f"the result is too large: the limit is {MOST_ITEMS} items")
    return taken


def encode_items(items: Any, depth: int, encoder: Encoder = None) -> list[Any]:
    return [encode(item, depth + 1, encoder) for item in listed(items)]


def encode_fields(fields: Mapping[Any, Any], depth: int, encoder: Encoder = None) -> Any:
    if all(type(key) is str and key.isascii() and key[:1] != "$" for key in fields):
        return {key: encode(item, depth + 1, encoder) for key, item in fields.items()}
    return {"$map": [[encode(side, depth + 2, encoder) for side in pair] for pair in fields.items()]}


def encode_time(value: Any) -> Any:
    """A date, a time of day or a datetime."""
    from datetime import date, datetime, timezone

    text = value.isoformat()
    if isinstance(value, date) and not isinstance(value, datetime):
        return {"$date": text}
    if not isinstance(value, datetime) or text != datetime.isoformat(value):  # It may have nanoseconds.
        return text
    zone = value.tzinfo
    name = "UTC" if zone is timezone.utc else getattr(zone, "key", None) or getattr(zone, "zone", None)
    return {"$datetime": [text, name if isinstance(name, str) else None]}


def encode_duration(value: Any) -> Any:
    from datetime import timedelta

    exact = timedelta.__pos__(value)  # A subclass may give the fields another meaning.
    fraction = getattr(value, "nanoseconds", 0) / 1000 or 0
    return {"$duration": [exact.days * 86400 + exact.seconds, exact.microseconds + fraction]}


def package_of(thing: Any) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def collected(value: Any) -> Any:
    return value.collect() if type(value).__name__ == "LazyFrame" and package_of(type(value)) == "polars" else value


def public_fields(value: Any) -> list[str]:
    slots = [name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ())]
    return [name for name in (*getattr(value, "__dict__", ()), *slots) if name[0] != "_"]


def function_in(member: Any) -> Any:
    """What a property, a cached property, a class method or a static method runs."""
    return next(filter(callable, (getattr(member, name, None) for name in ("fget", "func", "__func__"))), member)


def closure_of(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    # An empty cell equals a new one, and raises if it is read.
    return {name: cell.cell_contents for name, cell in cells if cell != type(cell)()}


def is_enum(value: Any) -> bool:
    return hasattr(type(value), "__members__")


def encode_view(value: Any, depth: int, encoder: Encoder = None) -> Any:
    """Anything as the nearest plain value. `encoder` is for its parts."""
    value = collected(value)
    if isinstance(value, Mapping):
        return encode_fields(value, depth, encoder)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$bytes": value.hex()}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {"$row": encode_items(zip(value._fields, value), depth, encoder)}
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a data frame
        return encode_fields({column: list(value[column]) for column in value.columns}, depth, encoder)
    if type(value).__name__ == "ndarray" and value.dtype.kind == "f" and LEAST_PACKED <= value.size <= MOST_ITEMS:
        return {"$packed": [str(value.dtype), value.shape, value.astype("<f8").tobytes().hex()]}
    if hasattr(value, "tolist") and type(plain := value.tolist()) is not type(value):  # numpy and its like
        if getattr(getattr(value, "dtype", None), "kind", "?") in "fiub" and type(plain) is list:
            return {"$array": [str(value.dtype), encode(plain, depth)]}
        return encode(plain, depth, encoder)
    if is_enum(value) and issubclass(type(value), (float, int, str)) and value.name is not None:
        return {"$member": [value.name, encode(value.value, depth + 1)]}
    if isinstance(value, (float, int)):
        return encode(float(value) if isinstance(value, float) else int(value))
    if isinstance(value, str):
        return encode(str.__str__(value))
    if is_enum(value):  # Before Python 3.11 a combination of flags has no name.
        return encode(value.value if value.name is None else value.name, depth + 1)
    if isinstance(value, Set):
        return {"$set": encode_items(value, depth, encoder)}
    if isinstance(value, (Sequence, Iterator, type({}.values()))):
        return encode_items(value, depth, encoder)
    if hasattr(value, "__await__"):
        return encode(finish(value), depth + 1, encoder)
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas's missing values
        return None
    if isinstance(value, complex) or (hasattr(value, "imag") and value.imag):
        return encode_fields({"real": value.real, "imag": value.imag}, depth)
    if hasattr(value, "quantize") and value.is_finite():  # a decimal
        return {"$decimal": str(value)}
    if type(getattr(value, "denominator", None)) is int:
        return {"$fraction": "/".join(convert_digits(str, term) for term in (value.numerator, value.denominator))}
    if hasattr(value, "__float__"):
        return encode(float(value))
    if isinstance(value, getattr(sys.modules.get("datetime"), "timedelta", ())):
        return encode_duration(value)
    if hasattr(value, "isoformat"):
        return encode_time(value)
    if (names := public_fields(value)) and not isinstance(value, (type, ModuleType)):
        return encode_fields({name: getattr(value, name, None) for name in names}, depth, encoder)
    if not callable(value) and " at 0x" not in str(value):
        return encode(str(value))
    raise UnsupportedResult(f"a result of type {type(value).__name__} has no fields to compare")


@cache
def event_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()


def finish(awaitable: Any) -> Any:
    return event_loop().run_until_complete(awaitable)


def copied(value: Any, depth: int = 0) -> Any:
    """A quick copy of lists and records of scalars, which have yet to be checked. It raises for anything else."""
    kind = type(value)
    if (kind is list or kind is tuple) and depth < DEEPEST:
        is_flat = SCALAR_CLASSES.issuperset(map(type, value))
        if not is_flat and has_shared_part(value):
            raise UnsupportedResult
        items = value if is_flat else map(copied, value, repeat(depth + 1))
        return [*items] if kind is list else [TUPLE_MARK, *items]
    if kind is dict and depth < DEEPEST and TEXT_CLASS.issuperset(map(type, value)) and "$tuple" not in value:
        is_flat = SCALAR_CLASSES.issuperset(map(type, value.values()))
        if not is_flat and has_shared_part(value.values()):
            raise UnsupportedResult
        return value.copy() if is_flat else dict(zip(value, map(copied, value.values(), repeat(depth + 1))))
    if kind in SCALAR_CLASSES:
        return value
    raise UnsupportedResult
