//! The triangle and the median, with the faults that the papers seed.

use crate::support::Project;

pub const TRIANGLE_FAULTS: [(&str, &str); 4] = [
    ("match += 2\n    if b == c:\n        match += 3", "match += 3\n    if b == c:\n        match += 2"),
    ("(a + b + c) / 2", "(a + b + c) * 2"),
    ("** 2) / 2", "** 2) * 2"),
    ("a * a / 4", "a * a / 2"),
];

#[test]
fn the_correct_triangle_raises_no_alarm_in_100_000_groups() {
    let relations = Project::example("triangle").expect_all_hold("--groups 100000");
    assert_eq!(relations.len(), 7);
    assert!(relations.iter().all(|it| it["groups"] == 100_000));
    assert!(
        relations.iter().any(|it| it["rounding"].as_u64() > Some(0)),
        "no needle-thin triangle was drawn"
    );
}

#[test]
fn needle_thin_triangles_raise_no_alarm() {
    let project = Project::example("triangle");
    project.replace(
        "triangle.mumt.toml",
        "c: float(0.1, 100)",
        "c: float((a + b) * (1 - 1e-13), a + b) if a > 1 else float(0.1, 100)",
    );
    project.expect_all_hold("--groups 3000");
}

#[test]
fn each_triangle_fault_is_caught_on_twenty_seeds() {
    for (number, (old, new)) in TRIANGLE_FAULTS.iter().enumerate() {
        let project = Project::example("triangle");
        project.replace("triangle.py", old, new);
        for seed in 1..=20 {
            let relations = project.check(&format!("--seed {seed} --groups 1000 --only swap_ab,diagonal_a"));
            let violated: Vec<_> = relations.iter().filter(|it| it["status"] == "violated").collect();
            assert!(!violated.is_empty(), "fault {number}, seed {seed}");
            let sides =
                violated.iter().flat_map(|it| it["counterexample"]["vars"].as_object().unwrap().values());
            assert!(
                sides.into_iter().all(|side| [1.0, 2.0, 3.0].contains(&side.as_f64().unwrap())) || number < 2,
                "{violated:#?}"
            );
        }
    }
}

#[test]
fn each_missing_path_of_the_median_is_caught_on_twenty_seeds() {
    for (version, status) in
        [("without_first_path", "violated"), ("without_second_path", "violated"), ("median", "holds")]
    {
        let project = Project::example("median");
        project.replace("median.mumt.toml", "median.py:without_first_path", &format!("median.py:{version}"));
        for seed in 1..=20 {
            project.expect(status, &format!("--seed {seed} --groups 1000 --only rotate"));
        }
    }
}
