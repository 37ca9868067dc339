//! Operators: the ways to make a follow-up input from a source input.

use std::f64::consts::PI;

use super::form::{Form, Identity};
use super::slots::{Change, Slot, call};
use crate::domain::{Domain, Hints, Lengths};
use crate::lang::Value;
use crate::lang::rewrite::{fill, unused_name};
use crate::spec::Subject::{self, Any, List, Number, Text};
use crate::spec::{Function, OperatorClass, OwnOperator};

pub const PAPER: [&str; 5] = ["swap", "increment", "decrement", "double", "halve"];
const COMPLEMENT: &str = "1 - x";
/// Operators that are written in code, since they need more than one slot's value.
const OTHERS: [&str; 4] = ["swap", "switch", "reflect", "period"];

pub fn names() -> impl Iterator<Item = &'static str> {
    let listed = OwnOperator::built_in().iter().map(|it| shown_name(&it.name));
    listed.chain(OTHERS).chain(super::listing::OPERATORS).collect::<indexmap::IndexSet<_>>().into_iter()
}

/// Appending has one name, and a formula for each kind of value.
fn shown_name(key: &str) -> &str {
    key.strip_suffix("_letter").unwrap_or(key)
}

/// An operator on particular slots.
#[derive(Clone, Debug, Default)]
pub struct FollowUp {
    pub operator: String,
    pub identity: Identity,
    pub slots: Vec<usize>,
    /// The follow-up call and the source call.
    pub new: String,
    pub old: String,
    pub vars: Vec<String>,
    pub when: Option<String>,
    /// True where the input really changes.
    pub changes: Option<String>,
    /// For an operator that undoes itself, one of the two directions.
    pub side: Option<String>,
    /// The operator as it would act on an output `x`.
    pub same: Option<(Subject, String)>,
    /// Its first variable.
    pub by: Option<String>,
}

impl FollowUp {
    pub fn is_symmetry(&self) -> bool {
        self.identity.is(OperatorClass::Symmetry)
    }
}

struct Maker<'a> {
    function: &'a Function,
    slots: &'a [Slot],
}

/// The spec's operators, and the built-in ones that they do not repeat.
fn with_built_in(own: &[OwnOperator]) -> Vec<(OwnOperator, Identity)> {
    let mut all: Vec<_> = OwnOperator::built_in()
        .iter()
        .map(|it| {
            (OwnOperator { name: shown_name(&it.name).into(), ..it.clone() }, Identity::built_in(&it.name))
        })
        .collect();
    for operator in own.iter().rev() {
        let identity = Identity::of_own(operator, own);
        match all
            .iter_mut()
            .find(|(it, known)| known.key == identity.key && [it.on, Any].contains(&operator.on))
        {
            Some(twin) if identity.form != Form::Own => {
                *twin = (OwnOperator { on: twin.0.on, ..operator.clone() }, identity)
            }
            _ => all.insert(0, (operator.clone(), identity)),
        }
    }
    all
}

/// For a person to choose from, the paper's first: each operator's name and formula, and the slots that it fits.
pub fn offers(function: &Function, slots: &[Slot], own: &[OwnOperator]) -> Vec<(String, String, Vec<usize>)> {
    let maker = Maker { function, slots };
    let swappable =
        maker.swaps().into_iter().flat_map(|it| it.slots).collect::<std::collections::BTreeSet<_>>();
    let mut all = vec![("swap".to_string(), "x ↔ y".to_string(), Vec::from_iter(swappable))];
    for (operator, identity) in with_built_in(own) {
        let fitting = maker.sets(&operator, identity.form).into_iter().filter(|set| set.len() == 1).flatten();
        match all.iter_mut().find(|it| it.0 == operator.name) {
            Some(known) => known.2.extend(fitting),
            None => all.push((operator.name, operator.apply, fitting.collect())),
        }
    }
    all.retain(|it| !it.2.is_empty());
    all.sort_by_key(|it| PAPER.iter().position(|name| *name == it.0).unwrap_or(PAPER.len()));
    all
}

/// The follow-up of one of the [`offers`] on some of its slots. The error tells the person what to pick.
pub fn chosen(
    function: &Function,
    slots: &[Slot],
    own: &[OwnOperator],
    (name, set): (&str, &[usize]),
) -> Result<FollowUp, &'static str> {
    let maker = Maker { function, slots };
    let is_apart = |&a: &usize| {
        a < slots.len()
            && set.iter().all(|&b| a == b || slots.get(b).is_some_and(|it| !slots[a].overlaps(it)))
    };
    match name {
        "" => Err("Pick an operator."),
        "swap" => {
            let is_it =
                |it: &FollowUp| it.slots.len() == set.len() && set.iter().all(|at| it.slots.contains(at));
            maker.swaps().into_iter().find(is_it).ok_or("Pick two inputs of one kind to swap.")
        }
        _ if set.is_empty() => Err("Pick the inputs that it changes."),
        _ => {
            let fits = |(it, identity): &(OwnOperator, Identity)| {
                it.name == name
                    && set
                        .iter()
                        .all(|&at| is_apart(&at) && maker.sets(it, identity.form).contains(&vec![at]))
            };
            with_built_in(own)
                .into_iter()
                .find(fits)
                .and_then(|(it, identity)| maker.apply(&it, &identity, set))
                .ok_or("These inputs cannot be changed together.")
        }
    }
}

/// All follow-ups worth trying, the likeliest first.
pub fn follow_ups(function: &Function, slots: &[Slot], own: &[OwnOperator], hints: &Hints) -> Vec<FollowUp> {
    let maker = Maker { function, slots };
    let mut all = maker.swaps();
    for (operator, identity) in with_built_in(own) {
        all.extend(
            maker
                .sets(&operator, identity.form)
                .iter()
                .filter_map(|set| maker.apply(&operator, &identity, set)),
        );
    }
    all.extend(maker.switches());
    for (name, constants) in [("reflect", mirrors as fn(&Slot, &Hints) -> Vec<String>), ("period", periods)] {
        for (at, slot) in slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| slot.read.is_some() && !slot.is_dependent && slot.options().is_empty())
        {
            for apply in constants(slot, hints) {
                // A probability and its complement.
                let class = (apply == COMPLEMENT).then_some(OperatorClass::Symmetry);
                let operator = OwnOperator {
                    name: name.into(),
                    on: Number,
                    apply,
                    vars: Vec::new(),
                    when: None,
                    class,
                    implies: Vec::new(),
                };
                all.extend(maker.apply(&operator, &Identity { class, ..Identity::built_in(name) }, &[at]));
            }
        }
    }
    // On a whole list, any factor or offset reads as well as a fixed one, and tests more.
    let is_general = |it: &FollowUp| {
        matches!(it.identity.form, Form::Scale | Form::Shift)
            && it.slots.iter().all(|&at| slots[at].read.is_none())
    };
    let first_fixed = all.iter().position(|it| it.identity.form == Form::Double).unwrap_or(0);
    all[first_fixed..].sort_by_key(|it| !is_general(it));
    all
}

fn mirrors(slot: &Slot, _: &Hints) -> Vec<String> {
    let Some((lo, hi)) = slot.domain.range() else { return Vec::new() };
    let mut sums = Vec::from_iter((hi - lo <= 3.0).then(|| ("1".to_string(), 1.0)));
    sums.push((Value::Float(lo + hi).to_string(), lo + hi));
    sums.extend((!slot.is_whole()).then(|| ("pi".into(), PI)));
    sums.dedup();
    let fits = |(text, sum): &(String, f64)| {
        *sum != 0.0 && (lo + hi - sum).abs() < 0.7 * (hi - lo) && text.len() < 8
    };
    sums.into_iter().filter(fits).map(|(text, _)| format!("{text} - x")).collect()
}

fn periods(slot: &Slot, hints: &Hints) -> Vec<String> {
    if let Domain::Date(_) = *slot.domain {
        return ["x + 7", "add_months(x, 1)", "add_years(x, 1)"].map(String::from).into();
    }
    let Some((lo, hi)) = slot.domain.range() else { return Vec::new() };
    let named = Some(hints.numbers_in(2.0, hi - lo)).filter(|named| named.len() <= 12).unwrap_or_default();
    let usual = [2.0, 7.0, 10.0, 12.0, 24.0, 60.0, 180.0, 256.0, 360.0, 400.0];
    let mut all: Vec<(String, f64)> =
        usual.iter().chain(named).map(|&x| (Value::Float(x).to_string(), x)).collect();
    all.retain(|(_, period)| period.fract() == 0.0);
    all.extend([("pi".into(), PI), ("2 * pi".into(), 2.0 * PI)].into_iter().filter(|_| !slot.is_whole()));
    all.sort_by(|a, b| a.1.total_cmp(&b.1));
    all.dedup();
    // A shift by the whole width says that both ends are one point, as on a circle.
    let fits = |period: f64| {
        period <= 0.6 * (hi - lo) || (period == hi - lo && [24.0, 360.0, 2.0 * PI].contains(&period))
    };
    all.into_iter().filter(|(_, period)| fits(*period)).map(|(text, _)| format!("x + {text}")).collect()
}

impl Maker<'_> {
    /// The slots that an operator fits: each alone, and those that are alike together.
    fn sets(&self, operator: &OwnOperator, form: Form) -> Vec<Vec<usize>> {
        let fits = |slot: &Slot| match (operator.on, form, &*slot.domain) {
            (_, Form::Transpose | Form::PermuteColumns, Domain::List(item, _)) => {
                matches!(**item, Domain::List(..))
            }
            (_, Form::Transpose | Form::PermuteColumns, domain @ Domain::Array(..)) => {
                domain.simplest().shape().len() != 1
            }
            // On an array `+` adds and does not append.
            (List, name, Domain::Array(..)) => matches!(name, Form::Permute | Form::Reverse | Form::Remove),
            (Number, _, Domain::Array(..)) => true,
            (Number, name, Domain::Date(_)) => {
                matches!(name, Form::Increment | Form::Decrement | Form::Shift | Form::Period)
            }
            (_, Form::Replace, _) => {
                slot.read.is_some() && self.slots.iter().any(|other| !other.overlaps(slot))
            }
            (_, _, Domain::Bytes(_))
                if form == Form::Case || operator.class == Some(OperatorClass::Respelling) =>
            {
                false
            }
            (Any, ..) => slot.is_param(),
            // A few codes, such as a mode from 0 to 3, are not quantities.
            (Number, name, _) if (1..=4).contains(&slot.options().len()) => {
                slot.is_whole() && matches!(name, Form::Increment | Form::Decrement)
            }
            (on, ..) => slot.subject() == on,
        };
        let fitting: Vec<usize> = (0..self.slots.len()).filter(|&at| fits(&self.slots[at])).collect();
        let mut sets: indexmap::IndexSet<Vec<usize>> = fitting.iter().map(|&at| vec![at]).collect();
        let joinable: Vec<usize> = fitting
            .into_iter()
            .filter(|&at| operator.on != Any && self.slots[at].options().is_empty())
            .collect();
        let those = |test: &dyn Fn(&Slot) -> bool| {
            joinable.iter().copied().filter(|&at| test(&self.slots[at])).collect::<Vec<_>>()
        };
        sets.extend([those(&|_| true), those(&Slot::is_param), those(&|slot| !slot.is_whole())]);
        for &first in &joinable {
            sets.insert(those(&|slot| slot.declared == self.slots[first].declared));
            sets.extend(
                joinable
                    .iter()
                    .filter(|&&second| first < second && joinable.len() <= 4)
                    .map(|&second| vec![first, second]),
            );
        }
        let is_apart = |set: &Vec<usize>| {
            set.iter().all(|&a| set.iter().all(|&b| a == b || !self.slots[a].overlaps(&self.slots[b])))
        };
        sets.into_iter().filter(|set| !set.is_empty() && is_apart(set)).collect()
    }

    fn apply(&self, operator: &OwnOperator, identity: &Identity, set: &[usize]) -> Option<FollowUp> {
        let form = identity.form;
        let mut taken = self.function.param_names().unwrap_or_default();
        taken.push("x".into());
        let (mut vars, mut shared, mut templates) = (Vec::new(), Vec::<(&str, String)>::new(), Vec::new());
        for slot in set.iter().map(|&at| &self.slots[at]) {
            let mut holes = shared.clone();
            for (name, domain) in operator.vars.iter().filter_map(|it| it.split_once(':')) {
                if shared.iter().any(|(known, _)| *known == name.trim()) {
                    continue;
                }
                let is_own = operator.on != Text && (domain.contains("ITEM") || domain.contains("SAME"));
                let wanted = if name == "other" || (is_own && set.len() > 1) {
                    format!("{name}_{}", slot.label)
                } else {
                    name.trim().into()
                };
                let new = unused_name(&wanted, |name| taken.iter().any(|it| it == name));
                let has_whole = set.iter().any(|&at| self.slots[at].is_whole());
                let domain = match domain.trim() {
                    "SAME" => slot.declared.clone(),
                    "ITEM" => item_domain(&slot.domain)?,
                    other => filled(
                        &other.replace("NUMBER", if has_whole { "int" } else { "float" }),
                        &holes,
                        slot.read.as_deref().unwrap_or("None"),
                    ),
                };
                vars.push(format!("{new}: {domain}"));
                taken.push(new.clone());
                holes.push((name.trim(), new.clone()));
                shared.extend((!is_own).then(|| (name.trim(), new)));
            }
            templates.push(holes);
        }
        let closures: Vec<_> = templates
            .iter()
            .map(|holes| move |subject: &str| filled(&operator.apply, holes, subject))
            .collect();
        let changes: Vec<Change<'_>> =
            set.iter().zip(&closures).map(|(&at, it)| (&self.slots[at], it as _)).collect();
        let about_each = |template: &str, joint: &str| {
            let parts = set
                .iter()
                .zip(&templates)
                .map(|(&at, holes)| Some(filled(template, holes, self.slots[at].read.as_ref()?)));
            parts.collect::<Option<Vec<_>>>().map(|parts| parts.join(joint))
        };
        let when = match (form, &*self.slots[set[0]].domain) {
            (Form::Reciprocal, domain)
                if domain.contains(&Value::Int(0)) || self.slots[set[0]].is_dependent =>
            {
                Some("x != 0")
            }
            // Some letters of other scripts change their length with their case.
            (Form::Case, Domain::Text(_, None)) => Some("x.isascii()"),
            (Form::SwapItems, Domain::List(_, lengths)) if lengths.min < 2 => Some("len(x) >= 2"),
            _ => operator.when.as_deref(),
        };
        let differs = match form {
            Form::Double | Form::Halve | Form::Negate | Form::Scale => "x != 0".into(),
            _ => format!("({}) != x", operator.apply),
        };
        Some(FollowUp {
            operator: operator.name.clone(),
            identity: identity.clone(),
            slots: if form == Form::Replace { self.with_parts(set[0]) } else { set.to_vec() },
            new: call(self.function, &changes),
            old: call(self.function, &[]),
            when: when.map_or(Some(None), |when| about_each(when, " and ").map(Some))?,
            changes: about_each(&differs, " or "),
            side: about_each("x > 0", " and ").filter(|_| form == Form::Negate),
            same: Some((operator.on, filled(&operator.apply, &templates[0], "x")))
                .filter(|_| operator.on != Any),
            by: templates[0].first().map(|(_, name)| name.clone()),
            vars,
        })
    }

    /// Two slots of one kind exchanged; and the first half of the parameters with the second, as for two points.
    fn swaps(&self) -> Vec<FollowUp> {
        let are_alike = |&(a, b): &(usize, usize)| {
            let (a, b) = (&self.slots[a], &self.slots[b]);
            let same_kind = a.subject() == b.subject()
                && (a.declared == b.declared
                    || (a.subject() != Any && a.options().is_empty() && b.options().is_empty()));
            same_kind
                && a.read.is_some()
                && b.read.is_some()
                && !a.overlaps(b)
                && (a.param == b.param || a.is_param() && b.is_param())
        };
        let pairs = (0..self.slots.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let mut exchanges: Vec<Vec<(usize, usize)>> =
            pairs.filter(are_alike).map(|pair| vec![pair]).take(28).collect();
        let params: Vec<usize> = (0..self.slots.len()).filter(|&at| self.slots[at].is_param()).collect();
        if params.len() >= 4 {
            let halves =
                params.iter().copied().zip(params[params.len() / 2..].iter().copied()).take(params.len() / 2);
            let neighbours = params.chunks_exact(2).map(|pair| (pair[0], pair[1]));
            exchanges.extend(
                [halves.collect::<Vec<_>>(), neighbours.collect()]
                    .into_iter()
                    .filter(|it| it.iter().all(are_alike)),
            );
        }
        let read = |at: usize| self.slots[at].read.clone().unwrap_or_default();
        let follow_up = |pairs: Vec<(usize, usize)>| {
            let moves: Vec<(usize, usize)> = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).collect();
            FollowUp {
                operator: "swap".into(),
                identity: Identity::built_in("swap"),
                slots: moves.iter().map(|(to, _)| *to).collect(),
                new: self.call_with(&moves.iter().map(|&(to, from)| (to, read(from))).collect::<Vec<_>>()),
                old: call(self.function, &[]),
                changes: Some(
                    pairs
                        .iter()
                        .map(|&(a, b)| format!("{} != {}", read(a), read(b)))
                        .collect::<Vec<_>>()
                        .join(" or "),
                ),
                ..FollowUp::default()
            }
        };
        exchanges.into_iter().map(follow_up).collect()
    }

    /// From one value of an enumeration to another.
    fn switches(&self) -> Vec<FollowUp> {
        let mut all = Vec::new();
        for (at, slot) in
            self.slots.iter().enumerate().filter(|(_, slot)| slot.read.is_some() && self.slots.len() > 1)
        {
            let calls: Vec<String> =
                slot.options().iter().map(|it| self.call_with(&[(at, format!("{it:#}"))])).collect();
            for (later, new) in calls.iter().enumerate() {
                all.extend(calls[..later].iter().rev().take(2).map(|old| FollowUp {
                    operator: "switch".into(),
                    identity: Identity::built_in("switch"),
                    slots: vec![at],
                    new: new.clone(),
                    old: old.clone(),
                    ..FollowUp::default()
                }));
            }
        }
        all
    }

    fn with_parts(&self, slot: usize) -> Vec<usize> {
        (slot..self.slots.len()).take_while(|&at| self.slots[at].overlaps(&self.slots[slot])).collect()
    }

    fn call_with(&self, values: &[(usize, String)]) -> String {
        let closures: Vec<_> = values.iter().map(|(_, value)| move |_: &str| value.clone()).collect();
        let changes: Vec<Change<'_>> =
            values.iter().zip(&closures).map(|((at, _), it)| (&self.slots[*at], it as _)).collect();
        call(self.function, &changes)
    }
}

fn filled(template: &str, names: &[(&str, String)], x: &str) -> String {
    let holes = names.iter().map(|(hole, name)| (*hole, name.as_str())).chain([("x", x)]);
    fill(template, &holes.collect::<Vec<_>>())
}

fn item_domain(domain: &Domain) -> Option<String> {
    let one = Lengths { min: 1, max: 1 };
    match domain {
        Domain::List(item, _) => Some(item.to_string()),
        Domain::Text(_, alphabet) => Some(Domain::Text(one, alphabet.clone()).to_string()),
        Domain::Bytes(_) => Some(Domain::Bytes(one).to_string()),
        Domain::Near(near) => near.items().map(|items| Domain::Near(items).to_string()),
        _ => None,
    }
}
