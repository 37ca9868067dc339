//! The commands through which a test runner uses mumt: `serve` for a spec, and `host` for a relation in Python.

use std::collections::BTreeSet;
use std::io::{BufRead, Read};
use std::time::Instant;

use anstream::adapter::strip_str;
use serde_json::json;

use super::args::Embedded;
use super::{Exit, Refusal, say, specs};
use crate::check::suite::{self, Effort, Watcher};
use crate::check::{Checker, GRACE, RelationReport, Settings, SpecReport};
use crate::engine::{Budget, Progress, Session};
use crate::lang::{FunctionId, Value};
use crate::report::{self, CheckRun, diagnostics, terminal};
use crate::spec::{Relation, Spec, TestFile};
use crate::target::{Cancel, Items, Lab};

#[derive(Default)]
struct Notes(Vec<String>);

impl Watcher for Notes {
    fn during<T>(&mut self, _: &str, _: Option<u64>, _: &Progress, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn note(&mut self, text: String) {
        self.0.push(text);
    }
}

fn bad_request(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("cannot read the request: {error}"), None)
}

/// Each line of stdin is a list of relations to check, or an empty one for all. Each gets a line of JSON.
pub fn serve(options: &Embedded, cancel: &Cancel) -> Result<Exit, Refusal> {
    let specs = specs::load(std::slice::from_ref(&options.path))?;
    let [(spec, relations)] = &specs::choose(&specs, &options.only)?[..] else {
        return Err(specs::too_many("`serve` takes", specs.iter()));
    };
    // A function that does not load fails only the relations that call it.
    let mut lab = Lab::new(spec, cancel.clone());
    let called: BTreeSet<FunctionId> = relations.iter().flat_map(|it| it.functions.iter().copied()).collect();
    let loaded: Vec<FunctionId> = called.into_iter().filter(|&function| lab.load(function).is_ok()).collect();
    let (seed, jobs) = (options.run.seed(), options.run.jobs());
    let mut session = Session::with_lab(spec, loaded.iter().copied(), (seed, jobs), lab)?;
    let mut checker = Checker::new(&mut session, Settings::default());
    for line in std::io::stdin().lock().lines() {
        let names: Vec<String> = serde_json::from_str(&line.map_err(bad_request)?).map_err(bad_request)?;
        super::all_known(&names, "relation", &Vec::from_iter(relations.iter().map(|it| it.name())))?;
        let is_named = |it: &&Relation| names.is_empty() || names.iter().any(|name| name == it.name());
        let chosen: Vec<&Relation> = relations.iter().copied().filter(is_named).collect();
        let (start, mut notes) = (Instant::now(), Notes::default());
        let unloaded = chosen.iter().flat_map(|it| &it.functions).filter(|it| !loaded.contains(it));
        checker.limit(&cancel.within(options.time.map(|time| time.saturating_add(GRACE))));
        let effort = Effort { groups: options.groups, time: options.time };
        let reports = Session::start(spec, unloaded.copied(), (seed, 1), cancel)
            .and_then(|_| suite::check(&mut checker, &chosen, effort, &mut notes));
        if cancel.is_requested() {
            return Ok(Exit::Interrupted);
        }
        say(match reports {
            Ok(relations) => reply(SpecReport { path: spec.path.clone(), relations }, seed, start, notes),
            Err(error) => {
                json!({"is_finding": true, "text": strip_str(&diagnostics::render(&error)).to_string()})
            }
        });
    }
    Ok(Exit::Clean)
}

fn reply(checked: SpecReport, seed: u64, start: Instant, notes: Notes) -> serde_json::Value {
    let run = CheckRun { seed, specs: vec![checked], interrupted: false };
    let SpecReport { path, relations } = &run.specs[0];
    let context = terminal::Context::of(path, seed, relations.iter().map(|it| it.name.as_str()));
    let holding = relations.iter().filter(|it| it.status == crate::engine::Status::Holds);
    let lines: Vec<String> = (holding.map(|it| terminal::relation(it, &context)))
        .chain(terminal::failures(relations, &context))
        .chain([terminal::summary(&run, start.elapsed())])
        .chain(notes.0)
        .collect();
    json!({
        "is_finding": relations.iter().any(RelationReport::is_finding),
        "is_known_failure": relations.iter().any(RelationReport::is_known_failure),
        "time_ran_out": relations.iter().any(|it| !it.cut_short.is_empty()),
        "text": strip_str(&lines.join("\n")).to_string(),
        // As text, so that its numbers stay as they are.
        "json": report::json::check(&run, None::<()>),
    })
}

/// Checks the one test that stdin describes. Its worker is the process that asks.
pub fn host(options: &Embedded, cancel: &Cancel) -> Result<Exit, Refusal> {
    let mut request = Vec::new();
    std::io::stdin().read_to_end(&mut request).map_err(bad_request)?;
    let spec: Spec =
        serde_json::from_slice::<TestFile>(&request).map_err(bad_request)?.into_spec(&options.path)?;
    let [relation] = &spec.relations[..] else { return Err(bad_request("it must describe one test")) };
    let seed = options.run.seed();
    let mut session = Session::start(&spec, relation.functions.iter().copied(), (seed, 1), cancel)?;
    session.limit(&cancel.within(options.time.map(|time| time.saturating_add(GRACE))), u64::MAX);
    let budget = match (options.groups, options.time) {
        (None, None) => Budget::USUAL,
        (groups, time) => Budget { groups: groups.unwrap_or(u64::MAX), time },
    };
    let report =
        Checker::new(&mut session, Settings::default()).check(relation, budget, &Progress::default())?;
    let row = report.counterexample.as_ref().and_then(|example| {
        // The variables are in the order of their domains' needs, which may not be the parameters'.
        let value = |name: &String| Some(example.vars.iter().find(|it| it.0 == *name)?.1.clone());
        let names = spec.functions[relation.functions[0]].param_names()?;
        serde_json::to_string(&Items(&names.iter().map(value).collect::<Option<Vec<Value>>>()?)).ok()
    });
    let text = strip_str(&report::hosted::test(&report, seed)).to_string();
    say(
        json!({"status": report.status.name(), "text": text, "row": row, "time_ran_out": !report.cut_short.is_empty()}),
    );
    Ok(Exit::after(false, cancel))
}
