"""A bank's transfer fee: a share of the amount that depends on the mode, within a floor and a cap."""

from typing import Annotated

RATES = (0.0, 0.005, 0.005, 0.01)


def fee(mode: Annotated[int, 0, 3], amount: Annotated[float, 0, 50000]) -> float:
    if mode == 0:
        return 0.0
    return round(min(max(RATES[mode] * amount, 1.0), 50.0), 2)


def transfer(mode: Annotated[int, 0, 3], amount: Annotated[float, 0, 50000]) -> dict[str, float]:
    """The change in the payer's balance and in the payee's."""
    return {"payer": -amount - fee(mode, amount), "payee": amount}
