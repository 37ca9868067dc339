"""The code that was asked about, and its classes."""

from __future__ import annotations

import enum
import inspect
import sys
from types import ModuleType
from typing import Any

from mumt.hints import has_fields
from mumt.kinds import TypeReader
from mumt.state import has_own_methods

from ..errors import is_users


def why_not_made(kind: type) -> str | None:
    """Why a class's constructor is not one to call."""
    if issubclass(kind, BaseException):
        return "it is an exception"
    if issubclass(kind, enum.Enum):
        return "it is an enum"
    if getattr(kind, "_is_protocol", False):
        return "it is a protocol"
    if hasattr(kind, "__total__"):
        return "it is a type of dict"
    return "it is an abstract class" if inspect.isabstract(kind) else None


def is_record(kind: type) -> bool:
    return has_fields(kind) and not has_own_methods(kind)


class Project:
    """The code that was asked about, and the classes of its own that have been named so far."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module
        self.classes: dict[str, type] = {}

    def owns(self, thing: Any) -> bool:
        home = str(getattr(thing, "__name__" if type(thing) is ModuleType else "__module__", ""))
        if home.partition(".")[0].lstrip("_") == self.module.__name__.partition(".")[0].lstrip("_"):
            return True
        return is_users(getattr(sys.modules.get(home), "__file__", None) or "")

    def files(self) -> list[str]:
        """Of its modules that have been imported, the one that was asked about first."""
        modules = [self.module, *(module for module in list(sys.modules.values()) if type(module) is ModuleType)]
        paths = (vars(module).get("__file__") for module in modules if self.owns(module))
        return list(dict.fromkeys(path for path in paths if isinstance(path, str)))

    def name_of(self, kind: type) -> str:
        known = (name for name, own in self.classes.items() if own is kind)
        exported = [name for name, own in vars(self.module).items() if own is kind and name[0] != "_"]
        name = next(known, exported[0] if exported and kind.__name__ not in exported else kind.__qualname__)
        self.classes.setdefault(name, kind)
        return name

    def object_type(self, kind: type) -> dict[str, Any]:
        """The class, or for an abstract one the nearest subclass that can be made."""
        candidates = [kind]
        for candidate in candidates:
            if self.owns(candidate) and not why_not_made(candidate) and "<" not in candidate.__qualname__:
                return {"kind": "object", "name": self.name_of(candidate)}
            candidates += type.__subclasses__(candidate)
        return {"kind": "unsupported", "name": kind.__name__}


class ProjectTypes(TypeReader):
    """`receiver` is the class that `Self` stands for."""

    def __init__(self, project: Project, receiver: type | None) -> None:
        self.project, self.receiver = project, receiver

    def object_type(self, kind: Any) -> dict[str, Any] | None:
        if not isinstance(kind, type):
            return self.project.object_type(self.receiver) if self.receiver else None
        return self.project.object_type(kind) if self.project.owns(kind) and not is_record(kind) else None

    def union_type(self, members: list[dict[str, Any]]) -> dict[str, Any]:
        """A draft starts from one member. Floats include the integers."""
        if all(member["kind"] == "one_of" for member in members):
            return {"kind": "one_of", "values": [value for member in members for value in member["values"]]}
        return min(members, key=lambda member: (member["kind"] == "unsupported", member["kind"] != "float"))
