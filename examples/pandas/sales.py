"""Orders in, revenue for each region out."""

import pandas as pd


def revenue_by_region(orders: pd.DataFrame) -> pd.DataFrame:
    paid = orders[orders["status"] == "paid"]
    # The fault: `groupby` leaves out the orders that have no region, unless it is given `dropna=False`.
    return paid.assign(revenue=paid["quantity"] * paid["price"]).groupby("region")[["revenue"]].sum()
