//! Counts verdicts in the order of their attempts, whichever thread finished first, and decides when to stop.

use std::collections::BTreeMap;

use super::group::Reason;
use super::judge::{Finding, Verdict};
use crate::lang::Value;
use crate::target::FailureKind;

/// Fewer different inputs than this are worth a note.
pub const FEW_INPUTS: usize = 8;

/// The verdicts of consecutive attempts.
#[derive(Default)]
pub struct Piece {
    pub verdicts: Vec<Verdict>,
    /// Attempts that were discarded only after a call, by position in `verdicts`.
    pub costly: Vec<usize>,
    /// The first error and the first other failure, by position in `verdicts`.
    pub findings: Vec<(usize, Finding)>,
    /// The first few different inputs that passed.
    pub inputs: Vec<Vec<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// The groups asked for were judged, or a violation was found.
    Complete,
    OutOfTime,
    Interrupted,
    /// Nearly every attempt was discarded or said nothing.
    Starved,
    /// Too many calls hung or crashed for the search to be worth its time.
    TooManyDeaths,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub attempts: u64,
    pub groups: u64,
    /// Passing groups that compared nothing.
    pub trivial: u64,
    pub rounding: u64,
    pub errors: u64,
    /// Only a relation with a `min_pass_rate` goes on after one.
    pub violations: u64,
    pub inputs: Vec<Vec<Value>>,
    pub discards: BTreeMap<Reason, u64>,
    /// A violation, or else the first error.
    pub finding: Option<Finding>,
    /// The first error, once a tolerated violation has taken its place.
    pub error: Option<Finding>,
    pub ending: Option<Ending>,
    /// Attempts that made calls and still judged nothing.
    wasted: u64,
    death_cost: f64,
}

pub struct Ledger {
    pub tally: Tally,
    pub goal: u64,
    /// What a time-out takes of the allowance for fatal calls, which is 1.
    pub hang_cost: f64,
    pub is_noisy: bool,
    /// Pieces that arrived before an earlier one, by first attempt.
    pub early: BTreeMap<u64, Piece>,
}

/// What a fatal call takes of an allowance of 1. It does not depend on the clock, so that a seed fixes the result.
pub fn death_cost(kind: FailureKind, hang_cost: f64) -> f64 {
    match kind {
        FailureKind::TimedOut => hang_cost,
        FailureKind::OutOfMemory => 0.34,
        _ => 0.025,
    }
}

impl Ledger {
    pub fn add(&mut self, first_attempt: u64, piece: Piece) {
        self.early.insert(first_attempt, piece);
        while self.tally.ending.is_none()
            && let Some(piece) = self.early.remove(&self.tally.attempts)
        {
            for input in piece.inputs {
                if self.tally.inputs.len() < FEW_INPUTS && !self.tally.inputs.contains(&input) {
                    self.tally.inputs.push(input);
                }
            }
            let (mut costly, mut findings) =
                (piece.costly.into_iter().peekable(), piece.findings.into_iter().peekable());
            for (at, verdict) in piece.verdicts.iter().enumerate() {
                self.tally.wasted += u64::from(costly.next_if_eq(&at).is_some());
                self.count(verdict, findings.next_if(|(place, _)| *place == at).map(|(_, finding)| finding));
                if self.tally.ending.is_some() {
                    return;
                }
            }
        }
    }

    #[inline]
    fn count(&mut self, verdict: &Verdict, finding: Option<Finding>) {
        let tally = &mut self.tally;
        tally.attempts += 1;
        match verdict {
            Verdict::Pass { trivial } => {
                tally.groups += 1;
                tally.trivial += u64::from(*trivial);
            }
            Verdict::Rounding { informative } => {
                tally.rounding += 1;
                *(if *informative { &mut tally.groups } else { &mut tally.wasted }) += 1;
            }
            Verdict::Discard(reason) => *tally.discards.entry(*reason).or_default() += 1,
            Verdict::Fail(flaw) if flaw.is_error() => {
                tally.groups += 1;
                tally.errors += 1;
                tally.death_cost += flaw.fatal_kind().map_or(0.0, |kind| death_cost(kind, self.hang_cost));
                let first = if tally.violations > 0 { &mut tally.error } else { &mut tally.finding };
                *first = first.take().or(finding);
            }
            Verdict::Fail(_) if self.is_noisy => {
                tally.groups += 1;
                tally.violations += 1;
                if tally.violations == 1 {
                    tally.error = std::mem::replace(&mut tally.finding, finding);
                }
            }
            Verdict::Fail(_) => {
                tally.groups += 1;
                (tally.finding, tally.ending) = (finding, Some(Ending::Complete));
                return;
            }
        }
        if tally.groups >= self.goal {
            tally.ending = Some(Ending::Complete);
        } else if tally.death_cost >= 1.0 {
            tally.ending = Some(Ending::TooManyDeaths);
        } else if tally.attempts > 50_000 + 2000 * tally.groups || tally.wasted > 1000 + 200 * tally.groups {
            tally.ending = Some(Ending::Starved);
        }
    }
}
