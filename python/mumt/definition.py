"""A test that is a relation, and the functions through which a worker runs it."""

from __future__ import annotations

import contextlib
import copy
import inspect
import os
import sys
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any

from mumt.claims import FailedAssumption, Observed
from mumt.domains import Domains, Factory, NoDomain, hints_of, signature_of
from mumt.second_look import forgiven_sides, passing_answers
from mumt.validation import validator_of

# The name under which a module lists its definitions, in order.
LISTED = "__mumt_relations__"
# A number, since numbers cross to mumt fastest.
PASSED = 1


class Definition:
    def __init__(self, test: Callable[..., Any], given: dict[str, Any]) -> None:
        self.test, self.given = test, given
        self.body = inspect.unwrap(test)
        self.name = test.__qualname__.replace(".<locals>", "")
        self.file = os.path.abspath(self.body.__code__.co_filename)
        self.scope = self.body.__globals__
        self.signature = signature_of(test)
        for name in given:
            if name not in self.signature.parameters:
                raise TypeError(f"`{test.__name__}` has no parameter `{name}`")
        self.scope.setdefault(LISTED, []).append(self)

    def variables(self, supplied: Collection[str] = ()) -> dict[str, Any]:
        """The domain or the hint of each parameter that is drawn. A hint gives way to what pytest supplies."""
        hints, domains = hints_of(self.test), Domains(self.scope)

        def is_drawn(name: str, parameter: inspect.Parameter) -> bool:
            is_plain = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            is_open = is_plain and parameter.default is parameter.empty and name not in (*supplied, "self")
            return name in self.given or (is_open and name in hints and domains.can_draw(hints[name]))

        parameters = self.signature.parameters.items()
        return {name: self.given.get(name, hints.get(name)) for name, it in parameters if is_drawn(name, it)}

    def undrawn_signature(self, supplied: Collection[str] = ()) -> inspect.Signature:
        drawn, parameters = self.variables(supplied), self.signature.parameters.values()
        return self.signature.replace(parameters=[it for it in parameters if it.name not in drawn])

    def declarations(self, supplied: Collection[str] = ()) -> tuple[dict[str, Any], dict[str, Factory]]:
        """Each variable's domain, and the factories that these call."""
        domains = Domains(self.scope)
        # Saved failures name factories, so a factory's name must not depend on which of the module's tests run.
        for earlier in self.scope[LISTED][: self.scope[LISTED].index(self)]:
            for given in earlier.variables().values():
                with contextlib.suppress(NoDomain):
                    domains.of(given)
        domains.used.clear()
        params = {name: domains.of(given) for name, given in self.variables(supplied).items()}
        if not params:
            raise NoDomain(f'`{self.name}` has nothing to draw; give a domain, as in `@mumt.relation(n="int(0, 9)")`')
        return params, {name: factory for name, factory in domains.factories.items() if name in domains.used}

    @cached_property
    def alone(self) -> Entries:
        """For mumt's own workers, in which there are no fixtures."""
        call = self.test
        if "." in self.name:
            owner, _, method = self.name.rpartition(".")
            kind = Domains(self.scope).find(owner)
            call = partial(call, kind(method) if hasattr(kind, "setUp") else kind())
        if inspect.iscoroutinefunction(self.test):
            import asyncio

            start, loop = call, asyncio.new_event_loop()
            return Entries(self, lambda **drawn: loop.run_until_complete(start(**drawn)), {})
        return Entries(self, call, {})


class Entries:
    """The functions that a relation's spec names. They take the variables by position."""

    def __init__(self, definition: Definition, call: Callable[..., Any], fixtures: dict[str, Any]) -> None:
        self.params, self.factories = definition.declarations(fixtures)
        self.makers = SimpleNamespace(**{name: it.function for name, it in self.factories.items()})
        names = list(self.params)
        given_hints = {name: given for name, given in definition.given.items() if not isinstance(given, str)}
        hints = {**hints_of(definition.test), **given_hints}
        drawn_by_hint = (name for name in names if name in hints and not isinstance(definition.given.get(name), str))
        validators = {name: validator for name in drawn_by_hint if (validator := validator_of(hints[name]))}

        def named(args: Iterable[Any]) -> dict[str, Any]:
            drawn = dict(zip(names, args))
            for name, validator in validators.items():
                try:
                    drawn[name] = validator(drawn[name])
                except ValueError:
                    raise FailedAssumption from None
            return drawn

        def passes(args: tuple[Any, ...]) -> bool:
            try:
                call(**named(map(unshared, args)))
            except failures() as error:
                if is_no_verdict(error):
                    raise
                return False
            return True

        def judge(*args: Any) -> Any:
            Observed.was_apart = False
            try:
                call(**named(args))
            except failures() as error:
                if is_no_verdict(error):
                    raise
                return {"not_close" if Observed.was_apart else "assertion": place_of(error, definition.file)}
            return PASSED

        def answers(*args: Any) -> Any:
            return passing_answers(partial(passes, args))

        def sides(*args: Any) -> Any:
            return forgiven_sides(passes, args[:-1], definition.body, args[-1])

        def run(*args: Any) -> Any:
            call(**named(args))
            return PASSED

        def arguments(*args: Any) -> Any:
            return named(args)

        # By the hints a worker turns a name into an enum's member, or a list into a set.
        for entry in (judge, answers, sides, run, arguments):
            taken = [*names, answers_name(names)] if entry is sides else names
            parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in taken]
            entry.__module__ = definition.test.__module__
            entry.__annotations__ = {name: hints[name] for name in names if name in hints}
            entry.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        self.judge, self.answers, self.sides, self.run, self.arguments = judge, answers, sides, run, arguments


def unshared(value: Any) -> Any:
    """A copy for one run of a test, which may change it. What cannot be copied, such as a lock, is used as it is."""
    try:
        return copy.deepcopy(value)
    except (TypeError, copy.Error):
        return value


def answers_name(variables: Collection[str]) -> str:
    """The name of the parameter that `Entries.sides` has beyond the test's variables."""
    name = "answers"
    while name in variables:
        name += "_"
    return name


def failures() -> tuple[type[BaseException], ...]:
    """`pytest.fail` and `pytest.raises` raise no `AssertionError`."""
    pytest = sys.modules.get("pytest")
    return (AssertionError, pytest.fail.Exception) if pytest else (AssertionError,)


def is_no_verdict(error: BaseException) -> bool:
    """Whether it ends the whole test, and not just a group: Ctrl-C, a skip, or an expected failure."""
    kinds: list[type[BaseException]] = [KeyboardInterrupt]
    if pytest := sys.modules.get("pytest"):
        kinds += [pytest.skip.Exception, pytest.xfail.Exception, pytest.exit.Exception]
    if unittest := sys.modules.get("unittest"):
        kinds.append(unittest.SkipTest)
    return isinstance(error, tuple(kinds))


def place_of(error: BaseException, file: str) -> str:
    """The last line of the test's file that the error passed."""
    entry, line = error.__traceback__, 0
    while entry:
        line = entry.tb_lineno if entry.tb_frame.f_code.co_filename == file else line
        entry = entry.tb_next
    return f"{os.path.basename(file)}:{line}"
