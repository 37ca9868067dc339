"""Describes a test file's relations for `mumt check` and `mumt score`: `python -m mumt.collect FILE ENTRY`."""

from __future__ import annotations

import ast
import configparser
import contextlib
import importlib
import inspect
import json
import os
import sys
import sysconfig
import unittest
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from mumt.definition import LISTED, Definition
from mumt.description import Listed, describe
from mumt.domains import NoDomain

SETUPS = "setUp asyncSetUp setUpClass setUpModule setup_method setup_class setup_function setup_module".split()
SECTIONS = {"pytest.ini": "pytest", "tox.ini": "pytest", "setup.cfg": "tool:pytest"}


def configured_roots(folder: Path) -> list[str]:
    """pytest's `pythonpath`, if a file in this folder sets it."""
    for name, section in SECTIONS.items():
        parser = configparser.ConfigParser(interpolation=None)
        with contextlib.suppress(configparser.Error, UnicodeError):
            parser.read(folder / name)
            return parser.get(section, "pythonpath").split()
    with contextlib.suppress(OSError, ImportError, KeyError, ValueError):
        toml = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "tomli")
        options = toml.loads((folder / "pyproject.toml").read_text("utf-8"))["tool"]["pytest"]
        roots = options.get("ini_options", options)["pythonpath"]
        return roots.split() if isinstance(roots, str) else list(roots)
    return []


def above_packages(folder: Path) -> Path:
    return next(it for it in [folder, *folder.parents] if not (it / "__init__.py").is_file())


def import_roots(file: Path) -> list[str]:
    """Where `python -m pytest` would look for modules."""
    roots = [folder / root for folder in file.parents for root in configured_roots(folder)]
    roots += [above_packages(folder) for folder in file.parents if (folder / "conftest.py").is_file()]
    return list(dict.fromkeys(os.path.normpath(it) for it in [*roots, above_packages(Path.cwd())]))


def import_file(file: Path) -> ModuleType:
    root = above_packages(file.parent)
    sys.path.insert(0, str(root))
    return importlib.import_module(".".join(file.relative_to(root).with_suffix("").parts))


def fixtures_in(file: Path) -> Iterator[tuple[str, bool]]:
    """Each fixture's name, and whether it is used without being asked for."""
    for node in ast.walk(ast.parse(file.read_bytes())) if file.is_file() else ():
        if isinstance(node, ast.FunctionDef) and node.name == "pytest_generate_tests":
            texts = (it.value for it in ast.walk(node) if isinstance(it, ast.Constant) and isinstance(it.value, str))
            yield from ((name.strip(), False) for text in texts for name in text.split(","))
        for decorator in node.decorator_list if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) else ():
            maker = getattr(decorator, "func", decorator)
            if "fixture" in (getattr(maker, "attr", None), getattr(maker, "id", None)):
                keywords = {it.arg: getattr(it.value, "value", None) for it in getattr(decorator, "keywords", ())}
                yield keywords.get("name") or getattr(node, "name", ""), bool(keywords.get("autouse"))


def owners_of(definition: Definition, module: ModuleType) -> list[Any]:
    """The module, the classes around the test, and the test. Empty if it cannot be reached by its name."""
    owners: list[Any] = [module]
    for name in definition.name.split("."):
        owners.append(getattr(owners[-1], name, None))
    return owners if getattr(owners[-1], "mumt", None) is definition else []


def marks_on(owners: list[Any]) -> dict[str, Any]:
    """The marks that apply: a `skipif` or an `xfail` whose condition is false does not."""
    given = (getattr(owner, "pytestmark", []) for owner in owners)
    marks = (mark for some in given for mark in (some if isinstance(some, list) else [some]))
    return {mark.name: mark for mark in marks if not mark.args or any(mark.args)}


def obstacle(definition: Definition, owners: list[Any], fixtures: dict[str, bool]) -> str | None:
    """Why the test cannot run in mumt's own workers."""
    marks = marks_on(owners)
    if marks.keys() & {"skip", "skipif"} or any(getattr(it, "__unittest_skip__", False) for it in owners):
        return "it is marked to be skipped"
    for name in marks.keys() & {"parametrize", "usefixtures"}:
        return f"it needs pytest for `{name}`"
    undrawn = definition.undrawn_signature(fixtures).parameters.values()
    needed = [it.name for it in undrawn if it.default is it.empty and it.name != "self"]
    needed += [name for name, is_automatic in fixtures.items() if is_automatic]
    layers = [it for owner in owners[:-1] for it in getattr(owner, "__mro__", [owner])]
    own = [it for it in layers if it not in (unittest.TestCase, unittest.IsolatedAsyncioTestCase)]
    needed += [name for name in SETUPS if any(name in vars(it) for it in own)]
    return f"it needs pytest for `{needed[0]}`" if needed else None


def names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(names_in(it) for it in code.co_consts if isinstance(it, CodeType)))


def subjects_of(listed: Listed) -> Iterator[str]:
    """The files of the project's own code that the test names, itself or through its module's helpers."""
    definition, seen = listed.definition, set()
    waiting = [definition.body, *(factory.function for factory in listed.factories.values())]
    installed = tuple(sysconfig.get_path(it) + os.sep for it in ("stdlib", "purelib", "platlib"))
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or not (callable(thing) or isinstance(thing, ModuleType)):
            continue
        seen.add(id(thing))
        file = getattr(inspect.getmodule(thing), "__file__", None) or ""
        if file == definition.file and inspect.isfunction(thing):
            names = sorted(names_in(thing.__code__))
            named = [definition.scope[name] for name in names if name in definition.scope]
            waiting += named + [vars(it).get(name) for it in named if isinstance(it, ModuleType) for name in names]
        elif file.endswith(".py") and file != definition.file:
            is_foreign = file.startswith((*installed, os.path.dirname(__file__) + os.sep))
            if not is_foreign and {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts):
                yield file


def collect(file: Path, entry: str) -> dict[str, Any]:
    roots = import_roots(file)
    sys.path[:0] = roots
    module, relations, notes = import_file(file), [], []
    sources = [*(folder / "conftest.py" for folder in reversed(file.parents)), file]
    fixtures = dict(found for source in sources for found in fixtures_in(source))
    for definition in vars(module).get(LISTED, []):
        owners = owners_of(definition, module)
        if reason := obstacle(definition, owners, fixtures) if owners else "another definition hides it":
            notes.append(f"`{definition.name}` is left out: {reason}")
            continue
        xfail = marks_on(owners).get("xfail")
        known = xfail and (xfail.kwargs.get("reason") or "marked xfail")
        params, factories = definition.declarations()
        relations.append(Listed(definition.name, definition, params, factories, known))
    subjects = sorted({subject for listed in relations for subject in subjects_of(listed)})
    extras = {"interpreter": [sys.executable], "import_roots": roots, "subjects": subjects, "notes": notes}
    return {**describe(relations, entry), **extras, "confine": bool(getattr(module, "mumt_confine", True))}


def main() -> None:
    sys.dont_write_bytecode = True
    # What the file prints as it is imported must not mix with the description.
    with open(os.dup(1), "w") as output:
        os.dup2(2, 1)
        try:
            json.dump(collect(Path(os.path.abspath(sys.argv[1])), sys.argv[2]), output)
        except NoDomain as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
