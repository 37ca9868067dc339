//! What the clock may do to a verdict: a relation that it stopped too soon has none.

use std::collections::HashSet;

use super::result::{Phase, RelationReport};
use crate::domain::Drawer;
use crate::engine::Status;
use crate::groups::Plan;

/// A search that time ends must have judged this many groups for `holds`.
pub const ENOUGH_GROUPS: u64 = 100;

/// Of a relation that has few inputs, so many draws find them all.
const CENSUS: usize = 1000;

/// Whether the first `attempts` met every input that the relation has.
pub fn has_met_all_inputs(plan: &Plan<'_>, attempts: u64) -> bool {
    let all = plan.sample(CENSUS);
    if all.is_empty() || all.len() as u64 >= ENOUGH_GROUPS {
        return false;
    }
    let mut drawer = Drawer::new(&plan.hints);
    let draw = |attempt: u64| {
        let mut vars = Vec::new();
        plan.draw(attempt, &mut drawer, &mut vars).ok().map(|()| vars)
    };
    let met: HashSet<_> = (0..attempts).filter_map(draw).collect();
    all.iter().all(|group| met.contains(&group.vars))
}

impl RelationReport {
    /// Whether it has no verdict only for lack of time.
    pub fn needs_time(&self) -> bool {
        self.status == Status::Untested && self.cut_short.contains(&Phase::Search)
    }

    /// For a relation that held until time ended its search, short of the groups that were `asked` for.
    pub fn conclude_early(&mut self, asked: u64, has_met_all_inputs: bool) {
        let (groups, needed) = (self.groups, ENOUGH_GROUPS.min(asked));
        let of_all = if asked < u64::MAX { format!(" of {asked}") } else { String::new() };
        let progress = format!("time ran out after {groups}{of_all} groups");
        let remark = if groups >= needed {
            progress
        } else if has_met_all_inputs {
            format!("{progress}, which covered every possible input")
        } else {
            self.status = Status::Untested;
            format!(
                "{progress}, too few for a verdict; give it more `--time`, or ask for `--groups {needed}`, which alone has no time limit"
            )
        };
        self.message = Some(self.message.take().map_or(remark.clone(), |first| format!("{first}; {remark}")));
    }
}
