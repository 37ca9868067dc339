//! A mutant, and how it is switched on.

use std::ops::Range;
use std::sync::Arc;

use super::reach::Reach;
use super::result::Mutant;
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
}

/// Swaps need the code as it was imported, so they have a lab of their own.
pub struct Labs {
    pub swapping: Lab,
    pub loading: Lab,
}

impl Change {
    /// The lab in which it then runs.
    pub fn switch_on<'l>(&self, labs: &'l mut Labs, functions: &[usize]) -> Result<&'l mut Lab, Halt> {
        if let Self::Edit(source, mutation, Some(routine)) = self {
            let swap = Swap { text: mutation.applied(source, routine.0.clone()), ..routine.1.clone() };
            if labs.swapping.swap(Some(&swap), functions)? {
                return Ok(&mut labs.swapping);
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
        Ok(lab)
    }
}
