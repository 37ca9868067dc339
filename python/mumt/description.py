"""Relations in Python as a spec, in the form that `src/spec/python_tests.rs` reads."""

from __future__ import annotations

import json
import os
import re
from typing import Any, NamedTuple

from mumt.definition import PASSED, Definition, answers_name
from mumt.domains import Factory, written
from mumt.second_look import FORGIVEN
from mumt.validation import is_validated

REJECTS = ["FailedAssumption"]


class Listed(NamedTuple):
    name: str
    definition: Definition
    params: dict[str, Any]
    factories: dict[str, Factory]
    xfail: str | None = None


def in_toml(value: Any) -> str:
    """Text, or a list of texts, in TOML."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def table(heading: str, name: str, **keys: Any) -> str:
    lines = (f"{key} = {in_toml(value)}\n" for key, value in keys.items() if value is not None)
    return f"[{heading}.{in_toml(name)}]\n{''.join(lines)}\n"


def describe(relations: list[Listed], entry: str = "judge") -> dict[str, Any]:
    tables, types, shown = {}, {}, {}
    for name, definition, params, factories, xfail in relations:
        function = re.sub(r"\W", "_", definition.name)
        home = f"{os.path.basename(definition.file)}:{definition.name}.mumt.alone"
        test, answers = (f"{function}{suffix}({', '.join(params)})" for suffix in ("", "_answers"))
        sides = f"{function}_sides({', '.join(params)}, {answers})"
        for own, member, taken in (
            (function, entry, params),
            (f"{function}_answers", "answers", params),
            (f"{function}_sides", "sides", {**params, answers_name(params): written(f"near('{FORGIVEN}')")}),
        ):
            tables[own] = table("functions", own, python=f"{home}.{member}", rejects=REJECTS)
            types[own] = taken
        for own, factory in factories.items():
            place = f"{home}.makers.{own}"
            rejects = [*REJECTS, "ValidationError"] if is_validated(factory.function) else REJECTS
            tables.setdefault(own, table("functions", own, python=place, rejects=rejects))
            types.setdefault(own, factory.params)
        # The test runs again only after `close` failed. Its sides then meet `~=`, and so the second look.
        holds = (
            f"{test} == {PASSED} or ('not_close' in {test} and {answers} is not None and {sides} is not None "
            f"and all(left ~= right or abs(left - right) <= allowed for compared in {sides} "
            "for left, right, allowed in zip(compared.left, compared.right, compared.allowed)))"
        )
        tables[f"relation {name}"] = table("relations", name, holds=holds, rel_tol=0, xfail=xfail)
        shown[name] = {"line": definition.body.__code__.co_firstlineno, "holds": test}
    return {"spec": "".join(tables.values()), "params": types, "relations": shown}
