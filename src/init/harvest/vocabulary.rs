//! The words and regular expressions with which a function, and those that it calls, look at their arguments.

use std::cell::OnceCell;

use indexmap::IndexSet;

use crate::lang::Value;
use crate::languages::reading::{Code, Reading, regex};
use crate::languages::{Body, Meaning, Names, Signatures};

const MOST_WORDS: usize = 60;
const MOST_PATTERNS: usize = 4;
const MOST_FUNCTIONS: usize = 25;
const LONGEST_WORD: usize = 40;

/// Those nearest to a function come first: its own, and then those of what it calls.
pub fn add(listing: &mut Signatures, reading: &Reading) {
    let read: Vec<OnceCell<Mentions<'_>>> = listing.bodies.iter().map(|_| OnceCell::new()).collect();
    for signature in &mut listing.functions {
        let mut reached: IndexSet<usize> = signature.bodies.iter().copied().collect();
        let (mut words, mut patterns) = (IndexSet::new(), IndexSet::new());
        for turn in 0..MOST_FUNCTIONS {
            let Some((body, cell)) =
                reached.get_index(turn).and_then(|&at| listing.bodies.get(at).zip(read.get(at)))
            else {
                break;
            };
            let own = cell.get_or_init(|| Mentions::of(body, reading));
            words.extend(own.words.iter().take(MOST_WORDS / 2));
            // Tables take turns, so that a long one does not crowd out the rest.
            words.extend(
                (0..MOST_WORDS).flat_map(|at| own.tables.iter().filter_map(move |table| table.get(at))),
            );
            words.extend(&own.words);
            patterns.extend(&own.patterns);
            reached.extend(&own.callees);
        }
        // One that describes a whole text says more than one that finds a part.
        patterns.sort_by_key(|pattern| !(pattern.starts_with('^') && pattern.ends_with('$')));
        signature.words = words.into_iter().take(MOST_WORDS).cloned().collect();
        signature.patterns = patterns.into_iter().take(MOST_PATTERNS).cloned().collect();
    }
}

/// What one function's own body names.
struct Mentions<'a> {
    searches: &'a [&'a str],
    names: Names,
    words: IndexSet<String>,
    tables: Vec<Vec<String>>,
    patterns: Vec<String>,
    callees: Vec<usize>,
}

impl<'a> Mentions<'a> {
    fn of(body: &Body, reading: &'a Reading) -> Self {
        let (words, tables, patterns, callees) = Default::default();
        let mut mentions =
            Self { searches: reading.searches, names: body.names.clone(), words, tables, patterns, callees };
        mentions.note(&(reading.function)(&body.source));
        mentions
    }

    fn meaning(&self, code: &Code) -> Option<Meaning> {
        let value =
            |part: &Code| if let Meaning::Value(value) = self.meaning(part)? { Some(value) } else { None };
        match code {
            Code::Name(_) | Code::Member(..) => self.names.get(&code.path()?.join(".")).cloned(),
            Code::Index(parts) => {
                let (Meaning::Table(entries), key) = (self.meaning(&parts[0])?, value(&parts[1])?) else {
                    return None;
                };
                entries.into_iter().find(|(own, _)| *own == key).map(|(_, held)| held)
            }
            Code::List(items) | Code::Set(items) => {
                let entry = |(at, item): (usize, &Code)| Some((at.into(), self.meaning(item)?));
                Some(Meaning::Table(items.iter().enumerate().filter_map(entry).collect()))
            }
            Code::Record(pairs) => {
                let entry = |pair: &Code| Some((value(pair.parts().first()?)?, Meaning::Own));
                Some(Meaning::Table(pairs.iter().filter_map(entry).collect()))
            }
            Code::Pattern(parts) => {
                let texts = parts.iter().map(|part| value(part)?.as_text().map(String::from));
                texts.collect::<Option<String>>().map(Meaning::Pattern)
            }
            _ => code.computed(&mut |part| value(part)).map(Meaning::Value),
        }
    }

    fn note(&mut self, code: &Code) {
        match code {
            Code::Assign(sides) => {
                let [target, value] = &**sides;
                self.note(value);
                if let (Code::Name(name), Code::Literal(_) | Code::List(_) | Code::Set(_) | Code::Record(_)) =
                    (target, value)
                {
                    self.names.extend(self.meaning(value).map(|meaning| (name.clone(), meaning)));
                }
                return;
            }
            Code::Name(_) | Code::Member(..) | Code::Index(_) | Code::Pattern(_)
                if self.note_meaning(code) =>
            {
                return;
            }
            Code::Comparison(sides) => sides.iter().for_each(|side| self.note_words(side)),
            Code::Index(parts) => {
                self.note_meaning(&parts[0]);
                self.note_words(&parts[1]);
            }
            Code::Call(callee, args) => match (&**callee, args.first()) {
                (Code::Member(owner, method), Some(sought)) if self.searches.contains(&method.as_str()) => {
                    self.note_meaning(owner);
                    self.note_words(sought);
                }
                // A helper may compile the pattern.
                (_, Some(first))
                    if let Some(Meaning::Value(Value::Text(text))) = self.meaning(first)
                        && text.contains("(?") =>
                {
                    self.patterns.extend(portable(&text));
                }
                _ => {}
            },
            _ => {}
        }
        code.parts().into_iter().for_each(|part| self.note(part));
    }

    /// Whether the code stands for something known.
    fn note_meaning(&mut self, code: &Code) -> bool {
        match self.meaning(code) {
            Some(Meaning::Body(callee)) => self.callees.push(callee),
            Some(Meaning::Value(_)) => {}
            Some(meaning) => {
                let table = self.texts(&meaning);
                self.tables.extend((!self.tables.contains(&table)).then_some(table));
            }
            None => return false,
        }
        true
    }

    fn note_words(&mut self, code: &Code) {
        let words = self.meaning(code).map(|meaning| self.texts(&meaning));
        self.words.extend(words.unwrap_or_default());
    }

    /// A text, or a table's keys or items. The patterns among them are noted on the way.
    fn texts(&mut self, meaning: &Meaning) -> Vec<String> {
        match meaning {
            Meaning::Pattern(pattern) => self.patterns.extend(portable(pattern)),
            Meaning::Value(Value::Text(text)) if regex!(r"^(\(\?|\^)...").is_match(text) => {
                self.patterns.extend(portable(text))
            }
            Meaning::Value(Value::Text(text))
                if (1..=LONGEST_WORD).contains(&text.chars().count()) && !text.contains(char::is_control) =>
            {
                return vec![text.to_string()];
            }
            Meaning::Table(entries) => {
                let keys = entries.iter().map(|(key, _)| Meaning::Value(key.clone()));
                // What a key is translated to is a result, and no input.
                let held = entries
                    .iter()
                    .filter(|(key, held)| key.as_text().is_none() || !matches!(held, Meaning::Value(_)));
                return keys
                    .chain(held.map(|(_, held)| held.clone()))
                    .flat_map(|part| self.texts(&part))
                    .collect();
            }
            _ => {}
        }
        Vec::new()
    }
}

/// In Python's syntax, with no flags. Most only let a pattern match more, so what matches without them still does.
fn portable(pattern: &str) -> Option<String> {
    let flags = regex!(r"^(\(\?[aiLmsux]+\))*").find(pattern)?.as_str();
    let is_verbose = flags.contains('x');
    let part = regex!(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?<\w|(?<ignored>\(\?#[^)]*\)|\s+|#[^\n]*)");
    let plain = part.replace_all(&pattern[flags.len()..], |found: &regex::Captures<'_>| match &found[0] {
        _ if is_verbose && found.name("ignored").is_some() => String::new(),
        r"\/" => "/".into(),
        text => text.strip_prefix("(?<").map_or(text.into(), |name| format!("(?P<{name}")),
    });
    let is_foreign = regex!(r"(?i)\\[pkc]|\\u\{|\\ud[89a-f]|\[\^\]").is_match(&plain);
    if is_foreign {
        log::debug!("no texts are drawn for the pattern `{plain}`, whose syntax is not supported");
    }
    (!is_foreign && plain.len() > 2).then(|| plain.into())
}
