//! A language is known to its own folder in `src/languages`, and to its row in `src/spec/runtime.rs`.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::repository;

fn below(path: &Path) -> Vec<PathBuf> {
    let entries = path.read_dir().into_iter().flatten().flatten();
    entries.flat_map(|entry| below(&entry.path())).chain([path.into()]).collect()
}

/// Each line of `folder`, tests aside, that has the pattern and is in none of the `allowed` paths.
fn lines_with(pattern: &str, folder: &str, allowed: &[&str]) -> Vec<String> {
    let (pattern, mut found) = (Regex::new(pattern).unwrap(), Vec::new());
    let mut files = below(&repository(folder));
    files.retain(|file| {
        file.extension().is_some_and(|extension| extension == "rs")
            && !file
                .strip_prefix(repository(folder))
                .unwrap()
                .iter()
                .any(|part| part == "tests.rs" || part == "tests")
    });
    files.retain(|file| !allowed.iter().any(|path| file.starts_with(repository(path))));
    assert!(!files.is_empty());
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = code.lines().filter(|line| pattern.is_match(line));
        found.extend(lines.map(|line| format!("{}: {}", file.display(), line.trim())));
    }
    found
}

/// What the pattern's group holds in the table of languages, as the alternatives of another pattern.
fn any_in_table(pattern: &str) -> String {
    let (lines, group) = (lines_with(pattern, "src/languages", &[]), Regex::new(pattern).unwrap());
    assert!(lines.len() >= 4, "{lines:?}");
    Vec::from_iter(lines.iter().map(|line| group.captures(line).unwrap()[1].replace(' ', "|"))).join("|")
}

#[test]
fn no_language_is_singled_out_beyond_the_table() {
    let pattern = format!(r"\bRuntime::({})\b", any_in_table(r"runtime: Runtime::(\w+),"));
    assert_eq!(lines_with(&pattern, "src", &["src/languages", "src/spec/runtime.rs"]), [""; 0]);
}

#[test]
fn tracing_and_mutation_know_no_grammar() {
    let kinds = any_in_table(r#"\(Part::\w+, "([^"]+)"\)"#).replace('*', r"\w*");
    // A plain word, such as `type`, may be the name of a field too.
    let kinds = Vec::from_iter(kinds.split('|').filter(|kind| kind.contains('_'))).join("|");
    for folder in ["src/source", "src/score", "src/diff", "src/explain"] {
        assert_eq!(lines_with(&format!("\"({kinds})\""), folder, &[]), [""; 0]);
    }
}
