//! What `/proc` shows of a thread that waits in a system call.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub struct Caller(pub u32);

/// A file that a call names.
pub struct Named {
    /// From the caller's folder, if it is below that.
    pub shown: String,
    /// With links followed, as far as it exists.
    pub real: PathBuf,
}

/// What a call does if the last part of its path is a link.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Followed,
    Itself,
}

impl Caller {
    /// Its folder in `/proc`.
    pub fn home(&self) -> PathBuf {
        format!("/proc/{}", self.0).into()
    }

    /// `length` bytes of its memory, or as many as are mapped.
    pub fn bytes(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let read = File::open(self.home().join("mem"))?.read_at(&mut bytes, address)?;
        bytes.truncate(read);
        Ok(bytes)
    }

    pub fn array<const N: usize>(&self, address: u64) -> io::Result<[u8; N]> {
        self.bytes(address, N)?.try_into().map_err(|_| io::ErrorKind::UnexpectedEof.into())
    }

    /// The file that the path at `address` names, starting from the descriptor `folder`. No path names that itself.
    pub fn file(&self, folder: i32, address: u64, link: Link) -> io::Result<Named> {
        let bytes = if address == 0 { Vec::new() } else { self.bytes(address, libc::PATH_MAX as usize)? };
        let given = until_zero(&bytes);
        let own = |rest: &str| self.home().join(rest);
        let start = if folder == libc::AT_FDCWD { own("cwd") } else { own(&format!("fd/{folder}")) };
        // These would lead to mumt's own descriptors.
        let aliases = [
            ("/proc/self", "."),
            ("/proc/thread-self", "."),
            ("/dev/fd", "fd"),
            ("/dev/stdin", "fd/0"),
            ("/dev/stdout", "fd/1"),
            ("/dev/stderr", "fd/2"),
        ];
        let alias = aliases.iter().find_map(|(name, to)| Some(own(to).join(given.strip_prefix(name).ok()?)));
        let path: PathBuf = alias.unwrap_or_else(|| start.join(given)).components().collect();
        let real = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if link == Link::Itself && given != Path::new("") => {
                resolved(parent).join(name)
            }
            _ => resolved(&path),
        };
        let below = real.strip_prefix(fs::read_link(own("cwd"))?).ok().filter(|it| *it != Path::new(""));
        Ok(Named { shown: below.unwrap_or(&real).display().to_string(), real })
    }

    /// Whether `other` is the worker that the caller belongs to, or descends from that.
    pub fn is_related_to(&self, other: i32) -> bool {
        worker_of(self.0).is_some_and(|own| u32::try_from(other).ok().and_then(worker_of) == Some(own))
    }
}

pub fn until_zero(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes.split(|byte| *byte == 0).next().unwrap_or_default()))
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.components().next_back()) {
        (Some(parent), Some(last)) => resolved(parent).join(last),
        _ => path.into(),
    })
}

/// The child of mumt that this thread is in, or descends from.
fn worker_of(thread: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{thread}/status")).ok()?;
    let field = |name: &str| status.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
    let parent: u32 = field("PPid:")?;
    if parent == std::process::id() { field("Tgid:") } else { worker_of(parent) }
}
