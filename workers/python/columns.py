"""Builds the data frames that a call is given, with the column types of their domains."""

from __future__ import annotations

import importlib
import sys
import typing
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial
from types import ModuleType
from typing import Any

from mumt.hints import body_of, frame_class, imports_in, parameter_hints
from mumt.state import table_parts

from .loading import parameters_of
from .values import package_of

# A type of `src/domain/columns.rs`: its `kind`, and what that kind needs.
ColumnType = dict[str, Any]

# By a function's id, the columns of each frame that it takes.
DECLARED_COLUMNS: dict[int, list[dict[str, ColumnType]]] = {}

# For each kind, its dtype, and the one that can also hold a missing value.
PANDAS_DTYPES: dict[str, tuple[Any, Any]] = {
    "bool": ("bool", "boolean"),
    "int": ("int64", "Int64"),
    "float": ("float64", "float64"),
    "text": (str, str),
    "date": ("datetime64[us]", "datetime64[us]"),
    "datetime": ("datetime64[us]", "datetime64[us]"),
    "duration": ("timedelta64[us]", "timedelta64[us]"),
}

CELL_CLASSES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int,),
    "float": (float, int),
    "decimal": (Decimal,),
    "text": (str,),
    "bytes": (bytes,),
    "date": (date,),
    "datetime": (datetime,),
    "duration": (timedelta,),
    "list": (list,),
    "record": (dict,),
}


def pandas_column(cells: list[Any], cell_type: ColumnType) -> Any:
    pandas = sys.modules["pandas"]
    if zone := cell_type.get("zone"):
        return pandas.Series(cells, dtype=pandas.DatetimeTZDtype("us", "UTC")).dt.tz_convert(zone)
    dtypes = PANDAS_DTYPES.get(cell_type["kind"], (object, object))
    return pandas.Series(cells, dtype=dtypes[cell_type["is_optional"]])


def polars_dtype(cell_type: ColumnType) -> Any:
    polars, kind = sys.modules["polars"], cell_type["kind"]
    if kind == "decimal":
        return polars.Decimal(38, cell_type["places"])
    if kind == "datetime":
        return polars.Datetime("us", cell_type["zone"])
    if kind == "list":
        item = polars_dtype(cell_type["item"])
        return polars.Object if item == polars.Object else polars.List(item)
    if kind == "record":
        fields = {name: polars_dtype(field) for name, field in cell_type["fields"].items()}
        return polars.Object if polars.Object in fields.values() else polars.Struct(fields)
    plain = {
        "bool": polars.Boolean,
        "int": polars.Int64,
        "float": polars.Float64,
        "text": polars.String,
        "bytes": polars.Binary,
        "date": polars.Date,
        "duration": polars.Duration("us"),
    }
    return plain.get(kind, polars.Object)


def polars_cell(cell: Any, cell_type: ColumnType) -> Any:
    """polars converts neither an int to a float, nor the datetimes of several zones to one."""
    kind = cell_type["kind"] if cell is not None else "missing"
    if kind == "list":
        return [polars_cell(item, cell_type["item"]) for item in cell]
    if kind == "record":
        return {name: polars_cell(cell.get(name), field) for name, field in cell_type["fields"].items()}
    if kind == "datetime" and cell_type["zone"]:
        return cell.astimezone(timezone.utc)
    return float(cell) if kind == "float" else cell


def fits_column(cell: Any, cell_type: ColumnType) -> bool:
    """Whether a column of this type would keep the cell as it is."""
    kind = cell_type["kind"]
    if cell is None:
        return bool(cell_type["is_optional"])
    if kind != "any" and type(cell) not in CELL_CLASSES.get(kind, ()):
        return False
    if kind == "list":
        return all(fits_column(item, cell_type["item"]) for item in cell)
    if kind == "record":
        fields = cell_type["fields"]
        return cell.keys() <= fields.keys() and fit_columns([cell], fields)
    if kind == "decimal":
        return bool(cell == round(cell, cell_type["places"]))
    return kind != "datetime" or (cell.tzinfo is None) == (cell_type["zone"] is None)


def fit_columns(rows: list[dict[str, Any]], columns: dict[str, ColumnType]) -> bool:
    return all(fits_column(row.get(name), column) for name, column in columns.items() for row in rows)


def are_rows(value: Any) -> bool:
    return type(value) is list and all(type(row) is dict for row in value)


def names_in_rows(rows: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def as_frame(kind: Any, columns: dict[str, ColumnType] | None, rows: Any) -> Any:
    """A list of records as a frame of this class. Anything else is left as it is."""
    library = package_of(kind)
    if library == "polars" and kind is sys.modules[library].LazyFrame and type(rows) is sys.modules[library].DataFrame:
        return rows.lazy()  # It was collected when it was a result.
    if not are_rows(rows):
        return rows
    cells = {name: [row.get(name) for row in rows] for name in columns or names_in_rows(rows)}
    if library == "pandas":
        typed = {name: pandas_column(cells[name], column) for name, column in (columns or {}).items()}
        return kind(typed or cells)
    if not columns:
        return kind(cells, strict=False)
    typed = {name: [polars_cell(cell, column) for cell in cells[name]] for name, column in columns.items()}
    return kind(typed, schema={name: polars_dtype(column) for name, column in columns.items()})


def as_given(function: int, rows: Any, like: Any) -> Any:
    """The frame that a call of this function would get for these rows, or `None` if it takes no such frame."""
    names = set(names_in_rows(rows) if rows else like.columns)
    declared = DECLARED_COLUMNS.get(function, ())
    columns = next((known for known in declared if known.keys() == names and fit_columns(rows, known)), None)
    return None if columns is None else as_frame(library_of(like).DataFrame, columns, rows)


def as_written(rows: Any, like: Any) -> Any:
    """Rows that no domain describes have no column types and no order of columns, so they take those of `like`."""
    library = library_of(like)
    if not rows or set(names_in_rows(rows)) != set(like.columns):
        return as_frame(library.DataFrame, None, rows) if rows else like.head(0)
    frame = as_frame(library.DataFrame, None, rows)[list(like.columns)]
    try:
        typed = frame.astype(like.dtypes) if library.__name__ == "pandas" else frame.cast(like.schema)
    except Exception:
        return frame
    return typed if table_parts(typed, False)["columns"] == table_parts(frame, False)["columns"] else frame


def library_of(frame: Any) -> Any:
    return sys.modules["pandas" if hasattr(type(frame), "iloc") else "polars"]


def usual_frame_class(function: Any) -> Any:
    """That of pandas, unless the function's module imports only polars."""
    module = sys.modules.get(getattr(function, "__module__", ""), sys)
    used = {value.__name__ if isinstance(value, ModuleType) else package_of(value) for value in vars(module).values()}
    for node in imports_in(module).values():  # An import may stand inside a function.
        names = [getattr(node, "module", None) or alias.name for alias in getattr(node, "names", ())]
        used.update(name.partition(".")[0] for name in names)
    return importlib.import_module("polars" if "polars" in used and "pandas" not in used else "pandas").DataFrame


def hinted_frame_class(hint: Any) -> Any:
    """The class of frame that a hint names, at any depth: `list[pl.DataFrame]`."""
    return frame_class(hint) or next(filter(None, map(hinted_frame_class, typing.get_args(hint))), None)


def frame_builder(layout: dict[str, Any] | None, kind: Any, declared: list[Any]) -> Callable[[Any], Any]:
    """What turns an argument's rows into frames, wherever `layout` has them."""
    if layout is None:
        return lambda arg: arg
    [(form, content)] = layout.items()
    if form == "columns":
        declared.append(content)
        return partial(as_frame, kind, content)
    if form == "each":
        parts: dict[Any, Callable[[Any], Any]] = {}
        other = frame_builder(content, kind, declared)
    else:
        parts, other = {key: frame_builder(part, kind, declared) for key, part in content}, lambda arg: arg

    def build(arg: Any) -> Any:
        if type(arg) is dict:
            return {key: parts.get(key, other)(item) for key, item in arg.items()}
        return [parts.get(at, other)(item) for at, item in enumerate(arg)] if type(arg) is list else arg

    return build


def with_frames(call: Callable[..., Any], function: Any, request: dict[str, Any]) -> Callable[..., Any]:
    hints, own = parameter_hints(function), list(parameters_of(function))

    def builder(at: int, layout: dict[str, Any] | None) -> Callable[[Any], Any]:
        name = request["params"][at]
        hint = hints.get(own[at] if name not in own and at < len(own) else name)
        kind = layout and (hinted_frame_class(hint) or usual_frame_class(body_of(function)))
        declared = DECLARED_COLUMNS.setdefault(request["id"], [])
        return frame_builder({"each": layout} if layout and request["batch"] else layout, kind, declared)

    builders = [builder(at, layout) for at, layout in enumerate(request["frames"])]
    return lambda *args: call(*[build(arg) for build, arg in zip(builders, args)])
