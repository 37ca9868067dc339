//! Python.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::language::{Encoding, Extension, Imports, Language, Launch, Start, Syntax, setting};
use crate::spec::Runtime;

pub static PYTHON: Language = Language {
    runtime: Runtime::Python,
    extensions: &["py"],
    is_library: |_| false,
    launch: Launch {
        advice: "install Python 3, or set MUMT_PYTHON to the interpreter",
        command,
        encoding: Encoding::Json,
        code,
        can_switch: |old, new| old.is_none_or(|old| old.path == new.path),
        imports: Imports::ByName { package_marker: Some("__init__.py"), prefers_one: false },
        ..Launch::PLAIN
    },
    syntax: Syntax {
        #[cfg(feature = "cli")]
        grammar: |_| tree_sitter_python::LANGUAGE.into(),
        truths: ["False", "True"],
        not: "not ",
        empty_statement: "pass",
        failure: "raise SystemError",
        shifts: &["<<", ">>"],
        has_increments: false,
        has_not_in: true,
        is_typed: false,
        implicit_methods: Some("__"),
        marker: None,
        switch: None,
        needs_prototypes: false,
    },
    math: ("ops.py", include_str!("../../workers/math/ops.py")),
    math_location: |_| None,
    has_keywords: true,
    usual_refusal: "ValueError",
};

fn command(start: &Start<'_>) -> Command {
    let mut command = Command::new(start.interpreter.map_or_else(interpreter, PathBuf::from));
    // Otherwise the order of a set of strings differs from one worker to the next.
    command.env("PYTHONHASHSEED", env::var_os("PYTHONHASHSEED").unwrap_or_else(|| "0".into()));
    command.args(["-c", include_str!("../../workers/worker.py")]);
    command
}

/// The files of `workers/` with these names, joined as the worker splits them.
macro_rules! files {
    ($first:literal $(, $more:literal)*) => {
        concat!(include_str!(concat!("../../workers/", $first)) $(, "\0", include_str!(concat!("../../workers/", $more)))*)
    };
}

fn code(extension: Extension) -> &'static str {
    match extension {
        Extension::Confinement => files!("confinement.py"),
        Extension::Conversion => files!("hints.py", "conversion.py"),
        Extension::Objects => files!("objects.py", "recipes.py", "frames.py"),
        Extension::Signatures => files!("hints.py", "kinds.py", "exports.py", "signatures.py"),
        Extension::Variants => files!("variants.py"),
    }
}

/// The one that `MUMT_PYTHON` names, or the active environment's.
pub fn interpreter() -> PathBuf {
    let active = || env::var_os("VIRTUAL_ENV").map(|home| Path::new(&home).join("bin/python"));
    setting("MUMT_PYTHON")
        .or_else(|| active().filter(|python| python.exists()))
        .unwrap_or_else(|| "python3".into())
}
