"""Adds to a signature what its author says of the inputs. It runs inside the Python worker, whose names it shares."""

from __future__ import annotations

import builtins
import inspect
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docstrings import (
        as_hint,
        documented_bounds,
        documented_choices,
        documented_errors,
        documented_values,
        parameter_doc,
    )
    from hints import body_of, evaluated
    from kinds import Project, TypeReader
    from literals import USUAL_HOMES, Instance, encoded_argument, kinds_within, usual_meaning
    from loading import read_signature
    from snippets import readme_of
    from stubs import stub_hints
    from values import encode, function_in
    from vocabulary import vocabulary_of

    from examples import ExampleReader, ShownCall, identity_of

MOST_EXAMPLES = 24
LONGEST_EXAMPLE = 4000
VAGUE_KINDS = ("unknown", "unsupported", "json")


def docstring_of(function: Any) -> str:
    """A class may describe its parameters in either of two places."""
    holders = [function, body_of(function)] if isinstance(function, type) else [function]
    return "\n\n".join(dict.fromkeys(inspect.getdoc(it) or "" for it in holders))


def arguments_by_name(entry: dict[str, Any], function: Any, call: ShownCall) -> dict[str, Any]:
    names = [it["name"] for it in entry["params"]]
    try:
        signature = read_signature(function)
    except (TypeError, ValueError):
        return {**dict(zip(names, call.args)), **call.keywords}
    given = dict(signature.bind(*call.args, **call.keywords).arguments)
    for it in signature.parameters.values():
        if it.kind is it.VAR_POSITIONAL and not {"a", "b"} & set(signature.parameters):
            given.update(zip("ab", given.get(it.name, ())))
    return given


class Harvest:
    def __init__(self, project: Project, class_returned: Callable[[Any, type | None], type | None]) -> None:
        self.project, self.class_returned = project, class_returned
        self.calls: dict[int, list[ShownCall]] = {}
        self.subjects: dict[int, Any] = {}

    def read_text(self, text: str, subject: Any) -> None:
        module = self.project.module
        top = sys.modules.get(module.__name__.partition(".")[0], module)
        home = sys.modules.get(getattr(subject, "__module__", ""), module)
        modules = {it.__name__.rpartition(".")[2]: it for it in (top, home, module)}
        own = {subject.__name__: subject} if inspect.isroutine(subject) else {}
        scopes: list[Any] = [vars(home), vars(module), vars(top), modules, own]
        ExampleReader(self.project, self.class_returned, self.calls, scopes, subject).read(text)

    def read_readme(self) -> None:
        with suppress(Exception):
            self.read_text(readme_of(self.project.module), None)

    def read_docstrings(self, function: Any, kind: type | None) -> None:
        """Those of a function, of its class with all its members, and of the modules around it."""
        module = self.project.module
        subjects = [function, kind, sys.modules.get(getattr(function, "__module__", "")), module]
        subjects.append(sys.modules.get(module.__name__.partition(".")[0]))
        if kind and id(kind) not in self.subjects:
            subjects += [it for it in map(function_in, vars(kind).values()) if inspect.isfunction(it)]
        for subject in subjects:
            if subject is not None and identity_of(subject) not in self.subjects:
                self.subjects[identity_of(subject)] = subject
                with suppress(Exception):
                    self.read_text(inspect.getdoc(subject) or "", subject)

    def enrich(self, entry: dict[str, Any], function: Any, kind: type | None) -> None:
        """Documentation is free text, so a step that trips over it is left out."""
        for step in (self.add_types, self.add_limits, self.add_examples, self.add_errors, self.add_vocabulary):
            with suppress(Exception):
                step(entry, function, kind)

    def add_types(self, entry: dict[str, Any], function: Any, kind: type | None) -> None:
        body, doc = body_of(function), docstring_of(function)
        exported = stub_hints(self.project.module.__name__, entry["name"])
        stub = stub_hints(getattr(function, "__module__", ""), getattr(function, "__qualname__", "")) or exported
        for param in (it for it in entry["params"] if it["type"]["kind"] == "unknown"):
            for text in filter(None, (stub.get(param["name"]), as_hint(parameter_doc(doc, param["name"]).type))):
                name = text.rpartition(".")[2]
                if name == "datetime":
                    hint = usual_meaning(name).datetime
                else:
                    hint = usual_meaning(name) if name in USUAL_HOMES else evaluated(text, body)
                described = TypeReader(self.project, kind, param["name"]).read(hint, body)
                # Only a hint makes the worker build an enum's member or a class of fields.
                needs_hint = "Literal" not in text and kinds_within(described) & {"one_of", "record", "options"}
                if described["kind"] not in ("unknown", "unsupported") and not needs_hint:
                    param["type"] = described
                    break

    def add_limits(self, entry: dict[str, Any], function: Any, _kind: type | None) -> None:
        text = docstring_of(function)
        for param in entry["params"]:
            doc = parameter_doc(text, param["name"])
            described = param["type"]["of"][0] if param["type"]["kind"] == "optional" else param["type"]
            if described["kind"] in ("unknown", "text", "int") and (choices := documented_choices(doc)):
                if described["kind"] != "int" or not any(isinstance(it, str) for it in choices):
                    default = [param["default"]] if param.get("default") not in (None, *choices) else []
                    described.update(kind="one_of", values=encode(choices) + default)
            elif described["kind"] in ("unknown", "int", "float", "decimal"):
                if not described.keys() & {"ge", "gt", "le", "lt"}:
                    described.update(documented_bounds(doc, param["name"]))

    def object_type_of(self, value: Any) -> dict[str, Any] | None:
        if type(value) in (list, tuple) and value and (item := self.object_type_of(value[0])):
            return {"kind": "list", "of": [item]}
        described = self.project.object_type(value.kind) if isinstance(value, Instance) else {}
        return described if described.get("kind") == "object" else None

    def shown_arguments(self, entry: dict[str, Any], function: Any) -> list[tuple[dict[str, Any], str]]:
        def is_elsewhere(call: ShownCall) -> tuple[bool, bool]:
            return identity_of(call.shown_by) != identity_of(function), call.source != "readme"

        shown = []
        for call in sorted(self.calls.get(identity_of(function), ()), key=is_elsewhere):
            with suppress(TypeError):  # It does not fit the signature.
                shown.append((arguments_by_name(entry, function, call), call.source))
        return shown

    def add_examples(self, entry: dict[str, Any], function: Any, _kind: type | None) -> None:
        shown = self.shown_arguments(entry, function)
        examples: list[dict[str, Any]] = [{"args": {}, "source": source} for _, source in shown]
        for param in entry["params"]:
            name, objects = param["name"], []
            for example, (given, _) in zip(examples, shown):
                try:
                    example["args"][name] = encoded_argument(given[name], param["type"])
                except Exception:
                    objects.append(given.get(name))
            is_vague = param["type"]["kind"] in VAGUE_KINDS or "unknown" in kinds_within(param["type"])
            if is_vague or "object" not in kinds_within(param["type"]):
                types = list(filter(None, map(self.object_type_of, objects)))
                values = sum(name in it["args"] for it in examples)
                if types and (not values or (is_vague and len(types) >= values)):
                    param["type"] = types[0]
        first, doc = examples[0]["args"] if examples else {}, docstring_of(function)
        for param in entry["params"]:
            for value in documented_values(parameter_doc(doc, param["name"]), kinds_within(param["type"])):
                examples.append({"args": {**first, param["name"]: encode(value)}, "source": "docs"})
        different: dict[str, Any] = {}
        for example in examples:
            if example["args"] and len(text := json.dumps(example["args"], sort_keys=True)) <= LONGEST_EXAMPLE:
                different.setdefault(text, example)
        if different:
            entry["examples"] = list(different.values())[:MOST_EXAMPLES]

    def add_errors(self, entry: dict[str, Any], function: Any, _kind: type | None) -> None:
        scope = {**vars(builtins), **vars(self.project.module), **getattr(body_of(function), "__globals__", {})}

        def is_error(name: str) -> bool:
            if isinstance(found := scope.get(name), type):  # `Exception` would excuse every crash.
                return issubclass(found, Exception) and found is not Exception
            return name.endswith(("Error", "Exception"))

        if names := list(filter(is_error, documented_errors(docstring_of(function)))):
            entry["raises"] = names

    def add_vocabulary(self, entry: dict[str, Any], function: Any, _kind: type | None) -> None:
        if any(it["name"] != "self" for it in entry["params"]):
            entry.update((key, texts) for key, texts in vocabulary_of(function, self.project).items() if texts)
