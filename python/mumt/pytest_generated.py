"""Lets `pytest_generate_tests` supply a relation's hinted parameters, which would otherwise be drawn."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from mumt.definition import Definition


@pytest.hookimpl(hookwrapper=True)
def pytest_generate_tests(metafunc: Any) -> Generator[None, None, None]:
    """Shows those parameters to the other hooks, and hides again the ones that none of them takes."""
    definition = getattr(metafunc.function, "mumt", None)
    drawn = definition.variables(metafunc.fixturenames) if isinstance(definition, Definition) else {}
    hinted = [name for name in drawn if definition and name not in definition.given]
    metafunc.fixturenames.extend(hinted)
    yield
    taken = tuple(name for name in hinted if any(name in call.params for call in metafunc._calls))
    for name in set(hinted).difference(taken):
        metafunc.fixturenames.remove(name)
    wanted = metafunc.definition._fixtureinfo
    for field in ("argnames", "initialnames") if taken else ():
        object.__setattr__(wanted, field, getattr(wanted, field) + taken)  # It is frozen.
