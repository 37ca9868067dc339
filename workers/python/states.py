"""The state of an object as plain values."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from mumt.equality import COMPUTED, STORED, state_of
from mumt.state import LAYOUTS, Members, TooLarge, plain_form

from .values import SCALAR_CLASSES, encode, encode_view

# A state that is deeper or larger than this is written as a graph, and past the last limit not at all.
DEEPEST_TREE, LARGEST_TREE, LARGEST_GRAPH = 20, 20_000, 200_000


class NotATree(Exception):
    pass


class StateWriter:
    """One walk over an object and all that it holds."""

    def __init__(self, root: Any) -> None:
        self.root = root
        self.unread: str | None = None
        # Equal objects may be written differently: a part has its own equality, or the parts have no order.
        self.is_loose = False
        self.holds_equality = False

    def node(self, value: Any, place: int, visit: Callable[[Any, int], Any]) -> Any:
        """One level. `visit` writes a part that is no scalar."""

        def part(item: Any, where: int = place) -> Any:
            return encode(item) if type(item) in SCALAR_CLASSES else visit(item, where)

        layout = LAYOUTS[type(value)]
        if type(value) is Members or layout.is_plain:
            return self.plain_node(value if type(value) is Members else plain_form(value), part)
        parts = state_of(value, place)
        if parts.is_partial and place != COMPUTED and self.unread is None:
            owner = "" if value is self.root else f" in `{type(self.root).__name__}`"
            self.unread = f"the state of `{parts.name}`{owner}"
        has_inner_equality = layout.has_equality and layout.compared is None and value is not self.root
        self.holds_equality |= has_inner_equality and place != COMPUTED
        self.is_loose |= has_inner_equality or layout.is_table
        # A property may give the object's own address.
        computed = {name: item for name, item in parts.computed.items() if type(item) is not int or item != id(value)}
        fields = [(name, part(item, COMPUTED)) for name, item in computed.items()]
        fields += [(str(name), part(item)) for name, item in parts.stored.items()]
        return self.record([("__class__", encode(parts.name)), *((encode(name), item) for name, item in fields)])

    def plain_node(self, value: Any, part: Callable[[Any], Any]) -> Any:
        if type(value) is list:
            return list(map(part, value))
        if type(value) not in (dict, Members):
            is_leaf = LAYOUTS[type(value)].is_plain
            return encode(value, 0, encode_view) if is_leaf else part(value)
        items = [list(map(part, pair)) for pair in value.items()] if type(value) is dict else list(map(part, value))
        if all(map(is_plain_key, value)):
            return self.record(items) if type(value) is dict else {"$set": items}
        self.is_loose = True
        return {"__members__": sorted(items, key=json.dumps)}

    def record(self, pairs: list[Any]) -> Any:
        return dict(pairs) if all(type(key) is str and key[:1] != "$" for key, _ in pairs) else {"$map": pairs}

    def tree(self, depth: int) -> Any:
        """Parts are written out wherever they occur, so it does not matter which of them are shared."""
        path: dict[int, int] = {}
        count = 0

        def visit(value: Any, place: int) -> Any:
            nonlocal count
            if id(value) in path:
                return {"__cycle__": len(path) - path[id(value)]}
            count += 1
            if len(path) + depth > DEEPEST_TREE or count > LARGEST_TREE:
                raise NotATree
            path[id(value)] = len(path)
            node = self.node(value, place, visit)
            del path[id(value)]
            return node

        return visit(self.root, STORED)

    def graph(self) -> Any:
        """A flat list of the parts, which refer to each other by position."""
        self.is_loose = True
        found, places = [(self.root, STORED)], {id(self.root): 0}

        def visit(value: Any, place: int) -> Any:
            if id(value) not in places:
                places[id(value)] = len(found)
                found.append((value, place))
            if len(found) > LARGEST_GRAPH:
                raise TooLarge
            return {"__node__": places[id(value)]}

        root, *nodes = [self.node(value, place, visit) for value, place in found]
        return {"__class__": type(self.root).__qualname__, "__nodes__": [root, *nodes]}


def is_plain_key(key: Any) -> bool:
    if type(key) in (tuple, frozenset):
        return all(map(is_plain_key, key))
    return LAYOUTS[type(key)].is_plain


def state_entries(value: Any, depth: int) -> dict[str, Any]:
    writer, layout = StateWriter(value), LAYOUTS[type(value)]
    try:
        try:
            state = writer.tree(depth // 3)
        except NotATree:
            state = writer.graph()
    except TooLarge:
        state, writer.unread, writer.is_loose = None, f"all of a `{type(value).__name__}` that is so large", True
    except Exception as error:
        cause = f"the state of `{type(value).__name__}`, since that raised {type(error).__name__}"
        state, writer.unread, writer.is_loose = None, cause, True
    # A generated `==` is that of its fields, so it needs a call only where one of those has its own.
    has_equality = layout.has_equality and (layout.compared is None or writer.holds_equality)
    flags = {"has_equality": has_equality, "holds_equality": writer.holds_equality, "is_loose": writer.is_loose}
    entries = {"state": state, **{name: True for name, flag in flags.items() if flag}}
    return entries if writer.unread is None else {**entries, "unread": writer.unread}
