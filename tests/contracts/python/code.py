from collections import OrderedDict
from dataclasses import dataclass
from functools import cmp_to_key


class TooSmall(ValueError):
    pass


def root(x):
    if x < 0:
        raise TooSmall(x)
    return x**0.5


def ordered(xs, compare):
    return sorted(xs, key=cmp_to_key(compare))


def ordered_wrongly(xs, compare):
    """It takes a comparator's answer for -1, 0 or 1."""
    return sorted(xs, key=cmp_to_key(lambda a, b: -1 if compare(a, b) == -1 else 1))


def adder(n):
    return lambda x: x + n


def twice(function, x):
    return function(function(x))


def double(x):
    return 2 * x


def pull(xs, i):
    return xs.pop(i)


@dataclass
class Point:
    x: int


def shift(point: Point):
    point.x += 1


def nested(n):
    return OrderedDict(inner={"n": n})


def pad(s, fill="-", width=4):
    return s.ljust(width, fill)


def matches(pattern, s):
    return bool(pattern.search(s))


def depth(tree):
    return 1 + max(map(depth, tree), default=0) if isinstance(tree, list) else 0


def distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        before, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(before[j] + 1, row[-1] + 1, before[j - 1] + (x != y)))
    return row[-1]


class Model:
    def __init__(self, size):
        self.size, self.items = size, {}

    def __call__(self, key):
        return self.items.get(key)

    def put(self, key, value):
        self.items.pop(key, None)
        self.items[key] = value
        if len(self.items) > self.size:
            del self.items[next(iter(self.items))]

    def get(self, key):
        self.items[key] = self.items.pop(key)
        return self.items[key]

    def state(self):
        return self.items


class Twin(Model):
    pass


class Cache(Model):
    def get(self, key):
        return self.items[key]


def grid(n):
    return [[0] * n] * n


def mark(rows):
    rows[0][0] = 7
