//! `[functions.NAME]`: the code under test, and which calls to it are valid.

use std::time::Duration;

use super::Text;
use super::domains::Domains;
use super::location::Location;
use super::param::Param;
use super::runtime::Runtime;
use crate::domain::{Domain, FrameLayout, Template};
use crate::lang::{Evaluator, Expr, Fault, FunctionId, NoCalls, Value};

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub location: Location,
    /// `None` takes any arguments.
    pub params: Option<Vec<Param>>,
    pub requires: Vec<(Text, Expr)>,
    /// Otherwise the domains of `params` only guide the draws.
    pub validates: bool,
    /// It is what the code under test is compared with, and is neither explored nor mutated.
    pub is_reference: bool,
    /// Its relations are from an untrusted source, and may use only ordinary members of its objects.
    pub is_guarded: bool,
    /// Entries of the catalog.
    pub like: Vec<Text>,
    /// A record of keyword arguments for every call.
    pub fixed: Value,
    pub rejects: Vec<String>,
    /// Present on a stateful function.
    pub reset: Option<Reset>,
    pub timeout: Duration,
    pub load_timeout: Duration,
    /// Megabytes that a worker may grow by.
    pub memory: usize,
    pub workers: usize,
    /// The most calls that it takes at once, each parameter as a column.
    pub batch: Option<usize>,
    pub seeds: Seeds,
    /// The spec's, which all of its functions share.
    pub domains: std::sync::Arc<Domains>,
}

/// The user's own inputs.
#[derive(Clone, Debug, Default)]
pub struct Seeds {
    /// The files that are each a seed.
    pub files: Vec<std::path::PathBuf>,
    pub rows: std::sync::Arc<[Seed]>,
}

#[derive(Clone, Debug)]
pub struct Seed {
    pub args: Vec<Value>,
    /// The ways to read its `expected` cell: `12` may be a number or text. Empty if it has none.
    pub expected: Vec<Value>,
    /// `cases.csv, row 4`.
    pub origin: String,
}

/// How a stateful function gets a clean start for each group.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a function has at most one")]
pub enum Reset {
    Call(Location),
    Restart,
}

impl Function {
    pub fn params(&self) -> &[Param] {
        self.params.as_deref().unwrap_or_default()
    }

    pub fn param_names(&self) -> Option<Vec<String>> {
        self.params.as_ref().map(|params| params.iter().map(|param| param.name.clone()).collect())
    }

    pub fn uses_domain(&self, constructor: &str) -> bool {
        self.params().iter().any(|param| param.uses_domain(constructor))
    }

    /// For each parameter, where it has frames. Empty if none has any.
    pub fn frame_layouts(&self) -> Vec<Option<FrameLayout>> {
        if !self.uses_domain("frame") {
            return Vec::new();
        }
        // A domain that depends on earlier parameters may be empty for their smallest values, or for their largest.
        let mut examples = [Value::None, Value::Int(i64::MAX)].map(|end| (end, Vec::new()));
        let mut layout = |param: &Param| {
            let layouts = examples.each_mut().map(|(end, earlier)| {
                let domain = param.domain.build(earlier).ok();
                earlier.push(domain.as_ref().map(|domain| domain.fit(end.clone())).unwrap_or_default());
                domain?.frame_layout()
            });
            layouts.into_iter().flatten().next()
        };
        self.params().iter().map(&mut layout).collect()
    }

    /// `Span.union` for a member that is named after its class, and otherwise its name.
    pub fn label(&self) -> String {
        let symbol = &self.location.symbol;
        let is_member =
            symbol.contains('.') && crate::lang::rewrite::identifier(&symbol.replace('.', "_")) == self.name;
        if is_member { symbol } else { &self.name }.clone()
    }

    pub fn is_service(&self) -> bool {
        self.location.runtime == Runtime::Service
    }

    /// The parameters that a call may leave out, each with what then stands in its place. For a service that is
    /// `None`, and those that may be `None` need no mark.
    pub(super) fn omissible(&self) -> Vec<(String, Value)> {
        let is_omissible = |param: &&Param| {
            let may_be_none = || param.domain.fixed().is_none_or(|domain| domain.contains(&Value::None));
            param.is_optional || (self.is_service() && may_be_none())
        };
        let absent = if self.is_service() { Value::None } else { Value::omitted() };
        self.params().iter().filter(is_omissible).map(|param| (param.name.clone(), absent.clone())).collect()
    }

    /// Whether its results may be objects. One that keeps state or takes batches cannot be run again for each use.
    pub fn has_objects(&self) -> bool {
        self.location.runtime.has_objects() && !self.is_stateful() && self.batch.is_none()
    }

    /// The functions whose results its parameters take.
    pub fn makers(&self) -> indexmap::IndexSet<FunctionId> {
        self.params()
            .iter()
            .flat_map(|param| &param.written)
            .flat_map(|written| self.domains.makers_in(written))
            .collect()
    }

    pub fn is_stateful(&self) -> bool {
        self.reset.is_some()
    }

    pub(super) fn expressions(&self) -> impl Iterator<Item = &Text> {
        self.params().iter().map(|param| &param.text).chain(self.requires.iter().map(|(text, _)| text))
    }

    /// The domains, then `requires`: what [`Self::validate`] numbers.
    pub fn constraint(&self, number: usize) -> Option<&Text> {
        self.expressions().nth(number)
    }

    /// Why the argument that [`Self::validate`] refused can never fit, if that is for a time in the place of
    /// text or a number, or the reverse.
    pub fn misfit_time(&self, at: usize, args: &[Value]) -> Option<Fault> {
        let (param, arg) = (self.params().get(at)?, &args[at]);
        let domain = param.domain.build(&args[..at]).ok()?;
        let example = domain.required().simplest();
        let is_misfit = |time: &Value, other: &Value| match time {
            Value::Moment(_) => other.as_text().is_some(),
            Value::Duration(_) => other.is_number(),
            _ => false,
        };
        let time = match domain.required() {
            Domain::Either(_) | Domain::OneOf(_) => return None,
            Domain::Duration(..) if is_misfit(&example, arg) => &example,
            _ => Some(arg).filter(|arg| is_misfit(arg, &example))?,
        };
        let (wanted, given, advice) = (example.type_name(), arg.type_name(), time.time_advice());
        Some(Fault::new(format!("`{}` takes {wanted} as `{}`, not {given}{advice}", self.name, param.name)))
    }

    /// Converts `args` to the parameters' types, or gives the number of the first constraint that they
    /// break. A constraint that cannot be evaluated is broken.
    #[inline]
    pub fn validate(&self, args: &mut [Value]) -> Result<(), usize> {
        let params = self.params();
        for (at, param) in params.iter().enumerate() {
            let (earlier, rest) = args.split_at_mut(at);
            let admitted = match &param.domain {
                Template::Fixed(domain) => domain.admit(&mut rest[0]),
                dependent => dependent.build(earlier).is_ok_and(|domain| domain.admit(&mut rest[0])),
            };
            if !admitted && !self.takes_outside_domain(at, args) {
                return Err(at);
            }
        }
        if self.requires.is_empty() {
            return Ok(());
        }
        let mut host = NoCalls;
        let mut evaluator = Evaluator::new(args, &mut host);
        let is_broken = |(_, expr): &(Text, Expr)| {
            !matches!(evaluator.test(expr), Ok(true)) && !self.needs_omitted(expr, args)
        };
        self.requires.iter().position(is_broken).map_or(Ok(()), |at| Err(params.len() + at))
    }

    /// No domain can list all functions, and none speaks of an argument that is left out.
    #[cold]
    fn takes_outside_domain(&self, at: usize, args: &[Value]) -> bool {
        let (param, arg) = (&self.params()[at], &args[at]);
        let is_for_functions =
            matches!(param.domain.fixed(), Some(Domain::OneOf(own)) if own.iter().all(Value::is_function));
        !self.validates
            || arg.is_omitted()
            || (param.is_optional && self.is_service() && *arg == Value::None)
            || (is_for_functions && (arg.is_function() || arg.as_object().is_some()))
            || param.written.as_ref().is_some_and(|written| self.needs_omitted(written, args))
    }

    fn needs_omitted(&self, expr: &Expr, args: &[Value]) -> bool {
        self.params().iter().zip(args).any(|(param, arg)| arg.is_omitted() && expr.uses(&param.name))
    }
}
