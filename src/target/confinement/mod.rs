//! Starts a process that may read, but may write only to a private folder, and may not reach the network or others.
//!
//! The kernel refuses each effect, and tells a supervisor in mumt of the attempt. Each runtime also has a layer of its
//! own in `workers/`, which writes the attempts that it sees into the private folder. Outside Linux that is the only one.

#[cfg(target_os = "linux")]
mod attempt;
#[cfg(target_os = "linux")]
mod caller;
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod effects;
#[cfg(target_os = "linux")]
mod kernel;
#[cfg(target_os = "linux")]
mod listener;
#[cfg(target_os = "linux")]
mod stand_ins;
#[cfg(target_os = "linux")]
mod supervisor;

#[cfg(not(target_os = "linux"))]
mod kernel {
    pub fn restricted<T>(
        _: &std::path::Path,
        _: &super::effects::Effects,
        is_supervised: bool,
        work: impl FnOnce() -> std::io::Result<T>,
    ) -> std::io::Result<T> {
        if is_supervised { Err(std::io::ErrorKind::Unsupported.into()) } else { work() }
    }
}

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Once, OnceLock};
use std::time::SystemTime;

use crate::scratch::Scratch;
pub use effects::Stage;
use effects::{Effects, NETWORK};

/// The file in which a runtime's layer names the effect of a call, before it ends the process.
const EFFECT_FILE: &str = "effect";
/// The file in which it names the last effect that it refused to a module as it loaded.
const REFUSED_FILE: &str = "effect.refused";

pub const NO_KERNEL_LAYER: &str = "this system lacks the kernel's layer of confinement (Landlock and seccomp, \
    from Linux 5.13)";

pub struct Confinement {
    effects: Effects,
    /// The process's `TMPDIR`.
    temporary: PathBuf,
    /// The folder that it may write to.
    private: Scratch,
    /// What was in that folder when the process was last copied.
    noted: Option<Listing>,
}

/// Each entry's path, and a file's length and time.
type Listing = BTreeSet<(PathBuf, Option<(u64, SystemTime)>)>;

fn listing_of(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::new();
    for entry in folder.read_dir()? {
        let (found, path) = entry.and_then(|entry| Ok((entry.metadata()?, entry.path())))?;
        if found.is_dir() {
            listing.extend(listing_of(&path)?);
        }
        listing.insert((path, found.is_file().then_some((found.len(), found.modified()?))));
    }
    Ok(listing)
}

impl Confinement {
    /// For a worker, which has its runtime's layer at least.
    pub fn new() -> io::Result<Self> {
        static WARNING: Once = Once::new();
        if !kernel_confines() {
            WARNING.call_once(|| {
                let _ = writeln!(
                    io::stderr(),
                    "warning: {NO_KERNEL_LAYER}, so confinement does not reach compiled extensions"
                );
            });
        }
        let confinement = Self::bare()?;
        if kernel_confines() {
            mirror_caches(&confinement.caches())?;
        }
        Ok(confinement)
    }

    /// For a program that is one call from its start, and that only the kernel can confine.
    pub fn for_program() -> io::Result<Self> {
        if !kernel_confines() {
            return Err(io::Error::other(format!("{NO_KERNEL_LAYER}, which `confine = true` needs")));
        }
        Self::bare().inspect(|it| it.enter(Stage::Calling))
    }

    fn bare() -> io::Result<Self> {
        let private = Scratch::new()?;
        let temporary = private.path().join("tmp");
        std::fs::create_dir(&temporary)?;
        Ok(Self { effects: Effects::default(), temporary, private, noted: None })
    }

    pub fn folder(&self) -> &Path {
        &self.temporary
    }

    fn caches(&self) -> PathBuf {
        self.private.path().join("cache")
    }

    pub fn spawn(
        &self,
        command: &mut Command,
        spawn: impl FnOnce(&mut Command) -> io::Result<Child> + Send,
    ) -> io::Result<Child> {
        // Java does not look at `TMPDIR`.
        let java = std::env::var("JDK_JAVA_OPTIONS").unwrap_or_default();
        command
            .env("TMPDIR", self.folder())
            .env("JDK_JAVA_OPTIONS", format!("{java} \"-Djava.io.tmpdir={}\"", self.folder().display()))
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("MUMT_EFFECT", self.private.path().join(EFFECT_FILE))
            .envs(self.caches().is_dir().then(|| ("XDG_CACHE_HOME", self.caches())));
        let is_supervised = kernel_confines();
        command.env("MUMT_KERNEL", if is_supervised { "1" } else { "" });
        kernel::restricted(self.private.path(), &self.effects, is_supervised, || spawn(command))
    }

    pub fn note_files(&mut self) {
        self.noted = listing_of(self.private.path()).ok();
    }

    /// Whether a process that started now would find all as it was at [`Self::note_files`].
    pub fn is_as_noted(&self) -> bool {
        let is_clean = !self.has_seen_effect() && self.effects.seen().shared.is_empty();
        is_clean && self.noted.is_some() && listing_of(self.private.path()).ok() == self.noted
    }

    /// Says what the process does from now on.
    pub fn enter(&self, stage: Stage) {
        self.effects.seen().stage = stage;
    }

    /// Whether the supervisor has seen a call try for an effect. The process may still be running.
    pub fn has_seen_effect(&self) -> bool {
        self.effects.of_calls().is_some()
    }

    /// What a call tried to do, such as "delete `a.txt`".
    pub fn effect(&self) -> Option<String> {
        self.effects.of_calls().or_else(|| self.reported(EFFECT_FILE)).map(with_advice)
    }

    /// The last effect that was refused while code loaded. The code got an error, which it may have caught.
    pub fn refused_to_load(&self) -> Option<String> {
        self.reported(REFUSED_FILE).or_else(|| self.effects.seen().last_of_loading.clone()).map(with_advice)
    }

    fn reported(&self, file: &str) -> Option<String> {
        let text = std::fs::read(self.private.path().join(file)).ok()?;
        Some(String::from_utf8_lossy(&text).chars().take(300).collect())
    }
}

impl Drop for Confinement {
    fn drop(&mut self) {
        for leftover in self.effects.seen().shared.drain() {
            let _ = std::fs::remove_file(leftover);
        }
    }
}

fn with_advice(effect: String) -> String {
    if effect == NETWORK { format!("{NETWORK} ({})", effects::DOWNLOAD_FIRST) } else { effect }
}

/// Makes a folder of links to the user's caches. So a library finds what it has cached, and may start a new cache.
fn mirror_caches(mirror: &Path) -> io::Result<()> {
    std::fs::create_dir(mirror)?;
    let entries = dirs::cache_dir().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    entries.into_iter().try_for_each(|it| std::os::unix::fs::symlink(it.path(), mirror.join(it.file_name())))
}

/// Whether this system has the kernel's layer: a trial process is refused an effect, and the supervisor sees which.
pub fn kernel_confines() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    let trial = || {
        let confinement = Confinement::bare()?;
        let (private, effects) = (confinement.folder(), &confinement.effects);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "true >tmp/allowed && ! true 2>/dev/null >refused"]);
        shell.current_dir(confinement.private.path());
        let output = kernel::restricted(private, effects, true, || shell.output())?;
        io::Result::Ok(output.status.success() && effects.seen().last_of_loading.is_some())
    };
    *ANSWER.get_or_init(|| trial().unwrap_or(false))
}
