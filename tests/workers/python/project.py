"""A temporary project, and requests to a worker that runs in the test's own process."""

from __future__ import annotations

import json
import os
import struct
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any

from workers.python.worker import answer_frame


def load_request(container: str, symbol: str, params: list[str] | None, **more: Any) -> dict[str, Any]:
    usual = {"op": "load", "id": 0, "fixed": {}, "rejects": [], "arrays": False, "batch": False, "objects": True}
    return {**usual, "container": container, "symbol": symbol, "params": params, **more}


def read_reply(frame: bytes) -> Any:
    length, kind = struct.unpack_from("<Ic", frame)
    assert length == len(frame) - 5
    return json.loads(frame[5:]) if kind == b"J" else {"results": memoryview(frame[5:]).cast(kind.decode()).tolist()}


def as_payload(request: dict[str, Any]) -> bytes:
    return json.dumps(request, separators=(",", ":")).encode()


def ask(request: dict[str, Any]) -> Any:
    return read_reply(answer_frame(b"J", as_payload(request)))


def call(*rows: list[Any]) -> Any:
    return ask({"op": "call", "id": 0, "rows": rows})


def recipe(step: str, name: Any, *args: Any) -> dict[str, Any]:
    return {"$do": [step, name, list(args)]}


class Project(unittest.TestCase):
    """Each test runs in an empty folder, and leaves none of its modules behind."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.folder = Path(folder.name).resolve()
        self.addCleanup(folder.cleanup)
        self.addCleanup(self.restore, os.getcwd(), sys.path[:])
        os.chdir(self.folder)

    def restore(self, folder: str, path: list[str]) -> None:
        os.chdir(folder)
        sys.path[:] = path
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__file__", "")).startswith(str(self.folder)):
                del sys.modules[name]

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def load(self, text: str, symbol: str, params: list[str] | None, **more: Any) -> Any:
        self.write("subject.py", text)
        return ask(load_request("subject.py", symbol, params, **more))
