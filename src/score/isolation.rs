//! Keeps a shortcut from deciding a mutant's status: where one may have, the mutant is judged again without it.

use super::Options;
use super::judging::{MOST_TIME_OUTS, Trial, Verdict};
use super::original::Original;
use super::result::{Mutant, Status};
use super::seeded::{Labs, Seeded, Way};
use crate::target::Halt;

/// Of each relation, the groups that the unchanged code must pass after a mutant has had its process.
const PROBES: usize = 4;

/// `None` if the run was interrupted, or time ran out.
pub fn judge(
    labs: &mut Labs,
    unchanged: &Original<'_>,
    seeded: &Seeded,
    options: &Options,
) -> Option<Mutant> {
    let trial = Trial { unchanged, seeded, options, way: Way::Swap, most_time_outs: MOST_TIME_OUTS };
    if let Some(mutant) = trial.without_running() {
        return Some(mutant);
    }
    if !seeded.shortcuts.shares_process {
        labs.restart();
    }
    let mut verdict = trial.run(labs)?;
    // A swapped mutant is stopped much sooner, so it may only have been slow.
    if verdict.way == Way::Swap && verdict.has_timed_out && verdict.mutant.status != Status::Killed {
        verdict = Trial { way: Way::Load, most_time_outs: 1, ..trial }.run(labs)?;
    }
    let may_be_tainted =
        seeded.shortcuts.shares_process && !verdict.had_new_process && verdict.way != Way::Distort;
    if may_be_tainted {
        match passes_again(labs, trial, &verdict) {
            Err(Halt::Cancelled) => return None,
            Ok(true) => {}
            Ok(false) | Err(Halt::CannotLoad(_)) => {
                labs.restart();
                verdict = Trial { way: Way::Load, ..trial }.run(labs)?;
                labs.restart();
            }
        }
    }
    Some(verdict.mutant)
}

/// Whether the unchanged code holds in the mutant's process. If not, this mutant or an earlier one has left something
/// behind that cannot be put back, such as a library's setting.
fn passes_again(labs: &mut Labs, trial: Trial<'_>, verdict: &Verdict) -> Result<bool, Halt> {
    let (Trial { unchanged, seeded, .. }, way) = (trial, verdict.way);
    seeded.change.switch_off(labs.of(way), way, &unchanged.functions)?;
    let relations = unchanged.relations.iter().zip(&verdict.mutant.cells);
    for (passing, cell) in relations.filter(|(passing, cell)| !passing.is_spare || cell.first.is_some()) {
        let probes =
            cell.first.map(|at| &passing.groups[at]).into_iter().chain(passing.groups.iter().take(PROBES));
        if !passing.holds(labs.of(way), probes)? {
            return Ok(false);
        }
    }
    Ok(true)
}
