//! Calls as nodes, and each group that was judged as an edge between its calls. A wrong call fails
//! with most of the calls that relations tie it to; a right one only with the odd wrong neighbour.

use std::time::Instant;

use indexmap::{IndexMap, IndexSet};

use super::condition::Example;
use crate::engine::{Judge, Label, Session};
use crate::groups::Group;
use crate::lang::{FunctionId, Value};
use crate::target::Halt;

/// How much likelier than its partners a call must be to take the blame.
const MARGIN: f64 = 1.2;

pub type Call = (FunctionId, Vec<Value>);

#[derive(Default)]
pub struct Node {
    pub edges: Vec<usize>,
    is_expanded: bool,
}

pub struct Graph<'j> {
    /// Each relation, and valid values for the variables that are not parameters.
    pub judges: Vec<(Judge<'j>, Vec<Vec<Value>>)>,
    pub nodes: IndexMap<Call, Node>,
    /// The nodes of each edge, and the relations that failed on them.
    pub edges: IndexMap<Vec<usize>, Vec<usize>>,
    /// Each judged group as its relation, its edge and whether it failed.
    pub groups: IndexSet<(usize, usize, bool)>,
    pub deadline: Instant,
}

impl Graph<'_> {
    pub fn node(&mut self, call: Call) -> usize {
        let entry = self.nodes.entry(call);
        let at = entry.index();
        entry.or_default();
        at
    }

    pub fn add(&mut self, relation: usize, labelled: Vec<(Group, Label)>) {
        for (group, label) in
            labelled.into_iter().filter(|(_, label)| matches!(label, Label::Pass | Label::Violation))
        {
            let mut ends: Vec<usize> = group
                .calls
                .records
                .into_iter()
                .filter(|it| it.is_telling())
                .map(|it| self.node((it.function, it.args)))
                .collect();
            ends.sort_unstable();
            let (edge, is_new) =
                self.edges.get_index_of(&ends).map_or((self.edges.len(), true), |at| (at, false));
            ends.iter().filter(|_| is_new).for_each(|&end| self.nodes[end].edges.push(edge));
            self.edges.entry(ends).or_default().extend((label == Label::Violation).then_some(relation));
            self.groups.insert((relation, edge, label == Label::Violation));
        }
    }

    pub fn failures(&self, node: usize) -> impl Iterator<Item = usize> {
        self.nodes[node].edges.iter().copied().filter(|&edge| !self.edges[edge].is_empty())
    }

    pub fn ends(&self, edge: usize) -> &[usize] {
        self.edges.get_index(edge).map_or(&[], |(ends, _)| ends)
    }

    pub fn suspicion(&self, node: usize) -> f64 {
        self.failures(node).count() as f64 / self.nodes[node].edges.len().max(1) as f64
    }

    /// Runs every relation with each of `nodes` as its source.
    fn expand(&mut self, session: &mut Session<'_>, mut nodes: Vec<usize>) -> Result<(), Halt> {
        nodes.retain(|&node| !std::mem::replace(&mut self.nodes[node].is_expanded, true));
        for relation in 0..self.judges.len() {
            let (judge, samples) = &self.judges[relation];
            let names = judge.plan.relation.variable_names();
            let point = |&node: &usize| {
                let ((function, args), _) = self
                    .nodes
                    .get_index(node)
                    .filter(|((_, args), _)| crate::lang::Recipe::operation(args).is_none())?;
                let mut vars = samples
                    .get(node % samples.len().max(1))
                    .filter(|_| judge.plan.relation.functions.contains(function))?
                    .clone();
                for (param, arg) in judge.plan.functions[*function].params().iter().zip(args) {
                    vars[names.iter().position(|name| *name == param.name)?] = arg.clone();
                }
                Some(vars)
            };
            let labelled = session.label_points(judge, nodes.iter().filter_map(point).collect())?;
            self.add(relation, labelled);
        }
        Ok(())
    }

    /// Explores far enough around `nodes` to judge them: their failing partners, and the partners of those.
    pub fn explore(&mut self, session: &mut Session<'_>, nodes: &[usize]) -> Result<(), Halt> {
        self.expand(session, nodes.to_vec())?;
        let failing: Vec<usize> = nodes
            .iter()
            .flat_map(|&node| self.failures(node))
            .flat_map(|edge| self.ends(edge))
            .copied()
            .collect();
        self.expand(session, failing.clone())?;
        let partners = failing
            .iter()
            .flat_map(|&node| &self.nodes[node].edges)
            .flat_map(|&edge| self.ends(edge))
            .copied();
        if session.has_time_until(self.deadline) { self.expand(session, partners.collect()) } else { Ok(()) }
    }

    /// `None` if the evidence is as strong against its partners.
    pub fn is_wrong(&self, node: usize) -> Option<bool> {
        let rival = |edge: usize| {
            self.ends(edge).iter().filter(|&&it| it != node).map(|&it| self.suspicion(it)).fold(0.0, f64::max)
        };
        let (own, rivals): (f64, Vec<f64>) = (self.suspicion(node), self.failures(node).map(rival).collect());
        if rivals.iter().any(|rival| own > MARGIN * rival) {
            return Some(true);
        }
        (!self.nodes[node].edges.is_empty() && rivals.iter().all(|rival| *rival > MARGIN * own))
            .then_some(false)
    }

    /// Examples from as many of these calls as there is time for. `belongs` picks this cause's wrong calls.
    pub fn examples(
        &mut self,
        session: &mut Session<'_>,
        calls: Vec<Call>,
        belongs: &impl Fn(&Self, usize) -> bool,
    ) -> Result<Vec<Example>, Halt> {
        let (mut examples, mut done) = (Vec::new(), 0);
        while done < calls.len() && session.has_time_until(self.deadline) {
            let some = &calls[done..calls.len().min(3 * done + 4)];
            let nodes: Vec<usize> = some.iter().map(|call| self.node(call.clone())).collect();
            self.explore(session, &nodes)?;
            let verdicts = nodes
                .iter()
                .map(|&node| self.is_wrong(node).filter(|&is_wrong| !is_wrong || belongs(self, node)));
            examples.extend(
                some.iter()
                    .zip(verdicts)
                    .filter_map(|(call, inside)| Some(Example { vars: call.1.clone(), inside: inside? })),
            );
            done += some.len();
        }
        Ok(examples)
    }
}
