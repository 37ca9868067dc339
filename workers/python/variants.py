"""Mutants and line tracing."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from .batches import Target
from .errors import is_installed
from .loading import OVERRIDES, override
from .swaps import dependent_modules, forget_swappers, swap

# `CO_OPTIMIZED`, among a code object's flags. The body of a module or of a class lacks it.
OF_A_FUNCTION = 1
# The lines that ran before the first call, and then those of each call.
LINES_HIT: list[set[tuple[str, int]]] = [set()]
usual_code = SourceFileLoader.get_code


def overridden_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    text = OVERRIDES.get(os.path.realpath(loader.path))
    return usual_code(loader, name) if text is None else compile(text, loader.path, "exec", dont_inherit=True)


def trace_lines(frame: FrameType, event: str, _argument: Any) -> Any:
    file = frame.f_code.co_filename
    if event == "line":
        LINES_HIT[-1].add((file, frame.f_lineno))
    return None if file.startswith("<") or not frame.f_code.co_flags & OF_A_FUNCTION else trace_lines


def trace_first_lines(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        frame.f_trace_lines = False
    return trace_lines(frame, event, argument) and trace_first_lines


def traced_call(_target: Target, results: Iterator[Any]) -> Any:
    LINES_HIT.append(set())
    return next(results)


def vary(request: dict[str, Any]) -> dict[str, Any]:
    """Forget the modules that a change reaches, so that the next load runs them afresh."""
    tracer = trace_first_lines if request.get("coarse") else trace_lines
    if request["traces"]:
        Target.watch_calls(traced_call)
        __import__("threading").settrace(tracer)
    sys.settrace(tracer if request["traces"] else None)
    SourceFileLoader.get_code = overridden_code  # type: ignore[method-assign,assignment]
    override(request["path"], request["text"])
    forget_swappers()
    for name, module in dependent_modules(request["path"]).items():
        del sys.modules[name]
        # A package without `__init__.py` stays, and would hand out the old module.
        package, _, last = name.rpartition(".")
        if (members := getattr(sys.modules.get(package), "__dict__", {})).get(last) is module:
            del members[last]
    return {}


def lines_hit(_request: dict[str, Any]) -> dict[str, Any]:
    standard = os.path.dirname(os.__file__)

    def shown(lines: frozenset[tuple[str, int]]) -> list[tuple[str, int]]:
        return [hit for hit in lines if is_installed(hit[0]) or hit[0] in OVERRIDES or not hit[0].startswith(standard)]

    hit, paths = LINES_HIT[:], dict[frozenset[tuple[str, int]], int]()
    LINES_HIT[:] = [set()]
    calls = [paths.setdefault(frozenset(lines), len(paths)) for lines in hit[1:]]
    return {"lines": sorted(shown(frozenset(hit[0]).union(*paths))), "paths": list(map(shown, paths)), "calls": calls}


HANDLERS = {"vary": vary, "hits": lines_hit, "swap": swap}
