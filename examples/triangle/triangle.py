"""A triangle's area, by a formula for each kind of triangle (TriSquare, in the literature)."""

from math import sqrt


def area(a: float, b: float, c: float) -> float:
    match = 0
    if a == b:
        match += 1
    if a == c:
        match += 2
    if b == c:
        match += 3

    if match == 0:
        p = (a + b + c) / 2
        return sqrt(p * (p - a) * (p - b) * (p - c))
    if match == 1:
        return c * sqrt(a * a - (c / 2) ** 2) / 2
    if match == 2:
        return b * sqrt(a * a - (b / 2) ** 2) / 2
    if match == 3:
        return a * sqrt(b * b - (a / 2) ** 2) / 2
    return sqrt(3) * a * a / 4
