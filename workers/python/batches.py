"""Runs a batch of calls on one function, and packs its results."""

from __future__ import annotations

import json
import sys
from array import array
from collections.abc import Callable, Iterator
from itertools import repeat

from .errors import Overdue, describe, tell_listeners
from .values import MOST_ITEMS, NUMBER_CODES, SCALAR_CLASSES, UnsupportedResult, copied, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .values import Encoder

# In JSON, turns each digit into a zero, and what may stand before a number into a comma.
SHAPES = bytes.maketrans(b"123456789[:-", b"000000000,,,")


class Target:
    batches = 0
    # Makes the next call of a batch, for a tracer or a debugger that must know where each starts.
    watcher: Callable[[Target, Iterator[Any]], Any] | None = None

    def __init__(
        self, call: Callable[..., Any], function: Any, package: tuple[str, ...], rejects: list[str], encoder: Encoder
    ) -> None:
        self.call = call
        # `call` in two steps: the arguments as the function gets them, and the call with those.
        self.convert: Callable[..., tuple[Any, ...]] = lambda *args: args
        self.call_converted = call
        self.function = function
        self.package = package
        self.rejects = rejects
        self.encoder = encoder
        self.returns_scalars = False
        # Until a result proves otherwise, all are taken for plain data.
        self.is_plain = True

    @staticmethod
    def watch_calls(watcher: Callable[[Target, Iterator[Any]], Any] | None) -> None:
        Target.watcher = watcher

    def failure(self, error: BaseException) -> dict[str, Any]:
        described = describe(error, self.rejects, self.package)
        if not described["rejected"]:
            tell_listeners(error, "call")
        return described

    def drain(self, source: Iterator[Any], count: int) -> tuple[list[Any], list[tuple[int, dict[str, Any]]]]:
        """Run the calls at C speed, and come back to them after each exception."""
        Target.batches += 1
        values: list[Any] = []
        errors = []
        while len(values) < count:
            try:
                values.extend(source)
                if len(values) < count:  # The target's own StopIteration ended the loop.
                    raise StopIteration
            except BaseException as error:
                errors.append((len(values), self.failure(error)))
                values += [None] * (count - len(values) if isinstance(error, Overdue) else 1)
        return values, errors

    def keep(self, result: Any) -> Any:
        """A result is copied at once: the next call may change it."""
        if self.is_plain:
            try:
                return copied(result)
            except UnsupportedResult:
                self.is_plain = False
        return Encoded(encode(result, 0, self.encoder))

    def answer(self, results: Iterator[Any], count: int) -> tuple[str, bytes]:
        if watcher := Target.watcher:
            results = map(watcher, repeat(self, count), repeat(results))
        is_raw, is_encoded = self.returns_scalars, not (self.returns_scalars or self.is_plain)
        careful = map(encode, results, repeat(0), repeat(self.encoder))
        values, errors = self.drain(results if is_raw else careful if is_encoded else map(self.keep, results), count)
        kinds = set(map(type, values))
        if is_raw and kinds == {sys.modules.get("numpy") and sys.modules["numpy"].float64}:
            kinds = {float}
        self.returns_scalars = kinds <= {float, int} or (kinds <= {str, bool} and self.is_plain)
        if len(kinds) == 1 and (code := NUMBER_CODES.get(next(iter(kinds)))):
            try:
                return code, array(code, values).tobytes()
            except OverflowError:
                pass
        if not is_encoded and (kinds <= SCALAR_CLASSES if is_raw else self.is_plain):
            if reply := as_plain_json({"results": values, "errors": errors}):
                return reply
            self.is_plain = False
        for at in range(0 if is_encoded else count):
            try:
                values[at] = values[at].value if type(values[at]) is Encoded else encode(values[at], 0, self.encoder)
            except BaseException as error:
                errors.append((at, describe(error, self.rejects, self.package)))
                values[at] = None
        return as_json({"results": values, "errors": errors})


class Encoded:
    def __init__(self, value: Any) -> None:
        self.value = value


def as_json(reply: dict[str, Any]) -> tuple[str, bytes]:
    return "J", json.dumps(reply, separators=(",", ":"), check_circular=False).encode()


def as_plain_json(reply: dict[str, Any]) -> tuple[str, bytes] | None:
    """`None` if something in it may need a tag or meet a limit: a NaN, a long integer, a `$` key, a huge list."""
    try:
        payload = json.dumps(reply, separators=(",", ":"), check_circular=False, allow_nan=False, ensure_ascii=False)
        encoded = payload.encode()
    except (ValueError, RecursionError):
        return None
    shapes = encoded.translate(SHAPES)
    has_tags = b'"$' in encoded and encoded.count(b'"$') > encoded.count(b'[{"$tuple":null}')
    is_doubtful = b"," + b"0" * 19 in shapes or has_tags or len(encoded) > MOST_ITEMS
    return None if is_doubtful else ("J", encoded)
