"""Hypothesis on the relation of benches/object_throughput.py. Prints the groups judged and the seconds taken."""

import time

from hypothesis import given, settings, strategies
from spans import Span

groups = 0
spans = strategies.builds(Span, strategies.integers(0, 1000), strategies.integers(1000, 2000))


@settings(max_examples=2000, database=None, deadline=None)
@given(spans, spans)
def commutes(a: Span, b: Span) -> None:
    global groups
    assert a | b == b | a
    groups += 1


start = time.perf_counter()
commutes()
print(groups, time.perf_counter() - start)
