//! A group: one evaluation of a relation, with the calls that it has led to so far.

use super::calls::{CallRecord, Calls, Reason, Recorder};
use crate::lang::{Evaluator, Fault, Recipe, Sides, Step, Stop, Support, Value};
use crate::spec::{Function, Relation};

/// In a trace, the key of the result of a call that returned its own object.
const RETURNS_ITSELF: &str = "self";

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub vars: Vec<Value>,
    pub calls: Calls,
    /// Only whether it passes is of interest, so its steps on objects may be fused. It is unset once it does not.
    pub is_hasty: bool,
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

/// Evaluates the `let`s, the guard and the relation, in that order. `None` if the guard is false.
#[inline]
pub fn run_relation(relation: &Relation, evaluator: &mut Evaluator<'_>) -> Result<Option<bool>, Stop> {
    (evaluator.tolerance, evaluator.builds_variables) = (relation.text.tolerance, relation.has_recipes);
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
    pub lets: Vec<Option<Value>>,
    /// The arguments of the call that discarded the group.
    pub refused: Vec<Value>,
}

impl Group {
    pub fn new(vars: Vec<Value>) -> Self {
        Self { vars, ..Self::default() }
    }

    /// `None` while the group waits for calls.
    #[inline]
    pub fn evaluate(&mut self, relation: &Relation, functions: &[Function]) -> Option<Evaluation> {
        let mut recorder = Recorder::new(functions, relation, &mut self.calls);
        let mut evaluator = Evaluator::new(&self.vars, &mut recorder);
        evaluator.fuses_steps = self.is_hasty;
        let (result, support) = (run_relation(relation, &mut evaluator), evaluator.support);
        let reason = recorder.refused.map(|(reason, _)| reason);
        if self.is_hasty && !matches!(result, Err(Stop::Pending) | Ok(None | Some(true))) {
            self.is_hasty = false;
            self.calls.clear();
            return self.evaluate(relation, functions);
        }
        self.evaluation((result, support), reason, (relation, functions))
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
        let (result, support) = (run_relation(relation, &mut evaluator), evaluator.support);
        let (comparisons, lets) = (evaluator.comparisons.take().unwrap_or_default(), evaluator.bound());
        let (reason, refused) = recorder.refused.unzip();
        Trace {
            evaluation: self.evaluation((result, support), reason, (relation, functions)),
            comparisons,
            lets,
            refused: refused.unwrap_or_default(),
        }
    }

    #[inline]
    fn evaluation(
        &self,
        (result, support): (Result<Option<bool>, Stop>, Support),
        reason: Option<Reason>,
        (relation, functions): (&Relation, &[Function]),
    ) -> Option<Evaluation> {
        Some(match result {
            Err(Stop::Pending) => return None,
            Ok(Some(true)) => Evaluation::True {
                trivial: self.is_trivial(relation) || self.found_nothing(functions),
                empty: support == Support::Empty
                    || (support == Support::Relative && (self.got_nothing() || self.traced_nothing())),
            },
            Ok(Some(false)) => Evaluation::False,
            Ok(None) => Evaluation::Discarded(Reason::Guard),
            Err(Stop::Discard | Stop::Lacks | Stop::Raised(_)) => {
                Evaluation::Discarded(reason.unwrap_or(Reason::Guard))
            }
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

    /// Whether it made objects and traced calls on them, of which none gave anything.
    fn traced_nothing(&self) -> bool {
        let is_trace = |record: &CallRecord| {
            Recipe::operation(&record.args).is_some_and(|recipe| recipe.step == Step::Trace)
        };
        let is_idle = |result: &Value| *result == Value::None || result.get(RETURNS_ITSELF).is_some();
        let says_nothing = |record: &CallRecord| match record.value() {
            Some(results) if is_trace(record) => results.as_list().unwrap_or_default().iter().all(is_idle),
            made => record.is_call() && made.is_some_and(|made| made.as_object().is_some()),
        };
        self.calls.records.iter().all(says_nothing) && self.calls.records.iter().any(is_trace)
    }

    /// Whether it compared only a service's empty lists, among which every relation of lists holds.
    fn found_nothing(&self, functions: &[Function]) -> bool {
        let is_empty = |it: &CallRecord| {
            it.value().is_some_and(|reply| functions[it.function].location.found_nothing(reply))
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
