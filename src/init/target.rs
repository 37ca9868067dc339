//! Code as the command line names it.

use std::path::Path;

use crate::languages::{self, Language};
use crate::spec::Runtime;

/// `file.py:fn`, `module`, or `node:package:fn`.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The one that a prefix chose.
    pub language: Option<&'static Language>,
    pub container: &'a str,
    /// `*` stands for all that a module has.
    pub symbol: &'a str,
}

impl<'a> Target<'a> {
    pub fn parse(text: &'a str) -> Self {
        if Path::new(text).exists() {
            return Self { language: None, container: text, symbol: "*" };
        }
        let (language, rest) = [Runtime::Python, Runtime::Node]
            .into_iter()
            .find_map(|runtime| {
                Some((languages::of(runtime), text.strip_prefix(runtime.key())?.strip_prefix(':')?))
            })
            .unwrap_or((None, text));
        let (container, symbol) = rest.rsplit_once(':').unwrap_or((rest, "*"));
        Self { language, container, symbol }
    }

    /// How to name it with no doubt about its language.
    pub fn with_prefix(&self, runtime: Runtime) -> String {
        match self.symbol {
            "*" => format!("{}:{}", runtime.key(), self.container),
            symbol => format!("{}:{}:{symbol}", runtime.key(), self.container),
        }
    }

    /// Whether Node would find a package of this name. Its own modules and globals are in no such folder.
    pub fn is_npm_package(&self) -> bool {
        let parts = if self.container.starts_with('@') { 2 } else { 1 };
        let package = self.container.split('/').take(parts).collect::<Vec<_>>().join("/");
        if package.is_empty() || package.starts_with('.') {
            return false;
        }
        let here = std::env::current_dir().unwrap_or_default();
        let setting = std::env::var_os("NODE_PATH").unwrap_or_default();
        let elsewhere = std::env::split_paths(&setting).filter(|folder| !folder.as_os_str().is_empty());
        let mut folders = here.ancestors().map(|folder| folder.join("node_modules")).chain(elsewhere);
        folders.any(|folder| folder.join(&package).is_dir())
    }
}

/// The file that stands for a folder, if that is a package.
pub fn entry_of(folder: &str) -> Option<String> {
    let (python, node) = (Path::new(folder).join("__init__.py"), Path::new(folder).join("package.json"));
    if python.is_file() {
        return Some(python.display().to_string());
    }
    let package: serde_json::Value = serde_json::from_slice(&std::fs::read(node).ok()?).ok()?;
    let exported = &package["exports"];
    let root = exported.get(".").unwrap_or(exported);
    let named = [root, &root["import"], &root["require"], &root["default"], &package["main"]];
    let files = named.into_iter().filter_map(|it| it.as_str()).chain(["index.js", "src/index.ts"]);
    let entry = files.map(|file| Path::new(folder).join(file)).find(|file| file.is_file())?;
    Some(entry.components().collect::<std::path::PathBuf>().display().to_string())
}

pub fn relative_to_spec(container: &str, spec: &Path) -> String {
    let folder = std::path::absolute(spec).ok().and_then(|spec| Some(spec.parent()?.to_path_buf()));
    let folder = folder.map(|folder| folder.canonicalize().unwrap_or(folder));
    let file =
        Path::new(container).canonicalize().ok().filter(|file| file.is_file() || container.contains('/'));
    let relative = file.zip(folder).and_then(|(file, folder)| pathdiff::diff_paths(file, folder));
    relative.map_or(container.into(), |relative| relative.display().to_string())
}
