//! Inputs that gave a result, with one of their texts edited so that it may meet a change.

use indexmap::IndexSet;

use crate::domain::Hints;
use crate::lang::Value;

const MOST_LETTERS: usize = 40;
const MOST_WORDS: usize = 12;
/// Each word is put into so many texts.
const TEXTS_PER_WORD: usize = 8;

/// Each text among the arguments, with its row and its place there.
fn texts<'r>(rows: &'r [&'r [Value]]) -> impl Iterator<Item = (&'r [Value], usize, &'r str)> {
    rows.iter().flat_map(|&row| (0..row.len()).filter_map(move |at| Some((row, at, row[at].as_text()?))))
}

fn replaced(row: &[Value], at: usize, text: String) -> Vec<Value> {
    let mut row = row.to_vec();
    row[at] = text.into();
    row
}

/// With one more letter somewhere. The letters are those that patterns tend to get wrong, and those of the changed lines.
pub fn with_letters<'r>(
    rows: &'r [&'r [Value]],
    constants: &Hints,
) -> impl Iterator<Item = Vec<Value>> + use<'r> {
    let own = constants.texts().iter().flat_map(|text| text.chars());
    let letters = Vec::from_iter(
        IndexSet::<char>::from_iter("\n \t_-.A0é٣".chars().chain(own)).into_iter().take(MOST_LETTERS),
    );
    texts(rows).flat_map(move |(row, at, text)| {
        let cuts = text.char_indices().map(|(cut, _)| cut).chain([text.len()]).take(MOST_LETTERS);
        let edits = cuts.flat_map(|cut| {
            letters.iter().map(move |letter| format!("{}{letter}{}", &text[..cut], &text[cut..]))
        });
        Vec::from_iter(edits.map(|edit| replaced(row, at, edit)))
    })
}

/// With a word in the text's place, beside it, or in place of its letters.
pub fn with_words<'r>(rows: &'r [&'r [Value]], words: &'r [&'r str]) -> impl Iterator<Item = Vec<Value>> {
    let filled = texts(rows).filter(|(.., text)| !text.is_empty()).take(TEXTS_PER_WORD);
    filled.flat_map(|(row, at, text)| {
        let edits = words.iter().take(MOST_WORDS).flat_map(move |word| {
            [
                word.to_string(),
                format!("{text} {word} {text}"),
                format!("{word} {text}"),
                format!("{text} {word}"),
                format!("{text}{word}"),
                regex::regex!(r"\p{L}+").replace(text, regex::NoExpand(word)).into(),
            ]
        });
        edits.map(move |edit| replaced(row, at, edit))
    })
}
