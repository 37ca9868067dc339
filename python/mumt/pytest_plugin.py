"""pytest's hooks: for specs, and for tests with `@mumt.relation`."""

from __future__ import annotations

import inspect
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from mumt.definition import Definition
from mumt.pytest_generated import pytest_generate_tests as pytest_generate_tests
from mumt.pytest_specs import FLAGS, TIME_RAN_OUT, SpecFile, flags_of

OUTPUT_FIXTURES = {"capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys"}


def pytest_addoption(parser: pytest.Parser) -> None:
    for flag, meaning in FLAGS.items():
        parser.getgroup("mumt").addoption(f"--mumt-{flag}", metavar=flag.upper(), help=meaning)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "mumt(groups, time, seed): a relation, of a mumt spec or in Python")


# Before version 7 this hook has other arguments, and pytest refuses to start with one that it does not know.
if hasattr(pytest, "version_tuple"):

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return SpecFile.from_parent(parent, path=file_path) if file_path.name.endswith(".mumt.toml") else None

else:

    def pytest_report_header() -> str:
        return "mumt: specs are collected only by pytest 7 or later; `mumt check` runs them"


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """pytest shows nothing of a test that passes, and a warning would fail it under `-W error`."""
    hurried = [it for it in terminalreporter.getreports("passed") if TIME_RAN_OUT in dict(it.user_properties)]
    if hurried:
        terminalreporter.section("mumt: time ran out", yellow=True)
    for report in hurried:
        terminalreporter.line(f"{report.nodeid}\n{dict(report.user_properties)[TIME_RAN_OUT]}")


def definition_of(test: object) -> Definition | None:
    found = getattr(test, "mumt", None) if inspect.isfunction(test) or inspect.ismethod(test) else None
    return found if isinstance(found, Definition) else None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: Any, obj: Any) -> None:
    """Only now is it known which hinted parameters are fixtures or parametrized, and so not to be drawn."""
    if not (definition := definition_of(obj)):
        return
    supplied = set()
    for mark in (*getattr(obj, "pytestmark", ()), *collector.iter_markers()):
        if mark.name == "parametrize":
            names = mark.args[0] if mark.args else mark.kwargs["argnames"]
            supplied |= {name.strip() for name in (names.split(",") if isinstance(names, str) else names)}
    place = collector if getattr(pytest, "version_tuple", (6,)) >= (8, 1) else collector.nodeid
    fixtures = collector.session._fixturemanager
    supplied |= {name for name in definition.signature.parameters if fixtures.getfixturedefs(name, place)}
    obj.__signature__ = definition.undrawn_signature(supplied)


def pytest_itemcollected(item: pytest.Item) -> None:
    if isinstance(item, pytest.Function) and definition_of(item.function):
        item.add_marker("mumt")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: Any) -> Generator[None, None, None]:
    if not (isinstance(item, pytest.Function) and definition_of(item.function)):
        yield
        return
    from mumt.host import Verdict
    from mumt.running import CASES, Case

    def show(verdict: Verdict) -> None:
        if verdict.status == "holds":
            item.add_report_section("call", "mumt", verdict.report)
            if verdict.time_ran_out:
                item.user_properties.append((TIME_RAN_OUT, verdict.report))
        elif verdict.row is not None:
            vars(item)["mumt_report"] = verdict.report

    own = {key: value for mark in reversed(list(item.iter_markers("mumt"))) for key, value in mark.kwargs.items()}
    for key in own.keys() - FLAGS.keys():
        item.warn(pytest.PytestWarning(f"`pytest.mark.mumt` takes {', '.join(FLAGS)}; `{key}` is ignored"))
    suffix = f"[{item.callspec.id}]" if hasattr(item, "callspec") else ""
    reads_output = not OUTPUT_FIXTURES.isdisjoint(item.fixturenames)
    CASES.append(Case(suffix, flags_of(item.config, **own), reads_output, show, partial(pytest.fail, pytrace=False)))
    try:
        yield
    finally:
        CASES.pop()


def pytest_pyfunc_call(pyfuncitem: Any) -> bool | None:
    """Runs an async relation that no plugin for async tests has taken."""
    __tracebackhide__ = True
    if not (definition_of(pyfuncitem.obj) and inspect.iscoroutinefunction(pyfuncitem.obj)):
        return None
    import asyncio

    asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}))
    return True


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Puts the variables above the traceback, as an entry of it: xdist and JUnit reports then keep them."""
    report = (yield).get_result()
    if report.when != "call" or not (text := vars(item).pop("mumt_report", None)):
        return
    if chain := getattr(report.longrepr, "chain", None):
        from _pytest._code.code import ReprEntryNative

        chain[0][0].reprentries = [ReprEntryNative([f"\n{text}\n"]), *chain[0][0].reprentries]
    else:
        report.sections.append(("mumt", text))
