//! What a condition can be made of: measures that take a threshold, and facts that are true or false.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::{Aim, Atom, Edge, Example, Handle};
use crate::lang::ast::BinaryOp;
use crate::lang::ast::CompareOp::{Eq, In, Is, IsNot, Le, Lt, Ne, NotIn};
use crate::lang::{Expr, Formula, Kind, Value, parse};
use crate::sorting::Sorting;

/// Comparisons between parts are tried for this many, since their number grows with the square.
const MOST_COMPARED: usize = 8;
const MOST_PARTS: usize = 40;
/// A part with no more values than this is taken for an enumeration.
const FEW_VALUES: usize = 8;

pub struct Measure {
    pub expr: Expr,
    pub values: Vec<f64>,
    /// The examples, from the least value to the greatest.
    pub order: Vec<usize>,
    pub is_whole: bool,
    pub handle: Option<Handle>,
    pub cost: f64,
}

pub struct Fact {
    pub atom: Atom,
    pub holds: FixedBitSet,
    pub cost: f64,
}

pub struct Vocabulary<'a> {
    names: &'a [String],
    examples: &'a [Example],
    /// A table's rows have no accidental fact, and no sum or difference.
    is_for_table: bool,
    pub measures: Vec<Measure>,
    pub facts: Vec<Fact>,
}

/// A variable, or a field or item of one that every example has.
struct Part {
    expr: Expr,
    values: Vec<Value>,
    handle: Handle,
}

impl Part {
    fn seen_as(&self, formula: &'static str) -> Expr {
        Expr::template(formula, &[("x", &self.expr)])
    }

    fn all(&self, test: impl Fn(&Value) -> bool) -> bool {
        self.values.iter().all(test)
    }
}

impl<'a> Vocabulary<'a> {
    pub fn new(names: &'a [String], examples: &'a [Example], aim: Aim) -> Self {
        let is_for_table = matches!(aim, Aim::Table { .. });
        let mut this = Self { names, examples, is_for_table, measures: Vec::new(), facts: Vec::new() };
        let mut parts = Vec::new();
        for (variable, name) in names.iter().enumerate() {
            this.split(Expr::name(name), Handle { variable, leaf: 0, is_absolute: false }, &mut parts);
        }
        parts.truncate(MOST_PARTS);
        for part in &parts {
            this.single_values(part);
            if part.all(Value::is_number) {
                this.number(part);
            } else if part.all(|value| value.length().is_some()) {
                this.sequence(part);
            }
        }
        let compared = &parts[..parts.len().min(MOST_COMPARED)];
        for (at, first) in compared.iter().enumerate() {
            compared[at + 1..].iter().for_each(|second| this.pair(first, second));
        }
        this
    }

    fn values(&self, expr: &Expr) -> Option<Vec<Value>> {
        let formula = Formula::of(expr, self.names)?;
        self.examples.iter().map(|example| formula.value(&example.vars)).collect()
    }

    fn split(&self, expr: Expr, mut handle: Handle, parts: &mut Vec<Part>) {
        let Some(values) = self.values(&expr).filter(|_| parts.len() < MOST_PARTS) else { return };
        let is_tuple = |items: &[Value]| {
            items.len() <= 4 && values.iter().all(|value| value.length() == Some(items.len()))
        };
        // No single number in the variables moves a part of a time, so its edges get no experiments.
        let unmovable = Handle { leaf: usize::MAX, ..handle };
        let inner: Vec<(Value, &Value)> = match (&values[0], values[0].as_list()) {
            (Value::Record(fields), _) => fields.iter().map(|(key, field)| (key.0.clone(), field)).collect(),
            (Value::Recipe(recipe), _) => {
                let names = recipe.names.iter().flat_map(|names| names.iter());
                names.map(|name| name.as_str().into()).zip(&recipe.args).collect()
            }
            (Value::Moment(_), _) => {
                return ["month", "day", "hour", "year", "tzinfo", "fold", "microsecond"]
                    .into_iter()
                    .for_each(|field| self.split(expr.field(&field.into()), unmovable, parts));
            }
            (Value::Duration(_), _) => {
                return self.split(Expr::template("x.total_seconds()", &[("x", &expr)]), unmovable, parts);
            }
            (_, Some(items)) if is_tuple(items) => (0usize..).map(Value::from).zip(items).collect(),
            _ => return parts.push(Part { expr, values, handle }),
        };
        for (key, value) in inner {
            self.split(expr.field(&key), handle, parts);
            handle.leaf += Value::leaves(std::slice::from_ref(value)).len();
        }
    }

    fn measure(&mut self, expr: Expr, handle: Option<Handle>, cost: f64) {
        let numbers = |values: Vec<Value>| {
            values.iter().map(|value| value.as_f64().filter(|x| x.is_finite())).collect()
        };
        let Some(values): Option<Vec<f64>> = self.values(&expr).and_then(numbers) else { return };
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.order_by(|&a, &b| values[a].total_cmp(&values[b]));
        let is_whole = values.iter().all(|x| x.fract() == 0.0);
        self.measures.push(Measure { expr, values, order, is_whole, handle, cost });
    }

    /// Adds `test` and its opposite, unless it cannot always be evaluated or never varies.
    fn fact(&mut self, test: Expr, cost: f64, nature: Nature, edge: Option<Edge>) {
        let truth = Expr::value(Value::Bool(true));
        let (left, op, right) = test.as_comparison().unwrap_or((&test, Eq, &truth));
        let is_accidental = nature == Nature::Accidental;
        if is_accidental && self.is_for_table {
            return;
        }
        let atom = Atom { left: left.clone(), op, right: right.clone(), is_accidental, edge };
        let Some(values) = self.values(&atom.expr()) else { return };
        let mut holds = FixedBitSet::with_capacity(values.len());
        holds.extend((0..values.len()).filter(|&at| values[at].truthy()));
        if holds.is_clear() || holds.is_full() {
            return;
        }
        let mut opposite = atom.clone();
        match (op, &right.kind) {
            (Eq, Kind::Literal(Value::Bool(true))) => opposite.right = Expr::value(Value::Bool(false)),
            (Eq, _) => opposite.op = Ne,
            (Is, _) => opposite.op = IsNot,
            (In, _) => opposite.op = NotIn,
            _ => (opposite.left, opposite.op, opposite.right) = (right.clone(), Le, left.clone()),
        }
        let mut fails = holds.clone();
        fails.toggle_range(..);
        self.facts
            .extend([Fact { atom, holds, cost }, Fact { atom: opposite, holds: fails, cost: cost + 0.01 }]);
    }

    /// A fact of the kind that a slip in code tends to single out. `k` is a constant in its formula.
    fn accident(&mut self, part: &Part, (formula, cost): (&'static str, f64), k: &Expr) {
        self.fact(Expr::template(formula, &[("x", &part.expr), ("k", k)]), cost, Nature::Accidental, None);
    }

    fn single_values(&mut self, part: &Part) {
        let tally = |inside: Option<bool>| {
            let mut counts = IndexMap::<&Value, usize>::new();
            let chosen = part
                .values
                .iter()
                .zip(self.examples)
                .filter(|(_, example)| inside.is_none_or(|side| example.inside == side));
            chosen.for_each(|(value, _)| *counts.entry(value).or_default() += 1);
            counts.sort_by(|_, a, _, b| b.cmp(a));
            counts
        };
        let all = tally(None);
        let is_enumeration = all.len() <= FEW_VALUES;
        let chosen: indexmap::IndexSet<&Value> = match is_enumeration {
            true => all.into_keys().collect(),
            false => {
                [true, false].into_iter().flat_map(|side| tally(Some(side)).into_keys().take(2)).collect()
            }
        };
        let (cost, nature) = if is_enumeration { (0.9, Nature::Designed) } else { (1.1, Nature::Accidental) };
        for value in chosen.into_iter().filter(|value| value.to_string().len() <= 24) {
            // As reports show it, which is shorter than its exact spelling.
            match (value, parse(&value.to_string())) {
                (Value::None, Ok(none)) => {
                    self.fact(part.expr.compare(Is, &none), cost, Nature::Designed, None)
                }
                (Value::Bool(false), _) | (_, Err(_)) => {}
                (_, Ok(shown)) => self.fact(part.expr.compare(Eq, &shown), cost, nature, None),
            }
        }
    }

    fn number(&mut self, part: &Part) {
        self.measure(part.expr.clone(), Some(part.handle), 1.0);
        if !part.all(|value| value.as_f64() >= Some(0.0)) {
            self.measure(part.seen_as("abs(x)"), Some(Handle { is_absolute: true, ..part.handle }), 1.2);
        }
        let residues: Vec<(i32, f64)> = if part.all(|value| value.as_f64().is_some_and(|x| x.fract() == 0.0))
        {
            let each_rest = |modulus| (0..modulus).map(move |rest| (modulus, f64::from(rest)));
            let multiples = [8, 12, 60, 100, 400, 1000].map(|modulus| (modulus, 0.0));
            [(2, 0.0)]
                .into_iter()
                .chain([3, 4, 5, 7, 10].into_iter().flat_map(each_rest))
                .chain(multiples)
                .collect()
        } else {
            vec![(1, 0.0), (1, 0.5), (2, 0.5), (2, 1.5)]
        };
        for (modulus, rest) in residues {
            let residue = part.expr.binary(BinaryOp::Mod, &Expr::number(modulus.into()));
            self.fact(residue.compare(Eq, &Expr::number(rest)), 1.5, Nature::Accidental, None);
        }
    }

    fn sequence(&mut self, part: &Part) {
        let zero = Expr::number(0.0);
        self.measure(part.seen_as("len(x)"), None, 1.05);
        for test in [("len(x) % 2 == 0", 1.3), ("len(set(x)) < len(x)", 1.4)] {
            self.accident(part, test, &zero);
        }
        if part.all(|value| value.as_list().is_some()) {
            for test in [("x == sorted(x)", 1.4), ("0 in x", 1.3), ("len(set(x)) == 1", 1.4)] {
                self.accident(part, test, &zero);
            }
            let summaries = match part.all(Value::truthy) {
                true => ["min(x)", "max(x)", "sum(x)"],
                false => ["min(x, default=0)", "max(x, default=0)", "sum(x)"],
            };
            summaries.into_iter().for_each(|summary| self.measure(part.seen_as(summary), None, 1.5));
        } else if part.all(|value| value.as_text().is_some()) {
            for test in [("x == x.lower()", 1.4), ("x == x.strip()", 1.4), ("x.isascii()", 1.2)] {
                self.accident(part, test, &zero);
            }
            for piece in self.telling_pieces(part) {
                for test in [("k in x", 1.3), ("x.startswith(k)", 1.4), ("x.endswith(k)", 1.4)] {
                    self.accident(part, test, &piece);
                }
            }
        }
    }

    /// The letters and pairs of letters whose presence differs most between the two sides, as literals.
    fn telling_pieces(&self, part: &Part) -> Vec<Expr> {
        let insiders = self.examples.iter().filter(|example| example.inside).count();
        let mut leaning = IndexMap::<String, f64>::new();
        for (value, example) in part.values.iter().zip(self.examples) {
            let letters: Vec<char> = value.as_text().unwrap_or_default().chars().take(200).collect();
            let pieces: indexmap::IndexSet<String> =
                letters.windows(1).chain(letters.windows(2)).map(String::from_iter).collect();
            let weight = if example.inside {
                1.0 / insiders as f64
            } else {
                -1.0 / (self.examples.len() - insiders) as f64
            };
            pieces.into_iter().for_each(|piece| *leaning.entry(piece).or_default() += weight);
        }
        leaning.sort_by(|_, a, _, b| b.abs().total_cmp(&a.abs()));
        leaning.into_keys().take(6).map(Expr::value).collect()
    }

    fn pair(&mut self, first: &Part, second: &Part) {
        let both = |test: fn(&Value) -> bool| first.all(test) && second.all(test);
        let (mut a, mut b, mut edge, mut cost) = (first.expr.clone(), second.expr.clone(), None, 0.95);
        // A code is no quantity: it is added to nothing, and compared only with another code.
        let is_code = |part: &Part| {
            part.values.len() > 4 * FEW_VALUES
                && part.values.iter().collect::<std::collections::HashSet<_>>().len() <= FEW_VALUES / 2
        };
        if both(Value::is_number) && is_code(first) != is_code(second) {
            return;
        }
        if both(Value::is_number) {
            edge = Some(Edge {
                measure: a.binary(BinaryOp::Sub, &b),
                handle: first.handle,
                trials: vec![0.0, -1.0, 1.0],
            });
            if !is_code(first) && !self.is_for_table {
                for op in [BinaryOp::Sub, BinaryOp::Add] {
                    self.measure(a.binary(op, &b), Some(first.handle), 1.8);
                }
            }
        } else {
            self.fact(a.compare(Eq, &b), 1.0, Nature::Accidental, None);
            (a, b, cost) = (first.seen_as("len(x)"), second.seen_as("len(x)"), 1.3);
        }
        self.fact(a.compare(Eq, &b), cost - 0.02, Nature::Accidental, edge.clone());
        self.fact(a.compare(Lt, &b), cost, Nature::Designed, edge.clone());
        self.fact(b.compare(Lt, &a), cost, Nature::Designed, edge);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Nature {
    Accidental,
    Designed,
}
