//! The evaluator.
//!
//! It never waits for a call. When the [`Host`] has no result yet, the evaluator goes on to the
//! operands that Python would reach anyway, so that their calls join the same batch, and then stops
//! with [`Stop::Pending`]. The caller evaluates again once the results are in.

mod calls;
mod changes;
mod equality;
mod errors;
mod fusion;
mod lambdas;
mod loops;
mod masks;
mod members;
mod objects;
mod sequences;

use super::ast::{BinaryOp, Binding, Callee, CompareOp, LogicOp, Site, Stance, UnaryOp};
use super::compare::{Doubt, Tolerance, compare};
use super::limits::{self, Steps};
use super::{Expr, Fallible, Fault, Kind, Recipe, Span, Step, Value, access, arith, bounds};
use crate::lang::FunctionId;

/// Why an evaluation ended without a value.
#[derive(Clone, Debug)]
pub enum Stop {
    /// A call's result is not in yet.
    Pending,
    /// The group is not a valid test. The host knows why.
    Discard,
    /// A call has no result. The host numbers the calls.
    CallFailed(usize),
    /// The object has no such operation. Only a host says this.
    Lacks,
    /// The code raised an error of these classes, while the host was catching.
    Raised(std::sync::Arc<[String]>),
    Fault(Fault),
}

/// The calls that are made while errors are being caught.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Catching {
    Valid,
    /// Also those outside a function's `params` and `requires`.
    Any,
}

type Outcome<T = Value> = Result<T, Stop>;

/// Answers calls to the spec's functions.
pub trait Host {
    fn call(&mut self, site: &Site, args: Vec<Value>) -> Outcome;

    /// Whether it can build recipes and operate on objects, in the form of [`super::Recipe::into_operation`].
    fn has_workers(&self) -> bool {
        true
    }

    /// The relation's functions whose workers can have this value, with the methods of its type.
    fn homes_for(&self, _value: &Value) -> Vec<FunctionId> {
        Vec::new()
    }

    /// Ends an evaluation in which a comparison met state that cannot be read.
    fn cannot_judge(&mut self, _unread: std::sync::Arc<str>) -> Stop {
        Stop::Discard
    }

    /// From now on the code's errors are [`Stop::Raised`], whatever `rejects` says; or, with `None`, no longer.
    fn catch(&mut self, _catching: Option<Catching>) {}

    /// The arguments of a call that has been made, as its worker got them.
    fn as_sent(&mut self, _function: FunctionId, args: Vec<Value>) -> Outcome<Vec<Value>> {
        Ok(args)
    }

    /// The arguments of a valid call as its worker would get them, if that can make it as part of a recipe.
    fn for_recipe(&mut self, _function: FunctionId, _args: Vec<Value>) -> Outcome<Option<Vec<Value>>> {
        Ok(None)
    }

    /// Whether this function's worker can tell what became of the value in a call.
    fn shows_changes(&self, _home: FunctionId, _value: &Value) -> bool {
        false
    }

    /// Whether each call must be answered before the next is asked for.
    fn is_sequential(&self) -> bool {
        false
    }
}

/// The host of expressions that cannot name a function.
pub struct NoCalls;

impl Host for NoCalls {
    fn call(&mut self, _: &Site, _: Vec<Value>) -> Outcome {
        Err(Stop::Pending)
    }

    fn has_workers(&self) -> bool {
        false
    }
}

/// One comparison as it was made.
#[derive(Clone, Debug, PartialEq)]
pub struct Sides {
    pub values: [Value; 2],
    pub spans: [Span; 2],
    pub op: CompareOp,
    pub stance: Stance,
    pub held: bool,
    /// What the comprehensions round it had bound, the outermost first.
    pub locals: Vec<Value>,
}

/// What the outcome of a test rests on, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// It would be the same for any code that returns nothing: `all` of no items, a subset that is empty.
    Empty,
    /// A comparison of two computed values.
    Relative,
    /// It says something of a value by itself, as a comparison with a constant does.
    Absolute,
}

pub struct Evaluator<'a> {
    variables: &'a [Value],
    host: &'a mut dyn Host,
    lets: Vec<Outcome>,
    locals: Vec<Value>,
    steps: Steps,
    /// Whether the variables may hold recipes, which are built when they are read.
    pub builds_variables: bool,
    /// Whether several steps on objects may go to the worker as one. Then what lies between them is never seen.
    pub fuses_steps: bool,
    pub tolerance: Tolerance,
    /// That of the latest test.
    pub support: Support,
    /// When set, arithmetic carries rounding bounds and comparisons honour them.
    pub doubt: Option<Doubt>,
    /// When set, every comparison is recorded.
    pub comparisons: Option<Vec<Sides>>,
}

/// Lets the other operands be evaluated when one has no value, and keeps the stop that matters most.
///
/// A discard outranks all else: in `f(sqrt(x)) == f(x)` with an invalid `x`, the root's failure is no finding.
#[derive(Default)]
struct Siblings(Option<Stop>);

impl Siblings {
    #[inline]
    fn take<T>(&mut self, outcome: Outcome<T>, host: &dyn Host) -> Outcome<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(stop) => self.defer(stop, host).map(|()| None),
        }
    }

    fn defer(&mut self, stop: Stop, host: &dyn Host) -> Outcome<()> {
        match (&self.0, &stop) {
            (_, Stop::Discard) => return Err(stop),
            (_, Stop::Fault(fault)) if fault.is_limit() => return Err(self.0.take().unwrap_or(stop)),
            (_, Stop::Pending | Stop::CallFailed(_)) if host.is_sequential() => return Err(stop),
            // After a fault, a waiting call may still reject the group.
            (None, _) | (Some(Stop::Fault(_)), Stop::Pending) => self.0 = Some(stop),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn finish<T>(self, value: T) -> Outcome<T> {
        self.0.map_or(Ok(value), Err)
    }
}

fn at(span: Span) -> impl Fn(Fault) -> Stop {
    move |fault| Stop::Fault(fault.at(span))
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn new(variables: &'a [Value], host: &'a mut dyn Host) -> Self {
        Self {
            variables,
            host,
            lets: Vec::new(),
            locals: Vec::new(),
            steps: Steps::default(),
            builds_variables: false,
            fuses_steps: false,
            tolerance: Tolerance::default(),
            support: Support::Absolute,
            doubt: None,
            comparisons: None,
        }
    }

    /// Evaluates the next `let`. One that has no value stops only the expressions that read it.
    pub fn bind(&mut self, expr: &Expr) -> Outcome<()> {
        let value = self.eval(expr);
        Siblings::default().take(value.clone(), self.host)?;
        self.lets.push(value);
        Ok(())
    }

    /// The value of each `let` so far, if it has one.
    pub fn bound(&self) -> Vec<Option<Value>> {
        self.lets.iter().map(|value| value.clone().ok()).collect()
    }

    /// Tests `expr` as what follows the `let`s: if one of them has no value, neither has this.
    #[inline]
    pub fn conclude(&mut self, expr: &Expr) -> Outcome<bool> {
        let held = self.test(expr);
        let mut siblings = Siblings::default();
        for stop in self.lets.iter().filter_map(|value| value.as_ref().err()) {
            siblings.defer(stop.clone(), self.host)?;
        }
        let held = siblings.take(held, self.host)?;
        siblings.finish(held == Some(true))
    }

    pub fn test(&mut self, expr: &Expr) -> Outcome<bool> {
        match &expr.kind {
            Kind::Compare(first, rest, stance) => self.chain(first, rest, *stance),
            Kind::Unary(UnaryOp::Not, operand) => self.test(operand).map(|held| !held),
            Kind::Logic(op, sides) => {
                let decisive = *op == LogicOp::Or;
                if self.test(&sides[0])? == decisive {
                    return Ok(decisive);
                }
                let (earlier, held) = (self.support, self.test(&sides[1])?);
                if held != decisive {
                    self.support = self.support.max(earlier);
                }
                Ok(held)
            }
            Kind::If(parts) => {
                let branch = if self.test(&parts[1])? { &parts[0] } else { &parts[2] };
                self.test(branch)
            }
            kind => {
                let value = self.eval(expr)?;
                if !matches!(kind, Kind::Call(call) if matches!(call.callee, Callee::Builtin(_) | Callee::Method(_)))
                {
                    self.support = Support::Absolute;
                }
                self.truth(&value)
            }
        }
    }

    /// The value of plain float arithmetic, without building a [`Value`] for each operand.
    fn float(&self, expr: &Expr) -> Option<f64> {
        match &expr.kind {
            Kind::Name(_, Binding::Variable(slot)) => match self.variables[*slot] {
                Value::Float(x) => Some(x),
                _ => None,
            },
            Kind::Literal(Value::Float(x)) | Kind::Name(_, Binding::Constant(x)) => Some(*x),
            Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), sides) => {
                let (a, b) = match &sides[0].kind {
                    Kind::Literal(Value::Int(n)) => (*n as f64, self.float(&sides[1])?),
                    _ => (self.float(&sides[0])?, self.float_or_literal(&sides[1])?),
                };
                Some(match op {
                    BinaryOp::Add => a + b,
                    BinaryOp::Sub => a - b,
                    _ => a * b,
                })
            }
            _ => None,
        }
    }

    #[inline]
    fn float_or_literal(&self, expr: &Expr) -> Option<f64> {
        match &expr.kind {
            Kind::Literal(Value::Int(n)) if n.unsigned_abs() < 1 << 53 => Some(*n as f64),
            _ => self.float(expr),
        }
    }

    #[inline]
    pub fn eval(&mut self, expr: &Expr) -> Outcome {
        match &expr.kind {
            Kind::Name(_, Binding::Variable(slot)) if self.builds_variables => {
                self.build(&self.variables[*slot])
            }
            Kind::Name(_, Binding::Variable(slot)) => Ok(self.variables[*slot].clone()),
            Kind::Literal(Value::Int(n)) => Ok(Value::Int(*n)),
            _ if self.fuses_steps
                && let Some(value) = self.fused_value(expr)? =>
            {
                Ok(value)
            }
            Kind::Binary(op, sides) => self.binary(expr, *op, sides),
            Kind::Call(call) => self.call(call, expr.span),
            _ => self.compound(expr),
        }
    }

    fn binary(&mut self, expr: &Expr, op: BinaryOp, sides: &[Expr; 2]) -> Outcome {
        if self.doubt.is_none()
            && let Some(x) = self.float(expr)
        {
            return Ok(Value::Float(x));
        }
        let (left, right) = self.pair(&sides[0], &sides[1])?;
        self.apply(op, [left, right], expr.span)
    }

    fn apply(&mut self, op: BinaryOp, mut sides: [Value; 2], span: Span) -> Outcome {
        let typed = sides.iter().any(|side| matches!(side, Value::Typed(_))).then(|| sides.clone());
        if let Some(result) = self.own_or_plain(Step::Operator, op.symbol(), &mut sides, span)? {
            return Ok(result);
        }
        if op.level() < BinaryOp::Add.level() || op == BinaryOp::Sub {
            self.unify_sets(&mut sides)?;
        }
        let [left, right] = sides.map(Value::into_operand);
        let apply = if self.doubt.is_some() { bounds::binary } else { arith::binary };
        match (apply(op, &left, &right), typed) {
            // As `|` of two flags, which are names in a relation.
            (Err(fault), Some(typed)) if !fault.is_limit() => {
                self.operate(Recipe::new(Step::Operator, op.symbol(), &typed))?.ok_or_else(|| at(span)(fault))
            }
            (result, _) => result.and_then(|value| self.built(value)).map_err(at(span)),
        }
    }

    fn compound(&mut self, expr: &Expr) -> Outcome {
        let result = match &expr.kind {
            Kind::Literal(value) => Ok(self.constant(value.clone())),
            Kind::Name(_, Binding::Constant(x)) => Ok(self.constant(Value::Float(*x))),
            Kind::Name(_, Binding::Local(slot)) => Ok(self.locals[*slot].clone()),
            Kind::Name(_, Binding::Let(slot)) => return self.lets[*slot].clone(),
            Kind::Unary(op, operand) => {
                return self.eval(operand).and_then(|it| self.unary(*op, it, expr.span));
            }
            Kind::Compare(..) => Ok(Value::Bool(self.test(expr)?)),
            Kind::Logic(op, sides) => {
                let left = self.eval(&sides[0])?;
                return if self.truth(&left)? == (*op == LogicOp::Or) {
                    Ok(left)
                } else {
                    self.eval(&sides[1])
                };
            }
            Kind::If(parts) => {
                let branch = if self.test(&parts[1])? { &parts[0] } else { &parts[2] };
                return self.eval(branch);
            }
            Kind::List(items) => self.all(items).map(|items| self.built(Value::List(items.into())))?,
            Kind::Set(items) => {
                self.all(items).and_then(|items| self.set_of(items)).map(|set| self.built(set))?
            }
            Kind::Record(parts) => self.record(parts).map(|record| self.built(record))?,
            Kind::Field(subject, name) => {
                let subject = self.eval(subject)?;
                return self.attribute(&subject, name, expr.span);
            }
            Kind::Index(parts) => {
                let mut siblings = Siblings::default();
                let subject = siblings.take(self.eval(&parts[0]), self.host)?;
                let key = siblings.take(self.operand(&parts[1]), self.host)?;
                siblings.finish(())?;
                return self.item([subject, key].map(Option::unwrap_or_default), expr.span);
            }
            Kind::Pick(parts) => return self.picked(&parts[0], &parts[1..], expr.span),
            Kind::Slice(parts) => {
                let mut parts = self.all(&parts[..])?;
                if let Some(part) = self.own_or_plain(Step::Slice, "", &mut parts, expr.span)? {
                    return Ok(part);
                }
                access::slice(&parts[0], &parts[1], &parts[2], &parts[3]).and_then(|part| self.built(part))
            }
            Kind::Spread(fields) => self.eval(fields)?.to_content("`**`"),
            Kind::Comprehension(loops) => return self.collect(loops),
            Kind::Lambda(params, body) => return self.lambda(params, body),
            _ => Err(Fault::new(format!("`{expr}` has no value here"))),
        };
        result.map_err(at(expr.span))
    }

    fn record(&mut self, parts: &[Expr]) -> Outcome {
        let (values, mut fields) = (self.all(parts)?, Vec::new());
        for (written, pair) in parts.chunks(2).zip(values.chunks(2)) {
            match (&written[0].kind, &pair[0]) {
                (Kind::Spread(_), Value::Record(own)) => {
                    fields.extend(own.iter().map(|(key, value)| (key.0.clone(), value.clone())));
                }
                (Kind::Spread(_), other) => {
                    return Err(at(written[0].span)(Fault::expected("a record", other)));
                }
                (_, key) => fields.push((key.clone(), pair[1].clone())),
            }
        }
        self.record_of(fields)
    }

    fn unary(&mut self, op: UnaryOp, operand: Value, span: Span) -> Outcome {
        let name = match op {
            UnaryOp::Not => return self.truth(&operand).map(|held| Value::Bool(!held)),
            UnaryOp::Minus => "neg",
            UnaryOp::Plus => "pos",
            UnaryOp::Invert => "invert",
        };
        let mut operand = [operand.into_operand()];
        let own = self.own_or_plain(Step::Builtin, name, &mut operand, span)?;
        own.map_or_else(|| arith::unary(op, &operand[0]).map_err(at(span)), Ok)
    }

    fn constant(&self, value: Value) -> Value {
        if self.doubt.is_some() { bounds::constant(value) } else { value }
    }

    /// Charges a new value to the limits.
    #[inline]
    fn built(&mut self, value: Value) -> Fallible<Value> {
        if !matches!(value, Value::Float(_) | Value::Int(_) | Value::Bool(_)) {
            let weight = value.weight();
            limits::check_items(weight)?;
            self.steps.spend(weight)?;
        }
        Ok(value)
    }

    #[inline]
    fn pair(&mut self, left: &Expr, right: &Expr) -> Outcome<(Value, Value)> {
        let mut siblings = Siblings::default();
        let left = siblings.take(self.eval(left), self.host)?;
        let right = siblings.take(self.eval(right), self.host)?;
        left.zip(right).ok_or_else(|| siblings.0.unwrap_or(Stop::Pending))
    }

    fn all(&mut self, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        self.each(exprs, Self::eval)
    }

    /// Of a call that can take masks.
    fn arguments(&mut self, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        self.each(exprs, Self::operand)
    }

    #[inline]
    fn each(&mut self, exprs: &[Expr], eval: impl Fn(&mut Self, &Expr) -> Outcome) -> Outcome<Vec<Value>> {
        let mut siblings = Siblings::default();
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            if let Some(x) = self.float(expr).filter(|_| self.doubt.is_none()) {
                values.push(Value::Float(x));
            } else if let Kind::Star(items) = &expr.kind {
                let items = self.eval(items).and_then(|items| self.iterated(items, expr.span));
                if let Some(items) = siblings.take(items, self.host)? {
                    values.extend_from_slice(&items.items().map_err(at(expr.span))?);
                    limits::check_items(values.len()).map_err(at(expr.span))?;
                }
            } else if let Some(value) = siblings.take(eval(self, expr), self.host)? {
                values.push(value);
            }
        }
        siblings.finish(values)
    }

    fn chain(&mut self, first: &Expr, rest: &[(CompareOp, Expr)], stance: Stance) -> Outcome<bool> {
        let is_plain = self.doubt.is_none() && self.comparisons.is_none();
        if is_plain
            && let [(op, second)] = rest
            && let Some(a) = self.float(first)
            && let Some(b) = self.float_or_literal(second)
            && let Some(held) = self.compare_floats(a, *op, b)
        {
            self.support = Support::Absolute;
            return Ok(held);
        }
        if self.fuses_steps
            && let [(op, second)] = rest
            && let Some(held) = self.fused_comparison(first, *op, second)?
        {
            self.support = Support::Relative;
            return Ok(held);
        }
        let (mut left, mut right) = self.pair(first, &rest[0].1)?;
        let (mut left_side, mut support) = (first, Support::Empty);
        for (place, (op, side)) in rest.iter().enumerate() {
            if place > 0 {
                left = std::mem::replace(&mut right, self.eval(side)?);
            }
            let quick = match (&left, &right) {
                (Value::Float(a), Value::Float(b)) if is_plain => self.compare_floats(*a, *op, *b),
                _ => None,
            };
            let held = match quick {
                Some(held) => held,
                None if left.holds_made() || right.holds_made() => {
                    self.compare_objects([&left, &right], *op, stance, left_side.span.to(side.span))?
                }
                None => (self.steps.spend(right.as_list().map_or(0, <[Value]>::len)))
                    .and_then(|()| {
                        compare((&left, *op, &right), stance, &self.tolerance, self.doubt.as_mut())
                    })
                    .map_err(at(left_side.span.to(side.span)))?,
            };
            if let Some(comparisons) = &mut self.comparisons {
                let (values, spans) = ([left.untyped(), right.untyped()], [left_side.span, side.span]);
                let locals = self.locals.iter().map(Value::untyped).collect();
                comparisons.push(Sides { values, spans, op: *op, stance, held, locals });
            }
            support = support.max(support_of([(left_side, &left), (side, &right)], *op));
            self.support = support;
            if !held {
                return Ok(false);
            }
            left_side = side;
        }
        Ok(true)
    }

    #[inline]
    fn compare_floats(&self, a: f64, op: CompareOp, b: f64) -> Option<bool> {
        let order = a.partial_cmp(&b)?;
        match op {
            CompareOp::Close => Some(self.tolerance.close(a, b)),
            CompareOp::Eq => Some(order.is_eq()),
            CompareOp::Ne => Some(order.is_ne()),
            CompareOp::Lt => Some(order.is_lt()),
            CompareOp::Le => Some(order.is_le()),
            CompareOp::Gt => Some(order.is_gt()),
            CompareOp::Ge => Some(order.is_ge()),
            _ => None,
        }
    }
}

#[inline]
fn support_of(sides: [(&Expr, &Value); 2], op: CompareOp) -> Support {
    let is_written_out = |side: &Expr| match &side.kind {
        Kind::List(items) | Kind::Record(items) => items.is_empty(),
        Kind::Call(call) => call.args.is_empty() && matches!(call.callee, Callee::Builtin(_)),
        kind => matches!(kind, Kind::Literal(_)),
    };
    let [(_, left), (_, right)] = sides;
    let is_empty_set =
        |side: &Value| matches!(side.bare(), Value::Set(_) | Value::View(_)) && side.is_nothing();
    let is_empty = match op {
        _ if left.as_object().or(right.as_object()).is_some_and(|object| !object.is_table) => false,
        CompareOp::NotIn => right.is_nothing(),
        _ if sides.iter().any(|side| is_written_out(side.0)) => return Support::Absolute,
        CompareOp::In => left.as_text() == Some(""),
        CompareOp::Le if is_empty_set(left) => true,
        CompareOp::Ge if is_empty_set(right) => true,
        _ => left.is_nothing() && right.is_nothing(),
    };
    if is_empty { Support::Empty } else { Support::Relative }
}
