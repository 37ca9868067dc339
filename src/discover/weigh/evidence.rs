//! What the stages of discovery measure for the judge. It is plain data, with no value of the code's.

use serde::{Deserialize, Serialize};

use crate::discover::candidate::{Intent, Nature};
use crate::discover::oddity::Oddity;
use crate::discover::rule::Rule;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Screening(Screening),
    Standing(Standing),
    Trial(Trial),
    Partial(Partial),
    OddCalls(OddCalls),
    Guard(GuardFit),
}

/// Who says that the inputs are valid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inputs {
    Declared,
    Guessed,
    /// Among so many functions, some will have a near miss by chance.
    GuessedInScan,
}

impl Inputs {
    pub fn are_guessed(self) -> bool {
        self != Self::Declared
    }
}

/// A few groups of a candidate that was proposed without a look at the calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screening {
    pub nature: Nature,
    /// Of its intent.
    pub least: Option<f64>,
    /// More groups will follow.
    pub is_glance: bool,
    /// The groups that were asked for, those that said anything, and those that passed.
    pub groups: usize,
    pub judged: usize,
    pub passes: usize,
    /// Those that passed for a good reason, if it has a test for that.
    pub telling_passes: Option<usize>,
}

/// A screened candidate among those that hold so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub share: f64,
    pub has_intent: bool,
    pub is_implied: bool,
    /// The relations that hold and rank above it.
    pub stronger: usize,
    pub keeps_all: bool,
    /// It says that an input has no effect.
    pub ignores_input: bool,
    pub has_unreached_lines: bool,
    pub affordable: usize,
}

/// An attempt at refutation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    pub groups: u64,
    pub passes: u64,
    pub errors: u64,
    /// Further groups, whose failure rounding explains.
    pub rounded: u64,
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    Violation,
    /// A call gave no result.
    Call,
}

/// A candidate that holds only in part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Partial {
    pub inputs: Inputs,
    pub nature: Nature,
    pub intent: Option<Intent>,
    /// If an operator made it.
    pub rule: Option<Rule>,
    /// Where it fails, another rule mostly holds.
    pub is_piecewise: bool,
    /// A relation that holds leaves it no way to.
    pub is_ruled_out: bool,
    /// One of the function's suspects would break it too.
    pub has_known_cause: bool,
    pub suspects: usize,
    pub shows_all: bool,
    /// These are measured when the judge asks for them.
    pub surveys: Option<Surveys>,
    pub boundary: Option<Boundary>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Surveys {
    /// With special values, and with ordinary ones only. `None` if too few groups were judged.
    pub mixed: Option<Survey>,
    pub plain: Option<Survey>,
    pub failures: usize,
    /// Some failure has an input that is neither degenerate nor unlike the author's examples.
    pub has_ordinary_failure: bool,
    /// The most by which the sides of a failure differ, if all are whole numbers.
    pub widest_gap: Option<i64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub failing: f64,
    /// The share that fails once the follow-up is changed by as much in an arbitrary way.
    pub control: f64,
    /// It mostly holds as `0 == 0 * y`.
    pub is_flat: bool,
}

/// The line between the groups that fail and those that hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Boundary {
    Unknown,
    /// At a sign, a tie, a residue or one value; with the lesser of its condition's precision and recall.
    Accidental(f64),
    Threshold,
}

/// The calls that give no answer in one way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OddCalls {
    pub inputs: Inputs,
    pub oddity: Oddity,
    /// Of the function's first calls.
    pub share: f64,
    /// All of the function's other results are numbers.
    pub gives_numbers: bool,
    pub are_all_time_outs: bool,
    /// The one that would be shown ended its process or hung.
    pub is_fatal: bool,
    /// Its input is like the author's examples.
    pub is_ordinary: bool,
}

/// A condition under which a candidate held in a survey.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GuardFit {
    /// It picks out a region: no scattered values, not all but one point, and no step from one single value.
    pub is_region: bool,
    pub groups: usize,
    pub covered: u64,
    /// The share of the passing groups that it covers, and that of inputs with no special values.
    pub recall: f64,
    pub plain_coverage: f64,
    /// The share of an exact relation's failures that are within rounding of a pass.
    pub near_misses: f64,
}
