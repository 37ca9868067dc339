//! `mumt diff`.

mod changes;
mod gate;
mod observed;
mod old_side;
mod replayed;

use serde_json::{Value, json};

use crate::support::server::{self, Server};
use crate::support::{Project, assert_has, git};

const QUICK: &str = "--groups 200";

fn commit(project: &Project) {
    for step in ["init -q", "add -A", "commit -qm change"] {
        git(project, step);
    }
}

fn committed(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    commit(&project);
    project
}

fn code(project: &Project, arguments: &str) -> i32 {
    project.run(&format!("diff --seed 1 {arguments}")).code
}

fn files_of(report: &Value) -> Vec<String> {
    let status =
        |file: &Value| format!("{} {}", file["path"].as_str().unwrap(), file["status"].as_str().unwrap());
    report["files"].as_array().unwrap().iter().map(status).collect()
}

/// The report, whose exit code must say whether something differs.
#[track_caller]
fn diff(project: &Project, arguments: &str) -> Value {
    let run = project.run(&format!("diff --seed 1 --format json {arguments}"));
    let is_finding =
        |status: &String| ["differs", "removed", "incompatible"].iter().any(|word| status.ends_with(word));
    let codes = if statuses(&run.json()).iter().any(is_finding) { [1, 1] } else { [0, 3] };
    assert!(codes.contains(&run.code), "{}{}", run.stdout, run.stderr);
    run.json()
}

fn statuses(report: &Value) -> Vec<String> {
    let status = |it: &Value| format!("{} {}", it["name"].as_str().unwrap(), it["status"].as_str().unwrap());
    let mut all: Vec<String> = report["functions"].as_array().unwrap().iter().map(status).collect();
    all.sort();
    all
}

const FEES: &str = "
def _rate(amount):
    if amount < 7300:
        return 2
    return 3

def fee(amount: int):
    return amount * _rate(amount)

def double(n: int):
    return 2 * n
";

#[test]
fn a_moved_boundary_is_found_through_its_public_callers() {
    let project = committed(&[
        ("src/shop/__init__.py", ""),
        ("src/shop/fees.py", FEES),
        (
            "src/shop/bills.py",
            "from shop.fees import fee\n\ndef total(price: int):\n    return price + fee(price)\n",
        ),
    ]);
    assert_has(&project.run("diff").stdout, "no function changed");
    project.replace("src/shop/fees.py", "< 7300", "<= 7300");
    git(&project, "add -A");
    project.write("notes.txt", "");
    let state = || {
        (
            git(&project, "--no-optional-locks status --porcelain --ignored"),
            std::fs::read(project.path(".git/index")).unwrap(),
        )
    };
    let before = state();
    let report = diff(&project, "");
    assert_eq!(statuses(&report), ["fee differs", "total differs"]);
    let found = report["differences"].as_array().unwrap().iter().find(|it| it["function"] == "fee").unwrap();
    assert_eq!(
        [&found["args"], &found["old"], &found["new"]],
        [&json!([7300]), &json!(21900), &json!(14600)]
    );
    assert_eq!([&found["condition"], &found["lines"][0]["line"]], [&json!("amount == 7300"), &json!(3)]);
    assert_eq!(found["counts"], json!({"differing": 1, "tried": 1}));
    assert!(state() == before);
}

#[test]
fn a_refactoring_is_the_same_beyond_rounding_messages_and_private_names() {
    let old = "
class Tally:
    def __init__(self, start: int):
        self._n = start
    def add(self, more: int):
        self._n += more
        return self._n

def mean(xs: list[float]):
    if not xs:
        raise ValueError('empty')
    return sum(xs) / len(xs)
";
    let project = committed(&[("code.py", old)]);
    project.write(
        "code.py",
        old.replace("_n", "_count")
            .replace("'empty'", "'no items'")
            .replace("sum(xs) / len(xs)", "sum(x / len(xs) for x in xs[::-1])"),
    );
    assert_eq!(statuses(&diff(&project, "")), ["Tally same", "Tally.add same", "mean same"]);
}

#[test]
fn errors_and_states_are_differences() {
    let old = "
class Stack:
    def __init__(self, items: list[int]):
        self.items = items
    def push(self, item: int):
        self.items.append(item)

def half(n: int):
    return n // 2
";
    let project = committed(&[("code.py", old)]);
    project.replace("code.py", "append(item)", "insert(0, item)");
    project.replace(
        "code.py",
        "    return n // 2",
        "    if n < 0:\n        raise ValueError('negative')\n    return n // 2",
    );
    let report = diff(&project, "--groups 200");
    assert_eq!(statuses(&report), ["Stack.push differs", "half differs"]);
    let of = |name: &str| {
        report["differences"].as_array().unwrap().iter().find(|it| it["function"] == name).unwrap()
    };
    assert_eq!(
        [&of("half")["args"], &of("half")["new"]],
        [&json!([-1]), &json!({"error": "ValueError: negative"})]
    );
    assert_ne!(of("Stack.push")["new"]["after"]["self"], of("Stack.push")["old"]["after"]["self"]);
}

#[test]
fn a_hang_is_a_difference() {
    let project = committed(&[("code.py", "import time\ndef rest(n: int):\n    return n % 5\n")]);
    // A busy loop's time limit would stretch with the machine's load, and the search's would not.
    project.replace("code.py", "return n % 5", "return n % 5 and time.sleep(600)");
    let report = diff(&project, "--groups 200 --time 10m");
    assert_eq!(statuses(&report), ["rest differs"]);
    assert_has(report["differences"][0]["new"]["error"].as_str().unwrap(), "timed out");
}

#[test]
fn what_the_old_code_does_not_repeat_is_no_difference() {
    let old = "
import random, time

def roll(n: int):
    return n + random.randint(0, 1)

def stamped(n: int):
    return {'at': time.time_ns(), 'value': n + n}
";
    let project = committed(&[("code.py", old)]);
    project.write(
        "code.py",
        old.replace("n + n", "2 * n").replace("n + random.randint(0, 1)", "random.randint(0, 1) + n"),
    );
    assert_eq!(statuses(&diff(&project, "")), ["roll shallow", "stamped same"]);
    project.replace("code.py", "2 * n", "3 * n");
    assert_eq!(statuses(&diff(&project, "")), ["roll shallow", "stamped differs"]);
}

#[test]
fn a_function_whose_changed_line_never_ran_is_not_the_same() {
    let old = "import hashlib\n\ndef f(n: int):\n    if hashlib.md5(str(n).encode()).hexdigest() == 'f' * 32:\n        return 1\n    return n\n\ndef gone(n: int): return n\n";
    let project = committed(&[("code.py", old)]);
    project.write("code.py", old.replace("return 1", "return 2").replace("gone", "fresh"));
    let report = diff(&project, "");
    assert_eq!(statuses(&report), ["f shallow", "fresh added", "gone removed"]);
    assert_has(&project.run("diff").stdout, "never ran    code.py:5");
}

#[test]
fn each_cause_has_an_example_in_every_kind_of_report() {
    let old = "exports.size = function (n) {\n  if (n > 500) {\n    return '`<b>' + n;\n  }\n  if (n < -500) {\n    return 'low';\n  }\n  return String(n);\n};\n";
    let project = committed(&[("lib.js", old)]);
    project.write("lib.js", old.replace("' + n", "' + -n").replace("'low'", "'Low'"));
    git(&project, "commit -qam second");
    let report = diff(&project, "--against HEAD~1 --html a.html --junit a.xml --markdown a.md");
    let mut lines: Vec<u64> = report["differences"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["lines"][0]["line"].as_u64().unwrap())
        .collect();
    lines.sort_unstable();
    assert_eq!(lines, [3, 6]);
    assert_has(&project.read("a.html"), "&lt;b&gt;");
    assert_has(&project.read("a.xml"), "<failure");
    assert_has(&project.read("a.md"), "old: `` \"`<b>");
}

#[test]
fn a_spec_gives_its_domains_and_its_languages() {
    let spec = "[functions.c]\nc = 'f.c:f'\nparams = ['n: int(0, 99)']\n[functions.java]\njava = 'F.java:f'\nparams = ['n: int(0, 99)']\n\
        [functions.shell]\ncommand = ['sh', 'f.sh', '{n}']\nparams = ['n: int(0, 9)']\n[functions.python]\npython = 'f.py:f'\nparams = ['n: int(0, 99)']";
    let project = committed(&[
        ("f.c", "int f(int n) {\n  return n % 7;\n}\n"),
        ("F.java", "class F {\n  static int f(int n) {\n    return n % 7;\n  }\n}\n"),
        ("f.sh", "echo $(($1 % 7))\n"),
        ("f.py", "def f(n):\n    return abs(n)\n"),
        ("a.mumt.toml", spec),
    ]);
    ["f.c", "F.java", "f.sh"].iter().for_each(|file| project.replace(file, "% 7", "% 8"));
    project.replace("f.py", "abs(n)", "n");
    let report = diff(&project, "");
    assert_eq!(statuses(&report), ["c differs", "java differs", "python same", "shell differs"]);
    let differences = report["differences"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(differences.map(|difference| &difference["args"])), [&json!([7]); 3]);
}

#[test]
fn another_copy_can_be_a_folder() {
    let project =
        Project::new(&[("old/fees.py", FEES), ("new/fees.py", &FEES.replace("return 3", "return 4"))]);
    let project = {
        let path = project.path("new");
        project.with("PYTHONPATH", path)
    };
    assert_eq!(statuses(&diff(&project, "fees --against old")), ["double same", "fee differs"]);
    let run = project.run("diff fees --against new");
    assert_eq!(run.code, 2);
    assert_has(&run.stdout, "both versions load the same file");
    assert_has(&project.refusal("diff fees --against nowhere"), "there is no old version `nowhere`");
}

#[test]
fn two_urls_of_a_service_can_be_compared() {
    let serve = |cap: i64| {
        Server::new(move |seen| {
            let n: i64 = seen.line.split(['/', ' ']).find_map(|part| part.parse().ok()).unwrap_or_default();
            server::json(json!({"n": n.min(cap)}))
        })
    };
    let (new, old) = (serve(40), serve(50));
    let spec =
        format!("[functions.f]\nhttp = 'GET /n/{{n}}'\nurl = '{}'\nparams = ['n: int(0, 99)']", new.url);
    let project = Project::new(&[("a.mumt.toml", &spec)]);
    assert_eq!(diff(&project, &format!("--against {}", old.url))["differences"][0]["args"], json!([41]));
}

#[test]
fn inputs_outside_the_bounds_of_a_type_are_not_compared() {
    let source = "from typing import Annotated\n\ndef rate(mode: Annotated[int, 0, 3]):\n    return (5, 7, 9, 11)[mode]\n";
    let project = committed(&[("rates.py", source)]);
    project.replace("rates.py", "(5, 7, 9, 11)[mode]", "5 + 2 * mode");
    assert_eq!(statuses(&diff(&project, "")), ["rate same"]);
}

#[test]
fn a_changed_default_is_a_difference() {
    let project = committed(&[
        ("prices.py", "def price(x: float, digits: int = 2):\n    return round(x, digits)\n"),
        ("sizes.py", "def size(count: int = 2):\n    return count + 1\n"),
        ("pad.js", "exports.pad = function (/** @type {number} */ n, width = 2) { return n + width; };\n"),
    ]);
    ["prices.py", "sizes.py", "pad.js"].iter().for_each(|file| project.replace(file, "= 2", "= 3"));
    assert_eq!(statuses(&diff(&project, "")), ["pad differs", "price differs", "size differs"]);
}

#[test]
fn what_fills_a_table_on_load_leads_to_its_readers() {
    let rates = "_RATES = {}\ndef _add(k):\n    _RATES[k] = k * 2\nfor k in range(5):\n    _add(k)\n\
        def rate(n: int):\n    return _RATES.get(n % 5)\ndef other(n: int):\n    return n\n";
    let steps = "_STEPS = []\ndef _step(f):\n    _STEPS.append(f)\n    return f\n@_step\ndef _twice(n):\n    return n * 2\n\
        def run(n: int):\n    return [step(n) for step in _STEPS]\n";
    let sizes = "const sizes = new Map();\nfunction add(k) {\n  sizes.set(k, k * 2);\n}\n[0, 1].forEach(add);\n\
        /** @param {number} n */\nfunction size(n) {\n  return sizes.get(n > 3 ? 1 : 0) + n;\n}\nmodule.exports = { size };\n";
    let files = [("rates.py", rates), ("steps.py", steps), ("sizes.js", sizes)];
    let project = committed(&files);
    files.iter().for_each(|(name, text)| project.write(name, text.replace("* 2", "* 3")));
    let report = diff(&project, "");
    assert_eq!(statuses(&report), ["rate differs", "run differs", "size differs"]);
    assert_has(&report["differences"].to_string(), "_RATES[k] = k * 3");
    assert_eq!(report["functions"][0]["unreached"], serde_json::json!([]));

    files.iter().for_each(|(name, text)| project.write(name, text.replace("k * 2", "k + k")));
    let report = diff(&project, "");
    assert_eq!(statuses(&report), ["rate shallow", "size shallow"]);
    assert_has(&report["functions"].to_string(), "changed code that runs on load is not traced");
}

#[test]
fn objects_that_differ_outside_their_json_are_reported_as_text() {
    let source = "
class Tagged(list):
    def __repr__(self):
        return f'Tagged({len(self)} items)'

def tag(n: int):
    return Tagged([n])
";
    let project = committed(&[("tags.py", source)]);
    project.replace("tags.py", "items", "things");
    project.replace("tags.py", "Tagged([n])", "Tagged([n + 0])");
    let report = diff(&project, "tags.py:tag");
    let found = &report["differences"][0];
    assert_eq!([&found["old"], &found["new"]], [&json!("Tagged(1 items)"), &json!("Tagged(1 things)")]);
}
