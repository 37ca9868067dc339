"""What the benchmarks share: the release binary, the peers' environment, and timing."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# Another build may be named, such as that of an earlier commit.
MUMT = Path(os.environ.get("MUMT_BINARY", ROOT / "target/release/mumt"))
HOME = ROOT / "target/benches"
PYTHON = HOME / "venv/bin/python"
ENVIRONMENT = {
    **os.environ,
    "MUMT_PYTHON": str(PYTHON),
    "NODE_PATH": str(HOME / "node_modules"),
    "PYTHONDONTWRITEBYTECODE": "1",
}


def prepare() -> None:
    """Build mumt, and install the peers under target/."""
    if "MUMT_BINARY" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", HOME / "venv"], check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "-qr", ROOT / "benches/requirements.txt"], check=True)
    (HOME / "package.json").write_text((ROOT / "benches/package.json").read_text())
    subprocess.run(["npm", "install", "--silent"], cwd=HOME, check=True)


def source_of(requirement: str) -> Path:
    """A release's source distribution, unpacked once."""
    folder = HOME / "sources" / requirement
    if not folder.exists():
        download = ["-m", "pip", "download", "-q", "--no-deps", "--no-binary", requirement.partition("=")[0]]
        subprocess.run([PYTHON, *download, "--dest", folder, requirement], check=True)
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder)
    return next(it for it in folder.iterdir() if it.is_dir())


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def timed(*command: str | Path, **variables: str) -> tuple[str, float]:
    """A command's output, and its seconds from start to exit. mumt's exit code is a verdict if it prints a report."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=HOME, env={**ENVIRONMENT, **variables}, capture_output=True, text=True)
    if done.returncode and not (command[0] == MUMT and done.stdout and done.returncode in (1, 2)):
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return done.stdout, time.perf_counter() - start


def mumt(*arguments: str | Path) -> tuple[Any, float]:
    output, seconds = timed(MUMT, *arguments, "--format", "json")
    return json.loads(output), seconds
