import pandas as pd
import polars as pl


def pandas_totals(rows: pd.DataFrame): return rows.groupby("key", dropna=False)[["n"]].sum()
def pandas_kept(rows: pd.DataFrame): return rows[rows["n"] > 4]
def pandas_gaps(rows: pd.DataFrame): return rows["n"].where(rows["n"] > 4)
def polars_totals(rows: pl.DataFrame): return rows.group_by("key").agg(pl.col("n").sum()).sort("key")
def polars_lazy(rows: pl.LazyFrame): return rows.filter(pl.col("n") > 4)
def polars_first(rows: pl.DataFrame): return rows.unique("key", keep="first").sort("key")
def library(rows: pl.DataFrame): return type(rows).__module__.split(".")[0]
def columns(rows): return list(rows.columns)
