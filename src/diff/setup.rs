//! What a file sets up as it loads: a helper or a decorator may fill a table that functions read later.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;

use crate::source::Definition;

/// Definitions are given by their places in the file's outline.
#[derive(Default)]
pub struct Setup {
    /// By variable, the statements and decorated functions that have it filled.
    fillers: HashMap<String, BTreeSet<usize>>,
    /// The routines that may run as the file loads.
    routines: BTreeSet<usize>,
}

impl Setup {
    pub fn of(definitions: &[Definition]) -> Self {
        let (mut routines, mut callers) =
            (HashMap::<&str, Vec<usize>>::new(), HashMap::<&str, Vec<usize>>::new());
        for (at, it) in definitions.iter().enumerate() {
            routines.entry(&it.name).or_default().extend(it.is_routine.then_some(at));
            it.run_on_load.iter().for_each(|name| callers.entry(name).or_default().push(at));
        }
        let mut setup = Self::default();
        for (name, callers) in callers {
            let mut run: IndexSet<usize> = routines.get(name).into_iter().flatten().copied().collect();
            let mut done = 0;
            while let Some(routine) = run.get_index(done).map(|&at| &definitions[at]) {
                run.extend(routine.mentions.iter().filter_map(|it| routines.get(it.as_str())).flatten());
                for variable in &routine.alters {
                    setup.fillers.entry(variable.clone()).or_default().extend(&callers);
                }
                done += 1;
            }
            setup.routines.extend(run);
        }
        setup
    }

    pub fn fillers(&self, variable: &str) -> impl Iterator<Item = usize> {
        self.fillers.get(variable).into_iter().flatten().copied()
    }

    pub fn runs(&self, routine: usize) -> bool {
        self.routines.contains(&routine)
    }
}
