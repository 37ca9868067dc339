//! The lines of a spec's functions that the groups of its relations did not run.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::{Judge, Session};
use crate::lang::{FunctionId, Value};
use crate::target::{Body, Feature, Halt, Watching};

/// Watching is slow, so only a relation's first groups are run again. They include its seeds and its rare inputs.
const STAGES: [usize; 3] = [20, 200, 1000];
const TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unreached {
    pub function: String,
    #[serde(flatten)]
    pub body: Body,
    /// If not all were watched: how many of the first groups of each relation were, at the least.
    pub first_groups: Option<usize>,
}

#[derive(Default)]
pub struct Watch {
    left: BTreeMap<FunctionId, Unreached>,
    /// Those of which nothing can be said, since their lines cannot be seen.
    unseen: BTreeSet<FunctionId>,
}

impl Watch {
    /// Strikes out the lines that the first of a relation's `groups` run.
    pub fn add(&mut self, session: &mut Session<'_>, judge: &Judge<'_>, groups: u64) {
        let plan = &judge.plan;
        let called = &plan.relation.functions;
        self.unseen.extend(called.iter().filter(|&&function| plan.functions[function].is_reference));
        // Only confined code can be given further calls with no harm.
        if !plan.called().all(|function| function.location.is_confined() && !function.is_stateful()) {
            return self.unseen.extend(called);
        }
        let (mut watched, time) = (0, TIME.min(session.cancel().time_left() / 4));
        for count in STAGES.map(|count| groups.min(count as u64) as usize) {
            let open: Vec<FunctionId> =
                called.iter().copied().filter(|function| self.is_open(*function)).collect();
            if open.is_empty() || count == watched {
                break;
            }
            match session.within(time, |session| self.watch(session, judge, &open, watched..count)) {
                Ok(()) => watched = count,
                Err(_) => break,
            }
        }
        // The verdict does not rest on this, so its time limit is not the run's.
        session.take_haste();
        self.unseen.extend(called.iter().filter(|_| watched == 0 && groups > 0));
        for (_, left) in self.left.iter_mut().filter(|(function, _)| called.contains(function)) {
            let own = Some(watched).filter(|_| (watched as u64) < groups);
            left.first_groups = left.first_groups.into_iter().chain(own).min();
        }
    }

    fn is_open(&self, function: FunctionId) -> bool {
        !self.unseen.contains(&function)
            && self.left.get(&function).is_none_or(|left| !left.body.lines.is_empty())
    }

    fn watch(
        &mut self,
        session: &mut Session<'_>,
        judge: &Judge<'_>,
        functions: &[FunctionId],
        places: std::ops::Range<usize>,
    ) -> Result<(), Halt> {
        let (coverable, others): (Vec<FunctionId>, Vec<FunctionId>) =
            functions.iter().partition(|&&function| session.labs()[0].can_cover(function));
        self.unseen.extend(others);
        if coverable.is_empty() {
            return Ok(());
        }
        let mut groups = session.cancel().supervise(|| judge.plan.sample(places.end))?;
        groups.drain(..places.start.min(groups.len()));
        judge.plan.evaluate(&mut session.labs()[0], &mut groups)?;
        for function in coverable {
            let records = groups.iter().flat_map(|group| &group.calls.records);
            let own = records.filter(|record| record.function == function && record.outcome.is_some());
            let rows: Vec<&[Value]> = own.map(|record| &record.args[..]).collect();
            let covered =
                session.labs()[0].cover(function, &rows, Watching { is_fresh: true, by_row: false })?;
            let name = &judge.plan.functions[function].name;
            if let Some(body) = covered.own {
                self.left.entry(function).or_insert(Unreached {
                    function: name.clone(),
                    body,
                    first_groups: None,
                });
            }
            let reached: BTreeSet<Feature> = covered.reached.into_iter().flatten().collect();
            if let Some(left) = self.left.get_mut(&function) {
                left.body.lines.retain(|&line| !reached.contains(&(line as Feature)));
            }
        }
        Ok(())
    }

    pub fn unreached(&self) -> Vec<Unreached> {
        self.left
            .iter()
            .filter(|(function, _)| self.is_open(**function))
            .map(|(_, left)| left.clone())
            .collect()
    }
}
