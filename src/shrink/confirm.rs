//! Runs a failure again in a fresh worker, to tell a bug from chance.

use std::time::Duration;

use crate::engine::{Finding, Flaw, Status};
use crate::groups::{CallRecord, Calls, Group, Plan};
use crate::lang::{FunctionId, Step, Value};
use crate::target::{Halt, Import, Lab, Stopwatch};

/// A coin toss repeats once by chance, so a quick group is run this often.
const CONFIRMATIONS: usize = 8;

/// A failure, and its second run if that went differently.
pub struct Confirmed {
    pub finding: Finding,
    pub other_run: Option<Group>,
    /// A function whose object was built again for a later call, and is not the same each time.
    pub unsteady_maker: Option<FunctionId>,
    /// Time ran out while it was being shrunk, or before it ran again.
    pub is_cut_short: bool,
}

impl Confirmed {
    /// A failure that is not expected to repeat.
    pub fn as_seen(finding: Finding) -> Self {
        Self { finding, other_run: None, unsteady_maker: None, is_cut_short: false }
    }

    pub fn status(&self) -> Status {
        if self.other_run.is_some() { Status::Flaky } else { self.finding.flaw.status() }
    }
}

/// Runs a failing group again in a fresh worker.
pub fn confirm(plan: &Plan<'_>, lab: &mut Lab, finding: Finding) -> Result<Confirmed, Halt> {
    if finding.flaw.is_effect() {
        return Ok(Confirmed::as_seen(finding));
    }
    if finding.flaw == Flaw::Flaky {
        return repeat(plan, lab, finding);
    }
    lab.restart();
    lab.choose_import(Import::Second);
    let confirmed = repeat(plan, lab, finding);
    lab.choose_import(Import::First);
    confirmed
}

fn repeat(plan: &Plan<'_>, lab: &mut Lab, mut finding: Finding) -> Result<Confirmed, Halt> {
    let (mut spent, mut unsteady_maker) = (Duration::ZERO, None);
    for run in 0..CONFIRMATIONS {
        let mut again = [Group::new(finding.group.vars.clone())];
        let (evaluations, time) = Stopwatch::measure(|| plan.evaluate(lab, &mut again));
        match evaluations {
            Err(Halt::Cancelled) => {
                return Ok(Confirmed { is_cut_short: run == 0, ..Confirmed::as_seen(finding) });
            }
            evaluations => evaluations?,
        };
        let [mut again] = again;
        if !plan.fail_alike(&mut finding.group, &mut again) {
            return Ok(Confirmed { other_run: Some(again), ..Confirmed::as_seen(finding) });
        }
        unsteady_maker = unsteady_maker.or_else(|| maker_that_differs(&finding.group.calls, &again.calls));
        // The first run includes the worker's start.
        spent += if run == 0 { time / 20 } else { time };
        if spent > Duration::from_millis(100) || finding.flaw.fatal_kind().is_some() {
            break;
        }
    }
    Ok(Confirmed { unsteady_maker, ..Confirmed::as_seen(finding) })
}

fn maker_that_differs(first: &Calls, again: &Calls) -> Option<FunctionId> {
    let built = Value::recipes(
        first.records.iter().filter(|record| record.is_telling()).flat_map(|record| &record.args),
    );
    let is_built_again = |made: &CallRecord| {
        built.iter().any(|recipe| {
            recipe.step == Step::Call && recipe.home == Some(made.function) && recipe.args == made.args
        })
    };
    let differs = |made: &&CallRecord| {
        again.find(made.function, &made.args).is_some_and(|at| again.records[at].value() != made.value())
    };
    first.records.iter().filter(differs).find(|made| is_built_again(made)).map(|made| made.function)
}
