//! A tree with one version's code and today's tests, made of links. Both versions then get the same inputs.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::borrowing::borrow_from_above;
use crate::scratch::Scratch;

pub struct Shadow {
    pub root: PathBuf,
    _folder: Scratch,
}

impl Shadow {
    /// `tests` are paths from `today`. They are copied, since a link would import the code beside its target.
    pub fn of(version: &Path, (today, tests): (&Path, &[&Path])) -> io::Result<Self> {
        let folder = Scratch::new()?;
        // The root may itself be a package, which is known by its folder's name.
        let root = folder.path().join(today.file_name().unwrap_or("root".as_ref()));
        let folders = BTreeSet::from_iter(tests.iter().flat_map(|test| test.ancestors().skip(1)));
        folders.iter().try_for_each(|own| std::fs::create_dir_all(root.join(own)))?;
        tests.iter().try_for_each(|test| std::fs::copy(today.join(test), root.join(test)).map(drop))?;
        for own in folders {
            for entry in version.join(own).read_dir().into_iter().flatten().flatten() {
                let link = root.join(own).join(entry.file_name());
                if link.symlink_metadata().is_err() && entry.file_name() != "__pycache__" {
                    symlink(entry.path(), link)?;
                }
            }
        }
        borrow_from_above([version, &root]);
        Ok(Self { root, _folder: folder })
    }
}
