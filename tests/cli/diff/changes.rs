//! Every changed file is compared, or named.

use super::*;

const SHOP: &str = "
import enum
from dataclasses import dataclass

class Retail:
    def rate(self):
        return 20

class Trade:
    def rate(self):
        return 5

class Till(Retail):
    pass

def gross(price: int):
    return price * (100 + Till().rate())

@dataclass
class Box:
    width: int
    height: int

def width_of(a: int, b: int):
    return Box(a, b).width

class Level(enum.IntEnum):
    LOW = enum.auto()
    HIGH = enum.auto()

def weight(n: int):
    return n * Level.HIGH
";

#[test]
fn the_head_of_a_class_and_the_order_of_its_fields_lead_to_its_users() {
    let edits = [
        ("Till(Retail)", "Till(Trade)", "gross"),
        ("    width: int\n    height: int", "    height: int\n    width: int", "width_of"),
        ("LOW = enum.auto()\n    HIGH", "HIGH = enum.auto()\n    LOW", "weight"),
        ("@dataclass", "@dataclass(init=False)", "width_of"),
    ];
    for (old, new, user) in edits {
        let project = committed(&[("shop.py", SHOP)]);
        project.replace("shop.py", old, new);
        assert!(statuses(&diff(&project, QUICK)).contains(&format!("{user} differs")), "{new}");
    }
}

#[test]
fn a_deleted_constructor_or_operator_is_no_pass() {
    let tag = "import dataclasses\n@dataclasses.dataclass\nclass Tag:\n    name: str\n";
    for method in
        ["__init__(self, name: str):\n        self.name = name.lower()", "__len__(self):\n        return 1"]
    {
        let project = committed(&[("tags.py", &format!("{tag}    def {method}\n"))]);
        project.write("tags.py", tag);
        assert!([1, 3].contains(&code(&project, QUICK)), "{method}");
    }
}

#[test]
fn data_and_misleading_names_lead_to_functions_and_the_rest_is_inert() {
    let shop = "const { rate } = require('./rates.json');\n/** @param {number} price */\nexports.gross = function (price) {\n  return price * rate;\n};\n";
    let files = [
        ("rates.json", "{\"rate\": 2}"),
        ("shop.js", shop),
        ("app/ab_test.py", "def pick(n: int):\n    return n % 2\n"),
        ("app/docs/pages.py", "def page(n: int):\n    return n % 2\n"),
        ("README.md", "2"),
        ("tests/test_shop.py", "def test_nothing():\n    assert 2\n"),
    ];
    let project = committed(&files);
    files.iter().for_each(|(name, text)| project.write(name, text.replace('2', "3")));
    let report = diff(&project, QUICK);
    assert_eq!(statuses(&report), ["gross differs", "page differs", "pick differs"]);
    let inert = ["README.md inert", "tests/test_shop.py inert"];
    let compared = ["app/ab_test.py compared", "app/docs/pages.py compared", "rates.json compared"];
    assert_eq!(files_of(&report), [&compared[..], &inert].concat());
}

#[test]
fn data_alone_is_a_change_whether_its_name_is_written_or_put_together() {
    for (name, wanted) in
        [("'rates.json'", "rates.json compared"), ("f'{\"rates\"}.json'", "rates.json uncompared")]
    {
        let source = format!("import json\ndef gross(n: int):\n    return n * json.load(open({name}))\n");
        let project = committed(&[("shop.py", &source), ("rates.json", "2")]);
        project.write("rates.json", "3");
        assert_eq!(files_of(&diff(&project, QUICK)), [wanted]);
        assert_ne!(code(&project, QUICK), 0);
    }
}

#[test]
fn what_no_call_shows_is_no_pass() {
    let edits = [
        ("__all__ = ['f', 'g']\ndef f(n: int):\n    return n\ndef g(n: int):\n    return -n\n", ", 'g'", ""),
        ("def f(n: int):\n    return n\nif __name__ == '__main__':\n    print(f(1))\n", "f(1)", "f(2)"),
        ("def f(n: int, **more):\n    return n + more.get('offset', 0)\n", "offset", "off"),
        (
            "import os\ndef f(n: int):\n    return n + int(os.environ.get('SHOP_OFFSET', 0))\n",
            "SHOP_",
            "APP_",
        ),
        ("def f(n: int):\n    return n + 1\n", "n + 1", "n() if callable(n) else n + 1"),
        ("class A:\n    def __init__(self, n: int):\n        self.total = n\n", ".total", "._total"),
    ];
    for (source, old, new) in edits {
        let project = committed(&[("shop.py", source)]);
        project.replace("shop.py", old, new);
        assert!([1, 3].contains(&code(&project, QUICK)), "{source}");
    }
}

#[test]
fn what_cannot_be_compared_is_named_and_is_no_pass() {
    let cases = [
        ("src/lib.rs", "pub fn f() -> i32 { 1 }\n"),
        ("shop/table.csv", "1\n"),
        ("shop/limits.py", "MOST = 1\n"),
        ("package.json", "{\"main\": \"1.js\"}"),
    ];
    for (name, text) in cases {
        let project = committed(&[("shop/__init__.py", ""), (name, text)]);
        project.replace(name, "1", "2");
        assert_eq!(files_of(&diff(&project, QUICK)), [format!("{name} uncompared")]);
        assert_eq!([code(&project, ""), code(&project, "--allow-incomplete")], [3, 0], "{name}");
    }
}

#[test]
fn a_file_that_moved_or_whose_link_did_is_compared_with_its_old_self() {
    let project = committed(&[("util.py", FEES)]);
    std::fs::remove_file(project.path("util.py")).unwrap();
    project.write("fees.py", FEES.replace("< 7300", "<= 7300"));
    assert_eq!(statuses(&diff(&project, "")), ["fee differs"]);

    let project =
        Project::new(&[("plans/v1.py", FEES), ("plans/v2.py", &FEES.replace("return 2\n", "return 1\n"))]);
    let link = |target: &str| std::os::unix::fs::symlink(target, project.path("fees.py")).unwrap();
    link("plans/v1.py");
    commit(&project);
    std::fs::remove_file(project.path("fees.py")).unwrap();
    link("plans/v2.py");
    assert_eq!(statuses(&diff(&project, QUICK)), ["fee differs"]);
    assert_eq!(statuses(&diff(&project, "fees.py:fee --groups 200")), ["fee differs"]);
}

#[test]
fn a_namesake_of_a_changed_method_is_no_caller() {
    let class = |name: &str, methods: &str| {
        format!("class {name}:\n    def __init__(self, n: int):\n        self.n = n\n{methods}")
    };
    let size = "    def size(self):\n        return self.n\n";
    let other = class("B", &format!("{size}    def twice(self):\n        return 2 * self.size()\n"));
    let project = committed(&[("code.py", &(class("A", "") + &other))]);
    project.write("code.py", class("A", size) + &other);
    assert_eq!(statuses(&diff(&project, QUICK)), ["A.size added"]);
}

#[test]
fn a_function_with_no_parameters_is_compared() {
    let project = committed(&[("code.py", "def limit():\n    return 10\n")]);
    project.replace("code.py", "10", "5 + 5");
    assert_eq!(statuses(&diff(&project, "")), ["limit same"]);
    project.replace("code.py", "5 + 5", "11");
    assert_eq!(statuses(&diff(&project, "")), ["limit differs"]);
}

#[test]
fn the_guilty_line_comes_first_with_its_old_text_and_a_docstring_is_no_line() {
    let source = "def f(x: int):\n    \"\"\"Doubles.\"\"\"\n    y = x + x\n    if x > 100:\n        y += 1\n    return y\n";
    let project = committed(&[("code.py", source)]);
    project.write(
        "code.py",
        source.replace("Doubles", "Twice").replace("x + x", "2 * x").replace("+= 1", "+= 2"),
    );
    let lines = &diff(&project, QUICK)["differences"][0]["lines"];
    let line =
        |line: u8, text: &str, was: &str| json!({"file": "code.py", "line": line, "text": text, "was": was});
    assert_eq!(*lines, json!([line(5, "y += 2", "y += 1"), line(3, "y = 2 * x", "y = x + x")]));
    project.write("code.py", source.replace("    if x > 100:\n        y += 1\n", ""));
    assert_has(&project.run("diff").stdout, "removed      code.py:4  if x > 100: / y += 1");
}

#[test]
fn an_edit_within_a_statement_is_the_line_shown_and_a_comment_is_none() {
    let project = committed(&[(
        "code.py",
        "def f(n: int):\n    try:\n        return [\n            n + 1,\n        ]\n    finally:\n        pass\n",
    )]);
    project.replace("code.py", "n + 1", "n + 2");
    project.replace("code.py", "try:\n", "try:\n        # Why.\n");
    let wanted = json!([{"file": "code.py", "line": 5, "text": "n + 2,", "was": "n + 1,"}]);
    assert_eq!(diff(&project, QUICK)["differences"][0]["lines"], wanted);
}

#[test]
fn a_constructor_does_not_lead_to_those_of_other_classes() {
    let class =
        |name: &str| format!("class {name}:\n    def __init__(self, n: int):\n        self.{name} = n\n");
    let project = committed(&[("code.py", &(class("A") + &class("B")))]);
    project.replace("code.py", "self.A = n", "self.A = n + 0");
    assert_eq!(statuses(&diff(&project, QUICK)), ["A same"]);
}

#[test]
fn a_test_that_is_named_and_placed_like_its_code_is_no_part_of_that() {
    let files =
        [("index.js", "exports.a = require('./parts/a');\n"), ("parts/a.js", ""), ("test/parts/a.js", "")];
    let project = committed(&files);
    project.write("test/parts/a.js", "require('../../parts/a');\n");
    assert_eq!(files_of(&diff(&project, QUICK)), ["test/parts/a.js inert"]);
}
