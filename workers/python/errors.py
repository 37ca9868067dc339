"""Describes an exception: whether it was meant, and where in the user's code it came from."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from opcode import opmap
from types import ModuleType

from .values import UnsupportedResult, encode, package_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    Stage = Literal["load", "call"]

RAISE = bytes([opmap["RAISE_VARARGS"]])
MISCALL_WORDS = (" takes ", " missing ", " unexpected ", " multiple values ", " expected ")
INVALID_INPUT = "__mumt_invalid_input__"
LISTENERS: list[Callable[[BaseException, Stage], None]] = []


class Lacks(Exception):
    """An operation that an object does not have, with the name of Python's error for that, and a message."""


class Overdue(BaseException):
    """Ends a mutant's call that has run too long."""


def is_installed(path: str) -> bool:
    """Whether a file is in a folder where pip or the system puts packages."""
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def is_users(path: str) -> bool:
    """Whether a file is the user's own, and not part of Python or of an installed package."""
    return os.path.isfile(path) and not is_installed(path) and not path.startswith(os.path.dirname(os.__file__))


@cache  # A mutant may raise on every call, and asking the file system each time would be most of its cost.
def shown_path(path: str) -> str:
    """Empty unless the file is the user's own."""
    return os.path.relpath(path) if is_users(path) else ""


def listen_for_errors(listener: Callable[[BaseException, Stage], None]) -> None:
    """It is told of each error that ends a load, or ends a call and is not rejected."""
    LISTENERS.append(listener)


def tell_listeners(error: BaseException, stage: Stage) -> None:
    for listener in LISTENERS:
        listener(error, stage)


def package_paths(module: ModuleType, function: Any) -> tuple[str, ...]:
    """How the paths start of the files in a function's package."""
    starts = []
    for name in {module.__name__.partition(".")[0], package_of(function)}:
        members = getattr(sys.modules.get(name), "__dict__", {})
        starts += [os.path.join(folder, "") for folder in members.get("__path__", ())]
        starts += [members.get("__file__", ""), f"<frozen {name}>", f"<frozen {name}."]
    return tuple(filter(None, starts))


def is_deliberate(error: BaseException, package: tuple[str, ...]) -> bool:
    """Whether the author's `raise` or `assert` started it. Raising it again leaves the innermost entry as it was."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    if not entry:
        return False
    code = entry.tb_frame.f_code
    is_own = code.co_filename.startswith(package) or bool(shown_path(code.co_filename))
    return is_own and code.co_code.startswith(RAISE, entry.tb_lasti)


def is_miscalled(error: BaseException) -> bool:
    """Whether Python refused the arguments before the code began. That is the relation's own mistake."""
    entry = error.__traceback__ if type(error) is TypeError else None
    while entry and entry.tb_next:
        entry = entry.tb_next
    is_ours = entry is not None and entry.tb_frame.f_globals.get("__package__") == __package__
    return is_ours and " argument" in str(error) and any(word in str(error) for word in MISCALL_WORDS)


def class_names(error: BaseException) -> set[str]:
    kinds = type(error).__mro__
    return {kind.__name__ for kind in kinds} | {f"{kind.__module__}.{kind.__name__}" for kind in kinds}


def mark_invalid_input(error: BaseException) -> None:
    """It was raised while an argument was made, so it says nothing of the call that was to get that argument."""
    vars(error)[INVALID_INPUT] = True


def describe(error: BaseException, rejects: Sequence[str] = (), package: tuple[str, ...] = ()) -> dict[str, Any]:
    if isinstance(error, Lacks):
        return {"lacks": True, "name": error.args[0], "message": error.args[1], "place": None, "rejected": False}
    if isinstance(error, Overdue):
        return {"timed_out": True, "name": "timed out", "message": "it ran far too long", "rejected": True}
    names = class_names(error)
    try:
        message = f"exit({error.code!r}) was called" if isinstance(error, SystemExit) else str(error)
    except Exception:
        message = ""
    rejected = not names.isdisjoint(rejects) or INVALID_INPUT in vars(error)
    place, frame = None, error.__traceback__
    while frame and not rejected:
        if path := shown_path(frame.tb_frame.f_code.co_filename):
            place = f"{path}:{frame.tb_lineno}"
        frame = frame.tb_next
    described: dict[str, Any] = {"name": type(error).__name__, "message": encode(message[:2000]), "place": place}
    described["rejected"] = rejected
    is_the_calls_own = not isinstance(error, UnsupportedResult) and INVALID_INPUT not in vars(error)
    described["classes"] = list(names) if is_the_calls_own and not is_miscalled(error) else []
    return {**described, "is_deliberate": True} if is_deliberate(error, package) else described
