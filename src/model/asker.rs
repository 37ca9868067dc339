//! Gets the reply to a prompt: from the store if it was asked before, and otherwise from the model.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::api::{KEYS, Server};
use super::budget::Budget;
use super::kind::Model;
use super::program;
use super::sending::{Answer, Ending, Sending, Unanswered};
use super::store::{Part, Store};
use super::usage::{Usage, tokens_in};
use crate::service::Secrets;
use crate::spec::write_atomically;
use crate::target::{Cancel, withhold_variables};

pub const USUAL_TOKENS: u64 = 500_000;

#[derive(Clone)]
pub struct Options {
    pub model: Model,
    /// The most for a run, prompts and replies together.
    pub tokens: u64,
    /// For one reply.
    pub timeout: Duration,
}

impl Options {
    /// From now on no worker inherits a model's key.
    pub fn withhold_keys(&self) {
        withhold_variables(&KEYS);
    }
}

enum Route {
    Server(Box<Server>),
    Program(Vec<String>),
    /// Someone else fills the store.
    Folder,
}

pub struct Asker {
    route: Route,
    store: Store,
    budget: Budget,
    timeout: Duration,
    keys: Secrets,
    usage: Mutex<Usage>,
    /// Why nothing more is sent.
    breakdown: OnceLock<String>,
}

impl Asker {
    /// Replies are kept in `.mumt/replies` in `folder`, apart for each model.
    pub fn new(options: &Options, folder: &Path) -> Result<Self, String> {
        let route = match &options.model {
            Model::Hosted(api, name) => Route::Server(Server::new(*api, name, options.timeout)?.into()),
            Model::Command(words) => Route::Program(words.clone()),
            Model::Folder(_) => Route::Folder,
        };
        let store = match &options.model {
            Model::Folder(folder) => folder.clone(),
            other => {
                let all = folder.join(".mumt/replies");
                // They quote the code, and are no part of the project.
                write_atomically(&all.join(".gitignore"), b"*\n")
                    .map_err(|error| format!("cannot keep replies in {}: {error}", all.display()))?;
                let identity = match other {
                    Model::Hosted(_, name) => name.clone(),
                    _ => format!("{other:?}"),
                };
                all.join(const_hex::encode(&Sha256::digest(identity)[..6]))
            }
        };
        let names = KEYS.map(|name| format!("${{{name}}}"));
        Ok(Self {
            route,
            store: Store(store),
            budget: Budget::new(options.tokens),
            timeout: options.timeout,
            keys: Secrets::of(names.iter().map(String::as_str)),
            usage: Mutex::default(),
            breakdown: OnceLock::new(),
        })
    }

    /// Where the prompts go. `None` for a folder, from which mumt sends nothing.
    pub fn destination(&self) -> Option<String> {
        match &self.route {
            Route::Server(server) => Some(server.destination()),
            Route::Program(words) => Some(format!("the program `{}`", words[0])),
            Route::Folder => None,
        }
    }

    pub fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn breakdown(&self) -> Option<&str> {
        self.breakdown.get().map(String::as_str)
    }

    pub fn prompt(&self, id: &str) -> Option<String> {
        self.store.read(id, Part::Prompt)
    }

    pub fn has_reply(&self, id: &str) -> bool {
        self.store.read(id, Part::Reply).is_some()
    }

    /// What was kept beside a prompt.
    pub fn shown(&self, id: &str) -> Option<String> {
        self.store.read(id, Part::Shown)
    }

    pub fn keep_shown(&self, id: &str, json: &str) -> Result<(), Unanswered> {
        self.store.write(id, Part::Shown, json).map_err(|cause| self.broken(cause))
    }

    pub fn ask(&self, id: &str, prompt: &str, cancel: &Cancel) -> Result<String, Unanswered> {
        let is_folder = matches!(self.route, Route::Folder);
        if let Some(reply) = self.store.read(id, Part::Reply) {
            match is_folder {
                true => drop(self.count(prompt, &Answer { text: reply.clone(), ..Answer::default() })),
                false => self.usage().cached += 1,
            }
            return Ok(reply);
        }
        let prompt = &self.keys.hide(prompt);
        if self.prompt(id).as_ref() != Some(prompt) {
            self.store.write(id, Part::Prompt, prompt).map_err(|cause| self.broken(cause))?;
        }
        if is_folder {
            self.usage().missing.push(self.store.path(id, Part::Prompt));
            return Err(Unanswered::Awaited);
        }
        let Answer { text, ending, .. } = self.send(prompt, cancel)?;
        // It is kept whatever it says, since it has been paid for.
        let reply = self.keys.hide(match ending {
            Ending::Refused => "(The model refused to answer.)",
            Ending::CutShort if text.trim().is_empty() => {
                "(The reply reached its limit on tokens before it began.)"
            }
            _ if text.trim().is_empty() => "(The reply was empty.)",
            _ => &text,
        });
        self.store.write(id, Part::Reply, &reply).map_err(|cause| self.broken(cause))?;
        Ok(reply)
    }

    fn send(&self, prompt: &str, cancel: &Cancel) -> Result<Answer, Unanswered> {
        let most_tokens = self.budget.reserve(tokens_in(prompt)).ok_or(Unanswered::OverLimit)?;
        let sending = Sending { prompt, most_tokens, timeout: self.timeout, cancel };
        let answer = match (&self.route, self.breakdown()) {
            _ if cancel.is_requested() => Err(Unanswered::Cancelled),
            (_, Some(cause)) => Err(Unanswered::Fatal(cause.into())),
            (Route::Server(server), _) => server.send(&sending),
            (Route::Program(words), _) => program::send(words, &sending),
            (Route::Folder, _) => Err(Unanswered::Awaited),
        };
        let spent = answer.as_ref().map_or(0, |answer| self.count(prompt, answer));
        self.budget.settle(tokens_in(prompt) + most_tokens, spent);
        answer.map_err(|why| match why {
            Unanswered::Fatal(cause) => self.broken(cause),
            Unanswered::Failed(cause) => Unanswered::Failed(self.keys.hide(&cause)),
            other => other,
        })
    }

    /// Returns the tokens of both.
    fn count(&self, prompt: &str, answer: &Answer) -> u64 {
        let (input_tokens, output_tokens) =
            answer.tokens.unwrap_or((tokens_in(prompt), tokens_in(&answer.text)));
        let own = Usage {
            prompts: 1,
            input_tokens,
            output_tokens,
            is_estimate: answer.tokens.is_none(),
            ..Usage::default()
        };
        self.usage().add(&own);
        own.tokens()
    }

    fn broken(&self, cause: String) -> Unanswered {
        Unanswered::Fatal(self.breakdown.get_or_init(|| self.keys.hide(&cause)).clone())
    }
}
