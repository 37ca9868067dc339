//! A mutant, and how it is switched on and off.

use std::ops::Range;
use std::sync::Arc;

use super::distortion::{Distorted, Distortion};
use super::reach::Reach;
use super::result::Mutant;
use crate::lang::FunctionId;
use crate::languages::{Swap, Variant};
use crate::source::{Mutation, Source};
use crate::spec::Spec;
use crate::target::{Halt, Lab};

pub enum Change {
    /// Applied to the text when its turn comes. Where it can, only this routine's code is swapped.
    Edit(Arc<Source>, Mutation, Option<Arc<Swappable>>),
    /// Compiled in with the others, or a hand-made version.
    Variant(Variant),
    Output(Arc<Distortion>),
}

/// A routine's bytes, from the start of its first line; and its swap, as yet with no text.
pub struct Swappable(pub Range<usize>, pub Swap);

pub struct Seeded {
    pub mutant: Mutant,
    pub change: Change,
    /// `None` where it is not known.
    pub reach: Option<Arc<Reach>>,
    /// The places of the samples that never enter its routine.
    pub samples_apart: Vec<usize>,
    /// Its file could not be traced, so it may be code that nothing runs.
    pub is_untraced: bool,
    pub shortcuts: Shortcuts,
}

/// Those that are known to be sound for a mutant.
#[derive(Clone, Copy, Default)]
pub struct Shortcuts {
    /// Only the groups that run its statement can be affected.
    pub trusts_reach: bool,
    /// Nor does the code change its module's variables, through which other functions could be affected.
    pub trusts_samples: bool,
    /// It may follow another mutant in one process.
    pub shares_process: bool,
}

/// How a mutant gets into a process.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Swap,
    Load,
    Distort,
}

/// One for each [`Way`]: swaps need the code as it was imported, and distortions the code as it is.
pub struct Labs([Lab; 3]);

impl Labs {
    /// One set for each thread, from a lab for `spec`.
    pub fn for_threads(count: usize, lab: &Lab, spec: &Spec) -> Vec<Self> {
        let known = Arc::default();
        let labs = |_| {
            let (mut distorting, functions) = (lab.twin(), spec.functions.clone());
            distorting.wrap(spec, |real| Distorted {
                real,
                functions,
                known: Arc::clone(&known),
                distortion: None,
            });
            Self([lab.twin(), lab.twin(), distorting])
        };
        (0..count).map(labs).collect()
    }

    pub fn of(&mut self, way: Way) -> &mut Lab {
        &mut self.0[way as usize]
    }

    pub fn restart(&mut self) {
        self.0.iter_mut().for_each(Lab::restart);
    }

    /// How many processes they have started so far.
    pub fn starts(&self) -> usize {
        self.0.iter().map(Lab::starts).sum()
    }
}

impl Change {
    /// An edit is loaded if it cannot be swapped in.
    pub fn switch_on(&self, labs: &mut Labs, preferred: Way, functions: &[FunctionId]) -> Result<Way, Halt> {
        if let (Self::Edit(source, mutation, Some(routine)), Way::Swap) = (self, preferred) {
            let swap = Swap { text: mutation.applied(source, routine.0.clone()), ..routine.1.clone() };
            if labs.of(Way::Swap).swap(Some(&swap), functions)? {
                return Ok(Way::Swap);
            }
        }
        let variant = match self {
            Self::Edit(source, mutation, _) => source.variant(mutation.applied(source, 0..source.text.len())),
            Self::Variant(variant) => variant.clone(),
            Self::Output(distortion) => {
                let distorted: &mut Distorted =
                    labs.of(Way::Distort).wrapper().expect("it was made with one");
                distorted.distortion = Some(distortion.clone());
                return Ok(Way::Distort);
            }
        };
        labs.of(Way::Load).vary(Some(variant));
        Ok(Way::Load)
    }

    /// Puts the unchanged code into the process that ran the mutant.
    pub fn switch_off(&self, lab: &mut Lab, way: Way, functions: &[FunctionId]) -> Result<(), Halt> {
        match (way, self) {
            (Way::Swap, _) => drop(lab.swap(None, functions)?),
            (_, Self::Edit(source, ..)) => lab.vary(Some(source.variant(source.text.as_str()))),
            (_, Self::Variant(variant)) => lab.vary(Some(Variant { switch: 0, ..variant.clone() })),
            (_, Self::Output(_)) => {}
        }
        Ok(())
    }
}
