//! The check before writing. A relation is written only once `check` has passed it on several fresh seeds, in the spec
//! as it will then be. Inputs on which a call fails are kept out by a constraint, which is written with it.

use std::collections::{HashSet, VecDeque};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::constrain::constraint_for;
use super::crashes::{self, Culprit};
use super::result::{Discovery, Found, Suspicion};
use super::weigh::Reason;
use crate::check::{Checker, Memory, Phase, RelationReport, Settings};
use crate::domain::Dice;
use crate::engine::{Budget, Progress, Session, Status};
use crate::lang::{FunctionId, Value};
use crate::spec::{Constraint, Relation, RelationText, Spec, SpecError, with_constraints};
use crate::target::{Cancel, Halt};

/// The usual checks that a relation must pass, each on its own seed: its share of `ALL_CHECKS`, within these bounds.
const CHECKS: RangeInclusive<usize> = 5..=16;
const ALL_CHECKS: usize = 320;
const BRIEF_CHECKS: usize = 3;
/// No further check of a relation starts after this long. A slow one has by then had twice a usual check's time.
const ENOUGH_TIME: Duration = Duration::from_secs(15);
/// An error does not end a check, so a short one comes first. It is also the last.
const SHORT_CHECK: Budget = Budget { groups: 1000, ..Budget::USUAL };
/// Each call is a load on someone else, so a service gets only this.
const SERVICE_CHECK: Budget = Budget { groups: 100, ..Budget::USUAL };
/// The groups into which the values of another relation's failure are put.
const HOSTS: usize = 8;

pub struct Vetting<'a> {
    pub seed: u64,
    pub jobs: usize,
    pub calls: u64,
    pub cancel: &'a Cancel,
    /// Relations that will be written whatever is found here.
    pub accepted: &'a [RelationText],
    /// It counts the relations that are done.
    pub progress: &'a Progress,
}

/// A relation that waits for its checks.
struct Turn {
    found: Found,
    /// It has passed them. It is left to try it with the constraints and the failures that were found later.
    is_last: bool,
}

enum Outcome {
    Passed(u64),
    /// A constraint was added, with which it may pass.
    Constrained,
    Withheld(String),
    OutOfTime,
}

/// A failing group, which may also fail the other relations of its functions.
struct Witness {
    functions: Vec<FunctionId>,
    vars: Vec<(String, Value)>,
}

struct Vetter<'a> {
    spec: &'a Spec,
    discovery: &'a mut Discovery,
    seed: u64,
    checks: u64,
    checks_each: usize,
    witnesses: Vec<Witness>,
    /// A constraint on these would weaken a relation that the user has accepted.
    settled: HashSet<FunctionId>,
    /// These fail on some inputs, and no constraint keeps those out.
    unsafe_functions: HashSet<FunctionId>,
}

/// Leaves in `discovery` only the relations that pass, and adds the constraints that they need.
pub fn vet(spec: &Spec, discovery: &mut Discovery, vetting: &Vetting<'_>) -> Result<(), SpecError> {
    vet_within(spec, discovery, vetting, CHECKS)
}

/// As [`vet`], for someone who waits for all of them, and can add relations but no constraints.
pub fn vet_briefly(spec: &Spec, discovery: &mut Discovery, vetting: &Vetting<'_>) -> Result<(), SpecError> {
    vet_within(spec, discovery, vetting, BRIEF_CHECKS..=BRIEF_CHECKS)?;
    for found in std::mem::take(&mut discovery.relations) {
        if found.suspicion.is_some()
            || discovery.constraints_for(spec, std::slice::from_ref(&found.text)).is_empty()
        {
            discovery.relations.push(found);
            continue;
        }
        discovery
            .note(&found.function, "some relations need a constraint, which `mumt discover --write` adds");
    }
    Ok(())
}

fn vet_within(
    spec: &Spec,
    discovery: &mut Discovery,
    vetting: &Vetting<'_>,
    checks: RangeInclusive<usize>,
) -> Result<(), SpecError> {
    let functions_of = |text: &RelationText| {
        Relation::compile(text.clone(), &spec.functions)
            .map(|relation| relation.functions)
            .unwrap_or_default()
    };
    let own = spec.relations.iter().map(|relation| &relation.text).chain(vetting.accepted);
    let settled = own.flat_map(functions_of).collect();
    let offers = discovery.relations.extract_if(.., |found| found.suspicion.is_none());
    let mut waiting: VecDeque<Turn> = offers.map(|found| Turn { found, is_last: false }).collect();
    let (offered, mut passed, mut calls_left) = (waiting.len(), Vec::new(), vetting.calls);
    let (witnesses, unsafe_functions) = Default::default();
    let checks_each = (ALL_CHECKS / offered.max(1)).clamp(*checks.start(), *checks.end());
    let mut vetter = Vetter {
        spec,
        discovery,
        seed: vetting.seed,
        checks: 0,
        checks_each,
        witnesses,
        settled,
        unsafe_functions,
    };
    while !waiting.is_empty() {
        let written = with_constraints(spec, &vetter.discovery.constraints)?;
        let needed = waiting.iter().flat_map(|turn| functions_of(&turn.found.text));
        let mut session = Session::start(&written, needed, (vetting.seed, vetting.jobs), vetting.cancel)?;
        session.limit(vetting.cancel, calls_left);
        while let Some(Turn { found, is_last }) = waiting.pop_front() {
            let outcome = vetter.try_out(&mut session, &found, is_last)?;
            match outcome {
                Outcome::Constrained => {
                    waiting.push_front(Turn { found, is_last });
                    break;
                }
                Outcome::Passed(_) | Outcome::OutOfTime if is_last => passed.push(found),
                Outcome::Passed(groups) => {
                    waiting.push_back(Turn { found: Found { groups, ..found }, is_last: true })
                }
                Outcome::Withheld(why) => vetter.withhold(&found, &why),
                Outcome::OutOfTime => {
                    vetter.withhold(&found, "time ran out, or `--calls` did, before the check")
                }
            }
            if !is_last {
                vetting.progress.advance();
            }
        }
        vetter.discovery.calls += calls_left - session.calls_left();
        calls_left = session.calls_left();
    }
    for found in passed {
        match vetter.unsafe_call(&functions_of(&found.text)) {
            Some(why) => vetter.withhold(&found, &why),
            None => vetter.discovery.relations.push(found),
        }
    }
    if discovery.relations.iter().filter(|found| found.suspicion.is_none()).count() < offered {
        // It was that of more relations.
        discovery.score = None;
    }
    Ok(())
}

impl Vetter<'_> {
    fn try_out(
        &mut self,
        session: &mut Session<'_>,
        found: &Found,
        is_last: bool,
    ) -> Result<Outcome, SpecError> {
        let spec = session.spec;
        let relation = Relation::compile(found.text.clone(), &spec.functions)
            .map_err(|mistakes| spec.error(mistakes))?;
        if let Some(why) = self.unsafe_call(&relation.functions) {
            return Ok(Outcome::Withheld(why));
        }
        let Ok(mut input) = self.borrowed_failure(session, &relation) else { return Ok(Outcome::OutOfTime) };
        let (start, mut groups) = (Instant::now(), 0);
        let (first, further) =
            match relation.functions.iter().any(|&called| spec.functions[called].is_service()) {
                true => (SERVICE_CHECK, 0),
                false => (SHORT_CHECK, if is_last { 0 } else { self.checks_each }),
            };
        for budget in [first].into_iter().chain(std::iter::repeat_n(Budget::USUAL, further)) {
            self.checks += 1;
            // Each check grows its own corpus, so the relations of a function do not repeat each other's search.
            session.seed = Dice::stream(self.seed, &format!("check {}", self.checks));
            let settings = Settings { explains: false, memory: Memory::Ignore, ..Settings::default() };
            let mut checker = Checker::new(session, settings).starting_with(input.take());
            let report = checker.check(&relation, budget, &Progress::default())?;
            // A search that stops short of its own time has run out of calls.
            let lacks_calls = report.cut_short.contains(&Phase::Search) && Some(report.time) < budget.time;
            let is_cut = session.cancel().is_requested() || lacks_calls;
            match report.status {
                Status::Holds | Status::Untested if is_cut => return Ok(Outcome::OutOfTime),
                Status::Holds => groups += report.groups,
                _ => {
                    return Ok(self
                        .after_failure(session, found, &relation, report)
                        .unwrap_or(Outcome::OutOfTime));
                }
            }
            if start.elapsed() >= ENOUGH_TIME && budget.groups > SHORT_CHECK.groups {
                break;
            }
        }
        Ok(Outcome::Passed(groups))
    }

    fn unsafe_call(&self, functions: &[FunctionId]) -> Option<String> {
        let name = &self.spec.functions
            [*functions.iter().find(|called| self.unsafe_functions.contains(called))?]
        .name;
        Some(format!("`{name}` fails on some inputs. Mend it, or give it `requires` or `rejects`"))
    }

    /// A group that fails, made of the values with which another relation did.
    fn borrowed_failure(
        &self,
        session: &mut Session<'_>,
        relation: &Relation,
    ) -> Result<Option<Vec<Value>>, Halt> {
        let is_akin = |witness: &&Witness| {
            witness.functions.iter().any(|function| relation.functions.contains(function))
        };
        let witnesses: Vec<&Witness> = self.witnesses.iter().filter(is_akin).collect();
        if witnesses.is_empty() {
            return Ok(None);
        }
        let judge = session.judge(relation, session.draws("borrowing"));
        let (hosts, mut points) = (judge.plan.sample(HOSTS), indexmap::IndexSet::new());
        for witness in witnesses {
            for host in &hosts {
                let value = |(variable, own): (&crate::spec::Variable, &Value)| {
                    witness
                        .vars
                        .iter()
                        .find(|(name, _)| *name == variable.name)
                        .map_or(own, |(_, value)| value)
                        .clone()
                };
                let mut point: Vec<Value> = relation.variables.iter().zip(&host.vars).map(value).collect();
                points.extend(relation.admit(&mut point).then_some(point));
            }
        }
        Ok(session.first_finding(&judge, points.into_iter().collect())?.map(|finding| finding.group.vars))
    }

    fn after_failure(
        &mut self,
        session: &mut Session<'_>,
        found: &Found,
        relation: &Relation,
        report: RelationReport,
    ) -> Result<Outcome, Halt> {
        let verdict = format!("`check` says {}", report.status.name());
        let Some(counterexample) = report.counterexample.filter(|_| report.status != Status::Flaky) else {
            return Ok(Outcome::Withheld(
                report.message.map_or(verdict.clone(), |why| format!("{verdict}: {why}")),
            ));
        };
        self.witnesses
            .push(Witness { functions: relation.functions.clone(), vars: counterexample.vars.clone() });
        let vars = counterexample.vars.iter().map(|(_, value)| value.clone()).collect();
        let judge = session.judge(relation, session.draws("borrowing"));
        let finding = session.first_finding(&judge, vec![vars])?;
        if let Some(culprit) = finding.as_ref().and_then(Culprit::of) {
            return self.constrain(session, &culprit);
        }
        let message = report.message.filter(|_| report.status == Status::Error);
        let suspicion = Some(Suspicion {
            message,
            ..Suspicion::question(counterexample, &Reason::FailedLongCheck.to_string())
        });
        self.discovery.questions.push(Found { suspicion, ..found.clone() });
        Ok(Outcome::Withheld("they fail on rare inputs, as the questions show".into()))
    }

    fn constrain(&mut self, session: &mut Session<'_>, culprit: &Culprit<'_>) -> Result<Outcome, Halt> {
        let function = culprit.function;
        if !culprit.failure.is_deliberate {
            let args: Vec<Value> = culprit.args.iter().map(Value::to_recipes).collect();
            crashes::ask(session, (function, &args), 0.0, self.discovery)?;
        }
        let known = &mut self.discovery.constraints;
        // A service's errors are never a matter of course.
        let is_open = !self.settled.contains(&function) && !self.spec.functions[function].is_service();
        let constraint = if is_open { constraint_for(session, culprit, known)? } else { None };
        // The user's seeds may break it.
        let fits = |new: &Constraint| with_constraints(self.spec, std::slice::from_ref(new)).is_ok();
        if let Some(new) = constraint.filter(|new| !known.contains(new) && fits(new)) {
            known.push(new);
            return Ok(Outcome::Constrained);
        }
        self.unsafe_functions.insert(function);
        Ok(Outcome::Withheld(self.unsafe_call(&[function]).unwrap_or_default()))
    }

    fn withhold(&mut self, found: &Found, why: &str) {
        self.discovery.note(&found.function, format!("some relations are not offered: {why}"));
    }
}
