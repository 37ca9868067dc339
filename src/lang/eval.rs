//! The evaluator.
//!
//! It never waits for a call. When the [`Host`] has no result yet, the evaluator goes on to the
//! operands that Python would reach anyway, so that their calls join the same batch, and then stops
//! with [`Stop::Pending`]. The caller evaluates again once the results are in.

use super::ast::{
    BinaryOp, Binding, Call, Callee, Clause, Collection, CompareOp, Comprehension, LogicOp, Pattern, Site,
    Stance, UnaryOp,
};
use super::builtins::{Arguments, Builtin};
use super::compare::{Doubt, Tolerance, compare};
use super::limits::{self, Steps};
use super::pick::{Axis, pick};
use super::{Expr, Fallible, Fault, Kind, Span, Value, access, arith, array, bounds};

/// Why an evaluation ended without a value.
#[derive(Clone, Debug)]
pub enum Stop {
    /// A call's result is not in yet.
    Pending,
    /// The group is not a valid test. The host knows why.
    Discard,
    /// A call has no result. The host numbers the calls.
    CallFailed(usize),
    Fault(Fault),
}

type Outcome<T = Value> = Result<T, Stop>;

/// Answers calls to the spec's functions.
pub trait Host {
    fn call(&mut self, site: &Site, args: Vec<Value>) -> Outcome;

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
}

/// One comparison as it was made.
#[derive(Clone, Debug, PartialEq)]
pub struct Sides {
    pub values: [Value; 2],
    pub spans: [Span; 2],
    pub op: CompareOp,
    pub stance: Stance,
    pub held: bool,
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
                if !matches!(kind, Kind::Call(call) if matches!(call.callee, Callee::Builtin(_))) {
                    self.support = Support::Absolute;
                }
                Ok(value.truthy())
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
                Some(if *op == BinaryOp::Add {
                    a + b
                } else if *op == BinaryOp::Sub {
                    a - b
                } else {
                    a * b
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
            Kind::Name(_, Binding::Variable(slot)) => Ok(self.variables[*slot].clone()),
            Kind::Literal(Value::Int(n)) => Ok(Value::Int(*n)),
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
        let apply = if self.doubt.is_some() { bounds::binary } else { arith::binary };
        apply(op, &left.into_operand(), &right.into_operand())
            .and_then(|value| self.built(value))
            .map_err(at(expr.span))
    }

    fn compound(&mut self, expr: &Expr) -> Outcome {
        let result = match &expr.kind {
            Kind::Literal(value) => Ok(self.constant(value.clone())),
            Kind::Name(_, Binding::Constant(x)) => Ok(self.constant(Value::Float(*x))),
            Kind::Name(_, Binding::Local(slot)) => Ok(self.locals[*slot].clone()),
            Kind::Name(_, Binding::Let(slot)) => return self.lets[*slot].clone(),
            Kind::Unary(op, operand) => arith::unary(*op, &self.eval(operand)?.into_operand()),
            Kind::Compare(..) => Ok(Value::Bool(self.test(expr)?)),
            Kind::Logic(op, sides) => {
                let left = self.eval(&sides[0])?;
                return if left.truthy() == (*op == LogicOp::Or) { Ok(left) } else { self.eval(&sides[1]) };
            }
            Kind::If(parts) => {
                let branch = if self.test(&parts[1])? { &parts[0] } else { &parts[2] };
                return self.eval(branch);
            }
            Kind::List(items) => self.all(items).map(|items| self.built(Value::List(items.into())))?,
            Kind::Set(items) => self.all(items).map(|items| self.built(Value::set(items)))?,
            Kind::Record(parts) => self.record(parts).map(|record| self.built(record))?,
            Kind::Field(subject, name) => access::field(&self.eval(subject)?, name),
            Kind::Index(parts) => {
                let mut siblings = Siblings::default();
                let subject = siblings.take(self.eval(&parts[0]), self.host)?;
                let key = siblings.take(self.key(&parts[1]), self.host)?;
                siblings.finish(())?;
                access::index(&subject.unwrap_or_default(), &key.unwrap_or_default())
            }
            Kind::Pick(parts) => {
                let subject = self.eval(&parts[0])?;
                let axes = parts[1..].iter().map(|axis| self.axis(axis)).collect::<Outcome<Vec<_>>>()?;
                pick(&subject, &axes).and_then(|part| self.built(part))
            }
            Kind::Slice(parts) => {
                let parts = self.all(&parts[..])?;
                access::slice(&parts[0], &parts[1], &parts[2], &parts[3]).and_then(|part| self.built(part))
            }
            Kind::Spread(fields) => return self.eval(fields),
            Kind::Comprehension(it) => return self.collect(it),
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
        Ok(Value::record(fields))
    }

    fn axis(&mut self, axis: &Expr) -> Outcome<Axis> {
        Ok(match &axis.kind {
            Kind::Ellipsis => Axis::Rest,
            Kind::Range(parts) => {
                Axis::Range([self.eval(&parts[0])?, self.eval(&parts[1])?, self.eval(&parts[2])?])
            }
            _ => Axis::At(self.key(axis)?),
        })
    }

    /// An index. Here a comparison of arrays is a mask, with an answer for each of their numbers.
    fn key(&mut self, key: &Expr) -> Outcome {
        match &key.kind {
            Kind::Compare(first, rest, _) if rest.len() == 1 => {
                let (left, right) = self.pair(first, &rest[0].1)?;
                let test = |a: &Value, b: &Value| {
                    compare((a, rest[0].0, b), Stance::Neutral, &self.tolerance, None).map(Value::Bool)
                };
                if left.is_array() || right.is_array() {
                    array::paired(&left, &right, &test)
                } else {
                    test(&left, &right)
                }
                .map_err(at(key.span))
            }
            Kind::Binary(op @ (BinaryOp::BitAnd | BinaryOp::BitOr), sides) => {
                arith::binary(*op, &self.key(&sides[0])?, &self.key(&sides[1])?).map_err(at(key.span))
            }
            _ => self.eval(key),
        }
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
        let mut siblings = Siblings::default();
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            if let Some(x) = self.float(expr).filter(|_| self.doubt.is_none()) {
                values.push(Value::Float(x));
            } else if let Kind::Star(items) = &expr.kind {
                if let Some(items) = siblings.take(self.eval(items), self.host)? {
                    values.extend_from_slice(&items.items().map_err(at(expr.span))?);
                    limits::check_items(values.len()).map_err(at(expr.span))?;
                }
            } else if let Some(value) = siblings.take(self.eval(expr), self.host)? {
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
                None => (self.steps.spend(right.as_list().map_or(0, <[Value]>::len)))
                    .and_then(|()| {
                        compare((&left, *op, &right), stance, &self.tolerance, self.doubt.as_mut())
                    })
                    .map_err(at(left_side.span.to(side.span)))?,
            };
            if let Some(comparisons) = &mut self.comparisons {
                let (values, spans) = ([left.clone(), right.clone()], [left_side.span, side.span]);
                comparisons.push(Sides { values, spans, op: *op, stance, held });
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

    fn call(&mut self, call: &Call, span: Span) -> Outcome {
        match &call.callee {
            Callee::Function(site) => {
                let mut args = self.all(&call.args)?;
                if !call.keywords.is_empty() {
                    place_keywords(&mut args, call, site);
                }
                self.host.call(site, args).map_err(|stop| match stop {
                    Stop::Fault(fault) => Stop::Fault(fault.at(span)),
                    other => other,
                })
            }
            Callee::Builtin(builtin) => self.builtin(builtin, call, span),
            Callee::Unbound => Err(at(span)(Fault::new(format!("unknown function `{}`", call.name)))),
        }
    }

    fn builtin(&mut self, builtin: &Builtin, call: &Call, span: Span) -> Outcome {
        if let ("all" | "any", [Expr { kind: Kind::Comprehension(it), .. }]) = (builtin.name, &call.args[..])
            && it.collection == Collection::Generator
        {
            return self.quantify(it, builtin.name == "any").map(Value::Bool);
        }
        let (positional, named) = call.args.split_at(call.positional_count());
        let mut positional = self.all(positional)?;
        if let Some(subject) = positional.first_mut() {
            *subject = std::mem::take(subject).into_operand();
        }
        let mut keywords = Vec::new();
        for ((name, _), arg) in call.keywords.iter().zip(named) {
            let value = match &arg.kind {
                Kind::Lambda(_, body) => self.keys(body, &positional)?,
                _ => self.eval(arg)?,
            };
            keywords.push((name.as_str(), value));
        }
        let arguments = Arguments {
            positional: &positional,
            keywords: &keywords,
            is_method: call.is_method,
            bounded: self.doubt.is_some(),
        };
        self.support =
            if builtin.is_settled_by_emptiness(&positional) { Support::Empty } else { Support::Absolute };
        let visited =
            if builtin.name == "len" { 0 } else { positional.iter().filter_map(Value::length).sum() };
        let result = self.steps.spend(visited).and_then(|()| builtin.apply(&arguments));
        result.and_then(|value| self.built(value)).map_err(at(span))
    }

    /// A `key=` function's value for each item that the built-in will look at.
    fn keys(&mut self, body: &Expr, positional: &[Value]) -> Outcome {
        let items = match positional {
            [one] => one.items().map_err(at(body.span))?,
            several => several.into(),
        };
        let (mut siblings, mut keys) = (Siblings::default(), Vec::new());
        for item in items.iter() {
            self.locals.push(item.clone());
            let key = self.eval(body);
            self.locals.pop();
            keys.extend(siblings.take(key, self.host)?);
        }
        siblings.finish(Value::List(keys.into()))
    }

    fn collect(&mut self, it: &Comprehension) -> Outcome {
        let (mut siblings, mut items, mut weight) = (Siblings::default(), Vec::new(), 0);
        self.iterate(&it.clauses, &mut siblings, &mut |this, siblings| {
            if let Some(item) = siblings.take(this.eval(&it.element), this.host)? {
                weight += item.weight();
                limits::check_items(weight).map_err(at(it.element.span))?;
                items.push(item);
            }
            Ok(true)
        })?;
        siblings.finish(match it.collection {
            Collection::List | Collection::Generator => Value::List(items.into()),
            Collection::Set => Value::set(items),
            Collection::Record => record(items.iter().filter_map(Value::as_list)),
        })
    }

    /// `any` stops at the first true element and `all` at the first false: the `decisive` one.
    fn quantify(&mut self, it: &Comprehension, decisive: bool) -> Outcome<bool> {
        let (mut siblings, mut support) = (Siblings::default(), Support::Empty);
        let finished = self.iterate(&it.clauses, &mut siblings, &mut |this, siblings| {
            let held = siblings.take(this.test(&it.element), this.host)?;
            support = support.max(this.support);
            Ok(held != Some(decisive))
        });
        self.support = support;
        // An element after one that waits may never be reached, so it cannot discard the group yet.
        siblings.finish(())?;
        Ok(finished? != decisive)
    }

    /// Runs `body` for each binding of the clauses, while it returns true.
    fn iterate(
        &mut self,
        clauses: &[Clause],
        siblings: &mut Siblings,
        body: &mut dyn FnMut(&mut Self, &mut Siblings) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let Some((clause, inner)) = clauses.split_first() else { return body(self, siblings) };
        let (Clause::For(_, expr) | Clause::If(expr)) = clause;
        let Some(value) = siblings.take(self.eval(expr), self.host)? else { return Ok(true) };
        let Clause::For(pattern, _) = clause else {
            return if value.truthy() { self.iterate(inner, siblings, body) } else { Ok(true) };
        };
        let outer = self.locals.len();
        for item in value.items().map_err(at(expr.span))?.iter() {
            let bound = self.steps.spend(1).and_then(|()| unpack(pattern, item, &mut self.locals));
            let going = bound.map_err(at(expr.span)).and_then(|()| self.iterate(inner, siblings, body));
            self.locals.truncate(outer);
            if !going? {
                return Ok(false);
            }
        }
        Ok(true)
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
    let is_empty_set = |side: &Value| matches!(side, Value::Set(_) | Value::View(_)) && side.is_nothing();
    let is_empty = match op {
        CompareOp::NotIn => right.is_nothing(),
        _ if sides.iter().any(|side| is_written_out(side.0)) => return Support::Absolute,
        CompareOp::In => left.as_text() == Some(""),
        CompareOp::Le if is_empty_set(left) => true,
        CompareOp::Ge if is_empty_set(right) => true,
        _ => left.is_nothing() && right.is_nothing(),
    };
    if is_empty { Support::Empty } else { Support::Relative }
}

fn record<'v>(pairs: impl Iterator<Item = &'v [Value]>) -> Value {
    Value::record(pairs.map(|pair| (pair[0].clone(), pair[1].clone())))
}

fn unpack(pattern: &Pattern, value: &Value, locals: &mut Vec<Value>) -> Fallible<()> {
    let Pattern::Items(patterns) = pattern else {
        locals.push(value.clone());
        return Ok(());
    };
    let items = value.items()?;
    if items.len() != patterns.len() {
        return Err(Fault::new(format!("cannot unpack {} items into `{pattern}`", items.len())));
    }
    patterns.iter().zip(items.iter()).try_for_each(|(pattern, item)| unpack(pattern, item, locals))
}

/// Moves keyword arguments to their parameters' places. A function that declares no parameters
/// gets them in a last argument, `{"**": {name: value}}`, which its worker spreads.
fn place_keywords(args: &mut Vec<Value>, call: &Call, site: &Site) {
    let named = args.split_off(args.len() - call.keywords.len());
    if site.keyword_positions.is_empty() {
        let names = call.keywords.iter().map(|(name, _)| Value::from(name.as_str()));
        args.push(Value::record([("**".into(), Value::record(names.zip(named)))]));
        return;
    }
    let mut placed: Vec<_> = site.keyword_positions.iter().zip(named).collect();
    placed.sort_by_key(|(position, _)| **position);
    args.extend(placed.into_iter().map(|(_, value)| value));
}
