//! Before any trial: how much a candidate would say if it held, and what it would mean if it held only in part.

use super::policy::NEARLY_ALWAYS;
use crate::discover::candidate::Nature;
use crate::discover::rule::{Rule, RuleRow, Tier};
use crate::discover::views::{Shape, View};
use crate::spec::{Bearer, Form, Law, Operator, OperatorClass, Strength};

/// How a rule fitted the pairs of one follow-up.
pub struct Fitting {
    pub constant: Option<f64>,
    pub share: f64,
    /// The source's output is the same in every pair.
    pub is_idle: bool,
    /// The pairs that pass have only a few outputs among them, as on a plateau, where many rules fit.
    pub is_narrow: bool,
}

pub fn of_rule(operator: &Operator, row: &RuleRow, view: &View, fitting: &Fitting) -> (Tier, Nature) {
    let is_symmetry = operator.is(OperatorClass::Symmetry) && row.tier == Tier::Equality;
    let changes_text_or_size = operator.form == Form::Case
        || operator.is(OperatorClass::Respelling)
        || operator.is(OperatorClass::Growth);
    match (operator.form, row.rule, row.tier) {
        _ if fitting.is_idle || (fitting.is_narrow && fitting.share < NEARLY_ALWAYS) => {
            (Tier::Weak, Nature::Tendency)
        }
        (Form::Replace, ..) | (Form::Switch, _, Tier::Equality) => (Tier::Independence, Nature::Tendency),
        (Form::Negate, Rule::Prefix, _) => (Tier::Symmetry, Nature::Spelling),
        // Only a probability and its complement make a symmetry. For whole numbers it is a coincidence of rounding.
        (_, Rule::Complement, _) if is_symmetry && (view.is_exact || fitting.constant != Some(1.0)) => {
            (Tier::Equality, Nature::Tendency)
        }
        (_, rule, Tier::Equality) if rule != Rule::Equal && changes_text_or_size => {
            (Tier::Equality, Nature::Tendency)
        }
        // Text that is changed letter by letter reverses with its input, until one letter becomes two.
        (Form::Reverse | Form::Rotate, Rule::Same | Rule::Reversed, _) if view.shape == Shape::Text => {
            (Tier::Equality, Nature::Tendency)
        }
        // Code that heeds case is still unmoved by it wherever the text has few letters.
        (Form::Case, Rule::Equal, _) if fitting.share < 0.8 => (Tier::Equality, Nature::Tendency),
        (Form::Reflect, _, tier) if !is_symmetry => (tier, Nature::Tendency),
        (_, Rule::Equal | Rule::Same | Rule::Complement | Rule::Reversed | Rule::Mirrored, _)
            if is_symmetry =>
        {
            (Tier::Symmetry, Nature::Structural)
        }
        (_, Rule::Scaled, _) if is_symmetry && fitting.constant == Some(-1.0) => {
            (Tier::Symmetry, Nature::Structural)
        }
        (.., Tier::Equality) => (Tier::Equality, Nature::Arithmetic),
        (.., tier) => (tier, Nature::Tendency),
    }
}

/// How a function fits a law's roles.
pub struct Casting {
    pub is_named: bool,
    pub params: usize,
    /// Its results are numbers or truth values.
    pub gives_scalars: bool,
}

pub fn of_law(law: &Law, casting: &Casting) -> (Tier, Nature) {
    match law.strength {
        _ if law.of != Bearer::Functions => (Tier::Symmetry, Nature::Tendency),
        Strength::Structure if law.partner.is_some() => (Tier::Symmetry, Nature::Structural),
        // Many formulas leave some numbers as they are.
        Strength::Structure if casting.gives_scalars && casting.params > 1 => {
            (Tier::Identity, Nature::Tendency)
        }
        Strength::Structure if casting.gives_scalars => (Tier::Identity, Nature::Arithmetic),
        Strength::Structure => (Tier::Identity, Nature::Structural),
        Strength::Arithmetic => (Tier::Identity, Nature::Arithmetic),
        Strength::Detail if !casting.is_named => (Tier::Bound, Nature::Tendency),
        Strength::Fact | Strength::Detail => (Tier::Identity, Nature::Tendency),
    }
}
