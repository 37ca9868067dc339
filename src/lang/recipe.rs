//! A recipe: the call that made an object, and the calls that changed it. A worker rebuilds the object from it.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::display::enclose;
use super::{FunctionId, Value};

#[derive(Clone, Debug)]
pub struct Recipe {
    pub step: Step,
    /// The function, method, attribute, operator or built-in.
    pub name: Arc<str>,
    /// The receiver first. They hold recipes, and no objects.
    pub args: Vec<Value>,
    /// The names of the last arguments: the keywords of a method, or the parameters of a drawn call.
    pub names: Option<Arc<[String]>>,
    /// The function whose worker can build it. Not known for a callback, nor for what has been read from a file.
    pub home: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// Of one of the spec's functions.
    Call,
    Method,
    /// A method of a value that is no object, such as a fraction.
    PlainMethod,
    /// The receiver, once the method has run.
    After,
    /// An argument of the recipe inside, once that has run. Its place comes second.
    Argument,
    /// A call of its `home` with a list of arguments: those at the places that come second, and then its effects.
    Observe,
    Attribute,
    Operator,
    /// A comparison of a series or a frame, with an answer for each item.
    Mask,
    Builtin,
    Slice,
    /// An item or a field of a plain result.
    Part,
    /// The item of a set, or the key and field of a record, at a place in the order that its worker gave.
    Entry,
    /// A plain value as the parameters of its `home` make it an object like the one that comes second. The third
    /// argument says that no other function is left to ask.
    Given,
    /// Whether two objects differ, where their states cannot tell. The third argument says that it is for `~=`.
    Compare,
    /// Whether two values are surely equal, and are something: neither `None` nor empty.
    Same,
    /// For each item of a list, the place of the first that equals it.
    Classes,
    /// One of [`CALLBACKS`].
    Callback,
    /// A function that a relation writes: the names of its parameters, and the tree of its body.
    Lambda,
    /// One of the spec's functions, as a value.
    Function,
    /// A regular expression of the code's language, from a pattern and its flags.
    Pattern,
    /// A value, once the function that comes second has run on it.
    Change,
    /// A call of a method that has no receiver yet, as an item of a sequence.
    Planned,
    /// What each of a sequence's calls gave; and the object after all of them.
    Trace,
    Apply,
    /// In the place of an argument that the call leaves out.
    Omitted,
    /// In a report, an object that a `let` has named.
    Named,
    /// As the only argument of a call: what is wanted is the value of the recipe inside, and not the function's.
    Evaluate,
}

impl Step {
    /// Whether a worker knows it by its function, and not by its name.
    pub fn is_of_function(self) -> bool {
        matches!(self, Self::Call | Self::Given | Self::Function | Self::Observe)
    }

    /// Whether it serves a comparison, and stands for nothing that a relation writes.
    pub fn is_internal(self) -> bool {
        matches!(self, Self::Given | Self::Compare | Self::Same | Self::Classes)
    }
}

/// The simple functions that every worker has, for code that needs one.
pub const CALLBACKS: [&str; 6] = ["identity", "negate", "double", "is_positive", "add", "compare"];

/// JavaScript's other way to say `None`, by the built-in that makes it in a worker.
pub const UNDEFINED: &str = "undefined";

impl Value {
    pub fn omitted() -> Self {
        Recipe::new(Step::Omitted, "", &[]).into()
    }

    #[inline]
    pub fn is_omitted(&self) -> bool {
        matches!(self, Self::Recipe(recipe) if recipe.step == Step::Omitted)
    }

    /// Whether it is a function that a worker will make.
    pub fn is_function(&self) -> bool {
        matches!(self, Self::Recipe(recipe) if matches!(recipe.step, Step::Callback | Step::Lambda | Step::Function))
    }

    /// It is `None` in a relation.
    pub fn undefined() -> Self {
        let (value, maker) = (Self::None, Some(UNDEFINED.into()));
        Self::Typed(Arc::new(super::Typed { value, maker, class: None, home: None, recipe: None }))
    }

    /// As a worker must be sent it.
    pub fn undefined_argument() -> Self {
        Recipe::new(Step::Builtin, UNDEFINED, &[Self::None]).into()
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Typed(typed) if typed.maker.as_deref() == Some(UNDEFINED))
    }
}

impl Recipe {
    /// Objects among `args` become their recipes. If one has none, the step has no `home`.
    pub fn new(step: Step, name: &str, args: &[Value]) -> Self {
        let is_lost = |part: &Value| part.as_object().is_some_and(|object| object.recipe.is_none());
        let can_be_built = !args.iter().any(|arg| arg.holds(&is_lost));
        let args: Vec<Value> = args.iter().map(Value::to_recipes).collect();
        let home = Value::recipes(&args).iter().find_map(|recipe| recipe.home);
        Self { step, name: name.into(), args, names: None, home: home.filter(|_| can_be_built) }
    }

    pub fn call(function: FunctionId, name: Arc<str>, args: Vec<Value>) -> Self {
        Self { step: Step::Call, name, args, names: None, home: Some(function) }
    }

    pub fn of_function(function: FunctionId, name: &str) -> Self {
        Self { step: Step::Function, ..Self::call(function, name.into(), Vec::new()) }
    }

    /// It has no `home`, so that it is never built alone.
    pub fn planned(method: &str, args: Vec<Value>) -> Value {
        Self { step: Step::Planned, name: method.into(), args, names: None, home: None }.into()
    }

    /// The arguments that stand for the evaluation of this recipe, in a call of its `home`.
    pub fn into_operation(self) -> Vec<Value> {
        let (name, home) = (self.name.clone(), self.home);
        vec![Self { step: Step::Evaluate, name, args: vec![self.into()], names: None, home }.into()]
    }

    /// The arguments that ask a worker for the argument at `place`, once `function` has run on `row`.
    pub fn argument_after(function: FunctionId, row: &[Value], place: usize) -> Vec<Value> {
        let call = Self::call(function, "".into(), row.to_vec());
        Self::new(Step::Argument, "after", &[call.into(), place.into()]).into_operation()
    }

    /// The arguments that ask a worker for those at `places` once `function` has run on `row`, and for its effects.
    pub fn observation(function: FunctionId, row: &[Value], places: &[usize]) -> Vec<Value> {
        let args =
            vec![Value::list(row.iter().cloned()), Value::list(places.iter().map(|&place| place.into()))];
        Self { step: Step::Observe, ..Self::call(function, "".into(), args) }.into_operation()
    }

    /// The recipe that these arguments of a call ask to evaluate, if they do.
    #[inline]
    pub fn operation(args: &[Value]) -> Option<&Self> {
        match args {
            [Value::Recipe(outer)] if outer.step == Step::Evaluate => outer.args.first()?.as_recipe(),
            _ => None,
        }
    }

    /// The positional arguments, and the keywords of a method.
    pub fn split_args(&self) -> (&[Value], impl Iterator<Item = (&String, &Value)>) {
        let names = self.names.as_deref().filter(|_| self.step != Step::Call).unwrap_or_default();
        let (positional, named) = self.args.split_at(self.args.len().saturating_sub(names.len()));
        (positional, names.iter().zip(named))
    }

    /// What a drawn call was given for this parameter.
    pub fn argument(&self, name: &str) -> Option<&Value> {
        self.args.get(self.names.as_ref()?.iter().position(|own| own == name)?)
    }

    /// For [`Step::Argument`]: the recipe that runs, and the place of the argument that is wanted.
    pub fn watched(&self) -> Option<(&Self, usize)> {
        let inner = self.args.first()?.as_recipe()?;
        let at = usize::try_from(self.args.get(1)?.as_i64()?).ok()?;
        (at < inner.split_args().0.len()).then_some((inner, at))
    }

    pub fn with_args(&self, args: Vec<Value>) -> Value {
        Self { step: self.step, name: self.name.clone(), args, names: self.names.clone(), home: self.home }
            .into()
    }

    /// The symbol of a unary operator.
    pub fn sign(&self) -> Option<&'static str> {
        match (self.step, &*self.name) {
            (Step::Builtin, "neg") => Some("-"),
            (Step::Builtin, "pos") => Some("+"),
            (Step::Builtin, "invert") => Some("~"),
            _ => None,
        }
    }

    fn write_call(&self, skipped: usize, out: &mut Formatter<'_>) -> fmt::Result {
        let (positional, named) = self.split_args();
        let all = positional
            .iter()
            .skip(skipped)
            .map(|arg| (None, arg))
            .chain(named.map(|(name, arg)| (Some(name), arg)));
        let mut all = Vec::from_iter(all);
        while all.pop_if(|(_, arg)| arg.is_omitted()).is_some() {}
        let all = all.into_iter();
        out.write_str(&self.name)?;
        enclose(out, "(", all, ")", |out, (name, arg)| {
            name.map_or(Ok(()), |name| write!(out, "{name}="))?;
            write!(out, "{arg:#}")
        })
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        (self.step, &self.name, &self.args) == (other.step, &other.name, &other.args)
            && (self.step == Step::Call || self.names == other.names)
    }
}

impl From<Recipe> for Value {
    fn from(recipe: Recipe) -> Self {
        Self::Recipe(Arc::new(recipe))
    }
}

/// As a relation would write it.
impl Display for Recipe {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let arg = |at: usize| self.args.get(at).unwrap_or(&Value::None);
        let operand = |at: usize| {
            let is_loose = |inner: &Recipe| {
                inner.step == Step::Operator && &*inner.name != "[]" || inner.sign().is_some()
            };
            fmt::from_fn(move |out| match arg(at) {
                Value::Recipe(inner) if is_loose(inner) => write!(out, "({inner})"),
                other => write!(out, "{other:#}"),
            })
        };
        match (self.step, &*self.name) {
            (Step::Builtin, _) if let Some(sign) = self.sign() => write!(out, "{sign}{}", operand(0)),
            (Step::Builtin, UNDEFINED) => out.write_str(UNDEFINED),
            (Step::Call | Step::Builtin | Step::Pattern | Step::Planned | Step::Trace | Step::Apply, _) => {
                self.write_call(0, out)
            }
            (Step::Lambda | Step::Function | Step::Named, text) => out.write_str(text),
            (Step::Omitted, _) => out.write_str("..."),
            (Step::Change, _) => write!(out, "after({}, {})", arg(1), arg(0)),
            (Step::Method | Step::PlainMethod, super::lambda::INVOKE) => {
                enclose(out, &format!("{}(", operand(0)), self.args.iter().skip(1), ")", |out, arg| {
                    write!(out, "{arg:#}")
                })
            }
            (Step::Method | Step::PlainMethod, _) => {
                write!(out, "{}.", operand(0)).and_then(|()| self.write_call(1, out))
            }
            (Step::After, _) => {
                write!(out, "after({}.", operand(0))?;
                self.write_call(1, out)?;
                out.write_str(")")
            }
            (Step::Argument, _) => {
                let watched = self.watched().map(|(inner, at)| &inner.args[at]);
                write!(out, "after({}, {})", arg(0), watched.unwrap_or(&Value::None))
            }
            (Step::Attribute, name) => write!(out, "{}.{name}", operand(0)),
            (Step::Operator, "[]") | (Step::Part, _) => write!(out, "{}[{:#}]", operand(0), arg(1)),
            (Step::Entry, _) => write!(out, "list({})[{}]", arg(0), arg(1)),
            (Step::Operator | Step::Mask | Step::Compare | Step::Same, symbol) => {
                write!(out, "{} {symbol} {}", operand(0), operand(1))
            }
            (Step::Slice, _) => {
                let [start, stop, step] = [1, 2, 3]
                    .map(|at| if *arg(at) == Value::None { String::new() } else { arg(at).to_string() });
                write!(out, "{}[{start}:{stop}{}{step}]", operand(0), if step.is_empty() { "" } else { ":" })
            }
            (Step::Callback, name) => write!(out, "callback(\"{name}\")"),
            (Step::Evaluate | Step::Given | Step::Classes | Step::Observe, _) => write!(out, "{}", arg(0)),
        }
    }
}
