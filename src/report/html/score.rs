//! `mumt score`: the missed mutants in their source, the score by groups, and the kill matrix.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::source::{Marks, has_line, listing, outdated};
use super::{LONGEST_NAME, ROOM_FOR_LIST, Sources, Tone, cut, cut_apart, listed, more, plot, tally, wide};
use crate::report::score::{
    difference, files, kinds, of_reached, operator_words, percent, sampling, unreached,
};
use crate::report::style::thousands;
use crate::score::{Metrics, Mutant, Scoring, Status};
use crate::sorting::Sorting;

const MOST_MISSED: usize = 200;
/// A file of up to this many lines is shown whole.
const WHOLE_FILE: usize = 100;
const MOST_RELATIONS: usize = 100;

pub fn run(scoring: &Scoring, sources: Sources<'_>) -> Markup {
    html! {
        p.quiet { "The relations of " code { (scoring.path.display()) } ", tried on mutants: versions of the code with one seeded fault each." }
        @for (title, mutants) in kinds(scoring) {
            (part(title, scoring, &mutants, sources))
        }
        @for note in &scoring.notes { p.notice { (cut(note, 500)) } }
        @if let Some(files) = files(scoring) { p.quiet { (cut(&files, 2000)) } }
    }
}

fn part(title: &str, scoring: &Scoring, mutants: &[&Mutant], sources: Sources<'_>) -> Markup {
    let metrics = Metrics::new(scoring, mutants);
    let counted = |(status, count): (Status, usize)| {
        let tone = match status {
            Status::Killed | Status::Refused => Tone::Good,
            Status::Unreached | Status::Undecided => Tone::Unsure,
            Status::Missed => Tone::Bad,
            _ => Tone::Neutral,
        };
        (tone, count, status.name().replace('_', " "))
    };
    let mut best: Vec<usize> = (0..scoring.relations.len()).collect();
    best.order_by_key(|&at| std::cmp::Reverse(metrics.relations[at].mdp));
    best.truncate(MOST_RELATIONS);
    let own = best
        .iter()
        .take(if best.len() > 1 { 3 } else { 0 })
        .map(|&at| (scoring.relations[at].as_str(), &metrics.relations[at].curve[..]));
    let series: Vec<_> = [("all together", &metrics.curve[..])].into_iter().chain(own).collect();
    let head = html! {
        p.score { (title) " " strong { (metrics.score.map_or("none".into(), percent)) } }
        (tally(metrics.counts.map(counted)))
        (missed(scoring, mutants, sources))
        @for remark in of_reached(&metrics).into_iter().chain(sampling(scoring, &metrics)).chain(unreached(mutants)) { p.notice { (cut(&remark, 2000)) } }
    };
    if scoring.stopped_at_first_kill {
        return head;
    }
    html! {
        (head)
        h2 { "Score by groups and by relation" }
        @if best.len() < scoring.relations.len() {
            p.notice {
                "The tables show the " (best.len()) " relations with the most kills, of "
                (thousands(scoring.relations.len() as u64)) ". The score counts all, and the JSON report has them."
            }
        }
        div.card.columns {
            (wide("Relations", html! {
                table {
                    thead {
                        tr {
                            th { "Relation" } th.number { "Score" } th.number { "Kills" }
                            th.number { "Only it kills" } th { "In the smallest set" }
                        }
                    }
                    tbody {
                        @for &at in &best {
                            @let own = &metrics.relations[at];
                            tr {
                                td { (cut(&scoring.relations[at], LONGEST_NAME)) }
                                td.number { (own.curve.last().copied().map(percent).unwrap_or_default()) }
                                td.number { (own.mdp) }
                                td.number { (own.unique) }
                                td { @if metrics.minimal_set.contains(&at) { "yes" } }
                            }
                        }
                    }
                }
            }))
            (plot::curves(&metrics.sizes, &series))
        }
        (matrix(scoring, mutants, &best))
    }
}

fn missed(scoring: &Scoring, mutants: &[&Mutant], sources: Sources<'_>) -> Markup {
    let all: Vec<&Mutant> =
        mutants.iter().copied().filter(|mutant| mutant.status == Status::Missed).collect();
    let mut files = IndexMap::<&str, IndexMap<usize, Vec<&Mutant>>>::new();
    for mutant in all.iter().take(MOST_MISSED) {
        let (file, line) = mutant.place.as_ref().map_or(("", 0), |(file, line)| (file.as_str(), *line));
        files.entry(file).or_default().entry(line).or_default().push(mutant);
    }
    let changes = |mutants: &[&Mutant]| {
        html! {
            @for mutant in mutants {
                span.remark {
                    b { "missed" }
                    " " code { (cut(if mutant.after.trim().is_empty() { &mutant.id } else { mutant.after.trim() }, 200)) }
                    " " small { (operator_words(&mutant.operator)) }
                    @if let Some(found) = &mutant.difference { br; small { (cut(&difference(found), 300)) } }
                }
            }
        }
    };
    html! {
        @if !all.is_empty() { h2 { "Missed mutants" } }
        @for (file, lines) in &files {
            @let is_as_scored = |text: &String| {
                lines.iter().all(|(line, mutants)| mutants.iter().all(|mutant| has_line(text, *line, &mutant.before)))
            };
            @let marks = Marks::from_iter(lines.iter().map(|(line, mutants)| (*line, ("✗".into(), changes(mutants)))));
            @match sources(&scoring.path.with_file_name("").join(file)).filter(is_as_scored) {
                Some(text) => {
                    @let is_whole = files.len() <= 5 && text.lines().count() <= WHOLE_FILE;
                    (listing(file, &text, &marks, if is_whole { WHOLE_FILE } else { 2 }))
                },
                None if file.is_empty() => {
                    div.source { div.lines { @for mutants in lines.values() { (changes(mutants)) } } }
                },
                None => (outdated(file, lines.iter().map(|(line, mutants)| (*line, mutants[0].before.as_str())), &marks)),
            }
        }
        (more(all.len(), MOST_MISSED))
    }
}

fn matrix(scoring: &Scoring, mutants: &[&Mutant], columns: &[usize]) -> Markup {
    let counted: Vec<&&Mutant> =
        mutants.iter().filter(|mutant| matches!(mutant.status, Status::Killed | Status::Missed)).collect();
    let [rows, rest] = listed(ROOM_FOR_LIST, &counted, |mutant| {
        html! {
            tr {
                th scope="row" {
                    @if !mutant.is_killed() { b.fail { "✗ missed " } }
                    @if let Some((_, line)) = &mutant.place { span.quiet { "line " (line) " " } }
                    code { (cut(&mutant.id, LONGEST_NAME)) }
                }
                @for &at in columns {
                    @match mutant.cells.get(at).and_then(|cell| cell.first) {
                        Some(first) => td.kill { (first + 1) },
                        None => td {},
                    }
                }
            }
        }
    });
    html! {
        h2 { "Kill matrix" }
        p.quiet { "A number is the first group of that relation to kill the mutant." }
        div.card.matrix { (wide("Kill matrix", html! {
            table {
                thead {
                    tr {
                        th { "Mutant" }
                        @for name in cut_apart(&Vec::from_iter(columns.iter().map(|&at| &*scoring.relations[at])), 28) { th.turned { span { (name) } } }
                    }
                }
                tbody { (rows) }
            }
        })) }
        (rest)
    }
}
