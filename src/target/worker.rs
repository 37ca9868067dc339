//! A persistent worker process as a [`Target`]: loading, batching, and finding the call that killed it.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use super::confinement::{Confinement, kernel_confines};
use super::launch::Launcher;
use super::loading::{Callee, cannot_load, load_request, refusal, silent_load};
use super::process::{Process, Silence, ending};
use super::templates::{Import, ImportKey, Lease};
use super::wire::{self, Frame, LoadReply, Request};
use super::{Cancel, Covered, FailureKind, Halt, Hits, Loaded, Outcome, Target, Watching};
use super::{compiled, recipes, telling_line, until_fatal};
use crate::lang::{FunctionId, Recipe, Value};
use crate::languages::{self, Launch, LoadCause, Signatures, Swap, Variant};
use crate::spec::{Function, Reset, Runtime};

/// How long one batch should take.
const BATCH_TIME: Duration = Duration::from_millis(50);
/// A batch that takes this long is stopped and run call by call, each with its full `timeout`.
const BATCH_PATIENCE: Duration = Duration::from_secs(3);
/// Calls made one by one after a death: where one call is fatal, others usually are.
const CAREFUL_CALLS: usize = 2000;

pub struct Worker {
    runtime: Runtime,
    launch: &'static Launch,
    functions: Arc<[Function]>,
    launcher: Arc<Launcher>,
    life: Option<Life>,
    /// Where watched calls need a process of their own, the one that is not in use.
    other_life: Option<Life>,
    /// How many calls fit in `BATCH_TIME`.
    batch_sizes: HashMap<Callee, usize>,
    careful_calls: usize,
    starts: usize,
    variant: Option<Variant>,
    /// It is made again in each new process, once these functions have been loaded.
    swap: Option<(Swap, Vec<FunctionId>)>,
    /// Present while it is asked what calls reach.
    watch: Option<(Watching, Covered)>,
    import: Import,
}

/// One life of the process.
struct Life {
    process: Lease,
    /// Until it has imported the code: what it will then be a template for.
    future_key: Option<ImportKey>,
    loaded: HashMap<Callee, Loaded>,
    /// A load whose wait was cancelled, and whose reply is still to come.
    loading: Option<Callee>,
    /// It has been told of the worker's variant.
    is_current: bool,
    /// It was started so that calls can be watched, which may make them slower.
    covers: bool,
    /// The command that started it, where that names what was compiled.
    start: Option<String>,
    /// If another worker may renew it once this one is done.
    renewal_key: Option<ImportKey>,
}

impl Worker {
    pub fn new(runtime: Runtime, launcher: Arc<Launcher>) -> Self {
        Self {
            runtime,
            launch: languages::launch(runtime),
            functions: launcher.functions.clone(),
            launcher,
            life: None,
            other_life: None,
            batch_sizes: HashMap::new(),
            careful_calls: 0,
            starts: 0,
            variant: None,
            swap: None,
            watch: None,
            import: Import::First,
        }
    }

    fn choose_life(&mut self) {
        if self.launch.covers_from_start
            && self.life.as_ref().is_none_or(|life| life.covers != self.watch.is_some())
        {
            let other = self.other_life.take_if(|life| life.covers == self.watch.is_some());
            self.other_life = std::mem::replace(&mut self.life, other).or(self.other_life.take());
        }
    }

    /// The running process, with `callee` loaded.
    fn ready(&mut self, callee: Callee, cancel: &Cancel) -> Result<&mut Life, Halt> {
        self.life = self.life.take().or_else(|| self.copy(callee));
        while let Some(variant) =
            self.variant.clone().filter(|_| self.life.as_ref().is_none_or(|life| !life.is_current))
        {
            let container = callee.identify(&self.functions).1.container.clone();
            let request = Request::Vary {
                container: &container,
                path: &variant.path,
                // A compiled worker was built from it.
                text: if self.launch.build.is_none() { &variant.text } else { "" },
                switch: variant.switch,
                traces: variant.traces,
                coarse: variant.is_coarse,
            };
            let must_restart = self.request::<LoadReply>(callee, &request, cancel)?.restart;
            self.life = self.life.take().filter(|_| !must_restart).map(|life| Life {
                is_current: true,
                loaded: HashMap::new(),
                ..life
            });
        }
        let mut life = self.life.take().map_or_else(|| self.start(callee, cancel), Ok)?;
        while !life.loaded.contains_key(&callee) {
            let awaited = *life.loading.get_or_insert_with(|| {
                life.process.send(&load_request(&self.functions, callee, &self.launcher.folder));
                callee
            });
            let (function, location) = awaited.identify(&self.functions);
            let reply = match life.process.receive(function.load_timeout, usize::MAX, cancel) {
                Err(Silence::Cancelled) => {
                    self.life = Some(life);
                    return Err(Halt::Cancelled);
                }
                reply => reply.and_then(|frame| frame.parse::<LoadReply>().map_err(Silence::Garbled)),
            };
            let reply = reply.map_err(|silence| silent_load(silence, function, location, &life.process))?;
            life.loading = None;
            if let Some(refusal) = refusal(&reply, location) {
                self.life = Some(Life { future_key: None, ..life });
                return Err(refusal);
            }
            if let Some(program) = reply.executable.filter(|program| program.is_absolute()) {
                let mut known = self.launcher.interpreters.lock().unwrap_or_else(PoisonError::into_inner);
                known.entry(self.runtime).or_insert(program);
            }
            // No later process will run the same mutant.
            if self.variant.as_ref().is_none_or(|variant| variant.traces) {
                compiled::keep(self.runtime, reply.compiled);
            }
            if self.become_template(&mut life, awaited)? {
                continue;
            }
            life.process.settle();
            let folder = &self.launcher.folder;
            let is_built = |language: &&languages::Language| {
                language.launch.build.is_some() && language.is_source(&location.container)
            };
            let own = languages::of(self.runtime).filter(is_built).map(|_| location.container.clone().into());
            let sources = reply.sources.into_iter().chain(own).map(|source| folder.join(source)).collect();
            life.loaded
                .insert(awaited, Loaded { sources, constants: reply.constants, calling: reply.calling });
        }
        Ok(self.life.insert(life))
    }

    fn import_key(&self, callee: Callee) -> Option<ImportKey> {
        self.launcher.import_key(callee.function(), self.variant.as_ref(), self.import)
    }

    fn new_life(&self, process: Lease) -> Life {
        let (loaded, covers) = (HashMap::new(), self.watch.is_some());
        Life {
            process,
            future_key: None,
            loaded,
            loading: None,
            is_current: true,
            covers,
            start: None,
            renewal_key: None,
        }
    }

    /// A fresh process that has imported `callee`'s code already.
    fn copy(&mut self, callee: Callee) -> Option<Life> {
        let process = self.launcher.templates.copy_of(self.import_key(callee)?)?;
        self.starts += 1;
        Some(self.new_life(process))
    }

    /// If the process has only just imported `callee`'s code, a copy goes on in its place, with nothing loaded.
    fn become_template(&self, life: &mut Life, callee: Callee) -> Result<bool, Halt> {
        let Some(key) = life.future_key.take().filter(|key| Some(*key) == self.import_key(callee)) else {
            return Ok(false);
        };
        let (function, location) = callee.identify(&self.functions);
        let is_forked =
            life.process.fork().map_err(|silence| silent_load(silence, function, location, &life.process))?;
        if is_forked {
            life.process.return_to(&self.launcher.templates, key);
        }
        Ok(is_forked)
    }

    fn start(&mut self, callee: Callee, cancel: &Cancel) -> Result<Life, Halt> {
        self.starts += 1;
        let (function, location) = callee.identify(&self.functions);
        let command = self.launcher.command(callee.function(), self.variant.as_ref(), self.watch.is_some());
        let command = command.map_err(|mut error| {
            error.diagnostic.place = error.diagnostic.place.or(location.text.place());
            Halt::CannotLoad(error)
        })?;
        let (program, encoding) = (command.get_program().display().to_string(), self.launch.encoding);
        let start = self.launch.build.map(|_| format!("{command:?}"));
        let renewal_key = self
            .launcher
            .renewal_key(callee.function(), &command, self.import)
            .filter(|_| self.variant.is_none());
        if let Some(process) = renewal_key.and_then(|key| self.renewed(key, callee, cancel)) {
            return Ok(Life { start, renewal_key, ..self.new_life(Lease::new(process)) });
        }
        let confinement = function.location.is_confined().then(Confinement::new).transpose();
        let confinement = confinement.map(|mut own| {
            own.iter_mut().for_each(Confinement::note_files);
            own
        });
        let process = confinement.and_then(|confinement| Process::spawn(command, encoding, confinement));
        let mut process = process.map_err(|error| {
            let help = self.launch.advice.to_string();
            cannot_load(location, LoadCause::Other, format!("cannot start `{program}`: {error}"), Some(help))
        })?;
        if let Some(modules) = Frame::modules(self.launch) {
            process.send(&modules);
            if function.location.is_confined() {
                let request = Request::Confine { container: "", kernel: kernel_confines() };
                self.round_trip::<LoadReply>(&mut process, callee, &request, cancel)??;
            }
            if let Some(compiled) = compiled::known(self.runtime) {
                let request = Request::Recall { container: "", compiled };
                self.round_trip::<LoadReply>(&mut process, callee, &request, cancel)??;
            }
        }
        let (future_key, is_current) = (self.import_key(callee), self.variant.is_none());
        Ok(Life { future_key, is_current, start, renewal_key, ..self.new_life(Lease::new(process)) })
    }

    fn renewed(&self, key: ImportKey, callee: Callee, cancel: &Cancel) -> Option<Process> {
        let mut process = self.launcher.templates.take(key).filter(Process::has_left_no_files)?;
        let reply =
            self.round_trip::<LoadReply>(&mut process, callee, &Request::Renew { container: "" }, cancel);
        matches!(reply, Ok(Ok(LoadReply { restart: false, .. }))).then_some(process)
    }

    /// Starts a process with `callee`'s code imported, in a way that later ones can be copied from.
    fn start_imported(&mut self, callee: Callee, cancel: &Cancel) -> Result<(), Halt> {
        self.life = self.copy(callee);
        if self.life.is_none() {
            let mut life = self.start(callee, cancel)?;
            let request = Request::Import { container: &callee.identify(&self.functions).1.container };
            self.round_trip::<LoadReply>(&mut life.process, callee, &request, cancel)??;
            self.become_template(&mut life, callee)?;
            self.life = Some(life);
        }
        Ok(())
    }

    /// Sends a request other than a load or a call.
    fn request<T: serde::de::DeserializeOwned>(
        &mut self,
        callee: Callee,
        request: &Request<'_>,
        cancel: &Cancel,
    ) -> Result<T, Halt> {
        let life = self.life.take().filter(|life| life.loading.is_none());
        let mut life = life.map_or_else(|| self.start(callee, cancel), Ok)?;
        life.future_key.take_if(|_| !matches!(request, Request::Vary { .. }));
        let answer = self.round_trip(&mut life.process, callee, request, cancel)?;
        self.life = Some(life);
        answer
    }

    /// The inner error is a refusal, after which the process can go on.
    fn round_trip<T: serde::de::DeserializeOwned>(
        &self,
        process: &mut Process,
        callee: Callee,
        request: &Request<'_>,
        cancel: &Cancel,
    ) -> Result<Result<T, Halt>, Halt> {
        let (function, location) = callee.identify(&self.functions);
        process.send(&Frame::request(self.launch.encoding, request));
        let reply = process.receive(function.load_timeout, usize::MAX, cancel);
        let parse = |frame: Frame| {
            refusal(&frame.parse()?, location).map_or_else(|| frame.parse().map(Ok), |halt| Ok(Err(halt)))
        };
        let answer = reply.and_then(|frame| parse(frame).map_err(Silence::Garbled));
        answer.map_err(|silence| silent_load(silence, function, location, process))
    }

    /// One batch of calls. The inner error is the fatal outcome that the worker's death amounts to.
    fn exchange(
        &mut self,
        callee: Callee,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Result<Vec<Outcome>, Outcome>, Halt> {
        let Function { timeout, memory, .. } = *callee.identify(&self.functions).0;
        if let Some((swap, functions)) = self.swap.take_if(|_| self.life.is_none()) {
            self.swap(Some(&swap), &functions, cancel)?;
        }
        // A load that is still awaited must be answered before a call is.
        if let Some(awaited) = self.life.as_ref().and_then(|life| life.loading) {
            self.ready(awaited, cancel)?;
        }
        let (id, fixed) = (callee.wire_id(&self.functions), callee.fixed(&self.functions));
        let (encoding, needed) =
            (self.launch.encoding, self.runtime.has_objects().then(|| recipes::functions_in(rows)).flatten());
        let request = if let Some((watching, _)) = self.watch {
            wire::cover(encoding, id, rows, needed.is_some(), watching)
        } else if needed.is_some() {
            wire::call_with_recipes(encoding, id, rows)
        } else {
            wire::call(encoding, id, rows, fixed)
        };
        for function in needed.into_iter().flatten() {
            self.ready(Callee::Function(function), cancel)?;
        }
        let is_watched = self.watch.is_some();
        let process = &mut self.ready(callee, cancel)?.process;
        let start = Instant::now();
        process.send_calls(&request);
        let patience = if rows.len() > 1 { timeout.min(BATCH_PATIENCE) } else { timeout };
        let reply = process.receive(patience, memory, cancel);
        let read = |frame: Frame| {
            let covered: Covered = if is_watched { frame.parse()? } else { Covered::default() };
            let frame = if is_watched { frame.without_coverage() } else { frame };
            Ok((wire::outcomes(&frame, rows.len())?, covered))
        };
        let silence = match reply.and_then(|frame| read(frame).map_err(Silence::Garbled)) {
            Ok((mut outcomes, Covered { mut reached, own, .. })) => {
                if let Some((watching, covered)) = &mut self.watch {
                    reached.resize(rows.len(), Vec::new());
                    covered.reached.extend(reached);
                    (watching.is_fresh, covered.own) = (false, own.or(covered.own.take()));
                }
                recipes::attach((callee.function(), &self.functions[callee.function()]), rows, &mut outcomes);
                let fitting =
                    BATCH_TIME.min(timeout / 4).div_duration_f64(start.elapsed()) * rows.len() as f64;
                let size = self.batch_sizes.entry(callee).or_insert(1);
                // A short batch is mostly overhead, so it says nothing against a long one.
                if rows.len() >= *size || start.elapsed() > BATCH_TIME.min(timeout / 4) {
                    *size = (fitting as usize).clamp(1, rows.len() * 8);
                }
                return Ok(Ok(outcomes));
            }
            Err(silence) => silence,
        };
        let (output, effect) = (process.last_output(), process.effect());
        self.life = None;
        self.watch.iter_mut().for_each(|(watching, _)| watching.is_fresh = true);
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
    fn one_by_one(
        &mut self,
        callee: Callee,
        rows: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        until_fatal(rows, |rest| {
            if cancel.is_requested() {
                return Err(Halt::Cancelled);
            }
            self.careful_calls = self.careful_calls.saturating_sub(1);
            Ok(self.exchange(callee, &rest[..1], cancel)?.unwrap_or_else(|death| {
                self.careful_calls = CAREFUL_CALLS;
                vec![death]
            }))
        })
    }

    fn batch(&mut self, callee: Callee, rows: &[&[Value]], cancel: &Cancel) -> Result<Vec<Outcome>, Halt> {
        if rows.len() == 1 || self.careful_calls > 0 {
            return self.one_by_one(callee, rows, cancel);
        }
        let death = match self.exchange(callee, rows, cancel)? {
            Ok(outcomes) => return Ok(outcomes),
            Err(death) => death,
        };
        self.batch_sizes.insert(callee, 1);
        let outcomes = self.one_by_one(callee, rows, cancel)?;
        // A batch may be slow or large with no call at fault, but a crash or an effect must not go unreported.
        let was_crash = death.failure().is_some_and(|failure| {
            failure.kind == FailureKind::Blocked
                || (failure.kind == FailureKind::Crashed && failure.name != "unusable reply")
        });
        Ok(if was_crash && !outcomes.iter().any(Outcome::is_fatal) { vec![death] } else { outcomes })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        for life in [self.life.take(), self.other_life.take()].into_iter().flatten() {
            let key = life.renewal_key.filter(|_| life.loading.is_none() && self.variant.is_none());
            if let Some((key, process)) = key.and_then(|key| Some((key, life.process.into_process()?))) {
                self.launcher.templates.keep(key, process);
            }
        }
    }
}

impl Target for Worker {
    fn load(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Loaded, Halt> {
        let callee = Callee::Function(function);
        if let Some(Reset::Call(_)) = self.functions[function].reset {
            self.ready(Callee::Reset(function), cancel)?;
        }
        Ok(self.ready(callee, cancel)?.loaded[&callee].clone())
    }

    fn call(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        self.choose_life();
        let callee = Callee::Function(function);
        until_fatal(calls, |rest| {
            if cancel.is_requested() {
                return Err(Halt::Cancelled);
            }
            let size = self.batch_sizes.get(&callee).map_or(1, |&size| size.min(rest.len()));
            let is_operation = |row: &&[Value]| Recipe::operation(row).is_some();
            let size =
                rest[..size].iter().take_while(|row| is_operation(row) == is_operation(&rest[0])).count();
            self.batch(callee, &rest[..size], cancel)
        })
    }

    fn cover(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        watching: Watching,
        cancel: &Cancel,
    ) -> Result<Covered, Halt> {
        if self.launch.can_cover {
            self.watch = Some((watching, Covered::default()));
            self.choose_life();
        }
        let outcomes = self.load(function, cancel).and_then(|_| self.call(function, calls, cancel));
        let (_, covered) = self.watch.take().unwrap_or_default();
        Ok(Covered { outcomes: outcomes?, ..covered })
    }

    fn adopt(&mut self, launcher: &Arc<Launcher>) -> bool {
        let own =
            self.life.as_ref().and_then(|life| life.loaded.keys().next()).map(|callee| callee.function());
        let is_heir = |new: &Function| {
            own.is_some_and(|own| new.location.shares_process(&self.functions[own].location))
        };
        let heir = FunctionId::find(&launcher.functions, is_heir);
        (self.functions, self.launcher) = (launcher.functions.clone(), launcher.clone());
        // A compiled worker can stay if the same one would be started.
        let is_alike = |life: &Life| {
            let command =
                heir.and_then(|heir| launcher.command(heir, self.variant.as_ref(), life.covers).ok());
            command.is_some_and(|command| life.start == Some(format!("{command:?}")))
        };
        let can_stay =
            |life: &Life| life.loading.is_none() && (self.launch.build.is_none() || is_alike(life));
        for life in [&mut self.life, &mut self.other_life] {
            *life = life.take().filter(can_stay).map(|life| Life { loaded: HashMap::new(), ..life });
        }
        true
    }

    fn reset(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, Halt> {
        Ok(self.one_by_one(Callee::Reset(function), &[&[]], cancel)?.remove(0))
    }

    fn signatures(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Signatures, Halt> {
        let location = self.functions[function].location.clone();
        if let Some(read) = self.launch.signatures {
            return read(&self.launcher.folder, &location).map_err(Halt::CannotLoad);
        }
        let class = (self.launch.class)(&self.launcher.folder, &location);
        let (callee, container) = (Callee::Function(function), &location.container);
        if self.life.is_none() && self.variant.is_none() && self.import_key(callee).is_some() {
            self.start_imported(callee, cancel)?;
        }
        self.request(callee, &Request::Signatures { container, symbol: &location.symbol, class }, cancel)
    }

    fn hits(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Hits, Halt> {
        let container = &self.functions[function].location.container.clone();
        self.request(Callee::Function(function), &Request::Hits { container }, cancel)
    }

    fn files(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Vec<std::path::PathBuf>, Halt> {
        if !self.launch.can_cover {
            return Ok(Vec::new());
        }
        Ok(self.request::<Hits>(Callee::Function(function), &Request::Files { container: "" }, cancel)?.files)
    }

    fn vary(&mut self, variant: Option<&Variant>) {
        let variant = variant.filter(|variant| variant.runtime == self.runtime).cloned();
        let can_stay = match (&self.variant, &variant) {
            (None, None) => return,
            (old, Some(new)) => (self.launch.can_switch)(old.as_ref(), new),
            (Some(_), None) => false,
        };
        self.life = self.life.take().filter(|_| can_stay).map(|life| Life { is_current: false, ..life });
        (self.variant, self.careful_calls, self.other_life) = (variant, 0, None);
    }

    fn swap(&mut self, swap: Option<&Swap>, functions: &[FunctionId], cancel: &Cancel) -> Result<bool, Halt> {
        let is_new = self.swap.take().is_none() || self.life.is_none();
        let Some(&first) = functions.first().filter(|_| self.launch.can_swap && (swap.is_some() || !is_new))
        else {
            return Ok(false);
        };
        for &function in functions {
            self.ready(Callee::Function(function), cancel)?;
        }
        let container = self.functions[first].location.container.clone();
        let path = swap.map(|swap| swap.path.clone()).unwrap_or_default();
        let request = Request::Swap { container: &container, path: &path, routine: swap };
        let is_made = !self.request::<LoadReply>(Callee::Function(first), &request, cancel)?.restart;
        (self.swap, self.careful_calls) =
            (swap.filter(|_| is_made).map(|swap| (swap.clone(), functions.into())), 0);
        Ok(is_made)
    }

    fn starts(&self) -> usize {
        self.starts
    }

    fn restart(&mut self) {
        (self.life, self.other_life) = (None, None);
    }

    fn choose_import(&mut self, import: Import) {
        self.import = import;
        self.life.take_if(|life| life.process.is_lent() || life.renewal_key.is_some());
    }
}
