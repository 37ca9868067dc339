//! A folder in the cache in which cargo builds a worker, from a stand-in for the user's tree.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value as Json;
use toml_edit::{Array, DocumentMut, InlineTable, value};

use super::inputs::Inputs;
use super::package::{Found, MANIFEST, cannot_start};
use crate::languages::build::{LoadError, cache, cannot_write};
use crate::languages::launch::modules;
use crate::spec::NO_DEFAULT_FEATURES;

const WORKER: &str = modules!("workers/rust/", ".rs":
    "failure", "give", "kept", "lib", "object", "operations", "packed", "probe", "recipes", "serve", "sites", "state",
    "table", "take", "value",
);
const WORKER_MANIFEST: &str = r#"
package = { name = "mumt_worker", version = "0.0.0", edition = "2021" }
lib.path = "lib.rs"
"#;
/// Compiling takes longer than most runs, so only what is compiled once is optimised.
const HARNESS_MANIFEST: &str = r#"
workspace = {}
package = { name = "mumt_harness", version = "0.0.0", edition = "2021" }
bin = [{ name = "mumt_harness", path = "main.rs" }]

[profile.dev]
opt-level = 0
debug = false
strip = true
overflow-checks = true
debug-assertions = true
panic = "unwind"
package.mumt_worker = { opt-level = 1, debug-assertions = false }

[dependencies]
mumt_worker = { path = "worker" }
"#;
/// Only rustdoc gets the variable, so that no build script takes the compiler for a nightly one.
const RUSTDOC: &str = "#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc \"$@\"\n";
/// Marks and mutants must not trip a crate's own `deny`.
const NO_LINTS: [&str; 2] = ["--cap-lints", "allow"];

/// Runs that overlap, such as those of two versions, each get a folder of their own.
pub struct Workshop<'a> {
    folder: PathBuf,
    found: &'a Found,
    inputs: &'a Inputs,
    _lock: File,
}

/// One error of the compiler's.
pub struct Complaint {
    pub message: String,
    /// As it would print it, with the user's own paths.
    pub rendered: String,
    /// The user's files that it points to, each with a line; and the harness's lines.
    pub places: Vec<(PathBuf, usize)>,
    pub harness_lines: Vec<usize>,
}

/// A run of cargo that failed.
pub struct Refusal {
    pub complaints: Vec<Complaint>,
    /// What cargo itself said.
    pub said: String,
}

fn write_if_new(file: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(file.with_file_name(""))?;
    if fs::read_to_string(file).is_ok_and(|known| known == text) { Ok(()) } else { fs::write(file, text) }
}

/// Fills `copy` with links to all that `real` has, but for these files, which get these texts.
fn overlay(real: &Path, copy: &Path, texts: &BTreeMap<PathBuf, Vec<u8>>) -> io::Result<()> {
    fs::create_dir(copy)?;
    for entry in real.read_dir()? {
        let (path, own) = entry.map(|entry| (entry.path(), copy.join(entry.file_name())))?;
        match texts.range(path.clone()..).next().filter(|(file, _)| file.starts_with(&path)) {
            Some((file, text)) if *file == path => fs::write(own, text)?,
            Some(_) => overlay(&path, &own, texts)?,
            None => symlink(path, own)?,
        }
    }
    Ok(())
}

impl<'a> Workshop<'a> {
    /// `options` are the features. `lock` stands for the workspace's own lock file.
    pub fn open(
        found: &'a Found,
        inputs: &'a Inputs,
        options: &[String],
        lock: Option<&Path>,
    ) -> Result<Self, LoadError> {
        let open = || {
            fs::create_dir_all(cache())?;
            let free = (0..).find_map(|slot| {
                let folder = cache().canonicalize().ok()?.join(format!("cargo-{slot}"));
                match File::create(folder.with_extension("lock")) {
                    Ok(lock) if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) => None,
                    lock => Some(lock.map(|lock| Self { folder, found, inputs, _lock: lock })),
                }
            });
            let workshop = free.unwrap_or_else(|| Err(io::ErrorKind::NotFound.into()))?;
            workshop.furnish(options, lock).map(|()| workshop)
        };
        open().map_err(|error| cannot_write(&cache(), error))
    }

    fn furnish(&self, options: &[String], lock: Option<&Path>) -> io::Result<()> {
        let (harness, mut parts) = (self.folder.join("harness"), WORKER.split('\0'));
        while let Some((path, text)) = parts.next().zip(parts.next()) {
            write_if_new(&harness.join("worker").join(path.trim_start_matches("workers/rust/")), text)?;
        }
        write_if_new(&harness.join("worker").join(MANIFEST), WORKER_MANIFEST)?;
        write_if_new(&self.folder.join("rustdoc"), RUSTDOC)?;
        fs::set_permissions(self.folder.join("rustdoc"), PermissionsExt::from_mode(0o755))?;
        fs::write(harness.join("main.rs"), "")?;
        fs::write(harness.join(MANIFEST), self.manifest(options).to_string())?;
        let own_lock = self.found.workspace.join("Cargo.lock");
        fs::write(self.lock_file(), fs::read(lock.unwrap_or(&own_lock)).unwrap_or_default())
    }

    fn manifest(&self, options: &[String]) -> DocumentMut {
        let mut manifest: DocumentMut = HARNESS_MANIFEST.parse().expect("the manifest is valid");
        let (flags, features): (Vec<_>, Vec<_>) = options.iter().partition(|own| *own == NO_DEFAULT_FEATURES);
        let mut subject = InlineTable::from_iter([(
            "path",
            self.stand_in(self.found.package.folder()).display().to_string(),
        )]);
        subject.insert("features", Array::from_iter(features).into());
        subject.insert("default-features", flags.is_empty().into());
        manifest["dependencies"][&self.found.package.name] = value(subject);
        if let Some(patches) = &self.inputs.patches {
            let [real, copy] = [self.inputs.base.clone(), self.stand_in(&self.inputs.base)]
                .map(|tree| tree.display().to_string());
            let mut own = DocumentMut::new();
            own["patch"] = patches.clone();
            let moved = own.to_string().replace(&format!("\"{real}"), &format!("\"{copy}"));
            manifest["patch"] =
                moved.parse::<DocumentMut>().map_or(patches.clone(), |moved| moved["patch"].clone());
        }
        manifest
    }

    pub fn lock_file(&self) -> PathBuf {
        self.folder.join("harness/Cargo.lock")
    }

    /// Where the compiler finds one of the user's files.
    pub fn stand_in(&self, real: &Path) -> PathBuf {
        self.folder
            .join("tree")
            .join(real.strip_prefix(&self.inputs.base).unwrap_or(real))
            .components()
            .collect()
    }

    /// Makes the stand-in anew, with these texts in the place of the user's.
    pub fn lay_out(&self, texts: BTreeMap<PathBuf, String>) -> Result<(), LoadError> {
        // Cargo goes by times, and the last build here may have been of newer files. A new first file is built again.
        let roots = self.inputs.packages.iter().flat_map(|package| package.roots());
        let mut all =
            BTreeMap::from_iter(roots.map(|root| (root.clone(), fs::read(root).unwrap_or_default())));
        all.extend(texts.into_iter().map(|(file, text)| (file, text.into_bytes())));
        let tree = self.folder.join("tree");
        let cleared = if tree.exists() { fs::remove_dir_all(&tree) } else { Ok(()) };
        cleared
            .and_then(|()| overlay(&self.inputs.base, &tree, &all))
            .map_err(|error| cannot_write(&tree, error))
    }

    /// What rustdoc knows of the crate, as JSON.
    pub fn document(&self) -> Result<Result<PathBuf, Refusal>, LoadError> {
        let flags = "--lib -- -Z unstable-options --output-format json --document-private-items --document-hidden-items";
        let name = &self.found.package.name;
        let found =
            self.run("rustdoc", &Vec::from_iter(["--package", name].into_iter().chain(flags.split(' '))))?;
        let file = format!("{}.json", self.found.package.library().map_or("", |library| &library.name));
        Ok(found.map(|messages| {
            let listed = messages.iter().rev().find_map(|message| message["filenames"][0].as_str());
            let mut folders = listed.into_iter().flat_map(|own| Path::new(own).ancestors());
            let folder = folders.find(|folder| folder.join(&file).is_file());
            folder.map_or_else(|| self.folder.join("target/doc"), PathBuf::from).join(file)
        }))
    }

    /// The program that has this source.
    pub fn build(&self, main: &str) -> Result<Result<PathBuf, Refusal>, LoadError> {
        let file = self.folder.join("harness/main.rs");
        fs::write(&file, main).map_err(|error| cannot_write(&file, error))?;
        let program = |messages: Vec<Json>| {
            messages.iter().rev().find_map(|own| Some(own["executable"].as_str()?.into()))
        };
        Ok(self.run("build", &[])?.map(|messages| program(messages).unwrap_or_default()))
    }

    /// It asks a registry only if what this machine has is not enough.
    fn run(&self, action: &str, flags: &[&str]) -> Result<Result<Vec<Json>, Refusal>, LoadError> {
        match self.run_once(action, &[&["--offline"], flags].concat())? {
            Err(refusal) if refusal.complaints.is_empty() => self.run_once(action, flags),
            ending => Ok(ending),
        }
    }

    fn run_once(&self, action: &str, flags: &[&str]) -> Result<Result<Vec<Json>, Refusal>, LoadError> {
        let mut command = Command::new("cargo");
        command.args([action, "--quiet", "--color", "never", "--message-format", "json"]);
        command.arg("--config").arg(format!("build.rustflags={NO_LINTS:?}"));
        command.arg("--manifest-path").arg(self.folder.join("harness").join(MANIFEST));
        command.arg("--target-dir").arg(self.folder.join("target")).args(flags);
        command.envs(
            std::env::var("RUSTFLAGS").map(|own| ("RUSTFLAGS", format!("{own} {}", NO_LINTS.join(" ")))),
        );
        command.env("RUSTDOC", self.folder.join("rustdoc")).env("RUSTDOCFLAGS", NO_LINTS.join(" "));
        for name in ["OVERFLOW_CHECKS", "DEBUG_ASSERTIONS", "PANIC"] {
            command.env_remove(format!("CARGO_PROFILE_DEV_{name}"));
        }
        let start = std::time::Instant::now();
        let output =
            command.current_dir(&self.found.home).stdin(Stdio::null()).output().map_err(cannot_start)?;
        log::debug!(
            "cargo {action} of `{}` took {:?}: {}",
            self.found.package.name,
            start.elapsed(),
            output.status
        );
        let lines = output.stdout.split(|byte| *byte == b'\n');
        let messages = Vec::from_iter(lines.filter_map(|line| serde_json::from_slice::<Json>(line).ok()));
        if output.status.success() {
            return Ok(Ok(messages));
        }
        let errors = messages.iter().map(|own| &own["message"]).filter(|own| own["level"] == "error");
        let said = self.with_real_paths(String::from_utf8_lossy(&output.stderr).trim_end());
        Ok(Err(Refusal { complaints: errors.map(|error| self.complaint(error)).collect(), said }))
    }

    fn with_real_paths(&self, text: &str) -> String {
        let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
        let real =
            text.replace(&*self.folder.join("tree").to_string_lossy(), &self.inputs.base.to_string_lossy());
        real.replace(&format!(" {}/", here.display()), " ")
    }

    fn complaint(&self, error: &Json) -> Complaint {
        let list = |json: &Json| json.as_array().cloned().unwrap_or_default();
        // An error in a macro belongs to the line that uses it too.
        let places_of = |span: Json| {
            let uses = std::iter::successors(Some(span), |own| own["expansion"].get("span").cloned());
            uses.filter_map(|own| {
                Some((PathBuf::from(own["file_name"].as_str()?), own["line_start"].as_u64()? as usize))
            })
        };
        let own = list(&error["spans"]).into_iter().filter(|span| span["is_primary"] == true);
        let notes = list(&error["children"]).into_iter().flat_map(|note| list(&note["spans"]));
        let in_tree = |(file, line): (PathBuf, usize)| {
            let real = self.inputs.base.join(file.strip_prefix(self.folder.join("tree")).ok()?);
            Some((real.canonicalize().unwrap_or(real), line))
        };
        let all = own.clone().chain(notes).flat_map(places_of);
        Complaint {
            message: error["message"].as_str().unwrap_or_default().into(),
            rendered: self.with_real_paths(error["rendered"].as_str().unwrap_or_default()),
            places: own.flat_map(places_of).filter_map(in_tree).collect(),
            harness_lines: all
                .filter(|(file, _)| file == Path::new("main.rs"))
                .map(|(_, line)| line)
                .collect(),
        }
    }
}
