"""Objects that are built from their recipes."""

from typing import Any

from project import Project, ask, recipe

STACK = """
    class Stack:
        def __init__(self, items): self.items = items
        def push(self, item: tuple[int, int]): self.items.append(item)
        def __len__(self): return len(self.items)
        def __add__(self, other): return Stack(self.items + other)
"""


def stack(*items: Any) -> dict[str, Any]:
    return recipe("call", 0, list(items))


def do(*recipes: dict[str, Any]) -> Any:
    return ask({"op": "do", "id": 0, "rows": [[step] for step in recipes]})


class Recipes(Project):
    def setUp(self) -> None:
        super().setUp()
        self.assertTrue(self.load(STACK, "Stack", ["items"])["is_class"])

    def test_a_call_gives_a_described_object(self) -> None:
        self.assertEqual(do(stack(1))["results"][0]["$object"]["state"], {"__class__": "Stack", "items": [1]})

    def test_steps_nest(self) -> None:
        self.assertEqual(do(recipe("builtin", "len", recipe("operator", "+", stack(1), [2, 3])))["results"], [3])

    def test_after_gives_the_receiver_and_a_method_gets_what_its_hints_name(self) -> None:
        pushed = recipe("after", "push", stack(), [1, 2])
        self.assertEqual(do(recipe("attribute", "items", pushed))["results"], [[[{"$tuple": None}, 1, 2]]])

    def test_a_missing_operation_is_told_from_an_error_of_the_object(self) -> None:
        errors = dict(do(recipe("operator", "-", stack(), 1), recipe("operator", "+", stack(), 1))["errors"])
        self.assertEqual((errors[0]["lacks"], errors[0]["message"]), (True, "there is no `-` for Stack and int"))
        self.assertEqual((errors[1].get("lacks"), errors[1]["place"]), (None, "subject.py:5"))

    def test_a_call_may_have_recipes_among_its_arguments(self) -> None:
        reply = ask({"op": "call", "id": 0, "recipes": True, "rows": [[[recipe("builtin", "len", stack(5, 6))]]]})
        self.assertEqual(reply["results"][0]["$object"]["state"]["items"], [2])
