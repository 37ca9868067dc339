"""Forks a worker that has imported the code, so that a fresh process needs no import."""

from __future__ import annotations

import gc
import importlib
import os
import sys
from collections.abc import Callable

from .targets import TARGETS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KILL = 9


def read(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def open_files() -> set[str]:
    """What each descriptor leads to. Nothing where there is no `/proc`."""
    folder = "/proc/self/fd"
    links = [f"{folder}/{name}" for name in os.listdir(folder)] if os.path.isdir(folder) else []
    return {os.readlink(link) for link in links if os.path.lexists(link)}


FIRST_FILES = open_files()
# The copy that has ended last. Until it is reaped, no other process can get its id.
ENDED: list[int] = []


def would_share_state() -> bool:
    """Whether copies would share something that the import made, or would lack it."""
    signal = importlib.import_module("_signal")
    try:
        return (
            not open_files() <= FIRST_FILES
            or " rw-s " in read("/proc/self/maps")
            or bool(read(f"/proc/self/task/{os.getpid()}/children"))
            or signal.getsignal(signal.SIGCHLD) != signal.SIG_DFL
            or signal.getitimer(signal.ITIMER_REAL)[0] > 0
        )
    except OSError:
        return True


def import_for_copies() -> None:
    """Most copies need these, and would each compile them."""
    from .conversion import Parameters  # noqa: F401
    from .coverage import cover  # noqa: F401
    from .observation import observe  # noqa: F401
    from .recipes import built  # noqa: F401


def fork(expected_id: int, reply: Callable[[dict[str, Any]], None]) -> tuple[int, int] | None:
    """In the copy, gives its descriptors for requests and replies. Here it returns once the copy has ended."""
    if ENDED:
        os.waitpid(ENDED.pop(), 0)
        import_for_copies()
    elif os.getpid() != expected_id or would_share_state():
        reply({})
        return None
    # A fork seeds this generator afresh, though the import may have seeded it.
    generator: Any = getattr(sys.modules.get("random"), "_inst", None)
    state = generator and generator.getstate()
    (requests, mumts_requests), (mumts_replies, replies) = os.pipe(), os.pipe()
    gc.freeze()  # Otherwise the first collection would touch, and so copy, every page.
    copy = os.fork()
    own, others = (requests, replies), (mumts_requests, mumts_replies)
    for descriptor in own if copy else others:
        os.close(descriptor)
    if not copy:
        if generator:
            generator.setstate(state)
        TARGETS.clear()
        return own
    # A copy lacks the other threads. They are counted only now, since some libraries stop theirs for a fork.
    if len(os.listdir("/proc/self/task")) > 1:
        os.kill(copy, KILL)
        os.waitpid(copy, 0)
        reply({})
    else:
        reply({"pipes": others})
        ending: Any = os.waitid(os.P_PID, copy, os.WEXITED | os.WNOWAIT)
        ENDED.append(copy)
        reply({"status": ending.si_status << 8 if ending.si_code == os.CLD_EXITED else ending.si_status})
    for descriptor in others:
        os.close(descriptor)
    return None
