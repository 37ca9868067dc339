//! `--html`, and the designer.

mod designer;

use crate::support::{Project, assert_has, spec};

fn page(project: &Project, command: &str) -> String {
    assert!(project.run(&format!("{command} --seed 1 --html out.html")).code < 2);
    let page = project.read("out.html");
    assert!(
        !page.contains("<script") && !page.contains("://") && page.len() < 2_000_000,
        "{} bytes",
        page.len()
    );
    page
}

#[test]
fn a_finding_comes_first_with_its_group_condition_source_and_command() {
    let project = Project::example("triangle");
    project.replace("triangle.py", "a * a / 4", "a * a / 2");
    let page = page(&project, "check");
    let places = [
        "Findings",
        "Smallest group",
        "Fails when",
        "a * a / 2",
        "class=\"fail\"",
        "mumt check triangle.mumt.toml --only",
        "Relations that hold",
    ]
    .map(|part| page.find(part).unwrap_or_else(|| panic!("no {part}")));
    assert!(places.is_sorted(), "{places:?}");
}

#[test]
fn the_plot_is_over_the_inputs_that_matter() {
    let params = ["a: float(0, 9)", "b: float(0, 9)", "c: float(0, 9)", "d: float(0, 9)"];
    let project =
        Project::python("def f(a, b, c, d): return b > 5 and d < 3", &spec(&params, "not f(a, b, c, d)"));
    assert_has(&page(&project, "check"), "failing groups, by b d\"");
}

#[test]
fn a_page_stays_small_after_a_million_groups_and_many_large_failures() {
    let mut rest =
        spec(&["n: int(0, 1000000)"], "f(n) == f(n + 1)") + "[functions.g]\npython = 'code.py:g'\n";
    rest.extend(
        (0..100)
            .map(|at| format!("[relations.bad{at}]\nholds = 'g(n) == g(n + 1)'\nvars = ['n: int(0, 5)']\n")),
    );
    let project = Project::python("def f(n): return 1\ndef g(n): return ['<' * 300 + str(n)] * 60", &rest);
    assert_has(&page(&project, "check --groups 1000000 --no-explain"), "1,000,000");
}

#[test]
fn the_other_commands_have_pages() {
    let project = Project::example("median");
    assert_has(&page(&project, "discover median.py:without_first_path"), "Suspects");
    assert_has(&page(&project, "expr sqrt(x+1)-sqrt(x) --at x=1e15"), "✗ cancellation");
    assert_has(&page(&project, "expr ((1+x)-1)*2 --at x=1e-15"), "1 digit right");
    let scored = page(&Project::example("triangle"), "score --only swap_ab,double --groups 20");
    ["Missed mutants", "def area(", "Score by groups: ", "Kill matrix"]
        .iter()
        .for_each(|part| assert_has(&scored, part));
}
