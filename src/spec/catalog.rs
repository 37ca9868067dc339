//! Known relations, as data. `like = "sin"` on a function gives it those of the entry `sin`.

use std::path::Path;

use super::function::{Param, read_params};
use super::reader::Reader;
use super::relation::{self, RelationText};
use super::{Diagnostic, Function, Relation, SpecError, Text, read_text};
use crate::lang::ast::Binding;
use crate::lang::rewrite::unused_name;
use crate::lang::suggest::did_you_mean;
use crate::lang::{Expr, Kind, parse};

const BUILT_IN: [&str; 6] = [
    include_str!("../../catalog/elementary.toml"),
    include_str!("../../catalog/special.toml"),
    include_str!("../../catalog/rounding.toml"),
    include_str!("../../catalog/statistics.toml"),
    include_str!("../../catalog/distances.toml"),
    include_str!("../../catalog/algorithms.toml"),
];

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub about: String,
    /// They are matched to a function's by position. Their domains serve a function that declares none.
    pub params: Vec<Text>,
    /// The functions other than `f` that its relations call.
    pub uses: Vec<String>,
    pub relations: Vec<RelationText>,
}

pub struct Catalog(pub Vec<Entry>);

impl Catalog {
    /// The built-in entries, and those of `files`, which replace any of the same name.
    pub fn load(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, SpecError> {
        let mut entries: Vec<Entry> =
            BUILT_IN.iter().flat_map(|source| read(&mut Reader::new(source))).collect();
        for file in files {
            let source = read_text(file.as_ref())?;
            let mut reader = Reader::new(&source);
            let own = read(&mut reader);
            own.iter().for_each(|entry| entry.validate(&mut reader));
            if !reader.diagnostics.is_empty() {
                return Err(SpecError::new(file.as_ref(), source.clone(), reader.diagnostics));
            }
            entries.retain(|entry| own.iter().all(|it| it.name != entry.name));
            entries.extend(own);
        }
        Ok(Self(entries))
    }

    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.name == name)
    }

    pub fn advice(&self, name: &str) -> String {
        did_you_mean(name, self.0.iter().map(|it| it.name.as_str()))
            .unwrap_or("`mumt catalog` lists them".into())
    }

    /// The relations that the functions' `like` keys bring.
    pub(super) fn apply(&self, reader: &mut Reader<'_>, functions: &mut [Function]) -> Vec<Relation> {
        let mut relations = Vec::new();
        for at in 0..functions.len() {
            for like in functions[at].like.clone() {
                let Some((entry, partners)) = reader.keep(self.choose(&like, &functions[at])) else {
                    continue;
                };
                functions[at].params.get_or_insert_with(|| {
                    read_params(reader, entry.params.iter().map(|it| it.content.as_str().into()).collect())
                });
                for text in entry.relations_for(&functions[at], &partners) {
                    let name = unused_name(&text.name, |name| {
                        relations.iter().any(|it: &Relation| it.name() == name)
                    });
                    let text = RelationText { name, place: like.place(), ..text };
                    match Relation::compile(text, functions) {
                        Ok(relation) => relations.push(relation),
                        Err(found) => reader
                            .diagnostics
                            .extend(found.into_iter().map(|it| Diagnostic { place: like.place(), ..it })),
                    }
                }
            }
        }
        relations
    }

    /// Reads `sin`, or `codec(decode)`.
    fn choose(&self, like: &Text, function: &Function) -> Result<(&Entry, Vec<String>), Diagnostic> {
        let refuse = |message: String, help: String| Diagnostic::new(like.place(), message).help(help);
        let (name, partners) = match like.parse()?.kind {
            Kind::Call(call) => (call.name, call.args.iter().map(Expr::to_string).collect()),
            _ => (like.content.trim().to_string(), Vec::new()),
        };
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
        Ok((entry, partners))
    }
}

fn read(reader: &mut Reader<'_>) -> Vec<Entry> {
    let Some(document) = reader.document() else { return Vec::new() };
    let entries = document.iter().map(|(name, item)| {
        let table = reader.table(item, &format!("`[{name}]`"), &["about", "params", "uses", "relations"]);
        let entry = Entry {
            name: name.into(),
            about: reader.text(&table, "about").unwrap_or_default().content,
            params: reader.texts(&table, "params").unwrap_or_default(),
            uses: reader.texts(&table, "uses").into_iter().flatten().map(|text| text.content).collect(),
            relations: relation::read_all(reader, &table),
        };
        if entry.params.is_empty() || entry.relations.is_empty() {
            let place = document.key(name).and_then(|key| key.span());
            reader.report(place, format!("the entry `{name}` needs `params` and `relations`"), None);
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

    pub fn param_names(&self) -> Vec<&str> {
        self.params.iter().map(|text| declared_name(text, ':')).collect()
    }

    /// Reports what does not parse where it stands in its file. Names are resolved when the entry is used.
    fn validate(&self, reader: &mut Reader<'_>) {
        read_params(reader, self.params.clone());
        for relation in &self.relations {
            let declarations =
                relation.vars.iter().map(|it| (it, ':')).chain(relation.lets.iter().map(|it| (it, '=')));
            for (text, separator) in declarations {
                reader.keep(text.declaration(separator, "k: int(1, 9)").and_then(|(_, expr)| expr));
            }
            relation.when.iter().chain([&relation.holds]).for_each(|text| drop(reader.keep(text.parse())));
        }
    }

    /// Its relations in terms of `function`, whose further parameters are passed on unchanged.
    pub fn relations_for(&self, function: &Function, partners: &[String]) -> Vec<RelationText> {
        let name_of =
            |name: &str| Expr { kind: Kind::Name(name.into(), Binding::Unbound), span: Default::default() };
        let (matched, further) = function.params().split_at(self.params.len());
        let instance = |relation: &RelationText| {
            let own = relation
                .vars
                .iter()
                .map(|it| declared_name(it, ':'))
                .chain(relation.lets.iter().map(|it| declared_name(it, '=')));
            let is_param = |name: &str| function.params().iter().any(|param| param.name == name);
            let mut holes: Vec<_> =
                self.param_names().into_iter().zip(matched.iter().map(|it| name_of(&it.name))).collect();
            holes.extend(
                own.filter(|name| !self.param_names().contains(name))
                    .map(|name| (name, name_of(&unused_name(name, is_param)))),
            );
            let translate = |text: &str| -> String {
                let Ok(expr) = parse(text) else { return text.into() };
                self.with_calls(&expr.substituted(&holes), function, further, partners).to_string()
            };
            let declarations = |texts: &[Text], separator: char, joint: &str| -> Vec<Text> {
                let parts = texts.iter().filter_map(|text| text.content.split_once(separator));
                parts
                    .map(|(name, rest)| format!("{}{joint}{}", translate(name), translate(rest)).into())
                    .collect()
            };
            RelationText {
                name: format!("{}_{}", function.name, relation.name),
                place: None,
                holds: translate(&relation.holds.content).into(),
                when: relation.when.as_ref().map(|when| translate(&when.content).into()),
                vars: declarations(&relation.vars, ':', ": "),
                lets: declarations(&relation.lets, '=', " = "),
                is_from_catalog: true,
                ..relation.clone()
            }
        };
        self.relations.iter().map(instance).collect()
    }

    /// `expr` calling the user's functions, and with `like(x)` as the domain of `x`.
    fn with_calls(&self, expr: &Expr, function: &Function, further: &[Param], partners: &[String]) -> Expr {
        expr.rewritten(&|part| {
            let Kind::Call(call) = &part.kind else { return None };
            if let ("like", [arg]) = (call.name.as_str(), &call.args[..]) {
                return function.params().iter().find(|param| param.name == arg.to_string())?.written.clone();
            }
            let mut call = call.clone();
            call.args =
                call.args.iter().map(|arg| self.with_calls(arg, function, further, partners)).collect();
            if call.name == "f" {
                call.name.clone_from(&function.name);
                call.args.extend(further.iter().filter_map(|param| parse(&param.name).ok()));
            } else if let Some(at) = self.uses.iter().position(|used| *used == call.name) {
                call.name.clone_from(&partners[at]);
            }
            Some(Expr { kind: Kind::Call(call), span: part.span })
        })
    }
}

fn declared_name(text: &Text, separator: char) -> &str {
    text.content.split(separator).next().unwrap_or_default().trim()
}
