"""What a relation's body says to mumt: `assume` and `close`."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from numbers import Number
from typing import Any, NamedTuple


class FailedAssumption(BaseException):
    """It discards the group. It is no `Exception`, so that the test's own `except` lets it through."""


class Comparison(NamedTuple):
    """The numbers that one call of `close` compared, pair by pair."""

    lefts: list[float]
    rights: list[float]
    rel_tol: float
    abs_tol: float
    is_close: bool

    def allowed_gaps(self) -> list[float]:
        sizes = (max(abs(a), abs(b)) for a, b in zip(self.lefts, self.rights))
        return [max(self.rel_tol * size, self.abs_tol) if math.isfinite(size) else 0.0 for size in sizes]


class Observed:
    """What `close` saw in the group that is running."""

    was_apart = False
    # In the second look this answers in place of `close`.
    referee: Callable[[Comparison], bool] | None = None


def assume(condition: object) -> None:
    """Discard the group unless `condition` is true. A relation whose groups are all discarded fails as untested."""
    if not condition:
        raise FailedAssumption


def close(left: object, right: object, *, rel_tol: float = 1e-9, abs_tol: float = 0.0, allow_nan: bool = False) -> bool:
    """A spec's `left ~= right`: numbers within the tolerance, at any depth in lists, dicts, arrays and dataclasses.

    If an assertion of it fails and rounding accounts for the gap, the group is no violation.
    """
    if type(left) is float and type(right) is float and Observed.referee is None:
        if math.isclose(left, right, rel_tol=rel_tol, abs_tol=abs_tol):
            return True
    numbers = []
    for pair in leaves(left, right):
        if pair[0] is MISMATCH:
            return False
        if not (allow_nan and pair[0] != pair[0] and pair[1] != pair[1]):
            numbers.append(pair)
    try:
        lefts, rights = ([float(pair[side]) for pair in numbers] for side in (0, 1))
    except OverflowError:
        return all(abs(a - b) * 2**64 <= max(abs(a), abs(b)) * int(rel_tol * 2**64) for a, b in numbers)
    is_close = all(math.isclose(a, b, rel_tol=rel_tol, abs_tol=abs_tol) for a, b in zip(lefts, rights))
    if Observed.referee is not None:
        return Observed.referee(Comparison(lefts, rights, rel_tol, abs_tol, is_close))
    Observed.was_apart |= not is_close
    return is_close


MISMATCH = object()


def plain(value: Any) -> Any:
    if type(value) in (float, int, str, list):
        return value
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a data frame
        return {column: list(value[column]) for column in value.columns}
    if hasattr(value, "tolist"):
        return plain(listed) if type(listed := value.tolist()) is not type(value) else value
    if isinstance(value, complex):
        return [value.real, value.imag]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.compare}
    return value


def leaves(left: Any, right: Any) -> Iterator[tuple[Any, Any]]:
    """The numbers that stand in the same places, and `MISMATCH` where anything else differs."""
    if isinstance(left, complex) != isinstance(right, complex) and all(isinstance(it, Number) for it in (left, right)):
        left, right = complex(left), complex(right)
    left, right = plain(left), plain(right)
    if isinstance(left, (Number, Decimal)) and isinstance(right, (Number, Decimal)):
        yield left, right
    elif isinstance(left, Mapping) and isinstance(right, Mapping) and left.keys() == right.keys():
        for key in left:
            yield from leaves(left[key], right[key])
    elif is_list(left) and is_list(right) and len(left) == len(right):
        for pair in zip(left, right):
            yield from leaves(*pair)
    elif is_list(left) or is_list(right) or left != right:
        yield MISMATCH, MISMATCH


def is_list(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes))
