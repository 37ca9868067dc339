//! What a model has said of one subject, and what the runs have shown of it.

use std::collections::HashMap;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::loading::{Base, Loaded, load};
use super::proposal::{Proposal, RELATIONS};
use super::reply::Reply;
use super::subject::Subject;
use super::table::Table;
use super::trial::{self, Failure, Standing};
use super::verdict::{Kind, Verdict};
use crate::check::{Checker, Unreached};
use crate::engine::Session;
use crate::explain::Zone;
use crate::lang::{FunctionId, Value};
use crate::sorting::Sorting;
use crate::spec::{Relation, Spec};

/// A call that takes longer has hung, as far as a short trial can tell.
const PATIENCE: Duration = Duration::from_secs(2);

/// A failure that a prompt asked about.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shown {
    pub relation: String,
    pub claim: String,
    pub inputs: Value,
}

/// A relation's fate so far.
#[derive(Clone)]
pub enum Outcome {
    Holds(u64),
    Failed(Box<Failed>),
    /// The model called its failure no bug, and did not mend it.
    Withdrawn,
    /// With what is wrong with it.
    Mistaken(String),
    TooSlow,
}

#[derive(Clone)]
pub struct Failed {
    pub failures: Vec<Failure>,
    pub share: f64,
    pub zone: Option<Zone>,
    /// On the first failure, with a number that those which show one bug share.
    pub verdict: Option<(Verdict, usize)>,
}

#[derive(Default)]
pub struct Record {
    pub proposal: Proposal,
    /// Of the last reply, that are of no one entry.
    slips: Vec<String>,
    verdicts: Vec<(Shown, Verdict, usize)>,
    /// By a relation's fingerprint.
    standings: HashMap<String, Standing>,
    pub unreached: Vec<Unreached>,
    pub loaded: Option<Loaded>,
    pub outcomes: IndexMap<String, Outcome>,
    pub calls: u64,
    /// Each relation that a reply called buggy and then changed, with the proposal as it was. A domain that is
    /// narrowed for another failure must not hide the bug.
    pub pinned: Vec<Record>,
}

impl Record {
    /// Takes in a reply's entries, and its verdicts on the failures that were `shown`.
    pub fn take(&mut self, text: &str, shown: &[Shown]) {
        let (Reply { entries, mistakes }, earlier) = (Reply::read(text), self.verdicts.len());
        self.slips = mistakes;
        let (mut numbers, before) = (HashMap::new(), self.proposal.clone());
        for (section, name, entry) in entries {
            if section != "verdicts" {
                self.slips.extend(self.proposal.put(&section, name, entry).err());
                continue;
            }
            let named = || shown.iter().position(|own| own.relation == name).map_or(0, |at| at + 1);
            let number = name.trim().parse::<usize>().unwrap_or_else(|_| named());
            let Some((own, verdict)) =
                number.checked_sub(1).and_then(|at| shown.get(at)).zip(Verdict::read(&entry))
            else {
                continue;
            };
            let first =
                verdict.same_as.and_then(|other| numbers.get(&other).copied()).filter(|&at: &usize| {
                    at >= earlier && verdict.kind() == Kind::Bug && self.verdicts[at].1.kind() == Kind::Bug
                });
            let (verdict, bug) = first.map_or((verdict, self.verdicts.len()), |at| {
                (self.verdicts[at].1.clone(), self.verdicts[at].2)
            });
            numbers.insert(number, self.verdicts.len());
            self.verdicts.push((own.clone(), verdict, bug));
        }
        self.slips.dedup();
        self.pin_bugs(before);
    }

    fn pin_bugs(&mut self, mut before: Proposal) {
        let is_at_risk = |(shown, verdict, _): &&(Shown, Verdict, usize)| {
            verdict.kind() == Kind::Bug
                && before.fingerprint(&shown.relation) != self.proposal.fingerprint(&shown.relation)
        };
        let verdicts = Vec::from_iter(self.verdicts.iter().filter(is_at_risk).cloned());
        before.entries.retain(|(section, name), _| {
            *section != RELATIONS || verdicts.iter().any(|(shown, ..)| shown.relation == *name)
        });
        if !verdicts.is_empty() {
            self.pinned.push(Self { proposal: before, verdicts, ..Self::default() });
        }
    }

    fn shows_a_bug(&self, relation: &str) -> bool {
        let is_bug =
            |failed: &Failed| failed.verdict.as_ref().is_some_and(|(own, _)| own.kind() == Kind::Bug);
        matches!(self.outcomes.get(relation), Some(Outcome::Failed(failed)) if is_bug(failed))
    }

    /// Judges the pinned relations whose bugs no longer show, and lets them stand for their namesakes.
    fn judge_pinned(&mut self, subject: &Subject, table: &Table<'_>) {
        let mut pinned = std::mem::take(&mut self.pinned);
        let mut shown = Vec::from_iter(self.outcomes.keys().filter(|name| self.shows_a_bug(name)).cloned());
        for record in &mut pinned {
            record.outcomes.clear();
            if record.proposal.relations().any(|name| !shown.contains(name)) {
                record.judge(subject, table);
            }
            let is_lost = |name: &&String| record.shows_a_bug(name) && !shown.contains(name);
            let lost = Vec::from_iter(record.outcomes.keys().filter(is_lost).cloned());
            record.outcomes.retain(|name, _| lost.contains(name));
            self.outcomes.extend(lost.iter().map(|name| (name.clone(), Outcome::Withdrawn)));
            shown.extend(lost);
        }
        self.pinned = pinned;
    }

    pub fn mistakes(&self) -> Vec<String> {
        let of_entries = self
            .loaded
            .iter()
            .flat_map(|loaded| &loaded.mistakes)
            .filter(|((section, _), _)| *section != RELATIONS);
        let of_relations = self.outcomes.iter().filter_map(|(name, own)| match own {
            Outcome::Mistaken(mistake) => Some((name, mistake)),
            _ => None,
        });
        let named = of_entries.map(|((_, name), mistake)| (name, mistake)).chain(of_relations);
        let none = (self.outcomes.is_empty() && self.slips.is_empty())
            .then(|| "the reply has no `[relations]`".to_string());
        self.slips
            .iter()
            .cloned()
            .chain(named.map(|(name, mistake)| format!("`{name}`: {mistake}")))
            .chain(none)
            .collect()
    }

    /// Brings `outcomes` up to date. A relation that has not changed is not run again.
    pub fn judge(&mut self, subject: &Subject, table: &Table<'_>) {
        if self.proposal.entries.is_empty() {
            return;
        }
        table.in_turn(|| {
            let start = |spec: &Spec| {
                let session =
                    Session::start(spec, FunctionId::all(&spec.functions), (table.seed, 1), table.cancel);
                session.err().map(|error| error.diagnostics).unwrap_or_default()
            };
            let mut loaded =
                load(&self.proposal, Base { spec: table.spec, offers: &subject.offers, start: &start });
            let local = loaded.spec.functions.iter_mut().filter(|function| !function.is_service());
            local.for_each(|function| function.timeout = function.timeout.min(PATIENCE));
            self.outcomes = self.run(&loaded, table);
            self.loaded = Some(loaded);
        });
        self.judge_pinned(subject, table);
    }

    fn run(&mut self, loaded: &Loaded, table: &Table<'_>) -> IndexMap<String, Outcome> {
        let mistaken = loaded.mistakes.iter().filter(|((section, _), _)| *section == RELATIONS);
        let mut outcomes = IndexMap::from_iter(
            mistaken.map(|((_, name), mistake)| (name.clone(), Outcome::Mistaken(mistake.clone()))),
        );
        let (spec, effort) = (&loaded.spec, (table.seed, table.jobs));
        let Ok(mut session) = Session::start(spec, FunctionId::all(&spec.functions), effort, table.cancel)
        else {
            return outcomes;
        };
        let mut checker = Checker::new(&mut session, trial::settings());
        for relation in spec.relations.iter().take_while(|_| !table.cancel.is_requested()) {
            let is_of_target = relation.functions.iter().any(|&called| !spec.functions[called].is_reference);
            checker.session.limit(table.cancel, u64::MAX);
            let outcome = match self.recalled(checker.session, relation) {
                _ if !is_of_target => Outcome::Mistaken("it does not call the code under test".into()),
                Some(outcome) => outcome,
                None => {
                    let fingerprint = self.proposal.fingerprint(relation.name());
                    let standing = self
                        .standings
                        .entry(fingerprint)
                        .or_insert_with(|| trial::judge(&mut checker, relation, table.cancel));
                    match standing.clone() {
                        Standing::Holds(groups) => Outcome::Holds(groups),
                        Standing::Fails(failures, share) => {
                            Outcome::Failed(Failed { failures, share, zone: None, verdict: None }.into())
                        }
                        Standing::Empty(why) => Outcome::Mistaken(why),
                        Standing::TooSlow => Outcome::TooSlow,
                    }
                }
            };
            self.calls += u64::MAX - checker.session.calls_left();
            outcomes.insert(relation.name().into(), outcome);
        }
        self.unreached = checker.unreached();
        outcomes
    }

    /// If it still fails on an input that has a verdict. A bug counts before the rest.
    fn recalled(&self, session: &mut Session<'_>, relation: &Relation) -> Option<Outcome> {
        let claim = self.proposal.claim(relation.name());
        let own = self.verdicts.iter().filter(|(shown, verdict, _)| {
            shown.relation == relation.name() && (shown.claim == claim || verdict.kind() == Kind::Bug)
        });
        let mut own = Vec::from_iter(own);
        own.order_by_key(|(_, verdict, _)| (verdict.kind() != Kind::Bug, verdict.kind() == Kind::NoBug));
        let mut failed = None::<Failed>;
        for (shown, verdict, bug) in own {
            let explains = failed.is_none() && verdict.kind() == Kind::Bug;
            let Ok(Some((failure, share, zone))) = trial::repeat(session, relation, &shown.inputs, explains)
            else {
                continue;
            };
            match (&mut failed, verdict.kind()) {
                (None, Kind::NoBug) => return Some(Outcome::Withdrawn),
                (None, _) => {
                    failed = Some(Failed {
                        failures: vec![failure],
                        share,
                        zone,
                        verdict: Some((verdict.clone(), *bug)),
                    })
                }
                (Some(failed), Kind::Bug) => failed.failures.push(failure),
                (Some(_), _) => break,
            }
        }
        failed.map(|failed| Outcome::Failed(failed.into()))
    }
}
