//! Seccomp's user notifications (`man 2 seccomp_unotify`): the kernel holds a system call until mumt answers it.
//!
//! The crates for this interface link to a C library that users would have to install, so its calls are made here.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use seccompiler::BpfProgram;

pub struct Listener(OwnedFd);

/// A system call that waits for its answer.
pub struct Notice {
    id: u64,
    pub thread: u32,
    pub number: i64,
    pub args: [u64; 6],
}

pub enum Answer {
    /// The kernel goes on with the call, which Landlock still restricts.
    Proceed,
    Fail(Errno),
    /// The call returns a new descriptor of this file.
    Open {
        file: File,
        closes_on_exec: bool,
    },
}

impl Listener {
    /// Binds this thread and its future children to `program`. The thread must have given up new privileges.
    pub fn install(program: &BpfProgram) -> io::Result<Self> {
        let filter =
            libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut().cast() };
        let (operation, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
        // SAFETY: the kernel only reads `filter`, whose instructions have its own layout and outlive the call. A
        // result that is not negative is a new descriptor, which nothing else owns.
        unsafe {
            match libc::syscall(libc::SYS_seccomp, operation, flags, &raw const filter) {
                ..0 => Err(io::Error::last_os_error()),
                descriptor => Ok(Self(OwnedFd::from_raw_fd(descriptor as RawFd))),
            }
        }
    }

    /// `None` once no process is bound to the filter any more.
    pub fn next(&self) -> Option<Notice> {
        loop {
            let mut watched = [PollFd::new(&self.0, PollFlags::IN)];
            match poll(&mut watched, None) {
                Err(Errno::INTR) => continue,
                Ok(_) if watched[0].revents().contains(PollFlags::IN) => {}
                _ => return None,
            }
            let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
            let mut notice = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
            // This fails if the caller has been killed since.
            if self.request(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice).is_ok() {
                let libc::seccomp_notif { id, pid, data, .. } = notice;
                return Some(Notice { id, thread: pid, number: data.nr.into(), args: data.args });
            }
        }
    }

    /// Whether the caller still waits, so that what was read of its process was read of the right one.
    pub fn is_waiting(&self, notice: &Notice) -> bool {
        self.request(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { notice.id }).is_ok()
    }

    pub fn answer(&self, &Notice { id, .. }: &Notice, answer: Answer) {
        let mut response = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
        match answer {
            Answer::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Answer::Fail(error) => response.error = -error.raw_os_error(),
            Answer::Open { file, closes_on_exec } => {
                let newfd_flags = if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 };
                let srcfd = file.as_raw_fd() as u32;
                let mut addition = libc::seccomp_notif_addfd { id, flags: 0, srcfd, newfd: 0, newfd_flags };
                match self.request(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition) {
                    Ok(descriptor) => response.val = descriptor.into(),
                    Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EIO),
                }
            }
        }
        // This fails if the caller has been killed since.
        let _ = self.request(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    fn request<T>(&self, code: libc::Ioctl, data: &mut T) -> io::Result<i32> {
        assert_eq!(
            (code as usize >> 16) & 0x1fff,
            size_of::<T>(),
            "a request's code has the size of its data"
        );
        // SAFETY: the kernel touches no more bytes than the code says, and each `T` in this file is plain integers.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), code, std::ptr::from_mut(data)) } {
            ..0 => Err(io::Error::last_os_error()),
            result => Ok(result),
        }
    }
}
