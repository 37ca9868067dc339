"""Runs a sequence of calls on one object."""

from __future__ import annotations

from collections.abc import Callable, Iterator, MappingView
from typing import Any

from .errors import Lacks
from .targets import encode_result
from .values import SCALAR_CLASSES, Snapshot, encode, finish, listed

# For an object and a method's name, it gives what to call if the method itself will not do.
Binder = Callable[[Any, str], "Callable[..., Any] | None"]


def is_miscalled(error: Exception) -> bool:
    """Whether Python refused the arguments before the method began. Both sides of a relation would agree on that."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    is_ours = entry is not None and entry.tb_frame.f_globals.get("__package__") == __package__
    return is_ours and " argument" in str(error)


def run(bind: Binder, subject: Any, calls: list[list[Any]], keep: Callable[[Any], Any]) -> list[Any]:
    """Each call's result, as `keep` makes it unless it is a scalar, or its error's class."""
    results: list[Any] = []
    special = {name: bind(subject, name) for name in {call[0] for call in calls}}
    for name, *args in calls:
        try:
            result = (special[name] or getattr(subject, name))(*args)
            if type(result) in SCALAR_CLASSES:
                results.append(result)
                continue
            # What is lazy must run before the next call does.
            result = finish(result) if hasattr(type(result), "__await__") else result
            if result is not subject and isinstance(result, (Iterator, MappingView)):
                result = listed(result)
        except Lacks:
            raise
        except Exception as error:
            if type(error) is TypeError and is_miscalled(error):
                raise Lacks("TypeError", str(error)) from None
            results.append({"error": type(error).__name__})
        else:
            results.append({"self": True} if result is subject else keep(result))
    return results


def trace(bind: Binder, subject: Any, calls: list[list[Any]]) -> list[Any]:
    # The next call may change a result, so it is encoded at once.
    return run(bind, subject, calls, lambda result: Snapshot(encode(result, 1, encode_result)))


def apply(bind: Binder, subject: Any, calls: list[list[Any]]) -> Any:
    run(bind, subject, calls, lambda _result: None)
    return subject
