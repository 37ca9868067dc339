//! `mumt check` for a person to read.

use std::path::Path;
use std::time::Duration;

use super::CheckRun;
use super::contrast::{changes, is_worth_listing};
use super::style::{BAD, GOOD, NAME, QUIET, UNSURE, counted, paint, plain, shell_word, thousands};
use crate::check::RelationReport;
use crate::engine::Status;
use crate::explain::{CallReport, Counterexample, WrongCall, Zone};
use crate::lang::Value;
use crate::spec::{RelationText, Spec};

/// Longer values are cut; the JSON report has them whole.
const VALUE_WIDTH: usize = 400;
const MOST_CALLS: usize = 12;
const MOST_CHANGES: usize = 5;
const CHANGE_WIDTH: usize = 72;
/// Where the right-hand column starts, if the relation leaves room.
const COLUMN: usize = 62;

/// What the lines of one spec's relations have in common.
pub struct Context<'a> {
    pub spec: &'a Path,
    pub seed: u64,
    pub name_width: usize,
    pub replay: Replay,
}

impl<'a> Context<'a> {
    pub fn of<'n>(spec: &'a Path, seed: u64, names: impl Iterator<Item = &'n str>) -> Self {
        Self {
            spec,
            seed,
            name_width: names.map(|name| name.chars().count()).max().unwrap_or(0),
            replay: Replay::Command,
        }
    }
}

/// How the user runs a failure again.
#[derive(Clone, Copy, PartialEq)]
pub enum Replay {
    Command,
    Code,
}

pub fn relation(report: &RelationReport, context: &Context<'_>) -> String {
    let (mark, style) = match report.status {
        _ if report.is_known_failure() => ("x", UNSURE),
        Status::Holds => ("✓", GOOD),
        Status::Violated | Status::Error => ("✗", BAD),
        Status::Flaky | Status::Untested => ("?", UNSURE),
    };
    let name = format!("{:1$}", report.name, context.name_width.min(24));
    let aside = match report.status {
        Status::Holds => counts(report),
        _ => format!("{}:{}", context.spec.display(), report.line),
    };
    let padding =
        " ".repeat(COLUMN.saturating_sub(name.chars().count() + report.holds.chars().count()).max(3));
    let head = format!(
        "{} {}   {}{padding}{}",
        paint(style, mark),
        paint(NAME, name),
        plain(&report.holds),
        paint(QUIET, aside)
    );
    let mut lines = vec![head];
    lines.extend(details(report, context).into_iter().map(|line| format!("    {line}")));
    if report.status != Status::Holds {
        lines.push(String::new());
    }
    lines.join("\n")
}

/// The relations that do not hold, with those that fail for one cause together.
pub fn failures(reports: &[RelationReport], context: &Context<'_>) -> Vec<String> {
    let mut causes = indexmap::IndexMap::<Result<usize, usize>, Vec<&RelationReport>>::new();
    for (at, report) in reports.iter().enumerate().filter(|(_, report)| report.status != Status::Holds) {
        causes.entry(report.cause.ok_or(at)).or_default().push(report);
    }
    let blocks = causes.into_values().flat_map(|together| {
        let names: Vec<&str> = together.iter().map(|report| report.name.as_str()).collect();
        let title = (together.len() > 1)
            .then(|| paint(NAME, format!("One likely cause breaks {}:", names.join(", "))));
        // What they have in common is said once.
        let blocks = together.into_iter().enumerate().map(|(at, report)| match at {
            0 => relation(report, context),
            _ => relation(&RelationReport { lines: Vec::new(), ..report.clone() }, context),
        });
        title.into_iter().chain(blocks)
    });
    blocks.collect()
}

/// A line of `mumt check --list`.
pub fn listed(spec: &Spec, text: &RelationText) -> String {
    let place = format!("{}:{}", spec.path.display(), spec.line_of_relation(text));
    format!("{}   {}   {}", paint(NAME, &text.name), plain(text.holds.one_line()), paint(QUIET, place))
}

fn counts(report: &RelationReport) -> String {
    let rounding = (report.rounding > 0).then(|| format!(", {} within rounding", thousands(report.rounding)));
    counted(report.groups, "group") + &rounding.unwrap_or_default()
}

pub(super) fn labelled(style: anstyle::Style, label: &str, text: impl std::fmt::Display) -> String {
    format!("{} {}", paint(style, format!("{label:12}")), plain(text))
}

/// The lines below a relation's own.
pub(super) fn details(report: &RelationReport, context: &Context<'_>) -> Vec<String> {
    let mut lines = Vec::from_iter(
        report
            .xfail
            .iter()
            .filter(|_| report.is_known_failure())
            .map(|reason| labelled(UNSURE, "known", reason)),
    );
    if let Some(when) = report.when.as_ref().filter(|_| report.counterexample.is_some()) {
        lines.push(labelled(QUIET, "when", when));
    }
    lines.extend(report.counterexample.iter().flat_map(counterexample));
    lines.extend(report.message.iter().map(|message| match report.status {
        Status::Holds | Status::Violated => labelled(QUIET, "note", message),
        status => labelled(if status == Status::Error { BAD } else { UNSURE }, status.name(), message),
    }));
    lines.extend(report.zone.iter().map(|found| {
        found.as_ref().map_or_else(|| labelled(QUIET, "fails when", "no simple condition"), zone)
    }));
    lines.extend(report.wrong_call.iter().map(|it| labelled(QUIET, "likely wrong", wrong_call(it))));
    for (at, it) in report.likeliest_lines().enumerate() {
        let remark = if it.is_missing_path { "    (a case is missing where this is false)" } else { "" };
        let (label, text) =
            (if at == 0 { "look at" } else { "" }, it.text.chars().take(80).collect::<String>());
        lines.push(format!(
            "{}  {}",
            labelled(QUIET, label, format!("{}:{}", it.file, it.line)),
            paint(QUIET, text + remark)
        ));
    }
    if report.counterexample.is_some() {
        lines.push(labelled(
            QUIET,
            "replay",
            match (context.replay, report.replayed) {
                (Replay::Code, true) => "it was saved in .mumt/ by an earlier run".into(),
                (Replay::Code, false) => format!(".seed({})", context.seed),
                (Replay::Command, _) => replay_command(report, context.spec, context.seed),
            },
        ));
    }
    lines
}

pub(super) fn wrong_call(WrongCall { function, args, zone }: &WrongCall) -> String {
    let wider = zone.as_ref().map(|zone| format!(", as is any with {}", zone.condition)).unwrap_or_default();
    Value::call_text(function, args, VALUE_WIDTH) + &wider
}

pub(super) fn replay_command(report: &RelationReport, spec: &Path, seed: u64) -> String {
    let command =
        format!("mumt check {} --only {}", shell_word(&spec.display().to_string()), shell_word(&report.name));
    if report.replayed {
        format!("{command}    # saved by an earlier run")
    } else {
        format!("{command} --seed {seed}")
    }
}

pub(super) fn zone(zone: &Zone) -> String {
    let (condition, evidence) = zone_words(zone);
    format!("{}    {}", labelled(QUIET, "fails when", condition), paint(QUIET, evidence))
}

/// The condition, and the evidence for it.
pub(super) fn zone_words(zone: &Zone) -> (&str, String) {
    let portion = |part: u64, rest: u64| match (part, rest) {
        (0, _) => format!("none of {}", thousands(rest)),
        (_, 0) => format!("all {}", thousands(part)),
        _ => format!("{} of {}", thousands(part), thousands(part + rest)),
    };
    let inside = portion(zone.sought.hits, zone.sought.false_hits);
    match zone.condition.as_str() {
        "True" => ("always", format!("({inside} groups)")),
        text => (
            text,
            format!("({inside} such groups; {} others)", portion(zone.accuracy.misses, zone.accuracy.others)),
        ),
    }
}

pub(super) fn counterexample(it: &Counterexample) -> Vec<String> {
    let assignment = |(name, value): &(String, Value)| format!("{name} = {}", value.abridged(VALUE_WIDTH));
    let mut lines: Vec<String> = it.vars.iter().map(assignment).collect();
    if (1..100).contains(&lines.iter().map(String::len).sum::<usize>()) {
        lines = vec![lines.join(", ")];
    }
    lines.extend(it.origins.iter().map(|(name, origin)| format!("{name} is from {origin}")));
    let is_telling = |(at, call): &(usize, &CallReport)| *at < MOST_CALLS || call.result.is_err();
    let calls: Vec<String> =
        it.calls.iter().enumerate().filter(is_telling).take(2 * MOST_CALLS).map(|(_, it)| call(it)).collect();
    let hidden = it.calls.len() - calls.len();
    lines.extend(calls);
    lines.extend((hidden > 0).then(|| format!("… and {}", counted(hidden as u64, "more call"))));
    lines.extend(it.sides.iter().map(assignment));
    let commands = it.commands.iter().take(2 * MOST_CALLS).enumerate();
    lines
        .into_iter()
        .map(plain)
        .chain(differences(it))
        .chain(commands.map(|(at, it)| labelled(QUIET, if at == 0 { "requests" } else { "" }, it)))
        .chain(
            it.code
                .iter()
                .enumerate()
                .map(|(at, line)| labelled(QUIET, if at == 0 { "as code" } else { "" }, line)),
        )
        .collect()
}

/// Where the two sides of a failed equality differ, if they are too long to compare at a glance.
pub(super) fn differences(it: &Counterexample) -> Vec<String> {
    let Some(([(_, left), (_, right)], tolerance)) = it.unequal_sides() else { return Vec::new() };
    let changes = if is_worth_listing(left, right) { changes(left, right, tolerance) } else { Vec::new() };
    let mut lines = Vec::new();
    for change in changes.iter().take(MOST_CHANGES) {
        let [left, right] = change.texts(CHANGE_WIDTH);
        match (change.path.as_str(), left.len() + right.len() < CHANGE_WIDTH) {
            ("", true) => lines.push(labelled(QUIET, "differs", format!("{left} against {right}"))),
            (path, true) => {
                lines.push(labelled(QUIET, "differs at", format!("{path}: {left} against {right}")))
            }
            (path, false) => {
                lines.extend((!path.is_empty()).then(|| labelled(QUIET, "differs at", path)));
                lines.extend([labelled(QUIET, "  left", left), labelled(QUIET, "  right", right)]);
            }
        }
    }
    let more = changes.len().saturating_sub(MOST_CHANGES) as u64;
    lines.extend((more > 0).then(|| labelled(QUIET, "", format!("and in {}", counted(more, "more place")))));
    lines
}

fn call(call: &CallReport) -> String {
    let answer = |result: &Result<Value, String>| match result {
        Ok(value) => format!("= {}", value.abridged(VALUE_WIDTH)),
        Err(cause) => format!("failed: {}", cause.split([':', '\n']).next().unwrap_or_default()),
    };
    let repeated = call.repeated.as_ref().map(|other| format!(", but when repeated {}", answer(other)));
    format!(
        "{} {}{}",
        Value::call_text(&call.function, &call.args, VALUE_WIDTH),
        answer(&call.result),
        repeated.unwrap_or_default()
    )
}

pub fn summary(run: &CheckRun, time: Duration) -> String {
    let relations = || run.specs.iter().flat_map(|spec| &spec.relations);
    let parts = Status::ALL.into_iter().filter_map(|status| {
        let count =
            relations().filter(|relation| relation.status == status && !relation.is_known_failure()).count();
        let (word, style) = match status {
            Status::Holds => (if count == 1 { "holds" } else { "hold" }, GOOD),
            Status::Error => (if count == 1 { "error" } else { "errors" }, BAD),
            Status::Violated => (status.name(), BAD),
            Status::Flaky | Status::Untested => (status.name(), UNSURE),
        };
        (count > 0).then(|| paint(style, format!("{count} {word}")))
    });
    let known = relations().filter(|relation| relation.is_known_failure()).count() as u64;
    let parts = parts.chain((known > 0).then(|| paint(UNSURE, counted(known, "known failure"))));
    let groups = counted(relations().map(|relation| relation.groups).sum(), "group");
    let lead = if run.interrupted { paint(UNSURE, "interrupted: ") } else { String::new() };
    let effort = paint(QUIET, format!("({groups} in {:.2} s, seed {})", time.as_secs_f64(), run.seed));
    format!("{lead}{} {effort}", parts.collect::<Vec<_>>().join(", "))
}
