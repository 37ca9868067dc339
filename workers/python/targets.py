"""The `load` request, and the functions that it has loaded."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from functools import reduce
from types import FunctionType, ModuleType

from .batches import Target
from .errors import package_paths
from .loading import adapt, by_keyword, constants, find, has_plain_hints, with_array_columns
from .values import SCALAR_CLASSES, TUPLE_MARK, encode_items, encode_view

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CO_COROUTINE = 0x80
TARGETS: dict[int, Target] = {}


def encode_result(value: Any, depth: int) -> Any:
    """The encoder for results that may have objects."""
    if type(value) is tuple:
        return [TUPLE_MARK, *encode_items(value, depth, encode_result)]
    if type(value) is bytes or (type(value) is set and SCALAR_CLASSES.issuperset(map(type, value))):
        return encode_view(value, depth)
    from .objects import describe_result

    return describe_result(value, depth)


def load(request: dict[str, Any], find: Callable[[str, str], tuple[ModuleType, Any]] = find) -> dict[str, Any]:
    module, function = find(request["container"], request["symbol"])
    params, fixed = request["params"], request["fixed"]
    if has_plain_hints(function):
        call, converts = adapt(function, params, fixed), False
    else:
        from .conversion import Parameters

        parameters = Parameters(function)
        call, converts = parameters.adapt(params, fixed), parameters.converts
    if request["arrays"]:
        importlib.import_module("numpy")
    if request["batch"] and "numpy" in sys.modules:
        call = with_array_columns(call)
    if request.get("frames"):
        from .columns import with_frames

        call = with_frames(call, function, request)
    encoder = encode_result if request.get("objects") else None
    TARGETS[request["id"]] = Target(call, function, package_paths(module, function), request["rejects"], encoder)
    return {
        **constants(module, function),
        "executable": sys.executable,
        "is_class": isinstance(function, type),
        "is_property": params == ["self"] and not callable(reduce(getattr, request["symbol"].split("."), module)),
        "is_async": type(function) is FunctionType and bool(function.__code__.co_flags & CO_COROUTINE),
        "keywords": len(by_keyword(function, params, fixed)) if params else 0,
        "converts": converts,
    }
