"""A relation's domains as types, which mumt turns into a spec's. Text and factories are types of the kind `written`."""

from __future__ import annotations

import ast
import inspect
import sys
import typing
from typing import Any, NamedTuple

from mumt.hints import resolved
from mumt.kinds import TypeReader, within
from mumt.validation import by_field_names

# The classes of these modules are plain data. Any other is made by calling it.
DATA_MODULES = ("builtins", "collections.abc", "datetime", "decimal")
# A hint with one of these says too little to be a test's contract, and is left to a fixture.
NOT_DRAWN = ("unknown", "unsupported", "json", "callback", "frame", "array")
# Each domain that holds others, and how many of its positional arguments they are. `None` is all of them.
HOLDERS = {"list": 1, "optional": 1, "frame": 1, "array": 1, "dict": 2, "tuple": None, "either": None}
RECORDS = ("record", "options")
LEAVES = "int float decimal date datetime duration bool one_of text regex bytes json near files column".split()

# How often a class may be inside itself, through parameters that have defaults.
DEEPEST_NESTING = 3


class NoDomain(TypeError):
    """A hint or a factory whose values mumt cannot draw."""


class Factory(NamedTuple):
    function: Any
    params: dict[str, Any]


def written(domain: str) -> dict[str, Any]:
    return {"kind": "written", "name": domain}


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


class Domains(TypeReader):
    """Describes the domains of one module's relations, and names the factories that they call."""

    def __init__(self, scope: dict[str, Any]) -> None:
        self.scope = scope
        self.factories: dict[str, Factory] = {}
        self.used: set[str] = set()
        self.unfinished: list[Any] = []

    def of(self, given: Any) -> dict[str, Any]:
        return written(self.of_text(given)) if isinstance(given, str) else self.of_hint(given)

    def can_draw(self, hint: Any) -> bool:
        trial = Domains(self.scope)
        trial.unfinished = list(self.unfinished)
        try:
            trial.of_hint(hint)
        except NoDomain:
            return False
        return True

    def of_hint(self, hint: Any) -> dict[str, Any]:
        described = self.read(hint, None)
        if any(part["kind"] in NOT_DRAWN for part in within(described)):
            raise NoDomain(f"mumt has no domain for {hint!r}")
        return described

    def read(self, hint: Any, owner: Any, depth: int = 0) -> dict[str, Any]:
        hint = resolved(hint, owner)
        if texts := [note for note in getattr(hint, "__metadata__", ()) if isinstance(note, str)]:
            return self.of(texts[-1])
        described = super().read(hint, owner, depth)
        # Every key of a `TypedDict` is drawn.
        return {**described, "kind": "record"} if described["kind"] == "options" else described

    def object_type(self, kind: Any) -> dict[str, Any] | None:
        is_data = not isinstance(kind, type) or kind.__module__ in DATA_MODULES or hasattr(kind, "__required_keys__")
        return None if is_data else written(self.result_of(kind, kind.__name__))

    def union_type(self, members: list[dict[str, Any]]) -> dict[str, Any]:
        return {"kind": "either", "of": members}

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

    def argument(self, node: ast.expr) -> dict[str, Any]:
        """A factory's argument is a domain, or a value that it always gets."""
        is_domain = isinstance(node, (ast.Call, ast.IfExp))
        return written(ast.unparse(self.expanded(node)) if is_domain else f"one_of({ast.unparse(node)})")

    def result_of(self, function: Any, name: str, call: ast.Call | None = None) -> str:
        if self.unfinished.count(function) >= DEEPEST_NESTING and not call:
            raise NoDomain(f"`{name}` needs its own result as an input")
        self.unfinished.append(function)
        try:
            maker = by_field_names(function) if isinstance(function, type) else function
            factory = Factory(maker, self.params(maker, name, call))
        finally:
            self.unfinished.pop()
        base = name.replace(".", "_")
        names = (base if number == 1 else f"{base}_{number}" for number in range(1, len(self.factories) + 2))
        own = next(free for free in names if self.factories.setdefault(free, factory) == factory)
        self.used.add(own)
        return f"result_of({own})"

    def params(self, function: Any, name: str, call: ast.Call | None) -> dict[str, Any]:
        """Those that the call gives; then, by their hints, those that are needed, or all if it gives none."""
        positional = list(map(self.argument, call.args)) if call else []
        named = {str(keyword.arg): self.argument(keyword.value) for keyword in call.keywords} if call else {}
        try:
            signature = signature_of(function)
        except (TypeError, ValueError):
            if not positional:
                raise NoDomain(f"`{name}` has no signature; give its arguments, as in `{name}(int(0, 9))`") from None
            return {f"arg{at}": domain for at, domain in enumerate(positional)}
        try:
            given = signature.bind_partial(*positional, **named).arguments
        except TypeError as error:
            raise NoDomain(f"`{name}` cannot take these arguments: {error}") from None
        params: dict[str, Any] = {}
        hints = hints_of(function)
        for key, parameter in signature.parameters.items():
            is_needed = parameter.default is parameter.empty
            if parameter.kind is parameter.VAR_POSITIONAL:
                params.update((f"{key}{at}", domain) for at, domain in enumerate(given.get(key, ())))
            elif parameter.kind is parameter.VAR_KEYWORD:
                params.update(given.get(key, {}))
            elif key in given:
                params[key] = given[key]
            elif is_needed and key not in hints:
                raise NoDomain(f"`{key}` of `{name}` has no hint; give it a domain, as in `{name}({key}=int(0, 9))`")
            elif is_needed or (not given and key in hints and self.can_draw(hints[key])):
                params[key] = self.of_hint(hints[key])
        if not params and not call and isinstance(function, type):
            raise NoDomain(f"`{name}` has no parameter that mumt can draw")
        return params
