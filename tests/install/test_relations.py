"""Relations in Python, from the wheel."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from running import ROOT, run


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "tests/install/project", tmp_path / "project")


def test_a_relation_with_a_fixture_shrinks_and_stops_in_its_own_frame(venv, project):
    typed = "p ('seen', a, b, price, expected)\ncontinue\n"
    output = run(venv / "pytest", "relations_fixture.py", "--pdb", "--mumt-seed=1", cwd=project, code=1, typed=typed)
    assert output.index("a = 0, b = 501") < output.index("fails when   b >") < output.index("assert 1502 == 1503")
    assert "('seen', 0, 501, 3, 1503)" in output and output.count("called with 0") == 1
    again = run(venv / "pytest", "relations_fixture.py", "--mumt-groups=1", cwd=project, code=1)
    assert "a = 0, b = 501" in again and "saved in .mumt/" in again


def test_a_breakpoint_stops_only_at_the_smallest_failure(venv, project):
    file = project / "relations_fixture.py"
    file.write_text(file.read_text().replace("    assert ", "    breakpoint()\n    assert "))
    output = run(venv / "pytest", file, cwd=project, code=1, typed="p ('seen', b)\ncontinue\n")
    assert "('seen', 501)" in output and output.count("PDB set_trace") == 1


def test_each_kind_of_test_gets_its_verdict_under_xdist(venv, project):
    flags = ["-n2", "--mumt-seed=1", "--mumt-groups=1000", "--junitxml=out.xml"]
    assert "8 failed, 5 passed, 1 skipped" in run(venv / "pytest", "relations_kinds.py", *flags, cwd=project, code=1)
    cases = ElementTree.parse(project / "out.xml").findall(".//testcase[failure]")
    failures = {case.get("name"): case.find("failure").text for case in cases}
    wanted = {
        "test_fails_beyond_rounding": "x = 0\n",
        "test_fails_at_one_point": "x = 0\n",
        "test_fails_on_objects": "a = span(1, 0), b = Span(0, 1)",
        "test_fails_as_untested": "no group was judged",
        "test_fails_with_an_error": "n = 10",
        "test_fails_as_flaky": "flaky",
        "test_fails_when_async": "n = 42",
        "test_fails_in_a_class": "count = 501",
    }
    assert {name: text for name, text in failures.items() if wanted[name] not in text} == {}


def test_what_a_body_returns_or_a_subtest_finds_is_judged(venv, project):
    flags = ["--mumt-seed=1", "--mumt-groups=200", "--junitxml=out.xml"]
    assert "5 failed, 4 passed in" in run(venv / "pytest", "relations_bodies.py", *flags, cwd=project, code=1)
    cases = ElementTree.parse(project / "out.xml").findall(".//testcase[failure]")
    failures = {case.get("name"): case.find("failure").text for case in cases}
    wanted = {
        "test_fails_by_returning_false": "n = 50",
        "test_fails_as_a_generator": "returned a `generator`",
        "test_fails_when_async_by_returning_false": "n = 50",
        "test_fails_in_a_subtest": "n = 50",
        "test_fails_in_the_subtests_fixture": "n = 50",
    }
    assert {name: text for name, text in failures.items() if wanted[name] not in text} == {}


def test_unittest_runs_a_relation(venv, project):
    output = run(venv / "python", "-m", "unittest", "relations_kinds", cwd=project, code=1)
    assert "count = 501" in output and "AssertionError: 1001 != 1002" in output


def test_check_and_replay_take_the_tests_that_need_no_fixture(venv, project):
    flags = ["--seed=1", "--groups=1000", "--no-explain", "--format=json"]
    notes, _, report = run(venv / "mumt", "check", "relations_kinds.py", *flags, cwd=project, code=1).partition("{")
    assert "`test_passes_with_hints` is left out: it needs pytest for `rate`" in notes
    assert {it["name"]: it["status"] for it in json.loads("{" + report)["relations"]} == {
        "test_passes_within_rounding": "holds",
        "test_fails_beyond_rounding": "violated",
        "test_passes_when_shifted": "holds",
        "test_fails_at_one_point": "violated",
        "test_fails_on_objects": "violated",
        "test_fails_as_untested": "untested",
        "test_fails_with_an_error": "error",
        "test_fails_when_async": "violated",
    }
    output = run(venv / "mumt", "replay", "test_fails_on_objects", "--pdb", cwd=project, code=1, typed="p a\nc\n")
    assert "in test_fails_on_objects" in output and "Span(lo=1, hi=1)" in output


def test_a_score_mutates_the_code_that_the_tests_call(venv, tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "fees.py").write_text("def fee(n):\n    return 2 * n + 5\n")
    (tmp_path / "tests/test_fees.py").write_text(
        "import mumt\nfrom fees import fee\n"
        "@mumt.relation\ndef test_step(n: int):\n    assert fee(n + 1) == fee(n) + 2\n"
    )
    mutants = json.loads(run(venv / "mumt", "score", "tests/test_fees.py", "--format=json", cwd=tmp_path))["mutants"]
    assert all(it["id"].startswith("fee: ") for it in mutants)
    assert {"killed", "missed"} <= {it["status"] for it in mutants}


def test_a_specs_workers_start_once(venv, tmp_path):
    (tmp_path / "ours.py").write_text("open('starts', 'a').write('.')\ndef f(n): return n\n")
    relations = "".join(f"below_{bound} = 'f(n) < {bound}'\n" for bound in range(10, 20))
    functions = "f = { python = 'ours.py:f', params = ['n: int(0, 9)'], workers = 1 }\ng = { python = 'absent.py:g' }"
    (tmp_path / "a.mumt.toml").write_text(
        f"confine = false\n[functions]\n{functions}\n[relations]\nlost = 'g(1) == 1'\n{relations}"
    )
    output = run(venv / "pytest", cwd=tmp_path, code=1)
    assert "1 failed, 10 passed" in output and "there is no file `absent.py`" in output
    assert (tmp_path / "starts").read_text() == "."
