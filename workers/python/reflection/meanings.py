"""What the names in a text stand for. None of the package's code runs to find out."""

from __future__ import annotations

import builtins
import enum
import inspect
import linecache
import re
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

from mumt.hints import body_of

from ..values import closure_of, encode, function_in
from .project import Project

PATH = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.[^\W\d]\w*)*")
MOST_ENTRIES = 60
LONGEST_TEXT = 4000
# Twice as many as mumt reads, since a name in a comment counts here.
MOST_CALLEES = 50


def named_in(text: str, scope: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """`a`, `a.b` and `a.b.c`, each with what it stands for, as far as modules and classes lead."""
    for first, *rest in (path.split(".") for path in dict.fromkeys(PATH.findall(text))):
        if first in scope:
            path, thing = first, scope[first]
            yield path, thing
            for name in rest:
                is_holder = issubclass(type(thing), (type, ModuleType))
                if not is_holder or (thing := inspect.getattr_static(thing, name, None)) is None:
                    break
                yield (path := f"{path}.{name}"), thing


def data_meaning(thing: Any, depth: int = 0) -> dict[str, Any] | None:
    """Of a plain value, a regular expression or a table."""
    kind = type(thing)
    if issubclass(kind, enum.Enum) and issubclass(kind, (int, str)):
        return data_meaning(thing.value)
    if kind is re.Pattern and isinstance(thing.pattern, str):
        return {"pattern": encode(("(?x)" if thing.flags & re.VERBOSE else "") + thing.pattern)}
    if kind in (int, float, bool) or (kind in (str, bytes) and len(thing) <= LONGEST_TEXT):
        return {"value": encode(thing)}
    if not issubclass(kind, (dict, list, tuple, set, frozenset)) or depth > 2:
        return None
    if issubclass(kind, (set, frozenset)):  # A set of texts has no order that two runs share.
        thing = sorted(item for item in thing if type(item) is str)
    pairs = islice(thing.items() if issubclass(kind, dict) else enumerate(thing), MOST_ENTRIES >> depth)
    entries = ((key, data_meaning(held, depth + 1)) for key, held in pairs if type(key) in (int, str))
    return {"table": [[encode(key), held or "own"] for key, held in entries]}


def documented_scope(text: str, homes: list[ModuleType], project: Project) -> Mapping[str, Any]:
    """Where the names of documentation are looked for: around its subject, and in the modules that it names."""
    named = (sys.modules[path] for path in PATH.findall(text) if path in sys.modules)
    modules = dict.fromkeys([*homes, *filter(project.owns, named)])
    by_name = {module.__name__.rpartition(".")[2]: module for module in modules}
    return ChainMap(*map(vars, modules), by_name, sys.modules, vars(builtins))


def documented_meaning(thing: Any, project: Project, listed: dict[int, str]) -> Any:
    if id(thing) in listed:
        return {"listed": listed[id(thing)]}
    # `Exception` would excuse every crash.
    if issubclass(type(thing), type) and issubclass(thing, Exception) and thing is not Exception:
        return "error"
    value = data_meaning(thing, depth=3)
    return value or ("own" if project.owns(function_in(thing)) else "foreign")


def source_of(function: Any) -> str:
    if type(function) is not FunctionType:
        return ""
    code = function.__code__
    return str(encode("".join(inspect.getblock(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]))))


def scope_of(function: FunctionType) -> Mapping[str, Any]:
    owner = function.__globals__.get(function.__qualname__.partition(".")[0])
    receivers = {"self": owner, "cls": owner} if isinstance(owner, type) else {}
    return ChainMap(receivers, closure_of(function), dict.fromkeys(function.__code__.co_varnames), function.__globals__)


class Bodies:
    """The sources of functions, and of the package's functions that they name."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.described: list[dict[str, Any]] = []
        self.places: dict[FunctionType, int] = {}
        self.callees: dict[FunctionType, list[FunctionType]] = {}

    def place_of(self, function: FunctionType) -> int:
        if function not in self.places:
            self.places[function] = len(self.described)
            self.described.append({"source": "", "names": {}})
        return self.places[function]

    def describe(self, function: FunctionType) -> None:
        body, self.callees[function] = self.described[self.place_of(function)], []
        body["source"] = source_of(function)
        for path, thing in named_in(body["source"], scope_of(function)):
            if meaning := data_meaning(thing):
                body["names"][path] = meaning
            elif callable(callee := function_in(thing)) and self.project.owns(callee):
                if type(callee := body_of(callee)) is FunctionType:
                    self.callees[function].append(callee)
                    body["names"][path] = {"body": self.place_of(callee)}

    def add(self, function: Any) -> list[int]:
        """Gives the place of its body, if it has one."""
        reached = [body] if type(body := body_of(function)) is FunctionType else []
        for caller in islice(reached, MOST_CALLEES):
            if caller not in self.callees:
                self.describe(caller)
            reached += (callee for callee in dict.fromkeys(self.callees[caller]) if callee not in reached)
        return [self.place_of(body) for body in reached[:1]]
