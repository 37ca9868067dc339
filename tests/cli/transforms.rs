//! Small changes to text and to pictures, and pictures in reports.

use crate::support::{Project, assert_has, spec};

fn all_hold(param: &str, claims: &[&str]) {
    let relation = |(at, holds)| format!("r{at} = {{ holds = {holds:?}, vars = ['k: int(0, 999)'] }}\n");
    let relations: String = claims.iter().enumerate().map(relation).collect();
    let project =
        Project::node("exports.f = (x) => x;", &format!("params = [{param:?}]\n[relations]\n{relations}"));
    assert_eq!(project.expect_all_hold("--groups 100").len(), claims.len());
}

#[test]
fn text_changes_a_little_and_a_seed_fixes_how() {
    all_hold(
        "s: regex('[a-zé]{3,6} [A-Z]{2,5}')",
        &[
            "typo(f(s), k) == typo(s, k) != s and abs(len(typo(s, k)) - len(s)) <= 1",
            "[word[0] for word in typo(f(s), k).split()] == [word[0] for word in s.split()]",
            "swap_words(f(s), k).split() == s.split()[::-1]",
            "add_whitespace(f(s), k).split() == s.split() and len(add_whitespace(s, k)) == len(s) + 1",
            "typo(f(s)[:2], k) == s[:2] and swap_words(s[:2], k) == s[:2] and typo('', k) == ''",
        ],
    );
}

#[test]
fn pixels_move_and_stay_in_range() {
    all_hold(
        "p: array(int(0, 255), [2, 3], 'uint8')",
        &[
            "f(flip(p)) == [row[::-1] for row in p] and f(flip(p, axis=0)) == p[::-1]",
            "f(brighten(p, k)) == [[min(x + k, 255) for x in row] for row in p]",
            "abs(array(f(add_noise(p, 5, k))) - array(f(p))) <= 5",
            "f(add_noise(p, 0, k)) == p.tolist()",
        ],
    );
}

#[test]
fn a_picture_is_shown_and_not_listed() {
    let rest = spec(&["p: array(int(0, 255), [8, 8, 3], 'uint8')"], "f(flip(p)) == f(p)");
    let project = Project::node("exports.f = (p) => p[0][0][0] > 0;", &rest);
    let run = project.run("check --seed 1 --no-explain --html report.html");
    assert_has(&run.stdout, "p = <picture, 8 wide and 8 high>");
    assert_has(&project.read("report.html"), "data:image/png;base64,");
}
