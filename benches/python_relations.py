"""Groups a second, and the smallest example, for the same tests under `@mumt.relation` and Hypothesis's `@given`.

Each test is timed from its call to its return, in one process, so mumt's figure includes the start of its program.
With MUMT_BINARY set, that program and this interpreter are used, and nothing is built or installed.
"""

import json
import os
import shutil
import sys
import tempfile

from harness import HOME, MUMT, PYTHON, ROOT, prepare, timed

GROUPS = 300_000


def main() -> None:
    program = os.environ.get("MUMT_BINARY")
    if not program:
        prepare()
    HOME.mkdir(parents=True, exist_ok=True)
    # Failures are saved beside the test's file, and would be replayed by the next run.
    with tempfile.TemporaryDirectory() as folder:
        output, _ = timed(
            sys.executable if program else PYTHON,
            shutil.copy(ROOT / "benches/peers/same_tests.py", folder),
            str(GROUPS),
            PYTHONPATH=os.pathsep.join([str(ROOT / "python"), str(ROOT / "benches")]),
            MUMT_BINARY=os.path.abspath(program or MUMT),
        )
    measured = json.loads(output)
    print(f"{'groups/s':10} {'mumt':>10} {'Hypothesis':>11} {'ratio':>7}   smallest example: mumt; Hypothesis")
    for name, (ours, theirs) in measured["rates"].items():
        examples = "; ".join(map(str, measured["examples"][name]))
        print(f"{name:10} {ours:10,.0f} {theirs:11,.0f} {ours / theirs:7.0f}   {examples}")


if __name__ == "__main__":
    main()
