//! Calls and recipes as code in the language under test, which runs without mumt.

use std::path::Path;

use indexmap::IndexSet;

use crate::lang::{FunctionId, Recipe, Step, Value};
use crate::spec::{Location, Spec};

/// The line that it needs first, and its text.
type Literal = (Option<&'static str>, String);

/// How a language writes what a snippet needs.
pub struct Dialect {
    /// The line that imports a function in the spec's folder, and its name after that.
    pub import: fn(&Location, &Path) -> (Option<String>, String),
    /// A value that has no parts. `None` if the language has no way to write it.
    pub scalar: fn(&Value) -> Option<Literal>,
    pub list: fn(&[String]) -> String,
    pub record: fn(&[(String, String)]) -> String,
    /// The keywords of a call, as further arguments.
    pub keywords: fn(&[(String, String)]) -> String,
    /// An operator or a built-in, of these operands.
    pub operation: fn(&Recipe, &[String]) -> Option<String>,
    pub print: fn(&str) -> String,
    /// The lines that run a statement, and print the error that it raises.
    pub attempt: fn(&str) -> Vec<String>,
    /// What stands before a constructor, before a new variable, and after a statement.
    pub new: &'static str,
    pub declare: &'static str,
    pub end: &'static str,
}

/// What only loading a function tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default)]
pub struct Calling {
    #[serde(rename = "is_class")]
    pub is_constructor: bool,
    /// The compiler wrote its code, so it has no source of its own.
    pub is_derived: bool,
    pub is_property: bool,
    pub is_async: bool,
    /// How many of the last parameters are passed by name.
    pub keywords: usize,
    /// Its hints turn plain arguments into other types.
    pub converts: bool,
}

pub struct Snippet<'a> {
    dialect: &'a Dialect,
    spec: &'a Spec,
    calling: &'a dyn Fn(FunctionId) -> Calling,
    imports: IndexSet<String>,
    statements: Vec<String>,
    variables: usize,
}

impl<'a> Snippet<'a> {
    pub fn new(dialect: &'a Dialect, spec: &'a Spec, calling: &'a dyn Fn(FunctionId) -> Calling) -> Self {
        Self { dialect, spec, calling, imports: IndexSet::new(), statements: Vec::new(), variables: 0 }
    }

    /// Adds a statement that prints the recipe's value. If the language cannot write a step, it prints its objects.
    pub fn print(&mut self, recipe: &Recipe, result: Option<&Value>) {
        let before = (self.statements.len(), self.variables);
        if recipe.step == Step::Trace && self.script(recipe, result).is_some() {
            return;
        }
        if let Some(text) = self.recipe(recipe) {
            let is_bracketed =
                recipe.step == Step::Operator && &*recipe.name != "[]" || recipe.sign().is_some();
            let bare =
                text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(|_| is_bracketed);
            let statement = (self.dialect.print)(bare.unwrap_or(&text)) + self.dialect.end;
            if !self.statements.contains(&statement) {
                self.statements.push(statement);
            }
            return;
        }
        self.statements.truncate(before.0);
        self.variables = before.1;
        recipe.args.iter().filter_map(Value::as_recipe).for_each(|inner| self.print(inner, None));
    }

    pub fn lines(self) -> Vec<String> {
        let imports = self.imports.into_iter().filter(|_| !self.statements.is_empty());
        imports.chain(self.statements.iter().cloned()).collect()
    }

    fn value(&mut self, value: &Value) -> Option<String> {
        if let Some(recipe) = value.as_recipe().filter(|recipe| {
            !matches!(recipe.step, Step::Callback | Step::Lambda | Step::Pattern | Step::Omitted)
        }) {
            return self.recipe(recipe);
        }
        if let Value::Record(fields) = value {
            let pairs = fields.iter().map(|(key, field)| Some((self.value(&key.0)?, self.value(field)?)));
            return pairs.collect::<Option<Vec<_>>>().map(|pairs| (self.dialect.record)(&pairs));
        }
        if let Some((import, text)) = (self.dialect.scalar)(value) {
            self.imports.extend(import.map(String::from));
            return Some(text);
        }
        self.values(value.as_list()?).map(|items| (self.dialect.list)(&items))
    }

    fn values(&mut self, values: &[Value]) -> Option<Vec<String>> {
        values.iter().map(|value| self.value(value)).collect()
    }

    fn arguments<'v>(
        &mut self,
        positional: &[String],
        named: impl Iterator<Item = (String, &'v Value)>,
    ) -> Option<String> {
        let named: Vec<_> =
            named.map(|(name, value)| Some((name, self.value(value)?))).collect::<Option<_>>()?;
        let keywords = (!named.is_empty()).then(|| (self.dialect.keywords)(&named));
        Some(positional.iter().cloned().chain(keywords).collect::<Vec<_>>().join(", "))
    }

    /// A statement for each call of a sequence, which for a trace prints the result. Gives the object's name.
    fn script(&mut self, sequence: &Recipe, results: Option<&Value>) -> Option<String> {
        let subject = self.value(&sequence.args[0])?;
        let name = self.declare("subject", &subject);
        let mut results = results.and_then(Value::as_list).unwrap_or_default().iter();
        for call in sequence.args[1].as_list()?.iter().filter_map(Value::as_recipe) {
            let text = format!("{name}.{}({})", call.name, self.values(&call.args)?.join(", "));
            let statement = if sequence.step == Step::Trace { (self.dialect.print)(&text) } else { text };
            let statement = statement + self.dialect.end;
            match results.next().is_some_and(|result| result.get("error").is_some()) {
                true => self.statements.extend((self.dialect.attempt)(&statement)),
                false => self.statements.push(statement),
            }
        }
        Some(name)
    }

    fn declare(&mut self, stem: &str, value: &str) -> String {
        self.variables += 1;
        let (name, Dialect { declare, end, .. }) = (format!("{stem}{}", self.variables), self.dialect);
        self.statements.push(format!("{declare}{name} = {value}{end}"));
        name
    }

    fn recipe(&mut self, recipe: &Recipe) -> Option<String> {
        let (inner, watched) = match recipe.step {
            Step::Apply => return self.script(recipe, None),
            Step::Trace | Step::Planned => return None,
            Step::Function => {
                let (import, name) =
                    (self.dialect.import)(&self.spec.functions[recipe.home?].location, self.spec.folder());
                self.imports.extend(import);
                return Some(name);
            }
            Step::Change => {
                let (root, change) = (self.value(&recipe.args[0])?, self.value(&recipe.args[1])?);
                let name = self.declare("changed", &root);
                self.statements.push(format!("({change})({name}){}", self.dialect.end));
                return Some(name);
            }
            Step::After => (&Recipe { step: Step::Method, ..recipe.clone() }, 0),
            Step::Argument => recipe.watched()?,
            _ => return self.values(recipe.split_args().0).and_then(|args| self.step(recipe, args)),
        };
        let mut args = self.values(inner.split_args().0)?;
        let name = self.declare("changed", &args[watched]);
        args[watched].clone_from(&name);
        let change = self.step(inner, args)?;
        self.statements.push(change + self.dialect.end);
        Some(name)
    }

    /// The recipe's last step, on positional arguments that have been written.
    fn step(&mut self, recipe: &Recipe, args: Vec<String>) -> Option<String> {
        let (positional, named) = recipe.split_args();
        let named = named.map(|(name, value)| (name.clone(), value));
        match recipe.step {
            Step::Call => self.call(recipe.home?, positional, args),
            Step::Given | Step::Compare | Step::Same | Step::Classes | Step::Entry | Step::Observe => None,
            Step::Method | Step::PlainMethod if &*recipe.name == crate::lang::lambda::INVOKE => {
                Some(format!("{}({})", args[0], self.arguments(&args[1..], named)?))
            }
            Step::Method | Step::PlainMethod => {
                Some(format!("{}.{}({})", args[0], recipe.name, self.arguments(&args[1..], named)?))
            }
            _ => (self.dialect.operation)(recipe, &args),
        }
    }

    fn call(&mut self, function: FunctionId, given: &[Value], mut args: Vec<String>) -> Option<String> {
        let (declared, calling) = (&self.spec.functions[function], (self.calling)(function));
        // A test is code already.
        if self.spec.tested_files.is_some() {
            return None;
        }
        // A frame is not the list that stands for it.
        if declared.uses_domain("frame") {
            return None;
        }
        let fixed = if let Value::Record(fields) = &declared.fixed { Some(fields) } else { None };
        let fixed = fixed
            .into_iter()
            .flat_map(|fields| fields.iter())
            .map(|(key, value)| (key.0.to_python_str(), value));
        let named = split_keywords(declared, &mut args, |at| given[at].is_omitted(), calling.keywords);
        args.extend((!named.is_empty()).then(|| (self.dialect.keywords)(&named)));
        let has_receiver = declared.params().first().is_some_and(|param| param.name == "self")
            && given[0].as_recipe().is_some();
        let method = declared.location.symbol.rsplit('.').next().filter(|_| has_receiver);
        if let Some(method) = method {
            if calling.is_property {
                return Some(format!("{}.{method}", args[0]));
            }
            return Some(format!("{}.{method}({})", args[0], self.arguments(&args[1..], fixed)?));
        }
        let (import, name) = (self.dialect.import)(&declared.location, self.spec.folder());
        self.imports.extend(import);
        let new = if calling.is_constructor { self.dialect.new } else { "" };
        Some(format!("{new}{name}({})", self.arguments(&args, fixed)?))
    }
}

/// `a: 1, b: 2`, with this between a key and its value.
pub fn joined(pairs: &[(String, String)], between: &str) -> String {
    pairs.iter().map(|(key, value)| format!("{key}{between}{value}")).collect::<Vec<_>>().join(", ")
}

/// Takes from `args` those that go by name: the last `count`, and in a language with keywords all after one that is
/// left out. Those that are left out go too, where no later one needs their place.
pub fn split_keywords(
    function: &crate::spec::Function,
    args: &mut Vec<String>,
    is_omitted: impl Fn(usize) -> bool,
    count: usize,
) -> Vec<(String, String)> {
    let has_keywords = super::of(function.location.runtime).is_some_and(|language| language.has_keywords);
    let given = (0..args.len()).rfind(|&at| !is_omitted(at)).map_or(0, |last| last + 1);
    let gap = (0..args.len()).find(|&at| has_keywords && is_omitted(at)).unwrap_or(given);
    let kept = args.len().saturating_sub(count).min(gap);
    let later = function.params().iter().enumerate().skip(kept).zip(args.split_off(kept));
    later
        .filter(|((at, _), _)| !is_omitted(*at))
        .map(|((_, param), code)| (param.name.clone(), code))
        .collect()
}
