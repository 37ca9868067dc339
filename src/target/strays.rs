//! Ends the processes that have left their family, as with `setsid`.
//!
//! A process can leave its group and clear its environment, but keeps its resource limits. So a limit that Linux no
//! longer enforces, set to a random number, marks all that descend from mumt.

use std::process::{Child, Command, Stdio};

/// Waits for mumt's pipe to close. It goes round again, since a process may fork while it is being killed.
const SWEEP: &str = r#"trap '' HUP INT TERM; read line
for round in 1 2 3 4 5; do
  found=
  for file in $(grep -ls "^Max file locks  *$2 " /proc/[0-9]*/limits); do
    id=${file#/proc/}; id=${id%/limits}
    [ "$id" != "$1" ] && kill -s KILL "$id" && found=1
  done
  [ "$found" ] || break
done"#;

/// Kills all that mumt has started when it is dropped, or when mumt is killed.
pub struct Sweeper(Child);

impl Sweeper {
    /// Only for mumt's own process: a program that uses the library has children of its own. `None` outside Linux.
    pub fn start() -> Option<Self> {
        use std::os::unix::process::CommandExt;
        let mark =
            (1 << 40) + std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % (1 << 40);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SWEEP, "sh", &std::process::id().to_string(), &mark.to_string()]).process_group(0);
        let sweeper =
            Self(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?);
        is_marked(mark).then_some(sweeper)
    }
}

#[cfg(target_os = "linux")]
fn is_marked(mark: u64) -> bool {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    setrlimit(Resource::Locks, Rlimit { current: Some(mark), ..getrlimit(Resource::Locks) }).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn is_marked(_: u64) -> bool {
    false
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        // Waiting closes its pipe first.
        let _ = self.0.wait();
    }
}
