"""Reads type hints as their author meant them, on any version of Python."""

from __future__ import annotations

import ast
import builtins
import importlib
import inspect
import sys
import typing
from functools import cache, partial
from typing import Any

# Stands for a hint that is missing or cannot be read, whereas `Any` is what its author chose.
Unknown = typing.TypeVar("Unknown")
UNKNOWN: Any = Unknown


class AsUnion(ast.NodeTransformer):
    """`A | B` as `Union[A, B]`, which Python 3.9 can evaluate, and which takes names in quotes."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr):
            return node
        return ast.Subscript(ast.Name("Union", ast.Load()), ast.Tuple([node.left, node.right], ast.Load()), ast.Load())


@cache
def imports_in(module: Any) -> dict[str, ast.stmt]:
    """Each import in the module's source by the name that it binds, those under `if TYPE_CHECKING` among them."""
    try:
        nodes = ast.walk(ast.parse(inspect.getsource(module)))
    except (OSError, TypeError, SyntaxError):
        return {}
    found = (node for node in nodes if isinstance(node, (ast.Import, ast.ImportFrom)))
    return {it.asname or it.name.partition(".")[0]: node for node in found for it in node.names}


class Names(dict[str, Any]):
    """What a hint's names mean. One that cannot be found is unknown, so that the rest of the hint still counts."""

    def __init__(self, owner: Any) -> None:
        super().__init__(Union=typing.Union)
        self.module = sys.modules.get(getattr(owner, "__module__", ""), typing)
        self.scopes = [getattr(owner, "__globals__", vars(self.module)), vars(builtins)]
        holder: Any = self.module
        for part in getattr(owner, "__qualname__", "").split("."):
            holder = getattr(holder, part, None)
            self.scopes += [vars(holder)] if isinstance(holder, type) else []

    def __missing__(self, name: str) -> Any:
        for scope in self.scopes:
            if name in scope:
                return scope[name]
        try:
            scope = dict(vars(self.module))
            exec(compile(ast.Module([imports_in(self.module)[name]], []), "<hint>", "exec"), scope)
            return scope[name]
        except Exception:
            return getattr(typing, name, UNKNOWN)


def evaluated(text: str, owner: Any) -> Any:
    try:
        tree = ast.fix_missing_locations(AsUnion().visit(ast.parse(text.strip(), mode="eval")))
        return eval(compile(tree, "<hint>", "eval"), {}, Names(owner))
    except Exception:
        return UNKNOWN


def resolved(hint: Any, owner: Any) -> Any:
    """The hint without the quotes, aliases and qualifiers around it. `Annotated` stays, for its bounds."""
    for _ in range(20):  # An alias may stand for itself.
        origin, args = typing.get_origin(hint), typing.get_args(hint)
        if isinstance(text := getattr(hint, "__forward_arg__", hint), str):
            hint = evaluated(text, owner)
        elif type(origin or hint).__name__ == "TypeAliasType":
            try:
                hint = (origin or hint).__value__[args] if args else hint.__value__
            except Exception:
                return UNKNOWN
        elif hasattr(hint, "__supertype__"):
            hint = hint.__supertype__
        elif isinstance(hint, typing.TypeVar):
            if not hint.__bound__:
                return UNKNOWN
            hint = hint.__bound__
        elif getattr(origin, "_name", "") in ("Required", "NotRequired", "ReadOnly", "Final"):
            hint = args[0]
        else:
            return type(None) if hint is None else hint
    return UNKNOWN


def written_hints(owner: Any) -> dict[str, Any]:
    if sys.version_info < (3, 14):
        # A class would otherwise answer with those of its base.
        hints = vars(owner).get("__annotations__") if isinstance(owner, type) else getattr(owner, "__annotations__", {})
        return hints if isinstance(hints, dict) else {}
    library = importlib.import_module("annotationlib")
    try:
        return dict(library.get_annotations(owner, format=library.Format.FORWARDREF))
    except Exception:
        return {}


def field_hints(kind: type) -> dict[str, Any]:
    """The hints of a class's fields, inherited ones first."""
    hints = {name: resolved(it, base) for base in kind.__mro__[::-1] for name, it in written_hints(base).items()}
    return {name: it for name, it in hints.items() if typing.get_origin(it) is not typing.ClassVar}


def body_of(function: Any) -> Any:
    """The plain function that has the hints of something callable."""
    while isinstance(function := inspect.unwrap(function), partial):
        function = function.func
    if isinstance(function, type):
        constructors = (getattr(function, name) for name in ("__init__", "__new__"))
        return next((it for it in constructors if inspect.isfunction(it)), function)
    return function if inspect.isroutine(function) else type(function).__call__


def parameter_hints(function: Any) -> dict[str, Any]:
    body = body_of(function)
    hints = {name: resolved(it, body) for name, it in written_hints(body).items()}
    # A constructor that was generated from a class's fields does not know the class's module.
    return {**hints, **field_hints(function)} if has_fields(function) else hints


def has_fields(kind: Any) -> bool:
    """Whether it is a class that is made by naming its fields."""
    marks = ("__dataclass_fields__", "__attrs_attrs__", "_fields", "model_fields", "__total__")
    return isinstance(kind, type) and any(hasattr(kind, mark) for mark in marks)


def frame_class(hint: Any) -> type | None:
    """The data frame of pandas or polars that a hint names, alone or as one of its options."""
    kind = typing.get_origin(hint) or hint
    if is_union(hint) or kind is typing.Annotated:
        return next(filter(None, map(frame_class, typing.get_args(hint))), None)
    frames = (it for it in getattr(kind, "__mro__", ()) if it.__name__ in ("DataFrame", "LazyFrame"))
    return next((it for it in frames if it.__module__.partition(".")[0] in ("pandas", "polars")), None)


def is_union(hint: Any) -> bool:
    origin = typing.get_origin(hint)
    return origin is typing.Union or getattr(origin, "__name__", "") == "UnionType"
