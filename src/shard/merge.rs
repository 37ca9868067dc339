//! One relation's report, from those of the shards.

use crate::check::{Part, Phase, RelationReport, pass_rate};
use crate::engine::Status;

/// The report of one run, from those of the shards that had a share of the relation. There is at least one.
pub fn merge(reports: &[&RelationReport]) -> RelationReport {
    let Some(parts) = reports.iter().map(|report| report.part.as_ref()).collect::<Option<Vec<&Part>>>()
    else {
        return reports[0].clone();
    };
    let is_cut_short = reports.iter().any(|report| report.cut_short.contains(&Phase::Search));
    let unhurried = |(report, part): (&&RelationReport, &&Part)| match &part.held_so_far {
        Some(held) => {
            RelationReport { status: Status::Holds, message: held.message.clone(), ..(*report).clone() }
        }
        None => (*report).clone(),
    };
    let reports: Vec<RelationReport> = reports.iter().zip(&parts).map(unhurried).collect();
    let reports: Vec<&RelationReport> = reports.iter().collect();
    let sum = |count: &dyn Fn(&Part) -> u64| parts.iter().map(|part| count(part)).sum::<u64>();
    let (groups, goal) = (
        reports.iter().map(|report| report.groups).sum::<u64>(),
        parts.iter().map(|part| part.goal).max().unwrap_or(0),
    );
    let mut wasted: Vec<u64> = parts.iter().flat_map(|part| &part.wasted).copied().collect();
    wasted.sort_unstable();
    // The rank at which one run would have judged its groups.
    let end = wasted.iter().fold(goal, |end, &rank| end.saturating_add(u64::from(rank < end)));
    let all = || reports.iter().copied().zip(parts.iter().copied());
    let earlier = parts
        .iter()
        .filter_map(|part| part.earlier.as_deref())
        .filter_map(|report| Some((report, report.part.as_ref()?)));
    let (failures, late): (Vec<_>, Vec<_>) = all()
        .chain(earlier)
        .filter(|(report, _)| report.counterexample.is_some())
        .partition(|(_, part)| part.failed_at < Some(end));
    // As in one run: a violation before an error, and a saved failure before a new one.
    let first = failures
        .iter()
        .min_by_key(|(report, part)| (report.status == Status::Error, !report.replayed, part.failed_at));
    let is_refused = sum(&|part| part.refused) > 19 * groups;
    let is_unjudged = sum(&|part| part.unjudged) > 0;
    let plain = all().max_by_key(|(report, part)| {
        if is_unjudged {
            (true, part.unjudged)
        } else if is_refused {
            (report.status == Status::Untested, part.refused)
        } else {
            (report.status == Status::Holds, report.groups)
        }
    });
    let mut merged = RelationReport {
        groups,
        // Each shard counted the same attempts that were discarded before any call.
        discarded: all()
            .map(|(report, part)| report.discarded.saturating_sub(part.wasted.len() as u64))
            .max()
            .unwrap_or(0)
            + wasted.len() as u64,
        rounding: reports.iter().map(|report| report.rounding).sum(),
        time: reports.iter().map(|report| report.time).sum(),
        part: None,
        cut_short: reports.iter().flat_map(|report| report.cut_short.iter().copied()).collect(),
        ..first.copied().or(plain).map_or(reports[0], |(report, _)| report).clone()
    };
    let without_failure = |merged: &mut RelationReport, status: Status, message: String| {
        (merged.status, merged.message, merged.lines) = (status, Some(message), Vec::new());
        (merged.counterexample, merged.zone, merged.wrong_call, merged.scatter, merged.cause) =
            (None, None, None, None, None);
    };
    let in_one_run = |ranks: &[u64]| ranks.partition_point(|&rank| rank < end) as u64;
    let passed = sum(&|part| in_one_run(&part.passed));
    let judged = passed + sum(&|part| in_one_run(&part.violated));
    if let Some(least) = parts[0].min_pass_rate.filter(|_| judged > 0 && !is_unjudged) {
        let (status, rate, message) = pass_rate::verdict(passed, judged, least);
        let errors = failures.iter().filter(|(report, _)| report.status == Status::Error);
        let error = errors.min_by_key(|(_, part)| part.failed_at);
        (merged.pass_rate, merged.groups_to_replay) = (Some(rate), Some(goal.min(groups)));
        match error {
            _ if status == Status::Violated => (merged.status, merged.message) = (status, Some(message)),
            Some((error, _)) => {
                (merged.status, merged.message, merged.counterexample) =
                    (error.status, error.message.clone(), error.counterexample.clone())
            }
            None => without_failure(&mut merged, status, message),
        }
    } else if first.is_none() && !late.is_empty() {
        without_failure(
            &mut merged,
            Status::Holds,
            format!("a shard found a failure just past these {goal} groups; raise `--groups` to see it"),
        );
    } else if merged.status == Status::Holds && groups >= goal && parts.iter().any(|part| part.reached < end)
    {
        merged.message = Some("a shard stopped short, so one run would have judged some other groups".into());
    }
    if is_cut_short && merged.status == Status::Holds {
        merged.conclude_early(goal, false);
    }
    merged
}

/// Each shard numbered the causes that it saw for itself. Two failures have one if any shard says so. Where no shard has
/// seen both, they do if they point to one line, make one call, or end with one error.
pub fn number_causes(merged: &mut [RelationReport], shards: &[&[RelationReport]]) {
    let cause_in = |shard: &[RelationReport], own: &RelationReport| {
        shard.iter().find(|other| other.name == own.name && other.status == own.status)?.cause
    };
    let are_kin = |a: &RelationReport, b: &RelationReport| {
        let opinions = Vec::from_iter(
            shards.iter().filter_map(|shard| Some(cause_in(shard, a)? == cause_in(shard, b)?)),
        );
        let line = |own: &RelationReport| own.lines.first().map(|line| (line.file.clone(), line.line));
        let calls = |own: &RelationReport| {
            Vec::from_iter(
                own.counterexample
                    .iter()
                    .flat_map(|own| &own.calls)
                    .map(|call| (call.function.clone(), call.args.clone())),
            )
        };
        match (a.status, opinions.is_empty()) {
            _ if a.status != b.status || a.cause.and(b.cause).is_none() => false,
            (_, false) => opinions.contains(&true),
            (Status::Error, _) => a.message == b.message,
            _ => {
                (line(a).is_some() && line(a) == line(b))
                    || calls(a).iter().any(|call| calls(b).contains(call))
            }
        }
    };
    let mut firsts = Vec::from_iter(0..merged.len());
    for (a, b) in (0..merged.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let (kept, gone) = (firsts[a].min(firsts[b]), firsts[a].max(firsts[b]));
        if kept != gone && merged[a].cause.is_some() && are_kin(&merged[a], &merged[b]) {
            firsts.iter_mut().filter(|first| **first == gone).for_each(|first| *first = kept);
        }
    }
    let mut numbers = indexmap::IndexSet::new();
    for (report, first) in merged.iter_mut().zip(firsts) {
        report.cause = report.cause.map(|_| numbers.insert_full(first).0);
    }
}
