//! `mumt failures`, for a person.

use super::style::{counted, plain};
use crate::check::{Failure, Suspect};
use crate::commands::failures::{Entry, Listing};
use crate::diamond::store::Saved;

const VALUE_WIDTH: usize = 200;

pub fn listing(Listing { entries, is_cleared }: &Listing) -> String {
    let suspects = entries.iter().filter(|(_, entry)| matches!(entry, Entry::Suspect(_))).count() as u64;
    let mut total = counted(entries.len() as u64 - suspects, "saved failure");
    total.extend((suspects > 0).then(|| format!(" and {}", counted(suspects, "suspect"))));
    if *is_cleared {
        return format!("Cleared {total}.");
    }
    let lines = entries.iter().map(|(file, entry)| plain(format!("{}  {}", file.display(), words(entry))));
    Vec::from_iter(lines.chain([total])).join("\n")
}

fn words(entry: &Entry) -> String {
    match entry {
        Entry::Failure(relation, Failure { holds, status, vars }) => {
            format!("{relation}: {status}  {holds}  at {}", vars.abridged(VALUE_WIDTH))
        }
        Entry::Expression(Saved { expression, at, node, level, cause, relation, inputs }) => {
            let breach = relation.as_ref().map(|holds| format!("; breaks {holds} at {inputs}"));
            format!("{expression} at {at}: {cause} in {node} (level {level}){}", breach.unwrap_or_default())
        }
        Entry::Suspect(Suspect { name, holds, inputs, .. }) => {
            format!("{name}: suspect  {holds}  at {}", inputs.abridged(VALUE_WIDTH))
        }
    }
}
