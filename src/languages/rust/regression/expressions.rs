//! A relation's tree as terms.

use super::calls::{Caller, Wanted, Written};
use super::operators::{arithmetic, builtin, comparison, item, items_of, like, truth};
use super::terms::{Term, common, whole};
use crate::lang::ast::{Binding, Call, Callee, Clause, Collection, Comprehension, LogicOp, Pattern, UnaryOp};
use crate::lang::{Expr, Kind, Step, Value};
use crate::languages::framework::{Code, Failed};
use crate::languages::rust::api::{Api, Type};
use crate::sorting::Sorting;

pub struct Translator<'a> {
    pub failed: &'a Failed<'a>,
    pub apis: &'a [(&'a str, Api)],
    /// What the names of the comprehensions around stand for.
    pub locals: Vec<(String, Term)>,
}

fn unwritten(expr: &Expr) -> String {
    format!("`{expr}` has no plain spelling in this language")
}

impl<'a> Translator<'a> {
    fn caller(&self) -> Caller<'a> {
        Caller { spec: self.failed.spec, apis: self.apis }
    }

    pub fn condition(&mut self, expr: &Expr) -> Code {
        truth(&self.term(expr)?)
    }

    fn terms<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Term>, String> {
        exprs.into_iter().map(|expr| self.term(expr)).collect()
    }

    fn term(&mut self, expr: &Expr) -> Written {
        let (caller, flag) = (self.caller(), |code: String| Term::Typed(code, Type::Bool));
        if let Some(value) =
            self.locals.iter().all(|(name, _)| !expr.uses(name)).then(|| (self.failed.fixed)(expr)).flatten()
        {
            return Ok(Term::Known(value));
        }
        Ok(match &expr.kind {
            Kind::Name(_, Binding::Variable(at)) => caller.term(&self.failed.vars[*at])?,
            Kind::Name(_, Binding::Let(at)) => self.term(&self.failed.relation.lets[*at])?,
            Kind::Name(name, _) => {
                self.locals.iter().rfind(|(own, _)| own == name).ok_or_else(|| unwritten(expr))?.1.clone()
            }
            Kind::Unary(UnaryOp::Not, inner) => flag(format!("(!{})", self.condition(inner)?)),
            Kind::Unary(UnaryOp::Plus, inner) => self.term(inner)?,
            Kind::Unary(op, inner) => {
                builtin(caller, if *op == UnaryOp::Minus { "neg" } else { "invert" }, &[self.term(inner)?])?
            }
            Kind::Binary(op, sides) => {
                arithmetic(caller, op.symbol(), &self.term(&sides[0])?, &self.term(&sides[1])?)?
            }
            Kind::Logic(op, sides) => {
                let sign = if *op == LogicOp::And { "&&" } else { "||" };
                flag(format!("({} {sign} {})", self.condition(&sides[0])?, self.condition(&sides[1])?))
            }
            Kind::Compare(first, rest, _) => {
                let sides = self.terms([&**first].into_iter().chain(rest.iter().map(|(_, side)| side)))?;
                let each = rest.iter().zip(sides.windows(2));
                let all = each.map(|((op, _), pair)| {
                    comparison(caller, *op, [&pair[0], &pair[1]], self.failed.tolerance)
                });
                let all = all.collect::<Result<Vec<_>, _>>()?;
                flag(if let [only] = &all[..] { only.clone() } else { format!("({})", all.join(" && ")) })
            }
            Kind::If(parts) => {
                let (yes, test, no) =
                    (self.term(&parts[0])?, self.condition(&parts[1])?, self.term(&parts[2])?);
                let own = common(&yes.kind(), &no.kind());
                Term::Typed(format!("(if {test} {{ {} }} else {{ {} }})", yes.to(&own)?, no.to(&own)?), own)
            }
            Kind::List(items) => {
                let items = self.terms(items)?;
                let own = items.iter().fold(Type::Phantom, |all, item| common(&all, &item.kind()));
                let items = items.iter().map(|item| item.to(&own)).collect::<Result<Vec<_>, _>>()?;
                Term::Typed(format!("(vec![{}])", items.join(", ")), Type::vec(own))
            }
            Kind::Field(subject, name) => {
                item(caller, &self.term(subject)?, &Term::Known(name.as_str().into()))?
            }
            Kind::Index(parts) => item(caller, &self.term(&parts[0])?, &self.term(&parts[1])?)?,
            Kind::Slice(parts) => self.slice(parts).ok_or_else(|| unwritten(expr))??,
            Kind::Comprehension(own) if own.collection != Collection::Record => self.comprehension(own)?,
            Kind::Call(call) => self.call(call, Wanted::Value).ok_or_else(|| unwritten(expr))??,
            _ => return Err(unwritten(expr)),
        })
    }

    fn slice(&mut self, parts: &[Expr; 4]) -> Option<Written> {
        let [subject, start, end, step] = parts.each_ref().map(|part| self.term(part).ok());
        let (subject, is_absent) = (subject?, |term: &Term| matches!(term, Term::Known(Value::None)));
        let (items, item) = subject.items().ok()?;
        let place = |term: &Term, usual: &str| {
            if is_absent(term) { Some(usual.into()) } else { term.to(&whole()).ok() }
        };
        let code = match (start?, end?, step?) {
            (start, end, Term::Known(Value::Int(-1))) if is_absent(&start) && is_absent(&end) => {
                format!("Vec::from_iter({items}.into_iter().rev())")
            }
            (start, end, step) if is_absent(&step) => {
                format!("slice_of({items}, {}, {})", place(&start, "0")?, place(&end, "i128::MAX")?)
            }
            _ => return None,
        };
        Some(Ok(like(&subject, code, item)))
    }

    /// In the order of the function's parameters.
    fn arguments(call: &Call) -> Option<Vec<&Expr>> {
        let named = if let Callee::Function(site) = &call.callee { &site.keyword_positions[..] } else { &[] };
        let mut placed =
            Vec::from_iter((0..call.positional_count()).chain(named.iter().copied()).zip(&call.args));
        placed.order_by_key(|(place, _)| *place);
        (placed.len() == call.args.len()).then(|| placed.into_iter().map(|(_, arg)| arg).collect())
    }

    fn call(&mut self, call: &Call, wanted: Wanted) -> Option<Written> {
        let (caller, exprs) = (self.caller(), Self::arguments(call)?);
        match (&call.callee, &exprs[..]) {
            (Callee::Raises(_), [inner]) => return self.call(inner.as_call()?, Wanted::Failure),
            (Callee::After, [change, root @ ..]) => {
                return self.after(change.as_call()?, root.first().copied());
            }
            (Callee::Raises(_), _) => return None,
            _ => {}
        }
        let args = match self.terms(exprs) {
            Ok(args) => args,
            Err(cause) => return Some(Err(cause)),
        };
        match (&call.callee, &args[..]) {
            (Callee::Function(site), _) => {
                Some(caller.declared(&caller.spec.functions[site.function], args, wanted))
            }
            (Callee::Method(_), _) if let Some(own) = caller.member(&call.name, &args, wanted) => Some(own),
            _ if wanted == Wanted::Failure => None,
            (Callee::Sequence(Step::Apply), [object, Term::Known(calls)]) => {
                Some(caller.apply(object.clone(), calls))
            }
            (Callee::Builtin(_) | Callee::Method(Some(_)), _) => Some(builtin(caller, &call.name, &args)),
            _ => None,
        }
    }

    fn after(&mut self, change: &Call, root: Option<&Expr>) -> Option<Written> {
        let (caller, exprs) = (self.caller(), Self::arguments(change)?);
        let place =
            root.map_or(Some(0), |root| exprs.iter().position(|arg| arg.to_string() == root.to_string()))?;
        let args = self.terms(exprs).ok()?;
        match &change.callee {
            Callee::Function(site) => {
                let function = &caller.spec.functions[site.function];
                function.fixed.is_nothing().then(|| caller.after(caller.overloads(function), &args, place))
            }
            _ => Some(caller.after(caller.members(&args.first()?.kind(), &change.name), &args, place)),
        }
    }

    /// As loops, since a call within a closure could not end the relation.
    fn comprehension(&mut self, own: &Comprehension) -> Written {
        let (outer, mut heads) = (self.locals.len(), String::new());
        for clause in &own.clauses {
            heads += &match clause {
                Clause::If(test) => format!("if {} {{ ", self.condition(test)?),
                Clause::For(pattern, items) => {
                    let (items, item) = items_of(self.caller(), &self.term(items)?)?.items()?;
                    let name = format!("item{}", self.locals.len() + 1);
                    self.bind(pattern, Term::Typed(format!("{name}.clone()"), item))?;
                    format!("for {name} in {items} {{ ")
                }
            };
        }
        let element = self.term(&own.element).and_then(|element| element.plain());
        self.locals.truncate(outer);
        let ((element, item), ends) = (element?, "} ".repeat(own.clauses.len()));
        let list = Term::Typed(
            format!("({{ let mut all = Vec::new(); {heads}all.push({element}); {ends}all }})"),
            Type::vec(item),
        );
        if own.collection == Collection::Set { builtin(self.caller(), "set", &[list]) } else { Ok(list) }
    }

    fn bind(&mut self, pattern: &Pattern, value: Term) -> Result<(), String> {
        match pattern {
            Pattern::Name(name) => self.locals.push((name.clone(), value)),
            Pattern::Items(parts) => {
                for (at, part) in parts.iter().enumerate() {
                    self.bind(part, item(self.caller(), &value, &Term::Known(at.into()))?)?;
                }
            }
        }
        Ok(())
    }
}
