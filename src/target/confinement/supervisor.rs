//! Judges each system call that could act outside a confined process: it is harmless, or is refused and recorded.
//!
//! So an effect is known for what it is, even if compiled code hides the refusal or turns it into another error.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Access, access};
use rustix::io::Errno;

use super::attempt::{Attempt, forms};
use super::caller::{Caller, Named};
use super::effects::{DOWNLOAD_FIRST, Effects, NETWORK, Stage};
use super::listener::{Answer, Listener};
use super::stand_ins::StandIns;

/// Writing to these changes nothing.
pub const SINKS: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];
/// Where the C library keeps semaphores and shared memory.
pub const SHARED_MEMORY: &str = "/dev/shm";
/// The C library asks these for the names of users and hosts, and reads files if they do not answer.
const NAME_SERVICES: [&str; 4] = ["/var/run/nscd", "/run/nscd", "/run/systemd/userdb", "/var/lib/sss"];

/// Python's layer keeps this file in the private folder while a call imports a module that starts programs.
const IMPORTING_FILE: &str = "effect.importing";

/// The answer to a harmless call, or else its effect.
type Judgement = Result<Answer, String>;

struct Supervisor {
    private: PathBuf,
    effects: Effects,
    stand_ins: StandIns,
}

/// Returns once the last process that `listener` holds has ended.
pub fn supervise(listener: &Listener, private: &Path, effects: Effects) {
    let forms: HashMap<_, _> = forms().into_iter().collect();
    let stand_ins = StandIns::new(private, effects.clone());
    let mut supervisor = Supervisor { private: private.into(), effects, stand_ins };
    while let Some(notice) = listener.next() {
        let caller = Caller(notice.thread);
        let attempt = Attempt::read(forms[&notice.number], notice.args, &caller);
        if !listener.is_waiting(&notice) {
            continue;
        }
        let judgement = match attempt {
            Ok(attempt) => supervisor.judge(attempt, &caller),
            Err(error) => Err(format!("make a system call that mumt cannot read ({error})")),
        };
        let answer = judgement.unwrap_or_else(|effect| {
            supervisor.effects.record(effect, supervisor.stage());
            Answer::Fail(Errno::ACCESS)
        });
        listener.answer(&notice, answer);
    }
}

impl Supervisor {
    fn stage(&self) -> Stage {
        if self.private.join(IMPORTING_FILE).exists() { Stage::Loading } else { self.effects.seen().stage }
    }

    fn judge(&mut self, attempt: Attempt, caller: &Caller) -> Judgement {
        let is_own = |file: &Named| {
            // A path keeps a `..` only after a folder that does not exist, so the call fails wherever it points.
            file.real.components().any(|it| it == Component::ParentDir)
                || file.real.starts_with(&self.private)
                || file.real.starts_with(caller.home())
                || self.effects.seen().shared.contains(&file.real)
        };
        let is_sink = |file: &Named| SINKS.iter().any(|it| file.real == Path::new(it));
        match attempt {
            Attempt::Harmless => Ok(Answer::Proceed),
            Attempt::Open(file, flags) if flags & libc::O_TMPFILE == libc::O_TMPFILE && !is_own(&file) => {
                opened(tempfile::tempfile_in(&self.private), &file, flags)
            }
            Attempt::Open(file, _) | Attempt::Write(file) if is_own(&file) || is_sink(&file) => {
                Ok(Answer::Proceed)
            }
            Attempt::Delete(file) if is_own(&file) => {
                self.effects.seen().shared.remove(&file.real);
                Ok(Answer::Proceed)
            }
            Attempt::Make(file) | Attempt::Change(file) if is_own(&file) => Ok(Answer::Proceed),
            Attempt::Move(from, to) if is_own(&from) && is_own(&to) => Ok(Answer::Proceed),
            Attempt::Open(file, flags) => self.open(&file, flags),
            Attempt::Write(file) => Err(effect("write", &file)),
            Attempt::Make(file) if exists(&file.real) => Ok(Answer::Fail(Errno::EXIST)),
            Attempt::Make(file) => self.make(&file, "make"),
            Attempt::Delete(file) => unless_missing("delete", &file),
            Attempt::Change(file) => unless_missing("change", &file),
            Attempt::Move(from, to) if is_own(&from) => Err(effect("write", &to)),
            Attempt::Move(from, _) => unless_missing("move", &from),
            Attempt::Lock(file, start) if self.stand_ins.starts_transaction(&file, start) => {
                Err(effect("write", &file))
            }
            Attempt::Lock(..) => Ok(Answer::Proceed),
            Attempt::Connect(path)
                if !exists(&path) || NAME_SERVICES.iter().any(|it| path.starts_with(it)) =>
            {
                Ok(Answer::Fail(Errno::NOENT))
            }
            Attempt::Connect(path) => Err(format!("connect to `{}`", path.display())),
            Attempt::Network => Err(NETWORK.into()),
            Attempt::Signal => Err("signal another process".into()),
            Attempt::System => Err("change the system".into()),
        }
    }

    /// Of a file that is not the process's own.
    fn open(&mut self, file: &Named, flags: i32) -> Judgement {
        let has = |flag: i32| flags & flag != 0;
        if let Some(stand_in) = self.stand_ins.of_database(file, flags) {
            return opened(stand_in, file, flags);
        }
        let Ok(found) = file.real.metadata() else {
            return match (has(libc::O_CREAT), has(libc::O_EXCL)) {
                (false, _) => Ok(Answer::Fail(Errno::NOENT)),
                (true, true) => self.make(file, "write"),
                (true, false) => unless_homeless("write", file),
            };
        };
        // A module that cannot open its log does without, but one that has written to a copy cannot go on.
        let is_log = flags & libc::O_ACCMODE == libc::O_WRONLY && self.stage() == Stage::Loading;
        let would_spoil = found.len() > 0 && (is_log || has(libc::O_TRUNC));
        if has(libc::O_CREAT) && has(libc::O_EXCL) {
            Ok(Answer::Fail(Errno::EXIST))
        } else if !has(libc::O_ACCMODE | libc::O_TRUNC) {
            Ok(Answer::Proceed)
        } else if found.is_dir() {
            Ok(Answer::Fail(Errno::ISDIR))
        } else if file.real == Path::new("/dev/tty") {
            // A shell asks whether it has a terminal.
            Ok(Answer::Fail(Errno::NXIO))
        } else if let Err(error) = access(&file.real, Access::WRITE_OK) {
            Ok(Answer::Fail(error))
        } else if !found.is_file() || would_spoil {
            Err(effect("write", file))
        } else {
            opened(self.stand_ins.of_file(file, flags), file, flags)
        }
    }

    /// Of a name that is new, by a call that fails if it is not.
    fn make(&self, file: &Named, verb: &str) -> Judgement {
        if file.real.parent() != Some(Path::new(SHARED_MEMORY)) {
            return unless_homeless(verb, file);
        }
        self.effects.seen().shared.insert(file.real.clone());
        Ok(Answer::Proceed)
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn unless_missing(verb: &str, file: &Named) -> Judgement {
    if exists(&file.real) { Err(effect(verb, file)) } else { Ok(Answer::Fail(Errno::NOENT)) }
}

/// Nothing can be made in a folder that does not exist.
fn unless_homeless(verb: &str, file: &Named) -> Judgement {
    if file.real.parent().is_some_and(exists) {
        Err(effect(verb, file))
    } else {
        Ok(Answer::Fail(Errno::NOENT))
    }
}

fn opened(stand_in: io::Result<File>, file: &Named, flags: i32) -> Judgement {
    let closes_on_exec = flags & libc::O_CLOEXEC != 0;
    stand_in
        .map(|file| Answer::Open { file, closes_on_exec })
        .map_err(|error| format!("open `{}` for writing, and no copy can be made ({error})", file.shown))
}

fn effect(verb: &str, file: &Named) -> String {
    let is_cache = dirs::cache_dir().is_some_and(|caches| file.real.starts_with(caches));
    let advice = if is_cache { format!(" ({DOWNLOAD_FIRST})") } else { String::new() };
    format!("{verb} `{}`{advice}", file.shown)
}
