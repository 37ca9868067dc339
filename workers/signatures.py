"""The `signatures` request, for `mumt init`. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import sys
import typing
from collections import abc
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from worker import HANDLERS, encode, find, import_container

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


def hints_of(owner: Any) -> dict[str, Any]:
    """Each hint that can be resolved: one that needs a missing import does not spoil the others."""
    scope = vars(sys.modules.get(getattr(owner, "__module__", ""), typing))
    hints = {}
    for source in reversed(getattr(owner, "__mro__", [owner])):
        for name, hint in getattr(source, "__annotations__", {}).items():
            try:
                hint = getattr(hint, "__forward_arg__", hint)
                hints[name] = eval(hint, {**vars(typing), **scope}) if isinstance(hint, str) else hint
            except Exception:
                continue
    return hints


def type_of(hint: Any, depth: int = 0) -> dict[str, Any]:
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    name = getattr(origin, "__name__", "")

    def inner(hints: Any) -> list[dict[str, Any]]:
        return [type_of(it, depth + 1) for it in hints]

    if hint in (Any, inspect.Parameter.empty) or isinstance(hint, typing.TypeVar):
        return {"kind": "unknown"}
    if depth > 6:
        return {"kind": "unsupported", "name": name}
    if origin is typing.Annotated:
        return {**type_of(args[0], depth), **limits_in(args[1:])}
    if origin is typing.Literal:
        return {"kind": "one_of", "values": encode(args)}
    if origin is typing.Union or name == "UnionType":
        options = inner(it for it in args if it is not type(None))
        first = min(options, key=lambda it: (it["kind"] == "unsupported", it["kind"] != "float"))
        if all(it["kind"] == "one_of" for it in options):
            first = {"kind": "one_of", "values": [value for it in options for value in it["values"]]}
        return {"kind": "optional", "of": [first]} if type(None) in args else first
    if hasattr(hint, "__supertype__") or name == "TypeAliasType" or type(hint).__name__ == "TypeAliasType":
        return type_of(getattr(hint, "__supertype__", None) or hint.__value__, depth + 1)
    if name in SCALAR_KINDS:
        return {"kind": SCALAR_KINDS[name]}
    if not isinstance(origin, type):
        return {"kind": "unsupported", "name": str(hint)}
    if issubclass(origin, enum.Enum):
        return {"kind": "one_of", "values": list(origin.__members__)}
    is_record = dataclasses.is_dataclass(origin) or hasattr(origin, "__total__") or hasattr(origin, "model_fields")
    if is_record or hasattr(origin, "_fields"):
        fields = {key: it for key, it in hints_of(origin).items() if key[0] != "_" and "ClassVar" not in str(it)}
        return {"kind": "record" if is_record else "tuple", "names": list(fields), "of": inner(fields.values())}
    if origin is tuple and args and args[-1] is not ...:
        return {"kind": "tuple", "of": inner(args)}
    if issubclass(origin, abc.Iterable) and not issubclass(origin, abc.Mapping):
        return {"kind": "list", "of": inner(args[:1] or [Any])}
    return {"kind": "unsupported", "name": name}


def signature_of(name: str, function: Any) -> dict[str, Any]:
    try:
        own = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # A built-in may not tell; its help often begins `log(x, [base])`.
        head = (function.__doc__ or "").partition("(")[2].partition(")")[0].partition("[")[0]
        names = [it for it in head.replace(",", " ").split() if it.isidentifier()] or ["x"]
        own = [inspect.Parameter(it, inspect.Parameter.POSITIONAL_ONLY) for it in names]
    hints = hints_of(
        inspect.getattr_static(function, "__init__") if isinstance(function, type) else inspect.unwrap(function)
    )
    params: list[dict[str, Any]] = []
    for it in own:
        param: dict[str, Any] = {"name": it.name, "type": type_of(hints.get(it.name, Any))}
        if isinstance(it.default, enum.Enum):
            param["type"] = type_of(type(it.default))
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
