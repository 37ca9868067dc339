//! One function's domains, improved a parameter at a time.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::choices::{self, Choice, Neighbours};
use super::constraints;
use super::sequences::{ITEM, takes_anything};
use super::trial::{Learning, Trials, is_good, merit};
use super::widening::{Widening, united};
use crate::domain::{DraftDomain, TypeKind};
use crate::engine::{ENOUGH_LINES, Reach, answer};
use crate::init::draft::{Draft, DraftFunction, DraftParam, Sequence};
use crate::init::examples::{Given, distinct};
use crate::lang::Value;
use crate::languages::{Origin, Parameter, Signature};
use crate::target::{Feature, Outcome};

/// Calls for a trial, and for the last one, from which constraints are learnt.
const GLANCE: usize = 32;
const LONG_LOOK: usize = 200;
/// A later choice must be this much better, since the earlier is the likelier.
const MARGIN: f64 = 1.2;
const MOST_RESULTS: usize = 6;

pub struct Lesson {
    pub function: DraftFunction,
    /// A few of its answers.
    pub results: Vec<Value>,
    pub effect: Option<String>,
    /// Other functions' results would be of no use to it.
    pub is_settled: bool,
}

/// Each goes on from what the one before it left.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    First,
    /// Other functions' results are tried.
    Fed,
    /// Objects on which methods have run are tried.
    Filled,
}

pub fn study(
    draft: &Draft,
    name: &str,
    (neighbours, round): (&Neighbours, Round),
    (learning, calls_left): (Learning<'_>, &Arc<AtomicU64>),
) -> Lesson {
    let known = draft.functions.iter().find(|function| function.name == name).cloned().unwrap_or_default();
    let signature = known.signature.clone().unwrap_or_default();
    let mut trials = Trials::new(draft, learning.seed, learning.cancel.clone(), calls_left);
    let function = DraftFunction { requires: Vec::new(), rejects: Vec::new(), ..known.clone() };
    let Some(best) = trials.run(&function, GLANCE) else {
        return Lesson {
            function: known,
            results: vec![Value::None],
            effect: trials.effect,
            is_settled: true,
        };
    };
    let mut study = Study { trials, signature: &signature, neighbours, function, best };
    if round != Round::First {
        if round == Round::Fed {
            study.feed()
        } else {
            study.fill(&draft.sequences)
        }
        let domains = study.function.params.iter().map(|param| &param.domain);
        if domains.eq(known.params.iter().map(|param| &param.domain)) {
            return Lesson {
                function: known,
                results: distinct(study.best.answers().take(1).cloned()),
                effect: study.trials.effect,
                is_settled: false,
            };
        }
    } else {
        study.settle_kinds();
    }
    study.keep_accepted();
    study.make_counts_whole();
    study.add_options();
    study.widen();
    let Study { mut trials, mut function, best, .. } = study;
    let last = trials.run(&function, LONG_LOOK).unwrap_or(best);
    let names: Vec<String> = function.params.iter().map(|param| param.name.clone()).collect();
    (function.requires, function.rejects) =
        (constraints::requires(&names, &last), constraints::rejects(&last, &signature.raises));
    function.crash = constraints::crash(&last, &signature.raises);
    let answers = distinct(last.answers().filter(|value| !value.is_nothing()).cloned());
    let results = answers.iter().step_by(answers.len().div_ceil(MOST_RESULTS).max(1)).cloned().collect();
    let has_many_inputs =
        last.acceptance() >= 0.4 || (!function.requires.is_empty() && last.has_enough_inputs());
    let is_settled =
        names.is_empty() || (has_many_inputs && last.is_varied() && last.line_share() >= ENOUGH_LINES);
    Lesson { function, results, effect: trials.effect, is_settled }
}

struct Study<'a> {
    trials: Trials<'a>,
    signature: &'a Signature,
    neighbours: &'a Neighbours,
    function: DraftFunction,
    /// What `function` reaches.
    best: Reach,
}

impl<'a> Study<'a> {
    fn drafted(&self, param: &Parameter) -> Option<&DraftParam> {
        self.function.position(param).map(|at| &self.function.params[at])
    }

    /// The drafted parameters whose domains may be wrong.
    fn open(&self) -> Vec<&'a Parameter> {
        self.signature
            .params
            .iter()
            .filter(|param| self.drafted(param).is_some() && !param.kind.is_exact())
            .collect()
    }

    fn is_complete(&self) -> bool {
        is_good(&self.best) && self.best.unreached().is_empty()
    }

    /// The function with these changes. `None` if that would leave a gap among arguments that go by position.
    fn with(&self, changes: &[(&Parameter, Choice)]) -> Option<DraftFunction> {
        let mut function =
            DraftFunction { params: Vec::new(), left_out: Vec::new(), ..self.function.clone() };
        let mut gap: Vec<&Parameter> = Vec::new();
        for param in &self.signature.params {
            let changed =
                changes.iter().find(|(own, _)| own.name == param.name).map(|(_, choice)| DraftParam {
                    is_guess: true,
                    ..DraftParam::new(&param.name, choice.domain.clone(), choice.origin)
                });
            let Some(own) = changed.or_else(|| self.drafted(param).cloned()) else {
                gap.push(param);
                continue;
            };
            for skipped in gap.drain(..gap.len() * usize::from(!function.has_keywords)) {
                let domain = DraftDomain::OneOf(vec![skipped.has_default.then(|| skipped.default.clone())?]);
                function.params.push(DraftParam::new(&skipped.name, domain, Origin::Default));
            }
            function.params.push(own);
        }
        function.left_out = gap.iter().map(|skipped| skipped.name.clone()).collect();
        Some(function)
    }

    /// Tries the changes, and keeps them if `is_better` than the best so far.
    fn attempt(
        &mut self,
        changes: &[(&Parameter, Choice)],
        is_better: impl Fn(&Reach, &Reach) -> bool,
    ) -> bool {
        let is_new = changes
            .iter()
            .any(|(param, choice)| self.drafted(param).is_none_or(|own| own.domain != choice.domain));
        let tried = self
            .with(changes)
            .filter(|_| is_new)
            .and_then(|function| Some((self.trials.run(&function, GLANCE)?, function)));
        let better = tried.filter(|(reach, _)| is_better(reach, &self.best));
        better.map(|better| (self.best, self.function) = better).is_some()
    }

    fn settle_kinds(&mut self) {
        let required =
            self.open().into_iter().filter(|param| !param.optional || self.function.params.len() == 1);
        // Examples may be valid only together.
        let shaped = |param: &'a Parameter| {
            let given = Given::to(param, self.signature)?;
            Some((param, Choice { domain: DraftDomain::Near(given.values), origin: given.origin }))
        };
        let together: Vec<_> = required.filter_map(shaped).collect();
        if !is_good(&self.best) {
            self.attempt(&together, outdoes);
        }
        let known = choices::catalogued(self.signature);
        if self.attempt(&known, |reach, _| is_good(reach) && reach.acceptance() > 0.9) {
            return;
        }
        let (signature, neighbours) = (self.signature, self.neighbours);
        self.climb(&self.open(), |param| {
            [choices::grounded(param, signature, neighbours), choices::usual(param)].concat()
        });
    }

    fn feed(&mut self) {
        let (function, neighbours) = (self.function.clone(), self.neighbours);
        let required: Vec<&Parameter> = self.open().into_iter().filter(|param| !param.optional).collect();
        self.climb(&required, |param| neighbours.fed(&function, param));
    }

    /// An empty queue has nothing to pop, nor a key that is drawn from a wide range anything to find.
    fn fill(&mut self, sequences: &[Sequence]) {
        let (mut objects, mut keys) = (Vec::new(), Vec::new());
        for (param, own) in
            self.signature.params.iter().filter_map(|param| Some((param, self.drafted(param)?)))
        {
            match sequences.iter().find(|calls| own.domain == DraftDomain::Named(calls.of.clone())) {
                Some(calls) => {
                    let domain = DraftDomain::Applied(own.domain.clone().into(), calls.name.clone());
                    objects.push((param, Choice { domain, origin: Origin::Trial }));
                }
                None if takes_anything(own) => {
                    keys.push((param, Choice { domain: ITEM, origin: Origin::Trial }))
                }
                None => {}
            }
        }
        self.attempt(&objects, outdoes);
        self.attempt(&[objects, keys].concat(), outdoes);
    }

    /// Gives each choice to all untyped parameters at once, and then to each parameter alone.
    fn climb(&mut self, params: &[&'a Parameter], choices_of: impl Fn(&Parameter) -> Vec<Choice>) {
        let all: Vec<(&Parameter, Vec<Choice>)> =
            params.iter().map(|param| (*param, choices_of(param))).collect();
        let unknown: Vec<_> = all
            .iter()
            .filter(|(param, _)| !param.optional && Given::to(param, self.signature).is_none())
            .collect();
        for choice in unknown.first().filter(|_| unknown.len() > 1).map_or(&[][..], |first| &first.1) {
            let takers = unknown
                .iter()
                .filter(|(_, own)| own.contains(choice))
                .map(|(param, _)| (*param, choice.clone()));
            let changes: Vec<_> = takers.collect();
            if changes.len() > 1 && !self.is_complete() {
                self.attempt(&changes, outdoes);
            }
        }
        // One parameter's choice may have been judged while another was wrong.
        for _ in 0..all.len().min(2) {
            let mut has_moved = false;
            for (param, own) in &all {
                let is_given = Given::to(param, self.signature).is_some();
                for choice in own {
                    // What the author gave is only ever added to. Booleans pass for numbers, and often equal each other,
                    // which reaches extra lines; so they never replace a domain that works.
                    let is_guess = !param.optional && choice.domain != DraftDomain::Bool;
                    if self.is_complete() || (is_good(&self.best) && (is_given || !is_guess)) {
                        continue;
                    }
                    has_moved |= self.attempt(&[(param, choice.clone())], outdoes);
                }
            }
            if !has_moved || is_good(&self.best) {
                break;
            }
        }
    }

    /// Examples that were only guessed give way to inputs that the function took, those that led somewhere first.
    fn keep_accepted(&mut self) {
        for param in self.open() {
            let Some(at) = self.function.position(param) else {
                continue;
            };
            let DraftParam { domain, origin, .. } = self.function.params[at].clone();
            let is_borrowed = matches!(origin, Origin::Code | Origin::Namesake | Origin::Results)
                && matches!(domain, DraftDomain::Near(_));
            let is_lossy = self.best.acceptance() > 0.0 && self.best.acceptance() < 0.6;
            let Some(reach) = (is_borrowed && is_lossy)
                .then(|| self.trials.run_with(&self.function, LONG_LOOK, Reach::default()))
                .flatten()
            else {
                continue;
            };
            let leading = reach.firsts.iter().filter_map(|(place, _)| reach.calls.get_index(*place));
            let accepted = leading.chain(&reach.calls).filter(|(_, outcome)| answer(outcome).is_some());
            let kept: Vec<Value> =
                distinct(accepted.map(|(row, _)| row[at].clone())).into_iter().take(12).collect();
            self.attempt(&[(param, Choice { domain: DraftDomain::Near(kept), origin })], |reach, best| {
                reach.acceptance() > best.acceptance()
            });
        }
    }

    /// A number whose fraction the function drops is a count, as where a language has one type for both.
    fn make_counts_whole(&mut self) {
        for param in self.open().into_iter().filter(|param| param.kind.kind != TypeKind::Float) {
            let is_guessed_float =
                |own: &DraftParam| own.is_guess && matches!(own.domain, DraftDomain::Float(..));
            let place = self.function.position(param).filter(|&at| at > 0);
            let Some(at) = place.filter(|&at| is_guessed_float(&self.function.params[at])) else { continue };
            let Some(reach) = self.trials.run(&self.function, GLANCE).filter(is_good) else { continue };
            let truncated = |(row, outcome): (&Vec<Value>, &Outcome)| {
                let number = row[at].as_f64().filter(|x| x.fract() != 0.0 && answer(outcome).is_some())?;
                let with = |number: f64| crate::domain::simplify::replaced(row, at, Value::Float(number));
                Some((with(number.trunc()), with(number.trunc() + 1.0), outcome.clone()))
            };
            let (below, above, outcomes): (Vec<_>, Vec<_>, Vec<_>) =
                reach.calls.iter().filter_map(truncated).collect();
            if outcomes.len() >= 4
                && self.trials.call(&below).as_ref() == Some(&outcomes)
                && self.trials.call(&above).is_some_and(|others| others != outcomes)
            {
                let choice = Choice { domain: DraftDomain::Int(-100.0, 100.0), origin: Origin::Trial };
                self.attempt(&[(param, choice)], |reach, _| is_good(reach));
            }
        }
    }

    fn add_options(&mut self) {
        for param in self.signature.params.iter().filter(|param| param.optional) {
            if self.drafted(param).is_none() && self.best.acceptance() > 0.0 {
                let grounded = choices::like_default(param).into_iter().chain(choices::grounded(
                    param,
                    self.signature,
                    self.neighbours,
                ));
                let guessed = choices::usual(param)
                    .into_iter()
                    .filter(|_| param.default == Value::None && !self.best.unreached().is_empty());
                let all: Vec<Choice> = grounded.chain(guessed).collect();
                for Choice { domain, origin } in all {
                    let is_nullable = param.has_default
                        && param.default == Value::None
                        && !matches!(domain, DraftDomain::Optional(_));
                    let is_taken = |reach: &Reach, best: &Reach| {
                        reach.acceptance() >= 0.3 * best.acceptance()
                            && reach.fatal().is_none()
                            && (!matches!(origin, Origin::Trial | Origin::Namesake)
                                || (is_good(reach)
                                    && reach.acceptance() >= 0.7 * best.acceptance()
                                    && has_new_lines(reach, best)))
                    };
                    let before = self.best.features.clone();
                    if self.attempt(&[(param, Choice { domain: domain.clone(), origin })], is_taken) {
                        if is_nullable {
                            self.attempt(
                                &[(param, Choice { domain: DraftDomain::Optional(domain.into()), origin })],
                                |_, _| true,
                            );
                        }
                        self.best.features.extend(before);
                        break;
                    }
                }
            }
            self.add_words(param);
        }
    }

    /// Gives an option those of the code's words that take it somewhere new.
    fn add_words(&mut self, param: &Parameter) {
        let given = Given::to(param, self.signature).map(|given| given.values).unwrap_or_default();
        let known = distinct(param.has_default.then(|| param.default.clone()).into_iter().chain(given));
        let words = Vec::from_iter(choices::words(param, self.signature));
        let is_listed = |part: &DraftDomain| {
            matches!(part, DraftDomain::OneOf(_) | DraftDomain::Callbacks(_)).then_some(())
        };
        let has_other_kind = self.drafted(param).is_some_and(|own| own.domain.find(is_listed).is_empty());
        let choice =
            |values: &[Value]| Choice { domain: DraftDomain::OneOf(values.to_vec()), origin: Origin::Code };
        let Some(function) =
            self.with(&[(param, choice(&words))]).filter(|_| !words.is_empty() && !has_other_kind)
        else {
            return;
        };
        // The same calls with nonsense in place of the words show what any text would do.
        let nonsense: Vec<Value> = (0..words.len()).map(|at| format!("zq{at}").into()).collect();
        let count = GLANCE + 6 * words.len();
        let Some(control) =
            self.with(&[(param, choice(&nonsense))]).and_then(|control| self.trials.run(&control, count))
        else {
            return;
        };
        let is_checked = control.acceptance() < 0.5 * self.best.acceptance();
        let Some(reach) =
            self.trials.run_with(&function, count, Reach { is_coarse: is_checked, ..Reach::default() })
        else {
            return;
        };
        let Some(at) = function.position(param) else {
            return;
        };
        let is_answered = |word: &&Value| {
            let own = || reach.calls.iter().filter(|(row, _)| row[at] == **word);
            let answered = own().filter(|(_, outcome)| answer(outcome).is_some()).count();
            answered > 0 && answered as f64 >= 0.7 * self.best.acceptance() * own().count() as f64
        };
        let mut useful: Vec<Value> = words.iter().filter(is_answered).cloned().collect();
        if !is_checked {
            let is_new = |feature: &Feature| {
                !self.best.features.contains(feature) && !control.features.contains(feature)
            };
            let firsts = reach.firsts.iter().filter(|(_, features)| features.iter().any(is_new));
            let leading: Vec<&Value> =
                firsts.filter_map(|(place, _)| Some(&reach.calls.get_index(*place)?.0[at])).collect();
            useful.retain(|word| leading.contains(&word));
        }
        useful.retain(|word| {
            word.as_text().is_some_and(|text| {
                text.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
            })
        });
        if !useful.is_empty() {
            self.attempt(&[(param, choice(&distinct(known.into_iter().chain(useful))))], |reach, best| {
                reach.acceptance() >= 0.5 * best.acceptance()
            });
        }
    }

    /// Widens domains for the lines that are left: to other sizes and signs first, and to other kinds only at need.
    fn widen(&mut self) {
        for param in self.open() {
            let Some(DraftParam { domain, origin, .. }) = self.drafted(param).cloned() else { continue };
            let is_from_examples = !matches!(origin, Origin::Type | Origin::Trial | Origin::Default);
            for widening in Widening::ALL.into_iter().filter(|widening| widening.of(&domain) != domain) {
                // Both signs are worth keeping just because the function accepts them.
                let is_likely = widening == Widening::BothSigns;
                let is_better = |reach: &Reach, best: &Reach| {
                    let loses_nothing = is_likely
                        && is_from_examples
                        && !param.optional
                        && reach.acceptance() >= best.acceptance().max(0.95);
                    reach.fatal().is_none()
                        && reach.acceptance() >= 0.25 * best.acceptance()
                        && (has_new_lines(reach, best) || loses_nothing)
                };
                let current = self.drafted(param).map(|own| own.domain.clone()).unwrap_or_default();
                let (before, choice) =
                    (self.best.features.clone(), Choice { domain: widening.of(&current), origin });
                if (is_likely || !self.best.unreached().is_empty())
                    && self.attempt(&[(param, choice)], is_better)
                {
                    self.best.features.extend(before);
                }
            }
        }
        if self.best.line_share() < ENOUGH_LINES {
            let longer = self.trials.run(&self.function, LONG_LOOK);
            self.best.features.extend(longer.into_iter().flat_map(|reach| reach.features));
        }
        for param in &self.signature.params {
            let fed = if param.optional { Vec::new() } else { self.neighbours.fed(&self.function, param) };
            let mut others =
                [choices::grounded(param, self.signature, self.neighbours), fed, choices::usual(param)]
                    .concat();
            let is_open = self.open().iter().any(|open| open.name == param.name);
            others.retain(|choice| is_open && (choice.domain != DraftDomain::Bool || param.optional));
            // Much code takes one value or a list of them, whatever bounds each has.
            let single = self
                .drafted(param)
                .filter(|own| matches!(own.domain, DraftDomain::Int(..) | DraftDomain::Float(..)));
            others.splice(
                ..0,
                single.map(|own| Choice {
                    domain: DraftDomain::list(own.domain.clone(), 1, 5),
                    origin: own.origin,
                }),
            );
            for other in others {
                let Some(own) =
                    self.drafted(param).cloned().filter(|_| self.best.line_share() < ENOUGH_LINES)
                else {
                    return;
                };
                let Some(reach) =
                    self.with(&[(param, other.clone())]).and_then(|trial| self.trials.run(&trial, GLANCE))
                else {
                    continue;
                };
                if reach.acceptance() >= 0.2 && reach.fatal().is_none() && has_new_lines(&reach, &self.best) {
                    let both = Choice { domain: united(own.domain, other.domain), origin: own.origin };
                    self.function = self.with(&[(param, both)]).unwrap_or_else(|| self.function.clone());
                    self.best.features.extend(reach.features);
                }
            }
        }
    }
}

/// Once most calls are answered, only more of the function's own lines can speak for another domain.
fn outdoes(reach: &Reach, best: &Reach) -> bool {
    match (is_good(reach), is_good(best)) {
        (true, true) => {
            reach.line_share() > best.line_share() && merit(reach) > merit(best) && !reach.is_exhausted
        }
        (false, true) => false,
        _ => merit(reach) > MARGIN * merit(best),
    }
}

fn has_new_lines(reach: &Reach, best: &Reach) -> bool {
    best.unreached().into_iter().any(|line| reach.features.contains(&(line as Feature)))
}
