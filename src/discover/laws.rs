//! Proposes the laws of the catalog for each way in which a function and its partners fit their roles. It makes no call.

use super::baseline::Baseline;
use super::candidate::{Candidate, Nature, Sign, Tier};
use super::form::Identity;
use super::names;
use super::profile::Profile;
use crate::domain::are_kin;
use crate::lang::resolve::free_names;
use crate::lang::rewrite::{fill, unused_name};
use crate::lang::{Expr, FunctionId, Kind, Value, parse};
use crate::languages::Calling;
use crate::spec::{Bearer, Function, Law, Partner, Sort, Spec, Strength, Text};

/// A protocol of a class that holds this often was meant to hold always.
const LEAST_FOR_PROTOCOL: f64 = 0.8;

/// A candidate, and what must be true of some groups in which it holds.
pub struct Idea {
    pub candidate: Candidate,
    pub telling: Option<String>,
    /// It is about a class's own operations, and void if the class lacks one.
    pub is_protocol: bool,
}

pub struct Proposer<'a> {
    pub spec: &'a Spec,
    pub place: FunctionId,
    pub calling: Calling,
    pub baseline: &'a Baseline,
    pub profile: &'a Profile,
}

impl Proposer<'_> {
    fn function(&self) -> &Function {
        &self.spec.functions[self.place]
    }

    fn arguments(&self, param: usize) -> Vec<&Value> {
        self.baseline
            .groups
            .iter()
            .map(|group| &group.calls.records[0].args[param])
            .filter(|it| **it != Value::None)
            .collect()
    }

    fn has_numbers_beside(&self, places: &[usize]) -> bool {
        (0..self.function().params().len())
            .any(|at| !places.contains(&at) && is_of(Sort::Number, &self.arguments(at)))
    }

    fn outputs(&self) -> Vec<&Value> {
        self.baseline.outputs().filter(|it| **it != Value::None).collect()
    }

    pub fn ideas(&self) -> Vec<Idea> {
        let (own, mut ideas) = (names::words(self.function()), Vec::new());
        let mut partners: Vec<FunctionId> =
            self.profile.0.keys().copied().filter(|&at| at != self.place).collect();
        partners.sort_by_key(|&at| &self.spec.functions[at].name);
        for law in self
            .spec
            .laws
            .iter()
            .chain(Law::built_in())
            .filter(|law| law.result == Sort::Any || is_of(law.result, &self.outputs()))
        {
            for places in self.castings(law).into_iter().filter(|_| !names::speak_against(law, &own)) {
                let Some(kind) = law.partner else {
                    ideas.extend(self.idea(law, &places, None, names::suggest(law, &own, None)));
                    continue;
                };
                for &partner in partners.iter().filter(|&&partner| self.suits(kind, partner, places[0])) {
                    let theirs = names::words(&self.spec.functions[partner]);
                    ideas.extend(self.idea(
                        law,
                        &places,
                        Some(partner),
                        names::suggest(law, &own, Some(&theirs)),
                    ));
                }
            }
        }
        ideas.extend(super::namesake::ideas(self.function()));
        ideas
    }

    /// The parameters that can play the law's roles. The first role falls to the first that fits, the second to each.
    fn castings(&self, law: &Law) -> Vec<Vec<usize>> {
        let count = self.function().params().len();
        let fits = |sort: Sort, at: usize, first: usize| {
            let (values, domain) = (self.arguments(at), self.function().params()[at].domain.fixed());
            match sort {
                _ if values.is_empty()
                    || domain.is_some_and(|it| !it.options().is_empty() && it.range().is_none()) =>
                {
                    false
                }
                Sort::Result => {
                    let is_taken = |output: &&Value| {
                        are_alike(output, values[0]) && domain.is_none_or(|it| it.contains(output))
                    };
                    self.outputs().into_iter().filter(is_taken).count() * 4 >= self.baseline.groups.len()
                }
                Sort::LikeFirst => at == first + 1 && are_alike(values[0], self.arguments(first)[0]),
                sort => is_of(sort, &values),
            }
        };
        match &law.params[..] {
            [] => vec![Vec::new()],
            [first, rest @ ..] => {
                let may_be_later = first.sort == Sort::Result || law.partner == Some(Partner::Undoes);
                let mut leads =
                    (0..if may_be_later { count } else { 1 }).filter(|&at| fits(first.sort, at, at));
                let Some(lead) = leads.next() else { return Vec::new() };
                let Some(second) = rest.first() else { return vec![vec![lead]] };
                (lead + 1..count)
                    .filter(|&at| fits(second.sort, at, lead))
                    .take(2)
                    .map(|at| vec![lead, at])
                    .collect()
            }
        }
    }

    fn suits(&self, kind: Partner, partner: FunctionId, lead: usize) -> bool {
        let (theirs, results) = (&self.spec.functions[partner], &self.profile.0[&partner]);
        let gives = |model: Option<&&Value>| {
            results.is_empty() || model.is_some_and(|model| results.iter().any(|it| are_alike(it, model)))
        };
        match kind {
            Partner::Any => true,
            Partner::Alike => {
                theirs.param_names() == self.function().param_names() && gives(self.outputs().first())
            }
            // What it gives back may be all of the arguments, as a list.
            Partner::Undoes => {
                gives(self.arguments(lead).first())
                    || (self.function().params().len() > 1 && results.iter().any(|it| it.as_list().is_some()))
            }
        }
    }

    fn idea(&self, law: &Law, places: &[usize], partner: Option<FunctionId>, is_named: bool) -> Vec<Idea> {
        let (function, is_protocol) = (self.function(), law.of != Bearer::Functions);
        let Some((mut holes, mut vars)) = self.objects(law).filter(|_| is_named || !law.needs_name) else {
            return Vec::new();
        };
        let params = function.param_names().unwrap_or_default();
        for declaration in &law.vars {
            let (name, domain) = declaration.split_once(':').unwrap_or_default();
            let new = unused_name(name, |name| params.iter().any(|it| it == name));
            vars.push(format!("{new}:{domain}"));
            holes.push((name.into(), new));
        }
        holes
            .extend(law.params.iter().zip(places).map(|(role, &at)| (role.name.clone(), params[at].clone())));
        let has_floats = |values: Vec<&Value>| {
            values.into_iter().any(|it| {
                !it.holds_objects()
                    && Value::leaves(std::slice::from_ref(it)).iter().any(|leaf| leaf.is_float())
            })
        };
        let is_inexact = !is_protocol
            && (has_floats(self.outputs()) || places.iter().any(|&at| has_floats(self.arguments(at))));
        let is_comparison =
            !law.holds.contains("len(") && !law.holds.contains('%') && law.result != Sort::Bool;
        let holds =
            if is_inexact && is_comparison { law.holds.replace(" == ", " ~= ") } else { law.holds.clone() };
        let theirs = partner.map(|at| &self.spec.functions[at]);
        let forms = match law.partner.zip(theirs) {
            Some((Partner::Undoes, theirs)) => self.undoings(&holds, theirs, places[0]),
            _ => vec![holds],
        };
        let written = |template: &str| self.written(template, &holes, places, theirs);
        let is_whole = self.outputs().iter().all(|it| it.is_number() || matches!(it, Value::Bool(_)));
        let (tier, nature) = match law.strength {
            _ if is_protocol => (Tier::Symmetry, Nature::Tendency),
            Strength::Structure if partner.is_some() => (Tier::Symmetry, Nature::Structural),
            // Many formulas leave some numbers as they are.
            Strength::Structure if is_whole => {
                (Tier::Identity, if params.len() > 1 { Nature::Tendency } else { Nature::Law })
            }
            // The law knows nothing of what further numbers mean.
            Strength::Structure if law.params.len() > 1 && self.has_numbers_beside(places) => {
                (Tier::Identity, Nature::Law)
            }
            Strength::Structure => (Tier::Identity, Nature::Structural),
            Strength::Arithmetic => (Tier::Identity, Nature::Law),
            Strength::Fact => (Tier::Identity, Nature::Tendency),
            Strength::Detail => (if is_named { Tier::Identity } else { Tier::Bound }, Nature::Tendency),
        };
        // Text has many spellings, so only an encoding can be expected to give each one back.
        let is_respelling = law.partner == Some(Partner::Undoes)
            && !law.needs_name
            && is_of(Sort::Text, &self.arguments(places[0]))
            && names::words(function).iter().any(|it| it == "to" || it == "from");
        let sign = match is_protocol {
            true => Some(Sign {
                least: LEAST_FOR_PROTOCOL,
                reason: "its class defines these operations, and they disagree".into(),
            }),
            false => {
                (is_named && !is_respelling).then(|| Sign { least: law.least, reason: law.because.clone() })
            }
        };
        let idea = |form: String| {
            let mut candidate = Candidate::new(&law.name, written(&form)?, tier, nature);
            candidate.operator = law.operator.clone().unwrap_or(candidate.operator);
            (candidate.identity, candidate.sign, candidate.partner) =
                (Identity::built_in(&candidate.operator), sign.clone(), partner);
            candidate.text.when = law.when.as_deref().and_then(written).map(Text::from);
            let used: Vec<String> = [&candidate.text.holds]
                .into_iter()
                .chain(&candidate.text.when)
                .flat_map(|it| it.parse())
                .flat_map(|it| free_names(&it))
                .collect();
            candidate.text.vars = vars
                .iter()
                .filter(|it| used.iter().any(|name| it.split(':').next() == Some(name)))
                .map(Text::from)
                .collect();
            // A method that changes nothing would only repeat what is said of its class.
            let change = (law.of == Bearer::ChangedObjects && !self.calling.is_constructor)
                .then(|| format!("list(a) != list({})", params[0]));
            let telling = law.telling.clone().or(change).as_deref().and_then(written);
            Some(Idea { candidate, telling, is_protocol })
        };
        forms.into_iter().filter_map(idea).collect()
    }

    /// What `a`, `b`, `c` and `changed` stand for, and their declarations. `None` if the law needs what it lacks.
    #[allow(clippy::type_complexity)]
    fn objects(&self, law: &Law) -> Option<(Vec<(String, String)>, Vec<String>)> {
        let (function, params) = (self.function(), self.function().param_names().unwrap_or_default());
        let is_method = function.location.symbol.contains('.') && is_of(Sort::Object, &self.arguments(0));

        let changed =
            is_method.then(|| format!("after({}({}), {})", function.name, params.join(", "), params[0]));
        let made =
            self.outputs().first().and_then(|it| it.as_object()).filter(|_| self.calling.is_constructor);
        match (law.of, made) {
            (Bearer::Functions, _) if law.holds.contains("changed") => {
                Some((vec![("changed".into(), changed?)], Vec::new()))
            }
            (Bearer::Functions, _) => Some(Default::default()),
            (Bearer::ChangedObjects, None) => Some((vec![("a".into(), changed?)], Vec::new())),
            (Bearer::ComparableObjects, Some(object)) if !object.has_equality => None,
            (_, made) => {
                let holes = ["a", "b", "c"].map(|name| {
                    (name.to_string(), unused_name(name, |name| params.iter().any(|it| it == name)))
                });
                let vars =
                    holes.iter().map(|(_, name)| format!("{name}: result_of({})", function.name)).collect();
                made.map(|_| (holes.into(), vars))
            }
        }
    }

    /// `holds`, and its forms for a partner that gives several arguments back, or takes a result item by item.
    fn undoings(&self, holds: &str, theirs: &Function, lead: usize) -> Vec<String> {
        let (own, names) = (
            self.function().param_names().unwrap_or_default(),
            theirs.param_names().unwrap_or(vec![String::new()]),
        );
        let outputs = self.outputs();
        let takes = |output: &&Value| {
            theirs.params().first().and_then(|it| it.domain.fixed()).is_none_or(|it| it.contains(output))
        };
        let is_spread = names.len() > 1
            && outputs.iter().all(|it| it.as_list().is_some_and(|items| items.len() == names.len()));
        let is_taken = outputs.iter().copied().filter(takes).count() * 4 >= outputs.len().max(1);
        // Parameters of the same name, such as a key or a base, are passed to both.
        let back: Vec<&str> = (0..own.len())
            .filter(|&at| at == lead || !names[1..].contains(&own[at]))
            .map(|at| own[at].as_str())
            .collect();
        let giving = |template: &str, names: &[&str]| {
            template.strip_suffix(" x").map(|left| format!("{left} [x, {}]", names[1..].join(", ")))
        };
        let mut forms = Vec::from_iter(is_taken.then(|| holds.to_string()));
        forms.extend((is_taken && back.len() > 1 && lead == 0).then(|| giving(holds, &back)).flatten());
        if is_spread {
            let spread = holds.replace("g(f(x))", "g(*f(x))");
            let all: Vec<&str> = own.iter().map(String::as_str).collect();
            forms.extend(if own.len() > 1 { giving(&spread, &all) } else { Some(spread) });
        }
        forms
    }

    /// A template in the spec's terms. `None` if one of the spec's functions hides a built-in that it needs.
    fn written(
        &self,
        template: &str,
        holes: &[(String, String)],
        places: &[usize],
        theirs: Option<&Function>,
    ) -> Option<String> {
        let expr = parse(template).ok()?;
        let is_hidden = |name: &String| {
            name != "f" && name != "g" && self.spec.functions.iter().any(|it| it.name == *name)
        };
        let mut hides = false;
        expr.walk(&mut |part| hides |= matches!(&part.kind, Kind::Call(call) if is_hidden(&call.name)));
        if hides {
            return None;
        }
        let holes: Vec<(&str, &str)> =
            holes.iter().map(|(hole, text)| (hole.as_str(), text.as_str())).collect();
        Some(self.with_calls(&parse(&fill(template, &holes)).ok()?, places, theirs).to_string())
    }

    /// `f` and `g` get their real names, and their other parameters as variables.
    fn with_calls(&self, expr: &Expr, places: &[usize], theirs: Option<&Function>) -> Expr {
        expr.rewritten(&|part| {
            let Kind::Call(call) = &part.kind else { return None };
            let function = match call.name.as_str() {
                "f" => self.function(),
                "g" => theirs?,
                _ => return None,
            };
            let given: Vec<String> =
                call.args.iter().map(|arg| self.with_calls(arg, places, theirs).to_string()).collect();
            let mut args = function
                .param_names()
                .filter(|_| !call.args.iter().any(|arg| matches!(arg.kind, Kind::Star(_))))
                .unwrap_or_else(|| given.clone());
            let is_alike = function.param_names() == self.function().param_names();
            for (turn, arg) in given.into_iter().enumerate() {
                let place = places
                    .get(turn)
                    .filter(|&&place| is_alike && place < args.len())
                    .map_or(turn, |&place| place);
                *args.get_mut(place)? = arg;
            }
            parse(&format!("{}({})", function.name, args.join(", "))).ok()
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
    let is_object = |value: &Value| matches!(value, Value::Object(_) | Value::Recipe(_));
    let is_one = |value: &&Value| match sort {
        Sort::Any | Sort::Result | Sort::LikeFirst | Sort::Varied => true,
        Sort::Object => is_object(value),
        _ if value.is_time() => false,
        Sort::Number => value.is_number(),
        Sort::Int => matches!(value, Value::Int(_) | Value::Big(_)),
        Sort::Bool => matches!(value, Value::Bool(_)),
        Sort::Text => matches!(value, Value::Text(_)),
        Sort::List => value.as_list().is_some() && !matches!(value, Value::Array(_)),
        Sort::Record => matches!(value, Value::Record(_)),
        Sort::Sized => matches!(value, Value::Text(_) | Value::Bytes(_) | Value::List(_)),
    };
    let is_varied = || values.iter().collect::<std::collections::HashSet<_>>().len() * 4 > values.len();
    !values.is_empty() && values.iter().all(is_one) && (sort != Sort::Varied || is_varied())
}
