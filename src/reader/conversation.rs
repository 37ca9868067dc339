//! One subject from its brief to its verdicts: propose, judge, and go back with what the runs showed.

use super::prompts::{self, PROPOSE, REVIEW, card, filled};
use super::record::{Record, Shown};
use super::subject::Subject;
use super::table::Table;
use super::{brief, review};
use crate::model::Unanswered;

pub struct Conversation<'a> {
    pub subject: &'a Subject,
    pub record: Record,
    pub last: Option<Exchange>,
    /// Why it ended before the model had said all.
    pub unanswered: Option<Unanswered>,
}

/// A prompt that was answered.
pub struct Exchange {
    pub id: String,
    pub reply: String,
}

struct Question {
    id: String,
    prompt: String,
    shown: Vec<Shown>,
}

impl<'a> Conversation<'a> {
    pub fn first_id(subject: &Subject) -> String {
        prompts::id(&subject.name, "propose", &[PROPOSE, card(), &subject.essence()])
    }

    pub fn first_prompt(subject: &Subject, table: &Table<'_>) -> String {
        table.asker.prompt(&Self::first_id(subject)).unwrap_or_else(|| {
            let brief = brief::full(subject, table.spec, table.seed, table.cancel);
            filled(PROPOSE, &[("brief", &brief), ("card", card())])
        })
    }

    pub fn hold(subject: &'a Subject, first_prompt: &str, table: &Table<'_>) -> Self {
        let mut talk = Self { subject, record: Record::default(), last: None, unanswered: None };
        let first = Question { id: Self::first_id(subject), prompt: first_prompt.into(), shown: Vec::new() };
        talk.unanswered = talk.ask_from(first, table).err();
        talk
    }

    fn ask_from(&mut self, mut question: Question, table: &Table<'_>) -> Result<(), Unanswered> {
        for round in 1.. {
            let Question { id, prompt, shown } = question;
            // The prompts that an earlier run left were followed with no judging.
            let reply = table.asker.ask(&id, &prompt, table.cancel).inspect_err(|why| {
                if *why != Unanswered::Awaited {
                    self.record.judge(self.subject, table);
                }
            })?;
            self.record.take(&reply, &shown);
            let next_id = prompts::id(&self.subject.name, &format!("review{round}"), &[REVIEW, &id, &reply]);
            self.last = Some(Exchange { id, reply });
            match self.follow_up(next_id, round, table)? {
                Some(next) => question = next,
                None => break,
            }
        }
        Ok(())
    }

    /// Takes in further relations, on which no verdict will be asked.
    pub fn extend(&mut self, exchange: Exchange, table: &Table<'_>) {
        let earlier = self.record.proposal.entries.clone();
        self.record.take(&exchange.reply, &[]);
        self.record.proposal.entries.extend(earlier);
        self.record.judge(self.subject, table);
        self.last = Some(exchange);
    }

    fn follow_up(
        &mut self,
        id: String,
        round: usize,
        table: &Table<'_>,
    ) -> Result<Option<Question>, Unanswered> {
        let earlier = table.asker.shown(&id).and_then(|json| serde_json::from_str(&json).ok());
        if let Some((prompt, shown)) = table.asker.prompt(&id).zip(earlier) {
            return Ok(Some(Question { id, prompt, shown }));
        }
        self.record.judge(self.subject, table);
        if table.cancel.is_requested() {
            return Err(Unanswered::Cancelled);
        }
        let Some((prompt, shown)) = review::prompt(&self.record, self.subject, table.spec, round) else {
            return Ok(None);
        };
        table.asker.keep_shown(&id, &serde_json::to_string(&shown).unwrap_or_default())?;
        Ok(Some(Question { id, prompt, shown }))
    }
}
