"""Runs a test with its floats nudged, to see how far the rounding of its own arithmetic can move what it compares.

mumt sees each sum of a spec, and none of a test's: `x + 2 * pi` rounds a small `x` by an ulp of 2π, and the sum of
balances that cancel is off by an ulp of the largest. So the test is compiled again, with each value that it reads or
computes passed through a function that moves its floats a little.
"""

from __future__ import annotations

import ast
import cmath
import contextlib
import linecache
import random
import sys
from collections.abc import Iterator, ValuesView
from functools import cache
from types import CodeType, GeneratorType
from typing import Any, NamedTuple

# Floats move by about this many ulps, so that a function's own noise is small beside the effect.
FAR = 4096
# A change of more than this many moves of the largest float is taken for a jump.
STEEPEST = 64
# No identifier, so it hides no name of the test's.
HOOK = "@mumt_nudged"


class Style(NamedTuple):
    """Which floats move, and whether away from zero (1) or toward it (-1)."""

    only_arithmetic: bool
    direction: int


# The code under test may refuse what one style makes: a number past its bound, a matrix that is no longer symmetric.
STYLES = (Style(False, -1), Style(False, 1), Style(True, -1), Style(True, 1))


class Instrumenter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        # A loop that waits for a list to be empty, or for a float to be exact, might never end.
        if isinstance(node, ast.While) or type(node).__name__ in ("MatchValue", "MatchClass", "MatchMapping"):
            return node
        if isinstance(node, ast.Assert):
            # An exact assertion need not survive the nudges.
            return ast.copy_location(ast.Expr(self.visit(node.test)), node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            # A call that is made for its effect must get the list that it is to change, and not a copy.
            call = node.value
            call.args = [self.inside(arg) for arg in call.args]
            return node
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        is_value = isinstance(node, (ast.Call, ast.BinOp, ast.Await)) or (
            is_read and isinstance(node, (ast.Name, ast.Attribute, ast.Subscript))
        )
        node = self.inside(node)
        if not is_value:
            return node
        hook_args: list[Any] = [node, ast.Constant(isinstance(node, ast.BinOp))]
        return ast.copy_location(ast.Call(ast.Name(HOOK, ast.Load()), hook_args, []), node)

    def inside(self, node: Any) -> Any:
        """Instruments the parts of `node`. Of a container only the item that is read moves, so that none is copied."""
        if isinstance(node, ast.Subscript):
            node.value = self.inside(node.value)
            return node
        return self.generic_visit(node)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@cache
def instrumented(file: str) -> dict[tuple[str, int], CodeType]:
    """The code of each function in a file, by its name and first line."""
    tree = Instrumenter().visit(ast.parse("".join(linecache.getlines(file))))
    module = compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)
    return {(code.co_name, code.co_firstlineno): code for code in nested(module)}


class Nudger:
    """Moves the floats of one run. With no `baseline` it only lists them, and so can be the baseline of others."""

    def __init__(self, style: Style, seed: int = 0, baseline: Nudger | None = None) -> None:
        self.style, self.dice, self.baseline = style, random.Random(seed), baseline
        self.seen: list[complex] = []
        self.largest = 0.0

    def __call__(self, value: Any, is_arithmetic: bool) -> Any:
        return self.moved(value) if is_arithmetic or not self.style.only_arithmetic else value

    def move(self, number: complex, epsilon: float) -> complex:
        """Floats move by unlike amounts, since equal moves may cancel."""
        turn = len(self.seen)
        self.seen.append(number)
        if not cmath.isfinite(number):
            return 0.0
        self.largest = max(self.largest, abs(number))
        if self.baseline is None:
            return 0.0
        own = number * self.style.direction * FAR * epsilon * self.dice.uniform(1, 3)
        # What earlier moves made of a result shows how much it was rounded. Those effects may cancel exactly, as in
        # a list less its mean, while rounding does not. So each is scaled by chance, unless it is a jump.
        inherited = number - self.baseline.seen[turn] if turn < len(self.baseline.seen) else 0.0
        is_slope = abs(inherited) <= STEEPEST * FAR * epsilon * self.largest
        return own + inherited * self.dice.uniform(-0.5, 0.5) if is_slope else own

    def moved(self, value: Any) -> Any:
        kind = type(value)
        if kind in (float, complex):
            return value + self.move(value, sys.float_info.epsilon)
        if kind is dict:
            items = dict(zip(value, map(self.moved, value.values())))
            return items if any(items[key] is not value[key] for key in value) else value
        if kind in (list, tuple) or (isinstance(value, tuple) and hasattr(kind, "_make")):
            parts = list(map(self.moved, value))
            return getattr(kind, "_make", kind)(parts) if any(a is not b for a, b in zip(parts, value)) else value
        if isinstance(value, ValuesView):
            return list(map(self.moved, value))
        if kind is GeneratorType:
            return (self.moved(item) for item in value)
        numpy = sys.modules.get("numpy")
        if numpy and hasattr(kind, "__array__") and isinstance(dtype := getattr(value, "dtype", None), numpy.dtype):
            if dtype.kind in "fc":
                epsilon = float(numpy.finfo(dtype).eps)
                moves = [self.move(number, epsilon) for number in numpy.ravel(value).tolist()]
                return value + numpy.reshape(moves, value.shape).astype(dtype)
        return value


@contextlib.contextmanager
def nudging(test: Any, nudger: Nudger) -> Iterator[None]:
    """Meanwhile `test` moves its floats. It is changed in place, so that its decorators still apply."""
    usual = test.__code__
    test.__code__ = instrumented(usual.co_filename)[usual.co_name, usual.co_firstlineno]
    test.__globals__[HOOK] = nudger
    try:
        yield
    finally:
        test.__code__ = usual
