"""A `*.mumt.toml` in pytest, with one test for each relation. It needs pytest 7."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from mumt.binary import find

FLAGS = {"groups": "groups to judge for each relation", "time": "time for each relation", "seed": "fixes the inputs"}
# The property of a passing test that the clock cut short. Its value is the report.
TIME_RAN_OUT = "mumt_time_ran_out"


class Finding(Exception):
    """Its text is mumt's own report."""


class KnownFailure(Finding):
    """A failure of a relation that has `xfail`."""


def flags_of(config: pytest.Config, **own: object) -> list[str]:
    """The command line's settings, and a test's own for those that it does not give."""
    given = {flag: config.getoption(f"mumt_{flag}") or own.get(flag) for flag in FLAGS}
    return [f"--{flag}={value}" for flag, value in given.items() if value is not None]


def start(config: pytest.Config, spec: Path, arguments: list[str], **streams: Any) -> subprocess.Popen[str]:
    """Runs from where pytest was started, so that the report's paths and its replay command work there."""
    folder = config.invocation_params.dir
    # What pytest put on the path, as for `pythonpath` or a conftest.py, the code under test needs too.
    own = [entry for entry in sys.path if Path(entry).is_relative_to(config.rootpath)]
    own = [entry for entry in own if not entry.startswith((sys.prefix + os.sep, sys.base_prefix + os.sep))]
    path = os.pathsep.join(filter(None, [*own, os.environ.get("PYTHONPATH")]))
    environment = {"MUMT_PYTHON": sys.executable, **os.environ, "PYTHONPATH": path}
    command = [find(), *arguments, "--", os.path.relpath(spec, folder)]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, encoding="utf-8", **streams)


class Server:
    """One `mumt serve`, whose workers live through all of a spec's tests."""

    def __init__(self, config: pytest.Config, spec: Path, names: list[str]) -> None:
        flags = [*flags_of(config), *(f"--only={name}" for name in names)]
        if hasattr(config, "workerinput"):  # xdist has a process on each core already.
            flags.append("--jobs=1")
        self.errors = tempfile.TemporaryFile("w+", encoding="utf-8")
        self.program: Any = start(config, spec, ["serve", *flags], stdin=subprocess.PIPE, stderr=self.errors)
        self.is_ready = True

    def check(self, name: str) -> dict[str, Any]:
        # If a time limit cuts this test short, its reply must not be taken for the next test's.
        self.is_ready = False
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps([name]), file=self.program.stdin, flush=True)
        if not (line := self.program.stdout.readline()):
            code = self.program.wait()
            self.errors.seek(0)
            raise Finding(self.errors.read().strip() or f"mumt ended with code {code}")
        self.is_ready = True
        return dict(json.loads(line))

    def close(self) -> None:
        if not self.is_ready:
            self.program.terminate()
        with self.errors, contextlib.suppress(BrokenPipeError), self.program:
            pass


class SpecFile(pytest.File):
    server: Server | None = None

    def collect(self) -> Iterator[pytest.Item]:
        program = start(self.config, self.path, ["check", "--list", "--format=json"], stderr=subprocess.PIPE)
        listing, errors = program.communicate()
        if program.returncode:
            raise self.CollectError(errors)
        relations = json.loads(listing)["relations"]
        if not relations:
            self.warn(pytest.PytestCollectionWarning("this spec has no relations; `mumt discover` finds some"))
        for relation in relations:
            item = Relation.from_parent(self, name=relation["name"], line=relation["line"], spec=self)
            item.add_marker("mumt")
            if relation["xfail"]:
                # Never strict: a search may miss a failure that is still there.
                item.add_marker(pytest.mark.xfail(reason=relation["xfail"], raises=KnownFailure, strict=False))
            yield item

    def check(self, name: str) -> dict[str, Any]:
        if not (self.server and self.server.is_ready):
            self.teardown()
            chosen = [item.name for item in self.session.items if item.parent is self]
            self.server = Server(self.config, self.path, chosen)
        return self.server.check(name)

    def teardown(self) -> None:
        if self.server:
            self.server.close()
        self.server = None


class Relation(pytest.Item):
    def __init__(self, *, line: int, spec: SpecFile, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.line, self.spec = line, spec

    def runtest(self) -> None:
        reply = self.spec.check(self.name)
        if reply["is_finding"]:
            raise Finding(reply["text"])
        if reply["is_known_failure"]:
            raise KnownFailure(reply["text"])
        self.add_report_section("call", "mumt", reply["text"])
        if reply["time_ran_out"]:
            self.user_properties.append((TIME_RAN_OUT, reply["text"]))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if isinstance(excinfo.value, Finding) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self.line - 1, 0), self.name
