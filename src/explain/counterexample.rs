//! A failing group as a reader is shown it.

use serde::{Deserialize, Serialize};

use super::written::{as_written, bound_items, named_objects};
use crate::engine::{Finding, Flaw, Session, Status};
use crate::groups::{CallRecord, Evaluation, Group, Plan};
use crate::lang::ast::{Binding, Callee, CompareOp, Stance};
use crate::lang::compare::Tolerance;
use crate::lang::{Expr, Kind, Recipe, Sides, Value};
use crate::languages::{self, Snippet};
use crate::shrink::Confirmed;
use crate::spec::{Relation, RelationText, Reset};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample {
    pub vars: Vec<(String, Value)>,
    /// For each variable that is from a corpus, its file or its row.
    #[serde(default)]
    pub origins: Vec<(String, String)>,
    /// Its calls as lines in the language under test, where that helps.
    #[serde(default)]
    pub code: Vec<String>,
    pub calls: Vec<CallReport>,
    /// The sides of the failed comparison that are more than a call or a variable: text and value.
    pub sides: Vec<(String, Value)>,
    /// What the comprehensions round the failed comparison had bound: the item that broke an `all`.
    #[serde(default)]
    pub items: Vec<(String, Value)>,
    /// The shell commands that repeat its calls to services, any `reset` first.
    pub commands: Vec<String>,
    /// Both sides of the failed comparison: text and value.
    pub compared: Option<NamedSides>,
    /// How they were to be equal, if they were.
    #[serde(default)]
    pub equality: Option<Equality>,
}

type NamedSides = [(String, Value); 2];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Equality {
    Exact,
    Within(Tolerance),
    /// In any order.
    OfItems,
}

impl Counterexample {
    /// The `first` calls, and of the others as many that show the failure: those that failed, that gave a side of the
    /// failed comparison, or came last.
    pub fn telling_calls(&self, first: usize) -> Vec<&CallReport> {
        let source_of =
            |(_, side): &(String, Value)| self.calls.iter().position(|call| call.result.as_ref() == Ok(side));
        let sources: Vec<usize> = self.compared.iter().flatten().filter_map(source_of).collect();
        let is_telling = |(at, call): &(usize, &CallReport)| {
            let has_failed = call.result.is_err() || call.repeated.is_some();
            *at < first || has_failed || sources.contains(at) || at + 1 == self.calls.len()
        };
        self.calls.iter().enumerate().filter(is_telling).take(2 * first).map(|(_, call)| call).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallReport {
    pub function: String,
    pub args: Vec<Value>,
    pub result: Result<Value, String>,
    /// The other answer, if the call gave another when it was repeated.
    pub repeated: Option<Result<Value, String>>,
    /// The arguments as the relation wrote them, where `let` names or keywords make them differ from `args`.
    #[serde(default)]
    pub written: Option<Vec<Value>>,
}

impl CallReport {
    pub fn text(&self, width: usize) -> String {
        Value::call_text(&self.function, self.written.as_ref().unwrap_or(&self.args), width)
    }
}

/// The counterexample, and a sentence on what went wrong if its calls do not show it.
pub fn describe(plan: &Plan<'_>, confirmed: Confirmed) -> (Counterexample, Option<String>) {
    let (relation, functions) = (plan.relation, plan.functions);
    let is_flaky = confirmed.status() == Status::Flaky;
    let Confirmed { finding: Finding { flaw, mut group }, other_run, unsteady_maker, is_cut_short } =
        confirmed;
    let trace = group.trace(relation, functions);
    let named = named_objects(relation, &trace.lets);
    let answer =
        |record: &CallRecord| Some(record.outcome.as_ref()?.result().cloned().map_err(ToString::to_string));
    // A variable's recipe is shown as its value, so building it is worth a line only if that gave no object.
    let is_telling = |record: &CallRecord| {
        record.is_telling()
            && (record.is_written()
                || record.value().is_none_or(|value| value.as_object().is_none())
                || !relation.has_recipes)
    };
    let calls = group.calls.records.iter().enumerate().filter(|(_, record)| is_telling(record)).filter_map(
        |(at, record)| {
            let other = other_run.as_ref().and_then(|other| other.calls.records.get(at));
            let result = answer(record)?;
            let repeated =
                other.filter(|other| other.args == record.args).and_then(answer).filter(|own| *own != result);
            Some(CallReport {
                function: functions[record.function].name.clone(),
                args: record.args.clone(),
                written: Some(as_written(&functions[record.function], &record.args, &named))
                    .filter(|written| *written != record.args),
                result,
                repeated,
            })
        },
    );
    let is_decisive =
        |sides: &&Sides| sides.stance != Stance::Neutral && sides.held != (sides.stance == Stance::Claim);
    let failed = trace
        .comparisons
        .iter()
        .rfind(is_decisive)
        .filter(|_| matches!(trace.evaluation, Some(Evaluation::False)));
    let message = match (&trace.evaluation, &flaw) {
        _ if is_flaky => Some(
            "the failure did not repeat: the code is random, or depends on earlier calls (`stateful`)".into(),
        ),
        (Some(Evaluation::False), _) if let Some(maker) = unsteady_maker => Some(format!(
            "`{}` gives another object each time, and mumt calls it again for each use; if that is the cause, \
             give it a seed or a fixed time",
            functions[maker].name
        )),
        (Some(Evaluation::Fault(fault)), _) => {
            Some(format!("the relation cannot be evaluated: {}", fault.message()))
        }
        (Some(Evaluation::CallFailed(at)), _) => {
            let record = &group.calls.records[*at];
            let verb = if flaw.is_effect() { "was" } else { "failed:" };
            let name = Recipe::operation(&record.args)
                .map_or(functions[record.function].name.as_str(), |step| &step.name);
            answer(record).and_then(Result::err).map(|cause| format!("`{name}` {verb} {cause}"))
        }
        (_, Flaw::Inexact) => Some(
            "rounding alone explains the difference, and `==` is exact: write `~=` to allow for it".into(),
        ),
        _ if failed.is_some_and(|sides| sides.values.iter().any(has_unequal_nan))
            && !relation.text.tolerance.allow_nan =>
        {
            Some("a NaN fails every comparison; `allow_nan = true` lets it equal another NaN".into())
        }
        _ => None,
    };
    let haste =
        is_cut_short.then(|| "time ran out while shrinking, so a smaller input may fail too".to_string());
    let message = message.into_iter().chain(haste).reduce(|first, second| format!("{first}; {second}"));
    let origin = |(variable, value): (&crate::spec::Variable, &Value)| {
        Some((variable.name.clone(), variable.domain.fixed()?.as_corpus()?.items.get(value)?.clone()))
    };
    let origins = relation.variables.iter().zip(&group.vars).filter_map(origin).collect();
    let names = relation.variables.iter().map(|variable| variable.name.clone());
    let sides = failed.map(|sides| telling_sides(plan, sides)).unwrap_or_default();
    let is_false = matches!(trace.evaluation, Some(Evaluation::False));
    let of_items = (failed.is_none() && is_false).then(|| unequal_items(plan, &group)).flatten();
    (
        Counterexample {
            vars: names.zip(group.vars.clone()).collect(),
            calls: calls.collect(),
            sides,
            items: failed.map(|sides| bound_items(relation, sides)).unwrap_or_default(),
            origins,
            code: Vec::new(),
            commands: commands(plan, &group),
            equality: failed
                .filter(|sides| !sides.held)
                .and_then(|sides| match sides.op {
                    CompareOp::Eq => Some(Equality::Exact),
                    CompareOp::Close => Some(Equality::Within(relation.text.tolerance)),
                    _ => None,
                })
                .or(of_items.as_ref().map(|_| Equality::OfItems)),
            compared: failed.map(|sides| spelt(plan, sides)).or(of_items),
        },
        message,
    )
}

/// The arguments of the first `same_items` that is false. It is no comparison, so one is added for the trace to show.
fn unequal_items(plan: &Plan<'_>, group: &Group) -> Option<NamedSides> {
    let (text, mut pairs) = (&plan.relation.text, Vec::new());
    plan.relation.holds.walk(&mut |expr| {
        if let Kind::Call(call) = &expr.kind
            && let (Callee::Builtin(_), "same_items", [left, right]) =
                (&call.callee, &*call.name, &call.args[..])
        {
            pairs.push([left, right].map(Expr::to_string));
        }
    });
    pairs.into_iter().find_map(|[left, right]| {
        let holds = format!(
            "({}) or same_items({left}, {right}) or list({left}) == list({right})",
            text.holds.one_line()
        );
        let probe =
            Relation::compile(RelationText { holds: holds.into(), ..text.clone() }, plan.functions).ok()?;
        let mut trace = group.clone().trace(&probe, plan.functions);
        let [a, b] =
            trace.comparisons.pop().filter(|_| matches!(trace.evaluation, Some(Evaluation::False)))?.values;
        Some([(left, a), (right, b)])
    })
}

/// A missing value in a table equals another.
fn has_unequal_nan(side: &Value) -> bool {
    side.has_nan() && side.as_object().is_none_or(|object| !object.is_table)
}

/// Any group, as a counterexample would be shown.
pub fn show(plan: &Plan<'_>, group: Group) -> Counterexample {
    describe(plan, Confirmed::as_seen(Finding { flaw: Flaw::Violated, group })).0
}

fn spelt(plan: &Plan<'_>, sides: &Sides) -> [(String, Value); 2] {
    let text = |at: usize| plan.relation.text.holds.content.get(sides.spans[at].start..sides.spans[at].end);
    [0, 1].map(|at| (text(at).unwrap_or_default().into(), sides.values[at].clone()))
}

fn commands(plan: &Plan<'_>, group: &Group) -> Vec<String> {
    let functions = plan.functions;
    let resets = plan.relation.functions.iter().filter_map(|&function| match &functions[function].reset {
        Some(Reset::Call(reset)) => reset.command_for(&[]),
        _ => None,
    });
    let made = group.calls.records.iter().filter(|record| record.outcome.is_some());
    let calls = made.filter_map(|record| functions[record.function].location.command_for(&record.args));
    resets.collect::<indexmap::IndexSet<_>>().into_iter().chain(calls).collect()
}

/// The sides whose values the variables and the calls do not already show.
fn telling_sides(plan: &Plan<'_>, sides: &Sides) -> Vec<(String, Value)> {
    let is_shown = |expr: &Expr| match &expr.kind {
        Kind::Call(call) => {
            matches!(call.callee, Callee::Function(_) | Callee::Method(None) | Callee::Sequence(_))
        }
        kind => {
            matches!(kind, Kind::Name(_, Binding::Variable(_)))
                || expr.is_constant() && !matches!(kind, Kind::Name(..))
        }
    };
    let mut telling = Vec::new();
    plan.relation.holds.walk(&mut |expr| {
        if let Some(at) = sides
            .spans
            .iter()
            .position(|span| *span == expr.span)
            .filter(|&at| !is_shown(expr) && sides.values[at].as_object().is_none())
        {
            let written = plan.relation.text.holds.content.get(expr.span.start..expr.span.end);
            let text =
                written.map_or_else(|| expr.to_string(), |text| crate::spec::Text::from(text).one_line());
            telling.push((text, sides.values[at].clone()));
        }
    });
    telling
}

/// Lines that make a group's last few calls and print their results. None unless all are in one language.
pub fn as_code(session: &Session<'_>, group: &Group) -> Vec<String> {
    const MOST_PRINTED: usize = 4;
    let (functions, calling) = (&session.spec.functions, |function| session.calling(function));
    let records: Vec<&CallRecord> =
        group.calls.records.iter().filter(|record| record.outcome.is_some() && record.is_telling()).collect();
    let runtimes: indexmap::IndexSet<_> =
        records.iter().map(|record| functions[record.function].location.runtime).collect();
    let language =
        runtimes.first().filter(|_| runtimes.len() == 1).and_then(|runtime| languages::of(*runtime));
    let Some(dialect) = language.and_then(|language| language.dialect.as_ref()) else { return Vec::new() };
    let recipe = |record: &&CallRecord| {
        let call = || {
            Recipe::call(
                record.function,
                functions[record.function].name.as_str().into(),
                record.args.clone(),
            )
        };
        Recipe::operation(&record.args).cloned().unwrap_or_else(call)
    };
    let recipes: Vec<Recipe> = records.iter().map(recipe).collect();
    // A step that only leads to a later one is written out there.
    let inner =
        Value::recipes(recipes.iter().filter(|later| &*later.name != "==").flat_map(|later| &later.args));
    let mut snippet = Snippet::new(dialect, session.spec, &calling);
    recipes
        .iter()
        .zip(&records)
        .filter(|(own, _)| !inner.contains(own))
        .take(MOST_PRINTED)
        .for_each(|(recipe, record)| snippet.print(recipe, record.value()));
    snippet.lines()
}
