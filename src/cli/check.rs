//! `mumt check`.

use std::time::Instant;

use super::args::{Check, Format};
use super::{Exit, Refusal, all_known, gather, note, progress, say, specs, write_file};
use crate::check::{Budget, EXPLAINING_TIME, Progress, Session, SpecReport, Status};
use crate::locate::diagnose;
use crate::report::{CheckRun, json, junit, terminal};
use crate::spec::{Relation, Spec};
use crate::target::Cancel;

pub fn run(options: &Check, cancel: &Cancel) -> Result<Exit, Refusal> {
    let start = Instant::now();
    let specs = specs::load(&options.paths)?;
    let chosen = choose(&specs, &options.only)?;
    let (seed, jobs) = (options.common.run.seed(), options.common.run.jobs());
    let open = |at: usize| {
        let (spec, relations) = &chosen[at];
        let functions = relations.iter().flat_map(|relation| relation.functions.iter().copied());
        progress::showing("loading", None, || 0, || Session::start(spec, functions, (seed, jobs), cancel))
    };
    let sessions = gather((0..chosen.len()).map(open))?;

    let is_human = options.common.format == Format::Human;
    let mut run = CheckRun { seed, specs: Vec::new(), interrupted: false };
    let (searching, mut left) =
        (Instant::now(), chosen.iter().map(|(_, relations)| relations.len() as u32).sum::<u32>());
    let mut ends_in_blank = true;
    for (mut session, (spec, relations)) in sessions.into_iter().zip(&chosen) {
        let name_width = relations.iter().map(|relation| relation.name().chars().count()).max().unwrap_or(0);
        let context =
            terminal::Context { spec: &spec.path, seed, name_width, replay: terminal::Replay::Command };
        if is_human && chosen.len() > 1 {
            say(format!("{}{}", if ends_in_blank { "" } else { "\n" }, spec.path.display()));
        }
        let mut reports = Vec::new();
        session.explains = !options.no_explain;
        // The catalog cannot know a function's domain: `f(-x)` has no place if `x` must be positive.
        let (fitting, unfit): (Vec<&Relation>, Vec<&Relation>) =
            relations.iter().partition(|it| !it.text.is_from_catalog || session.can_draw(it));
        let is_covered = |it: &&Relation| fitting.iter().any(|other| other.text.place == it.text.place);
        let (unfit, uncovered): (Vec<&Relation>, Vec<&Relation>) = unfit.into_iter().partition(is_covered);
        for relation in &unfit {
            note(format!(
                "note: `{}` from the catalog is left out, since the domains allow it no input",
                relation.name()
            ));
        }
        left -= unfit.len() as u32;
        for relation in fitting.into_iter().chain(uncovered) {
            let budget = match (options.groups, options.time) {
                (None, None) => Budget::USUAL,
                (groups, time) => {
                    let share = time.map(|time| time.saturating_sub(searching.elapsed()) / left);
                    Budget { groups: groups.unwrap_or(u64::MAX), time: share }
                }
            };
            left -= 1;
            let (counter, total) =
                (Progress::default(), Some(budget.groups).filter(|&groups| groups < u64::MAX));
            let report = progress::showing(
                relation.name(),
                total,
                || counter.groups(),
                || session.check(relation, budget, &counter),
            )?;
            report.warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
            // Failures wait until all are known, so that those with one cause stand together.
            if is_human && report.status == Status::Holds {
                say(terminal::relation(&report, &context));
            }
            reports.push(report);
        }
        ends_in_blank = reports.iter().any(|report| report.status != Status::Holds);
        if ends_in_blank && !options.no_explain {
            let time = options
                .time
                .map_or(EXPLAINING_TIME, |time| time.clamp(EXPLAINING_TIME / 10, EXPLAINING_TIME));
            progress::showing("explaining", None, || 0, || diagnose(&mut session, &mut reports, time));
        }
        terminal::failures(&reports, &context).into_iter().filter(|_| is_human).for_each(say);
        run.specs.push(SpecReport { path: spec.path.clone(), relations: reports });
    }
    run.interrupted = cancel.is_requested();
    say(match options.common.format {
        Format::Human => {
            format!("{}{}", if ends_in_blank { "" } else { "\n" }, terminal::summary(&run, start.elapsed()))
        }
        Format::Json => json::check(&run),
    });
    if let Some(path) = &options.junit {
        let xml = junit::check(&run)
            .map_err(|error| Refusal::new(format!("cannot make the JUnit report: {error}"), None))?;
        write_file(path, &xml)?;
    }
    let mut relations = run.specs.iter().flat_map(|spec| &spec.relations);
    Ok(Exit::after(relations.any(|relation| relation.status != Status::Holds), cancel))
}

/// The relations to check, by spec. Checking nothing is refused, since it would look like a pass.
pub fn choose<'a>(specs: &'a [Spec], only: &[String]) -> Result<Vec<(&'a Spec, Vec<&'a Relation>)>, Refusal> {
    let known: Vec<&str> = specs.iter().flat_map(|spec| &spec.relations).map(Relation::name).collect();
    let split = |given: &'_ String| -> Vec<String> {
        if known.contains(&given.as_str()) {
            vec![given.clone()]
        } else {
            given.split(',').map(|it| it.trim().into()).collect()
        }
    };
    let only: Vec<String> = only.iter().flat_map(split).collect();
    all_known(&only, "relation", &known)?;
    if known.is_empty() {
        let help = "`mumt discover --write` finds some, or add your own under `[relations]`".to_string();
        return Err(Refusal::new(format!("{} has no relations to check", specs[0].path.display()), help));
    }
    for spec in specs.iter().filter(|spec| spec.relations.is_empty()) {
        note(format!("warning: {} has no relations to check", spec.path.display()));
    }
    let is_chosen = |relation: &&Relation| only.is_empty() || only.iter().any(|name| name == relation.name());
    let chosen = specs.iter().map(|spec| (spec, spec.relations.iter().filter(is_chosen).collect::<Vec<_>>()));
    Ok(chosen.filter(|(_, relations)| !relations.is_empty()).collect())
}
