//! Completes a commit's copy with what no commit holds: installed packages, generated files and large files.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::languages::reading::regex;

/// Git ignores them, and a link would let the old code's caches and results land in the working tree.
const NEVER_LINKED: [&str; 2] = ["__pycache__", ".mumt"];
/// By Git LFS's own limit.
const LARGEST_POINTER: u64 = 1024;

/// Lets the `copy` use the working tree's `path`. Nothing happens where the commit has such a file, or lacks its folder.
pub fn borrow(path: &Path, [root, copy]: [&Path; 2]) {
    let path: PathBuf = path.components().collect();
    if path.iter().any(|part| NEVER_LINKED.iter().any(|name| part == *name)) {
        return;
    }
    // A workspace's link leads to today's code, so the old code gets its own.
    if let Some(package) = workspace_of(&path, root) {
        let _ = symlink(copy.join(package), copy.join(&path));
    } else if has_workspaces(&path, root) && std::fs::create_dir(copy.join(&path)).is_ok() {
        entries(&path, root).for_each(|inner| borrow(&inner, [root, copy]));
    } else {
        let _ = symlink(root.join(&path), copy.join(&path));
    }
}

/// Node also finds packages in the folders above a repository.
pub fn borrow_from_above([root, copy]: [&Path; 2]) {
    let found =
        root.ancestors().skip(1).map(|folder| folder.join("node_modules")).find(|folder| folder.is_dir());
    if let Some(packages) = found {
        let _ = symlink(packages, copy.with_file_name("node_modules"));
    }
}

fn entries(path: &Path, root: &Path) -> impl Iterator<Item = PathBuf> {
    root.join(path).read_dir().into_iter().flatten().flatten().map(move |entry| path.join(entry.file_name()))
}

/// The project's own package that a link leads to.
fn workspace_of(path: &Path, root: &Path) -> Option<PathBuf> {
    let target = Some(root.join(path)).filter(|link| link.is_symlink())?.canonicalize().ok()?;
    let package = target.strip_prefix(root).ok().filter(|_| target.join("package.json").is_file())?;
    package.iter().all(|part| part != "node_modules").then(|| package.into())
}

/// Whether it is `node_modules`, or a scope in that, with a link to one of the project's packages.
fn has_workspaces(path: &Path, root: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    (name == "node_modules" || name.as_encoded_bytes().starts_with(b"@"))
        && entries(path, root)
            .any(|inner| workspace_of(&inner, root).is_some() || has_workspaces(&inner, root))
}

/// Puts a large file in the place of its pointer, from those that Git LFS has fetched. False if it has not.
pub fn fill_pointer(old: &Path, new: &Path, git_folder: &Path) -> bool {
    let is_small = old.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() < LARGEST_POINTER);
    let text = is_small.then(|| std::fs::read_to_string(old).ok()).flatten().unwrap_or_default();
    let pointer =
        regex!(r"(?s)\Aversion https://git-lfs\.github\.com/spec/v1\n.*?oid sha256:([0-9a-f]{64})\n");
    let Some(found) = pointer.captures(&text) else { return true };
    let is_pointer_today = new.metadata().is_ok_and(|file| file.len() == text.len() as u64)
        && std::fs::read_to_string(new).is_ok_and(|own| own == text);
    let object = git_folder.join("lfs/objects").join(&found[1][..2]).join(&found[1][2..4]).join(&found[1]);
    is_pointer_today || std::fs::copy(object, old).is_ok()
}
