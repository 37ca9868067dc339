import mumt
import pytest
from prices import total


@pytest.fixture
def price():
    return 3


@mumt.relation(a="int(0, 500)", b="int(0, 1000)")
def test_total_adds(a, b, price):
    print("called with", a, b)
    mumt.assume(a == 0)
    expected = (a + b) * price
    assert total(a + b, price) == expected
