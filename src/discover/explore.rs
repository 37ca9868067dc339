//! One function from start to end: screen, refute, weigh what nearly holds, and guard the rest.

use std::collections::HashSet;
use std::time::Duration;

use super::baseline::{self, Baseline, FEW, Oddity};
use super::bench::Bench;
use super::candidate::{Candidate, Nature, Tier};
use super::memory::{Memory, essence};
use super::refute::{Fate, refute};
use super::result::Suspicion;
use super::suspects::weigh;
use super::{Options, compose, guards, screen};
use crate::engine::{Exploration, Finding, Session, Status};
use crate::explain::{PLOTTING_TIME, Plots};
use crate::groups::Group;
use crate::lang::Value;
use crate::shrink::SHRINKING_TIME;
use crate::spec::SpecError;
use crate::target::{Cancel, Halt, Outcome};

pub const MOST_SHOWN: usize = 12;
const MOST_SUSPECTS: usize = 2;
/// Guards are the costliest step: this many are tried, and this many kept.
const GUARDS: (usize, usize) = (10, 4);
const ALL_GUARDS: (usize, usize) = (60, 40);

pub struct Explorer<'e, 's, 'a> {
    pub bench: Bench<'s, 'a>,
    pub options: &'e Options,
    pub memory: &'e Memory,
    /// What holds, with the groups that it held in.
    pub held: Vec<(Candidate, u64)>,
    pub suspects: Vec<(Candidate, Suspicion)>,
    pub notes: Vec<String>,
    pub oddities: HashSet<Oddity>,
    /// The words for each slot and each view, for names.
    pub labels: (Vec<String>, Vec<String>),
}

/// All that was learnt of one function.
pub struct Findings {
    pub function: usize,
    pub held: Vec<(Candidate, u64)>,
    pub composed: Vec<(Candidate, u64)>,
    pub suspects: Vec<(Candidate, Suspicion)>,
    pub notes: Vec<String>,
    pub labels: (Vec<String>, Vec<String>),
    pub exploration: Exploration,
    pub calls: u64,
}

pub fn function(
    session: &mut Session<'_>,
    function: usize,
    (options, memory): (&Options, &Memory),
    (time, calls): (Duration, u64),
    cancel: &Cancel,
) -> Result<Findings, SpecError> {
    let (spec, deadline) = (session.spec, std::time::Instant::now() + time);
    session.limit(&cancel.until(Some(deadline)), calls);
    session.labs().iter_mut().for_each(|lab| lab.isolate(function));
    let bench = Bench::new(session, function, deadline, options.time.is_some());
    let (held, suspects, notes, oddities, labels) = Default::default();
    let mut explorer = Explorer { bench, options, memory, held, suspects, notes, oddities, labels };
    let (mut ending, mut composed) = (explorer.run(), Vec::new());
    if options.compose && ending.is_ok() {
        let found = explorer.held.iter().map(|(it, _)| &it.text);
        let accepted: Vec<_> = spec.relations.iter().map(|it| &it.text).chain(found).cloned().collect();
        ending = explorer.compose(&accepted).map(|found| composed = found);
    }
    let Explorer { bench, held, suspects, mut notes, labels, .. } = explorer;
    notes.extend(bench.broken.take());
    match ending {
        Err(Halt::CannotLoad(error)) => return Err(spec.error(vec![error.diagnostic])),
        Err(Halt::Cancelled) if !cancel.is_requested() => {
            notes.push("not all was tried: `--time` or `--calls` ran out".into())
        }
        _ if bench.is_hurried.get() => {
            notes.push("time ran out for a full trial, so it got fewer calls; raise `--time`".into())
        }
        _ => {}
    }
    let name = spec.functions[function].label();
    let exploration = match bench.reach.calls.is_empty() && bench.session.cancel().is_requested() {
        true => Exploration::skipped(&name, "the run ended before its turn"),
        false => bench.reach.exploration(&name),
    };
    let calls = calls - bench.session.calls_left();
    Ok(Findings { function, held, composed, suspects, notes, labels, exploration, calls })
}

impl Explorer<'_, '_, '_> {
    fn run(&mut self) -> Result<(), Halt> {
        let mut groups = baseline::sample(&mut self.bench)?;
        self.bench.measure_reach(&groups)?;
        if groups.iter().filter_map(baseline::outcome).any(Outcome::is_effect) {
            return Ok(());
        }
        groups.retain(|group| baseline::outcome(group).is_some_and(|it| !it.is_rejection()));
        if !self.report_oddities(&groups)? {
            return Ok(());
        }
        let baseline = match Baseline::new(&mut self.bench, groups)? {
            Ok(baseline) => baseline,
            Err(reason) => {
                self.notes.push(reason);
                return Ok(());
            }
        };
        self.labels = (
            baseline.slots.iter().map(|it| it.label.clone()).collect(),
            baseline.views.iter().map(|it| it.label.clone()).collect(),
        );
        let (mut candidates, untried) = screen::screen(&mut self.bench, &baseline, self.options)?;
        self.notes.extend(
            (!untried.is_empty())
                .then(|| format!("not tried, for lack of `--time` or `--calls`: {}", untried.join(", "))),
        );
        let mut seen = HashSet::new();
        candidates.retain(|it| {
            seen.insert(essence(&it.text.holds.content)) && (self.options.all || it.tier != Tier::Weak)
        });
        // A parameter that has no effect makes all other relations on it trivial, so those go first.
        candidates.sort_by_key(|it| (it.operator != "replace", it.tier));
        let mut partial = self.refute_all(candidates)?;
        partial.sort_by_key(|(it, _)| (it.tier, it.view, it.slots.len() > 1 && it.operator != "swap"));
        let mut unexplained = Vec::new();
        for (candidate, finding) in partial {
            if !self.raise(&candidate, finding)? {
                unexplained.push(candidate);
            }
        }
        self.add_guarded(unexplained)?;
        if self.held.is_empty() && self.suspects.is_empty() {
            self.notes.push(
                "no relation held, so nothing was learnt about it. Wider domains or your own \
                `[operators]` may help"
                    .into(),
            );
        }
        Ok(())
    }

    fn is_redundant(&self, candidate: &Candidate) -> bool {
        !self.options.all && candidate.is_implied(&self.held.iter().map(|(it, _)| it).collect::<Vec<_>>())
    }

    /// Keeps what survives. Returns what holds only in part, with a failure if one was seen.
    fn refute_all(&mut self, candidates: Vec<Candidate>) -> Result<Vec<(Candidate, Option<Finding>)>, Halt> {
        let mut partial = Vec::new();
        for mut candidate in candidates {
            let better = self
                .held
                .iter()
                .filter(|(it, _)| it.tier <= candidate.tier && it.operator != "replace")
                .count();
            if self.is_redundant(&candidate) || (!self.options.all && better >= MOST_SHOWN) {
                continue;
            }
            if candidate.share < if self.bench.affordable() > 5000 { 0.9 } else { 0.99 } {
                partial.push((candidate, None));
                continue;
            }
            let (groups, finding) = match refute(&mut self.bench, &mut candidate)? {
                Fate::Survived(groups, finding) => (Some(groups), finding),
                Fate::Refuted(finding) => (None, Some(finding)),
                Fate::Untested => continue,
            };
            let is_own =
                |function: usize| self.bench.spec.functions[function].name == self.bench.function.name;
            let oddity = finding.as_ref().and_then(|finding| Oddity::behind(finding, is_own));
            if let Some((oddity, args)) = oddity.clone().filter(|(oddity, _)| self.oddities.insert(*oddity)) {
                self.raise_oddity(oddity, args, 0.0)?;
            }
            match groups {
                Some(groups) => self.held.push((candidate, groups)),
                None if oddity.is_none() => {
                    partial.push((candidate, finding.filter(|it| !it.flaw.is_error())))
                }
                None => {}
            }
        }
        Ok(partial)
    }

    /// Whether enough calls give an answer to go on.
    fn report_oddities(&mut self, groups: &[Group]) -> Result<bool, Halt> {
        let outcomes = || groups.iter().filter_map(baseline::outcome);
        let is_number = outcomes().filter_map(|it| it.value()).all(|it| it.is_number() || *it == Value::None);
        for oddity in [Oddity::Error, Oddity::NotANumber, Oddity::Nothing] {
            let odd = || {
                groups.iter().filter(|group| baseline::outcome(group).and_then(Oddity::of) == Some(oddity))
            };
            let (Some(first), share) = (odd().next(), odd().count() as f64 / groups.len() as f64) else {
                continue;
            };
            if oddity == Oddity::Nothing && (!is_number || share >= FEW) {
                continue;
            }
            self.oddities.insert(oddity);
            if share < FEW {
                self.raise_oddity(oddity, first.vars.clone(), share)?;
                continue;
            }
            let what = baseline::outcome(first)
                .and_then(|it| it.failure())
                .map_or("a NaN".into(), ToString::to_string);
            self.notes.push(format!(
                "{:.0}% of the inputs gave {what}. {} `params`, or add `requires` or `rejects`",
                100.0 * share,
                if share > 0.9 { "Nothing was explored. Check the kinds of value in" } else { "Narrow" }
            ));
            if share > 0.9 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn raise_oddity(&mut self, oddity: Oddity, args: Vec<Value>, share: f64) -> Result<(), Halt> {
        let candidate = oddity.candidate(&self.bench);
        let Some(relation) = self.bench.compile(&candidate.text) else { return Ok(()) };
        let judge = self.bench.session.judge(&relation, self.bench.session.draws("sources"));
        let suspicion = match self.bench.session.first_finding(&judge, vec![args])? {
            Some(finding) => self.examine(&candidate, finding, share)?,
            None => None,
        };
        self.suspects.extend(suspicion.map(|suspicion| (candidate, suspicion)));
        Ok(())
    }

    /// Whether the candidate is a suspect, or is accounted for by one.
    fn raise(&mut self, candidate: &Candidate, finding: Option<Finding>) -> Result<bool, Halt> {
        let is_law = candidate.nature == Nature::Law;
        let is_akin =
            |other: &Candidate| other.operator == candidate.operator || candidate.is_implied(&[other]);
        if self.suspects.iter().any(|(other, _)| is_akin(other)) {
            return Ok(true);
        }
        // One fault breaks many relations, so the weaker kind of evidence is heard only if there is no other.
        let room = if self.options.all {
            4 * MOST_SUSPECTS
        } else if is_law {
            1
        } else {
            MOST_SUSPECTS
        };
        if self.suspects.len() >= room || self.is_explained(candidate) {
            return Ok(false);
        }
        let Some(relation) = self.bench.compile(&candidate.text) else { return Ok(false) };
        let Some(case) = weigh(&mut self.bench, candidate, &relation)? else { return Ok(false) };
        let Some(finding) = case.finding.or(finding) else { return Ok(false) };
        if is_law && case.failing > 0.02 {
            if candidate.operator == "period" {
                return Ok(false);
            }
            // A law that fails often is a suspect only if the line between the two sides looks like a slip.
            let zone = crate::explain::zone(self.bench.session, &relation, &finding, self.explaining_time())?;
            if !zone.is_some_and(|zone| {
                zone.is_accidental && zone.accuracy.precision().min(zone.accuracy.recall()) > 0.97
            }) {
                return Ok(false);
            }
        }
        let Some(suspicion) = self.examine(candidate, finding, case.failing)? else { return Ok(false) };
        // A law that ends at a threshold was meant to.
        if is_law && suspicion.zone.as_ref().is_some_and(|zone| !zone.is_accidental) && case.failing > 0.01 {
            return Ok(false);
        }
        self.suspects.push((candidate.clone(), suspicion));
        Ok(true)
    }

    /// Whether a relation that holds leaves this one no way to.
    fn is_explained(&self, candidate: &Candidate) -> bool {
        let held: Vec<&Candidate> = self.held.iter().map(|(it, _)| it).filter(|it| it.is_exact()).collect();
        let shares_a_slot = |it: &Candidate| it.slots.iter().any(|slot| candidate.slots.contains(slot));
        let is_shift = ["increment", "decrement", "shift", "period"].contains(&candidate.operator.as_str())
            || candidate.rule == "complement";
        candidate.is_implied(&held)
            || held.iter().any(|it| {
                // A function that is odd or even has to treat a shift differently on either side of zero.
                (it.is_akin(candidate) || (is_shift && it.operator == "negate"))
                    && (shares_a_slot(it) || candidate.slots.is_empty())
            })
    }

    fn explaining_time(&self) -> Duration {
        Duration::from_secs(1).min(self.bench.time_left() / 6)
    }

    fn examine(
        &mut self,
        candidate: &Candidate,
        finding: Finding,
        failing: f64,
    ) -> Result<Option<Suspicion>, Halt> {
        let Some(relation) = self.bench.compile(&candidate.text) else { return Ok(None) };
        let judge = self.bench.session.judge(&relation, self.bench.session.draws("suspects"));
        let Some(finding) = self.bench.session.first_finding(&judge, vec![finding.group.vars])? else {
            return Ok(None);
        };
        let confirmed =
            crate::shrink::shrink_and_confirm(self.bench.session, &judge, finding, SHRINKING_TIME)?;
        if confirmed.status() == Status::Flaky {
            return Ok(None);
        }
        let can_explain =
            self.bench.affordable() >= super::bench::AMPLE && confirmed.finding.flaw.fatal_kind().is_none();
        let zone = if can_explain {
            crate::explain::zone(self.bench.session, &relation, &confirmed.finding, self.explaining_time())?
        } else {
            None
        };
        let can_plot = self.options.plots != Plots::None && confirmed.finding.flaw.fatal_kind().is_none();
        let time = PLOTTING_TIME.min(self.bench.time_left() / 6);
        let scatter = can_plot
            .then(|| {
                crate::explain::scatter(self.bench.session, &relation, Some(&confirmed.finding), time).ok()
            })
            .flatten();
        let (counterexample, message) = crate::explain::describe(&judge.plan, confirmed);
        let message = message.filter(|_| counterexample.calls.iter().any(|call| call.result.is_err()));
        Ok(Some(Suspicion { failing, counterexample, message, zone, scatter }))
    }

    fn add_guarded(&mut self, mut candidates: Vec<Candidate>) -> Result<(), Halt> {
        let (mut tries, mut room) = if self.options.all { ALL_GUARDS } else { GUARDS };
        let is_readable = |it: &Candidate| match it.operator.as_str() {
            "increment" => it.tier <= Tier::Order,
            "double" | "negate" | "swap" | "switch" | "halve" | "decrement" => it.is_exact(),
            _ => self.bench.spec.operators.iter().any(|own| own.name == it.operator),
        };
        candidates.retain(|it| {
            is_readable(it) || (self.options.all && !it.slots.is_empty() && it.rule != "unequal")
        });
        // A rate says more than "no change", and one parameter reads better than several.
        candidates.sort_by_key(|it| {
            (
                !it.is_exact(),
                it.rule == "equal",
                it.slots.len() > 1,
                it.operator == "switch",
                it.operator != "double",
            )
        });
        for candidate in candidates {
            if tries == 0 || room == 0 || self.bench.affordable() < 1500 {
                break;
            }
            if self.is_redundant(&candidate)
                || self.is_redundant(&Candidate { tier: Tier::Guarded, ..candidate.clone() })
            {
                continue;
            }
            tries -= 1;
            let found = guards::guarded(&mut self.bench, &candidate)?;
            room -= usize::from(found.is_some());
            self.held.extend(found);
        }
        Ok(())
    }

    /// The compositions of `accepted` that survive.
    pub fn compose(&mut self, accepted: &[crate::spec::RelationText]) -> Result<Vec<(Candidate, u64)>, Halt> {
        let mut found = Vec::new();
        for mut candidate in compose::compositions(self.bench.function, accepted) {
            if found.len() >= MOST_SHOWN && !self.options.all {
                break;
            }
            if !self.memory.knows(&candidate.text)
                && let Fate::Survived(groups, _) = refute(&mut self.bench, &mut candidate)?
            {
                found.push((candidate, groups));
            }
        }
        Ok(found)
    }
}
