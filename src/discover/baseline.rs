//! The function on its own: what it returns, and whether it repeats itself.

use indexmap::IndexSet;

use super::bench::Bench;
use super::slots::{Slot, slots};
use super::views::{Objects, View, views};
use crate::domain::{Domain, are_kin};
use crate::engine::ENOUGH_INPUTS;
use crate::groups::{CallRecord, Draws, Evaluation, Group};
use crate::lang::ast::CompareOp;
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, Value};
use crate::spec::{Declaration, Function, Param, RelationTree};
use crate::target::{Halt, Outcome};

const SOURCES: usize = 320;
const REPEATED: usize = 24;
const COMPARED: usize = 48;

pub struct Baseline {
    pub slots: Vec<Slot>,
    pub views: Vec<View>,
    /// Each with the one call to the function.
    pub groups: Vec<Group>,
    /// The optional parameters without which no call gave an answer.
    needed: Vec<String>,
}

/// The function's first calls, in growing batches so that a slow one does not use up the allowance.
pub fn sample(bench: &mut Bench<'_, '_>) -> Result<Vec<Group>, Halt> {
    let Some(source) = bench.source() else { return Ok(Vec::new()) };
    // A guess at a relation may give up on narrow constraints, but the function's own must be met.
    let judge = bench.session.judge(&source, Draws { patient: true, ..bench.session.draws("sources") });
    let (mut groups, mut done) = (judge.plan.sample(SOURCES), 0);
    while done < groups.len() {
        let more = if done < 4 { 2 } else { (bench.affordable() / 12).saturating_sub(done).min(3 * done) };
        let batch = done..groups.len().min(done + more);
        done = batch.end;
        if batch.is_empty() || bench.run(&judge, &mut groups[batch])?.iter().any(Option::is_none) {
            break;
        }
    }
    groups.truncate(done);
    // The first record of a group whose objects could not be made is a call of their maker.
    groups.retain(|group| outcome(group).is_some() && bench.is_own_call(&group.calls.records[0]));
    Ok(groups)
}

pub fn outcome(group: &Group) -> Option<&Outcome> {
    group.calls.records.first()?.outcome.as_ref()
}

/// Operators change a parameter of several kinds only as its first, so those results are the ones to describe.
fn of_main_kinds(function: &Function, groups: Vec<Group>) -> Vec<Group> {
    let is_main = |(param, arg): (&Param, &Value)| match param.domain.fixed() {
        Some(Domain::Either(kinds)) => are_kin(&kinds[0].simplest(), arg),
        _ => true,
    };
    let main: Vec<Group> = groups
        .iter()
        .filter(|group| function.params().iter().zip(&group.vars).all(is_main))
        .cloned()
        .collect();
    if main.len() >= ENOUGH_INPUTS { main } else { groups }
}

/// Whether `~=` tells none of its results from another, though they differ. Any relation between two of them would
/// then hold, by ignoring all that they contain.
fn has_results_that_pass_for_equal(bench: &mut Bench<'_, '_>) -> Result<bool, Halt> {
    let function = bench.function;
    let other = |param: &Param| {
        let name = unused_name(&format!("other_{}", param.name), |name| function.has_param(name));
        Declaration { name, expr: param.written.clone().unwrap_or_default() }
    };
    let vars: Vec<Declaration> = function.params().iter().map(other).collect();
    let holds = function
        .call_with(|at| Some(Expr::name(&vars[at].name)))
        .compare(CompareOp::Close, &function.source_call());
    let Some(relation) = bench.compile(&RelationTree { vars, ..RelationTree::new(holds) }) else {
        return Ok(false);
    };
    let judge = bench.judge(&relation, "sources");
    let mut groups = judge.plan.sample(COMPARED.min(bench.affordable() / 60));
    let evaluations = bench.run(&judge, &mut groups)?;
    let has_unlike_results = |group: &&Group| {
        let own = group.calls.records.iter().filter(|record| bench.is_own_call(record));
        matches!(Vec::from_iter(own.filter_map(CallRecord::value))[..], [a, b, ..] if a != b)
    };
    let is_told_apart = evaluations.iter().any(|evaluation| matches!(evaluation, Some(Evaluation::False)));
    Ok(!is_told_apart && groups.iter().filter(has_unlike_results).count() * 2 > groups.len())
}

impl Baseline {
    /// The inner error says why the function has no relations to look for.
    pub fn new(bench: &mut Bench<'_, '_>, groups: Vec<Group>) -> Result<Result<Self, String>, Halt> {
        let groups = of_main_kinds(bench.function, groups);
        let outputs: Vec<Value> =
            groups.iter().filter_map(|group| outcome(group)?.value().cloned()).collect();
        let Some(first) = outputs.first() else { return Ok(Err("no valid input gave a result".into())) };
        let count = REPEATED.min(bench.affordable() / 20).max(2);
        let repeated = groups.iter().step_by(groups.len().div_ceil(count));
        let mut again: Vec<Group> = repeated.clone().map(|group| Group::new(group.vars.clone())).collect();
        if let Some(source) = bench.source() {
            let judge = bench.judge(&source, "sources");
            bench.session.evaluate(&judge, &mut again)?;
            again.iter_mut().filter(|_| source.has_recipes).for_each(|group| group.calls.put_written_first());
        }
        // What works on objects, or makes them for others, has the laws of its class. Any other object is a record.
        let is_of_class = !bench.function.makers().is_empty()
            || bench.spec.functions.iter().any(|other| other.makers().contains(&bench.id));
        let mut views = views(&outputs, if is_of_class { Objects::Closed } else { Objects::Opened });
        let is_blind = outputs.iter().any(Value::holds_objects) && has_results_that_pass_for_equal(bench)?;
        views.retain(|view| !(is_blind && view.is_whole()));
        // A method that only changes its object still has the laws of its class.
        let is_method = groups[0].vars.first().is_some_and(Value::holds_recipes) && *first == Value::None;
        if views.is_empty() && (is_method || is_blind) {
            return Ok(Ok(Self { slots: Vec::new(), views, groups, needed: Vec::new() }));
        }
        if views.is_empty() {
            let (only, count) = (first.abridged(60), outputs.len());
            return Ok(Err(format!(
                "it returned {only} for all {count} inputs tried, so any relation would hold"
            )));
        }
        let seen = |view: &View, group: &Group| Some(view.of_output(outcome(group)?.value()?));
        let varying = views.len();
        views.retain(|view| {
            repeated.clone().zip(&again).all(|(a, b)| outcome(b).is_none() || seen(view, a) == seen(view, b))
        });
        if views.len() < varying && views.iter().all(View::is_length) {
            return Ok(Err("it gave different results for the same input: it is random, or depends on \
                earlier calls. Fix its seed, or mark it `stateful`"
                .into()));
        }
        let is_needed = |(at, _): &(usize, &Param)| {
            let calls = groups.iter().map(|group| &group.calls.records[0]);
            let mut without = calls.filter(|call| call.args[*at] == Value::None).peekable();
            without.peek().is_some() && without.all(|call| call.value().is_none())
        };
        let needed = bench.function.params().iter().enumerate().filter(is_needed);
        let needed = needed.map(|(_, param)| param.name.clone()).collect();
        Ok(Ok(Self { slots: slots(bench.function, &groups[0].calls.records[0].args), views, groups, needed }))
    }

    /// The tests that the `changed` slots have a value, as have the parameters that `calls` cannot do without.
    pub fn presence(&self, changed: &[usize], calls: &Expr) -> Vec<Expr> {
        let changed = || changed.iter().map(|&at| &self.slots[at]);
        let needed = self.needed.iter().filter(|name| calls.uses(name)).map(|name| Expr::name(name));
        let optional: IndexSet<Expr> =
            needed.chain(changed().flat_map(|slot| slot.optional.clone())).collect();
        // A field can be read only once its record is known to be there.
        let is_flat = optional.len() > 1 && optional.iter().all(|part| part.as_name().is_some());
        let mut tests: IndexSet<Expr> = match is_flat {
            true => [Expr::default().compare(CompareOp::NotIn, &Expr::list(optional))].into(),
            false => optional.iter().map(Expr::is_present).collect(),
        };
        tests.extend(changed().flat_map(|slot| slot.kind_tests.clone()));
        tests.into_iter().collect()
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Value> {
        self.groups.iter().filter_map(|group| outcome(group)?.value())
    }

    pub fn arguments(&self, param: usize) -> impl Iterator<Item = &Value> {
        self.groups.iter().map(move |group| &group.calls.records[0].args[param])
    }
}
