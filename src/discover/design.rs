//! μMT's four steps, for a person to take: an operator, its inputs, an output, and a rule for the outputs.

use std::time::{Duration, Instant};

use super::baseline;
use super::bench::Bench;
use super::operators::{chosen, offers};
use super::rules::{Evidence, templates};
use super::slots::{Slot, slots};
use super::views::{View, views};
use crate::engine::Session;
use crate::lang::Value;
use crate::lang::rewrite::{conjunction, unused_name};
use crate::spec::{Function, RelationText, Spec, Text};
use crate::target::Halt;

const SAMPLING_TIME: Duration = Duration::from_secs(10);

/// A function's output and its fields, as calling it showed them.
#[derive(Clone)]
pub struct Outputs(Vec<View>);

#[derive(serde::Serialize)]
pub struct Menu {
    operators: Vec<Offer>,
    inputs: Vec<Item>,
    outputs: Vec<Output>,
}

#[derive(serde::Serialize)]
struct Item {
    name: String,
    detail: String,
}

#[derive(serde::Serialize)]
struct Offer {
    name: String,
    detail: String,
    /// Places in the menu's inputs.
    inputs: Vec<usize>,
}

#[derive(serde::Serialize)]
struct Output {
    name: String,
    rules: Vec<Item>,
}

#[derive(serde::Deserialize)]
pub struct Choice {
    pub function: String,
    operator: String,
    inputs: Vec<usize>,
    output: usize,
    rule: String,
    k: String,
}

fn slots_of(function: &Function) -> Vec<Slot> {
    let mut example = Vec::new();
    for param in function.params() {
        example.push(param.domain.build(&example).map(|domain| domain.simplest()).unwrap_or_default());
    }
    slots(function, &example)
}

impl Outputs {
    /// The inner error says why there are none.
    pub fn of(session: &mut Session<'_>, function: usize) -> Result<Result<Self, String>, Halt> {
        let groups =
            baseline::sample(&mut Bench::new(session, function, Instant::now() + SAMPLING_TIME, false))?;
        let outcomes = || groups.iter().filter_map(baseline::outcome);
        let values: Vec<Value> = outcomes().filter_map(|it| it.value().cloned()).collect();
        Ok(match (views(&values), values.first(), outcomes().find_map(|it| it.failure())) {
            (views, ..) if !views.is_empty() => Ok(Self(views)),
            (_, Some(only), _) => Err(format!("it returned {} for every input tried", only.abridged(60))),
            (.., Some(failure)) => Err(format!("every call failed: {failure}")),
            _ => Err("no valid input was found".into()),
        })
    }

    pub fn menu(&self, spec: &Spec, function: &Function) -> Menu {
        let slots = slots_of(function);
        let input = |slot: &Slot| Item {
            name: slot.read.clone().unwrap_or(format!("each of {}", slot.label)),
            detail: slot.declared.clone(),
        };
        let output = |view: &View| Output {
            name: view.of_call("output"),
            rules: templates(view.shape)
                .map(|(name, holds)| Item { name: name.into(), detail: holds.replace("==", view.equals()) })
                .collect(),
        };
        Menu {
            operators: offers(function, &slots, &spec.operators)
                .into_iter()
                .map(|(name, detail, inputs)| Offer { name, detail, inputs })
                .collect(),
            inputs: slots.iter().map(input).collect(),
            outputs: self.0.iter().map(output).collect(),
        }
    }

    /// The error says which step to take next.
    pub fn relation(
        &self,
        spec: &Spec,
        function: &Function,
        choice: &Choice,
    ) -> Result<RelationText, &'static str> {
        let slots = slots_of(function);
        let mut follow_up = chosen(function, &slots, &spec.operators, (&choice.operator, &choice.inputs))?;
        let optional =
            choice.inputs.iter().flat_map(|&at| &slots[at].optional).map(|it| format!("{it} is not None"));
        follow_up.when = conjunction(optional.chain(follow_up.when));
        let view = self.0.get(choice.output).ok_or("Pick an output.")?;
        let mut evidence = Evidence::new(&follow_up, (choice.output, view), &[], &[]);
        evidence.has_fixed_points =
            !matches!(choice.operator.as_str(), "increment" | "decrement" | "append" | "prepend" | "pad");
        let (holds, when) = evidence.written(&choice.rule, &choice.k)?;
        let words = [choice.operator.as_str()]
            .into_iter()
            .chain(choice.inputs.iter().map(|&at| slots[at].label.as_str()));
        let name =
            words.chain([view.label.as_str()]).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        Ok(RelationText {
            name: unused_name(&name, |name| spec.relations.iter().any(|it| it.name() == name)),
            holds: holds.into(),
            when: when.map(Text::from),
            vars: follow_up.vars.iter().map(Text::from).collect(),
            ..RelationText::default()
        })
    }
}
