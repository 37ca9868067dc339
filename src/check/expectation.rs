//! Special values: the `expected` column of a function's seeds.

use super::result::RelationReport;
use crate::engine::{Finding, Flaw, Judge, Label, Session, Status};
use crate::explain::describe;
use crate::groups::Group;
use crate::lang::Value;
use crate::shrink::Confirmed;
use crate::spec::Seed;
use crate::target::Halt;

const MOST_NAMED: usize = 5;

fn special_seeds<'a>(judge: &Judge<'a>) -> Vec<&'a Seed> {
    let function = &judge.plan.functions[judge.plan.relation.functions[0]];
    function.seeds.rows.iter().filter(|seed| !seed.expected.is_empty()).collect()
}

/// A group for each seed that has an expected value.
pub fn special_groups(session: &mut Session<'_>, judge: &Judge<'_>) -> Result<Vec<Group>, Halt> {
    let seeds = special_seeds(judge);
    let vars = |seed: &Seed, expected: &Value| [&seed.args[..], std::slice::from_ref(expected)].concat();
    let mut groups: Vec<Group> = seeds.iter().map(|seed| Group::new(vars(seed, &seed.expected[0]))).collect();
    session.evaluate(judge, &mut groups)?;
    // A cell is read as whatever kind of value the function returns.
    for (group, seed) in groups.iter_mut().zip(&seeds) {
        let kind = |value: &Value| {
            if value.is_number() {
                "a number"
            } else if value.is_array() {
                "a list"
            } else if matches!(value, Value::Moment(moment) if moment.as_date().is_some()) {
                "a date"
            } else {
                value.type_name()
            }
        };
        let result = group.calls.records.first().and_then(|record| record.value()).map(kind);
        if let Some(reading) = seed.expected.iter().find(|reading| Some(kind(reading)) == result) {
            group.vars = vars(seed, reading);
        }
    }
    Ok(groups)
}

pub fn expect(session: &mut Session<'_>, judge: &Judge<'_>, report: &mut RelationReport) -> Result<(), Halt> {
    let (seeds, mut groups) = (special_seeds(judge), special_groups(session, judge)?);
    let labels = session.label(judge, &mut groups)?;
    let failing: Vec<usize> =
        (0..groups.len()).filter(|&at| matches!(labels[at], Label::Violation | Label::Error)).collect();
    report.groups = labels.iter().filter(|label| **label != Label::Silent).count() as u64;
    report.discarded = labels.len() as u64 - report.groups;
    let skipped = labels
        .iter()
        .position(|label| *label == Label::Silent)
        .map(|at| format!("{} was rejected, or not judged", seeds[at].origin));
    (report.status, report.message) =
        (if skipped.is_some() { Status::Untested } else { Status::Holds }, skipped);
    let Some(&first) = failing.first() else { return Ok(()) };
    let again = session.first_finding(judge, vec![groups[first].vars.clone()])?;
    let confirmed =
        Confirmed::as_seen(again.unwrap_or(Finding { flaw: Flaw::Flaky, group: groups.swap_remove(first) }));
    report.status = confirmed.status();
    let (counterexample, message) = describe(&judge.plan, confirmed);
    let mut rows: Vec<String> = failing.iter().take(MOST_NAMED).map(|&at| seeds[at].origin.clone()).collect();
    rows.extend((failing.len() > MOST_NAMED).then(|| format!("and {} more", failing.len() - MOST_NAMED)));
    (report.counterexample, report.message) =
        (Some(counterexample), Some(rows.into_iter().chain(message).collect::<Vec<_>>().join("; ")));
    Ok(())
}
