//! A persistent worker process as a [`Target`]: loading, batching, and finding the call that killed it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value as Json;

use super::confinement::{Confinement, kernel_confines};
use super::launch::Launcher;
use super::process::{Channel, Process, Silence, ending};
use super::wire::{self, Frame, Load, LoadReply, Request};
use super::{
    Cancel, FailureKind, HOW_TO_ALLOW, Halt, Loaded, Outcome, Target, Variant, c, java, telling_line,
};
use crate::lang::Value;
use crate::lang::suggest::{closest_or_all, did_you_mean};
use crate::spec::{Diagnostic, Function, Location, Reset, Runtime};

/// How long one batch should take.
const BATCH_TIME: Duration = Duration::from_millis(50);
/// A batch that takes this long is stopped and run call by call, each with its full `timeout`.
const BATCH_PATIENCE: Duration = Duration::from_secs(3);
/// Calls made one by one after a death: where one call is fatal, others usually are.
const CAREFUL_CALLS: usize = 2000;

pub struct Worker {
    runtime: Runtime,
    functions: Arc<[Function]>,
    launcher: Arc<Launcher>,
    session: Option<Session>,
    /// For each id, how many calls fit in `BATCH_TIME`.
    batch_sizes: HashMap<usize, usize>,
    careful_calls: usize,
    variant: Option<Variant>,
}

/// One life of the process. An id is a function's position; its reset's id is that plus the function count.
struct Session {
    process: Process,
    loaded: HashMap<usize, Loaded>,
    /// A load whose wait was cancelled, and whose reply is still to come.
    loading: Option<usize>,
    /// It has been told of the worker's variant.
    is_current: bool,
}

impl Worker {
    pub fn new(runtime: Runtime, functions: Arc<[Function]>, launcher: Arc<Launcher>) -> Self {
        Self {
            runtime,
            functions,
            launcher,
            session: None,
            batch_sizes: HashMap::new(),
            careful_calls: 0,
            variant: None,
        }
    }

    /// The session, with `id` loaded.
    fn ready(&mut self, id: usize, cancel: &Cancel) -> Result<&mut Session, Halt> {
        while let Some(variant) =
            self.variant.as_ref().filter(|_| self.session.as_ref().is_none_or(|it| !it.is_current))
        {
            let text =
                if matches!(self.runtime, Runtime::Python | Runtime::Node) { &*variant.text } else { "" };
            let request = serde_json::json!({"path": variant.path, "text": text, "switch": variant.switch, "traces": variant.traces});
            let must_restart = self.ask(id, "vary", request, cancel)?["restart"] == true;
            self.session = self.session.take().filter(|_| !must_restart).map(|it| Session {
                is_current: true,
                loaded: HashMap::new(),
                ..it
            });
        }
        let mut session = self.session.take().map_or_else(|| self.start(id, cancel), Ok)?;
        while !session.loaded.contains_key(&id) {
            let awaited = *session.loading.get_or_insert_with(|| {
                session.process.send(&load_request(&self.functions, id, &self.launcher.folder));
                id
            });
            let (function, location) = identify(&self.functions, awaited);
            let reply = match session.process.receive(function.load_timeout, usize::MAX, cancel) {
                Err(Silence::Cancelled) => {
                    self.session = Some(session);
                    return Err(Halt::Cancelled);
                }
                reply => reply.and_then(|frame| frame.parse::<LoadReply>().map_err(Silence::Garbled)),
            };
            let reply =
                reply.map_err(|silence| silent_load(silence, function, location, &session.process))?;
            session.loading = None;
            if let Some(refusal) = refusal(&reply, location) {
                self.session = Some(session);
                return Err(refusal);
            }
            if let Some(python) = reply.executable.filter(|python| python.is_absolute()) {
                self.launcher.python.get_or_init(|| python);
            }
            session.process.settle();
            let folder = &self.launcher.folder;
            let own = (java::is_source(location) || c::is_source(location))
                .then(|| PathBuf::from(&location.container));
            let sources = reply.sources.into_iter().chain(own).map(|source| folder.join(source)).collect();
            session.loaded.insert(awaited, Loaded { sources, constants: reply.constants });
        }
        Ok(self.session.insert(session))
    }

    fn start(&self, id: usize, cancel: &Cancel) -> Result<Session, Halt> {
        let command =
            self.launcher.command(id % self.functions.len(), self.variant.as_ref()).map_err(|refusal| {
                let own = identify(&self.functions, id).1.text.place();
                Halt::CannotLoad(Diagnostic { place: refusal.place.or(own), ..refusal })
            })?;
        let channel = if self.runtime == Runtime::Worker { Channel::Lines } else { Channel::Frames };
        let program = command.get_program().display().to_string();
        let (function, location) = identify(&self.functions, id);
        let confinement = function.location.is_confined().then(Confinement::new).transpose();
        let mut process =
            confinement.and_then(|it| Process::spawn(command, channel, it)).map_err(|error| {
                let help = Launcher::advice(self.runtime).to_string();
                cannot_load(location, format!("cannot start `{program}`: {error}"), Some(help))
            })?;
        if function.location.is_confined() && matches!(self.runtime, Runtime::Python | Runtime::Node) {
            let code = Launcher::extension(self.runtime, "confine");
            let request = serde_json::json!({"op": "confine", "code": code, "container": "", "kernel": kernel_confines()});
            process.send(&Frame::request(self.runtime, &request));
            let reply = match process.receive(function.load_timeout, usize::MAX, cancel) {
                Err(Silence::Cancelled) => return Err(Halt::Cancelled),
                reply => reply.and_then(|frame| frame.parse::<LoadReply>().map_err(Silence::Garbled)),
            };
            let reply = reply.map_err(|silence| silent_load(silence, function, location, &process))?;
            refusal(&reply, location).map_or(Ok(()), Err)?;
        }
        Ok(Session { process, loaded: HashMap::new(), loading: None, is_current: self.variant.is_none() })
    }

    /// One round trip. The inner error is the fatal outcome that the worker's death amounts to.
    fn exchange(
        &mut self,
        id: usize,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Result<Vec<Outcome>, Outcome>, Halt> {
        let Function { timeout, memory, .. } = *identify(&self.functions, id).0;
        // A load that is still awaited must be answered before a call is.
        if let Some(awaited) = self.session.as_ref().and_then(|session| session.loading) {
            self.ready(awaited, cancel)?;
        }
        let request = match self.runtime {
            Runtime::C => c::call(id, rows, self.functions.get(id).map_or(&Value::None, |it| &it.fixed)),
            runtime => wire::call(runtime, id, rows),
        };
        let process = &mut self.ready(id, cancel)?.process;
        let start = Instant::now();
        process.send(&request);
        let reply = process.receive(
            if rows.len() > 1 { timeout.min(BATCH_PATIENCE) } else { timeout },
            memory,
            cancel,
        );
        let silence =
            match reply.and_then(|frame| wire::outcomes(&frame, rows.len()).map_err(Silence::Garbled)) {
                Ok(outcomes) => {
                    let fitting =
                        BATCH_TIME.min(timeout / 4).div_duration_f64(start.elapsed()) * rows.len() as f64;
                    let size = self.batch_sizes.entry(id).or_insert(1);
                    // A short batch is mostly overhead, so it says nothing against a long one.
                    if rows.len() >= *size || start.elapsed() > BATCH_TIME.min(timeout / 4) {
                        *size = (fitting as usize).clamp(1, rows.len() * 8);
                    }
                    return Ok(Ok(outcomes));
                }
                Err(silence) => silence,
            };
        let (output, effect) = (process.last_output(), process.effect());
        self.session = None;
        Ok(Err(match silence {
            Silence::Cancelled => return Err(Halt::Cancelled),
            _ if effect.is_some() => Outcome::blocked(&effect.unwrap_or_default()),
            Silence::TimedOut => Outcome::timed_out(timeout),
            Silence::OutOfMemory => Outcome::out_of_memory(memory),
            Silence::Exited(status) => {
                Outcome::failed(FailureKind::Crashed, ending(status), telling_line(&output))
            }
            Silence::Garbled(cause) => Outcome::failed(FailureKind::Crashed, "unusable reply", cause),
        }))
    }

    /// Runs `rows` one at a time, up to the first that is fatal.
    fn one_by_one(&mut self, id: usize, rows: &[&[Value]], cancel: &Cancel) -> Result<Vec<Outcome>, Halt> {
        let mut outcomes = Vec::new();
        for row in rows {
            if cancel.is_requested() {
                return Err(Halt::Cancelled);
            }
            self.careful_calls = self.careful_calls.saturating_sub(1);
            match self.exchange(id, &[row], cancel)? {
                Ok(one) => outcomes.extend(one),
                Err(death) => {
                    self.careful_calls = CAREFUL_CALLS;
                    outcomes.push(death);
                    break;
                }
            }
        }
        Ok(outcomes)
    }

    fn batch(&mut self, id: usize, rows: &[&[Value]], cancel: &Cancel) -> Result<Vec<Outcome>, Halt> {
        if rows.len() == 1 || self.careful_calls > 0 {
            return self.one_by_one(id, rows, cancel);
        }
        let death = match self.exchange(id, rows, cancel)? {
            Ok(outcomes) => return Ok(outcomes),
            Err(death) => death,
        };
        self.batch_sizes.insert(id, 1);
        let outcomes = self.one_by_one(id, rows, cancel)?;
        // A batch may be slow or large with no call at fault, but a crash or an effect must not go unreported.
        let was_crash = death.failure().is_some_and(|it| {
            it.kind == FailureKind::Blocked
                || (it.kind == FailureKind::Crashed && it.name != "unusable reply")
        });
        Ok(if was_crash && !outcomes.iter().any(Outcome::is_fatal) { vec![death] } else { outcomes })
    }
}

impl Target for Worker {
    fn load(&mut self, function: usize, cancel: &Cancel) -> Result<Loaded, Halt> {
        if let Some(Reset::Call(_)) = self.functions[function].reset {
            self.ready(self.functions.len() + function, cancel)?;
        }
        Ok(self.ready(function, cancel)?.loaded[&function].clone())
    }

    fn call(&mut self, function: usize, calls: &[&[Value]], cancel: &Cancel) -> Result<Vec<Outcome>, Halt> {
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(calls.len());
        while outcomes.len() < calls.len() && !outcomes.last().is_some_and(Outcome::is_fatal) {
            if cancel.is_requested() {
                return Err(Halt::Cancelled);
            }
            let rest = &calls[outcomes.len()..];
            let size = self.batch_sizes.get(&function).map_or(1, |&size| size.min(rest.len()));
            outcomes.extend(self.batch(function, &rest[..size], cancel)?);
        }
        Ok(outcomes)
    }

    fn reset(&mut self, function: usize, cancel: &Cancel) -> Result<Outcome, Halt> {
        Ok(self.one_by_one(self.functions.len() + function, &[&[]], cancel)?.remove(0))
    }

    fn ask(&mut self, id: usize, op: &str, mut request: Json, cancel: &Cancel) -> Result<Json, Halt> {
        if (self.runtime, op) == (Runtime::C, "signatures") {
            return c::signatures(&self.launcher.folder, &self.functions[id].location)
                .map_err(Halt::CannotLoad);
        }
        let session = self.session.take().filter(|session| session.loading.is_none());
        let mut session = session.map_or_else(|| self.start(id, cancel), Ok)?;
        let (function, location) = identify(&self.functions, id);
        let Location { container, symbol, .. } = location;
        let code = Launcher::extension(self.runtime, op);
        for (key, value) in [("op", op), ("code", code), ("container", container), ("symbol", symbol)] {
            request[key] = value.into();
        }
        request["id"] = id.into();
        if op == "signatures" {
            request["class"] = java::class(&self.launcher.folder, location).into();
        }
        session.process.send(&Frame::request(self.runtime, &request));
        let parse = |frame: Frame| {
            frame.parse().and_then(|head| Ok((head, frame.parse()?))).map_err(Silence::Garbled)
        };
        let (head, reply) =
            match session.process.receive(function.load_timeout, usize::MAX, cancel).and_then(parse) {
                Err(Silence::Cancelled) => return Err(Halt::Cancelled),
                reply => {
                    reply.map_err(|silence| silent_load(silence, function, location, &session.process))?
                }
            };
        self.session = Some(session);
        refusal(&head, location).map_or(Ok(reply), Err)
    }

    fn vary(&mut self, variant: Option<&Variant>) {
        let variant = variant.filter(|it| it.runtime == self.runtime).cloned();
        let can_stay = match (&self.variant, &variant, self.runtime) {
            (None, None, _) => return,
            (Some(old), Some(new), Runtime::Java) => Arc::ptr_eq(&old.text, &new.text) && !new.needs_restart,
            (Some(old), Some(new), Runtime::Python | Runtime::Node) => old.path == new.path,
            (None, Some(_), Runtime::Python) => true,
            _ => false,
        };
        self.session = self.session.take().filter(|_| can_stay).map(|it| Session { is_current: false, ..it });
        (self.variant, self.careful_calls) = (variant, 0);
    }

    fn restart(&mut self) {
        self.session = None;
    }
}

fn identify(functions: &[Function], id: usize) -> (&Function, &Location) {
    let function = &functions[id % functions.len()];
    match &function.reset {
        Some(Reset::Call(reset)) if id >= functions.len() => (function, reset),
        _ => (function, &function.location),
    }
}

fn load_request(functions: &[Function], id: usize, folder: &Path) -> Frame {
    let (function, location @ Location { runtime, container, symbol, bigint, .. }) = identify(functions, id);
    let reset = Load {
        id,
        container,
        symbol,
        params: Some(Vec::new()),
        fixed: Value::record([]),
        rejects: &[],
        bigint: Vec::new(),
        batch: false,
        arrays: function.uses_domain("array"),
        class: (*runtime == Runtime::Java).then(|| java::class(folder, location)),
        kinds: Vec::new(),
        conversion: Launcher::extension(function.location.runtime, "convert"),
    };
    if id >= functions.len() {
        return Frame::request(*runtime, &Request::Load(reset));
    }
    let bigint = match &function.params {
        None => vec![*bigint],
        Some(params) => (params.iter().map(|param| param.domain.fixed()))
            .map(|domain| {
                domain.map_or(*bigint, |it| it.has_integers_beyond(if *bigint { 0 } else { 1 << 53 }))
            })
            .collect(),
    };
    let (params, fixed, rejects) = (function.param_names(), function.fixed.clone(), &function.rejects);
    let (batch, kinds) = (function.batch.is_some(), java::kinds(function));
    Frame::request(*runtime, &Request::Load(Load { params, fixed, rejects, bigint, batch, kinds, ..reset }))
}

fn refusal(reply: &LoadReply, location: &Location) -> Option<Halt> {
    let known = reply.known.iter().map(String::as_str);
    let help = match reply.known.len() {
        ..8 if !reply.wanted.contains('.') => closest_or_all(&reply.wanted, "names there", known),
        _ => did_you_mean(&reply.wanted, known),
    };
    let help = reply.was_blocked.then(|| HOW_TO_ALLOW.into()).or(reply.help.clone()).or(help);
    Some(cannot_load(location, reply.error.clone()?, help))
}

fn cannot_load(location: &Location, message: String, help: Option<String>) -> Halt {
    Halt::CannotLoad(Diagnostic::new(location.text.place(), message).help(help))
}

fn silent_load(silence: Silence, function: &Function, location: &Location, process: &Process) -> Halt {
    let (cause, help) = match silence {
        _ if process.effect().is_some() => {
            (format!("it tried to {}", process.effect().unwrap_or_default()), HOW_TO_ALLOW.into())
        }
        Silence::Exited(status) => (format!("the worker ended ({})", ending(status)), process.last_output()),
        Silence::Garbled(cause) => (cause, String::new()),
        _ => {
            let cause = format!("it took more than {} s", function.load_timeout.as_secs_f64());
            (cause, "raise `load_timeout` if it needs longer".into())
        }
    };
    let message = format!("cannot load `{}`: {cause}", location.container);
    cannot_load(location, message, Some(help).filter(|help| !help.is_empty()))
}
