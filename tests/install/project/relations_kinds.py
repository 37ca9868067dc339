"""A test's name says whether it passes or fails."""

import asyncio
import math
import statistics
import unittest
from typing import Annotated

import mumt
import pytest
from prices import Span, Unit, total, wave


@pytest.fixture
def rate() -> float:
    return 2.5


@pytest.fixture
def seen():
    return []


def span(lo: Annotated[int, "int(0, 20)"], width: Annotated[int, "int(0, 9)"]) -> Span:
    return Span(lo, lo + width)


@mumt.relation
def test_passes_with_hints(count: int, unit: Unit, tags: set[str], rate: float):
    assert rate == 2.5 and isinstance(unit, Unit) and isinstance(tags, set) and abs(count) <= 1000


@pytest.mark.parametrize("price", [1, 2])
@mumt.relation(count="int(0, 500)")
def test_passes_with_parameters(count, price: int):
    assert price in (1, 2) and total(count, price) == count * price


@mumt.relation(x="float(0, 10)")
def test_passes_within_rounding(x):
    if not mumt.close(x, x + 1):
        assert mumt.close([wave(x + 2 * math.pi)], [wave(x)])


@mumt.relation(x="float(0, 10)")
def test_fails_beyond_rounding(x):
    assert mumt.close(wave(x + 6.28318), wave(x))


@mumt.relation(xs="list(float(-1, 1), 2, 4)", shift="float(0, 1000)")
def test_passes_when_shifted(xs, shift):
    assert mumt.close(statistics.pstdev([x + shift for x in xs]), statistics.pstdev(xs))


@mumt.relation(x="float(0, 10)")
def test_fails_at_one_point(x):
    assert mumt.close(wave(x + 2 * math.pi), wave(x) if x else 1e-9)


@mumt.relation(a="result_of(span)", b="Span(int(0, 20), hi=int(lo, 30))")
def test_fails_on_objects(a, b):
    assert a.overlaps(b) == b.overlaps(a)


@mumt.relation(n="int(0, 99)")
def test_fails_as_untested(n):
    mumt.assume(n > 99)


@mumt.relation(n="int(0, 99)")
def test_fails_with_an_error(n):
    assert list(range(10))[n] == n


@mumt.relation(n="int(0, 99)")
def test_fails_as_flaky(n, seen):
    seen.append(n)
    assert len(seen) % 200


@mumt.relation(n="int(0, 99)")
async def test_fails_when_async(n):
    await asyncio.sleep(0)
    assert n < 42


@mumt.relation(n="int(0, 99)")
def test_is_skipped(n, rate):
    pytest.skip("not here")


class TestOrders(unittest.TestCase):
    def setUp(self):
        self.price = 2

    @mumt.relation(count="int(0, 1000)")
    def test_fails_in_a_class(self, count):
        self.assertEqual(total(count, self.price), 2 * count)
