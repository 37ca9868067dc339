//! Domains whose members come from outside the language: the results of a function, and the user's own corpus.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::simplify::{Candidates, replaced, simplicity};
use super::{Drawer, Template};
use crate::lang::{Evaluator, Expr, Fallible, Fault, FunctionId, NoCalls, Recipe, Step, Value};

/// Draws that may miss a function's `requires` before its recipe is given up.
const TRIES: usize = 30;

/// What the domains of a spec can name.
pub trait Sources {
    fn maker(&self, function: &str) -> Fallible<Arc<Maker>>;
    fn corpus(&self, request: &CorpusRequest) -> Fallible<Arc<Corpus>>;

    /// The named domain that uses itself, if this is one.
    fn recursion(&self, _name: &str) -> Option<Arc<super::Recursion>> {
        None
    }

    /// The domains that have a name of their own.
    fn names(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// For a domain outside any spec.
pub struct NoSources;

impl Sources for NoSources {
    fn maker(&self, _: &str) -> Fallible<Arc<Maker>> {
        Err(Fault::new("`result_of` cannot be used here"))
    }

    fn corpus(&self, _: &CorpusRequest) -> Fallible<Arc<Corpus>> {
        Err(Fault::new("files cannot be read here"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    /// Its members are just those that it can draw.
    #[default]
    Variable,
    /// It also takes what a relation makes of them: a changed object, or a formatted file.
    Parameter,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CorpusRequest {
    Files { pattern: String, content: Content },
    Column { file: String, heading: String, cells: Cells },
}

/// What the cells of a column are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cells {
    /// Whatever they show.
    Unstated,
    Text,
    Numbers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    Text,
    Bytes,
    Path,
}

#[derive(Debug)]
pub struct Corpus {
    pub request: CorpusRequest,
    /// At least one, each with where it is from.
    pub items: IndexMap<Value, String>,
}

impl Corpus {
    /// The item for a turn. Each comes once before any comes again, in a scattered order, so that a short run of a
    /// sorted file is still a fair sample.
    pub fn in_turn(&self, turn: u64) -> Value {
        // A prime above any corpus's size has no factor in common with it.
        const STRIDE: u128 = 2_654_435_761;
        let at = u128::from(turn) * STRIDE % self.items.len() as u128;
        self.items.get_index(at as usize).map(|(item, _)| item.clone()).unwrap_or_default()
    }

    /// The simplest items.
    pub(super) fn shortest(&self, count: usize) -> Vec<Value> {
        let mut items: Vec<&Value> = self.items.keys().collect();
        items.sort_by_cached_key(|item| item.weight());
        items.truncate(count);
        items.sort_by(|a, b| simplicity(std::slice::from_ref(a), std::slice::from_ref(b)));
        items.into_iter().cloned().collect()
    }
}

/// A function, as the maker of a domain's members. They are recipes, which a relation builds when it reads them.
#[derive(Debug)]
pub struct Maker {
    pub function: FunctionId,
    pub name: Arc<str>,
    /// Set once all functions have been read, since a domain may name a later one.
    pub inputs: OnceLock<MakerInputs>,
}

#[derive(Debug, Default)]
pub struct MakerInputs {
    pub names: Arc<[String]>,
    pub domains: Vec<Template>,
    pub requires: Vec<Expr>,
}

impl Maker {
    fn domains(&self) -> &[Template] {
        self.inputs.get().map_or(&[], |inputs| &inputs.domains)
    }

    fn recipe(&self, args: Vec<Value>) -> Value {
        let names = self.inputs.get().map(|inputs| inputs.names.clone());
        Recipe { names, ..Recipe::call(self.function, self.name.clone(), args) }.into()
    }

    /// Arguments one after another, each from its domain given the earlier ones.
    fn arguments(
        &self,
        mut choose: impl FnMut(usize, &super::Domain) -> Option<Value>,
    ) -> Option<Vec<Value>> {
        let mut args = Vec::with_capacity(self.domains().len());
        for template in self.domains() {
            args.push(choose(args.len(), &*template.build(&args).ok()?)?);
        }
        Some(args)
    }

    /// A constraint that needs an object cannot be told from its recipe, and is left to the call.
    fn allows(&self, args: &[Value]) -> bool {
        let mut requires = self.inputs.get().into_iter().flat_map(|inputs| &inputs.requires);
        requires.all(|constraint| {
            Evaluator::new(args, &mut NoCalls)
                .test(constraint)
                .unwrap_or_else(|_| args.iter().any(Value::holds_recipes))
        })
    }

    /// The arguments of a call of this function, from its recipe or from the object that it made.
    fn args_of<'v>(&self, value: &'v Value) -> Option<&'v [Value]> {
        let recipe = value.as_recipe().or_else(|| value.as_object()?.recipe.as_deref())?;
        let is_own = recipe.step == Step::Call
            && recipe.name == self.name
            && recipe.args.len() == self.domains().len();
        is_own.then_some(&recipe.args)
    }

    /// `value` as a member, if it is one.
    pub(super) fn admitted(&self, value: &Value) -> Option<Value> {
        let given = self.args_of(value)?;
        let args = self.arguments(|at, domain| {
            Some(given[at].clone()).and_then(|mut arg| domain.admit(&mut arg).then_some(arg))
        })?;
        self.allows(&args).then(|| self.recipe(args))
    }

    pub(super) fn draw(&self, drawer: &mut Drawer<'_>) -> Option<Value> {
        (0..TRIES)
            .find_map(|_| self.arguments(|_, domain| drawer.draw(domain)).filter(|args| self.allows(args)))
            .map(|args| self.recipe(args))
    }

    pub(super) fn mutated(&self, drawer: &mut Drawer<'_>, value: &Value) -> Option<Value> {
        let given = self.args_of(value)?;
        let chosen = drawer.dice.below(given.len());
        let args = self.arguments(|at, domain| {
            if at == chosen { drawer.mutate(domain, &given[at]) } else { Some(given[at].clone()) }
        });
        self.admitted(&self.recipe(args?))
    }

    pub(super) fn simplest(&self) -> Value {
        self.recipe(self.arguments(|_, domain| Some(domain.simplest())).unwrap_or_default())
    }

    pub(super) fn fit(&self, value: &Value) -> Option<Value> {
        let given = self.args_of(value)?;
        self.arguments(|at, domain| Some(domain.fit(given[at].clone()))).map(|args| self.recipe(args))
    }

    pub(super) fn simpler(&self, value: &Value) -> Candidates<'_> {
        let args: Arc<[Value]> = self.args_of(value).unwrap_or_default().into();
        Box::new((0..args.len()).flat_map(move |at| {
            let simpler: Vec<Value> = self.domains()[at]
                .build(&args[..at])
                .map(|domain| domain.simpler(&args[at]).take(500).collect())
                .unwrap_or_default();
            let args = args.clone();
            simpler.into_iter().filter_map(move |arg| self.fit(&self.recipe(replaced(&args, at, arg))))
        }))
    }
}
