"""Groups a second on a relation between objects: mumt beside Hypothesis, on the same domains.

mumt is timed from start to exit, and Hypothesis times only its own loop. Each figure is the best of three.
"""

from harness import HOME, PYTHON, ROOT, mumt, prepare, timed

GROUPS = 500_000
SPEC = f"""
[functions.Span]
python = "{ROOT / "benches/spans.py"}:Span"
params = ["lo: int(0, 1000)", "hi: int(1000, 2000)"]

[relations.commutes]
holds = "a | b == b | a"
vars = ["a: result_of(Span)", "b: result_of(Span)"]
"""


def our_rate() -> float:
    spec = HOME / "objects.mumt.toml"
    spec.write_text(SPEC)
    report, seconds = mumt("check", spec, "--seed", "1", "--groups", str(GROUPS))
    [relation] = report["relations"]
    assert relation["status"] == "holds", relation
    return float(relation["groups"] / seconds)


def peer_rate() -> float:
    output, _ = timed(PYTHON, ROOT / "benches/peers/hypothesis_objects.py", PYTHONPATH=str(ROOT / "benches"))
    groups, seconds = output.split()
    return int(groups) / float(seconds)


def main() -> None:
    prepare()
    ours, theirs = (max(rate() for _ in range(3)) for rate in (our_rate, peer_rate))
    print(f"{'mumt':20} {ours:12,.0f} groups/s")
    print(f"{'Hypothesis':20} {theirs:12,.0f} groups/s")
    print(f"{'mumt / Hypothesis':20} {ours / theirs:12,.2f} times")


if __name__ == "__main__":
    main()
