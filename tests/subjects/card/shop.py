"""The code that the language card's spec is about."""


def total(lines, tax=0.0):
    """The price of the lines, at 3 for each item. The order of the lines does not matter."""
    return sum(3 * line["qty"] for line in lines) * (1 + tax)


def show(lines):
    return ", ".join(f"{line['sku']} x{line['qty']}" for line in lines)


def parse(text):
    """Raises ValueError unless each quantity is positive."""
    lines = [{"sku": sku, "qty": int(qty)} for sku, qty in (part.split(" x") for part in text.split(", "))]
    if any(line["qty"] <= 0 for line in lines):
        raise ValueError(text)
    return lines


class Cart(list):
    """A stack of SKUs."""

    def ordered(self, key):
        """Sorted by key, stably."""
        return sorted(self, key=key)
