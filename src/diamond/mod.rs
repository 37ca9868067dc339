//! The diamond algorithm: split a formula, test each node on the runtime, join upward, and name the
//! faulty part. `docs/expr.md` explains the method.

mod culprit;
mod exact;
mod machine;
mod operations;
mod relate;
mod result;
mod split;
pub mod store;

use std::time::{Duration, Instant};

pub use exact::Truth;
pub use machine::{Problem, assemble};
pub use result::{Analysis, NodeReport};
pub use split::{Part, split};

use crate::domain::{Dice, Drawer, Hints, Template};
use crate::engine::Session;
use crate::lang::Value;
use crate::target::Halt;
use crate::threads::share_out;
use exact::Calculator;

/// No library worth the name is further than this from the true value.
const DEFECT_ULPS: f64 = 64.0;
const SEARCHED: u64 = 3000;
const SEARCH_TIME: Duration = Duration::from_secs(5);

/// How many floats lie from one to the other.
fn ulps(a: f64, b: f64) -> f64 {
    let rank = |x: f64| i128::from(x.abs().to_bits()) * if x < 0.0 { -1 } else { 1 };
    match (a.is_nan() || b.is_nan(), a.is_finite() == b.is_finite()) {
        (false, true) => (rank(a) - rank(b)).abs() as f64,
        _ => u64::MAX as f64,
    }
}

pub fn analyse(
    session: &mut Session<'_>,
    problems: &[Problem],
    max_ulps: f64,
) -> Result<Vec<Analysis>, Halt> {
    let values = machine::evaluate(session, problems)?;
    let testings = relate::test(session, problems, &values)?;
    let mut calculators =
        Vec::from_iter((0..session.labs().len().min(problems.len()).max(1)).map(|_| Calculator::default()));
    let cancel = session.cancel();
    let tasks = problems.iter().zip(&values).zip(testings).take_while(|_| !cancel.is_requested());
    Ok(share_out(&mut calculators, tasks, |calculator, ((problem, values), testings)| {
        culprit::analyse(problem, values, testings, max_ulps, calculator)
    }))
}

/// `problem` at the point of these domains where it is furthest from its true value.
pub fn worst_point(
    session: &mut Session<'_>,
    problem: &Problem,
    over: &[(String, Template)],
) -> Result<Problem, Halt> {
    let mut hints = Hints::default();
    hints.read_source(&problem.nodes[problem.nodes.len() - 1].text);
    let (mut drawer, stream) = (Drawer::new(&hints), Dice::stream(session.seed, "worst point"));
    let (start, mut calculator) = (Instant::now(), Calculator::default());
    let mut worst = (f64::NEG_INFINITY, Vec::<Value>::new());
    let place = |point: &[Value]| {
        let drawn =
            over.iter().zip(point).map(|((name, _), x)| (name.clone(), x.as_f64().unwrap_or(f64::NAN)));
        Problem { nodes: problem.nodes.clone(), at: problem.at.iter().cloned().chain(drawn).collect() }
    };
    for first in (0..SEARCHED).step_by(50) {
        if !session.has_time_until(start + SEARCH_TIME) {
            break;
        }
        let mut draw = |attempt: u64| {
            drawer.begin(Dice::new(stream, attempt));
            // The last third of the draws stay near the worst point so far.
            over.iter().try_fold(Vec::new(), |mut point, (_, template)| {
                let domain = template.build(&point).ok()?;
                let near = worst.1.get(point.len()).filter(|_| 3 * attempt > 2 * SEARCHED).cloned();
                point.push(match near {
                    Some(value) => drawer.vary(&domain, value)?,
                    None => drawer.draw(&domain)?,
                });
                Some(point)
            })
        };
        let points: Vec<Vec<Value>> = (first..first + 50).filter_map(&mut draw).collect();
        let problems: Vec<Problem> = points.iter().map(|point| place(point)).collect();
        for (point, values) in points
            .into_iter()
            .zip(machine::evaluate(session, &problems)?)
            .take_while(|_| session.has_time_until(start + 2 * SEARCH_TIME))
        {
            // Where the formula has no value, it has no error either.
            let truth = calculator.truths(&problem.nodes, |at| values[at]).pop().and_then(Truth::value);
            let error = truth.zip(values.last()).map_or(-1.0, |(truth, x)| ulps(*x, truth));
            if error > worst.0 {
                worst = (error, point);
            }
        }
    }
    Ok(place(&worst.1))
}
