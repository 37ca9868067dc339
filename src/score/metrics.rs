//! The papers' metrics, from the kill matrix.

use indexmap::IndexMap;

use super::result::{Mutant, Scoring, Status};
use crate::check::wilson;

/// The numbers of groups that the papers report.
const SIZES: [usize; 6] = [1, 5, 10, 20, 50, 100];

/// Standard deviations, for 95%.
const CONFIDENCE: f64 = 1.96;

pub struct Metrics {
    /// `None` if no mutant counts.
    pub score: Option<f64>,
    /// Of the mutants that count, the share that some group reaches; and the share of those that is caught.
    pub reached: Option<f64>,
    pub score_of_reached: Option<f64>,
    /// Where only some mutants were judged: the score of all lies in here, 19 times in 20.
    pub interval: Option<[f64; 2]>,
    /// The numbers of groups that scores are given for.
    pub sizes: Vec<usize>,
    /// All relations together, for each size.
    pub curve: Vec<f64>,
    pub relations: Vec<RelationMetrics>,
    /// For each data mutation operator and each size: the mean and the deviation of its relations' scores.
    pub operators: IndexMap<String, Vec<(f64, f64)>>,
    pub minimal_set: Vec<usize>,
    pub counts: [(Status, usize); Status::ALL.len()],
}

pub struct RelationMetrics {
    /// Its score for each size.
    pub curve: Vec<f64>,
    /// The mutants that it kills, and those that no other does.
    pub mdp: usize,
    pub unique: usize,
    /// Of its groups that reach a mutant that it kills, the share that are violated.
    pub mdm: Option<f64>,
}

impl Metrics {
    pub fn new(scoring: &Scoring, mutants: &[&Mutant]) -> Self {
        let counted = count(mutants, |mutant| mutant.is_caught() || mutant.is_uncaught());
        let of_status = |status: Status| count(mutants, |mutant| mutant.status == status);
        let of_counted = |part: usize| part as f64 / counted.max(1) as f64;
        let share = |part: usize, all: usize| (all > 0).then(|| part as f64 / all as f64);
        let sizes: Vec<usize> =
            SIZES.into_iter().filter(|&size| size < scoring.groups).chain([scoring.groups]).collect();
        let curve = |relations: &[usize]| -> Vec<f64> {
            let is_killed = |mutant: &Mutant, size: usize| {
                relations
                    .iter()
                    .any(|&at| mutant.cells.get(at).and_then(|it| it.first).is_some_and(|first| first < size))
            };
            sizes.iter().map(|&size| of_counted(count(mutants, |mutant| is_killed(mutant, size)))).collect()
        };
        let all: Vec<usize> = (0..scoring.relations.len()).collect();
        let measure = |&at: &usize| {
            let kills = || mutants.iter().filter(move |it| it.is_killed_by(at));
            let traced = kills().filter_map(|it| Some((it.cells[at].violated, it.cells[at].reached?)));
            let (violated, reached) = traced.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
            RelationMetrics {
                curve: curve(&[at]),
                mdp: kills().count(),
                unique: gain(mutants, at, &all),
                mdm: share(violated, reached),
            }
        };
        let relations: Vec<RelationMetrics> = all.iter().map(measure).collect();
        let mut families = IndexMap::<String, Vec<&RelationMetrics>>::new();
        scoring
            .relations
            .iter()
            .zip(&relations)
            .for_each(|(name, it)| families.entry(operator_in(name)).or_default().push(it));
        let spreads = |family: &[&RelationMetrics]| {
            (0..sizes.len()).map(|size| spread(family.iter().map(|it| it.curve[size]).collect())).collect()
        };
        let operators = families.iter().map(|(name, family)| (name.clone(), spreads(family))).collect();
        let refused = of_counted(of_status(Status::Refused));
        let curve: Vec<f64> = curve(&all).into_iter().map(|killed| (killed + refused).min(1.0)).collect();
        let caught = count(mutants, Mutant::is_caught);
        let reached = counted - of_status(Status::Unreached);
        let score = share(caught, counted);
        let interval = |score| [-CONFIDENCE, CONFIDENCE].map(|z| wilson(score, counted as f64, z));
        Self {
            score,
            counts: Status::ALL.map(|status| (status, of_status(status))),
            reached: share(reached, counted),
            score_of_reached: share(caught, reached),
            interval: score.filter(|_| scoring.population.is_some()).map(interval),
            minimal_set: if scoring.stopped_at_first_kill {
                Vec::new()
            } else {
                cover(mutants, &all, Vec::new())
            },
            sizes,
            curve,
            relations,
            operators,
        }
    }
}

/// Why a scoring does not show that the score is at least `least`.
pub fn shortfall(scoring: &Scoring, least: f64) -> Option<&'static str> {
    let (mut mutants, is_complete) = (scoring.leading(), !scoring.is_cut_short);
    let all = Metrics::new(scoring, &mutants);
    mutants.retain(|it| it.is_changed_code);
    match all.score {
        _ if !scoring.unscored.is_empty() => Some("Some changed code has no score, so it does not meet"),
        // With `--since`, no code may have changed.
        None if scoring.mutants.is_empty() && is_complete => None,
        score if score < Some(least) => Some("The score is under"),
        _ if Metrics::new(scoring, &mutants).score.is_some_and(|own| own < least) => {
            Some("The score of the changed lines is under")
        }
        _ if !is_complete && all.interval.is_none_or(|[low, _]| low < least) => {
            Some("Time ran out before enough mutants were judged to show that the score meets")
        }
        _ => None,
    }
}

fn count(mutants: &[&Mutant], is_counted: impl Fn(&Mutant) -> bool) -> usize {
    mutants.iter().filter(|mutant| is_counted(mutant)).count()
}

/// The mutants that `relation` kills, and none of the `others` does.
fn gain(mutants: &[&Mutant], relation: usize, others: &[usize]) -> usize {
    let is_left =
        |mutant: &Mutant| others.iter().all(|&other| other == relation || !mutant.is_killed_by(other));
    count(mutants, |mutant| mutant.is_killed_by(relation) && is_left(mutant))
}

/// `chosen` and then the best of `candidates`, until all that they can kill is killed. None that is added is needless.
pub fn cover(mutants: &[&Mutant], candidates: &[usize], mut chosen: Vec<usize>) -> Vec<usize> {
    let given = chosen.len();
    let best = |chosen: &[usize]| {
        let left = candidates.iter().rev().filter(|relation| !chosen.contains(relation));
        let gains = left.map(|&relation| (gain(mutants, relation, chosen), relation));
        gains.filter(|(gain, _)| *gain > 0).max_by_key(|(gain, _)| *gain)
    };
    while let Some((_, best)) = best(&chosen) {
        chosen.push(best);
    }
    for at in (given..chosen.len()).rev() {
        if gain(mutants, chosen[at], &chosen) == 0 {
            chosen.remove(at);
        }
    }
    chosen
}

/// A spec keeps no operator, but discovery puts it in the name. Any other name counts by its first word.
fn operator_in(name: &str) -> String {
    let known = name.split('_').find_map(|word| match word {
        "rises" | "falls" => Some("increment"),
        "even" | "odd" => Some("negate"),
        "swap" | "increment" | "decrement" | "double" | "halve" | "negate" | "scale" | "shift" | "switch" => {
            Some(word)
        }
        _ => None,
    });
    known.or(name.split('_').next()).unwrap_or(name).into()
}

/// The mean and the sample's standard deviation.
fn spread(values: Vec<f64>) -> (f64, f64) {
    let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
    (mean, (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0)).sqrt())
}
