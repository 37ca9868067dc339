//! Joins what the page changed in a relation with what its file changed meanwhile.

use indexmap::IndexMap;
use serde::Serialize;

use super::form::{Form, entries};

/// Where both have changed one thing in different ways. An empty side has removed it.
#[derive(Debug, PartialEq, Serialize)]
pub struct Conflict {
    field: &'static str,
    in_file: String,
    in_page: String,
}

#[derive(Serialize)]
pub struct Merged {
    /// It has the page's side of each conflict.
    form: Form,
    conflicts: Vec<Conflict>,
}

/// `base` is the relation as the page read it.
pub fn merge(base: &Form, page: &Form, file: &Form) -> Merged {
    let (mut form, mut conflicts) = (Form::default(), Vec::new());
    let sides = [base, page, file].map(|own| own.clone().fields().map(|(_, text)| text.clone()));
    for (at, (field, text)) in form.fields().into_iter().enumerate() {
        let mut choose = |[base, page, file]: [&str; 3]| {
            let is_conflict = page != base && file != base && page != file;
            conflicts.extend(is_conflict.then(|| Conflict {
                field,
                in_file: file.into(),
                in_page: page.into(),
            }));
            (if page == base { file } else { page }).to_string()
        };
        let texts = sides.each_ref().map(|side| side[at].as_str());
        *text = if Form::LISTS.contains(&field) { merge_entries(texts, choose) } else { choose(texts) };
    }
    Merged { form, conflicts }
}

/// Entries are matched by their names. Their order is the file's, unless only the page has changed it.
fn merge_entries(texts: [&str; 3], mut choose: impl FnMut([&str; 3]) -> String) -> String {
    let named = |text: &str| {
        let mut all = IndexMap::<String, String>::new();
        for entry in entries(text, &[]) {
            let own =
                all.entry(entry.split([':', '=']).next().unwrap_or_default().trim().into()).or_default();
            *own += &if own.is_empty() { entry } else { format!("\n{entry}") };
        }
        all
    };
    let [base, page, file] = &texts.map(named);
    let keeps_order = file
        .keys()
        .filter(|name| base.contains_key(*name))
        .eq(base.keys().filter(|name| file.contains_key(*name)));
    let (first, second) = if keeps_order { (page, file) } else { (file, page) };
    let (mut names, mut next) = (Vec::from_iter(first.keys()), 0);
    for name in second.keys() {
        // A new entry may use those before it, so it follows them all.
        match names.iter().position(|known| *known == name) {
            Some(at) => next = next.max(at + 1),
            None => {
                names.insert(next, name);
                next += 1;
            }
        }
    }
    let chosen = names
        .into_iter()
        .map(|name| choose([base, page, file].map(|side| side.get(name).map_or("", String::as_str))));
    Vec::from_iter(chosen.filter(|entry| !entry.is_empty())).join("\n")
}
