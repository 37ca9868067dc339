"""Ten faults in real containers, found by sequences of calls: mumt beside Hypothesis's RuleBasedStateMachine."""

import json
import shutil
from pathlib import Path
from typing import Any

from harness import ENVIRONMENT, HOME, PYTHON, ROOT, mumt, prepare, timed

# Both tools may try this many sequences, of up to 20 calls, for each fault.
SEQUENCES = 2000
TIMED_SEQUENCES = 50_000
LISTING = """import containers, json
print(json.dumps([[kind.__name__, kind.__base__.__name__, *rest] for kind, *rest in containers.CASES]))"""


def spec_for(folder: Path, faulty: str, right: str, given: list[Any], methods: dict[str, int]) -> Path:
    calls = ", ".join(f"{name}=[{', '.join(['digit'] * count)}]" for name, count in methods.items())
    args = ", ".join(map(str, given))
    spec = folder / f"{faulty}.mumt.toml"
    spec.write_text(f"""
        domains.digit = "int(0, 9)"
        vars.ops = "calls({calls}, max=20)"
        functions.Faulty.python = "containers.py:{faulty}"
        functions.Right.python = "containers.py:{right}"
        functions.Twin.python = "containers.py:{right}"
        relations.faulty = "trace(Faulty({args}), ops) == trace(Right({args}), ops)"
        relations.right = "trace(Twin({args}), ops) == trace(Right({args}), ops)"
    """)
    return spec


def main() -> None:
    prepare()
    folder = HOME / "sequences"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    shutil.copy(ROOT / "benches/subjects/containers.py", folder)
    ENVIRONMENT["PYTHONPATH"] = str(folder)
    cases = json.loads(timed(PYTHON, "-c", LISTING)[0])
    theirs, their_right = json.loads(timed(PYTHON, ROOT / "benches/peers/state_machines.py", str(SEQUENCES))[0])
    steps = seconds = 0.0
    print("| Fault | mumt's calls | Seconds | Hypothesis's calls | Seconds |\n|---|---|---|---|---|")
    for case, peer in zip(cases, theirs):
        spec = spec_for(folder, *case)
        report, took = mumt("check", spec, "--only=faulty", "--seed=1", f"--groups={SEQUENCES}", "--no-explain")
        example = report["relations"][0]["counterexample"]
        calls = example and len(example["vars"]["ops"])
        print(f"| {case[0]} | {calls} | {took:.1f} | {peer['calls']} | {peer['seconds']:.1f} |")
        report, took = mumt("check", spec, "--only=right", "--seed=1", f"--groups={TIMED_SEQUENCES}")
        assert report["relations"][0]["status"] == "holds", report
        drawn = mumt("cases", spec, "--only=right", "--seed=1", "--groups=1000")[0]["cases"]
        steps += report["relations"][0]["groups"] * sum(len(group["vars"]["ops"]) for group in drawn) / len(drawn)
        seconds += took
    their_rate = sum(run["steps"] for run in their_right) / sum(run["seconds"] for run in their_right)
    rate = steps / seconds
    print(f"steps a second: mumt {rate:,.0f}, Hypothesis {their_rate:,.0f}, ratio {rate / their_rate:.0f}")


if __name__ == "__main__":
    main()
