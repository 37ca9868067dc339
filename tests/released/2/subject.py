from dataclasses import dataclass
from fractions import Fraction


class Span:
    def __init__(self, lo, hi):
        self._lo, self._hi = lo, hi

    def __eq__(self, other):
        return (self._lo, self._hi) == (other._lo, other._hi)

    def __hash__(self):
        return hash((self._lo, self._hi))

    def __repr__(self):
        return f"Span({self._lo}, {self._hi})"

    def overlaps(self, other):
        return self._lo <= other._lo <= self._hi


@dataclass
class Order:
    span: Span
    count: int


def same(x): return x
def halves(span): return {Span(span._lo, span._lo), Span(span._hi, span._hi)}
def share(n): return Fraction(n, 3)
