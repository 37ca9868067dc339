"""Mutants a second, beside mutmut with the same relations and groups: on the triangle, and on a real library."""

import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from harness import ENVIRONMENT, HOME, MUMT, PYTHON, ROOT, mumt, prepare, source_of, timed

GROUPS = 100
LIBRARY = "boltons==25.0.0"
TESTS = """
import json, math, pytest
import {module} as subject

@pytest.mark.parametrize("name, groups", json.load(open({cases!r})).items(), ids=lambda it: str(it)[:12])
def test_relation(name, groups):
    for (f, follow_up), (g, source) in groups:
        new, old = getattr(subject, f)(*follow_up), getattr(subject, g)(*source)
        assert math.isclose(new, (4 if name == "double" else 1) * old) if isinstance(old, float) else new == old
"""


def holds_plainly(case: dict[str, Any]) -> bool:
    """A plain test has no second look, so it gets the groups that hold without one, as mumt's mutants do."""
    if len(case["calls"]) != 2 or not all("result" in call for call in case["calls"]):
        return False
    new, old = (call["result"] for call in case["calls"])
    factor = 4 if case["relation"] == "double" else 1
    return bool(abs(new - factor * old) < 1e-10 * new if isinstance(old, float) else new == old)


def compare(source: Path, spec: Path) -> None:
    folder = HOME / "mutation" / source.stem
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "tests").mkdir(parents=True)
    for path in (source, spec):
        shutil.copy(path, folder)
    listing, _ = timed(MUMT, "cases", folder, "--seed=1", f"--groups={2 * GROUPS}", "--format=jsonl", "--results")
    groups: dict[str, list[Any]] = {}
    for case in filter(holds_plainly, map(json.loads, listing.splitlines())):
        groups.setdefault(case["relation"], []).append([(call["function"], call["args"]) for call in case["calls"]])
    rates = {}
    for mode in ([], ["--first-kill"]):
        runs = [mumt("score", folder, "--seed=1", f"--groups={GROUPS}", *mode) for _ in range(3)]
        count, seconds = len(runs[0][0]["mutants"]), min(seconds for _, seconds in runs)
        rates[" ".join(["mumt", *mode])] = count, seconds
    (folder / "cases.json").write_text(json.dumps({name: it[:GROUPS] for name, it in groups.items()}))
    (folder / "tests/test_relations.py").write_text(TESTS.format(module=source.stem, cases=str(folder / "cases.json")))
    (folder / "setup.cfg").write_text(f"[mutmut]\nsource_paths={source.name}\n")
    start, command = time.perf_counter(), [str(PYTHON.with_name("mutmut")), "run"]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    seconds, counts = time.perf_counter() - start, re.findall(r"(\d+)/\1 .*?🫥 (\d+)", done.stdout)
    if done.returncode or not counts:
        raise SystemExit(done.stdout + done.stderr)
    # mumt makes no mutants of functions that nothing calls, so those of mutmut's are left out too.
    rates["mutmut"] = theirs = int(counts[-1][0]) - int(counts[-1][1]), seconds
    for tool, (count, seconds) in rates.items():
        ratio = count / seconds / (theirs[0] / theirs[1])
        print(f"{source.name}, {tool}: {count} mutants in {seconds:.2f} s, {count / seconds:.1f} a second; {ratio:.1f}")


if __name__ == "__main__":
    prepare()
    if "library" not in sys.argv:
        compare(ROOT / "examples/triangle/triangle.py", ROOT / "examples/triangle/triangle.mumt.toml")
    if "triangle" not in sys.argv:
        compare(source_of(LIBRARY) / "boltons/strutils.py", ROOT / "benches/subjects/strutils.mumt.toml")
