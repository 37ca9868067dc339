import pandas as pd
import polars as pl


def total(orders: pd.DataFrame): return orders.groupby("region")["count"].sum().sum()
def first(orders: pl.DataFrame): return orders.head(1)
