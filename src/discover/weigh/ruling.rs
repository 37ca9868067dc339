//! What the judge can say, and the words in which a user reads it.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    /// On to the next stage.
    GoesOn,
    /// It does not always hold, and is to be weighed as one that holds in part.
    Fails,
    Needs(Measure),
    Ends(Fate),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// A survey in which more than this share of groups fail needs no control, and no second survey.
    Surveys {
        most_failing: f64,
    },
    Boundary,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    /// In so many fresh groups.
    Holds(u64),
    Guarded,
    /// With how likely it is to be a bug, for ranking.
    Suspect(Reason, f64),
    Question(Reason),
    /// It holds in part, and may get a guard.
    Partial(Reason),
    Dropped(Reason),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    SeldomHolds,
    Vacuous,
    Implied,
    Unreached,
    TooFewGroups,
    NoResult,
    KnownCause,
    NoGuard,
    NotMeant,
    FailsTooOften,
    ControlPasses,
    OnePiece,
    Piecewise,
    Chance,
    Rounded,
    Threshold,
    SpecialValues,
    DoubtfulInputs,
    Unnamed,
    /// The words of its intent.
    Meant(String),
    Spelling,
    Contract,
    /// The share of groups in which its control fails.
    ControlFails(f64),
    UsualResult,
    WideDomain,
    Deliberate,
    Unmeant,
    LargeInput,
    DoubtfulInput,
    OthersGiveResults,
    OrdinaryInput,
    FailedLongCheck,
}

impl Display for Fate {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds(groups) => write!(out, "holds in {groups} groups"),
            Self::Guarded => write!(out, "holds under this guard"),
            Self::Suspect(reason, _) => write!(out, "suspect: {reason}"),
            Self::Question(reason) => write!(out, "question: {reason}"),
            Self::Partial(reason) => write!(out, "holds in part: {reason}"),
            Self::Dropped(reason) => write!(out, "dropped: {reason}"),
        }
    }
}

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::SeldomHolds => "it seldom holds",
            Self::Vacuous => "it holds only for inputs on which it could not fail",
            Self::Implied => "stronger relations hold",
            Self::Unreached => "an input may seem to have no effect only because some lines never ran",
            Self::TooFewGroups => "too few groups could be judged",
            Self::NoResult => "a call gave no result",
            Self::KnownCause => "a suspect has the same cause",
            Self::NoGuard => "no short condition says where it holds",
            Self::NotMeant => "nothing says that it was meant, or another relation explains it",
            Self::FailsTooOften => "it fails too often to have been meant",
            Self::ControlPasses => "an arbitrary change passes about as often",
            Self::OnePiece => "it holds in one branch of the function, which need not be true of the others",
            Self::Piecewise => "another rule takes over where it fails",
            Self::Chance => "among the many formulas that are tried, some hold this often by chance",
            Self::Rounded => "it fails only by the rounding of whole results",
            Self::Threshold => "it ends at a threshold, which may be meant",
            Self::SpecialValues => "it fails only at special values",
            Self::DoubtfulInputs => "it fails only on inputs that may not be valid",
            Self::Unnamed => "nothing in the function's name suggests this law",
            Self::Meant(reason) => reason,
            Self::Spelling => {
                "for many inputs, a negative number prints as the positive one with a minus before it"
            }
            Self::Contract => "this is what the operation is for",
            Self::ControlFails(share) => {
                return write!(
                    out,
                    "an arbitrary change of the same size fails in {:.0}% of groups",
                    100.0 * share
                );
            }
            Self::UsualResult => "`None` is one of its usual results",
            Self::WideDomain => "so many inputs give no result that the domains are probably too wide",
            Self::Deliberate => "the code raises this itself; list it in `rejects` if the input is not valid",
            Self::Unmeant => "the code does not raise this itself, so it may be a bug",
            Self::LargeInput => "the input may be too large",
            Self::DoubtfulInput => "the input may not be valid",
            Self::OthersGiveResults => "other inputs from the same domains give a result",
            Self::OrdinaryInput => "the input is like those that give a result",
            Self::FailedLongCheck => {
                "it held while it was explored, and failed in the longer check before writing"
            }
        })
    }
}
