"""Groups a second: mumt beside its peers, on the same domains. `floats` or `structured` runs only that part.

mumt is timed from start to exit. The peers time only their own loop. Each figure is the best of three.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import ENVIRONMENT, HOME, MUMT, PYTHON, ROOT, mumt, prepare, timed

TRIANGLE = ROOT / "examples/triangle"
GROUPS = 3_000_000


def spec_for(key: str, file: Path) -> Path:
    text = (TRIANGLE / "triangle.mumt.toml").read_text()
    path = HOME / f"{key}.mumt.toml"
    path.write_text(text.replace('python = "triangle.py:area"', f'{key} = "{file}:area"'))
    return path


def check(spec: Path, groups: int) -> list[str | Path]:
    return ["check", spec, "--only", "double", "--seed", "1", "--groups", str(groups)]


def our_rate(spec: Path) -> float:
    report, seconds = mumt(*check(spec, GROUPS))
    [relation] = report["relations"]
    assert relation["status"] == "holds", relation
    return float(relation["groups"] / seconds)


def peer_rate(*command: str | Path) -> float:
    groups, seconds = timed(*command, PYTHONPATH=f"{TRIANGLE}:{ROOT}/benches/subjects")[0].split()
    return int(groups) / float(seconds)


def peak_megabytes(spec: Path, groups: int) -> float:
    """The most resident memory that mumt and its workers had together."""
    process = subprocess.Popen([MUMT, *check(spec, groups)], env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True).stdout
        rows = [[int(field) for field in line.split()] for line in table.splitlines()]
        peak = max(peak, sum(rss for pid, parent, rss in rows if process.pid in (pid, parent)))
        time.sleep(0.02)
    return peak / 1024


def structured() -> None:
    subjects, peers = ROOT / "benches/subjects", ROOT / "benches/peers/structured_peers.py"
    text = (subjects / "structured.mumt.toml").read_text()
    specs = {"Python": subjects / "structured.mumt.toml", "Node": HOME / "structured.mumt.toml"}
    specs["Node"].write_text(text.replace('python = "structured.py', f'node = "{subjects}/structured.js'))

    def our_best(spec: Path, kind: str) -> float:
        runs = [mumt("check", spec, "--only", kind, "--seed=1", f"--groups={GROUPS // 10}") for _ in range(3)]
        assert all(report["relations"][0]["status"] == "holds" for report, _ in runs)
        return GROUPS // 10 / min(seconds for _, seconds in runs)

    for kind in ("records", "summaries", "text", "integers", "top_three"):
        loop, hypothesis = (max(peer_rate(PYTHON, peers, it, kind) for _ in range(3)) for it in ("loop", "hypothesis"))
        print(f"{kind}: bare loop {loop:,.0f} groups/s, Hypothesis {hypothesis:,.0f}")
        for language, spec in specs.items():
            rate = our_best(spec, kind)
            print(f"    mumt, {language}: {rate:,.0f}; {rate / loop:.2f} and {rate / hypothesis:,.0f} times those")


def floats() -> None:
    python, node = spec_for("python", TRIANGLE / "triangle.py"), spec_for("node", ROOT / "benches/triangle.js")
    peers = ROOT / "benches/peers"
    runs: dict[str, Callable[[], float]] = {
        "mumt, Python": lambda: our_rate(python),
        "mumt, Node": lambda: our_rate(node),
        "mumt, Java": lambda: our_rate(spec_for("java", ROOT / "examples/java/Triangle.java")),
        "mumt, C": lambda: our_rate(spec_for("c", ROOT / "examples/c/triangle.c")),
        "Hypothesis": lambda: peer_rate(PYTHON, peers / "python_peers.py", "hypothesis"),
        "fast-check": lambda: peer_rate("node", peers / "fast_check.js"),
        "fast-check, narrowed by hand": lambda: peer_rate("node", peers / "fast_check.js", "narrowed"),
        "bare loop": lambda: peer_rate(PYTHON, peers / "python_peers.py", "100"),
        "bare loop, narrowed by hand": lambda: peer_rate(PYTHON, peers / "python_peers.py", "50"),
    }
    rates = {name: max(run() for _ in range(3)) for name, run in runs.items()}
    in_process = subprocess.check_output(["cargo", "bench", "--quiet", "--bench", "in_process"], cwd=ROOT, text=True)
    rates.update(zip(["mumt, Rust", "proptest", "proptest, narrowed by hand"], map(float, in_process.split())))
    for name, rate in rates.items():
        print(f"{name:45} {rate:12,.0f} groups/s")
    for ours, peer in [
        ("mumt, Python", "Hypothesis"),
        ("mumt, Python", "bare loop"),
        ("mumt, Python", "bare loop, narrowed by hand"),
        *((f"mumt, {own}", peer) for own in ("Java", "C") for peer in ("bare loop", "bare loop, narrowed by hand")),
        ("mumt, Rust", "proptest"),
        ("mumt, Rust", "proptest, narrowed by hand"),
        ("mumt, Node", "fast-check"),
        ("mumt, Node", "fast-check, narrowed by hand"),
    ]:
        print(f"{ours + ' / ' + peer:45} {rates[ours] / rates[peer]:12,.2f} times")
    for groups in (GROUPS // 10, GROUPS):
        print(f"{f'peak memory with workers, {groups:,} groups':45} {peak_megabytes(python, groups):12.0f} MB")
    ours_start = min(mumt(*check(python, 100))[1] for _ in range(5))
    their_start = min(timed(PYTHON, "-c", "import hypothesis")[1] for _ in range(5))
    print(f"{'100 groups, start to exit':45} {ours_start * 1000:12.0f} ms")
    print(f"{'import hypothesis':45} {their_start * 1000:12.0f} ms")


if __name__ == "__main__":
    prepare()
    for part in (floats, structured):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
