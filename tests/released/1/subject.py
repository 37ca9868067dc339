def same(value):
    return value


def area(width: float, height: float) -> float:
    return width * height
