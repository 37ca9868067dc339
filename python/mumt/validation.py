"""What pydantic knows of valid values. It is imported only where the user's own code has done so."""

from __future__ import annotations

import functools
import inspect
import sys
import typing
from collections.abc import Callable
from typing import Any

# The kinds of member that a model's decorators mark, none of which its users call.
HOOKS = (
    "validators",
    "field_validators",
    "root_validators",
    "model_validators",
    "field_serializers",
    "model_serializers",
)


def is_validated(kind: Any) -> bool:
    """Whether it is a class or a function that refuses invalid arguments with a `ValidationError`."""
    return hasattr(kind, "__pydantic_validator__") or hasattr(kind, "raw_function")


def field_of(kind: Any, name: str) -> Any:
    """A model's description of the field that has this name or alias."""
    fields = getattr(kind, "__pydantic_fields__", None) or getattr(kind, "model_fields", None)
    if not isinstance(fields, dict):
        return None
    return fields.get(name) or next((field for field in fields.values() if field.alias == name), None)


def alias_of(kind: Any, name: str) -> str:
    """The keyword by which a model's constructor takes a field."""
    return getattr(field_of(kind, name), "alias", None) or name


@functools.cache
def by_field_names(kind: Any) -> Any:
    """A maker of the model that takes every field by its own name, if an alias keeps some out of its signature."""
    fields = getattr(kind, "__pydantic_fields__", {}) if isinstance(kind, type) else {}
    aliases = {name: field.validation_alias for name, field in fields.items() if field.validation_alias}
    if all(alias in inspect.signature(kind).parameters for alias in map(str, aliases.values())):
        return kind

    def make(**given: Any) -> Any:
        data: dict[Any, Any] = {}
        for name, value in given.items():
            alias = getattr(aliases.get(name), "choices", [aliases.get(name, name)])[0]
            *outer, last = getattr(alias, "path", [alias])
            functools.reduce(lambda holder, key: holder.setdefault(key, {}), outer, data)[last] = value
        return kind(**data)

    def parameter(name: str, field: Any) -> inspect.Parameter:
        default = inspect.Parameter.empty if field.is_required() else field.default
        hint = field.rebuild_annotation()
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)

    signature = inspect.Signature([parameter(name, field) for name, field in fields.items()])
    vars(make).update(__signature__=signature, __pydantic_validator__=kind.__pydantic_validator__)
    make.__annotations__ = {name: own.annotation for name, own in signature.parameters.items()}
    return make


def hooks_of(kind: type) -> set[str]:
    decorators = getattr(kind, "__pydantic_decorators__", None)
    return {name for group in HOOKS for name in getattr(decorators, group, ())}


def has_pydantic_notes(hint: Any) -> bool:
    homes = {type(note).__module__.partition(".")[0] for note in getattr(hint, "__metadata__", ())}
    return not homes.isdisjoint(("pydantic", "annotated_types")) or any(map(has_pydantic_notes, typing.get_args(hint)))


def validator_of(hint: Any) -> Callable[[Any], Any] | None:
    """What checks and converts a value as the hint's notes ask. It raises a `ValueError` for an invalid one."""
    pydantic = sys.modules.get("pydantic")
    if not hasattr(pydantic, "TypeAdapter") or not pydantic or not has_pydantic_notes(hint):
        return None
    lenient = pydantic.ConfigDict(arbitrary_types_allowed=True)
    return typing.cast(Callable[[Any], Any], pydantic.TypeAdapter(hint, config=lenient).validate_python)
