//! Screens the laws of the catalog, and those whose constants must first be fitted.

use super::baseline::Baseline;
use super::bench::Bench;
use super::candidate::{Candidate, Nature, Tier};
use super::constants::commonest;
use super::laws::{Idea, Proposer};
use super::profile::Profile;
use super::slots::{Slot, call};
use super::views::View;
use crate::groups::{Evaluation, Group};
use crate::lang::rewrite::{fill, unused_name};
use crate::lang::{FunctionId, Value};
use crate::spec::{Relation, RelationText};
use crate::target::Halt;

const SCREENED: usize = 100;
/// Most ideas are wrong, which a glance shows.
const GLANCE: usize = 16;

pub fn candidates(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    profile: &Profile,
) -> Result<Vec<Candidate>, Halt> {
    let calling = bench.session.calling(bench.place);
    let mut ideas = Proposer { spec: bench.spec, place: bench.place, calling, baseline, profile }.ideas();
    if !baseline.views.is_empty() {
        ideas.extend(fitted(bench, baseline, profile)?.into_iter().map(|candidate| Idea {
            candidate,
            telling: None,
            is_protocol: false,
        }));
    }
    let mut found = Vec::new();
    for Idea { mut candidate, telling, is_protocol } in ideas {
        // A law may not fit in ways that only its types show, which is no news.
        let Ok(relation) = Relation::compile(candidate.text.clone(), &bench.spec.functions) else { continue };
        let least = candidate.sign.as_ref().map_or(0.4, |sign| sign.least.min(0.4));
        let count = SCREENED.min(bench.affordable() / 60);
        let share = match screened(bench, &relation, (count.min(GLANCE), is_protocol))? {
            (passes, share) if passes == 0 || share < least / 2.0 => None,
            _ => Some(screened(bench, &relation, (count, is_protocol))?)
                .filter(|&(passes, share)| passes >= 3 && share >= least),
        };
        let Some((_, share)) = share else {
            bench.fates.push((candidate.text.holds.one_line(), "dropped: it seldom holds".into()));
            continue;
        };
        if let Some(telling) = telling.filter(|_| count >= SCREENED / 2) {
            let holds = fill("a and b", &[("a", &candidate.text.holds.content), ("b", &telling)]).into();
            let Ok(both) =
                Relation::compile(RelationText { holds, ..candidate.text.clone() }, &bench.spec.functions)
            else {
                continue;
            };
            if screened(bench, &both, (count, false))?.0 < 3 {
                bench.fates.push((
                    candidate.text.holds.one_line(),
                    format!("dropped: it never holds where {telling}"),
                ));
                continue;
            }
        }
        (candidate.share, candidate.noise) = (share, baseline.views.first().and_then(View::noise));
        found.push(candidate);
    }
    Ok(found)
}

/// The groups that pass, and their share of those that say anything. None do if a protocol needs what an object lacks.
fn screened(
    bench: &mut Bench<'_, '_>,
    relation: &Relation,
    (count, is_protocol): (usize, bool),
) -> Result<(usize, f64), Halt> {
    let judge = bench.session.judge(relation, bench.session.draws("sources"));
    let mut groups = judge.plan.sample(count);
    let evaluations = bench.run(&judge, &mut groups)?;
    if is_protocol && groups.iter().flat_map(|group| &group.calls.records).any(|record| record.is_lacking()) {
        return Ok((0, 0.0));
    }
    let passes =
        evaluations.iter().filter(|it| matches!(it, Some(Evaluation::True { trivial: false, .. }))).count();
    let is_near_miss = |(group, evaluation): (&mut Group, &Option<Evaluation>)| {
        matches!(evaluation, Some(Evaluation::False)) && judge.plan.is_near_miss(group)
    };
    // Rounding is left to the second look of refutation.
    let passes = passes + groups.iter_mut().zip(&evaluations).map(is_near_miss).filter(|it| *it).count();
    let judged = evaluations
        .iter()
        .flatten()
        .filter(|it| !matches!(it, Evaluation::Discarded(_) | Evaluation::True { trivial: true, .. }));
    Ok((passes, passes as f64 / judged.count().max(1) as f64))
}

fn fitted(bench: &mut Bench<'_, '_>, baseline: &Baseline, profile: &Profile) -> Result<Vec<Candidate>, Halt> {
    let (function, whole) = (bench.function, &baseline.views[0]);
    let source = call(function, &[]);
    let mut ideas = Vec::new();
    let params: Vec<&Slot> = baseline.slots.iter().filter(|slot| slot.is_param()).collect();
    let is_like_input = |slot: &&Slot| {
        baseline.outputs().filter(|it| slot.domain.contains(it)).count() * 4 >= baseline.groups.len()
    };
    // A comparison gives one of a few answers.
    let compares = |at: &FunctionId| {
        profile
            .0
            .get(at)
            .is_some_and(|results| results.iter().all(|it| matches!(it, Value::Bool(_) | Value::Int(-1..=1))))
    };
    for partner in
        FunctionId::all(&bench.spec.functions).filter(compares).filter(|_| params.iter().all(is_like_input))
    {
        let partner = &bench.spec.functions[partner];
        if let ([only], [_, _]) = (&params[..], partner.params()) {
            let [forward, backward] = [[&source, &only.label], [&only.label, &source]]
                .map(|[a, b]| format!("{}({a}, {b})", partner.name));
            // A comparison that says the same both ways round says nothing of the function.
            if let Some(verdict) = usual_result(bench, &forward)?
                && usual_result(bench, &backward)?.is_some_and(|other| other != verdict)
            {
                let ordered = Candidate::new(
                    "ordered",
                    format!("{forward} == {verdict}"),
                    Tier::Identity,
                    Nature::Structural,
                );
                ideas.push(Candidate { chance: Some(0.6), ..ordered });
            }
        }
    }
    if let [a, b, ..] = params[..]
        && a.subject() == b.subject()
        && (a.subject() != crate::spec::Subject::Any || a.declared == b.declared)
    {
        let with = |x: &str, y: &str| call(function, &[(a, &|_| x.into()), (b, &|_| y.into())]);
        let (x, y, twice) = (&a.label, &b.label, with(&a.label, &a.label));
        let constant = usual_result(bench, &twice)?;
        for value in constant.iter().chain([x]) {
            ideas.push(Candidate::new(
                "diagonal",
                format!("{twice} {} {value}", whole.equals()),
                Tier::Identity,
                Nature::Law,
            ));
        }
        if constant.as_deref() == Some("0") && baseline.outputs().all(|it| it.as_f64() >= Some(0.0)) {
            let z = unused_name("via", |name| params.iter().any(|slot| slot.label == name));
            let holds = format!("{} <= {} + {}", with(x, y), with(x, &z), with(&z, y));
            let mut candidate =
                Candidate::new("triangle_inequality", holds, Tier::Identity, Nature::Tendency);
            candidate.text.vars = vec![format!("{z}: {}", b.declared).into()];
            ideas.push(candidate);
        }
    }
    Ok(ideas)
}

/// What the last call in `text` gives for most inputs, if anything.
fn usual_result(bench: &mut Bench<'_, '_>, text: &str) -> Result<Option<String>, Halt> {
    let Some(probe) = bench.probe(&[text], &[], None) else { return Ok(None) };
    let groups = bench.observe(&probe, 40.min(bench.affordable() / 60))?;
    let results: Vec<Value> =
        groups.iter().filter_map(|group| group.calls.records.last()?.value().cloned()).collect();
    let least = (results.len() / 2 + 1).max(3);
    Ok(commonest(results, least, 1).into_iter().next())
}
