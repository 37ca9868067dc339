//! One group of a relation as code.

use crate::lang::ast::{
    Binding, Callee, Clause, Collection, CompareOp, Comprehension, LogicOp, Pattern, Stance, UnaryOp,
};
use crate::lang::compare::Tolerance;
use crate::lang::resolve::{Scope, resolve};
use crate::lang::{Evaluator, Expr, FunctionId, Kind, NoCalls, Step, Value};
use crate::languages::Calling;
use crate::languages::framework::{Body, Call as Written, Code, Failed, Framework, Imports, quoted};
use crate::spec::{Relation, Reset, Spec};

pub struct Translator<'a> {
    pub(super) framework: &'a Framework,
    pub(super) spec: &'a Spec,
    pub(super) calling: &'a dyn Fn(FunctionId) -> Calling,
    pub(super) imports: &'a mut Imports,
    pub(super) relation: &'a Relation,
    pub(super) vars: &'a [Value],
    pub(super) tolerance: Tolerance,
    /// The code of each `let` so far.
    pub(super) lets: Vec<String>,
    /// The code of each name that a comprehension or a lambda has bound.
    pub(super) locals: Vec<(String, String)>,
}

impl Translator<'_> {
    pub fn translate(mut self) -> Result<Body, String> {
        if let Some(translate) = self.framework.typed {
            let Self { spec, relation, vars, tolerance, .. } = self;
            return translate(&Failed { spec, relation, vars, tolerance, fixed: &|expr| self.fixed(expr) });
        }
        let (relation, mut setup, mut is_stateful) = (self.relation, Vec::new(), false);
        for function in relation.functions.iter().map(|&function| &self.spec.functions[function]) {
            is_stateful |= function.is_stateful();
            if let Some(Reset::Call(location)) = &function.reset {
                if location.runtime != self.framework.runtime {
                    return Err(format!("the `reset` of `{}` is of another kind", function.name));
                }
                let (folder, calling) = (self.spec.folder(), Calling::default());
                let reset = Written {
                    location,
                    folder,
                    calling,
                    has_receiver: false,
                    is_in_lambda: false,
                    args: Vec::new(),
                };
                let reset =
                    self.framework.spell("statement", &[(self.framework.call)(&reset, self.imports)?])?;
                setup.extend((!setup.contains(&reset)).then_some(reset));
            }
        }
        for expr in &relation.lets {
            // Each use of an object builds it afresh, as in a check. Only calls with state must be made once.
            let mut code = self.expr(expr)?;
            if is_stateful {
                let name = format!("step{}", self.lets.len() + 1);
                setup.push(self.framework.spell("declare", &[name.clone(), code])?);
                code = name;
            }
            self.lets.push(code);
        }
        let guard = relation.when.as_ref().map(|(when, _)| when).filter(|when| self.fixed(when).is_none());
        let guard = guard.map(|when| self.condition(when)).transpose()?;
        Ok((setup, guard, self.condition(&relation.holds)?))
    }

    /// Its value, if that needs none of the code under test.
    pub(super) fn fixed(&self, expr: &Expr) -> Option<Value> {
        if !self.is_fixed(expr) || matches!(expr.kind, Kind::Lambda(..) | Kind::Star(_) | Kind::Spread(_)) {
            return None;
        }
        let (mut host, none) = (NoCalls, Expr { kind: Kind::Literal(Value::None), span: expr.span });
        let mut evaluator = Evaluator::new(self.vars, &mut host);
        evaluator.tolerance = self.relation.text.tolerance;
        for own in &self.relation.lets {
            evaluator.bind(if self.is_fixed(own) { own } else { &none }).ok()?;
        }
        evaluator.eval(expr).ok()
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        let mut is_fixed = true;
        expr.walk(&mut |part| {
            is_fixed &= match &part.kind {
                Kind::Name(_, Binding::Variable(at)) => !self.vars[*at].holds_recipes(),
                Kind::Name(_, Binding::Let(at)) => self.is_fixed(&self.relation.lets[*at]),
                Kind::Name(_, Binding::Local(_)) => self.locals.is_empty(),
                Kind::Call(call) => matches!(call.callee, Callee::Builtin(_) | Callee::Method(Some(_))),
                Kind::Range(_) | Kind::Ellipsis => !std::ptr::eq(part, expr),
                _ => true,
            }
        });
        is_fixed
    }

    fn value(&mut self, value: &Value) -> Code {
        if let Some(recipe) = value.as_recipe().filter(|recipe| recipe.step == Step::Call) {
            let args = self.values(recipe.args.iter())?;
            return self.call(recipe.home.ok_or("a saved object names no function")?, args, Vec::new());
        }
        match value.as_recipe() {
            Some(call) if call.step == Step::Planned => {
                let name = Value::Text(call.name.clone());
                let parts = self.values([&name].into_iter().chain(&call.args))?;
                return self.framework.spell("[]", &parts);
            }
            Some(sequence) if sequence.step == Step::Apply => {
                let operands = self.values(sequence.args.iter())?;
                return self.framework.spell("apply calls", &operands);
            }
            Some(function) if function.step == Step::Lambda => return self.drawn_function(&function.name),
            Some(function) if function.step == Step::Function => {
                let id = function.home.ok_or("a function has no code")?;
                let params = self.spec.functions[id]
                    .param_names()
                    .ok_or("a function that is passed needs `params`")?;
                return self.with_params(&params, |this| {
                    let args =
                        this.locals[this.locals.len() - params.len()..].iter().map(|(_, code)| code.clone());
                    this.call(id, args.collect(), Vec::new())
                });
            }
            _ => {}
        }
        if let Some(code) = (self.framework.scalar)(value, self.imports) {
            let is_big = matches!(value, Value::Int(_))
                && self.relation.functions.iter().any(|&at| self.spec.functions[at].location.bigint);
            let code = if is_big { code + "n" } else { code };
            return Ok(if code.starts_with('-') { format!("({code})") } else { code });
        }
        let (kind, parts) = match value {
            Value::Record(fields) => {
                let flat = self.values(fields.iter().flat_map(|(key, field)| [&key.0, field]))?;
                ("{:}", flat.chunks(2).map(|pair| self.framework.spell(":", pair)).collect::<Result<_, _>>()?)
            }
            Value::Set(items) => ("{}", self.values(items.iter().map(|item| &item.0))?),
            _ => ("[]", self.values(value.as_list().ok_or(format!("{value} has no literal"))?.iter())?),
        };
        self.framework.spell(kind, &parts)
    }

    pub(super) fn values<'v>(
        &mut self,
        values: impl Iterator<Item = &'v Value>,
    ) -> Result<Vec<String>, String> {
        values.map(|value| self.value(value).map(|code| unbracketed(value, code))).collect()
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<String>, String> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// As a truth value, which lists and records have in Python alone.
    fn condition(&mut self, expr: &Expr) -> Code {
        let code = self.expr(expr)?;
        let is_truth = matches!(expr.kind, Kind::Compare(..) | Kind::Unary(UnaryOp::Not, _));
        if is_truth { Ok(code) } else { self.framework.spell("truth", &[code]) }
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Code {
        if let Some(value) = self.fixed(expr) {
            return self.value(&value);
        }
        let operation = match &expr.kind {
            Kind::Name(_, Binding::Variable(at)) => return self.value(&self.vars[*at]),
            Kind::Name(_, Binding::Let(at)) => return Ok(self.lets[*at].clone()),
            Kind::Name(name, _) => {
                let local = self.locals.iter().rfind(|(own, _)| own == name);
                return local.map(|(_, code)| code.clone()).ok_or(format!("`{name}` has no value"));
            }
            Kind::Compare(first, rest, _) => return self.comparison(first, rest),
            Kind::Call(call) => return self.any_call(call),
            Kind::Comprehension(comprehension) => return self.comprehension(comprehension),
            Kind::Lambda(names, body) => return self.with_params(names, |this| this.expr(body)),
            Kind::Field(subject, name) => {
                let operands = [self.expr(subject)?, quoted(name)];
                return self.framework.spell("field", &operands);
            }
            Kind::Record(parts) => {
                let entry = |pair: &[Expr]| match &pair[0].kind {
                    Kind::Spread(fields) => {
                        self.all([&**fields]).and_then(|parts| self.framework.spell("**:", &parts))
                    }
                    _ => self.all(pair).and_then(|parts| self.framework.spell(":", &parts)),
                };
                let entries: Vec<String> = parts.chunks(2).map(entry).collect::<Result<_, _>>()?;
                return self.framework.spell("{:}", &entries);
            }
            Kind::Binary(op, _) => op.symbol(),
            Kind::Unary(UnaryOp::Minus, _) => "negate",
            Kind::Unary(UnaryOp::Plus, _) => "identity",
            Kind::Unary(UnaryOp::Invert, _) => "~",
            Kind::Unary(UnaryOp::Not, _) => "not",
            Kind::Logic(LogicOp::And, _) => "and",
            Kind::Logic(LogicOp::Or, _) => "or",
            Kind::If(_) => "if",
            Kind::List(_) => "[]",
            Kind::Set(_) => "{}",
            Kind::Index(parts) => {
                let operands = [self.expr(&parts[0])?, self.operand(&parts[1])?];
                return self.framework.spell("x[i]", &operands);
            }
            Kind::Slice(_) => "x[i:j]",
            Kind::Pick(_) => "x[i, j]",
            Kind::Range(_) => "i:j",
            Kind::Ellipsis => "...",
            Kind::Star(_) => "*x",
            Kind::Literal(_) | Kind::Spread(_) => {
                return Err(format!("`{expr}` cannot be written"));
            }
        };
        let operands = self.all(expr.children())?;
        self.framework.spell(operation, &operands)
    }

    /// As [`Self::expr`], in a place where a comparison of arrays is a mask.
    pub(super) fn operand(&mut self, expr: &Expr) -> Code {
        if !expr.may_be_mask() || !self.framework.has_same_values {
            return self.expr(expr);
        }
        let (operation, operands) = match &expr.kind {
            Kind::Compare(first, rest, _) => {
                (format!("mask {}", rest[0].0.symbol()), self.all([&**first, &rest[0].1])?)
            }
            Kind::Binary(op, sides) => {
                (op.symbol().into(), vec![self.operand(&sides[0])?, self.operand(&sides[1])?])
            }
            _ => ("~".into(), vec![self.operand(expr.children()[0])?]),
        };
        self.framework.spell(&operation, &operands)
    }

    fn comparison(&mut self, first: &Expr, rest: &[(CompareOp, Expr)]) -> Code {
        let sides = self.all([first].into_iter().chain(rest.iter().map(|(_, side)| side)))?;
        let mut whole = None;
        for ((op, _), pair) in rest.iter().zip(sides.windows(2)) {
            let Tolerance { relative, absolute, allow_nan } = self.tolerance;
            let limits = [Value::Float(relative), Value::Float(absolute), Value::Bool(allow_nan)];
            let limits = match op {
                CompareOp::Close => &limits[..],
                CompareOp::Eq | CompareOp::Ne => &limits[2..],
                _ => &[],
            };
            let operands = [pair.to_vec(), self.values(limits.iter())?].concat();
            let code = self.framework.spell(op.symbol(), &operands)?;
            whole = Some(
                whole.map_or(Ok(code.clone()), |earlier| self.framework.spell("both", &[earlier, code]))?,
            );
        }
        Ok(whole.unwrap_or_default())
    }

    /// A `lambda` from a domain, whose text has no free names.
    fn drawn_function(&mut self, text: &str) -> Code {
        let mut expr = crate::lang::parse(text).map_err(|mistake| mistake.message)?;
        match resolve(&mut expr, Scope::default(), Stance::Neutral).pop() {
            Some(mistake) => Err(mistake.message),
            None => self.expr(&expr),
        }
    }

    pub(super) fn with_params(&mut self, names: &[String], body: impl FnOnce(&mut Self) -> Code) -> Code {
        let outer = self.locals.len();
        let codes = Vec::from_iter((1..=names.len()).map(|number| format!("item{}", outer + number)));
        // With none, the body is still inside a function.
        self.locals.extend(names.is_empty().then(Default::default));
        self.locals.extend(names.iter().cloned().zip(codes.clone()));
        let body = body(self);
        self.locals.truncate(outer);
        self.framework.spell("lambda", &[codes.join(", "), body?])
    }

    /// A function of one item, whose parts the pattern names.
    pub(super) fn function(&mut self, pattern: &Pattern, body: impl FnOnce(&mut Self) -> Code) -> Code {
        let (outer, item) = (self.locals.len(), format!("item{}", self.locals.len() + 1));
        let mut waiting = vec![(pattern, item.clone())];
        while let Some((pattern, code)) = waiting.pop() {
            match pattern {
                Pattern::Name(name) => self.locals.push((name.clone(), code)),
                Pattern::Items(parts) => {
                    for (at, part) in parts.iter().enumerate() {
                        waiting.push((part, self.framework.spell("x[i]", &[code.clone(), at.to_string()])?));
                    }
                }
            }
        }
        let body = body(self);
        self.locals.truncate(outer);
        self.framework.spell("lambda", &[item, body?])
    }

    fn comprehension(&mut self, comprehension: &Comprehension) -> Code {
        let items = self.clauses(&comprehension.clauses, &comprehension.element)?;
        match comprehension.collection {
            Collection::List | Collection::Generator => Ok(items),
            Collection::Set => self.framework.spell("set", &[items]),
            Collection::Record => self.framework.spell("dict", &[items]),
        }
    }

    /// The list that these clauses give.
    fn clauses(&mut self, clauses: &[Clause], element: &Expr) -> Code {
        match clauses {
            [] => self.all([element]).and_then(|one| self.framework.spell("[]", &one)),
            [Clause::If(test), rest @ ..] => {
                let operands =
                    [self.clauses(rest, element)?, self.expr(test)?, self.framework.spell("[]", &[])?];
                self.framework.spell("if", &operands)
            }
            [Clause::For(pattern, items), rest @ ..] => {
                let operands =
                    [self.expr(items)?, self.function(pattern, |this| this.clauses(rest, element))?];
                self.framework.spell("for", &operands)
            }
        }
    }
}

/// A negative number needs no brackets between commas.
fn unbracketed(value: &Value, code: String) -> String {
    let inner = code.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(|_| value.is_number());
    inner.map_or(code.clone(), String::from)
}
