//! One function from start to end: screen, refute, weigh what nearly holds, and guard the rest.

use std::collections::HashSet;
use std::time::Duration;

use super::baseline::{self, Baseline, Oddity};
use super::bench::Bench;
use super::candidate::{Candidate, Tier};
use super::form::Form;
use super::memory::{Memory, essence};
use super::profile::Profile;
use super::refute::{Fate, refute};
use super::result::Suspicion;
use super::slots::Slot;
use super::{Options, compose, guards, screen};
use crate::engine::{Exploration, Finding, Session};
use crate::lang::FunctionId;
use crate::spec::SpecError;
use crate::target::{Cancel, Halt, Outcome};

pub const MOST_SHOWN: usize = 12;
/// Guards are the costliest step: this many are tried, and this many kept.
const GUARDS: (usize, usize) = (10, 4);
/// For a whole module with guessed domains, where a guard says more of the guess than of the code.
const FEW_GUARDS: (usize, usize) = (1, 1);
const ALL_GUARDS: (usize, usize) = (60, 40);

pub struct Explorer<'e, 's, 'a> {
    pub bench: Bench<'s, 'a>,
    pub options: &'e Options,
    pub memory: &'e Memory,
    pub profile: &'e Profile,
    /// Questions for which the report has no room.
    pub unshown: usize,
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
    pub function: FunctionId,
    pub held: Vec<(Candidate, u64)>,
    pub composed: Vec<(Candidate, u64)>,
    pub suspects: Vec<(Candidate, Suspicion)>,
    pub notes: Vec<String>,
    pub labels: (Vec<String>, Vec<String>),
    pub exploration: Exploration,
    pub calls: u64,
    pub unshown: usize,
    /// Each candidate, and what became of it.
    pub fates: Vec<(String, String)>,
}

pub fn function(
    session: &mut Session<'_>,
    function: FunctionId,
    (options, memory, profile): (&Options, &Memory, &Profile),
    (time, calls): (Duration, u64),
    cancel: &Cancel,
) -> Result<Findings, SpecError> {
    let (spec, deadline) = (session.spec, std::time::Instant::now() + time);
    session.limit(&cancel.until(Some(deadline)), calls);
    session.labs().iter_mut().for_each(|lab| lab.isolate(function));
    // The start of a process must not count as the function's pace.
    if let Err(Halt::CannotLoad(error)) = session.labs()[0].load(function) {
        return Err(spec.error(vec![error.diagnostic]));
    }
    let mut bench = Bench::new(session, function, deadline, options.time.is_some());
    bench.has_guessed_inputs |= options.has_guessed_inputs;
    let (held, suspects, notes, oddities, labels) = Default::default();
    let mut explorer =
        Explorer { bench, options, memory, profile, unshown: 0, held, suspects, notes, oddities, labels };
    let (mut ending, mut composed) = (explorer.run(), Vec::new());
    if options.compose && ending.is_ok() {
        let found = explorer.held.iter().map(|(it, _)| &it.text);
        let accepted: Vec<_> = spec.relations.iter().map(|it| &it.text).chain(found).cloned().collect();
        ending = explorer.compose(&accepted).map(|found| composed = found);
    }
    let Explorer { bench, held, suspects, mut notes, labels, unshown, .. } = explorer;
    notes.extend(bench.broken.take());
    let was_hurried = bench.session.take_haste();
    match ending {
        Err(Halt::CannotLoad(error)) => return Err(spec.error(vec![error.diagnostic])),
        Err(Halt::Cancelled) if !cancel.is_interrupted() => {
            notes.push("not all was tried: time ran out, or `--calls` did".into())
        }
        _ if bench.is_hurried.get() || was_hurried => {
            notes.push("time ran out for a full trial, so it got fewer calls; raise `--time`".into())
        }
        _ => {}
    }
    let name = spec.functions[function].label();
    let exploration = match bench.reach.calls.is_empty() && bench.session.cancel().is_requested() {
        true => Exploration::skipped(&name, "time ran out before a call ended"),
        false => bench.reach.exploration(&name),
    };
    let calls = calls - bench.session.calls_left();
    Ok(Findings {
        function,
        held,
        composed,
        suspects,
        notes,
        labels,
        exploration,
        calls,
        unshown,
        fates: bench.fates,
    })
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
        let groups = baseline::of_main_kinds(self.bench.function, groups);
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
        let (mut candidates, untried) =
            screen::screen(&mut self.bench, &baseline, (self.options, self.profile))?;
        self.notes.extend(
            (!untried.is_empty())
                .then(|| format!("not tried, for lack of `--time` or `--calls`: {}", untried.join(", "))),
        );
        let mut seen = HashSet::new();
        candidates.retain(|it| {
            seen.insert(essence(&it.text.holds.content)) && (self.options.all || it.tier != Tier::Weak)
        });
        // That a parameter does nothing cannot be told while some lines have not run.
        let has_unreached = !self.bench.reach.unreached().is_empty();
        candidates.retain(|it| !(has_unreached && it.tier == Tier::Independence && it.rule == "equal"));
        // A fitted constant such as `log(2)` must not call the spec's function of that name.
        candidates.iter_mut().for_each(|it| {
            it.text.holds =
                super::constants::unhidden(&it.text.holds.content, &self.bench.spec.functions).into()
        });
        // A parameter that has no effect makes all other relations on it trivial, so those go first.
        candidates.sort_by_key(|it| (it.identity.form != Form::Replace, it.tier));
        let mut partial = self.refute_all(candidates)?;
        partial.sort_by_key(|(it, _)| {
            (it.sign.is_none(), it.tier, it.view, it.slots.len() > 1 && it.identity.form != Form::Swap)
        });
        let mut unexplained = Vec::new();
        for (candidate, finding) in partial {
            let is_raised = self.raise(&candidate, finding)?;
            self.raise_without_negatives(&candidate)?;
            if !is_raised {
                unexplained.push(candidate);
            }
        }
        // What holds in place of a broken symmetry describes the fault.
        let broken: Vec<Candidate> =
            self.suspects.iter().filter(|(_, it)| !it.is_question).map(|(it, _)| it.clone()).collect();
        self.held.retain(|(it, _)| {
            !broken.iter().any(|own| {
                own.identity.key == it.identity.key
                    && !it.slots.is_empty()
                    && (&own.slots, own.view) == (&it.slots, it.view)
            })
        });
        self.add_guarded(unexplained, &baseline.slots)?;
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
        let mut partial: Vec<(Candidate, _)> = Vec::new();
        for mut candidate in candidates {
            // Where any other value nearly gives the same result, a wider tolerance would only hide the effect.
            let is_faint = |(it, _): &(Candidate, _)| {
                (it.identity.form, it.rule.as_str(), it.view) == (Form::Replace, "equal", candidate.view)
                    && it.share >= 0.9
                    && it.slots.iter().any(|slot| candidate.slots.contains(slot))
            };
            if partial.iter().any(is_faint) {
                candidate.noise = None;
            }
            let better = self
                .held
                .iter()
                .filter(|(it, _)| it.tier <= candidate.tier && it.identity.form != Form::Replace)
                .count();
            if self.is_redundant(&candidate)
                || (!self.options.all && better >= MOST_SHOWN && candidate.sign.is_none())
            {
                self.tell(&candidate, "dropped: stronger relations hold");
                continue;
            }
            if candidate.share < if self.bench.affordable() > 5000 { 0.9 } else { 0.99 } {
                partial.push((candidate, None));
                continue;
            }
            let (groups, finding) = match refute(&mut self.bench, &mut candidate)? {
                Fate::Survived(groups, finding) => (Some(groups), finding),
                Fate::Refuted(finding) => (None, Some(finding)),
                Fate::Untested => {
                    self.tell(&candidate, "dropped: too few groups could be judged");
                    continue;
                }
            };
            let is_own =
                |function: FunctionId| self.bench.spec.functions[function].name == self.bench.function.name;
            let oddity = finding.as_ref().and_then(|finding| Oddity::behind(finding, is_own));
            if let Some((oddity, args)) = oddity.clone().filter(|(oddity, _)| self.oddities.insert(*oddity)) {
                self.raise_oddity(oddity, args, 0.0)?;
            }
            match groups {
                Some(groups) => {
                    self.tell(&candidate, &format!("holds in {groups} groups"));
                    self.held.push((candidate, groups));
                }
                None if oddity.is_none() => {
                    partial.push((candidate, finding.filter(|it| !it.flaw.is_error())))
                }
                None => self.tell(&candidate, "dropped: a call gave no result"),
            }
        }
        Ok(partial)
    }

    /// Notes what became of a candidate, for `--explain`.
    pub fn tell(&mut self, candidate: &Candidate, fate: &str) {
        let when =
            candidate.text.when.as_ref().map(|when| format!(" when {}", when.one_line())).unwrap_or_default();
        self.bench.fates.push((candidate.text.holds.one_line() + &when, fate.into()));
    }

    fn add_guarded(&mut self, mut candidates: Vec<Candidate>, slots: &[Slot]) -> Result<(), Halt> {
        let (mut tries, mut room) = if self.options.all {
            ALL_GUARDS
        } else if self.bench.has_guessed_inputs && self.bench.spec.functions.len() > 1 {
            FEW_GUARDS
        } else {
            GUARDS
        };
        let is_readable = |it: &Candidate| match it.identity.form {
            Form::Increment => it.tier <= Tier::Order,
            Form::Double | Form::Negate | Form::Swap | Form::Switch | Form::Halve | Form::Decrement => {
                it.is_exact()
            }
            form => form == Form::Own,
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
                it.identity.form == Form::Switch,
                it.identity.form != Form::Double,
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
            let found = guards::guarded(&mut self.bench, &candidate, slots)?;
            room -= usize::from(found.is_some());
            found.iter().for_each(|(guarded, _)| self.tell(guarded, "holds under this guard"));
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
