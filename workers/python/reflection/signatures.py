"""The `signatures` request, for `mumt init`."""

from __future__ import annotations

import enum
import inspect
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from types import ClassMethodDescriptorType, ModuleType
from typing import Any

from mumt.hints import UNKNOWN, body_of, evaluated, parameter_hints, written_hints
from mumt.kinds import SCALAR_KINDS, limited, limits_of_default, limits_of_field, within
from mumt.validation import is_validated

from ..loading import find, import_container, main_module, read_signature
from ..values import encode, function_in
from .exports import exports_of, members_of, modules_beside, special_methods_of
from .meanings import Bodies, documented_meaning, documented_scope, named_in, source_of
from .project import Project, ProjectTypes, is_record, why_not_made
from .readme import readme_of
from .stubs import stub_hints

# The methods behind `a[k] = v`, `a[k]` and `del a[k]`, with how many arguments each takes.
ITEM_METHODS = (("__setitem__", 2), ("__getitem__", 1), ("__delitem__", 1))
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
        names = [word for word in head.replace(",", " ").split() if re.fullmatch(r"[A-Za-z_]\w*", word)] or ["x"]
        return [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]


def docs_of(subject: Any) -> list[str]:
    """A class may describe its parameters in either of two places."""
    holders = [subject, body_of(subject)] if isinstance(subject, type) else [subject]
    if isinstance(subject, type) and is_validated(subject):  # What it inherits is pydantic's manual.
        holders = [subject] if vars(subject).get("__doc__") else []
    return list(map(encode, dict.fromkeys(filter(None, map(inspect.getdoc, holders)))))


class Listing:
    """The reply, as it grows."""

    def __init__(self, module: ModuleType, container: str) -> None:
        self.project, self.container = Project(module), container
        self.functions: list[dict[str, Any]] = []
        self.skipped: list[tuple[str, str]] = []
        self.modules: list[str] = []
        self.failures: list[str] = []
        self.bodies = Bodies(self.project)
        # By the identity of a function or a class, the name of its entry.
        self.listed: dict[int, str] = {}
        # A function that is exported by several names has the examples of all, under the first.
        self.aliases: dict[str, Any] = {}
        # Around the functions: the docstrings of their classes' members and of their modules, and those modules.
        self.docs: dict[str, None] = {}
        self.homes = dict.fromkeys([module, sys.modules.get(module.__name__.partition(".")[0], module)])

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """Reflection may trip over odd code, and a function can be drafted without most of it."""
        try:
            yield
        except Exception as error:
            self.failures.append(encode(f"cannot read {what}: {type(error).__name__}: {error}"))

    def stubbed_type(self, name: str, function: Any, parameter: str, reader: ProjectTypes) -> dict[str, Any]:
        with self.attempt(f"the stub of {name}"):
            own = stub_hints(getattr(function, "__module__", ""), getattr(function, "__qualname__", ""))
            if text := (own or stub_hints(self.project.module.__name__, name)).get(parameter):
                described = reader.read(evaluated(text, body_of(function)), body_of(function))
                # Only a hint makes the worker build an enum's member or a class of fields.
                is_built = any(part["kind"] in ("one_of", "record", "options") for part in within(described))
                if described["kind"] != "unsupported" and ("Literal" in text or not is_built):
                    return described
        return {"kind": "unknown"}

    def params_of(self, name: str, function: Any, own: list[inspect.Parameter], kind: type | None) -> list[Any]:
        hints, reader = parameter_hints(function), ProjectTypes(self.project, kind)
        params: list[dict[str, Any]] = []
        for declared in own:
            default = declared.default
            hint = type(default) if isinstance(default, enum.Enum) else hints.get(declared.name, UNKNOWN)
            described = reader.read(hint, body_of(function))
            if described["kind"] == "unknown" and kind and declared.name in ("other", "others"):
                described = self.project.object_type(kind)
            elif described["kind"] == "unknown":
                described = self.stubbed_type(name, function, declared.name, reader)
            described = limited(described, {**limits_of_field(function, declared.name), **limits_of_default(default)})
            param: dict[str, Any] = {"name": declared.name, "type": described}
            param["is_keyword_only"] = declared.kind is declared.KEYWORD_ONLY
            if default is not declared.empty:
                is_scalar = type(default).__name__ in SCALAR_KINDS
                param.update(optional=True, default=encode(default) if is_scalar else None)
                if default is None or (is_scalar and type(default).__name__ not in ("bytearray", "ndarray")):
                    param["has_default"] = True
            if declared.kind is declared.VAR_POSITIONAL and not params:
                params += [{**param, "name": letter} for letter in "ab"]
            elif declared.kind not in (declared.VAR_POSITIONAL, declared.VAR_KEYWORD):
                params.append(param)
        return params

    def add(self, name: str, function: Any, role: str, kind: type | None) -> None:
        try:
            own = [] if role == "property" else declared_parameters(function)
            if role == "method" and own and own[0].kind is not own[0].VAR_POSITIONAL:
                own = own[1:]
            params = self.params_of(name, function, own, None if role == "constructor" else kind) if own else []
        except Exception as error:
            self.skipped.append((name, f"its signature cannot be read: {type(error).__name__}: {error}"))
            return
        about = next(iter(docs_of(function)), "").partition("\n")[0]
        entry = {"name": name, "about": about, "role": role, "params": params}
        entry["raises"] = ["ValidationError"] if is_validated(function) else []
        if role == "constructor":
            entry["operators"] = [(method, count) for method, count in ITEM_METHODS if hasattr(function, method)]
        if kind:
            entry["class"] = self.project.name_of(kind)
        if role in ("method", "property"):
            params.insert(0, {"name": "self", "type": {"kind": "object", "name": entry["class"]}})
        self.functions.append(entry)
        if not inspect.ismethod(function):  # A bound method is made anew each time, so its identity does not last.
            self.listed.setdefault(id(function), name)
        if returned := self.class_returned(function, kind) or (kind if inspect.ismethod(function) else None):
            entry["returns"] = self.project.name_of(returned)
        if home := sys.modules.get(getattr(function, "__module__", "")):
            self.homes[home] = None
        with self.attempt(f"the code of {name}"):
            entry["docs"] = docs_of(function)
            entry["source"] = source_of(body_of(function))
            entry["bodies"] = self.bodies.add(function)
            if role == "constructor":
                special = special_methods_of(function, self.project)
                entry["special_methods"] = [place for method in special for place in self.bodies.add(method)]

    def class_returned(self, function: Any, receiver: type | None) -> type | None:
        body = body_of(function)
        try:
            described = ProjectTypes(self.project, receiver).read(written_hints(body).get("return", UNKNOWN), body)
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
        hint = ProjectTypes(self.project, kind).read(written_hints(function).get("return", UNKNOWN), function)
        return "factory" if is_of_class and hint["kind"] == "unknown" and FACTORY_NAME.match(name) else "function"

    def add_function(self, name: str, function: Any) -> None:
        self.aliases[name] = {"listed": self.listed.setdefault(id(function), name)}
        function = uncurried(function)
        kind = self.class_returned(function, None)
        self.add(name, function, "factory" if kind else "function", kind)

    def add_member(self, kind: type, name: str, member: Any) -> None:
        full_name, role = f"{self.project.name_of(kind)}.{name}", self.role_of(kind, name, member)
        if role != "function" and why_not_made(kind):
            self.skipped.append((full_name, f"no `{kind.__name__}` can be made: {why_not_made(kind)}"))
        else:
            self.add(full_name, function_in(member) if role == "property" else getattr(kind, name), role, kind)
            self.listed[id(member)] = full_name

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

    def add_makers(self, name: str) -> None:
        """Add a class's constructor and factories as helpers, unless it is listed."""
        kind, first = self.project.classes[name], len(self.functions)
        listed = {function["name"] for function in self.functions}
        if name in listed or any(skipped == name for skipped, _ in self.skipped):
            return
        self.add(name, kind, "constructor", kind)
        for member_name, member in members_of(kind, self.project).items():
            self.docs.update(dict.fromkeys(docs_of(function_in(member))))
            if f"{name}.{member_name}" not in listed and self.role_of(kind, member_name, member) == "factory":
                self.add_member(kind, member_name, member)
        for helper in self.functions[first:]:
            helper.update(is_helper=True, **self.container_of(name, kind))

    def documented(self, readme: str) -> dict[str, Any]:
        """What the names in all the documentation so far stand for."""
        self.docs.update(dict.fromkeys(doc for home in self.homes for doc in docs_of(home)))
        own = (doc for function in self.functions for doc in function.get("docs", ()))
        text = "\n".join([*own, *self.docs, readme])
        return dict(named_in(text, documented_scope(text, list(self.homes), self.project)))

    def reply(self) -> dict[str, Any]:
        module, readme, names = self.project.module, "", {}
        with self.attempt("the README"):
            readme = readme_of(module)
        # An example may show that a parameter takes objects of a class.
        with self.attempt("the classes that the documentation names"):
            for kind in (thing for thing in self.documented(readme).values() if issubclass(type(thing), type)):
                if self.project.owns(kind) and not is_record(kind) and not why_not_made(kind):
                    self.add_makers(self.project.name_of(kind))
        for function in self.functions:
            for part in (part for param in function["params"] for part in within(param["type"])):
                if part["kind"] == "object":
                    self.add_makers(part["name"])
        with self.attempt("the names in the documentation"):
            for path, thing in self.documented(readme).items():
                names[path] = documented_meaning(thing, self.project, self.listed)
        return {
            "functions": self.functions,
            "skipped": encode(self.skipped),
            "modules": self.modules,
            "package": module.__name__.partition(".")[0],
            "files": self.project.files(),
            "readme": readme,
            "docs": list(self.docs),
            "names": {**names, **self.aliases},
            "bodies": self.bodies.described,
            "failures": self.failures,
        }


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
    return listing.reply()
