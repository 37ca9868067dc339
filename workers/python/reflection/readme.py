"""Finds the README of a package."""

from __future__ import annotations

import glob
import os
import re
import sys
from types import ModuleType

from ..errors import is_installed

LONGEST_README = 200_000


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
    for wheel in sorted(wheels, key=lambda path: name.lower() not in os.path.basename(path).lower()):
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
        texts += [text_in(name) for name in names[:2]]
        if any(os.path.exists(os.path.join(place, mark)) for mark in ("pyproject.toml", "setup.py", ".git")):
            break
    return "\n\n".join(texts)
