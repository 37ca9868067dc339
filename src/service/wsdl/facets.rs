//! The facets by which XML Schema restricts a simple type.

use roxmltree::Node;

use crate::lang::Value;
use crate::lang::time::day_number;
use crate::service::shape::{Bound, Kind, List, Scalar, Shape};
use crate::service::xml::elements;

pub fn option(kind: Kind, text: &str) -> Value {
    let typed = matches!(kind, Kind::Int | Kind::Float | Kind::Decimal | Kind::Bool)
        .then(|| serde_json::from_str(text).ok());
    typed.flatten().unwrap_or_else(|| text.into())
}

/// `base` with the facets of `restriction`.
pub fn restricted(base: &Shape, restriction: Node<'_, '_>) -> Shape {
    let base = match base {
        Shape::Scalar(base) => base,
        Shape::Words(list) => return restricted_list(list, restriction),
        other => return other.clone(),
    };
    let (mut scalar, mut unread_bound) = (base.clone(), None);
    let (mut options, mut patterns, mut digits) = (Vec::new(), Vec::new(), None);
    for (facet, text) in
        elements(restriction).filter_map(|facet| Some((facet.tag_name().name(), facet.attribute("value")?)))
    {
        let days = || Some(day_number(text.get(..10)?.parse().ok()?) as f64);
        let bound = text
            .trim()
            .parse()
            .ok()
            .or_else(days)
            .filter(|at: &f64| at.is_finite())
            .map(|at| Bound { at, is_exclusive: facet.ends_with("Exclusive") });
        let count = text.trim().parse::<usize>().ok();
        match facet {
            "enumeration" => options.push(option(scalar.kind, text)),
            "pattern" => patterns.push(translated(text)),
            _ if facet.ends_with("clusive")
                && scalar.kind == Kind::Text
                && !["dateTime", "gYear"].contains(&scalar.format.as_str()) =>
            {
                unread_bound = Some(facet)
            }
            "minInclusive" | "minExclusive" => bound.into_iter().for_each(|bound| scalar.raise(bound)),
            "maxInclusive" | "maxExclusive" => bound.into_iter().for_each(|bound| scalar.lower(bound)),
            "length" => (scalar.min_length, scalar.max_length) = (count, count),
            "minLength" => scalar.min_length = count,
            "maxLength" => scalar.max_length = count,
            "fractionDigits" => scalar.places = count,
            "totalDigits" => digits = count,
            _ => {}
        }
    }
    if let Some(digits) = digits.filter(|digits| *digits < 16) {
        let places = if scalar.kind == Kind::Decimal { scalar.places.unwrap_or(2).min(digits) } else { 0 };
        let most = (10f64.powi(digits as i32) - 1.0) / 10f64.powi(places as i32);
        let (lo, hi) = scalar.capacity.unwrap_or((-most, most));
        (scalar.places, scalar.capacity) = (Some(places), Some((lo.max(-most), hi.min(most))));
    }
    if !options.is_empty() {
        scalar.options = options;
    }
    if !patterns.is_empty() {
        scalar.narrow(patterns.join("|"));
    }
    match unread_bound {
        Some(facet) if scalar.options.is_empty() => {
            Shape::Unsupported(format!("`{facet}` on a time or a duration"))
        }
        _ => Shape::Scalar(scalar),
    }
}

/// A length counts items. A pattern or an enumeration is of the whole text.
fn restricted_list(list: &List, restriction: Node<'_, '_>) -> Shape {
    match restricted(&Shape::Scalar(Scalar::default()), restriction) {
        Shape::Scalar(text) if text.pattern.is_some() || !text.options.is_empty() => {
            Shape::Scalar(Scalar { min_length: None, max_length: None, ..text })
        }
        Shape::Scalar(counts) => Shape::Words(List {
            min: counts.min_length.unwrap_or(list.min),
            max: counts.max_length.or(list.max),
            ..list.clone()
        }),
        other => other,
    }
}

/// XML Schema's dialect of patterns in Rust's.
fn translated(pattern: &str) -> String {
    // Both are letters in this dialect, but whoever writes them around a pattern means anchors.
    let pattern = pattern
        .strip_prefix('^')
        .and_then(|rest| rest.strip_suffix('$'))
        .filter(|rest| !rest.ends_with('\\'))
        .unwrap_or(pattern);
    let pattern = pattern.replace(r"\p{IsBasicLatin}", "[ -~]");
    let (mut letters, mut text, mut depth) = (pattern.chars().peekable(), String::new(), 0);
    // With a subtraction each class is doubled, so that it applies after a negation.
    let (open, close) = if pattern.contains("-[") { ("[[", "]]") } else { ("[", "]") };
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some('i') => text += "[A-Za-z_]",
                Some('c') => text += "[A-Za-z0-9._-]",
                Some('w') => text += r"[\p{L}\p{N}]",
                Some('W') => text += r"[\p{P}\p{Z}]",
                other => text.extend([letter].into_iter().chain(other)),
            },
            '[' => {
                depth += 1;
                text += open;
                text.extend(letters.next_if_eq(&'^'));
            }
            '-' if depth > 0 && letters.peek() == Some(&'[') => text += "]--[",
            ']' if depth > 0 => {
                depth -= 1;
                text += close;
            }
            '^' | '$' | '&' | '~' => text.extend(['\\', letter]),
            other => text.push(other),
        }
    }
    text
}

#[test]
fn patterns_mean_what_xml_schema_says() {
    for (pattern, member, other) in [
        ("[a-z-[aeiou]]+", "xyz", "xa"),
        ("[^a-z-[0-9]]", "A", "5"),
        (r"\w+", "a1", "a_"),
        (r"$\d^", "$5^", "5"),
        ("^[a&&b]$", "&", "^a$"),
        (r"[\i-]\c*", "-a.b", "1"),
    ] {
        let whole = regex::Regex::new(&format!("^{}$", translated(pattern))).unwrap();
        assert!(whole.is_match(member) && !whole.is_match(other), "{pattern}");
    }
}
