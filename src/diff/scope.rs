//! With no target named: the public functions that changed, and those that lead to a change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use super::changes::{Changes, Id};
use super::drafted::skipped_in;
use super::result::{Compared, shown};
use crate::init::Draft;
use crate::lang::FunctionId;
use crate::languages::{self, Language, Role};
use crate::spec::{Elsewhere, Function, Runtime, Spec};

/// Besides the functions that changed, this many of their nearest callers are compared.
const MOST_CALLERS: usize = 20;
/// Of one class.
const MOST_FILLERS: usize = 5;

/// A file's language, if all files of its project make one container.
pub fn of_whole_projects(file: &Path) -> Option<&'static Language> {
    languages::of_source(file).filter(|language| language.projects.is_some_and(|own| own.is_one_container))
}

pub struct Candidate {
    /// As the draft has it, and as a report does.
    pub name: String,
    pub label: String,
    pub is_caller: bool,
    /// The changes that it may lead to.
    pub near: Vec<Id>,
}

pub struct Scope<'a> {
    changes: &'a Changes,
    /// With the number of steps to a change.
    affected: IndexMap<Id, usize>,
    /// Those that a spec or a draft has a function for.
    covered: IndexSet<Id>,
}

impl<'a> Scope<'a> {
    pub fn of(changes: &'a Changes) -> Self {
        Self { changes, affected: changes.affected(), covered: IndexSet::new() }
    }

    /// The functions of a spec that a change can reach.
    pub fn choose_from(&mut self, spec: &Spec, elsewhere: &Elsewhere) -> Vec<FunctionId> {
        let differs = |file: PathBuf| {
            file.is_file() && std::fs::read(&file).ok() != std::fs::read(elsewhere.counterpart(&file)).ok()
        };
        let mut is_affected = |function: &Function| {
            let location = &function.location;
            if let Some(line) = &location.command {
                return line
                    .args
                    .iter()
                    .filter_map(|arg| arg.literal())
                    .any(|word| differs(spec.folder().join(word)));
            }
            let path = spec.folder().join(&location.container);
            // A module's functions may be written in any of its files.
            let module = location.container.replace('.', "/");
            let is_its = |file: &&Path| match path.is_file() {
                _ if let Some(language) = of_whole_projects(file) => language.runtime == location.runtime,
                true => path.canonicalize().is_ok_and(|real| real == **file),
                false => {
                    location.runtime != Runtime::Service
                        && file.ancestors().any(|outer| outer.with_extension("").ends_with(&module))
                }
            };
            let files = self.changes.files.iter().map(|file| file.source.path.as_path()).filter(is_its);
            let mut ids: Vec<Id> = files.flat_map(|file| self.changes.find(file, &location.symbol)).collect();
            ids.retain(|id| self.affected.contains_key(id) && function.params.is_some());
            self.covered.extend(&ids);
            !ids.is_empty()
        };
        FunctionId::all(&spec.functions).filter(|&at| is_affected(&spec.functions[at])).collect()
    }

    /// The routines that a spec has not covered: all that changed, and the nearest of their callers.
    fn wanted(&self) -> impl Iterator<Item = Id> {
        let routines = self
            .affected
            .iter()
            .filter(|(id, _)| self.changes.definition(**id).is_routine && !self.covered.contains(*id));
        let count = routines.clone().filter(|(_, steps)| **steps == 0).count();
        routines.take(count + 3 * MOST_CALLERS).map(|(id, _)| *id)
    }

    /// The files to draft; and the operators of Python's classes, which a file's listing leaves out.
    pub fn targets(&self) -> Vec<String> {
        // Any file of such a project may make a function public, so all of it is listed.
        let target = |path: &Path| {
            shown(&of_whole_projects(path).and_then(|_| languages::manifest_of(path)).unwrap_or(path.into()))
        };
        let file = |id: Id| target(&self.changes.files[id.0].source.path);
        let operator = |id: Id| {
            let own = self.changes.definition(id);
            let is_operator = own.is_implicit && own.name.ends_with("__") && !own.is_constructor;
            let class = own.class.as_ref().filter(|class| is_operator && !class.starts_with('_'))?;
            Some(format!("{}:{class}.{}", file(id), own.name))
        };
        let values = self.changes.changed.keys().filter(|id| {
            let own = self.changes.definition(**id);
            let is_in_project = of_whole_projects(&self.changes.files[id.0].source.path).is_some();
            (own.class.is_some() || own.is_class_head || is_in_project) && !self.covered.contains(*id)
        });
        let shrunk =
            self.changes.shrunk.iter().filter(|path| path.exists() || of_whole_projects(path).is_some());
        let shrunk = shrunk.map(|path| target(path));
        let files = self.wanted().chain(values.copied()).map(file).chain(shrunk);
        files.chain(self.wanted().filter_map(operator)).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The draft's functions that a change can reach, the nearest first; and what there is to say of the rest.
    pub fn choose_drafted(&mut self, draft: &mut Draft) -> (Vec<Candidate>, Vec<Compared>) {
        let mut near: Vec<(usize, Vec<Id>, String, String)> = Vec::new();
        for function in draft.functions.iter().filter(|function| !function.is_helper) {
            let mut ids = self.changes.find(function.file(), function.place().1);
            ids.retain(|id| self.affected.contains_key(id) && !self.covered.contains(id));
            let is_own =
                |id: &Id| self.changes.definition(*id).is_routine || self.changes.changed.contains_key(id);
            let steps = ids.iter().filter(|id| is_own(id)).map(|id| self.affected[id]).min();
            near.extend(steps.map(|steps| (steps, ids, function.name.clone(), function.label())));
        }
        near.sort();
        let room = near.iter().filter(|(steps, ..)| *steps == 0).count() + MOST_CALLERS;
        let far = near.split_off(room.min(near.len()));
        let reason = format!("only the nearest {MOST_CALLERS} callers are compared; name it to compare it");
        let mut rest: Vec<Compared> =
            far.iter().map(|(.., label)| Compared::skipped(label, &reason)).collect();
        self.covered.extend(near.iter().flat_map(|(_, ids, ..)| ids));
        let is_affected = |name: &str| {
            let last = name.rsplit('.').next().unwrap_or_default();
            Path::new(name).exists()
                || self.affected.keys().any(|&id| self.changes.definition(id).name == last)
        };
        rest.extend(skipped_in(&draft.skipped).filter(|compared| is_affected(&compared.name)));
        self.mark_fillers(draft);
        let candidate = |(steps, ids, name, label): (usize, Vec<Id>, _, _)| Candidate {
            name,
            label,
            is_caller: steps > 0,
            near: self.changes.reachable(&ids),
        };
        (near.into_iter().map(candidate).collect(), rest)
    }

    /// A new object is mostly empty, so some of the methods that change one are kept, to be called first.
    fn mark_fillers(&self, draft: &mut Draft) {
        let mut counts = HashMap::<String, usize>::new();
        for function in &mut draft.functions {
            let Some(signature) = function.signature.as_ref().filter(|own| own.role == Role::Method) else {
                continue;
            };
            let alters_receiver = |id: Id| {
                self.changes.definition(id).alters.contains(self.changes.files[id.0].source.syntax().receiver)
            };
            if signature.changes_receiver
                || self.changes.find(function.file(), function.place().1).into_iter().any(alters_receiver)
            {
                let count = counts.entry(signature.class.clone().unwrap_or_default()).or_default();
                *count += 1;
                function.fills_objects = *count <= MOST_FILLERS;
            }
        }
    }

    /// The changed functions to which no compared one leads, and of which `known` says nothing.
    pub fn orphans(&self, known: &[Compared]) -> Vec<Compared> {
        let reached = self.changes.reachable(&Vec::from_iter(self.covered.iter().copied()));
        let orphan = |&id: &Id| {
            let own = self.changes.definition(id);
            let name = own.full_name();
            let is_told = known
                .iter()
                .any(|compared| compared.name == name || Some(&compared.name) == own.class.as_ref());
            let place = shown(&self.changes.files[id.0].source.path);
            (own.is_routine && !reached.contains(&id) && !is_told).then(|| {
                Compared::skipped(
                    &name,
                    format!("it changed in {place}, and no public function that can be called leads to it"),
                )
            })
        };
        self.changes.changed.keys().filter_map(orphan).collect()
    }
}
