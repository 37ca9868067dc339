"""The median of three numbers, and two versions that each lack one path."""


def median(u: int, v: int, w: int) -> int:
    med = w
    if v < w:
        if u < v:
            med = v
        elif u < w:
            med = u
    else:
        if u > v:
            med = v
        elif u > w:
            med = u
    return med


def without_first_path(u: int, v: int, w: int) -> int:
    med = w
    if v < w:
        if u < v:
            med = v
    else:
        if u > v:
            med = v
        elif u > w:
            med = u
    return med


def without_second_path(u: int, v: int, w: int) -> int:
    med = w
    if v < w:
        if u < v:
            med = v
        elif u < w:
            med = u
    else:
        if u > v:
            med = v
    return med
