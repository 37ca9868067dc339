"""Starts the worker. `python -c` runs this text, and the first frame brings the text of the other modules.

They are imported by an `__import__` of their own. So they are in neither `sys.modules` nor `sys.path`: they cannot
hide a module of the user's, and none can hide them.
"""

from __future__ import annotations

import sys

if __name__ == "__main__":
    # The user's folder joins the path only after the worker's imports, so that no file there can hide them.
    sys.path[:] = [entry for entry in sys.path if entry]
    sys.dont_write_bytecode = True

import builtins
import os
import struct
from collections.abc import Iterator
from functools import cache
from types import CodeType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:  # Importing typing would slow every start.
    from typing import Any, BinaryIO


@cache  # A test runner that hosts the worker loads it afresh for each test.
def compiled(name: str, source: str) -> CodeType:
    return compile(source, f"<mumt {name}>", "exec", dont_inherit=True)


class Modules:
    """The worker's modules. Each is compiled and run when it is first imported."""

    def __init__(self, payload: bytes) -> None:
        parts = payload.decode().split("\0")
        names = (path.removeprefix("python/").removesuffix(".py").replace("/", ".") for path in parts[::2])
        self.sources = dict(zip(names, parts[1::2]))
        self.loaded: dict[str, ModuleType] = {}
        self.first_path = sys.path[:]
        self.builtins = {**vars(builtins), "__import__": self.import_module}

    def load(self, name: str) -> Any:
        if name not in self.loaded:
            module = ModuleType(name)
            vars(module).update(__builtins__=self.builtins, __package__=name.rpartition(".")[0])
            exec(compiled(name, self.sources[name]), vars(module))
            self.loaded[name] = module
        return self.loaded[name]

    def import_module(self, name: str, scope: Any = None, _locals: Any = None, names: Any = (), level: int = 0) -> Any:
        if level:
            name = f"{scope['__name__'].rsplit('.', level)[0]}.{name}"
        if name in self.sources:
            return self.load(name)
        if name in sys.modules:
            return __import__(name, fromlist=names)
        # By now the path starts with the user's folders, where there may be a `numbers.py` or a `token.py`.
        users_path = sys.path[:]
        sys.path[:0] = self.first_path
        try:
            return __import__(name, fromlist=names)
        finally:
            sys.path[:] = users_path


def frames_in(requests: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """The kind and the payload of each frame, until mumt closes the pipe."""
    while len(header := requests.read(5)) == 5:
        length, kind = struct.unpack("<Ic", header)
        if len(payload := requests.read(length)) < length:
            return
        yield kind, payload


if __name__ == "__main__":
    # Copies are not inherited, so a process that the target starts cannot hold the pipes open.
    with open(os.dup(3), "rb") as requests, open(os.dup(4), "wb") as replies:
        os.closerange(3, 5)
        frames = frames_in(requests)
        worker = Modules(next(frames)[1]).load("workers.python.worker")
        worker.set_up()
        pipes = worker.serve(frames, replies)
    if pipes:
        with open(pipes[0], "rb") as requests, open(pipes[1], "wb") as replies:
            worker.serve(frames_in(requests), replies)
