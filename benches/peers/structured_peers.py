"""Hypothesis or a bare loop on one relation of structured.mumt.toml. Prints the groups judged and the seconds taken."""

import string
import sys
import time
from random import choices, randint
from typing import Any

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as some
from structured import largest, ordered, slug, summary, total

RANGES = {"id": (0, 999), "price": (1, 9999), "quantity": (1, 9)}
# For each kind of data: the relation, a plain draw, and Hypothesis's strategy.
KINDS: dict[str, Any] = {
    "records": (
        lambda orders: total(orders[::-1]) == total(orders),
        lambda: [{key: randint(*bounds) for key, bounds in RANGES.items()} for _ in range(randint(0, 10))],
        some.lists(some.fixed_dictionaries({key: some.integers(*it) for key, it in RANGES.items()}), max_size=10),
    ),
    "summaries": (
        lambda lines: summary(lines[::-1]) == summary(lines),
        lambda: [{"qty": randint(1, 9), "price": randint(1, 9999)} for _ in range(randint(0, 10))],
        some.lists(some.fixed_dictionaries({"qty": some.integers(1, 9), "price": some.integers(1, 9999)}), max_size=10),
    ),
    "top_three": (
        lambda numbers: largest(numbers[::-1]) == largest(numbers),
        lambda: [randint(-1000, 1000) for _ in range(randint(0, 20))],
        some.lists(some.integers(-1000, 1000), max_size=20),
    ),
    "text": (
        lambda text: slug(slug(text)) == slug(text),
        lambda: "".join(choices(string.printable, k=randint(0, 40))),
        some.text(max_size=40),
    ),
    "integers": (
        lambda numbers: ordered(numbers[::-1]) == ordered(numbers),
        lambda: [randint(-1000, 1000) for _ in range(randint(0, 30))],
        some.lists(some.integers(-1000, 1000), max_size=30),
    ),
}
holds, draw, strategy = KINDS[sys.argv[2]]
groups = 0


@settings(max_examples=500, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(strategy)
def with_hypothesis(value: Any) -> None:
    global groups
    assert holds(value)
    groups += 1


start = time.perf_counter()
if sys.argv[1] == "hypothesis":
    with_hypothesis()
else:
    groups = 50_000
    assert all(holds(draw()) for _ in range(groups))
print(groups, time.perf_counter() - start)
