//! The command that starts each runtime's worker.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::spec::Runtime;

const PYTHON_WORKER: &str = include_str!("../../workers/worker.py");
const NODE_WORKER: &str = include_str!("../../workers/worker.js");

pub struct Launcher {
    folder: PathBuf,
    /// The interpreter as the first worker reported it. Later starts skip a version manager's slow shim.
    pub python: OnceLock<PathBuf>,
}

impl Launcher {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), python: OnceLock::new() }
    }

    pub fn command(&self, runtime: Runtime) -> Command {
        let mut command = match runtime {
            Runtime::Python => {
                let active = || env::var_os("VIRTUAL_ENV").map(|home| Path::new(&home).join("bin/python"));
                let chosen = self.python.get().cloned().or_else(|| setting("MUMT_PYTHON"));
                let python = chosen.or_else(|| active().filter(|python| python.exists()));
                let mut command = Command::new(python.unwrap_or_else(|| "python3".into()));
                // Otherwise the order of a set of strings differs from one worker to the next.
                command.env("PYTHONHASHSEED", env::var_os("PYTHONHASHSEED").unwrap_or_else(|| "0".into()));
                command.args(["-c", PYTHON_WORKER]);
                command
            }
            Runtime::Node => {
                let mut command = Command::new(setting("MUMT_NODE").unwrap_or_else(|| "node".into()));
                command.args(["-e", &format!("(() => {{{NODE_WORKER}}})()")]);
                command
            }
        };
        // The worker runs in the spec's folder, but these were written for the user's.
        for name in ["PATH", "PYTHONPATH", "NODE_PATH"] {
            command.envs(absolute_search_path(name).map(|paths| (name, paths)));
        }
        command.current_dir(&self.folder);
        command
    }

    /// The code that teaches a worker a request which few runs make.
    pub fn extension(runtime: Runtime, request: &str) -> &'static str {
        match (runtime, request) {
            (Runtime::Python, "convert") => include_str!("../../workers/conversion.py"),
            (Runtime::Python, "signatures") => include_str!("../../workers/signatures.py"),
            (Runtime::Node, "signatures") => include_str!("../../workers/signatures.js"),
            _ => "",
        }
    }

    pub fn advice(runtime: Runtime) -> &'static str {
        match runtime {
            Runtime::Python => "install Python 3, or set MUMT_PYTHON to the interpreter",
            Runtime::Node => "install Node.js, or set MUMT_NODE to the program",
        }
    }
}

/// A program named by an environment variable.
fn setting(name: &str) -> Option<PathBuf> {
    let program = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    if program.components().count() > 1 { path::absolute(program).ok() } else { Some(program) }
}

fn absolute_search_path(name: &str) -> Option<OsString> {
    let paths = env::var_os(name).filter(|paths| !paths.is_empty())?;
    env::join_paths(
        env::split_paths(&paths).filter_map(|entry| path::absolute(Path::new(".").join(entry)).ok()),
    )
    .ok()
}
