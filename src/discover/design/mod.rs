//! μMT's four steps, for a person to take: an operator, its inputs, an output, and a rule for the outputs.

mod inputs;
mod outputs;

use std::time::Duration;

use super::baseline;
use super::bench::Bench;
use super::options::Options;
use super::propose::fit::Fit;
use super::propose::naming::joined;
use super::rule::Rule::{self, *};
use super::schedule::Schedule;
use super::views::View;
use crate::engine::Session;
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, FunctionId, Value, parse};
use crate::spec::{Form, Function, RelationText, Spec, variant};
use crate::target::Halt;
use inputs::Inputs;

const SAMPLING_TIME: Duration = Duration::from_secs(10);
/// The rules that a person may choose, the paper's first.
const OFFERED: [Rule; 16] = [
    Equal,
    Greater,
    Less,
    AtLeastScaled,
    AtMostScaled,
    Unequal,
    AtLeast,
    AtMost,
    Scaled,
    Offset,
    Complement,
    SameItems,
    Subset,
    Superset,
    Extends,
    Reversed,
];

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
struct Item<Name = String> {
    name: Name,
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
    rules: Vec<Item<Rule>>,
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

impl Outputs {
    /// The inner error says why there are none.
    pub fn of(session: &mut Session<'_>, function: FunctionId) -> Result<Result<Self, String>, Halt> {
        let options = Options::default();
        let groups = baseline::sample(&mut Bench::new(
            session,
            function,
            &options,
            Schedule::new(&options.clock, SAMPLING_TIME),
        ))?;
        let outcomes = || groups.iter().filter_map(baseline::outcome);
        let values: Vec<Value> = outcomes().filter_map(|outcome| outcome.value().cloned()).collect();
        let mut views = outputs::views_of(&values);
        // Only confinement makes it safe to call methods that nobody has named.
        if session.spec.functions[function].location.is_confined() {
            let found = session.within(SAMPLING_TIME, |session| {
                outputs::of_methods(&mut session.labs()[0], function, &values)
            });
            // An accessor says no more than its field.
            let labels = Vec::from_iter(views.iter().map(|view| view.label.clone()));
            views.extend(found.into_iter().flatten().filter(|view| !labels.contains(&view.label)));
        }
        Ok(match (views, values.first(), outcomes().find_map(|outcome| outcome.failure())) {
            (views, ..) if !views.is_empty() => Ok(Self(views)),
            (_, Some(only), _) => Err(format!("it returned {} for every input tried", only.abridged(60))),
            (.., Some(failure)) => Err(format!("every call failed: {failure}")),
            _ => Err("no valid input was found".into()),
        })
    }

    pub fn menu(&self, spec: &Spec, function: &Function) -> Menu {
        let inputs = Inputs::of(spec, function);
        let output = |view: &View| {
            let rule = |name: Rule| {
                let holds = &name.row().filter(|row| row.shapes.contains(&view.shape))?.holds;
                Some(Item {
                    name,
                    detail: if view.is_exact { holds.to_string() } else { holds.loosened().to_string() },
                })
            };
            Output {
                name: view.of_call(&Expr::name("output")).to_string(),
                rules: OFFERED.into_iter().filter_map(rule).collect(),
            }
        };
        Menu {
            operators: inputs
                .offers()
                .into_iter()
                .map(|(name, (detail, inputs))| Offer { name: name.into(), detail, inputs })
                .collect(),
            inputs: inputs
                .all()
                .into_iter()
                .map(|(name, slot)| Item { name, detail: slot.declared.to_string() })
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
        let row = variant(&choice.rule).and_then(Rule::row).filter(|row| row.shapes.contains(&view.shape));
        let row = row.ok_or("Pick an output relation.")?;
        let k = if row.fit.is_some() {
            parse(&choice.k).ok().filter(|k| k.constant().is_some())
        } else {
            Some(Expr::default())
        };
        let k = k.ok_or("Give k as a number, such as 2 or 1 / 2.")?;
        let mut fit = Fit::new(&follow_up, (choice.output, view), &[], &[]);
        fit.has_fixed_points = !matches!(
            follow_up.operator.form,
            Form::Increment | Form::Decrement | Form::Append | Form::AppendLetter | Form::Prepend | Form::Pad
        );
        let tree = fit
            .relation(row.rule, &fit.formula_for(row, &k), &k)
            .ok_or("This relation does not fit the operator.")?;
        let labels = choice.inputs.iter().map(|&at| slots[at].1.label.as_str());
        let name = joined([choice.operator.as_str()].into_iter().chain(labels).chain([view.label.as_str()]));
        Ok(tree
            .text(&unused_name(&name, |name| spec.relations.iter().any(|relation| relation.name() == name))))
    }
}
