//! μMT's four steps, for a person to take: an operator, its inputs, an output, and a rule for the outputs.

mod inputs;

use std::time::{Duration, Instant};

use super::baseline;
use super::bench::Bench;
use super::rules::{Evidence, templates};
use super::views::{View, views};
use crate::engine::Session;
use crate::lang::rewrite::unused_name;
use crate::lang::{FunctionId, Value};
use crate::spec::{Function, RelationText, Spec, Text};
use crate::target::Halt;
use inputs::Inputs;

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

/// The whole output first. An object adds what a relation can read of it: its public fields, or its length.
fn views_of(outputs: &[Value]) -> Vec<View> {
    let readable = |output: &Value| {
        let object = output.as_object()?;
        let (Value::Record(fields), None, false) = (&object.state, &object.content, object.is_table) else {
            return object.shown().cloned();
        };
        let named = fields.iter().filter_map(|(key, value)| Some((key.0.as_text()?, value.clone())));
        Some(Value::record(
            named.filter(|(name, _)| !name.starts_with(['_', '#'])).map(|(name, value)| (name.into(), value)),
        ))
    };
    let mut all = views(outputs, false);
    if let Some(plain) = outputs.iter().map(readable).collect::<Option<Vec<Value>>>() {
        let known: Vec<String> = all.iter().map(|it| it.label.clone()).collect();
        all.extend(views(&plain, false).into_iter().filter(|it| !known.contains(&it.label)));
    }
    all
}

impl Outputs {
    /// The inner error says why there are none.
    pub fn of(session: &mut Session<'_>, function: FunctionId) -> Result<Result<Self, String>, Halt> {
        let groups =
            baseline::sample(&mut Bench::new(session, function, Instant::now() + SAMPLING_TIME, false))?;
        let outcomes = || groups.iter().filter_map(baseline::outcome);
        let values: Vec<Value> = outcomes().filter_map(|it| it.value().cloned()).collect();
        Ok(match (views_of(&values), values.first(), outcomes().find_map(|it| it.failure())) {
            (views, ..) if !views.is_empty() => Ok(Self(views)),
            (_, Some(only), _) => Err(format!("it returned {} for every input tried", only.abridged(60))),
            (.., Some(failure)) => Err(format!("every call failed: {failure}")),
            _ => Err("no valid input was found".into()),
        })
    }

    pub fn menu(&self, spec: &Spec, function: &Function) -> Menu {
        let inputs = Inputs::of(spec, function);
        let output = |view: &View| Output {
            name: view.of_call("output"),
            rules: templates(view.shape)
                .map(|(name, holds)| Item { name: name.into(), detail: holds.replace("==", view.equals()) })
                .collect(),
        };
        Menu {
            operators: inputs
                .offers()
                .into_iter()
                .map(|(name, detail, inputs)| Offer { name, detail, inputs })
                .collect(),
            inputs: inputs
                .all()
                .into_iter()
                .map(|(name, slot)| Item { name, detail: slot.declared.clone() })
                .collect(),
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
        let inputs = Inputs::of(spec, function);
        if choice.operator.is_empty() && inputs.offers().is_empty() {
            return Err("No operator fits these inputs. Write the relation in the editor.");
        }
        let (follow_up, slots) = (inputs.follow_up(&choice.operator, &choice.inputs)?, inputs.all());
        let view = self.0.get(choice.output).ok_or("Pick an output.")?;
        let mut evidence = Evidence::new(&follow_up, (choice.output, view), &[], &[]);
        evidence.has_fixed_points =
            !matches!(choice.operator.as_str(), "increment" | "decrement" | "append" | "prepend" | "pad");
        let (holds, when) = evidence.written(&choice.rule, &choice.k)?;
        let words = [choice.operator.as_str()]
            .into_iter()
            .chain(choice.inputs.iter().map(|&at| slots[at].1.label.as_str()));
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
