"""For each of discovery's laws, code that keeps it."""

import functools
import math


def lowered(s): return s.lower()
def size(s): return len(s)
def reverse(xs): return xs[::-1]
def distance(a, b): return abs(a - b)
def compare(a, b): return a - b
def add(x, n): return x + n
def times(x, n): return x * n
def larger(a, b): return max(a, b)
def gcd(a, b): return math.gcd(a, b)
def encode(n): return str(n)
def decode(written): return int(written)
def diff(a, b): return b - a
def apply(a, change): return a + change
def next_day(day): return day + 1
def previous_day(day): return day - 1
def tomorrow(day): return 1 + day
def gt(a, b): return a > b
def lt(a, b): return a < b
def lte(a, b): return a <= b
def union(xs, ys): return sorted({*xs, *ys})
def intersection(xs, ys): return sorted({*xs} & {*ys})
def contains(xs, item): return item in xs
def acos(x): return math.acos(x)
def asin(x): return math.asin(x)
def ln(x): return math.log(x)
def root(x): return math.sqrt(x)
def whole(x): return math.floor(x)
def doubled(xs): return [2 * x for x in xs]
def chunks(xs): return [list(xs)[at : at + 2] for at in range(0, len(xs), 2)]
def first(xs): return xs[0]
def middle(xs): return (min(xs) + max(xs)) / 2
def ascends(xs): return xs == sorted(xs)
def ordered(xs): return sorted(xs)
def fit(s, n): return s[:n].ljust(n)
def trace(rows): return rows[0][0] + rows[1][1]
def hour(moment): return moment.hour


@functools.total_ordering
class Count:
    def __init__(self, written): self.value = int(written)
    def __eq__(self, other): return self.value == other.value
    def __hash__(self): return hash(self.value)
    def __lt__(self, other): return self.value < other.value
    def __str__(self): return str(self.value)
    def cmp(self, other): return (self.value > other.value) - (self.value < other.value)
    def partial_cmp(self, other): return self.cmp(other)
    def clone(self): return Count(self.value)
    def __add__(self, other): return Count(self.value + other.value)
    def __sub__(self, other): return Count(self.value - other.value)
    def __mul__(self, factor): return Count(self.value * factor)
    def __rmul__(self, factor): return self * factor


class Digits:
    def __init__(self, count): self.count = count
    def __eq__(self, other): return self.count == other.count
    def __len__(self): return self.count
    def __iter__(self): return iter(range(self.count))
    def __contains__(self, item): return item in range(self.count)


class Bag:
    def __init__(self, items): self.items = list(items)
    def __len__(self): return len(self.items)
    def __iter__(self): return iter(self.items)
    def __contains__(self, item): return item in self.items
    def __getitem__(self, at): return self.items[at]
    def __or__(self, other): return Bag([*self, *other])
    def __and__(self, other): return Bag(item for item in self if item in other)
    def __sub__(self, other): return Bag(item for item in self if item not in other)
    def copy(self): return Bag(self)
    def append(self, item): self.items.append(item)
    def remove(self, item): self.items = [own for own in self if own != item]
