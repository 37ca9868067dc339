//! A regular expression as a domain: membership by matching, draws from its syntax tree.

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Dice;
use crate::lang::{Fallible, Fault};

/// How far past its minimum an open repetition (`*`, `+`) is drawn.
const OPEN_REPEATS: u32 = 8;

#[derive(Debug)]
pub struct Pattern {
    tree: Node,
    whole: Regex,
    source: String,
}

#[derive(Debug)]
enum Node {
    Literal(String),
    /// Inclusive ranges of characters.
    Class(Vec<(char, char)>),
    Repeat(Box<Node>, u32, u32),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
}

impl Pattern {
    pub fn new(source: &str) -> Fallible<Self> {
        let invalid = |cause: String| Fault::new(format!("the pattern is not valid: {cause}"));
        let tree = regex_syntax::parse(source).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => invalid(error.kind().to_string()),
            regex_syntax::Error::Translate(error) => invalid(error.kind().to_string()),
            other => invalid(other.to_string()),
        })?;
        let whole = Regex::new(&format!(r"\A(?:{tree})\z")).map_err(|error| invalid(error.to_string()))?;
        Ok(Self { tree: Node::from(&tree), whole, source: source.into() })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn matches(&self, text: &str) -> bool {
        self.whole.is_match(text)
    }

    /// Text that matches, unless an assertion such as `\b` refuses it.
    pub fn draw(&self, dice: &mut Dice, favours_ends: bool) -> Option<String> {
        let mut text = String::new();
        self.tree.draw(&mut text, dice, favours_ends).map(|()| text)
    }

    /// The shortest text, in the lowest characters.
    pub fn simplest(&self) -> String {
        self.tree.simplest()
    }
}

impl From<&Hir> for Node {
    fn from(tree: &Hir) -> Self {
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => Self::Literal(String::new()),
            HirKind::Literal(bytes) => Self::Literal(String::from_utf8_lossy(&bytes.0).into()),
            HirKind::Class(Class::Unicode(class)) => Self::class(class.iter().map(|r| (r.start(), r.end()))),
            HirKind::Class(Class::Bytes(class)) => {
                Self::class(class.iter().map(|r| (r.start().into(), r.end().into())))
            }
            HirKind::Repetition(it) => {
                let max = it.max.unwrap_or(it.min.saturating_add(OPEN_REPEATS));
                Self::Repeat(Box::new(Self::from(&*it.sub)), it.min, max)
            }
            HirKind::Capture(group) => Self::from(&*group.sub),
            HirKind::Concat(parts) => Self::Sequence(parts.iter().map(Self::from).collect()),
            HirKind::Alternation(parts) => Self::Choice(parts.iter().map(Self::from).collect()),
        }
    }
}

fn count(ranges: &[(char, char)]) -> usize {
    ranges.iter().map(|&(lo, hi)| (lo..=hi).count()).sum()
}

impl Node {
    /// A wide class such as `\d` or `.` is drawn from its ASCII part: that is what its author pictures.
    fn class(ranges: impl Iterator<Item = (char, char)>) -> Self {
        let all: Vec<_> = ranges.collect();
        let ascii: Vec<_> =
            all.iter().map(|&(lo, hi)| (lo.max(' '), hi.min('~'))).filter(|r| r.0 <= r.1).collect();
        let is_space = all.contains(&('\u{2000}', '\u{200a}'));
        match count(&all) {
            _ if is_space && ascii == [(' ', ' ')] => Self::Class(vec![(' ', ' '), ('\t', '\n')]),
            257.. if !ascii.is_empty() => Self::Class(ascii),
            _ => Self::Class(all),
        }
    }

    fn draw(&self, text: &mut String, dice: &mut Dice, favours_ends: bool) -> Option<()> {
        match self {
            Self::Literal(literal) => text.push_str(literal),
            Self::Class(ranges) => {
                let members = || ranges.iter().flat_map(|&(lo, hi)| lo..=hi);
                let chosen = match if favours_ends { dice.below(100) } else { 99 } {
                    0..12 => dice.pick(ranges).map(|range| range.0),
                    12..24 => dice.pick(ranges).map(|range| range.1),
                    24..34 => text.chars().last().filter(|c| ranges.iter().any(|r| (r.0..=r.1).contains(c))),
                    _ => None,
                };
                text.push(chosen.or_else(|| members().nth(dice.below(count(ranges))))?);
            }
            Self::Repeat(part, min, max) => {
                let most = if dice.percent(80) { (*max).min(min.saturating_add(OPEN_REPEATS)) } else { *max };
                for _ in 0..dice.between((*min).into(), most.into()) {
                    part.draw(text, dice, favours_ends)?;
                    // Nested open repetitions multiply.
                    if text.len() > 1_000_000 {
                        return None;
                    }
                }
            }
            Self::Sequence(parts) => parts.iter().try_for_each(|part| part.draw(text, dice, favours_ends))?,
            Self::Choice(parts) => dice.pick(parts)?.draw(text, dice, favours_ends)?,
        }
        Some(())
    }

    fn simplest(&self) -> String {
        match self {
            Self::Literal(literal) => literal.clone(),
            Self::Class(ranges) => ranges.first().map(|range| range.0.to_string()).unwrap_or_default(),
            Self::Repeat(part, min, _) => part.simplest().repeat(*min as usize),
            Self::Sequence(parts) => parts.iter().map(Self::simplest).collect(),
            Self::Choice(parts) => {
                parts.iter().map(Self::simplest).min_by_key(String::len).unwrap_or_default()
            }
        }
    }
}
