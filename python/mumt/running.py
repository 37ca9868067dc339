"""Runs a relation as one test: the search, and then its smallest failure in the test's own frame."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

from mumt.claims import FailedAssumption
from mumt.definition import Definition, Entries
from mumt.domains import NoDomain
from mumt.host import Abandoned, Host, Verdict


def fail(text: str) -> NoReturn:
    raise AssertionError(text)


def show(verdict: Verdict) -> None:
    if verdict.row is not None:
        print(f"\n{verdict.report}", file=sys.stderr)


@dataclass
class Case:
    """What a test runner says of the test that is running, and what it is told in return."""

    # Such as `[3-metres]`, from `parametrize`.
    suffix: str = ""
    flags: list[str] = field(default_factory=list)
    # The test reads its own output, as with `capsys`.
    reads_output: bool = False
    show: Callable[[Verdict], object] = show
    fail: Callable[[str], NoReturn] = fail


CASES = [Case()]


@contextlib.contextmanager
def undisturbed(case: Case) -> Iterator[None]:
    """Thousands of groups run, so only the last one may print or stop at a breakpoint."""
    with contextlib.ExitStack() as stack:
        for owner, name in ((sys, "breakpointhook"), (sys.modules.get("pdb"), "set_trace")):
            if owner:
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, lambda *_args, **_keywords: None)
        if not case.reads_output:
            nowhere = stack.enter_context(open(os.devnull, "w", errors="replace"))
            stack.enter_context(contextlib.redirect_stdout(nowhere))
            stack.enter_context(contextlib.redirect_stderr(nowhere))
        yield


@contextlib.contextmanager
def concluding(case: Case, verdict: Verdict) -> Iterator[None]:
    """Around the last run of a failure. If that raises nothing, the test fails all the same."""
    __tracebackhide__ = True
    case.show(verdict)
    with contextlib.suppress(FailedAssumption):
        yield
    if verdict.status != "holds":
        case.fail(verdict.report if verdict.row is None else "The failure did not repeat when it ran once more.")


def host_of(case: Case, definition: Definition, call: Callable[..., Any], fixtures: dict[str, Any]) -> Host:
    try:
        return Host(definition, Entries(definition, call, fixtures), definition.name + case.suffix)
    except NoDomain as error:
        cause = str(error)
    case.fail(cause)  # Outside the handler, so that mumt's own frames are not shown.


def run(definition: Definition, args: tuple[Any, ...], supplied: dict[str, Any]) -> None:
    __tracebackhide__ = True
    case, test = CASES[-1], partial(definition.test, *args, **supplied)
    host = host_of(case, definition, test, supplied)
    with undisturbed(case), host.interruption() as interrupt:
        verdict = host.check(case.flags, interrupt)
    with concluding(case, verdict):
        if verdict.row is not None:
            test(**host.arguments(verdict.row))


async def run_async(definition: Definition, args: tuple[Any, ...], supplied: dict[str, Any]) -> None:
    """Groups run on the test's own event loop, to which its fixtures may be bound. A thread talks to mumt."""
    __tracebackhide__ = True
    case, test, loop = CASES[-1], partial(definition.test, *args, **supplied), asyncio.get_running_loop()
    running: concurrent.futures.Future[BaseException | None] = concurrent.futures.Future()
    is_over = False

    async def outcome(drawn: dict[str, Any]) -> BaseException | None:
        try:
            await test(**drawn)
        except (asyncio.CancelledError, KeyboardInterrupt):
            raise
        except BaseException as error:  # A `SystemExit` would stop the loop.
            return error
        return None

    def call(**drawn: Any) -> None:
        nonlocal running
        if is_over:
            raise KeyboardInterrupt
        running = asyncio.run_coroutine_threadsafe(outcome(drawn), loop)
        try:
            error = running.result()
        except concurrent.futures.CancelledError:
            raise (KeyboardInterrupt if is_over else Abandoned) from None
        if error:
            raise error

    host = host_of(case, definition, call, supplied)
    try:
        with undisturbed(case):
            verdict = await asyncio.to_thread(host.check, case.flags, lambda: running.cancel())
    finally:
        is_over = True
        running.cancel()
    with concluding(case, verdict):
        if verdict.row is not None:
            await test(**host.arguments(verdict.row))
