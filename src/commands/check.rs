//! Checks the relations of specs.

use std::time::Instant;

use super::refusal::gather;
use super::{Chosen, Context, Effort, Event, Refusal, Run, suite};
use crate::check::{Checker, RelationReport, Settings, SpecReport};
use crate::engine::{Session, Shard, Status};
use crate::lang::Value;
use crate::spec::Spec;

#[derive(Default)]
pub struct Request {
    /// The names of relations. With none, all are checked.
    pub only: Vec<String>,
    pub effort: Effort,
    /// Values to try first, as a JSON record of one relation's variables.
    pub input: Option<String>,
    pub settings: Settings,
}

pub type CheckRun = Run<Vec<SpecReport>>;

impl CheckRun {
    pub fn relations(&self) -> impl Iterator<Item = &RelationReport> {
        self.found.iter().flat_map(|spec| &spec.relations)
    }

    pub fn has_finding(&self) -> bool {
        // A shard may be too small to test a relation that the whole run tests.
        let counts = |report: &&RelationReport| self.piece.is_none() || report.status != Status::Untested;
        self.relations().filter(counts).any(RelationReport::is_finding)
    }
}

pub fn run(specs: &[Spec], request: &Request, context: &Context<'_>) -> Result<CheckRun, Refusal> {
    let chosen = context.choose(specs, &request.only)?;
    Ok(context.report(check_all(&chosen, request, None, context)?))
}

/// The relations that a check would take. No code is loaded.
pub fn list<'a>(specs: &'a [Spec], context: &Context<'_>) -> Result<Vec<Chosen<'a>>, Refusal> {
    let fitting = |spec| {
        let mut session = Session::start(spec, [], (0, 1), &context.cancel)?;
        Ok(Chosen { spec, relations: suite::fitting(&mut session, &Chosen::all_of(spec).relations).0 })
    };
    specs.iter().map(fitting).collect()
}

/// A shard comes with the reports of those that have finished.
pub(super) fn check_all(
    all: &[Chosen<'_>],
    request: &Request,
    shard: Option<(Shard, &[&[SpecReport]])>,
    context: &Context<'_>,
) -> Result<Vec<SpecReport>, Refusal> {
    let input = request.input.as_deref().map(|json| given_input(json, all)).transpose()?;
    let sessions =
        gather(all.iter().map(|chosen| {
            context.during("loading", None, |_| context.open(chosen.spec, chosen.functions()))
        }))?;
    let (start, limited) = (Instant::now(), request.effort.limit(&context.cancel, 1));
    let mut relations_left: usize = all.iter().map(|chosen| chosen.relations.len()).sum();
    let mut done = Vec::new();
    for (mut session, chosen) in sessions.into_iter().zip(all) {
        context.tell(Event::SpecBegun { chosen, earlier: &done, count: all.len() });
        session.limit(&limited, u64::MAX);
        let mut checker = Checker::new(&mut session, request.settings).starting_with(input.clone());
        if let Some((shard, finished)) = shard {
            let same_spec = finished.iter().filter_map(|specs| specs.get(done.len()));
            checker = checker.for_shard(shard, same_spec.flat_map(|spec| &spec.relations));
        }
        let share = chosen.relations.len() as f64 / relations_left as f64;
        relations_left -= chosen.relations.len();
        let time = request.effort.time.map(|time| time.saturating_sub(start.elapsed()).mul_f64(share));
        let relations = suite::check(&mut checker, chosen, Effort { time, ..request.effort }, context)?;
        let all_hold = relations.iter().all(|report| report.status == Status::Holds);
        let unreached = if all_hold { checker.unreached() } else { Vec::new() };
        done.push(SpecReport { path: chosen.spec.path.clone(), relations, unreached });
    }
    Ok(done)
}

/// The variables of the one chosen relation.
fn given_input(json: &str, all: &[Chosen<'_>]) -> Result<Vec<Value>, Refusal> {
    let [relation] = all.iter().flat_map(|chosen| &chosen.relations).collect::<Vec<_>>()[..] else {
        return Err(Refusal::with_help("`--input` is for one relation", "name it with `--only`"));
    };
    let refuse = |cause: &str| Refusal::new(format!("`--input` does not fit `{}`: {cause}", relation.name()));
    if relation.text.is_expectation || relation.text.min_pass_rate.is_some() {
        return Err(refuse("no single group decides it"));
    }
    let record: Value =
        serde_json::from_str(json).map_err(|error| refuse(&format!("it is not JSON: {error}")))?;
    let value =
        |name: &String| record.get(name).cloned().ok_or_else(|| refuse(&format!("it has no `{name}`")));
    let mut vars = relation.variable_names().iter().map(value).collect::<Result<Vec<_>, _>>()?;
    if relation.admit(&mut vars) { Ok(vars) } else { Err(refuse("a value is outside its domain")) }
}
