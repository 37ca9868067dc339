//! A commit's files in a temporary folder. Git only reads the repository: the index that it fills is a temporary one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use similar::DiffTag;

use super::borrowing::{borrow, borrow_from_above, fill_pointer};
use super::git::{self, git};
use super::renames::renames;
use crate::alignment;
use crate::score::ChangedFile;
use crate::scratch::Scratch;
use crate::spec::Elsewhere;

pub struct Revision {
    /// The repository's working tree.
    pub root: PathBuf,
    /// The files that git tracks in either version, or would track, from the root. One that moved has its new name.
    pub files: Vec<PathBuf>,
    /// The changes that no run can compare, each with the reason.
    pub unseen: Vec<(PathBuf, &'static str)>,
    renames: Vec<(PathBuf, PathBuf)>,
    copy: PathBuf,
    _folder: Scratch,
}

/// Of the second text: its new and changed lines, and those on either side of a deletion.
pub fn changed_lines(texts: &[Vec<u8>; 2]) -> BTreeSet<usize> {
    let [old, new] = texts
        .each_ref()
        .map(|text| Vec::from_iter(text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end)));
    let lines = |edit: similar::DiffOp| match (edit.tag(), edit.new_range()) {
        (DiffTag::Equal, _) => 0..0,
        (DiffTag::Delete, places) => places.start..places.start + 2,
        (_, places) => places.start + 1..places.end + 1,
    };
    alignment::edits(&old, &new).into_iter().flat_map(lines).collect()
}

/// Whether a submodule has this commit, and no edits.
fn is_at(submodule: &Path, commit: &str) -> bool {
    git::line(submodule, &["rev-parse", "HEAD"]).is_ok_and(|head| head == commit)
        && git::line(submodule, &["status", "--porcelain", "--untracked-files=no"])
            .is_ok_and(|edits| edits.is_empty())
}

impl Revision {
    /// The error says why there is no such commit.
    pub fn check_out(name: &str) -> Result<Self, String> {
        let root = git::folder(".".as_ref(), "--show-toplevel")?;
        let tree = git::tree(&root, name)?;
        let folder = Scratch::new().map_err(|error| error.to_string())?;
        let home = folder.path().canonicalize().map_err(|error| error.to_string())?;
        // The root may itself be a package, which is known by its folder's name.
        let (index, copy) = (home.join(".index"), home.join(root.file_name().unwrap_or("root".as_ref())));
        std::fs::create_dir(&copy).map_err(|error| error.to_string())?;
        git(&root, &["read-tree", &tree], Some(&index))?;
        git(&root, &["checkout-index", "--all", &format!("--prefix={}/", copy.display())], Some(&index))?;
        let (old, new) = (git::entries(&root, Some(&index))?, git::entries(&root, None)?);
        let others = |flags: &[&str]| {
            git(&root, &[&["ls-files", "-z", "--others", "--exclude-standard"], flags].concat(), None)
        };
        let (untracked, git_folder) = (others(&[])?, git::folder(&root, "--git-common-dir")?);
        let (mut files, mut unseen) = (Vec::new(), Vec::new());
        for path in BTreeSet::from_iter(old.keys().chain(new.keys()).cloned().chain(git::paths(&untracked))) {
            let (was, is, [here, there]) =
                (old.get(&path), new.get(&path), [&root, &copy].map(|tree| tree.join(&path)));
            let is_committed_alike = was.zip(is).is_some_and(|(was, is)| was.object == is.object);
            let doubt = if was.or(is).is_some_and(|entry| entry.is_submodule) {
                // The old code borrows today's.
                if std::fs::remove_dir(&there).is_ok() {
                    borrow(&path, [&root, &copy]);
                }
                let is_alike = was.is_some_and(|was| {
                    !here.join(".git").exists() && is_committed_alike || is_at(&here, &was.object)
                });
                (!is_alike).then_some("it is a submodule, and both versions use today's")
            } else if is.is_some_and(|entry| entry.is_skipped) && here.symlink_metadata().is_err() {
                (!is_committed_alike).then_some("it is outside the sparse checkout")
            } else if !fill_pointer(&there, &here, &git_folder) {
                Some("Git LFS has not fetched its old content; run `git lfs fetch --all`")
            } else {
                let is_retargeted = was.is_some() && here.read_link().ok() != there.read_link().ok();
                let is_followed = crate::languages::of_source(&path).is_some() && here.is_file();
                files.push(path.clone());
                (is_retargeted && !is_followed).then_some("it is a link that leads elsewhere now")
            };
            unseen.extend(doubt.map(|reason| (path, reason)));
        }
        let renames = renames(&files, [&root, &copy]);
        files.retain(|path| root.join(path).exists() || renames.iter().all(|(_, old)| old != path));
        git::paths(&others(&["--ignored", "--directory"])?).for_each(|path| borrow(&path, [&root, &copy]));
        borrow_from_above([&root, &copy]);
        Ok(Self { root, files, unseen, renames, copy, _folder: folder })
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
        Elsewhere::Mirror { here: self.root.clone(), there: self.copy.clone(), renames: self.renames.clone() }
    }
}
