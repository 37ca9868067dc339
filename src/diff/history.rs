//! Differences that show only after other calls: through the module's state.

use super::result::{Difference, Side};
use super::search::Search;
use super::watch::Watch;
use crate::lang::Value;
use crate::sorting::Sorting;
use crate::target::Halt;

const MOST_EARLIER_CALLS: usize = 200;

type Row = Vec<Value>;

impl Search<'_, '_> {
    /// For a `row` that differed in processes which had made other calls, and does not in fresh ones.
    pub fn after_earlier_calls(
        &mut self,
        row: &Row,
        watch: &mut Watch<'_>,
    ) -> Result<Option<Difference>, Halt> {
        if self.last_call(&[], row)?.is_some() {
            return Ok(None);
        }
        let known =
            self.evidence.alike.iter().chain(self.evidence.differing.keys()).filter(|other| *other != row);
        let mut others = Vec::from_iter(known.cloned());
        // A cache with a wrong key confuses the calls that share some arguments.
        others.order_by_key(|other| std::cmp::Reverse(other.iter().zip(row).filter(|(a, b)| a == b).count()));
        others.truncate(MOST_EARLIER_CALLS);
        for mut earlier in [vec![row.clone()], Vec::from_iter(others.first().cloned()), others] {
            let Some(mut sides) = self.last_call(&earlier, row)? else { continue };
            while earlier.len() > 1 {
                let halves = Vec::from_iter(earlier.chunks(earlier.len().div_ceil(2)).map(<[Row]>::to_vec));
                let mut tries =
                    halves.into_iter().map(|half| Ok(self.last_call(&half, row)?.zip(Some(half))));
                let Some(found) = tries.find_map(Result::<_, Halt>::transpose) else { break };
                (sides, earlier) = found?;
            }
            let lines = watch.lines_run(row)?;
            return Ok(Some(Difference {
                earlier,
                lines: watch.shown(&lines, &self.evidence.alike),
                ..self.difference(row.clone(), sides)
            }));
        }
        Ok(None)
    }

    fn last_call(&mut self, earlier: &[Row], row: &Row) -> Result<Option<[Side; 2]>, Halt> {
        let (rows, cancel) =
            (Vec::from_iter(earlier.iter().chain([row]).map(Vec::as_slice)), self.session.cancel().clone());
        Ok(self
            .versions()
            .last_in_fresh_processes(&rows, &cancel)?
            .map(|outcomes| outcomes.each_ref().map(Side::of)))
    }
}
