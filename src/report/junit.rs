//! JUnit XML: a suite for each spec, a test case for each relation.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::CheckRun;
use super::terminal::{Context, Replay, details};
use crate::diff::{DiffRun, Standing};
use crate::engine::Status;

pub fn check(run: &CheckRun) -> Result<String, SerializeError> {
    let mut report = Report::new("mumt");
    for spec in &run.specs {
        let path = spec.path.display().to_string();
        let mut suite = TestSuite::new(&path);
        suite.add_property(("seed", run.seed.to_string().as_str()));
        for relation in &spec.relations {
            let mut status = match relation.status {
                _ if relation.is_known_failure() => TestCaseStatus::skipped(),
                Status::Holds => TestCaseStatus::success(),
                Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
                // Skipped would be green, and an untested relation is a finding.
                _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
            };
            let lines = details(
                relation,
                &Context { spec: &spec.path, seed: run.seed, name_width: 0, replay: Replay::Command },
            )
            .join("\n");
            let lines = anstream::adapter::strip_str(&lines).to_string();
            status.set_type(relation.status.name()).set_description(&lines);
            status.set_message(format!("{}: {}", relation.status.name(), relation.holds));
            let mut case = TestCase::new(&relation.name, status);
            case.set_classname(&path).set_time(relation.time);
            // A success has no description.
            if relation.status == Status::Holds && !lines.is_empty() {
                case.set_system_out(lines);
            }
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report.to_string()
}

/// A test case for each function. One that could not be shown to be the same is skipped, and not green.
pub fn diff(run: &DiffRun) -> Result<String, SerializeError> {
    let (mut report, mut suite) = (Report::new("mumt"), TestSuite::new("mumt diff"));
    suite.add_property(("seed", run.seed.to_string().as_str()));
    for function in &run.functions {
        let mut status = match function.standing {
            Standing::Differs => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Standing::Same => TestCaseStatus::success(),
            _ => TestCaseStatus::skipped(),
        };
        let lines = super::diff::details(function).join("\n");
        status
            .set_type(function.standing.name())
            .set_description(anstream::adapter::strip_str(&lines).to_string());
        status.set_message(format!("{}: {}", function.standing.name(), function.reason));
        let mut case = TestCase::new(&function.name, status);
        if function.standing == Standing::Same {
            case.set_system_out(&function.reason);
        }
        suite.add_test_case(case);
    }
    report.add_test_suite(suite);
    report.to_string()
}
