"""Real containers, each beside a subclass with one fault that takes several calls to show."""

import heapq
from collections import OrderedDict, deque
from queue import PriorityQueue

from boltons.setutils import IndexedSet
from cachetools import Cache, FIFOCache, LRUCache
from sortedcontainers import SortedList, SortedSet


class ReadDoesNotRefresh(LRUCache):
    __getitem__ = Cache.__getitem__


class WriteDoesNotRefresh(LRUCache):
    def __setitem__(self, key, value):
        (Cache if key in self else LRUCache).__setitem__(self, key, value)


class ThirdEvictionTakesTwo(FIFOCache):
    evictions = 0

    def popitem(self):
        self.evictions += 1
        if self.evictions == 3 and len(self) > 1:
            super().popitem()
        return super().popitem()


class StaleCount(SortedList):
    def __init__(self):
        super().__init__()
        self.counts = {}

    def add(self, value):
        self.counts.clear()
        super().add(value)

    def count(self, value):
        return self.counts.setdefault(value, super().count(value))


class DiscardTakesAll(SortedList):
    def discard(self, value):
        while value in self:
            self.remove(value)


class PoppedStaysOut(SortedSet):
    popped = None

    def pop(self):
        self.popped = super().pop()
        return self.popped

    def add(self, value):
        if value != self.popped:
            super().add(value)


class FullDropsNewest(deque):
    def append(self, item):
        if len(self) == self.maxlen:
            self.pop()
        super().append(item)


class MiddleDoesNotMove(OrderedDict):
    def move_to_end(self, key):
        if key not in list(self)[1:-1]:
            super().move_to_end(key)


class NoSiftAfterGet(PriorityQueue):
    was_read = False

    def _get(self):
        self.was_read = True
        return super()._get()

    def _put(self, item):
        (list.append if self.was_read else heapq.heappush)(self.queue, item)
        self.was_read = False


class ReturnsToTheFront(IndexedSet):
    discarded = ()

    def discard(self, item):
        self.discarded += (item,) if item in self else ()
        super().discard(item)

    def add(self, item):
        others = list(self) if item in self.discarded and item not in self else None
        if others:
            self.clear()
        for each in [item, *(others or ())]:
            super().add(each)


CACHE = {"__setitem__": 2, "get": 1, "__contains__": 1, "__len__": 0, "clear": 0}
SORTED = {"add": 1, "discard": 1, "count": 1, "pop": 0, "__len__": 0}
# The faulty class, its constructor's arguments, and how many arguments each of its methods takes.
CASES = [
    (ReadDoesNotRefresh, [2], CACHE),
    (WriteDoesNotRefresh, [2], CACHE),
    (ThirdEvictionTakesTwo, [2], CACHE),
    (StaleCount, [], SORTED),
    (DiscardTakesAll, [], SORTED),
    (PoppedStaysOut, [], SORTED),
    (FullDropsNewest, [[], 3], {"append": 1, "popleft": 0, "pop": 0, "rotate": 1, "__len__": 0}),
    (MiddleDoesNotMove, [], {"__setitem__": 2, "move_to_end": 1, "popitem": 0, "get": 1, "clear": 0}),
    (NoSiftAfterGet, [], {"put": 1, "get_nowait": 0, "qsize": 0}),
    (ReturnsToTheFront, [], {"add": 1, "discard": 1, "index": 1, "__len__": 0}),
]
