//! The calls of one group, and the host that validates and records them.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use super::arguments::Destination;
use super::guard::forbidden_member;
use crate::lang::ast::Site;
use crate::lang::resolve::wrong_count;
use crate::lang::{Catching, Fault, FunctionId, Host, Recipe, Stop, Value};
use crate::languages;
use crate::spec::{Function, Relation};
use crate::target::{Failure, FailureKind, Outcome};

/// Up to this many calls are searched one by one; more get an index.
const FEW_CALLS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Calls {
    pub records: Vec<CallRecord>,
    /// What a comparison could not read, for [`Reason::Unread`].
    pub unread: Option<Arc<str>>,
    /// Hashes of the records past `FEW_CALLS`.
    index: HashMap<u64, Vec<usize>, fnv::FnvBuildHasher>,
}

#[derive(Clone, Debug)]
pub struct CallRecord {
    pub function: FunctionId,
    pub args: Vec<Value>,
    /// `None` while the call waits to be made.
    pub outcome: Option<Outcome>,
    /// The first compared site that asked for it, and whether another did too.
    pub(super) site: Option<usize>,
    pub(super) shared: bool,
    /// It is outside its function's `params` or `requires`.
    is_unchecked: bool,
}

/// Why a group is not a valid test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// The variable's domain has no member for the earlier variables.
    EmptyDomain(u32),
    Guard,
    /// A function, and the number of its constraint.
    Constraint(FunctionId, u32),
    Rejected(FunctionId),
    /// A comparison found no difference in state that it could read only in part.
    Unread,
    /// Every input of the relation's corpus has had its turn.
    Exhausted,
}

impl CallRecord {
    /// Whether it is the first call that the relation writes out: in `f(2 * x) == f(x)`, the follow-up.
    pub fn is_lead(&self) -> bool {
        self.site == Some(0)
    }

    /// Whether it only asked an object for an operation that it lacks.
    pub fn is_lacking(&self) -> bool {
        self.failure().is_some_and(|failure| failure.kind == FailureKind::Lacks)
    }

    /// Whether it is worth showing: it stands for something that the relation writes, and was made.
    pub fn is_telling(&self) -> bool {
        !self.is_lacking() && !Recipe::operation(&self.args).is_some_and(|recipe| recipe.step.is_internal())
    }

    /// Whether it is a call of its function, and not an operation on an object.
    pub fn is_call(&self) -> bool {
        Recipe::operation(&self.args).is_none()
    }

    /// Whether the relation writes it out, as a compared call or as an operation.
    pub fn is_written(&self) -> bool {
        self.site.is_some() || !self.is_call()
    }

    pub fn value(&self) -> Option<&Value> {
        self.outcome.as_ref()?.value()
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.outcome.as_ref()?.failure()
    }
}

impl Calls {
    fn hash(function: FunctionId, args: &[Value]) -> u64 {
        fnv::FnvBuildHasher::default().hash_one((function, args))
    }

    #[inline]
    pub fn find(&self, function: FunctionId, args: &[Value]) -> Option<usize> {
        let is_it = |&at: &usize| {
            self.records.get(at).is_some_and(|record| record.function == function && record.args == args)
        };
        let first = (0..self.records.len().min(FEW_CALLS)).find(is_it);
        if first.is_some() || self.records.len() <= FEW_CALLS {
            return first;
        }
        self.index.get(&Self::hash(function, args))?.iter().copied().find(is_it)
    }

    /// Moves the calls that only built a variable behind those that the relation writes out.
    pub fn put_written_first(&mut self) {
        if self.records.len() <= FEW_CALLS {
            self.records.sort_by_key(|record| !record.is_written());
        }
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
    pub fn add(&mut self, function: FunctionId, args: Vec<Value>) -> usize {
        if self.records.len() >= FEW_CALLS {
            self.index.entry(Self::hash(function, &args)).or_default().push(self.records.len());
        }
        self.records.push(CallRecord {
            function,
            args,
            outcome: None,
            site: None,
            shared: false,
            is_unchecked: false,
        });
        self.records.len() - 1
    }
}

/// Answers a relation's calls from a group's records, and validates and records those that are new.
pub struct Recorder<'a> {
    pub functions: &'a [Function],
    /// Those that the relation calls.
    called: &'a [FunctionId],
    pub calls: &'a mut Calls,
    /// With a stateful function no calls are merged: they are known by their order.
    pub next_in_order: Option<usize>,
    /// The latest invalid call, and why.
    pub refused: Option<(Reason, Vec<Value>)>,
    catching: Option<Catching>,
}

impl<'a> Recorder<'a> {
    #[inline]
    pub fn new(functions: &'a [Function], relation: &'a Relation, calls: &'a mut Calls) -> Self {
        let is_stateful = relation.functions.iter().any(|&function| functions[function].is_stateful());
        Self {
            functions,
            called: &relation.functions,
            calls,
            next_in_order: is_stateful.then_some(0),
            refused: None,
            catching: None,
        }
    }

    /// The position of the call's record.
    #[inline]
    pub fn locate(&mut self, function: FunctionId, mut args: Vec<Value>) -> Result<usize, Stop> {
        let known = match &mut self.next_in_order {
            Some(next) => {
                Some(std::mem::replace(next, *next + 1)).filter(|&at| at < self.calls.records.len())
            }
            None => self.calls.find(function, &args),
        };
        if let Some(at) = known {
            // What `raises` has asked for need not be valid.
            let may_be_invalid = self.calls.records[at].is_unchecked && self.catching != Some(Catching::Any);
            if !may_be_invalid {
                return Ok(at);
            }
        }
        if self.functions[function].is_guarded
            && let Some(member) = forbidden_member(&args)
        {
            return Err(Stop::Fault(Fault::new(format!("the member `{member}` is not allowed in a reply"))));
        }
        if Recipe::operation(&args).is_some() {
            return Ok(self.calls.add(function, args));
        }
        let is_valid = self.prepare(function, &mut args)?;
        // Validation may have converted `2.0` to `2`, which makes it a known call after all.
        let known = self.next_in_order.map_or_else(|| self.calls.find(function, &args), |_| None);
        let at = known.unwrap_or_else(|| self.calls.add(function, args));
        self.calls.records[at].is_unchecked = !is_valid;
        Ok(at)
    }

    /// Makes `args` what the worker gets. An invalid call is refused, unless `raises` asks for it: then this is false.
    #[inline]
    fn prepare(&mut self, function: FunctionId, args: &mut Vec<Value>) -> Result<bool, Stop> {
        let declared = &self.functions[function];
        if let Some(params) = declared.params.as_ref().filter(|params| params.len() != args.len()) {
            return Err(Stop::Fault(Fault::new(wrong_count(
                &declared.name,
                &params.len().to_string(),
                args.len(),
            ))));
        }
        let given = args.iter().any(Value::holds_made).then(|| args.clone());
        if given.is_some() {
            args.iter_mut().for_each(|arg| *arg = arg.untyped());
        }
        let broken = declared.validate(args).err();
        if let Some(constraint) = broken.filter(|_| self.catching != Some(Catching::Any)) {
            if let Some(fault) = declared.misfit_time(constraint, args) {
                return Err(Stop::Fault(fault));
            }
            self.refused = Some((Reason::Constraint(function, constraint as u32), std::mem::take(args)));
            return Err(Stop::Discard);
        }
        let destination = Destination { functions: self.functions, function: declared };
        for (arg, given) in args.iter_mut().zip(given.iter().flatten()) {
            *arg = destination.sent(given, Some(arg)).map_err(Stop::Fault)?;
        }
        Ok(broken.is_none())
    }

    #[inline]
    pub fn result(&mut self, at: usize) -> Result<Value, Stop> {
        let record = &self.calls.records[at];
        match &record.outcome {
            None => Err(Stop::Pending),
            Some(Outcome::Value(value)) => Ok(value.clone()),
            Some(Outcome::Typed(result)) => Ok(result.typed.clone()),
            Some(Outcome::Failed(failure)) if self.catching.is_some() && !failure.classes.is_empty() => {
                Err(Stop::Raised(failure.classes.as_slice().into()))
            }
            Some(Outcome::Failed(failure)) if failure.kind == FailureKind::Rejected => {
                self.refused = Some((Reason::Rejected(record.function), Vec::new()));
                Err(Stop::Discard)
            }
            Some(Outcome::Failed(failure)) if failure.kind == FailureKind::Lacks => Err(Stop::Lacks),
            Some(Outcome::Failed(_)) => Err(Stop::CallFailed(at)),
        }
    }
}

impl Host for Recorder<'_> {
    #[inline]
    fn call(&mut self, site: &Site, args: Vec<Value>) -> Result<Value, Stop> {
        let at = self.locate(site.function, args)?;
        if let Some(site) = site.compared {
            let record = &mut self.calls.records[at];
            record.shared |= *record.site.get_or_insert(site) != site;
        }
        self.result(at)
    }

    fn homes_for(&self, value: &Value) -> Vec<FunctionId> {
        let is_fit = |&function: &FunctionId| {
            let location = &self.functions[function].location;
            languages::of(location.runtime).is_some_and(|language| (language.has_methods_of)(value))
                && value.home().is_none_or(|home| self.functions[home].location.shares_process(location))
        };
        self.called.iter().copied().filter(is_fit).collect()
    }

    fn catch(&mut self, catching: Option<Catching>) {
        self.catching = catching;
    }

    fn as_sent(&mut self, function: FunctionId, args: Vec<Value>) -> Result<Vec<Value>, Stop> {
        self.locate(function, args).map(|at| self.calls.records[at].args.clone())
    }

    fn for_recipe(&mut self, function: FunctionId, mut args: Vec<Value>) -> Result<Option<Vec<Value>>, Stop> {
        let declared = &self.functions[function];
        // A constraint may ask for an object's fields, which only building it tells.
        let can_be_unbuilt = |recipe: &&Recipe| {
            let is_near = |home: FunctionId| self.functions[home].location.shares_process(&declared.location);
            recipe.home.is_none_or(|home| is_near(home) && declared.requires.is_empty())
        };
        let can_wait = declared.has_objects()
            && !self.is_sequential()
            && self.catching.is_none()
            && Value::recipes(&args).iter().all(can_be_unbuilt);
        Ok((can_wait && self.prepare(function, &mut args)?).then_some(args))
    }

    fn shows_changes(&self, home: FunctionId, value: &Value) -> bool {
        let function = &self.functions[home];
        let language = languages::of(function.location.runtime);
        function.has_objects()
            && match value.home().filter(|_| value.as_object().is_some()) {
                Some(maker) => self.functions[maker].location.shares_process(&function.location),
                None => language.is_some_and(|language| language.shows_changed_lists),
            }
    }

    fn cannot_judge(&mut self, unread: Arc<str>) -> Stop {
        (self.refused, self.calls.unread) = (Some((Reason::Unread, Vec::new())), Some(unread));
        Stop::Discard
    }

    fn is_sequential(&self) -> bool {
        self.next_in_order.is_some()
    }
}
