"""What a relation's body returns."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any


def judge_returned(test: Callable[..., Any], returned: object) -> None:
    """A returned bool is the test's claim. Any other value, such as a generator, would pass unseen."""
    __tracebackhide__ = True
    if returned is False:
        raise AssertionError(f"`{test.__name__}` returned False")
    if returned is not None and returned is not True:
        kind = type(returned).__name__
        raise TypeError(f"`{test.__name__}` returned a `{kind}`, which nothing judges; use `assert`, and no `yield`")


def judged(test: Callable[..., Any]) -> Callable[..., Any]:
    """The test, failing where it returns what is false or was never run."""

    def run(*args: Any, **named: Any) -> None:
        __tracebackhide__ = True
        judge_returned(test, test(*args, **named))

    async def run_async(*args: Any, **named: Any) -> None:
        __tracebackhide__ = True
        judge_returned(test, await test(*args, **named))

    return functools.wraps(test)(run_async if inspect.iscoroutinefunction(test) else run)
