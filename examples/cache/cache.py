"""A cache with a seeded fault, and a model of what it should do."""

from __future__ import annotations


class Cache:
    """Keeps `size` entries. The one that was used longest ago is the first to go."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.entries: dict[int, int] = {}

    def put(self, key: int, value: int) -> None:
        # The fault: a key that is put again keeps its old place in the order.
        self.entries[key] = value
        if len(self.entries) > self.size:
            del self.entries[next(iter(self.entries))]

    def get(self, key: int) -> int | None:
        if key in self.entries:
            self.entries[key] = self.entries.pop(key)
        return self.entries.get(key)


class Model:
    def __init__(self, size: int) -> None:
        self.size = size
        self.pairs: list[tuple[int, int]] = []

    def put(self, key: int, value: int) -> None:
        self.pairs = [*(pair for pair in self.pairs if pair[0] != key), (key, value)][-self.size :]

    def get(self, key: int) -> int | None:
        value = dict(self.pairs).get(key)
        if value is not None:
            self.put(key, value)
        return value
