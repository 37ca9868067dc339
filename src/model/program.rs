//! A model that is a program: the prompt is its standard input, and the reply its standard output.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use super::sending::{Answer, Sending, Unanswered, wait};
use crate::target::Family;

const LARGEST_REPLY: u64 = 4 << 20;

pub fn send(words: &[String], sending: &Sending<'_>) -> Result<Answer, Unanswered> {
    let cannot_run = |error: io::Error| Unanswered::Fatal(format!("it cannot be run: {error}"));
    let (status, [text, complaint]) = run(words, sending).map_err(cannot_run)??;
    if !status.success() {
        let last_line = complaint.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        return Err(Unanswered::Failed(format!(
            "it ended with {status}: {}",
            &last_line[..last_line.floor_char_boundary(400)]
        )));
    }
    Ok(Answer { text, ..Answer::default() })
}

/// Its streams are files with no name, so that neither side can block the other.
fn run(words: &[String], sending: &Sending<'_>) -> io::Result<Result<(ExitStatus, [String; 2]), Unanswered>> {
    let (mut input, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(sending.prompt.as_bytes()).and_then(|()| input.rewind())?;
    let (mut command, family) = (Command::new(&words[0]), Family::new()?);
    command.args(&words[1..]).stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let (mut child, deadline) =
        (family.spawn_with_keys(&mut command)?, sending.cancel.within(Some(sending.timeout)));
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Ok((status, [text_of(output)?, text_of(errors)?])));
        }
        let is_too_long = output.metadata()?.len().max(errors.metadata()?.len()) > LARGEST_REPLY;
        if is_too_long || wait(Duration::from_millis(5), &deadline).is_err() {
            family.kill();
            child.wait()?;
            return Ok(Err(match is_too_long {
                _ if sending.cancel.is_requested() => Unanswered::Cancelled,
                true => {
                    Unanswered::Failed(format!("it wrote more than the limit of {} MB", LARGEST_REPLY >> 20))
                }
                false => Unanswered::Failed("no reply came within `--reply-time`".into()),
            }));
        }
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.take(LARGEST_REPLY).read_to_end(&mut bytes))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
