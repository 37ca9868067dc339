//! `mumt check`.

use std::path::Path;
use std::time::Instant;

use super::args::{Check, Format, Page};
use super::shards::{Spread, spread};
use super::{Exit, Refusal, gather, note, outputs, progress, say, specs, write_file};
use crate::check::suite::{self, Effort, Watcher};
use crate::check::{Checker, GRACE, RelationReport, Settings, SpecReport, save_failure};
use crate::engine::{Progress, Session, Shard, Status};
use crate::lang::Value;
use crate::report::{CheckRun, html, json, junit, terminal};
use crate::shard::cluster::{Errand, portable};
use crate::shard::{Content, Piece};
use crate::spec::{Relation, Spec, read_source};
use crate::target::Cancel;

type Chosen<'a> = [(&'a Spec, Vec<&'a Relation>)];

/// Shows progress; and with a context, each relation that holds as soon as it does.
struct Terminal<'a>(Option<&'a terminal::Context<'a>>);

impl Watcher for Terminal<'_> {
    fn during<T>(
        &mut self,
        step: &str,
        total: Option<u64>,
        counter: &Progress,
        work: impl FnOnce() -> T,
    ) -> T {
        progress::showing(step, total, || counter.done(), work)
    }

    fn note(&mut self, text: String) {
        note(text);
    }

    /// Failures wait until all are known, so that those with one cause stand together.
    fn checked(&mut self, report: &RelationReport) {
        self.0
            .filter(|_| report.status == Status::Holds)
            .inspect(|context| say(terminal::relation(report, context)));
    }
}

pub fn run(options: &Check, cancel: &Cancel) -> Result<Exit, Refusal> {
    let output = Output {
        format: options.common.format,
        page: &options.page,
        junit: options.junit.as_deref(),
        start: Instant::now(),
    };
    let specs = specs::load(&options.paths)?;
    outputs::spare(&[options.page.output(), ("--junit", output.junit)], outputs::read_by(&specs))?;
    if options.list {
        return list(&specs, options.common.format, cancel);
    }
    let chosen = specs::choose(&specs, &options.only)?;
    if !options.sharding.is_used() {
        let seed = options.common.run.seed();
        let specs = check_all(options, &chosen, seed, None, cancel)?;
        return output.conclude(&CheckRun { seed, specs, interrupted: cancel.is_requested() }, None, cancel);
    }
    let flags = [
        ("--groups", options.groups.map(|it| it.to_string()).unwrap_or_default()),
        ("--time", options.time.map(|it| it.as_secs_f64().to_string()).unwrap_or_default()),
        ("--only", options.only.join(",")),
    ];
    let mut arguments = vec!["check".to_string()];
    arguments.extend(chosen.iter().map(|it| portable(&it.0.path)));
    arguments.extend(
        flags[..2].iter().filter(|it| !it.1.is_empty()).map(|(flag, value)| format!("{flag}={value}")),
    );
    arguments.extend(options.only.iter().map(|name| format!("--only={name}")));
    arguments.extend(options.no_explain.then(|| "--no-explain".into()));
    // A shard samples groups for a plot only if it has a page to write.
    arguments.extend(options.page.html.as_ref().map(|_| "--html=/dev/null".into()));
    let errand = Errand { specs: chosen.iter().map(|it| it.0).collect(), arguments, extras: Vec::new() };
    let mut work = |shard, seed, earlier: &[Piece]| {
        check_all(options, &chosen, seed, Some((shard, earlier)), cancel).map(Content::Check)
    };
    match spread(
        (&options.sharding, &options.common.run),
        errand,
        (&flags, options.groups.unwrap_or(u64::MAX)),
        cancel,
        &mut work,
    )? {
        Spread::Whole(Content::Check(mut specs), seed) => {
            specs.iter_mut().zip(&chosen).for_each(|(report, (spec, _))| report.path.clone_from(&spec.path));
            output.merged(specs, seed, cancel)
        }
        Spread::One(piece) => {
            let specs = if let Content::Check(specs) = &piece.content { specs.clone() } else { Vec::new() };
            output.show(
                &CheckRun { seed: piece.seed, specs, interrupted: piece.interrupted },
                Some(&piece),
                cancel,
            )
        }
        _ => Ok(Exit::Interrupted),
    }
}

/// A whole run is printed as it goes. A shard, which comes with those that have finished, is not.
fn check_all(
    options: &Check,
    chosen: &Chosen<'_>,
    seed: u64,
    shard: Option<(Shard, &[Piece])>,
    cancel: &Cancel,
) -> Result<Vec<SpecReport>, Refusal> {
    let input = options.input.as_deref().map(|json| given_input(json, chosen)).transpose()?;
    let open = |at: usize| {
        let (spec, relations) = &chosen[at];
        let functions = relations.iter().flat_map(|relation| relation.functions.iter().copied());
        progress::showing(
            "loading",
            None,
            || 0,
            || Session::start(spec, functions, (seed, options.common.run.jobs()), cancel),
        )
    };
    let sessions = gather((0..chosen.len()).map(open))?;
    let is_printed = options.common.format == Format::Human && shard.is_none();
    let (start, mut left) =
        (Instant::now(), chosen.iter().map(|(_, relations)| relations.len()).sum::<usize>());
    let mut done: Vec<SpecReport> = Vec::new();
    let limited = cancel.within(options.time.map(|time| time.saturating_add(GRACE)));
    for (mut session, (spec, relations)) in sessions.into_iter().zip(chosen) {
        let context = terminal::Context::of(&spec.path, seed, relations.iter().map(|it| it.name()));
        (is_printed && chosen.len() > 1).then(|| say(format!("{}{}", gap(done.last()), spec.path.display())));
        session.limit(&limited, u64::MAX);
        let settings =
            Settings { explains: !options.no_explain, plots: options.page.plots(), ..Settings::default() };
        let mut checker = Checker::new(&mut session, settings).starting_with(input.clone());
        if let Some((shard, earlier)) = shard {
            let reports = earlier.iter().filter_map(|it| {
                if let Content::Check(specs) = &it.content { specs.get(done.len()) } else { None }
            });
            checker = checker.for_shard(shard, reports.flat_map(|it| &it.relations));
        }
        let time = options
            .time
            .map(|time| time.saturating_sub(start.elapsed()).mul_f64(relations.len() as f64 / left as f64));
        left -= relations.len();
        let reports = suite::check(
            &mut checker,
            relations,
            Effort { groups: options.groups, time },
            &mut Terminal(is_printed.then_some(&context)),
        )?;
        terminal::failures(&reports, &context).into_iter().filter(|_| is_printed).for_each(say);
        done.push(SpecReport { path: spec.path.clone(), relations: reports });
    }
    Ok(done)
}

/// The variables of the one chosen relation, from `--input`.
fn given_input(json: &str, chosen: &Chosen<'_>) -> Result<Vec<Value>, Refusal> {
    let [relation] = chosen.iter().flat_map(|it| &it.1).collect::<Vec<_>>()[..] else {
        return Err(Refusal::new("`--input` is for one relation", "name it with `--only`".to_string()));
    };
    let refuse =
        |cause: String| Refusal::new(format!("`--input` does not fit `{}`: {cause}", relation.name()), None);
    if relation.text.is_expectation || relation.text.min_pass_rate.is_some() {
        return Err(refuse("no single group decides it".into()));
    }
    let record: Value =
        serde_json::from_str(json).map_err(|error| refuse(format!("it is not JSON: {error}")))?;
    let value =
        |name: &String| record.get(name).cloned().ok_or_else(|| refuse(format!("it has no `{name}`")));
    let mut vars = relation.variable_names().iter().map(value).collect::<Result<Vec<_>, _>>()?;
    if relation.admit(&mut vars) { Ok(vars) } else { Err(refuse("a value is outside its domain".into())) }
}

/// An empty line after a spec's relations, unless a failure has ended with one.
fn gap(last: Option<&SpecReport>) -> &'static str {
    if last.is_some_and(|it| it.relations.iter().all(|it| it.status == Status::Holds)) { "\n" } else { "" }
}

/// Loads no code.
fn list(specs: &[Spec], format: Format, cancel: &Cancel) -> Result<Exit, Refusal> {
    let mut rows = Vec::new();
    for spec in specs {
        let (fitting, _) =
            suite::fitting(&mut Session::start(spec, [], (0, 1), cancel)?, &Vec::from_iter(&spec.relations));
        rows.extend(fitting.into_iter().map(|relation| (spec, &relation.text)));
    }
    match format {
        Format::Json => say(json::listing(&rows)),
        Format::Human => terminal::listing(&rows).into_iter().for_each(say),
    }
    Ok(Exit::Clean)
}

/// Where a check's result goes.
pub struct Output<'a> {
    pub format: Format,
    pub page: &'a Page,
    pub junit: Option<&'a Path>,
    pub start: Instant,
}

impl Output<'_> {
    /// Shards save no failure, since the next shard would replay it. The run's own are saved here.
    pub fn merged(&self, specs: Vec<SpecReport>, seed: u64, cancel: &Cancel) -> Result<Exit, Refusal> {
        for spec in specs.iter().filter(|spec| spec.path.is_file()) {
            spec.relations
                .iter()
                .filter_map(|it| save_failure(&spec.path, it).err())
                .for_each(|warning| note(format!("warning: {warning}")));
        }
        self.show(&CheckRun { seed, specs, interrupted: false }, None, cancel)
    }

    fn show(&self, run: &CheckRun, piece: Option<&Piece>, cancel: &Cancel) -> Result<Exit, Refusal> {
        for (at, spec) in run.specs.iter().enumerate().filter(|_| self.format == Format::Human) {
            let context =
                terminal::Context::of(&spec.path, run.seed, spec.relations.iter().map(|it| it.name.as_str()));
            (run.specs.len() > 1)
                .then(|| say(format!("{}{}", gap(run.specs[..at].last()), spec.path.display())));
            spec.relations.iter().for_each(|report| Terminal(Some(&context)).checked(report));
            terminal::failures(&spec.relations, &context).into_iter().for_each(say);
        }
        self.conclude(run, piece, cancel)
    }

    fn conclude(&self, run: &CheckRun, piece: Option<&Piece>, cancel: &Cancel) -> Result<Exit, Refusal> {
        say(match self.format {
            Format::Human => {
                format!("{}{}", gap(run.specs.last()), terminal::summary(run, self.start.elapsed()))
            }
            Format::Json => json::check(run, piece),
        });
        if let Some(path) = self.junit {
            let xml = junit::check(run)
                .map_err(|error| Refusal::new(format!("cannot make the JUnit report: {error}"), None))?;
            write_file(path, &xml)?;
        }
        let extent = html::Extent { is_interrupted: run.interrupted, shard: piece.map(|it| it.shard) };
        self.page.write("check", (run.seed, self.start.elapsed()), || {
            extent.above(html::check::run(run, &read_source))
        })?;
        // A shard may be too small to test a relation that the whole run tests.
        let is_finding =
            |it: &RelationReport| it.is_finding() && (piece.is_none() || it.status != Status::Untested);
        Ok(Exit::after(run.specs.iter().flat_map(|spec| &spec.relations).any(is_finding), cancel))
    }
}
