//! What must not be sent: secrets, the environment, and the files that the project ignores.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use crate::languages::reading::regex;
use crate::sorting::Sorting;

/// Anything shorter is too likely to be an ordinary word.
const SHORTEST: usize = 8;
const HIDDEN: &str = "[hidden]";

pub struct Privacy {
    /// Both have the longest first, since one may contain another.
    secrets: Vec<String>,
    /// The other variables of the environment: each value, and its name.
    settings: Vec<(String, String)>,
}

/// The keys and passwords that a text gives away by their form, or by what they are assigned to.
fn secrets_in(text: &str) -> impl Iterator<Item = &str> {
    let forms = regex!(
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$)|\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|hf_|AIza)[\w-]{16,}|\bAKIA[A-Z0-9]{16}\b"
    );
    let assigned = regex!(
        r#"(?ix)
        (?: (?<certain>password|passwd|secret|credential|authorization) | token | (?:api|access|private)[_-]?key )
        (?: \w* ["'\]]* \s* (?: :\s*[\w\[\]|\ ]+ )? (?: =+ | : ) \s* (?: [\w.]+ \s* (?: \|\| | \?\? | or ) )?  # assigned, or its default
          | \w* ["'] \s* , | \w* ["'\])]* \s* (?: \|\| | \?\? | \b or \b ) )  # the default of a setting that is looked up
        [\s(]* [bru]{0,2} ["'`]+ (?<value> [^"'`\n]{8,} ) ["'`]
        | ://[^\s:/@]+: (?<login> [^\s/@]{8,} ) @"#
    );
    let values = assigned.captures_iter(text).filter_map(|found| {
        let value = found.name("value").or(found.name("login"))?.as_str();
        // A lexer's `token = "identifier"` is none.
        let is_no_word = value.contains(|letter: char| letter.is_ascii_digit()) || value.len() >= 20;
        (is_no_word || found.name("certain").is_some()).then_some(value)
    });
    forms.find_iter(text).map(|found| found.as_str()).chain(values)
}

impl Privacy {
    /// For a subject with this source and documentation. `is_private` knows the lines that are from ignored files.
    pub fn new(texts: &str, is_private: impl Fn(&str) -> bool) -> Self {
        let private = texts.lines().map(str::trim).filter(|line| line.len() >= SHORTEST && is_private(line));
        let mut secrets = Vec::from_iter(secrets_in(texts).chain(private).map(String::from));
        let mut settings = Vec::new();
        for (name, value) in std::env::vars_os() {
            let (name, value) =
                (name.to_string_lossy().to_string(), value.to_string_lossy().trim().to_string());
            let is_secret = regex!("(?i)key|token|secret|passw|credential|auth|cookie").is_match(&name);
            secrets.extend(secrets_in(&value).map(String::from));
            match is_secret {
                _ if value.len() < SHORTEST => {}
                true => secrets.push(value),
                // What the code itself spells out is no news.
                false => settings.extend((!texts.contains(&value)).then_some((value, name))),
            }
        }
        secrets.order_by_key(|secret| std::cmp::Reverse(secret.len()));
        settings.order_by_key(|(value, name)| (std::cmp::Reverse(value.len()), name.clone()));
        Self { secrets, settings }
    }

    pub fn has_secret(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| text.contains(secret)) || secrets_in(text).next().is_some()
    }

    pub fn hide(&self, text: &str) -> String {
        let secrets = self.secrets.iter().map(String::as_str).chain(secrets_in(text));
        let text = secrets.fold(text.to_string(), |text, secret| text.replace(secret, HIDDEN));
        self.settings.iter().fold(text, |text, (value, name)| text.replace(value, &format!("${{{name}}}")))
    }
}

/// Of a module's `files`, the main one first, and of the READMEs near that. A module that is itself ignored has none.
pub fn ignored_texts(files: &[(PathBuf, String)]) -> Vec<String> {
    let Some((main, _)) = files.first().filter(|(main, _)| !is_ignored(main)) else { return Vec::new() };
    let near = main.ancestors().skip(1).flat_map(Path::read_dir).flatten().flatten();
    let readmes =
        near.filter(|entry| entry.file_name().to_string_lossy().to_lowercase().starts_with("readme"));
    let readmes = readmes.map(|entry| entry.path()).filter(|path| is_ignored(path));
    let sources = files.iter().filter(|(path, _)| is_ignored(path)).map(|(_, text)| text.clone());
    readmes.filter_map(|path| crate::spec::read_source(&path)).chain(sources).collect()
}

/// By the `.gitignore` files above it, of which the nearest decides.
pub fn is_ignored(file: &Path) -> bool {
    let Ok(file) = file.canonicalize() else { return false };
    for folder in file.ancestors().skip(1) {
        let mut rules = GitignoreBuilder::new(folder);
        for name in [".git/info/exclude", ".gitignore"] {
            rules.add(folder.join(name));
        }
        let Ok(rules) = rules.build() else { return true };
        let found = rules.matched_path_or_any_parents(&file, false);
        if !found.is_none() || folder.join(".git").exists() {
            return found.is_ignore();
        }
    }
    false
}
