//! Fits the rules to the pairs of one follow-up.

use std::collections::HashSet;

use super::operators::FollowUp;
use crate::discover::candidate::{Candidate, Derivation, Origin};
use crate::discover::constants::{commonest, number_in, tidied, width};
use crate::discover::rule::{Rule, RuleRow, TABLE, Tier};
use crate::discover::views::{Shape, View};
use crate::discover::weigh::policy::{LEAST_PASSES, least_share};
use crate::discover::weigh::prior::{self, Fitting};
use crate::lang::ast::BinaryOp;
use crate::lang::compare::Tolerance;
use crate::lang::{Expr, Formula, Kind, Value};
use crate::spec::{Form, OperatorClass, OwnRule, RelationTree, Subject};

/// The outputs, among a row's variables. No variable can have these names.
const OUTPUTS: [&str; 2] = ["<new>", "<old>"];

/// A source and a follow-up that differ: the relation's variables, and both outputs.
pub struct Pair {
    pub vars: Vec<Value>,
    pub new: Value,
    pub old: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Breadth {
    Readable,
    /// Also what tests well but reads poorly.
    Wide,
}

/// One follow-up's pairs, as one view sees them.
pub struct Fit<'a> {
    follow_up: &'a FollowUp,
    view: &'a View,
    view_number: usize,
    names: Vec<String>,
    /// The variables, then `new` and `old`.
    rows: Vec<Vec<Value>>,
    /// Whether the output stayed as it was. Most rules then hold as a matter of course.
    unmoved: Vec<bool>,
    /// Some inputs are left as they are by the operator.
    pub has_fixed_points: bool,
    pub breadth: Breadth,
}

/// How often a rule held where that was not a matter of course, and for each row whether it did.
type Passes = (f64, Vec<bool>);

impl<'a> Fit<'a> {
    pub fn new(
        follow_up: &'a FollowUp,
        (view_number, view): (usize, &'a View),
        variables: &[String],
        pairs: &[Pair],
    ) -> Self {
        let row = |pair: &Pair| {
            Some([&pair.vars[..], &[view.of_output(&pair.new)?, view.of_output(&pair.old)?]].concat())
        };
        let (names, rows) =
            ([variables, &OUTPUTS.map(String::from)].concat(), pairs.iter().filter_map(row).collect());
        let (unmoved, has_fixed_points, breadth) = (Vec::new(), false, Breadth::Readable);
        let mut this = Self { follow_up, view, view_number, names, rows, unmoved, has_fixed_points, breadth };
        let [new, old] = OUTPUTS.map(Expr::name);
        let equal = this.formula(&new.compare(view.equals(), &old), 0.0);
        this.unmoved =
            this.rows.iter().map(|row| equal.as_ref().is_some_and(|equal| equal.is_true(row))).collect();
        this
    }

    /// Screening is lenient: the real judge, with its second look, comes later.
    fn formula(&self, expr: &Expr, step: f64) -> Option<Formula> {
        let mut formula = Formula::of(expr, &self.names)?;
        formula.tolerance = Tolerance {
            relative: if self.view.is_noisy() { 2e-6 } else { 1e-11 },
            absolute: (1e-11 * self.view.typical.min(1e3)).max(step * 1.001),
            allow_nan: false,
        };
        Some(formula)
    }

    /// A rule's formula with these outputs; `None` if it needs what this follow-up lacks.
    fn filled(&self, formula: &Expr, [new, old]: [Expr; 2], k: &Expr) -> Option<Expr> {
        let same = self.follow_up.same.as_ref().and_then(|apply| {
            match (self.follow_up.operator.on, self.view.shape) {
                (Subject::Number, Shape::Number)
                | (Subject::Text, Shape::Text)
                | (Subject::List, Shape::List | Shape::Numbers) => Some(apply.substituted(&[("x", &old)])),
                (Subject::Number, _) if self.view.is_additive => Some(apply.substituted(&[("x", &old)])),
                (Subject::Number, Shape::Numbers) => Some(
                    apply.clone().for_each("x", &Expr::name(OUTPUTS[1])).substituted(&[(OUTPUTS[1], &old)]),
                ),
                _ => None,
            }
        });
        let mut holes = vec![("new", &new), ("old", &old), ("k", k)];
        for (hole, filling) in [("same", &same), ("by", &self.follow_up.by)] {
            if formula.uses(hole) {
                holes.push((hole, filling.as_ref()?));
            }
        }
        Some(tidied(&formula.substituted(&holes)))
    }

    fn on_rows(&self, formula: &Expr, k: &Expr) -> Option<Expr> {
        self.filled(formula, OUTPUTS.map(Expr::name), k)
    }

    /// The relation that a rule's formula makes of this follow-up and view.
    pub fn relation(&self, rule: Rule, formula: &Expr, k: &Expr) -> Option<RelationTree> {
        let FollowUp { new, old, vars, when, side, changes, .. } = self.follow_up;
        // These keep a rule from failing for a reason that is no news.
        let needs_change = matches!(rule, Rule::Greater | Rule::Less | Rule::Unequal | Rule::Opposite);
        let changes = changes.iter().filter(|_| needs_change && self.has_fixed_points);
        let guards = when.iter().chain(side.iter().filter(|_| rule == Rule::Prefix)).chain(changes);
        let holds = self.filled(formula, [new, old].map(|call| self.view.of_call(call)), k)?;
        Some(RelationTree {
            vars: vars.clone(),
            when: Expr::all(guards.cloned()),
            ..RelationTree::new(holds)
        })
    }

    /// A rule's formula, with `~=` unless only whole numbers are compared.
    pub fn formula_for(&self, row: &RuleRow, k: &Expr) -> Expr {
        let divides = |part: &Expr| matches!(part.kind, Kind::Binary(BinaryOp::Div, _));
        let is_fractional = k.constant().is_some_and(|k| k.is_float())
            || (row.holds.uses("same") && self.follow_up.new.has_part(&divides));
        let is_inexact = !self.view.is_exact || (self.view.shape == Shape::Number && is_fractional);
        if is_inexact && !row.rule.is_own() { row.holds.loosened() } else { row.holds.clone() }
    }

    pub fn candidates(&self, own: &[OwnRule]) -> Vec<Candidate> {
        let own: Vec<RuleRow> = own.iter().enumerate().map(RuleRow::of_own).collect();
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        for row in TABLE.iter().chain(&own).filter(|row| self.rows.len() >= LEAST_PASSES && self.admits(row))
        {
            let side = self.follow_up.side.as_ref().filter(|_| row.rule == Rule::Prefix);
            let side = side.and_then(|side| self.formula(side, 0.0));
            let on_side = |at: &usize| side.as_ref().is_none_or(|side| side.is_true(&self.rows[*at]));
            let rows: Vec<usize> = (0..self.rows.len()).filter(on_side).collect();
            for k in self.constants(row, &rows) {
                if self.on_rows(&row.holds, &k).is_some_and(|test| seen.insert(test.loosened())) {
                    found.extend(self.candidate(row, &k, &rows));
                }
            }
        }
        let exact = found.iter().filter(|(candidate, _)| candidate.is_exact());
        let exact: Vec<Vec<bool>> =
            exact.map(|(_, passes)| passes.clone()).chain([self.unmoved.clone()]).collect();
        let marked = found.into_iter().map(|(candidate, passes)| {
            let failures = || (0..passes.len()).filter(|&at| !passes[at]);
            let taken_over =
                exact.iter().map(|other| failures().filter(|&at| other[at]).count()).max().unwrap_or(0);
            let is_piecewise = candidate.share < Some(0.85) && taken_over * 10 >= failures().count() * 6;
            Candidate { is_piecewise, ..candidate }
        });
        marked.collect()
    }

    fn admits(&self, row: &RuleRow) -> bool {
        let (FollowUp { operator, slots, .. }, rule) = (self.follow_up, row.rule);
        row.shapes.contains(&self.view.shape)
            && match (operator.form, row.tier) {
                (form, _) if rule == Rule::Affine => {
                    self.breadth == Breadth::Wide && form == Form::Double && slots.len() == 1
                }
                // A random permutation is even half of the time, so it cannot always flip a sign.
                _ if rule == Rule::Scaled && operator.apply.calls("shuffled") => false,
                (Form::Replace, _) => rule == Rule::Equal,
                (Form::Reflect, _) if operator.apply.uses("pi") => matches!(rule, Rule::Equal | Rule::Scaled),
                (Form::Period, _) => matches!(rule, Rule::Equal | Rule::Scaled | Rule::Own(_)),
                _ if operator.is(OperatorClass::Respelling) => {
                    matches!(rule, Rule::Equal | Rule::Same | Rule::Own(_))
                }
                (Form::Permute, _) => {
                    matches!(rule, Rule::Equal | Rule::Same | Rule::SameItems | Rule::Own(_))
                }
                (form, Tier::Bound | Tier::Weak) if rule != Rule::Unequal => {
                    matches!(form, Form::Double | Form::Halve) && slots.len() == 1
                }
                (form, Tier::Order) => {
                    !operator.is(OperatorClass::Symmetry)
                        && form != Form::Reflect
                        && (slots.len() == 1 || matches!(form, Form::Append | Form::AppendLetter))
                }
                _ => true,
            }
    }

    fn constants(&self, row: &RuleRow, rows: &[usize]) -> Vec<Expr> {
        let Some(fit) = &row.fit else { return vec![Expr::default()] };
        let Some(fit) = self.on_rows(fit, &Expr::default()).and_then(|fit| self.formula(&fit, 0.0)) else {
            return Vec::new();
        };
        let values = rows
            .iter()
            .filter(|&&at| !self.unmoved[at])
            .filter_map(|&at| fit.value(&self.rows[at]))
            .collect();
        let mut constants = match self.breadth {
            Breadth::Wide => commonest(values, LEAST_PASSES, 6),
            Breadth::Readable => commonest(values, (rows.len() / 25).max(LEAST_PASSES), 2),
        };
        constants.retain(|k| match (row.rule, number_in(k)) {
            _ if k.constant().is_some_and(|k| !k.truthy()) => false,
            (Rule::Inverse, k) => k.map(f64::abs) == Some(1.0),
            (Rule::Complement, _) => width(k) <= 6,
            (Rule::Scaled, k) if matches!(self.follow_up.operator.form, Form::Period | Form::Reflect) => {
                k == Some(-1.0)
            }
            (Rule::AtLeastScaled | Rule::AtMostScaled, k) => {
                k.is_some_and(|k| [2.0, 4.0, 0.5, 0.25].contains(&k))
            }
            _ => true,
        });
        constants
    }

    fn measure(&self, rule: Rule, test: &Expr, step: f64, rows: &[usize]) -> Option<Passes> {
        let formula = self.formula(test, step)?;
        let (mut passes, mut held, mut failed) = (vec![true; self.rows.len()], 0, 0);
        for &at in rows {
            passes[at] = formula.is_true(&self.rows[at]);
            held += usize::from(passes[at] && (rule == Rule::Equal || !self.unmoved[at]));
            failed += usize::from(!passes[at]);
            if failed > 40 && held == 0 {
                return None;
            }
        }
        (held >= LEAST_PASSES).then_some((held as f64 / (held + failed) as f64, passes))
    }

    /// The candidate if it holds often enough, and for each row whether it does.
    fn candidate(&self, row: &RuleRow, k: &Expr, rows: &[usize]) -> Option<(Candidate, Vec<bool>)> {
        let (FollowUp { operator, slots, new, .. }, view, rule) = (self.follow_up, self.view, row.rule);
        let (mut formula, mut absolute) = (self.formula_for(row, k), 0.0);
        let mut best = self.measure(rule, &self.on_rows(&formula, k)?, 0.0, rows);
        if let Some(step) = self.rounding_allowance(row, k) {
            let rounded = self.measure(rule, &self.on_rows(&formula.loosened(), k)?, step, rows);
            let [exact_share, rounded_share] =
                [&best, &rounded].map(|passes| passes.as_ref().map_or(0.0, |(share, _)| *share));
            if (rounded_share > exact_share * 1.05 && exact_share > 0.0)
                || (rounded_share == 1.0 && exact_share < 1.0)
            {
                (formula, absolute, best) = (formula.loosened(), step, rounded);
            }
        }
        let (share, passes) = best.filter(|(share, _)| *share >= least_share(row.tier))?;
        let is_idle = view.shape != Shape::Bool
            && operator.form != Form::Switch
            && self.rows.iter().all(|row| row.last() == self.rows[0].last());
        let fitting = Fitting { constant: number_in(k), share, is_idle, is_narrow: self.is_narrow(&passes) };
        let mut tree = self.relation(rule, &formula, k)?;
        tree.tolerance.absolute = absolute;
        let derivation = Derivation {
            operator: operator.clone(),
            slots: slots.clone(),
            view: self.view_number,
            rule,
            follow_up: new.clone(),
        };
        let standing = prior::of_rule(operator, row, view, &fitting);
        let noise = view.noise().filter(|_| rule != Rule::Equal || !self.leans());
        let candidate = Candidate::new(&operator.name, Origin::Operator(derivation), tree, standing);
        Some((Candidate { share: Some(share), noise, ..candidate }, passes))
    }

    /// Whether the follow-up nearly always moves the result one way. Noise goes both ways, so that is an effect.
    fn leans(&self) -> bool {
        let gap = |row: &Vec<Value>| Some(row[row.len() - 2].as_f64()? - row.last()?.as_f64()?);
        let moved = |sign: f64| self.rows.iter().filter_map(gap).filter(|gap| gap * sign > 0.0).count();
        10 * moved(1.0).max(moved(-1.0)) > 9 * self.rows.len()
    }

    fn is_narrow(&self, passes: &[bool]) -> bool {
        let coarse = |value: &Value| {
            if let Value::Float(x) = value { Value::Float(f64::from(*x as f32)) } else { value.clone() }
        };
        let outputs = |row: &Vec<Value>| row.iter().rev().take(2).map(coarse).collect::<Vec<_>>();
        let all: HashSet<_> = self.rows.iter().map(outputs).collect();
        let passing = self.rows.iter().zip(passes).filter(|(_, passes)| **passes);
        passing.map(|(row, _)| outputs(row)).collect::<HashSet<_>>().len() < (all.len() / 3).min(6)
    }

    /// The gap that rounding both outputs to the view's step can open, for a rule that scales or shifts them.
    fn rounding_allowance(&self, row: &RuleRow, k: &Expr) -> Option<f64> {
        // Whole numbers from whole numbers are exact, and a tolerance of one would hide a slip of one.
        let has_fraction =
            |row: &Vec<Value>| Value::leaves(row).iter().any(|leaf| leaf.is_float() || leaf.is_decimal());
        let step = self.view.step.filter(|_| !self.view.is_exact || self.rows.iter().any(has_fraction))?;
        let form = self.follow_up.operator.form;
        let k = match (row.holds.uses("same"), form) {
            (true, Form::Double) => 2.0,
            (true, Form::Halve) => 0.5,
            _ => number_in(k)?.abs(),
        };
        match row.rule {
            Rule::Offset => (k >= 10.0 * step).then_some(step),
            Rule::Same
            | Rule::Scaled
            | Rule::AtLeastScaled
            | Rule::AtMostScaled
            | Rule::AtLeastSame
            | Rule::AtMostSame
                if (k - 1.0).abs() > 0.3 && matches!(form, Form::Double | Form::Halve | Form::Switch) =>
            {
                let steps =
                    if k.fract() == 0.0 { ((1.0 + k) / 2.0).floor() } else { ((1.0 + k) / 2.0).ceil() };
                Some(step * steps)
            }
            _ => None,
        }
    }
}
