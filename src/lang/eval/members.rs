//! Objects as the items of sets and the keys of records.
//!
//! There an object equals only itself. So before such an operation, each of its members is replaced by the first
//! that is equal to it.

use indexmap::IndexSet;

use super::{Evaluator, Outcome};
use crate::lang::{Key, Recipe, Step, Value};

impl Evaluator<'_> {
    /// For each of the members, the first that equals it.
    pub(super) fn representatives(&mut self, members: Vec<Value>) -> Outcome<Vec<Value>> {
        let all = Value::list(members.iter().cloned());
        let objects = all.objects();
        if objects.is_empty() {
            return Ok(members);
        }
        let needs_worker = objects.iter().any(|it| it.has_equality || it.is_loose || it.unread.is_some());
        let asked = match needs_worker {
            true => self.operate(Recipe::new(Step::Classes, "==", std::slice::from_ref(&all)))?,
            false => None,
        };
        let first = |place: &Value| members.get(usize::try_from(place.as_i64()?).ok()?).cloned();
        match asked {
            Some(Value::Text(unread)) => Err(self.host.cannot_judge(unread)),
            Some(places) => Ok(places.as_list().unwrap_or_default().iter().filter_map(first).collect()),
            None => {
                let (mut states, mut firsts) = (IndexSet::new(), Vec::new());
                let mut found = Vec::new();
                for member in &members {
                    let (class, is_new) = states.insert_full(Key(member.to_states()));
                    if is_new {
                        firsts.push(member);
                    } else if let Some(unread) = member.objects().iter().find_map(|it| it.unread.clone()) {
                        return Err(self.host.cannot_judge(unread));
                    }
                    found.push(firsts[class].clone());
                }
                Ok(found)
            }
        }
    }

    /// Makes equal members of these collections the same: the items of lists and sets, and the keys of records.
    pub(super) fn unify(&mut self, collections: &mut [Value]) -> Outcome<()> {
        if !collections.iter().any(Value::holds_objects) {
            return Ok(());
        }
        let members = collections.iter().filter(|it| it.holds_objects() || it.as_text().is_none());
        let members = members.flat_map(|it| it.items().unwrap_or_default().into_owned()).collect();
        let mut firsts = self.representatives(members)?.into_iter();
        for collection in collections.iter_mut().filter(|it| it.as_text().is_none()) {
            let own: Vec<Value> = firsts.by_ref().take(collection.length().unwrap_or(0)).collect();
            *collection = match collection.bare() {
                Value::Record(fields) => Value::record(own.into_iter().zip(fields.values().cloned())),
                Value::Set(_) => Value::set(own),
                Value::View(_) => Value::View(own.into()),
                list if list.as_list().is_some() => Value::list(own),
                _ => continue,
            };
        }
        Ok(())
    }

    /// As [`Self::unify`], for the operands of an operator, which compares members only in sets and records.
    pub(super) fn unify_sets(&mut self, sides: &mut [Value]) -> Outcome<()> {
        let has_members =
            |side: &Value| matches!(side.bare(), Value::Set(_) | Value::View(_) | Value::Record(_));
        if sides.iter().any(has_members) { self.unify(sides) } else { Ok(()) }
    }

    /// Makes `sought` the same as the members of `collection` that equal it.
    pub(super) fn unify_with(&mut self, collection: &mut Value, sought: &mut Value) -> Outcome<()> {
        let is_keyed_plainly = matches!(collection.bare(), Value::Record(fields)
            if !fields.keys().any(|key| key.0.holds_objects()));
        if !sought.holds_objects() && (is_keyed_plainly || !collection.holds_objects()) {
            return Ok(());
        }
        let mut both = [collection.clone(), Value::list([sought.clone()])];
        self.unify(&mut both)?;
        let [unified, one] = both;
        (*collection, *sought) =
            (unified, one.as_list().and_then(<[Value]>::first).cloned().unwrap_or_default());
        Ok(())
    }

    pub(super) fn set_of(&mut self, items: Vec<Value>) -> Outcome {
        self.representatives(items).map(Value::set)
    }

    pub(super) fn record_of(&mut self, pairs: impl IntoIterator<Item = (Value, Value)>) -> Outcome {
        let (keys, fields): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        Ok(Value::record(self.representatives(keys)?.into_iter().zip(fields)))
    }
}
