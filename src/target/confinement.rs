//! Starts a process that may read, but may write only to a private folder, and may not reach the network or others.
//!
//! This is the kernel's layer. Each runtime has one of its own in `workers/`, which sees the first attempt at an
//! effect, writes what it was into the private folder, and ends the process.

use std::io;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::OnceLock;

/// The file in which a runtime's layer names the effect.
const EFFECT_FILE: &str = ".mumt-effect";

pub struct Confinement(tempfile::TempDir);

impl Confinement {
    pub fn new() -> io::Result<Self> {
        tempfile::Builder::new().prefix("mumt-").tempdir_in(std::env::temp_dir().canonicalize()?).map(Self)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn spawn(
        &self,
        command: &mut Command,
        spawn: impl FnOnce(&mut Command) -> io::Result<Child> + Send,
    ) -> io::Result<Child> {
        command.env("TMPDIR", self.folder()).env("MUMT_EFFECT", self.folder().join(EFFECT_FILE));
        // The kernel's restrictions bind one thread and its children for good, so they get a thread of their own.
        on_own_thread(|| {
            if kernel_confines() {
                kernel::restrict_thread(self.folder()).map_err(io::Error::other)?;
            }
            spawn(command)
        })
    }

    /// What the process tried to do before it ended, such as "delete `a.txt`".
    pub fn effect(&self) -> Option<String> {
        let text = std::fs::read(self.folder().join(EFFECT_FILE)).ok()?;
        Some(String::from_utf8_lossy(&text).chars().take(300).collect())
    }
}

/// Whether this system has the kernel's layer.
pub fn kernel_confines() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| on_own_thread(|| kernel::restrict_thread(&std::env::temp_dir()).is_ok()))
}

fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

type Refusal = Box<dyn std::error::Error + Send + Sync>;

#[cfg(not(target_os = "linux"))]
mod kernel {
    pub fn restrict_thread(_: &std::path::Path) -> Result<(), super::Refusal> {
        Err("only Linux has Landlock".into())
    }
}

#[cfg(target_os = "linux")]
mod kernel {
    use std::path::Path;

    use landlock::{
        ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
        path_beneath_rules,
    };
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule,
    };

    use super::Refusal;

    /// The first version that confines signals. An older kernel enforces the part that it knows.
    const VERSION: ABI = ABI::V6;
    /// Calls that are newer than `libc`'s lists, and have one number on all processors.
    const FCHMODAT2: i64 = 452;
    const SETXATTRAT: i64 = 463;
    const REMOVEXATTRAT: i64 = 466;

    pub fn restrict_thread(private: &Path) -> Result<(), Refusal> {
        let writing = AccessFs::from_write(VERSION) & !AccessFs::IoctlDev;
        let status = Ruleset::default()
            .handle_access(writing)?
            .handle_access(AccessNet::from_all(VERSION))?
            .scope(Scope::from_all(VERSION))?
            .create()?
            .add_rules(path_beneath_rules([private, Path::new("/dev/null")], writing))?
            .restrict_self()?;
        if status.ruleset == RulesetStatus::NotEnforced {
            return Err("this kernel has no Landlock".into());
        }
        filter(refused()?, libc::EACCES)?;
        // A filter cannot see paths. So that a file can still be copied into the private folder, these report success.
        filter(on_attributes().into_iter().map(|call| (call, Vec::new())).collect(), 0)
    }

    /// What Landlock leaves open, other than the attributes of files.
    fn refused() -> Result<Vec<(i64, Vec<SeccompRule>)>, Refusal> {
        let always = [
            libc::SYS_connect,
            libc::SYS_bind,
            libc::SYS_listen,
            libc::SYS_sendmsg,
            libc::SYS_sendmmsg,
            libc::SYS_io_uring_setup,
            libc::SYS_reboot,
            libc::SYS_sethostname,
            libc::SYS_settimeofday,
            libc::SYS_clock_settime,
        ];
        let has_address = SeccompCondition::new(4, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?;
        let addressed = (libc::SYS_sendto, vec![SeccompRule::new(vec![has_address])?]);
        Ok(always.into_iter().map(|call| (call, Vec::new())).chain([addressed]).collect())
    }

    /// The calls that change a file's mode, owner, times or extended attributes.
    fn on_attributes() -> Vec<i64> {
        #[cfg(target_arch = "x86_64")]
        let older = [
            libc::SYS_chmod,
            libc::SYS_chown,
            libc::SYS_lchown,
            libc::SYS_utime,
            libc::SYS_utimes,
            libc::SYS_futimesat,
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let older = [];
        let common = [
            libc::SYS_fchmod,
            libc::SYS_fchmodat,
            FCHMODAT2,
            libc::SYS_fchown,
            libc::SYS_fchownat,
            libc::SYS_utimensat,
            libc::SYS_setxattr,
            libc::SYS_lsetxattr,
            libc::SYS_fsetxattr,
            SETXATTRAT,
            libc::SYS_removexattr,
            libc::SYS_lremovexattr,
            libc::SYS_fremovexattr,
            REMOVEXATTRAT,
        ];
        common.into_iter().chain(older).collect()
    }

    /// These calls are not made, and give this error number.
    fn filter(calls: Vec<(i64, Vec<SeccompRule>)>, error: i32) -> Result<(), Refusal> {
        let (skip, processor) = (SeccompAction::Errno(error as u32), std::env::consts::ARCH.try_into()?);
        let filter = SeccompFilter::new(calls.into_iter().collect(), SeccompAction::Allow, skip, processor)?;
        Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
    }
}
