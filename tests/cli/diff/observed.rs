//! All that a caller sees is compared, and the change is reached.

use super::*;

/// Each function is a name, the text of its old body, and that of its new one.
#[track_caller]
fn expect_all_differ(file: &str, head: &str, functions: &[(&str, &str, &str)]) -> Value {
    let source = |is_new: bool| {
        let define = |(signature, old, new): &(&str, &str, &str)| match (
            file.ends_with(".py"),
            if is_new { new } else { old },
        ) {
            (true, body) => format!("def {signature}:\n    {body}\n"),
            (false, body) => format!("/** @param {{number}} n */\nexports.{signature} = {body};\n"),
        };
        head.to_string() + &String::from_iter(functions.iter().map(define))
    };
    let project = committed(&[(file, &source(false))]);
    project.write(file, source(true));
    let report = diff(&project, QUICK);
    let mut wanted = Vec::from_iter(
        functions.iter().map(|(signature, ..)| format!("{} differs", signature.split('(').next().unwrap())),
    );
    wanted.sort();
    assert_eq!(statuses(&report), wanted);
    report
}

#[test]
fn output_warnings_tables_and_every_argument_count() {
    let report = expect_all_differ(
        "code.py",
        "import warnings\nTABLE = {}\nclass _Coded(Exception):\n    def __init__(self, code):\n        self.args, self.code = (), code\n",
        &[
            ("show(n: int)", "print(n)", "print(n + 1)"),
            ("register(k: int)", "TABLE['last'] = k", "TABLE['last'] = k + 1"),
            ("merge(a: list[int], b: list[int], out: list[int])", "out.extend(a + b)", "out.extend(b + a)"),
            ("tagged(tags: set[int])", "return tags | {-1}", "return tags.add(-1) or tags"),
            ("copied(xs: list[int])", "return list(xs)", "return xs"),
            ("rows(n: int)", "return [[0] for _ in range(n % 5)]", "return [[0]] * (n % 5)"),
            ("coded(n: int)", "raise _Coded(400)", "raise _Coded(404)"),
            ("dated(n: int)", "return n", "return warnings.warn('old', DeprecationWarning) or n"),
        ],
    );
    assert_has(&report["differences"].to_string(), r#""effects":{"printed":"1\n"}"#);
}

#[test]
fn types_count() {
    expect_all_differ(
        "code.py",
        "import datetime as dt, decimal\n",
        &[
            ("span(n: int)", "return dt.timedelta(days=n % 100)", "return n % 100"),
            ("items(n: int)", "return [i for i in range(n % 5)]", "return (i for i in range(n % 5))"),
            ("whole(n: int)", "return n % 9", "return n % 9 / 1"),
            ("pair(n: int)", "return [n, n]", "return n, n"),
            ("lazy(n: int)", "return map(int, 'x')", "return iter([int('y')])"),
            ("half(n: int)", "return [n / 2]", "return [decimal.Decimal(n) / 2]"),
        ],
    );
    expect_all_differ(
        "code.js",
        "",
        &[
            ("load", "function (n) { return n; }", "async function (n) { return n; }"),
            ("record", "function (n) { return { a: n }; }", "function (n) { return new Map([['a', n]]); }"),
            (
                "big",
                "function (n) { return Math.floor(n); }",
                "function (n) { return BigInt(Math.floor(n)); }",
            ),
        ],
    );
}

#[test]
fn a_function_of_which_nothing_is_seen_is_not_the_same() {
    let project = committed(&[("code.py", "_seen = []\ndef note(n: int):\n    _seen.append(n)\n")]);
    project.replace("code.py", "append(n)", "append(-n)");
    assert_eq!((statuses(&diff(&project, QUICK)), code(&project, QUICK)), (vec!["note shallow".into()], 3));
}

#[test]
fn new_code_that_depends_on_earlier_calls_differs() {
    let report = expect_all_differ(
        "code.py",
        "_CACHE = {}\n",
        &[("price(n: int, rate: int)", "return n * rate", "return _CACHE.setdefault(n, n * rate)")],
    );
    let found = &report["differences"][0];
    assert_eq!(found["earlier"].as_array().unwrap().len(), 1);
    assert_eq!(found["earlier"][0][0], found["args"][0]);
}

#[test]
fn an_object_is_compared_after_a_sequence_of_calls() {
    let source = "class Cache:\n    def __init__(self):\n        self._d = {}\n    def put(self, k: int, v: int):\n        \
        self._d[k] = v\n        if len(self._d) > 3:\n            del self._d[next(iter(self._d))]\n";
    let project = committed(&[("code.py", source)]);
    project.replace("code.py", "> 3", "> 4");
    assert_eq!(statuses(&diff(&project, "")), ["Cache.put differs"]);
}

#[test]
fn a_changed_pattern_is_tried_at_its_edges_and_is_never_the_same() {
    let source = "import re\n_NAME = re.compile(r'^\\w+$')\ndef is_name(text: str):\n    \"\"\"\n    >>> is_name('foo-1')\n    True\n    \"\"\"\n    \
        return '-' in text and _NAME.match(text.split('-')[0]) is not None\n";
    let project = committed(&[("code.py", source)]);
    project.replace("code.py", "+$", "+\\Z");
    assert_has(&diff(&project, "")["differences"][0]["args"].to_string(), "\\n-");
    project.replace("code.py", "+\\Z", "{1,}$");
    assert_eq!(statuses(&diff(&project, QUICK)), ["is_name shallow"]);
}

#[test]
fn a_word_that_a_long_text_gains_is_tried_and_a_pattern_made_of_it_is_never_the_same() {
    let small = "SMALL = 'a|an|and|as|at|but|by|for|if|in|of|on|or|the|to|via'\n";
    let title = "def title(text: str):\n    return [word if is_small(word) else word.upper() for word in text.split()]\n";
    let tests = "from shop.words import title\ndef check_title():\n    assert title('x')\n";
    for is_small in
        ["is_small = re.compile('^(%s)$' % SMALL).match\n", "is_small = set(SMALL.split('|')).__contains__\n"]
    {
        let source = format!("import re\n{small}{is_small}{title}");
        let project =
            committed(&[("shop/__init__.py", ""), ("shop/words.py", &source), ("shop/tests.py", tests)]);
        project.replace("shop/words.py", "|of|", "|neither|of|");
        let report = diff(&project, "");
        assert_eq!(statuses(&report), ["title differs"]);
        assert_has(&report["differences"][0]["args"].to_string(), "neither");
        if is_small.contains("compile") {
            project.replace("shop/words.py", "|neither|of|", "|of|(?:of)|");
            assert_eq!(statuses(&diff(&project, QUICK)), ["title shallow"]);
        }
    }
}

#[test]
fn a_change_that_rests_on_a_parameter_which_kept_its_default_is_not_the_same() {
    let source = "def show(n: int, style=None):\n    dress = style or str\n    size = abs(n)\n    return dress(size) if n else '0'\n";
    let project = committed(&[("code.py", source)]);
    project.replace("code.py", "abs(n)", "max(n, -n)");
    assert_eq!(statuses(&diff(&project, QUICK)), ["show same"]);
    project.write("code.py", source.replace(" if n else '0'", ""));
    assert_eq!(statuses(&diff(&project, QUICK)), ["show shallow"]);
}

/// No drawn input has its one key.
const LOCK: &str = "import zlib\ndef unlock(key: str, turns: int = 1):\n    if zlib.crc32(key.encode()) == 1136308350:\n        return 1\n    return 0\n";

fn lock() -> Project {
    let project = committed(&[("lock.py", LOCK)]);
    project.replace("lock.py", "return 1", "return 2");
    project
}

#[test]
fn the_tests_that_a_change_adds_give_inputs() {
    let tests = [
        "def test_it():\n    assert lock.unlock('open sesame') == 2\n",
        "@pytest.mark.parametrize('key, wanted', [\n    ('open sesame', 2),\n])\ndef test_it(key, wanted):\n    assert lock.unlock(key) == wanted\n",
    ];
    assert_eq!(statuses(&diff(&lock(), QUICK)), ["unlock shallow"]);
    for test in tests {
        let project = lock();
        project.write("tests/test_lock.py", test);
        assert_eq!(diff(&project, QUICK)["differences"][0]["args"][0], "open sesame", "{test}");
    }
}

#[test]
fn so_do_a_recorded_run_and_a_model() {
    let project = lock();
    project.write(
        "tests/run.py",
        "import sys\nsys.path.insert(0, '.')\nimport lock\nlock.unlock('emases nepo'[::-1].lower())\n",
    );
    let mut recorded = project.command("diff --groups 200 --tests");
    assert_eq!(recorded.arg("python3 -B tests/run.py").output().unwrap().status.code(), Some(1));

    let project = lock();
    project.write(".gitignore", "asked\n");
    assert_eq!(code(&project, "--groups 200 --model folder:asked"), 3);
    let prompt = project.path("asked").read_dir().unwrap().next().unwrap().unwrap().path();
    assert_has(&std::fs::read_to_string(&prompt).unwrap(), ">>         return 2");
    let reply = "```python\nopen('harm', 'w')\nunlock('open sesame')\n```\n";
    std::fs::write(prompt.to_str().unwrap().replace(".prompt.", ".reply."), reply).unwrap();
    assert_eq!(code(&project, "--groups 200 --model folder:asked"), 1);
    assert!(!project.path("harm").exists());
}

#[test]
fn a_slow_first_call_is_waited_for_if_there_is_time() {
    let source = "import functools, time\n@functools.cache\ndef _rate():\n    time.sleep(1.5)\n    return 5\ndef fee(n: int):\n    return _rate() * (n > 10)\n";
    let project = committed(&[("code.py", source)]);
    project.replace("code.py", "> 10", ">= 10");
    assert_eq!(statuses(&diff(&project, "--groups 200 --time 10m")), ["fee differs"]);
}

#[test]
fn the_edges_that_a_change_is_about_are_tried() {
    expect_all_differ(
        "code.py",
        "_NAMES = ['a']\n",
        &[
            ("half(n: int)", "return abs(n) // 2", "return int(abs(n) / 2)"),
            ("named(n: int)", "return list(_NAMES)", "return _NAMES"),
        ],
    );
    let project = committed(&[(
        "a.js",
        "exports.limit = (o) => {\n  return o.n || 3;\n};\nexports.given = (x) => {\n  return x == null;\n};\n",
    )]);
    project.replace("a.js", "||", "??");
    project.replace("a.js", "==", "===");
    assert_eq!(statuses(&diff(&project, QUICK)), ["given differs", "limit differs"]);
}

#[test]
fn a_change_about_local_time_is_tried_in_another_zone() {
    let project = committed(&[(
        "a.js",
        "/** @param {number} n */\nexports.hour = (n) => {\n  return new Date(n).getUTCHours();\n};\n",
    )]);
    project.replace("a.js", "getUTC", "get");
    let report = diff(&project.with("TZ", "UTC"), QUICK);
    assert_eq!(report["differences"][0]["zone"], "America/St_Johns");
}

#[test]
fn a_field_that_is_undefined_is_not_one_that_is_missing() {
    let functions = [
        (
            "sum = (o)",
            "const { a = 1, b = 2 } = o; return a + b",
            "const { a, b } = { a: 1, b: 2, ...o }; return a + b",
        ),
        ("tries = (o)", "return [o.n === undefined ? 3 : o.n]", "return ['n' in o ? o.n : 3]"),
        (
            "names = (o)",
            "return Object.keys(o).filter((k) => o[k] !== undefined).join()",
            "return Object.keys(o).map((k, i) => (o[k] !== undefined ? (i ? ',' : '') + k : '')).join('')",
        ),
        ("pick = (o, k)", "return o[k] === undefined ? 'none' : o[k]", "return k in o ? o[k] : 'none'"),
    ];
    let define = |head: &str, body: &str| format!("exports.{head} => {{\n  {body};\n}};\n");
    let project =
        committed(&[("a.js", &String::from_iter(functions.map(|(head, old, _)| define(head, old))))]);
    project.write("a.js", String::from_iter(functions.map(|(head, _, new)| define(head, new))));
    assert_eq!(
        statuses(&diff(&project, QUICK)),
        ["names differs", "pick differs", "sum differs", "tries differs"]
    );
}

#[test]
fn an_object_is_filled_by_its_other_methods_first() {
    let python = "class Cart:\n    def __init__(self):\n        self._prices = []\n    def add(self, price: int):\n        self._prices.append(price)\n    \
        def total(self):\n        return sum(self._prices[:9])\n";
    let node = "exports.Cart = class Cart {\n  #prices = [];\n  /** @param {number} price */\n  add(price) {\n    this.#prices.push(price);\n  }\n  \
        total() {\n    return this.#prices.slice(0, 9).length;\n  }\n};\n";
    for (file, source) in [("cart.py", python), ("cart.js", node)] {
        let project = committed(&[(file, source)]);
        project.replace(file, "9", "2");
        let run = project.run("diff --seed 1 --groups 200");
        assert_has(&run.stdout, "differs  Cart.total");
        assert_eq!(run.stdout.matches("add(").count(), 3, "{}", run.stdout);
    }
}
