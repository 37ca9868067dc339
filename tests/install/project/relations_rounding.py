"""A test's name says whether rounding accounts for what `close` refuses in it."""

import math
import unittest
from typing import NamedTuple

import mumt

SHARES = {"weights": "list(float(0.1, 10), 2, 5)", "amount": "float(0.01, 1000)"}
ANGLES = "list(float(-10, 10), 1, 5)"


class Entry(NamedTuple):
    amount: float


def balances(weights, amount):
    owed = [-weight * amount / sum(weights) for weight in weights]
    owed[0] += amount
    return owed


def centre(xs):
    mean = sum(xs) / len(xs)
    xs[:] = [x - mean for x in xs]


@mumt.relation(**SHARES)
def test_passes_with_a_sum_of_zero(weights, amount):
    owed = balances(weights, amount)
    assert owed == balances(weights, amount)
    assert mumt.close(sum(owed), 0)


@mumt.relation(**SHARES)
def test_passes_with_a_running_total(weights, amount):
    total = 0
    for entry in map(Entry, balances(weights, amount)):
        total += entry.amount
    assert mumt.close(total, 0)


@mumt.relation(xs=ANGLES)
def test_passes_after_a_change_in_place(xs):
    centre(xs)
    assert mumt.close(math.fsum(xs), 0)


@mumt.relation(**SHARES)
def test_fails_with_a_small_leak(weights, amount):
    assert mumt.close(sum(balances(weights, amount)) + 1e-12 * amount, 0)


@mumt.relation(xs=ANGLES)
def test_passes_in_all_beside_a_question(xs):
    assert all(mumt.close(math.sin(x + 2 * math.pi), math.sin(x)) for x in xs if not mumt.close(x, 1))


@mumt.relation(xs=ANGLES)
def test_passes_in_all_under_an_if(xs):
    if not all([mumt.close(math.sin(x + 2 * math.pi), math.sin(x)) for x in xs]):
        raise AssertionError


@mumt.relation(xs=ANGLES)
def test_fails_in_all_at_a_later_item(xs):
    assert all(mumt.close(math.sin(x + 2 * math.pi), math.sin(x) + (at == 3)) for at, x in enumerate(xs))


@mumt.relation(x="float(-10, 10)")
def test_passes_in_any(x):
    assert any(mumt.close(math.sin(x + turns * math.pi), math.sin(x)) for turns in (0.5, 2, 0.3))


@mumt.relation(x="float(-10, 10)")
def test_fails_in_an_exact_assertion(x):
    assert mumt.close(math.sin(x + 2 * math.pi), math.sin(x))
    assert x < 9


class TestBalances(unittest.TestCase):
    @mumt.relation(**SHARES)
    def test_passes_in_a_class(self, weights, amount):
        self.assertTrue(mumt.close(sum(balances(weights, amount)), 0))
