//! From the libraries that manifests name to jars, with those that they need in turn.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::gradle;
use super::maven::{self, Pom};
use super::repository::Dependency;
use crate::sorting::Sorting;

/// Where builds copy the jars that they use, and where projects keep their own.
const JAR_FOLDERS: [&str; 6] =
    ["target/dependency", "target/lib", "build/dependencies", "build/install/*/lib", "lib", "libs"];

#[derive(Default)]
pub struct Libraries {
    pub jars: Vec<PathBuf>,
    /// Those that a manifest names, and that are not on this machine.
    pub missing: Vec<Dependency>,
}

/// What a manifest's main code uses; and the versions that it sets for libraries that others bring in.
pub fn declared(manifest: &Path) -> (Vec<Dependency>, Vec<Dependency>) {
    if !manifest.ends_with(maven::MANIFEST) {
        return (gradle::dependencies(manifest), Vec::new());
    }
    let Pom { mut dependencies, managed, .. } = Pom::read(manifest);
    dependencies.retain(|own| own.scope != "test");
    (dependencies, managed)
}

impl Libraries {
    /// The nearest version of each library wins, as in Maven. `is_module` is for those that are compiled from their sources.
    pub fn of(manifests: &[PathBuf], is_module: impl Fn(&Dependency) -> bool) -> Self {
        let (mut all, mut seen) = (Self::default(), Vec::<Dependency>::new());
        for manifest in manifests {
            let home = glob::Pattern::escape(&manifest.with_file_name("").to_string_lossy());
            let copied = JAR_FOLDERS.iter().flat_map(|folder| glob::glob(&format!("{home}{folder}/*.jar")));
            let mut copied = Vec::from_iter(copied.flatten().flatten());
            copied.order_by_key(PathBuf::clone);
            let is_copied = |own: &Dependency| {
                let start = format!("{}-", own.artifact);
                copied
                    .iter()
                    .any(|jar| jar.file_name().unwrap_or_default().to_string_lossy().starts_with(&start))
            };
            let (direct, managed) = declared(manifest);
            let mut waiting = VecDeque::from_iter(direct.iter().cloned());
            while let Some(wanted) = waiting.pop_front() {
                if is_module(&wanted) || seen.iter().any(|own| own.is_same_library(&wanted)) {
                    continue;
                }
                // Another library's wish may have been overruled.
                let is_open = !wanted.has_plain_version() || !direct.contains(&wanted);
                let chosen = (is_open && wanted.find("jar").is_none())
                    .then(|| wanted.newest())
                    .flatten()
                    .unwrap_or(wanted.clone());
                let (jar, pom) = (chosen.file.clone().or_else(|| chosen.find("jar")), chosen.find("pom"));
                all.missing.extend(
                    (jar.is_none() && direct.contains(&wanted) && !is_copied(&wanted))
                        .then(|| wanted.clone()),
                );
                all.jars.extend(jar);
                let further = pom.map(|file| Pom::read(&file).dependencies).unwrap_or_default().into_iter();
                let passed_on = further
                    .filter(|own| !own.is_optional && ["", "compile", "runtime"].contains(&&*own.scope));
                waiting.extend(
                    passed_on.map(|own| {
                        managed.iter().find(|set| set.is_same_library(&own)).cloned().unwrap_or(own)
                    }),
                );
                seen.push(wanted);
            }
            all.jars.extend(copied);
        }
        all
    }
}
