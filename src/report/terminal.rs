//! `mumt check` for a person to read.

use std::path::Path;
use std::time::Duration;

use super::counterexample::{VALUE_WIDTH, counterexample};
use super::style::{
    BAD, GOOD, NAME, QUIET, UNSURE, counted, labelled, named, padded, paint, plain, shell_word, thousands,
    width_of,
};
use crate::check::{Phase, RelationReport, SpecReport, Unreached};
use crate::commands::Chosen;
use crate::commands::check::CheckRun;
use crate::engine::Status;
use crate::explain::{WrongCall, Zone};
use crate::lang::Value;

/// A longer input is no command for a person to copy.
const LONGEST_INPUT: usize = 4000;
/// The room for a relation before the right-hand column, which a longer one pushes aside.
const RELATION_WIDTH: usize = 54;

/// What the lines of one spec's relations have in common.
pub struct Layout<'a> {
    pub spec: &'a Path,
    pub seed: u64,
    pub name_width: usize,
    pub replay: Replay,
}

impl<'a> Layout<'a> {
    pub fn of<'n>(spec: &'a Path, seed: u64, names: impl Iterator<Item = &'n str>) -> Self {
        Self { spec, seed, name_width: names.map(width_of).max().unwrap_or(0), replay: Replay::Command }
    }
}

/// How the user runs a failure again.
#[derive(Clone, Copy, PartialEq)]
pub enum Replay {
    Command,
    Code,
}

pub fn relation(report: &RelationReport, layout: &Layout<'_>) -> String {
    let (mark, style) = match report.status {
        _ if report.is_known_failure() => ("x", UNSURE),
        Status::Holds => ("✓", GOOD),
        Status::Violated => ("✗", BAD),
        Status::Error => ("!", BAD),
        Status::Flaky | Status::Untested => ("?", UNSURE),
    };
    let aside = match report.status {
        Status::Holds => counts(report),
        _ => format!("{}:{}", layout.spec.display(), report.line),
    };
    let head = format!(
        "{} {}{}   {}",
        paint(style, mark),
        named(&report.name, layout.name_width),
        plain(padded(&report.holds, RELATION_WIDTH)),
        paint(QUIET, aside)
    );
    let mut lines = vec![head];
    lines.extend(details(report, layout).into_iter().map(|line| format!("    {line}")));
    if report.status != Status::Holds {
        lines.push(String::new());
    }
    lines.join("\n")
}

/// The relations that do not hold, with those that fail for one cause together.
pub fn failures(reports: &[RelationReport], layout: &Layout<'_>) -> Vec<String> {
    let mut causes = indexmap::IndexMap::<Result<usize, usize>, Vec<&RelationReport>>::new();
    for (at, report) in reports.iter().enumerate().filter(|(_, report)| report.status != Status::Holds) {
        causes.entry(report.cause.ok_or(at)).or_default().push(report);
    }
    let blocks = causes.into_values().flat_map(|together| {
        let names: Vec<&str> = together.iter().map(|report| report.name.as_str()).collect();
        let title = (together.len() > 1)
            .then(|| paint(NAME, format!("One likely cause breaks {}:", names.join(", "))));
        // What they have in common is said once.
        let places = |report: &RelationReport| {
            Vec::from_iter(report.likeliest_lines().map(|line| (line.file.clone(), line.line)))
        };
        let first = places(together[0]);
        let blocks = together.into_iter().enumerate().map(move |(at, report)| {
            match at > 0 && places(report) == first && !first.is_empty() {
                true => {
                    let mut rest =
                        RelationReport { lines: Vec::new(), lines_were_sought: false, ..report.clone() };
                    rest.cut_short.remove(&Phase::Explaining);
                    relation(&rest, layout)
                }
                false => relation(report, layout),
            }
        });
        title.into_iter().chain(blocks)
    });
    blocks.collect()
}

/// All relations of a finished run, by spec: those that hold, and then the others.
pub fn specs(run: &CheckRun) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, SpecReport { path, relations, .. }) in run.found.iter().enumerate() {
        let layout = Layout::of(path, run.seed, relations.iter().map(|report| report.name.as_str()));
        let holding = relations.iter().filter(|report| report.status == Status::Holds);
        lines.extend((run.found.len() > 1).then(|| title(path, &run.found[..at])));
        lines.extend(holding.map(|report| relation(report, &layout)).chain(failures(relations, &layout)));
    }
    lines
}

pub fn title(spec: &Path, earlier: &[SpecReport]) -> String {
    format!("{}{}", gap(earlier), spec.display())
}

/// An empty line after these specs' relations, unless a failure has ended with one.
pub fn gap(specs: &[SpecReport]) -> &'static str {
    let all_hold = |spec: &SpecReport| spec.relations.iter().all(|report| report.status == Status::Holds);
    if specs.last().is_some_and(all_hold) { "\n" } else { "" }
}

/// The lines of `mumt check --list`.
pub fn listing(all: &[Chosen<'_>]) -> Vec<String> {
    let width = all.iter().flat_map(Chosen::names).map(width_of).max().unwrap_or(0);
    let lines = all.iter().flat_map(Chosen::texts).map(|(spec, text)| {
        let place = format!("{}:{}", spec.path.display(), spec.line_of_relation(text));
        let holds = plain(padded(&text.holds.one_line(), RELATION_WIDTH));
        format!("{}{holds}   {}", paint(NAME, padded(&text.name, width + 3)), paint(QUIET, place))
    });
    lines.collect()
}

pub(super) fn counts(report: &RelationReport) -> String {
    let rounding = (report.rounding > 0).then(|| format!(", {} within rounding", thousands(report.rounding)));
    counted(report.groups, "group") + &rounding.unwrap_or_default()
}

/// The lines below a relation's own.
pub(super) fn details(report: &RelationReport, layout: &Layout<'_>) -> Vec<String> {
    let mut lines = Vec::from_iter(
        report
            .xfail
            .iter()
            .filter(|_| report.is_known_failure())
            .map(|reason| labelled(UNSURE, "known", reason)),
    );
    if let Some(example) = &report.counterexample {
        lines.extend(report.why.iter().map(|why| labelled(QUIET, "why", why)));
        lines.extend(report.lets.iter().map(|text| labelled(QUIET, "let", text)));
        lines.extend(report.when.iter().map(|when| labelled(QUIET, "when", when)));
        lines.extend(counterexample(example));
    }
    lines.extend(report.message.iter().map(|message| match report.status {
        Status::Holds | Status::Violated => labelled(QUIET, "note", message),
        status => labelled(if status == Status::Error { BAD } else { UNSURE }, status.name(), message),
    }));
    lines.extend(report.zone.iter().map(|found| {
        found.as_ref().map_or_else(|| labelled(QUIET, "fails when", "no simple condition was found"), zone)
    }));
    lines.extend(report.wrong_call.iter().map(|wrong| labelled(QUIET, "which call", wrong_call(wrong))));
    lines.extend(report.remarks_on_time().map(|remark| labelled(QUIET, "note", remark)));
    for (at, line) in report.likeliest_lines().enumerate() {
        let remark = if line.is_missing_path { "    (a case is missing where this is false)" } else { "" };
        let (label, text) =
            (if at == 0 { "look at" } else { "" }, line.text.chars().take(80).collect::<String>());
        lines.push(format!(
            "{}  {}",
            labelled(QUIET, label, format!("{}:{}", line.file, line.line)),
            paint(QUIET, text + remark)
        ));
    }
    lines.extend(report.lack_of_lines().map(|lack| labelled(QUIET, "look at", lack)));
    for other in &report.others {
        let kind = if other.status == Status::Error { "an error" } else { "a violation" };
        lines.push(labelled(QUIET, "also", format!("{kind} that seems to have another cause")));
        let message = other.message.iter().map(plain);
        lines.extend(
            counterexample(&other.counterexample).into_iter().chain(message).map(|line| format!("  {line}")),
        );
    }
    if report.counterexample.is_some() {
        lines.push(labelled(
            QUIET,
            "replay",
            match (layout.replay, report.replayed) {
                (Replay::Code, true) => "it was saved in .mumt/ by an earlier run".into(),
                (Replay::Code, false) => format!(".seed({})", layout.seed),
                (Replay::Command, _) => replay_command(report, layout.spec, layout.seed),
            },
        ));
    }
    lines
}

pub(super) fn wrong_call(wrong: &WrongCall) -> String {
    let others = wrong.zone.as_ref().map(|zone| format!(", like other calls with {}", zone.condition));
    let call = Value::call_text(&wrong.function, &wrong.args, VALUE_WIDTH);
    format!("{call} probably gives the wrong result{}", others.unwrap_or_default())
}

/// A command that fails the same way where nothing is saved. No seed leads to a saved failure, so it has its values.
pub(super) fn replay_command(report: &RelationReport, spec: &Path, seed: u64) -> String {
    let (spec, name) = (shell_word(&spec.display().to_string()), shell_word(&report.name));
    let groups = report.groups_to_replay.map(|groups| format!(" --groups {groups}")).unwrap_or_default();
    let command = format!("mumt check {spec} --only {name} --seed {seed}{groups}");
    let Some(saved) = report.counterexample.as_ref().filter(|_| report.replayed) else { return command };
    let vars = Value::record(saved.vars.iter().map(|(name, value)| (name.as_str().into(), value.clone())));
    match serde_json::to_string(&vars).ok().filter(|json| json.len() <= LONGEST_INPUT) {
        Some(json) => {
            format!("{command} --input {}    # saved by an earlier run", shell_word(&without_controls(&json)))
        }
        None => format!(
            "{command}    # saved by an earlier run, and too long to show: this needs .mumt/failures/"
        ),
    }
}

/// JSON may have some control characters as they are, which a terminal would not be given.
fn without_controls(json: &str) -> String {
    json.chars()
        .map(|c| if c.is_control() { format!("\\u{:04x}", c as u32) } else { c.to_string() })
        .collect()
}

pub(super) fn zone(zone: &Zone) -> String {
    let (condition, evidence) = zone_words(zone);
    format!("{}    {}", labelled(QUIET, "fails when", condition), paint(QUIET, evidence))
}

/// The condition, and the evidence for it.
pub(super) fn zone_words(zone: &Zone) -> (&str, String) {
    let portion = |part: u64, rest: u64| match (part, rest) {
        (0, _) => format!("none of {}", thousands(rest)),
        (1, 0) => "1 of 1".into(),
        (_, 0) => format!("all {}", thousands(part)),
        _ => format!("{} of {}", thousands(part), thousands(part + rest)),
    };
    let inside = portion(zone.sought.hits, zone.sought.false_hits);
    match zone.condition.as_str() {
        Zone::EVERYWHERE if zone.sought.false_hits == 0 => ("always", format!("({inside} groups)")),
        Zone::EVERYWHERE => ("nearly always", format!("({inside} groups)")),
        text => (
            text,
            format!("({inside} such groups; {} others)", portion(zone.accuracy.misses, zone.accuracy.others)),
        ),
    }
}

/// A line for each function with lines that the relations, which all hold, did not run.
pub fn unreached(run: &CheckRun) -> Vec<String> {
    let line = |left: &Unreached| {
        let extent = left
            .first_groups
            .map(|count| format!(" in each relation's first {}", counted(count as u64, "group")));
        let place = super::exploration::lines(&left.body);
        paint(QUIET, format!("no call of `{}` ran {place}{}", left.function, extent.unwrap_or_default()))
    };
    run.found.iter().flat_map(|spec| &spec.unreached).map(line).collect()
}

pub fn summary(run: &CheckRun, time: Duration) -> String {
    let parts = Status::ALL.into_iter().filter_map(|status| {
        let count = run
            .relations()
            .filter(|relation| relation.status == status && !relation.is_known_failure())
            .count();
        let (word, style) = match status {
            Status::Holds => (if count == 1 { "holds" } else { "hold" }, GOOD),
            Status::Error => (if count == 1 { "error" } else { "errors" }, BAD),
            Status::Violated => (status.name(), BAD),
            Status::Flaky | Status::Untested => (status.name(), UNSURE),
        };
        (count > 0).then(|| paint(style, format!("{count} {word}")))
    });
    let known = run.relations().filter(|relation| relation.is_known_failure()).count() as u64;
    let parts = parts.chain((known > 0).then(|| paint(UNSURE, counted(known, "known failure"))));
    let groups = counted(run.relations().map(|relation| relation.groups).sum(), "group");
    let lead = if run.interrupted { paint(UNSURE, "interrupted: ") } else { String::new() };
    let stopped =
        run.relations().filter(|relation| relation.cut_short.contains(&Phase::Search)).count() as u64;
    let haste =
        (stopped > 0).then(|| paint(UNSURE, format!("; time ran out for {}", counted(stopped, "relation"))));
    let effort = paint(QUIET, format!("({groups} in {:.2} s, seed {})", time.as_secs_f64(), run.seed));
    format!("{lead}{}{} {effort}", parts.collect::<Vec<_>>().join(", "), haste.unwrap_or_default())
}
