"""`@mumt.relation`."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

from mumt.definition import Definition
from mumt.returns import judged

Result = TypeVar("Result")


@overload
def relation(test: Callable[..., Result], /) -> Callable[..., Result]: ...
@overload
def relation(**domains: object) -> Callable[[Callable[..., Result]], Callable[..., Result]]: ...
def relation(test: Callable[..., Any] | None = None, /, **domains: object) -> Any:
    """Make a test a relation: mumt runs it on many groups of values, and shrinks one that fails.

    Each keyword gives a parameter its domain: text, as in a spec, or a type. Other parameters are drawn by their
    hints, unless they are fixtures. A fixture is set up once, and shared by all of the test's groups.
    """
    if test is None:
        return lambda test: decorate(test, domains)
    if not inspect.isfunction(inspect.unwrap(test)):
        raise TypeError('`mumt.relation` takes domains by name, as in `@mumt.relation(n="int(0, 9)")`')
    return decorate(test, domains)


def decorate(test: Callable[..., Any], domains: dict[str, object]) -> Any:
    definition = Definition(judged(test), domains)

    # mumt's own workers import this module too, and never need `running`.
    def check(*args: Any, **supplied: Any) -> None:
        __tracebackhide__ = True
        from mumt.running import run
        from mumt.subtests import without_subtests

        with without_subtests(args, supplied):
            run(definition, args, supplied)

    async def check_async(*args: Any, **supplied: Any) -> None:
        __tracebackhide__ = True
        from mumt.running import run_async
        from mumt.subtests import without_subtests

        with without_subtests(args, supplied):
            await run_async(definition, args, supplied)

    wrapper: Any = functools.wraps(test)(check_async if inspect.iscoroutinefunction(test) else check)
    wrapper.mumt, wrapper.__signature__ = definition, definition.undrawn_signature()
    return wrapper
