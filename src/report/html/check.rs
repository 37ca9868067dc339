//! `mumt check`: findings first, then what holds.

use std::path::Path;

use maud::{Markup, html};

use super::source::{Marks, listing};
use super::{
    ROOM_FOR_DETAILS, ROOM_FOR_LIST, Sources, Tone, badge, cut, group, listed, plot, tally, wide, within,
};
use crate::check::RelationReport;
use crate::engine::Status;
use crate::report::CheckRun;
use crate::report::style::{counted, thousands};
use crate::report::terminal::{replay_command, wrong_call};

fn verdict(report: &RelationReport) -> (Tone, &'static str) {
    match report.status {
        _ if report.is_known_failure() => (Tone::Unsure, "known failure"),
        Status::Holds => (Tone::Good, "holds"),
        Status::Violated | Status::Error => (Tone::Bad, report.status.name()),
        Status::Flaky | Status::Untested => (Tone::Unsure, report.status.name()),
    }
}

pub fn run(run: &CheckRun, sources: Sources<'_>) -> Markup {
    let all = run
        .specs
        .iter()
        .flat_map(|spec| spec.relations.iter().map(move |report| (spec.path.as_path(), report)));
    let (mut findings, holding): (Vec<_>, Vec<_>) = all.partition(|it| it.1.status != Status::Holds);
    findings
        .sort_by_key(|it| (!it.1.is_finding(), Status::ALL.iter().position(|status| *status == it.1.status)));
    let mut counts = indexmap::IndexMap::<&str, (Tone, usize)>::new();
    for (tone, word) in findings.iter().chain(&holding).map(|it| verdict(it.1)) {
        counts.entry(word).or_insert((tone, 0)).1 += 1;
    }
    let (cards, detailed) = within(
        ROOM_FOR_DETAILS,
        findings.iter().map(|(spec, report)| card(report, spec, Some(run.seed), sources)),
    );
    let word = |word: &str, count: usize| match word {
        "holds" if count > 1 => "hold".into(),
        "error" | "known failure" if count > 1 => format!("{word}s"),
        _ => word.to_string(),
    };
    html! {
        (tally(counts.into_iter().map(|(name, (tone, count))| (tone, count, word(name, count)))))
        @if run.interrupted { p.notice { "The run was interrupted, so this is not all." } }
        @if !findings.is_empty() { h2 { "Findings" } }
        (cards)
        @if detailed < findings.len() { h2 { "More findings" } (table(&findings[detailed..])) }
        @if !holding.is_empty() { h2 { "Relations that hold" } (table(&holding)) }
    }
}

fn table(all: &[(&Path, &RelationReport)]) -> Markup {
    let [rows, rest] = listed(ROOM_FOR_LIST, all, |(spec, report)| {
        html! {
            @let (tone, word) = verdict(report);
            tr {
                td { (badge(tone, word)) }
                td {
                    b { (cut(&report.name, 80)) } br;
                    span.quiet { (spec.file_name().unwrap_or_default().display()) ":" (report.line) }
                }
                td {
                    code { (cut(&report.holds, 400)) }
                    @if let Some(when) = &report.when { br; span.quiet { "when " } code { (cut(when, 200)) } }
                    @if let Some(message) = &report.message { br; span.quiet { (cut(message, 300)) } }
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
            @if let Some(when) = &report.when { p { span.quiet { "when " } code { (cut(when, 1000)) } } }
            @if let Some(reason) = &report.xfail { p.notice { "Known: " (cut(reason, 1000)) } }
            @if let Some(message) = &report.message { p.notice { (cut(message, 1000)) } }
            div.columns {
                div {
                    @if let Some(example) = &report.counterexample { (group::counterexample(example)) }
                    @if let Some(zone) = &report.zone { (group::condition(zone.as_ref())) }
                    @if let Some(wrong) = &report.wrong_call {
                        h4 { "Likely wrong" } p { code { (cut(&wrong_call(wrong), 1000)) } }
                    }
                    (suspicious(report, spec, sources))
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
    let Some(first) = report.lines.first() else { return html! {} };
    let Some(text) = sources(&spec.with_file_name("").join(&first.file)) else { return html! {} };
    let ranked = (1..).zip(report.likeliest_lines().filter(|it| it.file == first.file));
    let remark = |is_missing: bool| {
        html! {
            @if is_missing { span.remark { "A case is missing where this is false." } }
        }
    };
    let marks: Marks =
        ranked.map(|(rank, it)| (it.line, (format!("▶{rank}"), remark(it.is_missing_path)))).collect();
    html! { h4 { "Look at" } (listing(&first.file, &text, &marks, 3)) }
}
