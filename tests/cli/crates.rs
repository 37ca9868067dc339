//! Rust crates, from `init` to `diff`.

use crate::support::{Project, assert_has, found, git};

const MANIFEST: &str =
    "[package]\nname = 'own'\nversion = '0.1.0'\nedition = '2021'\n[features]\nextra = []\n";
const KINDS: &str = r#"
use std::collections::BTreeMap;
#[derive(Clone, Copy)]
pub enum Side { Left, Right }
pub fn other(side: Side) -> Side { match side { Side::Left => Side::Right, Side::Right => Side::Left } }
pub fn counts(words: &[&str]) -> BTreeMap<String, usize> {
    let mut all = BTreeMap::new();
    words.iter().for_each(|word| *all.entry(word.to_string()).or_default() += 1);
    all
}
pub fn largest<T: Ord + Copy>(items: &[T]) -> Option<T> { items.iter().max().copied() }
pub fn ends(range: std::ops::Range<u8>, tail: &[u8]) -> (u8, u8, Vec<u8>) { (range.start, range.end, tail.into()) }
pub fn number(text: &str) -> Result<i64, std::num::ParseIntError> { text.parse() }
pub fn twice(n: u8) -> u8 { n * 2 }
pub fn panics(n: u8) -> u8 { assert!(n < 7, "too large"); n }
pub fn aborts(n: u8) -> u8 { if n > 6 { std::process::abort() } n }
pub fn hangs(n: u8) -> u8 { while std::hint::black_box(n) > 6 {} n }
pub fn writes(n: u8) -> bool { std::fs::write("left.txt", [n]).is_ok() }
/// ```
/// assert_eq!(own::first(&[7, 200]), Some(7));
/// ```
pub fn first(data: &[u8]) -> Option<u8> { data.first().copied() }
pub fn raw(pointer: *const u8) -> bool { pointer.is_null() }
#[cfg(feature = "extra")]
pub fn extra(n: u8) -> u8 { n }
"#;

fn function(name: &str, params: &str) -> String {
    format!("[functions.{name}]\nrust = 'crate::{name}'\nparams = [{params}]\ntimeout = 0.3\n")
}

#[test]
fn plain_values_cross_and_each_way_to_fail_is_a_finding() {
    let project = Project::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", KINDS)]);
    let declared = [
        ("other", r#"'side: one_of("Left", "Right")'"#),
        ("counts", "'words: list(text(0, 2), 0, 5)'"),
        ("largest", "'items: list(int(-9, 9), 0, 5)'"),
        ("ends", "'span: list(int(0, 9), 2, 2, sorted=True)', 'tail: bytes(0, 3)'"),
        ("number", "'digits: text(1, 3, alphabet=\"12x\")'"),
    ];
    let relations = "[relations]
        sides = 'other(other(side)) == side and other(side) != side'
        words = 'sum(counts(words).values()) == len(words)'
        generic = 'largest(items) == (max(items) if items else None)'
        ranges = 'ends(span, tail) == [span[0], span[1], tail]'
        refusals = 'str(number(digits)) == digits'";
    project.write("a.mumt.toml", declared.map(|(name, params)| function(name, params)).concat() + relations);
    project.expect_all_hold("--groups 150");
    for (name, cause) in [
        ("twice", "overflow"),
        ("panics", "too large"),
        ("aborts", "aborted"),
        ("hangs", "0.3 s"),
        ("writes", "left.txt"),
    ] {
        project.write(
            "a.mumt.toml",
            function(name, "'n: int(0, 255)'") + &format!("[relations]\nr = '{name}(n) != None'"),
        );
        let run = project.run("check --groups 100 --no-explain --seed 1");
        assert_ne!(run.code, 0, "{name}");
        assert_has(&run.stdout, cause);
    }
    assert!(
        !project.path("left.txt").exists()
            && !project.path("target").exists()
            && !project.path("Cargo.lock").exists()
    );
    let listed = project.run("init . --list");
    assert_has(&listed.stderr, "`raw` is left out: no value stands for `pointer`");
    assert!(!listed.stdout.contains("extra"));
    assert_has(&listed.stdout, "first(data: near(b");
    assert_has(&project.run("init . --list --features extra").stdout, "extra");
}

#[test]
fn a_crate_goes_from_init_to_diff() {
    let project = Project::copy_of("examples/crate");
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(&project, step);
    }
    assert_has(&project.run("init . --output a.mumt.toml").stdout, "Span(a: int(");
    let relations = project.discover("--only Span --calls 60000 --time 8s");
    found(&relations, "suspect", "(a2.cmp(b2) == 0) == (a2 == b2)");

    let spec = "[functions.span]\nrust = 'crate::Span::new'\nparams = ['a: int(-9, 9)', 'b: int(-9, 9)']\n[relations]\n";
    project.write(
        "a.mumt.toml",
        format!("{spec}order = 'a == b or span(0, abs(a)).cmp(span(0, abs(a) + 1)) != 0'"),
    );
    project.expect("violated", "--no-explain");
    project.write("tests/found.rs", project.run("failures --emit rust").stdout);
    let mut cargo = std::process::Command::new("cargo");
    let tested =
        cargo.args(["test", "--offline", "--test", "found"]).current_dir(project.path("")).output().unwrap();
    assert_has(&String::from_utf8_lossy(&tested.stdout), "0 passed; 1 failed");

    project.write(
        "a.mumt.toml",
        format!("{spec}width = 'span(a, b).width() == abs(a - b)'\nmirror = 'span(a, b) == span(b, a)'"),
    );
    let score = project.run("score --groups 50 --seed 1 --format json").json();
    assert!(
        score["mutants"].as_array().unwrap().iter().any(|mutant| mutant["status"] == "killed"),
        "{score}"
    );

    std::fs::remove_file(project.path("a.mumt.toml")).unwrap();
    git(&project, "clean -fdq");
    project.replace("src/lib.rs", "self.end.abs_diff(self.start)", "self.start.abs_diff(self.end)");
    let same = project.run("diff --seed 1");
    assert_eq!(same.code, 0, "{}", same.stdout);
    assert_has(&same.stdout, "same     Span.width");
    project.replace("src/lib.rs", "self.end.max(other.end)", "other.end");
    assert_has(&project.run("diff --seed 1").stdout, "differs  Span.hull");
    project.replace("src/lib.rs", "other.end }", "other.ending }");
    assert_has(&project.refusal("diff"), "no field `ending`");
}

#[test]
fn a_target_that_cannot_be_placed_gets_a_message_about_itself() {
    let project = Project::new(&[
        ("Cargo.toml", MANIFEST),
        ("src/main.rs", "fn main() {}"),
        ("a.go", "package a"),
        ("notes.txt", "x"),
    ]);
    for (target, cause) in [
        ("Cargo.toml", "has no library"),
        ("a.go", "the language of `a.go`"),
        ("notes.txt", "is no source file"),
    ] {
        assert_has(&project.refusal(&format!("init {target}")), cause);
    }
}

#[test]
fn diff_sees_what_a_call_leaves_in_its_arguments_and_all_of_an_error() {
    let changes = [
        ("push", "(v: &mut Vec<i32>, x: i32) -> usize", ["v.push(x); v.len()", "v.insert(0, x); v.len()"]),
        ("tag", "(s: &mut String, x: u8) -> u8", ["s.push('a'); x", "s.push('b'); x"]),
        ("fill", "(x: u8, n: &mut i32) -> u8", ["*n = 1; x", "*n = 2; x"]),
        (
            "code",
            "(x: i32) -> Result<i32, i32>",
            ["(x >= 0).then_some(x).ok_or(1)", "(x >= 0).then_some(x).ok_or(2)"],
        ),
        (
            "variant",
            "(x: i32) -> Result<i32, Bad>",
            ["(x >= 0).then_some(x).ok_or(Bad::Low)", "(x >= 0).then_some(x).ok_or(Bad::High)"],
        ),
        (
            "nested",
            "(x: i32) -> Option<Option<i32>>",
            ["(x >= 0).then_some(Some(x))", "Some((x >= 0).then_some(x))"],
        ),
    ];
    let source = |side: usize| {
        changes.map(|(name, head, bodies)| format!("pub fn {name}{head} {{ {} }}\n", bodies[side])).concat()
            + "#[derive(Debug)]\npub enum Bad { Low, High }\npub fn notes() -> &'static str { include_str!(\"../README.md\") }\n"
    };
    let project = Project::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", &source(0)), ("README.md", "a")]);
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(&project, step);
    }
    project.write("src/lib.rs", source(1));
    let run = project.run("diff --seed 1");
    changes.iter().for_each(|(name, ..)| assert_has(&run.stdout, &format!("differs  {name}")));
    project.write("src/lib.rs", source(0));
    project.write("README.md", "b");
    let run = project.run("diff --seed 1");
    assert_ne!(run.code, 0, "{}", run.stdout);
}

#[test]
fn a_mutant_that_changes_only_an_argument_is_missed_and_not_equivalent() {
    let source = "pub fn div(a: i32, b: i32, rest: &mut i32) -> i32 {\n    *rest = a % b;\n    a / b\n}\n";
    let spec = function("div", "'a: int(0, 99)', 'b: int(1, 9)', 'rest: int(0, 9)'")
        + "[relations]\nr = 'div(a, b, rest) == a // b'";
    let project = Project::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", source), ("a.mumt.toml", &spec)]);
    assert_has(&project.run("score --groups 50 --seed 1").stdout, "leaves its arguments and effects as");
}
