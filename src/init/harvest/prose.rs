//! What sentences say of a parameter's values, and of errors.

use std::sync::LazyLock;

use regex::Regex;

use crate::domain::{Type, TypeKind};
use crate::init::examples::distinct;
use crate::lang::Value;
use crate::languages::Parameter;
use crate::languages::reading::{Reading, regex};

/// In these phrases `#` is a number, and `NAME` the parameter's name. A group's name is the bound that it gives.
const RANGES: [&str; 10] = [
    r"(?<gt>#) ?< ?NAME ?(?:<= ?(?<le>#)|< ?(?<lt>#))",
    r"(?<ge>#) ?<= ?NAME ?(?:<= ?(?<le>#)|< ?(?<lt>#))",
    r"\b(?:between|from|range(?: of)?) (?<gt>#) ?(?:and|to|through|-|–|\.\.+) ?(?<lt>#)\W*exclusive",
    r"(?:\b(?:between|from|range(?: of)?) |\()(?<ge>#) ?(?:and|to|through|-|–|\.\.+) ?(?<le>#)",
    r"\b(?:in|range|interval|within) (?:\[(?<ge>#)|\((?<gt>#)) ?(?:,|\.\.+) ?(?:(?<le>#)\]|(?<lt>#)\))",
    r"MUST(?:(?:>=|at least|greater than or equal to) ?(?<ge>#)|(?:>|greater than) ?(?<gt>#))",
    r"MUST(?:(?:<=|at most|less than or equal to) ?(?<le>#)|(?:<|less than) ?(?<lt>#))",
    r"(?:^\W*(?:\w+ +)?|\ba |MUST)(?:an? )?non-?negative\b(?<ge>)",
    r"(?:^\W*(?:\w+ +)?|(?:must|should|has to) be )(?:an? )?positive\b(?<gt>)",
    r"\ba positive (?:integer|number|whole)(?<gt>)",
];

static PHRASES: LazyLock<[Regex; 10]> = LazyLock::new(|| {
    RANGES.map(|phrase| {
        let phrase = phrase.replace('#', r"[-+]?\d+(?:\.\d+)?(?:e-?\d+)?");
        let phrase = phrase.replace("MUST", r"(?:\bbe (?:an? \w+ )?|\band |\bNAME ?|^\W*)");
        Regex::new(&format!("(?i){phrase}")).expect("the pattern is valid")
    })
});

/// Limits a parameter to the choices or the range that its description gives.
pub fn narrow(param: &mut Parameter) {
    use TypeKind::{Bigint, Decimal, Float, Int, Number, Text, Unknown};
    let (own, text) = (param.kind.present(), &param.description);
    if let Some(mut values) = choices(text).filter(|_| matches!(own.kind, Unknown | Text)) {
        values.extend(Some(param.default.clone()).filter(|default| *default != Value::None));
        *own = Type::listing(TypeKind::OneOf, distinct(values));
    } else if matches!(own.kind, Unknown | Number | Int | Bigint | Float | Decimal) && !own.is_bounded() {
        add_bounds(own, text, &param.name);
        if own.is_bounded()
            && matches!(own.kind, Unknown | Number)
            && regex!(r"(?i)\b(integer|whole number)\b").is_match(text)
        {
            own.kind = Int;
        }
    }
}

/// The text without what holds only usually, on a condition, or by way of example, and without what it rules out.
fn binding_part(text: &str) -> String {
    let denied = regex!(
        r"(?i)(?:\b(?:not|never|cannot|no)|n't)(?: be)? (?:(less)|greater|more) than\b(?: or equal to)?"
    );
    let text = denied.replace_all(text, |found: &regex::Captures<'_>| {
        match (found.get(1).is_some(), found[0].ends_with(" to")) {
            (true, false) => " be at least",
            (true, true) => " be greater than",
            (false, false) => " be at most",
            (false, true) => " be less than",
        }
    });
    let hedged = regex!(concat!(
        r"(?i)[^.]*\b(?:typically|usually|often|normally|generally|commonly)\W*(?:\. |$)",
        r"|\b(?:if|when|unless|typical(?:ly)?|usually|often|normally|generally|commonly|recommended|e\.g\.?|such as|example|not|never|cannot|\w+n't|outside|except|excluding|other than)\b.*?(?:\w\. |$)",
    ));
    hedged.replace_all(&text.replace("e.g. ", "e.g., ").replace('`', ""), ". ").into()
}

fn add_bounds(own: &mut Type, text: &str, name: &str) {
    let text = binding_part(text);
    let text = regex!(r"\w+").replace_all(&text, |word: &regex::Captures<'_>| {
        if word[0] == *name { "NAME" } else { &word[0] }.to_string()
    });
    for found in PHRASES.iter().filter_map(|phrase| phrase.captures(&text)) {
        let rest = &text[found.get_match().end()..];
        // The number goes on, as in `2*pi` and `50%`; or the sign is one of several.
        let goes_on = found[0].ends_with(|c: char| c.is_ascii_digit())
            && regex!(r"^([\w/^*%]|[.,]\d| ?\*| (?:pi|hundred|thousand|\w+illion)\b)").is_match(rest);
        let bound = |name: &str| found.name(name).map(|number| number.as_str().parse().unwrap_or(0.0));
        let [ge, gt, le, lt] = ["ge", "gt", "le", "lt"].map(bound);
        let is_one_sign = found.name("gt").is_some_and(|number| number.is_empty())
            && regex!("^ or|negative|zero").is_match(rest);
        if goes_on || is_one_sign || ge.or(gt).zip(le.or(lt)).is_some_and(|(low, high)| low >= high) {
            continue;
        }
        if own.ge.or(own.gt).is_none() {
            (own.ge, own.gt) = (ge, gt);
        }
        if own.le.or(own.lt).is_none() {
            (own.le, own.lt) = (le, lt);
        }
    }
}

fn quoted(text: &str) -> Vec<Value> {
    let quotes = regex!(r#"\B(?:"([^"\n]{1,80})"|'([^'\n]{1,80})')\B"#).captures_iter(text);
    distinct(quotes.map(|quote| quote.extract::<1>().1[0].into()))
}

fn choices(text: &str) -> Option<Vec<Value>> {
    let cue =
        regex!(r"(?i)\b(?:one of|either|must be|(?:valid|allowed|possible) (?:values|options)|choices)\b")
            .find(text)?;
    let sentence = regex!(r"\.\s+[A-Z]").split(&text[cue.end()..]).next()?;
    let is_open =
        regex!(r"(?i)e\.g\.|such as|example|except|other than|etc\b|\.\.\.|\blike\b|\bor an?\b|\bany\b")
            .is_match(sentence);
    Some(quoted(sentence)).filter(|values| values.len() > 1 && !is_open)
}

/// The values that a parameter's description shows, of a kind that it may take.
pub fn values(param: &Parameter, reading: &Reading) -> Vec<Value> {
    let text =
        regex!(r"(?i)\b(not|never|cannot|except|excluding|other than|invalid|raises?|throws?)\b.*?(\. |$)")
            .replace_all(&param.description, "");
    let mut values = quoted(&text);
    for shown in regex!(r"(?i)(?:e\.g\.|such as|example|\blike\b).*?(?:\. |$)").find_iter(&text) {
        for code in regex!(r#"`+([^`'"]*[^`'"()])`+\B"#).captures_iter(shown.as_str()) {
            let literal =
                (reading.example)(&code[1]).constant().filter(|_| param.kind.kind != TypeKind::Text);
            values.extend(
                literal.or_else(|| param.kind.kinds().contains(&TypeKind::Text).then(|| code[1].into())),
            );
        }
    }
    values.retain(|value| {
        value.as_text().is_none() != param.kind.is_free_text() || param.kind.main().is_vague()
    });
    values
}

/// The errors that sentences say are raised.
pub fn errors(doc: &str) -> Vec<String> {
    let prose = regex!(r"(?s)>>>.*?(\n\s*\n|$)|```.*?```").replace_all(doc, "");
    let raises = |sentence: &&str| {
        regex!(r"(?i)\b(rais|throw)").is_match(sentence)
            && !regex!(r"(?i)\b(never|not|of) (rais|throw)").is_match(sentence)
    };
    let sentences = regex!(r"\.\s|\n\s*\n").split(&prose).filter(raises);
    let names = sentences.flat_map(|sentence| regex!(r"\b[A-Z]\w*(?:Error|Exception)\b").find_iter(sentence));
    names.map(|name| name.as_str().into()).collect()
}
