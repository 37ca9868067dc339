//! How crates and workspaces are laid out.

use std::collections::BTreeSet;
use std::path::Path;

use toml_edit::{DocumentMut, Item};

use super::package::{self, MANIFEST, Package};
use crate::languages::build::LoadError;
use crate::languages::projects::{Place, Projects};
use crate::spec::{Diagnostic, Runtime};

pub static PROJECTS: Projects =
    Projects { manifests: &[MANIFEST], places, is_built_otherwise, is_aside, is_one_container: true };

fn places(target: &str) -> Option<Result<Vec<Place>, LoadError>> {
    let path = Path::new(target);
    if let Some(manifest) = PROJECTS.manifest_at(path) {
        return Some(of_manifest(&manifest.canonicalize().ok()?));
    }
    let (file, symbol) =
        target.split_once(".rs:").map_or((target.into(), "*"), |(stem, name)| (format!("{stem}.rs"), name));
    let is_source = |path: &Path| super::RUST.is_source(path);
    let has_sources =
        || path.read_dir().into_iter().flatten().flatten().any(|entry| is_source(&entry.path()));
    if is_source(file.as_ref()) || (has_sources() && PROJECTS.manifest_above(path).is_some()) {
        return Some(of_sources(file.as_ref(), symbol));
    }
    let (container, symbol) = Runtime::Rust.split(target).filter(|_| !path.exists())?;
    Some(Ok(vec![Place { container, symbol, project: Some(".".into()), within: None }]))
}

fn whole(package: &Package, project: &Path) -> Option<Place> {
    let container = package.library()?.name.clone();
    Some(Place { container, symbol: "*".into(), project: Some(project.into()), within: None })
}

/// Its own library, if it has one; or else those of the members below it.
fn of_manifest(manifest: &Path) -> Result<Vec<Place>, LoadError> {
    let (workspace, folder) = (package::workspace_of(manifest)?, manifest.with_file_name(""));
    let own = workspace.packages.iter().find(|package| package.manifest == manifest);
    let below = workspace.packages.iter().filter(|package| package.manifest.starts_with(&folder));
    let places = match own.and_then(|own| whole(own, &folder)) {
        Some(own) => vec![own],
        None => Vec::from_iter(below.filter_map(|package| whole(package, &folder))),
    };
    match own {
        _ if !places.is_empty() => Ok(places),
        Some(own) => Err(own.lack_of_library()),
        None => {
            Err(Diagnostic::new(None, format!("no member of {} has a library", manifest.display())).into())
        }
    }
}

/// A file or a folder within a crate. A symbol is looked for at the end of its functions' paths.
fn of_sources(path: &Path, symbol: &str) -> Result<Vec<Place>, LoadError> {
    let refuse = |message: String| LoadError::from(Diagnostic::new(None, message));
    let real =
        path.canonicalize().map_err(|error| refuse(format!("cannot read `{}`: {error}", path.display())))?;
    let manifest = PROJECTS.manifest_above(&real).ok_or_else(|| {
        let alone = Diagnostic::new(
            None,
            format!("`{}` is in no crate: there is no {MANIFEST} above it", path.display()),
        );
        alone.help("`cargo init --lib` makes one".to_string())
    })?;
    let found = package::find(&manifest.with_file_name(""), "crate")?;
    let symbol = if symbol == "*" { symbol.into() } else { format!("*.{}", symbol.replace("::", ".")) };
    let own = whole(&found.package, found.package.folder());
    Ok(Vec::from_iter(own.map(|own| Place { symbol, within: Some(real), ..own })))
}

fn is_aside(path: &Path) -> bool {
    let mut outer = path.iter().take_while(|part| *part != "src");
    path.ends_with("tests.rs")
        || outer.any(|part| ["benches", "examples", "fuzz"].iter().any(|name| part == *name))
}

fn is_built_otherwise(new: &Path, old: &Path) -> bool {
    let read = |file: &Path| std::fs::read_to_string(file).ok()?.parse::<DocumentMut>().ok();
    match new.file_name().and_then(|name| name.to_str()) {
        Some(MANIFEST) => {
            read(old).is_some_and(|old| read(new).is_none_or(|new| build_keys(&old) != build_keys(&new)))
        }
        // A package that is only added to the lock is used by code that changed, or by tests.
        Some("Cargo.lock") => {
            read(old).zip(read(new)).is_some_and(|(old, new)| !locked(&old).is_subset(&locked(&new)))
        }
        _ => false,
    }
}

/// What a manifest says of how its library is compiled.
fn build_keys(manifest: &DocumentMut) -> Vec<serde_json::Value> {
    let json: serde_json::Value = toml_edit::de::from_document(manifest.clone()).unwrap_or_default();
    let places = [
        "/package/edition",
        "/package/build",
        "/lib/path",
        "/dependencies",
        "/build-dependencies",
        "/features/default",
        "/target",
        "/patch",
        "/workspace/dependencies",
        "/workspace/package/edition",
    ];
    let without_own_versions = |mut value: serde_json::Value| {
        let tables = value
            .as_object_mut()
            .into_iter()
            .flat_map(|all| all.values_mut().filter_map(|own| own.as_object_mut()));
        tables.filter(|own| own.contains_key("path")).for_each(|own| drop(own.remove("version")));
        value
    };
    places
        .iter()
        .map(|place| without_own_versions(json.pointer(place).cloned().unwrap_or_default()))
        .collect()
}

/// The packages that come from elsewhere.
fn locked(lock: &DocumentMut) -> BTreeSet<[&str; 3]> {
    let packages = lock.get("package").and_then(Item::as_array_of_tables).into_iter().flatten();
    packages
        .filter_map(|own| {
            Some([own.get("name")?.as_str()?, own.get("version")?.as_str()?, own.get("source")?.as_str()?])
        })
        .collect()
}
