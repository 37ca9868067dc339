"""Runs a sequence of calls on one object."""

from __future__ import annotations

from collections.abc import Callable, Iterator, MappingView
from typing import Any

from .errors import Lacks
from .targets import encode_result
from .values import SCALAR_CLASSES, Snapshot, encode, listed

# It takes a method's name, and the receiver with the arguments.
Caller = Callable[[str, list[Any]], Any]


def is_miscalled(error: Exception) -> bool:
    """Whether Python refused the arguments before the method began. Both sides of a relation would agree on that."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    is_ours = entry is not None and entry.tb_frame.f_globals.get("__package__") == __package__
    return type(error) is TypeError and is_ours and " argument" in str(error)


def outcomes(call: Caller, subject: Any, calls: list[list[Any]]) -> Iterator[tuple[Any, bool]]:
    """Each call's result or its error, and whether it is an error."""
    for name, *args in calls:
        try:
            if args or callable(getattr(type(subject), name, None)) or not hasattr(subject, name):
                result = call(name, [subject, *args])
            else:
                member = getattr(subject, name)
                result = member() if callable(member) else member
            # What is lazy must run before the next call does.
            is_lazy = type(result) not in SCALAR_CLASSES and isinstance(result, (Iterator, MappingView))
            outcome = (listed(result) if is_lazy and result is not subject else result), False
        except Lacks:
            raise
        except Exception as error:
            if is_miscalled(error):
                raise Lacks("TypeError", str(error)) from None
            outcome = error, True
        yield outcome


def trace(call: Caller, subject: Any, calls: list[list[Any]]) -> list[Any]:
    results = []
    for result, is_error in outcomes(call, subject, calls):
        if type(result) in SCALAR_CLASSES:
            results.append(result)
        elif is_error:
            results.append({"error": type(result).__name__})
        elif result is subject:
            results.append({"self": True})
        else:  # The next call may change it.
            results.append(Snapshot(encode(result, 1, encode_result)))
    return results


def apply(call: Caller, subject: Any, calls: list[list[Any]]) -> Any:
    for _ in outcomes(call, subject, calls):
        pass
    return subject
