//! `--tests`: runs the project's own tests once, and keeps the arguments that they give its functions.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::json;

use super::loading::Module;
use crate::lang::Value;
use crate::languages::{Example, Origin};
use crate::scratch::Scratch;
use crate::target::Cancel;

#[derive(Deserialize)]
struct Call {
    /// The place of its module, and its own place there.
    name: (usize, usize),
    args: Value,
}

/// Adds the calls to the modules' examples. Returns what to tell the user.
pub fn record(command: &str, modules: &mut [Module], cancel: &Cancel) -> Result<Vec<String>, String> {
    let cannot = |error: std::io::Error| format!("cannot record `{command}`: {error}");
    let folder = Scratch::new().map_err(cannot)?;
    let (mut targets, mut shell) = (Vec::new(), Command::new("sh"));
    for (at, Module { language, container, listing, .. }) in modules.iter().enumerate() {
        let recorder = language.recorder.ok_or("`--tests` records Python and JavaScript only")?;
        recorder(folder.path(), &mut shell).map_err(cannot)?;
        for (place, signature) in listing.functions.iter().enumerate() {
            let home = signature.container.as_ref().unwrap_or(container);
            let file = Path::new(home)
                .canonicalize()
                .ok()
                .filter(|path| path.is_file() || home.contains('/') || home == ".");
            targets.push(json!({
                "name": (at, place),
                "container": file.map_or(home.clone(), |file| file.display().to_string()),
                "symbol": signature.name,
                "params": signature.params.iter().map(|param| &param.name).collect::<Vec<_>>(),
            }));
        }
    }
    std::fs::write(folder.path().join("targets.json"), json!(targets).to_string()).map_err(cannot)?;
    // The tests' own output must not mix with a spec that is printed.
    let shell = shell
        .args(["-c", command])
        .env("MUMT_RECORD", folder.path())
        .stdin(Stdio::null())
        .stdout(std::io::stderr());
    let status = shell.status().map_err(cannot)?;
    // Ctrl-C ends the tests too, which may be seen here before mumt's own handler has run.
    if status.signal() == Some(rustix::process::Signal::INT.as_raw()) {
        cancel.request();
    }
    let mut lines = Vec::new();
    for file in std::fs::read_dir(folder.path()).map_err(cannot)?.flatten().map(|entry| entry.path()) {
        if file.extension().is_some_and(|extension| extension == "jsonl") {
            lines.extend(
                String::from_utf8_lossy(&std::fs::read(file).map_err(cannot)?).lines().map(String::from),
            );
        }
    }
    // The order of test processes varies, and one that was killed may have left half a line.
    lines.sort();
    lines.dedup();
    let mut called = std::collections::BTreeSet::new();
    for Call { name, args } in lines.iter().filter_map(|line| serde_json::from_str(line).ok()) {
        if let Some(signature) =
            modules.get_mut(name.0).and_then(|module| module.listing.functions.get_mut(name.1))
        {
            signature.examples.push(Example { args, source: Origin::Tests });
            called.insert(name);
        }
    }
    if called.is_empty() {
        return Err(format!("`{command}` made no call to these functions that could be recorded ({status})"));
    }
    let stored = format!(
        "the tests called {} of the functions. Arguments from those calls are stored in the spec: read it before you share it",
        called.len()
    );
    Ok([stored]
        .into_iter()
        .chain(
            (!status.success()).then(|| {
                format!("`{command}` failed ({status}); the calls that it made are used all the same")
            }),
        )
        .collect())
}
