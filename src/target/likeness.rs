//! Whether two versions of a function behaved alike in one call. Nothing here calls them.

use crate::lang::compare::alike;
use crate::lang::{Object, Value};

/// Marks the record that stands for an object.
const CLASS: &str = "__class__";
/// A gap of more than this share of the numbers involved is never put down to rounding.
const MOST_ROUNDING: f64 = 1e-6;

/// What one version did in a call.
#[derive(Clone, Debug)]
pub enum Behaviour {
    /// Its result, and the arguments that it may have changed, as they then were.
    Returned(Value, Vec<Value>),
    /// The kind of error.
    Raised(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Likeness {
    /// Or so close that it is for the second look to say.
    Alike,
    /// They differ only where the old version does not repeat itself.
    Unknown,
    OtherResult,
    OtherState,
    /// The new version's error, and the old one's.
    OtherError(Option<String>, Option<String>),
}

impl Likeness {
    /// Two differences are of one kind if they have the same word.
    pub fn word(&self) -> String {
        match self {
            Self::Alike => "alike".into(),
            Self::Unknown => "unknown".into(),
            Self::OtherResult => "result".into(),
            Self::OtherState => "state".into(),
            Self::OtherError(new, old) => {
                format!("error {} {}", new.as_deref().unwrap_or("-"), old.as_deref().unwrap_or("-"))
            }
        }
    }
}

/// Two behaviours, with only what can be compared.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub likeness: Likeness,
    pub new: Value,
    pub old: Value,
}

/// A value with each object as a record of what it holds.
pub fn without_objects(value: &Value) -> Value {
    let content = |object: &Object| {
        let content = match (&object.state, &object.view) {
            (Some(state @ Value::Record(_)), _) => return Ok(without_objects(state)),
            (Some(content), _) | (None, Some(content)) if !content.is_nothing() => without_objects(content),
            _ => Value::None,
        };
        // How it prints may tell more than its view, but would show rounding.
        let has_floats = Value::leaves(std::slice::from_ref(&content)).iter().any(|leaf| leaf.is_float());
        let text = object.text.clone().filter(|_| !has_floats && !object.is_table).map(Value::from);
        let fields =
            [(CLASS, Some(object.class.as_str().into())), ("content", Some(content)), ("text", text)];
        Ok(Value::record(fields.into_iter().filter_map(|(key, field)| Some((key.into(), field?)))))
    };
    value.map_objects(&content).unwrap_or_default()
}

/// `again` is what the old version did in another process.
pub fn compare(new: &Behaviour, old: &Behaviour, again: &Behaviour, args: &[Value]) -> Comparison {
    let error = |it: &Behaviour| if let Behaviour::Raised(name) = it { Some(name.clone()) } else { None };
    let plain = |likeness| Comparison { likeness, new: Value::None, old: Value::None };
    let (Behaviour::Returned(result, after), Behaviour::Returned(old_result, old_after)) = (new, old) else {
        return plain(match (error(new), error(old)) {
            (_, old) if old != error(again) => Likeness::Unknown,
            (new, old) if new == old => Likeness::Alike,
            (new, old) => Likeness::OtherError(new, old),
        });
    };
    let Behaviour::Returned(result_again, after_again) = again else { return plain(Likeness::Unknown) };
    let whole = |result: &Value, after: &[Value]| [result.clone(), Value::list(after.iter().cloned())];
    let sides = [whole(result, after), whole(old_result, old_after), whole(result_again, after_again)];
    let [results, states] = [0, 1].map(|at| comparable(&sides[0][at], &sides[1][at], &sides[2][at]));
    let largest = |values: &[Value]| {
        let floats = Value::leaves(values).into_iter().filter_map(Value::as_f64);
        floats.filter(|x| x.is_finite()).fold(0.0, |most, x| x.abs().max(most))
    };
    let are_near = |pair: &Option<[Value; 2]>| {
        pair.as_ref().is_none_or(|pair| {
            let scale = largest(pair).max(largest(args).min(1.0));
            alike(&pair[0], &pair[1], &mut |a, b| {
                let gap = (a.as_f64().unwrap_or_default() - b.as_f64().unwrap_or_default()).abs();
                are_equal(a, b) || ((a.is_float() || b.is_float()) && gap <= MOST_ROUNDING * scale)
            })
        })
    };
    let likeness = match (are_near(&results), are_near(&states)) {
        (false, _) => Likeness::OtherResult,
        (_, false) => Likeness::OtherState,
        _ if results.is_none() => Likeness::Unknown,
        _ => Likeness::Alike,
    };
    let ([result, old_result], [after, old_after]) =
        (results.unwrap_or_default(), states.unwrap_or_default());
    Comparison { likeness, new: Value::list([result, after]), old: Value::list([old_result, old_after]) }
}

fn are_equal(a: &Value, b: &Value) -> bool {
    alike(a, b, &mut |a, b| crate::lang::compare::equal(a, b) || (a.has_nan() && b.has_nan()))
}

/// Both values without the parts in which `old` and `again` disagree. `None` if that leaves nothing.
fn comparable(new: &Value, old: &Value, again: &Value) -> Option<[Value; 2]> {
    if new == old && old == again {
        return Some([new.clone(), old.clone()]);
    }
    if let (Value::Record(own), Value::Record(theirs), Value::Record(repeated)) = (new, old, again) {
        let is_object = old.get(CLASS).is_some() && new.get(CLASS).is_some();
        let (mut kept, mut old_kept) = (Vec::new(), Vec::new());
        for key in own.keys().chain(theirs.keys().filter(|key| !own.contains_key(*key))) {
            // How an object keeps its state is its own affair.
            let is_private = is_object && key.0.as_text().is_some_and(|name| name.starts_with(['_', '#']));
            let pair = match (own.get(key), theirs.get(key), repeated.get(key)) {
                (Some(a), Some(b), _)
                    if is_private && a.type_name() != b.type_name() && a.truthy() == b.truthy() =>
                {
                    None
                }
                (Some(a), Some(b), Some(c)) => comparable(a, b, c).map(|pair| pair.map(Some)),
                (a, b, c) if !is_object && b.is_some() == c.is_some() => Some([a.cloned(), b.cloned()]),
                _ => None,
            };
            let [a, b] = pair.unwrap_or_default();
            kept.extend(a.map(|field| (key.0.clone(), field)));
            old_kept.extend(b.map(|field| (key.0.clone(), field)));
        }
        return (!kept.is_empty() || !old_kept.is_empty()).then(|| [kept, old_kept].map(Value::record));
    }
    if let (Value::List(own), Value::List(theirs), Value::List(repeated)) = (new, old, again)
        && own.len() == theirs.len()
        && own.len() == repeated.len()
    {
        let pairs: Vec<_> =
            (0..own.len()).map(|at| comparable(&own[at], &theirs[at], &repeated[at])).collect();
        let side = |at: usize| {
            Value::list(pairs.iter().map(|pair| pair.as_ref().map_or(Value::None, |it| it[at].clone())))
        };
        return pairs.iter().any(Option::is_some).then(|| [side(0), side(1)]);
    }
    are_equal(old, again).then(|| [new.clone(), old.clone()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Formula;

    /// Of the new result, the old one, and the old one again.
    fn likeness(results: [&str; 3]) -> Likeness {
        let [new, old, again] =
            results.map(|text| match Formula::new(text, &[]).and_then(|it| it.value(&[])) {
                Some(value) => Behaviour::Returned(value, Vec::new()),
                None => Behaviour::Raised(text.into()),
            });
        compare(&new, &old, &again, &[Value::Float(1.0)]).likeness
    }

    #[test]
    fn only_what_the_old_version_repeats_is_compared() {
        let stamped = |at: u8, total: u8| format!("{{'at': {at}, 'total': {total}}}");
        assert_eq!(likeness([&stamped(1, 5), &stamped(2, 5), &stamped(3, 5)]), Likeness::Alike);
        assert_eq!(likeness([&stamped(1, 6), &stamped(2, 5), &stamped(3, 5)]), Likeness::OtherResult);
        assert_eq!(likeness(["1", "2", "3"]), Likeness::Unknown);
    }

    #[test]
    fn errors_differ_by_kind_and_numbers_beyond_rounding() {
        assert_eq!(likeness(["KeyError"; 3]), Likeness::Alike);
        assert_eq!(likeness(["KeyError", "1", "1"]), Likeness::OtherError(Some("KeyError".into()), None));
        assert_eq!(likeness(["0.1 + 0.2", "0.3", "0.3"]), Likeness::Alike);
        assert_eq!(likeness(["10 ** 12 + 1", "10 ** 12", "10 ** 12"]), Likeness::OtherResult);
    }

    #[test]
    fn a_renamed_field_of_an_object_is_no_difference() {
        let [new, old] = ["_count", "_n"].map(|name| format!("{{'__class__': 'A', '{name}': 1, 'size': 1}}"));
        assert_eq!(likeness([&new, &old, &old]), Likeness::Alike);
    }
}
