//! From a conversation's outcomes to what discovery reports, in the names of the spec that they will be added to.

use std::collections::{HashMap, HashSet};

use super::conversation::Conversation;
use super::feedback::{WITHHELD, shown};
use super::folding::is_repeat;
use super::record::{Failed, Outcome, Record};
use super::verdict::Verdict;
use crate::discover::{Discovery, Found, Memory, Source, Suspicion};
use crate::engine::{Depth, Exploration};
use crate::model::Unanswered;
use crate::spec::{Merged, Relation, RelationText, Spec, merge};

/// The spec as it grows by what the relations need.
pub struct Gathering<'a> {
    pub spec: &'a mut Spec,
    pub discovery: &'a mut Discovery,
    /// The drafted functions whose guessed domains a model's may still replace.
    pub replaceable: &'a mut HashSet<String>,
    pub has_prefixes: bool,
}

impl Gathering<'_> {
    /// The relations that `is_new`. Those that hold are returned; the suspects and the questions are added.
    pub fn add(&mut self, talk: &Conversation<'_>, is_new: impl Fn(&str) -> bool) -> Vec<Found> {
        let (records, mut bugs) = ([&talk.record].into_iter().chain(&talk.record.pinned), HashMap::new());
        records.flat_map(|record| self.add_record((talk, record), &is_new, &mut bugs)).collect()
    }

    /// `bugs` has the place of each one's suspect, by the number that its verdicts share.
    fn add_record(
        &mut self,
        (talk, record): (&Conversation<'_>, &Record),
        is_new: impl Fn(&str) -> bool,
        bugs: &mut HashMap<usize, usize>,
    ) -> Vec<Found> {
        let (subject, mut holding) = (talk.subject, Vec::new());
        let Some(loaded) = &record.loaded else { return holding };
        let kept = record.outcomes.iter().filter(|(name, outcome)| is_new(name) && is_telling(outcome));
        let (texts, outcomes): (Vec<_>, Vec<_>) =
            kept.filter_map(|(name, own)| Some((loaded.standalone(name)?, own))).unzip();
        let own: HashSet<String> =
            subject.functions.iter().filter(|name| self.replaceable.contains(*name)).cloned().collect();
        // Other drafts may need the parameters that a model's declaration lacks.
        let keeps_makers = |merged: &Merged| {
            let makers = merged.spec.functions.iter().flat_map(|function| function.makers());
            makers.into_iter().all(|maker| merged.spec.functions[maker].params.is_some())
        };
        let merged = merge(self.spec, &loaded.spec, &texts, &own).ok().filter(keeps_makers);
        let merged = match merged.map_or_else(|| merge(self.spec, &loaded.spec, &texts, &HashSet::new()), Ok)
        {
            Ok(merged) => merged,
            Err(error) => {
                let cause = error.diagnostics.first().map(|first| first.message.as_str()).unwrap_or_default();
                self.discovery
                    .note(&subject.name, format!("the model's relations do not fit the spec: {cause}"));
                return holding;
            }
        };
        self.replaceable.retain(|name| !merged.functions.contains(name));
        *self.spec = merged.spec;
        let (memory, prose) = (Memory::of(self.spec), subject.prose());
        for (text, outcome) in merged.relations.into_iter().zip(outcomes) {
            let Ok(relation) = Relation::compile(text.clone(), &self.spec.functions) else { continue };
            let called = Vec::from_iter(relation.functions.iter().map(|&at| &self.spec.functions[at]));
            let function = called
                .iter()
                .map(|own| &own.name)
                .find(|name| subject.functions.contains(name))
                .unwrap_or(&subject.name);
            if memory.knows_text(&text) {
                self.discovery.known += 1;
                continue;
            }
            let has_prefix = self.has_prefixes && !text.name.starts_with(subject.name.as_str());
            let wanted =
                if has_prefix { format!("{}_{}", subject.name, text.name) } else { text.name.clone() };
            let text = RelationText { name: self.discovery.free_name(self.spec, &wanted), ..text };
            let mut found = Found {
                function: function.clone(),
                operator: "model".into(),
                origin: Source::Model,
                text,
                groups: 0,
                suspicion: None,
                kills: None,
            };
            let Outcome::Failed(failed) = outcome else {
                found.groups = if let Outcome::Holds(groups) = outcome { *groups } else { 0 };
                holding.push(found);
                continue;
            };
            let mut suspicion = suspicion(talk, failed, self.spec);
            match Verdict::weigh(failed.verdict.as_ref().map(|(verdict, _)| verdict), &prose) {
                Ok((evidence, reason)) => {
                    (found.text.why, suspicion.reason, suspicion.is_question) =
                        (Some(evidence), reason, false)
                }
                Err(reason) if suspicion.reason.is_empty() => suspicion.reason = reason,
                Err(_) => {}
            }
            let bug = failed.verdict.as_ref().map(|(_, bug)| *bug).filter(|_| !suspicion.is_question);
            match bug.map(|bug| *bugs.entry(bug).or_insert(self.discovery.relations.len())) {
                Some(at)
                    if let Some(first) =
                        self.discovery.relations.get_mut(at).and_then(|first| first.suspicion.as_mut()) =>
                {
                    first.others.push(suspicion.counterexample);
                }
                Some(_) => {
                    found.suspicion = Some(suspicion);
                    if is_repeat(&found, &self.discovery.relations) {
                        bugs.retain(|_, at| *at < self.discovery.relations.len());
                    } else {
                        self.discovery.relations.push(found);
                    }
                }
                None => self.discovery.questions.push(Found { suspicion: Some(suspicion), ..found }),
            }
        }
        holding
    }

    /// What the user should know of a conversation. Returns whether it gave a relation that could be judged.
    pub fn note(&mut self, talk: &Conversation<'_>) -> bool {
        let count = |test: fn(&Outcome) -> bool| {
            talk.record.outcomes.values().filter(|outcome| test(outcome)).count()
        };
        let is_usable = count(|outcome| !matches!(outcome, Outcome::Mistaken(_))) > 0;
        let mut note = |text: String| self.discovery.note(&talk.subject.name, text);
        talk.unanswered.iter().filter_map(Unanswered::note).for_each(&mut note);
        let mistakes = talk.record.mistakes();
        if talk.last.is_some() && talk.unanswered != Some(Unanswered::Awaited) && !mistakes.is_empty() {
            let lead = if is_usable {
                "parts of the model's reply are left out"
            } else {
                "the model gave no usable relation"
            };
            note(format!("{lead}: {}", super::prompts::clipped(&mistakes.join("; "), 900)));
        }
        let slow = count(|outcome| matches!(outcome, Outcome::TooSlow));
        if slow > 0 {
            note(format!("{slow} of the model's relations are left out, as too slow to be judged"));
        }
        let broken = count(|outcome| matches!(outcome, Outcome::Failed(_)) && !is_telling(outcome));
        if broken > 0 && talk.unanswered != Some(Unanswered::Awaited) {
            note(format!("{broken} of the model's relations are left out, as they cannot be evaluated"));
        }
        self.discovery.calls += talk.record.calls;
        is_usable
    }
}

fn is_telling(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Failed(failed) => failed.verdict.is_some() || !failed.failures[0].is_of_relation(),
        other => matches!(other, Outcome::Holds(_)),
    }
}

/// A question, until it is weighed.
fn suspicion(talk: &Conversation<'_>, failed: &Failed, spec: &Spec) -> Suspicion {
    let (first, subject) = (&failed.failures[0], talk.subject);
    let is_withheld = failed.verdict.is_none() && shown(&first.counterexample, None, subject, spec).is_none();
    let place = subject.source.first().filter(|_| subject.functions.len() == 1);
    Suspicion {
        failing: failed.share,
        // Before those of fixed laws, whose likelihoods are shares.
        likelihood: 2.0,
        others: failed.failures[1..].iter().map(|other| other.counterexample.clone()).collect(),
        place: place.and_then(|excerpt| Some((excerpt.file.clone()?, excerpt.line))),
        message: first.message.clone().filter(|_| first.is_error),
        zone: failed.zone.clone(),
        ..Suspicion::question(first.counterexample.clone(), if is_withheld { WITHHELD } else { "" })
    }
}

/// A function that no law could be tried on has been run all the same, if a model's relation calls it.
pub fn credit(discovery: &mut Discovery, spec: &Spec) {
    let own =
        discovery.relations.iter().chain(&discovery.questions).filter(|found| found.origin == Source::Model);
    let compiled = own.flat_map(|found| Relation::compile(found.text.clone(), &spec.functions));
    let called = compiled.flat_map(|relation| relation.functions).map(|at| &spec.functions[at]);
    let called = indexmap::IndexMap::<_, _>::from_iter(
        called.filter(|own| !own.is_reference).map(|own| (&own.location.symbol, own.label())),
    );
    for (symbol, label) in called {
        let exploration = |name: &str| Exploration {
            extent: None,
            depth: Depth::Shallow,
            ..Exploration::skipped(name, "only the model's relations called it")
        };
        match discovery.functions.iter_mut().find(|known| known.name == label || known.name == *symbol) {
            Some(known) if known.depth == Depth::Skipped => *known = exploration(&known.name),
            Some(_) => {}
            None => discovery.functions.push(exploration(&label)),
        }
    }
}
