//! A [`Target`] that makes the same calls in two versions of the code, and gives one outcome for both.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use super::likeness::{Behaviour, Comparison, Likeness, compare};
use super::result::Side;
use crate::lang::{FunctionId, Object, Recipe, Value};
use crate::languages::{self, Watched};
use crate::spec::Function;
use crate::target::{Cancel, FailureKind, Halt, Loaded, Outcome, Stopwatch, Target};

/// What a worker tells of a call after its arguments, in this order.
const EFFECTS: [&str; 5] = ["printed", "warnings", "types", "error", "module"];

#[derive(Clone, Copy)]
pub enum Version {
    New,
    Old,
    /// In a process of its own, to see what the old code does not repeat.
    OldAgain,
}

pub struct BothVersions {
    /// One for each [`Version`].
    pub targets: [Box<dyn Target>; 3],
    pub function: FunctionId,
    pub declared: Function,
    /// The functions that stand for its call in both versions. Any other is called in the new one.
    pub pairs: Vec<FunctionId>,
    /// Each is a folder of the old version, and the new one's: a result may name a file.
    pub folders: Vec<[String; 2]>,
    /// What came of the first call of a pair with these arguments. A call that is fatal in both versions has none.
    pub compared: HashMap<Vec<Value>, Comparison>,
}

impl Target for BothVersions {
    fn load(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Loaded, Halt> {
        let function = self.original(function);
        self.of(Version::New).load(function, cancel)
    }

    fn call(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        if !self.pairs.contains(&function) {
            return self.of(Version::New).call(function, calls, cancel);
        }
        let (mut comparisons, fatal) = self.comparisons(calls, cancel)?;
        let mut outcomes: Vec<Outcome> = comparisons.iter().map(outcome_of).collect();
        if let Some((mut fatal, other)) = fatal {
            if let Some(kind) = fatal.failure().map(|failure| failure.kind).filter(|_| !fatal.is_effect())
                && self.answers_at_once(other, calls[outcomes.len()], cancel)?
            {
                comparisons.push(Comparison::plain(Likeness::OneSurvives));
                fatal = Outcome::failed(kind, Likeness::OneSurvives.word(), "");
            }
            outcomes.push(fatal);
        }
        for (row, comparison) in calls.iter().zip(comparisons) {
            self.compared.entry(row.to_vec()).or_insert(comparison);
        }
        Ok(outcomes)
    }

    fn reset(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, Halt> {
        let function = self.original(function);
        match self.of(Version::Old).reset(function, cancel)? {
            failed @ Outcome::Failed(_) => Ok(failed),
            _ => self.of(Version::New).reset(function, cancel),
        }
    }

    fn restart(&mut self) {
        self.targets.iter_mut().for_each(|target| target.restart());
    }
}

/// A record of `kind`, `new` and `old`, for a pair's relation to read. What could not be compared is discarded.
fn outcome_of(Comparison { likeness, new, old, .. }: &Comparison) -> Outcome {
    if matches!(likeness, Likeness::Unknown | Likeness::Unread(_)) {
        return Outcome::failed(FailureKind::Rejected, likeness.word(), "");
    }
    let fields = [("kind", likeness.word().into()), ("new", new.clone()), ("old", old.clone())];
    Outcome::Value(Value::record(fields.map(|(key, field)| (key.into(), field))))
}

/// Adds to the new side and the old the arguments and effects in which they differ.
pub fn add_effects(sides: &mut [Side; 2], Comparison { new, old, .. }: &Comparison, params: &[&str]) {
    for (place, name) in params.iter().chain(&EFFECTS).enumerate() {
        let state =
            |side: &Value| Some((name.to_string(), side.as_list()?.get(1)?.as_list()?.get(place)?.clone()));
        for (side, own) in sides.iter_mut().zip([new, old]) {
            let list = if place < params.len() { &mut side.after } else { &mut side.effects };
            list.extend(state(own).filter(|_| state(new) != state(old)));
        }
    }
}

/// The outcome of a fatal call, and the version other than the one that it ended.
type Fatal = (Outcome, Version);

impl BothVersions {
    fn of(&mut self, version: Version) -> &mut dyn Target {
        &mut *self.targets[version as usize]
    }

    /// With no rows the version is left alone, so that a service is not started for nothing.
    pub fn call_in(
        &mut self,
        version: Version,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        let function = self.function;
        if rows.is_empty() { Ok(Vec::new()) } else { self.of(version).call(function, rows, cancel) }
    }

    fn original(&self, function: FunctionId) -> FunctionId {
        if self.pairs.contains(&function) { self.function } else { function }
    }

    /// Up to the first call that is fatal in either version.
    pub fn comparisons(
        &mut self,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<(Vec<Comparison>, Option<Fatal>), Halt> {
        let (new, new_fatal) = self.behaviours(Version::New, rows, cancel)?;
        let (old, old_fatal) = self.behaviours(Version::Old, &rows[..new.len()], cancel)?;
        let mut all: Vec<_> =
            (0..old.len()).map(|at| compare(&new[at], &old[at], &old[at], rows[at])).collect();
        let differs = |at: &usize| all[*at].likeness != Likeness::Alike || all[*at].new != all[*at].old;
        let doubtful: Vec<usize> =
            (0..all.len()).filter(differs).filter(|_| !self.declared.is_stateful()).collect();
        // The new version goes again too, so that a clock which ticked between the first two calls is no difference.
        let repeated: Vec<&[Value]> = doubtful.iter().map(|&at| rows[at]).collect();
        let (later, _) = self.behaviours(Version::New, &repeated, cancel)?;
        let (again, _) = self.behaviours(Version::OldAgain, &repeated, cancel)?;
        for (turn, &at) in doubtful.iter().enumerate() {
            match later.get(turn).zip(again.get(turn)) {
                Some((new, again)) => all[at] = compare(new, &old[at], again, rows[at]),
                None => all[at].likeness = Likeness::Unknown,
            }
        }
        Ok((all, old_fatal.zip(Some(Version::New)).or(new_fatal.zip(Some(Version::Old)))))
    }

    /// A hang or a crash in one version is a difference only if the other answers with time to spare.
    fn answers_at_once(&mut self, version: Version, row: &[Value], cancel: &Cancel) -> Result<bool, Halt> {
        let mut time = Duration::MAX;
        // The first call may have to start a process.
        for _ in 0..2 {
            let outcomes;
            (outcomes, time) = Stopwatch::measure(|| self.call_in(version, &[row], cancel));
            if outcomes?.iter().any(Outcome::is_fatal) {
                return Ok(false);
            }
        }
        Ok(time < self.declared.timeout / 50)
    }

    fn behaviours(
        &mut self,
        version: Version,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<(Vec<Behaviour>, Option<Outcome>), Halt> {
        // First, since a call that has been made before may find nothing left to change.
        let (states, fatal) = self.states(version, rows, cancel)?;
        let mut outcomes = self.call_in(version, &rows[..states.len()], cancel)?;
        let fatal = outcomes.pop_if(|last| last.is_fatal()).or(fatal);
        let behaviour = |(outcome, after): (&Outcome, _)| self.behaviour(outcome, after);
        Ok((outcomes.iter().zip(states).map(behaviour).collect(), fatal))
    }

    fn behaviour(&self, outcome: &Outcome, after: Vec<Value>) -> Behaviour {
        match outcome.result() {
            Ok(result) => Behaviour::Returned(self.plain(result), after),
            // The call itself returned, so a caller meets the error only on using what it gave.
            Err(failure)
                if self.tells_effects() && after.last().is_some_and(|module| *module != Value::None) =>
            {
                Behaviour::Raised(format!("{} from its result", failure.name))
            }
            Err(failure) => {
                match after.iter().rev().nth(1).filter(|fields| self.tells_effects() && fields.truthy()) {
                    Some(fields) => Behaviour::Raised(format!("{} with {fields}", failure.name)),
                    None => Behaviour::Raised(failure.name.clone()),
                }
            }
        }
    }

    /// For each call, up to one that is fatal: its arguments as it leaves them, and then its [`EFFECTS`].
    fn states(
        &mut self,
        version: Version,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<(Vec<Vec<Value>>, Option<Outcome>), Halt> {
        let (function, tells_effects) = (self.function, self.tells_effects());
        let (mut questions, mut places) = (Vec::new(), Vec::new());
        for (at, row) in rows.iter().enumerate() {
            let watched = self.watched(row);
            if tells_effects {
                questions.push(Recipe::observation(function, row, &watched));
                places.push((
                    at,
                    Vec::from_iter(watched.into_iter().chain(row.len()..row.len() + EFFECTS.len())),
                ));
            } else {
                questions.extend(watched.iter().map(|&place| Recipe::argument_after(function, row, place)));
                places.extend(watched.into_iter().map(|place| (at, vec![place])));
            }
        }
        let mut answers =
            self.call_in(version, &Vec::from_iter(questions.iter().map(Vec::as_slice)), cancel)?;
        let fatal = answers.pop_if(|last| last.is_fatal());
        let count = if fatal.is_some() { places[answers.len()].0 } else { rows.len() };
        let mut states = Vec::from_iter(rows.iter().map(|row| vec![Value::None; row.len() + EFFECTS.len()]));
        for ((at, places), answer) in places.into_iter().zip(&answers) {
            let Some(answer) = answer.value() else { continue };
            let values = answer
                .as_list()
                .filter(|_| tells_effects)
                .map_or(vec![answer.clone()], |values| values.to_vec());
            places.into_iter().zip(values).for_each(|(place, value)| states[at][place] = self.plain(&value));
        }
        states.truncate(count);
        Ok((states, fatal))
    }

    fn tells_effects(&self) -> bool {
        languages::watched_in(&self.declared) > Watched::Nothing
    }

    /// The places of the arguments that a call may change.
    fn watched(&self, row: &[Value]) -> Vec<usize> {
        let can_change = |at: &usize| match &row[*at] {
            Value::Recipe(recipe) => recipe.home.is_some() && self.declared.has_objects(),
            Value::List(_) | Value::Record(_) | Value::Set(_) | Value::Array(_) => self.tells_effects(),
            _ => languages::watched_in(&self.declared) == Watched::Everything,
        };
        (0..row.len()).filter(can_change).collect()
    }

    /// The new and the old outcome of the last of these calls, if they differ and the old one repeats.
    pub fn last_in_fresh_processes(
        &mut self,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Option<[Outcome; 2]>, Halt> {
        self.restart();
        let mut lasts = Vec::new();
        for version in [Version::New, Version::Old, Version::OldAgain] {
            lasts.extend(
                self.call_in(version, rows, cancel)?
                    .into_iter()
                    .nth(rows.len() - 1)
                    .filter(|last| !last.is_fatal()),
            );
        }
        let Ok(lasts) = <[Outcome; 3]>::try_from(lasts) else { return Ok(None) };
        let [new, old, again] = lasts.each_ref().map(|outcome| self.behaviour(outcome, Vec::new()));
        let likeness = compare(&new, &old, &again, rows[rows.len() - 1]).likeness;
        let [new, old, _] = lasts;
        Ok(matches!(likeness, Likeness::OtherResult | Likeness::OtherError(..)).then_some([new, old]))
    }

    /// The value with the new version's folder in the place of the old one's.
    fn plain(&self, value: &Value) -> Value {
        let moved = |value: Value, [old, new]: &[String; 2]| {
            let mut names_folder = false;
            value.for_each_leaf(&mut |leaf| {
                names_folder |= !old.is_empty() && leaf.as_text().is_some_and(|text| text.contains(old))
            });
            match names_folder {
                true => without_texts(&value).map_leaves(&mut |leaf| {
                    leaf.as_text().map_or(leaf.clone(), |text| text.replace(old, new).into())
                }),
                false => value,
            }
        };
        self.folders.iter().fold(value.clone(), moved)
    }

    /// The real paths of the code that the old version's process has loaded.
    pub fn old_files(&mut self, cancel: &Cancel) -> Result<Vec<PathBuf>, Halt> {
        let function = self.function;
        self.of(Version::Old).files(function, cancel)
    }
}

/// An object that holds its version's folder may print that too.
fn without_texts(value: &Value) -> Value {
    match value.as_object() {
        Some(object) => Value::Object(Object { text: None, ..object.clone() }.into()),
        None => value.map_items(without_texts),
    }
}
