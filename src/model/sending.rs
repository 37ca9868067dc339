//! What comes of sending one prompt, whatever it is sent to.

use std::time::Duration;

use crate::target::Cancel;

pub struct Sending<'a> {
    pub prompt: &'a str,
    /// Of the reply.
    pub most_tokens: u64,
    pub timeout: Duration,
    pub cancel: &'a Cancel,
}

#[derive(Default)]
pub struct Answer {
    pub text: String,
    /// Of the prompt and of the reply, if the model counted them.
    pub tokens: Option<(u64, u64)>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ending {
    #[default]
    Whole,
    CutShort,
    Refused,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unanswered {
    /// Its reply is not in the folder yet.
    Awaited,
    OverLimit,
    Cancelled,
    /// Another prompt may fare better.
    Failed(String),
    /// No prompt can be answered.
    Fatal(String),
}

impl Unanswered {
    /// What to tell the user of the prompt's subject.
    pub fn note(&self) -> Option<String> {
        Some(match self {
            Self::Awaited => return None,
            Self::OverLimit => "the model was not asked all, since `--tokens` ran out".into(),
            Self::Cancelled => {
                "the model was not asked all, since time ran out or the run was interrupted".into()
            }
            Self::Failed(cause) | Self::Fatal(cause) => format!("the model did not answer: {cause}"),
        })
    }
}

/// Fails if `cancel` is requested first.
pub fn wait(time: Duration, cancel: &Cancel) -> Result<(), Unanswered> {
    let end = cancel.within(Some(time));
    while !end.is_requested() {
        std::thread::sleep(end.time_left().min(Duration::from_millis(20)));
    }
    if cancel.is_requested() { Err(Unanswered::Cancelled) } else { Ok(()) }
}
