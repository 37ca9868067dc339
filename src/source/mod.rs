//! The source of the code under test, as tree-sitter parses it. No grammar is known here: each language says which
//! [`Part`] its nodes play.

mod additions;
mod cases;
mod mutate;
mod outline;
mod schemata;
mod scripts;
mod sites;
mod slices;
mod steps;
#[cfg(test)]
mod tests;
mod tracer;

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use tree_sitter::{Node, Tree};

pub use additions::{Additions, CaseFile};
pub use mutate::{Mutation, mutations};
pub use outline::Definition;
pub use schemata::schemata;
pub use scripts::{AddedCall, AddedTests, Origin};
pub use sites::{Site, SiteKind};
pub use tracer::Tracer;

use crate::languages::syntax::{Part, Syntax};
use crate::languages::{self, Language, Variant, tree};
pub use crate::languages::{syntax::descendants, tree::children};

const LARGEST_SOURCE: u64 = 2 << 20;

pub struct Source {
    /// The real path.
    pub path: PathBuf,
    pub text: String,
    pub language: &'static Language,
    tree: Tree,
    /// For the id of each kind of node, a bit for each part that it plays.
    parts: Vec<u64>,
}

/// A function or a method that is inside no other.
#[derive(Clone, Copy)]
pub struct Routine<'a> {
    pub name: &'a str,
    pub node: Node<'a>,
    pub body: Node<'a>,
    /// With its decorators.
    pub whole: Node<'a>,
}

impl Routine<'_> {
    /// Whether one of the statements at these bytes is in its body.
    pub fn has_any(&self, statements: &[Range<usize>]) -> bool {
        statements.iter().any(|statement| self.body.byte_range().contains(&statement.start))
    }
}

pub fn line_of(node: Node<'_>) -> usize {
    node.start_position().row + 1
}

pub fn lines_of(node: Node<'_>) -> RangeInclusive<usize> {
    line_of(node)..=node.end_position().row + 1
}

impl Source {
    /// The error says why the file cannot be used.
    pub fn read(path: &Path) -> Result<Self, String> {
        let language =
            languages::of_source(path).ok_or_else(|| format!("it is not {}", languages::names()))?;
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_SOURCE) {
            return Err(format!("it is larger than the limit of {} MB", LARGEST_SOURCE >> 20));
        }
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        let text = text.trim_start_matches('\u{feff}').to_string();
        let grammar = (language.syntax.grammar)(path);
        let bits = |id: u16| {
            let kind = grammar.node_kind_for_id(id).filter(|_| grammar.node_kind_is_named(id));
            language.syntax.parts_of(kind.unwrap_or_default()).fold(0, |bits, part| bits | 1 << part as u8)
        };
        Ok(Self {
            path: path.canonicalize().map_err(|error| error.to_string())?,
            tree: tree::parse(&text, &grammar),
            text,
            language,
            parts: (0..grammar.node_kind_count() as u16).map(bits).collect(),
        })
    }

    pub fn of(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn syntax(&self) -> &'static Syntax {
        &self.language.syntax
    }

    /// Whether its worker reports the lines of all files by itself, so that no marker is put in.
    pub fn traces_itself(&self) -> bool {
        self.syntax().marker.is_none()
    }

    fn is(&self, node: Node<'_>, part: Part) -> bool {
        let by_kind =
            || self.parts.get(usize::from(node.kind_id())).is_some_and(|bits| bits & 1 << part as u8 != 0);
        (self.syntax().plays)(node, &self.text, part).unwrap_or_else(by_kind)
    }

    fn is_any(&self, node: Node<'_>, parts: &[Part]) -> bool {
        parts.iter().any(|part| self.is(node, *part))
    }

    fn is_statement(&self, node: Node<'_>) -> bool {
        self.is(node, Part::Statement) && !self.is(node, Part::Block)
    }

    /// `super(...);`, which must stay the first statement of a constructor.
    fn is_super_call(&self, statement: Node<'_>) -> bool {
        let callee = statement.named_child(0).and_then(|call| call.child_by_field_name("function"));
        self.is(statement, Part::ExpressionStatement)
            && callee.is_some_and(|callee| self.is(callee, Part::Super))
    }

    /// Whether the node is a type or declares one, so that nothing in it runs.
    fn is_type(&self, node: Node<'_>) -> bool {
        let is_cast_to = |cast: Node<'_>| self.is(cast, Part::Cast) && cast.named_child(0) != Some(node);
        self.is(node, Part::Type) || node.parent().is_some_and(is_cast_to)
    }

    /// The names in a node, in the order of the text.
    fn names_in(&self, node: Node<'_>) -> impl Iterator<Item = &str> {
        descendants(node).into_iter().filter(|inner| self.is(*inner, Part::Name)).map(|name| self.of(name))
    }

    pub fn variant(&self, text: impl Into<std::sync::Arc<str>>) -> Variant {
        Variant {
            runtime: self.language.runtime,
            path: self.path.clone(),
            text: text.into(),
            switch: 0,
            traces: false,
            is_coarse: false,
            needs_restart: false,
        }
    }

    pub fn routines(&self) -> Vec<Routine<'_>> {
        let mut routines: Vec<Routine<'_>> = Vec::new();
        let mut waiting = vec![self.root()];
        while let Some(node) = waiting.pop() {
            match node.child_by_field_name("body").filter(|_| self.is(node, Part::Routine)) {
                _ if self.is(node, Part::Inert) => {}
                Some(body) => {
                    let written = || self.name_node(node).map_or("default", |name| self.of(name));
                    let name = (self.syntax().routine_name)(node, &self.text).unwrap_or_else(written);
                    let whole =
                        node.parent().filter(|parent| self.is(*parent, Part::Decorated)).unwrap_or(node);
                    routines.push(Routine { name, node, body, whole });
                }
                None => waiting.extend(children(node).into_iter().rev()),
            }
        }
        routines
    }

    /// The name of the class that a node stands in.
    pub fn class_of(&self, node: Node<'_>) -> Option<&str> {
        let mut outer = std::iter::successors(node.parent(), Node::parent);
        (self.syntax().class_name)(outer.find(|outer| self.is(*outer, Part::Class))?)
            .map(|name| self.of(name))
    }

    /// Where a routine is named: in its own head, or in what it is assigned to.
    pub fn name_node<'a>(&self, routine: Node<'a>) -> Option<Node<'a>> {
        let own = heads(routine).skip(1).last();
        let holder = || {
            ["name", "left", "key"].into_iter().find_map(|field| routine.parent()?.child_by_field_name(field))
        };
        let assigned = || holder().map(|holder| holder.child_by_field_name("property").unwrap_or(holder));
        own.or(routine.child_by_field_name("name")).or_else(assigned)
    }

    /// The routines with these names and all that they mention in this file; all of them if none is so named.
    pub fn reachable(&self, names: &[&str]) -> Vec<Routine<'_>> {
        let all = self.routines();
        let known = || all.iter().map(|routine| routine.name);
        let mut wanted: indexmap::IndexSet<&str> = known().filter(|name| names.contains(name)).collect();
        let mut done = 0;
        while let Some(&name) = wanted.get_index(done) {
            let namesakes = all.iter().filter(|routine| routine.name == name);
            for word in namesakes.flat_map(|routine| self.names_in(routine.body)) {
                // To mention a class may be to call its constructor, or its operators.
                let implicit =
                    self.syntax().implicit_methods.filter(|_| self.text.contains(&format!("class {word}")));
                let is_meant =
                    |name: &&str| *name == word || implicit.is_some_and(|start| name.starts_with(start));
                wanted.extend(known().filter(is_meant));
            }
            done += 1;
        }
        all.iter().copied().filter(|routine| wanted.is_empty() || wanted.contains(routine.name)).collect()
    }

    /// The other files that this one may name, outside of the routines in which none of these statements is.
    pub fn files_named(&self, statements: &[Range<usize>]) -> Vec<PathBuf> {
        let Some(files_named) = self.syntax().files_named else { return Vec::new() };
        let (mut idle, mut nodes) = (self.routines(), descendants(self.root()));
        idle.retain(|routine| !routine.has_any(statements));
        nodes.retain(|node| !idle.iter().any(|routine| routine.has_any(&[node.byte_range()])));
        files_named(&self.path, &self.text, &nodes)
    }

    /// The path from `folder`, which holds in any copy of the project. What shares only `/` with it is no part of that.
    pub fn shown_from(&self, folder: &Path) -> String {
        let is_near =
            |folder: &PathBuf| folder.iter().zip(&self.path).take(2).all(|(own, other)| own == other);
        let near = folder.canonicalize().ok().filter(is_near);
        let relative = near.and_then(|folder| pathdiff::diff_paths(&self.path, folder));
        relative.as_ref().unwrap_or(&self.path).display().to_string()
    }
}

/// A routine, and the declarators that are nested in its head, as C's are.
fn heads(routine: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(routine), |head| head.child_by_field_name("declarator"))
}
