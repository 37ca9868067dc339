//! `mumt expr`.

use indexmap::IndexMap;
use serde::Serialize;

use super::shared::versioned;
use crate::commands::Run;
use crate::commands::expr::Analysed;
use crate::diamond::{Analysis, NodeReport};
use crate::lang::Value;

#[derive(Serialize)]
struct Report<'a> {
    seed: u64,
    notes: &'a [String],
    expressions: Vec<Expression<'a>>,
}

#[derive(Serialize)]
struct Expression<'a> {
    expr: &'a str,
    at: IndexMap<&'a String, Value>,
    #[serde(flatten)]
    accuracy: Accuracy,
    verdict: &'static str,
    culprit: Option<Culprit<'a>>,
    notes: &'a [String],
    nodes: Vec<Node<'a>>,
}

#[derive(Serialize)]
struct Accuracy {
    value: Value,
    exact: Option<Value>,
    ulps: Option<f64>,
}

#[derive(Serialize)]
struct Culprit<'a> {
    text: &'a str,
    cause: &'static str,
    level: usize,
    node: usize,
}

#[derive(Serialize)]
struct Node<'a> {
    text: &'a str,
    level: usize,
    children: &'a [usize],
    #[serde(flatten)]
    accuracy: Accuracy,
    digits: Option<u32>,
    groups: u64,
    violated: Vec<Breach<'a>>,
}

#[derive(Serialize)]
struct Breach<'a> {
    holds: &'a str,
    vars: IndexMap<String, Value>,
    is_follow_up: bool,
}

pub fn expressions(Run { seed, found, .. }: &Run<Analysed>) -> String {
    let expressions = found.analyses.iter().map(expression).collect();
    versioned(Report { seed: *seed, notes: &found.notes, expressions })
}

fn expression(analysis: &Analysis) -> Expression<'_> {
    Expression {
        expr: &analysis.text,
        at: analysis.at.iter().map(|(name, x)| (name, Value::Float(*x))).collect(),
        accuracy: accuracy(analysis.root()),
        verdict: if analysis.is_accurate { "accurate" } else { "inaccurate" },
        culprit: analysis.culprit.map(|(node, cause)| {
            let NodeReport { text, level, .. } = &analysis.nodes[node];
            Culprit { text, cause: cause.describe().0, level: *level, node }
        }),
        notes: &analysis.notes,
        nodes: analysis.nodes.iter().map(node).collect(),
    }
}

fn accuracy(node: &NodeReport) -> Accuracy {
    Accuracy { value: Value::Float(node.value), exact: node.truth.value().map(Value::Float), ulps: node.ulps }
}

fn node(node: &NodeReport) -> Node<'_> {
    let breaches = node.breaches.iter().map(|breach| {
        let vars = breach.inputs.iter().cloned().collect();
        Breach { holds: &breach.relation, vars, is_follow_up: breach.is_follow_up }
    });
    Node {
        text: &node.text,
        level: node.level,
        children: &node.children,
        accuracy: accuracy(node),
        digits: node.digits(),
        groups: node.groups,
        violated: breaches.collect(),
    }
}
