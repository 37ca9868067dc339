//! The mutants to judge, ready to be switched on. No file of the user's is written.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::choice::{self, Chosen, read};
use super::original::Original;
use super::reach::{Memory, Traces};
use super::result::{Mutant, Scoring, Status};
use super::seeded::{Change, Seeded, Shortcuts, Swappable};
use super::{Options, judging, outputs, refusal, since};
use crate::engine::Session;
use crate::languages::syntax::{CANARY, Switch};
use crate::languages::{LoadCause, Swap, Variant};
use crate::source::{Mutation, Routine, Source, line_of, mutations, schemata};
use crate::target::{Halt, Lab};

const MOST_MUTANTS: usize = 10_000;
/// A compiled mutant is a copy of its routine.
const LARGEST_SCHEMATA: usize = 64 << 20;
/// So many may all fail to compile by chance.
const FEW_MUTANTS: usize = 4;
const LONGEST_EXCERPT: usize = 60;

/// A hang is given at least this many seconds of processor time.
const LEAST_PATIENCE: f64 = 0.04;

/// `lab` is for the unchanged code, with the spec's own time limits.
pub fn seed(
    session: &Session<'_>,
    unchanged: &Original<'_>,
    lab: &mut Lab,
    options: &Options,
    scoring: &mut Scoring,
) -> Result<Vec<Seeded>, Halt> {
    let (spec, mut seeded) = (session.spec, Vec::new());
    let unreached = |source: &Source| {
        format!("a change to {} reaches none of the relations' calls", source.shown_from(spec.folder()))
    };
    let (mut files, sourceless) = choice::of_functions(session, unchanged);
    // One run shows the lines of all files, where the worker traces by itself.
    let shared = files.values().map(|chosen| &chosen.source).find(|source| source.traces_itself());
    let shared = shared.map(|source| Traces::take(source, lab, unchanged));
    let mut shared = shared.transpose()?.flatten();
    match (options.mutate.is_empty(), options.faulty.is_empty()) {
        (false, _) => files = choice::of_paths(&options.mutate)?,
        (_, true) => {
            // Any changed file may be part of a function whose source is not known.
            if options.changes.as_ref().is_none_or(|changes| !changes.is_empty()) {
                seeded.extend(
                    sourceless.iter().flat_map(|&function| outputs::distortions(unchanged, function)),
                );
            }
            let lost = choice::follow_calls(&mut files, lab, unchanged, shared.as_ref())?;
            scoring.notes.extend(lost.iter().map(|source| {
                let file = source.shown_from(spec.folder());
                format!("{file} could not be traced, so some code that runs may not be mutated; `--mutate` adds files")
            }));
            scoring.notes.extend(shared.as_ref().and_then(|traces| choice::shortfall(&files, traces)));
        }
        _ => {}
    }
    if let Some(changes) = &options.changes {
        since::narrow(
            &mut files,
            changes,
            (spec, !sourceless.is_empty()),
            &mut |source| is_loaded(source, unchanged, lab),
            scoring,
        )?;
    }
    let (mut has_memory, mut is_any_loaded) = (false, !seeded.is_empty() || !options.faulty.is_empty());
    for chosen in files.values().filter(|_| options.faulty.is_empty()) {
        let (source, routines) = (&chosen.source, chosen.routines());
        let all = mutations_of(chosen, &routines, spec.folder())?;
        if all.is_empty() {
            continue;
        }
        // Lines that were seen to run show that the file is loaded.
        let has_run =
            shared.as_ref().is_some_and(|traces| traces.statements_run().contains_key(&source.path));
        let prepared = match has_run {
            true => Some(compile(source, &routines, &all, unchanged, lab)?),
            false if options.changes.is_some() && !is_loaded(source, unchanged, lab)? => None,
            false => prepare(source, &routines, &all, unchanged, lab)?,
        };
        let needs_own = prepared.is_some() && !source.traces_itself();
        let mut own = if needs_own { Traces::take(source, lab, unchanged)? } else { None };
        let traces = if source.traces_itself() { shared.as_mut() } else { own.as_mut() };
        has_memory |= traces.as_ref().is_some_and(|traces| traces.memory(&source.path) != Memory::None);
        is_any_loaded |= prepared.is_some();
        scoring.notes.extend(prepared.is_none().then(|| unreached(source)));
        scoring
            .notes
            .extend(prepared.iter().flat_map(|(_, unviable)| without_mutants(&routines, &all, unviable)));
        seeded.extend(of_source((chosen, &routines, all), prepared, traces, unchanged, options));
    }
    scoring.notes.extend(
        has_memory.then(|| {
            "the code remembers earlier calls, so fewer shortcuts were taken, which is slower".into()
        }),
    );
    for path in &options.faulty {
        let faulty = read(path)?;
        let likeness =
            |source: &&Arc<Source>| faulty.text.lines().filter(|line| source.text.contains(line)).count();
        let original = files
            .values()
            .map(|chosen| &chosen.source)
            .filter(|source| source.language.runtime == faulty.language.runtime)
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
        let mut own = Traces::take(original, lab, unchanged)?;
        seeded.push(hand_made(original, &faulty, path, own.as_mut()));
    }
    if !is_any_loaded && !seeded.is_empty() && options.changes.is_none() {
        return Err(refusal("no mutant could be loaded", scoring.notes.join("\n")));
    }
    let mut uses = HashMap::<String, usize>::new();
    for Seeded { mutant, .. } in &mut seeded {
        let count = *uses.entry(mutant.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        mutant.id += &if count > 1 { format!(" #{count}") } else { String::new() };
    }
    Ok(seeded)
}

fn mutations_of(chosen: &Chosen, routines: &[Routine<'_>], folder: &Path) -> Result<Vec<Mutation>, Halt> {
    let mut all = mutations(&chosen.source, routines);
    all.retain(|mutation| chosen.is_whole(&routines[mutation.routine]) || chosen.is_changed(mutation.line));
    let size: usize = all.iter().map(|mutation| routines[mutation.routine].node.byte_range().len()).sum();
    if all.len() > MOST_MUTANTS || size > LARGEST_SCHEMATA {
        let limits = format!(
            "the limit is {MOST_MUTANTS} for a file, and {} MB for their routines' text",
            LARGEST_SCHEMATA >> 20
        );
        return Err(refusal(
            format!("{} has {} mutants", chosen.source.shown_from(folder), all.len()),
            limits,
        ));
    }
    Ok(all)
}

/// With nothing `prepared`, the file is not loaded, and its mutants are unreached.
fn of_source(
    (chosen, routines, all): (&Chosen, &[Routine<'_>], Vec<Mutation>),
    prepared: Option<Prepared>,
    mut traces: Option<&mut Traces>,
    unchanged: &Original<'_>,
    options: &Options,
) -> Vec<Seeded> {
    let (source, is_loaded) = (&chosen.source, prepared.is_some());
    let (file, (built, unviable)) =
        (source.shown_from(unchanged.spec.folder()), prepared.unwrap_or_default());
    let index = traces.as_mut().map(|traces| traces.index(&source.path)).unwrap_or_default();
    // What has not been traced may remember anything.
    let memory = traces
        .as_ref()
        .filter(|_| !options.is_exhaustive)
        .map_or(Memory::UntilRestart, |traces| traces.memory(&source.path));
    let shortcuts = Shortcuts {
        trusts_reach: memory == Memory::None && !unchanged.is_stateful(),
        trusts_samples: !alters_module(source, routines),
        shares_process: memory != Memory::UntilRestart,
    };
    let patience = unchanged.slowest.as_secs_f64().max(LEAST_PATIENCE);
    let swappable = |routine: &Routine<'_>| {
        let runs_only_in_calls =
            |traces: &&mut Traces| !traces.ran_at_load(&source.path, &routine.body.byte_range());
        let can_swap = source.traces_itself() && shortcuts.shares_process;
        (can_swap && traces.as_ref().is_some_and(runs_only_in_calls))
            .then(|| swappable(source, routine, patience))
    };
    let swaps: Vec<Option<Arc<Swappable>>> = routines.iter().map(swappable).collect();
    let apart = |routine: &Routine<'_>| {
        Some(traces.as_ref()?.samples_apart(&source.path, &routine.whole.byte_range()))
    };
    let apart = Vec::from_iter(routines.iter().map(|routine| apart(routine).unwrap_or_default()));
    let seed = |(at, mutation): (usize, Mutation)| {
        let start = source.text[..mutation.range.start].rfind('\n').map_or(0, |at| at + 1);
        let end = source.text[mutation.range.end..]
            .find(['\r', '\n'])
            .map_or(source.text.len(), |at| at + mutation.range.end);
        let (routine, changed) = (routines[mutation.routine].name, &source.text[mutation.range.clone()]);
        let mutant = Mutant {
            id: format!("{routine}: {} -> {}", excerpt(changed), excerpt(&mutation.replacement)),
            operator: mutation.operator.into(),
            place: Some((file.clone(), mutation.line)),
            before: source.text[start..end].into(),
            after: mutation.applied(source, start..end),
            status: match unviable.contains(&(at + 1)) {
                true => Status::Unviable,
                false if is_loaded => Status::default(),
                false => Status::Unreached,
            },
            is_changed_code: chosen.is_changed(mutation.line),
            ..Mutant::default()
        };
        let is_declaration = source.syntax().declaring_words.iter().any(|word| changed.contains(word));
        let reach = traces.as_mut().and_then(|traces| traces.reach(&index, &[mutation.range.start]));
        let acts_in_calls = !is_declaration && reach.as_ref().is_some_and(|reach| !reach.runs_at_load);
        let shortcuts = Shortcuts { trusts_reach: shortcuts.trusts_reach && acts_in_calls, ..shortcuts };
        let (swap, samples_apart) = (swaps[mutation.routine].clone(), apart[mutation.routine].clone());
        let change = built.clone().map_or_else(
            || Change::Edit(source.clone(), mutation, swap),
            |built| Change::Variant(Variant { switch: at + 1, ..built }),
        );
        Seeded { mutant, change, reach, samples_apart, is_untraced: traces.is_none(), shortcuts }
    };
    all.into_iter().enumerate().map(seed).collect()
}

/// A warning for the routines of which several mutants were made, and none compiles.
fn without_mutants(routines: &[Routine<'_>], all: &[Mutation], unviable: &BTreeSet<usize>) -> Option<String> {
    let switches = Vec::from_iter((1..).zip(all));
    let lost = switches
        .chunk_by(|(_, a), (_, b)| a.routine == b.routine)
        .filter(|own| own.len() > FEW_MUTANTS && own.iter().all(|(switch, _)| unviable.contains(switch)));
    let names = Vec::from_iter(lost.map(|own| format!("`{}`", routines[own[0].1.routine].name))).join(", ");
    (!names.is_empty())
        .then(|| format!("no mutant of {names} compiles, so the score says nothing of that code"))
}

fn alters_module(source: &Source, routines: &[Routine<'_>]) -> bool {
    let outline = source.outline();
    let outer =
        outline.iter().flat_map(|own| own.class.iter().chain(own.class.is_none().then_some(&own.name)));
    let outer = BTreeSet::from_iter(outer.map(String::as_str).chain(["cls"]));
    let mut mutated = outline.iter().filter(|own| routines.iter().any(|routine| routine.name == own.name));
    mutated.any(|own| own.alters.iter().any(|name| outer.contains(name.as_str())))
}

fn swappable(source: &Source, routine: &Routine<'_>, patience: f64) -> Arc<Swappable> {
    let (node, start) = (routine.node, routine.node.start_byte() - routine.node.start_position().column);
    let swap = Swap {
        path: source.path.clone(),
        name: routine.name.into(),
        class: source.class_of(node).map(String::from),
        first_line: line_of(routine.whole),
        line: line_of(node),
        text: String::new(),
        patience,
    };
    Arc::new(Swappable(start..node.end_byte(), swap))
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
    let ((built, unviable), failure) =
        (compile(source, routines, all, unchanged, lab)?, source.syntax().failure);
    let canary = built.clone().map_or_else(
        || source.variant(format!("{}\n{failure}\n", source.text)),
        |built| Variant { switch: CANARY, ..built },
    );
    Ok(judging::fails(lab, unchanged, canary)?.then_some((built, unviable)))
}

/// Whether the relations' calls run any of this file.
fn is_loaded(source: &Source, unchanged: &Original<'_>, lab: &mut Lab) -> Result<bool, Halt> {
    let mut functions = unchanged.functions.iter().map(|&function| &unchanged.spec.functions[function]);
    if functions.all(|function| function.location.runtime != source.language.runtime) {
        return Ok(false);
    }
    match prepare(source, &source.routines(), &[], unchanged, lab) {
        // It does not compile with the functions, so they do not use it.
        Err(Halt::CannotLoad(_)) => Ok(false),
        prepared => prepared.map(|prepared| prepared.is_some()),
    }
}

fn excerpt(code: &str) -> String {
    let words = code.split_whitespace().collect::<Vec<_>>().join(" ");
    if words.is_empty() { "nothing".into() } else { words.chars().take(LONGEST_EXCERPT).collect() }
}

/// Builds the schemata, less the mutants that the compiler's errors fall in; and those mutants' switch positions.
fn compile(
    source: &Source,
    routines: &[Routine<'_>],
    all: &[Mutation],
    unchanged: &Original<'_>,
    lab: &mut Lab,
) -> Result<Prepared, Halt> {
    let Some(switch): Option<Switch> = source.syntax().switch else { return Ok(Prepared::default()) };
    let mut unviable = BTreeSet::new();
    loop {
        let viable: Vec<(usize, &Mutation)> =
            (1..).zip(all).filter(|(switch, _)| !unviable.contains(switch)).collect();
        let joined = schemata(source, switch, routines, &viable);
        let variant = Variant {
            needs_restart: (source.syntax().keeps_state)(source.root(), &source.text),
            ..source.variant(joined.text)
        };
        lab.vary(Some(variant.clone()));
        let error = match unchanged.functions.iter().try_for_each(|&function| lab.load(function).map(drop)) {
            Err(Halt::CannotLoad(error)) => error,
            other => return other.map(|()| (Some(variant), unviable)),
        };
        let LoadCause::Malformed(lines) = &error.cause else { return Err(Halt::CannotLoad(error)) };
        let known = unviable.len();
        for suspects in [&joined.copies, &joined.surroundings] {
            let blamed = suspects.iter().filter(|(copy, _)| lines.iter().any(|line| copy.contains(line)));
            if unviable.len() == known {
                unviable.extend(blamed.map(|(_, switch)| *switch));
            }
        }
        if unviable.len() == known {
            return Err(Halt::CannotLoad(error));
        }
    }
}

fn hand_made(original: &Arc<Source>, faulty: &Source, path: &Path, traces: Option<&mut Traces>) -> Seeded {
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
        |at: usize| old[..=at].iter().map(|line| line.len()).sum::<usize>() - old[at].trim_start().len();
    let reach = traces.and_then(|traces| {
        let (index, offsets) = (traces.index(&original.path), changed.map(start_of).collect::<Vec<_>>());
        let inside: Vec<usize> =
            offsets.into_iter().filter(|offset| traces.reach(&index, &[*offset]).is_some()).collect();
        // Its lines are matched only roughly, which is enough for the metrics.
        traces.reach(&index, &inside)
    });
    let id = path.display().to_string();
    let mutant = Mutant {
        place: Some((id.clone(), head + 1)),
        id,
        operator: "FAULTY".into(),
        before,
        after,
        ..Mutant::default()
    };
    let change = Change::Variant(original.variant(faulty.text.as_str()));
    Seeded {
        mutant,
        change,
        reach,
        samples_apart: Vec::new(),
        is_untraced: false,
        shortcuts: Shortcuts::default(),
    }
}
