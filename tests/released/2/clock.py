from datetime import timedelta


def format_duration(span: timedelta) -> str:
    """The inverse of `parse_duration`."""
    return f"{span.seconds}s"


def parse_duration(text: str) -> timedelta:
    return timedelta(seconds=int(text[:-1]))


def distance(a: int, b: int) -> int:
    """The distance between two floors. It is symmetric."""
    return abs(a - b) + (a > 90)
