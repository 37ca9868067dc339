//! `mumt score`, for a person.

use std::time::Duration;

use indexmap::IndexMap;

use super::contrast::side_by_side;
use super::style::{BAD, GOOD, NAME, QUIET, UNSURE, counted, padded, paint, plain, width_of};
use crate::commands::Run;
use crate::lang::{Recipe, Step, Value};
use crate::score::{Difference, Metrics, Mutant, Scoring, Status};
use crate::target::{Body, Outcome};

/// The missed mutants that are shown without `--all`.
const MOST_SHOWN: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Brief,
    /// Every mutant that was not killed, and the scores by relation, by number of groups and by operator.
    Full,
}

/// The kinds of mutant that there are, each with the title of its score.
pub(super) fn kinds(scoring: &Scoring) -> impl Iterator<Item = (&'static str, Vec<&Mutant>)> {
    let both =
        [("Score", scoring.of_kind(true)), ("Score on faults put into outputs", scoring.of_kind(false))];
    both.into_iter().filter(|(_, mutants)| !mutants.is_empty())
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(super) fn outcome_text(outcome: &Outcome) -> String {
    outcome.result().map_or_else(ToString::to_string, |value| value.abridged(80))
}

pub(super) fn difference(found: &Difference) -> String {
    let args: Vec<String> = found.args.iter().map(|arg| arg.abridged(80)).collect();
    let [original, mutant] = match found.original.value().zip(found.mutant.value()) {
        Some((original, mutant)) => side_by_side(original, mutant, 80),
        None => [&found.original, &found.mutant].map(outcome_text),
    };
    if let Some(asked) = Recipe::operation(&found.args).filter(|asked| asked.step == Step::Observe) {
        let call = Value::call_text(&found.function, asked.args[0].as_list().unwrap_or_default(), 80);
        return format!("{call} leaves its arguments and effects as {original}, but the mutant as {mutant}");
    }
    format!("{}({}) = {original}, but the mutant gives {mutant}", found.function, args.join(", "))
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
        "OPP" => "opposite method or constant",
        "SWAP" => "exchanged statements",
        _ => return operator.into(),
    };
    format!("{words} ({operator})")
}

fn entry(mutant: &Mutant) -> String {
    let place = mutant.place.as_ref().map(|(file, line)| format!("{file}:{line}  ")).unwrap_or_default();
    let mut lines = vec![format!(
        "{} {}{}",
        paint(UNSURE, mutant.status.name()),
        paint(NAME, place),
        paint(QUIET, format!("{}  {}", operator_words(&mutant.operator), mutant.id))
    )];
    let indent = mutant.before.len() - mutant.before.trim_start().len();
    for (style, sign, code) in [(BAD, '-', &mutant.before), (GOOD, '+', &mutant.after)]
        .into_iter()
        .filter(|_| mutant.place.is_some())
    {
        let unindented = code.lines().map(|line| {
            line.get(..indent).filter(|start| start.trim().is_empty()).map_or(line, |_| &line[indent..])
        });
        lines.extend(
            unindented.take(8).map(|line| paint(style, format!("{sign} {}", line.replace('\t', "    ")))),
        );
    }
    lines.extend(mutant.difference.iter().map(difference).map(plain));
    lines.extend(mutant.message.iter().map(plain));
    lines.join("\n    ") + "\n"
}

fn tables(scoring: &Scoring, metrics: &Metrics) -> Vec<String> {
    let width = scoring.relations.iter().map(|name| width_of(name)).max().unwrap_or(0).max(20);
    let row = |name: &str, cells: Vec<String>, size: usize| {
        padded(name, width) + &cells.iter().map(|cell| format!(" {cell:>size$}")).collect::<String>()
    };
    let heads = || metrics.sizes.iter().map(|size| format!("MS@{size}"));
    let mut lines = vec![paint(
        QUIET,
        row("relation", heads().chain(["kills", "unique", "MDM"].map(String::from)).collect(), 9),
    )];
    for (name, own) in scoring.relations.iter().zip(&metrics.relations) {
        let counts = [own.mdp.to_string(), own.unique.to_string(), own.mdm.map_or("-".into(), percent)];
        let cells = own.curve.iter().copied().map(percent).chain(counts);
        lines.push(plain(row(name, cells.collect(), 9)));
    }
    lines.push(plain(row("all together", metrics.curve.iter().copied().map(percent).collect(), 9)));
    lines.push(format!("\n{}", paint(QUIET, row("operator (mean ± SD)", heads().collect(), 14))));
    let cell = |(mean, deviation): &(f64, f64)| format!("{:.1} ± {:.1}", 100.0 * mean, 100.0 * deviation);
    for (name, spreads) in &metrics.operators {
        lines.push(plain(row(name, spreads.iter().map(cell).collect(), 14)));
    }
    lines.push(String::new());
    lines.extend(legend(metrics.sizes[metrics.sizes.len() - 1]));
    lines
}

/// What the columns mean.
fn legend(groups: usize) -> Vec<String> {
    let term = |name: &str, meaning: &str| paint(QUIET, format!("{name:9} {meaning}"));
    let tried = counted(groups as u64, "group");
    let score = format!(
        "mutation score: the share of mutants (seeded faults) that it catches within {tried} of inputs"
    );
    let spread = "of the relations that change their inputs alike; SD is the standard deviation";
    vec![
        term(&format!("MS@{groups}"), &score),
        term("kills", "the mutants that it catches; `unique` counts those that no other relation does"),
        term("MDM", "mutant detection measure: how often it fails when a mutant that it kills is run"),
        term("mean ± SD", spread),
    ]
}

/// The lines that no group runs.
pub(super) fn unreached(mutants: &[&Mutant]) -> Option<String> {
    let mut by_file = IndexMap::<&String, std::collections::BTreeSet<usize>>::new();
    for (file, line) in
        mutants.iter().filter(|own| own.status == Status::Unreached).flat_map(|own| &own.place)
    {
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
    let with_count = |(file, count)| format!("{file} ({})", counted(count as u64, "mutant"));
    let files = scoring.files().into_iter().map(with_count);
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

pub fn human(scoring: &Scoring, detail: Detail) -> String {
    let (mut lines, in_full) = (Vec::new(), detail == Detail::Full);
    for (title, mutants) in kinds(scoring) {
        let metrics = Metrics::new(scoring, &mutants);
        let is_listed = |status| status == Status::Missed || (in_full && status != Status::Killed);
        let listed = Vec::from_iter(mutants.iter().copied().filter(|mutant| is_listed(mutant.status)));
        // A spread over the file says more than ten changes to its first line.
        let step = if in_full { 1 } else { listed.len().div_ceil(MOST_SHOWN).max(1) };
        lines.extend(listed.iter().step_by(step).copied().map(entry));
        lines.extend((step > 1).then(|| format!("`--all` shows all {} missed mutants.\n", listed.len())));
        lines.extend(
            unreached(&mutants).map(|places| format!("{} {}\n", paint(UNSURE, "unreached"), plain(places))),
        );
        if in_full && !scoring.stopped_at_first_kill {
            lines.extend(tables(scoring, &metrics).into_iter().chain([String::new()]));
        }
        let minimal: Vec<&str> =
            metrics.minimal_set.iter().map(|&at| scoring.relations[at].as_str()).collect();
        lines.extend((!minimal.is_empty()).then(|| {
            format!("The smallest set of relations with the same score: {}", plain(minimal.join(", ")))
        }));
        lines.extend(files(scoring).filter(|_| mutants[0].place.is_some()).map(plain));
        let counts = Vec::from_iter(metrics.counts.into_iter().filter_map(|(status, count)| {
            let is_shown = count > 0 || matches!(status, Status::Killed | Status::Missed);
            is_shown.then(|| format!("{count} {}", status.name().replace('_', " ")))
        }));
        let score = metrics.score.map_or("none".into(), percent);
        lines.push(format!("{}: {} ({})", paint(NAME, title), paint(NAME, score), counts.join(", ")));
        lines.extend(of_reached(&metrics));
        lines.extend(sampling(scoring, &metrics));
    }
    lines.extend(scoring.notes.iter().map(|note| format!("{} {}", paint(UNSURE, "!"), plain(note))));
    lines.join("\n")
}

pub fn summary(run: &Run<Scoring>, time: Duration) -> String {
    let mutants = counted(run.found.mutants.len() as u64, "mutant");
    paint(QUIET, format!("{mutants} in {:.2} s, seed {}", time.as_secs_f64(), run.seed))
}
