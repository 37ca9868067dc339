//! Keeps a command from writing over what it reads.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Refusal;
use crate::shard::files;
use crate::spec::Spec;

/// Kinds of file that a spec's own files may bring in, and that no output of mumt's is.
const IMPORTED: [&str; 4] = ["xsd", "wsdl", "yaml", "yml"];

/// Refuses an output, given with its flag, that is one of `inputs`, another output, or source code.
pub fn spare(
    outputs: &[(&str, Option<&Path>)],
    inputs: impl IntoIterator<Item = PathBuf>,
) -> Result<(), Refusal> {
    // A device, such as /dev/null, loses nothing.
    let is_device = |path: &Path| path.metadata().is_ok_and(|it| !it.is_file());
    let outputs: Vec<(&str, &Path)> = outputs
        .iter()
        .filter_map(|&(flag, path)| Some((flag, path?)))
        .filter(|it| !is_device(it.1))
        .collect();
    let inputs: Vec<PathBuf> = inputs.into_iter().take_while(|_| !outputs.is_empty()).collect();
    for (at, &(flag, path)) in outputs.iter().enumerate() {
        let real = path.canonicalize().ok();
        let is_source = |file: &PathBuf| {
            files::is_code(file) || file.extension().is_some_and(|own| IMPORTED.iter().any(|it| own == *it))
        };
        let is_stored = |file: &PathBuf| file.ancestors().any(|folder| folder.ends_with(".mumt/failures"));
        let cause = match outputs[..at].iter().find(|other| are_one(other.1, path)) {
            Some((other, _)) => format!("which `{other}` writes too"),
            None if inputs.iter().any(|input| are_one(input, path))
                || real.as_ref().is_some_and(is_stored) =>
            {
                "which this run reads".into()
            }
            None if real.as_ref().is_some_and(is_source) => "which is source code".into(),
            None => continue,
        };
        let message = format!("`{flag}` would overwrite {}, {cause}", path.display());
        return Err(Refusal::new(message, "name another file".to_string()));
    }
    Ok(())
}

/// The specs, and the files that they name.
pub fn read_by<'a>(specs: impl IntoIterator<Item = &'a Spec>) -> impl Iterator<Item = PathBuf> {
    specs.into_iter().flat_map(|spec| files::named(spec).into_iter().chain([spec.path.clone()]))
}

/// Whatever links lead to them.
fn are_one(a: &Path, b: &Path) -> bool {
    match [a, b].map(|path| path.metadata().map(|file| (file.dev(), file.ino()))) {
        [Ok(a), Ok(b)] => a == b,
        _ => std::path::absolute(a).ok() == std::path::absolute(b).ok(),
    }
}
