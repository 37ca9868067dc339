//! What a person can take as a function's output: all of it, a field, a figure of a table, or what a method gives.

use crate::discover::views::{Objects, View, views, word_for};
use crate::lang::{Expr, Formula, FunctionId, Recipe, Step, Value, parse};
use crate::target::{Halt, Lab};

const MOST_METHODS: usize = 24;
/// Each method is tried on so many results.
const TRIED: usize = 24;

/// The whole output first. An object adds what a relation can read of it: its public fields, or its length.
pub fn views_of(outputs: &[Value]) -> Vec<View> {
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
    let mut all = views(outputs, Objects::Closed);
    if let Some(plain) = outputs.iter().map(readable).collect::<Option<Vec<Value>>>() {
        let known: Vec<Expr> = all.iter().map(|view| view.template.clone()).collect();
        all.extend(views(&plain, Objects::Closed).into_iter().filter(|view| !known.contains(&view.template)));
    }
    all.extend(of_tables(outputs));
    all
}

/// The view that `formula` gives of the output `x`, where these are its values.
fn derived(values: &[Value], formula: &Expr, label: &str) -> Option<View> {
    let whole = views(values, Objects::Closed).into_iter().next().filter(View::is_whole)?;
    Some(whole.through(formula, label))
}

/// A table's length; and the sum, the least and the greatest number of each column.
fn of_tables(outputs: &[Value]) -> Vec<View> {
    let tables = outputs.iter().map(|output| output.as_object()?.as_table());
    let Some(tables) = tables.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) else {
        return Vec::new();
    };
    let lengths = Vec::from_iter(tables.iter().map(|table| Value::from(table.labels.len())));
    let mut all = Vec::from_iter(derived(&lengths, &Expr::template("len(x)", &[]), "length"));
    for (name, _) in &tables[0].columns {
        let numbers = tables.iter().map(|table| {
            let (_, cells) = table.columns.iter().find(|(own, _)| own == name)?;
            cells
                .iter()
                .all(|cell| cell.is_number() || *cell == Value::None)
                .then(|| Value::list(cells.iter().filter(|cell| cell.is_number()).cloned()))
        });
        let Some(numbers) = numbers.collect::<Option<Vec<_>>>() else { continue };
        let column = name.as_ref().map_or("x".into(), |name| format!("x[{name:#}]"));
        for figure in ["sum", "min", "max"] {
            let formula = Formula::new(&format!("{figure}(x)"), &["x".into()]);
            let values = Vec::from_iter(
                numbers.iter().filter_map(|own| formula.as_ref()?.value(std::slice::from_ref(own))),
            );
            let label = name.iter().map(word_for).chain([figure.into()]).collect::<Vec<_>>().join("_");
            all.extend(
                parse(&format!("{column}.{figure}()")).ok().and_then(|own| derived(&values, &own, &label)),
            );
        }
    }
    all
}

/// The results' public methods that need no argument, and whose answers vary.
pub fn of_methods(lab: &mut Lab, function: FunctionId, outputs: &[Value]) -> Result<Vec<View>, Halt> {
    let can_be_called =
        |output: &&Value| output.as_object().is_some_and(|own| !own.is_table && own.recipe.is_some());
    let objects = Vec::from_iter(outputs.iter().filter(can_be_called).take(TRIED));
    let mut ask = |step: Step, name: &str, objects: &[&Value]| {
        let rows = Vec::from_iter(
            objects.iter().map(|&own| Recipe::new(step, name, std::slice::from_ref(own)).into_operation()),
        );
        let outcomes = lab.call(function, &Vec::from_iter(rows.iter().map(Vec::as_slice)))?;
        Ok(Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.value().cloned())))
    };
    let names = ask(Step::Builtin, "methods", &objects[..objects.len().min(1)])?.pop().unwrap_or_default();
    let mut all = Vec::new();
    for name in names.as_list().unwrap_or_default().iter().filter_map(Value::as_text).take(MOST_METHODS) {
        let values = ask(Step::Method, name, &objects)?;
        let call = parse(&format!("x.{name}()")).ok().filter(|_| 2 * values.len() > objects.len());
        all.extend(call.and_then(|call| derived(&values, &call, name)));
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Object;

    #[test]
    fn a_frame_offers_the_figures_of_its_columns() {
        let frame = |n: usize| {
            let columns = Value::record([("qty".into(), Value::list((0..n).map(|at| Value::from(at + n))))]);
            let state = Value::record([("columns".into(), columns)]);
            Value::Object(Object { state, is_table: true, ..Object::default() }.into())
        };
        let offered = Vec::from_iter(
            of_tables(&[1, 2, 3, 4].map(frame)).into_iter().map(|view| view.template.to_string()),
        );
        assert_eq!(offered, ["len(x)", r#"x["qty"].sum()"#, r#"x["qty"].min()"#, r#"x["qty"].max()"#]);
    }
}
