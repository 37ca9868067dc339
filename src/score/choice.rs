//! Which routines are mutated: the functions, and what they call in the project's files.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::original::Original;
use super::reach::Traces;
use super::refusal;
use crate::engine::Session;
use crate::source::{Routine, Source, descendants};
use crate::target::Halt;

const PROJECT_MARKS: [&str; 4] = [".git", "pyproject.toml", "setup.py", "package.json"];

/// A file, and where its chosen routines start.
pub struct Chosen {
    pub source: Arc<Source>,
    starts: BTreeSet<usize>,
}

pub type Choice = IndexMap<PathBuf, Chosen>;

impl Chosen {
    pub fn routines(&self) -> Vec<Routine<'_>> {
        self.source.routines().into_iter().filter(|it| self.starts.contains(&it.node.start_byte())).collect()
    }
}

pub fn read(path: &Path) -> Result<Arc<Source>, Halt> {
    Source::read(path)
        .map(Arc::new)
        .map_err(|cause| refusal(format!("cannot mutate {}: {cause}", path.display()), None))
}

/// Adds the routines with these names, and all that they mention in the file. With no such name, all are added.
fn add(choice: &mut Choice, source: Arc<Source>, names: &[&str]) {
    let starts: Vec<usize> = source.reachable(names).iter().map(|it| it.node.start_byte()).collect();
    choice
        .entry(source.path.clone())
        .or_insert(Chosen { source, starts: BTreeSet::new() })
        .starts
        .extend(starts);
}

/// The functions in their own files; and those that have no source.
pub fn of_functions(session: &Session<'_>, unchanged: &Original<'_>) -> (Choice, Vec<usize>) {
    let (mut choice, mut sourceless) = (Choice::new(), Vec::new());
    for &function in &unchanged.functions {
        let symbol = &session.spec.functions[function].location.symbol;
        let path = session.sources(function).first().and_then(|path| path.canonicalize().ok());
        let known = path.as_ref().and_then(|path| choice.get(path)).map(|it| it.source.clone());
        match known.or_else(|| read(path.as_ref()?).ok()) {
            Some(source) => add(&mut choice, source, &[symbol.rsplit('.').next().unwrap_or_default()]),
            None => sourceless.push(function),
        }
    }
    (choice, sourceless)
}

/// All routines of these files and folders.
pub fn of_paths(paths: &[PathBuf]) -> Result<Choice, Halt> {
    let mut choice = Choice::new();
    for path in paths {
        let below = ignore::WalkBuilder::new(path).sort_by_file_name(Ord::cmp).build().flatten();
        let sources = if path.is_dir() {
            below.filter_map(|it| read(it.path()).ok()).collect()
        } else {
            vec![read(path)?]
        };
        sources.into_iter().for_each(|source| add(&mut choice, source, &[]));
    }
    Ok(choice)
}

/// Adds the project's routines that were seen to run; and where a worker cannot tell that, those that the chosen
/// ones mention in the files that they import.
pub fn follow_calls(
    choice: &mut Choice,
    session: &Session<'_>,
    unchanged: &Original<'_>,
    traces: Option<&Traces>,
) {
    let folder = session.spec.folder().canonicalize().unwrap_or_default();
    let project = folder
        .ancestors()
        .find(|it| PROJECT_MARKS.iter().any(|mark| it.join(mark).exists()))
        .unwrap_or(&folder);
    let package = |file: &Path| {
        file.ancestors().skip(1).take_while(|it| it.join("__init__.py").is_file()).last().map(PathBuf::from)
    };
    let packages: Vec<PathBuf> = choice.keys().filter_map(|file| package(file)).collect();
    let is_own = |file: &Path| {
        let is_installed = |rest: &Path| {
            rest.iter().any(|part| part == "node_modules" || part.to_string_lossy().ends_with("-packages"))
        };
        packages.iter().any(|it| file.starts_with(it))
            || file.strip_prefix(project).is_ok_and(|rest| !is_installed(rest))
    };
    for (path, statements) in
        traces.map(Traces::statements_run).into_iter().flatten().filter(|(path, _)| is_own(path))
    {
        let Some(source) = choice.get(&path).map(|it| it.source.clone()).or_else(|| read(&path).ok()) else {
            continue;
        };
        let has_run =
            |routine: &Routine<'_>| statements.iter().any(|it| routine.body.byte_range().contains(&it.start));
        let starts: Vec<usize> =
            source.routines().into_iter().filter(has_run).map(|it| it.node.start_byte()).collect();
        choice.entry(path).or_insert(Chosen { source, starts: BTreeSet::new() }).starts.extend(starts);
    }
    let imported = unchanged.functions.iter().flat_map(|&function| session.sources(function).iter().skip(1));
    for source in imported
        .filter_map(|path| read(path).ok())
        .filter(|it| it.language.syntax.marker.is_some() && is_own(&it.path))
    {
        let words = |chosen: &Chosen| {
            let nodes = chosen.routines().into_iter().flat_map(|it| descendants(it.body));
            nodes
                .filter(|it| it.kind().ends_with("identifier"))
                .map(|it| chosen.source.of(it).to_string())
                .collect::<Vec<_>>()
        };
        let mentioned: HashSet<String> = choice.values().flat_map(words).collect();
        let names: Vec<&str> =
            source.routines().iter().map(|it| it.name).filter(|name| mentioned.contains(*name)).collect();
        if !names.is_empty() {
            add(choice, source.clone(), &names);
        }
    }
}

/// A warning, if most of the statements that ran are in none of the chosen routines.
pub fn shortfall(choice: &Choice, traces: &Traces) -> Option<String> {
    let (mut all, mut outside) = (0, Vec::new());
    for (path, statements) in traces.statements_run() {
        let bodies: Vec<Range<usize>> =
            choice.get(&path).iter().flat_map(|it| it.routines()).map(|it| it.body.byte_range()).collect();
        all += statements.len();
        outside.push((
            statements.iter().filter(|it| !bodies.iter().any(|body| body.contains(&it.start))).count(),
            path,
        ));
    }
    let count: usize = outside.iter().map(|it| it.0).sum();
    let (_, largest) = outside.into_iter().max().filter(|_| 2 * count > all)?;
    Some(format!(
        "most of the code that ran was not mutated ({count} of {all} statements), so the score says little of it. Most is in {}; `--mutate` adds files",
        largest.display()
    ))
}
