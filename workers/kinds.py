"""Describes a parameter's type for `mumt init`. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import ast
import enum
import inspect
import re
import sys
import textwrap
import typing
from collections import abc
from decimal import Decimal
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from errors import is_users
    from hints import UNKNOWN, field_hints, frame_class, has_fields, is_union, resolved
    from mumt.state import has_own_methods
    from values import encode, package_of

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
LIMIT_NAMES = ("ge", "gt", "le", "lt", "min_length", "max_length", "pattern")


def limits_in(notes: Any) -> dict[str, Any]:
    """The bounds in `Annotated` notes: annotated-types, pydantic, a range, a pair or two numbers."""
    limits: dict[str, Any] = {}
    for note in [notes, *notes]:
        if isinstance(note, range):
            limits.update(ge=note.start, lt=note.stop)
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
    fields = getattr(kind, "__pydantic_fields__", None) or getattr(kind, "model_fields", None)
    return limits_of_default(fields.get(name)) if isinstance(fields, dict) else {}


def limited(described: dict[str, Any], limits: dict[str, Any]) -> dict[str, Any]:
    """The bounds of an optional value are those of the value that is there."""
    if described["kind"] == "optional":
        return {**described, "of": [limited(described["of"][0], limits)]}
    return {**described, **limits}


def why_not_made(kind: type) -> str | None:
    """Why a class's constructor is not one to call."""
    if issubclass(kind, BaseException):
        return "it is an exception"
    if issubclass(kind, enum.Enum):
        return "it is an enum"
    if getattr(kind, "_is_protocol", False):
        return "it is a protocol"
    if hasattr(kind, "__total__"):
        return "it is a type of dict"
    return "it is an abstract class" if inspect.isabstract(kind) else None


def is_record(kind: type) -> bool:
    return has_fields(kind) and not has_own_methods(kind)


class Project:
    """The code that was asked about, and the classes of its own that have been named so far."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module
        self.classes: dict[str, type] = {}

    def owns(self, thing: Any) -> bool:
        if package_of(thing).lstrip("_") == self.module.__name__.partition(".")[0].lstrip("_"):
            return True
        return is_users(getattr(sys.modules.get(getattr(thing, "__module__", "")), "__file__", None) or "")

    def name_of(self, kind: type) -> str:
        known = (name for name, it in self.classes.items() if it is kind)
        exported = [name for name, it in vars(self.module).items() if it is kind and name[0] != "_"]
        name = next(known, exported[0] if exported and kind.__name__ not in exported else kind.__qualname__)
        self.classes.setdefault(name, kind)
        return name

    def object_type(self, kind: type) -> dict[str, Any]:
        """The class, or for an abstract one the nearest subclass that can be made."""
        candidates = [kind]
        for candidate in candidates:
            if self.owns(candidate) and not why_not_made(candidate) and "<" not in candidate.__qualname__:
                return {"kind": "object", "name": self.name_of(candidate)}
            candidates += type.__subclasses__(candidate)
        return {"kind": "unsupported", "name": kind.__name__}


def callback_type(name: str, arity: int, gives: str = "unknown", takes: str = "unknown") -> dict[str, Any]:
    """The simple functions that fit a parameter. `gives` and `takes` are kinds of types."""
    numeric = ("unknown", "json", "int", "float", "decimal")
    values = []
    if arity == 1 and (gives == "bool" or name.startswith(("pred", "is_", "cond"))):
        values = ["is_positive"] if takes in numeric else []
    elif arity == 1 and gives in numeric and takes in numeric:
        values = ["identity", "negate", "double"]
    elif arity == 1 and (gives == takes or gives in ("unknown", "json")):
        values = ["identity", "double"] if takes in ("text", "bytes", "list") else ["identity"]
    elif arity == 2 and gives in numeric and ("cmp" in name or "compar" in name or takes not in numeric):
        values = ["compare"]
    elif arity == 2 and (gives in numeric or gives == takes in ("text", "bytes", "list")):
        values = ["add", "compare"] if gives == "int" else ["add"]
    return {"kind": "callback", "values": values} if values else {"kind": "unsupported", "name": "Callable"}


def called_names(function: Any) -> dict[str, int]:
    """The names that a function's body calls, each with its number of arguments."""
    try:
        nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function))))
    except (OSError, TypeError, SyntaxError):
        return {}
    arities: dict[str, int] = {}
    for node in nodes:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            arities.setdefault(node.func.id, len(node.args))
            if node.func.id in ("map", "filter", "reduce") and node.args and isinstance(node.args[0], ast.Name):
                arities.setdefault(node.args[0].id, 2 if node.func.id == "reduce" else 1)
    return arities


class TypeReader:
    """Reads the hints of one parameter, or of a result. `receiver` is the class that `Self` stands for."""

    def __init__(self, project: Project, receiver: type | None, name: str = "", arity: int = 1) -> None:
        self.project, self.receiver, self.name, self.arity = project, receiver, name, arity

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
        if getattr(hint, "_name", "") == "Self" and self.receiver:
            return self.project.object_type(self.receiver)
        if origin is typing.Annotated:
            zones = {"is_zoned": True} if any(getattr(it, "tz", None) for it in args[1:]) else {}
            return limited(self.read(args[0], owner, depth), {**limits_in(args[1:]), **zones})
        if origin is typing.Literal:
            return {"kind": "one_of", "values": encode(args)}
        if is_union(hint):
            options = inner(it for it in args if it is not type(None))
            first = min(options, key=lambda it: (it["kind"] == "unsupported", it["kind"] != "float"))
            if all(it["kind"] == "one_of" for it in options):
                first = {"kind": "one_of", "values": [value for it in options for value in it["values"]]}
            return {"kind": "optional", "of": [first]} if type(None) in args else first
        if origin is abc.Callable:
            takes = inner(args[0]) if args and isinstance(args[0], list) else [{"kind": "unknown"}] * self.arity
            kinds = [it["kind"] for it in inner(args[1:] or [UNKNOWN]) + takes[:1]]
            return callback_type(self.name, len(takes), *kinds)
        if frame_class(origin):
            return {"kind": "frame"}
        if isinstance(origin, type) and issubclass(origin, enum.Enum):
            return {"kind": "one_of", "values": list(origin.__members__)}
        if isinstance(origin, type) and self.project.owns(origin) and not is_record(origin):
            return self.project.object_type(origin)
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
