//! The domains that are worth trying for a parameter, the likeliest first.

use indexmap::{IndexMap, IndexSet};

use crate::domain::{Dice, DraftDomain, DraftLengths, Guesser, Pattern, TypeKind, are_kin, naming};
use crate::init::draft::{Draft, DraftFunction};
use crate::init::examples::{Given, distinct, domain_of, is_writable};
use crate::lang::rewrite::identifier;
use crate::lang::{Expr, Value};
use crate::languages::reading::regex;
use crate::languages::{Origin, Parameter, Signature};
use crate::sorting::Sorting;
use crate::spec::Catalog;

/// The usual kinds of value, each with the kinds of type that may stand for it.
fn usual_kinds() -> Vec<(DraftDomain, &'static [TypeKind])> {
    use DraftDomain::{Float, Int, Tuple};
    use TypeKind::{List, Number, Text};
    let (list, text) = (DraftDomain::list, DraftDomain::text);
    let phrases = ["the quick brown Fox.", "twoWords", "snake_case 12", "One, two\nthree"];
    let formats = COMMON_FORMATS
        .map(|texts| (DraftDomain::Near(texts.iter().map(|&text| text.into()).collect()), &[Text][..]));
    let mut kinds: Vec<(DraftDomain, &[TypeKind])> = vec![
        (Float(-1000.0, 1000.0), &[Number, TypeKind::Float]),
        (Int(0.0, 100.0), &[Number, TypeKind::Int]),
        (list(Float(-1000.0, 1000.0), 1, 12), &[List]),
        (text(0, 12), &[Text]),
        (DraftDomain::Bytes(DraftLengths::Between(0, 16)), &[TypeKind::Bytes]),
        (Float(0.0, 1.0), &[Number, TypeKind::Float]),
        (Float(-1.0, 1.0), &[Number, TypeKind::Float]),
        (Int(1.0, 6.0), &[Number, TypeKind::Int]),
        (list(Float(0.1, 100.0), 1, 6), &[List]),
        (list(Int(0.0, 5.0), 1, 8), &[List]),
        (list(Tuple(vec![Float(-100.0, 100.0); 2]), 1, 8), &[List]),
        (list(text(1, 6), 1, 8), &[List]),
        (DraftDomain::point(), &[List]),
        (Tuple(vec![Int(0.0, 255.0); 3]), &[List]),
        (DraftDomain::Near(phrases.map(Value::from).into()), &[Text]),
        (DraftDomain::Date, &[]),
        (DraftDomain::Datetime(&[]), &[]),
        (DraftDomain::Duration, &[]),
        (
            DraftDomain::Dict([text(1, 4), Int(0.0, 9.0)].into(), DraftLengths::Between(0, 5)),
            &[TypeKind::Map],
        ),
        (DraftDomain::Bool, &[]),
        (DraftDomain::usual_callbacks(), &[]),
    ];
    kinds.extend(formats);
    kinds
}

/// Random text is never valid for a parser, and many parsers take one of these.
const COMMON_FORMATS: [&[&str]; 12] = [
    &["12", "-3.5", "1,234.50", "7e3", "0x1f", "45%"],
    &["2021-03-14", "1999-12-31T23:59:58", "2024-02-29T08:05:00+01:00", "2021-W10-7", "20210314"],
    &["08:05", "23:59:58", "12:30:00.250", "9:15 pm"],
    &["5m", "1h30m", "2 days", "10 KB", "3.5 MiB", "P1Y2M3DT4H"],
    &["1.2.3", "0.10.0-rc.1", "2.0", "3.1.4+build.5"],
    &[
        "https://example.com/a/b?q=1&r=two#top",
        "http://user@example.org:8080/",
        "ann@example.com",
        "www.example.com",
    ],
    &["192.168.0.1", "10.0.0.0/8", "2001:db8::1", "::1"],
    &["#1a2b3c", "#fff", "rgb(10, 20, 30)", "red"],
    &["123e4567-e89b-12d3-a456-426614174000", "deadbeef", "aGVsbG8="],
    &["/usr/lib/a.txt", "../b/c.tar.gz", "src/*.py"],
    &["a=1&b=2", "a=1; b=\"x y\"", "key: value", "a,b\n1,2", "[s]\nk = 1"],
    &["{\"a\": [1, 2.5, null], \"b\": true}", "[1, \"two\"]", "<a href=\"x\">b &amp; c</a>", "(1 + 2) * x"],
];

/// Of other functions' examples, and of their results, this many sets are tried.
const MOST_BORROWED: usize = 8;
const MOST_PRODUCERS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub domain: DraftDomain,
    pub origin: Origin,
}

fn choices(origin: Origin, domains: impl IntoIterator<Item = DraftDomain>) -> impl Iterator<Item = Choice> {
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
            draft.functions.iter().filter_map(|function| function.signature.as_deref()).chain(&*draft.lenders)
        {
            for (param, given) in
                signature.params.iter().filter_map(|param| Some((param, Given::to(param, signature)?)))
            {
                for value in given.kinds().swap_remove(0).into_iter().filter(|value| !value.is_nothing()) {
                    examples.entry(param.name.clone()).or_default().push(value);
                }
            }
        }
        // The order in which functions are written must not matter.
        examples.sort_by(|a, theirs, b, others| others.len().cmp(&theirs.len()).then(a.cmp(b)));
        let patterns: IndexSet<&String> = draft
            .functions
            .iter()
            .flat_map(|function| &function.signature)
            .flat_map(|signature| &signature.patterns)
            .collect();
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
            .filter(|domain| domain.is_class && domain.makers.iter().all(|maker| done.contains(maker)));
        self.classes = ready.map(|domain| (domain.name.clone(), domain.makers.clone())).collect();
    }

    fn borrowed(&self, param: &Parameter) -> Vec<Choice> {
        let own = self.examples.get(&param.name);
        let others = self.examples.values().filter(|_| !param.optional).take(MOST_BORROWED);
        let domains =
            own.into_iter().chain(others).filter(|values| param.kind.may_take(&values[0])).map(|values| {
                let values = distinct(values.iter().filter(|value| are_kin(value, &values[0])).cloned());
                let spread = values.iter().step_by(values.len().div_ceil(12)).cloned().collect();
                Given { values: spread, origin: Origin::Namesake }.domain(param)
            });
        choices(Origin::Namesake, domains).collect()
    }

    /// Values like other functions' results, those results themselves, and objects.
    pub fn fed(&self, function: &DraftFunction, param: &Parameter) -> Vec<Choice> {
        let words = naming::words(&format!("{}_{}", function.name, param.name));
        let mut producers: Vec<&Producer> =
            self.producers.iter().filter(|producer| param.kind.may_take(&producer.results[0])).collect();
        producers.order_by_key(|producer| {
            (
                std::cmp::Reverse(
                    naming::words(&producer.name).iter().filter(|word| words.contains(word)).count(),
                ),
                &producer.name,
            )
        });
        producers.truncate(MOST_PRODUCERS);
        let shaped = producers
            .iter()
            .filter(|producer| producer.results.iter().all(is_writable))
            .map(|producer| DraftDomain::Near(producer.results.clone()));
        let exact = producers
            .iter()
            .filter(|_| function.has_objects)
            .map(|producer| DraftDomain::Named(producer.domain.clone()));
        // A maker that took objects might come to need its own.
        let is_maker = self.classes.iter().any(|(_, makers)| makers.contains(&function.name))
            || function.signature.as_ref().is_some_and(|signature| signature.made_class().is_some());
        let objects = self
            .classes
            .iter()
            .filter(|_| !is_maker && param.kind.kind == TypeKind::Unknown)
            .map(|(name, _)| DraftDomain::Named(name.clone()));
        choices(Origin::Results, objects.chain(shaped).chain(exact)).collect()
    }
}

fn matching(pattern: &str) -> Vec<Value> {
    // A large count only guards against slow matching, and is slow to compile.
    let Ok(pattern) = Pattern::new(&regex!(r"\{([01]),\d{2,}\}").replace_all(pattern, "{$1,3}"), None) else {
        return Vec::new();
    };
    let mut dice = Dice::new(0, 0);
    // Small numbers meet each other, as those of real inputs do.
    let shortened = |text: String| {
        Some(regex!("([0-9])[0-9]+").replace_all(&text, "$1").to_string())
            .filter(|short| pattern.matches(short))
            .unwrap_or(text)
    };
    let mut texts: Vec<String> =
        (0..200).filter_map(|_| pattern.draw(&mut dice, false)).map(shortened).collect();
    texts.retain(|text| {
        (1..=40).contains(&text.len())
            && text.chars().all(|letter| letter.is_ascii_graphic() || letter == ' ')
    });
    texts.order_by_key(String::len);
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
        let few = kinds[0][0].as_text().map(|_| DraftDomain::OneOf(distinct(kinds[0].clone())));
        let shaped = (!param.optional).then(|| DraftDomain::Near(kinds[0].clone()));
        all.extend(choices(
            given.origin,
            [given.domain(param)].into_iter().chain(shaped).chain(others).chain(few),
        ));
    }
    if param.kind.is_exact() {
        return all;
    }
    let members = if param.kind.kind == TypeKind::FirstOf {
        &param.kind.of[..]
    } else {
        std::slice::from_ref(&param.kind)
    };
    let typed = members.iter().filter(|of| {
        !(of.kinds().contains(&TypeKind::Unknown) || (param.optional && of.kinds().contains(&TypeKind::Text)))
    });
    all.extend(choices(
        Origin::Type,
        typed.filter_map(|of| Guesser::new(&|_| None).domain(&param.name, of, &param.default).ok()),
    ));
    all.extend(neighbours.borrowed(param));
    if param.kind.may_take(&"".into()) && !param.optional {
        let words: Vec<Value> = signature.words.iter().map(|word| word.as_str().into()).collect();
        let patterns = signature
            .patterns
            .iter()
            .filter_map(|pattern| neighbours.matches.get(pattern))
            .filter(|texts| !texts.is_empty())
            .map(|texts| DraftDomain::Near(texts.clone()));
        let worded = [DraftDomain::OneOf, DraftDomain::Near]
            .into_iter()
            .filter(|_| !words.is_empty())
            .map(|constructor| constructor(words.clone()));
        all.extend(choices(Origin::Code, patterns.chain(worded)));
    }
    all
}

/// For a function with no examples, and the name of an entry of the catalog: that entry's domains.
pub fn catalogued(signature: &Signature) -> Vec<(&Parameter, Choice)> {
    let entry = Catalog::namesake(&naming::words(&signature.name)).filter(|_| signature.examples.is_empty());
    let Some(entry) = entry.filter(|entry| entry.params.len() <= signature.params.len()) else {
        return Vec::new();
    };
    let own = signature.params.iter().map(|param| Expr::name(&identifier(&param.name)));
    let names = entry.param_names();
    let holes: Vec<(&str, Expr)> = names.iter().map(String::as_str).zip(own).collect();
    let choice = |declared: &crate::spec::Text| {
        let written = declared.declaration(':', "").ok()?.1.ok()?;
        Some(Choice { domain: DraftDomain::read(&written.substituted(&holes)), origin: Origin::Catalog })
    };
    let all: Vec<_> = signature.params.iter().zip(entry.params.iter().map_while(choice)).collect();
    if all.iter().any(|(param, _)| param.kind.is_exact()) { Vec::new() } else { all }
}

/// The usual kinds that its type allows. An option is never random text.
pub fn usual(param: &Parameter) -> Vec<Choice> {
    let own = param.kind.kinds();
    let has_plain_items = param.kind.kind != TypeKind::List
        || param.kind.of.iter().all(|item| {
            matches!(item.kind, TypeKind::Unknown | TypeKind::Number | TypeKind::Float | TypeKind::Json)
        });
    let fits = |kinds: &[TypeKind]| {
        own.iter().any(|kind| matches!(kind, TypeKind::Unknown | TypeKind::Json) || kinds.contains(kind))
    };
    let fitting = usual_kinds().into_iter().filter(|(_, kinds)| {
        fits(kinds)
            && has_plain_items
            && !param.kind.is_exact()
            && !(param.optional && *kinds == [TypeKind::Text])
    });
    let mut all: Vec<Choice> = choices(Origin::Trial, fitting.map(|(domain, _)| domain)).collect();
    // Most options are flags, and in some languages anything passes for one.
    all.order_by_key(|choice| !(param.optional && choice.domain == DraftDomain::Bool));
    all
}

/// For an optional parameter: values of its default's kind, or the functions that fit it.
pub fn like_default(param: &Parameter) -> Option<Choice> {
    if param.kind.main().kind == TypeKind::Callback {
        let domain = Guesser::new(&|_| None).domain(&param.name, param.kind.main(), &param.default).ok()?;
        return Some(Choice { domain, origin: Origin::Trial });
    }
    let values = [param.default.clone()];
    let is_plain =
        param.has_default && (param.default.is_number() || matches!(param.default, Value::Bool(_)));
    is_plain.then(|| Choice { domain: domain_of(&values, &param.kind), origin: Origin::Default })
}

/// The words of the code that an option may take, besides those that it is known to.
pub fn words(param: &Parameter, signature: &Signature) -> IndexSet<Value> {
    let takes_text = param.kind.may_take(&"".into())
        && !param.kind.is_exact()
        && (param.default == Value::None || param.default.as_text().is_some());
    signature.words.iter().filter(|_| takes_text).map(|word| word.as_str().into()).collect()
}
