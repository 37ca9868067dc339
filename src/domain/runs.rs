//! A text as runs of digits and of letters, with single signs between them. Changing a run keeps the text's shape.

use super::simplify::simpler_numbers;
use super::{Dice, Hints};
use crate::lang::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Digits,
    /// Digits with letters from `a` to `f`.
    Hexadecimal,
    Letters,
    Sign,
}

#[derive(Clone, Debug)]
pub struct Run {
    class: Class,
    pub text: String,
}

pub fn split(text: &str) -> Vec<Run> {
    let letters: Vec<char> = text.chars().collect();
    let mut runs: Vec<Run> = Vec::new();
    for word in letters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric()) {
        let is_marked = runs.last().is_some_and(|last| last.text == "#");
        let is_mixed = word.len() >= 6
            && word.iter().any(char::is_ascii_digit)
            && word.iter().any(char::is_ascii_alphabetic);
        if word.iter().all(char::is_ascii_hexdigit) && (is_marked || is_mixed) {
            runs.push(Run { class: Class::Hexadecimal, text: String::from_iter(word) });
            continue;
        }
        // A capital after a small letter starts a word.
        let continues = |a: &char, b: &char| {
            a.is_ascii_digit() == b.is_ascii_digit() && !(a.is_lowercase() && b.is_uppercase())
        };
        runs.extend(word.chunk_by(continues).map(|run| {
            let class = match run[0] {
                '0'..='9' => Class::Digits,
                letter if letter.is_alphanumeric() => Class::Letters,
                _ => Class::Sign,
            };
            Run { class, text: String::from_iter(run) }
        }));
    }
    runs
}

pub fn joined(runs: &[Run]) -> String {
    runs.iter().map(|run| run.text.as_str()).collect()
}

impl Run {
    pub fn is_number(&self) -> bool {
        matches!(self.class, Class::Digits | Class::Hexadecimal)
    }

    pub fn is_word(&self) -> bool {
        self.class == Class::Letters
    }

    /// The sign itself, or a letter for its class.
    pub fn kind(&self) -> String {
        match self.class {
            Class::Sign => &self.text,
            Class::Letters => "a",
            Class::Digits | Class::Hexadecimal => "0",
        }
        .into()
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.class == other.class && (self.class != Class::Sign || self.text == other.text)
    }

    fn with(&self, text: String) -> Self {
        Self { class: self.class, text }
    }

    /// Another run of its class, mostly of its length and case.
    pub fn another(&self, dice: &mut Dice, hints: &Hints) -> Self {
        let (mut letters, width) = (self.text.chars().collect::<Vec<_>>(), self.text.len());
        let spelt = |dice: &mut Dice, alphabet: &[u8], model: char| {
            let letter = char::from(alphabet[dice.below(alphabet.len())]);
            if model.is_uppercase() { letter.to_ascii_uppercase() } else { letter }
        };
        if let (Class::Digits, Ok(number @ ..1_000_000_000_000)) = (self.class, self.text.parse::<u64>()) {
            let limit = 10u64.saturating_pow(width as u32).min(1 << 50);
            let new = match dice.below(12) {
                0 => number + 1,
                1 => number.saturating_sub(1),
                2 => dice.below(3) as u64,
                3 => limit - 1 + dice.below(2) as u64,
                4 => dice.pick(hints.numbers_in(0.0, 10.0 * limit as f64)).map_or(10, |&named| named as u64),
                5..9 => dice.below(number as usize + number as usize / 4 + 3) as u64,
                9 if width < 4 => return self.with(dice.below(10 * limit as usize).to_string()),
                _ => dice.below(limit as usize) as u64,
            };
            // A field of two to four digits may be of fixed width, and one that starts with a zero is.
            let is_fixed = self.text.starts_with('0') || (width <= 4 && dice.percent(50));
            return self.with(format!("{new:0width$}", width = if is_fixed { width } else { 0 }));
        }
        let alphabet: &[u8] = match self.class {
            Class::Digits => b"0123456789",
            Class::Hexadecimal => b"00123456789abcdeff",
            _ => b"aabcdeeefghiijklmnoopqrrsssttuvwxyz",
        };
        let at = dice.below(letters.len());
        let model = if self.is_number() {
            letters.iter().copied().find(|it| it.is_alphabetic()).unwrap_or('a')
        } else {
            letters[at]
        };
        match dice.below(6) {
            0 if self.is_word() && letters.len() > 1 => drop(letters.remove(at)),
            1 if self.is_word() => letters.insert(at + 1, spelt(dice, alphabet, model)),
            2 | 3 => letters[at] = spelt(dice, alphabet, model),
            _ => letters
                .iter_mut()
                .for_each(|it| *it = spelt(dice, alphabet, if self.is_word() { *it } else { model })),
        }
        self.with(String::from_iter(letters))
    }

    pub fn in_another_case(&self, dice: &mut Dice) -> Self {
        let mut letters = self.text.chars();
        self.with(match dice.below(3) {
            0 => self.text.to_lowercase(),
            1 => self.text.to_uppercase(),
            _ => letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
        })
    }

    pub fn simpler(&self) -> Vec<Self> {
        let (letters, width) = (self.text.chars().collect::<Vec<_>>(), self.text.len());
        let with_each = |new: fn(char) -> char| {
            (0..letters.len())
                .map(|at| super::simplify::replaced(&letters, at, new(letters[at])))
                .map(String::from_iter)
                .collect::<Vec<_>>()
        };
        let texts: Vec<String> = match (self.class, self.text.parse::<i64>()) {
            (Class::Digits, Ok(number)) => {
                let smaller = simpler_numbers(&Value::Int(number), &Value::Int(0));
                let smaller = smaller.iter().filter_map(Value::as_i64).filter(|it| *it >= 0).chain([number]);
                smaller.flat_map(|it| [it.to_string(), format!("{it:0width$}")]).collect()
            }
            (Class::Digits | Class::Hexadecimal, _) => {
                ["0".repeat(width)].into_iter().chain(with_each(|_| '0')).collect()
            }
            (Class::Letters, _) => {
                let shorter = super::simplify::cuts(letters.len(), 1)
                    .map(|cut| super::simplify::without(&letters, cut));
                let plainer = with_each(|letter| if letter.is_uppercase() { 'A' } else { 'a' });
                ["a".into(), self.text.to_lowercase()]
                    .into_iter()
                    .chain(shorter.map(String::from_iter))
                    .chain(plainer)
                    .collect()
            }
            (Class::Sign, _) => Vec::new(),
        };
        texts.into_iter().filter(|text| *text != self.text).map(|text| self.with(text)).collect()
    }
}
