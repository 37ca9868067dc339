"""Builds the enums, dataclasses, tuples and frames that hints ask for."""

from __future__ import annotations

import collections
import enum
import inspect
import typing
from collections import abc
from collections.abc import Callable
from functools import cached_property
from typing import Any

from mumt.hints import body_of, field_hints, frame_class, has_fields, is_union, parameter_hints, resolved
from mumt.validation import alias_of, is_validated

from .errors import mark_invalid_input
from .loading import adapt, parameters_of
from .values import package_of


def is_built(value: Any) -> bool:
    """Whether a recipe made the value, so that it is neither converted nor asked to compare itself."""
    return package_of(type(value)) not in ("builtins", "datetime", "decimal", "fractions")


class Shape:
    """How plain values become those of one type. This one leaves them as they are."""

    converts = False

    def __init__(self, kind: Any = object) -> None:
        self.kind: Any = (int, float) if kind is float else kind

    def fits(self, value: Any) -> bool:
        """Whether a union should give the value to this option."""
        return isinstance(value, self.kind)

    def build(self, value: Any) -> Any:
        return value

    def inner(self) -> abc.Iterable[Shape]:
        return ()


ANY = Shape()


class Member(Shape):
    """Of an enum, by its name or its value."""

    converts = True

    def __init__(self, kind: Any) -> None:
        self.kind = kind

    def fits(self, value: Any) -> bool:
        return isinstance(value, self.kind) or (isinstance(value, str) and value in self.kind.__members__)

    def build(self, value: Any) -> Any:
        if value is None or isinstance(value, (list, self.kind)) or is_built(value):
            return value
        return self.kind[value] if self.fits(value) else self.kind(value)


class Fields(Shape):
    """A dataclass or its like, from a record or from a list."""

    converts = True

    def __init__(self, kind: Any) -> None:
        self.kind = kind

    @cached_property  # Not at once, since a class may hold others of its own kind.
    def parts(self) -> dict[str, Shape]:
        return {name: shape_of(hint, self.kind) for name, hint in field_hints(self.kind).items()}

    @cached_property
    def needed(self) -> set[str]:
        if hasattr(self.kind, "__total__"):
            return set(self.kind.__required_keys__)
        own = parameters_of(self.kind).values()
        return {param.name for param in own if param.default is param.empty and param.name in self.parts}

    def inner(self) -> abc.Iterable[Shape]:
        return self.parts.values()

    def named(self, value: Any) -> dict[str, Any]:
        return value if type(value) is dict else dict(zip(getattr(self.kind, "_fields", self.parts), value))

    def fits(self, value: Any) -> bool:
        if type(value) not in (dict, list):
            return type(value) is self.kind
        named = self.named(value)
        is_complete = len(named) == len(value) and self.needed <= named.keys() <= self.parts.keys()
        return is_complete and all(self.parts[name].fits(item) for name, item in named.items())

    def build(self, value: Any) -> Any:
        if type(value) not in (dict, list):
            return value
        fields = {name: self.parts.get(name, ANY).build(item) for name, item in self.named(value).items()}
        if not is_validated(self.kind):
            return self.kind(**fields)
        try:
            return self.kind(**{alias_of(self.kind, name): item for name, item in fields.items()})
        except ValueError as error:
            mark_invalid_input(error)
            raise


class Places(Shape):
    """A tuple with a type for each place."""

    converts = True

    def __init__(self, parts: list[Shape]) -> None:
        self.parts = parts

    def inner(self) -> abc.Iterable[Shape]:
        return self.parts

    def has_length(self, value: Any) -> bool:
        return type(value) in (list, tuple) and len(value) == len(self.parts)

    def fits(self, value: Any) -> bool:
        return self.has_length(value) and all(part.fits(item) for part, item in zip(self.parts, value))

    def build(self, value: Any) -> Any:
        return tuple(part.build(item) for part, item in zip(self.parts, value)) if self.has_length(value) else value


class Items(Shape):
    def __init__(self, kind: Any, item: Shape) -> None:
        usual = set if issubclass(kind, abc.Set) else list
        self.kind = kind if kind in (tuple, frozenset, collections.deque) else usual
        self.item, self.converts = item, item.converts or self.kind is not list

    def fits(self, value: Any) -> bool:
        return type(value) in (list, tuple, set) and all(map(self.item.fits, value))

    def build(self, value: Any) -> Any:
        return self.kind(map(self.item.build, value)) if type(value) in (list, tuple, set) else value

    def inner(self) -> abc.Iterable[Shape]:
        return [self.item]


class Entries(Shape):
    def __init__(self, kind: Any, key: Shape = ANY, item: Shape = ANY) -> None:
        self.kind = kind if kind in (collections.OrderedDict, collections.Counter) else dict
        self.key, self.item, self.converts = key, item, key.converts or item.converts or self.kind is not dict

    def fits(self, value: Any) -> bool:
        return type(value) is dict and all(self.key.fits(key) and self.item.fits(item) for key, item in value.items())

    def build(self, value: Any) -> Any:
        if type(value) is not dict:
            return value
        return self.kind({self.key.build(key): self.item.build(item) for key, item in value.items()})

    def inner(self) -> abc.Iterable[Shape]:
        return [self.key, self.item]


class Literal(Shape):
    def __init__(self, options: tuple[Any, ...]) -> None:
        self.options = options
        self.members = {option.name: option for option in options if isinstance(option, enum.Enum)}
        self.converts = bool(self.members)

    def fits(self, value: Any) -> bool:
        if is_built(value):
            return any(value is option for option in self.options)
        return value in self.options or (isinstance(value, str) and value in self.members)

    def build(self, value: Any) -> Any:
        return self.members.get(value, value) if type(value) is str else value


class Table(Shape):
    """A data frame, from a list of records."""

    converts = True

    def fits(self, value: Any) -> bool:
        return type(value) is list and all(type(row) is dict for row in value)

    def build(self, value: Any) -> Any:
        from .columns import as_frame

        return as_frame(self.kind, None, value)


class Options(Shape):
    def __init__(self, options: list[Shape]) -> None:
        # A member's name is also text, and a dataclass's record is also a dict. But where a list will do, it stays one.
        takes_lists = any(isinstance(option, Items) for option in options)
        options = [option for option in options if not (takes_lists and isinstance(option, Table))]
        self.options = sorted(options, key=lambda option: not option.converts)
        self.converts = self.options[0].converts

    def fits(self, value: Any) -> bool:
        return any(option.fits(value) for option in self.options)

    def build(self, value: Any) -> Any:
        return next((option for option in self.options if option.fits(value)), self.options[0]).build(value)

    def inner(self) -> abc.Iterable[Shape]:
        return self.options


def shape_of(hint: Any, owner: Any, depth: int = 0) -> Shape:
    hint = resolved(hint, owner)
    kind, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind is typing.Literal:
        return Literal(args)
    if hint is Any or depth > 6:  # An alias may contain itself.
        return ANY
    if kind is typing.Annotated:
        return shape_of(args[0], owner, depth)
    inner = [shape_of(arg, owner, depth + 1) for arg in args if arg is not ...]
    if is_union(hint):
        return Options(inner)
    if not isinstance(kind, type) or getattr(kind, "_is_protocol", False):
        return ANY
    if issubclass(kind, enum.Enum):
        return Member(kind)
    if frame := frame_class(kind):
        return Table(frame)
    if has_fields(kind):
        return Fields(kind)
    if kind is tuple and args and args[-1] is not ...:
        return Places(inner)
    if issubclass(kind, abc.Mapping):
        return Entries(kind, *inner[:2])
    is_standard = kind.__module__ in ("builtins", "collections", "collections.abc")
    if is_standard and issubclass(kind, abc.Iterable) and not issubclass(kind, (str, bytes, bytearray)):
        return Items(kind, inner[0] if inner else ANY)
    return Shape(kind)


class Parameters:
    """The shape of each of a function's parameters."""

    def __init__(self, function: Any) -> None:
        self.function, own = function, parameters_of(function)
        defaults = {name: type(param.default) for name, param in own.items() if isinstance(param.default, enum.Enum)}
        hints = {**defaults, **parameter_hints(function)} if own else {}
        self.shapes = {name: shape_of(hints.get(name, Any), body_of(function)) for name in own}
        self.converts = any(shape.converts for shape in self.shapes.values())
        last = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.positional = [self.shapes[name] for name, param in own.items() if param.kind <= last]
        self.rest = next((self.shapes[name] for name, param in own.items() if param.kind is param.VAR_POSITIONAL), ANY)

    def shape_at(self, at: int) -> Shape:
        return self.positional[at] if at < len(self.positional) else self.rest

    def shape_building(self, kind: type) -> Shape | None:
        """What makes an instance of this class from a record, in any parameter and at any depth."""
        waiting, opened = list(self.shapes.values()), set()
        while waiting:
            shape = waiting.pop()
            if isinstance(shape, Fields):
                if shape.kind is kind:
                    return shape
                if shape.kind in opened:
                    continue
                opened.add(shape.kind)
            waiting += shape.inner()
        return None

    def build_positional(self, args: abc.Sequence[Any]) -> list[Any]:
        return [self.shape_at(at).build(arg) for at, arg in enumerate(args)]

    def build_named(self, named: dict[str, Any]) -> dict[str, Any]:
        return {name: self.shapes.get(name, ANY).build(arg) for name, arg in named.items()}

    def adapt(self, params: list[str], fixed: dict[str, Any]) -> Callable[..., Any]:
        """The function as one that takes these parameters by position, and as plain values."""
        call, convert = adapt(self.function, params, self.build_named(fixed)), self.converter(params)
        return lambda *args: call(*convert(*args))

    def converter(self, params: list[str] | None) -> Callable[..., tuple[Any, ...]]:
        """What makes the function's own arguments of the spec's, which come by position and as plain values."""
        if params is not None:
            builders = [self.shapes.get(name, self.shape_at(at)).build for at, name in enumerate(params)]
            return lambda *args: tuple([build(arg) for build, arg in zip(builders, args)])

        def convert_any(*args: Any) -> tuple[Any, ...]:
            if args and type(args[-1]) is dict and list(args[-1]) == ["**"]:
                return (*self.build_positional(args[:-1]), {"**": self.build_named(args[-1]["**"])})
            return tuple(self.build_positional(args))

        return convert_any
