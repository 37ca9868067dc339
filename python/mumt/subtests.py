"""Subtests inside a relation."""

from __future__ import annotations

import contextlib
import sys
import unittest
from collections.abc import Iterator
from typing import Any
from unittest import mock


def plain_subtest(*_args: object, **_named: object) -> contextlib.AbstractContextManager[None]:
    """A subtest whose failure is its group's. A skip still ends only the subtest."""
    pytest = sys.modules.get("pytest")
    return contextlib.suppress(unittest.SkipTest, *([pytest.skip.Exception] if pytest else []))


@contextlib.contextmanager
def without_subtests(args: tuple[Any, ...], fixtures: dict[str, Any]) -> Iterator[None]:
    """A subtest reports its failure to the test runner and swallows it, so mumt could neither shrink nor save it."""
    with contextlib.ExitStack() as stack:
        if args and isinstance(args[0], unittest.TestCase):
            stack.enter_context(mock.patch.object(args[0], "subTest", plain_subtest))
        if hasattr(fixtures.get("subtests"), "test"):
            stack.enter_context(mock.patch.object(fixtures["subtests"], "test", plain_subtest))
        yield
