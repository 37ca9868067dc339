"""Mutants of real libraries, each as an uncommitted edit: `mumt diff` with no spec, beside CrossHair's diffbehavior.

The first argument is the number of mutants. A mutant counts if either tool, or the library's tests, can tell it apart.
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from harness import ENVIRONMENT, HOME, MUMT, PYTHON, mumt, prepare, source_of

# Each release, with a module of typed functions, one of those with an argument for it, and the module's tests.
LIBRARIES = [
    ("inflection==0.5.1", "inflection/__init__.py", "dasherize", "'a_b'", "test_inflection.py"),
    ("humanize==4.12.3", "src/humanize/number.py", "ordinal", "1", "tests/test_number.py"),
]
# CrossHair's time for one function, in seconds. It stops at its first difference.
CROSSHAIR_TIME = 10


def run(folder: Path, *command: str | Path, path: str = "") -> tuple[subprocess.CompletedProcess[str], float]:
    start, variables = time.perf_counter(), {**ENVIRONMENT, "PYTHONPATH": path}
    done = subprocess.run(["timeout", "60", *command], cwd=folder, env=variables, capture_output=True, text=True)
    return done, time.perf_counter() - start


def main(count: int) -> None:
    verdicts: list[tuple[bool, bool, bool]] = []
    ours = theirs = 0.0
    for release, file, function, argument, tests in LIBRARIES:
        folder = HOME / "diff" / release
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source_of(release), folder / "project")
        project, package = folder / "project", (folder / "project" / file).parent
        shutil.copytree(package, folder / f"old_{package.name}")
        module = ".".join(Path(file).with_suffix("").parts[-2:]).removesuffix(".__init__")
        spec = folder / "mutants.mumt.toml"
        spec.write_text(
            f'[functions.f]\npython = "project/{file}:{function}"\n[relations]\nr = "len(f({argument})) > 0"\n'
        )
        sample = f"--sample={count // len(LIBRARIES)}"
        mutants = mumt("score", spec, "--seed=1", sample, "--mutate", project / file)[0]["mutants"]
        for step in ("init -q", "add -A", "-c user.name=bench -c user.email=bench@example.org commit -qm release"):
            subprocess.run(["git", *step.split()], cwd=project, check=True)
        original = (project / file).read_text()
        for mutant in mutants:
            head = "".join(original.splitlines(keepends=True)[: mutant["line"] - 1])
            (project / file).write_text(head + original[len(head) :].replace(mutant["before"], mutant["after"], 1))
            name, path = f"{module}.{mutant['id'].partition(':')[0]}", f"{package.parent}:{folder}"
            found, seconds = run(project, MUMT, "diff", "--seed=1", "--format=json")
            crosshair = ["-m", "crosshair", "diffbehavior", f"--per_condition_timeout={CROSSHAIR_TIME}"]
            peer, their_seconds = run(folder, PYTHON, *crosshair, f"old_{name}", name, path=path)
            tested, _ = run(project, PYTHON, "-m", "pytest", "-xq", "-p", "no:cacheprovider", tests, path=path)
            verdicts.append((found.returncode == 1, "Given:" in peer.stdout, tested.returncode in (1, 124)))
            ours, theirs = ours + seconds, theirs + their_seconds
            statuses = [it["status"] for it in json.loads(found.stdout or "{}").get("functions", [])]
            print(verdicts[-1], f"{seconds:.1f} s, {their_seconds:.1f} s", mutant["id"], statuses, flush=True)
        (project / file).write_text(original)
    told = [sum(column) for column in zip(*verdicts)]
    print(f"of {len(verdicts)} mutants, {sum(map(any, verdicts))} can be told apart")
    print(f"mumt {told[0]} in {ours:.0f} s; CrossHair {told[1]} in {theirs:.0f} s; the libraries' tests {told[2]}")


if __name__ == "__main__":
    prepare()
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
