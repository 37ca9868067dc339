//! Where two long texts differ: the stretches to show, and the characters to mark.

use std::hash::Hash;
use std::ops::Range;

use regex::regex;
use similar::DiffTag;

use crate::alignment;
use crate::lang::Value;

/// Longer texts are not lined up, since that takes too long.
const MOST_ALIGNED: usize = 5000;

/// The stretches of two sequences that differ. Those with fewer than `apart` equal items between them are one.
pub fn stretches<T: Hash + Eq>(sides: [&[T]; 2], apart: usize) -> Vec<[Range<usize>; 2]> {
    let head = sides[0].iter().zip(sides[1]).take_while(|(a, b)| a == b).count();
    let [a, b] = sides.map(|own| &own[head..]);
    let tail = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let [a, b] = [a, b].map(|own| &own[..own.len() - tail]);
    if a.len().max(b.len()) > MOST_ALIGNED {
        return vec![[a, b].map(|own| head..head + own.len())];
    }
    let mut all = Vec::<[Range<usize>; 2]>::new();
    for edit in alignment::edits(a, b).into_iter().filter(|edit| edit.tag() != DiffTag::Equal) {
        let spans = [edit.old_range(), edit.new_range()].map(|own| head + own.start..head + own.end);
        match all.last_mut().filter(|last| spans[0].start < last[0].end + apart) {
            Some(last) => last.iter_mut().zip(spans).for_each(|(own, span)| own.end = span.end),
            None => all.push(spans),
        }
    }
    all
}

/// For each of two printed texts, the bytes in which it differs from the other.
pub fn changed_parts(texts: [&str; 2]) -> [Vec<Range<usize>>; 2] {
    // An escape counts as one letter.
    let (token, letter) = (regex!(r"(?s)\\(?:x..|u....|.)|\w+|."), regex!(r"(?s)\\(?:x..|u....|.)|."));
    let words = texts.map(|text| Vec::from_iter(token.find_iter(text).map(|word| word.as_str())));
    let mut parts = [Vec::new(), Vec::new()];
    for edit in alignment::edits(&words[0], &words[1]).into_iter().filter(|edit| edit.tag() != DiffTag::Equal)
    {
        let offset =
            |side: usize, word: usize| words[side][..word].iter().map(|own| own.len()).sum::<usize>();
        let spans = [(0, edit.old_range()), (1, edit.new_range())]
            .map(|(side, own)| offset(side, own.start)..offset(side, own.end));
        let [a, b] = [0, 1].map(|side| &texts[side][spans[side].clone()]);
        let [ours, theirs] =
            [a, b].map(|own| Vec::from_iter(letter.find_iter(own).map(|found| found.as_str())));
        let is_shared = |(x, y): &(&&str, &&str)| x == y;
        let head = ours.iter().zip(&theirs).take_while(is_shared).count();
        let tail = ours[head..].iter().rev().zip(theirs[head..].iter().rev()).take_while(is_shared).count();
        let [head, tail] = [&ours[..head], &ours[ours.len() - tail..]].map(|own| own.concat().len());
        // Where two texts are cut off, one may just have come further than the other.
        let is_at_cut = |side: usize| texts[side][spans[side].end..].trim_start_matches('"') == "…";
        if (a.is_empty() || b.is_empty()) && (is_at_cut(0) || is_at_cut(1)) {
            continue;
        }
        for (own, span) in parts.iter_mut().zip(spans) {
            own.extend(Some(span.start + head..span.end - tail).filter(|span| !span.is_empty()));
        }
    }
    parts
}

/// Two long texts lose what they share at their start, and not the place where they part.
pub fn cut_around(left: &Value, right: &Value, width: usize) -> [String; 2] {
    if let (Value::Bytes(a), Value::Bytes(b)) = (left, right) {
        // A byte may print as four characters.
        let (room, shared) = ((width / 4).max(2), a.iter().zip(b.iter()).take_while(|(x, y)| x == y).count());
        let start = if a.len().max(b.len()) <= room { 0 } else { shared.saturating_sub(room / 3) };
        return [a, b].map(|own| {
            let end = own.len().min(start + room);
            let dots = |is_cut: bool| if is_cut { "…" } else { "" };
            format!("{}{}{}", dots(start > 0), Value::Bytes(own[start..end].into()), dots(end < own.len()))
        });
    }
    let (Value::Text(a), Value::Text(b)) = (left, right) else {
        return [left, right].map(|value| value.abridged(width));
    };
    let shared = a.chars().zip(b.chars()).take_while(|(x, y)| x == y).count();
    let start = if a.len().max(b.len()) <= width { 0 } else { shared.saturating_sub(width / 3) };
    [a, b].map(|text| {
        let part: String = text.chars().skip(start).take(width).collect();
        let (before, after) = (start > 0, text.chars().count() > start + width);
        format!("{}{:#}{}", if before { "…" } else { "" }, Value::from(part), if after { "…" } else { "" })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_changed_characters_are_marked() {
        let texts = ["the rëd fox ran far", "the rød fox ran fast"];
        let marked = changed_parts(texts);
        let parts =
            [0, 1].map(|side| Vec::from_iter(marked[side].iter().map(|span| &texts[side][span.clone()])));
        assert_eq!(parts, [["ë", "r"], ["ø", "st"]]);
    }

    #[test]
    fn an_escape_is_marked_whole_and_the_end_of_an_excerpt_is_not() {
        let texts = [r#"b"\x01\x02\x03"…"#, r#"b"\x01\x00\x02"…"#];
        let [left, right] = changed_parts(texts);
        assert_eq!((left.len(), right.len(), &texts[1][right[0].clone()]), (0, 1, r"\x00"));
    }
}
