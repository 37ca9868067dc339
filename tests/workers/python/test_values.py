"""Values over the wire."""

import enum
import itertools
import json
import math
import unittest
from collections import namedtuple
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Any
from unittest import mock

from workers.python import values
from workers.python.values import UnsupportedResult, copied, decode, encode

FORMS = [
    (2**63 - 1, 2**63 - 1),
    (2**64, {"$int": "18446744073709551616"}),
    (-math.inf, {"$float": "-inf"}),
    (Decimal("1.50"), {"$decimal": "1.50"}),
    (Fraction(-1, 3), {"$fraction": "-1/3"}),
    (b"\x00\xff", {"$bytes": "00ff"}),
    (date(2024, 2, 29), {"$date": "2024-02-29"}),
    (datetime(2024, 1, 2, 3, tzinfo=timezone.utc), {"$datetime": ["2024-01-02T03:00:00+00:00", "UTC"]}),
    (timedelta(days=-1, microseconds=5), {"$duration": [-86400, 5]}),
    ({7}, {"$set": [7]}),
    ({(1, 2): "pair"}, {"$map": [[[1, 2], "pair"]]}),
    ({"$int": "1"}, {"$map": [["$int", "1"]]}),
]


def received(form: Any) -> Any:
    return json.loads(json.dumps(form), object_hook=decode)


class Values(unittest.TestCase):
    def test_each_value_has_its_form_and_comes_back_with_its_type(self) -> None:
        for value, form in FORMS:
            with self.subTest(value):
                self.assertEqual(encode(value), form)
                self.assertEqual((received(form), type(received(form))), (value, type(value)))

    def test_an_integer_may_have_more_digits_than_python_converts(self) -> None:
        self.assertTrue(received(encode(10**5000)) == 10**5000)

    def test_a_lone_surrogate_is_escaped(self) -> None:
        self.assertEqual(encode("é\ud800"), "é\\ud800")

    def test_other_values_become_the_nearest_plain_one(self) -> None:
        self.assertEqual(encode(enum.Enum("Colour", "RED").RED), "RED")
        self.assertEqual(encode(namedtuple("Point", "x y")(1, 2)), {"$row": [["x", 1], ["y", 2]]})
        self.assertEqual(encode(iter("ab")), ["a", "b"])
        self.assertEqual(encode(1 + 2j), {"real": 1, "imag": 2})

    def test_a_result_that_contains_itself_is_refused(self) -> None:
        items: list[Any] = []
        items.append(items)
        self.assertRaisesRegex(UnsupportedResult, "nested too deeply", encode, items)

    def test_an_endless_result_is_refused(self) -> None:
        with mock.patch.object(values, "MOST_ITEMS", 10):
            self.assertRaisesRegex(UnsupportedResult, "too large", encode, itertools.count())

    def test_a_copy_shares_nothing_with_its_original(self) -> None:
        original = {"rows": [[1], (2,)]}
        copy = copied(original)
        original["rows"][0].append(3)
        self.assertEqual(copy, {"rows": [[1], [{"$tuple": None}, 2]]})
