//! The source of the code under test, as tree-sitter parses it.

mod mutate;
mod neighbours;
mod outline;
mod schemata;
#[cfg(test)]
mod tests;
mod tracer;

use std::path::{Path, PathBuf};

use tree_sitter::{Node, Parser, Tree};

pub use mutate::{Mutation, mutations};
pub use outline::Definition;
pub use schemata::{CANARY, keeps_state, schemata};
pub use tracer::{Site, SiteKind, Tracer};

use crate::languages::{self, Language, Variant};
use crate::spec::Runtime;

const LARGEST_SOURCE: u64 = 2 << 20;
const ROUTINES: [&str; 7] = [
    "function_definition",
    "method_declaration",
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
];

/// What TypeScript erases, or turns into a table of constants.
const TYPE_SYNTAX: [&str; 14] = [
    "type_annotation",
    "type_arguments",
    "type_parameters",
    "type_predicate_annotation",
    "asserts_annotation",
    "type_alias_declaration",
    "interface_declaration",
    "enum_declaration",
    "ambient_declaration",
    "implements_clause",
    "function_signature",
    "method_signature",
    "abstract_method_signature",
    "index_signature",
];

pub struct Source {
    /// The real path.
    pub path: PathBuf,
    pub text: String,
    pub language: &'static Language,
    tree: Tree,
}

/// A function or a method that is inside no other.
#[derive(Clone, Copy)]
pub struct Routine<'a> {
    pub name: &'a str,
    pub node: Node<'a>,
    pub body: Node<'a>,
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().contains("comment")).collect()
}

/// The node and all below it, parents first.
pub fn descendants(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut all, mut waiting) = (Vec::new(), vec![node]);
    while let Some(next) = waiting.pop() {
        all.push(next);
        waiting.extend(children(next).into_iter().rev());
    }
    all
}

pub fn line_of(node: Node<'_>) -> usize {
    node.start_position().row + 1
}

pub fn is_block(node: Node<'_>) -> bool {
    matches!(node.kind(), "block" | "compound_statement" | "statement_block" | "constructor_body")
}

pub fn is_statement(node: Node<'_>) -> bool {
    let is_declaration = matches!(
        node.kind(),
        "declaration" | "local_variable_declaration" | "lexical_declaration" | "variable_declaration"
    );
    (node.kind().ends_with("_statement") || is_declaration) && !is_block(node)
}

/// `super(...);`, which must stay the first statement of a constructor.
fn is_super_call(statement: Node<'_>) -> bool {
    let callee = statement.named_child(0).and_then(|call| call.child_by_field_name("function"));
    statement.kind() == "expression_statement" && callee.is_some_and(|callee| callee.kind() == "super")
}

impl Source {
    /// The error says why the file cannot be used.
    pub fn read(path: &Path) -> Result<Self, String> {
        let language = languages::of_source(path).ok_or("it is not Python, JavaScript, Java or C")?;
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_SOURCE) {
            return Err(format!("it is larger than the limit of {} MB", LARGEST_SOURCE >> 20));
        }
        let text = std::fs::read_to_string(path)
            .map_err(|error| error.to_string())?
            .trim_start_matches('\u{feff}')
            .to_string();
        let mut parser = Parser::new();
        let tree = parser
            .set_language(&(language.syntax.grammar)(path))
            .ok()
            .and_then(|()| parser.parse(&text, None))
            .ok_or("it cannot be parsed")?;
        Ok(Self { path: path.canonicalize().map_err(|error| error.to_string())?, text, language, tree })
    }

    pub fn of(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// Whether the node is a TypeScript type or declares one, so that nothing in it runs.
    fn is_type(&self, node: Node<'_>) -> bool {
        let is_cast_to = |cast: Node<'_>| {
            matches!(cast.kind(), "as_expression" | "satisfies_expression")
                && cast.named_child(0) != Some(node)
        };
        // Java has nodes of the same names, with code in them.
        self.language.runtime == Runtime::Node
            && (TYPE_SYNTAX.contains(&node.kind()) || node.parent().is_some_and(is_cast_to))
    }

    pub fn variant(&self, text: impl Into<std::sync::Arc<str>>) -> Variant {
        Variant {
            runtime: self.language.runtime,
            path: self.path.clone(),
            text: text.into(),
            switch: 0,
            traces: false,
            needs_restart: false,
        }
    }

    pub fn routines(&self) -> Vec<Routine<'_>> {
        let mut routines: Vec<Routine<'_>> = Vec::new();
        for node in descendants(self.root()).into_iter().filter(|node| ROUTINES.contains(&node.kind())) {
            let is_nested = routines.last().is_some_and(|outer| outer.node.end_byte() >= node.end_byte());
            if let Some(body) = node.child_by_field_name("body").filter(|_| !is_nested) {
                routines.push(Routine {
                    name: self.name_node(node).map_or("default", |it| self.of(it)),
                    node,
                    body,
                });
            }
        }
        routines
    }

    /// The name of the class that a node stands in.
    pub fn class_of(&self, node: Node<'_>) -> Option<&str> {
        let class = std::iter::successors(node.parent(), Node::parent)
            .find(|it| outline::CLASSES.contains(&it.kind()))?;
        class.child_by_field_name("name").map(|it| self.of(it))
    }

    /// Where a routine is named: in its own head, or in what it is assigned to.
    pub fn name_node<'a>(&self, routine: Node<'a>) -> Option<Node<'a>> {
        let own = std::iter::successors(Some(routine), |it| it.child_by_field_name("declarator"))
            .last()
            .filter(|it| *it != routine);
        let holder = || {
            ["name", "left", "key"].into_iter().find_map(|field| routine.parent()?.child_by_field_name(field))
        };
        let assigned = || holder().map(|it| it.child_by_field_name("property").unwrap_or(it));
        own.or(routine.child_by_field_name("name")).or_else(assigned)
    }

    /// The routines with these names and all that they mention in this file; all of them if none is so named.
    pub fn reachable(&self, names: &[&str]) -> Vec<Routine<'_>> {
        let all = self.routines();
        let mut wanted: indexmap::IndexSet<&str> =
            all.iter().map(|it| it.name).filter(|name| names.contains(name)).collect();
        let mut done = 0;
        while let Some(&name) = wanted.get_index(done) {
            let words = all
                .iter()
                .filter(|it| it.name == name)
                .flat_map(|it| descendants(it.body))
                .filter(|it| it.kind().ends_with("identifier"));
            for word in words.map(|it| self.of(it)) {
                // To mention a class may be to call its constructor, or its operators.
                let implicit = self
                    .language
                    .syntax
                    .implicit_methods
                    .filter(|_| self.text.contains(&format!("class {word}")));
                wanted.extend(
                    all.iter().map(|it| it.name).filter(|name| {
                        *name == word || implicit.is_some_and(|start| name.starts_with(start))
                    }),
                );
            }
            done += 1;
        }
        all.iter().copied().filter(|it| wanted.is_empty() || wanted.contains(it.name)).collect()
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
