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
from types import CodeType, FrameType, ModuleType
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
def compiled(code: bytes) -> CodeType:
    return compile(code, "<mumt worker>", "exec", dont_inherit=True)


class Host:
    def __init__(self, definition: Definition, entries: Entries, name: str) -> None:
        self.definition, self.entries, self.name = definition, entries, name
        self.worker: Any = None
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
        entry = self.entries.arguments
        convert = self.worker.handler("convert", self.worker.KEPT_CODE["conversion"])
        values = self.worker.extension("build")(json.loads(row, object_hook=self.worker.decode))
        return dict(convert(entry, list(self.entries.params), {})(*values))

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
            self.worker = self.worker or self.embed(code)
            with contextlib.suppress(Abandoned, BrokenPipeError), self.watching(pipes[0], interrupt):
                while len(header := requests.read(5)) == 5:
                    length, kind = struct.unpack("<Ic", header)
                    if len(payload := requests.read(length)) < length:
                        break
                    self.is_calling, self.called_at = True, time.monotonic()
                    try:
                        tag, reply = self.worker.answer_frame(kind, payload)
                    finally:
                        self.is_calling = False
                    unsent = memoryview(struct.pack("<Ic", len(reply), tag.encode()) + reply)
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

    def embed(self, code: bytes) -> ModuleType:
        """The program's own Python worker, with this test as all that it can load."""
        worker: Any = ModuleType("mumt.worker")
        sys.modules[worker.__name__] = worker
        path, writes_no_bytecode = sys.path[:], sys.dont_write_bytecode
        exec(compiled(code), vars(worker))
        sys.path[:], sys.dont_write_bytecode = path, writes_no_bytecode
        module = sys.modules.get(self.definition.test.__module__) or ModuleType(self.definition.test.__module__)

        def find_entry(_file: str, symbol: str) -> tuple[ModuleType, Any]:
            return module, operator.attrgetter(symbol.partition(".mumt.alone.")[2])(self.entries)

        def let_through(error: BaseException, _reply: Any) -> None:
            if isinstance(error, Abandoned) or is_no_verdict(error):
                raise error

        def call_unwatched(request: dict[str, Any]) -> Any:
            """Watching what a call reaches would displace a debugger or coverage.py."""
            target, build = worker.TARGETS[request["id"]], worker.extension("build")
            results = map(lambda row: target.call(*build(row)), request["rows"])
            tag, reply = target.answer(results, len(request["rows"]))
            return json.loads(reply) if tag == "J" else {"results": memoryview(reply).cast(tag).tolist()}

        worker.find = find_entry
        worker.ON_ERROR.append(let_through)
        worker.HANDLERS["cover"] = call_unwatched
        embedded: ModuleType = worker
        return embedded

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
