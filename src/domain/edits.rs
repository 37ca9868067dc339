//! `edit_of(a)`: values that are one to three small edits from another.
//!
//! An edit inserts, removes or replaces an item or a letter, changes or removes a field, or moves a number or a time a step.

use super::draw::Mood;
use super::simplify::{Candidates, replaced, simpler_letters, simpler_sequences};
use super::{Domain, Drawer};
use crate::lang::ast::BinaryOp;
use crate::lang::time::{DAY, Duration, SECOND};
use crate::lang::{Value, arith};

const MOST_EDITS: usize = 3;
/// A float may move by this share of its size, or of 1.
const WIDEST_STEP: f64 = 0.1;

fn within<T: PartialEq>(a: &[T], b: &[T], edits: usize) -> bool {
    let common = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    match (&a[common..], &b[common..]) {
        ([], rest) | (rest, []) => rest.len() <= edits,
        (a, b) => {
            edits > 0 && [(1, 1), (1, 0), (0, 1)].iter().any(|&(i, j)| within(&a[i..], &b[j..], edits - 1))
        }
    }
}

fn plus(value: &Value, step: Value) -> Option<Value> {
    arith::binary(BinaryOp::Add, value, &step).ok()
}

/// The least step of a value that has one.
fn unit(value: &Value) -> Option<Value> {
    Some(match value {
        Value::Int(_) | Value::Big(_) | Value::Date(_) | Value::Fraction(_) => Value::Int(1),
        Value::Decimal(own) => {
            crate::lang::decimal::parse(&format!("1e-{}", own.fractional_digit_count().max(0)))?.into()
        }
        Value::Moment(_) | Value::Duration(_) => Duration::new(SECOND).into(),
        _ => return None,
    })
}

pub fn is_edit_of(original: &Value, value: &Value) -> bool {
    let letters = |text: &str| Vec::from_iter(text.chars());
    let differing = |a: &[Value], b: &[Value]| a.iter().zip(b).filter(|(x, y)| x != y).count();
    original != value
        && match (original, value) {
            (Value::Text(a), Value::Text(b)) => within(&letters(a), &letters(b), MOST_EDITS),
            (Value::Bytes(a), Value::Bytes(b)) => within(a, b, MOST_EDITS),
            (Value::List(a), Value::List(b)) => within(a, b, MOST_EDITS),
            (Value::Array(a), Value::Array(b)) => {
                original.shape() == value.shape()
                    && a.dtype == b.dtype
                    && differing(&a.items, &b.items) <= MOST_EDITS
            }
            (Value::Record(a), Value::Record(b)) => {
                b.keys().all(|key| a.contains_key(key))
                    && a.iter().filter(|(key, field)| b.get(*key) != Some(field)).count() <= MOST_EDITS
            }
            (Value::Recipe(a), Value::Recipe(b)) => {
                (a.step, &a.name, a.args.len()) == (b.step, &b.name, b.args.len())
                    && differing(&a.args, &b.args) <= MOST_EDITS
            }
            (Value::Bool(_), Value::Bool(_)) => true,
            (Value::Float(a), Value::Float(b)) => {
                (a - b).abs() <= MOST_EDITS as f64 * WIDEST_STEP * a.abs().max(1.0)
            }
            (Value::Moment(_), Value::Moment(_)) | (Value::Duration(_), Value::Duration(_)) => {
                let gap =
                    arith::binary(BinaryOp::Sub, original, value).ok().and_then(|gap| gap.as_microseconds());
                gap.is_some_and(|gap| gap.abs() <= MOST_EDITS as i128 * DAY)
            }
            _ => steps_from(original).contains(value),
        }
}

/// The values that are one to three least steps away, the nearest first.
fn steps_from(original: &Value) -> Vec<Value> {
    let step = |count: i64| arith::binary(BinaryOp::Mul, &unit(original)?, &Value::Int(count)).ok();
    [1, -1, 2, -2, 3, -3].into_iter().filter_map(|count| plus(original, step(count)?)).collect()
}

/// Values that may be edits of `original`, and simpler than `value`.
pub fn simpler<'a>(original: &Value, value: &Value) -> Candidates<'a> {
    match (original, value) {
        (_, Value::Text(text)) => {
            let letters = |_, &letter: &char| -> Candidates<'a, char> {
                Box::new(simpler_letters(letter, None).into_iter())
            };
            Box::new(
                simpler_sequences(text.chars().collect(), 0, letters)
                    .map(|text| String::from_iter(text).into()),
            )
        }
        (Value::List(before), Value::List(items)) => {
            let before = before.clone();
            let restored = move |at: usize, _: &Value| -> Candidates<'a> {
                Box::new(before.get(at).cloned().into_iter())
            };
            Box::new(simpler_sequences(items.to_vec(), 0, restored).map(Value::list))
        }
        _ => Box::new(steps_from(original).into_iter()),
    }
}

/// `None` if it has no edit, as `None` itself has not.
pub fn simplest(original: &Value) -> Option<Value> {
    let hints = super::Hints::default();
    Drawer::new(&hints).edit(original, true).filter(|value| is_edit_of(original, value))
}

impl Drawer<'_> {
    pub fn edit_of(&mut self, original: &Value) -> Option<Value> {
        // Edits may undo each other.
        (0..8).find_map(|_| {
            let count = [1, 1, 1, 2, 2, 3][self.dice.below(6)];
            let edited = (0..count).try_fold(original.clone(), |value, _| self.edit(&value, false))?;
            is_edit_of(original, &edited).then_some(edited)
        })
    }

    /// Now and then, a member that is a few edits from one of these values.
    #[inline]
    pub fn near_one_of<'v>(
        &mut self,
        domain: &Domain,
        mut values: impl ExactSizeIterator<Item = &'v Value>,
    ) -> Option<Value> {
        if values.len() == 0 || self.mood == Mood::Uniform || !self.dice.percent(30) {
            return None;
        }
        let original = values.nth(self.dice.below(values.len()))?;
        (0..4)
            .find_map(|_| self.edit_of(original).and_then(|mut near| domain.admit(&mut near).then_some(near)))
    }

    /// One edit. A `plain` one removes the last item where there is one.
    fn edit(&mut self, value: &Value, is_plain: bool) -> Option<Value> {
        Some(match value {
            Value::Text(text) => {
                let letters: Vec<char> = text.chars().collect();
                let own = self.dice.pick(&letters).copied().filter(|_| self.dice.percent(70));
                let new = own.unwrap_or_else(|| {
                    if is_plain { 'a' } else { char::from(b"abzAZ019 .-_"[self.dice.below(12)]) }
                });
                String::from_iter(self.spliced(&letters, new, is_plain)).into()
            }
            Value::Bytes(bytes) => {
                let new = self.dice.word() as u8;
                Value::Bytes(self.spliced(bytes, new, is_plain).into())
            }
            Value::List(items) => {
                let at = self.dice.below(items.len());
                let item = items.get(at)?.clone();
                match self.edit(&item, is_plain).filter(|_| !is_plain && self.dice.percent(40)) {
                    Some(edited) => Value::list(replaced(items, at, edited)),
                    None => Value::list(self.spliced(items, item, is_plain)),
                }
            }
            Value::Array(_) => {
                let leaves = value.own_leaves();
                let at = self.dice.below(leaves.len());
                let edited = self.edit(leaves.get(at)?, is_plain)?;
                Value::with_leaf(std::slice::from_ref(value), at, &edited).remove(0)
            }
            Value::Record(fields) => {
                let (mut fields, at) = ((**fields).clone(), self.dice.below(fields.len()));
                match self.edit(fields.get_index(at)?.1, is_plain).filter(|_| self.dice.percent(90)) {
                    Some(edited) => fields[at] = edited,
                    None => drop(fields.shift_remove_index(at)),
                }
                Value::Record(fields.into())
            }
            Value::Recipe(recipe) => {
                let at = self.dice.below(recipe.args.len());
                recipe.with_args(replaced(&recipe.args, at, self.edit(recipe.args.get(at)?, is_plain)?))
            }
            Value::Bool(flag) => Value::Bool(!flag),
            Value::Float(x) if is_plain => Value::Float(x + WIDEST_STEP * x.abs().max(1.0)),
            Value::Float(x) => {
                Value::Float(x + self.dice.sign() * self.dice.magnitude(1e-9, 0.09) * x.abs().max(1.0))
            }
            Value::Moment(_) | Value::Duration(_) => {
                let size = [SECOND, 60 * SECOND, 3600 * SECOND, DAY][self.dice.below(4)];
                plus(value, Duration::new(size * self.dice.sign() as i128).into())?
            }
            _ => steps_from(value).get(self.dice.below(2))?.clone(),
        })
    }

    /// With an item removed, or with `new` inserted or in an item's place.
    fn spliced<T: Clone>(&mut self, items: &[T], new: T, is_plain: bool) -> Vec<T> {
        let mut items = items.to_vec();
        match (self.dice.below(3), self.dice.below(items.len())) {
            _ if items.is_empty() => items.push(new),
            _ if is_plain => drop(items.pop()),
            (0, at) => drop(items.remove(at)),
            (1, at) => items[at] = new,
            _ => items.insert(self.dice.below(items.len() + 1), new),
        }
        items
    }
}
