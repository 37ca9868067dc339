//! `mumt discover`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Instant;

use super::args::{Discover, Format};
use super::{Exit, Refusal, all_known, note, outputs, progress, review, say, specs};
use crate::check::{Suspect, save_suspects};
use crate::discover::{Discovery, Options, Unconstrained, Vetting, discover, operators, vet};
use crate::engine::{Depth, Exploration, Progress, Session};
use crate::init::{self, Learning, Loading};
use crate::lang::FunctionId;
use crate::report::{discovery, drafts, html};
use crate::score::strengthen;
use crate::spec::{RelationText, Spec};
use crate::target::Cancel;

const MOST_DRAFTS_SHOWN: usize = 8;

pub fn run(options: &Discover, cancel: &Cancel) -> Result<Exit, Refusal> {
    let (start, seed, jobs) = (Instant::now(), options.common.run.seed(), options.common.run.jobs());
    let is_human = options.common.format == Format::Human;
    let limited = cancel.within(options.time);
    let Loaded {
        specs,
        mut calls,
        mut skipped,
        mut left_out,
        helpers,
        is_drafted,
        without_examples,
        unconstrained,
    } = load(options, seed, cancel, &limited)?;
    outputs::spare(&[options.page.output()], outputs::read_by(&specs))?;
    let names = specs.iter().flat_map(|spec| &spec.functions).map(|it| &it.name);
    let names: Vec<&str> = names.chain(skipped.iter().map(|it| &it.0)).map(String::as_str).collect();
    all_known(&options.only, "function", &names)?;
    all_known(options.explain.as_slice(), "function", &names)?;
    let operators = chosen_operators(&options.operators, &specs)?;
    let mut all = Vec::new();
    for (done, spec) in specs.iter().enumerate() {
        let testable: Vec<FunctionId> =
            FunctionId::all(&spec.functions).filter(|&at| !spec.functions[at].params().is_empty()).collect();
        let mut chosen = testable.clone();
        chosen.retain(|&at| options.only.is_empty() || options.only.contains(&spec.functions[at].name));
        chosen.retain(|&at| options.explain.as_ref().is_none_or(|name| *name == spec.functions[at].name));
        chosen.retain(|&at| !helpers.contains(&spec.functions[at].name));
        if testable.is_empty() && specs.len() == 1 && skipped.is_empty() {
            let help = "discovery needs a function with `params`; `mumt init` writes one".to_string();
            return Err(Refusal::new(format!("{} has no function to explore", spec.path.display()), help));
        }
        // A score takes as long again for its mutants, and the check before writing twice as long.
        let (left, passes) =
            ((specs.len() - done) as u32, 1 + u32::from(options.score) + 2 * u32::from(options.write));
        let calls_left = |used: u64| options.calls.map(|most| most.saturating_sub(used) / u64::from(left));
        let own_time = limited.within(options.time.map(|_| limited.time_left() / left));
        let names: Vec<&String> = chosen.iter().map(|&at| &spec.functions[at].name).collect();
        let crashes = unconstrained.crashes(
            &names,
            (seed, calls_left(calls).map_or(u64::MAX, |calls| calls / 4)),
            &own_time.within(options.time.map(|_| own_time.time_left() / 4)),
        )?;
        let settings = Options {
            operators: operators.clone(),
            all: options.all || options.score,
            sets_spares_apart: options.score && !options.all,
            compose: options.compose,
            has_guessed_inputs: is_drafted,
            without_examples: without_examples.clone(),
            explains: options.explain.is_some(),
            plots: options.page.plots(),
            progress: Progress::default(),
            only: (!options.only.is_empty()).then(|| options.only.clone()),
            time: options.time.map(|time| time.saturating_sub(start.elapsed()) / left / passes),
            calls: calls_left(calls + crashes.calls)
                .map(|calls| if options.write { calls / 3 } else { calls }),
        };
        let loaded = if options.only.is_empty() {
            Vec::from_iter(FunctionId::all(&spec.functions))
        } else {
            chosen.clone()
        };
        let (mut session, mut found) = progress::showing(
            &format!("exploring {}", spec.name()),
            Some(chosen.len() as u64),
            || settings.progress.done(),
            || {
                let mut session = Session::start(spec, loaded, (seed, jobs), cancel)?;
                let found = discover(&mut session, &chosen, &settings, cancel)?;
                Ok::<_, crate::spec::SpecError>((session, found))
            },
        )?;
        found.adopt_crashes(spec, crashes);
        if options.score {
            let judged = Progress::default();
            session
                .limit(&own_time.within(options.time.map(|_| own_time.time_left() / (passes - 1))), u64::MAX);
            progress::showing(
                "mutants",
                None,
                || judged.done(),
                || strengthen(&mut session, &mut found, options.confinement.no_confine, &judged),
            )?;
        }
        drop(session);
        if options.write {
            let is_accepted = |it: &&crate::discover::Found| options.accept.contains(&it.text.name);
            let doubts = found.relations.iter().chain(&found.questions);
            let accepted: Vec<RelationText> = doubts.filter(is_accepted).map(|it| it.text.clone()).collect();
            let (calls, progress) =
                (calls_left(calls + found.calls).unwrap_or(u64::MAX), Progress::default());
            let vetting =
                Vetting { seed, jobs, calls, cancel: &own_time, accepted: &accepted, progress: &progress };
            let offers = found.relations.iter().filter(|it| it.suspicion.is_none()).count() as u64;
            progress::showing(
                "checking",
                Some(offers),
                || progress.done(),
                || vet(spec, &mut found, &vetting),
            )?;
        }
        calls += found.calls;
        found.notes.append(&mut skipped);
        found.functions.append(&mut left_out);
        if is_human {
            let title = (specs.len() > 1).then(|| spec.path.display().to_string());
            title.into_iter().chain(discovery::listing(&found)).for_each(say);
        }
        all.push(found);
    }
    say(match is_human {
        true => format!("\n{}", discovery::summary(&all, seed, start.elapsed())),
        false => discovery::json(&all, seed, cancel.is_requested()),
    });
    options.page.write("discover", (seed, start.elapsed()), || {
        let extent = html::Extent { is_interrupted: cancel.is_requested(), shard: None };
        extent.above(html::discovery::run(&all, &|_| maud::html! {}))
    })?;
    let is_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let doubts = || {
        all.iter().flat_map(|it| it.relations.iter().chain(&it.questions)).filter(|it| it.suspicion.is_some())
    };
    let settled = [&options.dismiss[..], &options.accept].concat();
    all_known(&settled, "suspect", &doubts().map(|it| it.text.name.as_str()).collect::<Vec<_>>())?;
    for (spec, found) in specs.iter().zip(&all) {
        review::settle(spec, found, (&options.dismiss, &options.accept))?;
        if !cancel.is_requested() && options.explain.is_none() {
            keep_suspects(spec, found, options);
        }
    }
    let has_suspect = all
        .iter()
        .flat_map(|it| &it.relations)
        .any(|it| it.suspicion.is_some() && !settled.contains(&it.text.name));
    for (spec, found) in specs.iter().zip(&all).filter(|_| !cancel.is_requested()) {
        let holding: Vec<RelationText> =
            found.relations.iter().filter(|it| it.suspicion.is_none()).map(|it| it.text.clone()).collect();
        if options.write && !holding.is_empty() {
            review::write(spec, found, &holding)?;
            note(format!("Added {} to {}.", holding.len(), spec.path.display()));
        } else if is_human && is_terminal && !options.no_review && !options.write {
            let progress = &Progress::default();
            review::run(
                spec,
                found,
                &Vetting { seed, jobs, calls: u64::MAX, cancel, accepted: &[], progress },
            )?;
        } else if is_human && !holding.is_empty() {
            say(format!(
                "Review them on a terminal, or add them all to {} with --write.",
                spec.path.display()
            ));
        }
    }
    let has_result = all.iter().any(|it| {
        !it.relations.is_empty()
            || it.questions.iter().any(|question| !question.is_crash())
            || it.known > 0
            || it.functions.iter().any(|it| it.depth == Depth::Explored)
    });
    if !has_result && !cancel.is_requested() {
        let help = "give it examples in docstrings or the README, record some with `mumt init --tests`, or write or widen its `params` in a spec".to_string();
        return Err(Refusal::new("no function was explored, so nothing was tested", help));
    }
    Ok(Exit::after(has_suspect, cancel))
}

/// For `mumt replay` and `mumt failures`.
fn keep_suspects(spec: &Spec, discovery: &Discovery, options: &Discover) {
    let suspects =
        discovery.relations.iter().filter(|it| !options.dismiss.contains(&it.text.name)).filter_map(|it| {
            Some(Suspect::new(&it.function, &it.text, &it.suspicion.as_ref()?.counterexample.vars))
        });
    let explored = |function: &str| options.only.is_empty() || options.only.iter().any(|it| it == function);
    if let Err(warning) = save_suspects(spec, explored, suspects.collect()) {
        note(format!("warning: {warning}"));
    }
}

#[derive(Default)]
struct Loaded {
    specs: Vec<Spec>,
    /// Those that drafting took.
    calls: u64,
    /// The functions that drafting found to have effects, or had no time for, each with a note.
    skipped: Vec<(String, String)>,
    /// All that drafting left out.
    left_out: Vec<Exploration>,
    /// The functions that are there only to make objects.
    helpers: Vec<String>,
    is_drafted: bool,
    without_examples: Vec<String>,
    unconstrained: Unconstrained,
}

/// The specs named, or one drafted from the functions named. `limited` ends with the run's time.
fn load(options: &Discover, seed: u64, cancel: &Cancel, limited: &Cancel) -> Result<Loaded, Refusal> {
    let is_spec = |path: &PathBuf| specs::is_spec_or_has_one(path);
    if options.paths.iter().all(is_spec) {
        return Ok(Loaded { specs: specs::load(&options.paths)?, ..Loaded::default() });
    }
    if options.paths.iter().any(is_spec) {
        return Err(Refusal::new("name either specs or functions, not both", None));
    }
    let targets: Vec<String> = options.paths.iter().map(|path| path.display().to_string()).collect();
    if let Some(location) = targets.iter().find(|it| crate::service::is_description(it)) {
        let help = format!("write one with `mumt init {} --url URL`", crate::quoting::shell_word(location));
        return Err(Refusal::new("a service is explored from a spec", help));
    }
    let loading = Loading { is_confined: options.confinement.is_on(), ..Loading::default() };
    let mut draft = init::draft(&targets, loading, &init::usual_path(&targets), cancel)?;
    if draft.path.exists() {
        // The spec of an earlier run has the user's corrections, if it is about the same code.
        let (mut spec, fresh) = (Spec::load(&draft.path)?, Spec::parse(&draft.path, draft.to_toml())?);
        let places = |spec: &Spec| {
            spec.functions.iter().map(|it| it.location.text.content.clone()).collect::<Vec<_>>()
        };
        if places(&fresh).iter().all(|place| places(&spec).contains(place)) {
            note(format!("Using {}.", draft.path.display()));
            spec.functions
                .iter_mut()
                .for_each(|it| it.location.confine = it.location.confine.or(Some(loading.is_confined)));
            return Ok(Loaded { specs: vec![spec], ..Loaded::default() });
        }
        let name = crate::lang::rewrite::unused_name(&spec.name(), |name| {
            PathBuf::from(format!("{name}{}", crate::spec::SUFFIX)).exists()
        });
        draft.path = format!("{name}{}", crate::spec::SUFFIX).into();
    }
    all_known(
        &options.only,
        "function",
        &draft.functions.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
    )?;
    draft.keep_only(&options.only);
    let (drafting, progress) =
        (limited.within(options.time.map(|_| limited.time_left() / 3)), Progress::default());
    let calls = options.calls.map_or(u64::MAX, |calls| calls / 4);
    let learning =
        Learning { seed, jobs: options.common.run.jobs(), calls, cancel: &drafting, progress: &progress };
    let (count, mut declared) = (draft.functions.len() as u64, draft.clone());
    let learnt = progress::showing(
        "learning inputs",
        Some(count),
        || progress.done(),
        || init::learn(&mut draft, learning),
    );
    let label =
        |name: &str| draft.functions.iter().find(|it| it.name == name).map_or(name.into(), |it| it.label());
    let mut left_out: Vec<_> =
        learnt.effects.iter().map(|(name, effect)| Exploration::skipped(&label(name), effect)).collect();
    let with_effects: Vec<String> = learnt.effects.iter().map(|it| it.0.clone()).collect();
    draft.remove(&with_effects);
    declared.remove(&with_effects);
    left_out.extend(
        draft
            .skipped
            .iter()
            .filter(|_| options.only.is_empty())
            .map(|(name, why)| Exploration::skipped(name, why)),
    );
    draft.notes.iter().cloned().for_each(note);
    note(match draft.functions.len() {
        ..=MOST_DRAFTS_SHOWN => format!(
            "With no spec, the domains are guesses; `mumt init` writes them out to edit:\n{}\n",
            drafts::functions(&draft)
        ),
        _ => "With no spec, the domains are guesses; `mumt init` writes them out to edit.\n".into(),
    });
    Ok(Loaded {
        specs: vec![Spec::parse(&draft.path, draft.to_toml())?],
        calls: learnt.calls,
        skipped: learnt
            .effects
            .into_iter()
            .map(|(name, effect)| (name, format!("skipped: {effect}")))
            .chain(
                learnt
                    .hurried
                    .into_iter()
                    .map(|name| (name, "time ran out while its inputs were learnt".into())),
            )
            .collect(),
        left_out,
        is_drafted: true,
        unconstrained: Unconstrained::of(declared, &draft)?,
        without_examples: draft
            .functions
            .iter()
            .filter(|it| it.signature.iter().all(|it| it.examples.is_empty()))
            .map(|it| it.name.clone())
            .collect(),
        helpers: draft.functions.iter().filter(|it| it.is_helper).map(|it| it.name.clone()).collect(),
    })
}

fn chosen_operators(given: &[String], specs: &[Spec]) -> Result<Option<Vec<String>>, Refusal> {
    let own = specs.iter().flat_map(|spec| &spec.operators).map(|it| it.name.as_str());
    let known: Vec<&str> =
        ["paper", "all"].into_iter().chain(operators::names().map(|it| it as &str)).chain(own).collect();
    all_known(given, "operator", &known)?;
    let paper =
        operators::PAPER.map(String::from).into_iter().filter(|_| given.iter().any(|it| it == "paper"));
    Ok((!given.is_empty() && given.iter().all(|it| it != "all"))
        .then(|| given.iter().cloned().chain(paper).collect()))
}
