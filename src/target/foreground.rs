//! Workers that share mumt's terminal, with no limit on time: for a person who watches a call, or debugs it.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::process::Child;
use std::time::{Duration, Instant};

use super::channel::open_frames;
use super::confinement::{Confinement, Stage};
use super::launch::Launcher;
use super::loading::{Callee, load_request};
use super::process::ending;
use super::wire::{self, Frame, LoadReply};
use super::{FailureKind, Outcome, recipes};
use crate::lang::{FunctionId, Value};
use crate::languages;
use crate::spec::{Function, Spec};

/// How long a worker has to flush its output and end by itself.
const FAREWELL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(tag = "debugger", rename_all = "snake_case")]
pub enum Debugger {
    None,
    /// Where a call raised.
    PdbAtError,
    /// At the first line of each call.
    PdbAtCalls,
    Inspector {
        port: u16,
    },
}

pub struct Foreground {
    launcher: Launcher,
    debugger: Debugger,
    workers: Vec<Attended>,
}

struct Attended {
    /// The function that it was started for.
    first: FunctionId,
    child: Child,
    requests: Option<PipeWriter>,
    replies: PipeReader,
    loaded: Vec<Callee>,
    confinement: Option<Confinement>,
}

impl Foreground {
    pub fn new(spec: &Spec, debugger: Debugger) -> Self {
        Self { launcher: Launcher::new(spec), debugger, workers: Vec::new() }
    }

    pub fn can_run(function: &Function) -> bool {
        languages::of(function.location.runtime).is_some()
    }

    /// `None` if the person quit the debugger.
    pub fn run(&mut self, callee: Callee, args: &[Value]) -> Result<Option<Outcome>, String> {
        let functions = self.launcher.functions.clone();
        let (function, id) = (callee.function(), callee.wire_id(&functions));
        let own = &functions[function];
        let is_mate = |worker: &Attended| functions[worker.first].location.shares_process(&own.location);
        let at = match self.workers.iter().position(is_mate) {
            Some(at) => at,
            None => {
                self.workers.push(self.start(function)?);
                self.workers.len() - 1
            }
        };
        let (worker, encoding) = (&mut self.workers[at], languages::launch(own.location.runtime).encoding);
        let columns: Vec<Value> = args.iter().map(|arg| Value::list([arg.clone()])).collect();
        let rows = [if own.batch.is_some() { &columns[..] } else { args }];
        let makers = own.location.runtime.has_objects().then(|| recipes::functions_in(&rows)).flatten();
        let request = match makers {
            Some(_) => wire::call_with_recipes(encoding, id, &rows),
            None => wire::call(encoding, id, &rows, callee.fixed(&functions)),
        };
        for needed in makers.into_iter().flatten().map(Callee::Function).chain([callee]) {
            if !worker.loaded.contains(&needed) {
                worker.prepare(&load_request(&functions, needed, &self.launcher.folder))?;
                worker.loaded.push(needed);
            }
        }
        let reply = worker.exchange(&request, Stage::Calling)?;
        if let Some(effect) = worker.confinement.as_ref().and_then(Confinement::effect) {
            return Ok(Some(Outcome::blocked(&effect)));
        }
        if let Some(reply) = reply {
            let mut outcomes = wire::outcomes(&reply, 1)?;
            recipes::attach((function, own), &rows, &mut outcomes);
            return Ok(outcomes.pop());
        }
        let status = worker.child.wait().map_err(|error| error.to_string())?;
        Ok((!status.success()).then(|| Outcome::failed(FailureKind::Crashed, ending(status), "")))
    }

    fn start(&self, first: FunctionId) -> Result<Attended, String> {
        let mut command =
            self.launcher.command(first, None, false).map_err(|error| error.diagnostic.message)?;
        let location = &self.launcher.functions[first].location;
        // A debugger opens a port, or writes its history.
        let is_confined = location.is_confined() && self.debugger == Debugger::None;
        let mut spawn = || {
            let (requests, replies) = open_frames(&mut command)?;
            command.env("PYTHONUNBUFFERED", "1").env("MUMT_FOREGROUND", "1");
            let confinement = is_confined.then(Confinement::new).transpose()?;
            let child = match &confinement {
                Some(confinement) => confinement.spawn(&mut command, |command| command.spawn())?,
                None => command.spawn()?,
            };
            let (requests, loaded) = (Some(requests), Vec::new());
            io::Result::Ok(Attended { first, child, requests, replies, loaded, confinement })
        };
        let mut worker = spawn().map_err(|error| format!("cannot start a worker: {error}"))?;
        // It holds the worker's ends of the pipes, so the worker's death would go unseen.
        drop(command);
        let launch = languages::launch(location.runtime);
        if let Some(modules) = Frame::modules(launch) {
            worker.send(&modules);
            let request = serde_json::json!({"op": "foreground", "container": "", "use": self.debugger});
            worker.prepare(&Frame::request(launch.encoding, &request))?;
        }
        Ok(worker)
    }
}

impl Attended {
    /// If the worker has ended, the wait for its reply tells.
    fn send(&mut self, frame: &Frame) {
        let mut bytes = Vec::new();
        frame.write_to(&mut bytes);
        self.requests.take_if(|requests| requests.write_all(&bytes).is_err());
    }

    /// `None` if the worker has ended.
    fn exchange(&mut self, request: &Frame, stage: Stage) -> Result<Option<Frame>, String> {
        self.confinement.iter().for_each(|confinement| confinement.enter(stage));
        self.send(request);
        let (mut received, mut buffer) = (Vec::new(), [0; 1 << 14]);
        loop {
            match self.replies.read(&mut buffer) {
                Ok(0) => return Ok(None),
                Ok(count) => received.extend(&buffer[..count]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.to_string()),
            }
            if let Some(reply) = Frame::take_from(&mut received)? {
                return Ok(Some(reply));
            }
        }
    }

    /// A request other than a call.
    fn prepare(&mut self, request: &Frame) -> Result<(), String> {
        let reply =
            self.exchange(request, Stage::Loading)?.ok_or("the worker ended while it loaded the code")?;
        reply.parse::<LoadReply>()?.error.map_or(Ok(()), Err)
    }
}

impl Drop for Attended {
    fn drop(&mut self) {
        self.requests = None;
        let deadline = Instant::now() + FAREWELL;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
