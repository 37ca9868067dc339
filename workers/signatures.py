"""The `signatures` request, for `mumt init`. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import enum
import inspect
import os
import re
import sys
from functools import reduce
from types import ClassMethodDescriptorType, ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exports import exports_of, members_of, modules_beside
    from harvest import Harvest
    from hints import UNKNOWN, body_of, parameter_hints, written_hints
    from kinds import (
        SCALAR_KINDS,
        Project,
        TypeReader,
        callback_type,
        called_names,
        is_record,
        limited,
        limits_of_default,
        limits_of_field,
        why_not_made,
    )
    from loading import find, import_container, main_module, read_signature
    from values import encode, function_in
    from worker import HANDLERS

FACTORY_NAME = re.compile(r"from|(parse|of|create|make|new|build)(_|$)")


def uncurried(function: Any) -> Any:
    """A curried function presents each of its parameters as optional."""
    is_curried = callable(getattr(function, "func", None)) and getattr(function, "args", None) == ()
    return function.func if is_curried and not getattr(function, "keywords", None) else function


def declared_parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(read_signature(function).parameters.values())
    except (TypeError, ValueError):  # A built-in may not tell; its help often begins `log(x, [base])`.
        head = (function.__doc__ or "").partition("(")[2].partition(")")[0].partition("[")[0]
        names = [it for it in head.replace(",", " ").split() if re.fullmatch(r"[A-Za-z_]\w*", it)] or ["x"]
        return [inspect.Parameter(it, inspect.Parameter.POSITIONAL_ONLY) for it in names]


def classes_in(described: dict[str, Any]) -> list[str]:
    own = [described["name"]] if described["kind"] == "object" else []
    return own + [name for part in described.get("of", ()) for name in classes_in(part)]


class Listing:
    """The reply, as it grows."""

    def __init__(self, module: ModuleType, container: str) -> None:
        self.project, self.container = Project(module), container
        self.functions: list[dict[str, Any]] = []
        self.skipped: list[tuple[str, str]] = []
        self.modules: list[str] = []
        self.harvest = Harvest(self.project, self.class_returned)
        # By name, what each entry describes, and its class.
        self.subjects: dict[str, tuple[Any, type | None]] = {}

    def params_of(self, function: Any, own: list[inspect.Parameter], kind: type | None) -> list[dict[str, Any]]:
        hints, body = parameter_hints(function), body_of(function)
        arities = called_names(body)
        params: list[dict[str, Any]] = []
        for it in own:
            hint = type(it.default) if isinstance(it.default, enum.Enum) else hints.get(it.name, UNKNOWN)
            described = TypeReader(self.project, kind, it.name, arities.get(it.name, 1)).read(hint, body)
            described = limited(described, {**limits_of_field(function, it.name), **limits_of_default(it.default)})
            if described["kind"] == "unknown" and kind and it.name in ("other", "others"):
                described = self.project.object_type(kind)
            elif described["kind"] == "unknown" and it.default is it.empty and it.name in arities:
                described = callback_type(it.name, arities[it.name])
            param: dict[str, Any] = {"name": it.name, "type": described}
            if it.default is not it.empty:
                is_scalar = type(it.default).__name__ in SCALAR_KINDS
                param.update(optional=True, default=encode(it.default) if is_scalar else None)
                if it.default is None or (is_scalar and type(it.default).__name__ not in ("bytearray", "ndarray")):
                    param["has_default"] = True
            if it.kind is it.VAR_POSITIONAL and not params:
                params += [{**param, "name": letter} for letter in "ab"]
            elif it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD):
                params.append(param)
        return params

    def add(self, name: str, function: Any, role: str, kind: type | None) -> None:
        try:
            own = [] if role == "property" else declared_parameters(function)
            if role == "method" and own and own[0].kind is not own[0].VAR_POSITIONAL:
                own = own[1:]
            params = self.params_of(function, own, None if role == "constructor" else kind) if own else []
        except Exception as error:
            self.skipped.append((name, f"its signature cannot be read: {type(error).__name__}: {error}"))
            return
        about = encode((inspect.getdoc(function) or "").partition("\n")[0])
        entry = {"name": name, "about": about, "role": role, "params": params}
        if kind:
            entry["class"] = self.project.name_of(kind)
        if role in ("method", "property"):
            params.insert(0, {"name": "self", "type": {"kind": "object", "name": entry["class"]}})
        self.functions.append(entry)
        self.subjects[name] = function, kind
        self.harvest.read_docstrings(function, kind)

    def class_returned(self, function: Any, receiver: type | None) -> type | None:
        body = body_of(function)
        try:
            described = TypeReader(self.project, receiver).read(written_hints(body).get("return", UNKNOWN), body)
        except Exception:
            return None
        return self.project.classes[described["name"]] if described["kind"] == "object" else None

    def role_of(self, kind: type, name: str, member: Any) -> str:
        is_of_class = isinstance(member, (classmethod, ClassMethodDescriptorType))
        if not is_of_class and not isinstance(member, staticmethod):
            return "method" if callable(getattr(kind, name, None)) else "property"
        function = function_in(member)
        if (returned := self.class_returned(function, kind)) is not None:
            return "factory" if returned is kind or (is_of_class and issubclass(kind, returned)) else "function"
        # `-> T` with `cls: type[T]` says as little as no hint.
        hint = TypeReader(self.project, kind).read(written_hints(function).get("return", UNKNOWN), function)
        return "factory" if is_of_class and hint["kind"] == "unknown" and FACTORY_NAME.match(name) else "function"

    def add_function(self, name: str, function: Any) -> None:
        function = uncurried(function)
        kind = self.class_returned(function, None)
        self.add(name, function, "factory" if kind else "function", kind)

    def add_member(self, kind: type, name: str, member: Any) -> None:
        full_name, role = f"{self.project.name_of(kind)}.{name}", self.role_of(kind, name, member)
        if role != "function" and why_not_made(kind):
            self.skipped.append((full_name, f"no `{kind.__name__}` can be made: {why_not_made(kind)}"))
        else:
            self.add(full_name, function_in(member) if role == "property" else getattr(kind, name), role, kind)

    def add_class(self, kind: type) -> None:
        name = self.project.name_of(kind)
        if reason := why_not_made(kind):
            self.skipped.append((name, reason))
        else:
            self.add(name, kind, "constructor", kind)
        for member_name, member in members_of(kind, self.project).items():
            self.add_member(kind, member_name, member)

    def add_module(self) -> None:
        exports, self.skipped = exports_of(self.project.module)
        for name, thing in exports.items():
            if not isinstance(thing, type):
                self.add_function(name, thing)
            elif (usual := self.project.name_of(thing)) != name and usual in exports:
                self.skipped.append((name, f"it is another name for `{usual}`"))
            elif issubclass(thing, (BaseException, enum.Enum)) or (is_record(thing) and not why_not_made(thing)):
                # It is data, which other functions raise, take or return.
                continue
            else:
                self.add_class(thing)
        self.modules = modules_beside(self.project.module, exports, self.container.endswith(".py"))

    def add_symbol(self, symbol: str, thing: Any) -> None:
        *path, name = symbol.split(".")
        owner = reduce(getattr, path, self.project.module)
        if isinstance(thing, type):
            self.project.classes[symbol] = thing
            self.add_class(thing)
        elif isinstance(owner, type):
            self.project.classes[".".join(path)] = owner
            self.add_member(owner, name, inspect.getattr_static(owner, name, staticmethod(thing)))
        else:
            self.add_function(symbol, thing)

    def container_of(self, name: str, kind: type) -> dict[str, str]:
        found: Any = self.project.module
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is kind:
            return {}
        path = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        is_by_path = self.container.endswith(".py") and path.endswith(".py")
        return {"container": os.path.relpath(path) if is_by_path else kind.__module__}

    def complete(self) -> None:
        """Add examples, and what makes each object that a parameter needs. Helpers join the list and get theirs too."""
        self.harvest.read_readme()
        made = {it["class"] for it in self.functions if it["role"] == "constructor"}
        for function in self.functions:
            self.harvest.enrich(function, *self.subjects[function["name"]])
            for name in (name for param in function["params"] for name in classes_in(param["type"])):
                if name in made:
                    continue
                made.add(name)
                kind, first = self.project.classes[name], len(self.functions)
                listed = {it["name"] for it in self.functions}
                self.add(name, kind, "constructor", kind)
                for member_name, member in members_of(kind, self.project).items():
                    if f"{name}.{member_name}" not in listed and self.role_of(kind, member_name, member) == "factory":
                        self.add_member(kind, member_name, member)
                for helper in self.functions[first:]:
                    helper.update(is_helper=True, **self.container_of(name, kind))


def signatures(request: dict[str, Any]) -> dict[str, Any]:
    container, symbol = request["container"], request["symbol"]
    if symbol == "*":
        module = import_container(container)
        listing = Listing(module if exports_of(module)[0] else main_module(module), container)
        listing.add_module()
    else:
        module, thing = find(container, symbol)
        listing = Listing(module, container)
        listing.add_symbol(symbol, thing)
    listing.complete()
    return {"functions": listing.functions, "skipped": encode(listing.skipped), "modules": listing.modules}


HANDLERS["signatures"] = signatures
