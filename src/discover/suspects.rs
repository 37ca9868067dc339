//! Brings the judge the evidence on relations that nearly hold, and on calls that give no answer. Records its suspects
//! and questions.

use super::baseline;
use super::bench::Bench;
use super::candidate::{Candidate, Nature};
use super::crashes::Culprit;
use super::examine;
use super::findings::Findings;
use super::observe::survey;
use super::oddity::Oddity;
use super::ordinary::has_callback;
use super::result::Suspicion;
use super::weigh::policy::{FEW_ODD_CALLS, MOST_QUESTIONS, NEARLY_ALWAYS};
use super::weigh::{Boundary, Evidence, Fate, Measure, OddCalls, Partial, Ruling};
use crate::engine::Finding;
use crate::groups::Group;
use crate::lang::Value;
use crate::target::{FailureKind, Halt, Outcome};

/// Whether enough of the function's first calls, which are `groups`, give an answer to go on.
pub fn weigh_oddities(
    bench: &mut Bench<'_, '_>,
    findings: &mut Findings,
    groups: &[Group],
) -> Result<bool, Halt> {
    let sampled = || groups.iter().filter_map(|group| Some((&group.vars, baseline::outcome(group)?)));
    let gives_numbers = sampled()
        .filter_map(|(_, outcome)| outcome.value())
        .all(|value| value.is_number() || *value == Value::None);
    for oddity in [Oddity::Crash, Oddity::Refusal, Oddity::NotANumber, Oddity::Nothing] {
        let is_odd = |(_, outcome): &(&Vec<Value>, &Outcome)| Oddity::of(outcome) == Some(oddity);
        let odd: Vec<_> = sampled().filter(is_odd).collect();
        let all = odd.iter().copied().chain(bench.reach.calls.iter().filter(is_odd));
        let Some((args, outcome)) = all.min_by_key(|(args, _)| !bench.is_ordinary(args)) else { continue };
        let (call, args) = (one_call(bench, oddity, args, outcome), args.clone());
        let share = odd.len() as f64 / groups.len().max(1) as f64;
        if share >= FEW_ODD_CALLS && oddity != Oddity::Nothing {
            let what = odd[0].1.failure().map_or("a NaN".into(), ToString::to_string);
            let advice = if share > NEARLY_ALWAYS {
                "Nothing was explored. Check the kinds of value in"
            } else {
                "Narrow"
            };
            findings.notes.push(format!(
                "{:.0}% of the inputs gave {what}. {advice} `params`, or add `requires` or `rejects`",
                100.0 * share
            ));
        }
        let has_timed_out = |(_, outcome): &(_, &Outcome)| {
            outcome.failure().is_some_and(|failure| failure.kind == FailureKind::TimedOut)
        };
        let calls =
            OddCalls { share, gives_numbers, are_all_time_outs: odd.iter().all(has_timed_out), ..call };
        weigh_odd_calls(bench, findings, calls, args)?;
        if share > NEARLY_ALWAYS && oddity != Oddity::Nothing {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a call of the function raised or gave a NaN in this failing group.
pub fn weigh_call_behind(
    bench: &mut Bench<'_, '_>,
    findings: &mut Findings,
    failure: &Finding,
) -> Result<bool, Halt> {
    for record in failure.group.calls.records.iter() {
        let Some(outcome) = record.outcome.as_ref().filter(|_| bench.is_own_call(record)) else { continue };
        if let Some(oddity) = Oddity::of(outcome).filter(|oddity| *oddity != Oddity::Nothing) {
            weigh_odd_calls(
                bench,
                findings,
                one_call(bench, oddity, &record.args, outcome),
                record.args.clone(),
            )?;
            return Ok(true);
        }
    }
    Ok(false)
}

fn one_call(bench: &Bench<'_, '_>, oddity: Oddity, args: &[Value], outcome: &Outcome) -> OddCalls {
    // With no examples nothing says what a valid input looks like, and a callback is only mumt's guess.
    let is_ordinary = bench.is_ordinary(args)
        && !bench.options.without_examples.contains(&bench.function.name)
        && !Value::leaves(args).iter().any(|leaf| leaf.as_f64().is_some_and(|x| x < 0.0))
        && !has_callback(args);
    let (inputs, is_fatal) = (bench.inputs, outcome.is_fatal());
    OddCalls {
        inputs,
        oddity,
        share: 0.0,
        gives_numbers: false,
        are_all_time_outs: false,
        is_fatal,
        is_ordinary,
    }
}

/// Each oddity is weighed once. `args` are those of one of the calls.
fn weigh_odd_calls(
    bench: &mut Bench<'_, '_>,
    findings: &mut Findings,
    calls: OddCalls,
    args: Vec<Value>,
) -> Result<(), Halt> {
    let (candidate, share) = (Candidate::of_oddity(calls.oddity, bench.function), calls.share);
    let is_new = findings.oddities.insert(calls.oddity);
    let Some(relation) = bench.compile(&candidate.tree).filter(|_| is_new) else { return Ok(()) };
    let Ruling::Ends(fate @ (Fate::Suspect(..) | Fate::Question(_))) =
        bench.weigh(&candidate, Evidence::OddCalls(calls))
    else {
        return Ok(());
    };
    let judge = bench.judge(&relation, "sources");
    // The crash of a function that only made an argument is that function's.
    let is_own = |failure: &Finding| {
        !failure.flaw.is_error() || Culprit::of(failure).is_some_and(|culprit| culprit.function == bench.id)
    };
    match bench.session.first_finding(&judge, vec![args])?.filter(is_own) {
        Some(failure) => record(bench, findings, &candidate, fate, (&[failure], share)).map(drop),
        None => Ok(()),
    }
}

/// Whether the candidate is a suspect or a near miss, or is accounted for by one. It then gets no guard.
pub fn weigh_partial(
    bench: &mut Bench<'_, '_>,
    findings: &mut Findings,
    candidate: &Candidate,
    known: Option<Finding>,
) -> Result<bool, Halt> {
    let has_same_cause = |suspect: &Candidate| {
        (suspect.has_source_of(candidate) && suspect.partner == candidate.partner)
            || candidate.is_implied([suspect])
    };
    let mut evidence = Partial {
        inputs: bench.inputs,
        nature: candidate.nature,
        intent: candidate.intent.clone(),
        rule: candidate.rule(),
        is_piecewise: candidate.is_piecewise,
        is_ruled_out: findings.holding().any(|held| candidate.is_ruled_out_by(held)),
        has_known_cause: findings.suspects().any(has_same_cause),
        suspects: findings.suspects().count(),
        shows_all: bench.options.shows_all(),
        surveys: None,
        boundary: None,
    };
    let mut failures = Vec::from_iter(known);
    let fate = loop {
        let measure = match bench.weigh(candidate, Evidence::Partial(evidence.clone())) {
            Ruling::Needs(measure) => measure,
            Ruling::Ends(fate) => break fate,
            Ruling::GoesOn | Ruling::Fails => return Ok(false),
        };
        let Some(relation) = bench.compile(&candidate.tree) else { return Ok(false) };
        match measure {
            Measure::Surveys { most_failing } => {
                evidence.surveys = Some(survey(bench, (candidate, &relation), most_failing, &mut failures)?);
            }
            Measure::Boundary => {
                evidence.boundary = Some(match examine::zone(bench, &relation, &failures[0])? {
                    Some(zone) if zone.is_accidental => {
                        Boundary::Accidental(zone.accuracy.precision().min(zone.accuracy.recall()))
                    }
                    Some(_) => Boundary::Threshold,
                    None => Boundary::Unknown,
                });
            }
        }
    };
    // Piecewise code may be asked about a law of arithmetic, and still have it under a guard.
    let may_get_guard = matches!(fate, Fate::Question(_))
        && candidate.nature == Nature::Arithmetic
        && candidate.intent.is_none();
    let failing = evidence.surveys.and_then(|surveys| surveys.mixed).map_or(0.0, |mixed| mixed.failing);
    Ok((record(bench, findings, candidate, fate, (&failures, failing))? && !may_get_guard)
        || evidence.has_known_cause)
}

/// Whether it stands in the report. `failing` is the share of groups that fail.
fn record(
    bench: &mut Bench<'_, '_>,
    findings: &mut Findings,
    candidate: &Candidate,
    fate: Fate,
    (failures, failing): (&[Finding], f64),
) -> Result<bool, Halt> {
    bench.tell(candidate, fate.clone());
    let is_crash = candidate.is_crash();
    let suspicion = match fate {
        Fate::Suspect(reason, likelihood) => {
            examine::suspect(bench, &candidate.tree, failures)?.map(|examined| Suspicion {
                is_question: false,
                likelihood,
                reason: reason.to_string(),
                ..examined
            })
        }
        Fate::Question(reason) => {
            // The report has room for only a few questions, and crashes come first.
            let is_asked = findings.doubts.iter().any(|(other, _)| other.has_source_of(candidate));
            let is_full = findings.doubts.len() - findings.suspects().count() >= MOST_QUESTIONS;
            if !is_crash && !bench.options.shows_all() && (is_full || is_asked) {
                findings.unshown += 1;
                return Ok(true);
            }
            let Some(relation) = bench.compile(&candidate.tree) else { return Ok(false) };
            let likelihood = f64::from(is_crash) + 1.0 - failing;
            examine::question(bench, &relation, &failures[0])?.map(|(examined, _)| Suspicion {
                likelihood,
                reason: reason.to_string(),
                ..examined
            })
        }
        _ => None,
    };
    let Some(suspicion) = suspicion else { return Ok(false) };
    findings.doubts.push((candidate.clone(), Suspicion { failing, is_crash, ..suspicion }));
    Ok(true)
}
