//! What a file defines, and what each definition mentions: enough to tell what a change can reach.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::{Part, Source, children, descendants, lines_of};
use crate::languages::tree::is_comment;

/// A function, a method, or a statement outside of any.
pub struct Definition {
    /// Empty if it defines no name, as a call at the top of a module.
    pub name: String,
    pub class: Option<String>,
    pub is_routine: bool,
    pub is_constructor: bool,
    /// It is a method that its class's name alone may call, as an operator is.
    pub is_implicit: bool,
    /// It is a class's decorators and bases.
    pub is_class_head: bool,
    /// Its code runs where it is used, and is not seen to.
    pub is_macro: bool,
    /// It only lists the names that its module passes on.
    pub is_export_list: bool,
    pub lines: RangeInclusive<usize>,
    /// Those of its lines that have only a comment or a docstring.
    pub remarks: HashSet<usize>,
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

impl Definition {
    /// `Class.member`, or its name.
    pub fn full_name(&self) -> String {
        self.class.as_ref().map_or(self.name.clone(), |class| format!("{class}.{}", self.name))
    }

    pub fn is_namesake(&self, other: &Self) -> bool {
        (&self.name, &self.class) == (&other.name, &other.class)
    }
}

impl Source {
    pub fn outline(&self) -> Vec<Definition> {
        let routines = self.routines();
        let runs = |node: &Node<'_>| {
            (self.is_statement(*node) || self.is(*node, Part::Elif))
                && !self.is_docstring(*node)
                && !self.is(*node, Part::Scope)
        };
        let mut all: Vec<Definition> = Vec::new();
        for routine in &routines {
            let statements = descendants(routine.body).into_iter().filter(runs).map(lines_of).collect();
            let mut own =
                Definition { is_routine: true, statements, ..self.definition(routine.name, routine.whole) };
            // A method's own name would lead to its namesakes in all other classes.
            if own.class.is_some()
                && self.names_in(routine.whole).filter(|name| *name == routine.name).count() == 1
            {
                own.mentions.remove(routine.name);
            }
            all.push(own);
        }
        let mut waiting = children(self.root());
        while let Some(node) = waiting.pop() {
            let inner =
                ["definition", "declaration"].iter().find_map(|field| node.child_by_field_name(field));
            let main = inner.unwrap_or(node);
            if self.is_any(node, &[Part::Inert, Part::Attribute]) {
                continue;
            }
            if self.is_any(main, &[Part::Class, Part::Module]) {
                waiting.extend(main.child_by_field_name("body").map(children).unwrap_or_default());
            } else if let Some(imported) = self.syntax().imported.filter(|_| self.is(node, Part::Import)) {
                all.extend(imported(node, &self.text).into_iter().map(|(name, said)| {
                    Definition {
                        fingerprint: self.qualified(fnv::FnvBuildHasher::default().hash_one(&said), node),
                        mentions: said
                            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                            .rfind(|word| !word.is_empty() && *word != name)
                            .map(String::from)
                            .into_iter()
                            .collect(),
                        ..self.definition(&name, node)
                    }
                }));
            } else if !self.is_docstring(node) && routines.iter().all(|routine| routine.node != main) {
                all.extend(self.names_defined(main).into_iter().map(|name| self.definition(name, node)));
            }
        }
        all
    }

    /// The decorators and the bases of each class that is inside no routine.
    pub fn class_heads(&self) -> Vec<Definition> {
        let (mut heads, mut waiting) = (Vec::new(), children(self.root()));
        while let Some(node) = waiting.pop() {
            let inner =
                ["definition", "declaration"].iter().find_map(|field| node.child_by_field_name(field));
            let class = Some(inner.unwrap_or(node)).filter(|_| !self.is(node, Part::Inert));
            let body = class.and_then(|class| class.child_by_field_name("body"));
            waiting.extend(body.filter(|_| self.is(node, Part::Module)).into_iter().flat_map(children));
            let class = class.filter(|main| self.is(*main, Part::Class));
            let name = class.and_then(self.syntax().class_name);
            let (Some(class), Some(name), Some(body)) = (class, name, body) else { continue };
            let outer = children(node).into_iter().filter(|_| node != class);
            let parts = Vec::from_iter(
                outer
                    .chain(children(class))
                    .filter(|part| ![class, name, body].contains(part) && !is_comment(*part)),
            );
            heads.push(Definition {
                is_class_head: true,
                class: None,
                lines: *lines_of(node).start()..=*lines_of(name).end(),
                fingerprint: self.qualified(self.joint_fingerprint(0, &parts), node),
                mentions: parts
                    .iter()
                    .chain([&name])
                    .flat_map(|part| self.names_in(*part))
                    .map(String::from)
                    .collect(),
                ..self.definition(self.of(name), name)
            });
            waiting.extend(children(body));
        }
        heads
    }

    fn remarks_in(&self, node: Node<'_>) -> HashSet<usize> {
        let stands_alone = |inner: &Node<'_>| {
            let before = self.text[..inner.start_byte()].rsplit('\n').next().unwrap_or_default();
            let after = self.text[inner.end_byte()..].split('\n').next().unwrap_or_default();
            before.trim().is_empty() && after.trim().is_empty()
        };
        let all =
            descendants(node).into_iter().flat_map(|own| Vec::from_iter(own.named_children(&mut own.walk())));
        let remarks = all.chain([node]).filter(|inner| is_comment(*inner) || self.is_docstring(*inner));
        remarks.filter(stands_alone).flat_map(lines_of).collect()
    }

    /// Whether the two differ only in comments, docstrings and layout.
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.fingerprint(self.root()) == other.fingerprint(other.root())
    }

    fn is_docstring(&self, node: Node<'_>) -> bool {
        self.is(node, Part::ExpressionStatement)
            && matches!(children(node)[..], [only] if self.is(only, Part::Docstring))
    }

    fn names_defined(&self, statement: Node<'_>) -> Vec<&str> {
        let holders = match self.is(statement, Part::Import) {
            true => vec![statement],
            false => [statement].into_iter().chain(children(statement)).filter_map(assigned_in).collect(),
        };
        let names: Vec<&str> = holders.into_iter().flat_map(|holder| self.names_in(holder)).collect();
        if names.is_empty() { vec![""] } else { names }
    }

    /// The variable at the head of `x.a[k] = ...` or of `x.add(...)`.
    fn altered_by(&self, statement: Node<'_>) -> Option<String> {
        let action = statement.named_child(0).filter(|_| self.is(statement, Part::ExpressionStatement))?;
        let receiver = || action.child_by_field_name("function")?.child_by_field_name("object");
        let subject = action.child_by_field_name("left").or_else(receiver);
        std::iter::successors(subject, |outer| outer.named_child(0)).last().map(|head| self.of(head).into())
    }

    fn is_export_list(&self, node: Node<'_>) -> bool {
        children(node).into_iter().any(|child| self.is(child, Part::ExportList))
    }

    fn run_on_load(&self, name: &str, node: Node<'_>) -> HashSet<String> {
        // What stands under an `if` is mostly a script's entry, which an import does not run.
        let is_bare = name.is_empty() && !self.is(node, Part::If) && !self.is_export_list(node);
        let running = match self.is(node, Part::Loop) || is_bare {
            true => vec![node],
            false => children(node).into_iter().filter(|child| self.is(*child, Part::Decorator)).collect(),
        };
        running.into_iter().flat_map(|node| self.names_in(node)).map(String::from).collect()
    }

    fn definition(&self, name: &str, node: Node<'_>) -> Definition {
        // An import says the same of each name, whatever others stand beside it.
        let origin = node.child_by_field_name("module_name").or(node.child_by_field_name("source"));
        let is_alias =
            |inner: &Node<'_>| inner.child_by_field_name("alias").is_some_and(|own| self.of(own) == name);
        let original = Some(node)
            .filter(|node| self.is(*node, Part::Import))
            .and_then(|node| descendants(node).into_iter().find(is_alias)?.child_by_field_name("name"));
        let above = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
        let attributes = above.take_while(|above| self.is(*above, Part::Attribute) || is_comment(*above));
        let first = attributes.clone().filter(|above| !is_comment(*above)).last();
        let first_line = *lines_of(first.unwrap_or(node)).start();
        let attributes = attributes.filter(|above| *lines_of(*above).start() >= first_line);
        Definition {
            name: name.into(),
            class: self.class_of(node).map(String::from),
            is_routine: false,
            is_constructor: self.syntax().constructors.contains(&name),
            is_implicit: self.syntax().implicit_methods.is_some_and(|start| name.starts_with(start))
                || self.is(node, Part::Implicit),
            is_macro: self.is(node, Part::Macro),
            is_class_head: false,
            is_export_list: self.is_export_list(node),
            lines: first_line..=*lines_of(node).end(),
            remarks: attributes
                .flat_map(|above| self.remarks_in(above))
                .chain(self.remarks_in(node))
                .collect(),
            fingerprint: self.qualified(self.fingerprint(origin.unwrap_or(node)), node)
                ^ original.map_or(0, |own| self.fingerprint(own).rotate_left(1)),
            mentions: self
                .names_in(node)
                .filter(|_| !self.is(node, Part::Import))
                .chain(original.map(|own| self.of(own)))
                .map(String::from)
                .collect(),
            alters: descendants(node).into_iter().filter_map(|inner| self.altered_by(inner)).collect(),
            run_on_load: self.run_on_load(name, node),
            statements: Vec::new(),
        }
    }

    fn joint_fingerprint(&self, start: u64, parts: &[Node<'_>]) -> u64 {
        parts.iter().fold(start, |all, part| all.rotate_left(1) ^ self.fingerprint(*part))
    }

    /// A definition's fingerprint, with that of what qualifies it from outside.
    fn qualified(&self, own: u64, node: Node<'_>) -> u64 {
        self.joint_fingerprint(own, &(self.syntax().qualifiers)(node, &self.text))
    }

    fn fingerprint(&self, node: Node<'_>) -> u64 {
        let (mut hasher, mut waiting) = (fnv::FnvHasher::default(), vec![(node, 0)]);
        while let Some((node, depth)) = waiting.pop() {
            if is_comment(node) || self.is_docstring(node) || self.is(node, Part::Inert) {
                continue;
            }
            (node.kind_id(), depth).hash(&mut hasher);
            if node.child_count() == 0 || self.is(node, Part::Text) {
                self.of(node).hash(&mut hasher);
            } else {
                waiting.extend(node.children(&mut node.walk()).map(|child| (child, depth + 1)));
            }
        }
        hasher.finish()
    }
}

/// The part of a node that says what it defines.
fn assigned_in(node: Node<'_>) -> Option<Node<'_>> {
    ["left", "name", "declarator", "property"].iter().find_map(|field| node.child_by_field_name(field))
}
