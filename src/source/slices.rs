//! For an expression in a test, the statements before it that it needs.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use tree_sitter::Node;

use super::additions::Additions;
use super::steps::{Names, Step, target_of};
use super::{Part, Source, children, lines_of};
use crate::languages::reading::regex;
use crate::languages::testing::{ScriptStep, Table, Testing};

/// Of the rows of the tables and loops around one expression.
const MOST_ROWS: usize = 40;
/// Of a loop whose items are not written out.
const FIRST_ITEMS: usize = 4;

/// Made from the inside out, so its last step runs first.
#[derive(Clone, Default)]
pub struct Slice {
    pub steps: Vec<Step>,
    needs: Names,
    /// It needs what only the test runner can give, such as a fixture.
    pub is_blocked: bool,
}

impl Slice {
    fn take(&mut self, step: &Step) {
        self.needs.retain(|name| !step.sets.contains(name));
        self.needs.extend(step.needs.iter().cloned());
        self.steps.push(step.clone());
    }

    fn wants(&self, step: &Step) -> bool {
        !self.needs.is_disjoint(&step.sets) || (!self.needs.is_disjoint(&step.changes) && !step.is_check)
    }

    /// `given` are the names that only the runner sets. A statement that merely reports to it is left out.
    fn take_from(&mut self, earlier: &[Step], given: &Names) {
        for step in earlier.iter().rev() {
            if self.wants(step) && (step.needs.is_disjoint(given) || !self.needs.is_disjoint(&step.sets)) {
                self.take(step);
            }
        }
    }

    /// A test runs once all of its file has, so the order in which names are set there does not matter.
    fn take_from_file(&mut self, all: &[Step]) {
        let mut taken = BTreeSet::new();
        while let Some(at) = (0..all.len()).find(|at| !taken.contains(at) && self.wants(&all[*at])) {
            taken.insert(at);
            self.needs.extend(all[at].needs.iter().cloned());
        }
        let is_unset = |name: &String| taken.iter().all(|&at| !all[at].sets.contains(name));
        if self.needs.iter().any(is_unset) {
            taken.extend((0..all.len()).filter(|&at| all[at].sets.contains("*")));
        }
        self.steps.extend(taken.into_iter().rev().map(|at| all[at].clone()));
    }
}

pub struct Slicer<'a> {
    source: &'a Source,
    testing: &'a Testing,
    added: &'a Additions,
    /// By the id of a block, the steps of its statements; and those of its setups.
    blocks: HashMap<usize, Rc<[Vec<Step>; 2]>>,
}

impl<'a> Slicer<'a> {
    pub fn new(source: &'a Source, testing: &'a Testing, added: &'a Additions) -> Self {
        Self { source, testing, added, blocks: HashMap::new() }
    }

    /// One for each row of the tables that the expression reads.
    pub fn slices(&mut self, expression: Node<'a>, needs: Names) -> Vec<Slice> {
        let source = self.source;
        let chain = Vec::from_iter(std::iter::successors(Some(expression), Node::parent));
        let given = Names::from_iter(chain[1..].iter().flat_map(|outer| self.given_by_runner(*outer)));
        let mut slices = vec![Slice { needs, ..Slice::default() }];
        for (inner, outer) in chain.iter().zip(&chain[1..]).map(|(inner, outer)| (*inner, *outer)) {
            let is_body =
                ["body", "definition"].iter().any(|field| outer.child_by_field_name(field) == Some(inner));
            if outer.parent().is_none() || source.is(outer, Part::Block) {
                self.pass_block(&mut slices, (outer, inner), &given);
            } else if is_body {
                slices = self.pass_head(slices, outer);
            }
        }
        slices
    }

    fn tables(&self, outer: Node<'a>) -> Vec<Table<'a>> {
        let source = self.source;
        match outer.child_by_field_name("left").zip(outer.child_by_field_name("right")) {
            Some((target, rows)) if source.is(outer, Part::Loop) => {
                let target = source.of(target).to_string();
                vec![Table { rows, target_of_list: target.clone(), target }]
            }
            _ if source.is(outer, Part::Routine) => (self.testing.tables)(outer, &source.text),
            _ => Vec::new(),
        }
    }

    fn given_by_runner(&self, outer: Node<'a>) -> Names {
        let mut names = self.source.parameters(outer);
        if !names.is_empty() {
            let filled =
                Names::from_iter(self.tables(outer).iter().flat_map(|table| words(&table.target_of_list)));
            names.retain(|name| {
                !filled.contains(name) && self.testing.receiver.is_none_or(|(own, _)| own != name)
            });
        }
        names
    }

    fn pass_block(&mut self, slices: &mut [Slice], (block, inner): (Node<'a>, Node<'a>), given: &Names) {
        let (source, known) = (self.source, self.steps_of(block));
        let [steps, setups] = &*known;
        let is_class = block.parent().is_some_and(|outer| source.is(outer, Part::Class));
        let own = inner.byte_range();
        let split = steps.partition_point(|step| step.bytes.start < own.start);
        let others = |steps: &[Step]| {
            Vec::from_iter(steps.iter().filter(|step| !own.contains(&step.bytes.start)).cloned())
        };
        let (setups, all) =
            (others(setups), if block.parent().is_none() { others(steps) } else { Vec::new() });
        for slice in slices {
            slice.take_from(&setups, given);
            match self.testing.receiver {
                Some((name, blank)) if is_class && slice.needs.contains(name) => slice
                    .take(&Step { sets: [name.into()].into(), ..plain(ScriptStep::Statement(blank.into())) }),
                _ if is_class => {}
                _ if block.parent().is_none() => slice.take_from_file(&all),
                _ => slice.take_from(&steps[..split], given),
            }
            slice.steps.push(plain(ScriptStep::Scope));
        }
    }

    fn steps_of(&mut self, block: Node<'a>) -> Rc<[Vec<Step>; 2]> {
        let (source, testing) = (self.source, self.testing);
        let setup = |statement: Node<'a>| {
            let call = statement.named_child(0).and_then(|call| Some((source.callee(call)?, call)));
            let (name, routine) = match call {
                Some((callee, call)) => (callee, *children(call.child_by_field_name("arguments")?).last()?),
                None => (statement.child_by_field_name("name")?, statement),
            };
            routine
                .child_by_field_name("body")
                .filter(|_| testing.setups.contains(&source.of(name)))
                .map(children)
        };
        let steps = |statements: Vec<Node<'_>>| {
            Vec::from_iter(statements.into_iter().flat_map(|statement| source.steps(statement, testing)))
        };
        let made = || {
            let (setups, others): (Vec<_>, Vec<_>) =
                children(block).into_iter().partition(|own| setup(*own).is_some());
            Rc::new([steps(others), steps(setups.into_iter().filter_map(setup).flatten().collect())])
        };
        self.blocks.entry(block.id()).or_insert_with(made).clone()
    }

    /// What a function's parameters, a loop's variable or a context give to its body.
    fn pass_head(&self, mut slices: Vec<Slice>, outer: Node<'a>) -> Vec<Slice> {
        let (source, given) = (self.source, self.given_by_runner(outer));
        slices.iter_mut().for_each(|slice| slice.is_blocked |= !slice.needs.is_disjoint(&given));
        for table in self.tables(outer) {
            let rows = self.rows(&table);
            let filled = |slice: Slice| match rows.iter().any(|row| slice.wants(row)) {
                false => vec![slice],
                true => Vec::from_iter(rows.iter().map(|row| {
                    let mut own = slice.clone();
                    own.take(row);
                    own
                })),
            };
            slices = slices.into_iter().flat_map(filled).take(MOST_ROWS).collect();
        }
        let start = outer.child_by_field_name("initializer").map(|own| source.steps(own, self.testing));
        let contexts = (self.testing.contexts)(outer).into_iter().map(|context| Step {
            code: ScriptStep::Context(source.unindented(context)),
            ..source.step(context, self.testing)
        });
        let contexts = Vec::from_iter(contexts.filter(|context| !context.is_check));
        for slice in &mut slices {
            slice.take_from(start.as_deref().unwrap_or_default(), &given);
            contexts.iter().rev().for_each(|context| slice.take(context));
        }
        slices
    }

    /// The rows that the change adds, if it adds any.
    fn rows(&self, table: &Table<'a>) -> Vec<Step> {
        let (source, testing) = (self.source, self.testing);
        let step = |node: Node<'_>, target: &str, value: &str| Step {
            code: ScriptStep::Statement((testing.bind)(target, value)),
            sets: words(target).collect(),
            ..source.step(node, testing)
        };
        let Some(list) = self.written_list(table.rows) else {
            let item = |at| {
                step(table.rows, &table.target_of_list, &(testing.item)(&source.unindented(table.rows), at))
            };
            let new = BTreeSet::from_iter(self.added.case_files.iter().flat_map(|file| file.rows.clone()));
            let places = if new.is_empty() { BTreeSet::from_iter(0..FIRST_ITEMS) } else { new };
            return places.into_iter().take(MOST_ROWS).map(item).collect();
        };
        let mut rows = children(list);
        let is_added = |row: &Node<'_>| self.added.has_any(lines_of(*row));
        if rows.iter().any(is_added) {
            rows.retain(is_added);
        }
        let row = |row: Node<'_>| {
            let target = if source.is(row, Part::List) { &table.target_of_list } else { &table.target };
            step(row, target, &source.unindented(row))
        };
        rows.into_iter().take(MOST_ROWS).map(row).collect()
    }

    /// The list itself, or the one that its name is given in a scope around it.
    fn written_list(&self, rows: Node<'a>) -> Option<Node<'a>> {
        let source = self.source;
        let statements = std::iter::successors(rows.parent(), Node::parent).flat_map(children);
        let bindings = statements.flat_map(|own| [vec![own], children(own)].concat());
        let is_its = |binding: &Node<'_>| {
            source.is(*binding, Part::Binding)
                && target_of(*binding).is_some_and(|name| source.of(name) == source.of(rows))
        };
        let named = bindings.take_while(|_| source.is(rows, Part::Variable)).filter(is_its);
        let mut lists = [rows].into_iter().chain(named.filter_map(|binding| children(binding).pop()));
        let has_spread =
            |list: &Node<'_>| children(*list).into_iter().any(|own| source.is(own, Part::Spread));
        lists.find(|list| source.is(*list, Part::List)).filter(|list| !has_spread(list))
    }
}

fn words(target: &str) -> impl Iterator<Item = String> {
    regex!(r"[\w$]+").find_iter(target).map(|word| word.as_str().into())
}

/// A step that stands nowhere in the file.
fn plain(code: ScriptStep) -> Step {
    let [needs, sets, changes] = Default::default();
    Step { code, bytes: 0..0, lines: None, needs, sets, changes, is_check: false }
}
