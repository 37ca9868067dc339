//! Python test files, whose relations `check`, `score` and `replay` take as a spec's.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Context, Refusal};
use crate::spec::{Spec, TestFile, read_source};

/// What becomes of a test's failed assertion.
#[derive(Clone, Copy)]
pub enum Assertions {
    /// It is the call's result, and a violation.
    Judged,
    /// It is an error, with a traceback.
    Raised,
}

/// Reading its relations imports it, so a script that was named by mistake must not pass for one.
pub fn is_test_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
        && read_source(path).is_some_and(|text| text.contains("mumt"))
}

/// The file imports `mumt`, so the environment that this program is installed in comes before the system's.
fn interpreter() -> PathBuf {
    let is_chosen = ["MUMT_PYTHON", "VIRTUAL_ENV"].iter().any(|name| std::env::var_os(name).is_some());
    let beside = std::env::current_exe().ok().map(|program| program.with_file_name("python"));
    beside.filter(|python| !is_chosen && python.is_file()).unwrap_or_else(crate::languages::python)
}

pub fn load(path: &Path, assertions: Assertions, context: &Context<'_>) -> Result<Spec, Refusal> {
    let python = interpreter();
    let refuse = |cause: String| {
        let help = format!(
            "the interpreter is {}, and needs mumt's wheel and all that the file imports; MUMT_PYTHON names another",
            python.display()
        );
        Refusal::with_help(format!("cannot read the relations of {}: {cause}", path.display()), help)
    };
    let entry = match assertions {
        Assertions::Judged => "judge",
        Assertions::Raised => "run",
    };
    let mut command = Command::new(&python);
    command.args(["-B", "-m", "mumt.collect"]).arg(path).arg(entry).stdin(Stdio::null());
    let output = command.output().map_err(|error| refuse(error.to_string()))?;
    if !output.status.success() {
        return Err(refuse(String::from_utf8_lossy(&output.stderr).trim().into()));
    }
    let file: TestFile = serde_json::from_slice(&output.stdout).map_err(|error| refuse(error.to_string()))?;
    file.notes.iter().for_each(|text| context.note(text.clone()));
    let spec = file.into_spec(path)?;
    if spec.relations.is_empty() {
        let message = format!("{} has no relation that runs without pytest", path.display());
        return Err(Refusal::with_help(
            message,
            "it takes the tests with `@mumt.relation` that need no fixture",
        ));
    }
    Ok(spec)
}
