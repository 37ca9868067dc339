//! Whether two versions of a function behaved alike in one call. Nothing here calls them.

use crate::lang::compare::alike;
use crate::lang::{CLASS, Key, Record, Value};

/// In a state, the key that has a function's source or instructions.
const CODE: &str = "__code__";
/// In a state, the key that has the items of a collection with its own equality.
const CONTENT: &str = "__content__";
/// A gap of more than this share of the numbers involved is never put down to rounding.
const MOST_ROUNDING: f64 = 1e-6;

/// What one version did in a call.
#[derive(Clone, Debug)]
pub enum Behaviour {
    /// Its result; and its arguments as they then were, with `None` for those that cannot change, and its effects.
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
    /// No difference was found, but this part of them could not be compared.
    Unread(String),
    OtherResult,
    OtherState,
    /// The new version's error, and the old one's.
    OtherError(Option<String>, Option<String>),
    /// The other version hangs or crashes.
    OneSurvives,
}

impl Likeness {
    /// What the relation of a pair calls it.
    pub fn word(&self) -> String {
        match self {
            Self::Alike => "alike".into(),
            Self::Unknown | Self::Unread(_) => "unknown".into(),
            Self::OtherResult => "result".into(),
            Self::OtherState => "state".into(),
            Self::OneSurvives => "in one version".into(),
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
    /// The call gave no result, changed nothing and printed nothing.
    pub is_blank: bool,
}

impl Comparison {
    /// With no values to compare.
    pub fn plain(likeness: Likeness) -> Self {
        Self { likeness, new: Value::None, old: Value::None, is_blank: false }
    }
}

/// `again` is what the old version did in another process.
pub fn compare(new: &Behaviour, old: &Behaviour, again: &Behaviour, args: &[Value]) -> Comparison {
    let error = |side: &Behaviour| if let Behaviour::Raised(name) = side { Some(name.clone()) } else { None };
    let (Behaviour::Returned(result, after), Behaviour::Returned(old_result, old_after)) = (new, old) else {
        return Comparison::plain(match (error(new), error(old)) {
            (_, old) if old != error(again) => Likeness::Unknown,
            (new, old) if new == old => Likeness::Alike,
            (new, old) => Likeness::OtherError(new, old),
        });
    };
    let Behaviour::Returned(result_again, after_again) = again else {
        return Comparison::plain(Likeness::Unknown);
    };
    let is_untouched = |(at, state): (usize, &Value)| {
        state.objects().is_empty() && (!state.truthy() || args.get(at) == Some(state))
    };
    let is_blank = *result == Value::None && after.iter().enumerate().all(is_untouched);
    let whole = |result: &Value, after: &[Value]| [result.clone(), Value::list(after.iter().cloned())];
    let sides = [whole(result, after), whole(old_result, old_after), whole(result_again, after_again)];
    let objects = sides[..2].iter().flatten().flat_map(Value::objects);
    let mut unread = objects.filter_map(|object| object.unread.as_deref()).map(String::from).next();
    let texts = sides
        .each_ref()
        .map(|[result, _]| Vec::from_iter(result.objects().iter().map(|object| object.text.clone())));
    let sides = sides.map(|side| side.map(|value| value.to_states()));
    // How an object prints itself is behaviour too. With other states the texts may differ by rounding alone.
    let prints_otherwise = sides[0][0] == sides[1][0] && texts[0] != texts[1] && texts[1] == texts[2];
    let [results, states] =
        [0, 1].map(|at| comparable([&sides[0][at], &sides[1][at], &sides[2][at]], &mut unread));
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
        _ if prints_otherwise => Likeness::OtherResult,
        (_, false) => Likeness::OtherState,
        _ if let Some(unread) = unread => Likeness::Unread(unread),
        _ if results.is_none() => Likeness::Unknown,
        _ => Likeness::Alike,
    };
    let ([result, old_result], [after, old_after]) =
        (results.unwrap_or_default(), states.unwrap_or_default());
    Comparison {
        likeness,
        new: Value::list([result, after]),
        old: Value::list([old_result, old_after]),
        is_blank,
    }
}

fn are_equal(a: &Value, b: &Value) -> bool {
    alike(a, b, &mut |a, b| crate::lang::compare::equal(a, b) || (a.has_nan() && b.has_nan()))
}

/// The new value and the old without the parts in which `old` and `again` disagree. `None` if that leaves nothing.
fn comparable([new, old, again]: [&Value; 3], unread: &mut Option<String>) -> Option<[Value; 2]> {
    if new == old && old == again {
        return Some([new.clone(), old.clone()]);
    }
    if let (Value::Record(own), Value::Record(theirs), Value::Record(repeated)) = (new, old, again) {
        let class = old.get(CLASS).filter(|_| new.get(CLASS).is_some());
        if let (Some(class), [Some(a), Some(b), Some(c)]) =
            (class, [new, old, again].map(|state| state.get(CONTENT)))
            && are_equal(a, b)
            && are_equal(b, c)
        {
            // Its own equality may ignore how the content is kept, and cannot be run on objects of two versions.
            let rest = comparable_fields([own, theirs, repeated], Some(class), unread);
            if rest.is_some_and(|[a, b]| !are_equal(&a, &b)) {
                unread.get_or_insert(format!("how `{}` keeps the same content", class.to_python_str()));
            }
            return Some([a.clone(), b.clone()]);
        }
        return comparable_fields([own, theirs, repeated], class, unread);
    }
    if let (Value::List(own), Value::List(theirs), Value::List(repeated)) = (new, old, again)
        && own.len() == theirs.len()
        && own.len() == repeated.len()
    {
        let pairs: Vec<_> =
            (0..own.len()).map(|at| comparable([&own[at], &theirs[at], &repeated[at]], unread)).collect();
        let side = |at: usize| {
            Value::list(pairs.iter().map(|pair| pair.as_ref().map_or(Value::None, |sides| sides[at].clone())))
        };
        return pairs.iter().any(Option::is_some).then(|| [side(0), side(1)]);
    }
    are_equal(old, again).then(|| [new.clone(), old.clone()])
}

/// An object may keep its state under other names, or in other collections. That is no difference while its values are
/// the same; otherwise the two cannot be compared.
fn comparable_fields(
    [new, old, again]: [&Record; 3],
    class: Option<&Value>,
    unread: &mut Option<String>,
) -> Option<[Value; 2]> {
    let is_private = |key: &Key| key.0.as_text().is_some_and(|name| name.starts_with(['_', '#']));
    let (mut kept, mut moved) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    let mut lost_public_field = false;
    for key in new.keys().chain(old.keys().filter(|key| !new.contains_key(*key))) {
        let (a, b, c) = (new.get(key), old.get(key), again.get(key));
        if key.0.as_text() == Some(CODE) && a != b {
            unread.get_or_insert("a function that it holds, whose code has changed".into());
            continue;
        }
        let is_moved = class.is_some()
            && a.zip(b).is_none_or(|(a, b)| {
                is_private(key) && a.type_name() != b.type_name() && a.truthy() == b.truthy()
            });
        let (into, pair) = match (a, b, c) {
            _ if is_moved => (&mut moved, Some([a.cloned(), b.cloned()]).filter(|_| b == c)),
            (Some(a), Some(b), Some(c)) => {
                (&mut kept, comparable([a, b, c], unread).map(|sides| sides.map(Some)))
            }
            _ => (&mut kept, Some([a.cloned(), b.cloned()]).filter(|_| b.is_some() == c.is_some())),
        };
        lost_public_field |= is_moved && a.is_none() && !is_private(key);
        for (side, field) in into.iter_mut().zip(pair.unwrap_or_default()) {
            side.extend(field.map(|field| (key.0.clone(), field)));
        }
    }
    let is_replaced = !moved[1].is_empty() && (!moved[0].is_empty() || lost_public_field);
    let [gained, lost] = moved.map(|fields| Value::list(fields.into_iter().map(|(_, field)| field)));
    if let Some(class) = class.filter(|_| is_replaced && (lost_public_field || !are_equal(&gained, &lost))) {
        unread.get_or_insert(format!("the state of `{}`, which has other fields now", class.to_python_str()));
    }
    kept.iter().any(|side| !side.is_empty()).then(|| kept.map(Value::record))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Formula;

    /// Of the new result, the old one, and the old one again.
    fn likeness(results: [&str; 3]) -> Likeness {
        let [new, old, again] =
            results.map(|text| match Formula::new(text, &[]).and_then(|formula| formula.value(&[])) {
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

    #[test]
    fn a_renamed_field_with_another_value_is_not_called_alike() {
        let [new, old] = ["'_count': 2", "'_n': 1"].map(|field| format!("{{'__class__': 'A', {field}}}"));
        assert!(matches!(likeness([&new, &old, &old]), Likeness::Unread(_)));
    }
}
