"""The `signatures` request, for `mumt init`. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import enum
import inspect
import typing
from collections import abc
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hints import body_of, field_hints, has_fields, is_union, parameter_hints, resolved
    from worker import HANDLERS, encode, find, import_container, read_signature

SCALAR_KINDS = {
    "bool": "bool",
    "int": "int",
    "float": "float",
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
            limits.update((name, it) for name, it in found if type(it) in (int, float, str))
    return limits


def type_of(hint: Any, owner: Any, depth: int = 0) -> dict[str, Any]:
    hint = resolved(hint, owner)
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    name = getattr(origin, "__name__", "")

    def inner(hints: Any) -> list[dict[str, Any]]:
        return [type_of(it, origin if has_fields(origin) else owner, depth + 1) for it in hints]

    if hint in (Any, inspect.Parameter.empty):
        return {"kind": "unknown"}
    if depth > 6:
        return {"kind": "unsupported", "name": name}
    if origin is typing.Annotated:
        return {**type_of(args[0], owner, depth), **limits_in(args[1:])}
    if origin is typing.Literal:
        return {"kind": "one_of", "values": encode(args)}
    if is_union(hint):
        options = inner(it for it in args if it is not type(None))
        first = min(options, key=lambda it: (it["kind"] == "unsupported", it["kind"] != "float"))
        if all(it["kind"] == "one_of" for it in options):
            first = {"kind": "one_of", "values": [value for it in options for value in it["values"]]}
        return {"kind": "optional", "of": [first]} if type(None) in args else first
    if name in SCALAR_KINDS:
        return {"kind": SCALAR_KINDS[name]}
    if not isinstance(origin, type):
        return {"kind": "unsupported", "name": str(hint)}
    if issubclass(origin, enum.Enum):
        return {"kind": "one_of", "values": list(origin.__members__)}
    if has_fields(origin):
        fields = {key: it for key, it in field_hints(origin).items() if key[0] != "_"}
        kind = "tuple" if issubclass(origin, tuple) else "record"
        return {"kind": kind, "names": list(fields), "of": inner(fields.values())}
    if origin is tuple and args and args[-1] is not ...:
        return {"kind": "tuple", "of": inner(args)}
    if issubclass(origin, abc.Iterable) and not issubclass(origin, abc.Mapping):
        return {"kind": "list", "of": inner(args[:1] or [Any])}
    return {"kind": "unsupported", "name": name}


def signature_of(name: str, function: Any) -> dict[str, Any]:
    try:
        own = list(read_signature(function).parameters.values())
    except (TypeError, ValueError):  # A built-in may not tell; its help often begins `log(x, [base])`.
        head = (function.__doc__ or "").partition("(")[2].partition(")")[0].partition("[")[0]
        names = [it for it in head.replace(",", " ").split() if it.isidentifier()] or ["x"]
        own = [inspect.Parameter(it, inspect.Parameter.POSITIONAL_ONLY) for it in names]
    hints = parameter_hints(function)
    params: list[dict[str, Any]] = []
    for it in own:
        param: dict[str, Any] = {"name": it.name, "type": type_of(hints.get(it.name, Any), body_of(function))}
        if isinstance(it.default, enum.Enum):
            param["type"] = type_of(type(it.default), function)
        if it.default is not it.empty:
            param.update(
                optional=True, default=encode(it.default) if type(it.default).__name__ in SCALAR_KINDS else None
            )
        if it.kind is it.VAR_POSITIONAL and not params:
            params += [{**param, "name": letter} for letter in "ab"]
        elif it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD):
            params.append(param)
    return {"name": name, "about": encode((inspect.getdoc(function) or "").partition("\n")[0]), "params": params}


def signatures(request: dict[str, Any]) -> dict[str, Any]:
    if request["symbol"] != "*":
        return {"functions": [signature_of(request["symbol"], find(request["container"], request["symbol"])[1])]}
    module = import_container(request["container"])
    own = [name for name, it in vars(module).items() if getattr(it, "__module__", None) == module.__name__]
    public = [(name, getattr(module, name, None)) for name in getattr(module, "__all__", own) if name[0] != "_"]
    return {"functions": [signature_of(name, it) for name, it in public if callable(it) and not isinstance(it, type)]}


HANDLERS["signatures"] = signatures
