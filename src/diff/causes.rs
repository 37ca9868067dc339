//! From many differing inputs to one smallest example for each cause.

use std::collections::BTreeSet;
use std::time::Duration;

use indexmap::IndexMap;

use super::likeness::Likeness;
use super::result::{Difference, Side};
use super::search::Search;
use super::versions::{Version, add_effects};
use super::watch::{Line, Watch};
use crate::engine::{Finding, Status};
use crate::lang::Value;
use crate::shrink::shrink_and_confirm;
use crate::sorting::Sorting;
use crate::spec::Relation;
use crate::target::{Halt, Target};

const MOST_CAUSES: usize = 3;
/// Of each kind of difference, the simplest inputs are traced.
const MOST_TRACED: usize = 60;
const SHRINKING_TIME: Duration = Duration::from_secs(3);

/// A kind of difference, and the changed lines that ran.
type Cause = (Likeness, BTreeSet<Line>);

impl Search<'_, '_> {
    /// An input whose difference does not repeat in fresh processes counts as unrepeatable.
    pub fn differences(&mut self, watch: &mut Watch<'_>) -> Result<Vec<Difference>, Halt> {
        let mut rows: Vec<(Vec<Value>, Likeness)> = self.evidence.differing.clone().into_iter().collect();
        rows.order_by_key(|(row, _)| row.iter().map(|arg| format!("{arg:#}").len()).sum::<usize>());
        let (mut causes, mut traced) =
            (IndexMap::<Cause, Vec<Vec<Value>>>::new(), IndexMap::<Likeness, usize>::new());
        for (row, kind) in rows {
            let count = traced.entry(kind.clone()).or_default();
            *count += 1;
            if *count == 1 || (*count <= MOST_TRACED && !self.deadline.has_passed()) {
                let lines =
                    if kind == Likeness::OneSurvives { BTreeSet::new() } else { watch.lines_run(&row)? };
                causes.entry((kind, lines)).or_default().push(row);
            }
        }
        // A call that runs the lines of a known cause, and more, probably differs for the same reason.
        let all: Vec<Cause> = causes.keys().cloned().collect();
        causes.retain(|(kind, lines), _| {
            !all.iter().any(|(other, fewer)| {
                other == kind && !fewer.is_empty() && fewer != lines && fewer.is_subset(lines)
            })
        });
        // Another result says more than another error.
        causes.sort_by_key(|(kind, _), _| matches!(kind, Likeness::OtherError(..)));
        let (mut found, old_repeats) = (Vec::<Difference>::new(), self.evidence.unrepeatable == 0);
        // What a test shows is the change that was meant, as a caller would meet it.
        let shown = self
            .evidence
            .shown
            .iter()
            .filter_map(|row| Some((row.clone(), self.evidence.differing.get(row)?.clone())));
        if let Some((row, kind)) = shown.min_by_key(|(row, _)| Value::call_text("", row, usize::MAX).len())
            && let Some(sides) = self.sides(&row, &kind)?
        {
            let lines = watch.lines_run(&row)?;
            found.push(Difference {
                lines: watch.shown(&lines, &self.evidence.alike),
                ..self.difference(row.clone(), sides)
            });
            causes.retain(|_, rows| !rows.contains(&row));
        }
        for (cause, rows) in causes.iter().take(MOST_CAUSES - found.len()) {
            if self.deadline.has_passed() && !found.is_empty() {
                break;
            }
            let is_alone = causes.keys().filter(|other| other.0 == cause.0).count() == 1;
            match self.example(watch, (cause, rows), is_alone) {
                Ok(Some(new)) if found.iter().all(|known| known.args != new.args) => found.push(new),
                Ok(Some(_)) => {}
                Ok(None) => self.evidence.unrepeatable += rows.len(),
                Err(Halt::Cancelled) if !found.is_empty() => break,
                Err(halt) => return Err(halt),
            }
        }
        if found.is_empty() && old_repeats {
            match causes.iter().find(|((kind, _), _)| *kind != Likeness::OneSurvives) {
                Some((_, rows)) => found.extend(self.after_earlier_calls(&rows[0], watch)?),
                None if causes.is_empty() && !watch.near.is_empty() => {
                    found.extend(self.on_used_objects(watch)?)
                }
                None => {}
            }
        }
        Ok(found)
    }

    fn example(
        &mut self,
        watch: &mut Watch<'_>,
        ((kind, lines), rows): (&Cause, &[Vec<Value>]),
        is_alone: bool,
    ) -> Result<Option<Difference>, Halt> {
        let Some((relation, first)) = self.narrowest_finding(kind, rows)? else { return Ok(None) };
        let judge = self.session.judge(&relation, self.session.draws("differences"));
        let confirmed =
            shrink_and_confirm(self.session, &judge, first.clone(), self.deadline.grant(SHRINKING_TIME))?;
        if confirmed.status() == Status::Flaky {
            return Ok(None);
        }
        let is_fatal = *kind == Likeness::OneSurvives;
        let has_strayed = !is_alone && watch.lines_run(&confirmed.finding.group.vars)? != *lines;
        let finding = if has_strayed { first } else { confirmed.finding };
        let Some(sides) = self.sides(&finding.group.vars, kind)? else { return Ok(None) };
        let condition = if is_fatal { None } else { self.condition(&relation, &finding, rows, is_alone) };
        let args = finding.group.vars;
        let run = if is_fatal { BTreeSet::new() } else { watch.lines_run(&args)? };
        Ok(Some(Difference {
            condition,
            lines: watch.shown(&run, &self.evidence.alike),
            ..self.difference(args, sides)
        }))
    }

    /// The narrower domains give the likelier example, but their preconditions may rule all the rows out.
    fn narrowest_finding(
        &mut self,
        kind: &Likeness,
        rows: &[Vec<Value>],
    ) -> Result<Option<(Relation, Finding)>, Halt> {
        for pair in self.pairs.of(self.function) {
            let Some(relation) = self.pairs.relation(pair, Some(kind)) else { continue };
            let judge = self.session.judge(&relation, self.session.draws("differences"));
            let points =
                rows.iter().filter(|row| relation.admit(&mut row.to_vec())).take(3).cloned().collect();
            if let Some(finding) = self.session.first_finding(&judge, points)? {
                return Ok(Some((relation, finding)));
            }
        }
        Ok(None)
    }

    /// What the new and the old version do, in fresh processes. `None` if that is the same.
    pub fn sides(&mut self, row: &[Value], kind: &Likeness) -> Result<Option<[Side; 2]>, Halt> {
        let (function, cancel) = (self.function, &self.session.cancel().clone());
        let has_effects = *kind == Likeness::OtherState;
        if self.pairs.spec.functions[function].has_objects() {
            self.versions().restart();
        }
        let comparison =
            if has_effects { self.versions().comparisons(&[row], cancel)?.0.pop() } else { None };
        let mut side = |version| -> Result<Option<Side>, Halt> {
            self.session.labs()[0].reset(&[function])?;
            Ok(self.versions().call_in(version, &[row], cancel)?.first().map(Side::of))
        };
        let Some((new, old)) = side(Version::New)?.zip(side(Version::Old)?) else { return Ok(None) };
        let comparison = match comparison {
            None if new.result == old.result => self.versions().comparisons(&[row], cancel)?.0.pop(),
            known => known,
        };
        let names =
            Vec::from_iter(self.pairs.spec.functions[function].params().iter().map(|param| &*param.name));
        let mut sides = [new, old];
        comparison.inspect(|comparison| add_effects(&mut sides, comparison, &names));
        let [mut new, mut old] = sides;
        if let Likeness::OtherError(Some(ours), Some(theirs)) = kind
            && new.result == old.result
        {
            new.effects.push(("error".into(), ours.as_str().into()));
            old.effects.push(("error".into(), theirs.as_str().into()));
        }
        let texts = |side: &Side| {
            Vec::from_iter(side.result.iter().flat_map(Value::objects).map(|object| object.text.clone()))
        };
        let is_alike = new.result == old.result
            && texts(&new) == texts(&old)
            && new.after.is_empty()
            && new.effects.is_empty();
        Ok((!is_alike).then_some([new, old]))
    }

    pub fn difference(&self, args: Vec<Value>, sides: [Side; 2]) -> Difference {
        let spec = &self.pairs.spec;
        Difference {
            zone: spec.zone,
            ..Difference::new(spec.functions[self.function].name.clone(), args, sides)
        }
    }
}
