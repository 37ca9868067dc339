"""Mutants and line tracing. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import os
import sys
from functools import cache
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from worker import FILES, HANDLERS, OVERRIDES, is_users

LINES_HIT: set[tuple[str, int]] = set()
usual_code = SourceFileLoader.get_code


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
        LINES_HIT.add((file, frame.f_lineno))
    return None if file.startswith("<") or frame.f_code.co_name == "<module>" else trace_lines


def vary(request: dict[str, Any]) -> dict[str, Any]:
    """Forget the modules that a change reaches, so that the next load runs them afresh."""
    sys.settrace(trace_lines if request["traces"] else None)
    OVERRIDES.clear()
    OVERRIDES[request["path"]] = request["text"]
    FILES.clear()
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
    lines = sorted(LINES_HIT)
    LINES_HIT.clear()
    standard = os.path.dirname(os.__file__)
    return {
        "lines": [it for it in lines if "-packages" in it[0] or it[0] in OVERRIDES or not it[0].startswith(standard)]
    }


SourceFileLoader.get_code = overridden_code  # type: ignore[method-assign,assignment]
HANDLERS.update(vary=vary, hits=lines_hit)
