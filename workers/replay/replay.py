"""Runs one piece of a test. mumt appends the pieces, and a `replay` that picks one by its number."""

from __future__ import annotations

import sys
from collections.abc import Callable, Coroutine, Iterator
from itertools import islice
from typing import Any

MOST_ITEMS = 200


def settled(result: Any) -> Any:
    if isinstance(result, Coroutine):
        import asyncio

        result = asyncio.run(result)
    return list(islice(result, MOST_ITEMS)) if isinstance(result, Iterator) else result


def outcome_of(script: str, roots: list[str]) -> list[Any]:
    """`value`, `error` or, if the piece could not be set up, `unready`; and then what it gave."""
    sys.path[:0] = [root for root in roots if root not in sys.path]
    outcome: list[Any] = ["unready", "its last line never ran"]

    def show(expression: Callable[[], Any]) -> None:
        try:
            outcome[:] = ["value", settled(expression())]
        except NameError:
            raise
        except (Exception, SystemExit) as error:
            outcome[:] = ["error", f"{type(error).__name__}: {error}"]

    scope = {"__name__": __name__, "__package__": __package__, "__file__": __file__, "mumt_show": show}
    try:
        exec(compile(script, "<test>", "exec", dont_inherit=True), scope)
    except (Exception, SystemExit) as error:
        return ["unready", f"{type(error).__name__}: {error}"]
    return outcome
