//! What changed within one definition.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use similar::DiffTag;

use super::concerns::Concerns;
use crate::alignment;
use crate::domain::Hints;
use crate::languages::reading::regex;
use crate::source::{Definition, Source};

#[derive(Default)]
pub struct Change {
    /// The first lines of the statements that changed, or that stand where one was removed.
    pub lines: BTreeSet<usize>,
    pub first_line: usize,
    /// Every line that is new or edited, or that follows a removal.
    pub written: BTreeSet<usize>,
    /// By one of those lines, the old text in its place.
    pub old_texts: BTreeMap<usize, String>,
    /// By one of `lines` whose statement was edited only further down: the first edited line, and the text of all.
    pub inner_texts: BTreeMap<usize, (usize, String)>,
    /// Those of `lines` that are as they were, and only stand beside a removal.
    pub neighbours: BTreeSet<usize>,
    /// The constants on the changed lines of both versions, with those that it is passed on load; and those in
    /// all of the definition.
    pub constants: Hints,
    pub surroundings: Hints,
    /// The old version has no such definition.
    pub is_new: bool,
    /// A regular expression changed. That its line ran says little of what it matches.
    pub has_pattern: bool,
    /// Those of its texts that only one version has, as when a list of keywords in one string gains one.
    pub words: Vec<String>,
    /// All the lines that are new or edited.
    pub new_text: String,
    pub concerns: Concerns,
    /// Of its old and new code.
    pub digest: u64,
}

/// It is the same in every release, since it is stored.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    for part in parts {
        hasher.write(part);
        hasher.write(&[0]);
    }
    hasher.finish()
}

/// Those that are only comments or docstrings are empty.
pub fn lines<'t>(text: &'t str, of: &Definition) -> Vec<&'t str> {
    let own = (1..).zip(text.lines()).take(*of.lines.end()).skip(of.lines.start() - 1);
    own.map(|(number, line)| if of.remarks.contains(&number) { "" } else { line.trim_end() }).collect()
}

fn add_line(text: &mut String, line: &str) {
    *text = if text.is_empty() { line.into() } else { format!("{text}\n{line}") };
}

fn patterns(text: &str) -> Vec<&str> {
    let pattern = regex!(
        r#"(?:\bre(?:gex)?\.\w+|\bRegExp|\bPattern\.compile)\(\s*\w{0,2}(?:"(?:\\.|[^"])*"|'(?:\\.|[^'])*')|[=(,:]\s*/[^/*\s](?:\\.|[^/\n])*/[a-z]*"#
    );
    pattern.find_iter(text).map(|found| found.as_str()).collect()
}

/// The words in quotes; or all words of a constant, whose text may have begun on an earlier line.
fn words<'t>(edited: &'t str, of: &Definition) -> BTreeSet<&'t str> {
    let quoted =
        regex!(r#""(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|`[^`]*`"#).find_iter(edited).map(|own| own.as_str());
    let texts = if of.is_routine { quoted.collect() } else { vec![edited] };
    texts.into_iter().flat_map(|text| regex!(r"\w+").find_iter(text)).map(|word| word.as_str()).collect()
}

/// Whether one of these names stands on a line that makes a regular expression.
fn feeds_pattern(source: &str, names: &[&str]) -> bool {
    let makes_pattern =
        regex!(r"\b(?:re|regex)\.\w+\(|\bRegExp\(|\bPattern\.compile\(|\bRegex(?:Builder)?::new\(");
    let arguments = source.lines().filter_map(|line| Some(&line[makes_pattern.find(line)?.end()..]));
    arguments.flat_map(|own| regex!(r"\w+").find_iter(own)).any(|word| names.contains(&word.as_str()))
}

impl Change {
    /// For a definition whose own text is as it was, though something that it rests on has changed.
    pub fn of_surroundings(own: &Definition, digest: u64) -> Self {
        Self { first_line: *own.lines.start(), digest, ..Self::default() }
    }

    pub fn between(
        (source, own): (&Source, &Definition),
        (old_text, was): (&str, Option<&Definition>),
    ) -> Self {
        let (new, old) = (lines(&source.text, own), was.map(|was| lines(old_text, was)).unwrap_or_default());
        let code = old.iter().chain(&["\0"]).chain(&new).filter(|line| !line.is_empty());
        let mut change = Self {
            is_new: was.is_none(),
            digest: digest(code.map(|line| line.as_bytes())),
            ..Self::default()
        };
        let [whole, old_whole] = [&new, &old].map(|lines| lines.join("\n"));
        change.surroundings.read_source(&format!("{whole}\n{old_whole}"));
        let has_own = |text: &str, other: &str| patterns(text).iter().any(|pattern| !other.contains(pattern));
        change.has_pattern = has_own(&old_whole, &whole) && has_own(&whole, &old_whole);
        let holding = |line: usize| {
            own.statements
                .iter()
                .rfind(|statement| statement.contains(&line))
                .map(|statement| *statement.start())
        };
        let mut edited = [String::new(), String::new()];
        for edit in alignment::edits(&old, &new) {
            let (added, removed) = (&new[edit.new_range()], &old[edit.old_range()]);
            if edit.tag() == DiffTag::Equal || added.iter().chain(removed).all(|line| line.is_empty()) {
                continue;
            }
            change.constants.read_source(&[added, removed].concat().join("\n"));
            edited.iter_mut().zip([added, removed]).for_each(|(text, own)| *text += &(own.join("\n") + "\n"));
            let first = own.lines.start() + edit.new_range().start;
            let written = Vec::from_iter(
                (first..).zip(added).filter(|(_, line)| !line.is_empty()).map(|(number, _)| number),
            );
            let mut starts = Vec::from_iter(written.iter().copied().filter_map(holding));
            let old_text =
                Vec::from_iter(removed.iter().map(|line| line.trim()).filter(|line| !line.is_empty()))
                    .join("\n");
            if starts.is_empty() && !old_text.is_empty() {
                let next = own
                    .statements
                    .iter()
                    .find(|statement| *statement.start() >= first)
                    .or(own.statements.last());
                starts.extend(next.map(|statement| *statement.start()));
                change.neighbours.extend(starts.iter().filter(|start| !change.lines.contains(start)));
            } else {
                change.neighbours.retain(|line| !starts.contains(line));
            }
            let place = starts.first().or(written.first()).copied().unwrap_or(first).min(*own.lines.end());
            change.first_line = if change.first_line == 0 { place } else { change.first_line };
            if !old_text.is_empty() {
                add_line(change.old_texts.entry(place).or_default(), &old_text);
            }
            for (&line, start) in written.iter().filter_map(|line| Some((line, holding(*line)?))) {
                if !written.contains(&start) && !change.written.contains(&start) {
                    let (_, text) = change.inner_texts.entry(start).or_insert((line, String::new()));
                    add_line(text, new[line - own.lines.start()].trim());
                }
            }
            change.written.extend(if written.is_empty() { vec![place] } else { written });
            change.lines.extend(starts);
        }
        if was.is_some() {
            let [new_words, old_words] = edited.each_ref().map(|text| words(text, own));
            change.words = new_words.symmetric_difference(&old_words).map(|word| word.to_string()).collect();
            // A pattern may be put together from texts that are written elsewhere.
            let assigned =
                regex!(r#"(?m)(\w+)\s*(?::[^=\n]+)?\+?=\s*\w{0,2}["'`]"#).captures_iter(&edited[0]);
            change.has_pattern |= match own.is_routine {
                true => feeds_pattern(
                    &whole,
                    &Vec::from_iter(assigned.filter_map(|own| Some(own.get(1)?.as_str()))),
                ),
                false => whole.contains(['"', '\'', '`']) && feeds_pattern(&source.text, &[&own.name]),
            };
        }
        let expects_undefined = old_whole.contains(crate::lang::recipe::UNDEFINED);
        change.concerns = Concerns { expects_undefined, ..Concerns::of(source.syntax(), &edited) };
        [change.new_text, _] = edited;
        change.first_line = change.first_line.max(*own.lines.start());
        change
    }
}
