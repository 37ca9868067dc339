//! The values that relations and targets exchange.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::array::Array;
use super::decimal::BigDecimal;
use super::fraction::Fraction;
use super::time::{Duration, Moment};
use super::{Fallible, Fault, Object, Recipe, Typed, compare};

pub type Record = IndexMap<Key, Value, foldhash::fast::RandomState>;
pub type Set = IndexSet<Key>;

/// `==` on this type is identity, bit for bit. The language's `==` is in [`compare`].
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// An integer that does not fit `Int`.
    Big(Arc<BigInt>),
    Decimal(Arc<BigDecimal>),
    Fraction(Arc<Fraction>),
    Date(jiff::civil::Date),
    Moment(Arc<Moment>),
    Duration(Arc<Duration>),
    Object(Arc<Object>),
    /// Only an evaluation sees these. A call's outcome shows its result without them.
    Typed(Arc<Typed>),
    /// What has not been built: a variable's value, or an argument on its way to a worker.
    Recipe(Arc<Recipe>),
    Text(Arc<str>),
    Bytes(Arc<[u8]>),
    List(Arc<[Value]>),
    Row(Arc<Row>),
    /// A record's keys or items: a list, but a set beside another view or a set.
    View(Arc<[Value]>),
    Array(Arc<Array>),
    Record(Arc<Record>),
    Set(Arc<Set>),
    /// An enum's member that is a number or a text too. It equals its name, and otherwise acts as its value.
    Member(Arc<(Arc<str>, Value)>),
    /// A number and a bound on its rounding error. Only the second look makes these.
    Bounded(Arc<Value>, f64),
}

/// A list whose items also have names, such as a named tuple.
#[derive(Debug, PartialEq)]
pub struct Row {
    pub names: Vec<String>,
    pub items: Vec<Value>,
}

impl Value {
    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(items.into_iter().collect())
    }

    pub fn record(fields: impl IntoIterator<Item = (Value, Value)>) -> Self {
        Self::Record(Arc::new(fields.into_iter().map(|(key, value)| (Key(key), value)).collect()))
    }

    pub fn set(items: impl IntoIterator<Item = Value>) -> Self {
        Self::Set(Arc::new(items.into_iter().map(Key).collect()))
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Bool(_) => "a bool",
            Self::Int(_) | Self::Big(_) => "an int",
            Self::Float(_) => "a float",
            Self::Decimal(_) => "a decimal",
            Self::Fraction(_) => "a fraction",
            Self::Date(_) => "a date",
            Self::Moment(_) => "a datetime",
            Self::Duration(_) => "a duration",
            Self::Object(_) | Self::Recipe(_) => "an object",
            Self::Array(_) => "an array",
            Self::Text(_) => "text",
            Self::Bytes(_) => "bytes",
            Self::List(_) | Self::Row(_) | Self::View(_) => "a list",
            Self::Record(_) => "a record",
            Self::Set(_) => "a set",
            Self::Bounded(..) | Self::Member(_) | Self::Typed(_) => self.bare().type_name(),
        }
    }

    pub fn truthy(&self) -> bool {
        match self {
            Self::Bool(flag) => *flag,
            Self::None => false,
            Self::Duration(duration) => duration.nanoseconds != 0,
            Self::Typed(typed) => typed.value.truthy(),
            _ => self.length().map_or_else(|| self.as_f64() != Some(0.0), |length| length > 0),
        }
    }

    /// The number without its rounding bound, the member without its name, or the plain value that an object is.
    #[inline]
    pub fn bare(&self) -> &Value {
        match self {
            Self::Bounded(number, _) => number,
            Self::Member(member) => &member.1,
            Self::Object(object) => object.content.as_ref().map_or(self, Self::bare),
            Self::Typed(typed) => typed.value.bare(),
            _ => self,
        }
    }

    /// What operations act on.
    #[inline]
    pub fn into_operand(self) -> Value {
        match self {
            Self::Member(member) => member.1.clone(),
            Self::Typed(typed) => typed.value.clone().into_operand(),
            _ => self,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(
            self.bare(),
            Self::Int(_) | Self::Float(_) | Self::Big(_) | Self::Decimal(_) | Self::Fraction(_)
        )
    }

    pub fn is_float(&self) -> bool {
        matches!(self.bare(), Self::Float(_))
    }

    /// As in Python, a bool counts as a number.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match self.bare() {
            Self::Float(x) => Some(*x),
            Self::Int(n) => Some(*n as f64),
            Self::Bool(flag) => Some(f64::from(*flag)),
            Self::Big(n) => n.to_f64(),
            // Through its text, which rounds correctly.
            Self::Decimal(number) => number.to_scientific_notation().parse().ok(),
            Self::Fraction(number) => Some(super::fraction::to_float(number)),
            _ => None,
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        match self.bare() {
            Self::Int(n) => Some(*n),
            Self::Bool(flag) => Some(i64::from(*flag)),
            _ => None,
        }
    }

    pub fn as_big(&self) -> Option<BigInt> {
        match self.bare() {
            Self::Big(n) => Some(BigInt::clone(n)),
            other => other.as_i64().map(BigInt::from),
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) | Self::View(items) => Some(items),
            Self::Row(row) => Some(&row.items),
            Self::Array(array) => Some(&array.items),
            Self::Object(object) => object.content.as_ref()?.as_list(),
            Self::Typed(typed) => typed.value.as_list(),
            _ => None,
        }
    }

    /// The members of a set or a view.
    pub fn as_set(&self) -> Option<Cow<'_, Set>> {
        match self {
            Self::Set(items) => Some(Cow::Borrowed(items)),
            Self::View(items) => Some(Cow::Owned(items.iter().cloned().map(Key).collect())),
            _ => None,
        }
    }

    /// `None`, or a text or a collection that is empty.
    #[inline]
    pub fn is_nothing(&self) -> bool {
        match self {
            Self::None => true,
            Self::Text(text) => text.is_empty(),
            Self::Typed(typed) => typed.value.is_nothing(),
            _ => self.length() == Some(0),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self.bare() { Some(text) } else { None }
    }

    pub fn number(&self) -> Fallible<f64> {
        self.as_f64().ok_or_else(|| Fault::expected("a number", self))
    }

    pub fn index(&self) -> Fallible<i64> {
        match self.bare() {
            Self::Big(_) => Err(Fault::limit("the integer is too large for a size or an index".into())),
            other => other.as_i64().ok_or_else(|| Fault::expected("an int", self)),
        }
    }

    pub fn text(&self) -> Fallible<&str> {
        self.as_text().ok_or_else(|| Fault::expected("text", self))
    }

    pub fn length(&self) -> Option<usize> {
        match self.bare() {
            Self::Text(text) => Some(text.chars().count()),
            Self::Bytes(bytes) => Some(bytes.len()),
            Self::Record(fields) => Some(fields.len()),
            Self::Set(items) => Some(items.len()),
            _ => self.as_list().map(<[Value]>::len),
        }
    }

    /// What a `for` over the value visits.
    pub fn items(&self) -> Fallible<Cow<'_, [Value]>> {
        Ok(match self.bare() {
            Self::Text(text) => text.chars().map(|c| Value::from(c.to_string())).collect(),
            Self::Bytes(bytes) => bytes.iter().map(|&byte| Value::Int(byte.into())).collect(),
            Self::Record(fields) => fields.keys().map(|key| key.0.clone()).collect(),
            Self::Set(items) => items.iter().map(|key| key.0.clone()).collect(),
            Self::Recipe(call) if call.step == super::Step::Planned => {
                [Self::Text(call.name.clone())].into_iter().chain(call.args.iter().cloned()).collect()
            }
            _ => Cow::Borrowed(self.as_list().ok_or_else(|| Fault::expected("a list", self))?),
        })
    }

    /// Its [`Self::items`] as a set.
    pub(super) fn members(&self) -> Fallible<Set> {
        Ok(self.items()?.iter().cloned().map(Key).collect())
    }

    /// Items at every depth, for the size limit.
    pub fn weight(&self) -> usize {
        1 + match self {
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Big(n) => n.bits() as usize / 64,
            Self::Recipe(recipe) => recipe.args.iter().map(Self::weight).sum(),
            Self::Typed(typed) => typed.value.weight() - 1,
            Self::Record(fields) => fields.values().map(Self::weight).sum(),
            Self::Set(items) => items.iter().map(|key| key.0.weight()).sum(),
            _ => self.as_list().map_or(0, |items| items.iter().map(Self::weight).sum()),
        }
    }

    /// Visits what has no parts, in order. Those of a recipe are its arguments, and those of an object what is known of it.
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Value)) {
        match (self, self.as_list()) {
            (Self::Object(object), _) => object.parts().for_each(|part| part.for_each_leaf(visit)),
            (Self::Recipe(recipe), _) if !self.is_function() => {
                recipe.args.iter().for_each(|arg| arg.for_each_leaf(visit))
            }
            (Self::Typed(typed), _) => typed.value.for_each_leaf(visit),
            (_, Some(items)) => items.iter().for_each(|item| item.for_each_leaf(visit)),
            (Self::Record(fields), _) => fields.values().for_each(|item| item.for_each_leaf(visit)),
            _ => visit(self),
        }
    }

    /// Rebuilds the value with each leaf replaced, in the order of [`Self::for_each_leaf`].
    pub fn map_leaves(&self, change: &mut impl FnMut(&Value) -> Value) -> Value {
        match self {
            Self::List(items) => Self::list(items.iter().map(|item| item.map_leaves(change))),
            Self::View(_) | Self::Row(_) | Self::Typed(_) => self.map_items(|item| item.map_leaves(change)),
            Self::Array(array) => self.like(array.items.iter().map(|item| item.map_leaves(change))),
            Self::Record(fields) => {
                Self::record(fields.iter().map(|(key, item)| (key.0.clone(), item.map_leaves(change))))
            }
            Self::Recipe(recipe) if !self.is_function() => {
                recipe.with_args(recipe.args.iter().map(|arg| arg.map_leaves(change)).collect())
            }
            Self::Object(object) => Self::Object(Arc::new(object.map_parts(|part| part.map_leaves(change)))),
            _ => change(self),
        }
    }

    /// The leaves of several values, in order.
    pub fn leaves(values: &[Value]) -> Vec<&Value> {
        let mut leaves = Vec::new();
        values.iter().for_each(|value| value.for_each_leaf(&mut |leaf| leaves.push(leaf)));
        leaves
    }

    pub fn own_leaves(&self) -> Vec<&Value> {
        Self::leaves(std::slice::from_ref(self))
    }

    /// The numbers among the leaves, each with its place in [`Self::leaves`].
    pub fn placed_numbers(values: &[Value]) -> Vec<(usize, &Value)> {
        Self::leaves(values).into_iter().enumerate().filter(|(_, leaf)| leaf.is_number()).collect()
    }

    /// `values` with leaves replaced; `change` gets each leaf's place in [`Self::leaves`].
    pub fn with_leaves(
        values: &[Value],
        mut change: impl FnMut(usize, &Value) -> Option<Value>,
    ) -> Vec<Value> {
        let mut place = 0;
        let mut replace = |leaf: &Value| {
            place += 1;
            change(place - 1, leaf).unwrap_or_else(|| leaf.clone())
        };
        values.iter().map(|value| value.map_leaves(&mut replace)).collect()
    }

    pub fn with_leaf(values: &[Value], place: usize, leaf: &Value) -> Vec<Value> {
        Self::with_leaves(values, |at, _| (at == place).then(|| leaf.clone()))
    }

    /// The value without the fields, at any depth, whose path ends with one of `endings`. A list adds nothing
    /// to a path.
    pub fn without(&self, endings: &[Vec<String>]) -> Value {
        fn below(value: &Value, endings: &[Vec<String>], path: &mut Vec<String>) -> Value {
            match value {
                Value::List(items) => Value::list(items.iter().map(|item| below(item, endings, path))),
                Value::Record(fields) => Value::record(fields.iter().filter_map(|(key, field)| {
                    path.push(key.0.to_python_str());
                    let is_kept = !endings.iter().any(|ending| path.ends_with(ending));
                    let kept = is_kept.then(|| (key.0.clone(), below(field, endings, path)));
                    path.pop();
                    kept
                })),
                other => other.clone(),
            }
        }
        if endings.is_empty() { self.clone() } else { below(self, endings, &mut Vec::new()) }
    }

    /// A record's field.
    pub fn get(&self, name: &str) -> Option<&Value> {
        if let Self::Record(fields) = self { fields.get(&Key(name.into())) } else { None }
    }

    /// The names of a record's fields.
    pub fn field_names(&self) -> Vec<String> {
        self.items().unwrap_or_default().iter().map(Self::to_python_str).collect()
    }

    /// The value with every rounding bound removed.
    pub fn without_bounds(&self) -> Value {
        self.map_leaves(&mut |leaf| if let Self::Bounded(number, _) = leaf { number } else { leaf }.clone())
    }

    pub fn has_nan(&self) -> bool {
        let mut found = false;
        self.for_each_leaf(&mut |leaf| found |= matches!(leaf.bare(), Self::Float(x) if x.is_nan()));
        found
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::None, Self::None) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Big(a), Self::Big(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::List(a), Self::List(b)) | (Self::View(a), Self::View(b)) => a[..] == b[..],
            (Self::Row(a), Self::Row(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Decimal(a), Self::Decimal(b)) => a == b,
            (Self::Fraction(a), Self::Fraction(b)) => a == b,
            (Self::Date(a), Self::Date(b)) => a == b,
            (Self::Member(a), Self::Member(b)) => a == b,
            (Self::Moment(a), Self::Moment(b)) => a == b,
            (Self::Duration(a), Self::Duration(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Typed(a), Self::Typed(b)) => a.value == b.value,
            (Self::Recipe(a), Self::Recipe(b)) => a == b,
            (Self::Record(a), Self::Record(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(x, y)| x.0.0 == y.0.0 && x.1 == y.1)
            }
            (Self::Set(a), Self::Set(b)) => {
                a == b || a.iter().map(|key| &key.0).eq(b.iter().map(|key| &key.0))
            }
            (Self::Bounded(a, x), Self::Bounded(b, y)) => a == b && x.to_bits() == y.to_bits(),
            _ => false,
        }
    }
}

impl Eq for Value {}

/// Numbers hash by size alone, so the hash also serves [`Key`], where `1 == 1.0`.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.bare() {
            Self::Recipe(recipe) => (&recipe.name, &recipe.args).hash(state),
            Self::Object(object) => object.state.hash(state),
            Self::Text(text) => text.hash(state),
            Self::Moment(moment) => moment.instant().hash(state),
            Self::Date(date) => Moment::naive((*date).into()).instant().hash(state),
            Self::Duration(duration) => duration.hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::Record(fields) => unordered_hash(fields.iter()).hash(state),
            Self::Set(items) => unordered_hash(items.iter()).hash(state),
            _ => match self.as_list() {
                // Without the bracket, `[[]]` would have the very bytes of 0.
                Some(items) => ('[', items).hash(state),
                None => self.as_f64().filter(|x| !x.is_nan()).map(|x| (x + 0.0).to_bits()).hash(state),
            },
        }
    }
}

fn unordered_hash(items: impl Iterator<Item = impl Hash>) -> u64 {
    items.map(|item| fnv::FnvBuildHasher::default().hash_one(item)).fold(0, u64::wrapping_add)
}

/// A record's key or a set's item: equal as the language's `==` has it, but an object equals only itself.
#[derive(Clone, Debug)]
pub struct Key(pub Value);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Value::Text(_), Value::Text(_)) => self.0 == other.0,
            (own, other) => {
                (own == other || compare::equal(own, other)) && compare::are_same_objects(own, other)
            }
        }
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl From<BigInt> for Value {
    fn from(n: BigInt) -> Self {
        n.to_i64().map_or_else(|| Self::Big(Arc::new(n)), Self::Int)
    }
}

impl From<usize> for Value {
    fn from(n: usize) -> Self {
        Self::Int(n as i64)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}
