"""Mutants and line tracing. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from batches import Target
    from errors import is_installed, is_users
    from loading import FILES, OVERRIDES
    from swaps import SWAPPERS
    from worker import HANDLERS

# `CO_OPTIMIZED`, among a code object's flags. The body of a module or of a class lacks it.
OF_A_FUNCTION = 1
# The lines that ran before the first call, and then those of each call.
LINES_HIT: list[set[tuple[str, int]]] = [set()]
usual_code, usual_drain = SourceFileLoader.get_code, Target.drain


def overridden_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    text = OVERRIDES.get(os.path.realpath(loader.path))
    return usual_code(loader, name) if text is None else compile(text, loader.path, "exec", dont_inherit=True)


@cache
def may_depend_on(file: str, changed: str) -> bool:
    """The user's own modules may, and so may those of the changed file's package."""
    root = changed
    while os.path.isfile(os.path.join(os.path.dirname(root), "__init__.py")):
        root = os.path.dirname(root)
    return is_users(file) or (os.path.realpath(file) + os.sep).startswith(root + os.sep)


def trace_lines(frame: FrameType, event: str, _argument: Any) -> Any:
    file = frame.f_code.co_filename
    if event == "line":
        LINES_HIT[-1].add((file, frame.f_lineno))
    return None if file.startswith("<") or not frame.f_code.co_flags & OF_A_FUNCTION else trace_lines


def traced_drain(target: Target, source: Iterator[Any], count: int) -> Any:
    def next_call(_: int) -> Any:
        LINES_HIT.append(set())
        return next(source)

    return usual_drain(target, map(next_call, range(count)), count)


def vary(request: dict[str, Any]) -> dict[str, Any]:
    """Forget the modules that a change reaches, so that the next load runs them afresh."""
    if request["traces"]:
        Target.drain = traced_drain  # type: ignore[method-assign,assignment]
        __import__("threading").settrace(trace_lines)
    sys.settrace(trace_lines if request["traces"] else None)
    SourceFileLoader.get_code = overridden_code  # type: ignore[method-assign,assignment]
    OVERRIDES.clear()
    OVERRIDES[request["path"]] = request["text"]
    FILES.clear()
    SWAPPERS.clear()
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and may_depend_on(file, request["path"]):
            del sys.modules[name]
            # A package without `__init__.py` stays, and would hand out the old module.
            package, _, last = name.rpartition(".")
            if (members := getattr(sys.modules.get(package), "__dict__", {})).get(last) is module:
                del members[last]
    return {}


def lines_hit(_request: dict[str, Any]) -> dict[str, Any]:
    standard = os.path.dirname(os.__file__)

    def shown(lines: frozenset[tuple[str, int]]) -> list[tuple[str, int]]:
        return [it for it in lines if is_installed(it[0]) or it[0] in OVERRIDES or not it[0].startswith(standard)]

    hit, paths = LINES_HIT[:], dict[frozenset[tuple[str, int]], int]()
    LINES_HIT[:] = [set()]
    calls = [paths.setdefault(frozenset(lines), len(paths)) for lines in hit[1:]]
    return {"lines": sorted(shown(frozenset(hit[0]).union(*paths))), "paths": list(map(shown, paths)), "calls": calls}


HANDLERS.update(vary=vary, hits=lines_hit)
