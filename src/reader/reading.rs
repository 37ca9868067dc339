//! All subjects of a spec: their conversations, several at a time, and what comes of them.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};

use super::conversation::Conversation;
use super::findings::{Gathering, credit};
use super::folding::is_repeat;
use super::harden::harden;
use super::second_opinion;
use super::subject::Subject;
use super::table::Table;
use crate::discover::{Discovery, Found, Source};
use crate::engine::Progress;
use crate::model::{Asker, Unanswered, tokens_in};
use crate::score::Mutant;
use crate::spec::Spec;
use crate::target::Cancel;
use crate::threads::share_out;

/// Conversations at once. Most of them wait for the model.
const AT_ONCE: usize = 6;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub seed: u64,
    pub jobs: usize,
    pub cancel: &'a Cancel,
    /// The spec is a draft, whose domains the model's may replace.
    pub is_draft: bool,
}

pub struct Reader<'a> {
    subjects: &'a [Subject],
    table: Table<'a>,
    first_prompts: Vec<String>,
    talks: Vec<Conversation<'a>>,
    replaceable: HashSet<String>,
    /// Some prompt got no reply.
    pub is_unfinished: bool,
    /// Some reply had a relation that could be judged.
    pub was_of_use: bool,
}

impl<'a> Reader<'a> {
    /// Writes the first prompts, and sends nothing.
    pub fn new(subjects: &'a [Subject], spec: &'a Spec, asker: &'a Asker, settings: Settings<'a>) -> Self {
        // State may live outside the process, and a service has its own limit on requests.
        let must_wait =
            spec.functions.iter().any(|own| own.is_stateful() || own.is_service() || own.workers == 1);
        let turns = if must_wait { 1 } else { settings.jobs.min(subjects.len()).max(1) };
        let Settings { seed, cancel, .. } = settings;
        let table = Table {
            asker,
            spec,
            seed,
            jobs: settings.jobs / turns,
            cancel,
            turns: (Mutex::new(turns), Condvar::new()),
        };
        let first_prompts = share_out(&mut vec![(); turns], subjects.iter(), |(), own| {
            Conversation::first_prompt(own, &table)
        });
        let drafted =
            spec.functions.iter().filter(|_| settings.is_draft).map(|function| function.name.clone());
        Self {
            subjects,
            table,
            first_prompts,
            talks: Vec::new(),
            replaceable: drafted.collect(),
            is_unfinished: false,
            was_of_use: false,
        }
    }

    /// The first prompts that have no reply yet, and about how many tokens they have.
    pub fn unasked(&self) -> (usize, u64) {
        let all = self.subjects.iter().zip(&self.first_prompts);
        let unasked =
            all.filter(|(subject, _)| !self.table.asker.has_reply(&Conversation::first_id(subject)));
        unasked.fold((0, 0), |(count, tokens), (_, prompt)| (count + 1, tokens + tokens_in(prompt)))
    }

    /// `spec` gets the declarations that the relations need.
    pub fn read(&mut self, spec: &mut Spec, progress: &Progress) -> Discovery {
        let tasks = self.subjects.iter().zip(&self.first_prompts);
        self.talks =
            share_out(&mut vec![(); AT_ONCE.max(self.table.jobs)], tasks, |(), (subject, prompt)| {
                let talk = Conversation::hold(subject, prompt, &self.table);
                progress.advance();
                talk
            });
        let mut discovery = Discovery { path: spec.path.clone(), ..Discovery::default() };
        let has_prefixes = self.subjects.len() > 1;
        for talk in &self.talks {
            let mut gathering = Gathering {
                spec,
                discovery: &mut discovery,
                replaceable: &mut self.replaceable,
                has_prefixes,
            };
            self.was_of_use |= gathering.note(talk);
            self.is_unfinished |= talk.unanswered.is_some();
            for mut found in gathering.add(talk, |_| true) {
                found.text.name = discovery.free_name(spec, &found.text.name);
                discovery.relations.push(found);
            }
        }
        self.replaceable.clear();
        discovery
    }

    /// Why the model could not be asked, if nothing came of it.
    pub fn failure(&self) -> Option<&str> {
        let causes = self.talks.iter().filter_map(|talk| match &talk.unanswered {
            Some(Unanswered::Failed(cause) | Unanswered::Fatal(cause)) => Some(cause.as_str()),
            _ => None,
        });
        self.table.asker.breakdown().into_iter().chain(causes).next().filter(|_| !self.was_of_use)
    }

    /// Has the model weigh the suspects of operators and laws.
    pub fn weigh(&mut self, discovery: &mut Discovery, spec: &Spec) {
        let is_open = |found: &Found| found.origin != Source::Model && found.suspicion.is_some();
        let open = Vec::from_iter(discovery.relations.extract_if(.., |found| is_open(found)));
        let new = Vec::from_iter(open.into_iter().filter(|found| !is_repeat(found, &discovery.relations)));
        discovery.relations.extend(new);
        let take = |subject: &'a Subject| {
            let own = discovery
                .relations
                .extract_if(.., |found| is_open(found) && subject.functions.contains(&found.function));
            Some((subject, Vec::from_iter(own))).filter(|(_, own)| !own.is_empty())
        };
        let tasks = Vec::from_iter(self.subjects.iter().filter_map(take));
        let weighed = share_out(&mut [(); AT_ONCE], tasks.into_iter(), |(), (subject, mut suspects)| {
            let ending = second_opinion::weigh(subject, &mut suspects, &self.table);
            (subject, suspects, ending)
        });
        // Those that are left are of functions that the model was not to read.
        let mut all = Vec::from_iter(discovery.relations.extract_if(.., |found| is_open(found)));
        for suspicion in all.iter_mut().flat_map(|found| &mut found.suspicion) {
            (suspicion.is_question, suspicion.reason) = (true, "the model gave no verdict on it".into());
        }
        for (subject, suspects, ending) in weighed {
            all.extend(suspects);
            self.heed(subject, ending.err(), discovery);
        }
        let is_question = |found: &Found| found.suspicion.as_ref().is_some_and(|own| own.is_question);
        discovery.questions.splice(..0, all.extract_if(.., |found| is_question(found)).collect::<Vec<_>>());
        discovery.relations.extend(all);
        credit(discovery, spec);
    }

    /// Adds to the spare relations what the model offers against the `survivors`. Returns whether that is any.
    pub fn harden(&mut self, survivors: &[Mutant], spec: &mut Spec, discovery: &mut Discovery) -> bool {
        let table = &self.table;
        let endings = share_out(&mut [(); AT_ONCE], self.talks.iter_mut(), |(), talk| {
            let known = Vec::from_iter(talk.record.proposal.relations().cloned());
            (known, if talk.unanswered.is_some() { Ok(false) } else { harden(talk, survivors, table) })
        });
        let has_prefixes = self.subjects.len() > 1;
        for (at, (known, ending)) in endings.into_iter().enumerate() {
            if ending == Ok(true) {
                let mut gathering =
                    Gathering { spec, discovery, replaceable: &mut self.replaceable, has_prefixes };
                let found = gathering.add(&self.talks[at], |name| known.iter().all(|old| old != name));
                discovery.spare.extend(found);
            }
            self.heed(self.talks[at].subject, ending.err(), discovery);
        }
        !discovery.spare.is_empty()
    }

    fn heed(&mut self, subject: &Subject, why: Option<Unanswered>, discovery: &mut Discovery) {
        self.is_unfinished |= why.is_some();
        if let Some(note) = why.and_then(|why| why.note()) {
            discovery.note(&subject.name, note);
        }
    }
}
