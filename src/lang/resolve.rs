//! Binds the names in a syntax tree, and reports those that mean nothing.

use std::f64::consts;

use super::ast::{BinaryOp, Binding, Call, Callee, Clause, LogicOp, Site, Stance, UnaryOp};
use super::builtins::{self, Builtin};
use super::suggest::{closest_or_all, did_you_mean};
use super::{
    Evaluator, Expr, FunctionId, Kind, Mistake, NoCalls, Recipe, Span, Step, Stop, Value, desugar, lambda,
};

const CONSTANTS: [(&str, f64); 5] =
    [("pi", consts::PI), ("e", consts::E), ("tau", consts::TAU), ("inf", f64::INFINITY), ("nan", f64::NAN)];

/// What Python writes before a built-in's name, as in `math.sqrt(x)` and `str.lower(s)`.
const MODULES: [&str; 9] =
    ["re", "math", "unicodedata", "decimal", "fractions", "str", "bytes", "dict", "set"];

/// One of the spec's functions, as far as the language knows it.
#[derive(Clone, Debug)]
pub struct Signature {
    /// `None` takes any arguments.
    pub params: Option<Vec<String>>,
    /// The parameters that a call may leave out, each with what then stands in its place.
    pub omissible: Vec<(String, Value)>,
    /// Its results may be objects.
    pub has_objects: bool,
}

/// The spec's functions in their order, by name.
pub type Signatures = indexmap::IndexMap<String, Signature>;

/// The names that an expression may use.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub variables: &'a [String],
    pub lets: &'a [String],
    pub functions: Option<&'a Signatures>,
    /// The variables whose values may hold objects.
    pub objects: &'a [String],
    /// Said of an unknown name that resembles no known one.
    pub advice: Option<&'a str>,
}

/// Binds every name in `expr`. `stance` says what the truth of the whole does for its relation.
pub fn resolve(expr: &mut Expr, scope: Scope<'_>, stance: Stance) -> Vec<Mistake> {
    let mut resolver = Resolver { scope, locals: Vec::new(), mistakes: Vec::new(), is_in_worker: false };
    resolver.visit(expr, stance);
    resolver.mistakes
}

/// The names that `expr` reads and does not bind itself, in order of first use.
pub fn free_names(expr: &Expr) -> Vec<String> {
    fn gather(expr: &Expr, locals: &mut Vec<String>, names: &mut indexmap::IndexSet<String>) {
        let outer = locals.len();
        match &expr.kind {
            Kind::Name(name, _) => names.extend((!locals.contains(name)).then(|| name.clone())),
            Kind::Lambda(own, body) => {
                locals.extend(own.iter().cloned());
                gather(body, locals, names);
            }
            Kind::Comprehension(loops) => {
                let mut in_clauses = indexmap::IndexSet::new();
                for clause in &loops.clauses {
                    let (Clause::For(_, part) | Clause::If(part)) = clause;
                    gather(part, locals, &mut in_clauses);
                    if let Clause::For(pattern, _) = clause {
                        pattern.push_names(locals);
                    }
                }
                gather(&loops.element, locals, names);
                names.extend(in_clauses);
            }
            _ => expr.children().into_iter().for_each(|child| gather(child, locals, names)),
        }
        locals.truncate(outer);
    }
    let mut names = indexmap::IndexSet::new();
    gather(expr, &mut Vec::new(), &mut names);
    names.into_iter().collect()
}

/// The names that `call` may call: those that it passes as functions, then its own.
pub fn called_names(call: &Call) -> impl Iterator<Item = &str> {
    let passed = call.args.iter().enumerate().filter(|(at, _)| desugar::takes_function(call, *at));
    passed.filter_map(|(_, arg)| arg.as_name()).chain((!call.is_method).then_some(call.name.as_str()))
}

struct Resolver<'a> {
    scope: Scope<'a>,
    locals: Vec<String>,
    mistakes: Vec<Mistake>,
    /// Inside a `lambda` that the worker runs, whose parameters may be anything.
    is_in_worker: bool,
}

impl Resolver<'_> {
    fn visit(&mut self, expr: &mut Expr, stance: Stance) {
        let span = expr.span;
        match &expr.kind {
            Kind::Field(subject, name) if self.is_module(subject) => {
                expr.kind = Kind::Name(name.clone(), Binding::Unbound);
            }
            Kind::Name(name, _) if name == super::recipe::UNDEFINED && self.lookup(name).is_none() => {
                expr.kind = Kind::Literal(Value::undefined());
            }
            Kind::Call(call) if self.calls_a_value(call) => {
                let mut call = call.clone();
                let callee =
                    Kind::Name(std::mem::replace(&mut call.name, lambda::INVOKE.into()), Binding::Unbound);
                call.args.insert(0, Expr { kind: callee, span: call.name_span });
                expr.kind = Kind::Call(Box::new(Call { is_method: true, ..*call }));
            }
            Kind::Call(call) if !call.is_method && self.function(&call.name).is_none() => {
                match desugar::call(call, span) {
                    Ok(plain) => plain.into_iter().for_each(|kind| expr.kind = kind),
                    Err(mistake) => return self.mistakes.push(mistake),
                }
            }
            _ => {}
        }
        match &mut expr.kind {
            Kind::Name(name, binding) => match self.lookup(name) {
                Some(found) => *binding = found,
                None => self.unknown_name(name, span),
            },
            Kind::Unary(UnaryOp::Not, operand) => self.visit(operand, opposite(stance)),
            Kind::Logic(LogicOp::And | LogicOp::Or, sides) => {
                sides.iter_mut().for_each(|s| self.visit(s, stance))
            }
            Kind::If(parts) => {
                let stances = [stance, Stance::Neutral, stance];
                parts.iter_mut().zip(stances).for_each(|(part, stance)| self.visit(part, stance));
            }
            Kind::List(items) | Kind::Set(items) => items.iter_mut().for_each(|item| self.item(item, stance)),
            Kind::Record(parts) => parts.iter_mut().for_each(|part| self.field(part)),
            Kind::Call(call) => self.call(call, stance),
            Kind::Comprehension(loops) => {
                let outer = self.locals.len();
                for clause in &mut loops.clauses {
                    let (Clause::For(_, part) | Clause::If(part)) = clause;
                    self.visit(part, Stance::Neutral);
                    if let Clause::For(pattern, _) = clause {
                        pattern.push_names(&mut self.locals);
                    }
                }
                self.visit(&mut loops.element, stance);
                self.locals.truncate(outer);
            }
            Kind::Lambda(params, body) => {
                let (outer, known) = (self.locals.len(), self.mistakes.len());
                self.locals.extend(params.iter().cloned());
                let was_in_worker = std::mem::replace(&mut self.is_in_worker, true);
                self.visit(body, Stance::Neutral);
                self.is_in_worker = was_in_worker;
                self.locals.truncate(outer);
                if self.mistakes.len() == known {
                    self.mistakes.extend(lambda::mistake_in(body, params));
                }
            }
            Kind::Spread(_) => self.report(span, "`**` spreads a record only inside a record or `dict`, or as the last argument of a function with `params`", None),
            Kind::Star(_) => self.report(span, "`*` spreads a list only inside a list or a call", None),
            kind => {
                if let Kind::Compare(.., own) = kind {
                    *own = stance;
                }
                let known = self.mistakes.len();
                expr.children_mut().into_iter().for_each(|child| self.visit(child, Stance::Neutral));
                if self.mistakes.len() == known {
                    self.refuse_huge_constant(expr);
                }
            }
        }
    }

    fn item(&mut self, item: &mut Expr, stance: Stance) {
        match &mut item.kind {
            Kind::Star(items) => self.visit(items, stance),
            _ => self.visit(item, stance),
        }
    }

    fn field(&mut self, part: &mut Expr) {
        match &mut part.kind {
            Kind::Spread(fields) => self.visit(fields, Stance::Neutral),
            _ => self.visit(part, Stance::Neutral),
        }
    }

    fn report(&mut self, span: Span, message: impl Into<String>, help: Option<String>) {
        self.mistakes.push(Mistake::new(span, message).help(help));
    }

    fn refuse_huge_constant(&mut self, expr: &Expr) {
        if matches!(expr.kind, Kind::Binary(BinaryOp::Pow | BinaryOp::ShiftLeft, _))
            && self.locals.is_empty()
            && expr.is_constant()
            && let Err(Stop::Fault(fault)) = Evaluator::new(&[], &mut NoCalls).eval(expr)
            && fault.is_limit()
        {
            self.mistakes.push(fault.into_mistake(expr.span));
        }
    }

    fn lookup(&self, name: &str) -> Option<Binding> {
        let place = |names: &[String]| names.iter().rposition(|known| known == name);
        let constant =
            || CONSTANTS.iter().find(|(known, _)| *known == name).map(|(_, x)| Binding::Constant(*x));
        (place(&self.locals).map(Binding::Local))
            .or_else(|| place(self.scope.lets).map(Binding::Let))
            .or_else(|| place(self.scope.variables).map(Binding::Variable))
            .or_else(constant)
    }

    fn is_module(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, Kind::Name(name, _) if MODULES.contains(&name.as_str()) && self.lookup(name).is_none())
    }

    fn function(&self, name: &str) -> Option<FunctionId> {
        self.scope.functions?.get_index_of(name).map(FunctionId::at)
    }

    /// Whether it is `g(x)`, for a name that stands for a value which only the code can have made.
    fn calls_a_value(&self, call: &Call) -> bool {
        let is_other = self.function(&call.name).is_some() || builtins::find(&call.name).is_some();
        !call.is_method
            && !is_other
            && self.lookup(&call.name).is_some()
            && self.may_be_object(&Expr::name(&call.name))
    }

    /// Only running the code can tell what a call gives, or what a `let` or a loop is given.
    fn may_be_object(&self, expr: &Expr) -> bool {
        let may_be = expr.has_part(&|part| match &part.kind {
            Kind::Name(name, _) => {
                self.scope.objects.contains(name)
                    || matches!(self.lookup(name), Some(Binding::Let(_) | Binding::Local(_)))
            }
            Kind::Call(call) => called_names(call).any(|name| self.function(name).is_some()),
            _ => false,
        });
        let has_objects =
            self.scope.functions.is_some_and(|all| all.values().any(|function| function.has_objects));
        may_be && (has_objects || self.is_in_worker)
    }

    fn unknown_name(&mut self, name: &str, span: Span) {
        let own = [&self.locals[..], self.scope.lets, self.scope.variables].into_iter().flatten();
        let known: Vec<&str> = own.map(String::as_str).chain(["True", "False", "None", "pi"]).collect();
        let help = match name {
            "np" | "numpy" => {
                Some("arrays have built-ins and methods: `sqrt(a)`, `a.sum(axis=0)`".to_string())
            }
            "null" | "nil" => Some("write `None`".to_string()),
            _ if self.function(name).is_some() => {
                Some(format!("`{name}` is a function: call it, `{name}(...)`"))
            }
            _ => {
                did_you_mean(name, known).or_else(|| self.scope.advice.map(|text| text.replace("NAME", name)))
            }
        };
        self.report(span, format!("unknown name `{name}`"), help);
    }

    fn call(&mut self, call: &mut Call, stance: Stance) {
        let is_prefixed = call.is_method && self.is_module(&call.args[0]);
        let function = self.function(&call.name).filter(|_| !call.is_method);
        if is_prefixed {
            // Texts in the code have methods with these names, which take the pattern second.
            if call.args.remove(0).as_name() == Some("re") {
                call.name.insert_str(0, "re.");
            }
            call.is_method = false;
        }
        if let Some(function) = function {
            let keyword_positions = self.match_parameters(call, function);
            call.callee = Callee::Function(Site { function, keyword_positions, compared: None });
        } else if call.name == "after" && !call.is_method {
            call.callee = Callee::After;
        } else if call.name == "raises" && !call.is_method {
            self.check_raises(call);
            call.callee = Callee::Raises(stance);
        } else if let (false, Some(step), [_, _], []) =
            (call.is_method, sequence_step(&call.name), &call.args[..], &call.keywords[..])
        {
            call.callee = Callee::Sequence(step);
        } else if call.is_method && self.may_be_object(&call.args[0]) {
            call.callee = Callee::Method(builtins::find(&call.name));
        } else if let Some(builtin) = builtins::find(&call.name) {
            self.check_builtin_arguments(call, builtin);
            call.callee = Callee::Builtin(builtin);
        } else {
            let declared = self.scope.functions.into_iter().flat_map(Signatures::keys).map(String::as_str);
            let help = did_you_mean(&call.name, declared.clone())
                .or_else(|| did_you_mean(&call.name, builtins::names()))
                .or_else(|| closest_or_all(&call.name, "spec's functions", declared));
            self.report(call.name_span, format!("unknown function `{}`", call.name), help);
        }
        let is_builtin = function.is_none();
        let passes_stance = is_builtin && matches!(call.name.as_str(), "all" | "any");
        for at in 0..call.args.len() {
            let runs_in_worker = match call.callee {
                Callee::Method(builtin) => builtin.is_none_or(|builtin| !builtin.takes_keyword("key")),
                Callee::Function(_) => true,
                _ => false,
            };
            let passed = call.args[at].as_name().filter(|name| runs_in_worker && self.lookup(name).is_none());
            if let Some((function, name)) = passed.and_then(|name| Some((self.function(name)?, name))) {
                call.args[at].kind = Kind::Literal(Recipe::of_function(function, name).into());
            } else if is_builtin
                && desugar::takes_function(call, at)
                && (!runs_in_worker
                    || call.args[at].as_name().is_some_and(|name| self.lookup(name).is_none()))
            {
                let is_evaluated_here = !runs_in_worker;
                self.key(&mut call.args[at], is_evaluated_here);
            } else {
                self.item(&mut call.args[at], if passes_stance { stance } else { Stance::Neutral });
            }
        }
        if matches!(call.callee, Callee::After) {
            self.check_after(call);
        }
    }

    fn check_raises(&mut self, call: &Call) {
        let is_step = |step: &Expr| {
            matches!(
                step.kind,
                Kind::Call(_)
                    | Kind::Index(_)
                    | Kind::Slice(_)
                    | Kind::Field(..)
                    | Kind::Binary(..)
                    | Kind::Unary(..)
                    | Kind::Compare(..)
            ) && (self.may_be_object(step)
                || step.as_call().is_some_and(|inner| self.function(&inner.name).is_some()))
        };
        if !call.keywords.is_empty() || call.args.len() > 2 || !call.args.first().is_some_and(is_step) {
            let help =
                "write `raises(f(x))`, or with an error's name in quotes, `raises(f(x), \"ValueError\")`";
            self.report(call.name_span, "`raises` takes a call of the code under test", Some(help.into()));
        }
    }

    fn check_after(&mut self, call: &mut Call) {
        if let [Expr { kind: Kind::Call(inner), .. }] = &call.args[..]
            && matches!(inner.callee, Callee::Builtin(builtin) if builtin.changes_its_subject())
        {
            call.args.extend(inner.args.first().cloned());
        }
        let is_sound = match &call.args[..] {
            [Expr { kind: Kind::Call(inner), .. }] => inner.is_method && self.may_be_object(&inner.args[0]),
            [change, root] => change.with_root(root, root).is_some(),
            _ => false,
        };
        if !is_sound {
            let message = "`after` takes a call of an object's method, or a call and one of its arguments";
            let help = "it gives that as the call left it: `after(stack.push(1))`, `after(pull(xs, i), xs)`";
            self.report(call.name_span, message, Some(help.into()));
        }
    }

    fn key(&mut self, key: &mut Expr, is_evaluated_here: bool) {
        let Some((names, mut body)) = desugar::as_lambda(key, 1) else {
            return self.report(
                key.span,
                "`key` takes a function's name or a `lambda` of one argument",
                None,
            );
        };
        if !is_evaluated_here {
            key.kind = Kind::Lambda(names, Box::new(body));
            return self.visit(key, Stance::Neutral);
        }
        self.locals.push(names[0].clone());
        self.visit(&mut body, Stance::Neutral);
        self.locals.pop();
        key.kind = Kind::Lambda(names, Box::new(body));
    }

    fn check_builtin_arguments(&mut self, call: &Call, builtin: &Builtin) {
        for (keyword, span) in &call.keywords {
            if !builtin.takes_keyword(keyword) {
                let help = closest_or_all(keyword, "keywords", builtin.keywords.iter().copied());
                self.report(*span, format!("`{}` has no keyword `{keyword}`", call.name), help);
            }
        }
        if !has_star(call)
            && let Err(fault) = builtin.check_count(call.positional_count())
        {
            self.report(call.name_span, fault.message(), None);
        }
    }

    fn match_parameters(&mut self, call: &mut Call, function: FunctionId) -> Vec<usize> {
        let Some(Signature { params, omissible, .. }) =
            self.scope.functions.map(|all| &all[function.place()])
        else {
            return Vec::new();
        };
        params.iter().for_each(|params| desugar::spread_keywords(call, params, omissible));
        let left_out = params.iter().flatten().skip(call.positional_count());
        for (name, absent) in left_out.filter_map(|name| omissible.iter().find(|(own, _)| own == name)) {
            if !has_star(call) && call.keywords.iter().all(|(keyword, _)| keyword != name) {
                call.keywords.push((name.clone(), call.name_span));
                call.args.push(Expr { kind: Kind::Literal(absent.clone()), span: call.name_span });
            }
        }
        let Some(params) = params else { return Vec::new() };
        let mut positions = Vec::new();
        for (keyword, span) in &call.keywords {
            match params.iter().position(|param| param == keyword) {
                Some(at) if at < call.positional_count() => {
                    self.report(*span, format!("`{keyword}` is given twice"), None);
                }
                Some(at) => positions.push(at),
                None => {
                    let help = closest_or_all(keyword, "parameters", params.iter().map(String::as_str));
                    self.report(*span, format!("`{}` has no parameter `{keyword}`", call.name), help);
                }
            }
        }
        if !has_star(call) && call.args.len() != params.len() {
            let message = wrong_count(&call.name, &params.len().to_string(), call.args.len());
            self.report(
                call.name_span,
                message,
                Some(format!("it is `{}({})`", call.name, params.join(", "))),
            );
        }
        positions
    }
}

/// `trace` with one argument is that of a matrix.
fn sequence_step(name: &str) -> Option<Step> {
    [("trace", Step::Trace), ("apply", Step::Apply)]
        .into_iter()
        .find(|(own, _)| *own == name)
        .map(|(_, step)| step)
}

pub fn wrong_count(name: &str, expected: &str, given: usize) -> String {
    let noun = if expected == "1" { "argument" } else { "arguments" };
    format!("`{name}` takes {expected} {noun}, but is given {given}")
}

pub(super) fn has_star(call: &Call) -> bool {
    call.args.iter().any(|arg| matches!(arg.kind, Kind::Star(_)))
}

fn opposite(stance: Stance) -> Stance {
    match stance {
        Stance::Claim => Stance::Denial,
        Stance::Denial => Stance::Claim,
        Stance::Neutral => Stance::Neutral,
    }
}
