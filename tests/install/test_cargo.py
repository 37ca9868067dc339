"""`cargo install` from a git URL and from the packaged crate.

The builds are unoptimised and share the checkout's compiled dependencies. They leave its own program alone, so other
tests can run meanwhile.
"""

import os
import shutil

import pytest
from running import ROOT, SHARED_BUILD, run


def from_git(folder):
    for name in run("git", "ls-files").splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for step in (["init"], ["add", "--all"], ["commit", "--message", "All"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *step, cwd=folder)
    return ["--git", folder.as_uri()]


def from_package(folder):
    run("cargo", "package", "--locked", "--no-verify", "--allow-dirty")
    folder.mkdir()
    run("tar", "-xmf", max((ROOT / "target/package").glob("*.crate"), key=os.path.getmtime), "-C", folder)
    return ["--path", next(folder.iterdir())]


def quick(units):
    """Each source has its own `units`, or cargo would take one source's build for another's."""
    settings = [f"profile.dev.package.mumt.{key}" for key in ("opt-level=0", "debug=false", f"codegen-units={units}")]
    settings.append(SHARED_BUILD)
    return [word for setting in settings for word in ("--config", setting)]


@pytest.mark.parametrize(("source", "units"), [(from_git, 17), (from_package, 18)])
def test_cargo_installs_it(source, units, triangle, tmp_path):
    flags = ["--locked", "--debug", "--target-dir", tmp_path / "built", "--root", tmp_path / "root", *quick(units)]
    run("cargo", "install", *source(tmp_path / "source"), *flags, cwd=tmp_path)
    shutil.rmtree(tmp_path / "source", ignore_errors=True)
    assert "7 hold" in run(tmp_path / "root/bin/mumt", "check", "--groups=1000", cwd=triangle)
