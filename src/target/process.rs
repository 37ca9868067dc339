//! A child process that exchanges frames, by itself or through a copy of itself.

use std::io::{self, PipeReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::Cancel;
use super::channel::{Channel, Pumped, TICK, open_frames};
use super::confinement::{Confinement, Stage};
use super::copy::{Forked, ForkedCopy, TEMPLATE_PATIENCE};
use super::family::Member;
use super::outcome::HOW_TO_ALLOW;
use super::wire::Frame;
use crate::languages::Encoding;

const KEPT_OUTPUT: usize = 4096;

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
    /// To the copy, if there is one.
    channel: Channel,
    copy: Option<ForkedCopy>,
    /// `None` once the process has closed it.
    stderr: Option<PipeReader>,
    last_output: Vec<u8>,
    /// Resident bytes after loading, from which growth is measured.
    baseline: u64,
    inspected: Instant,
    encoding: Encoding,
    confinement: Option<Confinement>,
    stage: Stage,
}

impl Process {
    pub fn spawn(
        mut command: Command,
        encoding: Encoding,
        confinement: Option<Confinement>,
    ) -> io::Result<Self> {
        let pipes = if encoding == Encoding::Lines {
            // Any language can use its stdin and stdout.
            let ((stdin, requests), (replies, stdout)) = (io::pipe()?, io::pipe()?);
            command.stdin(stdin).stdout(stdout);
            (requests, replies)
        } else {
            open_frames(command.stdin(Stdio::null()).stdout(Stdio::null()))?
        };
        let (stderr, their_stderr) = io::pipe()?;
        let channel = Channel::new(pipes)?;
        rustix::io::ioctl_fionbio(&stderr, true)?;
        let member = Member::spawn(command.stderr(their_stderr), confinement.as_ref())?;
        let (stderr, inspected) = (Some(stderr), Instant::now());
        Ok(Self {
            member,
            channel,
            copy: None,
            stderr,
            last_output: Vec::new(),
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
        self.channel.queue(frame);
    }

    /// Waits for the next reply. After `Cancelled` the wait can be taken up again.
    pub fn receive(
        &mut self,
        patience: Duration,
        megabytes: usize,
        cancel: &Cancel,
    ) -> Result<Frame, Silence> {
        let (start, mut stopwatch) = (Instant::now(), super::Stopwatch::new(self.id()));
        loop {
            let pumped = self.channel.pump(self.stderr.as_ref());
            let Pumped { is_open, has_output } =
                pumped.map_err(|error| Silence::Garbled(error.to_string()))?;
            if has_output {
                self.drain_stderr();
            }
            if self.confinement.as_ref().is_some_and(Confinement::has_seen_effect) {
                return Err(self
                    .kill()
                    .map_or_else(|error| Silence::Garbled(error.to_string()), Silence::Exited));
            }
            // Before the reply, so that a leak is noticed however quick the calls are.
            if self.inspected.elapsed() >= TICK {
                self.inspected = Instant::now();
                if resident(self.id()).saturating_sub(self.baseline) >> 20 > megabytes as u64 {
                    return Err(Silence::OutOfMemory);
                }
            }
            let take = if self.encoding == Encoding::Lines { Frame::take_line } else { Frame::take_from };
            if let Some(frame) = take(&mut self.channel.received).map_err(Silence::Garbled)? {
                return Ok(self.with_refusal(frame));
            }
            let waited = start.elapsed();
            if (!is_open || waited >= TICK)
                && let Ok(Some(status)) = self.try_wait()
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

    /// From now on a fresh copy of the process answers. False if it cannot be copied, and goes on by itself.
    pub fn fork(&mut self) -> Result<bool, Silence> {
        let template = self.member.child.id();
        self.send(&Frame::fork(template));
        let reply = self.receive(TEMPLATE_PATIENCE, usize::MAX, &Cancel::default())?;
        let Some(pipes) = reply.parse::<Forked>().map_err(Silence::Garbled)?.pipes else { return Ok(false) };
        let copy = ForkedCopy::join(template, pipes, &mut self.channel);
        self.copy =
            Some(copy.map_err(|error| Silence::Garbled(format!("its copy is out of reach ({error})")))?);
        self.confinement.iter_mut().for_each(Confinement::note_files);
        Ok(true)
    }

    /// Ends the copy. Returns whether it left nothing behind, so that another can take its place.
    pub fn end_copy(&mut self) -> bool {
        let Some(mut copy) = self.copy.take() else { return false };
        let has_ended = !copy.has_children() && copy.kill().is_ok();
        self.channel = copy.template;
        self.drain_stderr();
        has_ended && self.has_left_no_files()
    }

    pub fn has_left_no_files(&self) -> bool {
        self.confinement.as_ref().is_some_and(Confinement::is_as_noted)
    }

    /// Of the process that answers.
    pub fn id(&self) -> u32 {
        self.copy.as_ref().map_or(self.member.child.id(), |copy| copy.id)
    }

    fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        let of_copy = self.copy.as_mut().and_then(|copy| copy.try_wait().ok());
        of_copy.map_or_else(|| self.member.child.try_wait(), Ok)
    }

    fn kill(&mut self) -> io::Result<ExitStatus> {
        let of_copy = self.copy.as_mut().and_then(|copy| copy.kill().ok());
        of_copy.map_or_else(|| self.member.child.kill().and_then(|()| self.member.child.wait()), Ok)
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
        self.baseline = resident(self.id());
    }
}

/// Bytes in memory; zero where there is no `/proc`.
pub fn resident(process: u32) -> u64 {
    let pages = std::fs::read_to_string(format!("/proc/{process}/statm"));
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
