//! What changed lines are about, as far as their words tell. It only suggests further inputs.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use regex::Regex;

use crate::languages::reading::regex;
use crate::languages::syntax::{Syntax, Topic};

#[derive(Default)]
pub struct Concerns {
    /// Those that the old lines and the new ones speak of in other words.
    pub topics: Vec<Topic>,
    /// The code around the change looks out for `undefined`.
    pub expects_undefined: bool,
    /// A variable, and a field that is read from it.
    pub fields: IndexSet<[String; 2]>,
    /// A variable, and another by which an item is read from it.
    pub lookups: IndexSet<[String; 2]>,
}

impl Concerns {
    /// `texts` are the lines that were added, and those that were removed.
    pub fn of(syntax: &Syntax, texts: &[String; 2]) -> Self {
        let compiled = |pattern: &str| Regex::new(pattern).expect("a language's pattern is valid");
        let mut concerns = Self::default();
        for (topic, pattern) in syntax.topics {
            let pattern = compiled(pattern);
            let [added, removed] = texts
                .each_ref()
                .map(|text| BTreeSet::from_iter(pattern.find_iter(text).map(|word| word.as_str())));
            concerns.topics.extend((added != removed).then_some(*topic));
        }
        for pattern in syntax.record_reads.iter().map(|pattern| compiled(pattern)) {
            for read in texts
                .iter()
                .flat_map(|text| pattern.captures_iter(text))
                .filter(|read| read.name("call").is_none())
            {
                let from_record = |part: regex::Match<'_>| [&read["record"], part.as_str()].map(String::from);
                let fields = read.name("fields").into_iter().flat_map(|fields| fields.as_str().split(','));
                concerns
                    .fields
                    .extend(fields.filter_map(|field| regex!(r"[\w$]+").find(field)).map(from_record));
                concerns.lookups.extend(read.name("key").map(from_record));
            }
        }
        concerns
    }

    pub fn has(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    pub fn add(&mut self, other: &Self) {
        self.expects_undefined |= other.expects_undefined;
        self.topics.extend(&other.topics);
        self.fields.extend(other.fields.iter().cloned());
        self.lookups.extend(other.lookups.iter().cloned());
    }
}
