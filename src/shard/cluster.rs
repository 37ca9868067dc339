//! Shards on a Dask cluster. Dask's own client does the work, in `python/mumt/cluster.py`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, BufWriter};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::files::{below, needed};
use crate::engine::Shard;
use crate::languages::python;
use crate::spec::Spec;
use crate::target::{Cancel, Family};

const CLIENT: &str = include_str!("../../python/mumt/cluster.py");
const LARGEST_BUNDLE: u64 = 200 << 20;

/// What the client is sent.
#[derive(Serialize)]
struct Order<'a> {
    address: &'a str,
    files: BTreeSet<String>,
    arguments: &'a [String],
    shards: &'a [String],
    binary: &'a Path,
}

#[derive(Deserialize)]
struct Answer {
    shard: Option<String>,
    #[serde(default)]
    report: String,
    error: Option<String>,
}

/// `path` from the current folder, so that it means the same in a worker's copy.
pub fn portable(path: &Path) -> String {
    let from_here = std::env::current_dir()
        .ok()
        .filter(|_| path.is_absolute())
        .and_then(|here| pathdiff::diff_paths(path, here));
    Path::new(".").join(from_here.as_deref().unwrap_or(path)).display().to_string().replacen("././", "./", 1)
}

/// The files that a worker needs for these specs, with further files and folders.
pub fn bundle(specs: &[&Spec], extras: &[PathBuf]) -> Result<BTreeSet<String>, String> {
    let mut files: BTreeSet<PathBuf> = extras.iter().flat_map(|path| below(path)).collect();
    for spec in specs {
        let saved = super::reports_at(&spec.folder().join(".mumt/failures"));
        files.extend(saved.into_iter().filter(|path| path.is_file()).chain(needed(spec)));
    }
    let size = |path: &PathBuf| path.metadata().map_or(0, |file| file.len());
    match files.iter().max_by_key(|path| size(path)) {
        Some(largest) if files.iter().map(size).sum::<u64>() > LARGEST_BUNDLE => Err(format!(
            "the spec's folder is larger than the limit of {} MB for a cluster; its largest file is {}. \
                List what is not needed in a `.ignore` file",
            LARGEST_BUNDLE >> 20,
            largest.display()
        )),
        _ => Ok(files.iter().map(|path| portable(path)).collect()),
    }
}

/// Gives `finished` each shard's JSON report as it arrives. The paths in `arguments` are from the current folder.
pub fn run(
    address: &str,
    (files, arguments): (BTreeSet<String>, &[String]),
    shards: &[Shard],
    cancel: &Cancel,
    mut finished: impl FnMut(&str, &str) -> Result<(), String>,
) -> Result<(), String> {
    let binary = std::env::current_exe().unwrap_or_default();
    let shards: Vec<String> = shards.iter().map(Shard::to_string).collect();
    let order = Order { address, files, arguments, shards: &shards, binary: &binary };
    // The wheel's `cluster` extra is in the environment that mumt itself is in.
    let beside = Some(binary.with_file_name("python"))
        .filter(|python| python.exists() && binary.with_file_name("dask").exists());
    let mut command = Command::new(beside.unwrap_or_else(python));
    command.args(["-c", CLIENT]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let cannot = |error: std::io::Error| format!("cannot start Dask's client in Python: {error}");
    let family = Family::new().map_err(cannot)?;
    let mut client = family.spawn(&mut command).map_err(cannot)?;
    // If it has ended already, its answer says why.
    let _ = client.stdin.take().map(|input| serde_json::to_writer(BufWriter::new(input), &order));
    let (sender, lines) = mpsc::channel();
    if let Some(output) = client.stdout.take().map(BufReader::new) {
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
    }
    let (mut left, mut outcome) = (shards.len(), Ok(()));
    while outcome.is_ok() && !cancel.is_requested() {
        outcome = match lines.recv_timeout(Duration::from_millis(50)).map(|line| serde_json::from_str(&line))
        {
            Ok(Ok(Answer { error: Some(error), shard, .. })) => {
                Err(shard
                    .map_or(error.clone(), |shard| format!("shard {shard} failed on its worker:\n{error}")))
            }
            Ok(Ok(Answer { shard: Some(shard), report, .. })) => {
                finished(&shard, &report).map(|()| left -= 1)
            }
            Err(RecvTimeoutError::Disconnected) if left == 0 => break,
            Err(RecvTimeoutError::Disconnected) => Err("Dask's client ended before all shards had".into()),
            _ => Ok(()),
        };
    }
    drop(family);
    let _ = client.wait();
    outcome
}
