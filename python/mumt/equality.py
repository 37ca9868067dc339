"""One equality: a class's own, or else all state. The worker, `mumt.close` and emitted tests all carry this text."""

from __future__ import annotations

import math
import numbers
from collections import abc
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mumt.state import LAYOUTS, NO_CONTENT, Members, Parts, TooLarge, all_items, content_of, parts_of, plain_form

MOST_COMPARED = 5_000_000
# Where a value stands: outside all objects, in what one stores, or in what a property gave.
OUTSIDE, STORED, COMPUTED = range(3)
Pair = tuple[Any, Any, int]
# Two numbers that stand in the same place, and whether that is within an object.
Numbers = tuple[Any, Any, bool]


def own_answer(left: Any, right: Any) -> bool | None:
    """What `==` says, if a class of objects defines it for these two, and gives one answer for the whole."""
    sides = [(right, left), (left, right)] if issubclass(type(right), type(left)) else [(left, right), (right, left)]
    for own, other in [(left, right), (right, left)] if type(left) is type(right) else sides:
        layout = LAYOUTS[type(own)]
        if layout.has_equality and not layout.is_plain:
            answer = own.__eq__(other)
            if getattr(answer, "shape", ()):
                return None
            if answer is False and layout.has_items_equality:
                return None
            if answer is not NotImplemented:
                return bool(answer)
    return None


def state_of(value: Any, place: int = STORED, is_approximate: bool = False) -> Parts:
    """Its parts, without the cached properties that would be computed again as they are."""
    parts = parts_of(value, place == COMPUTED, is_approximate)
    for name in LAYOUTS[type(value)].cached:
        if name in parts.stored and name in getattr(value, "__dict__", ()):
            kept = vars(value).pop(name)
            try:
                fresh = getattr(value, name, NO_CONTENT)
                vars(value).pop(name, None)
                again = Comparison(is_approximate=False)
                if LAYOUTS[type(value)].has_equality or (again.are_alike(kept, fresh, COMPUTED) and not again.gap()):
                    del parts.stored[name]
            finally:
                vars(value)[name] = kept
    return parts


def is_number(value: Any) -> bool:
    return type(value) in (float, int) or (isinstance(value, numbers.Number) and LAYOUTS[type(value)].is_plain)


class Comparison:
    """Walks two values side by side. Whether their numbers agree is for the caller to say."""

    def __init__(self, is_approximate: bool, outer: Comparison | None = None) -> None:
        self.is_approximate = is_approximate
        self.outer = outer
        self.numbers: list[Numbers] = []
        # What could not be read, and so may hide a difference.
        self.unread: str | None = None
        # The pairs that have been met are kept alive, so that no other takes their addresses.
        self.met: dict[tuple[int, int], Any] = {}
        self.steps: list[int] = outer.steps if outer else [0]
        # Gives what a plain value stands for beside an object.
        self.given: Callable[[Any, Any], Any] = outer.given if outer else lambda plain, _like: plain

    def are_alike(self, left: Any, right: Any, place: int = OUTSIDE) -> bool:
        """False if anything but their numbers differs."""
        return self.are_all_alike([(left, right, place)])

    def are_all_alike(self, pairs: list[Pair]) -> bool:
        waiting = pairs[::-1]
        try:
            while waiting:
                inner = self.inner_pairs(*waiting.pop())
                if inner is None:
                    return False
                waiting += reversed(inner)
        except (TooLarge, RecursionError):
            if self.outer:
                raise
            self.unread = "all of a value that is so large"
        return True

    def gap(self) -> float:
        """How far its numbers are apart, as a share of their size: 0 only if all are equal."""
        apart = [(a, b) for a, b, _ in self.numbers if a != b and (a == a or b == b)]
        try:
            return max((abs(float(a) - float(b)) / float(max(abs(a), abs(b))) or 1e-300 for a, b in apart), default=0)
        except ArithmeticError:
            return 1

    def adopt(self, inner: Comparison) -> None:
        self.numbers += inner.numbers
        self.unread = self.unread or inner.unread
        self.met.update(inner.met)

    def has_met(self, key: tuple[int, int]) -> bool:
        return key in self.met or (self.outer is not None and self.outer.has_met(key))

    def inner_pairs(self, left: Any, right: Any, place: int) -> list[Pair] | None:
        """What must be alike for these two to be, or `None` if they differ."""
        if is_number(left) and is_number(right) and type(left).__module__ != "numpy" != type(right).__module__:
            self.numbers.append((plain_form(left), plain_form(right), place != OUTSIDE))
            return []
        if type(left) is str and type(right) is str:
            return [] if left == right else None
        self.steps[0] += 1
        if self.steps[0] > MOST_COMPARED:
            raise TooLarge
        key = (id(left), id(right))
        if self.has_met(key) or (left is right and place != OUTSIDE):
            return []
        self.met[key] = (left, right)
        if place == OUTSIDE:
            left, right = self.as_result(left), self.as_result(right)
        if LAYOUTS[type(left)].is_plain and LAYOUTS[type(right)].is_plain or Members in (type(left), type(right)):
            return self.pairs_of_plain(left, right, place)
        return self.pairs_of_objects(left, right, place)

    def as_result(self, value: Any) -> Any:
        """Outside objects, an iterator of Python's own is the list of its items, and a lazy frame is its rows."""
        package = type(value).__module__.partition(".")[0]
        if isinstance(value, abc.Iterator) and package in ("builtins", "itertools", "collections", "_collections"):
            return all_items(value)
        return value.collect() if package == "polars" and hasattr(type(value), "collect") else value

    def pairs_of_plain(self, left: Any, right: Any, place: int) -> list[Pair] | None:
        for member, other in ((left, right), (right, left)):
            if LAYOUTS[type(member)].is_enum and type(other) is str and member.name == other:
                return []
        are_names = all(LAYOUTS[type(it)].is_enum and not isinstance(it, (int, float, str)) for it in (left, right))
        if are_names and type(left).__name__ != type(right).__name__:
            return None
        a, b = (it if type(it) is Members or not LAYOUTS[type(it)].is_plain else plain_form(it) for it in (left, right))
        if type(a) is Members and type(b) is Members:
            return [] if self.are_matched(a, b, place) else None
        if type(a) is list and type(b) is list:
            return [(x, y, place) for x, y in zip(a, b)] if len(a) == len(b) else None
        if type(a) is dict and type(b) is dict:
            if a.keys() == b.keys():
                return [(it, b[key], place) for key, it in a.items()]
            has_plain_keys = all(type(key) in (str, int) for key in (*a, *b))
            return None if has_plain_keys or not self.are_matched([*a.items()], [*b.items()], place) else []
        if any(type(it) in (list, dict, Members) for it in (a, b)):
            return None
        if is_number(a) and is_number(b):
            self.numbers.append((a, b, place != OUTSIDE))
            return []
        if not (LAYOUTS[type(a)].is_plain and LAYOUTS[type(b)].is_plain):  # As a complex number of numpy's.
            return [(a, b, place)]
        return [] if a == b else None

    def are_matched(self, lefts: list[Any], rights: list[Any], place: int) -> bool:
        """Pairs each item with the nearest on the other side, in any order."""
        if len(lefts) != len(rights):
            return False
        if all(type(it) in (str, int, float) for it in lefts + rights):
            shared = set(lefts) & set(rights)
            lefts, rights = ([it for it in side if it not in shared] for side in (lefts, rights))
        rights = list(rights)
        for item in lefts:
            best: tuple[float, int, Comparison] | None = None
            for at, other in enumerate(rights):
                inner = Comparison(self.is_approximate, self)
                if inner.are_alike(item, other, place) and (best is None or inner.gap() < best[0]):
                    best = (inner.gap(), at, inner)
                    if not best[0]:
                        break
            if best is None:
                return False
            del rights[best[1]]
            self.adopt(best[2])
        return True

    def pairs_of_objects(self, left: Any, right: Any, place: int) -> list[Pair] | None:
        if left is None or right is None:
            return None
        if type(left) in (dict, list):
            left = self.given(left, right)
        elif type(right) in (dict, list):
            right = self.given(right, left)
        answer = own_answer(left, right)
        if answer or (answer is None and left is right):
            return []
        if place == COMPUTED:  # What a property makes afresh may equal only itself.
            answer = None
        if answer is False and not self.is_approximate:
            return None
        pairs = self.pairs_of_states(left, right, place)
        if answer is None or pairs is None:
            return pairs
        # Its class tells them apart, so only a gap in their numbers, or in what is unread, can be to blame.
        inner = Comparison(self.is_approximate, self)
        if not inner.are_all_alike(pairs):
            return None
        self.adopt(inner)
        # A number's state is the nearest float, which may be the same for two that differ by rounding.
        has_gap = isinstance(left, numbers.Real) or any(a != b for a, b, _ in inner.numbers)
        return [] if self.unread or has_gap else None

    def pairs_of_states(self, left: Any, right: Any, place: int) -> list[Pair] | None:
        if LAYOUTS[type(left)].is_plain or LAYOUTS[type(right)].is_plain:
            sides = self.beside_plain(left, right), self.beside_plain(right, left)
            return None if any(it is NO_CONTENT for it in sides) else [(*sides, place)]
        a, b = (state_of(it, place, self.is_approximate) for it in (left, right))
        if a.name != b.name or a.stored.keys() != b.stored.keys() or a.computed.keys() != b.computed.keys():
            return None
        if (a.is_partial or b.is_partial) and place != COMPUTED:
            self.unread = self.unread or f"the state of `{a.name}`"
        stored = [(it, b.stored[name], max(place, STORED)) for name, it in a.stored.items()]
        # A property may give the object's own address.
        computed = ((name, it) for name, it in a.computed.items() if not (type(it) is int and it == id(left)))
        return stored + [(it, b.computed[name], COMPUTED) for name, it in computed]

    def beside_plain(self, value: Any, other: Any) -> Any:
        """One side of a comparison between an object and a plain value."""
        if isinstance(value, complex) and is_number(other):
            return [value.real, value.imag]
        if is_number(value) and isinstance(other, complex):
            return [value, 0]
        return value if LAYOUTS[type(value)].is_plain else content_of(value)


def compared(left: Any, right: Any, comparison: Comparison) -> bool:
    """As `are_alike`, for the two sides of `==` or `~=`: beside an array, a number stands for each of its items."""
    for array, number in ((left, right), (right, left)):
        if is_number(number) and hasattr(type(array), "__array__") and getattr(array, "ndim", None):
            cells = __import__("numpy").asarray(array).ravel().tolist()
            sides = cells, [number] * len(cells)
            return comparison.are_alike(*(sides if array is left else sides[::-1]))
    return comparison.are_alike(left, right)


def needs_exact_test(pair: Numbers) -> bool:
    """Whether they are integers in an object's state, or too large for floats."""
    a, b, is_state = pair
    are_whole = isinstance(a, int) and isinstance(b, int)
    return (is_state and are_whole) or any(type(it) in (int, Fraction) and abs(it) >= 2**1023 for it in (a, b))


def are_close(pair: Numbers, rel_tol: float, abs_tol: float) -> bool:
    a, b, is_state = pair
    if a == b or not needs_exact_test(pair):
        return bool(a == b) or math.isclose(a, b, rel_tol=rel_tol, abs_tol=abs_tol)
    if any(isinstance(it, float) and not math.isfinite(it) for it in (a, b)):
        return False
    # Integers in an object count or name something, as in a UUID, so the default `rel_tol` does not apply to them.
    share = 0 if is_state and rel_tol <= 1e-9 else Fraction(rel_tol)
    gap = abs(Fraction(a) - Fraction(b))
    return gap <= abs_tol or gap <= share * max(abs(Fraction(a)), abs(Fraction(b)))
