from dataclasses import dataclass


class Box:
    def __init__(self, n): self.n, self.items, self.name = n, [n, 1], "b"


@dataclass
class Point:
    x: float
    y: float


def point(n): return Point(n / 3, 1)
def x_of(record): return record["x"]
def plus_one(days): return days + 1
