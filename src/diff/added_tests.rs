//! What a change adds to a project's tests: lines of a test, or rows of a table of cases that a test reads.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::files::Pair;
use super::revision::changed_lines;
use super::survey::Survey;
use crate::source::{Additions, CaseFile, Source};

/// The files of tests that changed, and then those that name a file whose cases did.
pub fn added_tests(survey: &Survey) -> Vec<(Source, Additions)> {
    let edited = Vec::from_iter(survey.changed.iter().filter(|pair| !survey.sources.contains(pair)));
    let of_tests = edited.iter().filter(|(new, _)| survey.tests().any(|test| test == new));
    let case_files = Vec::from_iter(of_tests.filter_map(|pair| case_file(pair)));
    let additions = |test: Source, lines| {
        let is_named = |file: &&CaseFile| {
            file.is_named_in(&test.text) && test.path.file_stem() != Some(file.name.as_ref())
        };
        let case_files = case_files.iter().filter(is_named).cloned().collect();
        (test, Additions { lines, case_files })
    };
    let changed =
        edited.iter().filter_map(|pair| Some(additions(Source::read(&pair.0).ok()?, added_lines(pair))));
    let unchanged =
        survey.tests().filter(|test| !case_files.is_empty() && edited.iter().all(|(new, _)| new != *test));
    let readers = unchanged.filter_map(|test| Some(additions(Source::read(test).ok()?, BTreeSet::new())));
    changed.chain(readers.filter(|(_, additions)| !additions.case_files.is_empty())).collect()
}

fn contents((new, old): &Pair) -> [Vec<u8>; 2] {
    [old, new].map(|file| std::fs::read(file).unwrap_or_default())
}

fn added_lines(pair: &Pair) -> BTreeSet<usize> {
    changed_lines(&contents(pair))
}

fn case_file(pair: &Pair) -> Option<CaseFile> {
    let rows =
        match (Source::read(&pair.0), contents(pair).map(|bytes| serde_json::from_slice::<Json>(&bytes))) {
            (Ok(code), _) => code.added_rows(&added_lines(pair)),
            (_, [old, Ok(new)]) => added_items(&old.unwrap_or_default(), &new),
            // A row is a line, and there may be a header.
            _ => added_lines(pair).into_iter().flat_map(|line| [line.saturating_sub(2), line - 1]).collect(),
        };
    let name = pair.0.file_stem()?.to_string_lossy().into();
    (!rows.is_empty()).then_some(CaseFile { name, rows })
}

fn added_items(old: &Json, new: &Json) -> BTreeSet<usize> {
    match new {
        Json::Array(items) => {
            let known = BTreeSet::from_iter(old.as_array().into_iter().flatten().map(Json::to_string));
            (0..items.len()).filter(|&at| !known.contains(&items[at].to_string())).collect()
        }
        Json::Object(fields) => {
            fields.iter().flat_map(|(key, field)| added_items(&old[key], field)).collect()
        }
        _ => BTreeSet::new(),
    }
}
