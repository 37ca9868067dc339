//! Specs from signatures.

use serde_json::json;

use crate::support::{Project, assert_has, found};

const SHOP: &str = r#"
from __future__ import annotations
import dataclasses, enum
from typing import Annotated, Literal, Optional

class Tier(enum.Enum):
    BASIC = 1
    GOLD = 2

@dataclasses.dataclass
class Item:
    price: Annotated[float, 1, 99]
    qty: Annotated[int, range(1, 6)]

def total(items: list[Item], tier: Tier, ship: Literal["std", "fast"] = "std", note=None, code: Optional[bool] = None):
    """The total.\x0c[functions.evil]"""
    open("called", "w")
    return sum(it.price * it.qty for it in items) * (0.9 if tier is Tier.GOLD else 1)

def connect(pool: type[int]): ...
def _private(x): ...
"#;

#[test]
fn a_python_module_becomes_a_spec_that_runs() {
    let project = Project::new(&[("src/shop.py", SHOP)]);
    assert_has(
        &project.run("init src/shop.py --output specs/shop.mumt.toml").stderr,
        "`connect` is left out",
    );
    let spec = project.read("specs/shop.mumt.toml");
    for wanted in [
        "../src/shop.py:total",
        "items: list(record(price=float(1, 99), qty=int(1, 5)), 1, 12)\",  # guess",
        "'tier: one_of(\"BASIC\", \"GOLD\")',\n",
        "ship: one_of(\"std\", \"fast\")",
        "code: optional(bool())",
        "At their defaults: note",
    ] {
        assert_has(&spec, wanted);
    }
    assert!(!project.path("called").exists() && !spec.contains("_private"));
    let gold =
        "[relations]\ngold = \"total(items, 'GOLD', ship, code) ~= 0.9 * total(items, 'BASIC', ship, code)\"";
    project.write("specs/shop.mumt.toml", spec + gold);
    assert_has(project.expect("untested", "")["message"].as_str().unwrap(), "it tried to write `called`");
    project.replace("specs/shop.mumt.toml", "params = ", "confine = false\nparams = ");
    project.expect("holds", "--groups 200");
    assert_has(&project.refusal("init src/shop.py --output specs/shop.mumt.toml"), "already exists");
}

#[test]
fn javascript_types_come_from_jsdoc_and_defaults() {
    let source = "/**\n * @param {number[]} xs\n * @param {'a' | 'b'} kind\n */\nexport function pick(xs, kind, strict = true, { deep } = {}) {}";
    let project = Project::new(&[("lib.mjs", source)]);
    let spec = project.run("init lib.mjs:pick --output -").stdout;
    ["xs: list(float(", "kind: one_of(\"a\", \"b\")", "strict: bool()"]
        .iter()
        .for_each(|wanted| assert_has(&spec, wanted));
    let listed = project.run("init lib.mjs --list --format json").json();
    assert_eq!(listed["operations"], json!([{"name": "pick", "params": ["xs", "kind", "strict"]}]));
    assert_has(&project.refusal("init lib.mjs:pik"), "did you mean `pick`?");
}

#[test]
fn odd_object_types_and_points_give_a_valid_spec() {
    let source = "/**\n * @param {{\n *  a: boolean,\n *  b: boolean\n * }} good\n * @param {{a: string b: number}} [odd]\n */\n\
    export function f(good, point1, odd) {}";
    let code = "import typing\ndef g(d: typing.TypedDict('D', {'a-b': bool})): ...";
    let project = Project::new(&[("lib.mjs", source), ("code.py", code)]);
    assert_has(
        &project.run("init lib.mjs:f").stdout,
        "f(good: record(a=bool(), b=bool()), point1: tuple(float(-90, 90), float(-90, 90)))",
    );
    assert_has(&project.run("init code.py:g").stdout, "g(d: record({\"a-b\": bool()}))");
}

#[test]
fn a_java_char_sequence_is_text() {
    let source = "public class Code { public static int f(CharSequence s) { return s.length(); } }";
    assert_has(&Project::new(&[("Code.java", source)]).run("init Code.java:f").stdout, "text(0, 12)");
}

#[test]
fn discovery_with_no_spec_corrects_its_guesses() {
    let project = Project::new(&[("code.py", "def spread(a): return max(a) - min(a)")]);
    found(&project.discover("code.py:spread"), "holds", "spread(shuffled(a, seed)) ~= spread(a)");
    found(&project.discover("math:log --write"), "holds", "log(x * y) ~= log(x) + log(y)");
    assert_has(&project.read("log.mumt.toml"), "requires = [\"x > 0\"]");
    project.expect_all_hold("--groups 2000");
}

#[test]
fn a_documented_range_is_a_bound_in_every_language_unless_it_is_only_typical() {
    let python = "def f(a: int, b: int):\n    \"\"\"\n    :param a: between 1 and 5\n    :param b: typically between 1 and 5\n    \"\"\"";
    let javascript = "/**\n * @param {integer} a between 1 and 5\n * @param {integer} b typically between 1 and 5\n */\nexport function f(a, b) {}";
    let project = Project::new(&[("code.py", python), ("code.mjs", javascript)]);
    for file in ["code.py", "code.mjs"] {
        assert_has(
            &project.run(&format!("init {file} --list")).stdout,
            "f(a: int(1, 5), b: int(-1000, 1000))",
        );
    }
}
