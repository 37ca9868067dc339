//! What the code under test returns beyond plain values: objects, and plain values of a particular type.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::recipe::{Recipe, Step};
use super::{Fallible, Fault, FunctionId, Value};

/// In a state, the key that marks a record as an object, and has its class.
pub const CLASS: &str = "__class__";

/// An object of the code under test: its recipe, and what its worker said of it.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub class: String,
    /// All that it holds, private or not, as plain values.
    pub state: Value,
    /// What `state` leaves out, if it is not all: "a generator in `Pile`".
    pub unread: Option<Arc<str>>,
    /// Its class defines `==`.
    pub has_equality: bool,
    /// The class of one of its parts does, so objects with one state may still differ.
    pub holds_equality: bool,
    /// Equal objects may differ in `state`, as when its parts have no order. Only the worker can then tell.
    pub is_loose: bool,
    /// The number, text or collection that it is by its type, as a subclass of `dict` is a record.
    pub content: Option<Value>,
    /// For reports: it as a record of its public fields, a list, a number or text.
    pub view: Option<Value>,
    /// How it prints itself.
    pub text: Option<String>,
    /// `view` has its public fields exactly, so reading one needs no call.
    pub has_fields: bool,
    /// A data frame or a series.
    pub is_table: bool,
    /// `None` if the call that made it cannot be repeated.
    pub recipe: Option<Arc<Recipe>>,
}

/// The cells of a frame or a series.
pub struct Table<'a> {
    /// Each with its name. A series has one, with none.
    pub columns: Vec<(Option<Value>, &'a [Value])>,
    /// Of its rows: the index, or else their places.
    pub labels: Vec<Value>,
}

impl Object {
    pub fn as_table(&self) -> Option<Table<'_>> {
        let columns: Vec<_> = match self.state.get("columns").filter(|_| self.is_table) {
            Some(Value::Record(named)) => named
                .iter()
                .map(|(name, cells)| Some((Some(name.0.clone()), cells.as_list()?)))
                .collect::<Option<_>>()?,
            _ => vec![(None, self.state.get("values").filter(|_| self.is_table)?.as_list()?)],
        };
        let places = || (0..columns.first().map_or(0, |(_, cells)| cells.len())).map(Value::from).collect();
        let labels = self.state.get("index").and_then(Value::as_list).map_or_else(places, Vec::from);
        Some(Table { columns, labels })
    }

    pub fn fields(&self) -> Option<&Value> {
        self.view.as_ref().filter(|_| self.has_fields)
    }

    /// What reports show of it.
    pub fn shown(&self) -> Option<&Value> {
        self.view.as_ref().or(self.content.as_ref())
    }

    /// The values that a relation can read of it with no call.
    pub fn parts(&self) -> impl Iterator<Item = &Value> {
        [&self.state].into_iter().chain(&self.content).chain(self.fields())
    }

    /// It with each of its [`Self::parts`] changed, in their order.
    pub(super) fn map_parts(&self, mut change: impl FnMut(&Value) -> Value) -> Self {
        let (state, content) = (change(&self.state), self.content.as_ref().map(&mut change));
        Self { state, content, view: self.fields().map(change).or(self.view.clone()), ..self.clone() }
    }

    /// An attribute as its state has it, for an object that cannot be built again.
    pub(super) fn stored(&self, name: &str) -> Option<Value> {
        self.state.get(name).map(|field| self.revived(field))
    }

    /// A part of its state, with an object for each record that stands for one.
    fn revived(&self, part: &Value) -> Value {
        match part.get(CLASS).and_then(Value::as_text) {
            Some(class) => Value::Object(Arc::new(Self {
                class: class.into(),
                state: part.clone(),
                unread: self.unread.clone(),
                ..Self::default()
            })),
            None => part.map_items(|item| self.revived(item)),
        }
    }

    /// The fault of an operation that it does not have.
    pub(super) fn lacks(&self, operation: &str) -> Fault {
        let class = &self.class;
        Fault::new(match self.recipe {
            Some(_) => format!(
                "`{class}` has no {operation}; for a plain value write `x.name`, `fields(x)`, `list(x)`, \
                 `float(x)` or `str(x)`"
            ),
            None => format!(
                "`{class}` has no {operation} here: its function is `stateful` or takes a `batch`, so it cannot \
                 be built again, and only its attributes can be read"
            ),
        })
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.class == other.class && self.state == other.state
    }
}

impl Display for Object {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match (self.text.as_ref().filter(|_| !self.is_table), &self.content) {
            (Some(text), _) => out.write_str(text),
            (None, Some(content)) if !self.is_table => write!(out, "{}({content})", self.class),
            _ if self.state == Value::None => write!(out, "<{}>", self.class),
            _ => write!(out, "{}({})", self.class, self.state.without(&[vec![CLASS.into()]])),
        }
    }
}

/// A value that is plain in a relation, and has a type of its own in the code: a tuple, an iterator, an enum's member.
#[derive(Clone, Debug)]
pub struct Typed {
    pub value: Value,
    /// The built-in that makes it from `value`, as `tuple`. Then the call that gave it need not be repeated.
    pub maker: Option<Arc<str>>,
    /// The enum whose member it is.
    pub class: Option<Arc<str>>,
    /// The function whose worker gave it.
    pub home: Option<FunctionId>,
    pub recipe: Option<Arc<Recipe>>,
}

impl Typed {
    pub(super) fn with_value(&self, value: Value) -> Value {
        Value::Typed(Arc::new(Self { value, ..self.clone() }))
    }

    /// What a worker is sent for it.
    fn to_recipe(&self) -> Value {
        self.recipe.clone().map_or_else(|| self.made_of(self.value.to_recipes()), Value::Recipe)
    }

    /// A recipe for one of its type with this content, if it has a `maker`.
    pub fn made_of(&self, content: Value) -> Value {
        match &self.maker {
            Some(maker) => Recipe { home: self.home, ..Recipe::new(Step::Builtin, maker, &[content]) }.into(),
            None => content,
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

    /// Whether it is an enum's member that acts as its name, which says nothing of its order.
    pub fn is_named_member(&self) -> bool {
        self.enum_of_named_member().is_some()
    }

    pub(super) fn enum_of_named_member(&self) -> Option<&str> {
        let Self::Typed(typed) = self else { return None };
        typed.class.as_deref().filter(|_| matches!(typed.value, Self::Text(_)))
    }

    /// The function whose worker gave this object or typed value.
    pub fn home(&self) -> Option<FunctionId> {
        match self {
            Self::Object(object) => object.recipe.as_ref()?.home,
            Self::Typed(typed) => typed.home,
            _ => None,
        }
    }

    /// The value with each object and typed value replaced by its recipe.
    pub fn to_recipes(&self) -> Value {
        match self {
            Self::Object(object) => object.recipe.clone().map(Self::Recipe).unwrap_or_default(),
            Self::Typed(typed) => typed.to_recipe(),
            _ if self.holds_made() => self.map_items(Self::to_recipes),
            _ => self.clone(),
        }
    }

    /// The value with each typed value as the plain one that it acts as.
    pub fn untyped(&self) -> Value {
        match self {
            Self::Typed(typed) => typed.value.untyped(),
            _ if self.holds_typed() => self.map_items(Self::untyped),
            _ => self.clone(),
        }
    }

    /// The value with each object replaced by its state.
    pub fn to_states(&self) -> Value {
        match self {
            Self::Object(object) => object.state.clone(),
            Self::Typed(typed) => typed.value.to_states(),
            _ if self.holds_made() => self.map_items(Self::to_states),
            _ => self.clone(),
        }
    }

    /// The plain value that it is, for an operation that is not an object's own.
    pub(super) fn to_content(&self, operation: &str) -> Fallible<Value> {
        match self {
            Self::Object(object) => object.content.clone().ok_or_else(|| object.lacks(operation)),
            Self::Typed(typed) => Ok(typed.value.clone()),
            _ => Ok(self.clone()),
        }
    }

    /// A result whose objects and typed values have been told where they come from. `recipe` is `None` if the call
    /// cannot be repeated.
    pub fn made_by(&self, home: FunctionId, recipe: Option<&Arc<Recipe>>) -> Value {
        match self {
            Self::Object(object) => Self::Object(Arc::new(Object {
                content: object.content.as_ref().map(|content| content.made_by(home, recipe)),
                recipe: recipe.cloned(),
                ..Object::clone(object)
            })),
            Self::Typed(typed) => Self::Typed(Arc::new(Typed {
                value: typed.value.made_by(home, recipe),
                maker: typed.maker.clone(),
                class: typed.class.clone(),
                home: Some(home),
                recipe: recipe.filter(|_| typed.maker.is_none()).cloned(),
            })),
            _ if self.holds_made() => self.with_parts_made_by(home, recipe),
            _ => self.clone(),
        }
    }

    fn with_parts_made_by(&self, home: FunctionId, whole: Option<&Arc<Recipe>>) -> Value {
        let step = |step: Step, whole: Option<&Arc<Recipe>>, key: Value| {
            whole.map(|whole| Arc::new(Recipe::new(step, "", &[Self::Recipe(whole.clone()), key])))
        };
        let part = |item: &Value, of: Step, whole: Option<&Arc<Recipe>>, key: Value| match item.holds_made() {
            true => item.made_by(home, step(of, whole, key).as_ref()),
            false => item.clone(),
        };
        match self {
            Self::Set(items) => Self::set(
                items.iter().enumerate().map(|(at, item)| part(&item.0, Step::Entry, whole, at.into())),
            ),
            Self::Record(fields) => Self::record(fields.iter().enumerate().map(|(at, (key, field))| {
                if matches!(key.0, Self::Text(_)) {
                    return (key.0.clone(), part(field, Step::Part, whole, key.0.clone()));
                }
                let entry = step(Step::Entry, whole, at.into());
                let [key, field] = [(&key.0, 0usize), (field, 1)]
                    .map(|(item, place)| part(item, Step::Part, entry.as_ref(), place.into()));
                (key, field)
            })),
            _ => {
                let mut places = 0usize..;
                self.map_items(|item| part(item, Step::Part, whole, places.next().unwrap_or(0).into()))
            }
        }
    }
}
