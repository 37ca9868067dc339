"""A hand-written loop over one relation of libraries.mumt.toml. The arguments are its name and the groups to judge."""

import sys
from collections.abc import Callable
from random import randint


def on_networkx() -> bool:
    import networkx

    graph = networkx.Graph([(randint(0, 19), randint(0, 19)) for _ in range(randint(1, 40))])
    count = networkx.number_connected_components
    return bool(count(graph.to_directed().to_undirected()) == count(graph))


def on_pandas() -> bool:
    from makers import orders

    frame = orders([(randint(0, 4), randint(0, 999)) for _ in range(randint(1, 20))])
    return bool(frame.sort_values("amount").groupby("shop").sum().equals(frame.groupby("shop").sum()))


def on_pendulum() -> bool:
    import pendulum

    instant, days = pendulum.from_timestamp(randint(0, 2_000_000_000)), randint(1, 999)
    return bool(instant.add(days=days).subtract(days=days) == instant)


RELATIONS: dict[str, Callable[[], bool]] = {"networkx": on_networkx, "pandas": on_pandas, "pendulum": on_pendulum}
assert all(RELATIONS[sys.argv[1]]() for _ in range(int(sys.argv[2])))
