//! A group: one evaluation of a relation, with the calls that it has led to so far.

use std::collections::HashMap;
use std::hash::BuildHasher;

use crate::domain::naming;
use crate::lang::ast::Site;
use crate::lang::resolve::wrong_count;
use crate::lang::{Evaluator, Fault, Host, Sides, Stop, Support, Value};
use crate::spec::{Function, Relation};
use crate::target::{FailureKind, Outcome};

/// Up to this many calls are searched one by one; more get an index.
const FEW_CALLS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub vars: Vec<Value>,
    pub calls: Calls,
}

#[derive(Clone, Debug, Default)]
pub struct Calls {
    pub records: Vec<CallRecord>,
    /// Hashes of the records past `FEW_CALLS`.
    index: HashMap<u64, Vec<usize>, fnv::FnvBuildHasher>,
}

#[derive(Clone, Debug)]
pub struct CallRecord {
    pub function: usize,
    pub args: Vec<Value>,
    /// `None` while the call waits to be made.
    pub outcome: Option<Outcome>,
    /// The first compared site that asked for it, and whether another did too.
    site: Option<usize>,
    shared: bool,
}

/// Why a group is not a valid test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// The variable's domain has no member for the earlier variables.
    EmptyDomain(u32),
    Guard,
    /// A function, and the number of its constraint.
    Constraint(u32, u32),
    Rejected(u32),
}

/// What a plain evaluation came to.
#[derive(Clone, Debug)]
pub enum Evaluation {
    /// `trivial`: it made no call, or only compared a call with the very same call.
    /// `empty`: it would also hold for code that returns nothing.
    True {
        trivial: bool,
        empty: bool,
    },
    False,
    Discarded(Reason),
    /// The position of the call among the group's records.
    CallFailed(usize),
    Fault(Fault),
}

impl CallRecord {
    /// Whether it is the first call that the relation writes out: in `f(2 * x) == f(x)`, the follow-up.
    pub fn is_lead(&self) -> bool {
        self.site == Some(0)
    }

    pub fn value(&self) -> Option<&Value> {
        self.outcome.as_ref()?.value()
    }
}

impl Calls {
    fn hash(function: usize, args: &[Value]) -> u64 {
        fnv::FnvBuildHasher::default().hash_one((function, args))
    }

    #[inline]
    pub fn find(&self, function: usize, args: &[Value]) -> Option<usize> {
        let is_it =
            |&at: &usize| self.records.get(at).is_some_and(|it| it.function == function && it.args == args);
        let first = (0..self.records.len().min(FEW_CALLS)).find(is_it);
        if first.is_some() || self.records.len() <= FEW_CALLS {
            return first;
        }
        self.index.get(&Self::hash(function, args))?.iter().copied().find(is_it)
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.index.clear();
    }

    /// Whether the last evaluation recorded a call that has not been made.
    #[inline]
    pub fn are_awaited(&self) -> bool {
        self.records.iter().rev().any(|record| record.outcome.is_none())
    }

    #[inline]
    pub fn add(&mut self, function: usize, args: Vec<Value>) -> usize {
        if self.records.len() >= FEW_CALLS {
            self.index.entry(Self::hash(function, &args)).or_default().push(self.records.len());
        }
        self.records.push(CallRecord { function, args, outcome: None, site: None, shared: false });
        self.records.len() - 1
    }
}

/// Answers a relation's calls from a group's records, and validates and records those that are new.
pub struct Recorder<'a> {
    pub functions: &'a [Function],
    pub calls: &'a mut Calls,
    /// With a stateful function no calls are merged: they are known by their order.
    pub next_in_order: Option<usize>,
    /// The latest invalid call, and why.
    pub refused: Option<(Reason, Vec<Value>)>,
}

impl<'a> Recorder<'a> {
    #[inline]
    pub fn new(functions: &'a [Function], relation: &Relation, calls: &'a mut Calls) -> Self {
        let is_stateful = relation.functions.iter().any(|&function| functions[function].is_stateful());
        Self { functions, calls, next_in_order: is_stateful.then_some(0), refused: None }
    }

    /// The position of the call's record.
    #[inline]
    pub fn locate(&mut self, function: usize, mut args: Vec<Value>) -> Result<usize, Stop> {
        let known = match &mut self.next_in_order {
            Some(next) => {
                Some(std::mem::replace(next, *next + 1)).filter(|&at| at < self.calls.records.len())
            }
            None => self.calls.find(function, &args),
        };
        if let Some(at) = known {
            return Ok(at);
        }
        let declared = &self.functions[function];
        if let Some(params) = declared.params.as_ref().filter(|params| params.len() != args.len()) {
            return Err(Stop::Fault(Fault::new(wrong_count(
                &declared.name,
                &params.len().to_string(),
                args.len(),
            ))));
        }
        if let Err(constraint) = declared.validate(&mut args) {
            self.refused = Some((Reason::Constraint(function as u32, constraint as u32), args));
            return Err(Stop::Discard);
        }
        // Validation may have converted `2.0` to `2`, which makes it a known call after all.
        let known = self.next_in_order.map_or_else(|| self.calls.find(function, &args), |_| None);
        Ok(known.unwrap_or_else(|| self.calls.add(function, args)))
    }

    #[inline]
    pub fn result(&mut self, at: usize) -> Result<Value, Stop> {
        let record = &self.calls.records[at];
        match &record.outcome {
            None => Err(Stop::Pending),
            Some(Outcome::Value(value)) => Ok(value.clone()),
            Some(Outcome::Failed(failure)) if failure.kind == FailureKind::Rejected => {
                self.refused = Some((Reason::Rejected(record.function as u32), Vec::new()));
                Err(Stop::Discard)
            }
            Some(Outcome::Failed(_)) => Err(Stop::CallFailed(at)),
        }
    }
}

impl Host for Recorder<'_> {
    fn call(&mut self, site: &Site, args: Vec<Value>) -> Result<Value, Stop> {
        let at = self.locate(site.function, args)?;
        if let Some(site) = site.compared {
            let record = &mut self.calls.records[at];
            record.shared |= *record.site.get_or_insert(site) != site;
        }
        self.result(at)
    }

    fn is_sequential(&self) -> bool {
        self.next_in_order.is_some()
    }
}

/// Evaluates the `let`s, the guard and the relation, in that order. `None` if the guard is false.
#[inline]
pub fn run(relation: &Relation, evaluator: &mut Evaluator<'_>) -> Result<Option<bool>, Stop> {
    evaluator.tolerance = relation.text.tolerance;
    let mut later = &relation.lets[..];
    if let Some((guard, needed)) = &relation.when {
        let earlier;
        (earlier, later) = later.split_at(*needed);
        earlier.iter().try_for_each(|expr| evaluator.bind(expr))?;
        if !evaluator.test(guard)? {
            return Ok(None);
        }
    }
    later.iter().try_for_each(|expr| evaluator.bind(expr))?;
    evaluator.conclude(&relation.holds).map(Some)
}

/// A plain evaluation with what it compared, for explaining and for the second look.
pub struct Trace {
    pub evaluation: Option<Evaluation>,
    pub comparisons: Vec<Sides>,
    /// The arguments of the call that discarded the group.
    pub refused: Vec<Value>,
}

impl Group {
    pub fn new(vars: Vec<Value>) -> Self {
        Self { vars, calls: Calls::default() }
    }

    /// `None` while the group waits for calls.
    #[inline]
    pub fn evaluate(&mut self, relation: &Relation, functions: &[Function]) -> Option<Evaluation> {
        let mut recorder = Recorder::new(functions, relation, &mut self.calls);
        let mut evaluator = Evaluator::new(&self.vars, &mut recorder);
        let result = run(relation, &mut evaluator).map(|held| held.map(|held| (held, evaluator.support)));
        let reason = recorder.refused.map(|(reason, _)| reason);
        self.evaluation(result, reason, (relation, functions))
    }

    /// Evaluates a new group up to its first calls. Gives the reason if it is discarded before any.
    #[inline]
    pub fn screen(&mut self, relation: &Relation, functions: &[Function]) -> Option<Reason> {
        match self.evaluate(relation, functions) {
            Some(Evaluation::Discarded(reason)) => Some(reason),
            _ => None,
        }
    }

    pub fn trace(&mut self, relation: &Relation, functions: &[Function]) -> Trace {
        let mut recorder = Recorder::new(functions, relation, &mut self.calls);
        let mut evaluator = Evaluator::new(&self.vars, &mut recorder);
        evaluator.comparisons = Some(Vec::new());
        let result = run(relation, &mut evaluator).map(|held| held.map(|held| (held, evaluator.support)));
        let comparisons = evaluator.comparisons.take().unwrap_or_default();
        let (reason, refused) = recorder.refused.unzip();
        Trace {
            evaluation: self.evaluation(result, reason, (relation, functions)),
            comparisons,
            refused: refused.unwrap_or_default(),
        }
    }

    #[inline]
    fn evaluation(
        &self,
        result: Result<Option<(bool, Support)>, Stop>,
        reason: Option<Reason>,
        (relation, functions): (&Relation, &[Function]),
    ) -> Option<Evaluation> {
        Some(match result {
            Err(Stop::Pending) => return None,
            Ok(Some((true, support))) => Evaluation::True {
                trivial: self.is_trivial(relation) || self.found_nothing(functions),
                empty: support == Support::Empty || (support == Support::Relative && self.got_nothing()),
            },
            Ok(Some((false, _))) => Evaluation::False,
            Ok(None) => Evaluation::Discarded(Reason::Guard),
            Err(Stop::Discard) => Evaluation::Discarded(reason.unwrap_or(Reason::Guard)),
            Err(Stop::CallFailed(at)) => Evaluation::CallFailed(at),
            Err(Stop::Fault(fault)) => Evaluation::Fault(fault),
        })
    }

    pub fn compares_a_call_with_itself(&self) -> bool {
        self.calls.records.iter().all(|record| record.shared)
    }

    /// Whether it has several calls, and each returned `None` or something empty.
    fn got_nothing(&self) -> bool {
        self.calls.records.len() > 1
            && self.calls.records.iter().all(|it| it.value().is_some_and(Value::is_nothing))
    }

    /// Whether it compared only a service's empty lists, among which every relation of lists holds.
    fn found_nothing(&self, functions: &[Function]) -> bool {
        let is_empty = |it: &CallRecord| {
            functions[it.function].is_service() && it.value().and_then(empty_lists) > Some(0)
        };
        self.calls.records.len() > 1 && self.calls.records.iter().all(is_empty)
    }

    fn is_trivial(&self, relation: &Relation) -> bool {
        let records = &self.calls.records;
        // A call that only a `let` makes may be a mere transform of the input.
        let stands_alone =
            |it: &CallRecord| !it.shared && it.site.is_some_and(|site| site >= relation.let_sites);
        records.is_empty() || (records.iter().any(|it| it.shared) && !records.iter().any(stands_alone))
    }
}

/// How many empty lists a reply has, if it says nothing else. A record may also have zeros, a status and its paging.
fn empty_lists(reply: &Value) -> Option<usize> {
    let is_wrapping =
        |name: &str| naming::role(name).is_some() || ["status", "ok", "success"].contains(&name);
    match reply {
        Value::List(items) => items.is_empty().then_some(1),
        Value::Record(fields) => fields
            .iter()
            .map(|(key, it)| match it {
                Value::List(_) | Value::Record(_) => empty_lists(it),
                _ => empty_lists(it).or(key.0.as_text().is_some_and(is_wrapping).then_some(0)),
            })
            .sum(),
        Value::None | Value::Bool(false) | Value::Int(0) => Some(0),
        _ => None,
    }
}
