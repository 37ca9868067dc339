"""The class that the benchmark of objects tests."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Span:
    lo: int
    hi: int

    def __or__(self, other: Span) -> Span:
        return Span(min(self.lo, other.lo), max(self.hi, other.hi))
