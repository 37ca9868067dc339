"""Runs a sequence of calls on one object."""

from __future__ import annotations

from collections.abc import Callable, Iterator, MappingView
from typing import Any

from .errors import Lacks, is_miscalled
from .targets import encode_result
from .values import Snapshot, encode, finish, listed

# For an object and a method's name, it gives what to call if the method itself will not do.
Binder = Callable[[Any, str], "Callable[..., Any] | None"]
# By class, the methods that are known to need no stand-in.
PLAIN_METHODS: dict[type, set[str]] = {}
# An integer of this size needs no encoding.
SMALL = 1 << 53


def run(bind: Binder, subject: Any, calls: list[list[Any]], keep: Callable[[Any], Any]) -> list[Any]:
    """Each call's result, or its error's class. `keep` encodes a result, since the next call may change it."""
    results: list[Any] = []
    plain = PLAIN_METHODS.setdefault(type(subject), set())
    for call in calls:
        name = call[0]
        try:
            if name in plain or (stand_in := bind(subject, name)) is None:
                plain.add(name)
                result = getattr(subject, name)(*call[1:])
            else:
                result = stand_in(*call[1:])
            if result is None or type(result) is bool or (type(result) is int and -SMALL < result < SMALL):
                results.append(result)
                continue
            # What is lazy must run before the next call does.
            result = finish(result) if hasattr(type(result), "__await__") else result
            if result is not subject and isinstance(result, (Iterator, MappingView)):
                result = listed(result)
        except Lacks:
            raise
        except Exception as error:
            if is_miscalled(error):
                raise Lacks("TypeError", str(error)) from None
            results.append({"error": type(error).__name__})
        else:
            results.append({"self": True} if result is subject else keep(result))
    return results


def trace(bind: Binder, subject: Any, calls: list[list[Any]]) -> Snapshot:
    return Snapshot(run(bind, subject, calls, lambda result: encode(result, 1, encode_result)))


def apply(bind: Binder, subject: Any, calls: list[list[Any]]) -> Any:
    run(bind, subject, calls, lambda _result: None)
    return subject
