"""Processor time on the objects of real libraries: mumt beside a hand-written loop. Arguments name the libraries.

Both are measured from start to exit, with all their processes.
"""

import os
import sys
from pathlib import Path

from harness import PYTHON, ROOT, mumt, prepare, timed

SUBJECTS, PEERS = ROOT / "benches/subjects", ROOT / "benches/peers"
GROUPS = {"networkx": 2_000, "pandas": 1_000, "pendulum": 20_000, "moment": 10_000}


def busy_seconds() -> float:
    """Of the whole machine, since a worker that is killed reports to no one. So nothing else may run."""
    user, nice, system = Path("/proc/stat").read_text().split()[1:4]
    return (int(user) + int(nice) + int(system)) / os.sysconf("SC_CLK_TCK")


def compare(library: str, groups: int) -> None:
    start = busy_seconds()
    report, _ = mumt("check", SUBJECTS / "libraries.mumt.toml", "--only", library, "--seed=1", f"--groups={groups}")
    [relation], middle = report["relations"], busy_seconds()
    assert (relation["status"], relation["groups"]) == ("holds", groups), relation
    loop = ["node", PEERS / "library_loops.js"] if library == "moment" else [PYTHON, PEERS / "library_loops.py"]
    timed(*loop, library, str(groups), PYTHONPATH=str(SUBJECTS))
    ours, theirs = middle - start, busy_seconds() - middle
    print(f"{library:10} {groups:7,} groups: mumt {ours:6.1f} s, the loop {theirs:5.1f} s, {ours / theirs:5.1f} times")


def main(names: list[str]) -> None:
    for library in names or GROUPS:
        compare(library, GROUPS[library])


if __name__ == "__main__":
    prepare()
    main(sys.argv[1:])
