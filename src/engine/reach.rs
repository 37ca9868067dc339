//! What calls of one function have reached, and whether that is enough to call it explored.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;

use crate::lang::{FunctionId, Recipe, Step, Value};
use crate::target::{Body, FailureKind, Feature, Halt, Lab, Outcome, Watching};

/// A function is explored once it has accepted this many inputs, and this share of its lines has run.
pub const ENOUGH_INPUTS: usize = 30;
pub const ENOUGH_LINES: f64 = 0.75;

#[derive(Clone, Debug, Default)]
pub struct Reach {
    pub calls: IndexMap<Vec<Value>, Outcome>,
    /// The places among `calls` of those that were the first to reach something, and what.
    pub firsts: Vec<(usize, Vec<Feature>)>,
    pub features: BTreeSet<Feature>,
    /// `None` where lines cannot be seen.
    pub body: Option<Body>,
    /// The domains have no other inputs.
    pub is_exhausted: bool,
    /// It does not matter which call reached what, which is slow to tell.
    pub is_coarse: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    Explored,
    Shallow,
    Skipped,
}

/// How well one function was tested.
#[derive(Clone, Debug)]
pub struct Exploration {
    pub name: String,
    pub depth: Depth,
    pub reason: String,
    /// Its lines that never ran.
    pub unreached: Option<Body>,
    /// If only its lines decide its depth: the inputs that it accepted, and the lines that it has.
    pub extent: Option<(usize, usize)>,
}

impl Exploration {
    /// Takes in what further calls have reached.
    pub fn add_features(&mut self, features: &[Feature]) {
        self.unreached
            .iter_mut()
            .for_each(|body| body.lines.retain(|&line| !features.contains(&(line as Feature))));
        self.unreached.take_if(|body| body.lines.is_empty());
        let Some((accepted, all)) = self.extent else { return };
        let ran = all - self.unreached.as_ref().map_or(0, |body| body.lines.len());
        (self.depth, self.reason) = match (ran as f64) < ENOUGH_LINES * all as f64 {
            true => (Depth::Shallow, format!("only {ran} of its {all} lines ran")),
            false if all == 0 => (Depth::Explored, format!("it accepted {accepted} inputs")),
            false => {
                (Depth::Explored, format!("it accepted {accepted} inputs, and {ran} of its {all} lines ran"))
            }
        };
    }

    pub fn skipped(name: &str, reason: &str) -> Self {
        Self {
            name: name.into(),
            depth: Depth::Skipped,
            reason: reason.into(),
            unreached: None,
            extent: None,
        }
    }
}

/// The result, unless it is one by which code says that it has none.
pub fn answer(outcome: &Outcome) -> Option<&Value> {
    outcome.value().filter(|value| **value != Value::None && !value.has_nan())
}

/// A function that returns nothing, and changes its first argument, has that for its result.
fn answer_with_changes(
    lab: &mut Lab,
    function: FunctionId,
    rows: &[&[Value]],
    outcomes: &mut [Outcome],
) -> Result<(), Halt> {
    let can_change =
        |row: &[Value]| matches!(row.first(), Some(Value::Recipe(_) | Value::List(_) | Value::Record(_)));
    let places: Vec<usize> =
        (0..outcomes.len()).filter(|&at| outcomes[at].value().is_some() && can_change(rows[at])).collect();
    if places.is_empty() {
        return Ok(());
    }
    let mut ask =
        |rows: Vec<Vec<Value>>| lab.call(function, &rows.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let after = ask(places.iter().map(|&at| Recipe::argument_after(function, rows[at], 0)).collect())?;
    let mut has_changed = false;
    for (&at, after) in places.iter().zip(&after).take(ENOUGH_INPUTS) {
        let before = match rows[at][0].as_recipe() {
            Some(recipe) => ask(vec![recipe.clone().into_operation()])?.pop(),
            None => Some(Outcome::Value(rows[at][0].clone())),
        };
        if after.value().is_some() && before.is_some_and(|before| before != *after) {
            has_changed = true;
            break;
        }
    }
    for (at, after) in
        places.into_iter().zip(after).filter(|(_, after)| has_changed && after.value().is_some())
    {
        outcomes[at] = after;
    }
    Ok(())
}

/// Whether a function that makes one of these arguments fails. A call with them then never starts.
fn lacks_an_argument(lab: &mut Lab, row: &[Value]) -> Result<bool, Halt> {
    for recipe in Value::recipes(row) {
        let Some(maker) = recipe.home.filter(|_| recipe.step == Step::Call) else { continue };
        if lab.call(maker, &[&recipe.args])?.iter().any(|outcome| outcome.failure().is_some()) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Reach {
    /// Makes the calls that are new, up to the first that is fatal. One whose arguments cannot be made is left out.
    pub fn call(&mut self, lab: &mut Lab, function: FunctionId, rows: &[Vec<Value>]) -> Result<(), Halt> {
        let mut seen = HashSet::new();
        let new = rows.iter().filter(|row| !self.calls.contains_key(*row) && seen.insert(*row));
        let new: Vec<&[Value]> = new.map(Vec::as_slice).collect();
        let covered =
            lab.cover(function, &new, Watching { is_fresh: self.calls.is_empty(), by_row: !self.is_coarse })?;
        self.body = self.body.take().or(covered.own).filter(|body| !body.lines.is_empty());
        let (mut reached, mut outcomes) = (covered.reached.into_iter(), covered.outcomes);
        if lab.can_cover(function)
            && outcomes.iter().filter_map(Outcome::value).all(|value| *value == Value::None)
        {
            answer_with_changes(lab, function, &new, &mut outcomes)?;
        }
        for (row, outcome) in new.into_iter().zip(outcomes) {
            let mut features = reached.next().unwrap_or_default();
            if outcome.failure().is_some_and(|failure| failure.kind == FailureKind::Raised)
                && lacks_an_argument(lab, row)?
            {
                continue;
            }
            features.retain(|&feature| self.features.insert(feature));
            self.firsts.extend((!features.is_empty()).then_some((self.calls.len(), features)));
            self.calls.insert(row.to_vec(), outcome);
        }
        Ok(())
    }

    pub fn answers(&self) -> impl Iterator<Item = &Value> {
        self.calls.values().filter_map(answer)
    }

    /// The share of calls that gave an answer.
    pub fn acceptance(&self) -> f64 {
        self.answers().count() as f64 / self.calls.len().max(1) as f64
    }

    /// Having an answer for some inputs and none for others is variety too.
    pub fn is_varied(&self) -> bool {
        let mut values = self.calls.values().filter_map(Outcome::value).filter(|value| !value.has_nan());
        values.next().is_some_and(|first| values.any(|other| other != first))
    }

    pub fn fatal(&self) -> Option<&Outcome> {
        self.calls.values().find(|outcome| outcome.is_fatal())
    }

    pub fn unreached(&self) -> Vec<usize> {
        let lines = self.body.iter().flat_map(|body| &body.lines).copied();
        lines.filter(|&line| !self.features.contains(&(line as Feature))).collect()
    }

    /// The share of its lines that ran.
    pub fn line_share(&self) -> f64 {
        self.body.as_ref().map_or(1.0, |body| 1.0 - self.unreached().len() as f64 / body.lines.len() as f64)
    }

    pub fn has_enough_inputs(&self) -> bool {
        let answered = self.answers().count();
        answered >= ENOUGH_INPUTS || (self.is_exhausted && answered > 0)
    }

    pub fn exploration(&self, name: &str) -> Exploration {
        let (answered, all) = (self.answers().count(), self.calls.len());
        let refusal = self
            .calls
            .values()
            .find_map(Outcome::failure)
            .map(|failure| format!("; the first error was {failure}"));
        let lack = if all == 0 {
            Some("no valid input was found".into())
        } else if answered == 0 && self.calls.values().all(|outcome| outcome.value() == Some(&Value::None)) {
            Some("it always returned None".into())
        } else if !self.has_enough_inputs() {
            Some(format!("it gave a result for {answered} of {all} inputs{}", refusal.unwrap_or_default()))
        } else if !self.is_varied() {
            self.answers().next().map(|only| format!("it always returned {}", only.abridged(40)))
        } else {
            None
        };
        let unreached = self.body.clone().map(|body| Body { lines: self.unreached(), ..body });
        let extent =
            lack.is_none().then(|| (answered, self.body.as_ref().map_or(0, |body| body.lines.len())));
        let reason = lack.unwrap_or_default();
        let mut exploration =
            Exploration { name: name.into(), depth: Depth::Shallow, reason, unreached, extent };
        exploration.add_features(&[]);
        exploration
    }
}
