//! For which inputs a difference happens. A condition is given only if inputs that played no part in finding it bear
//! it out.

use std::time::Duration;

use indexmap::IndexSet;

use super::result::Condition;
use super::search::Search;
use crate::engine::{Finding, Label};
use crate::explain::condition::{Aim, Example, learn};
use crate::explain::{Zone, zone};
use crate::lang::{Formula, Value};
use crate::spec::Relation;

const EXPLAINING_TIME: Duration = Duration::from_millis(1500);
const FRESH_DRAWS: usize = 2000;
/// Of fresh inputs that meet a condition.
const MOST_TRIED: usize = 100;
const LEAST_TRIED: u64 = 8;
const LEAST_ACCURACY: f64 = 0.95;
/// Of differing inputs, to learn from.
const LEAST_ROWS: usize = 20;

impl Search<'_, '_> {
    /// `rows` differ for the finding's cause, and `is_alone` says that no other cause is of its kind.
    pub fn condition(
        &mut self,
        relation: &Relation,
        finding: &Finding,
        rows: &[Vec<Value>],
        is_alone: bool,
    ) -> Option<Condition> {
        let names = relation.variable_names();
        let fits = |own: &Condition| {
            Formula::new(&own.text, &names).is_some_and(|formula| formula.is_true(&finding.group.vars))
        };
        if self.deadline.has_passed() {
            return None;
        }
        let time = self.deadline.grant(2 * EXPLAINING_TIME);
        let learnt = if is_alone && !self.is_one_of_many {
            let found = self.session.within(time, |session| zone(session, relation, finding, time / 2));
            found.ok().flatten().map(|Zone { condition, sought, .. }| Condition {
                text: condition,
                differing: sought.hits,
                tried: sought.hits + sought.false_hits,
            })
        } else {
            self.fitted(&names, rows).and_then(|text| self.borne_out(relation, text, None))
        };
        let single = |search: &mut Self| {
            let at = search.decisive_number(rows)?;
            search.borne_out(relation, format!("{} == {}", names[at], rows[0][at]), Some((at, &rows[0][at])))
        };
        learnt.filter(fits).or_else(|| single(self)).filter(fits)
    }

    /// From the inputs at hand.
    fn fitted(&self, names: &[String], rows: &[Vec<Value>]) -> Option<String> {
        if self.evidence.alike.is_empty() || rows.len() < LEAST_ROWS {
            return (rows.len() >= LEAST_ROWS).then(|| Zone::EVERYWHERE.into());
        }
        let alike = self.evidence.alike.iter().step_by(self.evidence.alike.len() / 600 + 1);
        let example = |vars: &Vec<Value>, inside| Example { vars: vars.clone(), inside };
        let examples: Vec<Example> =
            rows.iter().map(|row| example(row, true)).chain(alike.map(|row| example(row, false))).collect();
        let condition = learn(names, &examples, Aim::Fitting).filter(|condition| condition.is_short())?;
        let accuracy = condition.accuracy(names, &examples);
        (accuracy.precision().min(accuracy.recall()) >= LEAST_ACCURACY).then(|| condition.to_string())
    }

    /// The place of an argument that has one value in all `rows`. A moved boundary is too rare to be learnt.
    fn decisive_number(&self, rows: &[Vec<Value>]) -> Option<usize> {
        let is_decisive = |&at: &usize| {
            let value = &rows[0][at];
            value.is_number()
                && rows.iter().all(|row| row[at] == *value)
                && self.evidence.alike.iter().all(|row| row[at] != *value)
        };
        (0..rows[0].len()).find(is_decisive)
    }

    /// Tries fresh draws that meet the condition, with one argument `fixed` if it names a single value.
    fn borne_out(
        &mut self,
        relation: &Relation,
        text: String,
        fixed: Option<(usize, &Value)>,
    ) -> Option<Condition> {
        let formula = Formula::new(&text, &relation.variable_names())?;
        let judge = self.session.judge(relation, self.session.draws("fresh"));
        let drawn = judge.plan.sample(FRESH_DRAWS).into_iter().map(|mut group| {
            fixed.inspect(|(at, value)| group.vars[*at] = (*value).clone());
            group.vars
        });
        let meeting = IndexSet::<Vec<Value>>::from_iter(drawn.filter(|row| formula.is_true(row)));
        let points = meeting.into_iter().take(MOST_TRIED).collect();
        let time = self.deadline.grant(EXPLAINING_TIME);
        let labelled = self.session.within(time, |session| session.label_points(&judge, points)).ok()?;
        let count = |wanted: Label| labelled.iter().filter(|(_, label)| *label == wanted).count() as u64;
        let (differing, tried) = (count(Label::Violation), count(Label::Violation) + count(Label::Pass));
        // The other arguments may have few values, or there may be none.
        let least = if fixed.is_some() { 1 } else { LEAST_TRIED };
        (tried >= least && differing as f64 >= LEAST_ACCURACY * tried as f64).then_some(Condition {
            text,
            differing,
            tried,
        })
    }
}
