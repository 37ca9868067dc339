//! What one conversation with a model is about: a function, a few that were named together, or a class.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::excerpts::Excerpt;
use super::library::Offer;
use super::privacy::Privacy;
use crate::languages::Language;
use crate::languages::reading::regex;

pub struct Subject {
    /// Of its first function, as the spec has it or would have it.
    pub name: String,
    /// Of all its functions.
    pub functions: Vec<String>,
    /// `None` for a service or a command.
    pub language: Option<&'static Language>,
    /// Each function's label and its documentation.
    pub docs: Vec<(String, String)>,
    pub source: Vec<Excerpt>,
    pub helpers: Vec<Excerpt>,
    pub readme: String,
    /// A line for each of the other functions that are most likely of use.
    pub others: Vec<String>,
    pub offers: Arc<[Offer]>,
    pub privacy: Privacy,
}

impl Subject {
    /// All that a change of the code or its documentation changes.
    pub fn essence(&self) -> String {
        let code = self.source.iter().chain(&self.helpers).map(|excerpt| excerpt.text.as_str());
        let docs = self.docs.iter().flat_map(|(label, docs)| [label.as_str(), docs]);
        Vec::from_iter(docs.chain(code).chain([self.readme.as_str()])).join("\n")
    }

    /// What its author wrote for people, in which a quotation is looked for.
    pub fn prose(&self) -> String {
        let comments = regex!(r#"(?s:""".*?"""|'''.*?'''|/\*.*?\*/)|(?:#|//).*"#);
        let code = self.source.iter().chain(&self.helpers);
        let remarks =
            code.flat_map(|excerpt| comments.find_iter(&excerpt.text)).map(|comment| comment.as_str());
        Vec::from_iter(
            self.docs.iter().map(|(_, docs)| docs.as_str()).chain([self.readme.as_str()]).chain(remarks),
        )
        .join("\n")
    }

    /// Whether its own source has one of these lines of a file.
    pub fn overlaps(&self, (file, lines): &(PathBuf, RangeInclusive<usize>)) -> bool {
        let mut own = self.source.iter().filter(|excerpt| excerpt.file.as_ref() == Some(file));
        own.any(|excerpt| (0..excerpt.text.lines().count()).any(|at| lines.contains(&(excerpt.line + at))))
    }

    /// `old` gives a file's earlier text, if it has changed.
    pub fn has_changed(&self, old: impl Fn(&PathBuf) -> Option<String>) -> bool {
        let is_new = |excerpt: &Excerpt| {
            let old = excerpt.file.as_ref().and_then(&old).map(|text| text.replace("\r\n", "\n"));
            // The end of a part that was clipped is not known here, so any change of its file counts.
            old.is_some_and(|old| !old.contains(excerpt.text.trim_end()))
        };
        self.source.iter().chain(&self.helpers).any(is_new)
    }
}
