//! Which classes of a project a target stands for.

use std::path::{Path, PathBuf};

use super::libraries::declared;
use super::project::{MANIFESTS, Project, modules_below, root_of};
use super::sources;
use crate::languages::build::LoadError;
use crate::languages::projects::{Place, Projects};
use crate::languages::reading::{File, regex};
use crate::spec::Diagnostic;

pub static PROJECTS: Projects =
    Projects { manifests: &MANIFESTS, places, is_built_otherwise, is_aside, is_one_container: false };

/// A project's folder or manifest, a folder of its sources, a package, or a class with or without its package.
fn places(target: &str) -> Option<Result<Vec<Place>, LoadError>> {
    let (name, symbol) = target.rsplit_once(':').unwrap_or((target, "*"));
    let real = Path::new(target).canonicalize().ok();
    let manifest = real.as_ref().and_then(|real| PROJECTS.manifest_at(real));
    if sources::is_source(name) || (manifest.is_none() && real.as_ref().is_some_and(|real| real.is_file())) {
        return None;
    }
    let around =
        manifest.clone().or_else(|| Project::manifest_above(real.as_deref().unwrap_or(".".as_ref())))?;
    let path = PathBuf::from(name.replace('.', "/"));
    let (mut places, mut has_sources) = (Vec::new(), false);
    for module in modules_below(&around.with_file_name("")) {
        let Some(root) = root_of(&module) else { continue };
        let is_class = |file: &Path| real.is_none() && file.with_extension("").ends_with(&path);
        let is_within = |file: &Path| {
            manifest.is_some() || file.starts_with(real.clone().unwrap_or_else(|| root.join(&path)))
        };
        let own = Vec::from_iter(sources::below(&root).filter(|file| is_class(file) || is_within(file)));
        if let Some(Err(error)) = (!own.is_empty()).then(|| Project::at(&module).classes(&[])) {
            return Some(Err(error));
        }
        has_sources |= !own.is_empty();
        let exported = exported_folders(&root).filter(|_| manifest.is_some());
        let is_exported =
            |file: &Path| exported.as_ref().is_none_or(|all| all.contains(&file.with_file_name("")));
        let shown = own.iter().filter(|file| is_class(file) || (is_exported(file) && has_public_class(file)));
        places.extend(shown.map(|file| Place {
            container: from_here(file),
            symbol: symbol.into(),
            ..Place::default()
        }));
    }
    let lack = if has_sources {
        "has no public class"
    } else {
        "has no Java sources in src/main/java, and names no other folder for them"
    };
    match places.is_empty() {
        true => (has_sources || manifest.is_some())
            .then(|| Err(Diagnostic::new(None, format!("`{target}` {lack}")).into())),
        false => Some(Ok(places)),
    }
}

fn from_here(file: &Path) -> String {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    pathdiff::diff_paths(file, here).unwrap_or(file.into()).display().to_string()
}

/// `None` unless the sources declare a module.
fn exported_folders(root: &Path) -> Option<Vec<PathBuf>> {
    let text = std::fs::read_to_string(root.join("module-info.java")).ok()?;
    Some(
        regex!(r"\bexports\s+([\w.]+)\s*;")
            .captures_iter(&text)
            .map(|own| root.join(own[1].replace('.', "/")))
            .collect(),
    )
}

fn has_public_class(file: &Path) -> bool {
    let file =
        File::parse(std::fs::read_to_string(file).unwrap_or_default(), tree_sitter_java::LANGUAGE.into());
    let classes =
        file.root().children().into_iter().filter(|own| own.kind() != "annotation_type_declaration");
    classes.filter_map(|own| own.child("modifiers")).any(|modifiers| modifiers.has("public"))
}

/// Both tools keep each set of sources in `src/NAME/java`, and only `main` is shipped.
fn is_aside(path: &Path) -> bool {
    let parts = Vec::from_iter(path.iter());
    path.ends_with("package-info.java")
        || parts.windows(3).any(|own| own[0] == "src" && own[1] != "main" && own[2] == "java")
        || parts.iter().any(|part| *part == "buildSrc" || *part == ".mvn")
}

fn is_built_otherwise(new: &Path, old: &Path) -> bool {
    let used = |manifest: &Path| Vec::from_iter(declared(manifest).0.into_iter().map(|own| own.to_string()));
    let is_manifest = MANIFESTS.iter().any(|name| new.ends_with(name));
    old.is_file() && (new.ends_with("gradle/libs.versions.toml") || (is_manifest && used(new) != used(old)))
}
