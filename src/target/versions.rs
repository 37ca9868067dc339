//! Makes the same calls in two versions of the code, and gives one outcome for both.

use std::time::Duration;

use super::Halt;
use super::likeness::{Behaviour, Comparison, Likeness, compare};
use super::outcome::{FailureKind, Outcome};
use crate::lang::{FunctionId, Object, Recipe, Value};
use crate::spec::{Function, Runtime};

/// Each costs one more call.
const MOST_WATCHED_ARGUMENTS: usize = 2;
/// The name of the fatal outcome of a call that only one version does not survive.
pub const ONE_SIDED: &str = "in one version";

/// The name of the outcome of a call whose results could be compared only in part. Its message says what was left.
pub const UNREAD: &str = "unread";

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    New,
    Old,
    /// In a process of its own, to see what the old code does not repeat.
    OldAgain,
}

pub type Caller<'a> = &'a mut dyn FnMut(Version, &[&[Value]]) -> Result<Vec<Outcome>, Halt>;

pub struct Versions<'a> {
    pub place: FunctionId,
    pub function: &'a Function,
    pub call: Caller<'a>,
    /// The old version's folder, and the new one's: a result may name a file.
    pub folders: &'a [String; 2],
}

/// An object that holds its version's folder may print that too.
fn without_texts(value: &Value) -> Value {
    match value.as_object() {
        Some(object) => Value::Object(Object { text: None, ..object.clone() }.into()),
        None => value.map_items(without_texts),
    }
}

impl Versions<'_> {
    /// For each call a record of `kind`, which is `"alike"` or says how they differ, and of `new` and `old`.
    pub fn outcomes(&mut self, rows: &[&[Value]]) -> Result<Vec<Outcome>, Halt> {
        let (comparisons, fatal) = self.comparisons(rows)?;
        let outcome = |Comparison { likeness, new, old }| match likeness {
            Likeness::Unknown => Outcome::failed(FailureKind::Rejected, "unrepeatable", ""),
            Likeness::Unread(what) => Outcome::failed(FailureKind::Rejected, UNREAD, what),
            _ => {
                let fields = [("kind", likeness.word().into()), ("new", new), ("old", old)];
                Outcome::Value(Value::record(fields.map(|(key, field)| (key.into(), field))))
            }
        };
        Ok(comparisons.into_iter().map(outcome).chain(fatal).collect())
    }

    /// Up to the first call that is fatal in either version, whose outcome comes second.
    pub fn comparisons(&mut self, rows: &[&[Value]]) -> Result<(Vec<Comparison>, Option<Outcome>), Halt> {
        let (new, new_fatal) = self.behaviours(Version::New, rows)?;
        let (old, old_fatal) = self.behaviours(Version::Old, &rows[..new.len()])?;
        let mut all: Vec<_> =
            (0..old.len()).map(|at| compare(&new[at], &old[at], &old[at], rows[at])).collect();
        let differs = |at: &usize| all[*at].likeness != Likeness::Alike || all[*at].new != all[*at].old;
        let doubtful: Vec<usize> =
            (0..all.len()).filter(differs).filter(|_| !self.function.is_stateful()).collect();
        // The new version goes again too, so that a clock which ticked between the first two calls is no difference.
        let repeated: Vec<&[Value]> = doubtful.iter().map(|&at| rows[at]).collect();
        let (later, again) =
            (self.behaviours(Version::New, &repeated)?.0, self.behaviours(Version::OldAgain, &repeated)?.0);
        for (turn, &at) in doubtful.iter().enumerate() {
            match later.get(turn).zip(again.get(turn)) {
                Some((new, again)) => all[at] = compare(new, &old[at], again, rows[at]),
                None => all[at].likeness = Likeness::Unknown,
            }
        }
        let fatal = match (old_fatal, new_fatal) {
            (Some(fatal), _) => Some((fatal, Version::New)),
            (_, fatal) => fatal.map(|fatal| (fatal, Version::Old)),
        };
        let fatal =
            fatal.map(|(fatal, other)| self.judge_fatal(fatal, other, rows[all.len()])).transpose()?;
        Ok((all, fatal))
    }

    /// A hang or a crash is a difference if the other version answers with time to spare.
    fn judge_fatal(&mut self, fatal: Outcome, other: Version, row: &[Value]) -> Result<Outcome, Halt> {
        let Some(kind) = fatal.failure().map(|it| it.kind).filter(|_| !fatal.is_effect()) else {
            return Ok(fatal);
        };
        let mut time = Duration::MAX;
        // The first call may have to start a process.
        for _ in 0..2 {
            let outcomes;
            (outcomes, time) = super::Stopwatch::measure(|| (self.call)(other, &[row]));
            if outcomes?.iter().any(Outcome::is_fatal) {
                return Ok(fatal);
            }
        }
        Ok(if time < self.function.timeout / 50 { Outcome::failed(kind, ONE_SIDED, "") } else { fatal })
    }

    fn behaviours(
        &mut self,
        version: Version,
        rows: &[&[Value]],
    ) -> Result<(Vec<Behaviour>, Option<Outcome>), Halt> {
        if rows.is_empty() {
            return Ok(Default::default());
        }
        let mut outcomes = (self.call)(version, rows)?;
        let fatal = outcomes.pop_if(|last| last.is_fatal());
        let watched: Vec<(usize, usize)> = (0..outcomes.len())
            .filter(|&at| outcomes[at].value().is_some())
            .flat_map(|at| self.watched(rows[at]).into_iter().map(move |place| (at, place)))
            .collect();
        let asked: Vec<_> =
            watched.iter().map(|&(at, place)| Recipe::argument_after(self.place, rows[at], place)).collect();
        let mut states = vec![Vec::new(); outcomes.len()];
        if !asked.is_empty() {
            let answers = (self.call)(version, &asked.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
            for (turn, &(at, _)) in watched.iter().enumerate() {
                states[at].push(
                    answers.get(turn).and_then(Outcome::value).map(|it| self.plain(it)).unwrap_or_default(),
                );
            }
        }
        let behaviour = |(outcome, after): (Outcome, _)| match outcome.result() {
            Ok(result) => Behaviour::Returned(self.plain(result), after),
            Err(failure) => Behaviour::Raised(failure.name.clone()),
        };
        Ok((outcomes.into_iter().zip(states).map(behaviour).collect(), fatal))
    }

    /// The places of the arguments that a call may change.
    pub fn watched(&self, row: &[Value]) -> Vec<usize> {
        let shares_lists = matches!(self.function.location.runtime, Runtime::Python | Runtime::Node);
        let can_change = |at: &usize| match &row[*at] {
            Value::Recipe(recipe) => recipe.home.is_some(),
            Value::List(_) | Value::Record(_) => shares_lists,
            _ => false,
        };
        (0..row.len())
            .filter(can_change)
            .take(if self.function.has_objects() { MOST_WATCHED_ARGUMENTS } else { 0 })
            .collect()
    }

    fn plain(&self, value: &Value) -> Value {
        let [old, new] = self.folders;
        let mut names_folder = false;
        value.for_each_leaf(&mut |leaf| {
            names_folder |= !old.is_empty() && leaf.as_text().is_some_and(|it| it.contains(old))
        });
        match names_folder {
            true => without_texts(value).map_leaves(&mut |leaf| {
                leaf.as_text().map_or(leaf.clone(), |it| it.replace(old, new).into())
            }),
            false => value.clone(),
        }
    }
}
