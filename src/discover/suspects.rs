//! Raises suspects and questions: relations that nearly hold, and calls that give no answer.

use std::time::Duration;

use super::baseline::{self, FEW, Oddity};
use super::bench::AMPLE;
use super::candidate::{Candidate, Nature};
use super::crashes::{Culprit, UNMEANT};
use super::explore::Explorer;
use super::form::Form;
use super::observe::{Observation, observe};
use super::ordinary::has_callback;
use super::refute::{Fate, refute};
use super::result::Suspicion;
use super::weigh::{Decision, weigh};
use crate::domain::Domain;
use crate::engine::{Finding, Status};
use crate::explain::{self, PLOTTING_TIME, Plots};
use crate::groups::Group;
use crate::lang::rewrite::conjunction;
use crate::lang::{Formula, Value};
use crate::shrink::{SHRINKING_TIME, shrink_and_confirm};
use crate::spec::{OperatorClass, RelationText};
use crate::target::{FailureKind, Halt, Outcome};

const MOST_SUSPECTS: usize = 2;
const MOST_QUESTIONS: usize = 2;
const LARGE: f64 = 100.0;

impl Explorer<'_, '_, '_> {
    /// Whether enough calls give an answer to go on.
    pub fn report_oddities(&mut self, groups: &[Group]) -> Result<bool, Halt> {
        let outcomes = || groups.iter().filter_map(baseline::outcome);
        let is_number = outcomes().filter_map(|it| it.value()).all(|it| it.is_number() || *it == Value::None);
        for oddity in [Oddity::Crash, Oddity::Refusal, Oddity::NotANumber, Oddity::Nothing] {
            let odd = || {
                groups.iter().filter(|group| baseline::outcome(group).and_then(Oddity::of) == Some(oddity))
            };
            let share = odd().count() as f64 / groups.len().max(1) as f64;
            let grown = self
                .bench
                .reach
                .calls
                .iter()
                .filter(|(_, it)| !it.is_rejection() && Oddity::of(it) == Some(oddity));
            let rows = odd().map(|group| &group.vars).chain(grown.map(|(row, _)| row));
            let Some(row) = rows.min_by_key(|row| !self.bench.is_ordinary(row)).cloned() else { continue };
            if oddity == Oddity::Nothing && (!is_number || share >= FEW) {
                continue;
            }
            self.oddities.insert(oddity);
            if share < FEW {
                self.raise_oddity(oddity, row, share)?;
                continue;
            }
            let what = odd()
                .next()
                .and_then(baseline::outcome)
                .and_then(|it| it.failure())
                .map_or("a NaN".into(), ToString::to_string);
            self.notes.push(format!(
                "{:.0}% of the inputs gave {what}. {} `params`, or add `requires` or `rejects`",
                100.0 * share,
                if share > 0.9 { "Nothing was explored. Check the kinds of value in" } else { "Narrow" }
            ));
            let has_timed_out = |group: &Group| {
                baseline::outcome(group)
                    .and_then(Outcome::failure)
                    .is_some_and(|it| it.kind == FailureKind::TimedOut)
            };
            if oddity == Oddity::Crash && !odd().all(has_timed_out) {
                self.raise_oddity(oddity, row, share)?;
            }
            if share > 0.9 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn raise_oddity(&mut self, oddity: Oddity, args: Vec<Value>, share: f64) -> Result<(), Halt> {
        let candidate = oddity.candidate(self.bench.function);
        let Some(relation) = self.bench.compile(&candidate.text) else { return Ok(()) };
        let judge = self.bench.session.judge(&relation, self.bench.session.draws("sources"));
        // With no examples, nothing says what a valid input looks like.
        let is_negative = |leaf: &&Value| leaf.as_f64().is_some_and(|x| x < 0.0);
        let is_ordinary = self.bench.is_ordinary(&args)
            && !self.options.without_examples.contains(&self.bench.function.name)
            && !Value::leaves(&args).iter().any(is_negative)
            && !has_callback(&args);
        let Some(finding) = self.bench.session.first_finding(&judge, vec![args])? else { return Ok(()) };
        let culprit = Culprit::of(&finding);
        // The crash of a function that only made an argument is that function's.
        if finding.flaw.is_error() && culprit.as_ref().is_none_or(|it| it.function != self.bench.place) {
            return Ok(());
        }
        let failure = culprit.map(|it| it.failure);
        let question = |reason: &str| Decision::Question(reason.into());
        let decision = match failure {
            Some(failure) if failure.is_deliberate => {
                question("the code raises this itself; list it in `rejects` if the input is not valid")
            }
            _ if share >= FEW => question(UNMEANT),
            _ if !self.bench.has_guessed_inputs => {
                Decision::Suspect(1.0, "other inputs from the same domains give a result".into())
            }
            Some(failure) if failure.kind.is_fatal() => question("the input may be too large"),
            None if oddity == Oddity::NotANumber && self.is_overflow() => {
                Decision::Suspect(1.0, "only large numbers give a NaN, as in an overflow".into())
            }
            // A guessed domain is the likelier cause of what happens often.
            _ if !is_ordinary || oddity == Oddity::Nothing || share > FEW / 4.0 => {
                question("the input may not be valid")
            }
            _ => Decision::Suspect(0.5, "the input is like those that give a result".into()),
        };
        self.record(&candidate, decision, (vec![finding], share)).map(drop)
    }

    /// The valid range of a formula ends at a small number, such as 0 or 1.
    fn is_overflow(&self) -> bool {
        let nans = self.bench.reach.calls.iter().filter(|(_, it)| Oddity::of(it) == Some(Oddity::NotANumber));
        let is_large = |row: &[Value]| row.iter().all(|it| it.as_f64().is_some_and(|x| x.abs() > LARGE));
        let verdicts: Vec<bool> = nans.map(|(row, _)| is_large(row)).collect();
        verdicts.len() >= 3 && !verdicts.contains(&false)
    }

    /// Whether the candidate is a suspect or a near miss, or is accounted for by one. It then gets no guard.
    pub fn raise(&mut self, candidate: &Candidate, finding: Option<Finding>) -> Result<bool, Halt> {
        let is_akin = |other: &Candidate| {
            (other.identity.key == candidate.identity.key && other.partner == candidate.partner)
                || candidate.is_implied(&[other])
        };
        if self.suspects.iter().any(|(other, it)| !it.is_question && is_akin(other)) {
            self.tell(candidate, "dropped: a suspect has the same cause");
            return Ok(true);
        }
        // One fault breaks many relations, so the weaker kind of evidence is heard only if there is no other.
        let is_law = candidate.nature == Nature::Law && candidate.sign.is_none();
        let room = if self.options.all && !self.options.sets_spares_apart {
            4 * MOST_SUSPECTS
        } else if is_law {
            1
        } else {
            MOST_SUSPECTS
        };
        // Results that differ often have the same length.
        let is_of_length = !candidate.slots.is_empty() && self.labels.1[candidate.view] == "length";
        // Code that heeds order is often unmoved by one exchange. If it were not to heed it, `permute` would tell.
        let is_one_exchange = self.bench.has_guessed_inputs
            && (candidate.identity.form, candidate.rule.as_str()) == (Form::SwapItems, "equal");
        let is_hopeless = candidate.sign.is_none()
            && (candidate.nature == Nature::Tendency
                || is_of_length
                || is_one_exchange
                || (is_law && candidate.is_piecewise));
        if is_hopeless
            || self.count(false) >= room
            || (candidate.sign.is_none() && self.is_explained(candidate))
        {
            self.tell(
                candidate,
                "holds in part: nothing says that it was meant, or another relation explains it",
            );
            return Ok(false);
        }
        let Some(relation) = self.bench.compile(&candidate.text) else { return Ok(false) };
        let Observation { mut evidence, failures } = observe(&mut self.bench, candidate, &relation, finding)?;
        let Some(first) = failures.first() else { return Ok(false) };
        let failing = evidence.mixed.map_or(0.0, |it| it.failing);
        if is_law && failing > 0.01 && matches!(weigh(&evidence), Decision::Suspect(..)) {
            let zone = explain::zone(self.bench.session, &relation, first, self.explaining_time())?;
            let is_sharp = |zone: &explain::Zone| {
                failing <= 0.02 || zone.accuracy.precision().min(zone.accuracy.recall()) > 0.97
            };
            let is_slip = zone.map_or(failing <= 0.02, |zone| zone.is_accidental && is_sharp(&zone));
            evidence.is_slip = Some(is_slip && (failing <= 0.02 || candidate.identity.form != Form::Period));
        }
        let decision = weigh(&evidence);
        let is_suspect = matches!(decision, Decision::Suspect(..));
        Ok(self.record(candidate, decision, (failures, failing))? && (is_suspect || !is_law))
    }

    /// Negative numbers may be a wrong guess, whose failures drown the rare ones of a law that was meant.
    pub fn raise_without_negatives(&mut self, candidate: &Candidate) -> Result<(), Halt> {
        let is_drowned = candidate.sign.as_ref().is_some_and(|sign| candidate.share < sign.least);
        let relation =
            (is_drowned && self.bench.has_guessed_inputs).then(|| self.bench.compile(&candidate.text));
        let variables = relation.flatten().map(|it| it.variables).unwrap_or_default();
        let signed = variables.iter().filter(|it| {
            it.domain.fixed().and_then(Domain::range).is_some_and(|(lo, hi)| lo < 0.0 && hi > 0.0)
        });
        let mut guards: Vec<String> = signed.map(|it| format!("{} > 0", it.name)).collect();
        if guards.is_empty() {
            return Ok(());
        }
        guards.extend(candidate.text.when.iter().map(|it| format!("({})", it.content)));
        let mut narrow = Candidate { nature: Nature::Tendency, ..candidate.clone() };
        narrow.text.when = conjunction(guards.into_iter()).map(Into::into);
        match refute(&mut self.bench, &mut narrow)? {
            Fate::Refuted(finding) if !finding.flaw.is_error() => {
                self.raise(&narrow, Some(finding)).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn count(&self, questions: bool) -> usize {
        self.suspects.iter().filter(|(_, it)| it.is_question == questions).count()
    }

    /// Whether a relation that holds leaves this one no way to.
    fn is_explained(&self, candidate: &Candidate) -> bool {
        let held: Vec<&Candidate> = self.held.iter().map(|(it, _)| it).filter(|it| it.is_exact()).collect();
        let shares_a_slot = |it: &Candidate| it.slots.iter().any(|slot| candidate.slots.contains(slot));
        let is_shift = candidate.identity.is(OperatorClass::Translation)
            || candidate.identity.form == Form::Period
            || candidate.rule == "complement";
        candidate.is_implied(&held)
            || held.iter().any(|it| {
                // A function that is odd or even has to treat a shift differently on either side of zero.
                (it.is_akin(candidate) || (is_shift && it.identity.form == Form::Negate))
                    && (shares_a_slot(it) || candidate.slots.is_empty())
            })
    }

    fn explaining_time(&self) -> Duration {
        Duration::from_secs(1).min(self.bench.time_left() / 6)
    }

    /// Whether it stands in the report.
    fn record(
        &mut self,
        candidate: &Candidate,
        decision: Decision,
        (failures, failing): (Vec<Finding>, f64),
    ) -> Result<bool, Halt> {
        let (likelihood, reason, is_question) = match decision {
            Decision::Dropped(reason) => {
                self.tell(candidate, &format!("holds in part: {reason}"));
                return Ok(false);
            }
            Decision::Suspect(likelihood, reason) => (likelihood, reason, false),
            // The report has room for only a few questions, and crashes come first.
            Decision::Question(reason) => (f64::from(candidate.is_crash) + 1.0 - failing, reason, true),
        };
        self.tell(candidate, &format!("{}: {reason}", if is_question { "question" } else { "suspect" }));
        let is_asked = |(other, _): &(Candidate, _)| other.identity.key == candidate.identity.key;
        if is_question
            && !candidate.is_crash
            && (!self.options.all || self.options.sets_spares_apart)
            && (self.count(true) >= MOST_QUESTIONS || self.suspects.iter().any(is_asked))
        {
            self.unshown += 1;
            return Ok(true);
        }
        let Some(suspicion) = self.examine(&candidate.text, &failures[0], !is_question)? else {
            return Ok(false);
        };
        let mut suspicion =
            Suspicion { failing, likelihood, reason, is_question, is_crash: candidate.is_crash, ..suspicion };
        // A harmless cause must not mask a real one, so a failure that the condition does not cover is shown too.
        if let Some(zone) = suspicion.zone.as_ref().filter(|_| !is_question) {
            let names = self.bench.compile(&candidate.text).map(|it| it.variable_names()).unwrap_or_default();
            let covers = Formula::new(&zone.condition, &names);
            let other = failures
                .iter()
                .find(|it| covers.as_ref().is_some_and(|covers| !covers.is_true(&it.group.vars)));
            let guards = candidate
                .text
                .when
                .iter()
                .map(|it| format!("({})", it.content))
                .chain([format!("not ({})", zone.condition)]);
            let elsewhere =
                RelationText { when: conjunction(guards).map(Into::into), ..candidate.text.clone() };
            let other = other.map(|other| self.examine(&elsewhere, other, false)).transpose()?.flatten();
            suspicion.others.extend(other.map(|it| it.counterexample));
        }
        self.suspects.push((candidate.clone(), suspicion));
        Ok(true)
    }

    /// The failure, shrunk; and with `explains`, when it happens. `None` if it does not happen again.
    fn examine(
        &mut self,
        text: &RelationText,
        finding: &Finding,
        explains: bool,
    ) -> Result<Option<Suspicion>, Halt> {
        let Some(relation) = self.bench.compile(text) else { return Ok(None) };
        let judge = self.bench.session.judge(&relation, self.bench.session.draws("suspects"));
        let Some(finding) = self.bench.session.first_finding(&judge, vec![finding.group.vars.clone()])?
        else {
            return Ok(None);
        };
        let was_ordinary = self.bench.has_guessed_inputs && self.bench.is_ordinary_group(&finding.group);
        let confirmed = shrink_and_confirm(self.bench.session, &judge, finding.clone(), SHRINKING_TIME)?;
        if confirmed.status() == Status::Flaky {
            return Ok(None);
        }
        // Shrinking may slip to a degenerate input, which fails for a duller reason.
        let mut others = Vec::new();
        if explains && was_ordinary && !self.bench.is_ordinary_group(&confirmed.finding.group) {
            others.push(explain::describe(&judge.plan, crate::shrink::Confirmed::as_seen(finding)).0);
        }
        let can_explain = explains && confirmed.finding.flaw.fatal_kind().is_none();
        let zone = match can_explain && self.bench.affordable() >= AMPLE {
            true => explain::zone(self.bench.session, &relation, &confirmed.finding, self.explaining_time())?,
            false => None,
        };
        let time = PLOTTING_TIME.min(self.bench.time_left() / 6);
        let plot = || explain::scatter(self.bench.session, &relation, Some(&confirmed.finding), time).ok();
        let scatter = (can_explain && self.options.plots != Plots::None).then(plot).flatten();
        let code = explain::as_code(self.bench.session, &confirmed.finding.group);
        let (mut counterexample, message) = explain::describe(&judge.plan, confirmed);
        counterexample.code = code;
        let message = message.filter(|_| counterexample.calls.iter().any(|call| call.result.is_err()));
        let place = self.bench.reach.body.as_ref().map(|body| (body.file.clone(), body.lines[0]));
        Ok(Some(Suspicion {
            others,
            message,
            zone,
            scatter,
            place,
            ..Suspicion::question(counterexample, "")
        }))
    }
}
