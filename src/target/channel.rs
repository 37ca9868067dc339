//! The two pipes to a worker, and the bytes that are under way in them.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileTypeExt;
use std::process::Command;
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::wire::{Frame, HEADER};

/// How often a wait looks at the clock, the memory and the cancel flag.
pub const TICK: Duration = Duration::from_millis(20);

pub struct Channel {
    requests: PipeWriter,
    replies: PipeReader,
    /// A queue, so that taking from the front of a large request moves nothing.
    unsent: VecDeque<u8>,
    pub received: Vec<u8>,
}

/// What a wait on a channel came to.
pub struct Pumped {
    /// The process has not closed its replies.
    pub is_open: bool,
    pub has_output: bool,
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

impl Channel {
    pub fn new((requests, replies): (PipeWriter, PipeReader)) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&requests, true)?;
        rustix::io::ioctl_fionbio(&replies, true)?;
        Ok(Self { requests, replies, unsent: VecDeque::new(), received: Vec::new() })
    }

    /// Of two pipes that another process holds under these descriptors.
    pub fn held_by(process: u32, [requests, replies]: [u32; 2]) -> io::Result<Self> {
        let open = |descriptor: u32, writes: bool| {
            let path = format!("/proc/{process}/fd/{descriptor}");
            let file = File::options().read(!writes).write(writes).open(path)?;
            // mumt is not confined, so it must not be led to write to a file.
            let is_pipe = file.metadata()?.file_type().is_fifo();
            is_pipe.then(|| OwnedFd::from(file)).ok_or(io::Error::from(ErrorKind::InvalidData))
        };
        Self::new((open(requests, true)?.into(), open(replies, false)?.into()))
    }

    pub fn queue(&mut self, frame: &Frame) {
        let mut bytes = Vec::from(std::mem::take(&mut self.unsent));
        frame.write_to(&mut bytes);
        self.unsent = bytes.into();
    }

    /// Moves what bytes it can, waiting one tick at most, or until there is something in `output`.
    pub fn pump(&mut self, output: Option<&PipeReader>) -> io::Result<Pumped> {
        if !self.unsent.is_empty() {
            match self.requests.write(self.unsent.as_slices().0) {
                Ok(sent) => drop(self.unsent.drain(..sent)),
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.unsent.clear(),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
        let mut watched = vec![PollFd::new(&self.replies, PollFlags::IN)];
        watched.extend(output.map(|output| PollFd::new(output, PollFlags::IN)));
        watched.extend((!self.unsent.is_empty()).then(|| PollFd::new(&self.requests, PollFlags::OUT)));
        // A signal only ends the wait early.
        let _ = poll(&mut watched, Some(&Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() }));
        let has_output = output.is_some() && !watched[1].revents().is_empty();
        let is_open = self.read()?;
        Ok(Pumped { is_open, has_output })
    }

    /// Takes what has arrived, without waiting. False once the process has closed its replies.
    pub fn read(&mut self) -> io::Result<bool> {
        self.received.reserve(HEADER + 8192);
        match (&mut self.replies).take(1 << 24).read_to_end(&mut self.received) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(true),
            other => other.map(|read| read == 1 << 24),
        }
    }
}
