//! Small changes to a member, which keep most of what made it worth keeping.

use super::simplify::replaced;
use super::{Domain, Drawer};
use crate::lang::Value;

impl Drawer<'_> {
    /// A member that differs from `value` in one part.
    pub fn mutate(&mut self, domain: &Domain, value: &Value) -> Option<Value> {
        let mut mutated = match (domain, value, value.as_list()) {
            (Domain::Unique(list), ..) => self.mutate(list, value)?,
            (Domain::Sorted(list), ..) => super::order::ascending(self.mutate(list, value)?),
            (Domain::Recursive(recursion), ..) => self.mutate(recursion.inner()?, value)?,
            (Domain::Near(near), ..) => self.reshaped(near, value.clone()),
            (Domain::Optional(inner, _), ..) if *value != Value::None => self.mutate(inner, value)?,
            (Domain::Either(kinds), ..) => {
                let made_it = |kind: &Domain| match kind {
                    Domain::ResultOf(maker, _) => maker.admitted(value).is_some(),
                    _ => kind.contains(value),
                };
                self.mutate(kinds.iter().find(|kind| made_it(kind))?, value)?
            }
            (Domain::Applied(applied, _), ..) => applied.mutated(self, value)?,
            (Domain::ResultOf(maker, _), ..) => maker.mutated(self, value)?,
            (Domain::Text(..) | Domain::Regex(_), Value::Text(text), _) => {
                let (mut letters, hints) = (text.chars().collect::<Vec<_>>(), self.hints);
                let at = self.dice.below(letters.len() + 1);
                match (self.dice.pick(hints.texts()), self.dice.below(4)) {
                    (Some(word), 0) => drop(letters.splice(at..at, word.chars())),
                    (Some(word), 1) => letters.extend(word.chars()),
                    (Some(word), 2) => {
                        drop(letters.splice(at..letters.len().min(at + word.chars().count()), word.chars()))
                    }
                    _ => {
                        letters = self.edited(
                            letters,
                            if let Domain::Text(_, alphabet) = domain { alphabet.as_deref() } else { None },
                        )
                    }
                }
                String::from_iter(letters).into()
            }
            (Domain::Bytes(_), Value::Bytes(bytes), _) => {
                let mut bytes = bytes.to_vec();
                let named =
                    self.dice.pick(self.hints.numbers_in(0.0, 255.0)).filter(|_| self.dice.percent(60));
                let (at, byte) =
                    (self.dice.below(bytes.len() + 1), named.map_or(self.dice.word() as u8, |&x| x as u8));
                bytes.splice(at..bytes.len().min(at + self.dice.below(2)), [byte]);
                Value::Bytes(bytes.into())
            }
            (Domain::List(item, _), _, Some(items)) => {
                let (mut items, at) = (items.to_vec(), self.dice.below(items.len() + 1));
                match self.dice.below(6) {
                    _ if at == items.len() => items.push(self.draw(item)?),
                    0 => items.insert(at, self.draw(item)?),
                    1 => drop(items.remove(at)),
                    _ => items[at] = self.mutate(item, &items[at])?,
                }
                Value::list(items)
            }
            (Domain::Tuple(parts), _, Some(items)) if !parts.is_empty() => {
                let at = self.dice.below(parts.len());
                Value::list(replaced(items, at, self.mutate(&parts[at], items.get(at)?)?))
            }
            (Domain::Record(parts), Value::Record(fields), _) => {
                let ((name, part), mut fields) = (self.dice.pick(parts)?, (**fields).clone());
                fields.insert(name.clone(), self.mutate(part, fields.get(name)?)?);
                Value::Record(fields.into())
            }
            _ if self.dice.percent(70) => self.draw(domain)?,
            _ => self.vary(domain, value.clone())?,
        };
        domain.admit(&mut mutated).then_some(mutated)
    }
}
