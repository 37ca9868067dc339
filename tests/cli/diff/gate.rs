//! Exit codes, accepted differences and annotations.

use super::*;

#[test]
fn an_accepted_difference_passes_until_its_code_changes_again() {
    let project = committed(&[("fees.py", FEES)]);
    project.replace("fees.py", "return 2\n", "return 1\n");
    assert_eq!([QUICK, "--groups 200 --accept", QUICK].map(|flags| code(&project, flags)), [1, 0, 0]);
    assert_eq!(statuses(&diff(&project, QUICK)), ["fee accepted"]);
    project.replace("fees.py", "return 1\n", "return 0\n");
    assert_eq!(code(&project, QUICK), 1);
    project.write(".mumt/accepted.json", "<<<<<<< HEAD");
    assert_has(&project.refusal("diff --accept"), "accepted.json");
    assert_eq!(project.read(".mumt/accepted.json"), "<<<<<<< HEAD");
}

#[test]
fn a_function_that_is_gone_or_needs_more_is_a_finding_and_a_new_one_is_incomplete() {
    let edits = [
        ("def double(n: int):\n    return 2 * n\n", "", "double removed", 1),
        ("double(n: int)", "double(n: int, times: int)", "double incompatible", 1),
        ("double(n: int)", "double(times: int = 2, n: int = 0)", "double incompatible", 1),
        ("double(n: int)", "double(*, n: int)", "double incompatible", 1),
        ("def double", "def triple(n: int):\n    return 3 * n\n\ndef double", "triple added", 3),
    ];
    for (old, new, status, exit) in edits {
        let project = committed(&[("fees.py", FEES)]);
        project.replace("fees.py", old, new);
        assert_eq!(statuses(&diff(&project, QUICK)), [status]);
        assert_eq!(["", "--accept", ""].map(|flags| code(&project, flags)), [exit, 0, 0], "{status}");
    }
}

#[test]
fn one_harmless_edit_does_not_excuse_a_function_that_was_not_compared() {
    let source = "def area(w: int, h: int):\n    return w * h\ndef save(n: int):\n    open('out.txt', 'w')\n    return n\n";
    let project = committed(&[("code.py", source)]);
    project.replace("code.py", "w * h", "h * w");
    assert_eq!(code(&project, QUICK), 0);
    project.replace("code.py", "return n", "return n + 1");
    assert_eq!([QUICK, "--groups 200 --accept"].map(|flags| code(&project, flags)), [3, 3]);
}

#[test]
fn an_annotation_has_its_line_from_the_root_and_stays_one_command() {
    let project = committed(&[("app/text.py", "def show(n: int):\n    return '5%'\n")]);
    project.replace("app/text.py", "5%", "6%\\n::stop-commands::x");
    let output = project
        .command("diff --groups 200 --format github")
        .current_dir(project.path("app"))
        .output()
        .unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    let [annotation, "1 differs"] = Vec::from_iter(output.lines())[..] else { panic!("{output}") };
    assert!(
        annotation.starts_with("::error file=app/text.py,line=2,title=show%3A differs::"),
        "{annotation}"
    );
    assert_has(annotation, "6%25");
}

#[test]
fn callers_are_listed_under_the_change_that_they_share() {
    let project =
        committed(&[("fees.py", &format!("{FEES}\ndef bill(amount: int):\n    return 1 + fee(amount)\n"))]);
    project.replace("fees.py", "amount * _rate(amount)", "amount + _rate(amount)");
    assert_has(&project.run("diff --groups 200").stdout, "bill: through the same change as fee");
}

#[test]
fn a_public_constant_that_is_gone_is_a_finding() {
    let project =
        committed(&[("code.py", "import logging\nLIMIT = 5\n_STEP = 1\nlog = logging.getLogger()\n")]);
    project.write("code.py", "import logging\n");
    assert_eq!(statuses(&diff(&project, QUICK)), ["LIMIT removed"]);
    assert_eq!([code(&project, "--accept"), code(&project, "")], [0, 0]);
}

#[test]
fn a_file_that_only_the_old_folder_has_is_removed() {
    let project =
        Project::new(&[("old/a.py", "A = 1\n"), ("old/b.py", "def f():\n    pass\n"), ("a.py", "A = 1\n")]);
    assert_eq!(statuses(&diff(&project, "--against ./old")), ["b.py removed"]);
}

#[test]
fn far_callers_are_compared_unless_their_change_is_known_to_differ() {
    let callers = String::from_iter((1..7).map(|n| format!("def f{n}(x: int):\n    return f{}(x)\n", n - 1)));
    let project = committed(&[("code.py", &format!("def f0(x: int):\n    return x + 1\n{callers}"))]);
    project.replace("code.py", "x + 1", "1 + x");
    assert_eq!(statuses(&diff(&project, QUICK))[5..], ["f5 same", "f6 same"]);
    project.replace("code.py", "1 + x", "2 + x");
    assert_eq!(statuses(&diff(&project, QUICK))[4..], ["f4 differs", "f5 skipped", "f6 skipped"]);
}
