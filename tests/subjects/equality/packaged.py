"""Values of the types of well-known packages. `make(seed, 0)` is one; any other `change` alters one thing in it."""

import networkx
import numpy
import pandas
import polars
import pydantic
from lxml import etree
from standard import numbers, words


def numeric_array(seed, change):
    return numpy.array(numbers(seed, change), dtype=float).reshape(2, 3)


def masked_array(seed, change):
    return numpy.ma.array(numbers(seed, 0), mask=[change > 0 and at == change % 6 for at in range(6)])


def record_array(seed, change):
    return numpy.array(list(zip(words(seed, 0), numbers(seed, change))), dtype=[("word", "U5"), ("n", int)])


def polynomial(seed, change):
    return numpy.polynomial.Polynomial(numbers(seed, change))


def numpy_generator(seed, change):
    made = numpy.random.default_rng(seed)
    made.random(change)
    return made


def pandas_frame(seed, change):
    made = pandas.DataFrame({"n": numbers(seed, change if change > 4 else 0), "word": words(seed, 0)})
    changes = {
        1: lambda: made.set_axis(made.index + 1),
        2: lambda: made.rename(columns={"n": "m"}),
        3: lambda: made[["word", "n"]],
        4: lambda: made.astype({"word": "category"}),
    }
    return changes.get(change, lambda: made)()


def pandas_series(seed, change):
    values = [*numbers(seed, change if change % 2 else 0), float("nan")]
    return pandas.Series(values, index=[*words(seed, 0 if change % 2 else change), "missing"])


def pandas_index(seed, change):
    return pandas.MultiIndex.from_arrays([words(seed, 0), numbers(seed, change)])


def timestamp(seed, change):
    return pandas.Timestamp(1_700_000_000_000_000_000 + seed * 10**9 + change, tz="Europe/Paris")


def polars_frame(seed, change):
    made = polars.DataFrame({"n": numbers(seed, change if change > 1 else 0), "word": words(seed, 0)})
    return made.rename({"n": "m"}) if change == 1 else made


def polars_series(seed, change):
    return polars.Series([numbers(seed, change), None])


def graph(seed, change):
    a, b, c, d, weight, colour = numbers(seed, change)
    made = networkx.Graph([(a, b), (b, c)])
    made.add_edge(c, d, weight=weight)
    made.nodes[a]["colour"] = colour
    assert len(made.edges) == 3
    return made


def multi_digraph(seed, change):
    made = networkx.MultiDiGraph(networkx.path_graph(numbers(seed, 0)))
    made.add_edges_from([tuple(numbers(seed, 0)[:2])] * change)
    return made


class Line(pydantic.BaseModel):
    amounts: list[int]
    _note: int = pydantic.PrivateAttr(0)


class Invoice(pydantic.BaseModel):
    lines: list[Line]


def model(seed, change):
    note, *amounts = numbers(seed, change)
    made = Invoice(lines=[Line(amounts=amounts)])
    made.lines[0]._note = note
    return made


def lxml_element(seed, change):
    a, b, c, d, e, f = words(seed, change)
    return etree.fromstring(f'<{a} {b}="{c}"><{d}>{e}</{d}>{f}</{a}>')
