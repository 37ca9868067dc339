//! Child processes that cannot outlive mumt.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use rustix::process::{Pid, Signal, kill_process_group};

use super::confinement::Confinement;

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
