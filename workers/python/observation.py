"""What a caller sees besides a result: changed arguments, output, warnings, types and the module's tables."""

from __future__ import annotations

import io
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from copy import copy
from itertools import groupby, islice
from typing import Any

from .batches import Target

MOST_ITEMS = 200
DEEPEST = 4
MUTABLE = (dict, list, set)
# Their values pass for plain numbers or text in a result, but not to a caller.
TELLING_MODULES = ("datetime", "decimal", "fractions")
BASES: tuple[type, ...] = (bool, int, float, list, tuple, defaultdict, Counter, Iterator)
FIRST_CONTENTS: dict[Target, dict[str, Any]] = {}


def types_in(value: Any, depth: int = 0) -> list[str]:
    """Those that comparing results does not tell apart, in their order. An iterator is used up."""
    kind = type(value)
    if kind.__module__ in TELLING_MODULES:
        zone = getattr(value, "tzinfo", None)
        return [kind.__name__, *([str(getattr(zone, "key", None) or value.tzname())] if zone else [])]
    if hasattr(kind, "__await__"):
        return ["awaitable"]
    names = [base.__name__.lower() for base in BASES if isinstance(value, base)][:1]
    if depth >= DEEPEST or not isinstance(value, (list, tuple, set, frozenset, dict, Iterator)):
        return names
    inner = []
    # An iterator's error is told by the plain call.
    with suppress(Exception):
        for item in islice(value.values() if isinstance(value, dict) else value, MOST_ITEMS):
            inner += types_in(item, depth + 1)
    is_unordered = isinstance(value, (set, frozenset, dict))
    return names + (sorted(set(inner)) if is_unordered else [name for name, _ in groupby(inner)])


def sharing_in(result: Any, held: list[Any]) -> list[str]:
    """How a change to the result would reach further than it seems to."""
    if type(result) not in MUTABLE:
        return []
    items = islice(result.values() if isinstance(result, dict) else result, MOST_ITEMS)
    parts = [id(item) for item in items if type(item) in MUTABLE]
    marks = {"not a copy": any(result is other for other in held), "one item twice": len(set(parts)) < len(parts)}
    return [mark for mark, is_so in marks.items() if is_so]


def is_given_again(result: Any, target: Target, operands: tuple[Any, ...]) -> bool:
    """If so, a caller that changes it changes what others get."""
    with suppress(Exception, SystemExit), warnings.catch_warnings(record=True):
        return target.call_converted(*operands) is result
    return False


def codes_of(error: BaseException) -> dict[str, Any]:
    """The fields by which callers tell errors apart. A message is none."""
    fields = {"code": error.code} if isinstance(error, SystemExit) else vars(error)
    return {
        name: value
        for name, value in sorted(fields.items())
        if name[0] != "_" and (isinstance(value, int) or (isinstance(value, str) and value.isidentifier()))
    }


def tables_of(function: Any) -> dict[str, Any]:
    """The small public collections of a function's module."""
    module = sys.modules.get(getattr(function, "__module__", None) or "")
    return {
        name: value
        for name, value in getattr(module, "__dict__", {}).items()
        if type(value) in MUTABLE and name[0] != "_" and len(value) <= MOST_ITEMS
    }


def change_of(before: Any, after: Any) -> Any:
    """What a call made of a table; `None` if it left it alone."""
    if isinstance(after, Mapping):
        changed = {key: value for key, value in after.items() if key not in before or before[key] is not value}
        return {**changed, **dict.fromkeys(before.keys() - after.keys())} or None
    is_same = len(before) == len(after) and all(old is new for old, new in zip(before, after))
    return None if is_same else copy(after)


def refill(table: Any, content: Any) -> None:
    if change_of(content, table) is not None:
        table.clear()
        (table.extend if isinstance(table, list) else table.update)(content)


def observe(target: Target, args: list[Any], places: list[int], settle: Callable[[Any], Any]) -> list[Any]:
    """The arguments at `places`, and then the effects. The call gets the module's tables as the first one did."""
    operands, output = target.convert(*args), io.StringIO()
    tables = tables_of(target.function)
    current = {name: copy(table) for name, table in tables.items()}
    first = FIRST_CONTENTS.setdefault(target, current)
    tables = {name: table for name, table in tables.items() if name in first}
    for name, table in tables.items():
        refill(table, first[name])
    result, types = None, []
    try:
        with redirect_stdout(output), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result = target.call_converted(*operands)
            types = types_in(result) + sharing_in(result, [*operands, *tables.values()])
            with suppress(Exception):
                settle(result)
    except (Exception, SystemExit) as error:
        return [*[None] * (len(places) + 3), codes_of(error), None]
    finally:
        changes = {name: change_of(first[name], table) for name, table in tables.items()}
        changes = {name: change for name, change in changes.items() if change is not None}
        if type(result) in MUTABLE and not places and is_given_again(result, target, operands):
            types.append("shared with later calls")
        for name, table in tables.items():
            refill(table, current[name])
    warned = sorted({warning.category.__name__ for warning in caught} - {"ResourceWarning"})
    return [*(operands[at] for at in places), output.getvalue(), warned, types, None, changes]
