//! What a change adds to a file of tests, as scripts that each end in one expression of the code under test.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexMap;
use tree_sitter::Node;

use super::additions::Additions;
use super::slices::{Slice, Slicer};
use super::steps::{Names, Step};
use super::{Part, Source, children, descendants, line_of, lines_of};
use crate::languages::testing::{Script, ScriptStep, Testing};

const MOST_SCRIPTS: usize = 1000;

#[derive(Default)]
pub struct AddedTests {
    pub scripts: IndexMap<Script, Origin>,
    /// The added calls that may be of the code under test, whether or not a script could be made of them.
    pub calls: Vec<AddedCall>,
    pub has_imports: bool,
}

/// Where a script is from.
pub struct Origin {
    pub line: usize,
    /// The name that its expression calls, if that is a call.
    pub callee: Option<String>,
    /// The parts of the file that it runs.
    pub bytes: Vec<Range<usize>>,
}

pub struct AddedCall {
    pub callee: String,
    pub line: usize,
    pub byte: usize,
}

impl Source {
    /// `packages` are the names by which the project's own code is imported.
    pub fn scripts(&self, added: &Additions, packages: &HashSet<String>) -> AddedTests {
        let Some(testing) = self.syntax().testing else { return AddedTests::default() };
        let is_own = |step: &Step| {
            (testing.modules)(step.code.text())
                .into_iter()
                .any(|module| module == "." || packages.contains(module))
        };
        let mut tests = AddedTests {
            has_imports: children(self.root()).into_iter().any(|own| self.is(own, Part::Import)),
            ..AddedTests::default()
        };
        let mut slicer = Slicer::new(self, testing, added);
        for node in self.parts_with_edits(added, testing).into_iter().flat_map(descendants) {
            let Some((last, callee)) = self.expression(node, testing) else { continue };
            let mut outer = std::iter::successors(Some(node), Node::parent);
            let is_new = added.has_any(lines_of(outer.find(|own| self.is_statement(*own)).unwrap_or(node)));
            let mut slices = slicer.slices(node, last.needs.clone());
            slices.retain(|slice| is_new || slice.steps.iter().any(|step| step.is_among(added)));
            slices.retain(|slice| slice.is_blocked || slice.steps.iter().chain([&last]).any(is_own));
            let (line, byte) = (line_of(node), node.start_byte());
            let call = callee.clone().filter(|_| !slices.is_empty());
            tests.calls.extend(call.map(|callee| AddedCall { callee, line, byte }));
            for slice in slices.into_iter().filter(|slice| !slice.is_blocked && !last.is_check) {
                if tests.scripts.len() < MOST_SCRIPTS {
                    let (script, origin) = self.script(slice, &last, (line, callee.clone()));
                    let bytes = origin.bytes.clone();
                    tests.scripts.entry(script).or_insert(origin).bytes.extend(bytes);
                }
            }
        }
        tests
    }

    /// The outermost functions and statements that have an added line, or that read a value which has one.
    fn parts_with_edits(&self, added: &Additions, testing: &Testing) -> Vec<Node<'_>> {
        let is_added =
            |node: &Node<'_>| added.has_any(lines_of(*node)) || added.has_cases_for(self.of(*node));
        let top = children(self.root());
        let steps = top.iter().filter(|own| is_added(own)).flat_map(|own| self.steps(*own, testing));
        let edited = Names::from_iter(steps.filter(|step| step.is_among(added)).flat_map(|step| step.sets));
        let is_edited =
            |node: &Node<'_>| is_added(node) || self.names_in(*node).any(|name| edited.contains(name));
        top.into_iter().filter(|own| !self.is(*own, Part::Import)).filter(is_edited).collect()
    }

    /// The node as a script's last step, with the name that it calls: if it is a call, an operation, or what a check
    /// looks at.
    fn expression(&self, node: Node<'_>, testing: &Testing) -> Option<(Step, Option<String>)> {
        let name_of = |callee: Node<'_>| self.path_of(callee).first().map(|name| name.to_string());
        let callee = self.callee(node).and_then(name_of);
        let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
        if let (Some(check), [_, function, rest @ ..]) = (&callee, &arguments[..])
            && testing.error_checks.contains(&check.as_str())
            && let Some(name) = name_of(*function).filter(|_| self.callee(*function).is_none())
        {
            let listed = Vec::from_iter(rest.iter().map(|argument| self.unindented(*argument))).join(", ");
            let code = ScriptStep::Statement(format!("{}({listed})", self.of(*function)));
            let needs = arguments[1..].iter().flat_map(|argument| self.variables(*argument, &[])).collect();
            return Some((Step { code, needs, is_check: false, ..self.step(node, testing) }, Some(name)));
        }
        let is_reported = || {
            let parent = node.parent().unwrap_or(node);
            let check = parent.parent().filter(|call| call.child_by_field_name("arguments") == Some(parent));
            let is_statement = |call: Node<'_>| call.parent().is_some_and(|own| self.is_statement(own));
            let is_check = |call: Node<'_>| is_statement(call) || self.step(call, testing).is_check;
            (self.is(parent, Part::Assertion) || check.is_some_and(is_check))
                && node.child_by_field_name("body").is_none()
                && !self.is_any(node, &[Part::Keyword, Part::Spread])
        };
        // A call that is given a block of statements only arranges the tests in it.
        let is_arranging = || {
            node.parent().is_some_and(|own| self.is(own, Part::ExpressionStatement))
                && arguments
                    .last()
                    .and_then(|last| last.child_by_field_name("body"))
                    .is_some_and(|body| self.is(body, Part::Block))
                && node.end_position().row > node.start_position().row
                && self.step(node, testing).is_check
        };
        let is_expression = self.is_any(node, &[Part::Call, Part::Binary]) || is_reported();
        (is_expression && !is_arranging()).then(|| (self.step(node, testing), callee))
    }

    fn script(&self, slice: Slice, last: &Step, (line, callee): (usize, Option<String>)) -> (Script, Origin) {
        let bytes = Vec::from_iter(slice.steps.iter().chain([last]).map(|step| step.bytes.clone()));
        let mut steps = Vec::from_iter(slice.steps.into_iter().rev().map(|step| step.code));
        steps.dedup_by(|a, b| a == b && *a == ScriptStep::Scope);
        (Script { steps, expression: last.code.text().into() }, Origin { line, callee, bytes })
    }
}
