"""Runs a mutant by swapping one function's code, with no new import."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from enum import Enum
from functools import cache, cached_property, partial
from operator import is_
from types import (
    CellType,
    CodeType,
    FrameType,
    FunctionType,
    GenericAlias,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from .batches import Target
from .errors import Overdue, is_users

# `from __future__ import annotations`, among a code object's flags.
LAZY_ANNOTATIONS = 0x1000000
SCALAR_TYPES = {int, float, str, bytes, bool, complex, type(None)}
# Types that hold nothing that a call could change, and the standard modules whose types are all so.
CONSTANTS = (ModuleType, Enum, range, GenericAlias, GetSetDescriptorType, MemberDescriptorType)
CONSTANT_MAKERS = {"_abc", "dataclasses", "datetime", "fractions", "logging", "pathlib", "re", "typing", "zoneinfo"}
# Types that only pass calls on, and where they keep what they pass them to.
HOLDERS: dict[type, tuple[str, ...]] = {
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    MethodType: ("__func__", "__self__"),
    type(len): ("__self__",),
    property: ("fget", "fset", "fdel"),
    cached_property: ("func",),
    partial: ("func", "args", "keywords"),
}
CACHE = type(cache(len))
# A call is given up once this many ticks of the processor's clock have found it running.
TICKS = 4


@cache
def may_depend_on(file: str, changed: str) -> bool:
    """The user's own modules may, and so may those of the changed file's package."""
    root = changed
    while os.path.isfile(os.path.join(os.path.dirname(root), "__init__.py")):
        root = os.path.dirname(root)
    return is_users(file) or (os.path.realpath(file) + os.sep).startswith(root + os.sep)


def dependent_modules(changed: str) -> dict[str, Any]:
    files = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in list(sys.modules.items()))
    return {name: sys.modules[name] for name, file in files if isinstance(file, str) and may_depend_on(file, changed)}


def is_same(container: Any, copy: Any) -> bool:
    """Whether it holds the very same objects, in the same order. Equal ones may still differ, as 1 and 1.0 do."""
    if len(container) != len(copy) or not all(map(is_, container, copy)):
        return False
    return not isinstance(copy, dict) or all(map(is_, container.values(), copy.values()))


class Snapshot:
    """What a project's modules held after their import, so that no mutant leaves anything to the next.

    It is whole only if every object in it is of a kind that is known to be put back in full.
    """

    def __init__(self, path: str) -> None:
        self.copies: list[tuple[Any, Any]] = []
        self.undoings: list[Callable[[], None]] = []
        self.is_whole = True
        modules = dependent_modules(path).values()
        self.names = {module.__name__ for module in modules}
        libraries = [getattr(sys.modules[name], "__dict__", {}) for name in sys.modules.keys() - self.names]
        # What a library itself holds would outlast a new import too.
        seen = {id(held) for members in libraries for held in (members, *members.values()) if not self.is_own(held)}
        seen |= {id(vars(module).get(name)) for module in modules for name in ("__spec__", "__loader__", "__path__")}
        waiting: list[Any] = [vars(module) for module in modules]
        while waiting:
            thing = waiting.pop()
            if type(thing) not in SCALAR_TYPES and id(thing) not in seen:
                seen.add(id(thing))
                waiting += self.keep(thing)

    def is_own(self, thing: Any) -> bool:
        kind = thing if issubclass(type(thing), (type, FunctionType)) else type(thing)
        home = getattr(kind, "__module__", None)
        return isinstance(home, str) and home in self.names

    def keep(self, thing: Any) -> list[Any]:
        """Note how to restore one object, or that this is not known. Return its parts."""
        kind = type(thing)
        if kind in (dict, defaultdict, OrderedDict, Counter):
            self.copies.append((thing, thing.copy()))
            return [*thing, *thing.values()]
        if kind in (list, set, deque, bytearray):
            self.copies.append((thing, thing.copy()))
            return list(thing)
        if isinstance(thing, (tuple, frozenset)):
            return [*thing, getattr(thing, "__dict__", None)]
        if kind is CACHE:
            self.undoings.append(thing.cache_clear)
            # Clearing it would also lose what the import put there.
            self.is_whole &= not thing.cache_info().currsize
            return [thing.__wrapped__]
        if kind in HOLDERS:
            return [getattr(thing, name) for name in HOLDERS[kind]]
        if kind is CellType:
            return self.keep_cell(thing)
        if kind is getattr(sys.modules.get("numpy"), "ndarray", None) and not thing.dtype.hasobject:
            copy = thing.copy()
            self.undoings += [lambda: thing.__setitem__(..., copy)] if thing.flags.writeable else []
            return []
        if isinstance(thing, type):
            return self.keep_class(thing) if self.is_own(thing) else []
        if kind is FunctionType:
            return [thing.__defaults__, thing.__kwdefaults__, thing.__closure__, vars(thing)]
        if isinstance(thing, CONSTANTS) or kind.__module__ in CONSTANT_MAKERS:
            return []
        # Only an instance of the project's plain classes has all of its state in `__dict__`.
        bases = [base for base in kind.__mro__[:-1] if base.__module__ not in ("abc", "typing")]
        is_plain = all(self.is_own(base) and not vars(base).get("__slots__") for base in bases)
        self.is_whole &= is_plain
        return [getattr(thing, "__dict__", None)] if self.is_whole else []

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
            for name in (name for name, member in members.items() if now.get(name) is not member):
                setattr(kind, name, members[name])

        self.undoings.append(undo)
        return list(members.values())

    def restore(self) -> None:
        for thing, copy in self.copies:
            if not is_same(thing, copy):
                thing.clear()
                (thing.update if isinstance(thing, (dict, set)) else thing.extend)(copy)
        for undo in self.undoings:
            undo()


class Swapper:
    """The functions of one file."""

    def __init__(self, path: str) -> None:
        self.snapshot = Snapshot(path)
        functions = [thing for thing in gc.get_objects() if type(thing) is FunctionType]
        files = {function.__code__.co_filename for function in functions}
        files = {file for file in files if os.path.realpath(file) == path}
        self.functions: dict[int, list[tuple[FunctionType, CodeType]]] = {}
        for function in (function for function in functions if function.__code__.co_filename in files):
            self.functions.setdefault(function.__code__.co_firstlineno, []).append((function, function.__code__))
        self.swapped: list[tuple[FunctionType, CodeType]] = []

    def undo(self) -> None:
        for function, code in self.swapped:
            function.__code__ = code
        self.swapped = []
        self.snapshot.restore()

    def swap(self, routine: dict[str, Any]) -> bool:
        first, line = routine["first_line"], routine["line"]
        own = [pair for at in range(first, line + 1) for pair in self.functions.get(at, ())]
        own = [pair for pair in own if pair[1].co_name == routine["name"]]
        if not own or not self.snapshot.is_whole:
            return False
        # In a class, private names are spelt otherwise and `super()` has its cell.
        head = f"class {routine['class']}:" if routine["class"] else "if 1:" if routine["text"][0] in " \t" else ""
        text = "\n" * (line - 2) + (f"{head}\n" if line > 1 else "") + routine["text"]
        model = own[0][1]
        code = compile(text, model.co_filename, "exec", model.co_flags & LAZY_ANNOTATIONS, dont_inherit=True)
        for name in filter(None, (routine["class"], routine["name"])):
            inner = [const for const in code.co_consts if isinstance(const, CodeType) and const.co_name == name]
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
    while frame and frame.f_code is not Target.drain.__code__:
        frame = frame.f_back
    values = frame.f_locals.get("values") if frame else None
    call = None if values is None else (Target.batches, len(values))
    RUNNING[:] = call, RUNNING[1] + 1 if call == RUNNING[0] else 1
    if call and RUNNING[1] > TICKS:
        RUNNING[1] = 0
        raise Overdue


def forget_swappers() -> None:
    """Their modules are about to be imported afresh."""
    SWAPPERS.clear()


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
