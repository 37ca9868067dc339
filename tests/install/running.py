"""Runs programs as a user would, with nothing of the checkout on their paths."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The setting with which Cargo reuses what it has compiled in the checkout.
SHARED_BUILD = f"build.build-dir={json.dumps(str(ROOT / 'target'), ensure_ascii=False)}"
CLEAN = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV", "MUMT_PYTHON")}


def run(*command, cwd=ROOT, code=0, typed=""):
    streams = {"input": typed, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=cwd, env=CLEAN, text=True, timeout=3000, **streams)
    assert done.returncode == code, done.stdout
    return done.stdout
