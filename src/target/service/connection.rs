//! One function's calls to its service: retries, redirects and pages, and what each ending means.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use url::{Origin, Url};

use super::pace::Pace;
use super::start;
use crate::lang::Value;
use crate::service::http::{Client, MOST_REDIRECTS, Reply, Request, Trouble};
use crate::service::{Complaint, Endpoint, Operation, Secrets, Source};
use crate::spec::{Diagnostic, Function, Location};
use crate::target::family::Member;
use crate::target::{Cancel, FailureKind, Halt, Outcome};

/// Bytes in a reply, or in all of its pages.
const LARGEST_REPLY: u64 = 16 << 20;
const MOST_PAGES: usize = 1000;
const MOST_RETRIES: u32 = 5;
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const LONGEST_MESSAGE: usize = 300;

pub type Clients = HashMap<(Origin, Option<PathBuf>, Duration), Arc<Client>>;

pub struct Connection {
    function: Function,
    location: Location,
    endpoint: Arc<Endpoint>,
    operation: Arc<Operation>,
    client: Arc<Client>,
    pace: Pace,
    secrets: Secrets,
    _service: Option<Arc<Member>>,
}

enum Stop {
    Halt(Halt),
    Failed(FailureKind, Complaint),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

fn error(title: &str, message: impl Into<String>) -> Stop {
    Stop::Failed(FailureKind::Raised, Complaint::new(title, message))
}

/// It is counted as fatal, so that a search does not go on paying for it.
fn excess(title: &str, message: String) -> Stop {
    Stop::Failed(FailureKind::OutOfMemory, Complaint::new(title, message))
}

impl Connection {
    pub fn open(
        function: &Function,
        location: &Location,
        clients: &mut Clients,
        cancel: &Cancel,
    ) -> Result<Self, Halt> {
        let endpoint = location.endpoint.clone().ok_or(Halt::Cancelled)?;
        let (access, secrets) = (&endpoint.access, endpoint.secrets());
        let refuse =
            |cause: String| Halt::cannot_load(Diagnostic::new(location.text.place(), secrets.hide(&cause)));
        let mut connect = |written: &str| {
            let url = Url::parse(&access.expand(written)?)
                .ok()
                .filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.ok_or_else(|| format!("{written} is not a valid http or https address"))?;
            let key = (url.origin(), access.ca(), function.timeout);
            if !clients.contains_key(&key) {
                clients.insert(key.clone(), Arc::new(Client::new(&url, key.1.as_deref(), key.2)?));
            }
            Ok::<_, String>((url, clients[&key].clone()))
        };
        let mut run_start = || {
            let (url, client) =
                connect(access.url.as_deref().ok_or("a service with `start` needs a `url`")?)?;
            let url = url
                .join(access.ready.as_deref().unwrap_or_default())
                .ok()
                .filter(|it| it.origin() == url.origin());
            let mut probe = Request::new("GET", url.ok_or("`ready` must be a path")?.into());
            access.authorize(&mut probe, &|text| access.expand(text))?;
            start::ensure(access, (&client, &probe), function.load_timeout, cancel)
        };
        let service = (!access.start.is_empty()).then(&mut run_start).transpose().map_err(refuse)?;
        let operation = endpoint.prepare().map_err(refuse)?.operation.clone();
        let (url, client) =
            endpoint.written_base(&operation).and_then(|base| connect(&base)).map_err(refuse)?;
        let (function, location, pace) = (function.clone(), location.clone(), Pace::of(&url, access.rate));
        Ok(Self { function, location, operation, client, pace, secrets, _service: service, endpoint })
    }

    pub fn examples(&self) -> &[Value] {
        &self.operation.examples
    }

    pub fn call(&self, args: &[Value], cancel: &Cancel) -> Result<Outcome, Halt> {
        let unsendable =
            |cause| Stop::Failed(FailureKind::Rejected, Complaint::new("it cannot be sent", cause));
        match self.endpoint.request(args).map_err(unsendable).and_then(|request| self.result(request, cancel))
        {
            Ok(value) => Ok(Outcome::Value(value)),
            Err(Stop::Halt(halt)) => Err(halt),
            Err(Stop::Failed(FailureKind::TimedOut, _)) => Ok(Outcome::timed_out(self.function.timeout)),
            Err(Stop::Failed(kind, Complaint { title, message, names })) => {
                let message = self.secrets.hide(&message);
                let letters =
                    message.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
                Ok(Outcome::failed(
                    kind,
                    self.secrets.hide(&title),
                    letters.take(LONGEST_MESSAGE).collect::<String>(),
                )
                .of_classes(names))
            }
        }
    }

    fn judged(&self, complaint: Complaint) -> Stop {
        let is_listed = |name: &String| self.function.rejects.iter().any(|it| it.eq_ignore_ascii_case(name));
        Stop::Failed(
            if complaint.names.iter().any(is_listed) { FailureKind::Rejected } else { FailureKind::Raised },
            complaint,
        )
    }

    /// The selected part of the reply, or the items of all of its pages.
    fn result(&self, mut request: Request, cancel: &Cancel) -> Result<Value, Stop> {
        let (reading, mut items, mut asked, mut size) =
            (&self.endpoint.reading, Vec::new(), HashSet::new(), 0);
        loop {
            let (reply, moved) = self.exchange(&request, cancel)?;
            let ends_when_empty = reading.pages.as_ref().is_some_and(|pages| pages.ends_when_empty());
            if reply.status == 404 && ends_when_empty && !asked.is_empty() {
                return Ok(Value::list(items));
            }
            let answer =
                self.operation.answer(&reply, reading.format).map_err(|complaint| match asked.len() {
                    0 => self.judged(complaint),
                    // The input was good enough for the first page.
                    read => error(&complaint.title, format!("on page {}: {}", read + 1, complaint.message)),
                })?;
            if self.is_stray_web_page(&request, &answer) {
                return Err(error(
                    "a web page",
                    "it may be a login or error page; to test pages, set the header `Accept` to text/html",
                ));
            }
            let result =
                reading.result(&self.secrets.hide_in(&answer)).map_err(|complaint| self.judged(complaint))?;
            let Some(pages) = &reading.pages else { return Ok(result) };
            let Some(page) = result.as_list() else {
                let message = format!("`pages` joins lists, so `select` one in {}", result.abridged(200));
                return Err(error("not a list", message));
            };
            items.extend_from_slice(page);
            asked.insert(request.url.clone());
            size += reply.body.len() as u64;
            reading.most_pages.fetch_max(asked.len(), Ordering::Relaxed);
            // A link is relative to where its page was found.
            let last = moved.as_ref().unwrap_or(&request);
            request = match pages.next(last, (&reply, &answer), (asked.len(), items.len())) {
                Some(next) if !(ends_when_empty && page.is_empty()) => next,
                _ => return Ok(Value::list(items)),
            };
            // A link does not repeat a key that travels in the query.
            let _ = self.endpoint.access.authorize(&mut request, &|text| self.endpoint.access.expand(text));
            if asked.contains(&request.url) {
                return Err(error(
                    "endless pages",
                    format!("page {} leads back to one that was read", asked.len()),
                ));
            } else if asked.len() >= MOST_PAGES {
                return Err(excess("endless pages", format!("the limit is {MOST_PAGES}")));
            } else if size > LARGEST_REPLY {
                return Err(excess("oversized reply", Trouble::Oversized(LARGEST_REPLY).to_string()));
            }
        }
    }

    /// With no description to say what a reply is, a login page would satisfy every relation of equality.
    fn is_stray_web_page(&self, request: &Request, answer: &Value) -> bool {
        let starts_a_page = |text: &str| {
            let head = text.trim_start().chars().take(14).collect::<String>().to_lowercase();
            head == "<!doctype html" || head.starts_with("<html")
        };
        let asks_for_one =
            |(name, value): &(String, String)| name.eq_ignore_ascii_case("accept") && value.contains("html");
        matches!(self.endpoint.source, Source::Plain(_))
            && !self.endpoint.params.is_empty()
            && answer.as_text().is_some_and(starts_a_page)
            && !request.headers.iter().any(asks_for_one)
    }

    /// The final reply to `request`, after any redirects and retries; and where the redirects led.
    fn exchange(&self, request: &Request, cancel: &Cancel) -> Result<(Reply, Option<Request>), Stop> {
        let (mut moved, mut redirects, mut retries) = (None, 0, 0);
        // A server may close an idle connection just as a request leaves.
        let mut may_resend = !self.function.is_stateful() || request.method == "GET";
        loop {
            let request = moved.as_ref().unwrap_or(request);
            self.pace.wait_for_turn(cancel)?;
            let reply = match self.client.send(request, LARGEST_REPLY) {
                Ok(reply) => reply,
                Err(Trouble::Dropped(_)) if std::mem::take(&mut may_resend) => continue,
                Err(Trouble::Dropped(cause)) => return Err(error("no reply", cause)),
                Err(Trouble::Malformed(cause)) => return Err(self.judged(Complaint::malformed(cause))),
                Err(Trouble::Late) => {
                    return Err(Stop::Failed(FailureKind::TimedOut, Complaint::new("", "")));
                }
                Err(trouble @ Trouble::Oversized(_)) => {
                    return Err(excess("oversized reply", trouble.to_string()));
                }
                Err(Trouble::Unreachable(cause)) => return Err(self.down(&cause).into()),
            };
            let backoff = (reply.status == 429).then(|| Duration::from_millis(250 << retries));
            let pause = reply.retry_after().filter(|_| matches!(reply.status, 429 | 503)).or(backoff);
            match (pause, request.redirected(&reply).map_err(|cause| error("redirect", cause))?) {
                (Some(pause), _)
                    if pause > LONGEST_PAUSE || (retries == MOST_RETRIES && reply.status == 429) =>
                {
                    let cause = format!(
                        "it asks for a pause of {} s after {} requests (HTTP {}); lower `rate`",
                        pause.as_secs(),
                        retries + 1,
                        reply.status
                    );
                    return Err(self.down(&cause).into());
                }
                (Some(pause), _) if retries < MOST_RETRIES => {
                    retries += 1;
                    self.pace.pause(pause);
                }
                (_, Some(_)) if redirects == MOST_REDIRECTS => {
                    return Err(error("redirect", format!("the limit is {MOST_REDIRECTS} in a row")));
                }
                (_, Some(next)) => (moved, redirects) = (Some(next), redirects + 1),
                _ => return Ok((reply, moved)),
            }
        }
    }

    fn down(&self, cause: &str) -> Halt {
        let base =
            self.endpoint.access.with_port(&self.endpoint.written_base(&self.operation).unwrap_or_default());
        let message = self.secrets.hide(&format!("the service at {base} is not available: {cause}"));
        Halt::cannot_load(Diagnostic::new(self.location.text.place(), message))
    }
}
