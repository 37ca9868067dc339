//! Compares a function on objects whose methods have already run, as it takes to fill a cart or a cache.

use super::likeness::Likeness;
use super::result::Difference;
use super::search::Search;
use super::watch::Watch;
use crate::domain::{Dice, simplify::replaced};
use crate::engine::Label;
use crate::lang::{FunctionId, Recipe, Step, Value};
use crate::target::{Halt, Outcome};

const SEQUENCES: usize = 200;
const LONGEST_SEQUENCE: usize = 24;
/// Few, so that calls meet the same keys again.
const CALLS_OF_A_METHOD: usize = 16;
const MOST_METHODS: usize = 8;

/// A call, and the methods that have run on one of its arguments before.
#[derive(Clone)]
struct UsedCall {
    row: Vec<Value>,
    at: usize,
    earlier: Vec<Value>,
}

impl UsedCall {
    fn args(&self) -> Vec<Value> {
        let used = Recipe::new(
            Step::Apply,
            "apply",
            &[self.row[self.at].clone(), Value::list(self.earlier.clone())],
        );
        replaced(&self.row, self.at, used.into())
    }
}

/// A method's calls, and the functions that make its objects.
struct Method {
    calls: Vec<Value>,
    makers: Vec<FunctionId>,
}

fn maker_of(arg: &Value) -> Option<FunctionId> {
    arg.as_recipe()?.home
}

fn is_difference(likeness: &Likeness) -> bool {
    matches!(likeness, Likeness::OtherResult | Likeness::OtherState | Likeness::OtherError(..))
}

impl Search<'_, '_> {
    pub fn on_used_objects(&mut self, watch: &mut Watch<'_>) -> Result<Option<Difference>, Halt> {
        let (calls, cancel) =
            (self.used_calls(), self.session.cancel().within(Some(self.deadline.grant(self.time))));
        let rows = Vec::from_iter(calls.iter().map(UsedCall::args));
        let Ok((comparisons, _)) =
            self.versions().comparisons(&Vec::from_iter(rows.iter().map(Vec::as_slice)), &cancel)
        else {
            self.evidence.unread = Some("objects whose methods have run, in the time given".into());
            return Ok(None);
        };
        for ((call, row), comparison) in calls.into_iter().zip(rows).zip(comparisons) {
            if is_difference(&comparison.likeness) {
                if let Some(found) = self.shortest(call, comparison.likeness, watch)? {
                    return Ok(Some(found));
                }
                // It rests on other calls than these, so the function is not known to be the same.
                self.evidence.differing.insert(row, Likeness::Unknown);
                break;
            }
            // Whether a small gap is rounding takes a second look.
            if comparison.new == comparison.old || comparison.likeness != Likeness::Alike {
                if !watch.unreached().is_empty() {
                    watch.lines_run(&row)?;
                }
                self.evidence.note(row, &Outcome::Value(Value::None), Some(comparison), Label::Pass);
            }
        }
        Ok(None)
    }

    fn used_calls(&mut self) -> Vec<UsedCall> {
        let rows = self.evidence.reach.calls.iter().filter(|(_, outcome)| !outcome.is_fatal());
        let places = rows.flat_map(|(row, _)| {
            (0..row.len()).filter_map(move |at| Some((row.clone(), at, maker_of(&row[at])?)))
        });
        let places = Vec::from_iter(places.take(SEQUENCES));
        let (methods, mut dice) =
            (if places.is_empty() { Vec::new() } else { self.methods() }, Dice::new(self.session.seed, 0));
        let mut used = |turn: usize| {
            let (row, at, maker) = dice.pick(&places)?.clone();
            let mut own = Vec::from_iter(methods.iter().filter(|method| method.makers.contains(&maker)));
            // Methods that undo each other would keep an object small.
            if turn.is_multiple_of(2) {
                own = vec![*dice.pick(&own)?];
            }
            let earlier = (0..=turn / 2 % LONGEST_SEQUENCE).map(|_| {
                let method = *dice.pick(&own)?;
                dice.pick(&method.calls).cloned()
            });
            Some(UsedCall { row, at, earlier: earlier.collect::<Option<_>>()? })
        };
        (0..SEQUENCES).filter_map(&mut used).collect()
    }

    /// The function itself comes first, if it is one.
    fn methods(&mut self) -> Vec<Method> {
        let others = self.pairs.originals().filter(|other| *other != self.function);
        let name_of = |id: FunctionId| {
            let declared = &self.pairs.spec.functions[id];
            let has_receiver = declared.params().first().is_some_and(|param| param.name == "self");
            Some((
                id,
                declared
                    .location
                    .symbol
                    .rsplit_once('.')
                    .filter(|_| has_receiver && declared.has_objects())?
                    .1,
            ))
        };
        let named = Vec::from_iter([self.function].into_iter().chain(others).filter_map(name_of));
        let own_makers = self.pairs.spec.functions[self.function].makers();
        let is_related = |(id, _): &(FunctionId, &str)| {
            self.pairs.spec.functions[*id].makers().iter().any(|maker| own_makers.contains(maker))
        };
        let named = Vec::from_iter(named.into_iter().filter(is_related).take(MOST_METHODS));
        let method = |(id, name): (FunctionId, &str)| {
            let mut rows = self.session.sample_calls(id, "earlier calls", CALLS_OF_A_METHOD);
            rows.retain(|row| !row.iter().any(Value::is_omitted));
            let (calls, makers) = (
                rows.iter().map(|row| Recipe::planned(name, row[1..].to_vec())),
                rows.iter().filter_map(|row| maker_of(&row[0])),
            );
            Method { calls: calls.collect(), makers: makers.collect() }
        };
        let mut methods = Vec::from_iter(named.into_iter().map(method));
        methods.retain(|method| !method.calls.is_empty());
        methods
    }

    fn shortest(
        &mut self,
        mut call: UsedCall,
        mut kind: Likeness,
        watch: &mut Watch<'_>,
    ) -> Result<Option<Difference>, Halt> {
        let cancel = self.session.cancel().clone();
        for at in (0..call.earlier.len()).rev() {
            let mut shorter = call.clone();
            shorter.earlier.remove(at);
            let own =
                self.versions().comparisons(&[&shorter.args()], &cancel)?.0.pop().map(|own| own.likeness);
            if let Some(own) = own.filter(is_difference) {
                (call, kind) = (shorter, own);
            }
        }
        let row = call.args();
        let Some(sides) = self.sides(&row, &kind)? else { return Ok(None) };
        let lines = watch.lines_run(&row)?;
        Ok(Some(Difference {
            lines: watch.shown(&lines, &self.evidence.alike),
            ..self.difference(row, sides)
        }))
    }
}
