//! The function on its own: what it returns, whether it repeats itself, and where it gives no answer.

use indexmap::IndexSet;

use super::bench::Bench;
use super::candidate::{Candidate, Nature, Tier};
use super::slots::{Slot, call, slots};
use super::views::{View, views};
use crate::domain::{Domain, are_kin};
use crate::engine::{ENOUGH_INPUTS, Finding};
use crate::groups::{Evaluation, Group};
use crate::lang::resolve::free_names;
use crate::lang::rewrite::{conjunction, unused_name};
use crate::lang::{FunctionId, Value, is_identifier, parse};
use crate::spec::{Function, Param, RelationText};
use crate::target::{Halt, Outcome};

const SOURCES: usize = 320;
const REPEATED: usize = 24;
const COMPARED: usize = 48;
/// Past this share, inputs without an answer are a domain that is too wide, not a slip in the code.
pub const FEW: f64 = 0.4;

pub struct Baseline {
    pub slots: Vec<Slot>,
    pub views: Vec<View>,
    /// Each with the one call to the function.
    pub groups: Vec<Group>,
    /// The optional parameters without which no call gave an answer.
    needed: Vec<String>,
}

/// How a call can fail to give an answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Oddity {
    /// An error that the code does not raise itself.
    Crash,
    Refusal,
    NotANumber,
    /// `None`, where the other answers are numbers.
    Nothing,
}

impl Oddity {
    pub fn of(outcome: &Outcome) -> Option<Self> {
        match outcome.value() {
            None if outcome.failure().is_some_and(|it| it.is_deliberate) => Some(Self::Refusal),
            None => Some(Self::Crash),
            Some(Value::None) => Some(Self::Nothing),
            Some(value) => value.has_nan().then_some(Self::NotANumber),
        }
    }

    /// The arguments of a call of `function` in a failing group that raised or gave a NaN.
    pub fn behind(finding: &Finding, is_function: impl Fn(FunctionId) -> bool) -> Option<(Self, Vec<Value>)> {
        let own = finding
            .group
            .calls
            .records
            .iter()
            .filter(|record| is_function(record.function) && record.is_call());
        own.filter_map(|it| {
            Some((Self::of(it.outcome.as_ref().filter(|it| !it.is_rejection())?)?, it.args.clone()))
        })
        .find(|it| it.0 != Self::Nothing)
    }

    /// The plainest relation that shows it.
    pub fn candidate(self, function: &Function) -> Candidate {
        let call = call(function, &[]);
        let (name, holds) = match self {
            Self::Crash | Self::Refusal => ("no_error", format!("{call} is not None")),
            Self::Nothing => ("has_result", format!("{call} is not None")),
            Self::NotANumber => ("no_nan", format!("not isnan({call})")),
        };
        Candidate {
            is_crash: self == Self::Crash,
            ..Candidate::new(name, holds, Tier::Symmetry, Nature::Structural)
        }
    }
}

/// The function's first calls, in growing batches so that a slow one does not use up the allowance.
pub fn sample(bench: &mut Bench<'_, '_>) -> Result<Vec<Group>, Halt> {
    let Some(probe) = bench.probe(&[&call(bench.function, &[])], &[], None) else { return Ok(Vec::new()) };
    // A guess at a relation may give up on narrow constraints, but the function's own must be met.
    let judge =
        bench.session.judge(&probe, crate::groups::Draws { patient: true, ..bench.session.draws("sources") });
    let (mut groups, mut done) = (judge.plan.sample(SOURCES), 0);
    while done < groups.len() {
        let more = if done < 4 { 2 } else { (bench.affordable() / 12).saturating_sub(done).min(3 * done) };
        let end = groups.len().min(done + more);
        if end == done || bench.run(&judge, &mut groups[done..end])?.iter().any(Option::is_none) {
            done = end;
            break;
        }
        done = end;
    }
    groups.truncate(done);
    // The first record of a group whose objects could not be made is a call of their maker.
    let is_own = |record: &crate::groups::CallRecord| record.function == bench.place && record.is_call();
    groups.retain(|group| outcome(group).is_some() && is_own(&group.calls.records[0]));
    Ok(groups)
}

/// Operators change a parameter of several kinds only as its first, so those results are the ones to describe.
pub fn of_main_kinds(function: &Function, groups: Vec<Group>) -> Vec<Group> {
    let is_main = |(param, arg): (&Param, &Value)| match param.domain.fixed() {
        Some(Domain::Either(kinds)) => are_kin(&kinds[0].simplest(), arg),
        _ => true,
    };
    let main: Vec<Group> =
        groups.iter().filter(|it| function.params().iter().zip(&it.vars).all(is_main)).cloned().collect();
    if main.len() >= ENOUGH_INPUTS { main } else { groups }
}

pub fn outcome(group: &Group) -> Option<&Outcome> {
    group.calls.records.first()?.outcome.as_ref()
}

/// Whether `~=` tells none of its results from another, though they differ. Any relation between two of them would
/// then hold, by ignoring all that they contain.
fn has_results_that_pass_for_equal(bench: &mut Bench<'_, '_>) -> Result<bool, Halt> {
    let (function, mut taken) = (bench.function, bench.function.param_names().unwrap_or_default());
    let (count, mut vars) = (taken.len(), Vec::new());
    for param in function.params() {
        let Some(domain) = &param.written else { return Ok(false) };
        let other = unused_name(&format!("other_{}", param.name), |name| taken.iter().any(|it| it == name));
        vars.push(format!("{other}: {domain}").into());
        taken.push(other);
    }
    let holds = format!("{}({}) ~= {}", function.name, taken[count..].join(", "), call(function, &[]));
    let text = RelationText { holds: holds.into(), vars, ..RelationText::default() };
    let Some(relation) = bench.compile(&text) else { return Ok(false) };
    let judge = bench.session.judge(&relation, bench.session.draws("sources"));
    let mut groups = judge.plan.sample(COMPARED.min(bench.affordable() / 60));
    let evaluations = bench.run(&judge, &mut groups)?;
    let has_unlike_results = |group: &Group| {
        let own = group.calls.records.iter().filter(|it| it.function == bench.place && it.is_call());
        matches!(Vec::from_iter(own.filter_map(|it| it.value()))[..], [a, b, ..] if a != b)
    };
    let is_told_apart = evaluations.iter().any(|it| matches!(it, Some(Evaluation::False)));
    Ok(!is_told_apart && groups.iter().filter(|it| has_unlike_results(it)).count() * 2 > groups.len())
}

impl Baseline {
    /// The inner error says why the function has no relations to look for.
    pub fn new(bench: &mut Bench<'_, '_>, groups: Vec<Group>) -> Result<Result<Self, String>, Halt> {
        let outputs: Vec<Value> =
            groups.iter().filter_map(|group| outcome(group)?.value().cloned()).collect();
        let Some(first) = outputs.first() else { return Ok(Err("no valid input gave a result".into())) };
        let count = REPEATED.min(bench.affordable() / 20).max(2);
        let repeated = groups.iter().step_by(groups.len().div_ceil(count));
        let mut again: Vec<Group> = repeated.clone().map(|group| Group::new(group.vars.clone())).collect();
        if let Some(probe) = bench.probe(&[&call(bench.function, &[])], &[], None) {
            let judge = bench.session.judge(&probe, bench.session.draws("sources"));
            bench.session.evaluate(&judge, &mut again)?;
            again.iter_mut().filter(|_| probe.has_recipes).for_each(|group| group.calls.put_written_first());
        }
        // What works on objects, or makes them for others, has the laws of its class. Any other object is a record.
        let is_of_class = !bench.function.makers().is_empty()
            || bench.spec.functions.iter().any(|it| it.makers().contains(&bench.place));
        let mut views = views(&outputs, !is_of_class);
        let is_blind = outputs.iter().any(Value::holds_objects) && has_results_that_pass_for_equal(bench)?;
        views.retain(|view| !(is_blind && view.label.is_empty()));
        // A method that only changes its object still has the laws of its class.
        let is_method = groups[0].vars.first().is_some_and(Value::holds_recipes) && *first == Value::None;
        if views.is_empty() && (is_method || is_blind) {
            return Ok(Ok(Self { slots: Vec::new(), views, groups, needed: Vec::new() }));
        }
        if views.is_empty() {
            return Ok(Err(format!(
                "it returned {} for all {} inputs tried, so any relation would hold",
                first.abridged(60),
                outputs.len()
            )));
        }
        let seen =
            |view: &View, group: &Group| outcome(group).and_then(Outcome::value).map(|it| view.of_output(it));
        let has_noise = views.len();
        views.retain(|view| {
            repeated.clone().zip(&again).all(|(a, b)| outcome(b).is_none() || seen(view, a) == seen(view, b))
        });
        if views.is_empty() || (views.len() < has_noise && views.iter().all(|view| view.label == "length")) {
            return Ok(Err("it gave different results for the same input: it is random, or depends on \
                earlier calls. Fix its seed, or mark it `stateful`"
                .into()));
        }
        let is_needed = |at: usize| {
            let mut without = groups
                .iter()
                .map(|group| &group.calls.records[0])
                .filter(|it| it.args[at] == Value::None)
                .peekable();
            without.peek().is_some() && without.all(|it| it.value().is_none())
        };
        let needed = bench
            .function
            .params()
            .iter()
            .enumerate()
            .filter(|(at, _)| is_needed(*at))
            .map(|(_, it)| it.name.clone())
            .collect();
        Ok(Ok(Self { slots: slots(bench.function, &groups[0].calls.records[0].args), views, groups, needed }))
    }

    /// `when`, after the tests that the `changed` slots have a value, and the parameters that `calls` cannot do
    /// without.
    pub fn presence(&self, changed: &[usize], calls: &str, when: Option<String>) -> Option<String> {
        let used = parse(calls).map(|expr| free_names(&expr)).unwrap_or_default();
        let optional = changed.iter().flat_map(|&at| &self.slots[at].optional);
        let names: IndexSet<&String> =
            self.needed.iter().filter(|name| used.contains(name)).chain(optional).collect();
        // A field can be read only once its record is known to be there.
        let is_flat = names.len() > 1 && names.iter().all(|name| is_identifier(name));
        let tests = match is_flat {
            true => {
                vec![format!("None not in [{}]", names.into_iter().cloned().collect::<Vec<_>>().join(", "))]
            }
            false => names.into_iter().map(|name| format!("{name} is not None")).collect(),
        };
        let kinds: IndexSet<&String> = changed.iter().flat_map(|&at| &self.slots[at].kind_tests).collect();
        conjunction(tests.into_iter().chain(kinds.into_iter().cloned()).chain(when))
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Value> {
        self.groups.iter().filter_map(|group| outcome(group)?.value())
    }
}
