"""The speed-up from 1 to 8 Dask workers, on a function that sleeps for 100 ms."""

import subprocess
import time
from contextlib import ExitStack

from harness import ENVIRONMENT, HOME, PYTHON, free_port, mumt, prepare

GROUPS = 1024
CODE = "import time\n\ndef slow(x):\n    time.sleep(0.1)\n    return 2 * x\n"
SPEC = """
[functions.slow]
python = "slow.py:slow"
params = ["x: float(-100, 100)"]
[relations]
step = "slow(x + 1) > slow(x)"
"""
WAIT = "import sys, distributed; distributed.Client(sys.argv[1]).wait_for_workers(int(sys.argv[2]))"


def seconds_with(workers: int) -> float:
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    roles = [["scheduler", f"--port={port}"], *[["worker", address, "--nthreads=1", "--no-nanny"]] * workers]
    with ExitStack() as cluster:
        for role in roles:
            command = [str(PYTHON), "-m", "dask", *role, *local]
            cluster.callback(subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.DEVNULL).kill)
        subprocess.run([PYTHON, "-c", WAIT, address, str(workers)], check=True)
        time.sleep(1)
        report, seconds = mumt("check", HOME / "slow", f"--groups={GROUPS}", "--seed=1", f"--cluster={address}")
    if report["relations"][0]["groups"] < GROUPS:
        raise SystemExit(f"too few groups were judged: {report}")
    return seconds


def main() -> None:
    prepare()
    (HOME / "slow").mkdir(exist_ok=True)
    (HOME / "slow/slow.py").write_text(CODE)
    (HOME / "slow/slow.mumt.toml").write_text(SPEC)
    one, eight = seconds_with(1), seconds_with(8)
    print(f"1 worker: {one:.1f} s\n8 workers: {eight:.1f} s")
    print(f"speed-up: {one / eight:.2f}, which is {one / eight / 8:.0%} of linear")


if __name__ == "__main__":
    main()
