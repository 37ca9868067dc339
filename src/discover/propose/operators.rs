//! Applies operators to a function's slots, to make follow-ups.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use indexmap::IndexSet;

use super::listing;
use crate::discover::constants::{number_in, width};
use crate::discover::slots::{Change, Slot, VALUE, call, declaration_of};
use crate::domain::{Domain, Hints, Lengths};
use crate::lang::ast::{CompareOp, LogicOp};
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, Value};
use crate::sorting::Sorting;
use crate::spec::Subject::{Any, List, Number, Text};
use crate::spec::{Declaration, Form, Function, Operator, OperatorClass, RelationTree};

pub const PAPER: [&str; 5] = ["swap", "increment", "decrement", "double", "halve"];

/// The built-in operators, as `--operators` names them.
pub fn names() -> impl Iterator<Item = &'static str> {
    let completed = [Form::Swap, Form::Switch, Form::Reflect, Form::Period].map(Operator::of_form);
    let names = Operator::built_in().iter().chain(completed).map(|operator| operator.name.as_str());
    names.chain(listing::OPERATORS).collect::<IndexSet<_>>().into_iter()
}

/// An operator on particular slots.
#[derive(Clone, Debug)]
pub struct FollowUp {
    pub operator: Operator,
    pub slots: Vec<usize>,
    /// The follow-up call and the source call.
    pub new: Expr,
    pub old: Expr,
    pub vars: Vec<Declaration>,
    pub when: Option<Expr>,
    /// True where the input really changes.
    pub changes: Option<Expr>,
    /// For an operator that undoes itself, one of the two directions.
    pub side: Option<Expr>,
    /// The operator as it would act on an output `x`.
    pub same: Option<Expr>,
    /// Its first variable.
    pub by: Option<Expr>,
}

impl FollowUp {
    fn new(operator: &Operator, slots: Vec<usize>, new: Expr, old: Expr) -> Self {
        let (vars, when, changes, side, same, by) = Default::default();
        Self { operator: operator.clone(), slots, new, old, vars, when, changes, side, same, by }
    }

    /// The relation that only makes its two calls.
    pub fn probe(&self) -> RelationTree {
        let calls = RelationTree::of_calls([self.new.clone(), self.old.clone()]);
        RelationTree { vars: self.vars.clone(), when: self.when.clone(), ..calls }
    }
}

/// A function with its slots.
pub struct Slots<'a> {
    pub function: &'a Function,
    pub slots: &'a [Slot],
}

/// The spec's operators, and the built-in ones that they do not repeat.
pub fn with_built_in(own: &[Operator]) -> Vec<Operator> {
    let mut all = Operator::built_in().to_vec();
    for operator in own.iter().rev() {
        match all
            .iter_mut()
            .find(|known| known.form == operator.form && [known.on, Any].contains(&operator.on))
        {
            Some(twin) => *twin = Operator { on: twin.on, ..operator.clone() },
            None => all.insert(0, operator.clone()),
        }
    }
    all
}

/// All follow-ups worth trying, the likeliest first.
pub fn follow_ups(function: &Function, slots: &[Slot], own: &[Operator], hints: &Hints) -> Vec<FollowUp> {
    let target = Slots { function, slots };
    let mut all = target.swaps();
    for operator in with_built_in(own) {
        all.extend(target.sets(&operator).iter().filter_map(|set| target.apply(&operator, set)));
    }
    all.extend(target.switches());
    let is_quantity =
        |(_, slot): &(usize, &Slot)| slot.read.is_some() && !slot.is_dependent && slot.options().is_empty();
    let quantities = || slots.iter().enumerate().filter(is_quantity);
    let reflections =
        quantities().flat_map(|(at, slot)| mirrors(slot).into_iter().map(move |mirror| (at, mirror)));
    let periods =
        quantities().flat_map(|(at, slot)| periods(slot, hints).into_iter().map(move |period| (at, period)));
    all.extend(reflections.chain(periods).filter_map(|(at, operator)| target.apply(&operator, &[at])));
    // On a whole list, any factor or offset reads as well as a fixed one, and tests more.
    let is_general = |follow_up: &FollowUp| {
        matches!(follow_up.operator.form, Form::Scale | Form::Shift)
            && follow_up.slots.iter().all(|&at| slots[at].read.is_none())
    };
    let first_fixed = all.iter().position(|follow_up| follow_up.operator.form == Form::Double).unwrap_or(0);
    all[first_fixed..].order_by_key(|follow_up| !is_general(follow_up));
    all
}

fn with_constant(form: Form, k: &Expr) -> Operator {
    let operator = Operator::of_form(form);
    Operator { apply: operator.apply.substituted(&[("k", k)]), ..operator.clone() }
}

/// `k - x`, for each `k` that keeps much of the domain inside it.
fn mirrors(slot: &Slot) -> Vec<Operator> {
    let Some((lo, hi)) = slot.domain.range() else { return Vec::new() };
    let mut sums = IndexSet::<Expr>::from_iter((hi - lo <= 3.0).then(|| Expr::number(1.0)));
    sums.insert(Expr::number(lo + hi));
    sums.extend((!slot.is_whole()).then(|| Expr::name("pi")));
    let mirror = |k: Expr| {
        let sum = number_in(&k)
            .filter(|sum| *sum != 0.0 && (lo + hi - sum).abs() < 0.7 * (hi - lo) && width(&k) < 8)?;
        // A probability and its complement.
        Some(Operator {
            class: (sum == 1.0).then_some(OperatorClass::Symmetry),
            ..with_constant(Form::Reflect, &k)
        })
    };
    sums.into_iter().filter_map(mirror).collect()
}

/// `x + k`, for the usual periods and the code's own constants.
fn periods(slot: &Slot, hints: &Hints) -> Vec<Operator> {
    if let Domain::Date(_) = *slot.domain {
        let period = |formula| Operator {
            apply: Expr::template(formula, &[]),
            ..Operator::of_form(Form::Period).clone()
        };
        return ["x + 7", "add_months(x, 1)", "add_years(x, 1)"].map(period).into();
    }
    let Some((lo, hi)) = slot.domain.range() else { return Vec::new() };
    let named = Some(hints.numbers_in(2.0, hi - lo)).filter(|named| named.len() <= 12).unwrap_or_default();
    let usual = [2.0, 7.0, 10.0, 12.0, 24.0, 60.0, 180.0, 256.0, 360.0, 400.0];
    let whole = usual.iter().chain(named).filter(|period| period.fract() == 0.0);
    let angles =
        [("pi", PI), ("2 * pi", 2.0 * PI)].map(|(formula, period)| (Expr::template(formula, &[]), period));
    let mut all: Vec<(Expr, f64)> = whole.map(|&period| (Expr::number(period), period)).collect();
    all.extend(angles.into_iter().filter(|_| !slot.is_whole()));
    all.order_by(|(_, a), (_, b)| a.total_cmp(b));
    all.dedup();
    // A shift by the whole width says that both ends are one point, as on a circle.
    let fits = |period: f64| {
        period <= 0.6 * (hi - lo) || (period == hi - lo && [24.0, 360.0, 2.0 * PI].contains(&period))
    };
    all.iter().filter(|(_, period)| fits(*period)).map(|(k, _)| with_constant(Form::Period, k)).collect()
}

impl Slots<'_> {
    pub fn fits(&self, operator: &Operator, slot: &Slot) -> bool {
        match (operator.on, operator.form, &*slot.domain) {
            (_, Form::Transpose | Form::PermuteColumns, Domain::List(item, _)) => {
                matches!(**item, Domain::List(..))
            }
            (_, Form::Transpose | Form::PermuteColumns, domain @ Domain::Array(..)) => {
                domain.simplest().shape().len() != 1
            }
            // On an array `+` adds and does not append.
            (List, form, Domain::Array(..)) => matches!(form, Form::Permute | Form::Reverse | Form::Remove),
            (Number, _, Domain::Array(..)) => true,
            (Number, form, Domain::Date(_)) => {
                matches!(form, Form::Increment | Form::Decrement | Form::Shift)
            }
            (_, Form::Replace, _) => {
                slot.read.is_some() && self.slots.iter().any(|other| !other.overlaps(slot))
            }
            (_, form, Domain::Bytes(_)) if form == Form::Case || operator.is(OperatorClass::Respelling) => {
                false
            }
            (Any, ..) => slot.is_param(),
            (_, Form::Negate, _) if slot.has_signed_options() => true,
            // A few codes, such as a mode from 0 to 3, are not quantities.
            (Number, form, _) if (1..=4).contains(&slot.options().len()) => {
                slot.is_whole() && matches!(form, Form::Increment | Form::Decrement)
            }
            (on, ..) => slot.subject() == on,
        }
    }

    pub fn are_apart(&self, set: &[usize]) -> bool {
        set.iter().all(|&a| set.iter().all(|&b| a == b || !self.slots[a].overlaps(&self.slots[b])))
    }

    /// The slots that an operator fits: each alone, and those that are alike together.
    fn sets(&self, operator: &Operator) -> Vec<Vec<usize>> {
        let fitting = || (0..self.slots.len()).filter(|&at| self.fits(operator, &self.slots[at]));
        let mut sets: IndexSet<Vec<usize>> = fitting().map(|at| vec![at]).collect();
        let is_joinable = |slot: &Slot| {
            slot.options().is_empty() || (operator.form == Form::Negate && slot.has_signed_options())
        };
        let joinable: Vec<usize> =
            fitting().filter(|&at| operator.on != Any && is_joinable(&self.slots[at])).collect();
        let those = |test: &dyn Fn(&Slot) -> bool| {
            joinable.iter().copied().filter(|&at| test(&self.slots[at])).collect::<Vec<_>>()
        };
        sets.extend([those(&|_| true), those(&Slot::is_param), those(&|slot| !slot.is_whole())]);
        for &first in &joinable {
            sets.insert(those(&|slot| slot.declared == self.slots[first].declared));
            let later = joinable.iter().filter(|&&second| first < second && joinable.len() <= 4);
            sets.extend(later.map(|&second| vec![first, second]));
        }
        sets.into_iter().filter(|set| !set.is_empty() && self.are_apart(set)).collect()
    }

    /// The declarations of an operator's variables, and for each slot of `set` what those are called there.
    #[allow(clippy::type_complexity)]
    fn variables<'o>(
        &self,
        operator: &'o Operator,
        set: &[usize],
    ) -> Option<(Vec<Declaration>, Vec<Vec<(&'o str, Expr)>>)> {
        let has_whole = set.iter().any(|&at| self.slots[at].is_whole());
        let (mut vars, mut shared, mut renamings) =
            (Vec::<Declaration>::new(), Vec::<(&str, Expr)>::new(), Vec::new());
        for slot in set.iter().map(|&at| &self.slots[at]) {
            let mut holes = shared.clone();
            for Declaration { name, expr } in &operator.vars {
                if shared.iter().any(|(known, _)| known == name) {
                    continue;
                }
                let is_per_slot = operator.on != Text && matches!(expr.as_name(), Some("ITEM" | "SAME"));
                let has_label = operator.form == Form::Replace || (is_per_slot && set.len() > 1);
                let wanted = if has_label { format!("{name}_{}", slot.label) } else { name.clone() };
                let is_taken = |name: &str| {
                    name == "x" || self.function.has_param(name) || vars.iter().any(|var| var.name == name)
                };
                let new = unused_name(&wanted, is_taken);
                let expr = match (expr.as_name(), expr.as_call()) {
                    (Some("SAME"), _) => slot.declared.clone(),
                    (Some("ITEM"), _) => declaration_of(&item_domain(&slot.domain)?),
                    (_, Some(call)) if call.name == "NUMBER" => {
                        Expr::call(if has_whole { "int" } else { "float" }, call.args.clone())
                    }
                    _ => filled(expr, &holes, &slot.read.clone().unwrap_or_default()),
                };
                holes.push((name, Expr::name(&new)));
                shared.extend((!is_per_slot).then(|| (name.as_str(), Expr::name(&new))));
                vars.push(Declaration { name: new, expr });
            }
            renamings.push(holes);
        }
        Some((vars, renamings))
    }

    pub fn apply(&self, operator: &Operator, set: &[usize]) -> Option<FollowUp> {
        let (form, first) = (operator.form, &self.slots[set[0]]);
        let (vars, renamings) = self.variables(operator, set)?;
        let each = || set.iter().map(|&at| &self.slots[at]).zip(&renamings);
        let changes: Vec<Change<'_>> =
            each().map(|(slot, holes)| (slot, filled(&operator.apply, holes, &Expr::name(VALUE)))).collect();
        let about_each = |formula: &Expr, joint: LogicOp| {
            let parts = each().map(|(slot, holes)| Some(filled(formula, holes, slot.read.as_ref()?)));
            Expr::joined(joint, parts.collect::<Option<Vec<_>>>()?)
        };
        let formula = |text| Expr::template(text, &[]);
        let when = match (form, &*first.domain) {
            (Form::Reciprocal, domain) if domain.contains(&Value::Int(0)) || first.is_dependent => {
                Some(formula("x != 0"))
            }
            // Some letters of other scripts change their length with their case.
            (Form::Case, Domain::Text(_, None)) => Some(formula("x.isascii()")),
            (Form::SwapItems, Domain::List(_, lengths)) if lengths.min < 2 => Some(formula("len(x) >= 2")),
            _ => operator.when.clone(),
        };
        let differs = match form {
            Form::Double | Form::Halve | Form::Negate | Form::Scale => formula("x != 0"),
            _ => operator.apply.compare(CompareOp::Ne, &Expr::name("x")),
        };
        let with_parts = (set[0]..self.slots.len()).take_while(|&at| self.slots[at].overlaps(first));
        let slots = if form == Form::Replace { with_parts.collect() } else { set.to_vec() };
        Some(FollowUp {
            when: when.map_or(Some(None), |when| about_each(&when, LogicOp::And).map(Some))?,
            changes: about_each(&differs, LogicOp::Or),
            side: about_each(&formula("x > 0"), LogicOp::And).filter(|_| form == Form::Negate),
            same: (operator.on != Any).then(|| operator.apply.substituted(&renamings[0])),
            by: renamings[0].first().map(|(_, name)| name.clone()),
            vars,
            ..FollowUp::new(operator, slots, call(self.function, &changes), self.function.source_call())
        })
    }

    fn are_alike(&self, (a, b): (usize, usize)) -> bool {
        let (a, b) = (&self.slots[a], &self.slots[b]);
        let are_quantities = a.subject() != Any && a.options().is_empty() && b.options().is_empty();
        a.subject() == b.subject()
            && (a.declared == b.declared || are_quantities)
            && a.read.is_some()
            && b.read.is_some()
            && !a.overlaps(b)
            && (a.param == b.param || a.is_param() && b.is_param())
    }

    /// The ways to read four or more parameters as two points: `x1, y1, x2, y2`, and `x1, x2, y1, y2`.
    pub fn as_two_points(&self) -> Vec<Vec<(usize, usize)>> {
        let params: Vec<usize> = (0..self.slots.len()).filter(|&at| self.slots[at].is_param()).collect();
        let (first, second) = params.split_at(params.len() / 2);
        let halves = first.iter().copied().zip(second.iter().copied()).collect();
        let neighbours = params.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        let fits = |pairs: &Vec<_>| pairs.len() >= 2 && pairs.iter().all(|&pair| self.are_alike(pair));
        [halves, neighbours].into_iter().filter(fits).collect()
    }

    /// Two slots of one kind exchanged, or two points.
    pub fn swaps(&self) -> Vec<FollowUp> {
        let pairs = (0..self.slots.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let single = pairs.filter(|&pair| self.are_alike(pair)).map(|pair| vec![pair]).take(28);
        let read = |at: usize| self.slots[at].read.clone().unwrap_or_default();
        let follow_up = |pairs: Vec<(usize, usize)>| {
            let moves = || pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
            let new =
                call(self.function, &Vec::from_iter(moves().map(|(to, from)| (&self.slots[to], read(from)))));
            let slots = moves().map(|(to, _)| to).collect();
            let differences = pairs.iter().map(|&(a, b)| read(a).compare(CompareOp::Ne, &read(b)));
            let swap = FollowUp::new(Operator::of_form(Form::Swap), slots, new, self.function.source_call());
            FollowUp { changes: Expr::joined(LogicOp::Or, differences), ..swap }
        };
        single.chain(self.as_two_points()).map(follow_up).collect()
    }

    pub fn swappable(&self) -> BTreeSet<usize> {
        self.swaps().into_iter().flat_map(|swap| swap.slots).collect()
    }

    /// From one value of an enumeration to another.
    fn switches(&self) -> Vec<FollowUp> {
        let mut all = Vec::new();
        for (at, slot) in
            self.slots.iter().enumerate().filter(|(_, slot)| slot.read.is_some() && self.slots.len() > 1)
        {
            let with = |option| call(self.function, &[(slot, Expr::value(option))]);
            let calls: Vec<Expr> = slot.options().into_iter().map(with).collect();
            for (later, new) in calls.iter().enumerate() {
                let switch = |old: &Expr| {
                    FollowUp::new(Operator::of_form(Form::Switch), vec![at], new.clone(), old.clone())
                };
                all.extend(calls[..later].iter().rev().take(2).map(switch));
            }
        }
        all
    }
}

fn filled(formula: &Expr, variables: &[(&str, Expr)], x: &Expr) -> Expr {
    formula.substituted(&[variables, &[("x", x.clone())]].concat())
}

fn item_domain(domain: &Domain) -> Option<Domain> {
    let one = Lengths { min: 1, max: 1 };
    match domain {
        Domain::List(item, _) => Some(Domain::clone(item)),
        Domain::Unique(list) | Domain::Sorted(list) => item_domain(list),
        Domain::Text(_, alphabet) => Some(Domain::Text(one, alphabet.clone())),
        Domain::Bytes(_) => Some(Domain::Bytes(one)),
        Domain::Near(near) => near.items().map(Domain::Near),
        _ => None,
    }
}
