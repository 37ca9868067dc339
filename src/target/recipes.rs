//! Recipes on their way to a worker, and the objects that come back.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::outcome::Outcome;
use crate::lang::json::{has_plain_keys, tagged};
use crate::lang::{FunctionId, Recipe, Step, Value};
use crate::spec::Function;

/// A value as JSON, with each recipe as a worker reads it.
pub struct Sent<'a>(pub &'a Value);

pub struct Items<'a>(pub &'a [Value]);

impl Serialize for Items<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(Sent))
    }
}

impl Serialize for Sent<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Recipe(recipe) if recipe.step == Step::Evaluate => Sent(&recipe.args[0]).serialize(out),
            Value::Recipe(recipe) if recipe.step == Step::Planned => {
                let name = Value::Text(recipe.name.clone());
                out.collect_seq([&name].into_iter().chain(&recipe.args).map(Sent))
            }
            Value::Recipe(recipe) if recipe.step.is_of_function() => {
                tagged(out, "$do", &(recipe.step, recipe.home, Items(&recipe.args)))
            }
            Value::Recipe(recipe) => match recipe.split_args() {
                (args, _) if recipe.names.is_none() => {
                    tagged(out, "$do", &(recipe.step, &*recipe.name, Items(args)))
                }
                (args, named) => {
                    let keywords: indexmap::IndexMap<_, _> =
                        named.map(|(name, arg)| (name, Sent(arg))).collect();
                    tagged(out, "$do", &(recipe.step, &*recipe.name, Items(args), keywords))
                }
            },
            Value::Array(_) if let Some(content) = crate::lang::packing::packed(self.0) => {
                tagged(out, "$packed", &content)
            }
            plain if !plain.holds_recipes() => plain.serialize(out),
            Value::Record(fields) if has_plain_keys(fields) => {
                out.collect_map(fields.iter().map(|(key, field)| (&key.0, Sent(field))))
            }
            Value::Record(fields) => tagged(
                out,
                "$map",
                &fields.iter().map(|(key, field)| (Sent(&key.0), Sent(field))).collect::<Vec<_>>(),
            ),
            Value::Set(items) => tagged(out, "$set", &Vec::from_iter(items.iter().map(|item| Sent(&item.0)))),
            list => Items(list.as_list().unwrap_or_default()).serialize(out),
        }
    }
}

/// The content of `$do`, for the packed form.
pub fn as_list(recipe: &Recipe) -> Value {
    let step: Value = serde_json::to_value(recipe.step).and_then(serde_json::from_value).unwrap_or_default();
    let name = recipe
        .home
        .filter(|_| recipe.step.is_of_function())
        .map_or(Value::Text(recipe.name.clone()), |home| home.place().into());
    let (args, named) = recipe.split_args();
    let keywords = Value::record(named.map(|(name, arg)| (name.as_str().into(), arg.clone())));
    Value::list(
        [step, name, Value::list(args.iter().cloned())]
            .into_iter()
            .chain(keywords.truthy().then_some(keywords)),
    )
}

/// The functions that the recipes in these rows call. `None` if there is no recipe.
pub fn functions_in(rows: &[&[Value]]) -> Option<Vec<FunctionId>> {
    let mut found: Option<Vec<FunctionId>> = None;
    for arg in rows.iter().copied().flatten().filter(|arg| arg.holds_recipes()) {
        arg.for_each_recipe(&mut |recipe| {
            let found = found.get_or_insert_default();
            found.extend(recipe.home.filter(|home| !found.contains(home)));
        });
    }
    found
}

/// Tells the objects and typed values among `outcomes` which of the `rows` made them.
pub fn attach((place, function): (FunctionId, &Function), rows: &[&[Value]], outcomes: &mut [Outcome]) {
    for (row, outcome) in rows.iter().zip(outcomes) {
        if let Outcome::Value(value) = outcome
            && value.holds_made()
        {
            let call = || Recipe::call(place, function.name.as_str().into(), row.to_vec());
            let recipe = Recipe::operation(row).cloned().or_else(|| function.has_objects().then(call));
            *outcome = Outcome::returned(value.made_by(place, recipe.map(Arc::new).as_ref()));
        }
    }
}
