"""Runs a mutant by swapping one function's code, with no new import. It runs inside the Python worker."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FrameType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from batches import Target
    from errors import Overdue
    from variants import may_depend_on, usual_drain
    from worker import HANDLERS

# `from __future__ import annotations`, among a code object's flags.
LAZY_ANNOTATIONS = 0x1000000
SCALAR_TYPES = {int, float, str, bytes, bool, complex, type(None)}
# A call is given up once this many ticks of the processor's clock have found it running.
TICKS = 4


class Snapshot:
    """What a project's modules held after their import, so that no mutant leaves anything to the next."""

    def __init__(self, path: str) -> None:
        self.copies: list[tuple[Any, Any]] = []
        self.undoings: list[Callable[[], None]] = []
        self.is_whole = True
        files = ((it, getattr(it, "__dict__", {}).get("__file__")) for it in list(sys.modules.values()))
        modules = [it for it, file in files if isinstance(file, str) and may_depend_on(file, path)]
        self.names = {it.__name__ for it in modules}
        seen, waiting = {id(vars(sys.modules["builtins"])), id(sys.modules)}, [vars(it) for it in modules]
        while waiting:
            thing = waiting.pop()
            if type(thing) not in SCALAR_TYPES and id(thing) not in seen:
                seen.add(id(thing))
                waiting += self.keep(thing)

    def keep(self, thing: Any) -> list[Any]:
        """Note how to restore one object. Return its parts."""
        if isinstance(thing, dict):
            self.copies.append((thing, dict(thing) if type(thing) is dict else thing.copy()))
            return list(thing.values())
        if isinstance(thing, (list, set, deque, bytearray)):
            self.copies.append((thing, thing.copy()))
        if isinstance(thing, (list, set, deque, tuple, frozenset)):
            return list(thing)
        if type(thing).__name__ == "_lru_cache_wrapper":
            self.undoings.append(thing.cache_clear)
            return [thing.__wrapped__]
        if isinstance(thing, (staticmethod, classmethod)):
            return [thing.__func__]
        if isinstance(thing, CellType):
            return self.keep_cell(thing)
        if hasattr(type(thing), "__array_interface__") and type(thing).__name__ == "ndarray":
            copy = thing.copy()
            self.undoings += [lambda: thing.__setitem__(..., copy)] if thing.flags.writeable else []
        # A counter or a generator cannot be turned back.
        self.is_whole &= not isinstance(thing, Iterator) or hasattr(thing, "fileno")
        home = getattr(thing if isinstance(thing, (type, FunctionType)) else type(thing), "__module__", None)
        if isinstance(thing, ModuleType) or home not in self.names:
            return []
        if isinstance(thing, type):
            return self.keep_class(thing)
        if isinstance(thing, FunctionType):
            return [thing.__defaults__, thing.__kwdefaults__, thing.__closure__, vars(thing) or None]
        return [getattr(thing, "__dict__", None)]

    def keep_cell(self, cell: CellType) -> list[Any]:
        try:
            content = cell.cell_contents
        except ValueError:  # It has not been assigned yet.
            return []
        self.undoings.append(lambda: setattr(cell, "cell_contents", content))
        return [content]

    def keep_class(self, kind: type) -> list[Any]:
        members = dict(vars(kind))

        def undo() -> None:
            now = vars(kind)
            for name in now.keys() - members.keys():
                delattr(kind, name)
            for name in (name for name, it in members.items() if now.get(name) is not it):
                setattr(kind, name, members[name])

        self.undoings.append(undo)
        return list(members.values())

    def restore(self) -> None:
        for thing, copy in self.copies:
            try:
                if thing == copy:
                    continue
            except Exception:  # Such as an array, which has no truth value.
                pass
            thing.clear()
            (thing.update if isinstance(thing, (dict, set)) else thing.extend)(copy)
        for undo in self.undoings:
            undo()


class Swapper:
    """The functions of one file."""

    def __init__(self, path: str) -> None:
        self.snapshot = Snapshot(path)
        functions = [it for it in gc.get_objects() if type(it) is FunctionType]
        files = {file for file in {it.__code__.co_filename for it in functions} if os.path.realpath(file) == path}
        self.functions: dict[int, list[tuple[FunctionType, CodeType]]] = {}
        for it in (it for it in functions if it.__code__.co_filename in files):
            self.functions.setdefault(it.__code__.co_firstlineno, []).append((it, it.__code__))
        self.swapped: list[tuple[FunctionType, CodeType]] = []

    def undo(self) -> None:
        for function, code in self.swapped:
            function.__code__ = code
        self.swapped = []
        self.snapshot.restore()

    def swap(self, routine: dict[str, Any]) -> bool:
        first, line = routine["first_line"], routine["line"]
        own = [it for at in range(first, line + 1) for it in self.functions.get(at, ())]
        own = [it for it in own if it[1].co_name == routine["name"]]
        if not own or not self.snapshot.is_whole:
            return False
        # In a class, private names are spelt otherwise and `super()` has its cell.
        head = f"class {routine['class']}:" if routine["class"] else "if 1:" if routine["text"][0] in " \t" else ""
        text = "\n" * (line - 2) + (f"{head}\n" if line > 1 else "") + routine["text"]
        model = own[0][1]
        code = compile(text, model.co_filename, "exec", model.co_flags & LAZY_ANNOTATIONS, dont_inherit=True)
        for name in filter(None, (routine["class"], routine["name"])):
            inner = [it for it in code.co_consts if isinstance(it, CodeType) and it.co_name == name]
            code = inner[-1] if inner else code
        if (code.co_name, code.co_freevars) != (model.co_name, model.co_freevars):
            return False
        for function, _ in own:
            function.__code__ = code
        self.swapped = own
        return True


SWAPPERS: dict[str, Swapper] = {}
# Which call the last ticks found running, and how many did.
RUNNING: list[Any] = [None, 0]


def on_tick(_signal: int, frame: FrameType | None) -> None:
    """A mutant that loops is stopped here, which spares its worker and so a new import."""
    while frame and frame.f_code is not usual_drain.__code__:
        frame = frame.f_back
    values = frame.f_locals.get("values") if frame else None
    call = None if values is None else (Target.batches, len(values))
    RUNNING[:] = call, RUNNING[1] + 1 if call == RUNNING[0] else 1
    if call and RUNNING[1] > TICKS:
        RUNNING[1] = 0
        raise Overdue


def swap(request: dict[str, Any]) -> dict[str, Any]:
    """With no `routine`, the code is as it was imported again."""
    for swapper in SWAPPERS.values():
        swapper.undo()
    if not (routine := request["routine"]):
        return {}
    if request["path"] not in SWAPPERS:
        SWAPPERS[request["path"]] = Swapper(request["path"])
        signal.signal(signal.SIGVTALRM, on_tick)
        signal.setitimer(signal.ITIMER_VIRTUAL, routine["patience"] / TICKS, routine["patience"] / TICKS)
    return {"restart": not SWAPPERS[request["path"]].swap(routine)}


HANDLERS["swap"] = swap
