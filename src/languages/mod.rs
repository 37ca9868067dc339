//! The table of languages: one module for each, behind one type.

pub mod build;
mod c;
pub mod framework;
mod java;
mod javascript;
mod language;
mod launch;
#[cfg(feature = "cli")]
pub mod projects;
mod python;
#[cfg(feature = "cli")]
pub mod reading;
mod roots;
mod rust;
mod signature;
mod snippet;
#[cfg(feature = "cli")]
pub mod syntax;
#[cfg(feature = "cli")]
pub mod testing;
pub mod tree;

use std::path::Path;

pub use build::{LoadCause, LoadError};
pub use language::{Debugger, Language, Watched};
pub use launch::{Encoding, Entry, Imports, Launch, Start, Swap, Variant};
pub use python::interpreter as python;
pub use signature::{Body, Example, Meaning, Names, Origin, Parameter, Role, Signature, Signatures};
pub use snippet::{Calling, Snippet, split_keywords};

use crate::spec::{Function, Location, Runtime};

pub static ALL: [&Language; 5] = [&python::PYTHON, &javascript::JAVASCRIPT, &java::JAVA, &c::C, &rust::RUST];

/// Those whose modules are known by a bare name, so that one name may be in both.
pub static RIVALS: [&Language; 2] = [&python::PYTHON, &javascript::JAVASCRIPT];

/// All their names, as "A, B or C".
pub fn names() -> String {
    let [first @ .., last] = ALL.map(|language| language.name);
    format!("{} or {last}", first.join(", "))
}

/// `None` for a command, a service, a closure or the user's own worker.
pub fn of(runtime: Runtime) -> Option<&'static Language> {
    ALL.into_iter().find(|language| language.runtime == runtime)
}

pub fn of_source(path: &Path) -> Option<&'static Language> {
    ALL.into_iter().find(|language| language.is_source(path))
}

pub fn watched_in(function: &Function) -> Watched {
    of(function.location.runtime)
        .filter(|_| function.has_objects())
        .map_or(Watched::Nothing, |language| language.watches)
}

pub fn launch(runtime: Runtime) -> &'static Launch {
    of(runtime).map_or(&Launch::PLAIN, |language| &language.launch)
}

/// What compiled code is built with beside its own file: its class path, or its flags and the files that it links.
pub fn built_with(location: &Location) -> impl Iterator<Item = &str> {
    let is_compiled = of(location.runtime).is_some_and(Language::is_compiled);
    location.options.iter().filter(move |_| is_compiled).map(|option| option.trim_end_matches('*'))
}

/// The languages in which a file, a module or a class of this name may be, the likeliest first.
pub fn candidates(container: &str, classpath: &[String]) -> Vec<&'static Language> {
    let owner =
        ALL.into_iter().find(|language| language.is_source(container) || (language.is_library)(container));
    let is_class = container.rsplit_once('.').is_some_and(|(_, last)| last.starts_with(char::is_uppercase));
    match owner {
        Some(language) => vec![language],
        None if !classpath.is_empty() => vec![&java::JAVA],
        None if is_class => vec![&java::JAVA, &python::PYTHON],
        None => RIVALS.into(),
    }
}

/// The manifest of the project that a source file is in, if its language has projects.
#[cfg(feature = "cli")]
pub fn manifest_of(source: &Path) -> Option<std::path::PathBuf> {
    of_source(source)?.projects?.manifest_above(source)
}

/// How each language that has projects lays them out.
#[cfg(feature = "cli")]
pub fn layouts() -> impl Iterator<Item = &'static projects::Projects> {
    ALL.into_iter().filter_map(|language| language.projects)
}

/// Whether it is a project's manifest, or a folder that has one.
#[cfg(feature = "cli")]
pub fn is_project(path: &Path) -> bool {
    layouts().any(|layout| layout.manifest_at(path).is_some())
}

/// Sets the root of each function's location. `folder` is the spec's.
pub fn assign_roots(folder: &Path, functions: &mut [Function]) {
    ALL.into_iter().for_each(|language| roots::assign(language, folder, functions));
}

/// Whether it is code that a function may call, and that mumt cannot read.
pub fn is_foreign_code(path: &std::path::Path) -> bool {
    const EXTENSIONS: &str = "cc clj coffee cpp cs cxx dart ex f f90 go groovy h hpp hs jl jsx kt lua php pl pxd pxi pyx r rb \
        scala sh sql svelte swift vue wasm zig";
    let own = path.extension().unwrap_or_default();
    EXTENSIONS.split(' ').any(|extension| own.eq_ignore_ascii_case(extension))
}
