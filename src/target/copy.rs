//! A fork of a worker that has imported the code. That worker, its template, only waits until the copy has ended.

use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;

use super::channel::Channel;
use super::wire::Frame;

/// For a template to fork, or to see its copy end.
pub const TEMPLATE_PATIENCE: Duration = Duration::from_secs(10);

/// A template's first reply to `fork`.
#[derive(Deserialize)]
pub struct Forked {
    /// Its descriptors for the copy's requests and replies. `None` if it cannot be copied.
    pub pipes: Option<[u32; 2]>,
}

/// Its second reply.
#[derive(Deserialize)]
struct Ended {
    status: i32,
}

pub struct ForkedCopy {
    /// The template reaps it only at the next fork, so no other process can get this id.
    pub id: u32,
    pub template: Channel,
    ending: Option<ExitStatus>,
}

/// Those that its first thread has started.
fn children_of(process: u32) -> io::Result<Vec<u32>> {
    let listed = std::fs::read_to_string(format!("/proc/{process}/task/{process}/children"))?;
    Ok(listed.split_whitespace().flat_map(str::parse).collect())
}

impl ForkedCopy {
    /// Of the template with this id, whose `channel` becomes the copy's.
    pub fn join(template: u32, pipes: [u32; 2], channel: &mut Channel) -> io::Result<Self> {
        let [id] = children_of(template)?[..] else { return Err(ErrorKind::NotFound.into()) };
        Ok(Self {
            id,
            template: std::mem::replace(channel, Channel::held_by(template, pipes)?),
            ending: None,
        })
    }

    pub fn has_children(&self) -> bool {
        children_of(self.id).is_ok_and(|children| !children.is_empty())
    }

    /// An error if the template is gone.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        if self.ending.is_none() {
            let is_open = self.template.read()?;
            match Frame::take_from(&mut self.template.received).map_err(io::Error::other)? {
                Some(frame) => {
                    self.ending =
                        Some(ExitStatus::from_raw(frame.parse::<Ended>().map_err(io::Error::other)?.status))
                }
                None if !is_open => return Err(ErrorKind::UnexpectedEof.into()),
                None => {}
            }
        }
        Ok(self.ending)
    }

    pub fn kill(&mut self) -> io::Result<ExitStatus> {
        let start = Instant::now();
        if let (None, Some(id)) = (self.try_wait()?, Pid::from_raw(self.id as i32)) {
            kill_process(id, Signal::KILL)?;
        }
        loop {
            match self.try_wait()? {
                Some(status) => return Ok(status),
                None if start.elapsed() > TEMPLATE_PATIENCE => return Err(ErrorKind::TimedOut.into()),
                None => _ = self.template.pump(None)?,
            }
        }
    }
}
