//! What a command tells its front while it runs.

use std::cell::RefCell;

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
    /// Trouble that does not stop the command.
    Warning(String),
    /// Something that was left out.
    Note(String),
    /// Something that was done, in a sentence.
    Remark(String),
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
    /// The line for a warning, a note or a remark.
    pub fn notice(self) -> Option<String> {
        match self {
            Self::Warning(text) => Some(format!("warning: {text}")),
            Self::Note(text) => Some(format!("note: {text}")),
            Self::Remark(text) => Some(text),
            _ => None,
        }
    }
}

pub trait Sink {
    fn tell(&self, event: Event<'_>);
}

impl<F: Fn(Event<'_>)> Sink for F {
    fn tell(&self, event: Event<'_>) {
        self(event);
    }
}

/// Keeps the notices, for a front that shows nothing until the end.
#[derive(Default)]
pub struct Notices(RefCell<Vec<String>>);

impl Notices {
    pub fn take(&self) -> Vec<String> {
        self.0.take()
    }
}

impl Sink for Notices {
    fn tell(&self, event: Event<'_>) {
        self.0.borrow_mut().extend(event.notice());
    }
}
