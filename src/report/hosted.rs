//! A relation in Python, for the reader of a test runner's output. The runner shows the test and its traceback.

use super::style::{QUIET, labelled, plain};
use super::terminal::{counts, zone};
use crate::check::RelationReport;
use crate::engine::Status;

const VALUE_WIDTH: usize = 2000;

pub fn test(report: &RelationReport, seed: u64) -> String {
    let mut lines = Vec::new();
    if let Some(example) = &report.counterexample {
        let assignments =
            example.vars.iter().map(|(name, value)| format!("{name} = {}", value.abridged(VALUE_WIDTH)));
        let assignments: Vec<String> = assignments.map(plain).collect();
        let is_short = assignments.iter().map(String::len).sum::<usize>() < 100;
        lines.push(assignments.join(if is_short { ", " } else { "\n" }));
    }
    if report.status == Status::Holds {
        lines.push(labelled(QUIET, "holds", counts(report)));
    }
    let message = match report.status {
        Status::Flaky => {
            Some("the test is random, or changes state that its groups share, such as a fixture")
        }
        _ => report.message.as_deref(),
    };
    let label =
        if matches!(report.status, Status::Holds | Status::Violated) { "note" } else { report.status.name() };
    lines.extend(message.map(|message| labelled(QUIET, label, message)));
    lines.extend(report.zone.iter().map(|found| {
        found.as_ref().map_or_else(|| labelled(QUIET, "fails when", "no simple condition"), zone)
    }));
    lines.extend(report.remarks_on_time().map(|remark| labelled(QUIET, "note", remark)));
    lines.extend(report.warnings.iter().map(|warning| labelled(QUIET, "warning", warning)));
    lines.push(match report.replayed {
        true => labelled(QUIET, "replayed", "it was saved in .mumt/ by an earlier run"),
        false => labelled(QUIET, "seed", seed),
    });
    lines.join("\n")
}
