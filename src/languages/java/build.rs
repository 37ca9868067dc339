//! Compiles the worker and the code under test, once for each content.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::javac::{self, ADVICE, joined};
#[cfg(feature = "cli")]
use super::project::Project;
use super::sources::{self, is_source};
use crate::languages::build::{LoadError, cached, compile, fingerprint, stamp, write};
use crate::languages::launch::{Entry, Variant, modules};
use crate::spec::{Diagnostic, Location};

const WORKER: &str = modules!("workers/java/", ".java":
    "Callback", "Classes", "Comparison", "Comparisons", "Confinement", "Containers", "Coverage", "Errors", "Instances", "Kinds",
    "Lambda", "LoadError", "Loader", "MarkedCode", "Marker", "Members", "Observation", "Operations", "Overload", "Packed", "Parameters", "Parts", "Probe",
    "Recipes", "Sequences", "Signatures", "State", "Symbol", "Target", "Times", "Types", "Worker",
);

/// What is left to compile, and what with.
#[derive(Default)]
struct Inputs {
    /// As the spec names them.
    files: IndexSet<PathBuf>,
    /// The folders in which the compiler finds further sources.
    roots: IndexSet<PathBuf>,
    /// Those of the sources that are compiled already.
    compiled_roots: IndexSet<PathBuf>,
    libraries: IndexSet<PathBuf>,
    /// What to say if the files do not compile.
    failure: Option<LoadError>,
}

/// The folders of the sources, an empty path, and then the class path: the worker, the classes and their libraries.
pub fn class_path(
    folder: &Path,
    entries: &[Entry<'_>],
    variant: Option<&Variant>,
) -> Result<Vec<PathBuf>, LoadError> {
    let (worker, named) = (worker()?, libraries(folder, entries[0].location)?);
    let mut inputs = Inputs { libraries: named.iter().cloned().collect(), ..Inputs::default() };
    let mut containers = IndexSet::<&str>::from_iter(entries.iter().map(|entry| &*entry.location.container));
    inputs.take_from_projects(folder, &mut containers, &named);
    for name in containers.into_iter().filter(|name| is_source(name)) {
        let source = folder.join(name).canonicalize();
        let source =
            source.map_err(|error| Diagnostic::new(None, format!("cannot read `{name}`: {error}")))?;
        inputs.roots.insert(sources::root(&source));
        inputs.files.extend(variant.is_none_or(|variant| variant.path != source).then(|| name.into()));
    }
    let classes =
        (!inputs.files.is_empty() || variant.is_some()).then(|| inputs.compile(folder, &worker, variant));
    let classes =
        classes.transpose().map_err(|error| inputs.failure.filter(|_| variant.is_none()).unwrap_or(error))?;
    let roots = inputs.compiled_roots.into_iter().chain(inputs.roots);
    Ok(roots
        .chain([PathBuf::new(), worker])
        .chain(classes)
        .chain(inputs.libraries)
        .chain([folder.into()])
        .collect())
}

/// What [`class_path`] gives, as the folders of the sources and the class path.
pub fn parts(built: &[PathBuf]) -> (&[PathBuf], &[PathBuf]) {
    let gap = built.iter().position(|path| path.as_os_str().is_empty()).unwrap_or_default();
    (&built[..gap], &built[gap + 1..])
}

fn worker() -> Result<PathBuf, LoadError> {
    cached(&fingerprint([WORKER.as_bytes(), &javac::version()]), |output| {
        let (mut command, mut parts) = (javac::command(output), WORKER.split('\0'));
        while let Some((path, text)) = parts.next().zip(parts.next()) {
            command.arg(write(output, path.trim_start_matches("workers/java/"), text)?);
        }
        compile(command.args(["-proc:none", "-XDstringConcat=inline"]), "mumt's Java worker", ADVICE)
            .map(drop)
    })
}

/// The entries of `classpath` or CLASSPATH, with `lib/*` spelt out, as only the launcher of `java` would.
fn libraries(folder: &Path, location: &Location) -> Result<Vec<PathBuf>, Diagnostic> {
    let inherited = std::env::var_os("CLASSPATH").unwrap_or_default();
    let inherited = std::env::split_paths(&inherited).filter_map(|entry| std::path::absolute(entry).ok());
    let mut entries = Vec::new();
    for entry in &location.options {
        let pattern =
            folder.join(entry.strip_suffix('*').map_or(entry.clone(), |start| format!("{start}*.jar")));
        let found: Vec<PathBuf> = match entry.contains('*') {
            true => glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().collect(),
            false => Vec::from_iter(Some(pattern).filter(|path| path.exists())),
        };
        if found.is_empty() {
            return Err(Diagnostic::new(None, format!("there is no `{entry}`, which `classpath` names")));
        }
        entries.extend(found);
    }
    Ok(entries.into_iter().chain(inherited).collect())
}

impl Inputs {
    #[cfg(not(feature = "cli"))]
    fn take_from_projects(&mut self, _: &Path, _: &mut IndexSet<&str>, _: &[PathBuf]) {}

    /// Adds what the containers' projects have, and takes out the containers whose classes are among that.
    #[cfg(feature = "cli")]
    fn take_from_projects(&mut self, folder: &Path, containers: &mut IndexSet<&str>, named: &[PathBuf]) {
        let mut projects = indexmap::IndexMap::<PathBuf, Vec<&str>>::new();
        // A class that goes by its name is looked for on the class path, if one is given.
        for &container in containers.iter().filter(|own| is_source(own) || named.is_empty()) {
            let start = if is_source(container) { folder.join(container) } else { folder.into() };
            if let Some(manifest) = Project::manifest_above(&start) {
                projects.entry(manifest).or_default().push(container);
            }
        }
        for (manifest, mut own) in projects {
            let project = Project::at(&manifest);
            own.retain(|container| match is_source(container) {
                true => project.has(&folder.join(container)),
                false => project.source_of(container).is_some(),
            });
            match (!own.is_empty()).then(|| project.classes(named)) {
                Some(Ok(classes)) => {
                    containers.retain(|container| !own.contains(container));
                    self.libraries = classes.into_iter().chain(self.libraries.drain(..)).collect();
                    self.compiled_roots.extend(project.all_roots());
                }
                // The sources that are wanted may not need the part that fails.
                failure => {
                    self.files.extend(own.iter().filter_map(|class| project.source_of(class)));
                    self.roots.extend(project.all_roots());
                    self.failure = failure.and_then(Result::err).or(self.failure.take());
                }
            }
            self.libraries.extend(project.class_path());
        }
    }

    fn compile(
        &self,
        folder: &Path,
        worker: &PathBuf,
        variant: Option<&Variant>,
    ) -> Result<PathBuf, LoadError> {
        let mut parts = sources::stamps(&self.roots);
        parts.extend(self.files.iter().map(|name| std::fs::read(folder.join(name)).unwrap_or_default()));
        parts.extend(variant.map(|variant| variant.text.as_bytes().to_vec()));
        parts.extend(self.libraries.iter().map(|library| stamp(library)).chain([javac::version()]));
        cached(&fingerprint(parts), |output| {
            let mut command = javac::command(output);
            command.arg("-cp").arg(joined(self.libraries.iter().chain([worker])));
            command.arg("-sourcepath").arg(joined(&self.roots));
            // With all errors reported at once, the mutants that do not compile are found in one pass.
            command.args(["-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW"]);
            command.args(self.files.iter().map(|name| Path::new(".").join(name)));
            let mut what = self.files.first().map(|name| name.display().to_string()).unwrap_or_default();
            if let Some(variant) = variant {
                what = variant.path.file_name().unwrap_or_default().to_string_lossy().into();
                command.arg(write(output, &what, &*variant.text)?);
            }
            compile(command.current_dir(folder), &what, ADVICE).map(drop)
        })
    }
}
