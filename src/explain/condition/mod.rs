//! Learns a short condition that separates two kinds of groups. Discovery uses it for guards, and
//! checking to say when a relation fails.

mod facts;
mod learn;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display, Formatter};

pub use learn::learn;

use crate::lang::ast::{BinaryOp, CompareOp, LogicOp, Stance, UnaryOp};
use crate::lang::{Expr, Formula, Kind, Value};
use crate::target::Halt;

const SHARPENING_ROUNDS: usize = 6;
/// Examples that are moved across each edge in a round.
const MOVED: usize = 4;

#[derive(Clone, Debug)]
pub struct Example {
    pub vars: Vec<Value>,
    pub inside: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// Cover no example that is outside.
    Sound,
    /// As `Sound`, for a table of rules: many rows, each of choices and of bounds on single values. Only the first
    /// `drawn` examples can be the reason for a row, since the others crowd round edges.
    Table { drawn: usize },
    /// Get as many examples right as possible.
    Fitting,
}

/// True if all the atoms of any alternative are.
#[derive(Clone, Debug)]
pub struct Condition {
    alternatives: Vec<Vec<Atom>>,
}

/// One comparison. An ordering is kept as `<` or `<=`, so that neighbours can be chained.
#[derive(Clone, Debug)]
struct Atom {
    left: Expr,
    op: CompareOp,
    right: Expr,
    /// A sign, a tie, a residue or one value: what a slip in code tends to single out.
    is_accidental: bool,
    edge: Option<Edge>,
}

/// Where experiments would make an atom more exact.
#[derive(Clone, Debug)]
struct Edge {
    /// What is compared, and the number in the variables that moves it.
    measure: Expr,
    handle: Handle,
    /// Values of the measure that are worth trying.
    trials: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Handle {
    variable: usize,
    leaf: usize,
    /// The measure is the number's size.
    is_absolute: bool,
}

impl Condition {
    /// Whether it turns on signs, ties, residues and single values alone.
    pub fn is_accidental(&self) -> bool {
        self.alternatives.iter().flatten().all(|atom| atom.is_accidental)
    }

    /// A longer one describes the sample more than the fault.
    pub fn is_short(&self) -> bool {
        self.atom_count() <= 6
    }

    /// Whether any part of it picks out scattered values rather than a region.
    pub fn is_scattered(&self) -> bool {
        self.alternatives.iter().flatten().any(Atom::is_pointwise)
    }

    /// Whether it only steps round a tie or one value.
    pub fn skips_a_point(&self) -> bool {
        self.alternatives.iter().flatten().all(|atom| atom.is_accidental && atom.op == CompareOp::Ne)
    }

    /// Without as many of its last alternatives as it takes. They cover least, and what is left is no less sound.
    pub fn cut_to(mut self, most_atoms: usize) -> Self {
        while self.atom_count() > most_atoms && self.alternatives.len() > 1 {
            self.alternatives.pop();
        }
        self
    }

    /// The comparisons that a reader sees.
    pub fn atom_count(&self) -> usize {
        let own = self.alternatives.iter().flatten().filter(|atom| !self.is_shared(atom));
        own.chain(self.alternatives[0].iter().filter(|atom| self.is_shared(atom))).count()
    }

    fn is_shared(&self, wanted: &Atom) -> bool {
        self.alternatives.iter().all(|atoms| atoms.iter().any(|atom| atom.expr() == wanted.expr()))
    }

    pub fn covers(&self, names: &[String], vars: &[Value]) -> bool {
        Formula::of(&self.expr(), names).is_some_and(|formula| formula.is_true(vars))
    }

    /// Whether `part` has one value in all the examples that it covers.
    pub fn pins(&self, part: &Formula, names: &[String], examples: &[Example]) -> bool {
        let Some(formula) = Formula::of(&self.expr(), names) else { return false };
        let mut values = examples
            .iter()
            .filter(|example| formula.is_true(&example.vars))
            .map(|example| part.value(&example.vars));
        values.next().is_some_and(|first| values.all(|value| value == first))
    }

    /// Its precision and its recall on `examples`.
    pub fn accuracy(&self, names: &[String], examples: &[Example]) -> Accuracy {
        let formula = Formula::of(&self.expr(), names);
        let mut accuracy = Accuracy::default();
        for example in examples {
            let is_covered = formula.as_ref().is_some_and(|formula| formula.is_true(&example.vars));
            *match (is_covered, example.inside) {
                (true, true) => &mut accuracy.hits,
                (true, false) => &mut accuracy.false_hits,
                (false, true) => &mut accuracy.misses,
                (false, false) => &mut accuracy.others,
            } += 1;
        }
        accuracy
    }

    /// Examples from inside, each moved to the points around one edge.
    fn edge_points(&self, names: &[String], examples: &[Example], round: usize) -> Vec<Vec<Value>> {
        let mut points = Vec::new();
        for atoms in &self.alternatives {
            let Some(formula) =
                Expr::all(atoms.iter().map(Atom::expr)).and_then(|all| Formula::of(&all, names))
            else {
                continue;
            };
            let covered: Vec<_> =
                examples.iter().filter(|example| example.inside && formula.is_true(&example.vars)).collect();
            let chosen = covered.iter().skip(round.min(covered.len() / 2)).step_by(covered.len() / MOVED + 1);
            for edge in atoms.iter().filter_map(|atom| atom.edge.as_ref()) {
                let measure = Formula::of(&edge.measure, names);
                for example in chosen.clone() {
                    let now = measure.as_ref().and_then(|measure| measure.value(&example.vars)?.as_f64());
                    points.extend(now.iter().flat_map(|&now| {
                        edge.trials
                            .iter()
                            .filter_map(move |&wanted| edge.handle.moved(&example.vars, now, wanted))
                    }));
                }
            }
        }
        points
    }
}

/// How a condition's verdicts compare with the truth.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Accuracy {
    pub hits: u64,
    pub false_hits: u64,
    pub misses: u64,
    pub others: u64,
}

impl Accuracy {
    pub fn precision(&self) -> f64 {
        self.hits as f64 / (self.hits + self.false_hits).max(1) as f64
    }

    pub fn recall(&self) -> f64 {
        self.hits as f64 / (self.hits + self.misses).max(1) as f64
    }
}

impl Handle {
    fn moved(self, vars: &[Value], now: f64, wanted: f64) -> Option<Vec<Value>> {
        let own = &vars[self.variable..=self.variable];
        let x = Value::leaves(own).get(self.leaf)?.as_f64()?;
        let new = if self.is_absolute { wanted.copysign(x) } else { (x - now) + wanted };
        let mut vars = vars.to_vec();
        vars[self.variable] = Value::with_leaf(own, self.leaf, &Value::Float(new)).remove(0);
        Some(vars)
    }
}

/// [`learn`], with experiments at the condition's edges until it stops changing. `label` runs them.
pub fn learn_by_experiment(
    names: &[String],
    examples: &mut Vec<Example>,
    aim: Aim,
    mut label: impl FnMut(Vec<Vec<Value>>) -> Result<Vec<Example>, Halt>,
) -> Result<Option<Condition>, Halt> {
    let mut condition = learn(names, examples, aim);
    for round in 0..SHARPENING_ROUNDS {
        let Some(before) = &condition else { break };
        let mut points: indexmap::IndexSet<_> =
            before.edge_points(names, examples, round).into_iter().collect();
        for known in examples.iter() {
            points.swap_remove(&known.vars);
        }
        if points.is_empty() {
            break;
        }
        examples.extend(label(points.into_iter().collect())?);
        let before = before.expr();
        condition = learn(names, examples, aim);
        if condition.as_ref().is_some_and(|after| after.expr() == before) {
            break;
        }
    }
    Ok(condition)
}

impl Atom {
    fn is_pointwise(&self) -> bool {
        self.is_accidental
            && (self.op == CompareOp::Eq || matches!(self.left.kind, Kind::Binary(BinaryOp::Mod, _)))
    }

    fn expr(&self) -> Expr {
        let Self { left, op, right, .. } = self;
        match (op, &right.kind) {
            (CompareOp::Eq, Kind::Literal(Value::Bool(true))) => left.clone(),
            (CompareOp::Eq, Kind::Literal(Value::Bool(false))) => left.unary(UnaryOp::Not),
            // A bound reads better after its subject.
            (CompareOp::Lt, _) if left.constant().is_some() => right.compare(CompareOp::Gt, left),
            (CompareOp::Le, _) if left.constant().is_some() => right.compare(CompareOp::Ge, left),
            _ => left.compare(*op, right),
        }
    }
}

/// The atoms as comparisons, with `a < b` and `b < c` joined as `a < b < c`.
fn chained(mut atoms: Vec<&Atom>) -> Vec<Expr> {
    let links = |a: &Atom, b: &Atom| {
        let are_alike =
            (a.op.is_ordering() && b.op.is_ordering()) || (a.op, b.op) == (CompareOp::Eq, CompareOp::Eq);
        are_alike && a.right == b.left && a.right.constant().is_none()
    };
    let mut parts = Vec::new();
    while !atoms.is_empty() {
        let head = atoms.iter().position(|atom| !atoms.iter().any(|other| links(other, atom))).unwrap_or(0);
        let mut chain = vec![atoms.remove(head)];
        while let Some(next) = atoms.iter().position(|atom| links(chain[chain.len() - 1], atom)) {
            chain.push(atoms.remove(next));
        }
        let rest = chain.iter().map(|atom| (atom.op, atom.right.clone())).collect();
        parts.push(match chain[..] {
            [only] => only.expr(),
            _ => Kind::Compare(Box::new(chain[0].left.clone()), rest, Stance::Neutral).into(),
        });
    }
    parts
}

impl Condition {
    /// What all alternatives share is said once, at the end.
    pub fn expr(&self) -> Expr {
        let is_shared = |atom: &&Atom| self.is_shared(atom);
        let own =
            |atoms: &Vec<Atom>| Expr::all(chained(atoms.iter().filter(|atom| !is_shared(atom)).collect()));
        let alternatives: Option<Vec<Expr>> = self.alternatives.iter().map(own).collect();
        let either = alternatives.and_then(|alternatives| Expr::joined(LogicOp::Or, alternatives));
        let shared = chained(self.alternatives[0].iter().filter(is_shared).collect());
        Expr::all(either.into_iter().chain(shared)).unwrap_or_default()
    }
}

impl Display for Condition {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.expr().fmt(out)
    }
}
