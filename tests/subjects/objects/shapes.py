"""The classes of tests/cli/objects.rs. shapes.js and Span.java have the same ones."""

import os


class Span:
    def __init__(self, lo, hi):
        self.lo, self.hi = lo, hi

    @staticmethod
    def point(at):
        return Span(at, at)

    @property
    def width(self):
        return self.hi - self.lo

    def hull(self, other):
        return Span(min(self.lo, other.lo), max(self.hi, other.hi))

    def contains(self, x):
        return self.lo <= x <= self.hi

    def overlaps(self, other):
        """It misses a span that lies inside the other."""
        return self.contains(other.lo) or self.contains(other.hi)

    def ends(self):
        return [Span.point(self.lo), Span.point(self.hi)]

    def scaled(self, by):
        return self.width * by / 10

    def union(self, other):
        raise RuntimeError("not written yet")

    def crash(self):
        if self.lo >= 7:
            os._exit(3)
        return self.lo

    def __eq__(self, other):
        """All empty spans are equal."""
        return self.width == other.width and (self.width == 0 or self.lo == other.lo)

    def __lt__(self, other):
        return (self.width, self.lo) < (other.width, other.lo)

    def __repr__(self):
        return f"[{self.lo}, {self.hi}]"

    __add__ = __or__ = hull
    __contains__ = contains


class Pile:
    def __init__(self, items):
        self._items = list(items)

    def push(self, item):
        self._items.append(item)

    def pop(self):
        return self._items.pop()

    def take(self, other):
        self._items += other._items
        other._items = []

    def __add__(self, other):
        """It changes its right operand."""
        other._items[:0] = self._items
        return other

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        return iter(self._items)


def widest(spans):
    return max(span.width for span in spans)


def drain(pile):
    while pile:
        pile.pop()
