"""Data frames of pandas and polars, as arguments and as results. It runs inside the Python worker."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hints import body_of, frame_class, imports_in, parameter_hints
    from loading import read_signature
    from objects import LONGEST_TEXT, StateReader, bounded_view, per_class
    from values import encode, encode_fields, package_of
    from worker import HANDLERS, handler

# The ids of the functions that take a `frame`.
FRAME_TAKERS: set[int] = set()


@per_class
def is_table(kind: type) -> bool:
    return any(it.__name__ in ("DataFrame", "Series") and package_of(it) in ("pandas", "polars") for it in kind.__mro__)


def is_missing(cell: Any) -> bool:
    return type(cell).__name__ in ("NAType", "NaTType") or (isinstance(cell, float) and cell != cell)


def table_parts(table: Any) -> dict[str, Any]:
    """The columns of a frame or the values of a series, and the labels of its rows."""

    def cells(series: Any) -> list[Any]:
        return [None if is_missing(it) else it for it in series.to_list()]

    is_pandas = hasattr(type(table), "iloc")
    parts: dict[str, Any] = {}
    if hasattr(type(table), "columns"):
        series = table.items() if is_pandas else zip(table.columns, table.get_columns())
        columns = [(name, cells(it)) for name, it in series]
        parts["columns"] = dict(columns) if len(dict(columns)) == len(columns) else columns
    else:
        parts["values"] = cells(table)
    # Specs that were written before `frame` never compared the numbers of rows.
    if is_pandas and (FRAME_TAKERS or table.index.name is not None or table.index.dtype.kind not in "iu"):
        labels = cells(table.index)
        is_nested = table.index.nlevels > 1
        parts["index"] = [[None if is_missing(it) else it for it in row] for row in labels] if is_nested else labels
    return parts


def table_state(table: Any, depth: int) -> Any:
    return encode_fields(table_parts(table), depth, StateReader().read)


def describe_table(table: Any, depth: int) -> dict[str, Any]:
    parts = table_parts(table)
    # The library's own text takes milliseconds, and many lines.
    index = f", index={parts['index']}" if "index" in parts else ""
    text = f"{type(table).__name__}({parts.get('columns', parts.get('values'))}{index})"
    is_polars_series = "values" in parts and not hasattr(type(table), "iloc")
    return {
        "class": type(table).__name__,
        "view": encode(table.to_list() if is_polars_series else table, depth, bounded_view),
        "state": encode_fields(parts, depth + 2, StateReader().read),
        "text": encode(text[:LONGEST_TEXT])[:LONGEST_TEXT],
        "is_table": True,
    }


def as_frame(kind: Any, columns: list[str] | None, rows: Any) -> Any:
    """A list of records as a frame of this class. Anything else is left as it is."""
    if kind.__name__ == "LazyFrame" and is_table(type(rows)) and hasattr(type(rows), "lazy"):
        return rows.lazy()  # It was collected when it was a result.
    if type(rows) is not list or not all(type(row) is dict for row in rows):
        return rows
    names = columns or list(dict.fromkeys(name for row in rows for name in row))
    if package_of(kind) == "pandas":
        return kind(rows, columns=names)
    return kind({name: [row.get(name) for row in rows] for name in names}, strict=False)


def usual_frame_class(function: Any) -> Any:
    """That of pandas, unless the function's module imports only polars."""
    module = sys.modules.get(getattr(function, "__module__", ""), sys)
    used = {it.__name__ if isinstance(it, ModuleType) else package_of(it) for it in vars(module).values()}
    for node in imports_in(module).values():  # An import may stand inside a function.
        names = [getattr(node, "module", None) or it.name for it in getattr(node, "names", ())]
        used.update(name.partition(".")[0] for name in names)
    return importlib.import_module("polars" if "polars" in used and "pandas" not in used else "pandas").DataFrame


def with_frames(call: Callable[..., Any], function: Any, request: dict[str, Any]) -> Callable[..., Any]:
    handler("convert", request["conversion"])  # It brings the code that reads hints.
    hints = parameter_hints(function)
    try:
        own = list(read_signature(function).parameters)
    except (TypeError, ValueError):
        own = []

    def builder(at: int, columns: list[str] | None) -> Callable[[Any], Any]:
        if columns is None:
            return lambda arg: arg
        name = request["params"][at]
        hint = hints.get(own[at] if name not in own and at < len(own) else name)
        build = partial(as_frame, frame_class(hint) or usual_frame_class(body_of(function)), columns)
        return (lambda column: list(map(build, column))) if request["batch"] else build

    builders = [builder(at, columns) for at, columns in enumerate(request["frames"])]
    if any(columns is not None for columns in request["frames"]):
        FRAME_TAKERS.add(request["id"])
    return lambda *args: call(*[build(arg) for build, arg in zip(builders, args)])


HANDLERS.update(frame=as_frame, frames=with_frames)
