import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import io
import sqlite3


class Money:
    def __init__(self, amount):
        self._amount, self._asked, self.currency = amount, 0, "EUR"

    def __eq__(self, other):
        return isinstance(other, Money) and self._amount == other._amount

    def __hash__(self):
        return hash(self._amount)

    def __add__(self, other):
        return Money(self._amount + other._amount)

    def ask(self):
        self._asked += 1


class Purse:
    """It has no equality of its own, and holds something that has."""

    def __init__(self, amount, times):
        self._money = Money(amount)
        for _ in range(times):
            self._money.ask()


class Token:
    """It equals only itself, by its own rule."""

    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return self is other


class Tag:
    def __init__(self, n):
        self._n = n


class _CachedPropertyResetter:
    def __set__(self, owner, value):
        owner.__dict__["_edges"] = value


class Graph:
    _edges = _CachedPropertyResetter()

    def __init__(self, n):
        self.name, self._edges = "path", {at: at + 1 for at in range(n)}


@dataclasses.dataclass
class Point:
    x: int
    y: int


class Level(enum.Enum):
    LOW = 1
    HIGH = 2

    def __lt__(self, other):
        return self.value < other.value

    def title(self):
        return "level"


class Tide(enum.Enum):
    LOW = 1


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Name(str):
    pass


def wallet(xs):
    return [Money(x) for x in xs]


def coins(n):
    return {Money(at) for at in range(n)}


def tags(xs):
    return {Tag(x) for x in xs}


def prices(xs):
    return {Money(x): x for x in xs}


def moved(point: Point, by: int) -> Point:
    return Point(point.x + by, point.y)


def total(point):
    return point["x"] + point["y"]


def stream(n):
    return io.BytesIO(str(n).encode())


def database(n):
    return sqlite3.connect(":memory:") if n else None


async def pages(n):
    yield n


SAMPLES = {
    "tuple": lambda: (1, 2),
    "frozenset": lambda: frozenset([1]),
    "deque": lambda: collections.deque([1]),
    "defaultdict": lambda: collections.defaultdict(list),
    "Counter": lambda: collections.Counter("aab"),
    "generator": lambda: (it for it in [1]),
    "range": lambda: range(3),
    "bytearray": lambda: bytearray(b"a"),
    "complex": lambda: 1j,
    "Level": lambda: Level.LOW,
    "Name": lambda: Name("a"),
    "time": lambda: datetime.time(1),
    "Decimal": lambda: decimal.Decimal("NaN"),
}


def sample(name):
    return SAMPLES[name]()


def nested(name):
    return {"all": [(sample(name), 0)]}


def kind(value):
    return type(value).__name__


def level(n):
    return Level(n)


def tide():
    return Tide.LOW


def access(n):
    return Access(n)


def ratio(a, b):
    return fractions.Fraction(a, b)


def rounded(n):
    return round(decimal.Decimal(n) / 1000, 2)


SPENT = []


def spend(amount):
    SPENT.append(amount)
    return Money(sum(SPENT))


def forget():
    SPENT.clear()
