"""Three tests under `@mumt.relation` and under Hypothesis's `@given`, on the same domains. Prints JSON.

Each body runs twice: as it is, to be timed, and with a fault, to see how small the last example is.
"""

from __future__ import annotations

import contextlib
import io
import json
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import mumt
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from mumt.running import CASES, Case
from spans import Span

GROUPS, PEER_GROUPS = int(sys.argv[1]), 2000
is_faulty = False
last: list[float] = []


def area(a: float, b: float) -> float:
    return a * b + (is_faulty and a > 50 and b > 20)


def total(lines: list[dict[str, int]]) -> int:
    return sum(it["count"] * it["price"] for it in lines) - (is_faulty and len(lines) > 1 and lines[0]["count"] > 10)


def union(a: Span, b: Span) -> Span:
    return a if is_faulty and a.lo > b.lo + 100 else a | b


def numbers(a: float, b: float, close: Callable[[float, float], bool] = mumt.close) -> None:
    if is_faulty:
        last[:] = a, b
    assert close(area(a, b), area(b, a))


def records(lines: list[dict[str, int]]) -> None:
    if is_faulty:
        last[:] = [value for line in lines for value in line.values()]
    assert total(lines) == total(lines[::-1])


def objects(a: Span, b: Span) -> None:
    if is_faulty:
        last[:] = a.lo, a.hi, b.lo, b.hi
    assert union(a, b) == union(b, a)


SPAN = "Span(int(0, 1000), int(1000, 2000))"
OURS = {
    "numbers": mumt.relation(a="float(1, 100)", b="float(1, 100)")(numbers),
    "records": mumt.relation(lines="list(record(count=int(0, 99), price=int(0, 999)), 0, 5)")(records),
    "objects": mumt.relation(a=SPAN, b=SPAN)(objects),
}


def peer(name: str) -> Any:
    line = st.fixed_dictionaries({"count": st.integers(0, 99), "price": st.integers(0, 999)})
    side, span = st.floats(1, 100), st.builds(Span, st.integers(0, 1000), st.integers(1000, 2000))
    test = {
        "numbers": given(side, side)(lambda a, b: numbers(a, b, math.isclose)),
        "records": given(st.lists(line, max_size=5))(records),
        "objects": given(span, span)(objects),
    }[name]
    quick = settings(max_examples=PEER_GROUPS, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    return seed(1)(quick(test))


def rate(test: Callable[[], object], groups: int) -> float:
    start = time.perf_counter()
    test()
    return groups / (time.perf_counter() - start)


def smallest(test: Callable[[], object]) -> list[float]:
    with contextlib.suppress(AssertionError), contextlib.redirect_stderr(io.StringIO()):
        test()
        raise SystemExit("the fault was not found")
    return last[:]


def main() -> None:
    global is_faulty
    CASES.append(Case(flags=[f"--groups={GROUPS}", "--seed=1"]))
    rates = {name: [rate(test, GROUPS), rate(peer(name), PEER_GROUPS)] for name, test in OURS.items()}
    is_faulty = True
    examples = {name: [smallest(test), smallest(peer(name))] for name, test in OURS.items()}
    print(json.dumps({"rates": rates, "examples": examples}))


if __name__ == "__main__":
    main()
