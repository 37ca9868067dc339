"""Cheap functions of structured values, so that a benchmark measures the tool and not them."""


def total(orders: list[dict[str, int]]) -> int:
    return sum(order["price"] * order["quantity"] for order in orders)


def slug(text: str) -> str:
    return "-".join(text.lower().split())


def ordered(numbers: list[int]) -> list[int]:
    return sorted(numbers)


def summary(lines: list[dict[str, int]]) -> dict[str, int]:
    return {"n": len(lines), "sum": sum(line["qty"] * line["price"] for line in lines)}


def largest(numbers: list[int]) -> list[int]:
    return sorted(numbers)[-3:]
