"""Collects `*.mumt.toml`, with one test for each relation."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest

from mumt.binary import find

FLAGS = {"groups": "groups to judge for each relation", "time": "time for each relation", "seed": "fixes the inputs"}


class Finding(Exception):
    """Its text is mumt's own report."""


class KnownFailure(Finding):
    """A failure of a relation that has `xfail`."""


def pytest_addoption(parser: pytest.Parser) -> None:
    for flag, meaning in FLAGS.items():
        parser.getgroup("mumt").addoption(f"--mumt-{flag}", metavar=flag.upper(), help=meaning)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "mumt: a relation of a mumt spec")


# Before version 7 this hook has other arguments, and pytest refuses to start with one that it does not know.
if hasattr(pytest, "version_tuple"):

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return SpecFile.from_parent(parent, path=file_path) if file_path.name.endswith(".mumt.toml") else None

else:

    def pytest_report_header() -> str:
        return "mumt: specs are collected only by pytest 7 or later; `mumt check` runs them"


def check(config: pytest.Config, spec: Path, *flags: str) -> subprocess.CompletedProcess[str]:
    """Runs from where pytest was started, so that the report's paths and its replay command work there."""
    folder = config.invocation_params.dir
    # What pytest put on the path, as for `pythonpath` or a conftest.py, the code under test needs too.
    own = [entry for entry in sys.path if Path(entry).is_relative_to(config.rootpath)]
    own = [entry for entry in own if not entry.startswith((sys.prefix + os.sep, sys.base_prefix + os.sep))]
    path = os.pathsep.join(filter(None, [*own, os.environ.get("PYTHONPATH")]))
    environment = {"MUMT_PYTHON": sys.executable, **os.environ, "PYTHONPATH": path}
    command = [find(), "check", *flags, "--", os.path.relpath(spec, folder)]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


class SpecFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        listing = check(self.config, self.path, "--list", "--format=json")
        if listing.returncode:
            raise self.CollectError(listing.stderr)
        relations = json.loads(listing.stdout)["relations"]
        if not relations:
            self.warn(pytest.PytestCollectionWarning("this spec has no relations; `mumt discover` finds some"))
        for relation in relations:
            item = Relation.from_parent(self, name=relation["name"], line=relation["line"])
            item.add_marker("mumt")
            if relation["xfail"]:
                # Never strict: a search may miss a failure that is still there.
                item.add_marker(pytest.mark.xfail(reason=relation["xfail"], raises=KnownFailure, strict=False))
            yield item


class Relation(pytest.Item):
    def __init__(self, *, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.line = line

    def runtest(self) -> None:
        given = {flag: self.config.getoption(f"mumt_{flag}") for flag in FLAGS}
        flags = [f"--only={self.name}", *(f"--{flag}={value}" for flag, value in given.items() if value)]
        if hasattr(self.config, "workerinput"):  # xdist has a process on each core already.
            flags.append("--jobs=1")
        with tempfile.TemporaryDirectory() as folder:
            junit = Path(folder, "report.xml")
            done = check(self.config, self.path, *flags, f"--junit={junit}")
            report = (done.stdout + done.stderr).strip()
            if done.returncode:
                raise Finding(report)
            if ElementTree.parse(junit).find(".//skipped") is not None:
                raise KnownFailure(report)
        self.add_report_section("call", "mumt", report)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if isinstance(excinfo.value, Finding) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self.line - 1, 0), self.name
