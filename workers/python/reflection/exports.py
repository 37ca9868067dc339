"""Finds what a module or a class offers its users."""

from __future__ import annotations

import inspect
import os
import sys
import typing
from types import ModuleType
from typing import Any

from mumt.hints import imports_in
from mumt.validation import hooks_of

from ..errors import is_installed
from ..values import package_of
from .project import Project


def is_typing_construct(thing: Any) -> bool:
    if typing.get_origin(thing) is not None or hasattr(thing, "__supertype__"):
        return True
    return not isinstance(thing, type) and package_of(type(thing)) in ("typing", "typing_extensions")


def is_standard(thing: Any) -> bool:
    module = sys.modules.get(getattr(thing, "__module__", None) or "builtins")
    path = getattr(module, "__file__", None) or ""
    is_built_in = getattr(module, "__name__", "") in sys.builtin_module_names
    return is_built_in or (path.startswith(os.path.dirname(os.__file__)) and not is_installed(path))


def homes_of(thing: Any) -> set[str]:
    """The modules that define something callable, and what it wraps."""
    wrapped = [getattr(thing, name, None) for name in ("__wrapped__", "func", "py_func", "pyfunc")]
    # A decorator that does not use `functools.wraps` leaves the function only in its closure.
    if inspect.isfunction(thing) and "<locals>" in thing.__qualname__:
        wrapped += filter(inspect.isfunction, inspect.getclosurevars(thing).nonlocals.values())
    return {str(getattr(it, "__module__", "")) for it in (thing, *filter(callable, wrapped))}


def offered_names(module: ModuleType) -> list[str]:
    members = vars(module)
    if hasattr(module, "__all__"):
        return list(module.__all__)
    names = [*members, *dir(module)]
    if "__getattr__" in members:  # It finds lazy names in a table, or imports them itself.
        tables = (it for name, it in members.items() if name[:2] != "__" and type(it) in (dict, list, tuple, set))
        names += [name for table in tables for name in sorted(it for it in table if type(it) is str)]
        names += imports_in(module)
    return list(dict.fromkeys(names))


def exports_of(module: ModuleType) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """The public functions and classes; and the names that could not be read, each with the reason."""
    found, unread = {}, []
    for name in (it for it in offered_names(module) if it[:1] != "_"):
        try:
            thing = getattr(module, name)
            if callable(thing) and not is_typing_construct(thing):
                found[name] = thing, homes_of(thing)
        except AttributeError:
            continue
        except Exception as error:
            unread.append((name, f"importing it failed: {type(error).__name__}: {error}"))

    def within(package: str) -> dict[str, Any]:
        def is_inside(home: str) -> bool:
            return f"{home.lstrip('_')}.".startswith(f"{package.lstrip('_')}.")

        return {name: thing for name, (thing, homes) in found.items() if any(map(is_inside, homes))}

    of_package = within(module.__name__.partition(".")[0])
    if hasattr(module, "__all__"):
        is_library = module.__name__.partition(".")[0] in getattr(sys, "stdlib_module_names", ())
        kept = (name for name in found if is_library or name in of_package or not is_standard(found[name][0]))
        return {name: found[name][0] for name in kept}, unread
    # A module with code of its own imports the rest for its own use.
    return (of_package if hasattr(module, "__path__") else within(module.__name__) or of_package), unread


def members_of(kind: type, project: Project) -> dict[str, Any]:
    """The public methods and properties of a class, as it stores them, with those that it inherits in the project."""
    members: dict[str, Any] = {}
    for base in kind.__mro__:
        is_own = base is kind or project.owns(base)
        for name, member in vars(base).items():
            members.setdefault(name, member if is_own else None)
    hidden = {*getattr(kind, "_fields", ()), *hooks_of(kind)}
    return {
        name: it
        for name, it in members.items()
        if name[0] != "_" and hasattr(type(it), "__get__") and not inspect.ismemberdescriptor(it) and name not in hidden
    }


def special_methods_of(kind: type, project: Project) -> list[Any]:
    """Those that the project has written, such as `__eq__`, but for the constructor."""
    names = dict.fromkeys(name for base in kind.__mro__ if project.owns(base) for name in vars(base))
    found = (inspect.getattr_static(kind, name) for name in names if name.endswith("__") and name != "__init__")
    return [method for method in found if inspect.isfunction(method) and project.owns(method)]


def modules_beside(package: ModuleType, exports: dict[str, Any], by_path: bool) -> list[str]:
    """The public modules of a package from which it exports nothing, but for its tests and scripts."""
    import pkgutil

    homes = {f"{home}." for thing in exports.values() for home in homes_of(thing)}
    found = []
    for folder in vars(package).get("__path__", ()):
        for _, name, is_package in pkgutil.iter_modules([folder]):
            full_name = f"{package.__name__}.{name}"
            is_aside = name.startswith(("_", "test_")) or name in ("test", "tests", "conftest", "setup", "version")
            if not is_aside and not any(home.startswith(f"{full_name}.") for home in homes):
                path = os.path.join(folder, name, "__init__.py") if is_package else os.path.join(folder, f"{name}.py")
                found.append(os.path.relpath(path) if by_path and os.path.isfile(path) else full_name)
    return found
