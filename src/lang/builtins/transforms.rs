//! Small changes to text and to pictures that a model's answer should survive. A seed fixes each.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::{Arguments, Builtin, general};
use crate::lang::access::position;
use crate::lang::{Fallible, Fault, Value};

pub const TABLE: &[Builtin] = &[
    general("typo", 2, 2, typo),
    general("swap_words", 2, 2, swap_words),
    general("add_whitespace", 2, 2, add_whitespace),
    general("flip", 1, 2, |a| {
        let axis = position(a.optional(1, "axis").unwrap_or(&Value::Int(1)), a[0].shape().len())?;
        Ok(flipped(&a[0], axis))
    })
    .with(&["axis"]),
    general("brighten", 2, 2, |a| {
        let amount = a[1].number()?;
        shifted(&a[0], || amount)
    }),
    general("add_noise", 3, 3, |a| {
        let (amount, mut words) = (a[1].number()?, SplitMix64::seed_from_u64(a[2].index()? as u64));
        shifted(&a[0], || amount * (words.next_u64() as i64 as f64 / i64::MAX as f64))
    }),
];

/// The text's letters, and a source of numbers below a bound.
fn letters_and_dice(args: &Arguments<'_>) -> Fallible<(Vec<char>, impl FnMut(usize) -> usize)> {
    let mut words = SplitMix64::seed_from_u64(args[1].index()? as u64);
    Ok((args[0].text()?.chars().collect(), move |bound: usize| {
        (words.next_u64() % bound.max(1) as u64) as usize
    }))
}

/// One letter is dropped, doubled, or swapped with the next. A word keeps its first letter, so it can still be read.
fn typo(args: &Arguments<'_>) -> Fallible<Value> {
    let (mut letters, mut below) = letters_and_dice(args)?;
    let is_inner = |&at: &usize| letters[at - 1..=at + 1].iter().all(|c| c.is_alphabetic());
    let places: Vec<usize> = (1..letters.len().saturating_sub(1)).filter(is_inner).collect();
    if let Some(&at) = places.get(below(places.len())) {
        match below(3) {
            0 if letters[at] != letters[at + 1] => letters.swap(at, at + 1),
            1 => drop(letters.remove(at)),
            _ => letters.insert(at, letters[at]),
        }
    }
    Ok(String::from_iter(letters).into())
}

/// Two neighbouring words change places, and the spaces stay.
fn swap_words(args: &Arguments<'_>) -> Fallible<Value> {
    let (letters, mut below) = letters_and_dice(args)?;
    let mut runs: Vec<&[char]> = letters.chunk_by(|a, b| a.is_whitespace() == b.is_whitespace()).collect();
    let places: Vec<usize> =
        (2..runs.len()).filter(|&at| !runs[at][0].is_whitespace() && runs[at] != runs[at - 2]).collect();
    if let Some(&at) = places.get(below(places.len())) {
        runs.swap(at - 2, at);
    }
    Ok(String::from_iter(runs.concat()).into())
}

/// A space, a tab or a line break, at an end or beside other whitespace.
fn add_whitespace(args: &Arguments<'_>) -> Fallible<Value> {
    let (mut letters, mut below) = letters_and_dice(args)?;
    let places: Vec<usize> = (0..=letters.len())
        .filter(|&at| at == 0 || letters.get(at).is_none_or(|c| c.is_whitespace()))
        .collect();
    letters.insert(places[below(places.len())], [' ', ' ', '\t', '\n'][below(4)]);
    Ok(String::from_iter(letters).into())
}

fn flipped(subject: &Value, axis: usize) -> Value {
    let items = subject.as_list().unwrap_or_default().iter();
    match axis {
        0 => subject.like(items.rev().cloned()),
        _ => subject.like(items.map(|item| flipped(item, axis - 1))),
    }
}

/// Each number moves by `amount`, and stays from 0 to 255 if it is whole, or else from 0 to 1.
fn shifted(picture: &Value, mut amount: impl FnMut() -> f64) -> Fallible<Value> {
    if !picture.has_only_shades() {
        return Err(Fault::new("a picture holds whole numbers from 0 to 255, or floats from 0 to 1"));
    }
    Ok(picture.map_leaves(&mut |leaf| {
        let moved = leaf.as_f64().unwrap_or_default() + amount();
        if leaf.is_float() {
            Value::Float(moved.clamp(0.0, 1.0))
        } else {
            Value::Int(moved.round().clamp(0.0, 255.0) as i64)
        }
    }))
}
