"""Tracebacks and pdb, for `mumt replay`. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import bdb
import faulthandler
import os
import pdb
import sys
import traceback
from types import FrameType, TracebackType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from batches import Target
    from errors import ON_ERROR, Lacks, is_users
    from worker import HANDLERS


def is_mumts(frame: FrameType) -> bool:
    return frame.f_globals is globals() or frame.f_globals.get("__package__") == "mumt"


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


def foreground(request: dict[str, Any]) -> dict[str, Any]:
    debugger, usual_answer = request["use"]["debugger"], Target.answer

    def show(error: BaseException, _reply: Any) -> None:
        if isinstance(error, bdb.BdbQuit):
            os._exit(0)
        entry: TracebackType | None = error.__traceback__
        while entry and is_mumts(entry.tb_frame):
            entry = entry.tb_next
        if not isinstance(error, Lacks):
            traceback.print_exception(type(error), error, entry)
            if debugger == "pdb_at_error" and entry:
                pdb.post_mortem(entry)

    def answer_in_steps(target: Target, results: Any, count: int) -> Any:
        stepper = Stepper()
        stepper.package = target.package

        def stepped() -> Any:
            yield stepper.runcall(next, results)

        return usual_answer(target, stepped(), count)

    faulthandler.enable(sys.stderr)
    ON_ERROR.append(show)
    if debugger == "pdb_at_calls":
        Target.answer = answer_in_steps  # type: ignore[method-assign,assignment]
    return {}


HANDLERS.update(foreground=foreground)
