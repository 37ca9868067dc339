//! A group's calls and values in the words of its relation.

use std::sync::Arc;

use crate::lang::ast::Clause;
use crate::lang::{KEYWORDS, Kind, Recipe, Sides, Step, Value};
use crate::spec::{Declaration, Function, Relation};

/// The name and the recipe of each `let` that is an object.
pub type Names = Vec<(String, Arc<Recipe>)>;

pub fn named_objects(relation: &Relation, values: &[Option<Value>]) -> Names {
    let named = |(text, value): (_, &Option<Value>)| {
        Some((Declaration::parse(text, '=')?.name, value.as_ref()?.as_object()?.recipe.clone()?))
    };
    relation.text.lets.iter().zip(values).filter_map(named).collect()
}

/// With a `let`'s name for its object, and with keywords after an argument that is left out.
pub fn as_written(function: &Function, args: &[Value], names: &Names) -> Vec<Value> {
    if let Some(operation) = Recipe::operation(args) {
        return Recipe { args: with_names(&operation.args, names), ..operation.clone() }.into_operation();
    }
    let mut args = with_names(args, names);
    let later = args.split_off(args.iter().position(Value::is_omitted).unwrap_or(args.len()));
    let keywords = function.params().iter().skip(args.len()).zip(later).filter(|(_, arg)| !arg.is_omitted());
    let keywords = Value::record(keywords.map(|(param, arg)| (param.name.as_str().into(), arg)));
    args.extend(keywords.truthy().then(|| Value::record([(KEYWORDS.into(), keywords)])));
    args
}

fn with_names(values: &[Value], names: &Names) -> Vec<Value> {
    let named = |value: &Value| match value {
        Value::Recipe(recipe) => match names.iter().find(|(_, known)| known == recipe) {
            Some((name, _)) => Recipe::new(Step::Named, name, &[]).into(),
            // The place of the watched argument must still be that of a step.
            None if recipe.step == Step::Argument => value.clone(),
            None => recipe.with_args(with_names(&recipe.args, names)),
        },
        _ if value.holds_recipes() => {
            value.map_items(|item| with_names(std::slice::from_ref(item), names).remove(0))
        }
        _ => value.clone(),
    };
    values.iter().map(named).collect()
}

/// The names that the comprehensions round a comparison bind, with their values in it.
pub fn bound_items(relation: &Relation, sides: &Sides) -> Vec<(String, Value)> {
    let mut names = Vec::new();
    relation.holds.walk(&mut |expr| {
        if let Kind::Comprehension(loops) = &expr.kind
            && (loops.element.span.start..loops.element.span.end).contains(&sides.spans[0].start)
        {
            loops
                .clauses
                .iter()
                .filter_map(Clause::pattern)
                .for_each(|pattern| pattern.push_names(&mut names));
        }
    });
    if names.len() == sides.locals.len() {
        names.into_iter().zip(sides.locals.clone()).collect()
    } else {
        Vec::new()
    }
}
