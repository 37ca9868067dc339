//! What the names of functions suggest. A name only says that a law was meant; calls decide whether it holds.

use std::path::Path;

use crate::domain::naming;
use crate::spec::{Function, Law};

/// The lower-case words of its name in the spec, or if that says nothing, of its name in the code.
pub fn words(function: &Function) -> Vec<String> {
    let symbol = function.location.symbol.as_str();
    let file = Path::new(&function.location.container).file_stem().unwrap_or_default().to_string_lossy();
    let label = function.label();
    let name = match label.rsplit_once('.') {
        Some((_, member)) => member,
        None if symbol == "default" => {
            &function.location.container[function.location.container.rfind(&*file).unwrap_or(0)..]
        }
        None if function.name.len() <= 2 || symbol.contains('.') => symbol,
        None => &function.name,
    };
    split(name)
}

/// `rgb2hsv` is `rgb to hsv`.
fn split(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let is_to = |at: usize| {
        letters[at] == '2'
            && at > 0
            && letters[at - 1].is_alphabetic()
            && letters.get(at + 1).is_some_and(|next| next.is_alphabetic())
    };
    let spelt = (0..letters.len()).map(|at| match letters[at] {
        _ if is_to(at) => "_to_".into(),
        '.' | '-' => "_".into(),
        letter => letter.to_string(),
    });
    let mut words = naming::words(&spelt.collect::<String>());
    words.retain(|word| !word.is_empty());
    words.dedup();
    words
}

fn has_any(words: &[String], listed: &str) -> bool {
    listed.split_whitespace().any(|word| words.iter().any(|own| own == word))
}

pub fn speak_against(law: &Law, own: &[String]) -> bool {
    has_any(own, &law.unless)
}

pub fn suggest(law: &Law, own: &[String], partner: Option<&[String]>) -> bool {
    match partner {
        None => has_any(own, &law.names),
        Some(theirs) => law
            .pairs
            .split_whitespace()
            .filter_map(|pair| pair.split_once('/'))
            .any(|pair| differ_by(own, theirs, pair)),
    }
}

fn differ_by(own: &[String], theirs: &[String], (first, second): (&str, &str)) -> bool {
    let sorted =
        |words: Vec<&str>| words.into_iter().map(String::from).collect::<std::collections::BTreeSet<_>>();
    let is_swap = |at: usize| {
        // A short word, such as `to`, stands inside many others by chance.
        let is_glued = first.len() > 3 && (own[at].starts_with(first) || own[at].ends_with(first));
        let other =
            if first == "*" { second.replace('*', &own[at]) } else { own[at].replacen(first, second, 1) };
        let changed =
            own.iter().enumerate().map(|(place, word)| if place == at { other.as_str() } else { word });
        (first == "*" || own[at] == first || is_glued)
            && sorted(changed.collect()) == sorted(theirs.iter().map(String::as_str).collect())
    };
    // `a_to_b` and `b_to_a`.
    let is_reversal = || {
        let sides = |words: &[String]| {
            words
                .iter()
                .position(|word| word == "to")
                .map(|at| (words[..at].to_vec(), words[at + 1..].to_vec()))
        };
        first == "to"
            && sides(own).zip(sides(theirs)).is_some_and(|((a, b), (c, d))| !a.is_empty() && a == d && b == c)
    };
    (0..own.len()).any(is_swap) || is_reversal()
}

#[cfg(test)]
mod tests {
    use super::{differ_by, split};

    #[test]
    fn names_are_paired_whatever_their_style() {
        for (own, theirs, pair, are_paired) in [
            ("toJulianDay", "from_julian_day", ("to", "from"), true),
            ("rgb2hsv", "hsv_to_rgb", ("to", "from"), true),
            ("rgb_to_hsv", "hls_to_rgb", ("to", "from"), false),
            ("url_quote", "url_unquote", ("*", "un*"), true),
            ("date_isoformat", "parse_date", ("isoformat", "parse"), true),
            ("encode_hex", "decode_base64", ("encode", "decode"), false),
            ("b64encode", "b64decode", ("encode", "decode"), true),
            ("b64encode", "b32decode", ("encode", "decode"), false),
            ("total", "fromtal", ("to", "from"), false),
        ] {
            assert_eq!(differ_by(&split(own), &split(theirs), pair), are_paired, "{own} {theirs}");
        }
    }
}
