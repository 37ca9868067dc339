//! A child process that exchanges frames, and that cannot outlive mumt.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};

use super::Cancel;
use super::confinement::{Confinement, Stage};
use super::outcome::HOW_TO_ALLOW;
use super::wire::{Frame, HEADER};
use crate::languages::Encoding;

/// How often a wait looks at the clock, the memory and the cancel flag.
const TICK: Duration = Duration::from_millis(20);
const KEPT_OUTPUT: usize = 4096;

static WITHHELD: OnceLock<&[&str]> = OnceLock::new();

/// From now on no process that runs the user's code inherits these variables.
pub fn withhold_variables(names: &'static [&'static str]) {
    WITHHELD.get_or_init(|| names);
}

/// A process group that dies with mumt, even when mumt is killed outright.
///
/// Its leader is a shell that waits on a pipe from mumt, and kills the group when the pipe closes.
pub struct Family(Child);

impl Family {
    pub fn new() -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]).process_group(0);
        guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        for name in WITHHELD.get().copied().unwrap_or_default() {
            command.env_remove(name);
        }
        self.spawn_with_keys(command)
    }

    /// For the one program that is a model's client.
    pub fn spawn_with_keys(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.0.id() as i32).spawn()
    }

    pub fn spawn_in(&self, confinement: Option<&Confinement>, command: &mut Command) -> io::Result<Child> {
        match confinement {
            Some(confinement) => confinement.spawn(command, |command| self.spawn(command)),
            None => self.spawn(command),
        }
    }

    pub fn kill(&self) {
        // It fails only if the group is already gone.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}

/// A process with a family of its own. Both end when it is dropped.
pub struct Member {
    pub child: Child,
    family: Family,
}

impl Member {
    pub fn spawn(command: &mut Command, confinement: Option<&Confinement>) -> io::Result<Self> {
        let family = Family::new()?;
        Ok(Self { child: family.spawn_in(confinement, command)?, family })
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.family.kill();
        // The child may have left its group.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Why no reply came.
#[derive(Debug)]
pub enum Silence {
    Cancelled,
    TimedOut,
    OutOfMemory,
    Exited(ExitStatus),
    Garbled(String),
}

pub struct Process {
    member: Member,
    requests: PipeWriter,
    replies: PipeReader,
    /// `None` once the process has closed it.
    stderr: Option<PipeReader>,
    /// A queue, so that taking from the front of a large request moves nothing.
    unsent: VecDeque<u8>,
    received: Vec<u8>,
    last_output: Vec<u8>,
    /// Resident bytes after loading, from which growth is measured.
    baseline: u64,
    inspected: Instant,
    encoding: Encoding,
    confinement: Option<Confinement>,
    stage: Stage,
}

/// Gives `command` pipes on descriptors 3 and 4, so that the target keeps its own streams. Returns mumt's ends.
pub fn open_frames(command: &mut Command) -> io::Result<(PipeWriter, PipeReader)> {
    let ((their_requests, requests), (replies, their_replies)) = (io::pipe()?, io::pipe()?);
    let mappings = vec![
        FdMapping { parent_fd: their_requests.into(), child_fd: 3 },
        FdMapping { parent_fd: their_replies.into(), child_fd: 4 },
    ];
    command.fd_mappings(mappings).map_err(io::Error::other)?;
    Ok((requests, replies))
}

impl Process {
    pub fn spawn(
        mut command: Command,
        encoding: Encoding,
        confinement: Option<Confinement>,
    ) -> io::Result<Self> {
        let (requests, replies) = if encoding == Encoding::Lines {
            // Any language can use its stdin and stdout.
            let ((stdin, requests), (replies, stdout)) = (io::pipe()?, io::pipe()?);
            command.stdin(stdin).stdout(stdout);
            (requests, replies)
        } else {
            open_frames(command.stdin(Stdio::null()).stdout(Stdio::null()))?
        };
        let (stderr, their_stderr) = io::pipe()?;
        rustix::io::ioctl_fionbio(&requests, true)?;
        rustix::io::ioctl_fionbio(&replies, true)?;
        rustix::io::ioctl_fionbio(&stderr, true)?;
        let member = Member::spawn(command.stderr(their_stderr), confinement.as_ref())?;
        let (unsent, received, last_output) = Default::default();
        let (stderr, inspected) = (Some(stderr), Instant::now());
        Ok(Self {
            member,
            requests,
            replies,
            stderr,
            unsent,
            received,
            last_output,
            baseline: 0,
            encoding,
            inspected,
            confinement,
            stage: Stage::Loading,
        })
    }

    /// Queues a request other than a call; [`Self::receive`] sends it.
    pub fn send(&mut self, frame: &Frame) {
        self.queue(frame, Stage::Loading);
    }

    /// Queues calls. If one tries for an effect, the process is ended and its reply is dropped.
    pub fn send_calls(&mut self, frame: &Frame) {
        self.queue(frame, Stage::Calling);
    }

    fn queue(&mut self, frame: &Frame, stage: Stage) {
        self.stage = stage;
        self.confinement.iter().for_each(|it| it.enter(stage));
        self.last_output.clear();
        let mut bytes = Vec::from(std::mem::take(&mut self.unsent));
        frame.write_to(&mut bytes);
        self.unsent = bytes.into();
    }

    /// Waits for the next reply. After `Cancelled` the wait can be taken up again.
    pub fn receive(
        &mut self,
        patience: Duration,
        megabytes: usize,
        cancel: &Cancel,
    ) -> Result<Frame, Silence> {
        let (start, mut stopwatch) = (Instant::now(), super::Stopwatch::new(self.member.child.id()));
        loop {
            let is_open = self.pump().map_err(|error| Silence::Garbled(error.to_string()))?;
            if self.confinement.as_ref().is_some_and(Confinement::has_seen_effect) {
                let status = self.member.child.kill().and_then(|()| self.member.child.wait());
                return Err(status.map_or_else(|error| Silence::Garbled(error.to_string()), Silence::Exited));
            }
            // Before the reply, so that a leak is noticed however quick the calls are.
            if self.inspected.elapsed() >= TICK {
                self.inspected = Instant::now();
                if resident(&self.member.child).saturating_sub(self.baseline) >> 20 > megabytes as u64 {
                    return Err(Silence::OutOfMemory);
                }
            }
            let take = if self.encoding == Encoding::Lines { Frame::take_line } else { Frame::take_from };
            if let Some(frame) = take(&mut self.received).map_err(Silence::Garbled)? {
                return Ok(self.with_refusal(frame));
            }
            let waited = start.elapsed();
            if (!is_open || waited >= TICK)
                && let Ok(Some(status)) = self.member.child.try_wait()
            {
                self.drain_stderr();
                return Err(Silence::Exited(status));
            }
            if stopwatch.has_reached(patience) {
                return Err(Silence::TimedOut);
            }
            if waited >= TICK && cancel.is_requested() {
                return Err(Silence::Cancelled);
            }
            if !is_open {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    /// A load may have failed for an effect that was refused, whatever error the code made of that.
    fn with_refusal(&self, reply: Frame) -> Frame {
        let confinement = self.confinement.as_ref().filter(|_| self.stage == Stage::Loading);
        let Some(effect) = confinement.and_then(Confinement::refused_to_load) else { return reply };
        reply.with_help(&format!("as it loaded, it tried to {effect}, which was refused. {HOW_TO_ALLOW}"))
    }

    /// Moves what bytes it can, waiting one tick at most. False once the process has closed its replies.
    fn pump(&mut self) -> io::Result<bool> {
        if !self.unsent.is_empty() {
            match self.requests.write(self.unsent.as_slices().0) {
                Ok(sent) => drop(self.unsent.drain(..sent)),
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.unsent.clear(),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
        let mut watched = vec![PollFd::new(&self.replies, PollFlags::IN)];
        watched.extend(self.stderr.as_ref().map(|stderr| PollFd::new(stderr, PollFlags::IN)));
        watched.extend((!self.unsent.is_empty()).then(|| PollFd::new(&self.requests, PollFlags::OUT)));
        // A signal only ends the wait early.
        let _ = poll(&mut watched, Some(&Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() }));
        if watched.get(1).is_some_and(|stderr| !stderr.revents().is_empty()) {
            self.drain_stderr();
        }
        self.received.reserve(HEADER + 8192);
        match (&mut self.replies).take(1 << 24).read_to_end(&mut self.received) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(true),
            other => other.map(|read| read == 1 << 24),
        }
    }

    fn drain_stderr(&mut self) {
        let Some(stderr) = &mut self.stderr else { return };
        if stderr.take(1 << 16).read_to_end(&mut self.last_output).is_ok_and(|read| read < 1 << 16) {
            self.stderr = None;
        }
        self.last_output.drain(..self.last_output.len().saturating_sub(KEPT_OUTPUT));
    }

    /// The end of what the process wrote to stderr since the last request.
    pub fn last_output(&self) -> String {
        String::from_utf8_lossy(&self.last_output).trim().to_string()
    }

    /// See [`Confinement::effect`].
    pub fn effect(&self) -> Option<String> {
        self.confinement.as_ref()?.effect()
    }

    /// Takes the memory in use now as the process's normal size.
    pub fn settle(&mut self) {
        self.baseline = resident(&self.member.child);
    }
}

/// Bytes in memory; zero where there is no `/proc`.
pub fn resident(child: &Child) -> u64 {
    let pages = std::fs::read_to_string(format!("/proc/{}/statm", child.id()));
    let resident = pages.ok().and_then(|pages| pages.split(' ').nth(1)?.parse::<u64>().ok());
    resident.unwrap_or(0) * rustix::param::page_size() as u64
}

/// How a process ended: "segmentation fault", "exit code 3".
pub fn ending(status: ExitStatus) -> String {
    match status.signal().map(|number| (number, Signal::from_named_raw(number))) {
        Some((_, Some(Signal::SEGV))) => "segmentation fault".into(),
        Some((_, Some(Signal::ABORT))) => "aborted".into(),
        Some((_, Some(Signal::FPE))) => "arithmetic trap".into(),
        Some((_, Some(Signal::KILL))) => "killed".into(),
        Some((number, _)) => format!("killed by signal {number}"),
        None => format!("exit code {}", status.code().unwrap_or_default()),
    }
}
