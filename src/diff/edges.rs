//! Inputs at the edges that a change is about, which no guessed domain may have: a zero or a missing value where a
//! default is chosen, an integer that no float holds, a field that a changed line reads.

use super::concerns::Concerns;
use crate::domain::simplify::replaced;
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
    /// Whether it may be `undefined`, and whether its fields may.
    pub may_be_undefined: bool,
    pub may_hold_undefined: bool,
    /// Its type lets it have any keys, as a table does.
    pub is_map: bool,
}

impl Freedom {
    fn absences(&self, may_be_undefined: bool, concerns: &Concerns) -> Vec<Value> {
        let values =
            [self.is_untyped.then_some(Value::None), may_be_undefined.then(Value::undefined_argument)];
        values.into_iter().flatten().filter(|_| concerns.has(Topic::Absence)).collect()
    }

    /// For a field of which nothing is known.
    fn field_values(&self, concerns: &Concerns) -> Vec<Value> {
        let numbers = [0, 1].map(Value::Int).into_iter().filter(|_| self.is_untyped);
        numbers.chain(self.absences(self.may_hold_undefined, concerns)).collect()
    }
}

/// Each is one of the `rows`, with one edit.
pub fn edged(rows: &[&Vec<Value>], params: &[Freedom], concerns: &Concerns) -> Vec<Vec<Value>> {
    let mut all = Vec::new();
    for row in rows.iter().take(MOST_ROWS) {
        for (at, (arg, param)) in
            row.iter().zip(params).enumerate().filter(|(_, (_, param))| !param.is_bounded)
        {
            let whole = param.absences(param.may_be_undefined, concerns);
            let edits = [whole, with_other_leaves(arg, param, concerns), with_fields(arg, param, concerns)];
            all.extend(edits.into_iter().flatten().map(|edit| replaced(row, at, edit)));
        }
    }
    all.extend(rows.first().into_iter().flat_map(|row| with_lookups(row, params, concerns)));
    all
}

fn with_other_leaves(arg: &Value, param: &Freedom, concerns: &Concerns) -> Vec<Value> {
    let mut edits = Vec::new();
    for (place, leaf) in
        arg.own_leaves().into_iter().enumerate().take(MOST_LEAVES).filter(|_| !arg.holds_recipes())
    {
        let mut others = param.absences(false, concerns);
        let is_open = param.may_hold_undefined && (param.is_untyped || param.is_map);
        let is_expected = concerns.expects_undefined || concerns.has(Topic::Absence);
        others.extend((is_open && is_expected).then(Value::undefined_argument));
        let is_whole = matches!(leaf, Value::Int(_));
        others.extend((is_whole && concerns.has(Topic::Floats)).then_some(Value::Int((1 << 60) + 3)));
        let empty = match leaf {
            Value::Int(_) => Some(Value::Int(0)),
            Value::Float(_) => Some(Value::Float(0.0)),
            Value::Text(_) => Some("".into()),
            _ => None,
        };
        others.extend(empty.filter(|_| concerns.has(Topic::Absence)));
        edits.extend(
            others.iter().flat_map(|other| Value::with_leaf(std::slice::from_ref(arg), place, other)),
        );
    }
    edits
}

fn with_fields(arg: &Value, param: &Freedom, concerns: &Concerns) -> Vec<Value> {
    let mut edits = Vec::new();
    for [record, field] in concerns.fields.iter().take(MOST_FIELDS) {
        let known = match arg {
            Value::Record(fields) if arg.get(field).is_none() => {
                Vec::from_iter(fields.iter().map(|(key, value)| (key.0.clone(), value.clone())))
            }
            // The guess for an untyped parameter may be of a kind that has no fields.
            _ if param.is_untyped && *record == param.name => Vec::new(),
            _ => continue,
        };
        let with_field = |value| Value::record(known.iter().cloned().chain([(field.as_str().into(), value)]));
        edits.extend(param.field_values(concerns).into_iter().map(with_field));
    }
    edits
}

/// Where one untyped parameter is looked up in another, a record that has that key.
fn with_lookups(row: &[Value], params: &[Freedom], concerns: &Concerns) -> Vec<Vec<Value>> {
    let place = |name: &String| params.iter().position(|param| param.name == *name && param.is_untyped);
    let places = concerns.lookups.iter().filter_map(|[record, key]| place(record).zip(place(key)));
    let rows = |(record, key): (usize, usize)| {
        let with_key = replaced(row, key, "a".into());
        let values = params[record].field_values(concerns).into_iter();
        values.map(move |value| replaced(&with_key, record, Value::record([("a".into(), value)])))
    };
    places.flat_map(rows).collect()
}
