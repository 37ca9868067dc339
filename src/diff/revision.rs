//! A commit's files in a temporary folder. Git only reads the repository: the index that it fills is a temporary one.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::score::ChangedFile;
use crate::scratch::Scratch;
use crate::spec::Elsewhere;

/// Git ignores them, and a link would let the old code's caches and results land in the working tree.
const NEVER_LINKED: [&str; 2] = ["__pycache__", ".mumt"];

pub struct Revision {
    /// The repository's working tree.
    pub root: PathBuf,
    /// The files that git tracks in either version, or would track, from the root.
    pub files: Vec<PathBuf>,
    copy: PathBuf,
    _folder: Scratch,
}

fn git(folder: &Path, arguments: &[&str], index: Option<&Path>) -> Result<Vec<u8>, String> {
    let mut command = Command::new("git");
    // A split index or a file monitor would keep its state in the repository.
    for setting in ["splitIndex=false", "fsmonitor=false", "sparseCheckout=false", "hooksPath=/dev/null"] {
        command.args(["-c", &format!("core.{setting}")]);
    }
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    command
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_LFS_SKIP_SMUDGE", "1")
        .envs(index.map(|it| ("GIT_INDEX_FILE", it)));
    let output = command.output().map_err(|error| format!("cannot run `git`: {error}"))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: ").into()),
    }
}

fn paths(output: &[u8]) -> impl Iterator<Item = PathBuf> {
    output.split(|byte| *byte == 0).filter(|it| !it.is_empty()).map(|it| OsStr::from_bytes(it).into())
}

/// Of the second text: its new and changed lines, and those on either side of a deletion.
fn changed_lines(texts: &[Vec<u8>; 2]) -> BTreeSet<usize> {
    let [old, new] = texts
        .each_ref()
        .map(|text| Vec::from_iter(text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end)));
    let lines = |edit: similar::DiffOp| match (edit.tag(), edit.new_range()) {
        (DiffTag::Equal, _) => 0..0,
        (DiffTag::Delete, places) => places.start..places.start + 2,
        (_, places) => places.start + 1..places.end + 1,
    };
    capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().flat_map(lines).collect()
}

impl Revision {
    /// The error says why there is no such commit.
    pub fn check_out(name: &str) -> Result<Self, String> {
        let top = git(".".as_ref(), &["rev-parse", "--show-toplevel"], None)?;
        let root =
            Path::new(OsStr::from_bytes(top.trim_ascii_end())).canonicalize().map_err(|it| it.to_string())?;
        let tree = git(
            &root,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{tree}}")],
            None,
        )
        .map_err(|_| format!("the repository has no commit `{name}`"))?;
        let folder = Scratch::new().map_err(|it| it.to_string())?;
        let home = folder.path();
        // The root may itself be a package, which is known by its folder's name.
        let (index, copy) = (home.join(".index"), home.join(root.file_name().unwrap_or("root".as_ref())));
        std::fs::create_dir(&copy).map_err(|it| it.to_string())?;
        git(&root, &["read-tree", String::from_utf8_lossy(&tree).trim()], Some(&index))?;
        git(&root, &["checkout-index", "--all", &format!("--prefix={}/", copy.display())], Some(&index))?;
        let list = |flags: &[&str], index| git(&root, &[&["ls-files", "-z"][..], flags].concat(), index);
        let old = list(&[], Some(index.as_path()))?;
        let new = list(&["--cached", "--others", "--exclude-standard"], None)?;
        let files: BTreeSet<PathBuf> = paths(&old).chain(paths(&new)).collect();
        let ignored = list(&["--others", "--ignored", "--exclude-standard", "--directory"], None)?;
        // Installed packages, generated files and submodules are in no commit, so the old code borrows today's.
        let submodules =
            files.iter().filter(|it| root.join(it).is_dir() && std::fs::remove_dir(copy.join(it)).is_ok());
        for path in submodules.cloned().chain(paths(&ignored)) {
            let path: PathBuf = path.components().collect();
            if !path.iter().any(|part| NEVER_LINKED.iter().any(|name| part == *name)) {
                // This fails where the commit has such a file, or lacks its folder.
                let _ = std::os::unix::fs::symlink(root.join(&path), copy.join(&path));
            }
        }
        Ok(Self { root, files: files.into_iter().collect(), copy, _folder: folder })
    }

    /// The files that differ from the commit's. `project` is the folder of the code that is of interest.
    pub fn changed_files(&self, project: &Path) -> Vec<ChangedFile> {
        let changed = |path: &PathBuf| {
            let (new, old) = (self.root.join(path).canonicalize().ok()?, self.copy.join(path));
            let contents = [&old, &new].map(|file| std::fs::read(file).unwrap_or_default());
            (contents[0] != contents[1]).then(|| ChangedFile {
                lines: crate::languages::of_source(path)
                    .map(|_| changed_lines(&contents))
                    .unwrap_or_default(),
                is_aside: new.strip_prefix(project).ok().is_none_or(super::files::is_aside),
                path: new,
                old,
            })
        };
        self.files.iter().filter_map(changed).collect()
    }

    pub fn elsewhere(&self) -> Elsewhere {
        Elsewhere::Mirror { here: self.root.clone(), there: self.copy.clone() }
    }
}
