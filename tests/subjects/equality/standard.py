"""Values of the standard library's types. `make(seed, 0)` is one; any other `change` alters one thing in it."""

import array
import collections
import dataclasses
import datetime
import decimal
import difflib
import email.message
import enum
import functools
import io
import ipaddress
import logging
import pathlib
import queue
import random
import re
import sqlite3
import threading
import types
import uuid
import xml.dom.minidom
import xml.etree.ElementTree as ET
import zoneinfo


def numbers(seed, change):
    """Six numbers, of which a change alters one."""
    drawn = random.Random(seed).sample(range(1, 200), 6)
    return [it + 200 * (change > 0 and at == change % 6) for at, it in enumerate(drawn)]


def words(seed, change):
    return [f"w{it}" for it in numbers(seed, change)]


def ordered_dict(seed, change):
    pairs = list(zip(words(seed, 0), numbers(seed, change if change % 2 else 0)))
    return collections.OrderedDict(pairs[::-1] if change and change % 2 == 0 else pairs)


def counter(seed, change):
    return collections.Counter(dict(zip("abcdef", numbers(seed, change))))


def chain_map(seed, change):
    values = numbers(seed, change)
    return collections.ChainMap(dict(zip("abc", values)), dict(zip("def", values[3:])))


def typed_array(seed, change):
    return array.array("d", numbers(seed, change))


def byte_stream(seed, change):
    stream = io.BytesIO(" ".join(words(seed, change if change % 2 else 0)).encode())
    stream.seek(change if change % 2 == 0 else 0)
    return stream


def text_stream(seed, change):
    return io.StringIO(" ".join(words(seed, change)))


def element(seed, change):
    a, b, c, d, e, f = words(seed, change)
    root = ET.Element(a, {b: c})
    child = ET.SubElement(root, d)
    child.text, child.tail = e, f
    return root


def document(seed, change):
    return xml.dom.minidom.parseString(ET.tostring(element(seed, change)))


def message(seed, change):
    made = email.message.EmailMessage()
    made["Subject"], *rest = words(seed, change)
    made.set_content(" ".join(rest))
    return made


def path(seed, change):
    return pathlib.PurePosixPath(*words(seed, change))


def identifier(seed, change):
    return uuid.UUID(int=random.Random(seed).getrandbits(127) + change)


def network(seed, change):
    return ipaddress.ip_network((random.Random(seed).randrange(2**31, 2**32 - 99) + change, 32))


def pattern(seed, change):
    return re.compile("|".join(words(seed, 0 if change == 1 else change)), re.IGNORECASE if change == 1 else 0)


def match(seed, change):
    return re.search(r"(\d+) (\w+)", " ".join(words(seed, change)))


def generator_of_numbers(seed, change):
    made = random.Random(seed)
    for _ in range(change):
        made.random()
    return made


def namespace(seed, change):
    first, *rest = numbers(seed, change)
    return types.SimpleNamespace(_first=first, inner=types.SimpleNamespace(rest=rest))


def waiting_line(seed, change):
    made = queue.PriorityQueue()
    for number in numbers(seed, change):
        made.put(number)
    return made


def partial(seed, change):
    first, *rest = numbers(seed, change)
    return functools.partial(sorted, rest, key=lambda it: it % first)


def error(seed, change):
    first, *rest = words(seed, change)
    made = KeyError(first)
    made.context = rest
    return made


def time_of_day(seed, change):
    zone = zoneinfo.ZoneInfo("UTC")
    return datetime.time(seed % 24, seed % 60, microsecond=seed + change, tzinfo=zone)


def matcher(seed, change):
    return difflib.SequenceMatcher(None, words(seed, 0), words(seed, change))


def context(seed, change):
    return decimal.Context(prec=seed + 1, Emax=999 + change)


def complex_number(seed, change):
    return complex(seed + (change % 2) * 1e-3, seed + (change and 1 - change % 2) * 1e-3)


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@dataclasses.dataclass
class Order:
    _lines: dict
    colour: Colour
    parent: object = None


def order(seed, change):
    a, b, c, *rest = numbers(seed, 0 if change == 1 else change)
    return Order({(a, b): {c}}, Colour.BLUE if change == 1 else Colour.RED, Order({"rest": rest}, Colour.RED))


class Link:
    def __init__(self, value, previous):
        self._value, self._previous, self._next = value, previous, None
        if previous:
            previous._next = self


def long_chain(seed, change):
    last = None
    for at in range(300):
        last = Link(seed + (change > 0 and at == change), last)
    return last


class Service:
    def __init__(self, values):
        self._lock, self._log, self._values = threading.Lock(), logging.getLogger("service"), values

    @functools.cached_property
    def total(self):
        return sum(self._values)


def service(seed, change):
    made = Service(numbers(seed, 0 if change == 1 else change))
    if change == 1:
        made.total = -1
    return made


def database(seed, change):
    made = sqlite3.connect(":memory:")
    made.execute("create table t as select ?, ?, ?, ?, ?, ?", numbers(seed, change))
    return made


def lazy_holder(seed, change):
    return Service(it for it in numbers(seed, change))
