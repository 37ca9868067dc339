//! Differences that show only after other calls: in the module's state, or in an object's.

use super::likeness::Likeness;
use super::result::{Difference, Side};
use super::search::Search;
use super::watch::Watch;
use crate::lang::{Recipe, Step, Value};
use crate::target::Halt;

const MOST_EARLIER_CALLS: usize = 200;
/// Sequences of one method's calls on one object, and the length of the longest.
const SEQUENCES: usize = 48;
const LONGEST_SEQUENCE: usize = 24;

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
        others.sort_by_key(|other| std::cmp::Reverse(other.iter().zip(row).filter(|(a, b)| a == b).count()));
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

    /// Calls a method on objects on which it has already run, as it takes to fill a cache.
    pub fn on_used_objects(&mut self, watch: &mut Watch<'_>) -> Result<Option<Difference>, Halt> {
        let declared = &self.pairs.spec.functions[self.function];
        let method = declared.location.symbol.rsplit_once('.').filter(|_| declared.has_objects());
        let has_receiver = |row: &&Row| {
            matches!(row.first(), Some(Value::Recipe(own)) if own.home.is_some())
                && !row.iter().any(Value::is_omitted)
        };
        let answered = self.evidence.reach.calls.iter().filter(|(_, outcome)| outcome.value().is_some());
        let rows = Vec::from_iter(answered.map(|(row, _)| row).filter(has_receiver).cloned());
        let Some((_, method)) = method.filter(|_| !rows.is_empty()) else { return Ok(None) };
        // The last call of a sequence, on the first one's receiver once the others have run.
        let last_of = |calls: &[&Row]| {
            let on = |receiver: Value, call: &Row| {
                Vec::from_iter([receiver].into_iter().chain(call[1..].iter().cloned()))
            };
            let run =
                |receiver: Value, call: &&Row| Recipe::new(Step::After, method, &on(receiver, call)).into();
            on(calls[..calls.len() - 1].iter().fold(calls[0][0].clone(), run), calls[calls.len() - 1])
        };
        let deadline = self.deadline;
        for turn in (0..SEQUENCES).take_while(|_| !deadline.has_passed()) {
            let mut calls =
                Vec::from_iter(rows.iter().cycle().skip(7 * turn).take(2 + turn % (LONGEST_SEQUENCE - 1)));
            let Some(mut kind) = self.difference_in(&last_of(&calls))? else { continue };
            for at in (0..calls.len()).rev() {
                let shorter = [&calls[..at], &calls[at + 1..]].concat();
                if !shorter.is_empty()
                    && let Some(own) = self.difference_in(&last_of(&shorter))?
                {
                    (calls, kind) = (shorter, own);
                }
            }
            let row = last_of(&calls);
            let Some(sides) = self.sides(&row, &kind)? else { continue };
            let lines = watch.lines_run(&row)?;
            return Ok(Some(Difference {
                lines: watch.shown(&lines, &self.evidence.alike),
                ..self.difference(row, sides)
            }));
        }
        Ok(None)
    }

    fn difference_in(&mut self, row: &Row) -> Result<Option<Likeness>, Halt> {
        let cancel = self.session.cancel().clone();
        let kind =
            self.versions().comparisons(&[row], &cancel)?.0.pop().map(|comparison| comparison.likeness);
        Ok(kind.filter(|kind| {
            matches!(kind, Likeness::OtherResult | Likeness::OtherState | Likeness::OtherError(..))
        }))
    }
}
