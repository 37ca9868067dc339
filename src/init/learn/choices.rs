//! The domains that are worth trying for a parameter, the likeliest first.

use indexmap::{IndexMap, IndexSet};

use crate::domain::{Dice, Pattern, are_kin, naming};
use crate::init::draft::{Draft, DraftFunction};
use crate::init::examples::{Given, call, distinct, domain_of, is_exact, is_writable, kinds_of, may_take};
use crate::init::guess::{Guesser, PAIR};
use crate::lang::Value;
use crate::lang::rewrite::{fill, identifier};
use crate::languages::{Origin, Parameter, Signature};
use crate::spec::Catalog;

pub const FLAG: &str = "bool()";
/// Code often has a formula for each small size, and a general method beyond.
const SQUARE_MATRIX: &str = "either(list(list(int(-9, 9), 3, 3), 3, 3), list(list(int(-9, 9), 2, 2), 2, 2), \
    list(list(int(-9, 9), 4, 4), 4, 4))";
/// The usual kinds of value, each with the kinds of type that may stand for it.
const KINDS: &[(&str, &str)] = &[
    ("float(-1000, 1000)", "number float"),
    ("int(0, 100)", "number int"),
    ("list(float(-1000, 1000), 1, 12)", "list"),
    ("text(0, 12)", "text"),
    ("bytes(0, 16)", "bytes"),
    ("float(0, 1)", "number float"),
    ("float(-1, 1)", "number float"),
    ("int(1, 6)", "number int"),
    ("list(float(0.1, 100), 1, 6)", "list"),
    ("list(int(0, 5), 1, 8)", "list"),
    (SQUARE_MATRIX, "list"),
    ("list(tuple(float(-100, 100), float(-100, 100)), 1, 8)", "list"),
    ("list(text(1, 6), 1, 8)", "list"),
    (PAIR, "list"),
    ("tuple(int(0, 255), int(0, 255), int(0, 255))", "list"),
    ("near(\"the quick brown Fox.\", \"twoWords\", \"snake_case 12\", \"One, two\\nthree\")", "text"),
    ("date(\"1990-01-01\", \"2040-12-31\")", ""),
    ("datetime(\"1990-01-01\", \"2040-12-31\")", ""),
    ("duration(0, 31536000)", ""),
    ("dict(text(1, 4), int(0, 9), 0, 5)", "map"),
    (FLAG, ""),
    ("one_of(callback(\"identity\"), callback(\"negate\"))", ""),
];
/// Of other functions' examples, and of their results, this many sets are tried.
const MOST_BORROWED: usize = 8;
const MOST_PRODUCERS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub domain: String,
    pub origin: Origin,
}

fn choices(origin: Origin, domains: impl IntoIterator<Item = String>) -> impl Iterator<Item = Choice> {
    domains.into_iter().map(move |domain| Choice { domain, origin })
}

/// What the other functions of a draft can lend.
#[derive(Default)]
pub struct Neighbours {
    /// By the name of a parameter.
    examples: IndexMap<String, Vec<Value>>,
    /// For each pattern in the code, a few short texts that it matches.
    matches: IndexMap<String, Vec<Value>>,
    producers: Vec<Producer>,
    /// The domains of the classes whose makers have been learnt, with those makers.
    classes: Vec<(String, Vec<String>)>,
}

struct Producer {
    name: String,
    domain: String,
    results: Vec<Value>,
}

impl Neighbours {
    pub fn of(draft: &Draft) -> Self {
        let mut examples = IndexMap::<String, Vec<Value>>::new();
        for signature in
            draft.functions.iter().filter_map(|it| it.signature.as_deref()).chain(&*draft.lenders)
        {
            for (param, given) in
                signature.params.iter().filter_map(|it| Some((it, Given::to(it, signature)?)))
            {
                examples.entry(param.name.clone()).or_default().extend(given.kinds().swap_remove(0));
            }
        }
        // The order in which functions are written must not matter.
        examples.sort_by(|a, theirs, b, others| others.len().cmp(&theirs.len()).then(a.cmp(b)));
        let patterns: IndexSet<&String> =
            draft.functions.iter().flat_map(|it| &it.signature).flat_map(|it| &it.patterns).collect();
        let matches = patterns.into_iter().map(|pattern| (pattern.clone(), matching(pattern))).collect();
        Self { examples, matches, ..Self::default() }
    }

    pub fn add_producer(&mut self, function: &DraftFunction, domain: &str, results: Vec<Value>) {
        if results.iter().any(|result| !result.is_number() && !matches!(result, Value::Bool(_))) {
            self.producers.push(Producer { name: function.name.clone(), domain: domain.into(), results });
        }
    }

    pub fn note_classes(&mut self, draft: &Draft, done: &[String]) {
        let ready = draft
            .domains
            .iter()
            .filter(|it| it.is_class && it.makers.iter().all(|maker| done.contains(maker)));
        self.classes = ready.map(|it| (it.name.clone(), it.makers.clone())).collect();
    }

    fn borrowed(&self, param: &Parameter) -> Vec<Choice> {
        let own = self.examples.get(&param.name);
        let others = self.examples.values().filter(|_| !param.optional).take(MOST_BORROWED);
        let domains =
            own.into_iter().chain(others).filter(|values| may_take(&param.kind, &values[0])).map(|values| {
                let values = distinct(values.iter().filter(|it| are_kin(it, &values[0])).cloned());
                let spread = values.iter().step_by(values.len().div_ceil(12)).cloned().collect();
                Given { values: spread, origin: Origin::Namesake }.domain(param)
            });
        choices(Origin::Namesake, domains).collect()
    }

    /// Values like other functions' results, those results themselves, and objects.
    pub fn fed(&self, function: &DraftFunction, param: &Parameter) -> Vec<Choice> {
        let words = naming::words(&format!("{}_{}", function.name, param.name));
        let mut producers: Vec<&Producer> =
            self.producers.iter().filter(|it| may_take(&param.kind, &it.results[0])).collect();
        producers.sort_by_key(|it| {
            (
                std::cmp::Reverse(naming::words(&it.name).iter().filter(|word| words.contains(word)).count()),
                &it.name,
            )
        });
        producers.truncate(MOST_PRODUCERS);
        let shaped = producers
            .iter()
            .filter(|it| it.results.iter().all(is_writable))
            .map(|it| call("near", &it.results));
        let exact = producers.iter().filter(|_| function.has_objects).map(|it| it.domain.clone());
        // A maker that took objects might come to need its own.
        let is_maker = self.classes.iter().any(|(_, makers)| makers.contains(&function.name))
            || function.signature.as_ref().is_some_and(|it| it.made_class().is_some());
        let objects =
            self.classes.iter().filter(|_| !is_maker && param.kind.kind == "unknown").map(|it| it.0.clone());
        choices(Origin::Results, objects.chain(shaped).chain(exact)).collect()
    }
}

fn matching(pattern: &str) -> Vec<Value> {
    // A large count only guards against slow matching, and is slow to compile.
    static LARGE_COUNT: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new(r"\{([01]),\d{2,}\}").expect("the pattern is valid"));
    let Ok(pattern) = Pattern::new(&LARGE_COUNT.replace_all(pattern, "{$1,3}"), None) else {
        return Vec::new();
    };
    let mut dice = Dice::new(0, 0);
    // Small numbers meet each other, as those of real inputs do.
    static NUMBER: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new(r"([0-9])[0-9]+").expect("the pattern is valid"));
    let shortened = |text: String| {
        Some(NUMBER.replace_all(&text, "$1").to_string()).filter(|it| pattern.matches(it)).unwrap_or(text)
    };
    let mut texts: Vec<String> =
        (0..200).filter_map(|_| pattern.draw(&mut dice, false)).map(shortened).collect();
    texts.retain(|text| {
        (1..=40).contains(&text.len()) && text.chars().all(|it| it.is_ascii_graphic() || it == ' ')
    });
    texts.sort_by_key(String::len);
    let texts = distinct(texts.into_iter().map(Value::from));
    // The longer half has absurd numbers in it.
    texts[..texts.len().div_ceil(2)].iter().step_by(texts.len().div_ceil(20).max(1)).cloned().collect()
}

/// Those that the author gave some ground for.
pub fn grounded(param: &Parameter, signature: &Signature, neighbours: &Neighbours) -> Vec<Choice> {
    let mut all = Vec::new();
    if let Some(given) = Given::to(param, signature) {
        let kinds = given.kinds();
        let others = kinds.iter().map(|values| domain_of(values, &param.kind));
        let few = kinds[0][0].as_text().map(|_| call("one_of", &distinct(kinds[0].clone())));
        let shaped = (!param.optional).then(|| call("near", &kinds[0]));
        all.extend(choices(
            given.origin,
            [given.domain(param)].into_iter().chain(shaped).chain(others).chain(few),
        ));
    }
    if is_exact(&param.kind) {
        return all;
    }
    let members =
        if param.kind.kind == "first_of" { &param.kind.of[..] } else { std::slice::from_ref(&param.kind) };
    let typed = members.iter().filter(|of| {
        !(kinds_of(of).contains(&"unknown") || (param.optional && kinds_of(of).contains(&"text")))
    });
    all.extend(choices(
        Origin::Type,
        typed.filter_map(|of| Guesser::new(&|_| None).domain(&param.name, of, &param.default).ok()),
    ));
    all.extend(neighbours.borrowed(param));
    if may_take(&param.kind, &"".into()) && !param.optional {
        let words: Vec<Value> = signature.words.iter().map(|word| word.as_str().into()).collect();
        let patterns = signature
            .patterns
            .iter()
            .filter_map(|pattern| neighbours.matches.get(pattern))
            .filter(|texts| !texts.is_empty())
            .map(|texts| call("near", texts));
        let worded = ["one_of", "near"]
            .into_iter()
            .filter(|_| !words.is_empty())
            .map(|constructor| call(constructor, &words));
        all.extend(choices(Origin::Code, patterns.chain(worded)));
    }
    all
}

/// For a function with no examples, and the name of an entry of the catalog: that entry's domains.
pub fn catalogued(signature: &Signature) -> Vec<(&Parameter, Choice)> {
    let entry = Catalog::namesake(&naming::words(&signature.name)).filter(|_| signature.examples.is_empty());
    let Some(entry) = entry.filter(|it| it.params.len() <= signature.params.len()) else { return Vec::new() };
    let own: Vec<String> = signature.params.iter().map(|it| identifier(&it.name)).collect();
    let holes: Vec<(&str, &str)> =
        entry.param_names().into_iter().zip(own.iter().map(String::as_str)).collect();
    let choice = |declared: &crate::spec::Text| {
        let domain = declared.content.split_once(':').unwrap_or_default().1;
        Choice { domain: fill(domain, &holes), origin: Origin::Catalog }
    };
    let all: Vec<_> = signature.params.iter().zip(entry.params.iter().map(choice)).collect();
    if all.iter().any(|(param, _)| is_exact(&param.kind)) { Vec::new() } else { all }
}

/// The usual kinds that its type allows. An option is never random text.
pub fn usual(param: &Parameter) -> Vec<Choice> {
    let own = kinds_of(&param.kind);
    let has_plain_items = param.kind.of.iter().all(|it| {
        matches!(it.kind.as_str(), "unknown" | "number" | "float" | "json") || param.kind.kind != "list"
    });
    let fits = |kinds: &str| {
        own.iter().any(|kind| matches!(*kind, "unknown" | "json") || kinds.split(' ').any(|it| it == *kind))
    };
    let fitting = KINDS.iter().filter(|(_, kinds)| {
        fits(kinds) && has_plain_items && !is_exact(&param.kind) && !(param.optional && *kinds == "text")
    });
    let mut all: Vec<Choice> =
        choices(Origin::Trial, fitting.map(|(domain, _)| domain.to_string())).collect();
    // Most options are flags, and in some languages anything passes for one.
    all.sort_by_key(|choice| !(param.optional && choice.domain == FLAG));
    all
}

/// For an optional parameter: values of its default's kind.
pub fn like_default(param: &Parameter) -> Option<Choice> {
    let values = [param.default.clone()];
    let is_plain =
        param.has_default && (param.default.is_number() || matches!(param.default, Value::Bool(_)));
    is_plain.then(|| Choice { domain: domain_of(&values, &param.kind), origin: Origin::Default })
}

/// The words of the code that an option may take, besides those that it is known to.
pub fn words(param: &Parameter, signature: &Signature) -> IndexSet<Value> {
    let takes_text = may_take(&param.kind, &"".into())
        && !is_exact(&param.kind)
        && (param.default == Value::None || param.default.as_text().is_some());
    signature.words.iter().filter(|_| takes_text).map(|word| word.as_str().into()).collect()
}
