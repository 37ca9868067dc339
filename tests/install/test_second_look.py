"""The second look at relations in Python."""

import shutil
from xml.etree import ElementTree

from running import ROOT, run


def test_rounding_in_the_sums_and_on_the_paths_of_a_test_is_excused_and_nothing_else(venv, tmp_path):
    shutil.copy(ROOT / "tests/install/project/relations_rounding.py", tmp_path)
    flags = ["--mumt-seed=1", "--mumt-groups=500", "--junitxml=out.xml"]
    assert "3 failed, 7 passed" in run(venv / "pytest", "relations_rounding.py", *flags, cwd=tmp_path, code=1)
    failed = ElementTree.parse(tmp_path / "out.xml").findall(".//testcase[failure]")
    assert all(case.get("name").startswith("test_fails") for case in failed)
