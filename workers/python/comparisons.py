"""The comparisons that the states of objects cannot settle."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from typing import Any

from mumt.equality import Comparison, own_answer
from mumt.state import LAYOUTS

from .errors import Lacks
from .objects import IS_OBJECT
from .targets import TARGETS


def do_compare(_name: str, args: list[Any]) -> dict[str, Any]:
    left, right, is_approximate = args
    comparison = Comparison(is_approximate)
    if not comparison.are_alike(left, right):
        return {}
    return {"numbers": [[pair[side] for pair in comparison.numbers] for side in (0, 1)], "unread": comparison.unread}


def is_something(value: Any) -> bool:
    if IS_OBJECT[type(value)] and not LAYOUTS[type(value)].is_table:
        return True
    return len(value) > 0 if isinstance(value, Sized) else value is not None and not isinstance(value, Iterable)


def do_same(_name: str, args: list[Any]) -> bool:
    left, right = args
    if type(left) is type(right) and IS_OBJECT[type(left)] and (answer := own_answer(left, right)) is not None:
        return answer and is_something(left)
    comparison = Comparison(is_approximate=False)
    if not (is_something(left) and comparison.are_alike(left, right)) or comparison.unread:
        return False
    return all(a == b for a, b, _ in comparison.numbers)


def do_classes(_name: str, args: list[Any]) -> list[int] | str:
    """For each item the place of the first that equals it; or what could not be read."""
    items, places = args[0], []
    firsts: list[int] = []
    for at, item in enumerate(items):
        for first in firsts:
            comparison = Comparison(is_approximate=False)
            if comparison.are_alike(items[first], item) and not comparison.gap():
                if comparison.unread:
                    return comparison.unread
                break
        else:
            firsts.append(first := at)
        places.append(first)
    return places


def do_given(function: int, args: list[Any]) -> Any:
    from .columns import are_rows, as_given, as_written
    from .conversion import Parameters

    plain, like, is_last = args
    if LAYOUTS[type(like)].is_table and hasattr(type(like), "columns") and are_rows(plain):
        frame = as_given(function, plain, like)
        if frame is not None or is_last:
            return as_written(plain, like) if frame is None else frame
    shape = Parameters(TARGETS[function].function).shape_building(type(like))
    if shape is None or not shape.fits(plain):
        raise Lacks("TypeError", f"no parameter makes a {type(like).__name__} of it")
    return shape.build(plain)
