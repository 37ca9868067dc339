//! What rustdoc says of a crate. Its format changes often, so only the keys that are needed are read.

use std::collections::{HashMap, VecDeque};

use serde_json::Value as Json;

/// A module may be exported under so many paths. Globs can make a circle.
const MOST_PATHS: usize = 4;

pub struct Docs {
    json: Json,
    pub name: String,
    /// By an item's id, the paths under which it is exported, the shortest first.
    exports: HashMap<String, Vec<Export>>,
}

#[derive(Clone)]
pub struct Export {
    pub path: Vec<String>,
    pub is_hidden: bool,
}

pub fn id(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), String::from)
}

pub fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

/// The name and the content of an enum's variant.
pub fn variant(json: &Json) -> (&str, &Json) {
    let first = json.as_object().and_then(|own| own.iter().next());
    first.map_or((text(json), &Json::Null), |(name, content)| (name.as_str(), content))
}

pub fn has_attribute(item: &Json, words: &str) -> bool {
    list(&item["attrs"]).iter().any(|own| own.to_string().contains(words))
}

pub fn is_hidden(item: &Json) -> bool {
    has_attribute(item, "doc(hidden)")
}

/// As it is written in code.
pub fn escaped(name: &str) -> String {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
        for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type \
        typeof unsafe unsized use virtual where while yield";
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { format!("r#{name}") } else { name.into() }
}

impl Docs {
    /// `None` if it is not in a format that is known.
    pub fn new(json: Json) -> Option<Self> {
        let root = json["index"]
            .get(id(&json["root"]))
            .filter(|root| root["inner"]["module"]["items"].is_array())?;
        let mut docs = Self { name: text(&root["name"]).into(), json, exports: HashMap::new() };
        docs.exports = docs.find_exports();
        Some(docs)
    }

    fn find_exports(&self) -> HashMap<String, Vec<Export>> {
        let (mut exports, mut visits) =
            (HashMap::<String, Vec<Export>>::new(), HashMap::<String, usize>::new());
        let mut waiting = VecDeque::from([(self.root(), Export { path: Vec::new(), is_hidden: false })]);
        while let Some((module, outer)) = waiting.pop_front() {
            if *visits.entry(id(&module["id"])).and_modify(|count| *count += 1).or_default() >= MOST_PATHS {
                continue;
            }
            let items = list(&module["inner"]["module"]["items"]).iter().map(|own| self.item(own));
            for item in items.filter(|item| item["visibility"] == "public") {
                let import = &item["inner"]["use"];
                let (meant, name) = if import.is_null() {
                    (item, &item["name"])
                } else {
                    (self.item(&import["id"]), &import["name"])
                };
                let is_hidden = outer.is_hidden
                    || is_hidden(item)
                    || (is_hidden(meant) && meant["inner"]["module"].is_null());
                if import["is_glob"] == true {
                    waiting.push_front((meant, Export { is_hidden, ..outer.clone() }));
                    continue;
                }
                let own = Export { path: [&outer.path[..], &[text(name).into()]].concat(), is_hidden };
                waiting.extend(meant["inner"].get("module").map(|_| (meant, own.clone())));
                exports.entry(id(&meant["id"])).or_default().push(own);
            }
        }
        exports.values_mut().for_each(|paths| paths.sort_by_key(|own| own.is_hidden));
        exports
    }

    pub fn root(&self) -> &Json {
        self.item(&self.json["root"])
    }

    pub fn item(&self, own: &Json) -> &Json {
        &self.json["index"][id(own)]
    }

    /// The crate's own, in the order of its text.
    pub fn items(&self) -> Vec<&Json> {
        let all = self.json["index"].as_object().into_iter().flat_map(|index| index.values());
        let mut own = Vec::from_iter(all.filter(|item| item["crate_id"] == 0));
        own.sort_by_key(|item| {
            let (span, number) = (&item["span"], |json: &Json| json.as_u64().unwrap_or_default());
            (
                text(&span["filename"]),
                number(&span["begin"][0]),
                number(&span["begin"][1]),
                number(&item["id"]),
            )
        });
        own
    }

    pub fn exports(&self, own: &Json) -> &[Export] {
        self.exports.get(&id(own)).map_or(&[], Vec::as_slice)
    }

    /// Where an item is defined, from its crate's name on.
    pub fn origin(&self, own: &Json) -> Vec<&str> {
        list(&self.json["paths"][id(own)]["path"]).iter().map(text).collect()
    }

    /// For an item of the standard library: its module there, and its name.
    pub fn standard(&self, own: &Json) -> Option<(&str, &str)> {
        match self.origin(own)[..] {
            ["std" | "core" | "alloc", module, .., name] => Some((module, name)),
            _ => None,
        }
    }

    /// One of the crate's items, without the crate's name: as it is exported, or else as it is defined.
    pub fn path(&self, own: &Json) -> Vec<String> {
        let defined = || self.origin(own).iter().skip(1).map(|word| word.to_string()).collect();
        self.exports(own).first().map_or_else(defined, |export| export.path.clone())
    }

    /// How code outside the crate writes it.
    pub fn written(&self, own: &Json) -> String {
        match self.standard(own) {
            Some((module, name)) => format!("std::{module}::{name}"),
            None => self
                .path(own)
                .iter()
                .fold(self.name.clone(), |path, word| format!("{path}::{}", escaped(word))),
        }
    }

    /// Every path that leads to it, with dots.
    pub fn symbols(&self, own: &Json) -> Vec<String> {
        let exported = self.exports(own).iter().map(|export| export.path.join("."));
        let defined = self.origin(own).get(1..).map(|path| path.join("."));
        exported.chain(defined).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}
