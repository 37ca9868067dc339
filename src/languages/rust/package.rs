//! Finds a crate's package, as cargo knows it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use serde::Deserialize;

use crate::lang::suggest::closest_or_all;
use crate::languages::build::{LoadCause, LoadError, stamp};
use crate::spec::Diagnostic;

pub const MANIFEST: &str = "Cargo.toml";

#[derive(Debug, Deserialize)]
pub struct Workspace {
    pub packages: Vec<Package>,
    #[serde(rename = "workspace_root")]
    pub root: PathBuf,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Package {
    pub name: String,
    #[serde(rename = "manifest_path")]
    pub manifest: PathBuf,
    pub targets: Vec<Target>,
    pub dependencies: Vec<Dependency>,
    pub readme: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    #[serde(rename = "src_path")]
    pub root: PathBuf,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Dependency {
    pub name: String,
    /// `dev` or `build`.
    pub kind: Option<String>,
    pub path: Option<PathBuf>,
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest.parent().unwrap_or(&self.manifest)
    }

    /// The target that other crates can call, or that could be if it were built for them.
    pub fn library(&self) -> Option<&Target> {
        self.targets.iter().find(|target| target.kind.iter().any(|kind| kind.ends_with("lib")))
    }

    /// The first files of all that is compiled when another crate uses it.
    pub fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        let is_used = |kind: &String| kind.ends_with("lib") || kind == "proc-macro" || kind == "custom-build";
        self.targets.iter().filter(move |target| target.kind.iter().any(is_used)).map(|target| &target.root)
    }

    fn is_named(&self, name: &str) -> bool {
        self.library().is_some_and(|library| library.name == name) || is_spelling_of(&self.name, name)
    }

    pub fn lack_of_library(&self) -> LoadError {
        let is_macro = self.targets.iter().any(|target| target.kind == ["proc-macro"]);
        let help = match is_macro {
            true => "its macros run only in the compiler; test a crate that uses them",
            false => "mumt calls what a crate exports; move the functions to src/lib.rs, and make them `pub`",
        };
        Diagnostic::new(None, format!("the package `{}` has no library", self.name))
            .help(help.to_string())
            .into()
    }
}

fn is_spelling_of(package: &str, name: &str) -> bool {
    package.replace('-', "_") == name.replace('-', "_")
}

pub fn cannot_start(error: std::io::Error) -> LoadError {
    Diagnostic::new(None, format!("cannot start `cargo`: {error}")).help(super::ADVICE.to_string()).into()
}

fn metadata(manifest: &Path, flags: &[&str]) -> Result<Arc<Workspace>, LoadError> {
    type Known = HashMap<(Vec<u8>, String), Arc<Workspace>>;
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    let (mut known, key) =
        (KNOWN.lock().unwrap_or_else(PoisonError::into_inner), (stamp(manifest), flags.concat()));
    if let Some(workspace) = known.get(&key) {
        return Ok(workspace.clone());
    }
    let mut command = Command::new("cargo");
    command
        .args(["metadata", "--format-version", "1", "--color", "never"])
        .args(flags)
        .arg("--manifest-path");
    command.arg(manifest).current_dir(manifest.with_file_name("")).stdin(Stdio::null());
    let output = command.output().map_err(cannot_start)?;
    let workspace = serde_json::from_slice(&output.stdout).map_err(|_| LoadError {
        cause: LoadCause::Unbuilt,
        diagnostic: Diagnostic::new(None, format!("cargo cannot read {}", manifest.display()))
            .help(format!("cargo says:\n{}", String::from_utf8_lossy(&output.stderr).trim_end())),
    })?;
    Ok(known.entry(key).or_insert(Arc::new(workspace)).clone())
}

/// The one that has this manifest, with its members alone.
pub fn workspace_of(manifest: &Path) -> Result<Arc<Workspace>, LoadError> {
    metadata(manifest, &["--no-deps"])
}

/// A package, and where it was found.
pub struct Found {
    pub package: Package,
    /// The root of its own workspace.
    pub workspace: PathBuf,
    /// The user's folder, whose settings for cargo and rustup count.
    pub home: PathBuf,
}

/// The crate that a path's first word stands for in the project at or above `start`: that project's own for `crate`,
/// or else a member of its workspace, or a dependency.
pub fn find(start: &Path, name: &str) -> Result<Found, LoadError> {
    let refuse =
        |message: String, help: Option<String>| LoadError::from(Diagnostic::new(None, message).help(help));
    let real = start
        .canonicalize()
        .map_err(|error| refuse(format!("cannot find {}: {error}", start.display()), None))?;
    let manifest = real.ancestors().map(|folder| folder.join(MANIFEST)).find(|file| file.is_file());
    let manifest = manifest.ok_or_else(|| {
        let help = "put the spec in the crate's folder, or name that folder with `project`";
        refuse(format!("there is no {MANIFEST} in {} or above it", real.display()), Some(help.into()))
    })?;
    let (workspace, home) = (workspace_of(&manifest)?, manifest.with_file_name(""));
    let libraries = Vec::from_iter(workspace.packages.iter().filter(|package| package.library().is_some()));
    let member = match (name, &libraries[..]) {
        ("crate", only) => {
            let own = workspace.packages.iter().find(|package| package.manifest == manifest);
            own.or(only.first().copied().filter(|_| only.len() == 1))
        }
        _ => workspace.packages.iter().find(|package| package.is_named(name)),
    };
    let mut dependencies = workspace.packages.iter().flat_map(|package| &package.dependencies);
    let package = match member {
        None if dependencies.any(|dependency| is_spelling_of(&dependency.name, name)) => {
            metadata(&manifest, &[])?.packages.iter().find(|package| package.is_named(name)).cloned()
        }
        member => member.cloned(),
    };
    let Some(package) = package else {
        let names = libraries.iter().filter_map(|package| Some(package.library()?.name.as_str()));
        let lack = if name == "crate" {
            "has several crates, so `crate` must be one's name".into()
        } else {
            format!("has no crate `{name}`")
        };
        return Err(refuse(format!("{} {lack}", manifest.display()), closest_or_all(name, "crates", names)));
    };
    package.library().ok_or_else(|| package.lack_of_library())?;
    let workspace =
        if member.is_some() { workspace.root.clone() } else { workspace_of(&package.manifest)?.root.clone() };
    Ok(Found { package, workspace, home })
}
