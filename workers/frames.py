"""Data frames of pandas and polars, as results. It runs inside the Python worker."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from objects import LONGEST_TEXT, StateReader, bounded_view, per_class
    from values import encode, encode_fields, package_of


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
    if is_pandas:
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
