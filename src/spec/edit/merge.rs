//! Brings relations from one spec into another, with the functions and the domains that they need.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use toml_edit::{DocumentMut, Item, Table, Value as Toml};

use super::{commit, document_of};
use crate::lang::{Expr, Kind, Value, parse};
use crate::sorting::Sorting;
use crate::spec::domains::for_each_domain_name;
use crate::spec::reader::data;
use crate::spec::{Relation, RelationText, Spec, SpecError, Text, with_makers};

/// An entry of a spec: its section, and its name there.
type Entry = (&'static str, String);
type Renames = HashMap<Entry, String>;

const FUNCTIONS: &str = "functions";
const DOMAINS: &str = "domains";

pub struct Merged {
    pub spec: Spec,
    /// In the names that `spec` has for what they need.
    pub relations: Vec<RelationText>,
    /// The functions that they call there.
    pub functions: Vec<String>,
}

/// `target` with what the `relations` of `from` need. An entry whose name `target` has for something else gets another
/// name, but a function of `replaceable` takes its namesake's place. No file changes.
pub fn merge(
    target: &Spec,
    from: &Spec,
    relations: &[RelationText],
    replaceable: &HashSet<String>,
) -> Result<Merged, SpecError> {
    let (mut document, theirs) = (document_of(target)?, document_of(from)?);
    let needed = needs(from, &theirs, relations);
    let (mut renames, mut numbers) = (Renames::new(), HashMap::<&Entry, usize>::new());
    let name_of = |entry: &Entry, renames: &Renames| renames.get(entry).unwrap_or(&entry.1).clone();
    let is_replaced = |entry: &Entry, name: &str| {
        let place = |spec: &Spec| {
            let function = spec.functions.iter().find(|function| function.name == name);
            function.map(|function| function.location.text.content.clone())
        };
        *entry == (FUNCTIONS, name.into()) && replaceable.contains(name) && place(target) == place(from)
    };
    // A new name changes the entries that use it, which may then differ from their namesakes too.
    while let Some(entry) = needed.iter().find(|entry| {
        let name = name_of(entry, &renames);
        let own = document.get(entry.0).and_then(|section| section.get(&name));
        let differs = |own: &Item| meaning(own) != meaning(&renamed(entry, &theirs, &renames));
        let is_needed_too = name != entry.1 && needed.contains(&(entry.0, name.clone()));
        is_needed_too || (own.is_some_and(differs) && !is_replaced(entry, &name))
    }) {
        let number = numbers.entry(entry).and_modify(|number| *number += 1).or_insert(2);
        renames.insert(entry.clone(), format!("{}_{number}", entry.1));
    }
    for entry in &needed {
        let (name, item) = (name_of(entry, &renames), renamed(entry, &theirs, &renames));
        let own = document.get(entry.0).and_then(|section| section.get(&name));
        if own.is_none_or(|own| meaning(own) != meaning(&item)) {
            put(&mut document, (entry.0, name), item);
        }
    }
    let mut spec = Spec::parse(&target.path, document.to_string())?;
    // Flags may have changed how a function is run.
    for (new, old) in
        spec.functions.iter_mut().zip(&target.functions).filter(|(new, old)| new.name == old.name)
    {
        new.location.confine = old.location.confine;
    }
    let functions = needed.iter().filter(|entry| entry.0 == FUNCTIONS).map(|entry| name_of(entry, &renames));
    let own_names = |text: &RelationText| {
        // A variable hides a function of its name, unless that is called.
        let variables =
            Relation::compile(text.clone(), &from.functions).map(|relation| relation.variable_names());
        with_names(text, &renames, &variables.unwrap_or_default())
    };
    let relations = relations.iter().map(own_names).collect();
    Ok(Merged { spec, relations, functions: functions.collect() })
}

/// `file` with the entries that the relations need of `extended`, which was made from it, and that it lacks.
pub fn with_declarations(
    file: &Spec,
    extended: &Spec,
    relations: &[RelationText],
) -> Result<Spec, SpecError> {
    let (mut document, theirs) = (document_of(file)?, document_of(extended)?);
    let lacks = |entry: &Entry| document.get(entry.0).and_then(|section| section.get(&entry.1)).is_none();
    let lacking = Vec::from_iter(needs(extended, &theirs, relations).into_iter().filter(lacks));
    if lacking.is_empty() {
        return Ok(file.clone());
    }
    for entry in lacking {
        let item = renamed(&entry, &theirs, &Renames::new());
        put(&mut document, entry, item);
    }
    Spec::parse(&file.path, document.to_string())
}

/// Writes those entries to the spec's file, if there is one yet.
pub fn add_declarations(extended: &Spec, relations: &[RelationText]) -> Result<(), SpecError> {
    if !extended.path.exists() {
        return Ok(());
    }
    let before = Spec::load(&extended.path)?;
    let after = with_declarations(&before, extended, relations)?;
    if after.source == before.source { Ok(()) } else { commit(&before, after.source) }
}

fn needs(spec: &Spec, document: &DocumentMut, relations: &[RelationText]) -> IndexSet<Entry> {
    let compiled = relations.iter().flat_map(|text| Relation::compile(text.clone(), &spec.functions));
    let mut texts = Vec::from_iter(relations.iter().flat_map(|text| &text.vars).map(declared_domain));
    let mut needed = IndexSet::new();
    let add_functions = |functions: IndexSet<_>, needed: &mut IndexSet<Entry>, texts: &mut Vec<_>| {
        for function in with_makers(functions, &spec.functions).iter().map(|&at| &spec.functions[at]) {
            if needed.insert((FUNCTIONS, function.name.clone())) {
                texts.extend(function.params().iter().map(|param| declared_domain(&param.text)));
            }
        }
    };
    add_functions(compiled.flat_map(|relation| relation.functions).collect(), &mut needed, &mut texts);
    while let Some(text) = texts.pop() {
        let Some(mut domain) = text else { continue };
        // A variable that is declared and not used still needs its makers.
        let makers = spec.functions.iter().take(1).flat_map(|any| any.domains.makers_in(&domain));
        add_functions(makers.collect(), &mut needed, &mut texts);
        for_each_domain_name(&mut domain, &mut |part| {
            let name = part.as_name().unwrap_or_default();
            let written = document.get(DOMAINS).and_then(|section| section.get(name)?.as_str());
            if let Some(written) = written.filter(|_| needed.insert((DOMAINS, name.into()))) {
                texts.push(parse(written).ok());
            }
        });
    }
    needed
}

fn declared_domain(text: &Text) -> Option<Expr> {
    text.declaration(':', "").ok()?.1.ok()
}

/// What an entry says of the calls that a relation can make.
fn meaning(item: &Item) -> Vec<(String, Value)> {
    let Some(table) = item.as_table_like() else { return vec![(String::new(), data(item))] };
    let keys = table.iter().filter(|(key, _)| !["like", "seeds"].contains(key));
    let mut keys = Vec::from_iter(keys.map(|(key, item)| (key.to_string(), data(item))));
    keys.order_by(|a, b| a.0.cmp(&b.0));
    keys
}

fn put(document: &mut DocumentMut, (section, name): Entry, item: Item) {
    let mut blank = Table::new();
    blank.set_implicit(true);
    let section = document.entry(section).or_insert(Item::Table(blank));
    // A table cannot stand in an inline one.
    let item =
        if section.is_table() { item } else { item.into_value().map_or_else(|item| item, Item::Value) };
    let Some(section) = section.as_table_like_mut() else { return };
    match (section.get_mut(&name).and_then(Item::as_table_mut), item) {
        (Some(old), Item::Table(new)) => {
            old.clear();
            old.extend(new);
        }
        (_, item) => drop(section.insert(&name, item)),
    }
}

/// A copy of the entry, with no comments, that uses the new names.
fn renamed(entry: &Entry, document: &DocumentMut, renames: &Renames) -> Item {
    let item = &document[entry.0][&entry.1];
    let Some(keys) = item.as_table_like() else {
        return toml_edit::value(domain_with_names(item.as_str().unwrap_or_default(), renames));
    };
    let mut table = Table::new();
    for (key, own) in keys.iter().filter_map(|(key, item)| Some((key, item.clone().into_value().ok()?))) {
        let mut own = match own.as_array().filter(|_| key == "params") {
            Some(params) => params
                .iter()
                .filter_map(Toml::as_str)
                .map(|param| declaration_with_names(param, renames))
                .collect(),
            None => own,
        };
        own.decor_mut().clear();
        table[key] = Item::Value(own);
    }
    Item::Table(table)
}

fn with_names(text: &RelationText, renames: &Renames, variables: &[String]) -> RelationText {
    let expression = |content: &str| edited(content, |expr| rename_functions(expr, renames, variables));
    let definition = |text: &Text| match text.content.split_once('=') {
        Some((name, value)) => format!("{name}= {}", expression(value.trim_start())).into(),
        None => text.clone(),
    };
    RelationText {
        holds: expression(&text.holds.content).into(),
        when: text.when.as_ref().map(|when| expression(&when.content).into()),
        vars: text.vars.iter().map(|var| declaration_with_names(&var.content, renames).into()).collect(),
        lets: text.lets.iter().map(definition).collect(),
        place: None,
        ..text.clone()
    }
}

fn declaration_with_names(content: &str, renames: &Renames) -> String {
    let Some((name, domain)) = content.split_once(':') else { return content.into() };
    let written = domain.trim_start();
    format!("{name}:{}{}", &domain[..domain.len() - written.len()], domain_with_names(written, renames))
}

fn domain_with_names(content: &str, renames: &Renames) -> String {
    edited(content, |expr| {
        let mut copy = expr.rewritten(&|part| {
            let call = part.as_call().filter(|call| call.name == "result_of")?;
            Some(Expr::call(&call.name, call.args.iter().map(|maker| rename_functions(maker, renames, &[]))))
        });
        for_each_domain_name(&mut copy, &mut |part| {
            if let Some(new) = part.as_name().and_then(|name| renames.get(&(DOMAINS, name.into()))) {
                *part = Expr::name(new);
            }
        });
        copy
    })
}

fn rename_functions(expr: &Expr, renames: &Renames, variables: &[String]) -> Expr {
    let mut copy = expr.clone();
    copy.children_mut().into_iter().for_each(|child| *child = rename_functions(child, renames, variables));
    let name = match &mut copy.kind {
        Kind::Call(call) if !call.is_method => &mut call.name,
        Kind::Name(name, _) if !variables.contains(name) => name,
        _ => return copy,
    };
    if let Some(new) = renames.get(&(FUNCTIONS, name.clone())) {
        name.clone_from(new);
    }
    copy
}

/// Text that `change` leaves as it is keeps its spelling.
fn edited(content: &str, change: impl FnOnce(&Expr) -> Expr) -> String {
    let Ok(old) = parse(content) else { return content.into() };
    let new = change(&old);
    if new == old { content.into() } else { new.to_string() }
}
