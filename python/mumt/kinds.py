"""A type hint as data, from which mumt makes a domain. It serves `@mumt.relation`, and the worker for `mumt init`."""

from __future__ import annotations

import enum
import re
import typing
from collections import abc
from decimal import Decimal
from typing import Any

from mumt.hints import UNKNOWN, field_hints, frame_class, has_fields, is_union, resolved
from mumt.validation import field_of

TIME_KINDS = {"datetime": "datetime", "NaiveDatetime": "datetime", "AwareDatetime": "datetime", "timedelta": "duration"}
SCALAR_KINDS = {
    "bool": "bool",
    "int": "int",
    "Integral": "int",
    "SupportsInt": "int",
    "SupportsIndex": "int",
    "float": "float",
    "SupportsFloat": "float",
    "Real": "float",
    "Number": "float",
    "str": "text",
    "bytes": "bytes",
    "bytearray": "bytes",
    "Decimal": "decimal",
    "date": "date",
    "ndarray": "array",
}
NO_CALLBACK = {"kind": "unsupported", "name": "Callable"}
LIMIT_NAMES = "ge gt le lt multiple_of decimal_places max_digits min_length max_length pattern".split()


def limits_in(notes: Any) -> dict[str, Any]:
    """The bounds in `Annotated` notes: annotated-types, pydantic, a range, a pair or two numbers."""
    limits: dict[str, Any] = {}
    for note in [notes, *notes]:
        if isinstance(note, range):
            limits.update(ge=note.start, lt=note.stop, multiple_of=note.step, remainder=note.start % note.step)
        elif isinstance(note, (tuple, list)) and [type(it) in (int, float) for it in note] == [True, True]:
            limits.update(ge=note[0], le=note[1])
        else:
            limits.update(limits_in(note.metadata) if isinstance(getattr(note, "metadata", 0), list) else {})
            found = ((name, getattr(note, name, None)) for name in LIMIT_NAMES)
            limits.update((name, plain) for name, it in found if (plain := plain_limit(it)) is not None)
    return limits


def plain_limit(limit: Any) -> int | float | str | None:
    if isinstance(limit, re.Pattern):
        return plain_limit(limit.pattern)
    if isinstance(limit, Decimal):
        return float(limit)
    return limit if type(limit) in (int, float, str) else None


def limits_of_default(default: Any) -> dict[str, Any]:
    """The bounds in `qty: int = Field(ge=1)`."""
    return limits_in(default.metadata) if isinstance(getattr(default, "metadata", None), list) else {}


def limits_of_field(kind: Any, name: str) -> dict[str, Any]:
    """The bounds that a pydantic model or dataclass gives a field outside its hint."""
    return limits_of_default(field_of(kind, name))


def limited(described: dict[str, Any], limits: dict[str, Any]) -> dict[str, Any]:
    """The bounds of an optional value are those of the value that is there."""
    if described["kind"] == "optional":
        return {**described, "of": [limited(described["of"][0], limits)]}
    return {**described, **limits}


def within(described: dict[str, Any]) -> list[dict[str, Any]]:
    """A type and its parts, at any depth."""
    return [described, *(inner for part in described.get("of", ()) for inner in within(part))]


def literal_value(value: Any) -> Any:
    """What a `Literal` may list, as a value of the protocol."""
    if isinstance(value, enum.Enum):
        return value.name
    if type(value) is int and value.bit_length() > 53:
        return {"$int": str(value)}
    return {"$bytes": value.hex()} if isinstance(value, bytes) else value


class TypeReader:
    """Reads hints. A subclass says how objects are made, and what stands for a union."""

    def object_type(self, kind: Any) -> dict[str, Any] | None:
        """For a class or `Self`. With `None` it is read as plain data."""
        raise NotImplementedError

    def union_type(self, members: list[dict[str, Any]]) -> dict[str, Any]:
        raise NotImplementedError

    def read(self, hint: Any, owner: Any, depth: int = 0) -> dict[str, Any]:
        hint = resolved(hint, owner)
        origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
        name = getattr(origin, "__name__", "")

        def inner(hints: Any) -> list[dict[str, Any]]:
            return [self.read(it, origin if has_fields(origin) else owner, depth + 1) for it in hints]

        if hint is UNKNOWN:
            return {"kind": "unknown"}
        if hint is Any or hint is object:
            return {"kind": "json"}
        if depth > 6:
            return {"kind": "unsupported", "name": name}
        if hint is type(None):
            return {"kind": "one_of", "values": [None]}
        if origin is typing.Annotated:
            zones = {"is_zoned": True} if any(getattr(it, "tz", None) for it in args[1:]) else {}
            return limited(self.read(args[0], owner, depth), {**limits_in(args[1:]), **zones})
        if origin is typing.Literal:
            return {"kind": "one_of", "values": list(map(literal_value, args))}
        if is_union(hint):
            members = inner(member for member in args if member is not type(None))
            present = self.union_type(members) if len(members) > 1 else members[0]
            return {"kind": "optional", "of": [present]} if type(None) in args else present
        if origin is abc.Callable:
            takes = args[0] if args and isinstance(args[0], list) else None
            return {"kind": "callback", "of": inner([*args[1:], *(takes or ())])} if takes != [] else NO_CALLBACK
        if frame_class(origin):
            return {"kind": "frame"}
        if isinstance(origin, type) and issubclass(origin, enum.Enum):
            return {"kind": "one_of", "values": list(origin.__members__)}
        if (isinstance(origin, type) or getattr(hint, "_name", "") == "Self") and (made := self.object_type(origin)):
            return made
        if name in SCALAR_KINDS:
            return {"kind": SCALAR_KINDS[name]}
        if name in TIME_KINDS:
            return {"kind": TIME_KINDS[name], **({"is_zoned": True} if name == "AwareDatetime" else {})}
        if not isinstance(origin, type):
            return {"kind": "unsupported", "name": str(hint)}
        if has_fields(origin):
            fields = {key: it for key, it in field_hints(origin).items() if key[0] != "_"}
            is_optional = hasattr(origin, "__total__") and not getattr(origin, "__required_keys__", ())
            kind = "tuple" if issubclass(origin, tuple) else "options" if is_optional else "record"
            parts = [limited(it, limits_of_field(origin, key)) for key, it in zip(fields, inner(fields.values()))]
            return {"kind": kind, "names": list(fields), "of": parts}
        if origin is tuple and args and args[-1] is not ...:
            return {"kind": "tuple", "of": inner(args)}
        if issubclass(origin, abc.Mapping):
            key, item = (*args, int)[:2] if args else (str, int if name == "Counter" else Any)
            return {"kind": "map", "of": [{"kind": "text"} if key is Any else inner([key])[0], *inner([item])]}
        if issubclass(origin, abc.Iterable):
            return {"kind": "list", "of": inner(args[:1] or [UNKNOWN])}
        return {"kind": "unsupported", "name": name}
