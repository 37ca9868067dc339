//! Mapping rules: what a follow-up's output may have to do with the source's.

use std::collections::HashSet;

use super::candidate::{Candidate, Nature, Sign, Tier};
use super::constants::{commonest, tidy};
use super::form::Form;
use super::operators::FollowUp;
use super::views::{Shape, View};
use crate::lang::compare::Tolerance;
use crate::lang::rewrite::{conjunction, fill};
use crate::lang::{Formula, Value};
use crate::spec::{OperatorClass, OwnRule, RelationText, Subject, Text};

/// A candidate that holds less often than this is not worth a guard.
const LEAST_SHARE: f64 = 0.07;
/// Names that no parameter will have.
const NEW: &str = "mumt_new";
const OLD: &str = "mumt_old";

/// `new` and `old` are the outputs, `same` is the operator applied to `old`, `by` is the operator's
/// variable, and `k` is the commonest value of `fit`. `==` becomes `~=` where floats are compared.
struct Rule<'a> {
    name: &'a str,
    shapes: &'a [Shape],
    tier: Tier,
    holds: &'a str,
    fit: Option<&'a str>,
}

const fn rule(
    name: &'static str,
    shapes: &'static [Shape],
    tier: Tier,
    holds: &'static str,
    fit: &'static str,
) -> Rule<'static> {
    Rule { name, shapes, tier, holds, fit: if fit.is_empty() { None } else { Some(fit) } }
}

const ALL: &[Shape] = &[Shape::Number, Shape::Bool, Shape::Text, Shape::Numbers, Shape::List, Shape::Other];
const NUMBER: &[Shape] = &[Shape::Number];
const ORDERED: &[Shape] = &[Shape::Number, Shape::Bool];
const LISTS: &[Shape] = &[Shape::Numbers, Shape::List];

/// The strongest first.
const TABLE: &[Rule<'static>] = &[
    rule("equal", ALL, Tier::Equality, "new == old", ""),
    rule("same", ALL, Tier::Equality, "new == same", ""),
    rule("scaled", NUMBER, Tier::Equality, "new == k * old", "new / old"),
    rule("offset", NUMBER, Tier::Equality, "new == old + k", "new - old"),
    rule("affine", NUMBER, Tier::Equality, "new == same + k", "new - same"),
    rule("power", NUMBER, Tier::Equality, "new == by ** k * old", "log(new / old) / log(by)"),
    rule("slope", NUMBER, Tier::Equality, "new == old + k * by", "(new - old) / by"),
    rule("complement", NUMBER, Tier::Equality, "new == k - old", "new + old"),
    rule("inverse", NUMBER, Tier::Equality, "new * old == k", "new * old"),
    rule("larger", NUMBER, Tier::Equality, "new == max(old, by)", ""),
    rule("smaller", NUMBER, Tier::Equality, "new == min(old, by)", ""),
    rule("opposite", &[Shape::Bool], Tier::Equality, "new != old", ""),
    rule("reversed", &[Shape::Text, Shape::Numbers, Shape::List], Tier::Equality, "new == old[::-1]", ""),
    rule("mirrored", &[Shape::Numbers], Tier::Equality, "new == [-x for x in old[::-1]]", ""),
    rule("prefix", &[Shape::Text], Tier::Equality, "new == k + old", "new[:len(new) - len(old)]"),
    rule("same_items", LISTS, Tier::Identity, "same_items(new, old)", ""),
    rule("greater", NUMBER, Tier::Order, "new > old", ""),
    rule("less", NUMBER, Tier::Order, "new < old", ""),
    rule("at_least", ORDERED, Tier::Order, "new >= old", ""),
    rule("at_most", ORDERED, Tier::Order, "new <= old", ""),
    rule("extends", &[Shape::Text, Shape::Numbers, Shape::List], Tier::Order, "new[:len(old)] == old", ""),
    rule("subset", LISTS, Tier::Order, "issubset(new, old)", ""),
    rule("superset", LISTS, Tier::Order, "issuperset(new, old)", ""),
    rule("at_least_scaled", NUMBER, Tier::Bound, "new >= k * old", "new / old"),
    rule("at_most_scaled", NUMBER, Tier::Bound, "new <= k * old", "new / old"),
    rule("at_least_same", NUMBER, Tier::Weak, "new >= same", ""),
    rule("at_most_same", NUMBER, Tier::Weak, "new <= same", ""),
    rule("unequal", ALL, Tier::Weak, "new != old", ""),
];

/// The rules that a person may choose for an output of this shape, the paper's first: each one's name and claim.
pub fn templates(shape: Shape) -> impl Iterator<Item = (&'static str, &'static str)> {
    let offered = "equal greater less at_least_scaled at_most_scaled unequal at_least at_most scaled offset \
        complement same_items subset superset extends reversed";
    let rules = offered.split(' ').filter_map(|name| TABLE.iter().find(|rule| rule.name == name));
    rules.filter(move |rule| rule.shapes.contains(&shape)).map(|rule| (rule.name, rule.holds))
}

/// A source and a follow-up that differ: the relation's variables, and both outputs.
pub struct Pair {
    pub vars: Vec<Value>,
    pub new: Value,
    pub old: Value,
}

/// One follow-up's pairs, as one view sees them.
pub struct Evidence<'a> {
    follow_up: &'a FollowUp,
    view: (usize, &'a View),
    names: Vec<String>,
    /// The variables, then `new` and `old`.
    rows: Vec<Vec<Value>>,
    /// Whether the output stayed as it was. Most rules then hold as a matter of course.
    unmoved: Vec<bool>,
    /// Some inputs are left as they are by the operator.
    pub has_fixed_points: bool,
    /// Also propose what tests well but reads poorly.
    pub is_wide: bool,
}

impl<'a> Evidence<'a> {
    pub fn new(
        follow_up: &'a FollowUp,
        view: (usize, &'a View),
        variables: &[String],
        pairs: &[Pair],
    ) -> Self {
        let row = |pair: &Pair| {
            Some([&pair.vars[..], &[view.1.of_output(&pair.new)?, view.1.of_output(&pair.old)?]].concat())
        };
        let names = [variables, &[NEW.into(), OLD.into()]].concat();
        let rows = pairs.iter().filter_map(row).collect();
        let mut this = Self {
            follow_up,
            view,
            names,
            rows,
            unmoved: Vec::new(),
            has_fixed_points: false,
            is_wide: false,
        };
        let equal = this.formula(&format!("{NEW} {} {OLD}", view.1.equals()), 0.0);
        this.unmoved = this.rows.iter().map(|row| equal.as_ref().is_some_and(|it| it.is_true(row))).collect();
        this
    }

    /// Screening is lenient: the real judge, with its second look, comes later.
    fn formula(&self, text: &str, step: f64) -> Option<Formula> {
        let mut formula = Formula::new(text, &self.names)?;
        let absolute = (1e-11 * self.view.1.typical.min(1e3)).max(step * 1.001);
        formula.tolerance = Tolerance {
            relative: if self.view.1.is_noisy() { 2e-6 } else { 1e-11 },
            absolute,
            allow_nan: false,
        };
        Some(formula)
    }

    /// `template` with these outputs; `None` if it needs what this follow-up lacks.
    fn text(&self, template: &str, [new, old]: [&str; 2], k: &str) -> Option<String> {
        let same =
            self.follow_up.same.as_ref().and_then(|(subject, apply)| match (subject, self.view.1.shape) {
                (Subject::Number, Shape::Number)
                | (Subject::Text, Shape::Text)
                | (Subject::List, Shape::List | Shape::Numbers) => Some(fill(apply, &[("x", old)])),
                (Subject::Number, _) if self.view.1.is_additive => Some(fill(apply, &[("x", old)])),
                (Subject::Number, Shape::Numbers) => {
                    Some(fill(&format!("[{apply} for x in {OLD}]"), &[(OLD, old)]))
                }
                _ => None,
            });
        let mut holes = vec![("new", new), ("old", old), ("k", k)];
        for (hole, filling) in [("same", &same), ("by", &self.follow_up.by)] {
            if template.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == hole) {
                holes.push((hole, filling.as_ref()?));
            }
        }
        Some(tidy(&fill(template, &holes)))
    }

    /// One of the [`templates`] for this follow-up and view, and its guard. The error tells the person what to do.
    pub fn written(&self, name: &str, k: &str) -> Result<(String, Option<String>), &'static str> {
        let (view, FollowUp { new, old, .. }) = (self.view.1, self.follow_up);
        let rule = TABLE
            .iter()
            .find(|rule| rule.name == name && rule.shapes.contains(&view.shape))
            .ok_or("Pick an output relation.")?;
        let k = if rule.fit.is_some() { k } else { "None" };
        Formula::new(k, &[]).ok_or("Give k as a number, such as 2 or 1 / 2.")?;
        let equals = if k.contains(['.', '/']) { "~=" } else { view.equals() };
        let holds = self.text(&rule.holds.replace("==", equals), [&view.of_call(new), &view.of_call(old)], k);
        Ok((holds.ok_or("This relation does not fit the operator.")?, self.guard(rule, None)))
    }

    pub fn candidates(&self, own: &[OwnRule]) -> Vec<Candidate> {
        let own = own.iter().map(|it| Rule {
            name: &it.name,
            shapes: ALL,
            tier: Tier::Equality,
            holds: &it.holds,
            fit: it.fit.as_deref(),
        });
        let own: Vec<Rule<'_>> = own.collect();
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        for rule in TABLE.iter().chain(&own).filter(|rule| self.rows.len() >= 3 && self.admits(rule)) {
            let side = self.follow_up.side.as_ref().filter(|_| rule.name == "prefix");
            let on_side = side.and_then(|side| self.formula(side, 0.0));
            let rows: Vec<usize> = (0..self.rows.len())
                .filter(|&at| on_side.as_ref().is_none_or(|it| it.is_true(&self.rows[at])))
                .collect();
            for k in self.constants(rule, &rows) {
                if self.is_odd_but_for_one(rule, &k) {
                    found.extend(self.off_by_one(&k));
                    continue;
                }
                let is_fractional = k.contains(['.', '/', '('])
                    || rule.holds.contains("same") && self.follow_up.new.contains('/');
                let is_inexact =
                    !self.view.1.is_exact || (self.view.1.shape == Shape::Number && is_fractional);
                let is_built_in = TABLE.iter().any(|it| it.holds == rule.holds);
                let template = if is_inexact && is_built_in {
                    rule.holds.replace("==", "~=")
                } else {
                    rule.holds.into()
                };
                let Some(test) = self.text(&template, [NEW, OLD], &k) else { continue };
                if seen.insert(test.replace("~=", "==")) {
                    found.extend(self.screen(rule, (&template, &k), &rows).map(|(mut candidate, passes)| {
                        candidate.text.when = self.guard(rule, side).map(Text::from);
                        (candidate, passes)
                    }));
                }
            }
        }
        let mut exact: Vec<Vec<bool>> =
            found.iter().filter(|it| it.0.is_exact()).map(|it| it.1.clone()).collect();
        exact.push(self.unmoved.clone());
        let marked = found.into_iter().map(|(candidate, passes)| {
            let failures = || (0..passes.len()).filter(|&at| !passes[at]);
            let taken_over =
                exact.iter().map(|other| failures().filter(|&at| other[at]).count()).max().unwrap_or(0);
            Candidate {
                is_piecewise: candidate.share < 0.85 && taken_over * 10 >= failures().count() * 6,
                ..candidate
            }
        });
        marked.collect()
    }

    /// `f(-a) == -1 - f(a)` on whole results is a near miss of `f(-a) == -f(a)`, and no law of its own.
    fn is_odd_but_for_one(&self, rule: &Rule<'_>, k: &str) -> bool {
        let is_whole =
            |row: &Vec<Value>| row.last().and_then(Value::as_f64).is_some_and(|x| x.fract() == 0.0);
        (self.follow_up.identity.form, rule.name) == (Form::Negate, "complement")
            && matches!(k, "1" | "-1")
            && self.view.1.typical > 2.0
            && self.rows.iter().all(is_whole)
    }

    /// The odd symmetry, with a sign. Rounding down is off by one as well, but it is exact wherever nothing is dropped.
    fn off_by_one(&self, k: &str) -> Option<(Candidate, Vec<bool>)> {
        let fits = self.formula(&format!("{NEW} == {k} - {OLD} or {OLD} == 0"), 0.0)?;
        self.rows.iter().all(|row| fits.is_true(row)).then_some(())?;
        let (view, FollowUp { operator, identity, new, old, slots, when, .. }) =
            (self.view.1, self.follow_up);
        let holds = self.text("new == -old", [&view.of_call(new), &view.of_call(old)], "None")?;
        let mut candidate = Candidate {
            identity: identity.clone(),
            sign: Some(Sign { least: 0.0, reason: "it is off by exactly one".into() }),
            rule: "same".into(),
            slots: slots.clone(),
            view: self.view.0,
            share: 0.0,
            ..Candidate::new(operator, holds, Tier::Symmetry, Nature::Structural)
        };
        candidate.text.when = when.as_ref().map(Text::from);
        Some((candidate, vec![false; self.rows.len()]))
    }

    fn admits(&self, rule: &Rule<'_>) -> bool {
        let FollowUp { identity, slots, .. } = self.follow_up;
        let operator = identity.form;
        let is_own = !TABLE.iter().any(|it| it.holds == rule.holds);
        rule.shapes.contains(&self.view.1.shape)
            && match (operator, rule.tier) {
                _ if rule.name == "affine" => self.is_wide && operator == Form::Double && slots.len() == 1,
                // A random permutation is even half of the time, so it cannot always flip a sign.
                _ if rule.name == "scaled" && self.follow_up.new.contains("shuffled(") => false,
                (Form::Replace, _) => rule.name == "equal",
                (Form::Reflect, _) if self.follow_up.new.contains("pi - ") => {
                    matches!(rule.name, "equal" | "scaled")
                }
                (Form::Period, _) => matches!(rule.name, "equal" | "scaled") || is_own,
                _ if identity.is(OperatorClass::Respelling) && !is_own => {
                    matches!(rule.name, "equal" | "same")
                }
                (Form::Permute, _) => matches!(rule.name, "equal" | "same" | "same_items") || is_own,
                (operator, Tier::Bound | Tier::Weak) if rule.name != "unequal" => {
                    matches!(operator, Form::Double | Form::Halve) && slots.len() == 1
                }
                (_, Tier::Order) => {
                    !self.follow_up.is_symmetry()
                        && operator != Form::Reflect
                        && (slots.len() == 1 || operator == Form::Append)
                }
                _ => true,
            }
    }

    fn constants(&self, rule: &Rule<'_>, rows: &[usize]) -> Vec<String> {
        let Some(fit) = rule.fit else { return vec!["None".into()] };
        let Some(fit) = self.text(fit, [NEW, OLD], "None").and_then(|text| self.formula(&text, 0.0)) else {
            return Vec::new();
        };
        let values = rows
            .iter()
            .filter(|&&at| !self.unmoved[at])
            .filter_map(|&at| fit.value(&self.rows[at]))
            .collect();
        let mut constants = if self.is_wide {
            commonest(values, 3, 6)
        } else {
            commonest(values, (rows.len() / 25).max(3), 2)
        };
        constants.retain(|k| match rule.name {
            _ if matches!(k.as_str(), "0" | "\"\"" | "b\"\"") => false,
            "inverse" => matches!(k.as_str(), "1" | "-1"),
            "complement" => k.len() <= 6,
            "scaled" if matches!(self.follow_up.identity.form, Form::Period | Form::Reflect) => k == "-1",
            "at_least_scaled" | "at_most_scaled" => matches!(k.as_str(), "2" | "4" | "1 / 2" | "1 / 4"),
            _ => true,
        });
        constants
    }

    /// What keeps a rule from failing for a reason that is no news.
    fn guard(&self, rule: &Rule<'_>, side: Option<&String>) -> Option<String> {
        let needs_change = matches!(rule.name, "greater" | "less" | "unequal" | "opposite");
        let change = self.follow_up.changes.as_ref().filter(|_| needs_change && self.has_fixed_points);
        conjunction([self.follow_up.when.as_ref(), side, change].into_iter().flatten().cloned())
    }

    /// The candidate if it holds often enough, and for each row whether it does.
    fn screen(
        &self,
        rule: &Rule<'_>,
        (template, k): (&str, &str),
        rows: &[usize],
    ) -> Option<(Candidate, Vec<bool>)> {
        let (number, view) = self.view;
        let measure = |template: &str, step: f64| {
            let formula = self.formula(&self.text(template, [NEW, OLD], k)?, step)?;
            let (mut passes, mut held, mut failed) = (vec![true; self.rows.len()], 0.0, 0.0);
            for &at in rows {
                passes[at] = formula.is_true(&self.rows[at]);
                held += f64::from(passes[at] && (rule.name == "equal" || !self.unmoved[at]));
                failed += f64::from(!passes[at]);
                if failed > 40.0 && held == 0.0 {
                    return None;
                }
            }
            (held >= 3.0).then_some((held / (held + failed), passes))
        };
        let exact = measure(template, 0.0);
        let (mut template, mut absolute, mut best) = (template.to_string(), 0.0, exact.clone());
        if let Some(step) = self.rounding_allowance(rule, template.as_str(), k) {
            let loose = template.replace("==", "~=");
            let rounded = measure(&loose, step);
            let share = |it: &Option<(f64, _)>| it.as_ref().map_or(0.0, |it| it.0);
            if share(&rounded) > share(&exact) * 1.05 && share(&exact) > 0.0
                || share(&rounded) == 1.0 && share(&exact) < 1.0
            {
                (template, absolute, best) = (loose, step, rounded);
            }
        }
        let least = if rule.tier <= Tier::Order { LEAST_SHARE } else { 0.9 };
        let (share, passes) = best.filter(|(share, _)| *share >= least)?;
        let is_narrow = self.is_narrow(&passes);
        let old = |row: &Vec<Value>| row.last().cloned();
        let is_idle = view.shape != Shape::Bool
            && self.follow_up.identity.form != Form::Switch
            && self.rows.iter().all(|row| old(row) == old(&self.rows[0]));
        let FollowUp { operator, identity, new, old, vars, slots, .. } = self.follow_up;
        let keeps_meaning = identity.is(OperatorClass::Respelling);
        let is_structural = self.follow_up.is_symmetry() && rule.tier == Tier::Equality;
        let (tier, nature) = match (identity.form, rule.name, rule.tier) {
            (Form::Replace, ..) => (Tier::Independence, Nature::Tendency),
            (Form::Switch, _, Tier::Equality) => (Tier::Independence, Nature::Tendency),
            (Form::Negate, "prefix", _) => (Tier::Symmetry, Nature::Spelling),
            // A probability and its complement; for whole numbers this is a coincidence of rounding.
            (_, "complement", _) if is_structural && (view.is_exact || k != "1") => {
                (Tier::Equality, Nature::Tendency)
            }
            (form, name, Tier::Equality)
                if name != "equal"
                    && (form == Form::Case || keeps_meaning || identity.is(OperatorClass::Growth)) =>
            {
                (Tier::Equality, Nature::Tendency)
            }
            // Text that is changed letter by letter reverses with its input, until one letter becomes two.
            (Form::Reverse | Form::Rotate, "same" | "reversed", _) if view.shape == Shape::Text => {
                (Tier::Equality, Nature::Tendency)
            }
            // Code that heeds case is still unmoved by it wherever the text has few letters.
            (Form::Case, "equal", _) if share < 0.8 => (Tier::Equality, Nature::Tendency),
            (Form::Reflect, ..) if !is_structural => (rule.tier, Nature::Tendency),
            (_, "equal" | "same" | "complement" | "reversed" | "mirrored", _) if is_structural => {
                (Tier::Symmetry, Nature::Structural)
            }
            (_, "scaled", _) if is_structural && k == "-1" => (Tier::Symmetry, Nature::Structural),
            (_, _, Tier::Equality) => (Tier::Equality, Nature::Law),
            (.., tier) => (tier, Nature::Tendency),
        };
        let (tier, nature) = if is_idle || (is_narrow && share < 0.9) {
            (Tier::Weak, Nature::Tendency)
        } else {
            (tier, nature)
        };
        let text = RelationText {
            holds: self.text(&template, [&view.of_call(new), &view.of_call(old)], k)?.into(),
            vars: vars.iter().map(Text::from).collect(),
            tolerance: Tolerance { absolute, ..Tolerance::default() },
            ..RelationText::default()
        };
        let noise = view.noise().filter(|_| rule.name != "equal" || !self.leans());
        let (operator, rule, slots) = (operator.clone(), rule.name.into(), slots.clone());
        Some((
            Candidate {
                text,
                operator,
                identity: identity.clone(),
                rule,
                tier,
                nature,
                slots,
                view: number,
                share,
                noise,
                ..Candidate::default()
            },
            passes,
        ))
    }

    /// Whether the follow-up nearly always moves the result one way. Noise goes both ways, so that is an effect.
    fn leans(&self) -> bool {
        let Some(gap) = self.formula(&format!("{NEW} - {OLD}"), 0.0) else { return false };
        let gaps: Vec<f64> = self.rows.iter().filter_map(|row| gap.value(row)?.as_f64()).collect();
        [-1.0, 1.0]
            .iter()
            .any(|sign| 10 * gaps.iter().filter(|it| *it * sign > 0.0).count() > 9 * self.rows.len())
    }

    /// Whether the rows that pass have only a few outputs among them, as on a plateau, where many rules fit.
    fn is_narrow(&self, passes: &[bool]) -> bool {
        let coarse = |value: &Value| {
            if let Value::Float(x) = value { Value::Float(f64::from(*x as f32)) } else { value.clone() }
        };
        let outputs = |row: &Vec<Value>| row.iter().rev().take(2).map(coarse).collect::<Vec<_>>();
        let all: HashSet<_> = self.rows.iter().map(outputs).collect();
        let passing: HashSet<_> = self
            .rows
            .iter()
            .zip(passes)
            .filter(|(_, passes)| **passes)
            .map(|(row, _)| outputs(row))
            .collect();
        passing.len() < (all.len() / 3).min(6)
    }

    /// The gap that rounding both outputs to the view's step can open, for a rule that scales or shifts them.
    fn rounding_allowance(&self, rule: &Rule<'_>, template: &str, k: &str) -> Option<f64> {
        // Whole numbers from whole numbers are exact, and a tolerance of one would hide a slip of one.
        let is_exact = self.view.1.is_exact
            && !self
                .rows
                .iter()
                .any(|row| Value::leaves(row).iter().any(|it| it.is_float() || it.is_decimal()));
        let step = self.view.1.step.filter(|_| !is_exact)?;
        let operator = self.follow_up.identity.form;
        let k = match (template.contains("same"), operator) {
            (true, Form::Double) => 2.0,
            (true, Form::Halve) => 0.5,
            _ => Formula::new(k, &[])?.value(&[])?.as_f64()?.abs(),
        };
        match rule.name {
            "offset" => (k >= 10.0 * step).then_some(step),
            "same" | "scaled" | "at_least_scaled" | "at_most_scaled" | "at_least_same" | "at_most_same"
                if (k - 1.0).abs() > 0.3 && matches!(operator, Form::Double | Form::Halve | Form::Switch) =>
            {
                let steps =
                    if k.fract() == 0.0 { ((1.0 + k) / 2.0).floor() } else { ((1.0 + k) / 2.0).ceil() };
                Some(step * steps)
            }
            _ => None,
        }
    }
}
