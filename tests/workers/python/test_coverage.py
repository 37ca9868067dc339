"""Which lines each call reaches."""

from typing import Any

from project import Project, ask

TEXT = """
    import functools
    @functools.cache
    def sign(x):
        if x < 0:
            return -1
        return 1 // x
    def passes_on(x):
        return sign(x)
"""


def cover(*numbers: int, **more: Any) -> Any:
    return ask({"op": "cover", "id": 0, "rows": [[number] for number in numbers], **more})


def lines_reached(reply: Any) -> list[list[int]]:
    return [[feature for feature in features if feature > 0] for features in reply["reached"]]


class Coverage(Project):
    def test_a_line_goes_to_the_first_row_that_reaches_it(self) -> None:
        self.load(TEXT, "sign", ["x"])
        reply = cover(1, 1, -1, fresh=True)
        self.assertEqual((reply["results"], lines_reached(reply)), ([1, 1, -1], [[4, 6], [], [5]]))
        self.assertEqual(cover(-2)["reached"], [[]])

    def test_a_fresh_request_forgets_what_was_reached_and_cached(self) -> None:
        self.load(TEXT, "sign", ["x"])
        cover(-1, fresh=True)
        self.assertEqual(lines_reached(cover(-1, fresh=True)), [[4, 5]])

    def test_a_function_that_only_delegates_has_the_lines_that_do_the_work(self) -> None:
        self.load(TEXT, "passes_on", ["x"])
        self.assertEqual(cover(1, fresh=True)["own"], {"file": "subject.py", "lines": [4, 5, 6]})

    def test_a_call_that_raises_has_its_lines_too(self) -> None:
        self.load(TEXT, "sign", ["x"])
        reply = cover(0, fresh=True)
        self.assertEqual((reply["errors"][0][1]["name"], lines_reached(reply)), ("ZeroDivisionError", [[4, 6]]))
