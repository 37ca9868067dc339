"""Finding a function, fitting it to the spec, and describing its errors."""

from project import Project, ask, call, load_request


class Loading(Project):
    def test_a_file_in_a_package_is_imported_under_its_full_name(self) -> None:
        self.write("shop/__init__.py", "RATE = 3")
        self.write("shop/price.py", "from . import RATE\ndef name(): return [__name__, RATE]")
        ask(load_request("shop/price.py", "name", []))
        self.assertEqual(call([])["results"], [["shop.price", 3]])

    def test_a_missing_name_comes_with_those_that_exist(self) -> None:
        reply = self.load("def total(): pass\ndef _hidden(): pass", "totl", [])
        self.assertEqual(reply, {"error": "`subject.py` has no `totl`", "wanted": "totl", "known": ["total"]})

    def test_a_failed_import_says_where_and_whether_the_syntax_is_to_blame(self) -> None:
        message = "importing `subject.py` failed at subject.py:2: KeyError: 1"
        self.assertEqual(self.load("x = {}\nx[1]", "f", []), {"error": message})
        self.assertEqual(self.load("def f(:", "f", [])["cause"], "malformed")

    def test_parameters_that_the_function_cannot_take_are_refused(self) -> None:
        self.assertIn("gives 1 parameter, which `f(a, b)`", self.load("def f(a, b): pass", "f", ["a"])["error"])

    def test_a_parameter_goes_by_name_past_a_default(self) -> None:
        self.assertEqual(self.load("def f(a, b=0, c=0): return [a, b, c]", "f", ["a", "c"])["keywords"], 1)
        self.assertEqual(call([1, 3])["results"], [[1, 0, 3]])

    def test_each_call_gets_its_own_copy_of_a_fixed_argument(self) -> None:
        self.load("def f(x, seen): seen.append(x); return len(seen)", "f", ["x"], fixed={"seen": []})
        self.assertEqual(call([1], [2])["results"], [1, 1])

    def test_hints_turn_plain_values_into_their_types(self) -> None:
        text = """
            import dataclasses, enum
            Unit = enum.Enum("Unit", "GRAM KILO")
            @dataclasses.dataclass
            class Weight:
                unit: Unit
            def f(weights: "list[Weight] | None"): return weights[0].unit.value
        """
        self.assertTrue(self.load(text, "f", ["weights"])["converts"])
        self.assertEqual(call([[{"unit": "KILO"}]])["results"], [2])


class Errors(Project):
    TEXT = """
        def f(x):
            if x < 0:
                raise KeyError("negative")
            if x == 9:
                next(iter([]))
            return 1 / x
    """

    def test_a_batch_goes_on_after_an_error(self) -> None:
        self.load(self.TEXT, "f", ["x"])
        reply = call([0], [9], [2])
        self.assertEqual(reply["results"], [None, None, 0.5])
        names = [(at, error["name"]) for at, error in reply["errors"]]
        self.assertEqual(names, [(0, "ZeroDivisionError"), (1, "StopIteration")])

    def test_only_a_raise_of_the_author_is_deliberate(self) -> None:
        self.load(self.TEXT, "f", ["x"])
        described = [(error["place"], "is_deliberate" in error) for _, error in call([-1], [0])["errors"]]
        self.assertEqual(described, [("subject.py:3", True), ("subject.py:6", False)])

    def test_an_error_is_rejected_by_any_of_its_classes(self) -> None:
        self.load(self.TEXT, "f", ["x"], rejects=["LookupError"])
        self.assertEqual([error["rejected"] for _, error in call([-1], [0])["errors"]], [True, False])

    def test_an_exit_does_not_end_the_worker(self) -> None:
        self.load("def f(): raise SystemExit(3)", "f", [])
        self.assertEqual(call([])["errors"][0][1]["message"], "exit(3) was called")
