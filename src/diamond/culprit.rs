//! Judges one expression, and names the node that is to blame.

use super::exact::{Calculator, Range, Truth, has_reference};
use super::machine::Problem;
use super::relate::Testing;
use super::result::{Analysis, Cause, NodeReport};
use super::split::{Node, Part};
use super::{DEFECT_ULPS, ulps};

pub fn analyse(
    problem: &Problem,
    values: &[f64],
    testings: Vec<Testing>,
    max_ulps: f64,
    calculator: &mut Calculator,
) -> Analysis {
    let truths = calculator.truths(&problem.nodes, |at| values[at]);
    let report = |((at, node), testing): ((usize, &Node), Testing)| NodeReport {
        text: node.text.clone(),
        level: node.level,
        children: node.children.clone(),
        value: values[at],
        truth: truths[at],
        ulps: truths[at].value().map(|truth| ulps(values[at], truth)),
        groups: testing.groups,
        breaches: testing.breaches,
    };
    let nodes: Vec<NodeReport> = problem.nodes.iter().enumerate().zip(testings).map(report).collect();
    let name =
        |at: usize| if let Part::Call(name) = &problem.nodes[at].part { Some(name.as_str()) } else { None };
    let root = nodes.len() - 1;
    let mut notes: indexmap::IndexSet<String> = (0..nodes.len())
        .filter_map(|at| Some((at, name(at)?)))
        .filter(|it| !has_reference(it.1))
        .map(|(at, name)| match nodes[at].groups {
            0 => format!(
                "`{name}` has no reference value and no relation that applies here, so it is taken as right"
            ),
            _ => format!("`{name}` has no reference value, so it is judged by its relations alone"),
        })
        .collect();
    let unsettled = |at: usize| truths[at] == Truth::Unsettled;
    let first_unsettled = (0..nodes.len())
        .filter(|&at| unsettled(at) && !nodes[at].children.iter().any(|&child| unsettled(child)));
    notes.extend(first_unsettled.map(|at| {
        format!(
            "the true value of `{}` could not be settled within the limits of precision and time",
            nodes[at].text
        )
    }));

    // How far each function is off at the very arguments that it was given.
    let own_error = |at: usize| match name(at)? {
        name if has_reference(name) => {
            let args: Vec<f64> = nodes[at].children.iter().map(|&child| values[child]).collect();
            let is_plain = super::operations::find(name).is_some_and(|it| {
                ["add", "sub", "mul", "div", "neg"].contains(&name)
                    && ulps((it.own)(&args), values[at]) == 0.0
            });
            if is_plain {
                None
            } else {
                calculator.at(name, &args).value().map(|truth| (at, ulps(values[at], truth)))
            }
        }
        _ => nodes[at].breaches.iter().any(|breach| !breach.is_follow_up).then_some((at, f64::INFINITY)),
    };
    let defect = (0..nodes.len())
        .filter_map(own_error)
        .filter(|(_, error)| *error > DEFECT_ULPS)
        .max_by(|a, b| a.1.total_cmp(&b.1));
    let is_accurate = nodes[root].ulps.is_some_and(|ulps| ulps <= max_ulps)
        && defect.is_none_or(|(_, error)| error.is_finite());
    let mut culprit = None;
    if !is_accurate && truths[root] != Truth::Unsettled {
        let undefined = (0..nodes.len())
            .find(|&at| truths[at] == Truth::Undefined)
            .map(|at| (at, Cause::Domain, f64::INFINITY));
        culprit = undefined.or_else(|| worst_locally(problem, &nodes, calculator));
    } else if !is_accurate {
        let overflows = |at: &usize| matches!(truths[*at], Truth::Known(_, Range::Overflow));
        culprit = (0..nodes.len())
            .find(overflows)
            .filter(|_| !values[root].is_finite())
            .map(|at| (at, Cause::Overflow, f64::INFINITY));
    }
    let culprit = match (defect, culprit) {
        // A small defect does not account for an error that the formula makes by itself.
        (Some((at, error)), culprit)
            if error > max_ulps || culprit.is_some_and(|(.., local)| local <= max_ulps) =>
        {
            Some((at, Cause::Defect))
        }
        (_, culprit) => culprit.map(|(at, cause, _)| (at, cause)),
    };
    Analysis {
        text: nodes[root].text.clone(),
        at: problem.at.clone(),
        nodes,
        is_accurate,
        culprit,
        notes: Vec::from_iter(notes),
    }
}

/// The node with the largest local error: the error that it would make if its arguments were the
/// true ones, correctly rounded. If one of those is out of range, the fault is where that began.
fn worst_locally(
    problem: &Problem,
    nodes: &[NodeReport],
    calculator: &mut Calculator,
) -> Option<(usize, Cause, f64)> {
    let mut matters = vec![false; nodes.len()];
    matters[nodes.len() - 1] = true;
    // An error that an accurate node has absorbed goes no further.
    for at in (0..nodes.len()).rev() {
        let passes_on = matters[at] && nodes[at].ulps.is_none_or(|ulps| ulps > 4.0);
        nodes[at].children.iter().for_each(|&child| matters[child] = passes_on);
    }
    let local = |at: usize| {
        let Part::Call(name) = &problem.nodes[at].part else { return None };
        let args: Vec<f64> =
            nodes[at].children.iter().map(|&child| nodes[child].truth.value()).collect::<Option<_>>()?;
        let operation = super::operations::find(name).filter(|_| matters[at] && has_reference(name))?;
        let result = calculator.at(name, &args).value().unwrap_or_else(|| (operation.own)(&args));
        let truth = nodes[at].truth.value()?;
        // Arguments that cancel exactly still do so once rounded, yet any error in them is all of the result.
        let has_cancelled = truth == 0.0 && args.iter().filter(|x| **x != 0.0).count() >= args.len().min(2);
        let magnified = if has_cancelled { ulps(nodes[at].value, truth) } else { 0.0 };
        Some((at, ulps(result, truth).max(magnified), result.is_nan(), operation.name))
    };
    let (mut at, error, is_nan, name) =
        (0..nodes.len()).rev().filter_map(local).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let range = |at: usize| if let Truth::Known(_, range) = nodes[at].truth { range } else { Range::Within };
    let mut cause = match name {
        _ if is_nan => Cause::Domain,
        "add" | "sub" | "fma" => Cause::Cancellation,
        _ => Cause::Sensitive,
    };
    while let Some(&child) = nodes[at]
        .children
        .iter()
        .filter(|&&child| range(child) != Range::Within)
        .min_by_key(|&&child| range(child) != Range::Overflow)
    {
        (at, cause) =
            (child, if range(child) == Range::Overflow { Cause::Overflow } else { Cause::Underflow });
    }
    Some((at, cause, error))
}
