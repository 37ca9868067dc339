"""mumt's Python worker: reads requests and answers them. See docs/workers.md."""

import gc
import importlib
import json
import os
import struct
import sys
from collections.abc import Callable
from functools import reduce
from itertools import starmap
from types import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from batches import Target, as_json
    from errors import ON_ERROR, describe, package_paths
    from loading import LoadError, adapt, by_keyword, constants, find, has_plain_hints, import_root, with_array_columns
    from values import SCALAR_CLASSES, TUPLE_MARK, decode, encode_items, encode_view

CO_COROUTINE = 0x80


def encode_result(value: Any, depth: int) -> Any:
    """The encoder for results that may have objects."""
    if type(value) is tuple:
        return [TUPLE_MARK, *encode_items(value, depth, encode_result)]
    if type(value) is bytes or (type(value) is set and SCALAR_CLASSES.issuperset(map(type, value))):
        return encode_view(value, depth)
    return extension("object")(value, depth)


TARGETS: dict[int, Target] = {}


def load(request: dict[str, Any]) -> dict[str, Any]:
    KEPT_CODE.update((key, request[key]) for key in ("extension", "conversion") if request.get(key))
    module, function = find(request["container"], request["symbol"])
    params, fixed = request["params"], request["fixed"]
    if has_plain_hints(function):
        call = adapt(function, params, fixed)
    else:
        call = handler("convert", request["conversion"])(function, params, fixed)
    if request["arrays"]:
        importlib.import_module("numpy")
    if request["batch"] and "numpy" in sys.modules:
        call = with_array_columns(call)
    if request.get("frames"):
        call = extension("frames")(call, function, request)
    encoder = encode_result if request.get("objects") else None
    TARGETS[request["id"]] = Target(call, function, package_paths(module, function), request["rejects"], encoder)
    calling = {
        "is_class": isinstance(function, type),
        "is_property": params == ["self"] and not callable(reduce(getattr, request["symbol"].split("."), module)),
        "is_async": type(function) is FunctionType and bool(function.__code__.co_flags & CO_COROUTINE),
        "keywords": len(by_keyword(function, params, fixed)) if params else 0,
        "converts": not has_plain_hints(function) and HANDLERS["parameters"](function).converts,
    }
    return {**constants(module, function), "executable": sys.executable, **calling}


HANDLERS: dict[str, Callable[..., Any]] = {"load": load}
# What came with a load, by its key there, and is run only once a call needs it.
KEPT_CODE: dict[str, str] = {}


def handler(name: str, code: str) -> Callable[..., Any]:
    """What few runs need is sent along when one does, so that the others start sooner."""
    for part in code.split("\0") if name not in HANDLERS else ():
        exec(part, globals())
    return HANDLERS[name]


def extension(name: str) -> Callable[..., Any]:
    """A handler for objects, recipes or frames."""
    return HANDLERS.get(name) or handler(name, KEPT_CODE["extension"])


def answer_request(request: dict[str, Any]) -> Any:
    try:
        return handler(request["op"], request.get("code", ""))(request)
    except LoadError as error:
        return dict(zip(("error", "wanted", "known"), error.args))
    except BaseException as error:
        cause = describe(error)
        place = f" at {cause['place']}" if cause["place"] else ""
        reply: dict[str, Any] = {}
        reply["error"] = f"importing `{request['container']}` failed{place}: {cause['name']}: {cause['message']}"
        if isinstance(error, SyntaxError):
            reply["cause"] = "malformed"
        if isinstance(error, ImportError):
            reply["help"] = f"the interpreter is {sys.executable}; activate the right environment or set MUMT_PYTHON"
        for tell in ON_ERROR:
            tell(error, reply)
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


def answer_json(payload: bytes) -> tuple[str, bytes]:
    request = parse_request(payload)
    if request["op"] == "cover":
        return as_json(handler("cover", request.get("code", ""))(request))
    if request["op"] == "do" or request.get("recipes"):
        reply: tuple[str, bytes] = extension("recipes")(request)
        return reply
    if request["op"] != "call":
        return as_json(answer_request(request))
    target = TARGETS[request["id"]]
    return target.answer(starmap(target.call, request["rows"]), len(request["rows"]))


def answer_frame(kind: bytes, payload: bytes) -> tuple[str, bytes]:
    return {b"B": answer_columns, b"K": answer_pickle}.get(kind, answer_json)(payload)


def serve() -> None:
    # Copies are not inherited, so a process that the target starts cannot hold the pipes open.
    with open(os.dup(3), "rb") as requests, open(os.dup(4), "wb") as replies:
        os.close(3)
        os.close(4)
        sys.path.insert(0, import_root(os.getcwd()))
        sys.argv = ["mumt"]
        while header := requests.read(5):
            length, kind = struct.unpack("<Ic", header)
            code, payload = answer_frame(kind, requests.read(length))
            replies.write(struct.pack("<Ic", len(payload), code.encode()) + payload)
            replies.flush()


if __name__ == "__main__":  # A test that is a relation runs the worker as a module of its own process.
    serve()
