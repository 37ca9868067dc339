"""The `load` request, and the functions that it has loaded."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from functools import reduce
from types import FunctionType, ModuleType

from .batches import Target
from .errors import package_paths
from .loading import adapt, by_keyword, constants, find, has_plain_hints, with_array_columns, with_omissions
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
    converters: list[Callable[..., tuple[Any, ...]]] = []
    converts = False
    if not has_plain_hints(function):
        from .conversion import Parameters

        parameters = Parameters(function)
        fixed, converts = parameters.build_named(fixed), parameters.converts
        converters += [parameters.converter(params)] if converts else []
    call = adapt(function, params, fixed)
    if request.get("optional"):
        call = with_omissions(call, function, params, fixed)
    if request["arrays"]:
        importlib.import_module("numpy")
    if request["batch"] and "numpy" in sys.modules:
        converters.insert(0, with_array_columns(lambda *args: args))
    if request.get("frames"):
        from .columns import with_frames

        converters.insert(0, with_frames(lambda *args: args, function, request))

    def convert(*args: Any) -> tuple[Any, ...]:
        for converter in converters:
            args = converter(*args)
        return args

    encoder = encode_result if request.get("objects") else None
    whole = (lambda *args: call(*convert(*args))) if converters else call
    target = TARGETS[request["id"]] = Target(
        whole, function, package_paths(module, function), request["rejects"], encoder
    )
    target.convert, target.call_converted = convert, call
    return {
        **constants(module, function),
        "executable": sys.executable,
        "is_class": isinstance(function, type),
        "is_property": params == ["self"] and not callable(reduce(getattr, request["symbol"].split("."), module)),
        "is_async": type(function) is FunctionType and bool(function.__code__.co_flags & CO_COROUTINE),
        "keywords": len(by_keyword(function, params, fixed)) if params else 0,
        "converts": converts,
    }
