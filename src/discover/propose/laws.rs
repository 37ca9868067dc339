//! Proposes the laws for each way in which a function and its partners fit their roles. It makes no call.

use std::collections::HashSet;

use super::names;
use super::sequence::History;
use crate::discover::baseline::Baseline;
use crate::discover::candidate::{Candidate, Intent, Origin};
use crate::discover::profile::Profile;
use crate::discover::weigh::policy::{LEAST_AFTER_CALLS, LEAST_FOR_PROTOCOL};
use crate::discover::weigh::prior::{self, Casting};
use crate::domain::are_kin;
use crate::lang::ast::BinaryOp;
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, FunctionId, Kind, Value};
use crate::languages::Calling;
use crate::sorting::Sorting;
use crate::spec::{Bearer, Declaration, Function, Law, Partner, RelationTree, Sort, Spec};

pub struct Proposer<'a> {
    pub spec: &'a Spec,
    pub id: FunctionId,
    pub calling: Calling,
    pub baseline: &'a Baseline,
    pub profile: &'a Profile,
    pub history: Option<History>,
}

/// What a law's names stand for, and the variables that this needs.
#[derive(Default)]
struct Meanings {
    holes: Vec<(String, Expr)>,
    vars: Vec<Declaration>,
}

impl Meanings {
    fn declare(&mut self, name: &str, domain: Expr, function: &Function) {
        let new = unused_name(name, |name| function.has_param(name));
        self.holes.push((name.into(), Expr::name(&new)));
        self.vars.push(Declaration { name: new, expr: domain });
    }
}

impl Proposer<'_> {
    fn function(&self) -> &Function {
        &self.spec.functions[self.id]
    }

    fn arguments(&self, param: usize) -> Vec<&Value> {
        self.baseline.arguments(param).filter(|arg| **arg != Value::None).collect()
    }

    fn outputs(&self) -> Vec<&Value> {
        self.baseline.outputs().filter(|output| **output != Value::None).collect()
    }

    pub fn candidates(&self) -> Vec<Candidate> {
        let (words, mut candidates) = (names::words(self.function()), Vec::new());
        let mut partners: Vec<FunctionId> =
            self.profile.0.keys().copied().filter(|&other| other != self.id).collect();
        partners.order_by_key(|&partner| &self.spec.functions[partner].name);
        let fits = |law: &Law| {
            (law.result == Sort::Any || is_of(law.result, &self.outputs()))
                && !names::speak_against(law, &words)
        };
        for (number, law) in self.spec.all_laws().enumerate().filter(|(_, law)| fits(law)) {
            for places in self.castings(law) {
                let suitable = |kind| {
                    partners
                        .iter()
                        .copied()
                        .filter(|&other| self.suits(kind, other, places[0]))
                        .map(Some)
                        .collect()
                };
                for partner in law.partner.map_or(vec![None], suitable) {
                    candidates.extend(self.instances((number, law), &places, partner).into_iter().flatten());
                }
            }
        }
        candidates
    }

    /// The parameters that can play the law's roles. The first role falls to the first that fits, the second to each.
    fn castings(&self, law: &Law) -> Vec<Vec<usize>> {
        let count = self.function().params().len();
        let fits = |sort: Sort, at: usize, first: usize| {
            let (values, domain) = (self.arguments(at), self.function().params()[at].domain.fixed());
            match sort {
                _ if values.is_empty() || domain.is_some_and(|domain| domain.is_enumeration()) => false,
                Sort::Result => {
                    let is_taken = |output: &&Value| {
                        are_alike(output, values[0]) && domain.is_none_or(|domain| domain.contains(output))
                    };
                    self.outputs().into_iter().filter(is_taken).count() * 4 >= self.baseline.groups.len()
                }
                Sort::LikeFirst => at == first + 1 && are_alike(values[0], self.arguments(first)[0]),
                sort => is_of(sort, &values),
            }
        };
        let [first, rest @ ..] = &law.params[..] else { return vec![Vec::new()] };
        let may_be_later = first.sort == Sort::Result || law.partner == Some(Partner::Undoes);
        let Some(lead) = (0..if may_be_later { count } else { 1 }).find(|&at| fits(first.sort, at, at))
        else {
            return Vec::new();
        };
        let Some(second) = rest.first() else { return vec![vec![lead]] };
        (lead + 1..count).filter(|&at| fits(second.sort, at, lead)).take(2).map(|at| vec![lead, at]).collect()
    }

    fn suits(&self, kind: Partner, partner: FunctionId, lead: usize) -> bool {
        let (theirs, results) = (&self.spec.functions[partner], &self.profile.0[&partner]);
        let gives = |model: Option<&&Value>| {
            results.is_empty()
                || model.is_some_and(|model| results.iter().any(|result| are_alike(result, model)))
        };
        match kind {
            Partner::Any => true,
            Partner::Alike => {
                theirs.param_names() == self.function().param_names() && gives(self.outputs().first())
            }
            // What it gives back may be all of the arguments, as a list.
            Partner::Undoes => {
                gives(self.arguments(lead).first())
                    || (self.function().params().len() > 1
                        && results.iter().any(|result| result.as_list().is_some()))
            }
        }
    }

    /// `None` if the law needs a name or an object that the function lacks.
    fn instances(
        &self,
        (number, law): (usize, &Law),
        places: &[usize],
        partner: Option<FunctionId>,
    ) -> Option<Vec<Candidate>> {
        let (function, theirs) = (self.function(), partner.map(|partner| &self.spec.functions[partner]));
        let (words, params) = (names::words(function), function.params());
        let is_named = names::suggest(law, &words, theirs.map(names::words).as_deref());
        let mut meanings = self.objects(law).filter(|_| is_named || !law.needs_name)?;
        law.vars.iter().for_each(|var| meanings.declare(&var.name, var.expr.clone(), function));
        let roles = law.params.iter().zip(places);
        meanings.holes.extend(roles.map(|(role, &at)| (role.name.clone(), Expr::name(&params[at].name))));
        let holds = if self.compares_floats(law, places) { law.holds.loosened() } else { law.holds.clone() };
        let forms = match law.partner.zip(theirs) {
            Some((Partner::Undoes, theirs)) => self.undoings(holds, theirs, places[0]),
            _ => vec![holds],
        };
        let casting = Casting {
            is_named,
            params: params.len(),
            gives_scalars: self
                .outputs()
                .iter()
                .all(|output| output.is_number() || matches!(output, Value::Bool(_))),
        };
        let intent = match law.of {
            Bearer::Functions if !is_named => None,
            Bearer::Functions => Some(Intent { least: law.least, reason: law.because.clone() }),
            _ => Some(Intent {
                least: if self.history.is_some() { LEAST_AFTER_CALLS } else { LEAST_FOR_PROTOCOL },
                reason: "its class defines these operations, and they disagree".into(),
            }),
        };
        // A method that changes nothing would only repeat what is said of its class.
        let is_of_class = self.calling.is_constructor || self.history.is_some();
        let change = (law.of == Bearer::ChangedObjects && !is_of_class).then(|| {
            Expr::template("list(a) != list(receiver)", &[("receiver", &Expr::name(&params[0].name))])
        });
        let written = |formula: &Expr| self.written(formula, &meanings, places, theirs);
        let instance = |form: Expr| {
            let mut tree = RelationTree {
                when: law.when.as_ref().and_then(written),
                ..RelationTree::new(written(&form)?)
            };
            let is_used =
                |var: &&Declaration| tree.when.iter().chain([&tree.holds]).any(|part| part.uses(&var.name));
            tree.vars = meanings.vars.iter().filter(is_used).cloned().collect();
            Some(Candidate {
                operator: law.operator.as_ref().unwrap_or(&law.name).clone(),
                intent: intent.clone(),
                partner,
                telling: law.telling.as_ref().or(change.as_ref()).and_then(written),
                ..Candidate::new(&law.name, Origin::Law(number), tree, prior::of_law(law, &casting))
            })
        };
        Some(forms.into_iter().filter_map(instance).collect())
    }

    /// Lengths, remainders and truth values are exact, whatever they are of.
    fn compares_floats(&self, law: &Law, places: &[usize]) -> bool {
        let is_exact = law.holds.calls("len")
            || law.holds.has_part(&|part| matches!(part.kind, Kind::Binary(BinaryOp::Mod, _)))
            || law.result == Sort::Bool;
        let has_floats = |value: &Value| {
            !value.holds_objects()
                && Value::leaves(std::slice::from_ref(value)).iter().any(|leaf| leaf.is_float())
        };
        let mut values =
            self.baseline.outputs().chain(places.iter().flat_map(|&at| self.baseline.arguments(at)));
        law.of == Bearer::Functions && !is_exact && values.any(has_floats)
    }

    /// What `a`, `b`, `c` and `changed` stand for. `None` if the law needs what the function lacks.
    fn objects(&self, law: &Law) -> Option<Meanings> {
        let function = self.function();
        let is_method = function.location.symbol.contains('.') && is_of(Sort::Object, &self.arguments(0));
        let changed = |name: &str| {
            let receiver =
                Expr::call("after", [function.source_call(), Expr::name(&function.params()[0].name)]);
            is_method.then(|| Meanings { holes: vec![(name.into(), receiver)], vars: Vec::new() })
        };
        let made =
            self.outputs().first().and_then(|made| made.as_object()).filter(|_| self.calling.is_constructor);
        match (law.of, made) {
            (Bearer::Functions, _) if law.holds.uses("changed") => changed("changed"),
            (Bearer::Functions, _) => Some(Meanings::default()),
            (Bearer::ChangedObjects, None) if self.history.is_none() => changed("a"),
            (Bearer::ComparableObjects, Some(object)) if !object.has_equality => None,
            (Bearer::ComparableObjects, None)
                if !self.history.as_ref().is_some_and(|own| own.has_equality) =>
            {
                None
            }
            // Its parameters would be the constructor's.
            (_, None) if self.history.is_none() || !law.params.is_empty() => None,
            _ => {
                let own = Expr::call("result_of", [Expr::name(&function.name)]);
                let objects = self.history.as_ref().map_or(own, |history| history.objects.clone());
                let mut meanings = Meanings::default();
                // An object that is fresh from its maker is seldom equal to a used one.
                let others = match self.history.as_ref().filter(|_| law.of == Bearer::ComparableObjects) {
                    Some(history) => Expr::call("apply", [objects.clone(), history.calls.clone()]),
                    None => objects.clone(),
                };
                meanings.declare("a", objects, function);
                ["b", "c"].iter().for_each(|name| meanings.declare(name, others.clone(), function));
                if let Some(history) = &self.history {
                    meanings.declare("ops", history.calls.clone(), function);
                    let [(_, first), .., (_, calls)] = &mut meanings.holes[..] else { return None };
                    *first = Expr::call("apply", [first.clone(), calls.clone()]);
                }
                Some(meanings)
            }
        }
    }

    /// `holds`, and its forms for a partner that gives several arguments back, or takes a result item by item.
    fn undoings(&self, holds: Expr, theirs: &Function, lead: usize) -> Vec<Expr> {
        let (own, outputs) = (self.function().params(), self.outputs());
        let (first, further) = theirs.params().split_at(theirs.params().len().min(1));
        let takes = |output: &&&Value| {
            first.iter().filter_map(|param| param.domain.fixed()).all(|domain| domain.contains(output))
        };
        let is_taken = outputs.iter().filter(takes).count() * 4 >= outputs.len().max(1);
        let is_spread = !further.is_empty()
            && outputs
                .iter()
                .all(|output| output.as_list().is_some_and(|items| items.len() == theirs.params().len()));
        let giving_back = |holds: &Expr, others: Vec<&String>| {
            let (left, op, input) = holds.as_comparison().filter(|(.., input)| input.as_name().is_some())?;
            let others = others.into_iter().map(|name| Expr::name(name));
            Some(left.compare(op, &Expr::list([input.clone()].into_iter().chain(others))))
        };
        let later = || own[1..].iter().map(|param| &param.name);
        // Parameters of the same name, such as a key or a base, are passed to both.
        let unshared: Vec<&String> =
            later().filter(|name| further.iter().all(|param| param.name != **name)).collect();
        let mut forms = Vec::from_iter(is_taken.then(|| holds.clone()));
        if is_taken && lead == 0 && !unshared.is_empty() {
            forms.extend(giving_back(&holds, unshared));
        }
        if is_spread {
            let spread = holds.rewritten(&|part| {
                let [result] = &part.as_call().filter(|call| call.name == "g")?.args[..] else { return None };
                Some(Expr::call("g", [Kind::Star(Box::new(result.clone())).into()]))
            });
            forms.extend(if own.len() > 1 { giving_back(&spread, later().collect()) } else { Some(spread) });
        }
        forms
    }

    /// A formula of a law in the spec's terms. `None` if one of the spec's functions hides a built-in that it needs.
    fn written(
        &self,
        formula: &Expr,
        meanings: &Meanings,
        places: &[usize],
        theirs: Option<&Function>,
    ) -> Option<Expr> {
        let hides = |function: &Function| {
            !["f", "g"].contains(&function.name.as_str()) && formula.calls(&function.name)
        };
        (!self.spec.functions.iter().any(hides))
            .then(|| self.with_calls(&formula.substituted(&meanings.holes), places, theirs))
    }

    /// `f` and `g` get their real names, and their other parameters as variables.
    fn with_calls(&self, expr: &Expr, places: &[usize], theirs: Option<&Function>) -> Expr {
        expr.rewritten(&|part| {
            let call = part.as_call()?;
            let function = match call.name.as_str() {
                "f" => self.function(),
                "g" => theirs?,
                _ => return None,
            };
            let given: Vec<Expr> = call.args.iter().map(|arg| self.with_calls(arg, places, theirs)).collect();
            if function.params.is_none() || given.iter().any(|arg| matches!(arg.kind, Kind::Star(_))) {
                return Some(Expr::call(&function.name, given));
            }
            let is_alike = function.param_names() == self.function().param_names();
            let place = |turn: usize| places.get(turn).copied().filter(|_| is_alike).unwrap_or(turn);
            let argument =
                |at: usize| (0..given.len()).rfind(|&turn| place(turn) == at).map(|turn| given[turn].clone());
            (given.len() <= function.params().len()).then(|| function.call_with(argument))
        })
    }
}

/// As [`are_kin`], where a recipe stands for the object that it makes.
fn are_alike(a: &Value, b: &Value) -> bool {
    are_kin(a, b)
        || (a.as_object().is_some() && are_kin(a.bare(), b))
        || (b.as_object().is_some() && are_kin(a, b.bare()))
}

fn is_of(sort: Sort, values: &[&Value]) -> bool {
    let is_one = |value: &&Value| match sort {
        Sort::Any | Sort::Something | Sort::Result | Sort::LikeFirst | Sort::Varied => true,
        Sort::Object => matches!(value, Value::Object(_) | Value::Recipe(_)),
        _ if value.is_time() => false,
        Sort::Number => value.is_number(),
        Sort::Int => matches!(value, Value::Int(_) | Value::Big(_)),
        Sort::Bool => matches!(value, Value::Bool(_)),
        Sort::Text => matches!(value, Value::Text(_)),
        Sort::List => value.as_list().is_some() && !matches!(value, Value::Array(_)),
        Sort::Record => matches!(value, Value::Record(_)),
        Sort::Sized => matches!(value, Value::Text(_) | Value::Bytes(_) | Value::List(_)),
    };
    let is_varied = || values.iter().collect::<HashSet<_>>().len() * 4 > values.len();
    !values.is_empty() && values.iter().all(is_one) && (sort != Sort::Varied || is_varied())
}
