//! What a condition can be made of: measures that take a threshold, and facts that are true or false.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::{Atom, Edge, Example, Handle};
use crate::lang::ast::CompareOp::{self, Eq, In, Is, IsNot, Le, Lt, Ne, NotIn};
use crate::lang::rewrite::field_of;
use crate::lang::{Formula, Value};

/// Comparisons between parts are tried for this many, since their number grows with the square.
const MOST_COMPARED: usize = 8;
const MOST_PARTS: usize = 40;
/// A part with no more values than this is taken for an enumeration.
const FEW_VALUES: usize = 8;

pub struct Measure {
    pub text: String,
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
    pub measures: Vec<Measure>,
    pub facts: Vec<Fact>,
}

/// A variable, or a field or item of one that every example has.
struct Part {
    text: String,
    values: Vec<Value>,
    handle: Handle,
}

impl Part {
    fn all(&self, test: impl Fn(&Value) -> bool) -> bool {
        self.values.iter().all(test)
    }
}

impl<'a> Vocabulary<'a> {
    pub fn new(names: &'a [String], examples: &'a [Example]) -> Self {
        let mut this = Self { names, examples, measures: Vec::new(), facts: Vec::new() };
        let mut parts = Vec::new();
        for (variable, name) in names.iter().enumerate() {
            this.split(name.clone(), Handle { variable, leaf: 0, is_absolute: false }, &mut parts);
        }
        parts.truncate(MOST_PARTS);
        for part in &parts {
            this.single_values(part);
            if part.all(Value::is_number) {
                this.number(part);
            } else if part.all(|it| it.length().is_some()) {
                this.sequence(part);
            }
        }
        let compared = &parts[..parts.len().min(MOST_COMPARED)];
        for (at, first) in compared.iter().enumerate() {
            compared[at + 1..].iter().for_each(|second| this.pair(first, second));
        }
        this
    }

    fn values(&self, text: &str) -> Option<Vec<Value>> {
        let formula = Formula::new(text, self.names)?;
        self.examples.iter().map(|example| formula.value(&example.vars)).collect()
    }

    fn split(&self, text: String, mut handle: Handle, parts: &mut Vec<Part>) {
        let Some(values) = self.values(&text).filter(|_| parts.len() < MOST_PARTS) else { return };
        let is_tuple =
            |items: &[Value]| items.len() <= 4 && values.iter().all(|it| it.length() == Some(items.len()));
        let inner: Vec<(String, &Value)> = match (&values[0], values[0].as_list()) {
            (Value::Record(fields), _) => {
                fields.iter().map(|(key, it)| (field_of(&text, &key.0), it)).collect()
            }
            (Value::Recipe(recipe), _) => {
                let names = recipe.names.iter().flat_map(|names| names.iter());
                names.zip(&recipe.args).map(|(name, arg)| (format!("{text}.{name}"), arg)).collect()
            }
            (Value::Moment(_), _) => {
                // No single number in the variables moves a field, so its edges get no experiments.
                let handle = Handle { leaf: usize::MAX, ..handle };
                return ["month", "day", "hour", "year", "tzinfo", "fold", "microsecond"]
                    .into_iter()
                    .for_each(|field| self.split(format!("{text}.{field}"), handle, parts));
            }
            (Value::Duration(_), _) => {
                return self.split(
                    format!("{text}.total_seconds()"),
                    Handle { leaf: usize::MAX, ..handle },
                    parts,
                );
            }
            (_, Some(items)) if is_tuple(items) => {
                items.iter().enumerate().map(|(at, it)| (format!("{text}[{at}]"), it)).collect()
            }
            _ => return parts.push(Part { text, values, handle }),
        };
        for (text, value) in inner {
            self.split(text, handle, parts);
            handle.leaf += Value::leaves(std::slice::from_ref(value)).len();
        }
    }

    fn measure(&mut self, text: String, handle: Option<Handle>, cost: f64) {
        let numbers =
            |values: Vec<Value>| values.iter().map(|it| it.as_f64().filter(|x| x.is_finite())).collect();
        let Some(values): Option<Vec<f64>> = self.values(&text).and_then(numbers) else { return };
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let is_whole = values.iter().all(|x| x.fract() == 0.0);
        self.measures.push(Measure { text, values, order, is_whole, handle, cost });
    }

    /// Adds `left op right` and its opposite, unless it cannot always be evaluated or never varies.
    fn fact(
        &mut self,
        (left, op, right): (&str, CompareOp, &str),
        cost: f64,
        nature: Nature,
        edge: Option<Edge>,
    ) {
        let is_accidental = nature == Nature::Accidental;
        let atom = Atom { left: left.into(), op, right: right.into(), is_accidental, edge };
        let Some(values) = self.values(&atom.to_string()) else { return };
        let mut holds = FixedBitSet::with_capacity(values.len());
        holds.extend((0..values.len()).filter(|&at| values[at].truthy()));
        if holds.is_clear() || holds.is_full() {
            return;
        }
        let (left, op, right) = match (op, right) {
            (Eq, "True") => (left, Eq, "False"),
            (Eq, _) => (left, Ne, right),
            (Is, _) => (left, IsNot, right),
            (In, _) => (left, NotIn, right),
            _ => (right, if op == Lt { Le } else { Lt }, left),
        };
        let opposite = Atom { left: left.into(), op, right: right.into(), ..atom.clone() };
        let mut fails = holds.clone();
        fails.toggle_range(..);
        self.facts
            .extend([Fact { atom, holds, cost }, Fact { atom: opposite, holds: fails, cost: cost + 0.01 }]);
    }

    fn single_values(&mut self, part: &Part) {
        let tally = |inside: Option<bool>| {
            let mut counts = IndexMap::<&Value, usize>::new();
            let chosen = part
                .values
                .iter()
                .zip(self.examples)
                .filter(|(_, it)| inside.is_none_or(|is| it.inside == is));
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
        for value in chosen.into_iter().filter(|it| it.to_string().len() <= 24) {
            match value {
                Value::None => self.fact((&part.text, Is, "None"), cost, Nature::Designed, None),
                Value::Bool(false) => {}
                _ => self.fact((&part.text, Eq, &value.to_string()), cost, nature, None),
            }
        }
    }

    fn number(&mut self, part: &Part) {
        let text = &part.text;
        self.measure(text.clone(), Some(part.handle), 1.0);
        if !part.all(|it| it.as_f64() >= Some(0.0)) {
            self.measure(format!("abs({text})"), Some(Handle { is_absolute: true, ..part.handle }), 1.2);
        }
        let is_whole = part.all(|it| it.as_f64().is_some_and(|x| x.fract() == 0.0));
        let residues: Vec<(u32, f64)> = match is_whole {
            true => [
                (2, 1),
                (3, 3),
                (4, 4),
                (5, 5),
                (7, 7),
                (10, 10),
                (8, 1),
                (12, 1),
                (60, 1),
                (100, 1),
                (400, 1),
                (1000, 1),
            ]
            .into_iter()
            .flat_map(|(modulus, tried)| (0..tried).map(move |rest| (modulus, f64::from(rest))))
            .collect(),
            false => vec![(1, 0.0), (1, 0.5), (2, 0.5), (2, 1.5)],
        };
        for (modulus, rest) in residues {
            self.fact((&format!("{text} % {modulus}"), Eq, &rest.to_string()), 1.5, Nature::Accidental, None);
        }
    }

    fn sequence(&mut self, part: &Part) {
        let text = &part.text;
        let length = format!("len({text})");
        self.measure(length.clone(), None, 1.05);
        self.fact((&format!("{length} % 2"), Eq, "0"), 1.3, Nature::Accidental, None);
        self.fact((&format!("len(set({text}))"), Lt, &length), 1.4, Nature::Accidental, None);
        if part.all(|it| it.as_list().is_some()) {
            self.fact((text, Eq, &format!("sorted({text})")), 1.4, Nature::Accidental, None);
            self.fact(("0", In, text), 1.3, Nature::Accidental, None);
            self.fact((&format!("len(set({text}))"), Eq, "1"), 1.4, Nature::Accidental, None);
            let default = if part.all(|it| it.truthy()) { "" } else { ", default=0" };
            for summary in
                [format!("min({text}{default})"), format!("max({text}{default})"), format!("sum({text})")]
            {
                self.measure(summary, None, 1.5);
            }
        } else if part.all(|it| it.as_text().is_some()) {
            for change in ["lower", "strip"] {
                self.fact((text, Eq, &format!("{text}.{change}()")), 1.4, Nature::Accidental, None);
            }
            self.fact((&format!("{text}.isascii()"), Eq, "True"), 1.2, Nature::Accidental, None);
            for piece in self.telling_pieces(part) {
                self.fact((&piece, In, text), 1.3, Nature::Accidental, None);
                for end in ["startswith", "endswith"] {
                    self.fact((&format!("{text}.{end}({piece})"), Eq, "True"), 1.4, Nature::Accidental, None);
                }
            }
        }
    }

    /// The letters and pairs of letters whose presence differs most between the two sides, as literals.
    fn telling_pieces(&self, part: &Part) -> Vec<String> {
        let insiders = self.examples.iter().filter(|it| it.inside).count();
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
        leaning.into_keys().take(6).map(|piece| Value::from(piece).to_string()).collect()
    }

    fn pair(&mut self, first: &Part, second: &Part) {
        let both = |test: fn(&Value) -> bool| first.all(test) && second.all(test);
        let (mut a, mut b, mut edge, mut cost) = (first.text.clone(), second.text.clone(), None, 0.95);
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
                measure: format!("{a} - {b}"),
                handle: first.handle,
                trials: vec![0.0, -1.0, 1.0],
            });
            if !is_code(first) {
                for combined in [format!("{a} - {b}"), format!("{a} + {b}")] {
                    self.measure(combined, Some(first.handle), 1.8);
                }
            }
        } else {
            self.fact((&a, Eq, &b), 1.0, Nature::Accidental, None);
            (a, b, cost) = (format!("len({a})"), format!("len({b})"), 1.3);
        }
        self.fact((&a, Eq, &b), cost - 0.02, Nature::Accidental, edge.clone());
        self.fact((&a, Lt, &b), cost, Nature::Designed, edge.clone());
        self.fact((&b, Lt, &a), cost, Nature::Designed, edge);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Nature {
    Accidental,
    Designed,
}
