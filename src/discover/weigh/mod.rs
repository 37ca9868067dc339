//! The judge. Every verdict on a candidate is made here, from evidence that can be stored. Nothing here calls the
//! code or reads a clock.

mod evidence;
mod partial;
pub mod policy;
pub mod prior;
mod ruling;
#[cfg(test)]
mod tests;

pub use evidence::*;
pub use ruling::{Fate, Measure, Reason, Ruling};

use super::candidate::Nature;
use super::oddity::Oddity;
use policy::*;

pub fn weigh(evidence: &Evidence) -> Ruling {
    match evidence {
        Evidence::Screening(screening) => screened(screening),
        Evidence::Standing(standing) => before_trial(standing),
        Evidence::Trial(trial) => tried(trial),
        Evidence::Partial(partial) => partial::weigh(partial),
        Evidence::OddCalls(calls) => Ruling::Ends(odd(calls)),
        Evidence::Guard(guard) => guarded(guard),
    }
}

fn dropped(reason: Reason) -> Ruling {
    Ruling::Ends(Fate::Dropped(reason))
}

fn screened(screening: &Screening) -> Ruling {
    let Screening { nature, least, passes, judged, .. } = *screening;
    let (share, least) = (
        passes as f64 / judged.max(1) as f64,
        least.map_or(LEAST_SHARE_OF_LAW, |own| own.min(LEAST_SHARE_OF_LAW)),
    );
    let is_promising = match nature {
        Nature::Contract => passes >= LEAST_PASSES || passes < judged,
        _ if screening.is_glance => passes > 0 && share >= least / 2.0,
        _ => passes >= LEAST_PASSES && share >= least,
    };
    match screening.telling_passes {
        _ if !is_promising => dropped(Reason::SeldomHolds),
        Some(telling) if telling < (screening.groups / GROUPS_PER_TELLING_PASS).max(1) => {
            dropped(Reason::Vacuous)
        }
        _ => Ruling::GoesOn,
    }
}

fn before_trial(standing: &Standing) -> Ruling {
    let is_crowded_out = standing.stronger >= MOST_SHOWN && !standing.has_intent;
    let least = if standing.affordable > MANY_CALLS { NEARLY_ALWAYS } else { ALWAYS };
    match standing {
        Standing { ignores_input: true, has_unreached_lines: true, .. } => dropped(Reason::Unreached),
        Standing { keeps_all: false, .. } if standing.is_implied || is_crowded_out => {
            dropped(Reason::Implied)
        }
        _ if standing.share < least => Ruling::Fails,
        _ => Ruling::GoesOn,
    }
}

fn tried(trial: &Trial) -> Ruling {
    match trial.failure {
        Some(Failure::Violation) => Ruling::Fails,
        Some(Failure::Call) if trial.errors > trial.passes => Ruling::Fails,
        // A relation that rounding mostly explains holds by accident.
        _ if trial.passes < LEAST_PASSES as u64 || trial.rounded > 3 * trial.groups => {
            dropped(Reason::TooFewGroups)
        }
        _ => Ruling::Ends(Fate::Holds(trial.passes)),
    }
}

fn odd(calls: &OddCalls) -> Fate {
    let is_frequent = calls.share >= FEW_ODD_CALLS;
    match calls.oddity {
        Oddity::Nothing if is_frequent || !calls.gives_numbers => Fate::Dropped(Reason::UsualResult),
        Oddity::Crash if is_frequent && !calls.are_all_time_outs => Fate::Question(Reason::Unmeant),
        _ if is_frequent => Fate::Dropped(Reason::WideDomain),
        Oddity::Refusal => Fate::Question(Reason::Deliberate),
        _ if !calls.inputs.are_guessed() => Fate::Suspect(Reason::OthersGiveResults, 1.0),
        Oddity::Crash if calls.is_fatal => Fate::Question(Reason::LargeInput),
        // A guessed domain is the likelier cause of what happens often.
        _ if !calls.is_ordinary || calls.oddity == Oddity::Nothing || calls.share > FEW_ODD_CALLS / 4.0 => {
            Fate::Question(Reason::DoubtfulInput)
        }
        _ => Fate::Suspect(Reason::OrdinaryInput, 0.5),
    }
}

fn guarded(guard: &GuardFit) -> Ruling {
    let is_useful = guard.is_region
        && guard.recall >= LEAST_GUARD_RECALL
        && guard.covered as f64
            >= (LEAST_GUARD_COVERAGE * guard.groups as f64).max(LEAST_GROUPS as f64 / 2.0)
        && guard.plain_coverage >= LEAST_GUARD_COVERAGE / 10.0
        // One that leaves out no ordinary input only steps round the failures that were met, and there are others.
        && guard.plain_coverage < 1.0;
    match is_useful {
        // A rule that is only ever approached, as in a limit, has no edge for a guard to stand on.
        true if guard.near_misses <= MOST_NEAR_MISSES => Ruling::GoesOn,
        _ => Ruling::Ends(Fate::Partial(Reason::NoGuard)),
    }
}
