//! Which groups run each mutant's statement on the unchanged code: what MDM divides by.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use super::original::Original;
use super::result::Cell;
use super::seeded::Seeded;
use crate::source::{SiteKind, Tracer};
use crate::spec::Spec;
use crate::target::{Halt, Lab};

/// For each file, and more for each group traced. Past that the reach stays unknown.
const TRACING_TIME: Duration = Duration::from_secs(3);
const TIME_PER_GROUP: Duration = Duration::from_millis(5);

pub fn fill_in(lab: &mut Lab, unchanged: &Original<'_>, seeded: &mut [Seeded], spec: &Spec) {
    let source_of = |it: &Seeded| it.origin.as_ref().map(|it| it.0.clone());
    let path_of = |it: &Seeded| source_of(it).map(|it| it.path.clone());
    seeded.iter_mut().for_each(|it| it.mutant.cells = vec![Cell::default(); unchanged.relations.len()]);
    for same_file in seeded.chunk_by_mut(|a, b| path_of(a) == path_of(b)) {
        let Some(source) = source_of(&same_file[0]) else { continue };
        let Ok(mut tracer) = Tracer::start(&source, lab, spec, unchanged.functions.iter().copied()) else {
            continue;
        };
        let Ok(paths) = trace(lab, unchanged, &mut tracer) else { continue };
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
    unchanged: &Original<'_>,
    tracer: &mut Tracer,
) -> Result<Vec<HashMap<BTreeSet<usize>, usize>>, Halt> {
    let (mut deadline, mut all) = (Instant::now() + TRACING_TIME, Vec::new());
    for passing in &unchanged.relations {
        let mut counts = HashMap::new();
        for group in &passing.groups {
            let mut sites = BTreeSet::new();
            for call in &group.calls.records {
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
