//! Known relations, as data. `like = "sin"` on a function gives it those of the entry `sin`.

use std::path::Path;
use std::sync::LazyLock;

use super::param::{Param, read_params};
use super::reader::Reader;
use super::relation::{self, RelationText};
use super::runtime::Clock;
use super::{Declaration, Diagnostic, Function, Relation, RelationTree, SpecError, Text, read_text};
use crate::lang::rewrite::unused_name;
use crate::lang::suggest::did_you_mean;
use crate::lang::{Expr, Kind, Value};

const BUILT_IN: [&str; 7] = [
    include_str!("../../catalog/elementary.toml"),
    include_str!("../../catalog/special.toml"),
    include_str!("../../catalog/rounding.toml"),
    include_str!("../../catalog/statistics.toml"),
    include_str!("../../catalog/distances.toml"),
    include_str!("../../catalog/algorithms.toml"),
    include_str!("../../catalog/lists.toml"),
];

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub about: String,
    /// They are matched to a function's by position, or as `like` says. Their domains serve a function that
    /// declares none.
    pub params: Vec<Text>,
    /// The functions other than `f` that its relations call.
    pub uses: Vec<String>,
    pub relations: Vec<RelationText>,
}

pub struct Catalog(pub Vec<Entry>);

/// An entry, the place of each of its parameters among a function's, and the functions that it uses.
type Use<'a> = (&'a Entry, Vec<usize>, Vec<String>);

impl Catalog {
    pub fn built_in() -> Self {
        Self(BUILT_IN.iter().flat_map(|source| read(&mut Reader::new(source))).collect())
    }

    /// The built-in entries, and those of `files`, which replace any of the same name.
    pub fn load(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, SpecError> {
        let Self(mut entries) = Self::built_in();
        for file in files {
            let source = read_text(file.as_ref())?;
            let mut reader = Reader::new(&source);
            let own = read(&mut reader);
            own.iter().for_each(|entry| entry.validate(&mut reader));
            if !reader.diagnostics.is_empty() {
                return Err(SpecError::new(file.as_ref(), source.clone(), reader.diagnostics));
            }
            entries.retain(|entry| own.iter().all(|other| other.name != entry.name));
            entries.extend(own);
        }
        Ok(Self(entries))
    }

    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.name == name)
    }

    /// The built-in entry that a function with these words in its name is probably like.
    pub fn namesake(words: &[String]) -> Option<&'static Entry> {
        static BUILT_IN: LazyLock<Catalog> = LazyLock::new(Catalog::built_in);
        let is_filler = |word: &&str| ["", "get", "calc", "calculate", "compute", "sample"].contains(word);
        let name =
            words.iter().map(String::as_str).filter(|word| !is_filler(word)).collect::<Vec<_>>().join("_");
        BUILT_IN.find(&name).filter(|entry| entry.uses.is_empty())
    }

    pub fn advice(&self, name: &str) -> String {
        did_you_mean(name, self.0.iter().map(|entry| entry.name.as_str()))
            .unwrap_or("`mumt catalog` lists them".into())
    }

    /// The relations that the functions' `like` keys bring.
    pub(super) fn apply(&self, reader: &mut Reader<'_>, functions: &mut [Function]) -> Vec<Relation> {
        let (mut texts, mut names) = (Vec::new(), std::collections::HashSet::new());
        for function in functions.iter_mut() {
            for like in function.like.clone() {
                let Some((entry, places, partners)) = reader.keep(self.choose(&like, function)) else {
                    continue;
                };
                if function.params.is_none() {
                    let texts = entry.params.iter().map(|param| param.content.as_str().into()).collect();
                    let clock = function.location.runtime.clock();
                    function.params = Some(read_params(reader, texts, &function.domains, clock));
                }
                for text in entry.relations_for(function, &places, &partners) {
                    let name = unused_name(&text.name, |name| names.contains(name));
                    names.insert(name.clone());
                    texts.push(RelationText { name, place: like.place(), ..text });
                }
            }
        }
        let (mut relations, signatures) = (Vec::new(), super::signatures(functions));
        for text in texts {
            let place = text.place.clone();
            match Relation::compile_among(text, functions, &signatures) {
                Ok(relation) => relations.push(relation),
                Err(found) => reader.diagnostics.extend(
                    found.into_iter().map(|diagnostic| Diagnostic { place: place.clone(), ..diagnostic }),
                ),
            }
        }
        relations
    }

    /// Reads `sin`, `codec(decode)` or `all_pages(size=limit)`.
    fn choose(&self, like: &Text, function: &Function) -> Result<Use<'_>, Diagnostic> {
        let refuse = |message: String, help: String| Diagnostic::new(like.place(), message).help(help);
        let (name, mut partners, keywords) = match like.parse()?.kind {
            Kind::Call(call) => (call.name, call.args.iter().map(Expr::to_string).collect(), call.keywords),
            _ => (like.content.trim().to_string(), Vec::new(), Vec::new()),
        };
        let given = partners.split_off(partners.len() - keywords.len());
        let entry = self
            .find(&name)
            .ok_or_else(|| refuse(format!("the catalog has no `{name}`"), self.advice(&name)))?;
        if partners.len() != entry.uses.len() {
            return Err(refuse(
                format!("`{name}` is not written like this"),
                format!("write `like = \"{}\"`", entry.usage()),
            ));
        }
        if function.params.as_ref().is_some_and(|own| own.len() < entry.params.len()) {
            let message = format!("`{}` has too few parameters to be like `{name}`", function.name);
            return Err(refuse(message, format!("`{name}` takes {}", entry.param_names().join(", "))));
        }
        let (own, names) = (function.param_names().unwrap_or_default(), entry.param_names());
        let mut places = vec![None; names.len()];
        for ((keyword, _), param) in keywords.iter().zip(given) {
            let at = names.iter().position(|name| name == keyword);
            let at = at.ok_or_else(|| {
                refuse(format!("`{name}` has no `{keyword}`"), format!("it takes {}", names.join(", ")))
            })?;
            let Some(place) = own.iter().position(|name| *name == param) else {
                let message = format!("`{}` has no parameter `{param}`", function.name);
                return Err(refuse(message, format!("it has {}", own.join(", "))));
            };
            places[at] = Some(place);
        }
        let mut free = (0..).filter(|place| !places.contains(&Some(*place)));
        Ok((entry, places.iter().filter_map(|place| place.or_else(|| free.next())).collect(), partners))
    }
}

fn read(reader: &mut Reader<'_>) -> Vec<Entry> {
    let Some(document) = reader.document() else { return Vec::new() };
    let entries = document.iter().map(|(name, item)| {
        let table = reader.table(item, &format!("`[{name}]`"), &["about", "params", "uses", "relations"]);
        let entry = Entry {
            name: name.into(),
            about: reader.string(&table, "about").unwrap_or_default(),
            params: reader.texts(&table, "params").unwrap_or_default(),
            uses: reader.strings(&table, "uses").unwrap_or_default(),
            relations: relation::read_all(reader, &table),
        };
        if entry.params.is_empty() || entry.relations.is_empty() {
            let place = document.key(name).and_then(|key| key.span());
            reader.report(place, format!("the entry `{name}` needs `params` and `relations`"));
        }
        entry
    });
    entries.collect()
}

impl Entry {
    /// What `like` says.
    pub fn usage(&self) -> String {
        if self.uses.is_empty() {
            self.name.clone()
        } else {
            format!("{}({})", self.name, self.uses.join(", "))
        }
    }

    pub fn param_names(&self) -> Vec<String> {
        self.params.iter().filter_map(|text| Some(Declaration::parse(text, ':')?.name)).collect()
    }

    /// Reports what does not parse where it stands in its file. Names are resolved when the entry is used.
    fn validate(&self, reader: &mut Reader<'_>) {
        read_params(reader, self.params.clone(), &Default::default(), Clock::Microseconds);
        for relation in &self.relations {
            for (texts, separator) in [(&relation.vars, ':'), (&relation.lets, '=')] {
                for text in texts {
                    reader.keep(text.declaration(separator, "k: int(1, 9)").and_then(|(_, expr)| expr));
                }
            }
            relation.when.iter().chain([&relation.holds]).for_each(|text| drop(reader.keep(text.parse())));
        }
    }

    /// Its relations in terms of `function`, whose further parameters are passed on unchanged.
    pub fn relations_for(
        &self,
        function: &Function,
        places: &[usize],
        partners: &[String],
    ) -> Vec<RelationText> {
        let text = |(known, tree): (&RelationText, RelationTree)| RelationText {
            is_from_catalog: true,
            min_pass_rate: known.min_pass_rate,
            xfail: known.xfail.clone(),
            why: known.why.clone(),
            ..tree.text(&format!("{}_{}", function.name, known.name))
        };
        self.trees_for(function, places, partners).into_iter().map(text).collect()
    }

    /// As [`Self::relations_for`], each with the entry's own relation.
    pub fn trees_for(
        &self,
        function: &Function,
        places: &[usize],
        partners: &[String],
    ) -> Vec<(&RelationText, RelationTree)> {
        let roles = self.params.iter().filter_map(|text| Declaration::parse(text, ':'));
        let cast: Vec<(Declaration, &Param)> =
            roles.zip(places.iter().map(|&at| &function.params()[at])).collect();
        // An entry that counts with a parameter has nothing to say where it is left out.
        let is_needed = |(role, param): &&(Declaration, &Param)| {
            role.expr.as_call().is_some_and(|domain| domain.name == "int")
                && param.domain.fixed().is_some_and(|domain| domain.contains(&Value::None))
        };
        let present = cast.iter().filter(is_needed).map(|(_, param)| Expr::name(&param.name).is_present());
        let instance = |known: RelationTree| {
            let renamed = |name: &str| match cast.iter().find(|(role, _)| role.name == name) {
                Some((_, param)) => param.name.clone(),
                None => unused_name(name, |name| function.has_param(name)),
            };
            let declared = cast.iter().map(|(role, _)| role).chain(&known.vars).chain(&known.lets);
            let holes: Vec<_> = declared.map(|own| (&own.name, Expr::name(&renamed(&own.name)))).collect();
            let translate =
                |expr: &Expr| self.with_calls(&expr.substituted(&holes), function, places, partners);
            let declare =
                |own: &Declaration| Declaration { name: renamed(&own.name), expr: translate(&own.expr) };
            let tree = RelationTree {
                holds: translate(&known.holds),
                when: known.when.as_ref().map(translate),
                vars: known.vars.iter().map(declare).collect(),
                lets: known.lets.iter().map(declare).collect(),
                tolerance: known.tolerance,
            };
            tree.provided(present.clone())
        };
        self.relations.iter().filter_map(|text| Some((text, instance(RelationTree::parse(text)?)))).collect()
    }

    /// `expr` calling the user's functions, with `like(x)` as the domain of `x`, and `options(x)` as its values.
    fn with_calls(&self, expr: &Expr, function: &Function, places: &[usize], partners: &[String]) -> Expr {
        let param = |arg: &Expr| function.params().iter().find(|param| arg.as_name() == Some(&param.name));
        expr.rewritten(&|part| {
            let mut call = part.as_call()?.clone();
            match (call.name.as_str(), &call.args[..]) {
                ("like", [arg]) => return param(arg)?.written.clone(),
                ("options", [arg]) => {
                    return Some(Expr::value(Value::list(param(arg)?.domain.fixed()?.options())));
                }
                _ => call
                    .args
                    .iter_mut()
                    .for_each(|arg| *arg = self.with_calls(arg, function, places, partners)),
            }
            if call.name == "f" {
                call.name.clone_from(&function.name);
                let given = std::mem::take(&mut call.args);
                let argument =
                    |(at, param): (usize, &Param)| match places.iter().position(|&place| place == at) {
                        Some(own) => given.get(own).cloned(),
                        None => Some(Expr::name(&param.name)),
                    };
                call.args.extend(function.params().iter().enumerate().filter_map(argument));
                call.args.extend(given.iter().skip(places.len()).cloned());
            } else if let Some(at) = self.uses.iter().position(|used| *used == call.name) {
                call.name.clone_from(&partners[at]);
            }
            Some(Kind::Call(Box::new(call)).into())
        })
    }
}
