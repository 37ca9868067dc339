import shutil
import sys

import pytest
from running import ROOT, SHARED_BUILD, run


@pytest.fixture
def triangle(tmp_path):
    return shutil.copytree(ROOT / "examples/triangle", tmp_path / "triangle", ignore=shutil.ignore_patterns(".mumt"))


@pytest.fixture(scope="session")
def venv(tmp_path_factory):
    """The `bin` of a fresh environment with the wheel. It is never activated."""
    home = tmp_path_factory.mktemp("wheel")
    # maturin moves the program that it packs, so it gets its own copy of the one that other tests are running.
    own_copy = ["--target-dir", home / "built", "--config", SHARED_BUILD]
    run(sys.executable, "-m", "maturin", "build", "--profile=dev", *own_copy, "--out", home)
    run(sys.executable, "-m", "venv", home / "venv")
    run(home / "venv/bin/pip", "install", "--quiet", *home.glob("*.whl"), "pytest", "pytest-xdist")
    return home / "venv/bin"


@pytest.fixture(scope="session")
def node_modules(venv, tmp_path_factory):
    """With the output of `npm pack`, which gets the wheel's program so that nothing is built twice."""
    home = tmp_path_factory.mktemp("npm")
    (home / "package.json").write_text("{}")
    run("env", f"MUMT_BINARY={venv / 'mumt'}", "npm", "pack", "--pack-destination", home, cwd=ROOT / "npm")
    run("npm", "install", "--no-audit", "--ignore-scripts", *home.glob("*.tgz"), "vitest@3", "jest@29", cwd=home)
    return home / "node_modules"


@pytest.fixture
def node_project(node_modules, tmp_path):
    (tmp_path / "package.json").write_text("{}")
    (tmp_path / "node_modules").symlink_to(node_modules)
    return tmp_path
