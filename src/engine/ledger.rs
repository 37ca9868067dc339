//! Counts verdicts in the order of their attempts, whichever thread finished first, and decides when to stop.

use std::collections::BTreeMap;

use super::shard::Shard;
use super::verdict::{Finding, Verdict};
use crate::groups::{Allowance, Reason};
use crate::lang::Value;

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
    /// What the first call that was refused was told.
    pub refusal: Option<String>,
    /// What the first comparison that could not be judged had left unread.
    pub unread: Option<String>,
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
    /// Other passing groups that compared only `None` or what is empty.
    pub empty: u64,
    pub rounding: u64,
    /// Those of `rounding` whose bounds were too wide to judge them.
    pub unresolved: u64,
    pub errors: u64,
    /// Only a relation with a `min_pass_rate` goes on after one.
    pub violations: u64,
    pub inputs: Vec<Vec<Value>>,
    pub discards: BTreeMap<Reason, u64>,
    /// A violation, or else the first error.
    pub finding: Option<Finding>,
    /// The first error, once a violation has taken its place.
    pub error: Option<Finding>,
    pub ending: Option<Ending>,
    /// Attempts discarded by `rejects`, and what the first was told.
    pub refused: u64,
    pub refusal: Option<String>,
    /// What the first of the attempts discarded for [`Reason::Unread`] could not read.
    pub unread: Option<String>,
    /// Attempts that made calls and still judged nothing.
    pub wasted: u64,
    /// In a shard: attempts left to the others, and the ranks of those wasted and of the finding.
    pub elsewhere: u64,
    pub wasted_at: Vec<u64>,
    /// Of a relation with a `min_pass_rate`.
    pub passed_at: Vec<u64>,
    pub violated_at: Vec<u64>,
    pub failed_at: Option<u64>,
    pub error_at: Option<u64>,
}

impl Tally {
    /// The groups in which a comparison met state that it could not read.
    pub fn unjudged(&self) -> u64 {
        self.discards.get(&Reason::Unread).copied().unwrap_or(0)
    }

    /// Whether over 95% of the groups that made calls were refused.
    pub fn is_mostly_refused(&self) -> bool {
        self.refused > 19 * self.groups
    }
}

pub struct Ledger {
    pub tally: Tally,
    /// The groups to judge; in a shard, its part of those of the `whole` run.
    pub goal: u64,
    pub whole: u64,
    pub shard: Option<Shard>,
    /// Whether a function has `rejects`, so that other shards may waste attempts even if this one does not.
    pub expects_waste: bool,
    pub allowance: Allowance,
    pub is_noisy: bool,
    /// Refused calls are a load on someone else, so the search gives up on them sooner.
    pub calls_a_service: bool,
    /// Pieces that arrived before an earlier one, by first attempt.
    pub early: BTreeMap<u64, Piece>,
}

impl Ledger {
    pub fn add(&mut self, first_attempt: u64, piece: Piece) {
        self.early.insert(first_attempt, piece);
        while self.tally.ending.is_none()
            && let Some(piece) = self.early.remove(&self.tally.attempts)
        {
            self.tally.refusal = self.tally.refusal.take().or(piece.refusal);
            self.tally.unread = self.tally.unread.take().or(piece.unread);
            for input in piece.inputs {
                if self.tally.inputs.len() < FEW_INPUTS && !self.tally.inputs.contains(&input) {
                    self.tally.inputs.push(input);
                }
            }
            let (mut costly, mut findings) =
                (piece.costly.into_iter().peekable(), piece.findings.into_iter().peekable());
            for (at, verdict) in piece.verdicts.iter().enumerate() {
                let finding = findings.next_if(|(place, _)| *place == at).map(|(_, finding)| finding);
                let is_wasted =
                    costly.next_if_eq(&at).is_some() || *verdict == Verdict::Rounding { informative: false };
                if let Some(shard) = self.shard {
                    self.place(shard, verdict, is_wasted, finding.as_ref());
                }
                self.tally.wasted += u64::from(is_wasted);
                self.count(verdict, finding);
                if self.tally.ending.is_some() {
                    return;
                }
            }
        }
    }

    /// Notes the rank of a shard's attempt that is about to be counted.
    fn place(&mut self, shard: Shard, verdict: &Verdict, is_wasted: bool, finding: Option<&Finding>) {
        let tally = &mut self.tally;
        let rank = shard.rank(tally.groups + tally.wasted);
        tally.wasted_at.extend(is_wasted.then_some(rank));
        match verdict {
            _ if !self.is_noisy => {}
            Verdict::Pass { trivial: false, .. } | Verdict::Rounding { informative: true } => {
                tally.passed_at.push(rank)
            }
            Verdict::Fail(flaw) if !flaw.is_error() => tally.violated_at.push(rank),
            _ => {}
        }
        if finding.is_some_and(|new| {
            tally.finding.as_ref().is_none_or(|old| old.flaw.is_error() && !new.flaw.is_error())
        }) {
            tally.error_at = tally.failed_at.replace(rank);
        }
        self.goal = shard.goal(self.whole, tally.wasted_at.len() as u64 + u64::from(self.expects_waste));
    }

    #[inline]
    fn count(&mut self, verdict: &Verdict, finding: Option<Finding>) {
        let tally = &mut self.tally;
        if *verdict == Verdict::Discard(Reason::Exhausted) {
            tally.ending = Some(Ending::Complete);
            return;
        }
        tally.attempts += 1;
        match verdict {
            Verdict::Pass { trivial, empty } => {
                tally.empty += u64::from(*empty && !trivial);
                tally.groups += 1;
                tally.trivial += u64::from(*trivial);
            }
            Verdict::Rounding { informative } => {
                tally.rounding += 1;
                tally.groups += u64::from(*informative);
                tally.unresolved += u64::from(!informative);
            }
            Verdict::Discard(reason) => {
                *tally.discards.entry(*reason).or_default() += 1;
                tally.refused += u64::from(matches!(reason, Reason::Rejected(_)));
            }
            Verdict::Elsewhere => tally.elsewhere += 1,
            Verdict::Fail(flaw) if flaw.is_error() => {
                tally.groups += 1;
                tally.errors += 1;
                flaw.fatal_kind().into_iter().for_each(|kind| self.allowance.charge(kind));
                let first = if tally.violations > 0 { &mut tally.error } else { &mut tally.finding };
                // An effect ends the search, so it is what there is to say.
                *first = if flaw.is_effect() { finding.or(first.take()) } else { first.take().or(finding) };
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
                tally.error = std::mem::replace(&mut tally.finding, finding);
                tally.ending = Some(Ending::Complete);
                return;
            }
        }
        if tally.groups + tally.unjudged() >= self.goal {
            tally.ending = Some(Ending::Complete);
        } else if self.allowance.is_spent() {
            tally.ending = Some(Ending::TooManyDeaths);
        } else if tally.attempts > 50_000 + 2000 * (tally.groups + tally.elsewhere)
            || tally.wasted > 1000 + 200 * tally.groups
            || (self.calls_a_service && tally.refused > 200 && tally.is_mostly_refused())
        {
            tally.ending = Some(Ending::Starved);
        }
    }
}
