"""Mutants a second on the Python triangle, beside mutmut with the same relations and the same groups."""

import json
import re
import shutil
import subprocess
import time

from harness import ENVIRONMENT, HOME, MUMT, PYTHON, ROOT, mumt, prepare, timed

GROUPS = 100
TESTS = """
import json, math, pytest
from triangle import area

@pytest.mark.parametrize("name, groups", json.load(open({cases!r})).items(), ids=lambda it: str(it)[:12])
def test_relation(name, groups):
    for follow_up, source in groups:
        assert math.isclose(area(*follow_up), (4 if name == "double" else 1) * area(*source), rel_tol=1e-9)
"""


def main() -> None:
    prepare()
    folder = HOME / "mutation"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "tests").mkdir(parents=True)
    for name in ("triangle.py", "triangle.mumt.toml"):
        shutil.copy(ROOT / "examples/triangle" / name, folder)
    report, seconds = mumt("score", folder, "--seed=1", f"--groups={GROUPS}")
    ours = len(report["mutants"]) / seconds
    print(f"mumt: {len(report['mutants'])} mutants in {seconds:.2f} s, {ours:.0f} a second")

    # A plain test has no second look, so it gets the groups that hold without one, as mumt's mutants do.
    listing, _ = timed(MUMT, "cases", folder, "--seed=1", f"--groups={2 * GROUPS}", "--format=jsonl", "--results")
    groups: dict[str, list[list[float]]] = {}
    for case in map(json.loads, listing.splitlines()):
        results = [call.get("result", 0) for call in case["calls"]]
        factor = 4 if case["relation"] == "double" else 1
        if len(results) == 2 and abs(results[0] - factor * results[1]) < 1e-10 * results[0]:
            groups.setdefault(case["relation"], []).append([call["args"] for call in case["calls"]])
    (folder / "cases.json").write_text(json.dumps({name: it[:GROUPS] for name, it in groups.items()}))
    (folder / "tests/test_relations.py").write_text(TESTS.format(cases=str(folder / "cases.json")))
    (folder / "setup.cfg").write_text("[mutmut]\nsource_paths=triangle.py\n")
    start = time.perf_counter()
    done = subprocess.run(
        [PYTHON.with_name("mutmut"), "run"], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    seconds, counts = time.perf_counter() - start, re.findall(r"(\d+)/\1 ", done.stdout)
    if done.returncode or not counts:
        raise SystemExit(done.stdout + done.stderr)
    theirs = int(counts[-1]) / seconds
    print(f"mutmut: {counts[-1]} mutants in {seconds:.2f} s, {theirs:.1f} a second\nratio: {ours / theirs:.1f}")


if __name__ == "__main__":
    main()
