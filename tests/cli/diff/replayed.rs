//! The calls of the tests that a change adds are run in both versions.

use super::*;

const KEY: &str = "open sesame";

/// No draw finds the key.
const LOCK: &str = "
import zlib

def unlock(key: str):
    return int(zlib.crc32(key.encode()) == 1136308350) * 1
";

fn lock(test: &str) -> Project {
    let project = committed(&[("src/vault/__init__.py", LOCK), ("tests/keys.py", "WORD = 'closed'\n")]);
    project.replace("src/vault/__init__.py", "* 1", "* 2");
    project.write("tests/test_vault.py", test);
    project
}

#[track_caller]
fn script_of(report: &Value) -> &str {
    report["differences"][0]["test"]["script"].as_str().unwrap_or_else(|| panic!("{report:#}"))
}

#[test]
fn a_python_test_gives_its_call_with_only_the_statements_that_it_needs() {
    let (first, second) = KEY.split_once(' ').unwrap();
    let tests = [
        (
            format!(
                "import vault\ndef test_it():\n    other = 1\n    words = ['{first}']\n    words.append('{second}')\n    assert other\n    assert vault.unlock(' '.join(words)) == 2\n"
            ),
            format!(
                "import vault\nwords = ['{first}']\nwords.append('{second}')\nvault.unlock(' '.join(words))"
            ),
        ),
        (
            format!(
                "import pytest\nfrom vault import zlib, unlock\n@pytest.mark.parametrize('a, b', [('x', 'y'), ('{first}', '{second}')])\ndef test_it(a, b):\n    assert unlock(f'{{a}} {{b}}')\n"
            ),
            format!("from vault import unlock\na, b = ('{first}', '{second}')\nunlock(f'{{a}} {{b}}')"),
        ),
        (
            format!(
                "import unittest\nfrom vault import *\nclass T(unittest.TestCase):\n    def setUp(self):\n        self.key = '{}'.lower()\n    def test_it(self):\n        self.assertEqual(1, 1)\n        self.assertRaises(KeyError, unlock, self.key)\n",
                KEY.to_uppercase()
            ),
            format!(
                "from vault import *\nimport types; self = types.SimpleNamespace()\nself.key = '{}'.lower()\nunlock(self.key)",
                KEY.to_uppercase()
            ),
        ),
        (
            format!(
                "import os, vault\nfrom unittest.mock import patch\n@patch.dict(os.environ, KEY='{}')\ndef test_it():\n    for _ in range(2):\n        assert vault.unlock(os.environ['KEY'])\n",
                KEY
            ),
            format!(
                "import os\nimport vault\nfrom unittest.mock import patch\nwith patch.dict(os.environ, KEY='{}'):\n    vault.unlock(os.environ['KEY'])",
                KEY
            ),
        ),
    ];
    for (test, script) in tests {
        let report = diff(&lock(&test), QUICK);
        assert_eq!(statuses(&report), ["unlock differs"]);
        assert_eq!(script_of(&report), script);
        assert_eq!([&report["differences"][0]["old"], &report["differences"][0]["new"]], [1, 2]);
    }
}

#[test]
fn both_versions_get_todays_helpers() {
    let project = lock(
        "import vault\nfrom keys import WORD\ndef test_it():\n    assert [WORD, vault.unlock(WORD)] == [0]\n",
    );
    project.write("tests/keys.py", "WORD = 'shut'\n");
    assert_eq!(statuses(&diff(&project, QUICK)), ["unlock same"]);
}

#[test]
fn a_call_that_needs_the_test_runner_leaves_its_function_shallow() {
    let project = lock("import vault\ndef test_it(key):\n    assert vault.unlock(key) == 2\n");
    let report = diff(&project, QUICK);
    assert_eq!(statuses(&report), ["unlock shallow"]);
    assert_has(
        report["functions"][0]["reason"].as_str().unwrap(),
        "tests/test_vault.py:3 could not be compared",
    );
    assert_eq!(code(&project, QUICK), 3);
}

#[test]
fn a_test_is_confined_and_one_of_a_new_or_private_function_is_no_difference() {
    let project = committed(&[(
        "steps.py",
        "def _step(n):\n    return n\ndef twice(n: int):\n    return 2 * _step(n)\n",
    )]);
    project.write("steps.py", "def _step(n):\n    return 2 * n\ndef twice(n: int):\n    return _step(n)\ndef four(n: int):\n    return twice(twice(n))\n");
    let mark = project.path("mark");
    let write = format!("    assert steps.four(open({mark:?}, 'w').write('x'))\n");
    project.write(
        "test_steps.py",
        format!(
            "import steps\ndef test_it():\n    assert steps._step(1) == 2 and steps.four(1) == 4\n{write}"
        ),
    );
    assert_eq!(statuses(&diff(&project, QUICK)), ["four added", "twice same"]);
    assert!(!mark.exists());
}

#[test]
fn a_difference_in_a_test_can_be_accepted() {
    let project = lock(&format!(
        "import vault\ndef test_it():\n    assert vault.unlock('{}'.lower())\n",
        KEY.to_uppercase()
    ));
    let run = project.run("diff --seed 1 --groups 200");
    assert_has(&run.stdout, "tests/test_vault.py:3");
    assert_eq!([run.code, code(&project, "--groups 200 --accept"), code(&project, QUICK)], [1, 0, 0]);
}

#[test]
fn a_javascript_test_gives_objects_that_no_domain_has() {
    let old = "exports.size = function (items) {\n  return items.length;\n};\n";
    let tests = [
        (
            "test/a.js",
            "const lib = require('../lib');\nrequire('tape')('x', function (t) {\n  var odd = [];\n  odd.extra = 1;\n  t.ok(odd);\n  t.equal(lib.size(odd), 1);\n});\n",
        ),
        (
            "a.test.mjs",
            "import { it, expect } from 'vitest';\nimport lib from './lib.js';\nlet odd;\nbeforeEach(() => {\n  odd = Object.assign([], { extra: 1 });\n});\nit.each([[1, 2]])('x', (a, b) => {\n  expect(lib.size(odd, b)).toBe(a);\n});\n",
        ),
    ];
    for (file, test) in tests {
        let project = committed(&[("lib.js", old)]);
        project.replace(
            "lib.js",
            "items.length",
            "items.length + (Array.isArray(items) ? Object.keys(items).filter(isNaN).length : 0)",
        );
        project.write(file, test);
        let report = diff(&project, QUICK);
        assert_eq!(statuses(&report), ["size differs"]);
        assert_has(script_of(&report), "extra");
        assert_eq!(report["differences"][0]["lines"][0]["line"], 2);
    }
}

#[test]
fn a_case_that_is_added_to_a_file_of_its_own_is_replayed() {
    let loop_over = |head: &str| {
        format!(
            "import json, vault\n{head}\ndef test_it():\n    for (key,) in CASES:\n        assert vault.unlock(key.lower())\n"
        )
    };
    let files = [
        ("tests/keys.py", "CASES = [\nROWS\n]\n", loop_over("from keys import CASES")),
        ("tests/keys.json", "[\nROWS\n]\n", loop_over("CASES = json.load(open('tests/keys.json'))")),
    ];
    for (file, text, test) in files {
        let rows = "[\"a\"],\n".repeat(9) + "[\"b\"]";
        let project = committed(&[
            ("src/vault/__init__.py", LOCK),
            ("tests/test_vault.py", &test),
            (file, &text.replace("ROWS", &rows)),
        ]);
        project.replace("src/vault/__init__.py", "* 1", "* 2");
        project.replace(file, "\"b\"]", &format!("\"b\"],\n[{:?}]", KEY.to_uppercase()));
        assert_has(script_of(&diff(&project, QUICK)), "CASES");
    }
}

#[test]
fn a_call_through_a_helper_is_replayed_or_doubted() {
    let helper = "import vault\ndef check(key):\n    assert vault.unlock(key.lower()) != 1\n";
    let tests = [
        (format!("from keys import check\ndef test_it():\n    check({KEY:?})\n"), "unlock differs"),
        ("from keys import check\ndef test_it(key):\n    check(key)\n".into(), "unlock shallow"),
    ];
    for (test, status) in tests {
        let project = committed(&[("src/vault/__init__.py", LOCK), ("tests/keys.py", helper)]);
        project.replace("src/vault/__init__.py", "* 1", "* 2");
        project.write("tests/test_vault.py", test);
        assert_eq!(statuses(&diff(&project, QUICK)), [status]);
    }
}

#[test]
fn a_refactoring_with_tests_differs_only_by_its_own_words() {
    let old = "def total(xs: list[int]):\n    t = 0\n    for x in xs:\n        t += x\n    return t\ndef slug(s: str):\n    return s.replace(' ', '-')\ndef root(n: int):\n    if n < 0:\n        raise ValueError('negative')\n    return n\n";
    let project = committed(&[("lib.py", old)]);
    project.replace(
        "lib.py",
        "    t = 0\n    for x in xs:\n        t += x\n    return t\n",
        "    return sum(xs)\nSEP = '-'\n",
    );
    project.replace("lib.py", "' ', '-'", "' ', SEP");
    project.replace("lib.py", "negative", "below zero");
    let test = "import lib, pytest\ndef test_it():\n    with pytest.raises(TypeError):\n        lib.total(['a'])\n    with pytest.raises(ValueError, match='below'):\n        lib.root(-1)\ndef test_sep():\n    lib.SEP = '_'\n    assert lib.slug('a b') == 'a_b'\n";
    project.write("test_lib.py", test);
    assert_eq!(statuses(&diff(&project, QUICK)), ["root differs", "slug shallow", "total same"]);
}

#[test]
fn no_function_is_the_same_that_runs_a_change_which_a_test_shows() {
    let source = format!("{LOCK}def enter(key: str):\n    return unlock(key)\n");
    let project = committed(&[("vault.py", &source)]);
    project.replace("vault.py", "* 1", "* 2");
    project.write(
        "test_vault.py",
        format!("import vault\ndef test_it():\n    assert vault.enter({KEY:?}.lower())\n"),
    );
    assert_eq!(statuses(&diff(&project, QUICK)), ["enter differs", "unlock shallow"]);
}
