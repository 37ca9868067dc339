//! Which routines are mutated: the functions, and what they call in the project's files.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::original::Original;
use super::reach::{Glance, Traces};
use super::refusal;
use crate::engine::Session;
use crate::lang::FunctionId;
use crate::languages;
use crate::source::{Routine, Source, line_of, lines_of, mutations};
use crate::target::{Halt, Lab};

const PROJECT_MARKS: [&str; 4] = [".git", "pyproject.toml", "setup.py", "package.json"];
/// The folders in which package managers put other people's code.
const INSTALLED: [&str; 3] = ["node_modules", "site-packages", "dist-packages"];

/// A file, and where its chosen routines start.
pub struct Chosen {
    pub source: Arc<Source>,
    pub starts: BTreeSet<usize>,
    /// With `--since`: the changed lines. They are mutated whether or not their routines are chosen.
    pub changed_lines: BTreeSet<usize>,
}

pub type Choice = IndexMap<PathBuf, Chosen>;

impl Chosen {
    pub fn of<'c>(choice: &'c mut Choice, source: &Arc<Source>) -> &'c mut Self {
        let blank =
            || Self { source: source.clone(), starts: BTreeSet::new(), changed_lines: BTreeSet::new() };
        choice.entry(source.path.clone()).or_insert_with(blank)
    }

    /// Those that are mutated in whole or in part.
    pub fn routines(&self) -> Vec<Routine<'_>> {
        let has_change =
            |routine: &Routine<'_>| self.changed_lines.range(lines_of(routine.node)).next().is_some();
        self.source.routines().into_iter().filter(|it| self.is_whole(it) || has_change(it)).collect()
    }

    pub fn is_whole(&self, routine: &Routine<'_>) -> bool {
        self.starts.contains(&routine.node.start_byte())
    }

    pub fn is_changed(&self, line: usize) -> bool {
        self.changed_lines.contains(&line)
    }

    /// Whether the routine that this line belongs to, or decorates, is chosen.
    pub fn has_line(&self, line: usize) -> bool {
        self.source
            .routines()
            .iter()
            .find(|found| *lines_of(found.node).end() >= line)
            .is_some_and(|it| self.is_whole(it))
    }

    /// Adds the routine on these lines, and says whether it has mutants.
    pub fn add_routine_at(&mut self, lines: &RangeInclusive<usize>) -> bool {
        let mut routines = self.source.routines();
        routines.retain(|it| lines.contains(&line_of(it.node)));
        self.starts.extend(routines.iter().map(|it| it.node.start_byte()));
        !mutations(&self.source, &routines).is_empty()
    }

    fn add_routines_with(&mut self, statements: &[Range<usize>]) {
        let run = self.source.routines().into_iter().filter(|routine| routine.has_any(statements));
        self.starts.extend(run.map(|routine| routine.node.start_byte()));
    }
}

pub fn read(path: &Path) -> Result<Arc<Source>, Halt> {
    Source::read(path)
        .map(Arc::new)
        .map_err(|cause| refusal(format!("cannot mutate {}: {cause}", path.display()), None))
}

/// A file that has been chosen is not read again.
fn open(choice: &Choice, path: &Path) -> Option<Arc<Source>> {
    choice.get(path).map(|chosen| chosen.source.clone()).or_else(|| read(path).ok())
}

/// Adds the routines with these names, and all that they mention in the file. With no such name, all are added.
fn add(choice: &mut Choice, source: Arc<Source>, names: &[&str]) {
    let starts: Vec<usize> = source.reachable(names).iter().map(|it| it.node.start_byte()).collect();
    Chosen::of(choice, &source).starts.extend(starts);
}

/// The functions in their own files; and those that have no source.
pub fn of_functions(session: &Session<'_>, unchanged: &Original<'_>) -> (Choice, Vec<FunctionId>) {
    let (mut choice, mut sourceless) = (Choice::new(), Vec::new());
    for &function in unchanged.functions.iter().filter(|&&at| !session.spec.functions[at].is_reference) {
        let symbol = &session.spec.functions[function].location.symbol;
        let path = session.sources(function).first().and_then(|path| path.canonicalize().ok());
        match path.and_then(|path| open(&choice, &path)) {
            Some(source) if session.calling(function).is_derived => drop(Chosen::of(&mut choice, &source)),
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

/// The root of the project that a real folder is in.
pub fn project_of(folder: &Path) -> &Path {
    let is_root =
        |own: &&Path| PROJECT_MARKS.iter().any(|mark| own.join(mark).exists()) || languages::is_project(own);
    folder.ancestors().find(is_root).unwrap_or(folder)
}

fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| INSTALLED.iter().any(|name| part == *name))
}

/// The folder of the code that belongs with a function's file: its project, or its package if it is installed.
fn home_of(file: &Path) -> Option<&Path> {
    let mut folders = file.ancestors().skip(1);
    let package = folders.clone().take_while(|it| it.join("__init__.py").is_file()).last();
    match is_installed(file) {
        true => {
            package.or(folders.take_while(|it| is_installed(it)).find(|it| it.join("package.json").is_file()))
        }
        false => package.or(folders.next()).map(project_of),
    }
}

/// Adds the project's routines that the groups run. `traces` are those of a worker that traces all files by itself.
/// Gives the files that could not be followed.
pub fn follow_calls(
    choice: &mut Choice,
    lab: &Lab,
    unchanged: &Original<'_>,
    traces: Option<&Traces>,
) -> Result<Vec<Arc<Source>>, Halt> {
    let (spec, mut lost) = (unchanged.spec, Vec::new());
    let folder = spec.folder().canonicalize().unwrap_or_default();
    let homes = choice.keys().filter_map(|file| home_of(file)).chain([project_of(&folder)]);
    let homes: Vec<PathBuf> = homes.map(PathBuf::from).collect();
    let is_own =
        |file: &Path| homes.iter().any(|home| file.strip_prefix(home).is_ok_and(|rest| !is_installed(rest)));
    for (path, statements) in traces.map(Traces::statements_run).into_iter().flatten() {
        if let Some(source) = is_own(&path).then(|| open(choice, &path)).flatten() {
            Chosen::of(choice, &source).add_routines_with(&statements);
        }
    }
    // Compiled code may be linked with further source files.
    let linked =
        unchanged.functions.iter().flat_map(|&id| languages::built_with(&spec.functions[id].location));
    let linked = linked.filter_map(|name| folder.join(name).canonicalize().ok());
    let (mut files, mut done): (IndexSet<PathBuf>, _) = (choice.keys().cloned().chain(linked).collect(), 0);
    while let Some(path) = files.get_index(done).cloned() {
        done += 1;
        let Some(source) = open(choice, &path) else { continue };
        if source.traces_itself() {
            lost.extend(traces.is_none().then_some(source));
            continue;
        }
        let Some(Glance { statements, loaded }) = Glance::take(&source, lab, unchanged)? else {
            lost.push(source);
            continue;
        };
        files.extend(loaded.iter().filter_map(|it| it.canonicalize().ok()).filter(|it| is_own(it)));
        if !statements.is_empty() {
            Chosen::of(choice, &source).add_routines_with(&statements);
        }
    }
    Ok(lost)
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
