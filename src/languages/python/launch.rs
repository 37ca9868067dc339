//! Starts the Python worker, which is the package in `workers/python`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::languages::launch::{Encoding, Imports, Launch, Start, modules, setting};

pub const LAUNCH: Launch = Launch {
    advice: "install Python 3, or set MUMT_PYTHON to the interpreter",
    command,
    encoding: Encoding::Pickled,
    can_cover: true,
    modules: &[
        CORE,
        modules!("python/mumt/", ".py": "equality", "hints", "kinds", "state", "validation"),
        modules!("workers/python/reflection/", ".py": "exports", "meanings", "project", "readme", "signatures", "stubs"),
    ],
    search_path: Some("PYTHONPATH"),
    can_swap: true,
    can_fork: true,
    can_switch: |old, new| old.is_none_or(|old| old.path == new.path),
    imports: Imports::Names { root: import_root, names: modules_in, prefers_one: false },
    ..Launch::PLAIN
};

fn is_package(folder: &Path) -> bool {
    folder.join("__init__.py").is_file()
}

fn import_root(file: &Path) -> PathBuf {
    file.ancestors().skip(1).find(|folder| !is_package(folder)).unwrap_or(file).into()
}

fn modules_in(root: &Path) -> std::collections::BTreeSet<PathBuf> {
    let paths = root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let code = paths.filter(|path| path.extension().is_some_and(|own| own == "py") || is_package(path));
    code.filter_map(|path| path.file_stem().map(PathBuf::from)).collect()
}

const CORE: &str = modules!("workers/python/", ".py":
    "batches", "columns", "comparisons", "confinement", "conversion", "copies", "coverage", "errors", "foreground",
    "lambdas", "loading", "mirror", "objects", "observation",
    "recipes", "sequences", "states", "swaps", "targets", "values", "variants", "worker",
);

/// The one equality as a single text, which needs nothing of mumt's Python package.
pub static EQUALITY: LazyLock<String> = LazyLock::new(|| {
    let files =
        [include_str!("../../../python/mumt/state.py"), include_str!("../../../python/mumt/equality.py")];
    let is_kept = |line: &&str| !line.starts_with("from mumt.") && !line.starts_with("from __future__");
    files.map(|file| Vec::from_iter(file.lines().skip(1).filter(is_kept)).join("\n")).join("\n\n")
});

fn command(start: &Start<'_>) -> Command {
    let own = &start.function.location.options;
    let usual = || start.interpreter.map_or_else(interpreter, PathBuf::from);
    let mut command = Command::new(own.first().map_or_else(usual, PathBuf::from));
    command.args(own.iter().skip(1));
    // Otherwise the order of a set of strings differs from one worker to the next.
    command.env("PYTHONHASHSEED", env::var_os("PYTHONHASHSEED").unwrap_or_else(|| "0".into()));
    command.args(["-c", include_str!("../../../workers/python/boot.py")]);
    command
}

pub fn record(folder: &Path, command: &mut Command) -> std::io::Result<()> {
    let known = env::var_os("PYTHONPATH").unwrap_or_default();
    let paths = [folder.into()].into_iter().chain(env::split_paths(&known).filter(|_| !known.is_empty()));
    command.env("PYTHONPATH", env::join_paths(paths).map_err(std::io::Error::other)?);
    std::fs::write(folder.join("sitecustomize.py"), include_str!("../../../workers/record/record.py"))
}

/// The one that `MUMT_PYTHON` names, or the active environment's.
pub fn interpreter() -> PathBuf {
    let active = || env::var_os("VIRTUAL_ENV").map(|home| Path::new(&home).join("bin/python"));
    setting("MUMT_PYTHON")
        .or_else(|| active().filter(|python| python.exists()))
        .unwrap_or_else(|| "python3".into())
}
