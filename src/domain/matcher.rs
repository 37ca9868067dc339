//! Whether a text matches a pattern in full. Descriptions of services use look-around and counts in the thousands,
//! which Rust's usual engine refuses, so those patterns go to one that backtracks.

use regex_syntax::ast::ErrorKind;
use regex_syntax::hir::{Hir, HirKind};

/// In the tree a look-around is a group with one of these names and a number.
const LOOKS: [(&str, &str); 4] =
    [("(?=", "__ahead"), ("(?!", "__not_ahead"), ("(?<=", "__behind"), ("(?<!", "__not_behind")];
const MOST_LOOKS: usize = 100;
/// A repetition with a larger count is run as a loop, not unrolled.
const MOST_UNROLLED: u32 = 16;

#[derive(Debug)]
pub enum Matcher {
    Linear(regex::Regex),
    Backtracking(fancy_regex::Regex),
}

/// How the look-around starts, if `tree` is one.
pub fn look_around(tree: &Hir) -> Option<&'static str> {
    let HirKind::Capture(group) = tree.kind() else { return None };
    LOOKS.iter().find(|it| group.name.as_ref().is_some_and(|name| name.starts_with(it.1))).map(|it| it.0)
}

/// The pattern's tree and its matcher. The error says why it is not valid.
pub fn parse(source: &str) -> Result<(Hir, Matcher), String> {
    let mut source = source.to_string();
    for looks in 0..=MOST_LOOKS {
        let span = match regex_syntax::parse(&source) {
            Ok(tree) => {
                let linear = (looks == 0).then(|| regex::Regex::new(&format!(r"\A(?:{tree})\z")).ok());
                let matcher =
                    linear.flatten().map_or_else(|| backtracking(&tree), |it| Ok(Matcher::Linear(it)));
                return Ok((tree, matcher?));
            }
            Err(regex_syntax::Error::Parse(error)) if *error.kind() == ErrorKind::UnsupportedLookAround => {
                error.span().start.offset..error.span().end.offset
            }
            Err(regex_syntax::Error::Parse(error)) => return Err(error.kind().to_string()),
            Err(regex_syntax::Error::Translate(error)) => return Err(error.kind().to_string()),
            Err(other) => return Err(other.to_string()),
        };
        let (_, name) =
            LOOKS.iter().find(|it| it.0 == &source[span.clone()]).ok_or("a malformed look-around")?;
        source.replace_range(span, &format!("(?P<{name}{looks}>"));
    }
    Err(format!("it has more look-arounds than the limit of {MOST_LOOKS}"))
}

fn backtracking(tree: &Hir) -> Result<Matcher, String> {
    let whole = fancy_regex::Regex::new(&format!(r"\A(?:{})\z", spelt(tree)));
    whole.map(Matcher::Backtracking).map_err(|error| error.to_string())
}

fn spelt(tree: &Hir) -> String {
    match tree.kind() {
        HirKind::Capture(group) => format!("{}{})", look_around(tree).unwrap_or("(?:"), spelt(&group.sub)),
        HirKind::Repetition(it) => {
            // The engine unrolls whatever has no look-around, so this adds one that always holds.
            let guard = if it.max.unwrap_or(it.min) > MOST_UNROLLED { r"(?!\z\S)" } else { "" };
            let max = it.max.map(|max| max.to_string()).unwrap_or_default();
            format!("(?:{guard}{}){{{},{max}}}", spelt(&it.sub), it.min)
        }
        HirKind::Concat(parts) => parts.iter().map(spelt).collect(),
        HirKind::Alternation(parts) => {
            format!("(?:{})", parts.iter().map(spelt).collect::<Vec<_>>().join("|"))
        }
        _ => tree.to_string(),
    }
}

impl Matcher {
    /// Text that takes over a million steps back counts as no match.
    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Linear(whole) => whole.is_match(text),
            Self::Backtracking(whole) => whole.is_match(text).unwrap_or(false),
        }
    }
}

#[test]
fn look_around_and_large_counts_mean_what_they_say() {
    let (long, too_long) = ("é".repeat(8192), "é".repeat(8193));
    for (pattern, member, other) in [
        (r"^(?=.*[A-Z])(?=.*\d).{4,}$", "aB3d", "ab3d"),
        (r"(?!aws:)[a-z:]+", "a:ws", "aws:a"),
        (r"[a-z-]+(?<!-)", "a-b", "ab-"),
        (r"[ab](?<=a)\(?=[(?!]|x", "a=!", "b=!"),
        (r"(?i)((?!ab).)+", "ba", "bAB"),
        (r"\S{1,8192}", &long, &too_long),
        (r"(.{2,9000}-){2}", "ab-cd-", "a-cd-"),
    ] {
        let (_, matcher) = parse(pattern).unwrap();
        assert!(matcher.matches(member) && !matcher.matches(other), "{pattern}");
    }
}
