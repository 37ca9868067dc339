//! What a file defines, and what each definition mentions: enough to tell what a change can reach.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::{Source, children, descendants, is_statement, line_of};

pub(super) const CLASSES: [&str; 5] =
    ["class_definition", "class_declaration", "class", "abstract_class_declaration", "record_declaration"];

/// A function, a method, or a statement outside of any.
pub struct Definition {
    /// Empty if it defines no name, as a call at the top of a module.
    pub name: String,
    pub class: Option<String>,
    pub is_routine: bool,
    pub lines: RangeInclusive<usize>,
    /// Comments, docstrings and layout do not change it.
    pub fingerprint: u64,
    pub mentions: HashSet<String>,
    /// The variables that it assigns to, or whose methods it calls for their effect.
    pub alters: HashSet<String>,
    /// What it calls for an effect as the file loads: the names in a bare call or loop, or in its decorators.
    pub run_on_load: HashSet<String>,
    /// The lines of each statement that runs in a call, outer ones first.
    pub statements: Vec<RangeInclusive<usize>>,
}

fn lines_of(node: Node<'_>) -> RangeInclusive<usize> {
    line_of(node)..=node.end_position().row + 1
}

fn is_docstring(node: Node<'_>) -> bool {
    node.kind() == "expression_statement" && matches!(children(node)[..], [only] if only.kind() == "string")
}

impl Source {
    pub fn outline(&self) -> Vec<Definition> {
        let routines = self.routines();
        let mut all: Vec<Definition> = Vec::new();
        for routine in &routines {
            let whole = routine
                .node
                .parent()
                .filter(|it| it.kind() == "decorated_definition")
                .unwrap_or(routine.node);
            let runs = |node: &Node<'_>| {
                (is_statement(*node) || node.kind() == "elif_clause")
                    && !is_docstring(*node)
                    && !matches!(node.kind(), "global_statement" | "nonlocal_statement")
            };
            let statements = descendants(routine.body).into_iter().filter(runs).map(lines_of).collect();
            all.push(Definition { is_routine: true, statements, ..self.definition(routine.name, whole) });
        }
        let mut waiting = children(self.root());
        while let Some(node) = waiting.pop() {
            let inner =
                ["definition", "declaration"].iter().find_map(|field| node.child_by_field_name(field));
            let main = inner.unwrap_or(node);
            if CLASSES.contains(&main.kind()) {
                waiting.extend(main.child_by_field_name("body").map(children).unwrap_or_default());
            } else if !is_docstring(node) && routines.iter().all(|routine| routine.node != main) {
                all.extend(self.names_defined(main).into_iter().map(|name| self.definition(name, node)));
            }
        }
        all
    }

    /// Whether the two differ only in comments, docstrings and layout.
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.fingerprint(self.root()) == other.fingerprint(other.root())
    }

    fn names_defined(&self, statement: Node<'_>) -> Vec<&str> {
        let words = |node: Node<'_>| {
            let names = descendants(node).into_iter().filter(|it| it.kind().ends_with("identifier"));
            names.map(|it| self.of(it)).collect::<Vec<_>>()
        };
        let assigned = |node: Node<'_>| {
            ["left", "name", "declarator", "property"]
                .iter()
                .find_map(|field| node.child_by_field_name(field))
                .map(words)
        };
        let names = match statement.kind().contains("import") {
            true => words(statement),
            false => {
                [statement].into_iter().chain(children(statement)).filter_map(assigned).flatten().collect()
            }
        };
        if names.is_empty() { vec![""] } else { names }
    }

    /// The variable at the head of `x.a[k] = ...` or of `x.add(...)`.
    fn altered_by(&self, statement: Node<'_>) -> Option<String> {
        let action = statement.named_child(0).filter(|_| statement.kind() == "expression_statement")?;
        let receiver = || action.child_by_field_name("function")?.child_by_field_name("object");
        let head = std::iter::successors(action.child_by_field_name("left").or_else(receiver), |it| {
            it.named_child(0)
        });
        head.last().map(|it| self.of(it).into())
    }

    fn run_on_load(&self, name: &str, node: Node<'_>) -> HashSet<String> {
        let is_loop = ["for_statement", "for_in_statement", "while_statement"].contains(&node.kind());
        // What stands under an `if` is mostly a script's entry, which an import does not run.
        let running = match is_loop || (name.is_empty() && node.kind() != "if_statement") {
            true => vec![node],
            false => children(node).into_iter().filter(|it| it.kind() == "decorator").collect(),
        };
        let words = running.into_iter().flat_map(descendants).filter(|it| it.kind().ends_with("identifier"));
        words.map(|it| self.of(it).into()).collect()
    }

    fn definition(&self, name: &str, node: Node<'_>) -> Definition {
        let identifiers = descendants(node).into_iter().filter(|it| it.kind().ends_with("identifier"));
        Definition {
            name: name.into(),
            class: self.class_of(node).map(String::from),
            is_routine: false,
            lines: lines_of(node),
            // An import says the same of each name, whatever others stand beside it.
            fingerprint: self.fingerprint(
                node.child_by_field_name("module_name")
                    .or(node.child_by_field_name("source"))
                    .unwrap_or(node),
            ),
            mentions: identifiers
                .map(|it| self.of(it).into())
                .filter(|_| !node.kind().contains("import"))
                .collect(),
            alters: descendants(node).into_iter().filter_map(|it| self.altered_by(it)).collect(),
            run_on_load: self.run_on_load(name, node),
            statements: Vec::new(),
        }
    }

    fn fingerprint(&self, node: Node<'_>) -> u64 {
        let (mut hasher, mut waiting) = (fnv::FnvHasher::default(), vec![(node, 0)]);
        while let Some((node, depth)) = waiting.pop() {
            if node.kind().contains("comment") || is_docstring(node) {
                continue;
            }
            (node.kind_id(), depth).hash(&mut hasher);
            if node.child_count() == 0 || node.kind().contains("string") {
                self.of(node).hash(&mut hasher);
            } else {
                waiting.extend(node.children(&mut node.walk()).map(|child| (child, depth + 1)));
            }
        }
        hasher.finish()
    }
}
