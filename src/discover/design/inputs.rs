//! What a person can have an operator change: a function's arguments, and those from which its objects are made.

use crate::discover::operators::{FollowUp, chosen, offers};
use crate::discover::slots::{Slot, slots};
use crate::domain::{Domain, Template};
use crate::lang::parse;
use crate::lang::resolve::Scope;
use crate::lang::rewrite::conjunction;
use crate::spec::{Function, Param, Spec};

/// The operators on numbers that need no unit, and so also fit a duration.
const UNITLESS: [&str; 6] = ["swap", "double", "halve", "negate", "scale", "replace"];

pub struct Inputs<'a> {
    spec: &'a Spec,
    function: &'a Function,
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
    let text = match domain {
        Domain::Frame(rows) => rows.to_string(),
        Domain::Duration(..) => "float(-1e6, 1e6)".into(),
        Domain::Json => "either(list(json(), 0, 9), bool())".into(),
        Domain::Corpus(..) if domain.simplest().as_text().is_some() => "text(0, 100)".into(),
        _ => return None,
    };
    Template::compile(&parse(&text).ok()?, Scope::default()).ok()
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

    fn has_unit(&self, slot: usize) -> bool {
        matches!(self.function.params()[self.slots[slot].param].domain.fixed(), Some(Domain::Duration(..)))
    }
}

impl<'a> Inputs<'a> {
    pub fn of(spec: &'a Spec, function: &'a Function) -> Self {
        let making = |param: &'a Param| {
            let Some(Domain::ResultOf(maker, _)) = param.domain.fixed() else { return None };
            let maker = spec.functions.get(maker.function.place())?;
            // In the relation, one name would stand for two things.
            let is_taken = |own: &Param| function.params().iter().any(|it| it.name == own.name);
            (!maker.params().iter().any(is_taken)).then(|| Call::new(maker, Some(&param.name)))
        };
        let calls =
            [Call::new(function, None)].into_iter().chain(function.params().iter().filter_map(making));
        Self { spec, function, calls: calls.collect() }
    }

    /// Each input's name, and its slot.
    pub fn all(&self) -> Vec<(String, &Slot)> {
        let slots = self.calls.iter().flat_map(|call| call.slots.iter().map(move |slot| (call.makes, slot)));
        let named = slots.map(|(object, slot)| {
            let name = slot.read.clone().unwrap_or(format!("each of {}", slot.label));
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

    /// Each operator's name, its formula, and the inputs that it fits.
    pub fn offers(&self) -> Vec<(String, String, Vec<usize>)> {
        let (own, mut all) =
            (&self.spec.operators, indexmap::IndexMap::<String, (String, Vec<usize>)>::new());
        for (first, call) in self.numbered() {
            for (name, formula, mut fitting) in offers(call.function, &call.slots, own) {
                fitting.retain(|&at| {
                    (name == "swap" || chosen(call.function, &call.slots, own, (&name, &[at])).is_ok())
                        && (!call.has_unit(at) || UNITLESS.contains(&name.as_str()))
                });
                all.entry(name)
                    .or_insert((formula, Vec::new()))
                    .1
                    .extend(fitting.iter().map(|at| first + at));
            }
        }
        all.into_iter()
            .map(|(name, (formula, inputs))| (name, formula, inputs))
            .filter(|it| !it.2.is_empty())
            .collect()
    }

    /// The error tells the person what to pick.
    pub fn follow_up(&self, operator: &str, inputs: &[usize]) -> Result<FollowUp, &'static str> {
        let has_all = |(first, call): &(usize, &Call<'_>)| {
            inputs.iter().all(|at| (*first..first + call.slots.len()).contains(at))
        };
        let (first, call) =
            self.numbered().find(has_all).ok_or("These inputs cannot be changed together.")?;
        let set: Vec<usize> = inputs.iter().map(|at| at - first).collect();
        let mut follow_up = chosen(call.function, &call.slots, &self.spec.operators, (operator, &set))?;
        let guards = set.iter().map(|&at| &call.slots[at]).flat_map(|slot| {
            slot.optional.iter().map(|it| format!("{it} is not None")).chain(slot.kind_tests.iter().cloned())
        });
        follow_up.when = conjunction(guards.chain(follow_up.when));
        if let Some(object) = call.makes {
            for made in [&mut follow_up.new, &mut follow_up.old] {
                let args = self
                    .function
                    .params()
                    .iter()
                    .map(|it| if it.name == object { made.as_str() } else { &it.name });
                *made = format!("{}({})", self.function.name, args.collect::<Vec<_>>().join(", "));
            }
        }
        Ok(follow_up)
    }
}
