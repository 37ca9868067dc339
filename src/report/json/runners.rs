//! The answers to a test runner. Each is one line.

use std::time::Duration;

use serde::Serialize;

use super::shared::one_line;
use crate::check::RelationReport;
use crate::commands::check::CheckRun;
use crate::report::style::unstyled;
use crate::report::{diagnostics, terminal};
use crate::spec::SpecError;

#[derive(Serialize)]
#[serde(untagged)]
enum Served {
    /// `json` is the check's report as text, so that its numbers stay as they are.
    Checked {
        is_finding: bool,
        is_known_failure: bool,
        time_ran_out: bool,
        text: String,
        json: String,
    },
    Refused {
        is_finding: bool,
        text: String,
    },
}

/// `mumt serve`.
pub fn served(result: Result<CheckRun, SpecError>, time: Duration, notices: Vec<String>) -> String {
    one_line(&match result {
        Ok(run) => Served::Checked {
            is_finding: run.has_finding(),
            is_known_failure: run.relations().any(RelationReport::is_known_failure),
            time_ran_out: run.relations().any(|report| !report.cut_short.is_empty()),
            text: unstyled(
                &[terminal::specs(&run), vec![terminal::summary(&run, time)], notices].concat().join("\n"),
            ),
            json: super::check::check(&run),
        },
        Err(error) => Served::Refused { is_finding: true, text: unstyled(&diagnostics::render(&error)) },
    })
}

#[derive(Serialize)]
struct Hosted {
    status: &'static str,
    text: String,
    /// The arguments that fail the test, as a worker is sent them.
    row: Option<String>,
    time_ran_out: bool,
}

/// `mumt host`.
pub fn hosted(report: &RelationReport, seed: u64, row: Option<String>) -> String {
    let text = unstyled(&crate::report::hosted::test(report, seed));
    one_line(&Hosted { status: report.status.name(), text, row, time_ran_out: !report.cut_short.is_empty() })
}
