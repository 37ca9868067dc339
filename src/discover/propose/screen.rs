//! Screening: a few groups, to see whether a candidate holds often enough to be worth a trial.

use crate::discover::bench::Bench;
use crate::discover::candidate::{Candidate, Origin};
use crate::discover::weigh::{Evidence, Screening};
use crate::groups::{Evaluation, Group};
use crate::lang::Expr;
use crate::spec::{Bearer, Relation, RelationTree};
use crate::target::Halt;

const SCREENED: usize = 100;
/// A service's calls are slow, and its few candidates likely.
const OF_A_SERVICE: std::ops::RangeInclusive<usize> = 6..=60;
/// Most candidates are wrong, which a glance shows.
const GLANCE: usize = 16;

/// The share of groups in which it holds, if the judge lets it go on.
pub fn screen(bench: &mut Bench<'_, '_>, candidate: &Candidate) -> Result<Option<f64>, Halt> {
    // A law may not fit in ways that only its types show, which is no news.
    let compile = |tree: &RelationTree| Relation::compile(tree.text(""), &bench.spec.functions).ok();
    let Some(relation) = compile(&candidate.tree) else { return Ok(None) };
    let telling = candidate.telling.as_ref().map(|telling| {
        let holds = Expr::all([candidate.tree.holds.clone(), telling.clone()]).unwrap_or_default();
        compile(&RelationTree { holds, ..candidate.tree.clone() })
    });
    let sizes = match candidate.origin {
        Origin::Listing => vec![(bench.affordable() / 30).clamp(*OF_A_SERVICE.start(), *OF_A_SERVICE.end())],
        _ => [GLANCE, SCREENED].map(|size| size.min(bench.affordable() / 60)).into(),
    };
    let is_protocol =
        matches!(candidate.origin, Origin::Law(place) if bench.spec.law(place).of != Bearer::Functions);
    let mut share = 0.0;
    for (turn, &groups) in sizes.iter().enumerate() {
        let (is_glance, counts) = (turn + 1 < sizes.len(), count(bench, &relation, groups)?);
        // A protocol says nothing of a class that lacks one of its operations.
        let passes = if is_protocol && counts.lacks_operation { 0 } else { counts.passes };
        let (nature, least) = (candidate.nature, candidate.intent.as_ref().map(|intent| intent.least));
        let mut screening = Screening {
            nature,
            least,
            is_glance,
            groups,
            judged: counts.judged,
            passes,
            telling_passes: None,
        };
        if !bench.passes(candidate, Evidence::Screening(screening.clone())) {
            return Ok(None);
        }
        if let Some(telling) = telling.as_ref().filter(|_| !is_glance) {
            let Some(telling) = telling else { return Ok(None) };
            screening.telling_passes = Some(count(bench, telling, groups)?.passes);
            if !bench.passes(candidate, Evidence::Screening(screening)) {
                return Ok(None);
            }
        }
        share = passes as f64 / counts.judged.max(1) as f64;
    }
    Ok(Some(share))
}

struct Counts {
    passes: usize,
    /// The groups that say anything.
    judged: usize,
    lacks_operation: bool,
}

fn count(bench: &mut Bench<'_, '_>, relation: &Relation, count: usize) -> Result<Counts, Halt> {
    let judge = bench.judge(relation, "sources");
    let mut groups = judge.plan.sample(count);
    let evaluations = bench.run(&judge, &mut groups)?;
    let lacks_operation =
        groups.iter().flat_map(|group| &group.calls.records).any(|record| record.is_lacking());
    let passes = |(group, evaluation): (&mut Group, Option<Evaluation>)| match evaluation? {
        Evaluation::Discarded(_) | Evaluation::True { trivial: true, .. } => None,
        Evaluation::True { .. } => Some(true),
        // Rounding is left to the second look of refutation.
        Evaluation::False => Some(judge.plan.is_near_miss(group)),
        Evaluation::CallFailed(_) | Evaluation::Fault(_) => Some(false),
    };
    let judged: Vec<bool> = groups.iter_mut().zip(evaluations).filter_map(passes).collect();
    Ok(Counts {
        passes: judged.iter().filter(|passes| **passes).count(),
        judged: judged.len(),
        lacks_operation,
    })
}
