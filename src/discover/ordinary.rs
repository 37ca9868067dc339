//! Whether an input is one that the author surely meant a function to take. This matters where domains are guesses.

use crate::domain::Domain;
use crate::lang::Value;
use crate::spec::Function;

/// Whether no argument is degenerate, or unlike the examples that its domain is made from.
pub fn is_ordinary(function: &Function, functions: &[Function], args: &[Value]) -> bool {
    let is_fine = |(param, arg): (&crate::spec::Param, &Value)| {
        let is_option = param.domain.fixed().is_some_and(|domain| {
            !domain.options().is_empty() || (*arg == Value::None && domain.contains(arg))
        });
        // Even in a small range, zero often stands for "no limit".
        (is_option && *arg != Value::Int(0))
            || (!is_degenerate(arg, functions)
                && param.domain.fixed().is_none_or(|domain| is_in_shape(domain, arg)))
    };
    // Lists of numbers that go in together usually belong together, item by item.
    let of_numbers =
        args.iter().filter_map(Value::as_list).filter(|items| items.iter().all(Value::is_number));
    let lengths: Vec<usize> = of_numbers.map(<[Value]>::len).collect();
    function.params().iter().zip(args).all(is_fine) && lengths.iter().all(|length| *length == lengths[0])
}

/// Nothing says that one of mumt's own callbacks fits the values that it is given.
pub fn has_callback(args: &[Value]) -> bool {
    let mut found = false;
    args.iter().for_each(|arg| {
        arg.for_each_recipe(&mut |recipe| found |= recipe.step == crate::lang::Step::Callback)
    });
    found
}

/// Zero, empty, constant or extreme: what preconditions are usually about.
fn is_degenerate(value: &Value, functions: &[Function]) -> bool {
    let recipe = value.as_recipe().or_else(|| value.as_object()?.recipe.as_deref());
    match (value, value.as_list(), recipe) {
        (.., Some(recipe)) => match recipe.home.filter(|_| recipe.step == crate::lang::Step::Call) {
            Some(maker) => !is_ordinary(&functions[maker], functions, &recipe.args),
            None => false,
        },
        (_, Some(items), _) => {
            items.iter().all(|item| *item == items[0])
                || items.iter().any(|item| is_degenerate(item, functions))
        }
        (Value::Text(text), ..) => text.trim().is_empty(),
        (Value::Record(fields), ..) => fields.is_empty(),
        _ => value.is_number() && value.as_f64().is_some_and(|x| !(1e-6..1e15).contains(&x.abs())),
    }
}

fn is_in_shape(domain: &Domain, value: &Value) -> bool {
    match (domain, value.as_list()) {
        (Domain::Near(near), _) => near.has_shape_of(value),
        (Domain::Optional(inner, _), _) => is_in_shape(inner, value),
        (Domain::Either(kinds), _) => {
            kinds.iter().any(|kind| kind.contains(value) && is_in_shape(kind, value))
        }
        (Domain::List(item, _), Some(items)) => items.iter().all(|each| is_in_shape(item, each)),
        // Random text is what a function was meant for only if it is plain words.
        (Domain::Text(_, None), _) => value
            .as_text()
            .is_some_and(|text| text.chars().all(|letter| letter.is_ascii_alphabetic() || letter == ' ')),
        // A guessed bound may be just outside what is valid.
        _ => domain.range().zip(value.as_f64()).is_none_or(|((lo, hi), x)| lo < x && x < hi),
    }
}
