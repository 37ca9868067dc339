use serde_json::{Value as Json, json};

use super::snippets::{Snippet, snippets};
use crate::domain::Guesser;
use crate::languages::reading::{JAVASCRIPT, PYTHON, Reading};
use crate::languages::{Parameter, Signature, Signatures};

/// The first function of a worker's reply, once it has been harvested.
fn harvested(reading: &Reading, reply: Json) -> Signature {
    let mut listing: Signatures = serde_json::from_value(reply).unwrap();
    super::harvest(&mut listing, reading);
    listing.functions.remove(0)
}

/// `f(x, y)` in Python.
fn python(doc: &str) -> Signature {
    let function = json!({"name": "f", "docs": [doc], "params": [{"name": "x"}, {"name": "y"}]});
    harvested(&PYTHON, json!({"package": "own", "functions": [function], "names": {"LIMIT": {"value": 7}}}))
}

fn javascript(comment: &str, source: &str) -> Signature {
    let function = json!({"name": "f", "docs": [format!("/** {comment} */")], "source": source});
    harvested(&JAVASCRIPT, json!({"package": "own", "functions": [function]}))
}

fn domain(param: &Parameter) -> String {
    let domain = Guesser::new(&|class| Some(class.into())).domain(&param.name, &param.kind, &param.default);
    domain.map_or("none".into(), |domain| domain.to_string())
}

fn examples(signature: &Signature) -> String {
    signature.examples.iter().map(|example| example.args.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn prose_says_the_same_in_every_language() {
    const ANY: &str = "int(-1000, 1000)";
    for (prose, wanted) in [
        ("between 1 and 5", "int(1, 5)"),
        ("typically between 1 and 5", ANY),
        ("The depth, between 1 and 5 usually.", ANY),
        ("Usually small. It must be at least 2.", "int(2, 1000)"),
        ("If it is between 1 and 5, the fast path is taken.", ANY),
        ("A level, e.g. from 1 to 5", ANY),
        ("between 1 and 5, exclusive", "int(2, 4)"),
        ("the level (0-9)", "int(0, 9)"),
        ("in the range [0, 10)", "int(0, 9)"),
        ("such that `0 < x <= 8`", "int(1, 8)"),
        ("must be greater than 3 and at most 9", "int(4, 9)"),
        ("must not be less than 3", "int(3, 1000)"),
        ("Cannot be less than 3.", "int(3, 1000)"),
        ("It can't be less than or equal to 3.", "int(4, 1000)"),
        ("must never be greater than 10", "int(-1000, 10)"),
        ("no more than 10", "int(-1000, 10)"),
        ("should never be between 1 and 5", ANY),
        ("Outside the range 0 to 10.", ANY),
        ("from 1 to 10 million", ANY),
        ("A non-negative count", "int(0, 1000)"),
        ("must be positive", "int(1, 1000)"),
        ("A positive or negative offset", ANY),
        ("between 0 and 2*pi", ANY),
        ("from 9 to 1", ANY),
    ] {
        assert_eq!(domain(&python(&format!(":param int x: {prose}")).params[0]), wanted, "{prose}");
        assert_eq!(
            domain(&javascript(&format!("@param {{int}} x {prose}"), "(x) => x").params[0]),
            wanted,
            "{prose}"
        );
    }
}

#[test]
fn choices_are_closed_only_where_the_prose_closes_them() {
    for (prose, wanted) in [
        ("One of 'a' or \"b\". See 'c'.", r#"one_of("a", "b")"#),
        ("Valid values: 'a', 'b'", r#"one_of("a", "b")"#),
        ("one of 'a', 'b', etc.", "text(0, 12)"),
        ("a name such as 'a' or 'b'", "text(0, 12)"),
    ] {
        assert_eq!(domain(&python(&format!(":param str x: {prose}")).params[0]), wanted, "{prose}");
        assert_eq!(
            domain(&javascript(&format!("@param {{string}} x {prose}"), "(x) => x").params[0]),
            wanted,
            "{prose}"
        );
    }
}

#[test]
fn docstrings_of_each_style_give_types() {
    for (doc, wanted) in [
        (":param x: words\n:type x: list of strings", "list(text(0, 12), 1, 12)"),
        ("Args:\n    x (bool, optional): a flag", "bool()"),
        ("Parameters\n----------\nw, x : int or None\n    At least 2.", "optional(int(2, 1000))"),
        ("x : {'fast', 'exact'}\n    The method.", r#"one_of("fast", "exact")"#),
        (":type x: dict[str, bool]", "dict(text(0, 12), bool(), 0, 12)"),
        (":type x: tuple[bool, bool]", "tuple(bool(), bool())"),
    ] {
        assert_eq!(domain(&python(doc).params[0]), wanted, "{doc}");
    }
}

#[test]
fn documented_errors_are_found_in_fields_and_sentences() {
    assert_eq!(python(":raises a.KeyError: if absent\n\nIt never raises OSError.").raises, ["KeyError"]);
    assert_eq!(python("Raises:\n    ValueError: if empty").raises, ["ValueError"]);
    let comment = "Throws a RangeError if empty.\n@throws {TypeError} otherwise";
    assert_eq!(javascript(comment, "(x) => x").raises, ["TypeError", "RangeError"]);
}

#[test]
fn javascript_parameters_come_from_the_source_and_its_comment() {
    for (comment, source, wanted) in [
        ("", "function f(on = true, /* ) */ text) {}", "on?: bool(); text: text(0, 12)"),
        ("@param {Array.<boolean>} xs", "async xs => xs", "xs: list(bool(), 1, 12)"),
        ("@param {string|number} x", "f(x) {}", "x: text(0, 12)"),
        ("@param {boolean|null} [x]", "get(x) {}", "x?: optional(bool())"),
        ("@param {...boolean} flags", "(...flags) => 0", "a: bool(); b: bool()"),
        (
            "",
            "({ deep = false, mode = 'a' } = {}) => 0",
            r#"options?: options(deep=bool(), mode=one_of("a"))"#,
        ),
        ("@param {Object} o\n@param {boolean} o.on", "(o) => 0", "o: record(on=bool())"),
        ("@param {boolean} x\n@param {boolean} y", "function (x) { arguments[1] }", "x: bool(); y?: bool()"),
        ("", "class A { m(y) {} constructor(flag) {} }", "flag: bool()"),
        ("", "(compare) => compare(1, 2)", r#"compare: one_of(callback("compare"))"#),
        ("", "(g) => (g ? g(1, 2) : 0)", r#"g?: one_of(callback("add"))"#),
    ] {
        let declared = |param: &Parameter| {
            format!("{}{}: {}", param.name, if param.optional { "?" } else { "" }, domain(param))
        };
        assert_eq!(
            javascript(comment, source).params.iter().map(declared).collect::<Vec<_>>().join("; "),
            wanted,
            "{source}"
        );
    }
}

#[test]
fn python_examples_are_followed_without_being_run() {
    for (doc, wanted) in [
        (">>> xs = [1, -2.5]\n>>> f(xs,\n...   y='a' * 2)\nf(9)", r#"{"x": [1, -2.5], "y": "aa"}"#),
        (">>> f(1)\nTraceback (most recent call last):\n>>> f(2)  # raises", ""),
        ("Example:\n    f(LIMIT, g(1))", r#"{"x": 7}"#),
        ("Call `f({'a': None})`.", r#"{"x": {"a": None}}"#),
        (">>> [f(n) for n in range(2)]", r#"{"x": 0} {"x": 1}"#),
        (">>> import datetime as dt\n>>> f(dt.date(2020, 1, 2))", r#"{"x": date("2020-01-02")}"#),
        (">>> from own import f as g\n>>> g(*[1, 2])", r#"{"x": 1, "y": 2}"#),
        (">>> from other import f\n>>> f(1)", ""),
        ("with pytest.raises(ValueError):\n    f(1)", ""),
    ] {
        assert_eq!(examples(&python(doc)), wanted, "{doc}");
    }
}

#[test]
fn javascript_examples_are_followed_without_being_run() {
    for (code, wanted) in [
        ("const xs: number[] = [1, 2 ** 3]\nf(xs, { a: 'b\\u{21}' })", r#"{"x": [1, 8], "y": {"a": "b!"}}"#),
        ("f(1) // throws\nexpect(() => f(2)).toThrow()\nf(3)\n// => TypeError", ""),
        ("const { f: g } = require('own'); g(-Infinity, h())", r#"{"x": -inf}"#),
        ("import * as all from 'own'; all.f(null, 1.0)", r#"{"x": None, "y": 1}"#),
        ("import { f } from 'other'; f(1)", ""),
        ("f(new Date(2020, 12, 1))", r#"{"x": datetime("2021-01-01T00:00:00+00:00", zone="UTC")}"#),
    ] {
        assert_eq!(examples(&javascript(&format!("@example\n{code}\n"), "(x, y) => 0")), wanted, "{code}");
    }
}

#[test]
fn a_readme_gives_only_the_code_of_its_own_language() {
    let readme = "```sh\nf(0)\n```\n\n- item\n\n  ```js\n  f(1)\n  ```\n\n```\n> f(2)\nf(3)\n```";
    assert_eq!(
        snippets(readme, &["js"]),
        [Snippet::Plain("f(1)\n".into()), Snippet::Prompted("f(2)".into())]
    );
    let restructured = "Usage\n~~~~~\n\n.. code:: python\n\n   f(4)\n";
    assert_eq!(snippets(restructured, &["python"]), [Snippet::Plain("f(4)\n".into())]);
}

#[test]
fn an_object_in_an_example_gives_its_class_and_keeps_its_maker() {
    let maker = |class: &str| json!({"name": class, "role": "constructor", "class": class, "is_helper": true, "params": [{"name": "n"}]});
    let function = json!({"name": "f", "docs": [">>> f(Box(1))"], "params": [{"name": "x"}]});
    let mut listing: Signatures =
        serde_json::from_value(json!({"functions": [function, maker("Bag"), maker("Box")]})).unwrap();
    super::harvest(&mut listing, &PYTHON);
    let [function, maker] = &listing.functions[..] else { panic!("{:?}", listing.functions) };
    assert_eq!((domain(&function.params[0]), examples(maker)), ("Box".into(), r#"{"n": 1}"#.into()));
}

#[test]
fn vocabulary_comes_from_comparisons_tables_patterns_and_callees() {
    let names = json!({"UNITS": {"table": [["kg", {"value": "kilo"}]]}, "helper": {"body": 1}});
    for (reading, own, helper) in [
        (
            &PYTHON,
            "    def f(s):\n        if s == 'a' or s.startswith('b'): return UNITS[s] + 'result'\n        return helper(s)",
            "def helper(s): return re.match(r'''(?P<n> \\d+ )  # digits''', s, re.X) or s in ('c', 'd')",
        ),
        (
            &JAVASCRIPT,
            "f(s) { if (typeof s === 'string' && s === 'a' || s.startsWith('b')) return UNITS[s] + 'result'; return helper(s) }",
            "(s) => /(?<n>\\d+)/.test(s) || ['c', 'd'].includes(s)",
        ),
    ] {
        let bodies = json!([{"source": own, "names": names}, {"source": helper, "names": {}}]);
        let signature =
            harvested(reading, json!({"functions": [{"name": "f", "bodies": [0]}], "bodies": bodies}));
        assert_eq!(signature.words, ["a", "b", "kg", "c", "d"], "{own}");
        assert_eq!(signature.patterns, [r"(?P<n>\d+)"], "{own}");
    }
}
