//! What a person can have an operator change: a function's arguments, and those from which its objects are made.

use indexmap::IndexMap;

use crate::discover::propose::operators::{FollowUp, PAPER, Slots, with_built_in};
use crate::discover::slots::{Slot, declaration_of, slots};
use crate::domain::{Domain, Template};
use crate::lang::Expr;
use crate::lang::resolve::Scope;
use crate::sorting::Sorting;
use crate::spec::{Form, Function, Operator, Param, Spec};

pub struct Inputs<'a> {
    function: &'a Function,
    /// The swap first.
    operators: Vec<Operator>,
    /// The function's own call first. The inputs are numbered through all of them.
    calls: Vec<Call<'a>>,
}

struct Call<'a> {
    function: &'a Function,
    /// The parameter whose object it makes.
    makes: Option<&'a str>,
    slots: Vec<Slot>,
}

/// A domain that operators know, and whose values are used as this one's are.
fn stand_in(domain: &Domain) -> Option<Template> {
    let declared = match domain {
        Domain::Frame(rows) => declaration_of(rows),
        Domain::Duration(..) => Expr::template("float(-1e6, 1e6)", &[]),
        Domain::Json => Expr::template("either(list(json(), 0, 9), bool())", &[]),
        Domain::Corpus(..) if domain.simplest().as_text().is_some() => Expr::template("text(0, 100)", &[]),
        _ => return None,
    };
    Template::compile(&declared, Scope::default()).ok()
}

impl<'a> Call<'a> {
    fn new(function: &'a Function, makes: Option<&'a str>) -> Self {
        let (mut plain, mut example) = (function.clone(), Vec::new());
        for param in plain.params.iter_mut().flatten() {
            example.push(param.domain.build(&example).map(|domain| domain.simplest()).unwrap_or_default());
            if let Some(domain) = param.domain.fixed().and_then(stand_in) {
                param.domain = domain;
            }
        }
        Self { function, makes, slots: slots(&plain, &example) }
    }

    fn target(&self) -> Slots<'_> {
        Slots { function: self.function, slots: &self.slots }
    }

    /// The slots that an operator can change.
    fn fitting(&self, operator: &Operator) -> Vec<usize> {
        if operator.form == Form::Swap {
            return Vec::from_iter(self.target().swappable());
        }
        // These need no unit, and so also fit a duration.
        let is_unitless =
            matches!(operator.form, Form::Double | Form::Halve | Form::Negate | Form::Scale | Form::Replace);
        let fits = |&at: &usize| {
            let domain = self.function.params()[self.slots[at].param].domain.fixed();
            (is_unitless || !matches!(domain, Some(Domain::Duration(..))))
                && self.target().fits(operator, &self.slots[at])
                && self.target().apply(operator, &[at]).is_some()
        };
        (0..self.slots.len()).filter(fits).collect()
    }
}

impl<'a> Inputs<'a> {
    pub fn of(spec: &'a Spec, function: &'a Function) -> Self {
        let making = |param: &'a Param| {
            let Some(Domain::ResultOf(maker, _)) = param.domain.fixed() else { return None };
            let maker = spec.functions.get(maker.function.place())?;
            // In the relation, one name would stand for two things.
            let is_taken = |own: &Param| function.has_param(&own.name);
            (!maker.params().iter().any(is_taken)).then(|| Call::new(maker, Some(&param.name)))
        };
        let calls =
            [Call::new(function, None)].into_iter().chain(function.params().iter().filter_map(making));
        let mut operators =
            [vec![Operator::of_form(Form::Swap).clone()], with_built_in(&spec.operators)].concat();
        operators.order_by_key(|operator| {
            PAPER.iter().position(|name| *name == operator.name).unwrap_or(PAPER.len())
        });
        Self { function, operators, calls: calls.collect() }
    }

    /// Each input's name, and its slot.
    pub fn all(&self) -> Vec<(String, &Slot)> {
        let slots = self.calls.iter().flat_map(|call| call.slots.iter().map(move |slot| (call.makes, slot)));
        let named = slots.map(|(object, slot)| {
            let name = slot.read.as_ref().map_or(format!("each of {}", slot.label), Expr::to_string);
            (object.map_or(name.clone(), |object| format!("{name} of {object}")), slot)
        });
        named.collect()
    }

    /// Each call, with the number of its first input.
    fn numbered(&self) -> impl Iterator<Item = (usize, &Call<'a>)> {
        self.calls
            .iter()
            .scan(0, |next, call| Some((std::mem::replace(next, *next + call.slots.len()), call)))
    }

    /// By the name of each operator that fits, the paper's first: its formula, and the inputs that it fits.
    pub fn offers(&self) -> IndexMap<&str, (String, Vec<usize>)> {
        let mut all = IndexMap::<&str, (String, Vec<usize>)>::new();
        for operator in &self.operators {
            let formula =
                if operator.form == Form::Swap { "x ↔ y".into() } else { operator.apply.to_string() };
            let fitting = self
                .numbered()
                .flat_map(|(first, call)| call.fitting(operator).into_iter().map(move |at| first + at));
            all.entry(&operator.name).or_insert((formula, Vec::new())).1.extend(fitting);
        }
        all.retain(|_, (_, inputs)| !inputs.is_empty());
        all
    }

    /// The error tells the person what to pick.
    pub fn follow_up(&self, operator: &str, inputs: &[usize]) -> Result<FollowUp, &'static str> {
        const APART: &str = "These inputs cannot be changed together.";
        let has_all = |(first, call): &(usize, &Call<'_>)| {
            inputs.iter().all(|at| (*first..first + call.slots.len()).contains(at))
        };
        let (first, call) = self.numbered().find(has_all).ok_or(APART)?;
        let set: Vec<usize> = inputs.iter().map(|at| at - first).collect();
        let mut named = self.operators.iter().filter(|known| known.name == operator).peekable();
        let mut follow_up = match named.peek().ok_or("Pick an operator.")?.form {
            Form::Swap => {
                let is_chosen = |swap: &FollowUp| {
                    swap.slots.len() == set.len() && set.iter().all(|at| swap.slots.contains(at))
                };
                call.target()
                    .swaps()
                    .into_iter()
                    .find(is_chosen)
                    .ok_or("Pick two inputs of one kind to swap.")?
            }
            _ if set.is_empty() => return Err("Pick the inputs that it changes."),
            _ => named
                .find(|operator| {
                    set.iter().all(|at| call.fitting(operator).contains(at)) && call.target().are_apart(&set)
                })
                .and_then(|operator| call.target().apply(operator, &set))
                .ok_or(APART)?,
        };
        let tests = |slot: &'_ Slot| {
            [slot.optional.iter().map(Expr::is_present).collect(), slot.kind_tests.clone()].concat()
        };
        follow_up.when = Expr::all(set.iter().flat_map(|&at| tests(&call.slots[at])).chain(follow_up.when));
        if let Some(object) = call.makes {
            for made in [&mut follow_up.new, &mut follow_up.old] {
                *made = self.function.source_call().substituted(&[(object, &*made)]);
            }
        }
        Ok(follow_up)
    }
}
