//! From rustdoc's types to mumt's: follows aliases, and chooses a plain type for each parameter by its bounds.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::docs::{Docs, list, text, variant};
use super::standard::{fitting, standard_type};
use super::types::{Borrow, Own, Type};

/// An alias, a default or a bound may lead back to itself.
const DEEPEST: usize = 24;

/// The type parameters that are in force at some place in the crate.
#[derive(Clone)]
pub struct Scope<'d> {
    pub docs: &'d Docs,
    /// Those that have been chosen, with `Self` and its associated types, such as `Self::Output`.
    chosen: HashMap<String, Type>,
    generics: Vec<&'d Json>,
    depth: usize,
}

/// The types and constants between a path's angle brackets.
pub fn arguments(path: &Json) -> impl Iterator<Item = &Json> {
    list(&path["args"]["angle_bracketed"]["args"]).iter().filter(|arg| arg.get("lifetime").is_none())
}

/// Those that are types or constants, and that a caller can name.
pub fn parameters(generics: &Json) -> impl Iterator<Item = &Json> {
    let is_named = |param: &&Json| {
        param["kind"].get("lifetime").is_none() && param["kind"]["type"]["is_synthetic"] != true
    };
    list(&generics["params"]).iter().filter(is_named)
}

fn traits_in(bounds: &Json) -> impl Iterator<Item = &Json> {
    list(bounds).iter().filter_map(|bound| bound.get("trait_bound")?.get("trait"))
}

impl<'d> Scope<'d> {
    pub fn new(docs: &'d Docs) -> Self {
        Self { docs, chosen: HashMap::new(), generics: Vec::new(), depth: 0 }
    }

    fn apart(&self, generics: &'d Json) -> Self {
        Self { depth: self.depth + 1, ..Self::new(self.docs) }.with(generics)
    }

    pub fn with(mut self, generics: &'d Json) -> Self {
        self.generics.push(generics);
        self
    }

    /// That of a type's own definition, whose last arguments may be left to their defaults.
    pub fn within(&self, generics: &'d Json, args: &[Type]) -> Self {
        let mut inner = self.apart(generics);
        inner
            .chosen
            .extend(parameters(generics).map(|param| text(&param["name"]).into()).zip(args.iter().cloned()));
        inner
    }

    /// That of an `impl` block. All blocks of one type get the same arguments for it, so that their objects fit.
    pub fn of_block(&self, block: &'d Json, usual: Option<&[Type]>) -> Self {
        let mut inner = self.apart(&block["generics"]);
        let subject = block["for"].get("borrowed_ref").map_or(&block["for"], |own| &own["type"]);
        let path = &subject["resolved_path"];
        let usual = usual.map_or_else(|| inner.usual_arguments(self.docs.item(&path["id"])), Vec::from);
        for (arg, own) in arguments(path).zip(usual) {
            let name = arg["type"]["generic"]
                .as_str()
                .or(arg["const"]["expr"].as_str().filter(|_| arg["const"]["is_literal"] != true));
            if let Some(name) = name {
                inner.chosen.entry(name.into()).or_insert(own);
            }
        }
        let own = inner.resolve(&block["for"]);
        inner.set("Self", own);
        for item in list(&block["items"]).iter().map(|own| self.docs.item(own)) {
            if let Some(written) = item["inner"].get("assoc_type") {
                let own = inner.resolve(&written["type"]);
                inner.set(&format!("Self::{}", text(&item["name"])), own);
            }
        }
        inner
    }

    pub fn set(&mut self, name: &str, own: Type) {
        self.chosen.insert(name.into(), own);
    }

    /// For each parameter of a struct or an enum: its default, or the first type that one of its own blocks asks for.
    pub fn usual_arguments(&self, item: &'d Json) -> Vec<Type> {
        let definition = variant(&item["inner"]).1;
        let blocks = list(&definition["impls"]).iter().map(|own| &self.docs.item(own)["inner"]["impl"]);
        let blocks = Vec::from_iter(blocks.filter(|block| block["trait"].is_null() && self.depth < DEEPEST));
        let mut own = self.apart(&definition["generics"]);
        let argument = |(at, param): (usize, &Json)| {
            let written = blocks
                .iter()
                .filter_map(|block| Some((block, arguments(&block["for"]["resolved_path"]).nth(at)?)));
            let (open, fixed): (Vec<_>, Vec<_>) =
                written.partition(|(_, arg)| arg["type"].get("generic").is_some());
            let asked = if open.is_empty() { fixed } else { open };
            let mut asked =
                asked.into_iter().map(|(block, arg)| self.apart(&block["generics"]).argument(arg));
            let (name, has_default) = (text(&param["name"]), !variant(&param["kind"]).1["default"].is_null());
            let chosen = match own.parameter(name) {
                Type::Key if !has_default => asked.find(|asked| *asked != Type::Key).unwrap_or(Type::Key),
                chosen => chosen,
            };
            own.set(name, chosen.clone());
            chosen
        };
        parameters(&definition["generics"]).enumerate().map(argument).collect()
    }

    pub fn argument(&mut self, arg: &Json) -> Type {
        match arg.get("type") {
            Some(own) => self.resolve(own),
            None => self.constant(text(&arg["const"]["expr"])),
        }
    }

    fn declaration(&self, name: &str) -> Option<&'d Json> {
        self.generics.iter().flat_map(|generics| parameters(generics)).find(|param| param["name"] == name)
    }

    fn constant(&mut self, written: &str) -> Type {
        if self.declaration(written).is_some() {
            self.parameter(written)
        } else {
            Type::Constant(written.into())
        }
    }

    pub fn parameter(&mut self, name: &str) -> Type {
        if let Some(known) = self.chosen.get(name) {
            return known.clone();
        }
        self.set(name, Type::Key);
        let declared = self.declaration(name).map_or(&Json::Null, |param| &param["kind"]);
        let predicates = self.generics.iter().flat_map(|generics| list(&generics["where_predicates"]));
        let predicates = Vec::from_iter(predicates.map(|own| &own["bound_predicate"]));
        // `K: Borrow<Q>` is how a table is asked for a key.
        let is_borrowed_as = |bound: &Json| {
            self.docs.standard(&bound["id"]) == Some(("borrow", "Borrow"))
                && arguments(bound).any(|arg| arg["type"]["generic"] == name)
        };
        let lender = predicates.iter().find(|own| traits_in(&own["bounds"]).any(is_borrowed_as));
        let chosen = match (declared.get("const"), &declared["type"]["default"], lender) {
            (Some(constant), ..) => {
                let usual = if constant["type"]["primitive"] == "bool" { "false" } else { "4" };
                Type::Constant(constant["default"].as_str().unwrap_or(usual).into())
            }
            (.., Some(lender)) => self.resolve(&lender["type"]),
            (_, Json::Null, _) => {
                let further =
                    predicates.iter().filter(|own| own["type"]["generic"] == name).map(|own| &own["bounds"]);
                self.meeting(&Vec::from_iter(
                    [&declared["type"]["bounds"]].into_iter().chain(further).flat_map(traits_in),
                ))
            }
            (_, default, _) => self.resolve(default),
        };
        self.set(name, chosen.clone());
        chosen
    }

    /// A type that has these traits.
    fn meeting(&mut self, traits: &[&Json]) -> Type {
        traits.iter().find_map(|path| self.implementing(path)).unwrap_or(Type::Key)
    }

    /// `None` if an integer may do.
    fn implementing(&mut self, path: &Json) -> Option<Type> {
        let (docs, call) = (self.docs, &path["args"]["parenthesized"]);
        if !call.is_null() {
            let params = Vec::from_iter(list(&call["inputs"]).iter().map(|input| self.resolve(input)));
            return Some(Type::Callback(params, self.resolve(&call["output"]).into()));
        }
        let own = docs.item(&path["id"]);
        if own["crate_id"] != 0 {
            let bound = list(&path["args"]["angle_bracketed"]["constraints"])
                .iter()
                .find(|own| own["name"] == "Item");
            let item =
                bound.and_then(|own| own["binding"]["equality"].get("type")).map(|item| self.resolve(item));
            let first = arguments(path).next().map(|arg| self.argument(arg));
            return fitting(&docs.origin(&path["id"]), item.or(first));
        }
        let blocks = list(&own["inner"]["trait"]["implementations"])
            .iter()
            .map(|own| &docs.item(own)["inner"]["impl"]);
        let blocks = blocks.filter(|block| block["blanket_impl"].is_null() && self.depth < DEEPEST / 2);
        let all = blocks.map(|block| self.of_block(block, None).parameter("Self"));
        let rank = |own: &Type| match own.referent() {
            Type::Key => 0,
            Type::Int(name) if name == "i32" => 0,
            Type::Float(name) if name == "f64" => 1,
            Type::Text { .. } => 2,
            Type::Int(name) if name.ends_with("64") || name.ends_with("32") => 3,
            Type::Other { .. } | Type::Dynamic(_) => 5,
            _ => 4,
        };
        all.min_by_key(|own| (rank(own), own.written())).filter(|own| rank(own) > 0)
    }

    /// A result's `impl Trait` is the function's own choice.
    pub fn result(&mut self, json: &Json) -> Type {
        self.set("impl", Type::Shown);
        let own = self.resolve(json);
        self.chosen.remove("impl");
        own
    }

    pub fn resolve(&mut self, json: &Json) -> Type {
        self.depth += 1;
        let own = if self.depth > 2 * DEEPEST { Type::other("_") } else { self.resolve_once(json) };
        self.depth -= 1;
        own
    }

    fn resolve_once(&mut self, json: &Json) -> Type {
        let (kind, own) = variant(json);
        match kind {
            "" => Type::UNIT,
            "generic" => self.parameter(text(own)),
            "primitive" => match text(own) {
                "bool" => Type::Bool,
                "char" => Type::Char,
                "str" => Type::Text { written: "str".into(), owned: "String" },
                "never" => Type::UNIT,
                name @ ("f32" | "f64") => Type::Float(name.into()),
                name => Type::int(name),
            },
            "tuple" => Type::Tuple(list(own).iter().map(|part| self.resolve(part)).collect()),
            "slice" => Type::Slice(self.resolve(own).into()),
            "array" => {
                let length =
                    self.constant(text(&own["len"])).written().and_then(|length| length.parse().ok());
                Type::Array(self.resolve(&own["type"]).into(), length)
            }
            "borrowed_ref" => {
                let shared = if own["lifetime"] == "'static" { Borrow::Static } else { Borrow::Shared };
                Type::Ref(
                    if own["is_mutable"] == true { Borrow::Mutable } else { shared },
                    self.resolve(&own["type"]).into(),
                )
            }
            "resolved_path" => self.named(own),
            "impl_trait" if self.chosen.contains_key("impl") => {
                self.hidden(&Vec::from_iter(traits_in(own)), Type::other)
            }
            "impl_trait" => self.meeting(&Vec::from_iter(traits_in(own))),
            "dyn_trait" => self
                .hidden(&Vec::from_iter(list(&own["traits"]).iter().map(|own| &own["trait"])), Type::Dynamic),
            "qualified_path" => self.associated(own),
            "raw_pointer" => Type::other("a raw pointer"),
            other => Type::other(other.replace('_', " ")),
        }
    }

    /// A type of which only these traits are known.
    fn hidden(&mut self, traits: &[&Json], otherwise: fn(String) -> Type) -> Type {
        let name = |path: &&Json| self.docs.origin(&path["id"]).last().copied().unwrap_or_default();
        let names = Vec::from_iter(traits.iter().map(name));
        match traits
            .iter()
            .zip(&names)
            .find(|(_, name)| name.ends_with("Iterator") && **name != "IntoIterator")
        {
            Some((path, _)) => self.implementing(path).unwrap_or(Type::Key),
            None if names.contains(&"Display") && self.chosen.contains_key("impl") => Type::Shown,
            None => otherwise(names.join(" + ")),
        }
    }

    fn named(&mut self, path: &Json) -> Type {
        let (docs, item) = (self.docs, self.docs.item(&path["id"]));
        let args = Vec::from_iter(arguments(path).map(|arg| self.argument(arg)));
        let (kind, definition) = variant(&item["inner"]);
        match kind {
            "type_alias" => self.within(&definition["generics"], &args).resolve(&definition["type"]),
            "struct" | "enum" if item["crate_id"] == 0 => self.own(item, &args),
            _ => standard_type(&docs.origin(&path["id"]), args),
        }
    }

    pub fn own(&self, item: &'d Json, args: &[Type]) -> Type {
        let (docs, (kind, definition)) = (self.docs, variant(&item["inner"]));
        let mut inner = self.within(&definition["generics"], args);
        let variants = list(&definition["variants"]).iter().map(|own| docs.item(own));
        let names = variants
            .map(|own| (own["inner"]["variant"]["kind"] == "plain").then(|| text(&own["name"]).into()));
        Type::Own(Own {
            id: item["id"].clone(),
            path: docs.written(&item["id"]),
            symbol: docs.path(&item["id"]).join("."),
            args: parameters(&definition["generics"])
                .map(|param| inner.parameter(text(&param["name"])))
                .collect(),
            is_enum: kind == "enum",
            names: names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty()),
        })
    }

    fn associated(&mut self, path: &Json) -> Type {
        let (name, owner) = (text(&path["name"]), &path["self_type"]);
        if let Some(own) = self.chosen.get(&format!("{}::{name}", text(&owner["generic"]))) {
            return own.clone();
        }
        match (self.resolve(owner), name) {
            (Type::List(_, item) | Type::Items(item), "Item") => *item,
            (Type::List(_, item), "IntoIter") => Type::Items(item),
            (number @ (Type::Key | Type::Int(_) | Type::Float(_)), "Output") => number,
            (Type::Text { .. }, "Owned") => Type::string(),
            (Type::Own(own), _) => {
                self.associated_with(&own, name, None).unwrap_or_else(|| Type::other(name))
            }
            _ => Type::other(name),
        }
    }

    /// The type of this name in one of the blocks of `own`; with `of_trait`, in that for this trait.
    pub fn associated_with(&self, own: &Own, name: &str, of_trait: Option<(&str, &str)>) -> Option<Type> {
        let blocks = list(&variant(&self.docs.item(&own.id)["inner"]).1["impls"]).iter();
        let is_meant = |block: &&Json| {
            let has_name = list(&block["items"]).iter().any(|item| self.docs.item(item)["name"] == name);
            let is_its_own = block["blanket_impl"].is_null() && block["for"].get("resolved_path").is_some();
            has_name
                && is_its_own
                && (of_trait.is_none() || self.docs.standard(&block["trait"]["id"]) == of_trait)
        };
        let block = blocks.map(|block| &self.docs.item(block)["inner"]["impl"]).find(is_meant);
        self.of_block(block.filter(|_| self.depth < DEEPEST)?, Some(&own.args))
            .chosen
            .remove(&format!("Self::{name}"))
    }
}
