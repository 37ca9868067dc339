//! Draws values. Numbers and text have files of their own; this one has the structures.
//!
//! Many bugs need two things to coincide: equal sides, a repeated item, a near miss. So a
//! [`Drawer`] remembers what it drew for the attempt and often goes back to it.

use std::sync::Arc;

use super::applied::Applied;
use super::{Dice, Domain, Hints, Lengths};
use crate::lang::{Key, Record, Set, Step, Value, compare};

/// What holds for a whole attempt. Some bugs need every number to be plain, or every one small.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mood {
    Uniform,
    Small,
    Mixed,
}

pub struct Drawer<'a> {
    pub dice: Dice,
    pub(super) hints: &'a Hints,
    pub(super) mood: Mood,
    pub(super) numbers: Vec<f64>,
    pub(super) texts: Vec<Vec<char>>,
    pub(super) letters: Vec<char>,
    lists: Vec<Value>,
    recipes: Vec<Value>,
    /// The place of the example that the last `near` started from.
    pub(super) example: Option<usize>,
    /// Inside a recursive domain: how deep the draw is, and how many more nodes it may have.
    pub(super) depth: usize,
    pub(super) nodes_left: usize,
}

impl<'a> Drawer<'a> {
    pub fn new(hints: &'a Hints) -> Self {
        let (numbers, texts, letters, lists, recipes, example) = Default::default();
        Self {
            dice: Dice::new(0, 0),
            hints,
            mood: Mood::Mixed,
            numbers,
            texts,
            letters,
            lists,
            recipes,
            example,
            depth: 0,
            nodes_left: 0,
        }
    }

    /// Starts an attempt, forgetting the last.
    #[inline]
    pub fn begin(&mut self, dice: Dice) {
        self.dice = dice;
        self.numbers.clear();
        self.texts.clear();
        self.letters.clear();
        self.lists.clear();
        self.recipes.clear();
        self.example = None;
        self.mood = match self.dice.below(100) {
            0..22 => Mood::Uniform,
            22..32 => Mood::Small,
            _ => Mood::Mixed,
        };
    }

    /// Keeps the attempt to ordinary values: no bounds, ties or round numbers but by chance.
    pub fn keep_plain(&mut self) {
        self.mood = Mood::Uniform;
    }

    /// `None` if no member was found, as for a pattern that nothing matches.
    #[inline]
    pub fn draw(&mut self, domain: &Domain) -> Option<Value> {
        match domain {
            Domain::Float { lo, hi, places } => Some(Value::Float(self.float(*lo, *hi, *places))),
            Domain::Int(lo, hi) => Some(Value::Int(self.int(*lo, *hi))),
            _ => self.other(domain),
        }
    }

    /// `value` itself, a member near it, or a fresh one.
    pub fn vary(&mut self, domain: &Domain, value: Value) -> Option<Value> {
        let mut varied = match (self.dice.below(10), &value, domain) {
            (0..4, ..) => value,
            (4..9, Value::Text(text), Domain::Text(_, alphabet)) => {
                String::from_iter(self.edited(text.chars().collect(), alphabet.as_deref())).into()
            }
            (4..9, _, Domain::Near(near)) => self.reshaped(near, value),
            (4..9, ..) => {
                let place = self.dice.below(value.own_leaves().len());
                let change = self.dice.sign() * self.dice.magnitude(1e-3, 1.0);
                let moved = |at: usize, leaf: &Value| {
                    let x = leaf.as_f64().filter(|_| at == place && leaf.is_number())?;
                    let whole = x + (x * change).round() + change.signum();
                    Some(Value::Float(if leaf.is_float() { x * (1.0 + change) } else { whole }))
                };
                Value::with_leaves(&[value], moved).remove(0)
            }
            _ => return self.draw(domain),
        };
        if let Domain::ResultOf(maker, _) = domain {
            return maker.admitted(&varied).or_else(|| maker.draw(self));
        }
        if domain.admit(&mut varied) { Some(varied) } else { self.draw(domain) }
    }

    fn other(&mut self, domain: &Domain) -> Option<Value> {
        if self.must_end()
            && let Some(ending) = self.ending(domain)
        {
            return ending;
        }
        Some(match domain {
            Domain::Float { .. } | Domain::Int(..) => self.draw(domain)?,
            Domain::Big(lo, hi) => self.big(lo, hi).into(),
            Domain::Decimal(units, places) => self.decimal(domain, units, *places)?,
            Domain::Date(units) => self.date(domain, units)?,
            Domain::Array(lists, dtype) => self.draw(lists)?.to_array(dtype),
            Domain::Bool => Value::Bool(self.dice.percent(50)),
            Domain::OneOf(options) => self.dice.pick(options)?.clone(),
            Domain::Text(lengths, alphabet) => self.text(*lengths, alphabet.as_deref()).into(),
            Domain::Bytes(lengths) => Value::Bytes(self.bytes(*lengths).into()),
            Domain::Regex(pattern) => self.matching(pattern)?.into(),
            Domain::List(item, lengths) => self.list(domain, item, *lengths)?,
            Domain::Tuple(parts) => {
                Value::List(parts.iter().map(|part| self.draw(part)).collect::<Option<_>>()?)
            }
            Domain::Record(parts) => self.record(parts)?,
            Domain::Either(kinds) => {
                let kind = self.dice.pick(kinds)?;
                self.draw(kind)?
            }
            Domain::Moment(moments) => self.moment(moments)?,
            Domain::Duration(lo, hi, step) => self.duration(*lo, *hi, *step),
            Domain::Frame(rows) => self.draw(rows)?,
            Domain::Unique(list) => self.unique(list)?,
            Domain::Sorted(list) => super::order::ascending(self.draw(list)?),
            Domain::EditOf(original) => self.edit_of(original)?,
            Domain::Calls(sequence) => self.sequence(sequence)?,
            Domain::Applied(applied, _) => self.applied(applied)?,
            Domain::Recursive(recursion) => self.recursive(recursion)?,
            Domain::Near(near) => self.near(near),
            Domain::Json => self.draw(&super::json::USUAL)?,
            Domain::ResultOf(maker, _) => self.result_of(domain, maker)?,
            Domain::Corpus(corpus, _) => corpus.in_turn(self.dice.below(corpus.items.len()) as u64),
            Domain::Dict(keys, values, lengths) => {
                let (wanted, mut fields) = (self.length(*lengths, None), Record::default());
                // Keys repeat, so more are tried.
                for _ in 0..4 * wanted {
                    if fields.len() < wanted {
                        fields.insert(Key(self.draw(keys)?), self.draw(values)?);
                    }
                }
                lengths.allow(fields.len()).then(|| Value::Record(fields.into()))?
            }
            Domain::Options(parts) => {
                let given: Vec<_> = parts.iter().filter(|_| self.dice.percent(40)).collect();
                self.record(given)?
            }
            Domain::Optional(_, absent) if self.dice.percent((*absent).into()) => Value::None,
            Domain::Optional(inner, _) => self.draw(inner)?,
        })
    }

    fn record<'p>(&mut self, parts: impl IntoIterator<Item = &'p (Key, Arc<Domain>)>) -> Option<Value> {
        let fields = parts.into_iter().map(|(name, part)| Some((name.clone(), self.draw(part)?)));
        Some(Value::Record(Arc::new(fields.collect::<Option<_>>()?)))
    }

    /// A list as any other, with fresh items for those that repeat.
    fn unique(&mut self, list: &Domain) -> Option<Value> {
        let (Domain::List(item, lengths), drawn) = (list, self.draw(list)?) else { return None };
        let drawn = drawn.as_list()?;
        let mut items: Set = drawn.iter().cloned().map(Key).collect();
        // Special values repeat, so the later tries are plain.
        let (mood, tries) = (self.mood, if items.len() < lengths.min { 30 } else { 2 } * drawn.len());
        for turn in 0..tries {
            if items.len() < drawn.len() {
                self.mood = if turn > drawn.len() { Mood::Uniform } else { mood };
                items.extend(self.draw(item).map(Key));
            }
        }
        self.mood = mood;
        lengths.allow(items.len()).then(|| Value::list(items.into_iter().map(|item| item.0)))
    }

    /// An item of a list that this attempt has drawn, if it is a member.
    pub(super) fn earlier_item(&mut self, domain: &Domain) -> Option<Value> {
        let items = self.dice.pick(&self.lists)?.as_list()?;
        let mut item = self.dice.pick(items)?.clone();
        domain.admit(&mut item).then_some(item)
    }

    /// Laws of equality need two objects that are alike.
    fn result_of(&mut self, domain: &Domain, maker: &super::Maker) -> Option<Value> {
        let earlier = self.dice.pick(&self.recipes).and_then(|recipe| maker.admitted(recipe));
        let recipe = match earlier.filter(|_| self.mood != Mood::Uniform && self.dice.percent(16)) {
            Some(same) => self.vary(domain, same)?,
            None => maker.draw(self)?,
        };
        self.recipes.push(recipe.clone());
        Some(recipe)
    }

    /// Two sequences would seldom agree by chance, so one is often an edit of an earlier one.
    fn applied(&mut self, applied: &Applied) -> Option<Value> {
        let is_used = |recipe: &&Value| recipe.as_recipe().is_some_and(|recipe| recipe.step == Step::Apply);
        let earlier = self.recipes.iter().rfind(is_used).and_then(|recipe| applied.admitted(recipe));
        let alike = earlier.filter(|_| self.mood != Mood::Uniform && self.dice.percent(50));
        let drawn = alike.and_then(|same| applied.mutated(self, &same)).or_else(|| applied.draw(self))?;
        self.recipes.push(drawn.clone());
        Some(drawn)
    }

    /// Mostly short, since short inputs are quick and show most bugs; but every length has a chance.
    pub(super) fn length(&mut self, Lengths { min, max }: Lengths, earlier: Option<usize>) -> usize {
        let room = max - min;
        let length = match self.dice.below(100) {
            0..40 => min + self.dice.below(room.min(8) + 1),
            40..55 => earlier.unwrap_or_else(|| min + self.dice.below(room.min(16) + 1)),
            55..62 => min,
            62..68 => {
                let named = self.dice.pick(self.hints.numbers_in(min as f64, max as f64));
                (named.map_or(min, |&x| x as usize) + self.dice.below(3)).saturating_sub(1)
            }
            68..71 => max,
            // In a very wide range these would take nearly all of the time.
            71..90 if room <= 200 => min + self.dice.below(room + 1),
            _ => min + self.dice.magnitude(1.0, room as f64 + 1.0) as usize,
        };
        length.clamp(min, max)
    }

    fn list(&mut self, domain: &Domain, item: &Domain, lengths: Lengths) -> Option<Value> {
        let earlier = self.dice.pick(&self.lists).cloned();
        if self.mood == Mood::Mixed
            && self.dice.percent(8)
            && let Some(mut copy) = earlier.clone()
            && domain.admit(&mut copy)
        {
            return Some(copy);
        }
        let length = self.length(lengths, earlier.and_then(|list| list.length()));
        let repeats = match self.dice.below(100) {
            _ if self.mood == Mood::Uniform => 0,
            0..4 => 100,
            4..24 => 50,
            _ => 5,
        };
        let mut items: Vec<Value> = Vec::with_capacity(length);
        for _ in 0..length {
            let repeated = if self.dice.percent(repeats) { self.dice.pick(&items).cloned() } else { None };
            items.push(repeated.or_else(|| self.draw(item))?);
        }
        let is_ordered = item.range().is_some() || matches!(item, Domain::Text(..) | Domain::Regex(_));
        if is_ordered && self.dice.percent(16) {
            items.sort_by(|a, b| compare::order(a, b).unwrap_or(std::cmp::Ordering::Equal));
            if self.dice.percent(30) {
                items.reverse();
            }
        }
        let list = Value::List(items.into());
        self.lists.push(list.clone());
        Some(list)
    }
}
