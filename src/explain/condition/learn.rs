//! Finds a condition by covering: a beam search for the best conjunction, then again for what it left.

use fixedbitset::FixedBitSet;

use super::facts::{Measure, Vocabulary};
use super::{Aim, Atom, Condition, Edge, Example};
use crate::lang::Expr;
use crate::lang::ast::CompareOp;
use crate::sorting::Sorting;

const MOST_STEPS: usize = 4;
const BEAM: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Test {
    Fact(usize),
    /// `side * measure <= side * limit`, where `side` is 1 or -1.
    Bound {
        measure: usize,
        side: f64,
        limit: f64,
    },
}

#[derive(Clone)]
struct Draft {
    tests: Vec<Test>,
    cover: FixedBitSet,
    /// Covered examples that are inside and that no earlier alternative has; covered ones that are outside.
    hits: f64,
    strays: f64,
    cost: f64,
}

struct Learner<'a> {
    vocabulary: Vocabulary<'a>,
    aim: Aim,
    inside: FixedBitSet,
    outside: FixedBitSet,
    wanted: FixedBitSet,
    /// The hits that one more atom must bring, which keeps a condition from learning its examples by heart.
    price: f64,
}

/// `None` if no short condition covers enough of the examples that are inside.
pub fn learn(names: &[String], examples: &[Example], aim: Aim) -> Option<Condition> {
    let [inside, outside] = [true, false].map(|side| {
        let mut chosen = FixedBitSet::with_capacity(examples.len());
        chosen.extend((0..examples.len()).filter(|&at| examples[at].inside == side));
        chosen
    });
    if inside.is_clear() || outside.is_clear() {
        return None;
    }
    let (vocabulary, mut drawn) = (Vocabulary::new(names, examples, aim), inside.clone());
    let (most_alternatives, share) = match aim {
        Aim::Table { drawn: count } => {
            drawn.remove_range(count..);
            // A row that was learnt by heart is refuted later, so its atoms can be cheaper.
            (6, 0.002)
        }
        Aim::Sound | Aim::Fitting => (3, 0.012),
    };
    let price = (drawn.count_ones(..) as f64 * share).max(1.5);
    let mut learner = Learner { vocabulary, aim, wanted: drawn.clone(), inside, outside, price };
    let mut drafts: Vec<Draft> = Vec::new();
    while drafts.len() < most_alternatives
        && let Some(draft) = learner.best_conjunction()
    {
        learner.wanted.difference_with(&draft.cover);
        drafts.push(draft);
    }
    // Later alternatives may between them cover an earlier one.
    for at in (0..drafts.len()).rev() {
        learner.wanted.clone_from(&drawn);
        (0..drafts.len())
            .filter(|&other| other != at)
            .for_each(|other| learner.wanted.difference_with(&drafts[other].cover));
        if learner.wanted.is_disjoint(&drafts[at].cover) {
            drafts.remove(at);
        }
    }
    let alternatives: Vec<Vec<Atom>> = drafts.iter().map(|draft| learner.atoms(&draft.tests)).collect();
    (!alternatives.is_empty() && !alternatives.iter().any(Vec::is_empty))
        .then_some(Condition { alternatives })
}

impl Learner<'_> {
    fn stray_cost(&self) -> f64 {
        if self.aim == Aim::Fitting { 4.0 } else { 1e9 }
    }

    fn worth(&self, draft: &Draft) -> f64 {
        draft.hits - self.stray_cost() * draft.strays - self.price * draft.cost
    }

    fn everything(&self) -> Draft {
        let cover = &self.inside | &self.outside;
        self.counted(Draft { tests: Vec::new(), cover, hits: 0.0, strays: 0.0, cost: 0.0 })
    }

    fn counted(&self, draft: Draft) -> Draft {
        let [hits, strays] =
            [&self.wanted, &self.outside].map(|set| draft.cover.intersection_count(set) as f64);
        Draft { hits, strays, ..draft }
    }

    fn with(&self, draft: &Draft, tests: &[Test]) -> Draft {
        let mut draft = draft.clone();
        for &test in tests {
            match test {
                Test::Fact(at) => {
                    draft.cover.intersect_with(&self.vocabulary.facts[at].holds);
                    draft.cost += self.vocabulary.facts[at].cost;
                }
                Test::Bound { measure, side, limit } => {
                    let Measure { values, order, cost, .. } = &self.vocabulary.measures[measure];
                    let edge = order.partition_point(|&at| {
                        if side > 0.0 { values[at] <= limit } else { values[at] < limit }
                    });
                    let beyond = if side > 0.0 { &order[edge..] } else { &order[..edge] };
                    beyond.iter().for_each(|&at| draft.cover.remove(at));
                    draft.cost += cost;
                }
            }
            draft.tests.push(test);
        }
        self.counted(draft)
    }

    fn best_conjunction(&self) -> Option<Draft> {
        let (mut beam, mut best) = (vec![self.everything()], None::<Draft>);
        for _ in 0..MOST_STEPS {
            let mut drafts = Vec::new();
            for draft in &beam {
                let facts = (0..self.vocabulary.facts.len()).map(|at| vec![Test::Fact(at)]);
                let windows = (0..self.vocabulary.measures.len()).flat_map(|at| self.windows(draft, at));
                let longer = facts.chain(windows).map(|tests| self.with(draft, &tests));
                drafts.extend(
                    longer.filter(|new| new.strays < draft.strays && new.hits > self.price * new.cost),
                );
            }
            let to_beat = best.as_ref().map_or(0.0, |best| self.worth(best));
            let leader = drafts.iter().max_by(|a, b| self.worth(a).total_cmp(&self.worth(b)));
            best = leader.filter(|leader| self.worth(leader) > to_beat).cloned().or(best);
            let to_beat = best.as_ref().map_or(0.0, |best| self.worth(best));
            drafts
                .retain(|draft| draft.strays > 0.0 && draft.hits - self.price * (draft.cost + 0.9) > to_beat);
            beam.clear();
            // Half of the beam favours recall, and half precision.
            for strictness in [0.5, 3.0] {
                let promise = |Draft { hits, strays, cost, .. }: &Draft| {
                    (hits - self.price * cost) * (hits / (hits + strays)).powf(strictness)
                };
                drafts.order_by(|a, b| promise(b).total_cmp(&promise(a)));
                let room = beam.len() + BEAM;
                for draft in &drafts {
                    if beam.len() < room && beam.iter().all(|kept| kept.cover != draft.cover) {
                        beam.push(draft.clone());
                    }
                }
            }
        }
        best.map(|best| self.pruned(best))
    }

    fn pruned(&self, mut draft: Draft) -> Draft {
        for at in (0..draft.tests.len()).rev() {
            let shorter = self.without(&draft.tests, at);
            if self.worth(&shorter) >= self.worth(&draft) {
                draft = shorter;
            }
        }
        draft
    }

    fn without(&self, tests: &[Test], at: usize) -> Draft {
        self.with(&self.everything(), &[&tests[..at], &tests[at + 1..]].concat())
    }

    /// The best stretches of one measure, for several prices of a stray.
    fn windows(&self, draft: &Draft, measure: usize) -> Vec<Vec<Test>> {
        let Measure { values, order, .. } = &self.vocabulary.measures[measure];
        // Each value with its hits and its strays.
        let mut steps: Vec<(f64, f64, f64)> = Vec::new();
        for &at in order.iter().filter(|&&at| draft.cover[at]) {
            if steps.last().is_none_or(|last| last.0 != values[at]) {
                steps.push((values[at], 0.0, 0.0));
            }
            if let Some(last) = steps.last_mut() {
                (last.1, last.2) =
                    (last.1 + f64::from(self.wanted[at]), last.2 + f64::from(self.outside[at]));
            }
        }
        let mut windows = Vec::new();
        for stray_cost in [1e-6, draft.hits / draft.strays.max(1.0), 1.0, self.stray_cost()] {
            let (mut best, mut sum, mut start) = ((0.0, 0, 0), 0.0, 0);
            for (end, (_, hits, strays)) in steps.iter().enumerate() {
                if sum <= 0.0 {
                    (sum, start) = (0.0, end);
                }
                sum += hits - stray_cost * strays;
                if sum > best.0 {
                    best = (sum, start, end);
                }
            }
            let (gain, start, end) = best;
            let ends = [(-1.0, start, &steps[..start]), (1.0, end, steps.get(end + 1..).unwrap_or_default())];
            let needed = ends
                .into_iter()
                .filter(|(.., beyond)| gain > 0.0 && beyond.iter().any(|(.., strays)| *strays > 0.0));
            let tests: Vec<Test> =
                needed.map(|(side, at, _)| Test::Bound { measure, side, limit: steps[at].0 }).collect();
            for tests in tests.chunks(1).chain(tests.chunks_exact(2)) {
                if !windows.iter().any(|known| known == tests) {
                    windows.push(tests.to_vec());
                }
            }
        }
        windows
    }

    fn atoms(&self, tests: &[Test]) -> Vec<Atom> {
        let mut tests = tests.to_vec();
        let mut atoms = Vec::new();
        for at in 0..tests.len() {
            match tests[at] {
                Test::Fact(fact) => atoms.push(self.vocabulary.facts[fact].atom.clone()),
                Test::Bound { measure: number, side, limit } => {
                    // The bound may lie anywhere short of the next stray that the other tests let in.
                    let (measure, others) =
                        (&self.vocabulary.measures[number], self.without(&tests, at).cover);
                    let along = |set| others.intersection(set).map(|example| side * measure.values[example]);
                    let stray =
                        along(&self.outside).filter(|&x| x > side * limit).fold(f64::INFINITY, f64::min);
                    let last = along(&self.inside).filter(|&x| x < stray).fold(side * limit, f64::max);
                    tests[at] = Test::Bound { measure: number, side, limit: side * stray.next_down() };
                    let is_single = measure.is_whole
                        && self
                            .with(&self.everything(), &tests)
                            .cover
                            .intersection(&self.inside)
                            .all(|example| side * measure.values[example] == last);
                    let atom = if is_single {
                        single(measure, side * last)
                    } else {
                        self.bound(measure, side, (last, stray.min(f64::MAX)))
                    };
                    if stray.is_finite() && atoms.iter().all(|known: &Atom| known.expr() != atom.expr()) {
                        atoms.push(atom);
                    }
                }
            }
        }
        atoms
    }

    /// The simplest bound between the `last` value inside and the first `stray`, both times `side`.
    fn bound(&self, measure: &Measure, side: f64, (last, stray): (f64, f64)) -> Atom {
        let blur = 1e-8 * measure.values[measure.order[measure.order.len() * 3 / 4]].abs();
        // A tolerance blurs an edge, so a bound may give up a sliver to be a round number.
        let sliver = match self.aim {
            _ if measure.is_whole => 0.0,
            Aim::Sound | Aim::Table { .. } => (5e-3 * last.abs()).max(blur),
            Aim::Fitting => (1e-6 * last.abs()).max(blur),
        };
        let reach =
            if self.aim == Aim::Fitting && !measure.is_whole { (1e-6 * stray.abs()).max(blur) } else { 0.0 };
        let cut = simplest_between(last - sliver, stray + reach);
        let op = if cut >= stray { CompareOp::Lt } else { CompareOp::Le };
        let step = if measure.is_whole { 1.0 } else { (cut.abs() * 1e-4).max((stray - last) * 1e-6) };
        let spread = (1..8).map(|eighth| last + (stray - last) * f64::from(eighth) / 8.0);
        let trials = spread
            .chain([cut - step, cut, cut + step])
            .map(|x| side * if measure.is_whole { x.round() } else { x });
        let edge = measure.handle.map(|handle| Edge {
            measure: measure.expr.clone(),
            handle,
            trials: trials.collect(),
        });
        let (subject, number) = (measure.expr.clone(), Expr::number(side * cut));
        let (left, right) = if side > 0.0 { (subject, number) } else { (number, subject) };
        Atom { left, op, right, is_accidental: cut == 0.0, edge }
    }
}

/// `measure == value`, for bounds that leave one whole number between them.
fn single(measure: &Measure, value: f64) -> Atom {
    let kinds =
        measure.order.windows(2).filter(|pair| measure.values[pair[0]] != measure.values[pair[1]]).count();
    let (left, right) = (measure.expr.clone(), Expr::number(value));
    Atom { left, op: CompareOp::Eq, right, is_accidental: kinds >= 8, edge: None }
}

/// The number with the fewest digits from `lo` to `hi`; of several, the lowest.
fn simplest_between(lo: f64, hi: f64) -> f64 {
    if lo <= 0.0 && 0.0 <= hi {
        return 0.0;
    }
    let top = lo.abs().max(hi.abs()).log10().floor() as i32;
    let at_scale = |power: i32| {
        let count = (lo / 10f64.powi(power)).round();
        let mut near =
            [count, count + 1.0].into_iter().filter_map(|n| format!("{n}e{power}").parse::<f64>().ok());
        near.find(|x| (lo..=hi).contains(x))
    };
    (top - 15..=top).rev().find_map(at_scale).unwrap_or(lo)
}
