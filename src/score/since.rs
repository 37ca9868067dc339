//! `--since`: accounts for all changed code. It is mutated itself, or the code that uses it is, or it is named as unscored.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::choice::{Choice, Chosen, read};
use super::result::Scoring;
use crate::languages;
use crate::source::{Definition, Source, mutations};
use crate::spec::Spec;
use crate::target::Halt;

#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// Its real path, and that of the old version, which may not exist.
    pub path: PathBuf,
    pub old: PathBuf,
    /// The new and changed lines, and those next to a deletion.
    pub lines: BTreeSet<usize>,
    /// It counts only if the relations load it, as a test or another project's file does.
    pub is_aside: bool,
}

/// What a change to one file asks for.
#[derive(Default)]
struct Impact {
    /// The lines to mutate.
    lines: BTreeSet<usize>,
    /// Changed constants, imports and the like, which have no mutants of their own.
    definitions: Vec<Definition>,
    /// The first lines of changed routines that have no mutants.
    bare_routines: Vec<usize>,
    /// Something was removed or moved, or changed outside of any definition.
    has_remainder: bool,
}

/// Makes `choice`, which is that of a whole score, the lines that these changes call for. With `scores_outputs`, faults in
/// outputs stand for code in other languages.
pub fn narrow(
    choice: &mut Choice,
    changes: &[ChangedFile],
    (spec, scores_outputs): (&Spec, bool),
    is_loaded: &mut dyn FnMut(&Source) -> Result<bool, Halt>,
    scoring: &mut Scoring,
) -> Result<(), Halt> {
    let (whole, mut changed, mut unexplained) = (std::mem::take(choice), Vec::new(), Vec::new());
    let used = spec.functions.iter().filter_map(|function| languages::of(function.location.runtime));
    let headers: Vec<&str> = used.filter_map(|language| language.syntax.header).collect();
    for file in changes {
        let shown = || pathdiff::diff_paths(&file.path, spec.folder().canonicalize().unwrap_or_default());
        let shown = || shown().unwrap_or_else(|| file.path.clone()).display().to_string();
        let extension = file.path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let is_foreign = languages::is_foreign_code(&file.path);
        let is_code = languages::of_source(&file.path).is_some() || (is_foreign && !scores_outputs);
        match read(&file.path) {
            Ok(source) if !file.is_aside || whole.contains_key(&source.path) || is_loaded(&source)? => {
                changed.push((impact(&source, file), source));
            }
            Err(_) if headers.contains(&extension) => unexplained.push(shown()),
            Err(_) if !file.is_aside && is_code => scoring.unscored.push(shown()),
            _ => {}
        }
    }
    for (impact, source) in changed.iter().filter(|(impact, _)| !impact.lines.is_empty()) {
        Chosen::of(choice, source).changed_lines.extend(&impact.lines);
    }
    let sources: Vec<&Arc<Source>> =
        whole.values().map(|chosen| &chosen.source).chain(changed.iter().map(|(_, source)| source)).collect();
    let outlines: Vec<_> = sources.into_iter().map(|source| (source, source.outline())).collect();
    for (impact, source) in &changed {
        let file = source.shown_from(spec.folder());
        let mut has_remainder = impact.has_remainder;
        for definition in &impact.definitions {
            has_remainder |= !add_users(choice, &definition.name, &outlines);
        }
        for line in &impact.bare_routines {
            match whole.get(&source.path).is_some_and(|chosen| chosen.has_line(*line)) {
                true => has_remainder = true,
                false => scoring.unscored.push(format!("{file}:{line}")),
            }
        }
        if has_remainder {
            let is_used = whole.contains_key(&source.path) || is_loaded(source)?;
            if is_used { &mut unexplained } else { &mut scoring.unscored }.push(file);
        }
    }
    if !unexplained.is_empty() {
        whole.values().for_each(|all| Chosen::of(choice, &all.source).starts.extend(&all.starts));
        let files = unexplained.join(", ");
        scoring
            .notes
            .push(format!("a change in {files} has no mutants of its own, so all of the code is mutated"));
    }
    let remark = |place| {
        format!("{place} has changed, but has no mutants, and nothing shows that the relations test it")
    };
    scoring.notes.extend(scoring.unscored.iter().map(remark));
    Ok(())
}

fn impact(source: &Source, file: &ChangedFile) -> Impact {
    let (old, mut impact) = (Source::read(&file.old).ok(), Impact::default());
    if old.as_ref().is_some_and(|old| old.has_same_code(source)) {
        return impact;
    }
    let (before, after) = (old.as_ref().map(Source::outline).unwrap_or_default(), source.outline());
    impact.has_remainder = before.iter().any(|old| !after.iter().any(|new| old.is_namesake(new)));
    let is_new = |new: &Definition| {
        !before.iter().any(|old| old.is_namesake(new) && old.fingerprint == new.fingerprint)
    };
    let (routines, others): (Vec<_>, Vec<_>) =
        after.into_iter().filter(is_new).partition(|definition| definition.is_routine);
    impact.has_remainder |= old.is_some() && routines.is_empty() && others.is_empty();
    let mutable: BTreeSet<usize> =
        mutations(source, &source.routines()).iter().map(|mutation| mutation.line).collect();
    for routine in &routines {
        let own = || mutable.range(routine.lines.clone()).copied();
        let mut lines: Vec<usize> = own().filter(|line| file.lines.contains(line)).collect();
        if lines.is_empty() {
            lines.extend(own());
        }
        impact.bare_routines.extend(lines.is_empty().then_some(*routine.lines.start()));
        impact.lines.extend(lines);
    }
    // `const f = () => ...` is a definition too, but its routine stands for it.
    let is_in_routine = |line: &usize| routines.iter().any(|routine| routine.lines.contains(line));
    let is_covered = |definition: &Definition| {
        let mut changed = file.lines.range(definition.lines.clone()).peekable();
        changed.peek().is_some() && changed.all(is_in_routine)
    };
    impact.definitions = others.into_iter().filter(|definition| !is_covered(definition)).collect();
    impact
}

/// Adds the routines that mention this name, or a definition that does. False if none of them has mutants.
fn add_users(choice: &mut Choice, name: &str, outlines: &[(&Arc<Source>, Vec<Definition>)]) -> bool {
    let (mut names, mut waiting, mut has_mutants) = (HashSet::from([name]), vec![name], false);
    while let Some(name) = waiting.pop() {
        for (source, outline) in outlines {
            for user in outline.iter().filter(|definition| definition.mentions.contains(name)) {
                if user.is_routine {
                    has_mutants |= Chosen::of(choice, source).add_routine_at(&user.lines);
                } else if names.insert(&user.name) {
                    waiting.push(&user.name);
                }
            }
        }
    }
    has_mutants
}
