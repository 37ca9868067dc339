//! The mutants to judge, ready to be switched on. No file of the user's is written.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::original::Original;
use super::result::{Mutant, Status};
use super::seeded::{Change, Seeded};
use super::{Options, judging, outputs, refusal};
use crate::engine::Session;
use crate::languages::{Hook, LoadCause, Variant};
use crate::source::{CANARY, Mutation, Routine, Source, keeps_state, mutations, schemata};
use crate::target::{Halt, Lab};

const MOST_MUTANTS: usize = 10_000;
/// A Java or C mutant is a copy of its routine.
const LARGEST_SCHEMATA: usize = 64 << 20;
const LONGEST_EXCERPT: usize = 60;

fn read(path: &Path) -> Result<Arc<Source>, Halt> {
    Source::read(path)
        .map(Arc::new)
        .map_err(|cause| refusal(format!("cannot mutate {}: {cause}", path.display()), None))
}

pub fn seed(
    session: &Session<'_>,
    unchanged: &Original<'_>,
    lab: &mut Lab,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Vec<Seeded>, Halt> {
    let (spec, mut seeded) = (session.spec, Vec::new());
    // Each file, with the functions to start from. None means all of its routines.
    let mut files = IndexMap::<PathBuf, (Arc<Source>, Vec<&str>)>::new();
    let unreached = |source: &Source| {
        format!(
            "{} is left out: a change to it reaches none of the relations' calls",
            source.shown_from(spec.folder())
        )
    };
    let is_usual = options.mutate.is_empty() && options.faulty.is_empty();
    for &function in &unchanged.functions {
        let symbol = spec.functions[function].location.symbol.rsplit('.').next().unwrap_or_default();
        match session.sources(function).first().and_then(|path| read(path).ok()) {
            Some(source) => files.entry(source.path.clone()).or_insert((source, Vec::new())).1.push(symbol),
            None if is_usual => seeded.extend(outputs::distortions(spec, unchanged, function)),
            None => {}
        }
    }
    if !options.mutate.is_empty() {
        files.clear();
        for path in &options.mutate {
            let below = ignore::WalkBuilder::new(path).sort_by_file_name(Ord::cmp).build().flatten();
            let sources = if path.is_dir() {
                below.filter_map(|it| read(it.path()).ok()).collect()
            } else {
                vec![read(path)?]
            };
            files.extend(sources.into_iter().map(|it| (it.path.clone(), (it, Vec::new()))));
        }
    }
    for (source, symbols) in files.values().filter(|_| options.faulty.is_empty()) {
        let mutants = of_source(source, &source.reachable(symbols), unchanged, lab, spec.folder())?;
        notes.extend(mutants.is_none().then(|| unreached(source)));
        seeded.extend(mutants.into_iter().flatten());
    }
    for path in &options.faulty {
        let faulty = read(path)?;
        let likeness = |it: &&Arc<Source>| faulty.text.lines().filter(|line| it.text.contains(line)).count();
        let original = files
            .values()
            .map(|it| &it.0)
            .filter(|it| it.language.runtime == faulty.language.runtime)
            .max_by_key(likeness);
        let original = original.ok_or_else(|| {
            refusal(
                format!("{} is a version of none of the functions' files", path.display()),
                "`--mutate` names the original".to_string(),
            )
        })?;
        if prepare(original, &original.routines(), &[], unchanged, lab)?.is_none() {
            return Err(refusal(unreached(original), None));
        }
        seeded.push(hand_made(original, &faulty, path));
    }
    if seeded.is_empty() && !notes.is_empty() {
        return Err(refusal("no mutant could be loaded", notes.join("\n")));
    }
    let mut uses = HashMap::<String, usize>::new();
    for Seeded { mutant, .. } in &mut seeded {
        let count = *uses.entry(mutant.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        mutant.id += &if count > 1 { format!(" #{count}") } else { String::new() };
    }
    Ok(seeded)
}

/// `None` if its mutants would not be loaded.
fn of_source(
    source: &Arc<Source>,
    routines: &[Routine<'_>],
    unchanged: &Original<'_>,
    lab: &mut Lab,
    folder: &Path,
) -> Result<Option<Vec<Seeded>>, Halt> {
    let (all, file) = (mutations(source, routines), source.shown_from(folder));
    let size: usize = all.iter().map(|it| routines[it.routine].node.byte_range().len()).sum();
    if all.len() > MOST_MUTANTS || size > LARGEST_SCHEMATA {
        let limits = format!(
            "the limit is {MOST_MUTANTS} for a file, and {} MB for their routines' text",
            LARGEST_SCHEMATA >> 20
        );
        return Err(refusal(format!("{file} has {} mutants", all.len()), limits));
    }
    let Some((built, unviable)) = prepare(source, routines, &all, unchanged, lab)? else { return Ok(None) };
    let seed = |(at, mutation): (usize, Mutation)| {
        let start = source.text[..mutation.range.start].rfind('\n').map_or(0, |it| it + 1);
        let end = source.text[mutation.range.end..]
            .find(['\r', '\n'])
            .map_or(source.text.len(), |it| it + mutation.range.end);
        let mutant = Mutant {
            id: format!(
                "{}: {} -> {}",
                routines[mutation.routine].name,
                excerpt(&source.text[mutation.range.clone()]),
                excerpt(&mutation.replacement)
            ),
            operator: mutation.operator.into(),
            place: Some((file.clone(), mutation.line)),
            before: source.text[start..end].into(),
            after: mutation.applied(source, start..end),
            status: if unviable.contains(&(at + 1)) { Status::Unviable } else { Status::default() },
            ..Mutant::default()
        };
        let origin = Some((source.clone(), vec![mutation.range.start]));
        let change = built.clone().map_or_else(
            || Change::Edit(source.clone(), mutation),
            |it| Change::Variant(Variant { switch: at + 1, ..it }),
        );
        Seeded { mutant, change, origin }
    };
    Ok(Some(all.into_iter().enumerate().map(seed).collect()))
}

/// What was compiled, where there is a build step, and the switch positions of the mutants that did not compile.
type Prepared = (Option<Variant>, BTreeSet<usize>);

/// `None` if a version that fails wherever it runs makes no difference, so that mutants would not be loaded.
fn prepare(
    source: &Source,
    routines: &[Routine<'_>],
    all: &[Mutation],
    unchanged: &Original<'_>,
    lab: &mut Lab,
) -> Result<Option<Prepared>, Halt> {
    let compiled =
        source.language.syntax.switch.map(|hook| compile(source, hook, routines, all, unchanged, lab));
    let (built, unviable) = compiled.transpose()?.unzip();
    let (unviable, failure) = (unviable.unwrap_or_default(), source.language.syntax.failure);
    let canary = built.clone().map_or_else(
        || source.variant(format!("{}\n{failure}\n", source.text)),
        |it| Variant { switch: CANARY, ..it },
    );
    Ok(judging::fails(lab, unchanged, canary)?.then_some((built, unviable)))
}

fn excerpt(code: &str) -> String {
    let words = code.split_whitespace().collect::<Vec<_>>().join(" ");
    if words.is_empty() { "nothing".into() } else { words.chars().take(LONGEST_EXCERPT).collect() }
}

/// Builds the schemata, less the mutants that the compiler's errors fall in; and those mutants' switch positions.
fn compile(
    source: &Source,
    hook: Hook,
    routines: &[Routine<'_>],
    all: &[Mutation],
    unchanged: &Original<'_>,
    lab: &mut Lab,
) -> Result<(Variant, BTreeSet<usize>), Halt> {
    let mut unviable = BTreeSet::new();
    loop {
        let viable: Vec<(usize, &Mutation)> = (1..).zip(all).filter(|it| !unviable.contains(&it.0)).collect();
        let joined = schemata(source, hook, routines, &viable);
        let variant = Variant { needs_restart: keeps_state(source), ..source.variant(joined.text) };
        lab.vary(Some(variant.clone()));
        let error = match unchanged.functions.iter().try_for_each(|&it| lab.load(it).map(drop)) {
            Err(Halt::CannotLoad(error)) => error,
            other => return other.map(|()| (variant, unviable)),
        };
        let LoadCause::Malformed(lines) = &error.cause else { return Err(Halt::CannotLoad(error)) };
        let known = unviable.len();
        unviable.extend(
            lines
                .iter()
                .filter_map(|line| joined.copies.iter().find(|it| it.0.contains(line)))
                .map(|it| it.1),
        );
        if unviable.len() == known {
            return Err(Halt::CannotLoad(error));
        }
    }
}

fn hand_made(original: &Arc<Source>, faulty: &Source, path: &Path) -> Seeded {
    let (old, new): (Vec<&str>, Vec<&str>) =
        (original.text.split_inclusive('\n').collect(), faulty.text.split_inclusive('\n').collect());
    let is_same = |(a, b): &(&&str, &&str)| a.trim_end() == b.trim_end();
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let [before, after] =
        [&old, &new].map(|lines| lines[head..lines.len() - tail].concat().trim_end().to_string());
    let changed =
        (head..old.len() - tail).filter(|&at| old.len() != new.len() || !is_same(&(&old[at], &new[at])));
    let start_of =
        |at: usize| old[..=at].iter().map(|it| it.len()).sum::<usize>() - old[at].trim_start().len();
    let origin = Some((original.clone(), changed.map(start_of).collect()));
    let id = path.display().to_string();
    let mutant = Mutant {
        place: Some((id.clone(), head + 1)),
        id,
        operator: "FAULTY".into(),
        before,
        after,
        ..Mutant::default()
    };
    Seeded { mutant, change: Change::Variant(original.variant(faulty.text.as_str())), origin }
}
