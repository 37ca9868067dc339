//! Asks git about the repository, and changes nothing in it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The error is git's own message. With an `index`, the repository's own is not used.
pub fn git(folder: &Path, arguments: &[&str], index: Option<&Path>) -> Result<Vec<u8>, String> {
    let mut command = Command::new("git");
    // A split index or a file monitor would keep its state in the repository.
    for setting in ["splitIndex=false", "fsmonitor=false", "hooksPath=/dev/null"] {
        command.args(["-c", &format!("core.{setting}")]);
    }
    command.args(index.iter().flat_map(|_| ["-c", "core.sparseCheckout=false"]));
    // A hook gets these for the top folder. With `GIT_DIR` alone, git would take any current folder for the top.
    if std::env::var_os("GIT_WORK_TREE").is_none() {
        command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    }
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_LFS_SKIP_SMUDGE", "1");
    command.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    let output = command.output().map_err(|error| format!("cannot run `git`: {error}"))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: ").into()),
    }
}

pub fn line(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&git(folder, arguments, None)?).trim().into())
}

/// What `git rev-parse` gives for a flag such as `--show-toplevel`.
pub fn folder(from: &Path, flag: &str) -> Result<PathBuf, String> {
    let output = git(from, &["rev-parse", flag], None)?;
    from.join(OsStr::from_bytes(output.trim_ascii_end())).canonicalize().map_err(|error| error.to_string())
}

pub fn paths(output: &[u8]) -> impl Iterator<Item = PathBuf> {
    output.split(|byte| *byte == 0).filter(|path| !path.is_empty()).map(|path| OsStr::from_bytes(path).into())
}

pub struct Entry {
    pub object: String,
    pub is_submodule: bool,
    /// A sparse checkout leaves it out.
    pub is_skipped: bool,
}

pub fn entries(root: &Path, index: Option<&Path>) -> Result<BTreeMap<PathBuf, Entry>, String> {
    let entry = |record: &[u8]| {
        let (head, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
        let [tag, mode, object, _] = Vec::from_iter(str::from_utf8(head).ok()?.split(' '))[..] else {
            return None;
        };
        let entry = Entry { object: object.into(), is_submodule: mode == "160000", is_skipped: tag == "S" };
        Some((OsStr::from_bytes(&path[1..]).into(), entry))
    };
    Ok(git(root, &["ls-files", "-z", "-t", "--stage"], index)?
        .split(|byte| *byte == 0)
        .filter_map(entry)
        .collect())
}

/// The tree of a commit; or for `A...B`, where `B` may be left out for `HEAD`, that of their merge base.
pub fn tree(root: &Path, name: &str) -> Result<String, String> {
    let is_shallow =
        || line(root, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true");
    let deepen =
        "this clone is shallow; run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";
    let find = |name: &str, kind: &str| {
        line(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{{kind}}}")])
    };
    let resolve = |name: &str, kind: &str| {
        find(name, kind).map_err(|_| {
            let cure = match find(&format!("origin/{name}"), kind) {
                Ok(_) => format!("; it has `origin/{name}`"),
                Err(_) if is_shallow() => format!("; {deepen}"),
                Err(_) => "; if it is a branch of the remote, run `git fetch` first".into(),
            };
            format!("the repository has no commit `{name}`{cure}")
        })
    };
    let Some((left, right)) = name.split_once("...") else { return resolve(name, "tree") };
    let [left, right] =
        [left, right].map(|side| resolve(if side.is_empty() { "HEAD" } else { side }, "commit"));
    let base = line(root, &["merge-base", &left?, &right?]).map_err(|_| {
        format!(
            "they have no commit in common{}",
            if is_shallow() { format!("; {deepen}") } else { String::new() }
        )
    })?;
    resolve(&base, "tree")
}
