//! JUnit XML: a suite for each spec, a test case for each relation.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::style::unstyled;
use super::terminal::{Layout, details};
use crate::commands::check::CheckRun;
use crate::commands::diff::DiffRun;
use crate::diff::Standing;
use crate::engine::Status;

pub fn check(run: &CheckRun) -> Result<String, String> {
    let mut report = Report::new("mumt");
    for spec in &run.found {
        let path = spec.path.display().to_string();
        let mut suite = TestSuite::new(&path);
        suite.add_property(("seed", run.seed.to_string().as_str()));
        let layout = Layout::of(&spec.path, run.seed, std::iter::empty());
        for relation in &spec.relations {
            let mut status = match relation.status {
                _ if relation.is_known_failure() => TestCaseStatus::skipped(),
                Status::Holds => TestCaseStatus::success(),
                Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
                // Skipped would be green, and an untested relation is a finding.
                _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
            };
            let lines = unstyled(&details(relation, &layout).join("\n"));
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
    xml(&report)
}

/// A test case for each function. One that could not be shown to be the same is skipped, and not green.
pub fn diff(run: &DiffRun) -> Result<String, String> {
    let (mut report, mut suite) = (Report::new("mumt"), TestSuite::new("mumt diff"));
    suite.add_property(("seed", run.seed.to_string().as_str()));
    for function in &run.found.functions {
        let mut status = match function.standing {
            standing if standing.is_finding() => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Standing::Same | Standing::Accepted => TestCaseStatus::success(),
            _ => TestCaseStatus::skipped(),
        };
        let lines = super::diff::details(function).join("\n");
        status.set_type(function.standing.name()).set_description(unstyled(&lines));
        status.set_message(format!("{}: {}", function.standing.name(), function.reason));
        let mut case = TestCase::new(&function.name, status);
        if function.standing == Standing::Same {
            case.set_system_out(&function.reason);
        }
        suite.add_test_case(case);
    }
    for file in super::diff::uncompared(run) {
        let mut status = TestCaseStatus::skipped();
        status.set_type("uncompared").set_message(&file.reason);
        suite.add_test_case(TestCase::new(&file.path, status));
    }
    report.add_test_suite(suite);
    xml(&report)
}

fn xml(report: &Report) -> Result<String, String> {
    report.to_string().map_err(|error| format!("cannot make the JUnit report: {error}"))
}
