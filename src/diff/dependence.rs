//! Whether a change rests on a parameter, as far as the words of a function's lines tell.

use std::collections::HashSet;

use super::changes::{Changes, Id};
use crate::languages::reading::regex;

fn words(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"[\w$]+").find_iter(text).map(|word| word.as_str())
}

/// What no drawn input sets: a function's `**keywords`, and the environment.
pub fn never_given(changes: &Changes, own: Id) -> Vec<String> {
    let (text, definition) = (&changes.files[own.0].source.text, changes.definition(own));
    let end = definition.statements.first().map_or(*definition.lines.end(), |first| *first.start());
    let head = Vec::from_iter(text.lines().take(end).skip(definition.lines.start() - 1)).join("\n");
    let keywords = regex!(r"[(,]\s*\*\*(\w+)").captures(&head).map(|found| found[1].to_string());
    keywords.into_iter().chain(["environ", "getenv", "process"].map(String::from)).collect()
}

/// Whether the parameter, or a variable that is set from it, is on a changed line of the function `own`, or on one that
/// names another of the `near` changes.
pub fn rests_on(changes: &Changes, own: Id, near: &[Id], param: &str) -> bool {
    let (text, definition) = (&changes.files[own.0].source.text, changes.definition(own));
    let edited = changes.changed.get(&own).map(|change| &change.written);
    let helpers = HashSet::<&str>::from_iter(
        near.iter().filter(|id| **id != own).map(|id| changes.definition(*id).name.as_str()),
    );
    let is_in_body =
        |number: &usize| definition.statements.iter().any(|statement| statement.contains(number));
    let mut dependent = HashSet::from([param]);
    for (number, line) in (1..)
        .zip(text.lines())
        .filter(|(number, _)| is_in_body(number) && !definition.remarks.contains(number))
    {
        if !words(line).any(|word| dependent.contains(word)) {
            continue;
        }
        if edited.is_some_and(|edited| edited.contains(&number))
            || words(line).any(|word| helpers.contains(word))
        {
            return true;
        }
        let assigned =
            regex!(r"^\s*(?:const |let |var )?([\w$\s,{}\[\]]+?)\s*(?::[^=]+)?=[^=]").captures(line);
        dependent.extend(
            assigned.and_then(|found| found.get(1)).into_iter().flat_map(|names| words(names.as_str())),
        );
    }
    false
}
