"""Makes the test's own process a worker, while the program draws, shrinks and explains."""

from __future__ import annotations

import contextlib
import json
import operator
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from mumt.binary import find
from mumt.definition import Definition, Entries, is_no_verdict
from mumt.description import Listed, describe

# mumt gives up a slow batch sooner than this, and a single call later.
HANG_SECONDS = 10


class Abandoned(BaseException):
    """mumt no longer waits for this call, because it took too long."""


class Verdict(NamedTuple):
    status: str
    report: str
    # The smallest failing group, as the worker protocol has it. `None` if it cannot be run again.
    row: str | None
    time_ran_out: bool = False


@cache
def boot_module(code: bytes) -> Any:
    """The program's own `workers/python/boot.py`."""
    boot = ModuleType("mumt.boot")
    exec(compile(code, "<mumt boot>", "exec", dont_inherit=True), vars(boot))
    return boot


class Embedded:
    """The program's own Python worker, with one test as all that it can load."""

    def __init__(self, modules: Any, definition: Definition, entries: Entries) -> None:
        self.modules, self.entries = modules, entries
        self.worker = modules.load("workers.python.worker")
        self.test_module = sys.modules.get(definition.test.__module__) or ModuleType(definition.test.__module__)
        modules.load("workers.python.errors").listen_for_errors(self.let_through)

    def let_through(self, error: BaseException, _stage: str) -> None:
        if isinstance(error, Abandoned) or is_no_verdict(error):
            raise error

    def find(self, _file: str, symbol: str) -> tuple[ModuleType, Any]:
        return self.test_module, operator.attrgetter(symbol.partition(".mumt.alone.")[2])(self.entries)

    def prepare(self, request: dict[str, Any]) -> Any:
        return self.worker.load(request, self.find) if request["op"] == "load" else self.worker.prepare(request)

    def answer(self, request: dict[str, Any]) -> Any:
        if request["op"] != "cover":
            return self.worker.answer_request(request, self.prepare)
        # Watching what a call reaches would displace a debugger or coverage.py.
        code, reply = self.worker.answer_request({**request, "op": "call"})
        return (code, reply) if code == "J" else self.worker.as_json({"results": memoryview(reply).cast(code).tolist()})

    def arguments(self, row: str) -> dict[str, Any]:
        values = self.modules.load("workers.python.recipes").built(self.worker.parse_request(row.encode()))
        parameters = self.modules.load("workers.python.conversion").Parameters(self.entries.arguments)
        return dict(parameters.adapt(list(self.entries.params), {})(*values))


class Host:
    def __init__(self, definition: Definition, entries: Entries, name: str) -> None:
        self.definition, self.entries, self.name = definition, entries, name
        self.embedded: Embedded | None = None
        self.is_calling = self.has_hung = False
        self.called_at = 0.0

    def check(self, flags: list[str], interrupt: Callable[[], object]) -> Verdict:
        """Another thread calls `interrupt` to end a call that hangs."""
        ours, theirs = socket.socketpair()
        relay = [sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "relay.py"), str(theirs.fileno())]
        listed = Listed(self.name, self.definition, self.entries.params, self.entries.factories)
        with ours, theirs, tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
            # The calls run in this process, which is the test runner's.
            given.write(json.dumps({**describe([listed]), "interpreter": relay, "confine": False}).encode())
            given.seek(0)
            command = [find(), "host", *flags, "--", self.definition.file]
            with subprocess.Popen(
                command, stdin=given, stdout=output, stderr=subprocess.PIPE, pass_fds=[theirs.fileno()]
            ) as program:
                theirs.close()
                try:
                    while self.accept(ours, interrupt):
                        pass
                except BaseException:
                    program.kill()
                    raise
                errors = program.communicate()[1].decode(errors="replace").strip()
            if program.returncode:
                return Verdict("error", errors or f"mumt ended with code {program.returncode}", None)
            output.seek(0)
            reply = json.load(output)
        would_hang = self.has_hung and reply["status"] == "error"
        return Verdict(reply["status"], reply["text"], None if would_hang else reply["row"], reply["time_ran_out"])

    def arguments(self, row: str) -> dict[str, Any]:
        """A group's variables, built afresh."""
        assert self.embedded, "a row comes only from a check that started a worker"
        return self.embedded.arguments(row)

    def accept(self, channel: socket.socket, interrupt: Callable[[], object]) -> bool:
        """Serves one life of a worker. False once the program has ended."""
        header, pipes, _, _ = socket.recv_fds(channel, 4, 2)
        if not header:
            return False
        for pipe in pipes:
            os.set_inheritable(pipe, False)
        with open(pipes[0], "rb") as requests, open(pipes[1], "wb", buffering=0) as replies:
            [length] = struct.unpack("<I", header)
            code = b""
            while len(code) < length and (part := channel.recv(length - len(code))):
                code += part
            boot = boot_module(code)
            with contextlib.suppress(Abandoned, BrokenPipeError), self.watching(pipes[0], interrupt):
                for kind, payload in boot.frames_in(requests):
                    self.embedded = self.embedded or Embedded(boot.Modules(payload), self.definition, self.entries)
                    if kind == b"M":  # The worker's modules, which come first in each life.
                        continue
                    self.is_calling, self.called_at = True, time.monotonic()
                    try:
                        unsent = memoryview(self.embedded.worker.answer_frame(kind, payload, self.embedded.answer))
                    finally:
                        self.is_calling = False
                    while unsent:
                        unsent = unsent[replies.write(unsent) :]
        return True

    @contextlib.contextmanager
    def watching(self, requests: int, interrupt: Callable[[], object]) -> Iterator[None]:
        """mumt ends a worker that hangs by closing its pipes. Here only the call must end."""
        wake, waker = os.pipe()

        def watch() -> None:
            poller = select.poll()
            poller.register(requests, select.POLLHUP)
            poller.register(wake, select.POLLIN)
            if wake not in dict(poller.poll()) and self.is_calling:
                self.has_hung |= time.monotonic() - self.called_at > HANG_SECONDS
                interrupt()

        thread = threading.Thread(target=watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            os.write(waker, b".")
            thread.join()
            os.close(wake)
            os.close(waker)

    @contextlib.contextmanager
    def interruption(self) -> Iterator[Callable[[], object]]:
        """What ends a call in this thread. Only the main thread can be interrupted."""
        if threading.current_thread() is not threading.main_thread():
            yield lambda: None
            return

        def abandon(_signal: int, _frame: FrameType | None) -> None:
            if self.is_calling:
                raise Abandoned

        usual, thread = signal.signal(signal.SIGUSR1, abandon), threading.get_ident()
        try:
            yield lambda: signal.pthread_kill(thread, signal.SIGUSR1)
        finally:
            signal.signal(signal.SIGUSR1, usual)
