"""What a relation's body says to mumt: `assume` and `close`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from mumt import equality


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
    """A spec's `left ~= right`: equal, but for numbers within the tolerance, at any depth in collections and objects.

    If an assertion of it fails and rounding accounts for the gap, the group is no violation. It raises `TypeError` if
    it finds no difference, and could not read all of an object's state.
    """
    if type(left) is float and type(right) is float and Observed.referee is None:
        if math.isclose(left, right, rel_tol=rel_tol, abs_tol=abs_tol):
            return True
    walk = equality.Comparison(is_approximate=True)
    if not equality.compared(left, right, walk):
        return False
    inexact = []
    for pair in walk.numbers:
        if equality.needs_exact_test(pair):
            if not equality.are_close(pair, rel_tol, abs_tol):
                return False
        elif not (allow_nan and pair[0] != pair[0] and pair[1] != pair[1]):
            inexact.append(pair)
    lefts, rights = ([float(pair[side]) for pair in inexact] for side in (0, 1))
    is_close = all(math.isclose(a, b, rel_tol=rel_tol, abs_tol=abs_tol) for a, b in zip(lefts, rights))
    if is_close and walk.unread:
        raise TypeError(f"it is unknown whether they are close: mumt cannot read {walk.unread}")
    if Observed.referee is not None:
        return Observed.referee(Comparison(lefts, rights, rel_tol, abs_tol, is_close))
    Observed.was_apart |= not is_close
    return is_close
