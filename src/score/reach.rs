//! Which groups run each mutant's statement on the unchanged code: what MDM divides by.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::baseline::Baseline;
use super::mutants::Seeded;
use super::result::Cell;
use crate::source::{SiteKind, Source, Tracer};
use crate::target::{Halt, Lab};

/// For each file. Past it the reach stays unknown.
const TRACING_TIME: Duration = Duration::from_secs(5);

pub fn fill_in(lab: &mut Lab, baseline: &Baseline<'_>, seeded: &mut [Seeded], folder: &Path) {
    let source_of = |it: &Seeded| it.origin.as_ref().map(|it| it.0.clone());
    let path_of = |it: &Seeded| source_of(it).map(|it| it.path.clone());
    seeded.iter_mut().for_each(|it| it.mutant.cells = vec![Cell::default(); baseline.suites.len()]);
    for same_file in seeded.chunk_by_mut(|a, b| path_of(a) == path_of(b)) {
        let Some(source) = source_of(&same_file[0]) else { continue };
        let mut tracer = Tracer::new(&source, folder);
        let Ok(counts) = count(lab, baseline, &source, &mut tracer) else { continue };
        for Seeded { mutant, origin, .. } in same_file {
            let offset = origin.as_ref().map_or(0, |it| it.1);
            let sites = tracer.sites.iter().enumerate();
            let around = sites.filter(|(_, it)| {
                it.kind != SiteKind::Missing && it.path == source.path && it.range.contains(&offset)
            });
            let Some((site, _)) = around.min_by_key(|(_, it)| it.range.len()) else { continue };
            mutant
                .cells
                .iter_mut()
                .zip(&counts)
                .for_each(|(cell, counts)| cell.reached = Some(counts.get(&site).copied().unwrap_or(0)));
        }
    }
    lab.vary(None);
}

/// For each relation, the groups that run each site.
fn count(
    lab: &mut Lab,
    baseline: &Baseline<'_>,
    source: &Arc<Source>,
    tracer: &mut Tracer,
) -> Result<Vec<HashMap<usize, usize>>, Halt> {
    let functions = baseline.suites[0].judge.plan.functions;
    let is_traced = |function: usize| functions[function].location.runtime == source.runtime;
    lab.vary(Some(tracer.variant.clone()));
    for &function in baseline.functions.iter().filter(|&&it| is_traced(it)) {
        lab.load(function)?;
        lab.ask(function, "hits", serde_json::json!({}))?;
    }
    let (start, mut all) = (Instant::now(), Vec::new());
    for suite in &baseline.suites {
        let mut counts = HashMap::new();
        for group in &suite.groups {
            let mut sites = HashSet::new();
            for call in group.calls.records.iter().filter(|it| is_traced(it.function)) {
                sites.extend(tracer.trace(lab, call.function, &call.args)?);
            }
            sites.into_iter().for_each(|site| *counts.entry(site).or_default() += 1);
            if start.elapsed() > TRACING_TIME {
                return Err(Halt::Cancelled);
            }
        }
        all.push(counts);
    }
    Ok(all)
}
