from dataclasses import dataclass
from datetime import datetime, timedelta


class Box:
    def __init__(self, n): self.n, self.items, self.name = n, [n, 1], "b"


@dataclass
class Point:
    x: float
    y: float


def point(n): return Point(n / 3, 1)
def noon(n): return datetime(2020, 1, 1, 12) + timedelta(days=n)
def gap(n): return timedelta(days=n)
def year(text): return int(text[:4])
def x_of(record): return record["x"]
def plus_one(days): return days + 1
