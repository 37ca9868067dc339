"""The second look at a failed test: which calls of `close` failed it, and what they compared.

The test runs again, and `close` forgives some of the comparisons that it refused. If the test then passes, mumt
decides whether rounding accounts for those. So it does not matter how an answer reaches the assertion.
"""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Callable, Collection
from functools import partial
from types import CodeType, FrameType
from typing import Any, NamedTuple, TypedDict

from mumt.claims import Comparison, FailedAssumption, Observed
from mumt.nudges import FAR, STYLES, Nudger, nudging

# What each call of `close` was told, as one letter.
CLOSE, APART, FORGIVEN = "=", "x", "?"
# The ulps of rounding that are allowed for, as in a spec's second look: four on each of several floats.
SLACK = 16
# The nudged runs that measure a slope. A few may agree by chance, so more are made while the gap is in doubt.
LEAST_RUNS, MOST_RUNS = 3, 8

# Runs the test, and says whether it passed.
Test = Callable[[], bool]
# The calls that lead to a call of `close`.
Site = tuple[tuple[CodeType, int], ...]


class Sides(TypedDict):
    left: list[float]
    right: list[float]
    allowed: list[float]


class Refusal(NamedTuple):
    # Its place among the run's calls of `close`.
    turn: int
    site: Site
    gap: float


def refereed(test: Test, referee: Callable[[Comparison], bool]) -> bool:
    Observed.referee = referee
    try:
        return test()
    except FailedAssumption:
        return False
    finally:
        Observed.referee = None


def current_site() -> Site:
    frame: FrameType | None = sys._getframe(1)
    calls = []
    while frame and frame.f_code is not refereed.__code__:
        calls.append((frame.f_code, frame.f_lasti))
        frame = frame.f_back
    return tuple(calls)


def forgiving(test: Test, sites: Collection[Site], turn: int | None) -> tuple[str | None, list[Refusal]]:
    """Forgives the calls at `sites`, and that of this `turn`. Gives the answers, if it passed, and the refusals."""
    answers: list[str] = []
    refusals: list[Refusal] = []

    def referee(comparison: Comparison) -> bool:
        if comparison.is_close:
            answers.append(CLOSE)
        elif (site := current_site()) in sites or len(answers) == turn:
            answers.append(FORGIVEN)
        else:
            gaps = (abs(a - b) for a, b in zip(comparison.lefts, comparison.rights))
            refusals.append(Refusal(len(answers), site, max(gaps)))
            answers.append(APART)
        return answers[-1] != APART

    with contextlib.suppress(Exception):  # A forgiven comparison may lead where the test was never meant to go.
        if refereed(test, referee):
            return "".join(answers), refusals
    return None, refusals


def passing_answers(test: Test) -> str | None:
    """Answers of `close` with which the test passes; `None` if it fails for another reason."""
    sites: set[Site] = set()
    answers, refusals = forgiving(test, sites, None)
    while answers is None and refusals:
        # The last refusal is the likeliest to have failed the test. An earlier one may only have chosen a path.
        rivals = [refusal for refusal in refusals if refusal.site == refusals[-1].site]
        # In `any(close(a, b) for b in bs)` one is enough.
        if len(rivals) > 1 and (answers := forgiving(test, sites, min(rivals, key=lambda it: it.gap).turn)[0]):
            break
        sites.add(rivals[0].site)
        answers, refusals = forgiving(test, sites, None)
    return answers if answers and FORGIVEN in answers else None


def compared(test: Test, answers: str) -> list[Sides] | None:
    """The sides of the forgiven calls, in a run that is given `answers` and so takes the same path."""
    remaining, found = iter(answers), []

    def referee(comparison: Comparison) -> bool:
        answer = next(remaining, None)
        if answer == FORGIVEN:
            found.append(Sides(left=comparison.lefts, right=comparison.rights, allowed=comparison.allowed_gaps()))
        return comparison.is_close if answer is None else answer != APART

    return found if refereed(test, referee) and len(found) == answers.count(FORGIVEN) else None


def spread(values: list[float]) -> float:
    """Their range without its largest gap, which may be a jump of the function and no slope."""
    ordered = sorted(values)
    gaps = sorted(b - a for a, b in zip(ordered, ordered[1:]))
    return sum(gaps[:-1]) if all(map(math.isfinite, gaps)) else 0.0


def widened(own: list[Sides], nearby: list[list[Sides]]) -> list[Sides]:
    """The group's own point is left out of the slopes, so that a fault at exactly that point is not excused."""

    def slack(at: int, place: int) -> float:
        lefts, rights = [run[at]["left"][place] for run in nearby], [run[at]["right"][place] for run in nearby]
        return SLACK * (spread(lefts) + spread(rights)) / FAR

    return [
        {**sides, "allowed": [gap + slack(at, place) for place, gap in enumerate(sides["allowed"])]}
        for at, sides in enumerate(own)
    ]


def are_within(comparisons: list[Sides]) -> bool:
    triples = (triple for sides in comparisons for triple in zip(sides["left"], sides["right"], sides["allowed"]))
    return all(left == right or abs(left - right) <= allowed for left, right, allowed in triples)


def forgiven_sides(passes: Callable[[Any], bool], args: Any, body: Any, answers: str) -> list[Sides] | None:
    """What the forgiven calls compare, each allowed the gap that the rounding in the test's `body` can make."""
    own = compared(partial(passes, args), answers)
    if own is None:
        return None
    shape = [len(sides["left"]) for sides in own]

    def run_with(nudger: Nudger) -> list[Sides] | None:
        run = None
        with contextlib.suppress(Exception), nudging(body, nudger):
            run = compared(partial(passes, nudger(args, is_arithmetic=False)), answers)
        return run if run and [len(sides["left"]) for sides in run] == shape else None

    for style in STYLES:
        baseline = Nudger(style)
        nearby: list[list[Sides]] = []
        run_with(baseline)
        for seed in range(MOST_RUNS):
            if run := run_with(Nudger(style, seed, baseline)):
                nearby.append(run)
            elif not nearby:
                break
            if len(nearby) >= LEAST_RUNS and are_within(widened(own, nearby)):
                break
        if len(nearby) >= LEAST_RUNS:
            return widened(own, nearby)
    return own
