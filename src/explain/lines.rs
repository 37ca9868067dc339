//! Where in the code a relation fails: lines ranked by which failing and passing groups run them.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::call_graph::Call;
use super::{Cause, SuspiciousLine};
use crate::engine::Session;
use crate::lang::FunctionId;
use crate::sorting::Sorting;
use crate::source::{Site, SiteKind, Source, Tracer};
use crate::target::Halt;

/// Groups traced on each side.
const TRACED: usize = 150;
const MOST_LINES: usize = 5;
/// A test is run by all that its branches are, and is less often the fault than they are.
const BRANCH_DISCOUNT: f64 = 0.6;

/// For each of the cause's violations, the lines to look at among those that its own failing groups run.
pub fn suspicious_lines(
    session: &mut Session<'_>,
    cause: &Cause,
    time: Duration,
) -> Result<Vec<Vec<SuspiciousLine>>, Halt> {
    let (spec, groups) = (session.spec, &cause.groups);
    let functions: BTreeSet<FunctionId> =
        groups.iter().flat_map(|group| &group.1).map(|call| call.0).collect();
    let Some(source) =
        functions.iter().find_map(|&function| Source::read(session.sources(function).first()?).ok())
    else {
        return Ok(Vec::new());
    };
    let homes: Vec<PathBuf> =
        functions.iter().filter_map(|&function| session.sources(function).first().cloned()).collect();
    let mut tracer = Tracer::start(&source, session.labs()[0].hand_over(), spec, functions)?;
    // The libraries that the code calls are not the place to look, unless the code is itself installed.
    let is_own = |site: &Site| {
        installed_package(&site.path)
            .is_none_or(|package| homes.iter().any(|home| installed_package(home) == Some(package)))
    };
    // What only a first call runs, such as a late import, belongs to no group.
    for call in cause.failures.iter().flat_map(|own| &own[0]) {
        tracer.trace(call.0, &[&call.1])?;
    }
    let mut known = HashMap::<Call, Vec<usize>>::new();
    let mut sites_of = |calls: &[Call]| {
        let mut sites = BTreeSet::new();
        for call in calls {
            if !known.contains_key(call) {
                known.insert(call.clone(), tracer.trace(call.0, &[&call.1])?);
            }
            sites.extend(known[call].iter().filter(|&&site| is_own(&tracer.sites[site])));
        }
        Ok::<BTreeSet<usize>, Halt>(sites)
    };
    let mut own =
        cause.failures.iter().map(|failures| sites_of(&failures[0])).collect::<Result<Vec<_>, _>>()?;
    let side = |failed: bool| {
        let all: Vec<&Vec<Call>> =
            groups.iter().filter(|group| group.0 == failed).map(|group| &group.1).collect();
        all.iter().copied().step_by(all.len() / TRACED + 1).collect::<Vec<_>>()
    };
    let (sides, deadline) = ([side(true), side(false)], Instant::now() + time);
    let (mut spectra, mut is_late) = ([Vec::new(), Vec::new()], false);
    for turn in 0..2 * TRACED {
        let Some(calls) = sides[turn % 2].get(turn / 2) else { continue };
        is_late = turn >= 2 && Instant::now() >= deadline;
        if is_late {
            break;
        }
        spectra[turn % 2].push(sites_of(calls)?);
    }
    session.labs()[0].was_hurried |= is_late;
    for (ran, failures) in own.iter_mut().zip(&cause.failures) {
        ran.extend(
            failures
                .iter()
                .flatten()
                .filter_map(|call| known.get(call))
                .flatten()
                .filter(|&&site| is_own(&tracer.sites[site])),
        );
    }
    Ok(own.iter().map(|ran| rank(&tracer.sites, ran, &spectra)).collect())
}

/// `numpy` for a file in `site-packages/numpy/`.
fn installed_package(path: &Path) -> Option<&OsStr> {
    path.iter().skip_while(|part| *part != "site-packages" && *part != "dist-packages").nth(1)
}

/// By the share of a site's groups that fail, times the root of the share of failing groups that run it.
/// Sites that always run together form a block, which the evidence cannot split.
fn rank(sites: &[Site], ran: &BTreeSet<usize>, spectra: &[Vec<BTreeSet<usize>>; 2]) -> Vec<SuspiciousLine> {
    // Groups that ran only other code say nothing of these lines.
    let [failing, passing] =
        spectra.each_ref().map(|runs| Vec::from_iter(runs.iter().filter(|run| !run.is_disjoint(ran))));
    let mut blocks = indexmap::IndexMap::<Vec<bool>, Vec<&Site>>::new();
    for (at, site) in sites.iter().enumerate().filter(|(at, _)| ran.contains(at)) {
        blocks
            .entry(failing.iter().chain(&passing).map(|run| run.contains(&at)).collect())
            .or_default()
            .push(site);
    }
    let mut scored: Vec<(f64, f64, Vec<&Site>)> = Vec::new();
    for (runs, mut block) in blocks {
        let count = |runs: &[bool]| runs.iter().filter(|ran| **ran).count() as f64;
        let (failed, all) = (count(&runs[..failing.len()]), count(&runs));
        // A missing `else` that leads straight on to other code is just the way to that code.
        let is_path_alone = block.iter().all(|site| site.kind == SiteKind::Missing);
        block.retain(|site| is_path_alone || site.kind != SiteKind::Missing);
        block.order_by_key(|site| (site.kind == SiteKind::Branch, std::cmp::Reverse(site.line)));
        let discount = if block[0].kind == SiteKind::Branch { BRANCH_DISCOUNT } else { 1.0 };
        let (recall, precision) = (failed / failing.len() as f64, failed / all);
        // What every group runs tells nothing.
        if failed > 0.0 && all < runs.len() as f64 {
            scored.push((discount * recall.sqrt() * precision, recall, block));
        }
    }
    scored.order_by(|a, b| b.0.total_cmp(&a.0));
    // A block that accounts for all failures is shown whole. Otherwise the fault is likely upstream of several.
    let shown = scored.iter().enumerate().flat_map(|(place, (score, recall, block))| {
        block
            .iter()
            .take(if place == 0 && *recall > 0.95 { MOST_LINES } else { 1 })
            .map(move |site| (score, site))
    });
    let mut seen = BTreeSet::new();
    let lines =
        shown.filter(|(_, site)| seen.insert((&site.file, site.line))).map(|(score, site)| SuspiciousLine {
            file: site.file.clone(),
            line: site.line,
            text: site.text.clone(),
            score: (score * 1e3).round() / 1e3,
            is_missing_path: site.kind == SiteKind::Missing,
        });
    lines.take(MOST_LINES).collect()
}
