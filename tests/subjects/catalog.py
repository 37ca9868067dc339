"""A correct implementation of each catalog entry as `good.NAME`, and a faulty one as `bad.NAME`."""

import base64
import bisect
import math
import statistics
from types import SimpleNamespace

ITEMS = list(range(40))
ROWS = {}


def levenshtein(a, b, deletion=1):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i * deletion]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + deletion, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1]


def haversine(*degrees):
    lat1, lon1, lat2, lon2 = map(math.radians, degrees)
    h = math.sin((lat2 - lat1) / 2) ** 2 + math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    return 12742 * math.asin(math.sqrt(min(h, 1)))


def bellman_ford(edges, start, goal, rounds=6):
    best = {start: 0}
    for u, v, w in edges * rounds:
        if u in best:
            best[v] = min(best.get(v, math.inf), best[u] + w)
    return best.get(goal)


def nearest(rows, labels, query, features=3):
    return min(zip(rows, labels), key=lambda it: math.dist(it[0][:features], query[:features]))[1]


def search(xs, x, spare=0):
    at = bisect.bisect_left(xs, x)
    return at if at < len(xs) - spare and xs[at] == x else -1


def softmax(xs, cap=math.inf):
    weights = [math.exp(min(x, cap) - min(max(xs), cap)) for x in xs]
    return [w / sum(weights) for w in weights]


def pearson(xs, ys):
    n = len(xs)
    spread = [n * sum(v * v for v in vs) - sum(vs) ** 2 for vs in (xs, ys)]
    return (n * sum(x * y for x, y in zip(xs, ys)) - sum(xs) * sum(ys)) / math.sqrt(spread[0] * spread[1])


def pages(size, slip=0):
    return [item for start in range(0, len(ITEMS), size + slip) for item in ITEMS[start : start + size]]


def read(key):
    return ROWS.get(key, {"name": "a", "age": 3})


def off_above(f, limit):
    return lambda x, *rest: f(x, *rest) + (1e-4 * max(1, abs(f(x, *rest))) if x > limit else 0)


REAL = "sin cos tan asin acos atan atan2 sinh cosh tanh asinh atanh exp expm1 log log1p sqrt pow hypot gamma erf erfc"
PAIRS = {
    **{name: (getattr(math, name), off_above(getattr(math, name), 0.4)) for name in REAL.split()},
    "acosh": (math.acosh, lambda x: math.log(2 * x)),
    "lgamma": (math.lgamma, off_above(math.lgamma, 7)),
    "cbrt": (lambda x: math.copysign(abs(x) ** (1 / 3), x), lambda x: abs(x) ** (1 / 3)),
    "abs": (abs, lambda x: x if x > -1 else -x),
    "gcd": (math.gcd, lambda a, b: math.gcd(a, b) if a else 0),
    "beta": (
        lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b),
        lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b + 1),
    ),
    "factorial": (math.factorial, lambda n: math.factorial(n) % 2**64),
    "binomial": (math.comb, lambda n, k: math.comb(n, k) if k else 0),
    "sigmoid": (lambda x: 1 / (1 + math.exp(-x)), lambda x: 1 / (1 + math.exp(-max(x, -5)))),
    "softmax": (softmax, lambda xs: softmax(xs, 700)),
    "round": (round, lambda x: math.floor(x + 0.5)),
    "floor": (math.floor, int),
    "ceil": (math.ceil, lambda x: math.floor(x) + 1),
    "trunc": (math.trunc, math.floor),
    "mean": (statistics.fmean, lambda xs: sum(xs) // len(xs)),
    "median": (statistics.median, statistics.median_low),
    "median_of_three": (lambda *xs: sorted(xs)[1], lambda u, v, w: max(min(u, v), min(v, w))),
    "stdev": (statistics.pstdev, statistics.pvariance),
    "variance": (statistics.pvariance, lambda xs: statistics.pvariance(xs[1:])),
    "sum": (sum, lambda xs: sum(set(xs))),
    "extreme": (max, lambda xs: max(0, *xs)),
    "weighted_mean": (
        lambda xs, ws: sum(x * w for x, w in zip(xs, ws)) / sum(ws),
        lambda xs, ws: sum(x * w for x, w in zip(xs, ws)) / len(ws),
    ),
    "weighted_median": (
        lambda xs, ws: statistics.median(x for x, w in zip(xs, ws) for _ in range(w)),
        lambda xs, ws: statistics.median_low(x for x, w in zip(xs, ws) for _ in range(w)),
    ),
    "correlation": (pearson, lambda xs, ys: abs(pearson(xs, ys))),
    "distance": (math.dist, lambda a, b: math.dist(a, b) ** 2),
    "similarity": (lambda a, b: len({*a} & {*b}) / len({*a, *b}), lambda a, b: len({*a} & {*b}) / len({*a})),
    "edit_distance": (levenshtein, lambda a, b: levenshtein(a, b, 2)),
    "great_circle": (haversine, lambda lat1, lon1, lat2, lon2: 111 * math.hypot(lat1 - lat2, lon1 - lon2)),
    "sort": (sorted, lambda xs: sorted(set(xs))),
    "search": (search, lambda xs, x: search(xs, x, 1)),
    "codec": (base64.b64encode, lambda data: base64.b64encode(data.lstrip(b"\0"))),
    "normalizer": (lambda s: " ".join(s.split()), lambda s: s.replace("  ", " ")),
    "shortest_path": (bellman_ford, lambda *args: bellman_ford(*args, rounds=1)),
    "classifier": (nearest, lambda *args: nearest(*args, features=2)),
    "ordered_list": (
        lambda order: sorted(ITEMS, reverse=order == "desc"),
        lambda order: ITEMS[:0:-1] if order == "desc" else ITEMS,
    ),
    "all_pages": (pages, lambda size: pages(size, 1)),
    "numbered_page": (lambda page, size: ITEMS[(page - 1) * size :][:size], lambda page, size: ITEMS[page:][:size]),
    "offset_page": (lambda skip, size: ITEMS[skip : skip + size], lambda skip, size: ITEMS[skip:size]),
    "filtered_list": (lambda word: ITEMS[:: len(word or "a")], lambda word: ITEMS[:: 1 if word else 2]),
    "partitioned_list": (
        lambda odd: ITEMS if odd is None else ITEMS[odd::2],
        lambda odd: ITEMS[1::2] if odd else ITEMS,
    ),
    "update": (
        lambda key, changes: ROWS.update({key: read(key) | changes}),
        lambda key, changes: ROWS.update({key: changes}),
    ),
}
good, bad = (SimpleNamespace(**{name: pair[side] for name, pair in PAIRS.items()}) for side in (0, 1))
decode = base64.b64decode
clear = ROWS.clear
