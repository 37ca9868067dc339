//! Which groups run each mutant's statement on the unchanged code: what MDM divides by.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::baseline::Baseline;
use super::mutants::Seeded;
use super::result::Cell;
use crate::source::{SiteKind, Source, Tracer};
use crate::target::{Halt, Lab};

/// For each file, and more for each group traced. Past that the reach stays unknown.
const TRACING_TIME: Duration = Duration::from_secs(3);
const TIME_PER_GROUP: Duration = Duration::from_millis(5);

pub fn fill_in(lab: &mut Lab, baseline: &Baseline<'_>, seeded: &mut [Seeded], folder: &Path) {
    let source_of = |it: &Seeded| it.origin.as_ref().map(|it| it.0.clone());
    let path_of = |it: &Seeded| source_of(it).map(|it| it.path.clone());
    seeded.iter_mut().for_each(|it| it.mutant.cells = vec![Cell::default(); baseline.suites.len()]);
    for same_file in seeded.chunk_by_mut(|a, b| path_of(a) == path_of(b)) {
        let Some(source) = source_of(&same_file[0]) else { continue };
        let mut tracer = Tracer::new(&source, folder);
        let Ok(paths) = trace(lab, baseline, &source, &mut tracer) else { continue };
        let innermost = |offset: &usize| {
            let sites = tracer.sites.iter().enumerate();
            let around = sites.filter(|(_, it)| {
                it.kind != SiteKind::Missing && it.path == source.path && it.range.contains(offset)
            });
            around.min_by_key(|(_, it)| it.range.len()).map(|it| it.0)
        };
        for Seeded { mutant, origin, .. } in same_file {
            let sites: Vec<usize> = origin.iter().flat_map(|it| &it.1).filter_map(innermost).collect();
            for (cell, paths) in mutant.cells.iter_mut().zip(&paths).filter(|_| !sites.is_empty()) {
                let reaching = paths.iter().filter(|(path, _)| sites.iter().any(|site| path.contains(site)));
                cell.reached = Some(reaching.map(|it| it.1).sum());
            }
        }
    }
    lab.vary(None);
}

/// For each relation, each set of sites that a group runs, and how many groups do.
fn trace(
    lab: &mut Lab,
    baseline: &Baseline<'_>,
    source: &Arc<Source>,
    tracer: &mut Tracer,
) -> Result<Vec<HashMap<BTreeSet<usize>, usize>>, Halt> {
    let functions = baseline.suites[0].judge.plan.functions;
    let is_traced = |function: usize| functions[function].location.runtime == source.runtime;
    lab.vary(Some(tracer.variant.clone()));
    for &function in baseline.functions.iter().filter(|&&it| is_traced(it)) {
        lab.load(function)?;
        lab.ask(function, "hits", serde_json::json!({}))?;
    }
    let (mut deadline, mut all) = (Instant::now() + TRACING_TIME, Vec::new());
    for suite in &baseline.suites {
        let mut counts = HashMap::new();
        for group in &suite.groups {
            let mut sites = BTreeSet::new();
            for call in group.calls.records.iter().filter(|it| is_traced(it.function)) {
                sites.extend(tracer.trace(lab, call.function, &call.args)?);
            }
            *counts.entry(sites).or_default() += 1;
            deadline += TIME_PER_GROUP;
            if Instant::now() > deadline {
                return Err(Halt::Cancelled);
            }
        }
        all.push(counts);
    }
    Ok(all)
}
