"""Replays consecutive commits of real repositories through `mumt diff`, with no spec and no flag.

A commit changes behaviour if the tests that it touches fail more often on its parent's source than on its own.
Arguments name the repositories to replay; with none, all are. Each report is kept under target/benches/commits.
"""

import json
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness import ENVIRONMENT, HOME, MUMT, PYTHON, prepare

COMMITS = 10


@dataclass
class Repository:
    name: str
    last_commit: str
    # Paths, between spaces.
    source: str
    tests: str
    # The command that runs some test files, the shell command that installs what it needs, and a failure's pattern.
    runner: list[str]
    setup: str
    failure: str


PYTEST = [str(PYTHON), "-m", "pytest", "-q", "-p", "no:cacheprovider", "-o", "addopts=", "-rfE"]
PYTEST_FAILURE = r"(?m)^(?:FAILED|ERROR) "
NPM = "npm install --silent --no-save --no-package-lock --ignore-scripts --prefix .."
REPOSITORIES = [
    Repository(
        "python-humanize/humanize",
        "c3a124c",
        "src/humanize/*.py",
        r"tests/test_.*\.py",
        PYTEST,
        f"{PYTHON} -m pip install -q freezegun && echo '__version__ = \"0\"' > src/humanize/_version.py",
        PYTEST_FAILURE,
    ),
    Repository(
        "more-itertools/more-itertools",
        "2fe1b2e",
        "more_itertools/*.py",
        r"tests/test_.*\.py",
        PYTEST,
        "true",
        PYTEST_FAILURE,
    ),
    Repository(
        "ljharb/qs",
        "3a890d4",
        "lib",
        r"test/(parse|stringify|utils)\.js",
        ["../node_modules/.bin/tape"],
        f"{NPM} tape side-channel es-define-property es-value-fixtures for-each has-bigints has-override-mistake "
        "has-property-descriptors has-proto has-symbols iconv-lite@0.5 mock-property object-inspect safer-buffer",
        r"(?m)^not ok |^\w*Error",
    ),
    Repository(
        "jshttp/cookie",
        "51c4854",
        "src/index.ts",
        r"src/.*\.spec\.ts",
        ["../node_modules/.bin/vitest", "run"],
        f"{NPM} vitest@4 typescript@5 top-sites @borderless/ts-scripts",
        r"(?m)^ FAIL ",
    ),
    Repository("mahmoud/boltons", "967864f", "boltons", r"tests/test_.*\.py", PYTEST, "true", PYTEST_FAILURE),
    Repository(
        "sindresorhus/query-string",
        "f5daa07",
        "base.js",
        r"test/.*\.js",
        ["../node_modules/.bin/ava", "--tap"],
        f"{NPM} ava@6 decode-uri-component@0.4 filter-obj@5 split-on-first@3 deep-equal fast-check@3",
        r"(?m)^not ok ",
    ),
    Repository(
        "python-semver/python-semver", "d8813b6", "src/semver", r"tests/test_.*\.py", PYTEST, "true", PYTEST_FAILURE
    ),
    Repository(
        "npm/node-semver",
        "6e05b76",
        "classes functions internal ranges",
        r"test/.*\.js",
        # Cases stand in files of their own, so all tests of the source are run.
        ["sh", "-c", "node -p 'process.argv.slice(1).map(require).length' ./test/[cr]*/*.js ./test/[fi][un]*/*.js"],
        f"{NPM} tap@16",
        r"(?m)^not ok |^\w*Error",
    ),
]


def run(folder: Path, *command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
    variables = {**ENVIRONMENT, "PYTHONPATH": f"{folder / 'src'}:{folder}", "NO_COLOR": "1"}
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=check)


def failures(repository: Repository, folder: Path, tests: list[str], selection: list[str]) -> int:
    done = run(folder, "timeout", "120", *repository.runner, *selection, *tests, check=False)
    return len(re.findall(repository.failure, done.stdout + done.stderr)) + (done.returncode == 124)


def changes_behaviour(repository: Repository, folder: Path, commit: str) -> bool:
    files = run(folder, "git", "diff", "--name-only", "--diff-filter=d", f"{commit}^", commit).stdout.split()
    tests = [file for file in files if re.fullmatch(repository.tests, file)]
    if not tests:
        return False
    # Large files of tests take a minute, so only the classes that the commit touches are run.
    hunks = run(folder, "git", "diff", "-U0", f"{commit}^", commit, "--", *tests).stdout
    heads = re.findall(r"(?m)^@@ .* @@ (\w+) ?(\w*)", hunks)
    classes = {name for _, name in heads} | set(re.findall(r"(?m)^\+class (\w+)", hunks))
    selection = ["-k", " or ".join(classes)] if heads and all(word == "class" for word, _ in heads) else []
    own = failures(repository, folder, tests, selection)
    run(folder, "git", "restore", "--source", f"{commit}^", "--", *repository.source.split())
    parents = failures(repository, folder, tests, selection)
    run(folder, "git", "restore", ".")
    return parents > own


def replay(repository: Repository) -> list[tuple[bool, str, float]]:
    """For each commit: whether it changes behaviour, how mumt ended, and its seconds."""
    home = HOME / "commits" / repository.name.partition("/")[2]
    folder, labels_file = home / "clone", home / "labels.json"
    if not folder.exists():
        home.mkdir(parents=True, exist_ok=True)
        run(home, "git", "clone", "-q", f"https://github.com/{repository.name}", "clone")
        run(folder, "sh", "-c", repository.setup)
    labels, results = json.loads(labels_file.read_text()) if labels_file.exists() else {}, []
    log = ["log", "--first-parent", f"-{COMMITS}", "--format=%h %s", repository.last_commit, "--"]
    lines = run(folder, "git", *log, *repository.source.split()).stdout.splitlines()
    for commit, subject in (line.split(" ", 1) for line in lines):
        run(folder, "git", "checkout", "-qf", commit)
        if commit not in labels:
            labels[commit] = changes_behaviour(repository, folder, commit)
            labels_file.write_text(json.dumps(labels))
        start = time.perf_counter()
        done = run(folder, MUMT, "diff", "--against=HEAD^", "--seed=1", "--format=json", check=False)
        seconds, ending = time.perf_counter() - start, f"exit {done.returncode}"
        if done.returncode == 1 and not json.loads(done.stdout)["differences"]:
            ending += " with no example"
        results.append((labels[commit], ending, seconds))
        (home / f"{commit}.json").write_text(done.stdout or json.dumps(done.stderr))
        kind = "changes" if labels[commit] else "other"
        print(f"{home.name} {commit} {kind:7} {ending} {seconds:5.1f} s  {subject[:70]}", flush=True)
    return results


def main(names: list[str]) -> None:
    chosen = [own for own in REPOSITORIES if not names or own.name.partition("/")[2] in names]
    results = [result for repository in chosen for result in replay(repository)]
    for changes, title in ((True, "change behaviour"), (False, "others")):
        codes = [code for label, code, _ in results if label == changes]
        print(f"{len(codes)} {title}:", ", ".join(f"{codes.count(code)} {code}" for code in sorted(set(codes))))
    print(f"the median commit takes {statistics.median(seconds for *_, seconds in results):.1f} s")


if __name__ == "__main__":
    prepare()
    main(sys.argv[1:])
