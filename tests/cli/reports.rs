//! What a report says is true and can be seen: its commands, differences, lines, conditions and gaps.

use std::process::{Command, Stdio};

use crate::support::{Project, Run, assert_has, spec};

const NUMBER: [&str; 1] = ["n: int(0, 99)"];

/// The terminal's report and the page.
fn reports(project: &Project, command: &str) -> (String, String) {
    let run = project.run(&format!("{command} --seed 1 --html out.html"));
    assert!(run.code < 2, "{}", run.stderr);
    (run.stdout, project.read("out.html"))
}

/// Runs the page's replay command in a shell, with nothing saved.
fn replay(project: &Project, page: &str) -> Run {
    let command =
        page.split("<h4>Replay</h4><pre class=\"command\">").nth(1).unwrap().split("</pre>").next().unwrap();
    let script = format!("mumt() {{ \"$0\" \"$@\"; }}; {}", command.replace("&quot;", "\""));
    let _ = std::fs::remove_dir_all(project.path(".mumt"));
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_mumt")]).current_dir(project.path("."));
    shell.output().unwrap().into()
}

#[test]
fn a_pages_command_replays_a_failure_past_the_usual_groups() {
    let source = "import zlib\ndef f(x): return zlib.crc32(repr(x).encode()) % 60001";
    for effort in ["--groups 900000", "--time 100"] {
        let project = Project::python(source, &spec(&["x: float(1, 2)"], "f(x) != 4242"));
        assert_eq!(project.run("check --seed 1").code, 0);
        let (shown, page) = reports(&project, &format!("check --no-explain {effort}"));
        assert_has(&replay(&project, &page).stdout, shown.lines().nth(1).unwrap());
    }
}

#[test]
fn a_pages_command_replays_a_saved_failure_that_no_seed_finds() {
    let source = "def f(s): return s != \"it's\"[::-1]";
    let project = Project::python(source, &spec(&["s: one_of(\"s'ti\")"], "f(s)"));
    assert_eq!(project.run("check").code, 1);
    project.replace("a.mumt.toml", "one_of(\\\"s'ti\\\")", "text(0, 40)");
    let (_, page) = reports(&project, "check --no-explain --groups 20");
    let replayed = replay(&project, &page);
    assert_eq!(replayed.code, 1, "{}", replayed.stderr);
    assert_has(&replayed.stdout, "s = \"s'ti\"");
    for (input, cause) in [("{", "not JSON"), ("{}", "no `s`"), ("{\"s\":5}", "outside its domain")] {
        assert_has(&project.refusal(&format!("check --input {input}")), cause);
    }
}

#[test]
fn the_difference_is_visible_in_each_kind_of_value() {
    let source = "class Box:\n    def __init__(self, n): self.label, self.items = 'x' * 500, [0, n]\ndef f(n): return ";
    for (result, change) in [
        ("'a' * 900 + str(n) + 'z' * 900", "aaa0zzz"),
        ("'same\\n' * 300 + str(n)", "line 301"),
        ("[i / 7 * (1 + n * 1e-13) + (n if i == 57 else 0) for i in range(60)]", "[57]"),
        ("set(range(100, 400)) | {n}", "0"),
        ("[{'id': i, 'total': n * (i == 30)} for i in range(40)][::1 - n % 2 * 2]", "[id = 30].total"),
        ("Box(n)", ".items[1]"),
        ("bytes(700) + bytes([n]) + bytes(700)", "[700]"),
        ("[-1] * n + list(range(30))", "[0]"),
    ] {
        let project = Project::python(&format!("{source}{result}"), &spec(&NUMBER, "f(n) ~= f(n + 1)"));
        let (shown, page) = reports(&project, "check --no-explain --groups 5");
        let (listed, drawn) = (
            shown.split_once("    differs").or(shown.split_once("    only")),
            page.split_once("<h4>Difference"),
        );
        let (listed, drawn) = listed.zip(drawn).unwrap_or_else(|| panic!("{shown}"));
        assert_has(listed.1.split("replay").next().unwrap(), change);
        assert_has(
            &drawn.1.split("</pre>").next().unwrap().replace("<mark>", "").replace("</mark>", ""),
            change,
        );
        assert!(listed.1.lines().count() < 9, "{shown}");
    }
}

#[test]
fn a_missed_mutant_shows_where_its_result_differs_and_the_terms_are_explained() {
    let source = "def f(n):\n    return ['same'] * 90 + [n + 1]\n";
    let project = Project::python(source, &spec(&NUMBER, "f(n)[0] == f(n + 1)[0]"));
    let (shown, page) = reports(&project, "score --groups 20 --all");
    for report in [&shown, &page] {
        assert_has(report, " at [90], but the mutant gives ");
        assert_has(report, "changed arithmetic (AORB)");
    }
    assert_has(&shown, "MS@20     mutation score");
    let brief = project.run("score --groups 20 --seed 1").stdout;
    assert!(brief.lines().next().unwrap().contains("missed") && !brief.contains("MS@"), "{brief}");
}

#[test]
fn the_changed_characters_of_a_long_line_are_marked() {
    let source = "def f(n): return 'word ' * 19 + ('north' if n % 2 else 'south')";
    let (shown, page) =
        reports(&Project::python(source, &spec(&NUMBER, "f(n) == f(n + 1)")), "check --no-explain");
    assert_has(&page, "word <mark>sou</mark>th");
    let lines = Vec::from_iter(shown.lines().skip_while(|line| !line.trim().starts_with("left")));
    let column = |line: &str, part: &str| line.split_once(part).map(|(before, _)| before.chars().count());
    assert_eq!(column(lines[0], "south"), column(lines[1], "^^^"), "{shown}");
}

#[test]
fn same_items_names_only_what_one_side_lacks() {
    let source = "def f(n): return list(range(100, 140))[::1 - n % 2 * 2] + [n]";
    let project = Project::python(source, &spec(&NUMBER, "same_items(f(n), f(n + 1))"));
    let (shown, page) = reports(&project, "check --no-explain");
    let named = Vec::from_iter(shown.lines().map(str::trim).filter(|line| line.starts_with("only ")));
    assert_eq!(named, ["only left    0", "only right   1"], "{shown}");
    assert_eq!(page.matches("<span class=\"minus\">").count(), 1);
}

#[test]
fn a_long_input_can_be_opened_in_full() {
    let project = Project::python(
        "def f(xs): return len(xs)",
        &spec(&["xs: list(int(1000, 1000), 200, 200)"], "f(xs) == 0"),
    );
    let page = reports(&project, "check --no-explain").1;
    let opened = page.split_once("<details").and_then(|(_, rest)| rest.split_once("</details>"));
    assert_eq!(opened.unwrap().0.matches("1000").count(), 200);
}

#[test]
fn long_names_that_start_alike_stay_apart_on_a_page() {
    let names = ["first", "second"].map(|end| format!("{}{end}", "the_same_long_start_".repeat(5)));
    let relations = names.each_ref().map(|name| format!("{name} = 'f(n) > n'\n")).concat();
    let project =
        Project::python("def f(n): return n + 1", &format!("params = {NUMBER:?}\n[relations]\n{relations}"));
    for command in ["check --groups 5", "score --groups 5"] {
        let page = reports(&project, command).1;
        names.iter().for_each(|name| assert_has(&page, name));
        assert!(!page.contains("start_…") && !page.contains("the_same…"), "{page}");
    }
}

#[test]
fn discovery_leads_with_its_suspect_and_its_page_says_what_was_guessed() {
    let project = Project::example("median");
    std::fs::remove_file(project.path("median.mumt.toml")).unwrap();
    let (shown, page) = reports(&project, "discover median.py");
    assert!(!page.contains(".mumt.toml"), "{page}");
    let places = ["Suspects", "Code at", "median.py:", ">explored<", "Guessed inputs"]
        .map(|part| page.rfind(part).unwrap_or_else(|| panic!("no {part}")));
    assert!(places[1] < places[3] && places[3] < places[4], "{places:?}");
    assert!(!shown.split("\n?").next().unwrap().contains("\n!"), "{shown}");
}

#[test]
fn a_line_that_a_counterexample_runs_is_not_said_never_to_have_run() {
    // The calls that are watched are too few to meet the branch.
    let source = "import zlib\ndef f(x):\n    if zlib.crc32(str(x).encode()) % 4001 == 7:\n        return [][x]\n    return 3 * x\n";
    let shown = Project::python(source, "params = ['x: int(1, 1000000)']\n").run("discover --seed 1").stdout;
    assert_has(&shown, "(at code.py:4)");
    assert!(!shown.contains("never ran"), "{shown}");
}

#[test]
fn each_relation_is_sent_to_lines_that_it_ran_in_any_of_the_users_files() {
    let project = Project::python(
        "import part\nimport library\ndef f(n, kind):\n    if n > 50:\n        library.note()\n        return part.more(n)\n    return n\n\
         def g(n):\n    if n > 50:\n        return n + 2\n    return n\n",
        "params = ['n: int(0, 99)', 'kind: bool()']\n[functions.g]\npython = 'code.py:g'\nparams = ['n: int(0, 99)']\n\
         [relations]\nown = 'f(n, kind) == n'\nboth = 'f(n, kind) == g(n)'\nother = 'g(n) == n'\n",
    );
    project.write("part.py", "def more(n):\n    return n + 1\n");
    project.write("site-packages/library.py", "def note():\n    return None\n");
    let project = project.with("PYTHONPATH", "site-packages");
    let relations = project.check("--explain --groups 200 --html out.html");
    let lines = |at: usize| relations[at]["lines"].to_string();
    assert!(lines(0).contains("part.py") && !lines(0).contains("n + 2"), "{}", lines(0));
    assert!(lines(2).contains("n + 2") && !lines(2).contains("part"), "{}", lines(2));
    assert!((0..3).all(|at| !lines(at).contains("library.py")));
    let page = project.read("out.html");
    for part in [
        "<div class=\"file\">part.py",
        "One likely cause breaks own, both",
        "href=\"#finding-3\"",
        "id=\"finding-3\"",
    ] {
        assert_has(&page, part);
    }
}

#[test]
fn a_shards_page_says_so_and_a_merged_page_marks_no_other_source() {
    for command in ["check", "score --only right"] {
        let rest = spec(&NUMBER, "f(n) == n") + "[relations.right]\nholds = 'f(n) >= -1000'";
        let project =
            Project::python("def f(n):\n    if n > 50:\n        return n + 1\n    return n\n", &rest);
        let (json, page) = reports(&project, &format!("{command} --groups 50 --shard 1/1 --format json"));
        assert_has(&page, "This is shard 1/1 alone");
        project.write("code.py", "# One.\n# Two.\n# Three.\n# Four.\n");
        let wide: Vec<u8> = format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [format!("\u{feff}{json}").into_bytes(), wide] {
            project.write("shard.json", bytes);
            let (_, merged) = reports(&project, "merge shard.json");
            assert_has(&merged, "the file here is different");
            assert!(
                merged.contains("return n + 1")
                    && !merged.contains("# Three.")
                    && !merged.contains("This is shard")
            );
        }
    }
}

#[test]
fn an_interrupted_page_says_so() {
    let source = "import os, time\ndef f(n):\n    open(os.environ['TMPDIR'] + '/started', 'w').close()\n    time.sleep(60)\n";
    for command in ["check", "discover", "score", "expr f(1) --spec a.mumt.toml"] {
        let project = Project::python(source, &spec(&["n: float(0, 9)"], "f(n) == n"));
        let mut command = project.command(&format!("{command} --html out.html"));
        command.env("TMPDIR", project.path(""));
        let started = project.path("**/started").display().to_string();
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        project.wait_until(|| glob::glob(&started).unwrap().any(|found| found.is_ok()));
        assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_has(&project.read("out.html"), "The run was interrupted");
    }
}

#[test]
fn a_score_page_says_how_many_relations_it_leaves_out() {
    let relations: String = (0..101).map(|at| format!("r{at} = 'f(n) > n - {at}'\n")).collect();
    let project =
        Project::python("def f(n): return n + 1", &format!("params = {NUMBER:?}\n[relations]\n{relations}"));
    assert_has(&reports(&project, "score --groups 2").1, "the 100 relations with the most kills, of 101");
}

#[test]
fn a_report_has_the_lets_the_specs_path_and_a_late_failing_call() {
    let text = "[functions.f]\npython = 'code.py:f'\nparams = ['n: int(0, 99)']\n[relations]\nfine = 'f(n) >= -1'\n\
        late = { holds = 'all(f(i) == i for i in range(last))', let = [\"last = (40  # at least\\n+ n)\"], vars = ['n: int(0, 1)'] }";
    let project = Project::new(&[
        ("deep/a.mumt.toml", text),
        ("deep/code.py", "def f(n): return -1 if n == 25 else n"),
    ]);
    let (shown, page) = reports(&project, "check --no-explain --groups 5");
    assert_has(&shown, "f(25) = -1");
    assert_has(&shown, "let          last = (40 + n)");
    ["f(25) <b>= -1", "last = (40 + n)", "deep/a.mumt.toml:5"]
        .iter()
        .for_each(|part| assert_has(&page, part));
}

#[test]
fn a_time_axis_has_dates() {
    let params = ["day: date('2024-01-01', '2024-12-31')"];
    let project = Project::python("def f(day): return day.month < 7", &spec(&params, "f(day)"));
    assert_has(&reports(&project, "check --no-explain").1, ">2024-07</text>");
}

#[test]
fn columns_line_up_after_long_and_wide_names() {
    let names = ["a".into(), "関係".into(), "b".repeat(30), "c".repeat(60)];
    let relations: String = names.iter().map(|name| format!("'{name}' = 'f(n) == n'\n")).collect();
    let project =
        Project::python("def f(n): return n", &format!("params = {NUMBER:?}\n[relations]\n{relations}"));
    for command in ["check --groups 5", "check --list"] {
        let shown = project.run(command).stdout.replace("関係", "four");
        let columns: Vec<usize> =
            shown.lines().filter_map(|line| Some(line.split_once("f(n)")?.0.chars().count())).collect();
        assert_eq!(columns, [columns[0]; 4], "{shown}");
    }
}

#[test]
fn cases_are_not_written_as_text_under_a_workbooks_name() {
    let project = Project::example("median");
    assert_has(&project.refusal("cases -o out.XLSX"), "name a .csv file");
    assert!(!project.path("out.XLSX").exists());
}
