"""Mutants a second on a real crate, beside cargo-mutants with the same properties as proptest tests."""

import json
import shutil
import subprocess
import time
from pathlib import Path

from harness import ENVIRONMENT, HOME, MUMT, ROOT, prepare, timed

GROUPS = 100
CRATE = "semver@1.0.26"
PEER = "cargo-mutants@27.1.0"
FILES = ["src/eval.rs", "src/impls.rs", "src/display.rs"]


def cargo(folder: Path, *arguments: str | Path) -> str:
    return subprocess.run(["cargo", *arguments], cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def copy_of_crate(home: Path) -> Path:
    """With the properties as its only tests."""
    cargo(home, "new", "--quiet", "--vcs=none", "--lib", "user")
    cargo(home / "user", "add", "--quiet", CRATE.replace("@", "@="))
    packages = json.loads(cargo(home / "user", "metadata", "--quiet", "--format-version=1"))["packages"]
    manifest = next(package["manifest_path"] for package in packages if package["name"] != "user")
    folder = Path(shutil.copytree(Path(manifest).parent, home / "crate"))
    (folder / "Cargo.lock").unlink(missing_ok=True)
    with (folder / "Cargo.toml").open("a") as file:
        file.write('\n[[test]]\nname = "properties"\n')
    cargo(folder, "add", "--quiet", "--dev", "--no-default-features", "--features=std", "proptest")
    shutil.copy(ROOT / "benches/peers/semver_properties.rs", folder / "tests/properties.rs")
    shutil.copy(ROOT / "benches/subjects/semver.mumt.toml", folder)
    return folder


def peer(folder: Path) -> tuple[int, float]:
    """Its dependencies are built before the clock starts."""
    if not shutil.which("cargo-mutants"):
        cargo(folder, "install", "--quiet", "--locked", "--root", HOME, PEER)
    cargo(folder, "test", "--quiet", "--test=properties", "--no-run")
    chosen = [f"--file={file}" for file in FILES]
    command = ["cargo", "mutants", "--jobs=2", "--copy-target=true", "--timeout=5", *chosen, "--", "--test=properties"]
    variables = {**ENVIRONMENT, "PROPTEST_CASES": str(GROUPS), "PATH": f"{HOME / 'bin'}:{ENVIRONMENT['PATH']}"}
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL)
    seconds, counts = time.perf_counter() - start, json.loads((folder / "mutants.out/outcomes.json").read_text())
    return counts["total_mutants"] - counts["unviable"], seconds


def own(folder: Path, cache: Path, *flags: str) -> tuple[int, float]:
    """From an empty cache, so all compiling is timed."""
    shutil.rmtree(cache, ignore_errors=True)
    files = [str(folder / file) for file in FILES]
    options = ["--seed=1", f"--groups={GROUPS}", "--format=json", *flags, "--mutate", *files]
    output, seconds = timed(MUMT, "score", folder, *options, XDG_CACHE_HOME=str(cache))
    return sum(mutant["status"] != "unviable" for mutant in json.loads(output)["mutants"]), seconds


if __name__ == "__main__":
    prepare()
    home = HOME / "crates"
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    crate, cache = copy_of_crate(home), home / "cache"
    rates = {"cargo-mutants": peer(crate), "mumt": own(crate, cache)}
    rates["mumt --first-kill"] = own(crate, cache, "--first-kill")
    for tool, (count, seconds) in rates.items():
        ratio = count / seconds / (rates["cargo-mutants"][0] / rates["cargo-mutants"][1])
        print(f"{tool}: {count} mutants that compile in {seconds:.1f} s, {count / seconds:.2f} a second; {ratio:.1f}")
    _, seconds = timed(MUMT, "check", crate, "--groups=1", XDG_CACHE_HOME=str(cache))
    print(f"a check of the unchanged crate, with one group: {seconds:.2f} s")
