//! A mutant, and how it is switched on and off.

use std::ops::Range;
use std::sync::Arc;

use super::reach::Reach;
use super::result::Mutant;
use crate::lang::FunctionId;
use crate::languages::{Swap, Variant};
use crate::source::{Mutation, Source};
use crate::target::{Distortion, Halt, Lab};

pub enum Change {
    /// Applied to the text when its turn comes. Where it can, only this routine's code is swapped.
    Edit(Arc<Source>, Mutation, Option<Arc<Swappable>>),
    /// Compiled in with the others, or a hand-made version.
    Variant(Variant),
    Output(Distortion),
}

/// A routine's bytes, from the start of its first line; and its swap, as yet with no text.
pub struct Swappable(pub Range<usize>, pub Swap);

pub struct Seeded {
    pub mutant: Mutant,
    pub change: Change,
    /// `None` where it is not known.
    pub reach: Option<Arc<Reach>>,
    /// Its file could not be traced, so it may be code that nothing runs.
    pub is_untraced: bool,
    pub shortcuts: Shortcuts,
}

/// Those that are known to be sound for a mutant.
#[derive(Clone, Copy, Default)]
pub struct Shortcuts {
    /// Only the groups that run its statement can be affected.
    pub trusts_reach: bool,
    /// It may follow another mutant in one process.
    pub shares_process: bool,
}

/// Swaps need the code as it was imported, so they have a lab of their own.
pub struct Labs {
    pub swapping: Lab,
    pub loading: Lab,
}

/// How a mutant gets into a process.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Swap,
    Load,
}

impl Labs {
    pub fn of(&mut self, way: Way) -> &mut Lab {
        match way {
            Way::Swap => &mut self.swapping,
            Way::Load => &mut self.loading,
        }
    }

    pub fn restart(&mut self) {
        self.swapping.restart();
        self.loading.restart();
    }

    /// How many processes they have started so far.
    pub fn starts(&self) -> usize {
        self.swapping.starts() + self.loading.starts()
    }
}

impl Change {
    /// It is loaded if it cannot be swapped in.
    pub fn switch_on(&self, labs: &mut Labs, preferred: Way, functions: &[FunctionId]) -> Result<Way, Halt> {
        if let (Self::Edit(source, mutation, Some(routine)), Way::Swap) = (self, preferred) {
            let swap = Swap { text: mutation.applied(source, routine.0.clone()), ..routine.1.clone() };
            if labs.swapping.swap(Some(&swap), functions)? {
                return Ok(Way::Swap);
            }
        }
        let lab = &mut labs.loading;
        lab.distortion = if let Self::Output(distortion) = self { Some(distortion.clone()) } else { None };
        lab.vary(match self {
            Self::Edit(source, mutation, _) => {
                Some(source.variant(mutation.applied(source, 0..source.text.len())))
            }
            Self::Variant(variant) => Some(variant.clone()),
            Self::Output(_) => None,
        });
        Ok(Way::Load)
    }

    /// Puts the unchanged code into the process that ran the mutant.
    pub fn switch_off(&self, labs: &mut Labs, way: Way, functions: &[FunctionId]) -> Result<(), Halt> {
        match (way, self) {
            (Way::Swap, _) => drop(labs.swapping.swap(None, functions)?),
            (_, Self::Edit(source, ..)) => labs.loading.vary(Some(source.variant(source.text.as_str()))),
            (_, Self::Variant(variant)) => labs.loading.vary(Some(Variant { switch: 0, ..variant.clone() })),
            (_, Self::Output(_)) => labs.loading.distortion = None,
        }
        Ok(())
    }
}
