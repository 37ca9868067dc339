"""The `cover` request: which lines and branches each call reaches."""

from __future__ import annotations

import ast
import dis
import inspect
import os
import sys
import textwrap
import zlib
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from .batches import Target
from .errors import shown_path
from .targets import TARGETS
from .values import closure_of, encode

# Tracing makes a line many times slower, so a long call is followed only in its own body, and then not at all.
MOST_STEPS_ELSEWHERE = 20_000
MOST_STEPS = 200_000
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def only_call_in(function: FunctionType) -> ast.Call | None:
    """The call that is all of a function's body."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function.__code__))).body[0]
    except (OSError, SyntaxError, IndexError):
        return None
    if not isinstance(definition, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return None
    body = definition.body[ast.get_docstring(definition) is not None :]
    value = body[0].value if len(body) == 1 and isinstance(body[0], (ast.Return, ast.Expr)) else None
    value = value.value if isinstance(value, (ast.Await, ast.YieldFrom)) else value
    return value if isinstance(value, ast.Call) else None


def delegate_of(function: FunctionType) -> Any:
    """What a function hands its arguments to, if it fixes none of them: that would put lines out of reach."""
    if not (call := only_call_in(function)):
        return None
    own = inspect.signature(function, follow_wrapped=False).parameters
    passed = [arg.value if isinstance(arg, (ast.Starred, ast.keyword)) else arg for arg in (*call.args, *call.keywords)]
    if not all(isinstance(arg, ast.Name) and arg.id in own for arg in passed):
        return None
    first, *path = ast.unparse(call.func).split(".")
    is_on_self = first in own and first in ("self", "cls")
    if first in own and not (is_on_self and path):
        return None
    scope = {**function.__globals__, **closure_of(function)}
    found = scope.get(function.__qualname__.partition(".")[0] if is_on_self else first)
    for name in path:
        found = getattr(found, name, None) if isinstance(found, (type, ModuleType)) else None
    if not inspect.isroutine(found):
        return None
    takes_all = any(param.kind in (param.VAR_POSITIONAL, param.VAR_KEYWORD) for param in own.values())
    return found if takes_all or len(passed) + is_on_self >= len(inspect.signature(found).parameters) else None


def layer_inside(thing: Any) -> Any:
    """What does the work of a class, a decorator, a callable object or a function that only delegates."""
    if isinstance(thing, type):
        members = (vars(base).get(name) for base in thing.__mro__ for name in ("__init__", "__new__", "__post_init__"))
        functions = (inspect.unwrap(getattr(member, "__func__", member)) for member in members if member)
        written = (body for body in functions if type(body) is FunctionType and os.path.isfile(inspect.getfile(body)))
        return next(written, None)
    if isinstance(thing, MethodType):
        return thing.__func__
    for name in ("__wrapped__", "func", "py_func", "pyfunc"):
        if callable(inner := getattr(thing, name, None)):
            return inner
    if type(thing) is not FunctionType:
        return call if type(call := type(thing).__call__) is FunctionType else None
    # A decorator that does not use `functools.wraps` leaves the function only in its closure, under a name now its own.
    for inner in closure_of(thing).values():
        if type(inner) is FunctionType and inner is not thing:
            if inner.__globals__.get(inner.__name__) is thing or thing.__code__.co_argcount == 0:
                return inner
    return delegate_of(thing)


def layers_of(function: Any) -> list[Any]:
    layers = [function]
    try:
        while len(layers) < 12 and (inner := layer_inside(layers[-1])) is not None:
            layers.append(inner)
    except Exception:  # An odd callable keeps the layers found so far.
        pass
    return layers


def lines_in(code: CodeType) -> set[int]:
    lines = {line for _, line in dis.findlinestarts(code) if line}
    return lines.union(*(lines_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def body_lines(code: CodeType) -> set[int]:
    lines = lines_in(code)
    return lines if code.co_name == "<lambda>" else lines - {code.co_firstlineno} or lines


def hashed_feature(file: str, *lines: int) -> int:
    """It depends on neither the worker nor the folder that holds the project."""
    return -1 - (zlib.crc32(ascii((file.split(os.sep)[-2:], lines)).encode()) >> 1)


class Coverage:
    """What the calls of one function have reached. An arc is a file, a line, and the line that ran next."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.followed_files: dict[str, bool] = {}
        self.file = ""
        self.lines: set[int] = set()
        self.caches = []
        for layer in layers_of(target.function):
            if type(layer) is FunctionType and self.follows(layer.__code__.co_filename):
                self.file, self.lines = layer.__code__.co_filename, body_lines(layer.__code__)
            elif type(layer).__name__ == "_lru_cache_wrapper":
                self.caches.append(layer)
        self.known_arcs: set[tuple[str, int, int]] = set()
        self.known_features: set[int] = set()
        self.arcs: set[tuple[str, int, int]] = set()
        self.steps = self.imports = 0

    def follows(self, file: str) -> bool:
        if file not in self.followed_files:
            self.followed_files[file] = file.startswith(self.target.package) or bool(shown_path(file))
        return self.followed_files[file]

    def trace_import(self, _frame: FrameType, event: str, _argument: Any) -> Any:
        self.imports -= event == "return"
        return self.trace_import

    def trace_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        file = frame.f_code.co_filename
        if frame.f_code.co_name == "<module>":  # Only one call in each worker would reach what an import runs.
            self.imports += 1
            return self.trace_import
        if self.imports or not self.follows(file):
            return None
        last, add = 0, self.arcs.add

        def trace_line(frame: FrameType, event: str, _argument: Any) -> Any:
            nonlocal last
            if event == "line":
                line = frame.f_lineno
                add((file, last, line))
                last = line
                self.steps += 1
                if self.steps > MOST_STEPS:
                    sys.settrace(None)
                elif self.steps > MOST_STEPS_ELSEWHERE and not (file == self.file and line in self.lines):
                    frame.f_trace_lines = False
            elif event == "return" and frame.f_trace_lines:
                add((file, last, 0))
            return trace_line

        return trace_line

    def trace_drain(self, frame: FrameType, event: str, argument: Any) -> Any:
        """Describing a result runs its properties too, but only the function's own generators are its work."""
        code = frame.f_code
        is_own = code.co_flags & RESUMABLE and code.co_filename == self.file and code.co_firstlineno in self.lines
        return self.trace_call(frame, event, argument) if is_own or getattr(frame.f_back, "f_trace", 0) else None

    def result_of(self, row: list[Any]) -> Any:
        for cache in self.caches:  # A remembered result runs no line.
            cache.cache_clear()
        self.steps = self.imports = 0
        earlier = sys.gettrace()
        sys.settrace(self.trace_call)
        try:
            result = self.target.call(*row)
            if not isinstance(result, Iterator) and not hasattr(type(result), "__await__"):
                sys.settrace(self.trace_drain)
            return encode(result, 0, self.target.encoder)
        finally:
            sys.settrace(earlier)

    def take_new_features(self) -> list[int]:
        features = set()
        for file, last, line in self.arcs - self.known_arcs:
            features.add(hashed_feature(file, last, line))
            if line:
                features.add(line if file == self.file and line in self.lines else hashed_feature(file, line))
        self.known_arcs |= self.arcs
        self.arcs.clear()
        features -= self.known_features
        self.known_features |= features
        return sorted(features)


COVERAGES: dict[int, Coverage] = {}


def cover(request: dict[str, Any]) -> dict[str, Any]:
    number = request["id"]
    target = TARGETS[number]
    if request.get("fresh") or number not in COVERAGES or COVERAGES[number].target is not target:
        COVERAGES[number] = Coverage(target)
    coverage = COVERAGES[number]
    build: Callable[[Any], Any] = list
    if request.get("recipes"):
        from .recipes import built as build
    reply: dict[str, Any] = {"results": [], "errors": [], "reached": []}
    for at, row in enumerate(request["rows"]):
        try:
            reply["results"].append(coverage.result_of(build(row)))
        except BaseException as error:
            reply["results"].append(None)
            reply["errors"].append((at, target.failure(error)))
        reply["reached"].append(coverage.take_new_features())
    if request.get("fresh") and coverage.lines:
        reply["own"] = {"file": encode(shown_path(coverage.file) or coverage.file), "lines": sorted(coverage.lines)}
    return reply
