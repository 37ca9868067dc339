//! Finds a short polynomial equation among columns of numbers.
//!
//! Every choice of up to three terms is solved exactly on as many points. The few solutions that
//! predict one more point have their coefficients snapped, and are tried on all.

use crate::discover::constants::{number_in, snap, tidied, width, without_minus};
use crate::lang::ast::{BinaryOp, CompareOp};
use crate::lang::{Expr, Value};
use crate::sorting::Sorting;

const POINTS: usize = 40;
const LEAST_POINTS: usize = 12;

/// A product of symbols, by their positions.
type Monomial = Vec<usize>;

pub struct Table {
    /// The follow-up's output, the other outputs, then the inputs.
    symbols: Vec<Expr>,
    outputs: usize,
    points: Vec<Vec<f64>>,
}

impl Table {
    /// Keeps the points of moderate size, where no term drowns another.
    pub fn new(symbols: Vec<Expr>, outputs: usize, mut points: Vec<Vec<f64>>) -> Self {
        let extremity = |point: &Vec<f64>| {
            point[outputs..].iter().map(|x| (x.abs() / 2.0).ln().abs()).fold(0.0, f64::max)
        };
        points.order_by(|a, b| extremity(a).total_cmp(&extremity(b)));
        let mut seen = std::collections::HashSet::new();
        points.retain(|point| seen.insert(Value::Float(point[0].abs())));
        points.truncate(POINTS);
        Self { symbols, outputs, points }
    }

    /// Whether the follow-up's output is `k * source + c`.
    pub fn is_straight(&self) -> bool {
        let [new, old, one] = [vec![0], vec![1], vec![]].map(|term| self.column(&term));
        self.points.len() >= LEAST_POINTS && fit(&new, &[&old, &one]).is_some()
    }

    pub fn equation(&self) -> Option<Expr> {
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
                    (1..self.outputs).all(|output| used().any(|&symbol| symbol == output))
                        && !target.iter().any(|factor| chosen.iter().all(|&at| terms[at].contains(factor)))
                        && chosen.iter().all(|&at| terms[at] != *target)
                        && chosen.iter().any(|&at| !terms[at].contains(&0))
                };
                subsets(terms.len(), size).into_iter().filter(is_fair).find_map(|chosen| {
                    let coefficients =
                        fit(&goal, &chosen.iter().map(|&at| &columns[at][..]).collect::<Vec<_>>())?;
                    self.written(target, chosen.iter().map(|&at| &terms[at]).zip(coefficients).collect())
                })
            })
        })
    }

    fn column(&self, term: &Monomial) -> Vec<f64> {
        self.points.iter().map(|point| term.iter().map(|&at| point[at]).product()).collect()
    }

    /// The terms with the follow-up on the left, and the others on the right, the highest degree first.
    fn written(&self, target: &Monomial, mut terms: Vec<(&Monomial, Expr)>) -> Option<Expr> {
        terms.order_by_key(|(term, k)| (without_minus(k).is_some(), std::cmp::Reverse(term.len())));
        let product = |k: Expr, term: &Monomial| {
            let mut order = term.clone();
            order.order_by_key(|&at| (at < self.outputs, at));
            let power = |run: &[usize]| self.symbols[run[0]].binary(BinaryOp::Pow, &Expr::value(run.len()));
            order.chunk_by(|a, b| a == b).fold(k, |product, run| product.binary(BinaryOp::Mul, &power(run)))
        };
        let (mut left, mut right) = (product(Expr::number(1.0), target), None::<Expr>);
        for (term, k) in terms {
            let (is_negative, size) = without_minus(&k).map_or((false, k.clone()), |size| (true, size));
            let op = if is_negative == term.contains(&0) { BinaryOp::Add } else { BinaryOp::Sub };
            match &mut right {
                _ if term.contains(&0) => left = left.binary(op, &product(size, term)),
                Some(sum) => *sum = sum.binary(op, &product(size, term)),
                None => right = Some(product(k, term)),
            }
        }
        Some(tidied(&left.compare(CompareOp::Eq, &right?)))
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
fn fit(goal: &[f64], columns: &[&[f64]]) -> Option<Vec<Expr>> {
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
        let snapped: Vec<Expr> = solution[..columns.len()]
            .iter()
            .map(|&k| snap(k).filter(|k| number_in(k) != Some(0.0) && width(k) < 9))
            .collect::<Option<_>>()?;
        let values: Vec<f64> = snapped.iter().filter_map(number_in).collect();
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
