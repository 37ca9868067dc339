//! Starts the Node worker, which is the package in `workers/node`.

use std::path::Path;
use std::process::Command;

use crate::languages::launch::{Encoding, Launch, Start, modules, setting};

pub const LAUNCH: Launch = Launch {
    advice: "install Node.js, or set MUMT_NODE to the program",
    script: Some(("worker.cjs", include_str!("../../../workers/node/boot.js"))),
    command,
    encoding: Encoding::Json,
    can_cover: true,
    modules: &[CORE, REFLECTION],
    search_path: Some("NODE_PATH"),
    can_switch: |old, new| old.is_some_and(|old| old.path == new.path),
    covers_from_start: true,
    ..Launch::PLAIN
};

const CORE: &str = modules!("workers/node/", ".js":
    "batches", "blocks", "classes", "closures", "compiled", "confinement", "coverage", "equality", "errors", "esm", "files",
    "foreground", "hidden", "imports", "lambdas", "loading", "objects", "observation", "operations", "parts", "privates", "recipes",
    "sequences", "state", "targets", "tokens", "transpilers", "tsconfig", "typescript", "values", "variants", "worker",
);

const REFLECTION: &str =
    modules!("workers/node/reflection/", ".js": "declarations", "documents", "meanings", "signatures");

/// The worker's files with these names, each as an entry of an object in JavaScript.
macro_rules! entries {
    ($($name:literal),*) => {
        concat!($("\"./", $name, ".js\": (module, require) => {\n", include_str!(concat!("../../../workers/node/", $name, ".js")), "},\n",)*)
    };
}

/// The modules of the one equality, for an emitted test to carry.
pub const EQUALITY: &str = entries!("classes", "privates", "hidden", "parts", "equality");

fn command(start: &Start<'_>) -> Command {
    let mut command = Command::new(setting("MUMT_NODE").unwrap_or_else(|| "node".into()));
    // Under `node -e`, `require` and every built-in module would be globals of the code under test.
    command.args(start.built).envs(start.covers.then_some(("MUMT_COVERS", "1")));
    command
}

pub fn record(folder: &Path, command: &mut Command) -> std::io::Result<()> {
    let (script, known) = (folder.join("record.js"), std::env::var("NODE_OPTIONS").unwrap_or_default());
    command.env("NODE_OPTIONS", format!("--require {script:?} {known}"));
    std::fs::write(script, include_str!("../../../workers/record/record.js"))
}
