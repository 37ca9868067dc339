//! `mumt score`.

use indexmap::IndexMap;
use serde::Serialize;

use super::shared::{Answer, of_run};
use crate::commands::Run;
use crate::lang::json::Readable;
use crate::report::score::outcome_text;
use crate::score::{self, Metrics, Scoring};
use crate::target::Outcome;

/// By the number of groups.
type Curve<T = f64> = IndexMap<usize, T>;

#[derive(Serialize)]
struct Report<'a> {
    spec: String,
    groups: usize,
    notes: &'a [String],
    files: IndexMap<&'a str, usize>,
    population: Option<usize>,
    first_kill: bool,
    time_ran_out: bool,
    unscored: &'a [String],
    #[serde(flatten)]
    source: Part<'a>,
    outputs: Option<Part<'a>>,
}

/// The score of one kind of mutant.
#[derive(Serialize)]
struct Part<'a> {
    score: Option<f64>,
    reached: Option<f64>,
    score_of_reached: Option<f64>,
    interval: Option<[f64; 2]>,
    score_by_groups: Curve,
    counts: IndexMap<&'static str, usize>,
    minimal_set: Vec<&'a String>,
    relations: Vec<Relation<'a>>,
    operators: Vec<Operator>,
    mutants: Vec<Mutant<'a>>,
}

#[derive(Serialize)]
struct Relation<'a> {
    name: &'a str,
    ms: Option<f64>,
    ms_by_groups: Curve,
    mdp: usize,
    mdm: Option<f64>,
    unique: usize,
}

#[derive(Serialize)]
struct Operator {
    name: String,
    ms_by_groups: Curve<Spread>,
}

#[derive(Serialize)]
struct Spread {
    mean: f64,
    deviation: f64,
}

#[derive(Serialize)]
struct Mutant<'a> {
    id: &'a str,
    file: Option<&'a String>,
    line: Option<usize>,
    operator: &'a str,
    before: &'a str,
    after: &'a str,
    status: &'static str,
    message: Option<&'a str>,
    killed_by: Vec<&'a String>,
    kills: IndexMap<&'a String, Kill>,
    difference: Option<Difference<'a>>,
}

#[derive(Serialize)]
struct Kill {
    /// It counts from 1.
    first: usize,
    violated: usize,
    reached: Option<usize>,
    mdm: Option<f64>,
}

#[derive(Serialize)]
struct Difference<'a> {
    function: &'a str,
    args: Vec<Readable<'a>>,
    original: Answer<'a>,
    mutant: Answer<'a>,
}

pub fn score(run: &Run<Scoring>) -> String {
    let (scoring, in_outputs) = (&run.found, run.found.of_kind(false));
    let report = Report {
        spec: scoring.path.display().to_string(),
        groups: scoring.groups,
        notes: &scoring.notes,
        files: scoring.files(),
        population: scoring.population,
        first_kill: scoring.stopped_at_first_kill,
        time_ran_out: scoring.is_cut_short,
        unscored: &scoring.unscored,
        source: part(scoring, &scoring.of_kind(true)),
        outputs: (!in_outputs.is_empty()).then(|| part(scoring, &in_outputs)),
    };
    of_run(run, report)
}

fn part<'a>(scoring: &'a Scoring, mutants: &[&'a score::Mutant]) -> Part<'a> {
    let (metrics, names) = (Metrics::new(scoring, mutants), &scoring.relations);
    let sizes = || metrics.sizes.iter().copied();
    let relations = names.iter().zip(&metrics.relations).map(|(name, own)| {
        let (ms, ms_by_groups) = (own.curve.last().copied(), sizes().zip(own.curve.clone()).collect());
        Relation { name, ms, ms_by_groups, mdp: own.mdp, mdm: own.mdm, unique: own.unique }
    });
    let operators = metrics.operators.iter().map(|(name, spreads)| {
        let spreads = spreads.iter().map(|&(mean, deviation)| Spread { mean, deviation });
        Operator { name: name.clone(), ms_by_groups: sizes().zip(spreads).collect() }
    });
    Part {
        score: metrics.score,
        reached: metrics.reached,
        score_of_reached: metrics.score_of_reached,
        interval: metrics.interval,
        score_by_groups: sizes().zip(metrics.curve.clone()).collect(),
        counts: metrics.counts.map(|(status, count)| (status.name(), count)).into(),
        minimal_set: metrics.minimal_set.iter().map(|&at| &names[at]).collect(),
        relations: relations.filter(|_| !scoring.stopped_at_first_kill).collect(),
        operators: operators.filter(|_| !scoring.stopped_at_first_kill).collect(),
        mutants: mutants.iter().map(|own| mutant(own, names)).collect(),
    }
}

fn mutant<'a>(mutant: &'a score::Mutant, relations: &'a [String]) -> Mutant<'a> {
    let kills = IndexMap::from_iter(relations.iter().zip(&mutant.cells).filter_map(|(name, cell)| {
        let mdm = cell.reached.map(|reached| cell.violated as f64 / reached as f64);
        Some((name, Kill { first: cell.first? + 1, violated: cell.violated, reached: cell.reached, mdm }))
    }));
    Mutant {
        id: &mutant.id,
        file: mutant.place.as_ref().map(|(file, _)| file),
        line: mutant.place.as_ref().map(|(_, line)| *line),
        operator: &mutant.operator,
        before: &mutant.before,
        after: &mutant.after,
        status: mutant.status.name(),
        message: mutant.message.as_deref(),
        killed_by: kills.keys().copied().collect(),
        kills,
        difference: mutant.difference.as_ref().map(difference),
    }
}

fn difference(score::Difference { function, args, original, mutant }: &score::Difference) -> Difference<'_> {
    let args = args.iter().map(Readable).collect();
    Difference { function, args, original: answer(original), mutant: answer(mutant) }
}

fn answer(outcome: &Outcome) -> Answer<'_> {
    outcome.value().map(Readable).map_or_else(|| Answer::Error(outcome_text(outcome)), Answer::Result)
}
