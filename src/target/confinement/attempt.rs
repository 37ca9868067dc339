//! The system calls that could act outside a process, and what one of them asks for.

use std::io;
use std::path::PathBuf;

use super::caller::{Caller, Link, Named, until_zero};

/// Calls that are newer than `libc`'s lists, and have one number on all processors.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;

/// Where a call's arguments name a file.
#[derive(Clone, Copy)]
pub enum At {
    Path(usize),
    /// A folder's descriptor, and a path from it in the next argument.
    Folder(usize),
    Descriptor,
}

/// What a call's arguments mean. A number is the place of an argument.
#[derive(Clone, Copy)]
pub enum Form {
    Open {
        file: At,
        flags: usize,
    },
    /// `openat2`, whose flags are in a structure.
    OpenHow,
    /// It changes a file's content with no `open` first.
    Write(At),
    Make(At),
    Delete(At),
    Move(At, At),
    /// It changes a file's mode, owner, times or extended attributes.
    Change(At, Link),
    /// `fcntl`.
    Lock,
    Connect,
    SendTo,
    SendMessage,
    Network,
    Signal,
    /// It changes the whole machine.
    System,
}

pub fn forms() -> Vec<(i64, Form)> {
    use At::{Descriptor, Folder, Path};
    use Form::*;
    use Link::{Followed, Itself};
    #[cfg(target_arch = "x86_64")]
    let older = [
        (libc::SYS_open, Open { file: Path(0), flags: 1 }),
        (libc::SYS_creat, Write(Path(0))),
        (libc::SYS_mkdir, Make(Path(0))),
        (libc::SYS_mknod, Make(Path(0))),
        (libc::SYS_link, Make(Path(1))),
        (libc::SYS_symlink, Make(Path(1))),
        (libc::SYS_unlink, Delete(Path(0))),
        (libc::SYS_rmdir, Delete(Path(0))),
        (libc::SYS_rename, Move(Path(0), Path(1))),
        (libc::SYS_chmod, Change(Path(0), Followed)),
        (libc::SYS_chown, Change(Path(0), Followed)),
        (libc::SYS_lchown, Change(Path(0), Itself)),
        (libc::SYS_utime, Change(Path(0), Followed)),
        (libc::SYS_utimes, Change(Path(0), Followed)),
        (libc::SYS_futimesat, Change(Folder(0), Followed)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let older = [];
    #[cfg(not(target_arch = "riscv64"))]
    let older = older.into_iter().chain([(libc::SYS_renameat, Move(Folder(0), Folder(2)))]);
    let common = [
        (libc::SYS_openat, Open { file: Folder(0), flags: 2 }),
        (libc::SYS_openat2, OpenHow),
        (libc::SYS_truncate, Write(Path(0))),
        (libc::SYS_mkdirat, Make(Folder(0))),
        (libc::SYS_mknodat, Make(Folder(0))),
        (libc::SYS_linkat, Make(Folder(2))),
        (libc::SYS_symlinkat, Make(Folder(1))),
        (libc::SYS_unlinkat, Delete(Folder(0))),
        (libc::SYS_renameat2, Move(Folder(0), Folder(2))),
        (libc::SYS_fchmod, Change(Descriptor, Followed)),
        (libc::SYS_fchmodat, Change(Folder(0), Followed)),
        (FCHMODAT2, Change(Folder(0), Followed)),
        (libc::SYS_fchown, Change(Descriptor, Followed)),
        (libc::SYS_fchownat, Change(Folder(0), Followed)),
        (libc::SYS_utimensat, Change(Folder(0), Followed)),
        (libc::SYS_setxattr, Change(Path(0), Followed)),
        (libc::SYS_lsetxattr, Change(Path(0), Itself)),
        (libc::SYS_fsetxattr, Change(Descriptor, Followed)),
        (SETXATTRAT, Change(Folder(0), Followed)),
        (libc::SYS_removexattr, Change(Path(0), Followed)),
        (libc::SYS_lremovexattr, Change(Path(0), Itself)),
        (libc::SYS_fremovexattr, Change(Descriptor, Followed)),
        (REMOVEXATTRAT, Change(Folder(0), Followed)),
        (libc::SYS_fcntl, Lock),
        (libc::SYS_connect, Connect),
        (libc::SYS_sendto, SendTo),
        (libc::SYS_sendmsg, SendMessage),
        (libc::SYS_sendmmsg, Network),
        (libc::SYS_bind, Network),
        (libc::SYS_listen, Network),
        (libc::SYS_kill, Signal),
        (libc::SYS_reboot, System),
        (libc::SYS_sethostname, System),
        (libc::SYS_settimeofday, System),
        (libc::SYS_clock_settime, System),
    ];
    common.into_iter().chain(older).collect()
}

pub enum Attempt {
    Open(Named, i32),
    Write(Named),
    Make(Named),
    Delete(Named),
    Move(Named, Named),
    Change(Named),
    /// A lock for writing, from this byte on.
    Lock(Named, i64),
    /// To a local socket with this path.
    Connect(PathBuf),
    Network,
    Signal,
    System,
    Harmless,
}

impl Attempt {
    pub fn read(form: Form, args: [u64; 6], caller: &Caller) -> io::Result<Self> {
        let file = |at: At, link: Link| match at {
            At::Path(place) => caller.file(libc::AT_FDCWD, args[place], link),
            At::Folder(place) => caller.file(args[place] as i32, args[place + 1], link),
            At::Descriptor => caller.file(args[0] as i32, 0, link),
        };
        let open = |at: At, flags: i32| file(at, Link::Followed).map(|it| Self::Open(it, flags));
        let word = |address: u64| caller.array(address).map(i64::from_ne_bytes);
        Ok(match form {
            Form::Open { file, flags } => open(file, args[flags] as i32)?,
            Form::OpenHow => open(At::Folder(0), word(args[2])? as i32)?,
            Form::Write(at) => Self::Write(file(at, Link::Followed)?),
            Form::Make(at) => Self::Make(file(at, Link::Itself)?),
            Form::Delete(at) => Self::Delete(file(at, Link::Itself)?),
            Form::Move(from, to) => Self::Move(file(from, Link::Itself)?, file(to, Link::Itself)?),
            Form::Change(at, link) => Self::Change(file(at, link)?),
            // A `struct flock` starts with its kind, and has its first byte at offset 8.
            Form::Lock if i32::from(i16::from_ne_bytes(caller.array(args[2])?)) == libc::F_WRLCK => {
                Self::Lock(file(At::Descriptor, Link::Followed)?, word(args[2] + 8)?)
            }
            Form::Connect => {
                let address = caller.bytes(args[1], (args[2] as u32).min(128) as usize)?;
                match address.split_first_chunk() {
                    Some((&family, path @ [b'/', ..]))
                        if i32::from(u16::from_ne_bytes(family)) == libc::AF_UNIX =>
                    {
                        Self::Connect(until_zero(path).into())
                    }
                    _ => Self::Network,
                }
            }
            // With no address it goes to the socket's peer, and only a pair of its own can have one.
            Form::SendMessage if word(args[1])? == 0 => Self::Harmless,
            Form::Signal if caller.is_related_to(args[0] as i32) => Self::Harmless,
            Form::Lock => Self::Harmless,
            Form::SendTo | Form::SendMessage | Form::Network => Self::Network,
            Form::Signal => Self::Signal,
            Form::System => Self::System,
        })
    }
}
