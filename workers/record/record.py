"""Records the arguments of chosen functions while a project's tests run. mumt installs it as `sitecustomize.py`.

It stands alone, and runs none of the project's code: only values of well-known classes are copied.
"""

from __future__ import annotations

import atexit
import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from itertools import chain, islice, zip_longest
from json import dumps
from opcode import opmap
from os import _exit, close, getpid, replace, write
from os import open as open_descriptor  # Tests replace the functions of modules, but not these names.
from time import monotonic
from types import FrameType, FunctionType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_CALLS = 60
MOST_BYTES = 2048
MOST_SHAPES = 400
MOST_PER_SHAPE = 20
# After this many calls of no new shape, only ever fewer are looked at.
PATIENCE = 200
RETURNS = {opmap[it] for it in ("RETURN_VALUE", "RETURN_CONST") if it in opmap}
YIELD = opmap["YIELD_VALUE"]
RESUME = opmap.get("RESUME")
HAS_VARARGS, IS_GENERATOR, IS_ASYNC = 0x4, 0x20, 0x280
CHARACTER_RUN = re.compile(r"([0-9]+)|([a-z]+)|([A-Z]+)|([^\0-\x7f]+)")
ABSENT = object()


class NotAValue(Exception):
    """An argument that the protocol cannot carry, or that is too large."""


def copied_time(value: Any, name: str) -> Any:
    if name == "timedelta":
        return {"$duration": [value.days * 86400 + value.seconds, value.microseconds]}
    if name == "date":
        return {"$date": value.isoformat()}
    if name != "datetime" or type(value.tzinfo).__module__ not in ("builtins", "datetime", "zoneinfo"):
        raise NotAValue
    zone = "UTC" if value.tzinfo is sys.modules["datetime"].timezone.utc else getattr(value.tzinfo, "key", None)
    return {"$datetime": [value.isoformat(), zone]}


def copied(value: Any, budget: Iterator[int]) -> Any:
    """A value of the protocol. Each part uses up an item of `budget`, which also ends a cycle."""
    kind = type(value)
    home, name = kind.__module__, kind.__name__
    if next(budget, None) is None or ((kind is str or kind is bytes) and len(value) > MOST_BYTES):
        raise NotAValue
    if value is None or kind is bool:
        return value
    if kind is str:
        return value.encode().decode()  # A lone surrogate fails here, and not in the reader.
    if kind is int:
        return value if value.bit_length() <= 53 else {"$int": str(value)}
    if kind is float:
        return value if value - value == 0 else {"$float": repr(value)}
    if kind is bytes:
        return {"$bytes": value.hex()}
    if kind is list or kind is range or (home, name) == ("collections", "deque"):
        return [copied(it, budget) for it in value]
    if issubclass(kind, tuple):
        return [copied(it, budget) for it in tuple.__iter__(value)]
    if kind is set or kind is frozenset:
        return {"$set": sorted((copied(it, budget) for it in value), key=repr)}
    if kind is dict or (home == "collections" and issubclass(kind, dict)):
        pairs = [(copied(key, budget), copied(it, budget)) for key, it in value.items()]
        return dict(pairs) if all(type(key) is str and key[:1] != "$" for key, _ in pairs) else {"$map": pairs}
    if (home, name) == ("decimal", "Decimal") and value.is_finite():
        return {"$decimal": str(value)}
    if (home, name) == ("fractions", "Fraction"):
        return {"$fraction": f"{value.numerator}/{value.denominator}"}
    if home == "datetime":
        return copied_time(value, name)
    if home == "numpy" and value.dtype.kind in "fiub" and value.size < MOST_BYTES:
        plain = copied(value.tolist(), budget)
        return {"$array": [str(value.dtype), plain]} if value.ndim else plain
    raise NotAValue


def shape_of(value: Any) -> Any:
    """Types, rough sizes and classes of characters."""
    if type(value) is str:
        return CHARACTER_RUN.sub(lambda run: " 9aAé"[run.lastindex or 0], value)[:12], len(value).bit_length() // 2
    if type(value) in (list, tuple):
        return len(value).bit_length(), frozenset(map(shape_of, value[:3]))
    if type(value) is dict:
        return tuple((key, shape_of(it)) for key, it in islice(value.items(), 8))
    if type(value) in (int, float):
        return type(value), value < 0, value == 0, int(abs(value)).bit_length() // 4
    return value


def in_turns(groups: Any) -> list[str]:
    return [it for it in chain.from_iterable(zip_longest(*groups)) if it is not None]


class Sample:
    """The calls of one target, by the types of their arguments and then by shape."""

    def __init__(self, target: dict[str, Any]) -> None:
        self.name, self.container, self.symbol = target["name"], target["container"], target["symbol"]
        self.params: list[str] = target["params"]
        self.is_found = False
        self.groups: dict[Any, dict[Any, list[str]]] = {}
        self.shapes = self.calls_since_news = 0

    def wants_more(self) -> bool:
        self.calls_since_news += 1
        stride = min(1 + self.calls_since_news // PATIENCE, 101)
        return self.shapes < MOST_SHAPES and self.calls_since_news % stride == 0

    def add(self, args: dict[str, Any]) -> None:
        if len(line := dumps({"name": self.name, "args": args}, separators=(",", ":"))) > MOST_BYTES:
            return
        group = self.groups.setdefault(tuple((name, type(it)) for name, it in args.items()), {})
        if (shape := tuple(map(shape_of, args.values()))) not in group:
            self.shapes += 1
            self.calls_since_news = 0
        lines = group.setdefault(shape, [])
        if len(lines) < MOST_PER_SHAPE and line not in lines:
            lines.append(line)

    def chosen(self) -> list[str]:
        """Shapes are taken from all through the run, and each has one call before any has two."""
        by_types = []
        for group in list(self.groups.values()):
            shapes = list(group.values())
            stride = -(-len(shapes) // MOST_CALLS)
            by_types.append(in_turns(it for start in range(stride) for it in shapes[start::stride]))
        return in_turns(by_types)[:MOST_CALLS]


class Watch:
    """A plain function whose frames are a target's calls. `kind` is the class, if it is a constructor."""

    def __init__(self, sample: Sample, function: FunctionType, kind: type | None) -> None:
        self.sample, self.function, self.kind = sample, function, kind
        code = self.code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        self.defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1]))
        self.defaults.update(function.__kwdefaults__ or {})
        self.rest = code.co_varnames[code.co_argcount + code.co_kwonlyargcount] if code.co_flags & HAS_VARARGS else ""

    def is_called_in(self, names: Any) -> bool:
        """The functions of one factory share their code, and so do the constructors of a class and its heirs."""
        if self.kind and self.code.co_argcount:
            first = names[self.code.co_varnames[0]]
            if first is not self.kind and type(first) is not self.kind:
                return False
        cells = zip(self.code.co_freevars, self.function.__closure__ or ())
        return all(names.get(name) is cell.cell_contents for name, cell in cells)

    def copy_of(self, name: str, value: Any) -> Any:
        if hasattr(type(type(value)), "__members__"):
            # The worker makes an enum's member from its name only if a hint or a default names the enum.
            if type(self.defaults.get(name)) is type(value) or name in self.function.__annotations__:
                value = value._name_
            elif issubclass(type(value), (int, str)):
                value = value._value_
        return copied(value, iter(range(MOST_BYTES // 4)))

    def arguments_in(self, names: Any) -> dict[str, Any]:
        spread = dict(zip("ab", names[self.rest])) if self.rest else {}
        args = {}
        for name in self.sample.params:
            value = names.get(name, spread.get(name, ABSENT))
            if value is not self.defaults.get(name, ABSENT):
                try:
                    args[name] = self.copy_of(name, value)
                except Exception:
                    continue
        return args


def member_named(owner: Any, name: str) -> Any:
    """As `getattr`, but it runs no hook."""
    holders = owner.__mro__ if issubclass(type(owner), type) else [owner]
    return next((vars(it)[name] for it in holders if name in getattr(it, "__dict__", ())), None)


def plain_function(thing: Any) -> FunctionType | None:
    for _ in range(12):
        if issubclass(type(thing), type):
            inner = plain_function(member_named(thing, "__init__")) or plain_function(member_named(thing, "__new__"))
        elif type(thing).__name__ in ("classmethod", "staticmethod", "method"):
            inner = thing.__func__
        else:
            inner = member_named(thing, "__wrapped__")
        if inner is None:
            break
        thing = inner
    return thing if type(thing) is FunctionType else None


def is_starting(frame: FrameType) -> bool:
    """A generator is called again each time that it resumes."""
    code, at = frame.f_code.co_code, frame.f_lasti
    return at < 0 if RESUME is None else code[at] == RESUME and code[at + 1] & 3 == 0


class Recorder:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        with open(os.path.join(folder, "targets.json"), encoding="utf-8") as file:
            self.samples = [Sample(it) for it in json.load(file)]
        self.by_container: dict[str, list[Sample]] = {}
        for sample in self.samples:
            container = os.path.realpath(sample.container) if os.path.isabs(sample.container) else sample.container
            self.by_container.setdefault(container, []).append(sample)
        self.file_names = {os.path.basename(it) for it in self.by_container}
        # By the identity of a code object, and of a frame.
        self.watches: dict[int, list[Watch]] = {}
        self.running: dict[int, list[tuple[Sample, dict[str, Any]]]] = {}
        self.token = os.urandom(4).hex()
        self.saved_at = monotonic()

    def watch_module(self, names: dict[str, Any]) -> None:
        """Find targets in a module that has just run. A package may hand out its modules' functions only lazily."""
        name, path = str(names.get("__name__")), str(names.get("__file__"))
        real_path = os.path.realpath(path) if os.path.basename(path) in self.file_names else ""
        for container, samples in self.by_container.items():
            is_container = container in (name, real_path)
            if is_container or name.startswith(f"{container}."):
                for sample in (it for it in samples if is_container or not it.is_found):
                    self.watch(sample, names)

    def watch(self, sample: Sample, names: dict[str, Any]) -> None:
        first, *path = sample.symbol.split(".")
        thing = names.get(first)
        for name in path:
            thing = member_named(thing, name)
        if function := plain_function(thing):
            for watches in self.watches.values() if sample.is_found else ():
                watches[:] = [it for it in watches if it.sample is not sample]
            sample.is_found = True
            watch = Watch(sample, function, thing if issubclass(type(thing), type) else None)
            self.watches.setdefault(id(watch.code), []).append(watch)

    def enter(self, frame: FrameType) -> None:
        if frame.f_code.co_flags & (IS_GENERATOR | IS_ASYNC) and not is_starting(frame):
            return
        self.running.pop(id(frame), None)
        if watches := [it for it in self.watches[id(frame.f_code)] if it.sample.wants_more()]:
            names = frame.f_locals
            self.running[id(frame)] = [(it.sample, it.arguments_in(names)) for it in watches if it.is_called_in(names)]

    def leave(self, frame: FrameType, result: Any) -> None:
        """An error leaves a frame too, but not at an instruction that returns or yields."""
        instruction = frame.f_code.co_code[frame.f_lasti]
        if frame.f_code.co_flags & IS_ASYNC and instruction not in RETURNS:  # It may only be waiting.
            return
        for sample, args in self.running.pop(id(frame), ()):
            if args and (result is not None or instruction in RETURNS or instruction == YIELD):
                sample.add(args)
        if monotonic() > self.saved_at + 2:  # The process may be killed.
            self.save()

    def save(self) -> None:
        self.saved_at = monotonic()
        text = "".join(f"{line}\n" for sample in self.samples for line in sample.chosen())
        path = f"{self.folder}/{getpid()}-{self.token}"
        try:
            if text:
                descriptor = open_descriptor(f"{path}.part", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
                try:
                    write(descriptor, text.encode())
                finally:
                    close(descriptor)
                replace(f"{path}.part", f"{path}.jsonl")
        except OSError:
            pass

    def start(self) -> None:
        watches, running = self.watches, self.running

        def profile(frame: FrameType, event: str, argument: Any, id: Any = id) -> None:
            try:
                if event == "call":
                    if id(frame.f_code) in watches:
                        self.enter(frame)
                elif event == "return":
                    if id(frame) in running and id(frame.f_code) in watches:
                        self.leave(frame, argument)
                    elif frame.f_code.co_name == "<module>":
                        self.watch_module(frame.f_globals)
                elif argument is _exit:
                    self.save()
            except Exception:  # It would surface in the test.
                pass

        for module in list(sys.modules.values()):
            if type(module) is ModuleType:
                self.watch_module(vars(module))
        atexit.register(self.save)
        threading.setprofile(profile)
        sys.setprofile(profile)


def run_hidden_sitecustomize() -> None:
    here = os.path.dirname(os.path.realpath(__file__))
    places = [os.path.realpath(it) for it in sys.path]
    later = places[places.index(here) + 1 :] if here in places else places
    spec = PathFinder.find_spec("sitecustomize", [it for it in later if it != here])
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


if __name__ == "sitecustomize":
    try:
        run_hidden_sitecustomize()
    finally:
        try:
            Recorder(os.environ["MUMT_RECORD"]).start()
        except Exception:  # The tests matter more than their record.
            pass
