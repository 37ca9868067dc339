//! `mumt diff` as GitHub's workflow commands, which it shows on the changed lines of a pull request.

use std::path::{Component, Path, PathBuf};

use super::diff::{details, tally, uncompared};
use super::style::unstyled;
use crate::commands::diff::DiffRun;
use crate::diff::Standing;

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    escaped(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn diff(run: &DiffRun) -> String {
    // GitHub wants a path from the repository's root.
    let file = |shown: &str| {
        let mut path = PathBuf::new();
        for part in run.found.folder.join(Path::new(shown)).components() {
            if part != Component::ParentDir || !path.pop() {
                path.push(part);
            }
        }
        format!("file={},", property(&path.to_string_lossy()))
    };
    let mut lines = Vec::new();
    for function in &run.found.functions {
        let level = match function.standing {
            Standing::Same | Standing::Accepted => continue,
            standing if standing.is_finding() => "error",
            _ => "warning",
        };
        let changed = function
            .differences
            .iter()
            .flat_map(|difference| &difference.lines)
            .map(|own| (&*own.file, own.line));
        let unreached =
            function.unreached.iter().filter_map(|body| Some((body.file.to_str()?, *body.lines.first()?)));
        let place = changed.chain(unreached).next().map(|(path, line)| format!("{}line={line},", file(path)));
        let title = property(&format!("{}: {}", function.name, function.standing.name()));
        let text = unstyled(&[vec![function.reason.clone()], details(function)].concat().join("\n"));
        lines.push(format!("::{level} {}title={title}::{}", place.unwrap_or_default(), escaped(&text)));
    }
    for own in uncompared(run) {
        lines.push(format!("::warning {}title=not compared::{}", file(&own.path), escaped(&own.reason)));
    }
    lines.push(tally(run));
    lines.join("\n")
}
