//! A service that mumt starts. It runs for as long as some thread uses it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::{Duration, Instant};

use crate::service::http::{Client, Request};
use crate::service::{Access, Launch};
use crate::target::family::Member;
use crate::target::process::ending;
use crate::target::{Cancel, telling_line};

/// Runs `access.start`, unless that has been done, and waits until `probe` is answered.
pub fn ensure(
    access: &Access,
    (client, probe): (&Client, &Request),
    patience: Duration,
    cancel: &Cancel,
) -> Result<Arc<Member>, String> {
    static RUNNING: LazyLock<Mutex<HashMap<Launch, Weak<Member>>>> = LazyLock::new(Mutex::default);
    let mut running = RUNNING.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let known = running.entry(access.launch()).or_default();
    if let Some(started) = known.upgrade() {
        return Ok(started);
    }
    let answer = || client.send(probe, 1 << 24).ok();
    // Otherwise an old server would be tested in place of the new one.
    if answer().is_some() {
        return Err(
            "a server already answers at `url`; stop it, or write `{port}` in `url` and `start` for \
            a free port"
                .into(),
        );
    }
    let words = access.start.iter().map(|word| access.expand(word)).collect::<Result<Vec<_>, _>>()?;
    let (mut started, log) =
        spawn(&words, access).map_err(|error| format!("cannot run `{}`: {error}", access.start[0]))?;
    let deadline = Instant::now() + patience;
    while !answer().is_some_and(|reply| access.ready.is_none() || reply.is_success()) {
        // A launcher may end well and leave the server running.
        if let Ok(Some(status)) = started.child.try_wait()
            && !status.success()
        {
            return Err(format!("`start` ended with {}: {}", ending(status), last_words(log)));
        }
        if Instant::now() > deadline || cancel.is_requested() {
            return Err(format!(
                "the service was not ready in {} s (`load_timeout`): {}",
                patience.as_secs_f64(),
                last_words(log)
            ));
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    let started = Arc::new(started);
    *known = Arc::downgrade(&started);
    Ok(started)
}

fn spawn(words: &[String], access: &Access) -> std::io::Result<(Member, File)> {
    let folder = std::path::absolute(&access.folder)?;
    let program =
        which::which_in(&words[0], std::env::var_os("PATH"), &folder).map_err(std::io::Error::other)?;
    let (mut command, log) = (Command::new(program), tempfile::tempfile()?);
    command
        .args(&words[1..])
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?);
    Ok((Member::spawn(&mut command, None)?, log))
}

fn last_words(mut log: File) -> String {
    let mut bytes = Vec::new();
    let _ = log
        .seek(SeekFrom::End(-4096))
        .or_else(|_| log.seek(SeekFrom::Start(0)))
        .and_then(|_| log.read_to_end(&mut bytes));
    telling_line(&String::from_utf8_lossy(&bytes))
}
