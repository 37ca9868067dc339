"""The ATM transfer of the μMT paper, which both servers offer."""

RATES = (0.0, 0.005, 0.005, 0.01)


def changes(mode: int, amount: float) -> dict[str, float]:
    """The change in the payer's balance and in the payee's."""
    fee = 0.0 if mode == 0 else round(min(max(RATES[mode] * amount, 1.0), 50.0), 2)
    return {"payer": -amount - fee, "payee": amount}
