"""Requests a second to one FastAPI server: mumt, Schemathesis, and a bare keep-alive loop."""

import http.client
import json
import socket
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial

from harness import ENVIRONMENT, HOME, PYTHON, ROOT, free_port, mumt, prepare

ROUNDS = 3
REQUESTS = 10_000
SPEC = """
[functions.transfer]
openapi = "{url}/openapi.json"
[relations]
double = "transfer(mode, 2 * amount).payee >= 2 * transfer(mode, amount).payee"
"""


def counted(port: int) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/count")
    return int(connection.getresponse().read())


def bare_loop(port: int) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    for number in range(REQUESTS):
        body = json.dumps({"mode": number % 4, "amount": number / 7}).encode()
        connection.request("POST", "/transfer", body, {"Content-Type": "application/json"})
        json.load(connection.getresponse())


def schemathesis(url: str, workers: int) -> None:
    options = ["--phases=fuzzing", "--mode=positive", "--checks=not_a_server_error", "--generation-database=none"]
    command = [str(PYTHON.with_name("st")), "run", f"{url}/openapi.json", "-n", "3000", f"--workers={workers}"]
    subprocess.run([*command, *options], cwd=HOME, check=True, capture_output=True)


def rate(port: int, client: Callable[[], object]) -> float:
    before, start = counted(port), time.perf_counter()
    client()
    return (counted(port) - before) / (time.perf_counter() - start)


def main() -> None:
    prepare()
    port = free_port()
    url, spec = f"http://127.0.0.1:{port}", HOME / "bank.mumt.toml"
    spec.write_text(SPEC.format(url=url))
    clients: dict[str, Callable[[], object]] = {
        "mumt": partial(mumt, "check", spec, f"--groups={REQUESTS // 2}"),
        "mumt, one connection": partial(mumt, "check", spec, f"--groups={REQUESTS // 2}", "--jobs=1"),
        "bare keep-alive loop": partial(bare_loop, port),
        "Schemathesis": partial(schemathesis, url, 2),
    }
    paths = f"{ROOT / 'benches/peers'}:{ROOT / 'examples/services'}"
    command = [str(PYTHON), "-m", "uvicorn", "counted_bank:app", f"--port={port}", "--log-level=error"]
    with subprocess.Popen(command, env={**ENVIRONMENT, "PYTHONPATH": paths}) as server:
        try:
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.1)
            rounds = [{name: rate(port, client) for name, client in clients.items()} for _ in range(ROUNDS)]
        finally:
            server.terminate()
    rates = {name: statistics.median(measured[name] for measured in rounds) for name in clients}
    for name, value in rates.items():
        print(f"{name:24} {value:8,.0f} requests a second   mumt's ratio {rates['mumt'] / value:.2f}")


if __name__ == "__main__":
    main()
