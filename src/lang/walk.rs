//! Searching and rebuilding the collections in a value. Objects and recipes are not entered.

use std::convert::Infallible;
use std::sync::Arc;

use super::{Object, Recipe, Row, Value};

impl Value {
    /// Whether it, or an item, a key or a field at any depth, passes `test`. An array holds only numbers, so it is
    /// not searched.
    #[inline]
    pub fn holds(&self, test: &impl Fn(&Value) -> bool) -> bool {
        match self {
            Self::Float(_) | Self::Int(_) | Self::Text(_) => false,
            Self::List(items) | Self::View(items) => items.iter().any(|item| item.holds(test)),
            Self::Row(row) => row.items.iter().any(|item| item.holds(test)),
            Self::Record(fields) => fields.iter().any(|(key, field)| field.holds(test) || key.0.holds(test)),
            Self::Set(items) => items.iter().any(|item| item.0.holds(test)),
            Self::Typed(typed) => test(self) || typed.value.holds(test),
            _ => test(self),
        }
    }

    #[inline]
    pub fn holds_objects(&self) -> bool {
        self.holds(&|part| matches!(part, Self::Object(_)))
    }

    #[inline]
    pub fn holds_typed(&self) -> bool {
        self.holds(&|part| matches!(part, Self::Typed(_)))
    }

    /// Whether it holds what only a worker can make: an object or a typed value.
    #[inline]
    pub fn holds_made(&self) -> bool {
        self.holds(&|part| matches!(part, Self::Object(_) | Self::Typed(_)))
    }

    #[inline]
    pub fn holds_recipes(&self) -> bool {
        self.holds(&|part| matches!(part, Self::Recipe(_)))
    }

    /// Visits the items of a list or a set, the keys and fields of a record, or what a typed value acts as.
    fn for_each_item<'a>(&'a self, mut visit: impl FnMut(&'a Value)) {
        match self {
            Self::List(items) | Self::View(items) => items.iter().for_each(visit),
            Self::Row(row) => row.items.iter().for_each(visit),
            Self::Record(fields) => fields.iter().flat_map(|(key, field)| [&key.0, field]).for_each(visit),
            Self::Set(items) => items.iter().map(|item| &item.0).for_each(visit),
            Self::Typed(typed) => visit(&typed.value),
            _ => {}
        }
    }

    /// Visits the recipes in it, and those in their arguments, outer ones first.
    pub fn for_each_recipe<'a>(&'a self, visit: &mut impl FnMut(&'a Recipe)) {
        match self {
            Self::Recipe(recipe) => {
                visit(recipe);
                recipe.args.iter().for_each(|arg| arg.for_each_recipe(visit));
            }
            _ => self.for_each_item(|item| item.for_each_recipe(visit)),
        }
    }

    /// The recipes in these values, in the order of [`Self::for_each_recipe`].
    pub fn recipes<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<&'a Recipe> {
        let mut found = Vec::new();
        values.into_iter().for_each(|value| value.for_each_recipe(&mut |recipe| found.push(recipe)));
        found
    }

    /// What `pick` finds in it and in its items, in order. What it picks is not searched further.
    fn find_all<'a, T>(&'a self, pick: &impl Fn(&'a Value) -> Option<T>) -> Vec<T> {
        let mut found = Vec::from_iter(pick(self));
        if found.is_empty() {
            self.for_each_item(|item| found.extend(item.find_all(pick)));
        }
        found
    }

    /// The objects in it, in order.
    pub fn objects(&self) -> Vec<&Arc<Object>> {
        self.find_all(&|part| if let Self::Object(object) = part { Some(object) } else { None })
    }

    /// The enum of each of its members that act as their names, sorted.
    pub fn enums(&self) -> Vec<&str> {
        let mut found = self.find_all(&Self::enum_of_named_member);
        found.sort_unstable();
        found
    }

    /// A collection with each item, key and field changed, in order. Anything else stays as it is.
    pub fn try_map_items<E>(&self, mut change: impl FnMut(&Value) -> Result<Value, E>) -> Result<Value, E> {
        Ok(match self {
            Self::List(items) => Self::List(items.iter().map(change).collect::<Result<_, E>>()?),
            Self::View(items) => Self::View(items.iter().map(change).collect::<Result<_, E>>()?),
            Self::Row(row) => Self::Row(Arc::new(Row {
                names: row.names.clone(),
                items: row.items.iter().map(change).collect::<Result<_, E>>()?,
            })),
            Self::Record(fields) => {
                let pairs = fields.iter().map(|(key, field)| Ok((change(&key.0)?, change(field)?)));
                Self::record(pairs.collect::<Result<Vec<_>, E>>()?)
            }
            Self::Set(items) => {
                Self::set(items.iter().map(|item| change(&item.0)).collect::<Result<Vec<_>, E>>()?)
            }
            Self::Typed(typed) => typed.with_value(change(&typed.value)?),
            _ => self.clone(),
        })
    }

    pub fn map_items(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        let Ok(changed) = self.try_map_items(|item| Ok::<_, Infallible>(change(item)));
        changed
    }
}
