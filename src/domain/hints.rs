//! Constants from the spec and from the target's source. Bugs gather at the values that code names.

use std::sync::Arc;

use regex::regex;

use crate::lang::{Kind, Value, parse};

const MOST_NUMBERS: usize = 1000;
const MOST_TEXTS: usize = 300;
const LONGEST_TEXT: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Sorted, without repeats, and with the negative of each.
    numbers: Vec<f64>,
    texts: Vec<Arc<str>>,
}

impl Hints {
    /// Takes the number and string literals of source code in any C-like or Python-like language.
    pub fn read_source(&mut self, source: &str) {
        // Comments come first so that an apostrophe in one opens no string.
        let tokens = regex!(
            r#"(?-u)(?m:^[ \t]*(?:#[ \t]|//|/?\*[ *]))(?u:.*)|"{3}(?su:.*?)"{3}|(?u:"(?:[^"\\\n]|\\.)*")|(?u:'(?:[^'\\\n]|\\.)*')|[A-Za-z_]\w*|0[xX][0-9a-fA-F_]+|(?:\d[\d_]*\.?[\d_]*|\.\d+)(?:[eE][+-]?\d+)?"#
        );
        let is_literal = |token: &&str| token.starts_with(|c: char| c.is_ascii_digit() || ".\"'".contains(c));
        for token in tokens.find_iter(source).map(|found| found.as_str()).filter(is_literal) {
            if let Ok(Kind::Literal(value)) = parse(token).map(|expr| expr.kind) {
                self.add(&value);
            }
        }
    }

    pub fn add(&mut self, value: &Value) {
        value.for_each_leaf(&mut |leaf| match (leaf, leaf.as_f64()) {
            (_, Some(x)) if x.is_finite() && self.numbers.len() < MOST_NUMBERS => {
                for signed in [x + 0.0, -x + 0.0] {
                    if let Err(at) = self.numbers.binary_search_by(|known| known.total_cmp(&signed)) {
                        self.numbers.insert(at, signed);
                    }
                }
            }
            (Value::Text(text), _)
                if (1..=LONGEST_TEXT).contains(&text.len())
                    && self.texts.len() < MOST_TEXTS
                    && !self.texts.contains(text) =>
            {
                self.texts.push(text.clone());
            }
            _ => {}
        });
    }

    pub fn merge(&mut self, other: &Self) {
        self.numbers.extend(&other.numbers);
        self.numbers.sort_by(f64::total_cmp);
        self.numbers.dedup();
        self.texts.extend(other.texts.iter().cloned());
    }

    pub fn numbers_in(&self, lo: f64, hi: f64) -> &[f64] {
        let start = self.numbers.partition_point(|&x| x < lo);
        &self.numbers[start..self.numbers.partition_point(|&x| x <= hi).max(start)]
    }

    pub fn texts(&self) -> &[Arc<str>] {
        &self.texts
    }
}
