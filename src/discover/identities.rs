//! Sparse polynomial identities among up to three calls and the inputs: `f(x + 1) ~= x * f(x)`.
//!
//! Every choice of up to three terms is solved exactly on as many points. The few solutions that
//! predict one more point have their coefficients snapped, and are tried on all.

use super::baseline::Baseline;
use super::bench::Bench;
use super::candidate::{Candidate, Nature, Tier};
use super::constants::{snap, tidy};
use super::slots::{Slot, call};
use super::views::{Shape, View};
use crate::lang::rewrite::unused_name;
use crate::lang::{Formula, Value};
use crate::spec::{Subject, Text};
use crate::target::Halt;

const DRAWN: usize = 150;
/// With fewer calls to spare, identities are not looked for.
pub const LEAST_CALLS: usize = 20 * DRAWN;
const POINTS: usize = 40;
const LEAST_POINTS: usize = 12;
const MOST_INPUTS: usize = 3;

/// A name; the new value of `x` in each call, the last of which is the source; the operator that makes it needless.
const PATTERNS: &[(&str, Subject, &[&str], &str)] = &[
    ("increment", Subject::Number, &["x + 1", "x"], "increment"),
    ("double", Subject::Number, &["2 * x", "x"], "double"),
    ("negate", Subject::Number, &["-x", "x"], "negate"),
    ("sum", Subject::Number, &["x + y", "x", "y"], ""),
    ("product", Subject::Number, &["x * y", "x", "y"], ""),
    ("triple", Subject::Number, &["3 * x", "x"], "double"),
    ("recurrence", Subject::Number, &["x + 2", "x + 1", "x"], "increment"),
    ("concatenate", Subject::List, &["x + y", "x", "y"], ""),
    ("concatenate", Subject::Text, &["x + y", "x", "y"], ""),
];

/// A product of symbols, by their positions.
type Monomial = Vec<usize>;

struct Table {
    /// The follow-up's output, the other outputs, then the inputs.
    symbols: Vec<String>,
    outputs: usize,
    points: Vec<Vec<f64>>,
}

/// `simpler` are the candidates from the two-call rules.
pub fn candidates(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    simpler: &[Candidate],
) -> Result<Vec<Candidate>, Halt> {
    let mut found: Vec<Candidate> = Vec::new();
    let names = bench.function.param_names().unwrap_or_default();
    let slots = baseline
        .slots
        .iter()
        .enumerate()
        .filter(|(_, slot)| slot.is_param() && slot.options().is_empty() && slot.optional.is_empty());
    for (at, slot) in slots.take(MOST_INPUTS) {
        let other = unused_name(if names == ["x"] { "y" } else { &slot.label }, |name| {
            names.iter().any(|it| it == name)
        });
        for &(name, _, forms, rival) in PATTERNS.iter().filter(|pattern| pattern.1 == slot.subject()) {
            let is_open = |&(number, view): &(usize, &View)| {
                let settles = |it: &Candidate| {
                    it.identity.key == rival
                        && it.slots == [at]
                        && it.view == number
                        && it.is_exact()
                        && it.share >= 0.9
                };
                view.shape == Shape::Number && !simpler.iter().chain(&found).any(settles)
            };
            let views: Vec<_> = baseline.views.iter().enumerate().filter(is_open).take(3).collect();
            if views.is_empty() || bench.affordable() < LEAST_CALLS {
                continue;
            }
            let calls = calls(bench, slot, forms, &other);
            let vars = Vec::from_iter(forms.contains(&"y").then(|| format!("{other}: {}", slot.declared)));
            let Some(probe) = bench.probe(&calls.iter().map(String::as_str).collect::<Vec<_>>(), &vars, None)
            else {
                continue;
            };
            let groups = bench.observe(&probe, DRAWN)?;
            let is_input = |&at: &usize| groups.iter().all(|group| group.vars[at].is_number());
            let inputs: Vec<usize> = (0..probe.variables.len()).filter(is_input).take(MOST_INPUTS).collect();
            for (number, view) in views {
                let point = |group: &crate::groups::Group| {
                    let outputs = group.calls.records.iter().map(|it| view.of_output(it.value()?)?.as_f64());
                    let point: Vec<f64> = outputs
                        .chain(inputs.iter().map(|&at| group.vars[at].as_f64()))
                        .collect::<Option<_>>()?;
                    (point.len() == calls.len() + inputs.len()
                        && point.iter().all(|x| (1e-40..1e40).contains(&x.abs())))
                    .then_some(point)
                };
                let symbols = calls
                    .iter()
                    .map(|it| view.of_call(it))
                    .chain(inputs.iter().map(|&at| probe.variables[at].name.clone()));
                let table =
                    Table::new(symbols.collect(), calls.len(), groups.iter().filter_map(point).collect());
                // The two-call rules have a straight line, and any identity would be a multiple of it.
                if name == "negate" && table.is_straight() {
                    continue;
                }
                let is_whole =
                    view.is_exact && inputs.iter().all(|&at| groups.iter().all(|it| !it.vars[at].is_float()));
                found.extend(table.identity().map(|holds| {
                    let holds = if is_whole && !holds.contains(['.', '/']) {
                        holds.replace("~=", "==")
                    } else {
                        holds
                    };
                    // Any straight stretch keeps a recurrence, and it ends wherever the slope changes.
                    let nature = if name == "recurrence" { Nature::Tendency } else { Nature::Law };
                    let mut candidate = Candidate::new(name, holds, Tier::Identity, nature);
                    candidate.text.vars = vars.iter().map(Text::from).collect();
                    Candidate {
                        slots: vec![at],
                        view: number,
                        rule: "identity".into(),
                        noise: view.noise(),
                        ..candidate
                    }
                }));
            }
        }
    }
    Ok(found)
}

fn calls(bench: &Bench<'_, '_>, slot: &Slot, forms: &[&str], other: &str) -> Vec<String> {
    let one = |form: &&str| {
        call(bench.function, &[(slot, &|x| crate::lang::rewrite::fill(form, &[("x", x), ("y", other)]))])
    };
    forms.iter().map(one).collect()
}

impl Table {
    /// Keeps the points of moderate size, where no term drowns another.
    fn new(symbols: Vec<String>, outputs: usize, mut points: Vec<Vec<f64>>) -> Self {
        let extremity = |point: &Vec<f64>| {
            point[outputs..].iter().map(|x| (x.abs() / 2.0).ln().abs()).fold(0.0, f64::max)
        };
        points.sort_by(|a, b| extremity(a).total_cmp(&extremity(b)));
        let mut seen = std::collections::HashSet::new();
        points.retain(|point| seen.insert(Value::Float(point[0].abs())));
        points.truncate(POINTS);
        Self { symbols, outputs, points }
    }

    /// Whether the follow-up's output is `k * source + c`.
    fn is_straight(&self) -> bool {
        let [new, old, one] = [vec![0], vec![1], vec![]].map(|term| self.column(&term));
        self.points.len() >= LEAST_POINTS && fit(&new, &[&old, &one]).is_some()
    }

    fn identity(&self) -> Option<String> {
        if self.points.len() < LEAST_POINTS {
            return None;
        }
        let others = 1..self.symbols.len();
        let mut terms: Vec<Monomial> = vec![vec![]];
        terms.extend(others.clone().map(|a| vec![a]));
        terms.extend(others.clone().flat_map(|a| (1..=a).map(move |b| vec![a, b])));
        terms.extend([vec![1, 1, 1], vec![0, self.outputs - 1, 1]]);
        terms.extend(others.clone().map(|a| vec![0, a]));
        let columns: Vec<Vec<f64>> = terms.iter().map(|term| self.column(term)).collect();
        let targets: Vec<Monomial> = [vec![0]].into_iter().chain(others.map(|a| vec![0, a])).collect();
        (1..=3).find_map(|size| {
            targets.iter().find_map(|target| {
                let goal = self.column(target);
                let is_fair = |chosen: &Vec<usize>| {
                    let used = || chosen.iter().flat_map(|&at| &terms[at]).chain(target);
                    (1..self.outputs).all(|output| used().any(|&it| it == output))
                        && !target.iter().any(|factor| chosen.iter().all(|&at| terms[at].contains(factor)))
                        && chosen.iter().all(|&at| terms[at] != *target)
                        && chosen.iter().any(|&at| !terms[at].contains(&0))
                };
                subsets(terms.len(), size).into_iter().filter(is_fair).find_map(|chosen| {
                    let coefficients =
                        fit(&goal, &chosen.iter().map(|&at| &columns[at][..]).collect::<Vec<_>>())?;
                    Some(
                        self.equation(
                            target,
                            chosen.iter().map(|&at| &terms[at]).zip(coefficients).collect(),
                        ),
                    )
                })
            })
        })
    }

    fn column(&self, term: &Monomial) -> Vec<f64> {
        self.points.iter().map(|point| term.iter().map(|&at| point[at]).product()).collect()
    }

    /// The terms with the follow-up on the left, and the others on the right, the highest degree first.
    fn equation(&self, target: &Monomial, mut terms: Vec<(&Monomial, String)>) -> String {
        terms.sort_by_key(|(term, k)| (k.starts_with('-'), std::cmp::Reverse(term.len())));
        let product = |k: &str, term: &Monomial| {
            let mut order = term.clone();
            order.sort_by_key(|&at| (at < self.outputs, at));
            let powers = order
                .chunk_by(|a, b| a == b)
                .map(|run| format!(" * {} ** {}", self.symbols[run[0]], run.len()));
            format!("{k}{}", powers.collect::<String>())
        };
        let sum = |parts: Vec<String>| parts.join(" + ").replace("+ -", "- ");
        let negated = |k: &str| k.strip_prefix('-').map_or(format!("-{k}"), String::from);
        let (left, right): (Vec<_>, Vec<_>) = terms.iter().partition(|(term, _)| term.contains(&0));
        let left =
            [product("1", target)].into_iter().chain(left.iter().map(|(term, k)| product(&negated(k), term)));
        tidy(&format!(
            "{} ~= {}",
            sum(left.collect()),
            sum(right.iter().map(|(term, k)| product(k, term)).collect())
        ))
    }
}

fn subsets(count: usize, size: usize) -> Vec<Vec<usize>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let longer = |chosen: Vec<usize>| {
        (chosen.last().map_or(0, |last| last + 1)..count).map(move |next| [&chosen[..], &[next]].concat())
    };
    subsets(count, size - 1).into_iter().flat_map(longer).collect()
}

/// Simple coefficients that make `goal` of the columns at four points in five. A faulty function may spoil
/// the points that are solved on, so two sets are tried.
fn fit(goal: &[f64], columns: &[&[f64]]) -> Option<Vec<String>> {
    let fits = |coefficients: &[f64], point: usize, tolerance: f64| {
        let terms = || columns.iter().zip(coefficients).map(|(column, k)| column[point] * k);
        let size = goal[point].abs() + terms().map(f64::abs).sum::<f64>();
        (terms().sum::<f64>() - goal[point]).abs() <= tolerance * size
    };
    let stride = goal.len() / 4;
    (0..2).find_map(|first| {
        let solution = solve(goal, columns, [first, first + stride, first + 2 * stride]);
        if !fits(&solution, first + 3 * stride, 1e-6) {
            return None;
        }
        let snapped: Vec<String> = solution[..columns.len()]
            .iter()
            .map(|&k| snap(k).filter(|it| it != "0" && it.len() < 9))
            .collect::<Option<_>>()?;
        let values: Vec<f64> =
            snapped.iter().filter_map(|text| Formula::new(text, &[])?.value(&[])?.as_f64()).collect();
        let agreeing = (0..goal.len()).filter(|&point| fits(&values, point, 1e-9)).count();
        (agreeing * 5 >= goal.len() * 4).then_some(snapped)
    })
}

/// Cramer's rule. With fewer than three columns the matrix is padded with the identity.
fn solve(goal: &[f64], columns: &[&[f64]], points: [usize; 3]) -> [f64; 3] {
    let size = columns.len();
    let determinant = |replaced: usize| {
        let cell = |row: usize, column: usize| match (row < size, column < size) {
            (true, true) if column == replaced => goal[points[row]],
            (true, true) => columns[column][points[row]],
            _ => f64::from(row == column),
        };
        let minor = |a: usize, b: usize| cell(1, a) * cell(2, b) - cell(1, b) * cell(2, a);
        cell(0, 0) * minor(1, 2) - cell(0, 1) * minor(0, 2) + cell(0, 2) * minor(0, 1)
    };
    let whole = determinant(3);
    [0, 1, 2].map(|column| determinant(column) / whole)
}
