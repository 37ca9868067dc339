"""The state of objects, and the one equality."""

import itertools
import unittest
from dataclasses import dataclass, field
from typing import Any

from mumt.equality import Comparison, are_close

from workers.python.comparisons import do_classes, do_compare
from workers.python.objects import describe_result
from workers.python.states import state_entries


class Box:
    def __init__(self, content: Any) -> None:
        self._content = content


class Word(Box):
    def __eq__(self, other: Any) -> bool:
        return bool(self._content.lower() == other._content.lower())


class Slotted:
    __slots__ = ("size",)

    def __init__(self, size: int) -> None:
        self.size = size

    @property
    def double(self) -> int:
        return 2 * self.size


@dataclass
class Tagged:
    size: int
    tag: str = field(compare=False)


def are_equal(left: Any, right: Any) -> bool:
    comparison = Comparison(is_approximate=False)
    return comparison.are_alike(left, right) and not comparison.gap() and not comparison.unread


def ring() -> Box:
    box = Box(None)
    box._content = box
    return box


class State(unittest.TestCase):
    def test_it_has_private_fields_slots_and_properties(self) -> None:
        inner = {"__class__": "Slotted", "size": 2, "double": 4}
        self.assertEqual(state_entries(Box(Slotted(2)), 0), {"state": {"__class__": "Box", "_content": inner}})

    def test_a_cycle_is_written_as_its_length(self) -> None:
        self.assertEqual(state_entries(ring(), 0)["state"]["_content"], {"__cycle__": 1})

    def test_a_long_chain_is_written_as_a_graph(self) -> None:
        chain = None
        for _ in range(50):
            chain = Box(chain)
        entries = state_entries(chain, 0)
        self.assertEqual((len(entries["state"]["__nodes__"]), entries["is_loose"]), (50, True))

    def test_what_cannot_be_read_is_named(self) -> None:
        self.assertEqual(state_entries(Box(digit for digit in "12"), 0)["unread"], "the state of `generator` in `Box`")

    def test_a_part_with_its_own_equality_is_flagged(self) -> None:
        self.assertTrue(state_entries(Box(Word("a")), 0)["holds_equality"])
        self.assertNotIn("holds_equality", state_entries(Box(Box("a")), 0))

    def test_a_plain_value_says_which_type_it_had(self) -> None:
        self.assertEqual(describe_result(frozenset([1]), 0), {"$as": ["frozenset", {"$set": [1]}]})
        self.assertEqual(describe_result(itertools.repeat(1, 2), 0), {"$typed": [1, 1]})


class Equality(unittest.TestCase):
    def test_all_state_counts_where_a_class_has_no_equality(self) -> None:
        self.assertTrue(are_equal(Box([1]), Box([1])))
        self.assertFalse(are_equal(Box([1]), Box([2])))
        self.assertFalse(are_equal(Box(1), Slotted(1)))

    def test_a_class_with_its_own_equality_decides_at_any_depth(self) -> None:
        self.assertTrue(are_equal(Box([Word("a")]), Box([Word("A")])))
        self.assertFalse(are_equal(Box([Word("a")]), Box([Word("b")])))
        self.assertTrue(are_equal(Tagged(1, "a"), Tagged(1, "b")))

    def test_cycles_end(self) -> None:
        self.assertTrue(are_equal(ring(), ring()))

    def test_the_members_of_sets_are_paired_in_any_order(self) -> None:
        self.assertTrue(are_equal({Box(1), Box(2)}, {Box(2), Box(1)}))
        self.assertFalse(are_equal({Box(1), Box(1)}, {Box(2), Box(1)}))

    def test_unread_state_is_never_called_equal(self) -> None:
        left, right = (Box(digit for digit in text) for text in ("12", "34"))
        self.assertEqual(do_compare("", [left, right, False])["unread"], "the state of `generator`")

    def test_numbers_are_left_for_the_caller_to_judge(self) -> None:
        self.assertEqual(do_compare("", [Box(1.0), Box(1.5), True]), {"numbers": [[1.0], [1.5]], "unread": None})
        self.assertEqual(do_compare("", [Box("a"), Box("b"), True]), {})

    def test_integers_in_an_object_get_no_default_tolerance(self) -> None:
        self.assertTrue(are_close((10**12, 10**12 + 1, False), 1e-9, 0))
        self.assertFalse(are_close((10**12, 10**12 + 1, True), 1e-9, 0))

    def test_each_item_is_classed_with_the_first_that_equals_it(self) -> None:
        self.assertEqual(do_classes("", [[Box(1), Box(2), Box(1)]]), [0, 1, 0])
