//! Follows example code without running it, and notes its calls of the listed functions.

use std::collections::HashMap;

use crate::lang::Value;
use crate::languages::reading::{Arguments, Code, Reading, regex};
use crate::languages::{Meaning, Role, Signature, Signatures};

/// Of a loop's items, this many are followed.
const MOST_TURNS: usize = 24;
const MOST_STEPS: usize = 50_000;
const HEAVIEST: usize = 4000;

/// What is known of an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Known {
    Value(Value),
    /// An object of this class, and a list of them.
    Object(String),
    Objects(String),
    /// A function with these parameters.
    Function(Vec<String>),
    /// `a.b.c` in the package, in another, and where the text never says which.
    Own(Vec<String>),
    Foreign(Vec<String>),
    Unbound(Vec<String>),
    /// Only running the example would tell.
    Unread,
}

#[derive(Clone)]
pub struct Call {
    /// Its place in the listing.
    pub function: usize,
    /// Each with its name, if it was given one.
    pub args: Vec<(Option<String>, Known)>,
}

/// Reads one text, whose snippets share their names.
pub struct Reader<'a> {
    listing: &'a Signatures,
    reading: &'a Reading,
    /// The function whose documentation it is.
    subject: Option<usize>,
    bound: HashMap<String, Known>,
    calls: Vec<Call>,
    steps: usize,
}

impl<'a> Reader<'a> {
    pub fn new(listing: &'a Signatures, reading: &'a Reading, subject: Option<usize>) -> Self {
        Self { listing, reading, subject, bound: HashMap::new(), calls: Vec::new(), steps: 0 }
    }

    pub fn calls_in(&mut self, snippet: &str) -> Vec<Call> {
        self.follow(&(self.reading.example)(snippet));
        std::mem::take(&mut self.calls)
    }

    fn follow(&mut self, code: &Code) -> Known {
        self.steps += 1;
        match code {
            _ if self.steps > MOST_STEPS => Known::Unread,
            Code::Failing(_) => Known::Unread,
            Code::Name(name) => {
                self.bound.get(name).cloned().unwrap_or_else(|| match self.listing.names.get(name) {
                    Some(Meaning::Foreign) => Known::Foreign(vec![name.clone()]),
                    Some(_) => Known::Own(vec![name.clone()]),
                    None => Known::Unbound(vec![name.clone()]),
                })
            }
            Code::Member(owner, name) => member(self.follow(owner), name),
            Code::Import(module) => self.import(module),
            Code::Call(callee, args) => self.call(callee, args),
            Code::Function(params, body) => {
                let outer = self.bound.clone();
                self.bound.extend(params.iter().map(|name| (name.clone(), Known::Unread)));
                self.follow(body);
                self.bound = outer;
                Known::Function(params.clone())
            }
            Code::Assign(sides) => {
                let value = self.follow(&sides[1]);
                self.bind(&sides[0], value.clone());
                value
            }
            Code::Loop(parts) => {
                let [variable, items, body] = &**parts;
                let items = self.follow(items);
                let items = self.value(&items).and_then(|items| Some(items.items().ok()?.into_owned()));
                let turns = items.map_or(vec![Known::Unread], |items| {
                    items.into_iter().take(MOST_TURNS).map(Known::Value).collect()
                });
                let turn = |item| {
                    self.bind(variable, item);
                    let result = self.follow(body);
                    self.value(&result)
                };
                let results: Vec<Option<Value>> = turns.into_iter().map(turn).collect();
                known(results.into_iter().collect::<Option<Vec<_>>>().map(Value::list))
            }
            _ => self.composed(code),
        }
    }

    fn composed(&mut self, code: &Code) -> Known {
        let parts =
            code.parts().into_iter().map(|part| if let Code::Spread(items) = part { &**items } else { part });
        let parts: Vec<Known> = parts.map(|part| self.follow(part)).collect();
        match (code, parts.first()) {
            (Code::List(_), Some(Known::Object(class))) => Known::Objects(class.clone()),
            (Code::Binary(..), Some(object @ Known::Object(_))) => object.clone(),
            _ => {
                let mut values = parts.iter().map(|part| self.value(part));
                known(code.computed(&mut |_| values.next()?))
            }
        }
    }

    /// A name may stand for a constant.
    fn value(&self, known: &Known) -> Option<Value> {
        match known {
            Known::Value(value) => Some(value.clone()),
            Known::Own(path) | Known::Foreign(path) | Known::Unbound(path) => {
                match self.listing.names.get(&path.join(".")) {
                    Some(Meaning::Value(value)) => Some(value.clone()),
                    _ => (self.reading.constant)(path),
                }
            }
            _ => None,
        }
    }

    fn bind(&mut self, target: &Code, value: Known) {
        match (target, value) {
            // A module that is one function goes by the name that it is given.
            (Code::Name(name), Known::Own(path)) if path.is_empty() => {
                let exported =
                    [name, "default"].into_iter().find(|name| self.listing.place_of(name).is_some());
                self.bound.insert(name.clone(), Known::Own(exported.map(String::from).into_iter().collect()));
            }
            (Code::Name(name), value) => drop(self.bound.insert(name.clone(), value)),
            (Code::List(targets), value) => {
                let items = self.value(&value);
                for (at, target) in targets.iter().enumerate() {
                    self.bind(
                        target,
                        known(items.as_ref().and_then(|items| items.as_list()?.get(at).cloned())),
                    );
                }
            }
            (Code::Record(fields), value) => {
                for field in fields {
                    if let [Code::Literal(Value::Text(key)), target] = field.parts()[..] {
                        self.bind(target, member(value.clone(), key));
                    }
                }
            }
            _ => {}
        }
    }

    fn import(&self, module: &str) -> Known {
        let Signatures { package, file, .. } = self.listing;
        let stem = std::path::Path::new(module).file_stem().unwrap_or_default().to_string_lossy();
        let camel =
            regex!("[-_](.)").replace_all(&stem, |found: &regex::Captures<'_>| found[1].to_uppercase());
        let function =
            (module.contains('/') && self.listing.place_of(&camel).is_some()).then(|| camel.to_string());
        let is_own = match module.strip_prefix(package.as_str()) {
            _ if module.starts_with('.') => true,
            // Another entry of a package may have other functions of the same names.
            Some(entry) if entry.starts_with('/') => function.is_some() || file.contains(entry),
            rest => rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')),
        };
        if is_own { Known::Own(function.into_iter().collect()) } else { Known::Foreign(vec![module.into()]) }
    }

    /// A method that is called on an unknown object: the subject, or that of the only class which has one of this name.
    fn guessed(&self, name: &str, args: &[(Option<String>, Known)]) -> Option<usize> {
        let functions = &self.listing.functions;
        let is_named = |function: &Signature| function.name.rsplit('.').next() == Some(name);
        let mut methods =
            (0..functions.len()).filter(|&at| functions[at].role == Role::Method && is_named(&functions[at]));
        // The object may also be a text or a list, whose method of that name takes other values.
        let fits = |&at: &usize| match (args.first(), functions[at].params.get(1)) {
            (Some((None, Known::Value(value))), Some(param)) => {
                param.kind.is_exact() || param.kind.may_take(value)
            }
            _ => true,
        };
        let only = methods.next().filter(|_| methods.next().is_none()).filter(fits);
        self.subject.filter(|&at| is_named(&functions[at])).or(only)
    }

    /// The first names of a path may be those of modules.
    fn at_path(&self, path: &[String]) -> Option<usize> {
        let head = self.listing.place_of(path.first()?).map(|at| &self.listing.functions[at].name);
        let member = head.and_then(|head| {
            self.listing.place_of(&[std::slice::from_ref(head), &path[1..]].concat().join("."))
        });
        member.or_else(|| (0..path.len()).find_map(|start| self.listing.place_of(&path[start..].join("."))))
    }

    fn call(&mut self, callee: &Code, args: &[Code]) -> Known {
        let written = callee.path().unwrap_or_default().join(".");
        let (owner, method) = match callee {
            Code::Member(owner, name) => (self.follow(owner), Some(name)),
            _ => (self.follow(callee), None),
        };
        let args = self.arguments(args);
        let reached = method.map_or(owner.clone(), |name| member(owner.clone(), name));
        let function = match (&owner, &reached, method) {
            (Known::Object(class), _, Some(name)) => self.listing.place_of(&format!("{class}.{name}")),
            (Known::Unread, _, Some(name)) => self.guessed(name, &args),
            (_, Known::Own(_), _) if self.listing.names.get(&written) == Some(&Meaning::Own) => None,
            (_, Known::Own(path), _) => {
                self.at_path(path).or_else(|| path.is_empty().then(|| self.listing.place_of("default"))?)
            }
            (_, Known::Unbound(path), _) => self.at_path(path).or_else(|| self.guessed(path.last()?, &args)),
            _ => None,
        };
        if let Some(function) = function {
            self.calls.push(Call { function, args });
            let signature = &self.listing.functions[function];
            let class = signature.made_class().or(signature.returns.as_deref());
            return class.map_or(Known::Unread, |class| Known::Object(class.into()));
        }
        let (Known::Foreign(path) | Known::Unbound(path)) = reached else { return Known::Unread };
        let mut values = Arguments::default();
        for (name, arg) in args {
            match (name, arg) {
                (None, Known::Value(value)) => values.positional.push(value),
                (Some(name), Known::Value(value)) => values.named.push((name, value)),
                _ => return Known::Unread,
            }
        }
        known((self.reading.computed)(&path, &values))
    }

    fn arguments(&mut self, args: &[Code]) -> Vec<(Option<String>, Known)> {
        let mut all = Vec::new();
        for arg in args {
            let (name, code) = match (arg, &arg.parts()[..]) {
                (Code::Pair(_), [Code::Literal(name), value]) => (Some(name.to_python_str()), *value),
                (Code::Spread(items), _) => (None, &**items),
                _ => (None, arg),
            };
            let given = self.follow(code);
            match (arg, self.value(&given)) {
                (Code::Spread(_), Some(Value::Record(fields))) => {
                    all.extend(
                        fields
                            .iter()
                            .map(|(key, value)| (Some(key.0.to_python_str()), Known::Value(value.clone()))),
                    );
                }
                (Code::Spread(_), Some(Value::List(items))) => {
                    all.extend(items.iter().map(|item| (None, Known::Value(item.clone()))))
                }
                // The places of the arguments that follow are not known.
                (Code::Spread(_), _) => break,
                (_, value) => all.push((name, value.map_or(given, Known::Value))),
            }
        }
        all
    }
}

fn known(value: Option<Value>) -> Known {
    value.filter(|value| value.weight() <= HEAVIEST).map_or(Known::Unread, Known::Value)
}

fn member(owner: Known, name: &str) -> Known {
    let longer = |path: Vec<String>| [path, vec![name.into()]].concat();
    match owner {
        Known::Own(path) => Known::Own(longer(path)),
        Known::Foreign(path) => Known::Foreign(longer(path)),
        Known::Unbound(path) => Known::Unbound(longer(path)),
        Known::Value(value) => known(value.get(name).cloned()),
        _ => Known::Unread,
    }
}
