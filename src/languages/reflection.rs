//! The workers' modules that answer `signatures`, and the scripts that record a run of tests.

use std::env;
use std::path::Path;
use std::process::Command;

use super::launch::modules;

pub const PYTHON: &str = modules!("workers/python/reflection/", ".py":
    "exports", "meanings", "project", "readme", "signatures", "stubs",
);

pub const NODE: &str =
    modules!("workers/node/reflection/", ".js": "declarations", "documents", "meanings", "signatures");

pub fn record_python(folder: &Path, command: &mut Command) -> std::io::Result<()> {
    let known = env::var_os("PYTHONPATH").unwrap_or_default();
    let paths = [folder.into()].into_iter().chain(env::split_paths(&known).filter(|_| !known.is_empty()));
    command.env("PYTHONPATH", env::join_paths(paths).map_err(std::io::Error::other)?);
    std::fs::write(folder.join("sitecustomize.py"), include_str!("../../workers/record/record.py"))
}

pub fn record_node(folder: &Path, command: &mut Command) -> std::io::Result<()> {
    let (script, known) = (folder.join("record.js"), env::var("NODE_OPTIONS").unwrap_or_default());
    command.env("NODE_OPTIONS", format!("--require {script:?} {known}"));
    std::fs::write(script, include_str!("../../workers/record/record.js"))
}
