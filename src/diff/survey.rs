//! Sorts a project's files by what a change of each may do: code, data that code may read, or nothing.

use std::path::{Path, PathBuf};

use super::files::{Pair, differs, is_aside};
use super::result::{FileReport, FileStatus};
use crate::languages::{self, reading::regex};
use crate::spec::Elsewhere;

/// The keys of `package.json` that decide which code is loaded, and how.
const LOADING_KEYS: [&str; 5] = ["main", "module", "exports", "imports", "type"];

#[derive(Default)]
pub struct Survey {
    /// All of the product's code, changed or not.
    pub sources: Vec<Pair>,
    /// Every file that differs.
    pub changed: Vec<Pair>,
    /// The changed files that are no source, with what is to be said of each if no code names it.
    pub data: Vec<(Pair, FileReport)>,
    /// Those of `data` that are no known document or setting.
    pub loose_data: Vec<PathBuf>,
    /// The code that is no part of the product, changed or not.
    aside: Vec<PathBuf>,
    /// The changed files that need no further look.
    pub settled: Vec<FileReport>,
}

impl Survey {
    /// Today's tests, their helpers, and those of their data that changed.
    pub fn tests(&self) -> impl Iterator<Item = &PathBuf> {
        let is_product = |file: &&PathBuf| self.sources.iter().any(|(own, _)| own == *file);
        self.aside.iter().filter(move |file| file.is_file() && !is_product(file))
    }

    /// `files` are paths from `root`. Links and submodules are passed over.
    pub fn of(root: &Path, files: &[PathBuf], elsewhere: &Elsewhere) -> Self {
        let (mut survey, mut aside) = (Self::default(), Vec::new());
        for path in files.iter().filter(|path| !root.join(path).is_symlink() && !root.join(path).is_dir()) {
            let pair = (root.join(path), elsewhere.counterpart(&root.join(path)));
            let (is_changed, is_source) = (differs(&pair), languages::of_source(path).is_some());
            survey.changed.extend(is_changed.then(|| pair.clone()));
            survey.aside.extend((is_aside(path) && (is_source || is_changed)).then(|| pair.0.clone()));
            match is_source {
                true if !is_aside(path) || is_misnamed(path, &pair.0) => survey.sources.push(pair),
                true if is_changed => aside.push((path, pair)),
                false if is_changed => survey.add_data(path, pair),
                _ => {}
            }
        }
        let texts = survey
            .sources
            .iter()
            .filter(|_| !aside.is_empty())
            .flat_map(|(new, _)| std::fs::read_to_string(new));
        let imports = regex!(r#"(?m)^\s*(?:from|import)\s.*|\brequire\(.*|\bfrom\s+["'].*"#);
        let lines =
            Vec::from_iter(texts.flat_map(|text| {
                Vec::from_iter(imports.find_iter(&text).map(|line| line.as_str().to_string()))
            }));
        for (path, pair) in aside {
            match lines.iter().any(|line| imports_file(line, path)) {
                true => survey.sources.push(pair),
                false => survey.settled.push(FileReport::new(
                    &pair.0,
                    FileStatus::Inert,
                    "a test or a tool, which the code does not import",
                )),
            }
        }
        survey
    }

    fn add_data(&mut self, path: &Path, pair: Pair) {
        let (name, inert) = (path.file_name().unwrap_or_default().to_string_lossy(), FileStatus::Inert);
        // A script that writes the release notes names them too. A compiler may build one into the code.
        let is_built_in = languages::layouts().any(|layout| layout.manifest_above(&pair.0).is_some());
        if !is_built_in && regex!(r"(?i)^(readme|changelog|changes|history|news|licen[cs]e|authors|contributors|notice)(\.(md|rst|txt))?$").is_match(&name) {
            return self.settled.push(FileReport::new(&pair.0, inert, "a document"));
        }
        let is_prose = regex!(r"(?i)\.(md|markdown|rst|adoc|png|jpe?g|gif|svg|ico|pdf)$");
        let is_hidden = path.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        let is_among_code = || {
            let folders = path.ancestors().skip(1).filter(|folder| folder.parent().is_some());
            let root = pair.0.ancestors().nth(path.iter().count()).unwrap_or(Path::new(""));
            let is_code = |folder: &Path| {
                folder.ends_with("src")
                    || folder.ends_with("lib")
                    || root.join(folder).join("__init__.py").exists()
            };
            folders.into_iter().any(is_code)
        };
        let (status, reason) = match () {
            () if is_aside(path) || is_hidden || name.ends_with(crate::spec::SUFFIX) => {
                (inert, "a test, a document or a tool's setting")
            }
            () if languages::is_foreign_code(path) => {
                (FileStatus::Uncompared, "mumt cannot run code in this language")
            }
            () if languages::layouts().any(|layout| (layout.is_built_otherwise)(&pair.0, &pair.1)) => {
                (FileStatus::Uncompared, "it changes how the code is built")
            }
            () if name == "package.json" && loading_keys(&pair.0) != loading_keys(&pair.1) => {
                (FileStatus::Uncompared, "it changes which code is loaded")
            }
            () if is_prose.is_match(&name) || name.ends_with(".pyi") || name == "py.typed" => {
                (inert, "a document")
            }
            () if is_among_code() => {
                (FileStatus::Uncompared, "the code around it may read it, though none names it")
            }
            () => {
                self.loose_data.extend(
                    (!name.starts_with("package")
                        && !languages::is_project(&pair.0)
                        && !name.starts_with("tsconfig"))
                    .then(|| pair.0.clone()),
                );
                (inert, "no code names it")
            }
        };
        let report = FileReport::new(&pair.0, status, reason);
        self.data.push((pair, report));
    }
}

fn loading_keys(manifest: &Path) -> Vec<serde_json::Value> {
    let json: serde_json::Value = std::fs::read(manifest)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    LOADING_KEYS.iter().map(|key| json[key].clone()).collect()
}

/// Whether only its name is that of a Python test, as with `ab_test.py`.
fn is_misnamed(path: &Path, file: &Path) -> bool {
    let is_named_so =
        regex!(r"^test_.*\.py$|_test\.py$").is_match(&path.file_name().unwrap_or_default().to_string_lossy());
    is_named_so
        && !is_aside(&path.with_file_name("any.py"))
        && std::fs::read_to_string(file)
            .is_ok_and(|text| !regex!(r"def test|pytest|unittest").is_match(&text))
}

/// Whether a line of import has the file's name, and that of the folder which sets it aside, if one does.
fn imports_file(line: &str, path: &Path) -> bool {
    let has = |name: Option<&std::ffi::OsStr>| {
        let mut words = line.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
        words.any(|word| name.is_some_and(|name| name == word))
    };
    let (folder, stem) = (path.parent().and_then(Path::file_name), path.file_stem());
    let is_entry = stem.is_some_and(|stem| stem == "__init__" || stem == "index");
    let setting_aside = path.ancestors().skip(1).filter(|folder| is_aside(&folder.join("any"))).last();
    has(if is_entry { folder } else { stem }) && setting_aside.is_none_or(|folder| has(folder.file_name()))
}
