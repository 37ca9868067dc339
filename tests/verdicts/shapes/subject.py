from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import TYPE_CHECKING, Annotated, Literal, NewType, Optional, TypedDict, Union

if TYPE_CHECKING:
    from nowhere import Unknown
    from plans import Plan


class Size(IntEnum):
    SMALL = 1
    LARGE = 2


class Colour(str, Enum):
    RED = "r"
    BLUE = "b"


Sizes = dict[Size, list[Optional[Size]]]
Wrapped = NewType("Wrapped", Size)


@dataclass
class Tree:
    size: Size
    children: list[Tree] = field(default_factory=list)


@dataclass
class Leaf:
    weight: int


class Order(TypedDict):
    size: Size


def imported_for_hints(plan: Plan | None): return getattr(plan, "value", 0)
def beside_an_unknown(plans: Mapping[Unknown, Size]): return plans["a"] is Size.LARGE
def aliased(sizes: Sizes): return [(type(key).__name__, type(it[0]).__name__) for key, it in sizes.items()]
def wrapped(size: Annotated[Wrapped, "a note"]): return size is Size.LARGE
def literal(size: Literal[Size.LARGE, "auto"]): return size is Size.LARGE
def name_or_text(size: Union[str, Size]): return type(size).__name__
def number_or_member(size: int | Size): return type(size).__name__
def nested(tree: Tree): return tree.children[0].size is Size.LARGE
def one_of_two(parts: Sequence[Tree | Leaf]): return [type(it).__name__ for it in parts]
def typed_dict(order: Order): return order["size"] is Size.LARGE
def fixed(n: int, *, size: Size): return size is Size.LARGE
def spread(*sizes: Size): return sizes[-1] is Size.LARGE
@functools.lru_cache
def cached(size: Size): return size is Size.LARGE
def same_size(size: Size): return size
def same_colour(colour: Colour): return colour
