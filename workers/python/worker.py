"""Answers each request. What few runs need is imported only when one does, so that the others start sooner."""

from __future__ import annotations

import gc
import importlib
import json
import os
import struct
import sys
from collections.abc import Callable, Iterator
from itertools import starmap

from .batches import as_json
from .copies import fork
from .errors import describe, tell_listeners
from .loading import LoadError, import_container, import_root, loaded_files
from .targets import TARGETS, load
from .values import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO


def prepare(request: dict[str, Any]) -> dict[str, Any]:
    """Any request that makes no calls."""
    op = request["op"]
    if op == "load":
        return load(request)
    if op == "import":
        import_container(request["container"])
        return {}
    if op == "files":
        return {"files": loaded_files()}
    if op == "confine":
        from .confinement import confine

        return confine(request, loading_code=prepare.__code__)
    if op == "foreground":
        from .foreground import foreground

        return foreground(request)
    if op == "signatures":
        from .reflection.signatures import signatures

        return signatures(request)
    from .variants import HANDLERS

    return HANDLERS[op](request)


def refusal(error: BaseException, container: str) -> dict[str, Any]:
    """The reply that says why code did not load."""
    if isinstance(error, LoadError):
        return dict(zip(("error", "wanted", "known"), error.args))
    cause = describe(error)
    place = f" at {cause['place']}" if cause["place"] else ""
    reply = {"error": f"importing `{container}` failed{place}: {cause['name']}: {cause['message']}"}
    if isinstance(error, SyntaxError):
        reply["cause"] = "malformed"
    if isinstance(error, ImportError):
        reply["help"] = f"the interpreter is {sys.executable}; activate the right environment or set MUMT_PYTHON"
    tell_listeners(error, "load")
    return reply


def answer_columns(payload: bytes) -> tuple[str, bytes]:
    number, count, width = struct.unpack_from("<III", payload)
    view = memoryview(payload)[len(payload) - 8 * count * width :]
    codes: Any = payload[12 : 12 + width].decode()
    columns = [view[8 * count * at : 8 * count * (at + 1)].cast(code).tolist() for at, code in enumerate(codes)]
    return TARGETS[number].answer(map(TARGETS[number].call, *columns), count)


def uncollected(parse: Callable[..., Any], payload: bytes, **options: Any) -> Any:
    """A request has no cycles, and looking for them would take a third of the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    request = parse(payload, **options)
    if was_collecting:
        gc.enable()
    return request


def parse_request(payload: bytes) -> Any:
    # Recipes are not decoded but built, so they alone need no hook.
    has_tags = b'{"$' in payload and payload.count(b'{"$') > payload.count(b'{"$do"')
    return uncollected(json.loads, payload, object_hook=decode if has_tags else None)


def answer_pickle(payload: bytes) -> tuple[str, bytes]:
    number, rows = uncollected(importlib.import_module("_pickle").loads, payload)
    return TARGETS[number].answer(starmap(TARGETS[number].call, rows), len(rows))


def answer_request(request: dict[str, Any], prepare: Callable[..., dict[str, Any]] = prepare) -> tuple[str, bytes]:
    if request["op"] == "cover":
        from .coverage import cover

        return as_json(cover(request))
    if request["op"] == "do" or request.get("recipes"):
        from .recipes import answer_recipes

        return answer_recipes(request)
    if request["op"] == "call":
        target = TARGETS[request["id"]]
        return target.answer(starmap(target.call, request["rows"]), len(request["rows"]))
    try:
        return as_json(prepare(request))
    except BaseException as error:
        return as_json(refusal(error, request["container"]))


def framed(code: str, reply: bytes) -> bytes:
    return struct.pack("<Ic", len(reply), code.encode()) + reply


def answer_frame(kind: bytes, payload: bytes, answer: Callable[[Any], tuple[str, bytes]] = answer_request) -> bytes:
    """The whole frame of the reply. `answer` is for a request in JSON."""
    if kind == b"J":
        code, reply = answer(parse_request(payload))
    else:
        code, reply = answer_columns(payload) if kind == b"B" else answer_pickle(payload)
    return framed(code, reply)


def answer_fork(payload: bytes, replies: BinaryIO) -> tuple[int, int] | None:
    from .confinement import become_worker

    def reply(fields: dict[str, Any]) -> None:
        replies.write(framed(*as_json(fields)))
        replies.flush()

    tracer = sys.gettrace()
    sys.settrace(None)
    if pipes := fork(int(payload), reply):
        become_worker()
    sys.settrace(tracer)
    return pipes


def serve(frames: Iterator[tuple[bytes, bytes]], replies: BinaryIO) -> tuple[int, int] | None:
    """Answers until mumt closes the pipe. A copy returns at once, with the pipes that it is to serve."""
    for kind, payload in frames:
        if kind != b"F":
            replies.write(answer_frame(kind, payload))
            replies.flush()
        elif pipes := answer_fork(payload, replies):
            return pipes
    return None


def set_up() -> None:
    sys.path.insert(0, import_root(os.getcwd()))
    sys.argv = ["mumt"]
    if trees := os.environ.get("MUMT_MIRROR"):
        from .mirror import Mirror

        sys.meta_path.insert(0, Mirror(*json.loads(trees)))
