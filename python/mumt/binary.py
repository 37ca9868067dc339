"""Where the wheel put the program."""

import os
from functools import cache


@cache
def find() -> str:
    if chosen := os.environ.get("MUMT_BINARY"):
        return os.path.abspath(chosen)
    from importlib.metadata import files  # It is slow to import, and workers never need it.

    for file in files("mumt") or []:
        if file.name == "mumt":
            return str(file.locate())
    raise FileNotFoundError("the mumt package has no program: install it from its wheel")
