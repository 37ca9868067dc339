//! Anthropic's Messages API, and OpenAI's Chat Completions, which many local servers have too.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::kind::Api;
use super::sending::{Answer, Ending, Sending, Unanswered, wait};
use crate::service::http::{Client, Reply, Request, Trouble, is_loopback};

/// The variables that may hold a key.
pub const KEYS: [&str; 3] = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"];
const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const LARGEST_REPLY: u64 = 4 << 20;

pub struct Server {
    api: Api,
    model: String,
    url: Url,
    headers: Vec<(String, String)>,
    client: Arc<Client>,
    /// A limit on the rate holds for all prompts, so all wait.
    not_before: Mutex<Instant>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_string()).filter(|value| !value.is_empty())
}

impl Server {
    pub fn new(api: Api, model: &str, timeout: Duration) -> Result<Self, String> {
        let (setting, usual, path, key_name) = match api {
            Api::Anthropic => ("ANTHROPIC_BASE_URL", "https://api.anthropic.com", "v1/messages", KEYS[0]),
            Api::OpenAi => ("OPENAI_BASE_URL", "https://api.openai.com/v1", "chat/completions", KEYS[2]),
        };
        let base = variable(setting);
        let url = Url::parse(&format!("{}/{path}", base.as_deref().unwrap_or(usual).trim_end_matches('/')));
        let url = url.ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or(format!("`{setting}` is not an address that starts with http:// or https://"))?;
        let bearer = |key: String| ("Authorization", format!("Bearer {key}"));
        let credential = match api {
            Api::Anthropic => {
                variable(key_name).map(|key| ("x-api-key", key)).or(variable(KEYS[1]).map(bearer))
            }
            Api::OpenAi => variable(key_name).map(bearer),
        };
        if credential.is_none() && base.is_none() {
            return Err(format!(
                "the model needs a key: set `{key_name}`, or `{setting}` for a server of your own"
            ));
        }
        let version = (api == Api::Anthropic).then(|| ("anthropic-version", "2023-06-01".into()));
        let headers =
            [("Content-Type", "application/json".into())].into_iter().chain(credential).chain(version);
        Ok(Self {
            api,
            model: model.into(),
            headers: headers.map(|(name, value)| (name.into(), value)).collect(),
            client: Client::new(&url, None, timeout)?.into(),
            url,
            not_before: Instant::now().into(),
        })
    }

    pub fn destination(&self) -> String {
        format!("{} at {}", self.model, self.url.origin().ascii_serialization())
    }

    pub fn send(&self, sending: &Sending<'_>) -> Result<Answer, Unanswered> {
        let not_before = || self.not_before.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cause = String::new();
        for attempt in 0..ATTEMPTS {
            let pause = not_before().saturating_duration_since(Instant::now());
            wait(pause, sending.cancel)?;
            let asked_pause = match self.exchange(sending)? {
                Ok(reply) if reply.is_success() => return self.answer(&reply),
                Ok(reply) => {
                    let complaint = Complaint::of(&reply);
                    cause = format!("it answered HTTP {}: {}", reply.status, complaint.message);
                    match reply.status {
                        429 if complaint.is_out_of_credit => return Err(Unanswered::Fatal(cause)),
                        408 | 409 | 429 | 500.. => pause_asked_by(&reply),
                        // The prompt may be too long for the model.
                        400 | 413 | 422 => return Err(Unanswered::Failed(cause)),
                        _ => return Err(Unanswered::Fatal(cause)),
                    }
                }
                Err(Trouble::Dropped(why)) => {
                    cause = format!("the connection ended: {why}");
                    None
                }
                Err(Trouble::Unreachable(why)) => {
                    return Err(Unanswered::Fatal(format!("it cannot be reached: {why}")));
                }
                // It may have been paid for, so it is not sent again.
                Err(Trouble::Late) => {
                    return Err(Unanswered::Failed("no reply came within `--reply-time`".into()));
                }
                Err(other) => return Err(Unanswered::Failed(other.to_string())),
            };
            let pause = asked_pause.unwrap_or(FIRST_PAUSE * 2u32.pow(attempt));
            if pause > LONGEST_PAUSE {
                return Err(Unanswered::Fatal(format!("{cause}; it asks to wait {} s", pause.as_secs())));
            }
            let mut moment = not_before();
            *moment = (Instant::now() + pause).max(*moment);
        }
        Err(Unanswered::Fatal(format!("{cause}, in each of {ATTEMPTS} attempts")))
    }

    /// In a thread of its own, since a request cannot be interrupted.
    fn exchange(&self, sending: &Sending<'_>) -> Result<Result<Reply, Trouble>, Unanswered> {
        let mut body =
            json!({"model": self.model, "messages": [{"role": "user", "content": sending.prompt}]});
        // OpenAI's newer models refuse `max_tokens`, and some local servers know nothing else.
        if self.api == Api::OpenAi {
            body["max_completion_tokens"] = sending.most_tokens.into();
        }
        if self.api == Api::Anthropic || is_loopback(&self.url) {
            body["max_tokens"] = sending.most_tokens.into();
        }
        let request = Request {
            headers: self.headers.clone(),
            body: Some(body.to_string().into()),
            ..Request::new("POST", self.url.to_string())
        };
        let client = self.client.clone();
        let thread = std::thread::Builder::new().spawn(move || client.send(&request, LARGEST_REPLY));
        let thread = thread.map_err(|error| Unanswered::Failed(error.to_string()))?;
        while !thread.is_finished() {
            wait(Duration::from_millis(5), sending.cancel)?;
        }
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }

    fn answer(&self, reply: &Reply) -> Result<Answer, Unanswered> {
        let answer = match self.api {
            Api::Anthropic => serde_json::from_slice::<Message>(&reply.body).map(Answer::from),
            Api::OpenAi => serde_json::from_slice::<Completion>(&reply.body).map(Answer::from),
        };
        answer.map_err(|error| Unanswered::Fatal(format!("its answer is not one of this API: {error}")))
    }
}

fn pause_asked_by(reply: &Reply) -> Option<Duration> {
    let milliseconds = reply.header("retry-after-ms").and_then(|text| text.trim().parse::<f64>().ok());
    milliseconds.and_then(|count| Duration::try_from_secs_f64(count / 1000.0).ok()).or(reply.retry_after())
}

struct Complaint {
    message: String,
    is_out_of_credit: bool,
}

impl Complaint {
    fn of(reply: &Reply) -> Self {
        let body: serde_json::Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let message = body["error"]["message"].as_str().or(body["error"].as_str()).map(String::from);
        Self {
            message: message.unwrap_or_else(|| reply.text()).trim().chars().take(400).collect(),
            is_out_of_credit: body["error"]["code"] == "insufficient_quota",
        }
    }
}

#[derive(Deserialize)]
struct Counts {
    #[serde(alias = "prompt_tokens")]
    input_tokens: u64,
    #[serde(alias = "completion_tokens")]
    output_tokens: u64,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
    stop_reason: Option<String>,
    usage: Option<Counts>,
}

/// One of thinking has no `text`.
#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

impl From<Message> for Answer {
    fn from(message: Message) -> Self {
        Self {
            text: message.content.into_iter().filter_map(|block| block.text).collect(),
            tokens: message.usage.map(|counts| (counts.input_tokens, counts.output_tokens)),
            ending: match message.stop_reason.as_deref() {
                Some("max_tokens" | "model_context_window_exceeded") => Ending::CutShort,
                Some("refusal") => Ending::Refused,
                _ => Ending::Whole,
            },
        }
    }
}

#[derive(Deserialize)]
struct Completion {
    choices: (Choice,),
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Choice {
    message: Said,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Said {
    content: Option<String>,
    refusal: Option<String>,
}

impl From<Completion> for Answer {
    fn from(Completion { choices: (Choice { message, finish_reason },), usage }: Completion) -> Self {
        Self {
            tokens: usage.map(|counts| (counts.input_tokens, counts.output_tokens)),
            ending: match finish_reason.as_deref() {
                _ if message.refusal.is_some_and(|refusal| !refusal.is_empty()) => Ending::Refused,
                Some("content_filter") => Ending::Refused,
                Some("length") => Ending::CutShort,
                _ => Ending::Whole,
            },
            text: message.content.unwrap_or_default(),
        }
    }
}
