"""Bodies whose outcome pytest, and not an exception, would carry."""

import unittest

import mumt


def pytest_generate_tests(metafunc):
    if "unit" in metafunc.fixturenames:
        metafunc.parametrize("unit", ["m", "km"])


@mumt.relation
def test_passes_with_a_generated_parameter(n: int, unit: str):
    assert unit in ("m", "km") and isinstance(n, int)


@mumt.relation(n="int(0, 99)")
def test_passes_by_returning_true(n):
    return n < 100


@mumt.relation(n="int(0, 99)")
def test_fails_by_returning_false(n):
    return n < 50


@mumt.relation(n="int(0, 99)")
async def test_fails_when_async_by_returning_false(n):
    return n < 50


@mumt.relation(n="int(0, 99)")
def test_fails_as_a_generator(n):
    assert n < 0
    yield


@mumt.relation(n="int(0, 99)")
def test_fails_in_the_subtests_fixture(n, subtests):
    with subtests.test(n=n):
        assert n < 50


class TestSubtests(unittest.TestCase):
    @mumt.relation(n="int(0, 99)")
    def test_fails_in_a_subtest(self, n):
        with self.subTest(n=n):
            self.assertLess(n, 50)

    @mumt.relation(n="int(0, 99)")
    def test_passes_with_an_assumption_in_a_subtest(self, n):
        with self.subTest(n=n):
            mumt.assume(n < 50)
            self.assertLess(n, 50)
