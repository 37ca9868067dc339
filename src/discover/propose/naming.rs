//! The name of a relation that an operator and a rule make.

use crate::discover::baseline::Baseline;
use crate::discover::candidate::Derivation;
use crate::discover::rule::Rule;
use crate::spec::{Form, Operator};

pub fn name_of(derivation: &Derivation, Baseline { slots, views, .. }: &Baseline) -> String {
    let Derivation { operator, rule, view, .. } = derivation;
    // A user who has renamed an operator gets that name.
    let form = Some(operator.form)
        .filter(|form| !matches!(form, Form::Own(_)) && Operator::of_form(*form).name == operator.name);
    let changed = if form == Some(Form::Replace) { &derivation.slots[..1] } else { &derivation.slots };
    let labels: Vec<&str> = changed.iter().map(|&at| slots[at].label.as_str()).collect();
    let inputs = match labels.len() {
        1 if slots.iter().all(|slot| slot.label == slots[0].label) => String::new(),
        count if count > 2 && count == slots.len() => "all".into(),
        _ => labels.join("_"),
    };
    let (verb, inputs, effect) = match (form, rule, labels.len()) {
        (Some(Form::Negate), Rule::Equal, 1) => ("even", inputs, ""),
        (Some(Form::Negate), Rule::Same, 1) => ("odd", inputs, ""),
        (Some(Form::Period), Rule::Scaled, _) => ("half_period", inputs, ""),
        (Some(Form::Replace), ..) => ("ignores", inputs, ""),
        (Some(Form::Increment), Rule::Greater | Rule::AtLeast, _) => ("rises_with", labels.join("_"), ""),
        (Some(Form::Increment), Rule::Less | Rule::AtMost, _) => ("falls_with", labels.join("_"), ""),
        (_, Rule::Greater | Rule::AtLeast, _) => (&*operator.name, inputs, "increases"),
        (_, Rule::Less | Rule::AtMost, _) => (&*operator.name, inputs, "decreases"),
        (_, Rule::AtLeastScaled | Rule::AtLeastSame, _) => (&*operator.name, inputs, "lower_bound"),
        (_, Rule::AtMostScaled | Rule::AtMostSame, _) => (&*operator.name, inputs, "upper_bound"),
        (_, Rule::Unequal, _) => (&*operator.name, inputs, "changes"),
        _ => (&*operator.name, inputs, ""),
    };
    joined([verb, &inputs, effect, &views[*view].label])
}

pub fn joined<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
