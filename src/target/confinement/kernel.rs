//! Linux's restrictions on a confined process: Landlock, and seccomp filters.

use std::io;
use std::path::Path;
use std::sync::mpsc;

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::attempt::{Form, forms};
use super::effects::Effects;
use super::listener::Listener;
use super::supervisor::{SHARED_MEMORY, SINKS, supervise};

/// The first version that confines signals. An older kernel enforces the part that it knows.
const VERSION: ABI = ABI::V6;

type Refusal = Box<dyn std::error::Error + Send + Sync>;

/// Runs `work` so that the processes which it starts may write only to `private`.
///
/// Unless `is_supervised`, they get as much of that as this system has, and nothing is recorded.
pub fn restricted<T: Send>(
    private: &Path,
    effects: &Effects,
    is_supervised: bool,
    work: impl FnOnce() -> io::Result<T> + Send,
) -> io::Result<T> {
    let (sender, receiver) = mpsc::channel::<Listener>();
    // It starts first, since a thread has the restrictions of the one that starts it.
    let (folder, effects) = (private.to_path_buf(), effects.clone());
    std::thread::Builder::new().spawn(move || receiver.recv().map(|it| supervise(&it, &folder, effects)))?;
    let restrict_and_work = move || {
        if is_supervised {
            sender.send(supervised(private).map_err(io::Error::other)?).map_err(io::Error::other)?;
        } else {
            let _ = (limit_writes(&[private]), refuse_unseen());
        }
        work()
    };
    // The restrictions bind one thread and its children for good, so they get a thread of their own.
    std::thread::scope(|scope| scope.spawn(restrict_and_work).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn supervised(private: &Path) -> Result<Listener, Refusal> {
    // In shared memory the supervisor alone keeps a process to the files that it has made.
    limit_writes(&[private, Path::new(SHARED_MEMORY)])?;
    // A ring would make system calls that no filter sees.
    let ring = [(libc::SYS_io_uring_setup, Form::System)];
    seccompiler::apply_filter(&program(ring, SeccompAction::Errno(libc::ENOSYS as u32))?)?;
    // The compiler of filters has no action that notifies, so another holds its place.
    let mut program = program(forms(), SeccompAction::Trace(0))?;
    let returns = (libc::BPF_RET | libc::BPF_K) as u16;
    for step in program.iter_mut().filter(|it| (it.code, it.k) == (returns, libc::SECCOMP_RET_TRACE)) {
        step.k = libc::SECCOMP_RET_USER_NOTIF;
    }
    Ok(Listener::install(&program)?)
}

fn limit_writes(folders: &[&Path]) -> Result<(), Refusal> {
    let writing = AccessFs::from_write(VERSION) & !AccessFs::IoctlDev;
    let status = Ruleset::default()
        .handle_access(writing)?
        .handle_access(AccessNet::from_all(VERSION))?
        .scope(Scope::from_all(VERSION))?
        .create()?
        .add_rules(path_beneath_rules(folders.iter().copied().chain(SINKS.map(Path::new)), writing))?
        .restrict_self()?;
    if status.ruleset == RulesetStatus::NotEnforced {
        Err("this kernel has no Landlock".into())
    } else {
        Ok(())
    }
}

/// With no supervisor, refuses what Landlock leaves open and needs no look at a path.
fn refuse_unseen() -> Result<(), Refusal> {
    let is_refused = |(_, form): &(i64, Form)| {
        matches!(form, Form::Connect | Form::SendTo | Form::SendMessage | Form::Network | Form::System)
    };
    let calls = forms().into_iter().filter(is_refused).chain([(libc::SYS_io_uring_setup, Form::System)]);
    Ok(seccompiler::apply_filter(&program(calls, SeccompAction::Errno(libc::EACCES as u32))?)?)
}

/// A filter that takes `action` on these calls, unless their arguments alone show that they are harmless.
fn program(
    calls: impl IntoIterator<Item = (i64, Form)>,
    action: SeccompAction,
) -> Result<BpfProgram, Refusal> {
    let rule = |place: usize, size, test, value: i32| {
        SeccompRule::new(vec![SeccompCondition::new(place as u8, size, test, value as u64)?])
    };
    let rules = |form: Form| match form {
        Form::Open { flags, .. } => [libc::O_WRONLY, libc::O_RDWR, libc::O_CREAT, libc::O_TRUNC]
            .map(|flag| rule(flags, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(flag as u64), flag))
            .into(),
        Form::Lock => vec![rule(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::F_SETLK)],
        Form::SendTo => vec![rule(4, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)],
        Form::Signal => vec![rule(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, 0)],
        _ => Vec::new(),
    };
    let calls = calls
        .into_iter()
        .map(|(number, form)| Ok((number, rules(form).into_iter().collect::<Result<_, _>>()?)))
        .collect::<Result<_, Refusal>>()?;
    let processor = std::env::consts::ARCH.try_into()?;
    Ok(SeccompFilter::new(calls, SeccompAction::Allow, action, processor)?.try_into()?)
}
