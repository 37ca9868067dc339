//! Which of a failing group's calls is the wrong one, and which relations fail for one cause.
//!
//! Calls are nodes, and each group that was judged is an edge between its calls. A wrong call fails
//! with most of the calls that relations tie it to; a right one only with the odd wrong neighbour.

use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};

use super::condition::{Aim, Example, learn_by_experiment};
use super::group::Group;
use super::judge::Judge;
use super::result::{RelationReport, Status, WrongCall, Zone};
use super::session::Session;
use super::survey::Label;
use crate::lang::Value;
use crate::spec::{Relation, RelationText};
use crate::target::Halt;

const SURVEYED: usize = 200;
const SAMPLED: usize = 400;
/// How much likelier than its partners a call must be to take the blame.
const MARGIN: f64 = 1.2;
const LEAST_ACCURACY: f64 = 0.9;

pub type Call = (usize, Vec<Value>);

/// Relations that fail together, and groups of theirs: whether each failed, and its calls.
pub struct Cause {
    pub reports: Vec<usize>,
    pub groups: Vec<(bool, Vec<Call>)>,
}

#[derive(Default)]
struct Node {
    edges: Vec<usize>,
    is_expanded: bool,
}

struct Graph<'j> {
    /// Each relation, and valid values for the variables that are not parameters.
    judges: Vec<(Judge<'j>, Vec<Vec<Value>>)>,
    nodes: IndexMap<Call, Node>,
    /// The nodes of each edge, and the relations that failed on them.
    edges: IndexMap<Vec<usize>, Vec<usize>>,
    /// Each judged group as its relation, its edge and whether it failed.
    groups: IndexSet<(usize, usize, bool)>,
    deadline: Instant,
}

impl Graph<'_> {
    fn node(&mut self, call: Call) -> usize {
        let entry = self.nodes.entry(call);
        let at = entry.index();
        entry.or_default();
        at
    }

    fn add(&mut self, relation: usize, labelled: Vec<(Group, Label)>) {
        for (group, label) in
            labelled.into_iter().filter(|(_, label)| matches!(label, Label::Pass | Label::Violation))
        {
            let mut ends: Vec<usize> =
                group.calls.records.into_iter().map(|it| self.node((it.function, it.args))).collect();
            ends.sort_unstable();
            let (edge, is_new) =
                self.edges.get_index_of(&ends).map_or((self.edges.len(), true), |at| (at, false));
            ends.iter().filter(|_| is_new).for_each(|&end| self.nodes[end].edges.push(edge));
            self.edges.entry(ends).or_default().extend((label == Label::Violation).then_some(relation));
            self.groups.insert((relation, edge, label == Label::Violation));
        }
    }

    fn failures(&self, node: usize) -> impl Iterator<Item = usize> {
        self.nodes[node].edges.iter().copied().filter(|&edge| !self.edges[edge].is_empty())
    }

    fn ends(&self, edge: usize) -> &[usize] {
        self.edges.get_index(edge).map_or(&[], |(ends, _)| ends)
    }

    fn suspicion(&self, node: usize) -> f64 {
        self.failures(node).count() as f64 / self.nodes[node].edges.len().max(1) as f64
    }

    /// Runs every relation with each of `nodes` as its source.
    fn expand(&mut self, session: &mut Session<'_>, mut nodes: Vec<usize>) -> Result<(), Halt> {
        nodes.retain(|&node| !std::mem::replace(&mut self.nodes[node].is_expanded, true));
        for relation in 0..self.judges.len() {
            let (judge, samples) = &self.judges[relation];
            let names = judge.plan.relation.variable_names();
            let point = |&node: &usize| {
                let ((function, args), _) = self.nodes.get_index(node)?;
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
    fn explore(&mut self, session: &mut Session<'_>, nodes: &[usize]) -> Result<(), Halt> {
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
        if Instant::now() < self.deadline { self.expand(session, partners.collect()) } else { Ok(()) }
    }

    /// `None` if the evidence is as strong against its partners.
    fn is_wrong(&self, node: usize) -> Option<bool> {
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
    fn examples(
        &mut self,
        session: &mut Session<'_>,
        calls: Vec<Call>,
        belongs: &impl Fn(&Self, usize) -> bool,
    ) -> Result<Vec<Example>, Halt> {
        let (mut examples, mut done) = (Vec::new(), 0);
        while done < calls.len() && Instant::now() < self.deadline {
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

impl<'a> Session<'a> {
    /// Names the wrong call in each violated report, and sorts them by cause.
    pub fn blame(&mut self, reports: &mut [RelationReport], time: Duration) -> Result<Vec<Cause>, Halt> {
        let spec = self.spec;
        let is_plain = |it: &&Relation| {
            let is_repeatable =
                |function: &usize| self.is_loaded(*function) && !spec.functions[*function].is_stateful();
            it.text.min_pass_rate.is_none()
                && !it.text.is_expectation
                && it.functions.iter().all(is_repeatable)
        };
        let mut relations: Vec<&Relation> = spec.relations.iter().filter(is_plain).collect();
        let place = |report: &RelationReport, among: &[&Relation]| {
            among.iter().position(|it| it.name() == report.name).filter(|_| report.status == Status::Violated)
        };
        let functions: Vec<usize> = reports
            .iter()
            .filter_map(|it| place(it, &relations))
            .flat_map(|at| relations[at].functions.clone())
            .collect();
        // A relation that errs or hangs would only slow the others down.
        relations.retain(|it| {
            it.functions.iter().any(|function| functions.contains(function))
                && !reports.iter().any(|report| report.name == it.name() && report.status == Status::Error)
        });
        let failed: Vec<(usize, usize)> = reports
            .iter()
            .enumerate()
            .filter_map(|(at, report)| Some((at, place(report, &relations)?)))
            .collect();
        let with_samples = |relation: &&'a Relation| {
            let judge = self.judge(relation, self.draws("blame"));
            let samples = judge.plan.sample(16).into_iter().map(|group| group.vars).collect();
            (judge, samples)
        };
        let (start, judges) = (Instant::now(), relations.iter().map(with_samples).collect());
        let mut graph = Graph {
            judges,
            nodes: IndexMap::new(),
            edges: IndexMap::new(),
            groups: IndexSet::new(),
            deadline: start + time,
        };
        let mut blamed = Vec::new();
        for &(report, relation) in &failed {
            let Some(example) = &reports[report].counterexample else { continue };
            let vars: Vec<Value> = example.vars.iter().map(|(_, value)| value.clone()).collect();
            if super::run::is_too_large_to_explain(&vars) {
                continue;
            }
            let own = self.label_points(&graph.judges[relation].0, vec![vars])?;
            let calls: Vec<usize> = own
                .iter()
                .flat_map(|it| &it.0.calls.records)
                .map(|it| graph.node((it.function, it.args.clone())))
                .collect();
            graph.add(relation, own);
            if self.pace * ((relations.len().pow(2) * calls.len()) as f64) < time.as_secs_f64() {
                graph.explore(self, &calls)?;
                let surveyed = self.survey(&graph.judges[relation].0, SURVEYED, start + time / 4)?;
                graph.add(relation, surveyed);
            }
            blamed.push((report, relation, calls));
        }
        let mut causes: Vec<(Vec<usize>, Vec<usize>)> = Vec::new();
        for (report, relation, calls) in &blamed {
            let wrong = calls
                .iter()
                .copied()
                .filter(|&it| graph.is_wrong(it) == Some(true))
                .max_by(|&a, &b| graph.suspicion(a).total_cmp(&graph.suspicion(b)));
            // A call in one group alone looks worst only because nothing else was tried with it.
            reports[*report].wrong_call = wrong
                .filter(|&node| calls.len() > 1 && graph.nodes[node].edges.len() > 1)
                .and_then(|node| graph.nodes.get_index(node))
                .map(|((function, args), _)| WrongCall {
                    function: spec.functions[*function].name.clone(),
                    args: args.clone(),
                    zone: None,
                });
            // Two relations have one cause if a call that is blamed for one breaks the other too.
            let suspects = wrong.as_ref().map_or(&calls[..], std::slice::from_ref);
            let mut kin: Vec<usize> = suspects
                .iter()
                .flat_map(|&node| graph.failures(node))
                .flat_map(|edge| graph.edges[edge].clone())
                .chain([*relation])
                .collect();
            let mut members = vec![*report];
            for (others, theirs) in causes
                .extract_if(.., |(_, theirs)| theirs.iter().any(|it| kin.contains(it)))
                .collect::<Vec<_>>()
            {
                members.extend(others);
                kin.extend(theirs);
            }
            members.sort_unstable();
            causes.push((members, kin));
        }
        causes.sort();
        let mut found = Vec::new();
        for (members, kin) in causes {
            let named =
                members.iter().find_map(|&at| reports[at].wrong_call.as_ref()).map(|it| it.function.clone());
            if let Some(function) = spec.functions.iter().position(|it| Some(&it.name) == named.as_ref()) {
                let zone = self.zone_of_calls(&mut graph, function, &kin)?;
                for &at in &members {
                    reports[at]
                        .wrong_call
                        .iter_mut()
                        .filter(|it| Some(&it.function) == named.as_ref())
                        .for_each(|it| it.zone.clone_from(&zone));
                }
            }
            let calls = |edge: usize| {
                graph
                    .ends(edge)
                    .iter()
                    .filter_map(|&node| graph.nodes.get_index(node))
                    .map(|(call, _)| call.clone())
                    .collect()
            };
            let groups = graph
                .groups
                .iter()
                .filter(|(relation, ..)| kin.contains(relation))
                .map(|&(_, edge, failed)| (failed, calls(edge)));
            found.push(Cause { reports: members, groups: groups.collect() });
        }
        Ok(found)
    }

    /// The arguments for which `function` is wrong in the way that breaks the relations in `kin`.
    fn zone_of_calls(
        &mut self,
        graph: &mut Graph<'_>,
        function: usize,
        kin: &[usize],
    ) -> Result<Option<Zone>, Halt> {
        let declared = &self.spec.functions[function];
        let names = declared.param_names().unwrap_or_default();
        let holds = format!("{}({}) is not None", declared.name, names.join(", ")).into();
        let Ok(probe) =
            Relation::compile(RelationText { holds, ..RelationText::default() }, &self.spec.functions)
        else {
            return Ok(None);
        };
        let belongs = |graph: &Graph<'_>, node: usize| {
            graph.failures(node).any(|edge| graph.edges[edge].iter().any(|it| kin.contains(it)))
        };
        let drawn = |session: &mut Self, graph: &mut Graph<'_>, stream: &str| {
            let groups = session.judge(&probe, session.draws(stream)).plan.sample(SAMPLED);
            graph.examples(
                session,
                groups.into_iter().map(|group| (function, group.vars)).collect(),
                &belongs,
            )
        };
        let failing =
            graph.nodes.keys().enumerate().filter(|(node, call)| call.0 == function && belongs(graph, *node));
        let failing: Vec<Call> = failing.map(|(_, call)| call.clone()).take(SAMPLED / 4).collect();
        let mut known = drawn(self, graph, "wrong calls")?;
        known.extend(graph.examples(self, failing, &belongs)?);
        let label = |points: Vec<Vec<Value>>| {
            let valid = points
                .into_iter()
                .filter_map(|mut args| declared.validate(&mut args).is_ok().then_some((function, args)));
            graph.examples(self, valid.collect(), &belongs)
        };
        let Some(condition) = learn_by_experiment(&names, &mut known, Aim::Fitting, label)? else {
            return Ok(None);
        };
        let accuracy = condition.accuracy(&names, &drawn(self, graph, "fresh calls")?);
        let is_good = condition.is_short()
            && accuracy.hits >= 3
            && accuracy.precision().min(accuracy.recall()) >= LEAST_ACCURACY;
        Ok(is_good.then(|| Zone {
            condition: condition.to_string(),
            is_accidental: condition.is_accidental(),
            accuracy,
            sought: accuracy,
        }))
    }
}
