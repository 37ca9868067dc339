//! Every threshold on which a verdict rests. How many calls a stage makes is that stage's own matter.

use crate::discover::candidate::Nature;
use crate::discover::rule::Tier;

pub const MOST_SHOWN: usize = 12;
pub const MOST_SUSPECTS: usize = 2;
pub const MOST_QUESTIONS: usize = 2;

/// Fewer passing groups than this may be chance.
pub const LEAST_PASSES: usize = 3;
/// With fewer groups that say anything, a share means little.
pub const LEAST_GROUPS: usize = 16;
/// A law that nothing suggests must hold this often in screening.
pub const LEAST_SHARE_OF_LAW: f64 = 0.4;
pub const GROUPS_PER_TELLING_PASS: usize = 33;

/// Past this share of groups, a relation that fails in the rest is worth a question.
pub const NEARLY_ALWAYS: f64 = 0.9;
/// Where fewer than `MANY_CALLS` are affordable, only what held this often in screening gets a trial.
pub const ALWAYS: f64 = 0.99;
pub const MANY_CALLS: usize = 5000;
/// A failure this rare is a slip wherever it lies.
pub const RARE: f64 = 0.02;
/// The precision and recall of a condition that draws the line between failing and holding exactly.
pub const SHARP: f64 = 0.97;
/// In a scan, a symmetry that nothing suggests may fail this often, and its control must fail this often.
pub const IN_A_SCAN: (f64, f64) = (0.05, 0.5);
/// No operator scales by more than 5, so rounding a whole result moves the other side by less.
pub const MOST_ROUNDED: i64 = 4;
/// Past this share, inputs without an answer are a domain that is too wide, not a slip in the code.
pub const FEW_ODD_CALLS: f64 = 0.4;

/// A guard must cover this share of the groups that pass, and this share of all.
pub const LEAST_GUARD_RECALL: f64 = 0.5;
pub const LEAST_GUARD_COVERAGE: f64 = 0.05;
/// The share of failures that may be within rounding of a pass.
pub const MOST_NEAR_MISSES: f64 = 0.04;

/// The share of groups in which the author's reason must be borne out: for a protocol that a class defines, and for a
/// catalog's relation, which hardly ever holds by chance.
pub const LEAST_FOR_PROTOCOL: f64 = 0.8;
/// After a sequence of calls, each of which may have met the fault.
pub const LEAST_AFTER_CALLS: f64 = 0.5;
pub const LEAST_FOR_NAMESAKE: f64 = 0.3;

/// How often a fitted rule must hold to be a candidate. What is less than an equality gets no guard.
pub fn least_share(tier: Tier) -> f64 {
    if tier <= Tier::Order { 0.07 } else { NEARLY_ALWAYS }
}

/// The most groups that may fail where nothing says that a relation was meant, and how many times as many its control must.
pub fn allowance(nature: Nature) -> Option<(f64, f64)> {
    match nature {
        Nature::Structural => Some((0.55, 2.0)),
        Nature::Spelling => Some((0.92, 1.0)),
        Nature::Contract => Some((1.0, 0.0)),
        Nature::Arithmetic => Some((0.6, 1.6)),
        Nature::Tendency => None,
    }
}
