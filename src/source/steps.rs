//! What one statement of a test sets, changes and needs.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use tree_sitter::Node;

use super::additions::Additions;
use super::{Part, Source, children, descendants, lines_of};
use crate::languages::testing::{QUOTED_BREAK, ScriptStep, Testing};

pub type Names = BTreeSet<String>;

#[derive(Clone)]
pub struct Step {
    pub code: ScriptStep,
    pub bytes: Range<usize>,
    /// `None` for an import, whose edits are no part of a test.
    pub lines: Option<RangeInclusive<usize>>,
    pub needs: Names,
    /// Whatever they held before does not matter after it.
    pub sets: Names,
    pub changes: Names,
    /// It calls the test runner.
    pub is_check: bool,
}

impl Step {
    pub fn is_among(&self, added: &Additions) -> bool {
        self.lines.clone().is_some_and(|lines| added.has_any(lines)) || added.has_cases_for(self.code.text())
    }
}

impl Source {
    /// An import is one step for each name.
    pub(super) fn steps(&self, statement: Node<'_>, testing: &Testing) -> Vec<Step> {
        let statement = statement.child_by_field_name("declaration").unwrap_or(statement);
        let whole = self.step(statement, testing);
        if self.is(statement, Part::Import) {
            let step = |(name, code)| Step {
                code: ScriptStep::Statement(code),
                lines: None,
                needs: Names::new(),
                sets: [name].into(),
                ..whole.clone()
            };
            return (testing.imports)(statement, &self.text).into_iter().map(step).collect();
        }
        let main = statement.child_by_field_name("definition").unwrap_or(statement);
        if let Some(name) = main.child_by_field_name("name") {
            let needs = self.variables(statement, &[name]);
            return vec![Step { sets: [self.of(name).into()].into(), needs, ..whole }];
        }
        let bindings =
            [statement].into_iter().chain(children(statement)).filter(|own| self.is(*own, Part::Binding));
        let targets = Vec::from_iter(bindings.filter_map(target_of).filter(|own| self.owner(*own).is_none()));
        let changes = descendants(statement).into_iter().flat_map(|node| self.changed_by(node, testing));
        vec![Step {
            sets: targets.iter().flat_map(|target| self.variables(*target, &[])).collect(),
            needs: self.variables(statement, &targets),
            changes: changes.collect(),
            ..whole
        }]
    }

    /// One that only reads.
    pub(super) fn step(&self, node: Node<'_>, testing: &Testing) -> Step {
        let callees = descendants(node).into_iter().filter_map(|inner| self.callee(inner));
        Step {
            code: ScriptStep::Statement(self.unindented(node)),
            bytes: node.byte_range(),
            lines: Some(lines_of(node)),
            needs: self.variables(node, &[]),
            sets: Names::new(),
            changes: Names::new(),
            is_check: callees.flat_map(|callee| self.path_of(callee)).any(testing.is_runners),
        }
    }

    pub(super) fn callee<'t>(&self, call: Node<'t>) -> Option<Node<'t>> {
        let fields = ["function", "constructor"].into_iter().filter(|_| self.is(call, Part::Call));
        fields.filter_map(|field| call.child_by_field_name(field)).next()
    }

    /// The names of `a.b().c`, the last first.
    pub(super) fn path_of(&self, node: Node<'_>) -> Vec<&str> {
        let last_name = |node: Node<'_>| {
            let member =
                ["attribute", "property"].into_iter().find_map(|field| node.child_by_field_name(field));
            member.or(Some(node)).filter(|name| self.is(*name, Part::Name)).map(|name| self.of(name))
        };
        std::iter::successors(Some(node), |outer| self.owner(*outer)).filter_map(last_name).collect()
    }

    /// What a member, an item or a call's result is taken from.
    fn owner<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        let indexed = node.named_child(0).filter(|_| self.is(node, Part::Subscript));
        node.child_by_field_name("object").or(indexed).or(self.callee(node))
    }

    /// The variables that a node may assign to, or change by a call that is made for its effect.
    fn changed_by(&self, node: Node<'_>, testing: &Testing) -> Vec<String> {
        if self.is(node, Part::Import) {
            return (testing.imports)(node, &self.text).into_iter().map(|(name, _)| name).collect();
        }
        let is_bare = |own: &Node<'_>| self.is(*own, Part::ExpressionStatement) || self.is(*own, Part::Await);
        let subjects = match self.callee(node) {
            Some(callee) if node.parent().as_ref().is_some_and(is_bare) => {
                let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
                let passed = arguments.into_iter().filter(|argument| self.is(*argument, Part::Variable));
                passed.chain(self.owner(callee)).collect()
            }
            _ if self.is(node, Part::Increment) || self.is(node, Part::Deletion) => children(node),
            _ if self.is(node, Part::Binding) => Vec::from_iter(target_of(node)),
            _ => Vec::from_iter(node.child_by_field_name("left").filter(|_| !self.is(node, Part::Binary))),
        };
        let head = |subject| std::iter::successors(Some(subject), |outer| self.owner(*outer)).last();
        subjects.into_iter().filter_map(head).flat_map(|head| self.variables(head, &[])).collect()
    }

    /// Those that a node reads from outside itself, but for those within `targets`.
    pub(super) fn variables(&self, node: Node<'_>, targets: &[Node<'_>]) -> Names {
        let all = descendants(node);
        let own = Names::from_iter(all.iter().flat_map(|inner| self.parameters(*inner)));
        let is_read = |name: &&Node<'_>| {
            let is_label = |parent: Node<'_>| {
                parent.child_by_field_name("attribute") == Some(**name)
                    || (self.is(parent, Part::Keyword) && parent.named_child(0) == Some(**name))
            };
            self.is_any(**name, &[Part::Variable, Part::Shorthand])
                && !name.parent().is_some_and(is_label)
                && targets.iter().all(|target| !target.byte_range().contains(&name.start_byte()))
        };
        let names = all.iter().filter(is_read).map(|name| self.of(*name));
        names.filter(|name| !own.contains(*name)).map(String::from).collect()
    }

    /// Those of a function; none for any other node.
    pub(super) fn parameters(&self, function: Node<'_>) -> Names {
        let listed = function.child_by_field_name("parameters").map(children).unwrap_or_default();
        let names = |param: Node<'_>| {
            let named =
                ["name", "pattern", "left"].into_iter().find_map(|field| param.child_by_field_name(field));
            let typed = param.named_child(0).filter(|_| param.child_by_field_name("type").is_some());
            self.names_in(named.or(typed).unwrap_or(param)).map(String::from).collect::<Vec<_>>()
        };
        listed.into_iter().chain(function.child_by_field_name("parameter")).flat_map(names).collect()
    }

    /// A node's text, with its further lines moved left as far as its first is.
    pub(super) fn unindented(&self, node: Node<'_>) -> String {
        let texts = Vec::from_iter(descendants(node).into_iter().filter(|inner| self.is(*inner, Part::Text)));
        let before = self.text[..node.start_byte()].rsplit('\n').next().unwrap_or_default();
        let indent = &before[..before.len() - before.trim_start().len()];
        let (mut code, mut at) = (String::new(), node.start_byte());
        for line in self.of(node).split_inclusive('\n') {
            let is_continued = code.ends_with(QUOTED_BREAK);
            at += line.len();
            code += line.strip_prefix(indent).filter(|_| !is_continued && !code.is_empty()).unwrap_or(line);
            if line.ends_with('\n') && texts.iter().any(|text| text.byte_range().contains(&(at - 1))) {
                code.pop();
                code.push(QUOTED_BREAK);
            }
        }
        code
    }
}

pub fn target_of(binding: Node<'_>) -> Option<Node<'_>> {
    ["left", "name"].into_iter().find_map(|field| binding.child_by_field_name(field))
}
