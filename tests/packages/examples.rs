//! The examples that have a fault: mumt finds it, and nothing else.

use serde_json::{Value as Json, json};

use crate::install::{npm, pip};
use crate::support::Project;
use crate::verdicts::SCIENCE;

/// The relation that fails. All others must hold.
#[track_caller]
fn only_failure(project: &Project, name: &str, groups: u32) -> Json {
    let (failed, held): (Vec<Json>, _) =
        project.check(&format!("--groups {groups}")).into_iter().partition(|it| it["status"] != "holds");
    let [failure] = failed.try_into().unwrap();
    assert!(failure["name"] == name && failure["status"] == "violated" && !held.is_empty(), "{failure:#}");
    failure
}

#[test]
fn the_pandas_pipeline_loses_orders_with_no_region() {
    let project = Project::example("pandas").with("PYTHONPATH", pip(SCIENCE));
    assert!(SCIENCE.contains(project.read("requirements.txt").trim()));
    let failure = only_failure(&project, "regions_do_not_change_the_total", 50);
    assert!(failure["counterexample"]["vars"]["orders"][0]["region"].is_null());
    project.replace("sales.py", "groupby(\"region\")", "groupby(\"region\", dropna=False)");
    project.expect_all_hold("--groups 50 --only regions_do_not_change_the_total");
}

#[test]
fn the_typescript_project_rounds_refunds_the_wrong_way() {
    let project = Project::copy_of("examples/typescript").with("NODE_PATH", npm(crate::verdicts::TYPESCRIPT));
    only_failure(&project, "a_refund_mirrors_its_charge", 1000);
    project.replace("src/money.ts", "Math.round(", "Math.trunc(");
    project.expect_all_hold("--groups 1000");
}

#[test]
fn the_formatter_changes_the_meaning_of_one_file() {
    let failure = only_failure(&Project::copy_of("examples/formatter"), "the_meaning_stays", 100);
    assert_eq!(failure["counterexample"]["origins"], json!({"text": "corpus/package.ini"}));
}

#[test]
fn a_typo_misleads_the_text_model() {
    let project = Project::example("sentences");
    let packages = pip(&project.read("requirements.txt").trim().replace('\n', " "));
    let models = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
    let mut download = std::process::Command::new("python3");
    download.arg(project.path("topics.py")).env("PYTHONPATH", &packages).env("HF_HOME", &models);
    assert!(download.status().unwrap().success());
    let failure = only_failure(&project.with("PYTHONPATH", packages).with("HF_HOME", models), "typo", 200);
    assert!((0.7..0.97).contains(&failure["pass_rate"]["observed"].as_f64().unwrap()), "{failure:#}");
}
