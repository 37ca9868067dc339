"""Finds the example code in docstrings and READMEs. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import ast
import glob
import os
import re
import sys
import textwrap
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from errors import is_installed

PROMPT = re.compile(r"\s*(?:>>>|In \[\d+\]:) ?(.*)")
CONTINUATION = re.compile(r"\s*\.\.\.:?(?: (.*))?$")
SHOWN_FAILURE = re.compile(r"\s*(Traceback \(|[\w.]*(Error|Exception)\b)")
NOTED_FAILURE = re.compile(r"#.*(\b([Rr]aises?|[Tt]hrows?|[Ff]ails?)\b|Error\b|Exception\b)")
CODE_START = re.compile(r"(from \S+ import|import|for|with|try|if|def|class|assert)\b|[\w., ]+=[^=]|[\w.]+\(")
INLINE_CALL = re.compile(r"`([\w.]+\([^`\n]+\))`")
LONGEST_STATEMENT = 30
LONGEST_README = 200_000


def parsed_code(text: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def prompted_code(lines: list[str], start: int) -> tuple[list[ast.stmt], int]:
    """The statements at a prompt, unless they are shown to fail; and where their output ends."""
    end = start + 1
    code = [PROMPT.sub(r"\1", lines[start], count=1)]
    while end < len(lines) and (more := CONTINUATION.match(lines[end])):
        code.append(more[1] or "")
        end += 1
    text, output = "\n".join(code).strip(), lines[end] if end < len(lines) else ""
    if (statements := parsed_code(text)) is None:  # Its author may have left out the dots.
        return unprompted_code([code[0], *lines[start + 1 : start + LONGEST_STATEMENT]], 0)[0], end
    while end < len(lines) and lines[end].strip() and not PROMPT.match(lines[end]) and "```" not in lines[end]:
        end += 1
    return [] if SHOWN_FAILURE.match(output) or NOTED_FAILURE.search(text) else statements, end


def unprompted_code(lines: list[str], start: int) -> tuple[list[ast.stmt], int]:
    """The statement that starts at a line, if one does; and where it ends."""
    indent = len(lines[start]) - len(lines[start].lstrip())
    for end in range(start + 1, min(start + LONGEST_STATEMENT, len(lines)) + 1):
        text = textwrap.dedent("\n".join(lines[start:end]))
        following = lines[end] if end < len(lines) else ""
        has_block = lines[start].rstrip().endswith(":")
        goes_on = following[: indent + 1].isspace() or following.lstrip().startswith(("except", "else:", "elif "))
        if (has_block and goes_on) or sum(map(text.count, "([{")) > sum(map(text.count, ")]}")):
            continue
        # `f(1) -> 2` shows a result.
        if (statements := parsed_code(text) or parsed_code(re.split(r" (?:-+>|=+>|→) ", text)[0])) is None:
            break
        is_failure = NOTED_FAILURE.search(text) or SHOWN_FAILURE.match(following.lstrip(" #"))
        return [] if is_failure else statements, end
    return [], start + 1


def statements_in(text: str) -> Iterator[tuple[ast.stmt, bool]]:
    """Each statement, and whether it stands at a prompt. Markup differs, so code is whatever parses as code."""
    lines, at = text.expandtabs(4).splitlines(), 0
    while at < len(lines):
        is_prompted = bool(PROMPT.match(lines[at]))
        if is_prompted:
            statements, at = prompted_code(lines, at)
        elif CODE_START.match(lines[at].lstrip()):
            statements, at = unprompted_code(lines, at)
        else:
            calls = [] if re.search("[Rr]aise|Error|[Ii]nvalid|fail", lines[at]) else INLINE_CALL.findall(lines[at])
            statements, at = [it for call in calls for it in parsed_code(call) or ()], at + 1
        yield from ((it, is_prompted) for it in statements)


def text_in(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(LONGEST_README)
    except OSError:
        return ""


def metadata_of(name: str, folder: str) -> str | None:
    """The description of the wheel that installed a package in a folder."""
    entry = re.compile(rf"^{re.escape(name)}(/|\.py,)", re.MULTILINE)
    wheels = sorted(glob.glob(os.path.join(glob.escape(folder), "*.dist-info")))
    for wheel in sorted(wheels, key=lambda it: name.lower() not in os.path.basename(it).lower()):
        if entry.search(text_in(os.path.join(wheel, "RECORD"))):
            return text_in(os.path.join(wheel, "METADATA"))
    return None


def readme_of(module: ModuleType) -> str:
    top = sys.modules.get(module.__name__.partition(".")[0], module)
    if not (path := getattr(top, "__file__", None) or next(iter(getattr(top, "__path__", ())), None)):
        return ""
    folder = os.path.dirname(path)
    root = os.path.dirname(folder) if os.path.basename(path) == "__init__.py" else folder
    if (metadata := metadata_of(top.__name__, root)) is not None:
        return metadata
    if is_installed(root) or root.startswith(os.path.dirname(os.__file__)):
        return ""
    texts = []
    for place in dict.fromkeys((folder, root, os.path.dirname(root))):
        names = sorted(glob.glob(os.path.join(glob.escape(place), "[Rr][Ee][Aa][Dd][Mm][Ee]*")))
        texts += [text_in(it) for it in names[:2]]
        if any(os.path.exists(os.path.join(place, it)) for it in ("pyproject.toml", "setup.py", ".git")):
            break
    return "\n\n".join(texts)
