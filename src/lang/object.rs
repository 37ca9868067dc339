//! An object of the code under test: its recipe, and what its worker said of it.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::recipe::{Recipe, Step};
use super::{Fallible, Fault, Row, Value};

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub class: String,
    /// It as a record, a list, a number or text. This serves `~=`, and any operation that the object lacks.
    pub view: Option<Value>,
    /// All that `==` compares, unless its class has an `==` of its own.
    pub state: Option<Value>,
    /// How it prints itself.
    pub text: Option<String>,
    /// `view` is a record of its attributes, and none of them holds an object.
    pub has_fields: bool,
    /// A data frame or a series, whose `state` has its index.
    pub is_table: bool,
    /// `None` only until its worker's reply has been matched with the request.
    pub recipe: Option<Arc<Recipe>>,
}

impl Object {
    /// What tells it from others with no call to its own `==`.
    pub fn fingerprint(&self) -> Value {
        let printed = || self.text.clone().map(Value::from).or(self.recipe.clone().map(Value::Recipe));
        self.state.clone().or(self.view.clone()).or_else(printed).unwrap_or_default()
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Value> {
        self.view.iter().chain(&self.state)
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.class == other.class && self.view == other.view && self.fingerprint() == other.fingerprint()
    }
}

impl Display for Object {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match (self.text.as_ref().filter(|_| !self.is_table), self.state.as_ref().or(self.view.as_ref())) {
            (Some(text), _) => out.write_str(text),
            (None, Some(content)) => {
                write!(out, "{}({})", self.class, content.without(&[vec!["__class__".into()]]))
            }
            (None, None) => write!(out, "<{}>", self.class),
        }
    }
}

impl Value {
    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn as_recipe(&self) -> Option<&Recipe> {
        if let Self::Recipe(recipe) = self { Some(recipe) } else { None }
    }

    /// Whether it, or an item or a field at any depth, passes `test`. An array holds only numbers, so it is not searched.
    #[inline]
    pub fn holds(&self, test: &impl Fn(&Value) -> bool) -> bool {
        match self {
            Self::Float(_) | Self::Int(_) | Self::Text(_) => false,
            Self::List(items) | Self::View(items) => items.iter().any(|item| item.holds(test)),
            Self::Row(row) => row.items.iter().any(|item| item.holds(test)),
            Self::Record(fields) => fields.values().any(|field| field.holds(test)),
            _ => test(self),
        }
    }

    #[inline]
    pub fn holds_objects(&self) -> bool {
        self.holds(&|part| matches!(part, Self::Object(_)))
    }

    #[inline]
    pub fn holds_recipes(&self) -> bool {
        self.holds(&|part| matches!(part, Self::Recipe(_)))
    }

    /// Visits the recipes in it, and those in their arguments, outer ones first.
    pub fn for_each_recipe(&self, visit: &mut impl FnMut(&Recipe)) {
        match self {
            Self::Recipe(recipe) => {
                visit(recipe);
                recipe.args.iter().for_each(|arg| arg.for_each_recipe(visit));
            }
            Self::List(items) | Self::View(items) => {
                items.iter().for_each(|item| item.for_each_recipe(visit))
            }
            Self::Row(row) => row.items.iter().for_each(|item| item.for_each_recipe(visit)),
            Self::Record(fields) => fields.values().for_each(|field| field.for_each_recipe(visit)),
            _ => {}
        }
    }

    /// A list or a record with each item changed. `change` gets the item's place or key too. `None` for anything else.
    pub fn try_map_items<E>(
        &self,
        mut change: impl FnMut(Value, &Value) -> Result<Value, E>,
    ) -> Option<Result<Value, E>> {
        let mut all = |items: &[Value]| {
            items.iter().enumerate().map(|(at, item)| change(at.into(), item)).collect::<Result<Vec<_>, E>>()
        };
        Some(match self {
            Self::List(items) | Self::View(items) => all(items).map(Self::list),
            Self::Row(row) => {
                all(&row.items).map(|items| Self::Row(Arc::new(Row { names: row.names.clone(), items })))
            }
            Self::Record(fields) => {
                let changed =
                    fields.iter().map(|(key, field)| Ok((key.0.clone(), change(key.0.clone(), field)?)));
                changed.collect::<Result<Vec<_>, E>>().map(Self::record)
            }
            _ => return None,
        })
    }

    /// The value with each object, at any depth, replaced.
    pub fn map_objects(&self, change: &impl Fn(&Object) -> Fallible<Value>) -> Fallible<Value> {
        match self {
            Self::Object(object) => change(object),
            _ if !self.holds_objects() => Ok(self.clone()),
            _ => self.try_map_items(|_, item| item.map_objects(change)).unwrap_or_else(|| Ok(self.clone())),
        }
    }

    /// The value with each object replaced by its recipe.
    pub fn to_recipes(&self) -> Value {
        let recipe = |object: &Object| Ok(object.recipe.clone().map(Self::Recipe).unwrap_or_default());
        self.map_objects(&recipe).unwrap_or_default()
    }

    /// An object's view. Any other value is its own.
    pub fn to_view(&self) -> Fallible<Value> {
        let Self::Object(object) = self else { return Ok(self.clone()) };
        object.view.clone().ok_or_else(|| Fault::new(format!("`{}` has no such operation", object.class)))
    }

    /// The value with each object that has a view replaced by that.
    pub fn to_views(&self) -> Value {
        match self {
            Self::Object(object) => object.view.as_ref().map_or_else(|| self.clone(), Self::to_views),
            _ => self
                .try_map_items(|_, item| Ok::<_, ()>(item.to_views()))
                .and_then(Result::ok)
                .unwrap_or_else(|| self.clone()),
        }
    }

    /// A result whose objects have been told that `recipe` made it.
    pub fn made_by(&self, recipe: &Arc<Recipe>) -> Value {
        match self {
            Self::Object(object) => {
                Self::Object(Arc::new(Object { recipe: Some(recipe.clone()), ..Object::clone(object) }))
            }
            _ if !self.holds_objects() => self.clone(),
            _ => {
                let part = |key: Value, item: &Value| {
                    Ok::<_, ()>(item.made_by(&Arc::new(Recipe::new(
                        Step::Part,
                        "",
                        &[Self::Recipe(recipe.clone()), key],
                    ))))
                };
                self.try_map_items(part).and_then(Result::ok).unwrap_or_default()
            }
        }
    }
}
