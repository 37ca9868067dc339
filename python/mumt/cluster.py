"""Runs a command's shards on a Dask cluster, for `mumt --cluster`.

mumt runs this file's text as a script, so Dask sends its functions by value. An order comes as JSON on stdin, and a
line of JSON goes to stdout for each shard. Dask itself runs again what a lost worker had.
"""

from __future__ import annotations

import sys

# No file in the user's folder may hide a module that this or Dask imports.
sys.path[:] = [entry for entry in sys.path if entry]

import io
import json
import os
import shutil
import subprocess
import tempfile
import warnings
import zipfile
from pathlib import Path


def pack(files: list[str]) -> tuple[bytes, str]:
    """An archive of the files, and the place of the current folder in it."""
    paths = {os.path.abspath(file) for file in files}
    root, archive = os.path.commonpath([os.getcwd(), *paths]), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        for path in sorted(paths):
            bundle.write(path, os.path.relpath(path, root))
    return archive.getvalue(), os.path.relpath(os.getcwd(), root)


def run_shard(archive: bytes, here: str, binary: str, arguments: list[str]) -> dict[str, str]:
    """Runs on a worker. `binary` is the client's own program, which a shared disk has here too."""
    program = next(filter(None, map(shutil.which, [binary, str(Path(sys.executable).with_name("mumt")), "mumt"])), None)
    if program is None:
        return {"error": "mumt is not installed there: pip install 'mumt[cluster]'"}
    with tempfile.TemporaryDirectory(prefix="mumt-") as root, zipfile.ZipFile(io.BytesIO(archive)) as bundle:
        for member in bundle.infolist():
            os.chmod(bundle.extract(member, root), member.external_attr >> 16 & 0o777)
        Path(root, here).mkdir(parents=True, exist_ok=True)
        environment = {"MUMT_PYTHON": sys.executable, **os.environ}
        done = subprocess.run(
            [program, *arguments], cwd=Path(root, here), env=environment, capture_output=True, encoding="utf-8"
        )
    if done.returncode == 2:
        return {"error": done.stderr.strip()}
    if done.returncode not in (0, 1):
        raise RuntimeError(f"mumt ended with code {done.returncode}: {done.stderr.strip()}")
    return {"report": done.stdout}


def tell(**answer: str) -> None:
    print(json.dumps(answer), flush=True)


def main() -> None:
    order = json.load(sys.stdin)
    try:
        from distributed import Client, as_completed
    except ImportError:
        return tell(error=f"`--cluster` needs Dask in {sys.executable}: pip install 'mumt[cluster]'")
    warnings.filterwarnings("ignore", "Sending large graph")
    archive, here = pack(order["files"])
    try:
        client = Client(order["address"], timeout=10)
    except (OSError, ValueError) as error:
        return tell(error=f"cannot reach the Dask scheduler at {order['address']}: {error}")
    with client:
        if not client.nthreads():
            print("The cluster has no worker yet; waiting for one.", file=sys.stderr)
        # As a task's result the archive can be made again. Scattered data would be lost with its worker.
        bundle = client.submit(bytes, archive, pure=False)
        shards = {}
        for shard in order["shards"]:
            arguments = [*order["arguments"], f"--shard={shard}", "--format=json"]
            shards[client.submit(run_shard, bundle, here, order["binary"], arguments, pure=False, retries=2)] = shard
        for future in as_completed(shards):
            try:
                tell(shard=shards[future], **future.result())
            except Exception as error:
                return tell(shard=shards[future], error=f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
