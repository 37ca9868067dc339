"""Code under test, with a fault: orders of over 500 get a rebate that halves do not."""

import enum
import math
from dataclasses import dataclass


def total(count, price):
    return count * price - (1 if count > 500 else 0)


def wave(x):
    return math.sin(x)


class Unit(enum.Enum):
    GRAM = 1
    KILO = 1000


@dataclass(frozen=True)
class Span:
    lo: int
    hi: int

    def overlaps(self, other):
        return self.lo <= other.lo <= self.hi
