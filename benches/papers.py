"""Repeats the papers' studies: Tables 5 to 8 on three Java subjects, and MDM and MDP on the triangle."""

import shutil
from pathlib import Path
from typing import Any

from harness import HOME, ROOT, mumt, prepare

SUBJECTS = ("atm", "billcal", "baggbill")
SIZES = ("1", "5", "10", "20", "50", "100")
FAULTS = (
    ("match += 2\n    if b == c:\n        match += 3", "match += 3\n    if b == c:\n        match += 2"),
    ("(a + b + c) / 2", "(a + b + c) * 2"),
    ("** 2) / 2", "** 2) * 2"),
    ("a * a / 4", "a * a / 2"),
)


def table(title: str, heads: list[str], rows: list[list[Any]]) -> None:
    print(f"\n{title}\n")
    for row in (heads, ["---"] * len(heads), *rows):
        print("| " + " | ".join(map(str, row)) + " |")


def copy(example: str, name: str) -> Path:
    shutil.rmtree(HOME / name, ignore_errors=True)
    return Path(shutil.copytree(ROOT / "examples" / example, HOME / name))


def discover_and_score(subject: str, *flags: str) -> tuple[Any, float]:
    """The score is judged on a seed that discovery did not see."""
    spec = copy("papers", "papers") / f"{subject}.mumt.toml"
    mumt("discover", spec, "--write", "--seed=1", *flags)
    return mumt("score", spec, "--seed=2")


def subjects() -> None:
    summary, spreads = [], []
    heads = [f"TC={size}" for size in SIZES]
    for number, subject in enumerate(SUBJECTS, 5):
        paper, _ = discover_and_score(subject, "--operators=paper")
        rows = [[it["name"], *(f"{100 * it['ms_by_groups'][size]:.1f}" for size in SIZES)] for it in paper["relations"]]
        table(f"Table {number}. MS (%) on {subject}, with the paper's operators", ["Relation", *heads], rows)
        for it in paper["operators"]:
            cells = (it["ms_by_groups"][size] for size in SIZES)
            spreads.append(
                [subject, it["name"], *(f"{100 * x['mean']:.1f} ± {100 * x['deviation']:.1f}" for x in cells)]
            )
        full, seconds = discover_and_score(subject, "--score")
        scores = (max(it["ms"] for it in paper["relations"]), paper["score"], full["score"])
        summary.append([subject, len(full["mutants"]), *(f"{it:.1%}" for it in scores), f"{seconds:.1f}"])
    table("Table 8. Mean and deviation of MS (%) by operator", ["Subject", "Operator", *heads], spreads)
    table(
        "Scores", ["Subject", "Mutants", "Best relation", "Paper's operators", "discover --score", "Seconds"], summary
    )


def triangle() -> None:
    folder = copy("triangle", "triangle")
    faulty = [folder / f"fault{number}.py" for number in range(1, 5)]
    for path, (old, new) in zip(faulty, FAULTS):
        path.write_text((folder / "triangle.py").read_text().replace(old, new))
    spec = folder / "triangle.mumt.toml"
    shutil.copy(ROOT / "examples/java/special.csv", folder)
    report, _ = mumt("score", spec, "--seed=1", "--groups=1000", "--faulty", *faulty)
    spec.write_text(spec.read_text().partition("[relations]")[0] + 'seeds = "special.csv"\n')
    special, _ = mumt("score", spec, "--seed=1", "--faulty", *faulty)

    def ratio(kill: Any) -> str:
        return f"{kill['mdm']:.0%}" if kill else "0"

    rows = [
        [it["name"], *(ratio(mutant["kills"].get(it["name"])) for mutant in report["mutants"]), it["mdp"]]
        for it in report["relations"]
    ]
    rows.append(["special values alone", *(it["status"] for it in special["mutants"]), special["counts"]["killed"]])
    table("MDM and MDP on the triangle", ["Relation", "MDM1", "MDM2", "MDM3", "MDM4", "MDP"], rows)


if __name__ == "__main__":
    prepare()
    subjects()
    triangle()
