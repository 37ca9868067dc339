//! Inputs at the edges that a change is about, which no guessed domain may have: a zero or a missing value where a
//! default is chosen, an integer that no float holds, a field that a changed line reads.

use indexmap::IndexSet;

use crate::lang::Value;
use crate::languages::syntax::Topic;

const MOST_ROWS: usize = 12;
const MOST_LEAVES: usize = 10;
const MOST_FIELDS: usize = 8;

/// What a parameter's declaration allows.
#[derive(Clone)]
pub struct Freedom {
    pub name: String,
    pub is_bounded: bool,
    pub is_untyped: bool,
    /// It may be given as `undefined`.
    pub may_be_undefined: bool,
}

/// What the changed lines are about.
#[derive(Default)]
pub struct Concerns {
    pub topics: Vec<Topic>,
    /// Each with the variable that it is read from.
    pub fields: IndexSet<(String, String)>,
}

/// Each is one of the `rows`, with one edit.
pub fn edged(rows: &[&Vec<Value>], params: &[Freedom], concerns: &Concerns) -> Vec<Vec<Value>> {
    let mut all = Vec::new();
    for row in rows.iter().take(MOST_ROWS) {
        for (at, (arg, param)) in
            row.iter().zip(params).enumerate().filter(|(_, (_, param))| !param.is_bounded)
        {
            let edits =
                with_other_leaves(arg, param, concerns).into_iter().chain(with_fields(arg, param, concerns));
            all.extend(edits.map(|edit| crate::domain::simplify::replaced(row, at, edit)));
        }
    }
    all
}

fn absences(param: &Freedom, concerns: &Concerns) -> Vec<Value> {
    let values = [(param.is_untyped, Value::None), (param.may_be_undefined, Value::undefined())];
    let allowed =
        values.into_iter().filter(|(is_allowed, _)| *is_allowed && concerns.topics.contains(&Topic::Absence));
    allowed.map(|(_, value)| value).collect()
}

fn with_other_leaves(arg: &Value, param: &Freedom, concerns: &Concerns) -> Vec<Value> {
    let (mut edits, is_about) = (absences(param, concerns), |topic| concerns.topics.contains(&topic));
    for (place, leaf) in
        arg.own_leaves().into_iter().enumerate().take(MOST_LEAVES).filter(|_| !arg.holds_recipes())
    {
        let mut others = if param.is_untyped { absences(param, concerns) } else { Vec::new() };
        match leaf {
            Value::Int(_) if is_about(Topic::Floats) => others.push(Value::Int((1 << 60) + 3)),
            Value::Float(_) if is_about(Topic::Absence) => others.push(Value::Float(0.0)),
            Value::Text(_) if is_about(Topic::Absence) => others.push("".into()),
            _ => {}
        }
        others.extend((matches!(leaf, Value::Int(_)) && is_about(Topic::Absence)).then_some(Value::Int(0)));
        edits.extend(
            others.iter().flat_map(|other| Value::with_leaf(std::slice::from_ref(arg), place, other)),
        );
    }
    edits
}

fn with_fields(arg: &Value, param: &Freedom, concerns: &Concerns) -> Vec<Value> {
    let mut edits = Vec::new();
    for (variable, field) in concerns.fields.iter().filter(|_| param.is_untyped).take(MOST_FIELDS) {
        let known = match arg {
            Value::Record(fields) if arg.get(field).is_none() => {
                Vec::from_iter(fields.iter().map(|(key, value)| (key.0.clone(), value.clone())))
            }
            // An untyped parameter is taken for a number, which has no such field.
            _ if arg.is_number() && *variable == param.name => Vec::new(),
            _ => continue,
        };
        let values = [Value::Int(0), Value::Int(1)].into_iter().chain(absences(param, concerns));
        edits.extend(
            values.map(|value| Value::record(known.iter().cloned().chain([(field.as_str().into(), value)]))),
        );
    }
    edits
}
