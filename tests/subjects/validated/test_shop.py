from typing import Annotated

import mumt
from pydantic import AfterValidator, Field
from shop import Line, Link, Order, even, halved, total


@mumt.relation
def test_total(order: Order):
    assert total(order) > 0 and order.start <= order.end


@mumt.relation
def test_line(line: Line):
    assert line.qty % 5 == 0 and line.pack % 2 == 0


@mumt.relation
def test_bug(line: Line):
    assert halved(line) <= line.qty


@mumt.relation
def test_even(n: Annotated[int, Field(gt=0, le=100), AfterValidator(even)], m: Annotated[int, Field(multiple_of=7)]):
    assert n % 2 == 0 and 0 < n <= 100 and m % 7 == 0


@mumt.relation
def test_every_field_is_drawn(link: Link):
    assert link.next is None or link.next.user == 0
