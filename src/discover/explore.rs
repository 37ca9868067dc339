//! One function from start to end: propose, refute, weigh what nearly holds, and guard the rest.

use super::baseline::{self, Baseline};
use super::bench::Bench;
use super::candidate::Candidate;
use super::findings::Findings;
use super::guards::add_guarded;
use super::memory::Memory;
use super::options::Options;
use super::profile::Profile;
use super::propose::{self, Pool, compositions};
use super::refute::refute;
use super::rule::{Rule, Tier};
use super::schedule::Schedule;
use super::suspects::{weigh_call_behind, weigh_oddities, weigh_partial};
use super::weigh::policy::{MOST_SHOWN, NEARLY_ALWAYS};
use super::weigh::{Evidence, Fate, Reason, Ruling, Standing};
use crate::engine::{Exploration, Finding, Session};
use crate::lang::FunctionId;
use crate::sorting::Sorting;
use crate::spec::{Form, RelationTree, SpecError};
use crate::target::{Cancel, Halt, Outcome};

/// What all functions of a run share.
pub struct Run<'r> {
    pub options: &'r Options,
    pub memory: &'r Memory,
    pub profile: &'r Profile,
    pub cancel: &'r Cancel,
}

pub fn explore(
    session: &mut Session<'_>,
    function: FunctionId,
    run: &Run<'_>,
    schedule: Schedule,
    calls: u64,
) -> Result<Findings, SpecError> {
    let spec = session.spec;
    session.limit(&run.cancel.within(Some(schedule.time_left())), calls);
    session.labs().iter_mut().for_each(|lab| lab.isolate(function));
    // The start of a process must not count as the function's pace.
    if let Err(Halt::CannotLoad(error)) = session.labs()[0].load(function) {
        return Err(spec.error(vec![error.diagnostic]));
    }
    let mut bench = Bench::new(session, function, run.options, schedule);
    let mut findings = Findings { function, ..Findings::default() };
    let mut ending = go_through_stages(&mut bench, &mut findings, run.profile);
    if run.options.compose && ending.is_ok() {
        ending = compose(&mut bench, &mut findings, run.memory);
    }
    findings.notes.extend(bench.broken.take());
    let was_hurried = bench.session.take_haste() || bench.schedule.is_hurried.get();
    match ending {
        Err(Halt::CannotLoad(error)) => return Err(spec.error(vec![error.diagnostic])),
        Err(Halt::Cancelled) if !run.cancel.is_interrupted() => {
            findings.notes.push("not all was tried: time ran out, or `--calls` did".into())
        }
        _ if was_hurried => findings.notes.push(
            "there was no time for all the usual calls, so relations may be missing; raise `--time`".into(),
        ),
        _ => {}
    }
    let name = bench.function.label();
    findings.exploration =
        Some(match bench.reach.calls.is_empty() && bench.session.cancel().is_requested() {
            true => Exploration::skipped(&name, "time ran out before a call ended"),
            false => bench.reach.exploration(&name),
        });
    Ok(Findings { calls: calls - bench.session.calls_left(), fates: bench.fates, ..findings })
}

fn go_through_stages(
    bench: &mut Bench<'_, '_>,
    findings: &mut Findings,
    profile: &Profile,
) -> Result<(), Halt> {
    let mut groups = baseline::sample(bench)?;
    bench.measure_reach(&groups)?;
    if groups.iter().filter_map(baseline::outcome).any(Outcome::is_effect) {
        return Ok(());
    }
    groups.retain(|group| baseline::outcome(group).is_some_and(|outcome| !outcome.is_rejection()));
    if !weigh_oddities(bench, findings, &groups)? {
        return Ok(());
    }
    let baseline = match Baseline::new(bench, groups)? {
        Ok(baseline) => baseline,
        Err(reason) => {
            findings.notes.push(reason);
            return Ok(());
        }
    };
    let (Pool { mut candidates }, untried) = propose::candidates(bench, &baseline, profile)?;
    if !untried.is_empty() {
        findings.notes.push(format!(
            "not tried, for lack of `--time` or `--calls`: {}",
            Vec::from_iter(untried).join(", ")
        ));
    }
    candidates.retain(|candidate| bench.options.all || candidate.tier != Tier::Weak);
    // A parameter that has no effect makes all other relations on it trivial, so those go first.
    candidates.order_by_key(|candidate| (candidate.form() != Some(Form::Replace), candidate.tier));
    let mut partial = try_all(bench, findings, candidates)?;
    partial.order_by_key(|(candidate, _)| {
        let derivation = candidate.derivation();
        let is_joint = derivation.is_some_and(|own| own.slots.len() > 1 && own.operator.form != Form::Swap);
        (candidate.intent.is_none(), candidate.tier, derivation.map_or(0, |own| own.view), is_joint)
    });
    let mut unexplained = Vec::new();
    for (candidate, failure) in partial {
        if !weigh_partial(bench, findings, &candidate, failure)? {
            unexplained.push(candidate);
        }
    }
    // What holds in place of a broken symmetry describes the fault.
    let place = |candidate: &Candidate| {
        candidate.derivation().map(|own| (own.operator.form, own.slots.clone(), own.view))
    };
    let broken: Vec<_> = findings.suspects().filter_map(place).collect();
    findings.held.retain(|(held, _)| place(held).is_none_or(|place| !broken.contains(&place)));
    add_guarded(bench, findings, unexplained, &baseline.slots)?;
    if findings.held.is_empty() && findings.doubts.is_empty() && !bench.options.follows_a_model {
        let note = "no relation held. Wider domains or your own `[operators]` may help";
        findings.notes.push(note.into());
    }
    Ok(())
}

/// Keeps what survives its trial. Returns what holds only in part, with a failure if one was seen.
fn try_all(
    bench: &mut Bench<'_, '_>,
    findings: &mut Findings,
    candidates: Vec<Candidate>,
) -> Result<Vec<(Candidate, Option<Finding>)>, Halt> {
    let mut partial: Vec<(Candidate, _)> = Vec::new();
    let has_unreached_lines = !bench.reach.unreached().is_empty();
    for mut candidate in candidates {
        if partial.iter().any(|(other, _)| is_faint_effect_on(other, &candidate)) {
            candidate.noise = None;
        }
        let is_stronger =
            |held: &&Candidate| held.tier <= candidate.tier && held.form() != Some(Form::Replace);
        let standing = Standing {
            share: candidate.share.unwrap_or_default(),
            has_intent: candidate.intent.is_some(),
            is_implied: candidate.is_implied(findings.holding()),
            stronger: findings.holding().filter(is_stronger).count(),
            keeps_all: bench.options.all,
            ignores_input: candidate.tier == Tier::Independence && candidate.rule() == Some(Rule::Equal),
            has_unreached_lines,
            affordable: bench.affordable(),
        };
        let (ruling, failure) = match bench.weigh(&candidate, Evidence::Standing(standing)) {
            Ruling::GoesOn => refute(bench, &mut candidate)?,
            ruling => (ruling, None),
        };
        let has_oddity =
            failure.as_ref().map_or(Ok(false), |failure| weigh_call_behind(bench, findings, failure))?;
        match ruling {
            Ruling::Ends(Fate::Holds(groups)) => {
                bench.tell(&candidate, Fate::Holds(groups));
                findings.held.push((candidate, groups));
            }
            Ruling::Ends(fate) => bench.tell(&candidate, fate),
            _ if has_oddity => bench.tell(&candidate, Fate::Dropped(Reason::NoResult)),
            _ => partial.push((candidate, failure.filter(|failure| !failure.flaw.is_error()))),
        }
    }
    Ok(partial)
}

/// Whether `failed` shows that any other value of one of the candidate's inputs gives nearly the same result. A wider
/// tolerance would then hide that input's effect.
fn is_faint_effect_on(failed: &Candidate, candidate: &Candidate) -> bool {
    failed.derivation().zip(candidate.derivation()).is_some_and(|(theirs, own)| {
        (theirs.operator.form, theirs.view) == (Form::Replace, own.view) && theirs.shares_a_slot(own)
    }) && failed.share >= Some(NEARLY_ALWAYS)
}

/// Adds the compositions of the spec's relations and those found that survive their trial.
fn compose(bench: &mut Bench<'_, '_>, findings: &mut Findings, memory: &Memory) -> Result<(), Halt> {
    let own =
        bench.spec.relations.iter().filter_map(|own| Some((own.name(), RelationTree::parse(&own.text)?)));
    let known: Vec<_> =
        own.chain(findings.holding().map(|held| (held.name.as_str(), held.tree.clone()))).collect();
    let mut pool = Pool::default();
    pool.admit(bench, compositions(bench.function, &known))?;
    for mut candidate in pool.candidates.into_iter().filter(|candidate| !memory.knows(&candidate.tree)) {
        if findings.composed.len() >= MOST_SHOWN && !bench.options.all {
            break;
        }
        if let (Ruling::Ends(Fate::Holds(groups)), _) = refute(bench, &mut candidate)? {
            findings.composed.push((candidate, groups));
        }
    }
    Ok(())
}
