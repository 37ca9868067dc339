//! A module of a Maven or Gradle project: its sources, the modules beside it, and its classes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::javac::{self, ADVICE, joined};
use super::libraries::Libraries;
use super::maven::{self, Pom};
use super::{gradle, sources};
use crate::languages::build::{LoadCause, LoadError, compile, fingerprint, once, stamp, write};
use crate::spec::Diagnostic;

pub const MANIFESTS: [&str; 5] = {
    let [script, kotlin_script, settings, kotlin_settings] = gradle::MANIFESTS;
    [maven::MANIFEST, script, kotlin_script, settings, kotlin_settings]
};
const GENERATED: [&str; 3] =
    ["target/generated-sources/*", "build/generated/sources/*/java/main", "build/generated-src/*/main"];
const BUILT: [&str; 2] = ["target/classes", "build/classes/*/main"];
/// Modules are looked for so many folders below the top.
const DEEPEST: usize = 4;
const MOST_LINES_SHOWN: usize = 30;

pub struct Project {
    pub folder: PathBuf,
    /// Those of all modules of the build, this one's first.
    manifests: Vec<PathBuf>,
    libraries: Arc<Libraries>,
}

fn manifest_in(folder: &Path) -> Option<PathBuf> {
    MANIFESTS.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

fn found_in(folder: &Path, patterns: &[&str]) -> Vec<PathBuf> {
    let home = glob::Pattern::escape(&folder.to_string_lossy());
    patterns.iter().flat_map(|own| glob::glob(&format!("{home}/{own}"))).flatten().flatten().collect()
}

/// The manifests in a folder and below it.
pub fn modules_below(top: &Path) -> Vec<PathBuf> {
    let mut walker = ignore::WalkBuilder::new(top);
    walker.parents(false).max_depth(Some(DEEPEST)).sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        entry.depth() == 0
            || !["src", "target", "build", "buildSrc", "node_modules"]
                .iter()
                .any(|name| entry.file_name() == *name)
    });
    walker.build().flatten().filter_map(|entry| manifest_in(entry.path())).collect()
}

/// The folder of a module's main sources.
pub fn root_of(manifest: &Path) -> Option<PathBuf> {
    let declared = match manifest.ends_with(maven::MANIFEST) {
        true => Pom::read(manifest).source_folder,
        false => gradle::source_folder(manifest),
    };
    declared.unwrap_or(manifest.with_file_name("src/main/java")).canonicalize().ok()
}

impl Project {
    pub fn manifest_above(path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()?.ancestors().find_map(manifest_in)
    }

    pub fn at(manifest: &Path) -> Self {
        static KNOWN: LazyLock<Mutex<HashMap<Vec<u8>, Arc<Libraries>>>> = LazyLock::new(Mutex::default);
        let folder: PathBuf = manifest.with_file_name("").components().collect();
        let around = folder.ancestors().take(DEEPEST).filter(|own| manifest_in(own).is_some());
        let mut manifests = modules_below(around.last().unwrap_or(&folder));
        manifests.retain(|other| other != manifest);
        manifests.insert(0, manifest.into());
        let (mut known, key) = (
            KNOWN.lock().unwrap_or_else(PoisonError::into_inner),
            manifests.iter().flat_map(|own| stamp(own)).collect(),
        );
        // The user may fetch what is missing while the designer runs.
        let libraries = known.get(&key).filter(|own| own.missing.is_empty()).cloned().unwrap_or_else(|| {
            let names = Vec::from_iter(
                manifests.iter().filter_map(|own| Pom::read(own).artifact().map(String::from)),
            );
            Arc::new(Libraries::of(&manifests, |wanted| names.contains(&wanted.artifact)))
        });
        known.insert(key, libraries.clone());
        Self { folder, manifests, libraries }
    }

    pub fn root(&self) -> Option<PathBuf> {
        root_of(&self.manifests[0])
    }

    fn in_all_modules(&self, patterns: &[&str]) -> Vec<PathBuf> {
        self.manifests.iter().flat_map(|own| found_in(&own.with_file_name(""), patterns)).collect()
    }

    /// Its own, those of the other modules, and those of generated code.
    pub fn all_roots(&self) -> Vec<PathBuf> {
        self.manifests.iter().filter_map(|own| root_of(own)).chain(self.in_all_modules(&GENERATED)).collect()
    }

    /// Whether it is one of its main sources.
    pub fn has(&self, file: &Path) -> bool {
        self.root().zip(file.canonicalize().ok()).is_some_and(|(root, file)| file.starts_with(root))
    }

    /// By the class's full name, in any module.
    pub fn source_of(&self, class: &str) -> Option<PathBuf> {
        let file = class.split('$').next()?.replace('.', "/") + ".java";
        self.all_roots().into_iter().map(|root| root.join(&file)).find(|file| file.is_file())
    }

    /// All that its classes need beside them.
    pub fn class_path(&self) -> Vec<PathBuf> {
        [self.in_all_modules(&["src/main/resources"]), self.libraries.jars.clone()].concat()
    }

    /// The folders of its compiled classes. They are compiled anew, since the build's own may be older than the sources.
    /// The build's serve where it does more than javac can, and has run since the last edit.
    pub fn classes(&self, further: &[PathBuf]) -> Result<Vec<PathBuf>, LoadError> {
        let (roots, jars) = (self.all_roots(), [further, &self.libraries.jars].concat());
        let parts = sources::stamps(&roots).into_iter().chain(jars.iter().map(|jar| stamp(jar)));
        let compiled = once(fingerprint(parts.chain([javac::version()])), |output| {
            let own = Vec::from_iter(
                self.root()
                    .map_or(roots.clone(), |own| vec![own])
                    .iter()
                    .flat_map(|root| sources::below(root)),
            );
            let list = write(
                output,
                "sources",
                String::from_iter(own.iter().map(|file| format!("{:?}\n", self.shown(file)))),
            )?;
            let mut command = javac::command(output);
            command.arg("-cp").arg(joined(&jars)).arg("-sourcepath").arg(joined(&roots));
            // A processor may not write a class that is there already.
            command.args(
                (!self.in_all_modules(&GENERATED).iter().all(|root| sources::below(root).next().is_none()))
                    .then_some("-proc:none"),
            );
            command.arg(format!("@{}", list.display())).current_dir(&self.folder);
            compile(&mut command, &self.folder.file_name().unwrap_or_default().to_string_lossy(), ADVICE)
                .map(drop)
        });
        compiled
            .map(|own| vec![own])
            .or_else(|error| self.fresh_classes(&roots).ok_or_else(|| self.explain(error)))
    }

    fn shown<'p>(&self, file: &'p Path) -> &'p Path {
        file.strip_prefix(&self.folder).unwrap_or(file)
    }

    fn fresh_classes(&self, roots: &[PathBuf]) -> Option<Vec<PathBuf>> {
        let (built, time) =
            (self.in_all_modules(&BUILT), |path: PathBuf| path.metadata().ok()?.modified().ok());
        let made =
            built.iter().flat_map(|folder| found_in(folder, &["**/*.class"])).filter_map(time).max()?;
        let edited = roots.iter().flat_map(|root| sources::tree(root)).filter_map(time).max()?;
        (edited <= made && self.libraries.missing.is_empty()).then_some(built)
    }

    fn explain(&self, mut error: LoadError) -> LoadError {
        let top = self.manifests.iter().min_by_key(|own| own.iter().count()).unwrap_or(&self.manifests[0]);
        let (tool, wrapper, task) = if top.ends_with(maven::MANIFEST) {
            ("mvn", "mvnw", "compile")
        } else {
            ("gradle", "gradlew", "classes")
        };
        let program =
            if top.with_file_name(wrapper).is_file() { format!("./{wrapper}") } else { tool.into() };
        let run = format!("run `{program} {task}` in {}", top.parent().unwrap_or(top).display());
        let said = error.diagnostic.help.take().unwrap_or_default();
        let said = Vec::from_iter(said.lines().take(MOST_LINES_SHOWN)).join("\n");
        let missing = Vec::from_iter(self.libraries.missing.iter().map(|own| format!("`{own}`"))).join(", ");
        let diagnostic = match missing.is_empty() {
            true => error
                .diagnostic
                .help(format!("{said}\nIf the build generates sources or compiles another language, {run}")),
            false => Diagnostic::new(
                None,
                format!("the build has not fetched {missing}, and {}", error.diagnostic.message),
            )
            .help(format!("{run}\n{said}")),
        };
        LoadError { cause: LoadCause::Unbuilt, diagnostic }
    }
}
