//! `mumt check`: findings first, then what holds.

use std::path::Path;

use indexmap::IndexMap;
use maud::{Markup, html};

use super::source::{Marks, has_line, listing, outdated};
use super::{
    LONGEST_NAME, ROOM_FOR_DETAILS, ROOM_FOR_LIST, Sources, Tone, badge, cut, group, index, listed, plot,
    tally, wide, within,
};
use crate::check::RelationReport;
use crate::commands::check::CheckRun;
use crate::engine::Status;
use crate::explain::SuspiciousLine;
use crate::report::style::{counted, thousands};
use crate::report::terminal::{replay_command, wrong_call};
use crate::sorting::Sorting;

const MOST_LETS: usize = 20;

fn verdict(report: &RelationReport) -> (Tone, &'static str) {
    match report.status {
        _ if report.is_known_failure() => (Tone::Unsure, "known failure"),
        Status::Holds => (Tone::Good, "holds"),
        Status::Violated | Status::Error => (Tone::Bad, report.status.name()),
        Status::Flaky | Status::Untested => (Tone::Unsure, report.status.name()),
    }
}

pub fn run(run: &CheckRun, sources: Sources<'_>) -> Markup {
    let all =
        run.found.iter().flat_map(|spec| spec.relations.iter().map(|report| (spec.path.as_path(), report)));
    let (mut findings, holding): (Vec<_>, Vec<_>) =
        all.partition(|(_, report)| report.status != Status::Holds);
    let rank = |report: &RelationReport| Status::ALL.iter().position(|status| *status == report.status);
    findings.order_by_key(|(_, report)| (!report.is_finding(), rank(report)));
    let mut counts = IndexMap::<&str, (Tone, usize)>::new();
    for (tone, word) in findings.iter().chain(&holding).map(|(_, report)| verdict(report)) {
        counts.entry(word).or_insert((tone, 0)).1 += 1;
    }
    let causes = by_cause(&findings);
    let findings = causes.concat();
    let titled = causes.iter().flat_map(|together| {
        together.iter().zip(std::iter::once(title(together)).chain(std::iter::repeat(html! {})))
    });
    let anchor = |at: usize| format!("finding-{}", at + 1);
    let cards = titled.enumerate().map(|(at, ((spec, report), title))| {
        html! { div id=(anchor(at)) { (title) (card(report, spec, Some(run.seed), sources)) } }
    });
    let (cards, detailed) = within(ROOM_FOR_DETAILS, cards);
    let label =
        |report: &RelationReport| html! { (verdict(report).0.mark()) " " (cut(&report.name, LONGEST_NAME)) };
    let word = |word: &str, count: usize| match word {
        "holds" if count > 1 => "hold".into(),
        "error" | "known failure" if count > 1 => format!("{word}s"),
        _ => word.to_string(),
    };
    html! {
        (tally(counts.into_iter().map(|(name, (tone, count))| (tone, count, word(name, count)))))
        (index(findings[..detailed].iter().enumerate().map(|(at, (_, report))| (anchor(at), label(report)))))
        @if !findings.is_empty() { h2 { "Findings" } }
        (cards)
        @if detailed < findings.len() { h2 { "More findings" } (table(&findings[detailed..])) }
        @if !holding.is_empty() { h2 { "Relations that hold" } (table(&holding)) }
        @for line in crate::report::terminal::unreached(run) { p.quiet { (crate::report::style::unstyled(&line)) } }
    }
}

type Finding<'a> = (&'a Path, &'a RelationReport);

/// Each cause stands where its first finding did.
fn by_cause<'a>(findings: &[Finding<'a>]) -> Vec<Vec<Finding<'a>>> {
    let mut causes = IndexMap::<_, Vec<Finding<'a>>>::new();
    for (at, &(spec, report)) in findings.iter().enumerate() {
        causes.entry((spec, report.cause.ok_or(at))).or_default().push((spec, report));
    }
    causes.into_values().collect()
}

fn title(together: &[Finding<'_>]) -> Markup {
    let names: Vec<&str> = together.iter().map(|(_, report)| report.name.as_str()).collect();
    html! { @if names.len() > 1 { p.cause { "One likely cause breaks " (cut(&names.join(", "), 500)) ":" } } }
}

fn table(all: &[(&Path, &RelationReport)]) -> Markup {
    let [rows, rest] = listed(ROOM_FOR_LIST, all, |(spec, report)| {
        html! {
            @let (tone, word) = verdict(report);
            tr {
                td { (badge(tone, word)) }
                td {
                    b { (cut(&report.name, LONGEST_NAME)) } br;
                    span.quiet { (spec.display()) ":" (report.line) }
                }
                td {
                    code { (cut(&report.holds, 400)) }
                    @for text in report.lets.iter().take(MOST_LETS) { br; span.quiet { "let " } code { (cut(text, 200)) } }
                    @if let Some(when) = &report.when { br; span.quiet { "when " } code { (cut(when, 200)) } }
                    @if let Some(message) = &report.message { br; span.quiet { (cut(message, 300)) } }
                    @for remark in report.remarks_on_time() { br; span.quiet { (remark) } }
                }
                td.number { (thousands(report.groups)) }
            }
        }
    });
    html! {
        (wide("Relations", html! {
            table.card.relations {
                thead { tr { th { "Verdict" } th { "Name" } th { "Relation" } th.number { "Groups" } } }
                tbody { (rows) }
            }
        }))
        (rest)
    }
}

/// One relation in full. Without a `seed` it is a trial, which has no place in the spec and no command.
pub fn card(report: &RelationReport, spec: &Path, seed: Option<u64>, sources: Sources<'_>) -> Markup {
    let (tone, word) = verdict(report);
    html! {
        article.card.finding.(tone.class()) {
            header {
                h3 { (badge(tone, word)) " " (cut(&report.name, 200)) }
                span.quiet {
                    @if seed.is_some() {
                        (spec.display()) ":" (report.line)
                    } @else {
                        (counted(report.groups, "group"))
                    }
                }
            }
            pre.equation { (cut(&report.holds, 2000)) }
            @for text in report.lets.iter().take(MOST_LETS) { p { span.quiet { "let " } code { (cut(text, 1000)) } } }
            @if let Some(when) = &report.when { p { span.quiet { "when " } code { (cut(when, 1000)) } } }
            @if let Some(why) = &report.why { p { span.quiet { "why " } (cut(why, 1000)) } }
            @if let Some(reason) = &report.xfail { p.notice { "Known: " (cut(reason, 1000)) } }
            @if let Some(message) = &report.message { p.notice { (cut(message, 1000)) } }
            @for remark in report.remarks_on_time() { p.notice { (remark) } }
            div.columns {
                div {
                    @if let Some(example) = &report.counterexample { (group::titled("Smallest group", example)) }
                    @if let Some(zone) = &report.zone { (group::condition(zone.as_ref())) }
                    @if let Some(wrong) = &report.wrong_call {
                        h4 { "Which call" } p { code { (cut(&wrong_call(wrong), 1000)) } }
                    }
                    (suspicious(report, spec, sources))
                    @for other in &report.others {
                        (group::titled("Another failure, which seems to have another cause", &other.counterexample))
                        @if let Some(message) = &other.message { p.notice { (cut(message, 1000)) } }
                    }
                    @if let Some(scatter) = report.scatter.as_ref().filter(|_| seed.is_none()) {
                        (group::samples(&scatter.samples))
                    }
                }
                @if let Some(scatter) = &report.scatter { (plot::scatter(scatter)) }
            }
            @if let Some(seed) = seed.filter(|_| report.counterexample.is_some()) {
                h4 { "Replay" }
                pre.command { (replay_command(report, spec, seed)) }
            }
        }
    }
}

fn suspicious(report: &RelationReport, spec: &Path, sources: Sources<'_>) -> Markup {
    let mut files = IndexMap::<&str, Vec<(usize, &SuspiciousLine)>>::new();
    for (rank, line) in (1..).zip(report.likeliest_lines()) {
        files.entry(&line.file).or_default().push((rank, line));
    }
    let mark = |(rank, line): &(usize, &SuspiciousLine)| {
        let remark =
            html! { @if line.is_missing_path { span.remark { "A case is missing where this is false." } } };
        (line.line, (format!("▶{rank}"), remark))
    };
    html! {
        @if !files.is_empty() { h4 { "Look at" } }
        @if let Some(lack) = report.lack_of_lines() { h4 { "Look at" } p.quiet { (lack) } }
        @for (file, ranked) in &files {
            @let marks: Marks = ranked.iter().map(mark).collect();
            @let is_as_run = |text: &String| ranked.iter().all(|(_, line)| has_line(text, line.line, &line.text));
            @match sources(&spec.with_file_name("").join(file)).filter(is_as_run) {
                Some(text) => (listing(file, &text, &marks, 3)),
                None => (outdated(file, ranked.iter().map(|(_, line)| (line.line, line.text.as_str())), &marks)),
            }
        }
    }
}
