//! A mutant, and how it is switched on.

use std::sync::Arc;

use super::result::Mutant;
use crate::languages::Variant;
use crate::source::{Mutation, Source};
use crate::target::{Distortion, Lab};

pub enum Change {
    /// Applied to the text when its turn comes.
    Edit(Arc<Source>, Mutation),
    /// Compiled in with the others, or a hand-made version.
    Variant(Variant),
    Output(Distortion),
}

pub struct Seeded {
    pub mutant: Mutant,
    pub change: Change,
    /// The source and a byte in each statement that differs, for tracing.
    pub origin: Option<(Arc<Source>, Vec<usize>)>,
}

impl Change {
    pub fn switch_on(&self, lab: &mut Lab) {
        lab.distortion = if let Self::Output(distortion) = self { Some(distortion.clone()) } else { None };
        lab.vary(match self {
            Self::Edit(source, mutation) => {
                Some(source.variant(mutation.applied(source, 0..source.text.len())))
            }
            Self::Variant(variant) => Some(variant.clone()),
            Self::Output(_) => None,
        });
    }
}
