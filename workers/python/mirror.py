"""Makes an old version import its own copy of each of the project's files, wherever an install points."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from typing import Any


class Mirror:
    """An editable install names the working tree, through a `.pth` file or a finder of its own."""

    def __init__(self, here: str, there: str) -> None:
        self.here, self.there = os.path.join(here, ""), there

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        found = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        file = os.path.realpath(found.origin) if found and found.origin and found.has_location else ""
        old = os.path.join(self.there, file.removeprefix(self.here))
        if not (file.startswith(self.here) and file.endswith(".py") and os.path.isfile(old)):
            return found
        return found if os.path.samefile(old, file) else spec_from_file_location(name, old)
