"""From type hints, and from text that calls a module's factories, to a spec's domains."""

from __future__ import annotations

import ast
import datetime
import decimal
import enum
import inspect
import sys
import typing
from collections import abc
from typing import Any, NamedTuple

DATES = '"1990-01-01", "2040-12-31"'
SCALARS: dict[Any, str] = {
    bool: "bool()",
    int: "int(-1000, 1000)",
    float: "float(-1000, 1000)",
    str: "text(0, 12)",
    bytes: "bytes(0, 12)",
    decimal.Decimal: "decimal(-10000, 10000, 2)",
    datetime.date: f"date({DATES})",
    datetime.datetime: f"datetime({DATES})",
    datetime.timedelta: "duration(0, 31536000)",
    type(None): "one_of(None)",
}
LISTS = (list, set, frozenset, abc.Sequence, abc.Iterable, abc.Collection, abc.Set, abc.MutableSequence)
# Each domain that holds others, and how many of its positional arguments they are. `None` is all of them.
HOLDERS = {"list": 1, "optional": 1, "frame": 1, "array": 1, "dict": 2, "tuple": None, "either": None}
RECORDS = ("record", "options")
LEAVES = "int float decimal date datetime duration bool one_of text regex bytes json near files column".split()


class NoDomain(TypeError):
    """A hint or a factory whose values mumt cannot draw."""


class Factory(NamedTuple):
    function: Any
    params: tuple[str, ...]


def hints_of(function: Any) -> dict[str, Any]:
    """Each hint is read alone, so that one which names what was never imported hides no other."""
    body = inspect.unwrap(function)
    if isinstance(body, type) and inspect.isfunction(body.__init__):  # type: ignore[misc]
        body = body.__init__  # type: ignore[misc]
    module = sys.modules.get(getattr(function, "__module__", ""))
    scope = {**getattr(module, "__dict__", {}), **getattr(body, "__globals__", {})}
    hints = {}
    for name, parameter in signature_of(function).parameters.items():
        if parameter.annotation is not parameter.empty:
            holder = type("Holder", (), {"__annotations__": {name: parameter.annotation}})
            try:
                hints[name] = typing.get_type_hints(holder, scope, {}, include_extras=True)[name]
            except Exception:
                continue
    return hints


def signature_of(function: Any) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        import annotationlib

        return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)
    return inspect.signature(function)


class Domains:
    """Writes the domains of one module's relations, and names the factories that they call."""

    def __init__(self, scope: dict[str, Any]) -> None:
        self.scope = scope
        self.factories: dict[str, Factory] = {}
        self.used: set[str] = set()
        self.unfinished: list[Any] = []

    def of(self, given: Any) -> str:
        return self.of_text(given) if isinstance(given, str) else self.of_hint(given)

    def can_draw(self, hint: Any) -> bool:
        trial = Domains(self.scope)
        trial.unfinished = list(self.unfinished)
        try:
            trial.of_hint(hint)
        except NoDomain:
            return False
        return True

    def of_hint(self, hint: Any) -> str:
        kind, args = typing.get_origin(hint) or hint, typing.get_args(hint)
        if kind is typing.Annotated:
            texts = [it for it in args[1:] if isinstance(it, str)]
            return self.of_text(texts[-1]) if texts else self.of_hint(args[0])
        if hasattr(hint, "__supertype__") or type(hint).__name__ == "TypeAliasType":
            return self.of_hint(getattr(hint, "__supertype__", None) or hint.__value__)
        if kind is typing.Literal:
            return f"one_of({', '.join(repr(it.name if isinstance(it, enum.Enum) else it) for it in args)})"
        if kind is typing.Union or getattr(kind, "__name__", "") == "UnionType":
            options = [self.of_hint(it) for it in args if it is not type(None)]
            present = options[0] if len(options) == 1 else f"either({', '.join(options)})"
            return present if len(options) == len(args) else f"optional({present})"
        if not isinstance(kind, type):
            raise NoDomain(f"mumt has no domain for {hint!r}")
        if kind in SCALARS:
            return SCALARS[kind]
        if args and (kind in LISTS or (kind is tuple and args[-1] is ...)):
            return f"list({self.of_hint(args[0])}, 0, 8)"
        if args and kind is tuple:
            return f"tuple({', '.join(map(self.of_hint, args))})"
        if args and kind in (dict, abc.Mapping, abc.MutableMapping):
            return f"dict({self.of_hint(args[0])}, {self.of_hint(args[1])}, 0, 8)"
        if issubclass(kind, enum.Enum):
            return f"one_of({', '.join(map(repr, kind.__members__))})"
        if hasattr(kind, "__required_keys__"):
            fields = typing.get_type_hints(kind, include_extras=True).items()
            return f"record({{{', '.join(f'{key!r}: {self.of_hint(it)}' for key, it in fields)}}})"
        return self.result_of(kind, kind.__name__)

    def of_text(self, text: str) -> str:
        try:
            tree = ast.parse(text.strip(), mode="eval").body
        except (SyntaxError, ValueError):
            return text  # mumt says what is wrong with it, and where.
        before = ast.dump(tree)
        tree = self.expanded(tree)
        return text if ast.dump(tree) == before else ast.unparse(tree)

    def expanded(self, node: ast.expr) -> ast.expr:
        """A domain, with each call of a factory in it as `result_of`."""
        if isinstance(node, ast.IfExp):
            node.body, node.orelse = self.expanded(node.body), self.expanded(node.orelse)
        elif isinstance(node, ast.Dict):
            node.values = list(map(self.expanded, node.values))
        elif isinstance(node, ast.Call):
            name = ast.unparse(node.func)
            if name in RECORDS:
                node.args = list(map(self.expanded, node.args))
                for keyword in node.keywords:
                    keyword.value = self.expanded(keyword.value)
            elif name in HOLDERS:
                node.args[: HOLDERS[name]] = map(self.expanded, node.args[: HOLDERS[name]])
            elif name == "result_of" and len(node.args) == 1 and (found := self.find(ast.unparse(node.args[0]))):
                return ast.parse(self.result_of(found, ast.unparse(node.args[0])), mode="eval").body
            elif name not in LEAVES and (found := self.find(name)):
                return ast.parse(self.result_of(found, name, node), mode="eval").body
        return node

    def find(self, dotted: str) -> Any:
        first, *rest = dotted.split(".")
        found = self.scope.get(first)
        for name in rest:
            found = getattr(found, name, None)
        return found if callable(found) else None

    def argument(self, node: ast.expr) -> str:
        """A factory's argument is a domain, or a value that it always gets."""
        is_domain = isinstance(node, (ast.Call, ast.IfExp))
        return ast.unparse(self.expanded(node)) if is_domain else f"one_of({ast.unparse(node)})"

    def result_of(self, function: Any, name: str, call: ast.Call | None = None) -> str:
        if function in self.unfinished and not call:
            raise NoDomain(f"`{name}` needs its own result as an input")
        self.unfinished.append(function)
        try:
            factory = Factory(function, tuple(self.params(function, name, call)))
        finally:
            self.unfinished.pop()
        base = name.replace(".", "_")
        names = (base if number == 1 else f"{base}_{number}" for number in range(1, len(self.factories) + 2))
        own = next(it for it in names if self.factories.setdefault(it, factory) == factory)
        self.used.add(own)
        return f"result_of({own})"

    def params(self, function: Any, name: str, call: ast.Call | None) -> list[str]:
        """Those that the call gives; then, by their hints, those that are needed, or all if it gives none."""
        positional = [self.argument(it) for it in call.args] if call else []
        named = {str(it.arg): self.argument(it.value) for it in call.keywords} if call else {}
        try:
            signature = signature_of(function)
        except (TypeError, ValueError):
            if not positional:
                raise NoDomain(f"`{name}` has no signature; give its arguments, as in `{name}(int(0, 9))`") from None
            return [f"arg{at}: {domain}" for at, domain in enumerate(positional)]
        try:
            given = signature.bind_partial(*positional, **named).arguments
        except TypeError as error:
            raise NoDomain(f"`{name}` cannot take these arguments: {error}") from None
        params, hints = [], hints_of(function)
        for key, parameter in signature.parameters.items():
            is_needed = parameter.default is parameter.empty
            if parameter.kind is parameter.VAR_POSITIONAL:
                params += [f"{key}{at}: {domain}" for at, domain in enumerate(given.get(key, ()))]
            elif parameter.kind is parameter.VAR_KEYWORD:
                params += [f"{keyword}: {domain}" for keyword, domain in given.get(key, {}).items()]
            elif key in given:
                params.append(f"{key}: {given[key]}")
            elif is_needed and key not in hints:
                raise NoDomain(f"`{key}` of `{name}` has no hint; give it a domain, as in `{name}({key}=int(0, 9))`")
            elif is_needed or (not given and key in hints and self.can_draw(hints[key])):
                params.append(f"{key}: {self.of_hint(hints[key])}")
        if not params and not call and isinstance(function, type):
            raise NoDomain(f"`{name}` has no parameter that mumt can draw")
        return params
