//! `mumt score`, for a person.

use std::time::Duration;

use indexmap::IndexMap;

use super::contrast::side_by_side;
use super::style::{BAD, GOOD, NAME, QUIET, UNSURE, counted, padded, paint, plain, width_of};
use crate::commands::Run;
use crate::score::{Difference, Metrics, Mutant, Scoring, Status};
use crate::target::{Body, Outcome};

/// The missed mutants that are shown without `--all`.
const MOST_SHOWN: usize = 10;

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(super) fn outcome_text(outcome: &Outcome) -> String {
    outcome
        .value()
        .map_or_else(|| outcome.failure().map(ToString::to_string).unwrap_or_default(), |it| it.abridged(80))
}

pub(super) fn difference(it: &Difference) -> String {
    let args: Vec<String> = it.args.iter().map(|it| it.abridged(80)).collect();
    let [original, mutant] = match it.original.value().zip(it.mutant.value()) {
        Some((original, mutant)) => side_by_side(original, mutant, 80),
        None => [&it.original, &it.mutant].map(outcome_text),
    };
    format!("{}({}) = {original}, but the mutant gives {mutant}", it.function, args.join(", "))
}

/// What a mutation operator does, and its usual abbreviation: `deleted statement (SDL)`.
pub(super) fn operator_words(operator: &str) -> String {
    let words = match operator {
        "AORB" => "changed arithmetic",
        "AORS" => "exchanged ++ and --",
        "AOIU" => "added minus sign",
        "AOIS" => "added ++ or --",
        "AODU" => "deleted sign",
        "AODS" => "deleted ++ or --",
        "ASRS" => "changed compound assignment",
        "ROR" => "changed comparison",
        "COR" => "exchanged `and` and `or`",
        "COD" => "deleted `not`",
        "COI" => "negated condition",
        "SOR" => "changed shift",
        "LOR" => "changed bit operation",
        "LOI" => "added ~",
        "LOD" => "deleted ~",
        "CONST" => "changed constant",
        "SDL" => "deleted statement",
        "BDL" => "deleted branch",
        "SWAP" => "exchanged statements",
        _ => return operator.into(),
    };
    format!("{words} ({operator})")
}

fn mutant(it: &Mutant) -> String {
    let place = it.place.as_ref().map(|(file, line)| format!("{file}:{line}  ")).unwrap_or_default();
    let mut lines = vec![format!(
        "{} {}{}",
        paint(UNSURE, it.status.name()),
        paint(NAME, place),
        paint(QUIET, format!("{}  {}", operator_words(&it.operator), it.id))
    )];
    let indent = it.before.len() - it.before.trim_start().len();
    for (style, sign, code) in
        [(BAD, '-', &it.before), (GOOD, '+', &it.after)].into_iter().filter(|_| it.place.is_some())
    {
        let unindented = code.lines().map(|line| {
            line.get(..indent).filter(|it| it.trim().is_empty()).map_or(line, |_| &line[indent..])
        });
        lines.extend(
            unindented.take(8).map(|line| paint(style, format!("{sign} {}", line.replace('\t', "    ")))),
        );
    }
    lines.extend(it.difference.iter().map(difference).map(plain));
    lines.extend(it.message.iter().map(plain));
    lines.join("\n    ") + "\n"
}

fn tables(scoring: &Scoring, metrics: &Metrics, in_full: bool) -> Vec<String> {
    let width = scoring.relations.iter().map(|it| width_of(it)).max().unwrap_or(0).max(20);
    let shown = if in_full { 0 } else { metrics.sizes.len() - 1 };
    let row = |name: &str, cells: Vec<String>, size: usize| {
        padded(name, width) + &cells.iter().map(|it| format!(" {it:>size$}")).collect::<String>()
    };
    let heads = || metrics.sizes[shown..].iter().map(|size| format!("MS@{size}"));
    let mut lines = vec![paint(
        QUIET,
        row("relation", heads().chain(["kills", "unique", "MDM"].map(String::from)).collect(), 9),
    )];
    for (name, it) in scoring.relations.iter().zip(&metrics.relations) {
        let counts = [it.mdp.to_string(), it.unique.to_string(), it.mdm.map_or("-".into(), percent)];
        lines.push(plain(row(
            name,
            it.curve[shown..].iter().copied().map(percent).chain(counts).collect(),
            9,
        )));
    }
    if in_full {
        lines.push(plain(row("all together", metrics.curve.iter().copied().map(percent).collect(), 9)));
        lines.push(format!("\n{}", paint(QUIET, row("operator (mean ± SD)", heads().collect(), 14))));
        for (name, spreads) in &metrics.operators {
            lines.push(plain(row(
                name,
                spreads
                    .iter()
                    .map(|(mean, deviation)| format!("{:.1} ± {:.1}", 100.0 * mean, 100.0 * deviation))
                    .collect(),
                14,
            )));
        }
    }
    lines.push(String::new());
    lines.extend(legend(metrics.sizes[metrics.sizes.len() - 1]));
    lines.extend(in_full.then(|| {
        term("mean ± SD", "of the relations that change their inputs alike; SD is the standard deviation")
    }));
    lines
}

fn term(name: &str, meaning: &str) -> String {
    paint(QUIET, format!("{name:9} {meaning}"))
}

/// What the columns mean.
fn legend(groups: usize) -> [String; 3] {
    let tried = counted(groups as u64, "group");
    [
        term(
            &format!("MS@{groups}"),
            &format!(
                "mutation score: the share of mutants (seeded faults) that it catches within {tried} of inputs"
            ),
        ),
        term("kills", "the mutants that it catches; `unique` counts those that no other relation does"),
        term("MDM", "mutant detection measure: how often it fails when a mutant that it kills is run"),
    ]
}

/// The lines that no group runs.
pub(super) fn unreached(mutants: &[&Mutant]) -> Option<String> {
    let mut by_file = IndexMap::<&String, std::collections::BTreeSet<usize>>::new();
    for (file, line) in mutants.iter().filter(|it| it.status == Status::Unreached).flat_map(|it| &it.place) {
        by_file.entry(file).or_default().insert(*line);
    }
    let places = by_file.into_iter().map(|(file, lines)| {
        super::exploration::lines(&Body { file: file.into(), lines: Vec::from_iter(lines) })
    });
    places
        .reduce(|all, next| format!("{all}; {next}"))
        .map(|all| format!("{all}: no relation's groups run these lines"))
}

pub(super) fn files(scoring: &Scoring) -> Option<String> {
    let files = scoring
        .files()
        .into_iter()
        .map(|(file, count)| format!("{file} ({})", counted(count as u64, "mutant")));
    files.reduce(|all, next| format!("{all}, {next}")).map(|all| format!("Mutated: {all}"))
}

/// What the score is where the relations reach, if they do not reach all.
pub(super) fn of_reached(metrics: &Metrics) -> Option<String> {
    let reached = percent(metrics.reached.filter(|share| *share < 1.0)?);
    let caught = metrics.score_of_reached.map(|share| format!(", and catch {} of those", percent(share)));
    Some(format!("The relations reach {reached} of the mutants that count{}.", caught.unwrap_or_default()))
}

pub(super) fn sampling(scoring: &Scoring, metrics: &Metrics) -> Option<String> {
    let ([low, high], all) = (metrics.interval?.map(percent), counted(scoring.population? as u64, "mutant"));
    Some(format!(
        "That is of a random sample. With 95% confidence, the score of all {all} is between {low} and {high}."
    ))
}

pub fn human(scoring: &Scoring, in_full: bool) -> String {
    let mut lines =
        Vec::from_iter(scoring.notes.iter().map(|note| format!("{} {}", paint(UNSURE, "!"), plain(note))));
    for (title, mutants) in
        [("Score", scoring.of_kind(true)), ("Score on faults put into outputs", scoring.of_kind(false))]
    {
        if mutants.is_empty() {
            continue;
        }
        let metrics = Metrics::new(scoring, &mutants);
        let listed: Vec<_> = mutants
            .iter()
            .filter(|it| it.status == Status::Missed || (in_full && it.status != Status::Killed))
            .collect();
        // A spread over the file says more than ten changes to its first line.
        let step = if in_full { 1 } else { listed.len().div_ceil(MOST_SHOWN).max(1) };
        lines.extend(listed.iter().step_by(step).map(|it| mutant(it)));
        lines.extend((step > 1).then(|| format!("`--all` shows all {} missed mutants.\n", listed.len())));
        lines.extend(
            unreached(&mutants).map(|places| format!("{} {}\n", paint(UNSURE, "unreached"), plain(places))),
        );
        if !scoring.stopped_at_first_kill {
            lines.extend(tables(scoring, &metrics, in_full));
        }
        let minimal: Vec<&str> =
            metrics.minimal_set.iter().map(|&at| scoring.relations[at].as_str()).collect();
        lines.extend((!minimal.is_empty()).then(|| {
            format!("\nThe smallest set of relations with the same score: {}", plain(minimal.join(", ")))
        }));
        lines.extend(files(scoring).filter(|_| mutants[0].place.is_some()).map(plain));
        let counts = Status::ALL.map(|status| {
            (mutants.iter().filter(|it| it.status == status).count(), status.name().replace('_', " "))
        });
        let counts: Vec<String> = counts
            .iter()
            .enumerate()
            .filter(|(at, it)| *at < 2 || it.0 > 0)
            .map(|(_, (count, name))| format!("{count} {name}"))
            .collect();
        let score = metrics.score.map_or("none".into(), percent);
        lines.push(format!("{}: {} ({})", paint(NAME, title), paint(NAME, score), counts.join(", ")));
        lines.extend(of_reached(&metrics));
        lines.extend(sampling(scoring, &metrics));
    }
    lines.join("\n")
}

pub fn summary(run: &Run<Scoring>, time: Duration) -> String {
    let mutants = counted(run.found.mutants.len() as u64, "mutant");
    paint(QUIET, format!("{mutants} in {:.2} s, seed {}", time.as_secs_f64(), run.seed))
}
