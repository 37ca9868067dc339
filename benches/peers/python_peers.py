"""Hypothesis or a bare loop on the doubling relation. Prints the groups judged and the seconds taken."""

import sys
import time
from math import isclose
from random import random

from triangle import area


def bare_loop(largest: float, wanted: int) -> int:
    """Draws sides up to `largest`. At 50 it knows in advance that no double will be too large."""
    groups, width = 0, largest - 0.1
    while groups < wanted:
        a, b, c = 0.1 + width * random(), 0.1 + width * random(), 0.1 + width * random()
        if a + b > c and b + c > a and a + c > b and a <= 50 and b <= 50 and c <= 50:
            assert isclose(area(2 * a, 2 * b, 2 * c), 4 * area(a, b, c))
            groups += 1
    return groups


def with_hypothesis() -> int:
    from hypothesis import HealthCheck, assume, given, settings, strategies

    groups, side = 0, strategies.floats(0.1, 100)

    @settings(max_examples=1000, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(side, side, side)
    def doubling(a: float, b: float, c: float) -> None:
        nonlocal groups
        assume(a + b > c and b + c > a and a + c > b and max(a, b, c) <= 50)
        assert isclose(area(2 * a, 2 * b, 2 * c), 4 * area(a, b, c))
        groups += 1

    doubling()
    return groups


if sys.argv[1] == "hypothesis":
    import hypothesis  # noqa: F401  Its start is not counted.
start = time.perf_counter()
count = with_hypothesis() if sys.argv[1] == "hypothesis" else bare_loop(float(sys.argv[1]), 500_000)
print(count, time.perf_counter() - start)
