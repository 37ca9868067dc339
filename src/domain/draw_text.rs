//! Draws text and bytes: repeated letters, near copies of earlier text, and words from the source.

use super::draw::{Drawer, Mood};
use super::{Lengths, Pattern};

const LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
/// An accent, letters whose case changes their length, a wide one, an emoji, a combining mark, white space.
const UNUSUAL: [char; 10] = ['é', 'É', 'ß', 'İ', '中', '😀', '\u{301}', '\u{a0}', '\n', '\t'];

impl Drawer<'_> {
    pub(super) fn text(&mut self, lengths: Lengths, alphabet: Option<&[char]>) -> String {
        let earlier = self.dice.pick(&self.texts).cloned();
        let length = self.length(lengths, earlier.as_ref().map(Vec::len));
        let tactic = if self.mood == Mood::Uniform { 99 } else { self.dice.below(100) };
        let mut text = match (tactic, earlier) {
            (0..8, Some(earlier)) => earlier,
            (8..40, Some(earlier)) => self.edited(earlier, alphabet),
            (40..55, _) => self.around_word(length, alphabet),
            _ => self.fresh(length, alphabet),
        };
        if let Some(alphabet) = alphabet {
            text.retain(|c| alphabet.contains(c));
        }
        text.truncate(lengths.max);
        while text.len() < lengths.min {
            text.push(self.letter(alphabet));
        }
        let result = text.iter().collect();
        self.texts.push(text);
        result
    }

    fn letter(&mut self, alphabet: Option<&[char]>) -> char {
        let letter = match (alphabet, self.dice.below(100)) {
            (Some(alphabet), _) => self.dice.pick(alphabet).copied(),
            (_, 0..55) => self.dice.pick(LOWER).map(|&byte| byte.into()),
            (_, 55..63) => Some(' '),
            (_, 63..70) => char::from_digit(self.dice.below(10) as u32, 10),
            (_, 70..97) => Some((self.dice.between(32, 126) as u8).into()),
            _ => self.dice.pick(&UNUSUAL).copied(),
        };
        letter.unwrap_or('a')
    }

    fn fresh(&mut self, length: usize, alphabet: Option<&[char]>) -> Vec<char> {
        // With a high chance to repeat, the text is spelt in two or three letters.
        let repeats = match self.mood {
            Mood::Uniform => 0,
            Mood::Small => 90,
            Mood::Mixed => [10, 35, 70][self.dice.below(3)],
        };
        let mut text: Vec<char> = Vec::with_capacity(length);
        for _ in 0..length {
            let repeated = match self.dice.percent(repeats) && self.letters.len() > 1 {
                true if self.dice.percent(30) => text.last().copied(),
                true => self.dice.pick(&self.letters).copied(),
                false => None,
            };
            let letter =
                repeated.filter(|c| alphabet.is_none_or(|all| all.contains(c))).unwrap_or_else(|| {
                    let letter = self.letter(alphabet);
                    self.letters.push(letter);
                    letter
                });
            text.push(letter);
        }
        text
    }

    /// `text` after one to three typing mistakes.
    pub(super) fn edited(&mut self, mut text: Vec<char>, alphabet: Option<&[char]>) -> Vec<char> {
        for _ in 0..=self.dice.below(3) {
            let at = self.dice.below(text.len());
            match self.dice.below(7) {
                _ if text.is_empty() => text.push(self.letter(alphabet)),
                0 => text[at] = self.letter(alphabet),
                1 => text.insert(at, text[at]),
                2 => drop(text.remove(at)),
                3 if at > 0 => text.swap(at - 1, at),
                4 => text.truncate(at + 1),
                5 if alphabet.is_none() => text[at] = text[at].to_ascii_uppercase(),
                _ => text.insert(self.dice.below(text.len() + 1), self.letter(alphabet)),
            }
        }
        text
    }

    /// A string from the source: alone, or at the start, the end or the middle of other text.
    fn around_word(&mut self, length: usize, alphabet: Option<&[char]>) -> Vec<char> {
        let hints = self.hints;
        let spelt = |word: &&str| alphabet.is_none_or(|all| word.chars().all(|c| all.contains(&c)));
        let word = (0..4).filter_map(|_| self.dice.pick(hints.texts())).map(|word| &**word).find(spelt);
        let word: Vec<char> = word.unwrap_or_default().chars().collect();
        if !word.is_empty() && self.dice.percent(35) {
            return word;
        }
        let mut text = self.fresh(length.saturating_sub(word.len()), alphabet);
        let at = [0, text.len(), self.dice.below(text.len() + 1)][self.dice.below(3)];
        text.splice(at..at, word);
        text
    }

    pub(super) fn bytes(&mut self, lengths: Lengths) -> Vec<u8> {
        let (length, style) = (self.length(lengths, None), self.dice.below(4));
        let byte = |_| match style {
            0 => self.dice.between(32, 126) as u8,
            1 if self.dice.percent(60) => [0, 0, 255, 128, 127, b'\n'][self.dice.below(6)],
            _ => self.dice.word() as u8,
        };
        (0..length).map(byte).collect()
    }

    pub(super) fn matching(&mut self, pattern: &Pattern) -> Option<String> {
        let known = match self.dice.below(100) {
            _ if self.mood == Mood::Uniform => None,
            0..8 => self.dice.pick(&self.texts).map(|text| text.iter().collect()),
            8..25 => {
                self.dice.pick(&self.texts).cloned().map(|text| self.edited(text, None).iter().collect())
            }
            25..33 => self.dice.pick(self.hints.texts()).map(|word| word.to_string()),
            _ => None,
        };
        let favours_ends = self.mood != Mood::Uniform;
        let drawn = std::iter::repeat_with(|| pattern.draw(&mut self.dice, favours_ends)).take(20).flatten();
        let text: String = known.into_iter().chain(drawn).find(|text| pattern.matches(text))?;
        self.texts.push(text.chars().collect());
        Some(text)
    }
}
