"""Allows for the rounding in a test's own sums, which mumt cannot see as it sees a spec's.

`x + 2 * pi` rounds a small `x` by an ulp of 2π, far more than the ulps of `x` by which the second look moves it. So
the sums are read from the test's source, and the sides' slopes say how much their rounding can matter.
"""

from __future__ import annotations

import ast
import contextlib
import copy
import inspect
import itertools
import math
import textwrap
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Optional

Sides = list[dict[str, list[float]]]
Run = Callable[[dict[str, Any]], Optional[Sides]]

# A slope is measured over this many ulps, where a function's own noise is small beside it.
FAR = 4096
# The ulps of rounding that are allowed for, as in the second look: four on each of several floats.
SLACK = 16
# Each point moves the floats by unlike amounts, since equal moves may cancel.
STRIDES = (0.0, 0.618, 0.414)


@cache
def sums_in(test: Any) -> tuple[list[tuple[str, ast.expr]], list[ast.expr]]:
    """The assignments and the terms of sums that call nothing, and so can be evaluated again."""
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(test)))))
    except (OSError, SyntaxError):
        return [], []
    plain = [it for it in nodes if not any(isinstance(part, ast.Call) for part in ast.walk(it))]
    assigned = [(ast.unparse(it.targets[0]), it.value) for it in plain if isinstance(it, ast.Assign)]
    sums = [it for it in plain if isinstance(it, ast.BinOp) and isinstance(it.op, (ast.Add, ast.Sub))]
    return assigned, [term for it in sums for term in (it.left, it.right)]


def with_floats(value: Any, change: Callable[[float], float]) -> Any:
    if type(value) is float:
        return change(value)
    if type(value) in (list, tuple):
        return type(value)(with_floats(item, change) for item in value)
    if type(value) is dict:
        return {key: with_floats(item, change) for key, item in value.items()}
    value = copy.deepcopy(value)  # The test may change it.
    if getattr(getattr(value, "dtype", None), "kind", "") == "f" and hasattr(value, "flat") and value.ndim:
        value.flat[:] = [change(float(item)) for item in value.flat]
    return value


def largest(value: Any) -> float:
    sizes = [0.0]

    def note(number: float) -> float:
        sizes.append(abs(number))
        return number

    with_floats(float(value) if type(value) is int else value, note)
    return max(filter(math.isfinite, sizes))


def shifts_of(test: Any, drawn: dict[str, Any], supplied: dict[str, Any]) -> tuple[float, set[str]]:
    """The size of the largest term in the test's sums, and the variables that may be in them."""
    (assigned, terms), scope = sums_in(test), {**test.__globals__, **supplied, **drawn}

    def value_of(node: ast.expr) -> Any:
        return eval(compile(ast.Expression(node), "<sum>", "eval"), scope)

    for name, node in assigned:
        with contextlib.suppress(Exception):
            scope[name] = value_of(node)
    size, names = 0.0, {it.id for term in terms for it in ast.walk(term) if isinstance(it, ast.Name)}
    for term in terms:
        with contextlib.suppress(Exception):
            size = max(size, largest(value_of(term)))
    # A local name, such as that of a comprehension, may stand for a part of any variable.
    has_locals = not names <= {*test.__globals__, *supplied, *drawn}
    return size, set(drawn) if has_locals else names & set(drawn)


def widened(run: Run, test: Any, drawn: dict[str, Any], supplied: dict[str, Any]) -> Sides | None:
    """The sides at `drawn`, each allowed the gap that the rounding of the test's sums can make."""
    size, names = shifts_of(test, drawn, supplied)

    def points(step: float) -> Iterator[dict[str, Any]]:
        for stride in STRIDES:
            moves = (step * (1 + 2 * (place * stride % 1)) for place in itertools.count(1))

            def move(number: float, moves: Iterator[float] = moves) -> float:
                return number + next(moves)

            yield {name: with_floats(it, move if name in names else float) for name, it in drawn.items()}

    # The group's own point is left out of the slopes, so that a fault at exactly that point is not excused.
    nearby: list[Sides] = []
    for step in (FAR * math.ulp(size), -FAR * math.ulp(size)) if size and names else ():
        with contextlib.suppress(Exception):
            nearby = nearby or [sides for sides in map(run, points(step)) if sides]
    own = run(drawn)
    shape = [len(compared["left"]) for compared in own or ()]
    nearby = [sides for sides in nearby if [len(compared["left"]) for compared in sides] == shape]
    for at, compared in enumerate(own if own and nearby else ()):
        for place, side in itertools.product(range(shape[at]), ("left", "right")):
            values = [sides[at][side][place] for sides in nearby]
            spread = max(values) - min(values)
            compared["allowed"][place] += SLACK * spread / FAR if math.isfinite(spread) else 0.0
    return own
