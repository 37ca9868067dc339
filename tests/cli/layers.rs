//! Imports run one way: down the code map of `ARCHITECTURE.md`, and in no circle inside a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::repository;

/// Values and their operations are recursive by nature.
const MAY_HAVE_CIRCLES: [&str; 2] = ["src/lang", "src/domain"];

fn below(path: &Path) -> Vec<PathBuf> {
    let entries = path.read_dir().into_iter().flatten().flatten();
    entries.flat_map(|entry| below(&entry.path())).chain([path.into()]).collect()
}

fn name(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().into()
}

/// The first names of the paths in a file that start with `root`, such as `crate`.
fn imports(file: &Path, root: &str) -> BTreeSet<String> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let paths = Regex::new(&format!(r"\b{root}::(\{{[^}}]*\}}|\w+)")).unwrap();
    let names = |found: regex::Captures<'_>| {
        let parts = found[1].split(['{', ',', '}']).filter_map(|part| part.trim().split("::").next());
        parts.filter(|part| !part.is_empty()).map(String::from).collect::<Vec<_>>()
    };
    paths.captures_iter(&text).flat_map(names).collect()
}

#[test]
fn each_module_imports_only_from_rows_below_its_own() {
    let page = std::fs::read_to_string(repository("ARCHITECTURE.md")).unwrap();
    let first_cells =
        page.lines().filter(|line| line.starts_with("| `src/")).map(|line| line.split('|').nth(1).unwrap());
    let modules = |(row, cell): (usize, &'_ str)| {
        cell.split('`')
            .skip(1)
            .step_by(2)
            .enumerate()
            .map(|(place, path)| (name(Path::new(path)), (row, place)))
            .collect::<Vec<_>>()
    };
    let ranks: BTreeMap<String, (usize, usize)> = first_cells.enumerate().flat_map(modules).collect();
    for module in repository("src").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if ["lib", "main"].contains(&name(&module).as_str()) {
            continue;
        }
        let own = ranks.get(&name(&module)).unwrap_or_else(|| panic!("{module:?} is not in the code map"));
        for file in below(&module) {
            for import in imports(&file, "crate") {
                assert!(ranks.get(&import).is_none_or(|other| other >= own), "{file:?} imports `{import}`");
            }
        }
    }
}

#[test]
fn the_files_of_a_folder_import_each_other_in_no_circle() {
    let is_checked = |path: &PathBuf| {
        path.join("mod.rs").exists() && !MAY_HAVE_CIRCLES.iter().any(|it| path.starts_with(repository(it)))
    };
    let passed_on = Regex::new(r"use (\w+)::([^;]*);").unwrap();
    for folder in below(&repository("src")).into_iter().filter(is_checked) {
        // An item that `mod.rs` passes on stands for the file that it is from.
        let index = std::fs::read_to_string(folder.join("mod.rs")).unwrap();
        let home = |item: String| {
            let names_it = |found: &regex::Captures<'_>| {
                found[2].split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == item)
            };
            passed_on.captures_iter(&index).find(names_it).map_or(item.clone(), |found| found[1].into())
        };
        let mut left: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for path in folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| !path.ends_with("mod.rs"))
        {
            let file = if path.is_dir() { path.join("mod.rs") } else { path.clone() };
            let full_path =
                folder.strip_prefix(repository("src")).unwrap().to_str().unwrap().replace('/', "::");
            let from_below = below(&path).into_iter().filter(|file| !file.ends_with("tests.rs"));
            let from_below = from_below.flat_map(|file| imports(&file, &format!("crate::{full_path}")));
            let needs = imports(&file, "super").into_iter().chain(from_below);
            let needs = needs.map(home).filter(|other| *other != name(&path));
            left.insert(name(&path), needs.collect());
        }
        while let Some(leaf) =
            left.iter().find(|(_, needs)| needs.iter().all(|other| !left.contains_key(other)))
        {
            left.remove(&leaf.0.clone());
        }
        assert!(left.is_empty(), "{folder:?} has a circle among {:?}", left.keys());
    }
}
