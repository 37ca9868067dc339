//! What a command tells its front while it runs.

use super::chosen::Chosen;
use crate::check::{RelationReport, SpecReport};
use crate::discover::Discovery;
use crate::engine::Progress;
use crate::lang::Value;
use crate::spec::Relation;
use crate::target::Outcome;

pub enum Event<'a> {
    /// Work begins that may last. `progress` counts on, towards `total`, until the step ends.
    StepBegun {
        name: &'a str,
        total: Option<u64>,
        progress: &'a Progress,
    },
    StepEnded,
    /// A line for the user: a warning, a note, or something that was done.
    Notice(String),
    /// Progress in words, for a front that cannot show a step's count as it rises.
    Log(String),
    /// The check of one of `count` specs begins.
    SpecBegun {
        chosen: &'a Chosen<'a>,
        earlier: &'a [SpecReport],
        count: usize,
    },
    /// A relation under trial has its verdict, which is yet to be explained.
    Judged(&'a RelationReport),
    Checked(&'a Chosen<'a>, &'a RelationReport),
    /// All of a spec's relations are checked, and their failures are sorted by cause.
    SpecChecked(&'a Chosen<'a>, &'a [RelationReport]),
    /// Discovery goes on from this draft, for want of a spec.
    #[cfg(feature = "cli")]
    Drafted(&'a crate::init::Draft),
    /// One of `count` specs has been explored.
    Explored {
        discovery: &'a Discovery,
        count: usize,
    },
    /// A replay begins, with these values of the relation's variables.
    Replaying(&'a Relation, &'a [Value]),
    /// A replay is about to call the function of this name.
    Calling(&'a str, &'a [Value]),
    Returned(&'a Outcome),
}

impl Event<'_> {
    pub fn notice(self) -> Option<String> {
        if let Self::Notice(text) = self { Some(text) } else { None }
    }
}
