//! Where two values differ: the path to each change.

use std::collections::HashSet;

use similar::DiffTag;

use super::excerpts::{changed_parts, cut_around, stretches};
use crate::alignment;
use crate::explain::{Counterexample, Equality};
use crate::lang::compare::{Tolerance, alike, equal};
use crate::lang::rewrite::field_of;
use crate::lang::{Key, Object, Table, Value};

/// Longer lists of unequal lengths are compared item by item, since lining them up takes too long.
const MOST_ALIGNED: usize = 5000;
const MOST_CHANGES: usize = 10_000;
/// Shorter values are read at a glance.
const SHORT: usize = 48;
/// The characters that are shown on each side of a change in a long text.
const CONTEXT: usize = 16;

/// One part in which two values differ. A side that lacks it has `None`.
#[derive(Debug, PartialEq)]
pub struct Change {
    /// `[3].total`. It is empty for the whole.
    pub path: String,
    pub sides: [Option<Value>; 2],
    /// The sides are excerpts, with more before and with more after them.
    has_more: [bool; 2],
}

impl Change {
    fn new(path: impl Into<String>, sides: [Option<&Value>; 2]) -> Self {
        Self { path: path.into(), sides: sides.map(|side| side.cloned()), has_more: [false; 2] }
    }

    pub fn is_of_texts(&self) -> bool {
        matches!(
            self.sides,
            [Some(Value::Text(_)), Some(Value::Text(_))] | [Some(Value::Bytes(_)), Some(Value::Bytes(_))]
        )
    }

    /// What to mark in its [`Self::texts`].
    pub fn marks(&self, texts: [&str; 2]) -> [Vec<std::ops::Range<usize>>; 2] {
        if self.is_of_texts() { changed_parts(texts) } else { Default::default() }
    }

    /// Long texts, bytes and integers give a change for each stretch in which they differ.
    fn into_stretches(self) -> Vec<Self> {
        let text = |own: &[char]| Value::from(String::from_iter(own));
        let letters = |own: &Value| Vec::from_iter(own.to_python_str().chars());
        let counted =
            |unit: &str, at: usize| format!("{} {unit} {}", self.path, at + 1).trim_start().to_string();
        let found = match &self.sides {
            [Some(Value::Bytes(a)), Some(Value::Bytes(b))] => excerpts(
                [a, b],
                CONTEXT / 4,
                |own| Value::Bytes(own.into()),
                |at| format!("{}[{at}]", self.path),
            ),
            [Some(a @ Value::Text(_)), Some(b @ Value::Text(_))] => {
                excerpts([&letters(a), &letters(b)], CONTEXT, text, |at| counted("character", at))
            }
            [Some(a @ Value::Big(_)), Some(b @ Value::Big(_))] => {
                excerpts([&letters(a), &letters(b)], CONTEXT, text, |at| counted("digit", at))
            }
            _ => Vec::new(),
        };
        if found.is_empty() { vec![self] } else { found }
    }

    pub fn texts(&self, width: usize) -> [String; 2] {
        let dots = |is_cut: bool, has_them: bool| if is_cut && !has_them { "…" } else { "" };
        match &self.sides {
            [Some(left), Some(right)] => cut_around(left, right, width).map(|own| {
                format!(
                    "{}{own}{}",
                    dots(self.has_more[0], own.starts_with('…')),
                    dots(self.has_more[1], own.ends_with('…'))
                )
            }),
            sides => sides
                .each_ref()
                .map(|side| side.as_ref().map_or("(absent)".into(), |value| value.abridged(width))),
        }
    }
}

/// None, if the sides are short.
fn excerpts<T: std::hash::Hash + Eq>(
    sides: [&[T]; 2],
    context: usize,
    value: impl Fn(&[T]) -> Value,
    path: impl Fn(usize) -> String,
) -> Vec<Change> {
    let change = |spans: [std::ops::Range<usize>; 2]| {
        let [a, b] = [0, 1].map(|at| {
            value(
                &sides[at]
                    [spans[at].start.saturating_sub(context)..sides[at].len().min(spans[at].end + context)],
            )
        });
        let has_more = [spans[0].start > context, spans[0].end + context < sides[0].len()];
        Change { has_more, ..Change::new(path(spans[0].start), [Some(&a), Some(&b)]) }
    };
    let is_long = sides.iter().any(|own| own.len() > 3 * context);
    if is_long { stretches(sides, 2 * context).into_iter().map(change).collect() } else { Vec::new() }
}

/// Numbers within `tolerance` are no change. Without one, they are compared exactly.
pub fn changes(left: &Value, right: &Value, tolerance: Option<Tolerance>) -> Vec<Change> {
    let mut walk = Walk { tolerance, found: Vec::new() };
    walk.compare("", left, right);
    // A gap that rounding alone could explain is the least likely to be the one that failed.
    let is_slight = |change: &Change| match &change.sides {
        [Some(a), Some(b)] => a.as_f64().zip(b.as_f64()).is_some_and(|(x, y)| {
            (a.is_float() || b.is_float()) && (x - y).abs() <= (1e-9 * x.abs().max(y.abs())).max(1e-12)
        }),
        _ => false,
    };
    if !walk.found.iter().all(is_slight) {
        walk.found.retain(|change| !is_slight(change));
    }
    walk.found.into_iter().flat_map(Change::into_stretches).collect()
}

/// Those between the sides that were to be equal, if that says more than the sides do.
pub fn of_failure(example: &Counterexample) -> Vec<Change> {
    let Some(([(_, left), (_, right)], equality)) = example.compared.as_ref().zip(example.equality) else {
        return Vec::new();
    };
    match equality {
        Equality::OfItems => unmatched(left, right),
        _ if !is_worth_listing(left, right) => Vec::new(),
        Equality::Exact => changes(left, right, None),
        Equality::Within(tolerance) => changes(left, right, Some(tolerance)),
    }
}

/// The items that one side has more often than the other.
fn unmatched(left: &Value, right: &Value) -> Vec<Change> {
    let mut surplus = indexmap::IndexMap::<Key, i64>::new();
    for (side, step) in [(left, 1), (right, -1)] {
        side.items()
            .unwrap_or_default()
            .iter()
            .for_each(|item| *surplus.entry(Key(item.clone())).or_default() += step);
    }
    let each = surplus.into_iter().flat_map(|(item, count)| {
        (0..count.abs())
            .map(move |_| Change::new("", [count > 0, count < 0].map(|has| has.then_some(&item.0))))
    });
    each.take(MOST_CHANGES).collect()
}

/// Whether a list of changes would say more than the values do.
pub fn is_worth_listing(left: &Value, right: &Value) -> bool {
    let has_parts = |value: &Value| {
        (!value.is_number() || matches!(value, Value::Big(_)))
            && value.as_picture().is_none()
            && !matches!(value, Value::None | Value::Bool(_))
    };
    has_parts(left)
        && has_parts(right)
        && [left, right]
            .iter()
            .any(|value| value.abridged(2 * SHORT).chars().count() > SHORT || value.as_object().is_some())
}

/// Both values whole if they fit in `width`, and otherwise their first change.
pub fn side_by_side(left: &Value, right: &Value, width: usize) -> [String; 2] {
    let whole = [left, right].map(|value| value.abridged(2 * width));
    if whole[0] != whole[1] && whole.iter().all(|text| text.chars().count() <= width) {
        return whole;
    }
    match changes(left, right, None).first() {
        Some(change) if change.path.is_empty() => change.texts(width),
        Some(change) => change.texts(width).map(|text| format!("{text} at {}", change.path)),
        None => [left, right].map(|value| value.abridged(width)),
    }
}

struct Walk {
    tolerance: Option<Tolerance>,
    found: Vec<Change>,
}

impl Walk {
    fn are_alike(&self, left: &Value, right: &Value) -> bool {
        alike(left, right, &mut |a, b| {
            let are_close =
                |limit: Tolerance| a.as_f64().zip(b.as_f64()).is_some_and(|(x, y)| limit.close(x, y));
            equal(a, b) || (a.has_nan() && b.has_nan()) || self.tolerance.is_some_and(are_close)
        })
    }

    fn add(&mut self, path: String, left: Option<&Value>, right: Option<&Value>) {
        match (left, right) {
            (Some(left), Some(right)) => self.compare(&path, left, right),
            _ => self.found.push(Change::new(path, [left, right])),
        }
    }

    fn compare(&mut self, path: &str, left: &Value, right: &Value) {
        if self.found.len() >= MOST_CHANGES || self.are_alike(left, right) {
            return;
        }
        let content = |object: &Object| object.shown().unwrap_or(&object.state).clone();
        match (left, right) {
            (Value::Object(a), Value::Object(b)) if a.class == b.class => self.objects(path, a, b),
            (Value::Object(a), _) if right.as_object().is_none() => self.compare(path, &content(a), right),
            (_, Value::Object(b)) if left.as_object().is_none() => self.compare(path, left, &content(b)),
            (Value::Record(a), Value::Record(b)) => {
                for key in a.keys().chain(b.keys().filter(|key| !a.contains_key(*key))) {
                    self.add(format!("{path}{}", field_of("x", &key.0).split_off(1)), a.get(key), b.get(key));
                }
            }
            (Value::Set(a), Value::Set(b)) => {
                a.difference(b).for_each(|item| self.add(path.into(), Some(&item.0), None));
                b.difference(a).for_each(|item| self.add(path.into(), None, Some(&item.0)));
            }
            (Value::Row(a), Value::Row(b)) if a.names == b.names => {
                a.names
                    .iter()
                    .zip(a.items.iter().zip(&b.items))
                    .for_each(|(name, (x, y))| self.compare(&format!("{path}.{name}"), x, y));
            }
            (Value::Text(a), Value::Text(b)) if a.contains('\n') && b.contains('\n') => {
                let [a, b] =
                    [a, b].map(|text| text.split_inclusive('\n').map(Value::from).collect::<Vec<_>>());
                for (at, x, y) in aligned(&a, &b) {
                    let path = format!("{path} line {}", at + 1).trim_start().to_string();
                    self.found.extend((x != y).then(|| Change::new(path, [x, y])));
                }
            }
            _ => match left.as_list().zip(right.as_list()) {
                Some((a, b)) => self.lists(path, a, b),
                None => self.found.push(Change::new(path, [Some(left), Some(right)])),
            },
        }
    }

    /// Parts that were matched by name may still stand in another order.
    fn orders(&mut self, (path, parts): (&str, &str), [left, right]: [Vec<Value>; 2]) {
        let shared = |own: &[Value], other: &[Value]| {
            let other = HashSet::<&Value>::from_iter(other);
            Value::list(own.iter().filter(|name| other.contains(name)).cloned())
        };
        let (a, b) = (shared(&left, &right), shared(&right, &left));
        if a != b && a.length() == b.length() {
            let place = if path.is_empty() { String::new() } else { format!(" of {path}") };
            self.found.push(Change::new(format!("the order of the {parts}{place}"), [Some(&a), Some(&b)]));
        }
    }

    /// Each column's type. `~=` has one for all numbers, which the state does not say.
    fn types(&mut self, path: &str, left: &Object, right: &Object) {
        let types = |own: &Object| {
            let named = own
                .state
                .get("types")
                .and_then(Value::as_list)
                .unwrap_or_default()
                .iter()
                .filter_map(Value::as_list);
            let columns =
                named.filter_map(|pair| Some((format!("column {:#}", pair.first()?), pair.get(1)?.clone())));
            indexmap::IndexMap::<_, _>::from_iter(
                columns.chain(own.state.get("type").map(|kind| ("the values".into(), kind.clone()))),
            )
        };
        let (a, b) = (types(left), types(right));
        for (name, kind) in a.iter().filter(|_| self.tolerance.is_none()) {
            let other = b.get(name).filter(|other| *other != kind);
            let path = format!("{path} the type of {name}").trim_start().to_string();
            self.found.extend(other.map(|other| Change::new(path, [Some(kind), Some(other)])));
        }
    }

    /// A view that is text has no paths.
    fn objects(&mut self, path: &str, left: &Object, right: &Object) {
        let before = self.found.len();
        if let Some((a, b)) = left.as_table().zip(right.as_table()) {
            self.tables(path, &a, &b);
            self.orders((path, "rows"), [&a, &b].map(|own| own.labels.clone()));
            self.orders(
                (path, "columns"),
                [&a, &b].map(|own| own.columns.iter().filter_map(|(name, _)| name.clone()).collect()),
            );
            self.types(path, left, right);
        } else if let Some((a, b)) = left.shown().filter(|view| view.as_text().is_none()).zip(right.shown()) {
            self.compare(path, a, b);
        }
        if self.found.len() == before {
            self.compare(path, &left.state, &right.state);
        }
    }

    /// Rows are matched by their labels. Where a label repeats, they are matched in turn.
    fn tables(&mut self, path: &str, left: &Table<'_>, right: &Table<'_>) {
        let [a, b] = [left, right].map(|table| {
            let mut rows = indexmap::IndexMap::<(Value, usize), Value>::new();
            let mut turns = std::collections::HashMap::new();
            for (at, label) in table.labels.iter().enumerate() {
                let cell = |cells: &[Value]| cells.get(at).cloned().unwrap_or_default();
                let row = match &table.columns[..] {
                    [(None, cells)] => cell(cells),
                    named => Value::record(
                        named.iter().map(|(name, cells)| (name.clone().unwrap_or_default(), cell(cells))),
                    ),
                };
                rows.insert(
                    (label.clone(), *turns.entry(label).and_modify(|turn| *turn += 1).or_default()),
                    row,
                );
            }
            rows
        });
        for key in a.keys().chain(b.keys().filter(|key| !a.contains_key(*key))) {
            let repeats = [&a, &b].iter().any(|rows| rows.contains_key(&(key.0.clone(), 1)));
            let turn = if repeats { format!(", occurrence {}", key.1 + 1) } else { String::new() };
            self.add(format!("{path}[{:#}{turn}]", key.0), a.get(key), b.get(key));
        }
    }

    fn lists(&mut self, path: &str, left: &[Value], right: &[Value]) {
        let before = self.found.len();
        if let Some(key) = key_of(left, right) {
            let keyed = |items: &[Value]| -> indexmap::IndexMap<Value, Value> {
                items.iter().filter_map(|item| Some((item.get(&key)?.clone(), item.clone()))).collect()
            };
            let (a, b) = (keyed(left), keyed(right));
            for id in a.keys().chain(b.keys().filter(|id| !a.contains_key(*id))) {
                self.add(format!("{path}[{key} = {id:#}]"), a.get(id), b.get(id));
            }
            self.orders((path, &format!("`{key}`s")), [a, b].map(|own| own.into_keys().collect()));
        }
        if self.found.len() == before {
            let lined_up = aligned(left, right);
            let is_changed = |(_, a, b): &&(usize, Option<&Value>, Option<&Value>)| {
                a.zip(*b).is_none_or(|(a, b)| !self.are_alike(a, b))
            };
            let in_place =
                Vec::from_iter((0..left.len().max(right.len())).map(|at| (at, left.get(at), right.get(at))));
            let counts = [&in_place, &lined_up].map(|pairs| pairs.iter().filter(is_changed).count());
            // Items that rounding has told apart in a ninth digit may still be what differs.
            let pairs = if counts[0] <= counts[1] || counts[1] == 0 { in_place } else { lined_up };
            pairs.into_iter().for_each(|(at, a, b)| self.add(format!("{path}[{at}]"), a, b));
        }
    }
}

/// The first field that tells the records of each list apart, and of which the lists share most values.
fn key_of(left: &[Value], right: &[Value]) -> Option<String> {
    let Value::Record(first) = left.first().filter(|_| left.len().max(right.len()) > 1)? else { return None };
    let values = |items: &[Value], key: &str| {
        let all: HashSet<Value> = items
            .iter()
            .map(|item| item.get(key).filter(|value| !value.is_float() && value.weight() < 80).cloned())
            .collect::<Option<_>>()?;
        (all.len() == items.len()).then_some(all)
    };
    let is_key = |key: &&str| {
        values(left, key)
            .zip(values(right, key))
            .is_some_and(|(a, b)| 2 * a.intersection(&b).count() >= a.len().min(b.len()).max(1))
    };
    first.keys().filter_map(|key| key.0.as_text()).find(is_key).map(String::from)
}

/// The items that are not in both, lined up, each with its place.
fn aligned<'v>(left: &'v [Value], right: &'v [Value]) -> Vec<(usize, Option<&'v Value>, Option<&'v Value>)> {
    let paired = |a: std::ops::Range<usize>, b: std::ops::Range<usize>| {
        move |turn: usize| {
            let place = if turn < a.len() { a.start } else { b.start } + turn;
            (place, left[a.clone()].get(turn), right[b.clone()].get(turn))
        }
    };
    let spans = match left.len().max(right.len()) > MOST_ALIGNED {
        true => vec![(0..left.len(), 0..right.len())],
        false => {
            // Rounding must not keep items apart.
            let rounded =
                |leaf: &Value| leaf.as_f64().filter(|_| leaf.is_number()).map(|x| format!("{x:.8e}").into());
            let [a, b] = [left, right]
                .map(|items| Value::with_leaves(items, |_, leaf| rounded(leaf).filter(|_| leaf.is_float())));
            let edits = alignment::edits(&a, &b).into_iter().filter(|edit| edit.tag() != DiffTag::Equal);
            edits.map(|edit| (edit.old_range(), edit.new_range())).collect()
        }
    };
    spans.into_iter().flat_map(|(a, b)| (0..a.len().max(b.len())).map(paired(a, b))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::Formula;

    fn listed(left: &str, right: &str) -> Vec<String> {
        let [left, right] = [left, right].map(|text| Formula::new(text, &[]).unwrap().value(&[]).unwrap());
        let show = |change: Change| format!("{}: {}", change.path, change.texts(12).join(" | "));
        changes(&left, &right, Some(Tolerance::default())).into_iter().map(show).collect()
    }

    #[test]
    fn a_shifted_list_has_two_changes() {
        assert_eq!(
            listed("list(range(30))", "list(range(-1, 29))"),
            ["[0]: (absent) | -1", "[29]: 29 | (absent)"]
        );
    }

    #[test]
    fn no_change_hides_another() {
        assert_eq!(
            listed("'a' + '.' * 99 + 'b'", "'A' + '.' * 99 + 'B'")
                .iter()
                .map(|own| own.split(':').next().unwrap())
                .collect::<Vec<_>>(),
            ["character 1", "character 101"]
        );
        assert_eq!(
            listed("[{'id': 1, 'n': 1}, {'id': 2, 'n': 1}]", "[{'id': 2, 'n': 5}, {'id': 1, 'n': 1}]"),
            ["[id = 2].n: 1 | 5", "the order of the `id`s: [1, 2] | [2, 1]"]
        );
    }

    #[test]
    fn items_are_the_same_by_the_equality_of_the_verdict() {
        let [left, right] =
            [[Value::Int(1), Value::Int(2)], [Value::Float(1.0), Value::Float(3.0)]].map(Value::list);
        assert_eq!(unmatched(&left, &right).len(), 2);
    }

    #[test]
    fn each_change_has_its_path() {
        for (left, right, wanted) in [
            (
                "[0.1 * n for n in range(60)]",
                "[7 if n == 57 else n / 10 for n in range(60)]",
                "[57]: 5.7 | 7",
            ),
            (
                "[{'id': 1, 'n': 1}, {'id': 2, 'n': 2}]",
                "[{'id': 1, 'n': 1}, {'id': 2, 'n': 3}]",
                "[id = 2].n: 2 | 3",
            ),
            ("[1, 2, 3, 4]", "[1, 3, 4]", "[1]: 2 | (absent)"),
            ("[0.1 * n for n in range(30)]", "[9.5] + [n / 10 for n in range(30)]", "[0]: (absent) | 9.5"),
            ("('a' * 99 + 'x').encode()", "('a' * 99 + 'y').encode()", "[99]: …b\"ax\" | …b\"ay\""),
            ("{'a': {1, 2}}", "{'a': {1}}", ".a: 2 | (absent)"),
            (r"'a\nb\nc'", r"'a\nB\nc'", r#"line 2: "b\n" | "B\n""#),
            (
                "'a' * 99 + 'x' + 'b' * 99",
                "'a' * 99 + 'y' + 'b' * 99",
                r#"character 100: …"aaaaxbbbbbbb"… | …"aaaaybbbbbbb"…"#,
            ),
        ] {
            assert_eq!(listed(left, right), [wanted]);
        }
    }
}
