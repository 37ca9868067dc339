//! JavaScript, on Node.

use std::process::Command;

use super::language::{Encoding, Extension, Hook, Language, Launch, Start, Syntax, setting};
use crate::spec::Runtime;

pub static JAVASCRIPT: Language = Language {
    runtime: Runtime::Node,
    extensions: &["js", "cjs", "mjs", "ts", "cts", "mts", "tsx"],
    is_library: |_| false,
    launch: Launch {
        advice: "install Node.js, or set MUMT_NODE to the program",
        command,
        encoding: Encoding::Json,
        code,
        can_switch: |old, new| old.is_some_and(|old| old.path == new.path),
        ..Launch::PLAIN
    },
    syntax: Syntax {
        #[cfg(feature = "cli")]
        grammar: |path| match path.extension().and_then(|extension| extension.to_str()) {
            Some("ts" | "cts" | "mts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX.into(),
            _ => tree_sitter_javascript::LANGUAGE.into(),
        },
        truths: ["false", "true"],
        not: "!",
        empty_statement: "{}",
        failure: "throw new Error()",
        shifts: &["<<", ">>", ">>>"],
        has_increments: true,
        has_not_in: false,
        is_typed: false,
        implicit_methods: None,
        marker: Some(Hook { name: "mumt_hit", prelude: "" }),
        switch: None,
        needs_prototypes: false,
    },
    math: ("ops.js", include_str!("../../workers/math/ops.js")),
    math_location: |_| None,
    has_keywords: false,
    usual_refusal: "RangeError",
};

fn command(_: &Start<'_>) -> Command {
    let mut command = Command::new(setting("MUMT_NODE").unwrap_or_else(|| "node".into()));
    command.args(["-e", concat!("(() => {", include_str!("../../workers/worker.js"), "})()")]);
    command
}

fn code(extension: Extension) -> &'static str {
    match extension {
        Extension::Confinement => include_str!("../../workers/confinement.js"),
        Extension::Conversion => "",
        Extension::Signatures => include_str!("../../workers/signatures.js"),
        Extension::Variants => include_str!("../../workers/variants.js"),
    }
}
