"""The wheel and its pytest plugin, tried outside the checkout."""

from xml.etree import ElementTree

from running import run


def test_the_wheel_runs_mumt_and_pytest(venv, triangle):
    assert "7 hold" in run(venv / "mumt", "check", cwd=triangle)
    assert "7 hold" in run(venv / "python", "-m", "mumt", "check", cwd=triangle)
    assert "7 passed" in run(venv / "pytest", cwd=triangle)
    assert "7 passed" in run(venv / "pytest", "-n2", cwd=triangle)
    assert "1 passed, 6 deselected" in run(venv / "pytest", "-k", "swap_ab", cwd=triangle)
    assert "mumt[cluster]" in run(venv / "mumt", "check", "--cluster", "127.0.0.1:1", cwd=triangle, code=2)


def test_a_failure_shows_mumts_report_and_a_known_one_is_xfailed(venv, tmp_path):
    (tmp_path / "lib").mkdir()
    # It can be imported only with pytest's own interpreter and `pythonpath`.
    (tmp_path / "lib/ours.py").write_text("import xdist\ndef f(n): return n\n")
    (tmp_path / "pytest.ini").write_text("[pytest]\npythonpath = lib\nxfail_strict = true\n")
    (tmp_path / "a.mumt.toml").write_text(
        "[functions.f]\npython = 'ours:f'\nparams = ['n: int(0, 9)']\n[relations]\n"
        "known = { holds = 'f(n) < 3', xfail = 'a reason' }\nmended = { holds = 'f(n) < 99', xfail = 'old' }\n"
        "small = 'f(n) < 5'\nlater = 'f(n) < 6'\n"
    )
    output = run(venv / "pytest", "-x", "--junitxml=out.xml", "--mumt-seed=7", cwd=tmp_path, code=1)
    assert "1 failed, 1 xfailed, 1 xpassed" in output and "Traceback" not in output
    assert "f(5) = 5" in output and "mumt check a.mumt.toml --only small --seed 7" in output
    assert "f(5) = 5" in ElementTree.parse(tmp_path / "out.xml").find(".//testcase[@name='small']/failure").text
    (tmp_path / "lib/ours.py").write_text("raise ImportError('broken')")
    assert "1 failed" in run(venv / "pytest", "-k", "known", cwd=tmp_path, code=1)
    (tmp_path / "a.mumt.toml").write_text("[relatoins]")
    assert "did you mean `relations`" in run(venv / "pytest", cwd=tmp_path, code=2)


def test_a_pass_that_the_clock_cut_short_is_listed(venv, tmp_path):
    spec = '[functions.f]\npython = "math:fabs"\nparams = ["x: float(-9, 9)"]\n[relations]\neven = "f(-x) == f(x)"\n'
    (tmp_path / "a.mumt.toml").write_text(spec)
    test = "import mumt\n@mumt.relation\ndef test_even(n: int):\n    assert abs(-n) == abs(n)\n"
    (tmp_path / "test_a.py").write_text(test)
    output = run(venv / "pytest", "--mumt-time=3s", "-W", "error", cwd=tmp_path)
    assert "2 passed" in output and output.count("time ran out after") == 2


def test_the_plugin_is_harmless_under_pytest_6(venv, triangle, tmp_path):
    run(venv / "pip", "install", "--quiet", "--target", tmp_path / "old", "pytest==6.2.5")
    (triangle / "test_plain.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
    old = ["env", f"PYTHONPATH={tmp_path / 'old'}", venv / "python", "-m", "pytest", "-p", "no:xdist"]
    output = run(*old, "-p", "no:xdist.looponfail", cwd=triangle)
    assert "pytest-6.2.5" in output and "mumt" in output and "1 passed" in output
