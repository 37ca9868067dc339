//! What discovery found, as plain data for the reports.

use std::mem::take;
use std::path::PathBuf;

use super::essence::are_same_or_mirrors;
use super::memory::claim_of;
use crate::explain::{Counterexample, Scatter, Zone};
use crate::lang::rewrite::unused_name;
use crate::spec::{Constraint, Relation, RelationText, Spec};

#[derive(Clone, Debug, Default)]
pub struct Discovery {
    pub path: PathBuf,
    /// There is no spec at that path yet.
    pub has_guessed_inputs: bool,
    /// Each function, with the domains of its parameters.
    pub inputs: Vec<String>,
    /// The best first.
    pub relations: Vec<Found>,
    pub questions: Vec<Found>,
    /// Relations that hold, and are worth showing only if they kill further mutants.
    pub spare: Vec<Found>,
    /// What the relations need of their functions, as the check before writing found.
    pub constraints: Vec<Constraint>,
    /// Questions past the few that each function gets.
    pub unshown: usize,
    /// For `--explain`: each candidate, and what became of it.
    pub fates: Vec<(String, String)>,
    /// A function's name, and what the user should know about it.
    pub notes: Vec<(String, String)>,
    pub functions: Vec<crate::engine::Exploration>,
    pub calls: u64,
    /// Relations that were found again, and are already in the spec or were rejected.
    pub known: usize,
    /// The mutation score of these relations and the spec's, if it was measured.
    pub score: Option<f64>,
    pub reading: Option<Reading>,
}

/// How it went with a model.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub usage: crate::model::Usage,
    /// The functions, pairs and classes that it was to read.
    pub subjects: usize,
    /// Some prompt got no reply.
    pub is_unfinished: bool,
    /// It answered all, and with no relation that could be judged.
    pub is_useless: bool,
}

impl Reading {
    /// Of a whole run, if it had a model.
    pub fn of_all(all: &[Discovery]) -> Option<Self> {
        let joined = |mut sum: Self, other: Self| {
            sum.usage.add(&other.usage);
            Self {
                subjects: sum.subjects + other.subjects,
                is_unfinished: sum.is_unfinished || other.is_unfinished,
                is_useless: sum.is_useless && other.is_useless,
                ..sum
            }
        };
        all.iter().filter_map(|discovery| discovery.reading.clone()).reduce(joined)
    }
}

/// Who proposed a relation.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Operator,
    Law,
    Model,
}

impl Discovery {
    /// Takes over all that `other` has found, but for the relations that are here already.
    pub fn join(&mut self, spec: &Spec, mut other: Self) {
        let claims = Vec::from_iter(self.relations.iter().filter_map(|found| claim_of(&found.text)));
        let is_new = |found: &Found| {
            claim_of(&found.text)
                .is_none_or(|own| !claims.iter().any(|known| are_same_or_mirrors(known, &own)))
        };
        for mut found in other.relations.drain(..).chain(other.questions.drain(..)).filter(is_new) {
            found.text.name = self.free_name(spec, &found.text.name);
            let is_question = found.suspicion.as_ref().is_some_and(|suspicion| suspicion.is_question);
            if is_question { &mut self.questions } else { &mut self.relations }.push(found);
        }
        self.notes.append(&mut other.notes);
        let (relations, questions, notes) =
            (take(&mut self.relations), take(&mut self.questions), take(&mut self.notes));
        *self = Self {
            relations,
            questions,
            notes,
            calls: self.calls + other.calls,
            known: self.known + other.known,
            ..other
        };
    }

    /// Tells the user something of a function, once.
    pub fn note(&mut self, function: &str, message: impl Into<String>) {
        let note = (function.into(), message.into());
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn has_crash_of(&self, function: &str) -> bool {
        let mut own = self.relations.iter().chain(&self.questions).filter(|found| found.function == function);
        own.any(Found::is_crash)
    }

    /// Takes over the questions of `other` about functions of which no crash is known here.
    pub fn adopt_crashes(&mut self, spec: &Spec, other: Self) {
        self.calls += other.calls;
        self.notes.extend(other.notes);
        for mut question in other.questions {
            if !self.has_crash_of(&question.function) {
                question.text.name = self.free_name(spec, &question.text.name);
                self.questions.insert(0, question);
            }
        }
    }

    /// Those on the functions that these relations call.
    pub fn constraints_for(&self, spec: &Spec, relations: &[RelationText]) -> Vec<Constraint> {
        let compiled = relations.iter().flat_map(|text| Relation::compile(text.clone(), &spec.functions));
        let called: Vec<&String> =
            compiled.flat_map(|relation| relation.functions).map(|at| &spec.functions[at].name).collect();
        self.constraints.iter().filter(|constraint| called.contains(&&constraint.function)).cloned().collect()
    }

    /// `wanted`, numbered if the spec or a relation found so far has that name.
    pub fn free_name(&self, spec: &Spec, wanted: &str) -> String {
        unused_name(wanted, |name: &str| {
            spec.relations.iter().any(|relation| relation.name() == name)
                || self.relations.iter().chain(&self.questions).any(|found| found.text.name == name)
        })
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub function: String,
    pub operator: String,
    pub origin: Source,
    pub text: RelationText,
    /// The fresh groups that it held in.
    pub groups: u64,
    pub suspicion: Option<Suspicion>,
    pub kills: Option<usize>,
}

impl Found {
    pub fn is_crash(&self) -> bool {
        self.suspicion.as_ref().is_some_and(|suspicion| suspicion.is_crash)
    }
}

#[derive(Clone, Debug)]
pub struct Suspicion {
    /// The share of groups that fail; zero if too few do to be counted.
    pub failing: f64,
    /// It is odd, but nothing says that the relation was meant.
    pub is_question: bool,
    /// A call fails, and not by a `raise` of the code's own.
    pub is_crash: bool,
    pub reason: String,
    /// For ranking.
    pub likelihood: f64,
    pub counterexample: Counterexample,
    /// Failures that may have other causes.
    pub others: Vec<Counterexample>,
    /// The file and the first line of the function.
    pub place: Option<(PathBuf, usize)>,
    pub message: Option<String>,
    pub zone: Option<Zone>,
    pub scatter: Option<Scatter>,
}

impl Suspicion {
    pub fn question(counterexample: Counterexample, reason: &str) -> Self {
        Self {
            failing: 0.0,
            is_question: true,
            is_crash: false,
            reason: reason.into(),
            likelihood: 1.0,
            counterexample,
            others: Vec::new(),
            place: None,
            message: None,
            zone: None,
            scatter: None,
        }
    }
}
