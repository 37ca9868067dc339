"""Reads the calls in example code without running it. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import ast
import enum
import importlib
import inspect
import re
import sys
from collections import ChainMap
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from kinds import Project
    from literals import (
        PURE_CONSTRUCTORS,
        VALUE_MODULES,
        Instance,
        NoValue,
        checked_plain,
        computed,
        full_name_of,
        usual_meaning,
    )
    from loading import read_signature
    from snippets import statements_in

# Stands for whatever only running the example would tell.
UNREAD: Any = object()
MOST_TURNS = 8
MOST_EXPRESSIONS = 50_000


class ShownCall(NamedTuple):
    """A method's `args` start with its object."""

    args: list[Any]
    keywords: dict[str, Any]
    source: str
    shown_by: Any


def identity_of(function: Any) -> int:
    """The same for a method, however it was reached."""
    return id(function.__func__ if inspect.ismethod(function) else function)


def imported_module(name: str) -> Any:
    """A module that is not loaded yet has none of the functions that were asked about."""
    return importlib.import_module(name) if name in VALUE_MODULES else sys.modules.get(name, UNREAD)


class ExampleReader:
    """Follows one text's statements, and adds to `calls` by the identity of what they call."""

    def __init__(
        self,
        project: Project,
        class_returned: Callable[[Any, type | None], type | None],
        calls: dict[int, list[ShownCall]],
        scopes: list[Mapping[str, Any]],
        subject: Any,
    ) -> None:
        self.project, self.class_returned, self.calls, self.subject = project, class_returned, calls, subject
        self.names: dict[str, Any] = {}
        self.scope = ChainMap(self.names, *scopes)  # type: ignore[arg-type]
        self.source = ""
        self.expressions = 0

    def read(self, text: str) -> None:
        for statement, is_prompted in statements_in(text):
            self.source = "readme" if self.subject is None else "doctest" if is_prompted else "docs"
            with suppress(Exception):
                self.follow(statement)

    def follow(self, node: ast.stmt) -> None:
        if isinstance(node, ast.Import):
            for it in node.names:
                name = it.name if it.asname else it.name.partition(".")[0]
                self.names[it.asname or name] = imported_module(name)
        elif isinstance(node, ast.ImportFrom):
            module = imported_module(node.module or "")
            for it in node.names:
                if it.name != "*":
                    self.names[it.asname or it.name] = getattr(module, it.name, UNREAD)
                elif module is not UNREAD:
                    self.names.update(vars(module))
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            value = self.value_of(node.value)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.bind(target, value)
        elif isinstance(node, ast.AugAssign):
            self.bind(node.target, self.value_of(ast.BinOp(node.target, node.op, node.value)))
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self.names[node.name] = UNREAD
        elif isinstance(node, ast.For):
            for item in self.items_of(node.iter)[:MOST_TURNS]:
                self.bind(node.target, item)
                for inner in node.body:
                    self.follow(inner)
        elif not self.expects_failure(node):
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.stmt):
                    self.follow(child)
                else:
                    self.value_of(child)

    @staticmethod
    def expects_failure(node: ast.stmt) -> bool:
        if isinstance(node, ast.With):
            return bool(re.search("[Rr]aises", ast.unparse(node.items[0])))
        return isinstance(node, ast.Try) and bool(node.handlers)

    def bind(self, target: ast.AST, value: Any) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = value
        elif isinstance(target, (ast.Tuple, ast.List)):
            fits = type(value) in (list, tuple) and len(value) == len(target.elts)
            for at, part in enumerate(target.elts):
                self.bind(part, value[at] if fits else UNREAD)
        elif isinstance(target, (ast.Subscript, ast.Starred)):
            self.bind(target.value, UNREAD)

    def items_of(self, node: ast.AST) -> list[Any]:
        value = self.value_of(node)
        return list(value[:1000]) if type(value) in (list, tuple, range, str) else [UNREAD]

    def value_of(self, node: Any) -> Any:
        self.expressions += 1
        try:
            return self.evaluate(node) if self.expressions < MOST_EXPRESSIONS else UNREAD
        except Exception:
            return UNREAD

    def values_of(self, nodes: list[ast.expr]) -> list[Any]:
        parts = (self.items_of(it.value) if isinstance(it, ast.Starred) else [self.value_of(it)] for it in nodes)
        return [value for part in parts for value in part]

    def evaluate(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name):
            return self.scope[node.id] if node.id in self.scope else usual_meaning(node.id)
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            return {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)](self.values_of(node.elts))
        if isinstance(node, ast.Dict):
            return {checked_plain(self.value_of(key)): self.value_of(it) for key, it in zip(node.keys, node.values)}
        if isinstance(node, ast.UnaryOp):
            return computed(node.op, self.value_of(node.operand))
        if isinstance(node, ast.BinOp):
            left, right = self.value_of(node.left), self.value_of(node.right)
            return Instance(left.kind) if isinstance(left, Instance) else computed(node.op, left, right)
        if isinstance(node, ast.Attribute):
            return self.attribute_of(self.value_of(node.value), node.attr)
        if isinstance(node, ast.Call):
            return self.call(node)
        if isinstance(node, (ast.ListComp, ast.GeneratorExp)) and len(node.generators) == 1:
            results = []
            for item in self.items_of(node.generators[0].iter)[: 3 * MOST_TURNS]:
                self.bind(node.generators[0].target, item)
                results.append(self.value_of(node.elt))
            return UNREAD if node.generators[0].ifs else results
        if not isinstance(node, (ast.Lambda, ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)):
            for child in ast.iter_child_nodes(node):
                self.value_of(child)
        return UNREAD

    def attribute_of(self, owner: Any, name: str) -> Any:
        if isinstance(owner, ModuleType) and owner.__name__ == "datetime" and not hasattr(owner, name):
            owner = owner.datetime
        if isinstance(owner, (ModuleType, type)):
            return getattr(owner, name)
        if isinstance(owner, enum.Enum) and name in ("name", "value"):
            return getattr(owner, name)
        raise NoValue

    def callee_of(self, node: ast.expr) -> tuple[Any, list[Any], type | None]:
        """The function, the object that it takes first if it takes one, and the class that it was found on."""
        if not isinstance(node, ast.Attribute):
            return self.value_of(node), [], None
        owner = self.value_of(node.value)
        if isinstance(owner, Instance):
            member = inspect.getattr_static(owner.kind, node.attr, None)
            receiver = [] if isinstance(member, (classmethod, staticmethod)) else [owner]
            return getattr(owner.kind, node.attr, UNREAD), receiver, owner.kind
        if type(owner) in (list, dict, set):  # The method may change it.
            self.bind(node.value, UNREAD)
        # A docstring often calls its function on an object or a module that it never names.
        if owner is UNREAD and inspect.isroutine(self.subject) and self.subject.__name__ == node.attr:
            is_method = list(read_signature(self.subject).parameters)[:1] == ["self"]
            return self.subject, [UNREAD] if is_method else [], None
        with suppress(Exception):
            return self.attribute_of(owner, node.attr), [], owner if isinstance(owner, type) else None
        return UNREAD, [], None

    def call(self, node: ast.Call) -> Any:
        function, receiver, owner = self.callee_of(node.func)
        args = receiver + self.values_of(node.args)
        keywords: dict[str, Any] = {}
        for it in node.keywords:
            value = self.value_of(it.value)
            keywords.update({it.arg: value} if it.arg else value if type(value) is dict else {})
        if isinstance(function, ModuleType) and function.__name__ == "datetime":
            function = function.datetime
        is_parser = full_name_of(owner) in PURE_CONSTRUCTORS and getattr(function, "__name__", "") == "fromisoformat"
        if not callable(function):
            raise NoValue
        self.calls.setdefault(identity_of(function), []).append(ShownCall(args, keywords, self.source, self.subject))
        if full_name_of(function) in PURE_CONSTRUCTORS or is_parser:
            return checked_plain(function(*checked_plain(args), **checked_plain(keywords)))
        if not self.project.owns(function):
            raise NoValue
        if isinstance(function, type):
            with suppress(TypeError, ValueError):
                return Instance(function, dict(read_signature(function).bind(*args, **keywords).arguments))
            return Instance(function)
        kind = self.class_returned(function, owner) or (owner if inspect.ismethod(function) else None)
        return Instance(kind) if kind else UNREAD
