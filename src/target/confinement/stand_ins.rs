//! Lets a process open a user's file for writing, which changes nothing until it writes: to take a lock, or because
//! a database is always opened so. It gets a stand-in, through which the file itself cannot be changed.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::caller::Named;
use super::effects::Effects;

/// From <https://sqlite.org/fileformat.html>: how a database starts, and the byte that a writer locks first.
const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";
const SQLITE_RESERVED_BYTE: i64 = 0x4000_0001;

pub struct StandIns {
    folder: PathBuf,
    effects: Effects,
    copies: HashMap<PathBuf, PathBuf>,
    /// Databases that the process has open for reading alone, though it asked for more.
    lent: HashSet<PathBuf>,
}

fn is_database(path: &Path) -> bool {
    let mut header = [0; 16];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header == *SQLITE_HEADER
}

/// The database that has a file of this name beside it while it is in use.
fn database_beside<'a>(path: &'a str, suffix: &str) -> Option<&'a str> {
    path.strip_suffix(suffix).filter(|it| is_database(it.as_ref()))
}

impl StandIns {
    pub fn new(folder: &Path, effects: Effects) -> Self {
        Self { folder: folder.into(), effects, copies: HashMap::new(), lent: HashSet::new() }
    }

    /// A stand-in for a SQLite database, or for the log or the index that even a reader makes beside it.
    pub fn of_database(&mut self, file: &Named, flags: i32) -> Option<io::Result<File>> {
        let path = file.real.to_str()?;
        if flags & libc::O_TRUNC != 0 {
            None
        } else if database_beside(path, "-shm").is_some() {
            Some(self.copy(file, flags, None))
        } else if database_beside(path, "-wal").is_some() {
            let database = file.shown.strip_suffix("-wal").unwrap_or(&file.shown);
            Some(self.copy(file, flags, Some(format!("write `{database}`"))))
        } else if flags & libc::O_NOFOLLOW != 0 && is_database(&file.real) {
            // That flag is SQLite's own. It locks before it writes, so a database of any size needs no copy.
            self.lent.insert(file.real.clone());
            Some(File::open(&file.real))
        } else {
            None
        }
    }

    /// Whether a lock for writing, from the byte `start`, begins a change to a database.
    pub fn starts_transaction(&self, file: &Named, start: i64) -> bool {
        start == SQLITE_RESERVED_BYTE && self.lent.contains(&file.real)
    }

    pub fn of_file(&mut self, file: &Named, flags: i32) -> io::Result<File> {
        self.copy(file, flags, Some(format!("write `{}`", file.shown)))
    }

    /// A private copy, which is empty if there is no such file. `effect` is what a change to it amounts to.
    fn copy(&mut self, file: &Named, flags: i32, effect: Option<String>) -> io::Result<File> {
        if !self.copies.contains_key(&file.real) {
            let path = self.folder.join(format!("copy-{}", self.copies.len()));
            let mut copy = File::options().write(true).create_new(true).open(&path)?;
            // An old time, so that even a write in this instant changes it.
            let mut modified = std::time::UNIX_EPOCH;
            if file.real.exists() {
                io::copy(&mut File::open(&file.real)?, &mut copy)?;
                modified = fs::metadata(&file.real)?.modified()?;
            }
            copy.set_modified(modified)?;
            effect.map(|effect| self.effects.watch(&path, effect)).transpose()?;
            self.copies.insert(file.real.clone(), path);
        }
        File::options()
            .read(flags & libc::O_ACCMODE != libc::O_WRONLY)
            .write(true)
            .custom_flags(flags & libc::O_APPEND | libc::O_NOFOLLOW)
            .open(&self.copies[&file.real])
    }
}
