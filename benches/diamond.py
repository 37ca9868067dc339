"""Relations on a whole expression against the diamond, on a library with injected defects."""

import json
import random
import shutil

from harness import HOME, mumt, prepare

EXPRESSIONS = 300
# Each function's defect: where it is wrong, and by how much of its value.
DEFECTS = {
    "sin": (1e6, 1e7, 1e-3),
    "cos": (40, 41, 1e-7),
    "exp": (2, 3, 1e-9),
    "log": (500, 600, 1e-6),
    "sqrt": (70, 80, 1e-10),
}
IDENTITIES = {
    "sin": ["-sin(-{0})", "2 * sin({0} / 2) * cos({0} / 2)"],
    "cos": ["cos(-{0})", "(1 - 2 * sin({0} / 2) ** 2)"],
    "exp": ["(1 / exp(-{0}))", "exp({0} / 2) ** 2"],
    "log": ["-log(1 / {0})", "(log(2 * {0}) - log(2.0))"],
    "sqrt": ["sqrt(4 * {0}) / 2", "({0} / sqrt({0}))"],
}
Term = tuple[int, str, float]


def terms(dice: random.Random, is_defective: bool) -> list[Term]:
    """Three weighted calls. In a defective expression, the first has its argument where the function is wrong."""
    drawn = [(dice.randint(1, 10**5), name, dice.uniform(7, 15)) for name in dice.sample(sorted(DEFECTS), 3)]
    weight, name, _ = drawn[0]
    return [(weight, name, dice.uniform(*DEFECTS[name][:2])), *drawn[1:]] if is_defective else drawn


def written(parts: list[Term], identity: int | None = None) -> str:
    def call(name: str, x: float) -> str:
        return f"{name}({x!r})" if identity is None else IDENTITIES[name][identity].format(repr(x))

    return " + ".join(f"{weight} * {call(name, x)}" for weight, name, x in parts)


def main() -> None:
    prepare()
    folder = HOME / "diamond"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    dice = random.Random(1)
    cases = [terms(dice, number % 2 == 0) for number in range(EXPRESSIONS)]
    library = "".join(
        f"def {name}(x): return math.{name}(x) * (1 + {error} * ({low} <= x <= {high}))\n"
        for name, (low, high, error) in DEFECTS.items()
    )
    functions = "".join(f"[functions.{name}]\npython = 'library.py:{name}'\n" for name in DEFECTS)
    relations = "".join(
        f"e{number}_{identity} = {json.dumps(f'{written(parts, identity)} ~= {written(parts)}')}\n"
        for number, parts in enumerate(cases)
        for identity in (0, 1)
    )
    (folder / "library.py").write_text("import math\n" + library)
    (folder / "library.toml").write_text(functions)
    (folder / "whole.mumt.toml").write_text(f"{functions}[relations]\n{relations}")
    (folder / "expressions.txt").write_text("\n".join(map(written, cases)))

    print(f"{EXPRESSIONS // 2} of {EXPRESSIONS} expressions have a defect")
    report, seconds = mumt("check", folder / "whole.mumt.toml", "--seed=1", "--groups=1", "--no-explain")
    flagged = {number // 2 for number, it in enumerate(report["relations"]) if it["status"] == "violated"}
    found = sum(number % 2 == 0 for number in flagged)
    follow_ups = len(report["relations"]) / EXPRESSIONS
    print(f"whole: {found} found, {len(flagged) - found} false, {follow_ups:.1f} follow-ups each, {seconds:.1f} s")

    report, seconds = mumt("expr", "--file", folder / "expressions.txt", "--spec", folder / "library.toml", "--seed=1")
    reports = report["expressions"]
    by_relations = sum(any(node["violated"] for node in it["nodes"]) for it in reports[::2])
    blamed = {
        n: it["culprit"]["text"] for n, it in enumerate(reports) if (it["culprit"] or {}).get("cause") == "defect"
    }
    found = sum(number % 2 == 0 for number in blamed)
    located = sum(number % 2 == 0 and text.startswith(cases[number][0][1] + "(") for number, text in blamed.items())
    follow_ups = sum(node["groups"] for it in reports for node in it["nodes"]) / EXPRESSIONS
    print(
        f"diamond: {found} found ({by_relations} by relations alone), {located} located, "
        f"{len(blamed) - found} false, {follow_ups:.1f} follow-ups each, {seconds:.1f} s"
    )


if __name__ == "__main__":
    main()
