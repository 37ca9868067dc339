//! A regular expression as a domain: membership by matching, draws from its syntax tree.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::matcher::{self, Matcher};
use super::{Dice, Lengths};
use crate::lang::{Fallible, Fault};

/// How far past its minimum an open repetition (`*`, `+`) is drawn.
const OPEN_REPEATS: u32 = 8;
const LONGEST: usize = 1_000_000;

#[derive(Debug)]
pub struct Pattern {
    tree: Node,
    whole: Matcher,
    pub source: String,
    pub lengths: Option<Lengths>,
    /// The shortest text, in the lowest characters.
    pub simplest: String,
}

#[derive(Debug)]
enum Node {
    Literal(String),
    /// Inclusive ranges of characters.
    Class(Vec<(char, char)>),
    Repeat(Box<Node>, u32, Option<u32>),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
}

impl Pattern {
    pub fn new(source: &str, lengths: Option<Lengths>) -> Fallible<Self> {
        let (tree, whole) = matcher::parse(source)
            .map_err(|cause| Fault::new(format!("the pattern is not valid: {cause}")))?;
        let tree = Node::from(&tree);
        if tree.least_length() > LONGEST {
            return Err(Fault::new(format!("it needs more letters than the limit of {LONGEST}")));
        }
        let mut pattern = Self { simplest: tree.simplest(), tree, whole, source: source.into(), lengths };
        if !pattern.matches(&pattern.simplest) {
            let tries = (0..100).filter_map(|attempt| pattern.draw(&mut Dice::new(0, attempt), true));
            let shortest = tries.filter(|text| pattern.matches(text)).min_by_key(String::len);
            let of = lengths.map(|it| format!(" of {} to {} letters", it.min, it.max)).unwrap_or_default();
            pattern.simplest =
                shortest.ok_or_else(|| Fault::new(format!("no text{of} was found to match")))?;
        }
        Ok(pattern)
    }

    pub fn matches(&self, text: &str) -> bool {
        self.lengths.is_none_or(|lengths| lengths.allow(text.chars().count())) && self.whole.matches(text)
    }

    /// Text that matches, unless an assertion such as `\b` or a look-around refuses it.
    pub fn draw(&self, dice: &mut Dice, favours_ends: bool) -> Option<String> {
        let reach = self.lengths.map_or(0, |lengths| lengths.min as u32);
        let mut tries = (0..30).filter_map(|attempt| {
            let mut text = String::new();
            // Every other try stretches the repetitions, which a long minimum needs.
            self.tree.draw(&mut text, dice, (favours_ends, reach * (attempt % 2))).map(|()| text)
        });
        match self.lengths {
            Some(lengths) => tries.find(|text| lengths.allow(text.chars().count())),
            None => tries.next(),
        }
    }
}

impl From<&Hir> for Node {
    fn from(tree: &Hir) -> Self {
        match tree.kind() {
            _ if matcher::look_around(tree).is_some() => Self::Literal(String::new()),
            HirKind::Empty | HirKind::Look(_) => Self::Literal(String::new()),
            HirKind::Literal(bytes) => Self::Literal(String::from_utf8_lossy(&bytes.0).into()),
            HirKind::Class(Class::Unicode(class)) => Self::class(class.iter().map(|r| (r.start(), r.end()))),
            HirKind::Class(Class::Bytes(class)) => {
                Self::class(class.iter().map(|r| (r.start().into(), r.end().into())))
            }
            HirKind::Repetition(it) => Self::Repeat(Box::new(Self::from(&*it.sub)), it.min, it.max),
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

    fn draw(&self, text: &mut String, dice: &mut Dice, style: (bool, u32)) -> Option<()> {
        let (favours_ends, stretch) = style;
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
                let usual = min.saturating_add(OPEN_REPEATS + stretch + stretch / 2);
                let max = max.unwrap_or(usual);
                let most = if dice.percent(80) { max.min(usual) } else { max };
                for _ in 0..dice.between((*min).into(), most.into()) {
                    part.draw(text, dice, style)?;
                    // Nested open repetitions multiply.
                    if text.len() > LONGEST {
                        return None;
                    }
                }
            }
            Self::Sequence(parts) => parts.iter().try_for_each(|part| part.draw(text, dice, style))?,
            Self::Choice(parts) => dice.pick(parts)?.draw(text, dice, style)?,
        }
        Some(())
    }

    /// Of the branch that needs most. An empty repetition counts too, since it takes time.
    fn least_length(&self) -> usize {
        match self {
            Self::Literal(literal) => literal.len().max(1),
            Self::Class(_) => 1,
            Self::Repeat(part, min, _) => part.least_length().saturating_mul(*min.max(&1) as usize),
            Self::Sequence(parts) => parts.iter().map(Self::least_length).fold(0, usize::saturating_add),
            Self::Choice(parts) => parts.iter().map(Self::least_length).max().unwrap_or(0),
        }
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
