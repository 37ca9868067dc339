"""What makes the objects of `libraries.mumt.toml`, where a library has no function that takes plain values."""

import pandas


def orders(rows: list[tuple[int, int]]) -> pandas.DataFrame:
    return pandas.DataFrame(rows, columns=["shop", "amount"])
