"""Tracebacks and pdb, for `mumt replay`."""

from __future__ import annotations

import bdb
import faulthandler
import os
import pdb
import sys
import traceback
from collections.abc import Iterator
from types import FrameType, TracebackType
from typing import Any

from .batches import Target
from .errors import Lacks, is_users, listen_for_errors


def is_mumts(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__" or frame.f_globals.get("__package__") in (__package__, "mumt")


class Stepper(pdb.Pdb):
    """Stops first in the code under test, and never in the worker."""

    package: tuple[str, ...] = ()
    has_entered = False

    def stop_here(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        self.has_entered |= not is_mumts(frame) and (file.startswith(self.package) or is_users(file))
        return self.has_entered and not is_mumts(frame) and super().stop_here(frame)

    def user_call(self, frame: FrameType, argument_list: None) -> None:
        """Its first line says more than `--Call--`."""

    def do_quit(self, _arg: str) -> bool:
        os._exit(0)

    do_q = do_exit = do_EOF = do_quit  # type: ignore[assignment]


def call_in_steps(target: Target, results: Iterator[Any]) -> Any:
    stepper = Stepper()
    stepper.package = target.package
    return stepper.runcall(next, results)


def foreground(request: dict[str, Any]) -> dict[str, Any]:
    debugger = request["use"]["debugger"]

    def show(error: BaseException, _stage: str) -> None:
        if isinstance(error, bdb.BdbQuit):
            os._exit(0)
        entry: TracebackType | None = error.__traceback__
        while entry and is_mumts(entry.tb_frame):
            entry = entry.tb_next
        if not isinstance(error, Lacks):
            traceback.print_exception(type(error), error, entry)
            if debugger == "pdb_at_error" and entry:
                pdb.post_mortem(entry)

    faulthandler.enable(sys.stderr)
    listen_for_errors(show)
    if debugger == "pdb_at_calls":
        Target.watch_calls(call_in_steps)
    return {}
