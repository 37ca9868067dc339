//! Writes a command's files, and keeps it from writing over what it reads.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Refusal;
use crate::shard::files;
use crate::spec::{Spec, write_atomically};

/// Kinds of file that a spec's own files may bring in, and that no output of mumt's is.
const IMPORTED: [&str; 4] = ["xsd", "wsdl", "yaml", "yml"];

pub fn write_file(path: &Path, content: &str) -> Result<(), Refusal> {
    write_atomically(path, content.as_bytes())
        .map_err(|error| Refusal::new(format!("cannot write {}: {error}", path.display())))
}

/// Refuses an output, given with its name, that is one of `inputs`, another output, or source code.
pub(super) fn spare(
    outputs: &[(&str, &Path)],
    inputs: impl IntoIterator<Item = PathBuf>,
) -> Result<(), Refusal> {
    // A device, such as /dev/null, loses nothing.
    let is_device = |path: &Path| path.metadata().is_ok_and(|file| !file.is_file());
    let outputs = Vec::from_iter(outputs.iter().filter(|(_, path)| !is_device(path)));
    let inputs: Vec<PathBuf> = inputs.into_iter().take_while(|_| !outputs.is_empty()).collect();
    let is_source = |file: &PathBuf| {
        files::is_code(file) || file.extension().is_some_and(|own| IMPORTED.iter().any(|kind| own == *kind))
    };
    let is_stored = |file: &PathBuf| file.ancestors().any(|folder| folder.ends_with(".mumt/failures"));
    for (at, (name, path)) in outputs.iter().enumerate() {
        let real = path.canonicalize().ok();
        let is_read = inputs.iter().any(|input| are_one(input, path)) || real.as_ref().is_some_and(is_stored);
        let cause = match outputs[..at].iter().find(|(_, other)| are_one(other, path)) {
            Some((other, _)) => format!("which `{other}` writes too"),
            None if is_read => "which this run reads".into(),
            None if real.as_ref().is_some_and(is_source) => "which is source code".into(),
            None => continue,
        };
        let message = format!("`{name}` would overwrite {}, {cause}", path.display());
        return Err(Refusal::with_help(message, "name another file"));
    }
    Ok(())
}

/// The specs, and the files that they name.
pub(super) fn read_by<'a>(specs: impl IntoIterator<Item = &'a Spec>) -> impl Iterator<Item = PathBuf> {
    specs.into_iter().flat_map(|spec| files::named(spec).into_iter().chain([spec.path.clone()]))
}

/// Whether the two paths are one file, whatever links lead to it.
fn are_one(a: &Path, b: &Path) -> bool {
    match [a, b].map(|path| path.metadata().map(|file| (file.dev(), file.ino()))) {
        [Ok(a), Ok(b)] => a == b,
        _ => std::path::absolute(a).ok() == std::path::absolute(b).ok(),
    }
}
