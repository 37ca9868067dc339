//! Keeps code apart that could not share a process: two copies of a package, or two helpers of one name.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Function, Location, Runtime};

/// Sets the root of each function's location. `folder` is the spec's.
pub fn assign(folder: &Path, functions: &mut [Function]) {
    let mut known = HashMap::new();
    for Function { location, .. } in functions.iter_mut() {
        let key = (location.runtime, location.container.clone());
        location.root = known.entry(key).or_insert_with(|| root(folder, location)).clone();
    }
    for runtime in [Runtime::Python, Runtime::Java] {
        let own = || functions.iter().filter(|it| it.location.runtime == runtime);
        // Files in different folders may be meant to share their state, and a JVM is slow to start.
        let prefers_one = runtime == Runtime::Java || own().any(Function::is_stateful);
        if prefers_one && !share_a_name(&own().map(|it| &it.location.root).collect(), runtime) {
            let own = functions.iter_mut().filter(|it| it.location.runtime == runtime);
            own.for_each(|it| it.location.root = PathBuf::new());
        }
    }
}

/// The folder that its imports start from; for C, the file itself.
fn root(folder: &Path, location: &Location) -> PathBuf {
    let file = folder.join(&location.container);
    let own = match (location.runtime, file.parent().filter(|_| file.is_file())) {
        (Runtime::C, _) => return location.container.clone().into(),
        (Runtime::Python | Runtime::Java, own) => own.unwrap_or(folder),
        _ => return PathBuf::new(),
    };
    let own = own.canonicalize().unwrap_or(own.into());
    let is_package = |folder: &&Path| file.is_file() && folder.join("__init__.py").is_file();
    own.ancestors().find(|folder| !is_package(folder)).unwrap_or(&own).into()
}

fn share_a_name(roots: &BTreeSet<&PathBuf>, runtime: Runtime) -> bool {
    let extension = if runtime == Runtime::Java { "java" } else { "py" };
    let is_code = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == extension) || path.join("__init__.py").is_file()
    };
    let names = |root: &&PathBuf| -> BTreeSet<OsString> {
        let paths = root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(is_code).filter_map(|path| path.file_stem().map(OsString::from)).collect()
    };
    let mut seen = BTreeSet::new();
    roots.iter().flat_map(names).any(|name| !seen.insert(name))
}
