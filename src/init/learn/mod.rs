//! Corrects and widens a draft by calling its functions. `src/init/README.md` explains the method.

mod choices;
mod constraints;
mod search;
mod sequences;
mod trial;
mod widening;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::draft::{Draft, DraftFunction, NamedDomain};
use crate::lang::rewrite::unused_name;
use crate::threads::share_out;
use choices::Neighbours;
use search::{Lesson, Round};
pub use trial::Learning;
pub use widening::{widen, widen_maker};

/// Only a slow function meets this limit. It keeps what has been learnt by then.
const MOST_TIME: Duration = Duration::from_secs(6);

#[derive(Default)]
pub struct Learnt {
    pub calls: u64,
    /// The functions that confinement stopped, and what to say of each.
    pub effects: Vec<(String, String)>,
    /// The functions whose trials the clock ended.
    pub hurried: BTreeSet<String>,
    /// The functions that better inputs might take further.
    unsettled: BTreeSet<String>,
}

impl Learnt {
    /// Goes on to draft sequences of calls, with the calls that are left.
    pub fn with_sequences(mut self, draft: &mut Draft, learning: Learning<'_>) -> Self {
        let with_effects = Vec::from_iter(self.effects.iter().map(|(name, _)| name.clone()));
        let learning = Learning { calls: learning.calls - self.calls, ..learning };
        let used = sequences::add_sequences(draft, &with_effects, learning);
        self.calls += used;
        self.fill_objects(draft, Learning { calls: learning.calls - used, ..learning });
        self
    }

    /// Studies again the functions that may have been held back by objects that are fresh from their makers.
    fn fill_objects(&mut self, draft: &mut Draft, learning: Learning<'_>) {
        let is_held_back = |function: &&DraftFunction| {
            self.unsettled.contains(&function.name)
                && draft.sequences.iter().any(|calls| function.needs().contains(&calls.of))
                && draft.domains.iter().all(|domain| !domain.makers.contains(&function.name))
        };
        let (neighbours, calls_left) = (Neighbours::of(draft), Arc::new(AtomicU64::new(learning.calls)));
        let waiting = Vec::from_iter(draft.functions.iter().filter(is_held_back));
        let lessons = share_out(&mut vec![(); learning.jobs.max(1)], waiting.iter(), |(), function| {
            study(draft, &function.name, (&neighbours, Round::Filled), (learning, &calls_left))
        });
        for (Lesson { function, effect, .. }, is_late) in lessons {
            self.hurried.extend(is_late.then(|| function.name.clone()));
            let own = draft.functions.iter_mut().find(|own| own.name == function.name && effect.is_none());
            own.into_iter().for_each(|own| *own = function.clone());
        }
        self.calls += learning.calls - calls_left.load(Relaxed);
    }
}

/// With whether the clock ended it.
fn study(
    draft: &Draft,
    name: &str,
    sources: (&Neighbours, Round),
    (learning, calls_left): (Learning<'_>, &Arc<AtomicU64>),
) -> (Lesson, bool) {
    let cancel = &learning.cancel.within(Some(MOST_TIME));
    (search::study(draft, name, sources, (Learning { cancel, ..learning }, calls_left)), cancel.is_late())
}

pub fn learn(draft: &mut Draft, learning: Learning<'_>) -> Learnt {
    let calls_left = Arc::new(AtomicU64::new(learning.calls));
    let mut neighbours = Neighbours::of(draft);
    let (mut learnt, mut done) = (Learnt::default(), Vec::<String>::new());
    // Objects can be tried only once their makers have been learnt.
    loop {
        let is_ready = |domain: &NamedDomain| domain.makers.iter().all(|maker| done.contains(maker));
        let waits =
            |need: &String| !draft.domains.iter().any(|domain| domain.name == *need && is_ready(domain));
        let wave = draft
            .functions
            .iter()
            .filter(|function| !done.contains(&function.name) && !function.needs().iter().any(waits));
        let mut wave: Vec<String> = wave.map(|function| function.name.clone()).collect();
        if wave.is_empty() {
            break;
        }
        done.extend(wave.clone());
        let mut useless = Vec::new();
        for round in [Round::First, Round::Fed] {
            let lessons = share_out(&mut vec![(); learning.jobs.max(1)], wave.iter(), |(), name| {
                let studied = study(draft, name, (&neighbours, round), (learning, &calls_left));
                if round == Round::First {
                    learning.progress.advance();
                }
                studied
            });
            (wave, useless) = Default::default();
            for (Lesson { function, results, effect, is_settled }, is_late) in lessons {
                learnt.hurried.extend(is_late.then(|| function.name.clone()));
                learnt.effects.extend(effect.clone().map(|effect| (function.name.clone(), effect)));
                wave.extend((!is_settled && effect.is_none()).then(|| function.name.clone()));
                useless.extend((results.is_empty() && effect.is_none()).then(|| function.name.clone()));
                if is_settled && function.needs().is_empty() {
                    let wanted = format!("{}_result", function.name);
                    let is_taken = |name: &str| {
                        draft.domains.iter().any(|domain| domain.name == name)
                            || draft.functions.iter().any(|function| function.name == name)
                    };
                    let domain = NamedDomain {
                        name: unused_name(&wanted, is_taken),
                        makers: vec![function.name.clone()],
                        is_class: false,
                    };
                    neighbours.add_producer(&function, &domain.name, results);
                    draft.domains.push(domain);
                }
                let own = draft.functions.iter_mut().find(|own| own.name == function.name);
                own.into_iter().for_each(|own| *own = function.clone());
            }
            neighbours.note_classes(draft, &done);
        }
        learnt.unsettled.extend(wave);
        for domain in draft
            .domains
            .iter_mut()
            .filter(|domain| domain.makers.iter().any(|maker| !useless.contains(maker)))
        {
            domain.makers.retain(|maker| !useless.contains(maker));
        }
    }
    if !learnt.hurried.is_empty() {
        let names = Vec::from_iter(learnt.hurried.iter().map(String::as_str)).join("`, `");
        draft.notes.push(format!(
            "time ran out while the inputs of `{names}` were learnt, so another run may draft others"
        ));
    }
    let functions = &draft.functions;
    draft.domains.retain(|domain| {
        domain.is_class || functions.iter().any(|function| function.needs().contains(&domain.name))
    });
    learnt.calls = learning.calls - calls_left.load(Relaxed);
    learnt
}
