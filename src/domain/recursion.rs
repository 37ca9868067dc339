//! Named domains that use themselves, or each other.

use std::sync::{Arc, OnceLock};

use super::simplify::Candidates;
use super::{Domain, Drawer};
use crate::lang::Value;

/// Past this depth, or this many nodes in one value, a draw takes the shortest way to the leaves.
const DEEPEST: usize = 6;
const MOST_NODES: [usize; 4] = [3, 8, 16, 40];

pub struct Recursion {
    pub name: String,
    /// Set once all named domains have been read.
    pub domain: OnceLock<Arc<Domain>>,
    /// How many levels of named domains its flattest member has. Unset if every member would be endless.
    height: OnceLock<usize>,
}

/// What it holds would lead back to it.
impl std::fmt::Debug for Recursion {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}

impl Recursion {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), domain: OnceLock::new(), height: OnceLock::new() }
    }

    /// `None` only in a spec with mistakes.
    pub(super) fn inner(&self) -> Option<&Domain> {
        self.height.get().and(self.domain.get()).map(|domain| &**domain)
    }

    /// Works out how each of them ends. Gives those that cannot be used, with the reason.
    pub fn settle(all: &[Arc<Self>]) -> Vec<(&str, &'static str)> {
        let is_guarded = |one: &Self| one.domain.get().is_some_and(|domain| domain.is_guarded(all.len()));
        for _ in all {
            for one in all.iter().filter(|one| is_guarded(one)) {
                if let Some(height) = one.domain.get().and_then(|domain| domain.height()) {
                    one.height.get_or_init(|| height + 1);
                }
            }
        }
        let unusable = all.iter().filter(|one| one.domain.get().is_some() && one.inner().is_none());
        let reason = |one: &Self| match is_guarded(one) {
            true => {
                "has only endless values; give it a way to end, as with `either` or a list that may be empty"
            }
            false => {
                "is one of its own choices; it may use itself only inside a list, a tuple, a record or a dict"
            }
        };
        unusable.map(|one| (one.name.as_str(), reason(one))).collect()
    }

    /// The members inside `value`, which are steps toward its leaves; and then `value` with simpler parts.
    pub(super) fn simpler(&self, value: &Value) -> Candidates<'_> {
        fn gather(value: &Value, domain: &Domain, found: &mut Vec<Value>) {
            let parts: Vec<&Value> = match value {
                Value::Record(fields) => fields.values().collect(),
                Value::Recipe(recipe) => recipe.args.iter().collect(),
                _ => value.as_list().unwrap_or_default().iter().collect(),
            };
            for part in parts {
                if domain.contains(part) { found.push(part.clone()) } else { gather(part, domain, found) }
            }
        }
        let (Some(domain), mut inside) = (self.inner(), Vec::new()) else {
            return Box::new(std::iter::empty());
        };
        gather(value, domain, &mut inside);
        Box::new(inside.into_iter().chain(domain.simpler(value)))
    }
}

impl Domain {
    /// How many levels of recursion its flattest member has.
    pub(super) fn height(&self) -> Option<usize> {
        let tallest = |parts: &mut dyn Iterator<Item = &Arc<Domain>>| {
            parts.map(|part| part.height()).try_fold(0, |most, height| Some(height?.max(most)))
        };
        match self {
            Self::Recursive(recursion) => recursion.height.get().copied(),
            Self::Either(kinds) => kinds.iter().filter_map(|kind| kind.height()).min(),
            Self::List(item, lengths) if lengths.min > 0 => item.height(),
            Self::Dict(keys, values, lengths) if lengths.min > 0 => tallest(&mut [keys, values].into_iter()),
            Self::Tuple(parts) => tallest(&mut parts.iter()),
            Self::Record(parts) => tallest(&mut parts.iter().map(|(_, part)| part)),
            Self::Unique(list) | Self::Sorted(list) | Self::Frame(list) => list.height(),
            _ => Some(0),
        }
    }

    /// Whether choices lead to a collection or a leaf within so many names. Otherwise a test of membership would not end.
    fn is_guarded(&self, names: usize) -> bool {
        match self {
            Self::Recursive(recursion) => {
                names > 0 && recursion.domain.get().is_none_or(|domain| domain.is_guarded(names - 1))
            }
            Self::Either(kinds) => kinds.iter().all(|kind| kind.is_guarded(names)),
            Self::Optional(inner, _) => inner.is_guarded(names),
            _ => true,
        }
    }
}

impl Drawer<'_> {
    pub(super) fn recursive(&mut self, recursion: &Recursion) -> Option<Value> {
        if self.depth == 0 {
            self.nodes_left = MOST_NODES[self.dice.below(MOST_NODES.len())];
        }
        (self.depth, self.nodes_left) = (self.depth + 1, self.nodes_left.saturating_sub(1));
        let value = recursion.inner().and_then(|domain| self.draw(domain));
        self.depth -= 1;
        value
    }

    /// Whether a recursive value has grown enough.
    pub(super) fn must_end(&self) -> bool {
        self.depth > 0 && (self.nodes_left == 0 || self.depth > DEEPEST)
    }

    /// For when it must end: `domain` with only the choices that lead to the leaves soonest, if it has others.
    pub(super) fn ending(&mut self, domain: &Domain) -> Option<Option<Value>> {
        let is_deep = |part: &Domain| part.has_recursion();
        Some(match domain {
            Domain::Either(kinds) => {
                let flattest = domain.height();
                let kinds = Vec::from_iter(kinds.iter().filter(|kind| kind.height() == flattest));
                self.dice.pick(&kinds).and_then(|kind| self.draw(kind))
            }
            Domain::Optional(inner, _) if is_deep(inner) => Some(Value::None),
            Domain::Options(_) if is_deep(domain) => Some(Value::record([])),
            Domain::List(item, lengths) if is_deep(item) => {
                (0..lengths.min).map(|_| self.draw(item)).collect::<Option<Vec<_>>>().map(Value::list)
            }
            Domain::Dict(keys, values, lengths) if is_deep(values) && lengths.max > lengths.min => {
                let least = super::Lengths { min: lengths.min, max: lengths.min };
                self.draw(&Domain::Dict(keys.clone(), values.clone(), least))
            }
            _ => return None,
        })
    }
}

impl Domain {
    fn has_recursion(&self) -> bool {
        match self {
            Self::Recursive(_) => true,
            Self::Either(parts) | Self::Tuple(parts) => parts.iter().any(|part| part.has_recursion()),
            Self::Record(parts) | Self::Options(parts) => parts.iter().any(|(_, part)| part.has_recursion()),
            Self::List(inner, _) | Self::Dict(_, inner, _) | Self::Optional(inner, _) => {
                inner.has_recursion()
            }
            Self::Unique(inner) | Self::Sorted(inner) | Self::Frame(inner) => inner.has_recursion(),
            _ => false,
        }
    }
}
