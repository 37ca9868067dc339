//! What a change adds to one file of tests.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Part, Source, children, lines_of};
use crate::languages::reading::regex;

#[derive(Default)]
pub struct Additions {
    pub lines: BTreeSet<usize>,
    /// The other files that it names, and that have new cases.
    pub case_files: Vec<CaseFile>,
}

#[derive(Clone)]
pub struct CaseFile {
    /// With no extension.
    pub name: String,
    /// The places of the new rows in its lists.
    pub rows: BTreeSet<usize>,
}

impl Additions {
    pub fn has_any(&self, lines: RangeInclusive<usize>) -> bool {
        self.lines.range(lines).next().is_some()
    }

    pub fn has_cases_for(&self, code: &str) -> bool {
        self.case_files.iter().any(|file| file.is_named_in(code))
    }
}

impl CaseFile {
    pub fn is_named_in(&self, code: &str) -> bool {
        let loading = regex!(r#"(?m)^.*\b(?:import|require|from)\b.*$|[\w-]+\.\w+["'`]"#).find_iter(code);
        let mut words = loading.flat_map(|part| regex!(r"[\w-]+").find_iter(part.as_str()));
        words.any(|word| word.as_str() == self.name)
    }
}

impl Source {
    /// The places of the rows on these lines, in the lists that stand in no function and no other list.
    pub fn added_rows(&self, lines: &BTreeSet<usize>) -> BTreeSet<usize> {
        let (mut rows, mut waiting) = (BTreeSet::new(), vec![self.root()]);
        while let Some(node) = waiting.pop() {
            let added = children(node)
                .into_iter()
                .enumerate()
                .filter(|(_, own)| lines.range(lines_of(*own)).next().is_some());
            if self.is(node, Part::List) {
                rows.extend(added.map(|(at, _)| at));
            } else if !self.is_any(node, &[Part::Routine, Part::Decorated]) {
                waiting.extend(added.map(|(_, own)| own));
            }
        }
        rows
    }
}
