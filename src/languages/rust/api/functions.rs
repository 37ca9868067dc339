//! Finds a crate's functions, methods, constructors and constants.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::callable::{Audience, Callable, Form};
use super::docs::{Docs, escaped, has_attribute, is_hidden, list, text, variant};
use super::fields::Layout;
use super::resolve::{Scope, arguments, parameters};
use super::standard::{is_callable, is_incidental, operator};
use super::types::{Type, with_arguments};

pub struct Uncallable {
    pub symbols: Vec<String>,
    pub reason: String,
    pub audience: Audience,
}

pub struct Finder<'d> {
    docs: &'d Docs,
    folder: &'d Path,
    pub callables: Vec<Callable>,
    pub uncallable: Vec<Uncallable>,
}

/// Where a function is.
#[derive(Clone)]
struct Home<'d> {
    scope: Scope<'d>,
    /// The paths that its name may follow in a spec, and the one that it follows in code.
    symbols: Vec<String>,
    path: String,
    owner: Option<Type>,
    audience: Audience,
    /// For a trait's method: the trait's name, if it is a standard one.
    of_trait: Option<Option<&'d str>>,
    is_derived: bool,
}

impl<'d> Finder<'d> {
    pub fn run(docs: &'d Docs, folder: &'d Path) -> Self {
        let mut finder = Self { docs, folder, callables: Vec::new(), uncallable: Vec::new() };
        let items = docs.items();
        items.iter().for_each(|item| finder.add_item(item));
        // A type's own method hides a trait's of the same name.
        let blocks = items.iter().filter(|item| item["inner"].get("impl").is_some());
        let (own, of_traits): (Vec<&&Json>, Vec<_>) =
            blocks.partition(|item| item["inner"]["impl"]["trait"].is_null());
        own.into_iter().chain(of_traits).for_each(|item| finder.add_block(item));
        finder
    }

    fn audience_of(&self, id: &Json) -> Option<Audience> {
        self.docs
            .exports(id)
            .first()
            .map(|own| if own.is_hidden { Audience::Nowhere } else { Audience::Drafts })
    }

    fn file_of(&self, item: &Json) -> PathBuf {
        let file = Path::new(text(&item["span"]["filename"]));
        file.strip_prefix(self.folder).unwrap_or(file).into()
    }

    fn refuse(&mut self, symbols: Vec<String>, reason: &str, audience: Audience) {
        self.uncallable.push(Uncallable { symbols, reason: reason.into(), audience });
    }

    fn add_item(&mut self, item: &'d Json) {
        let (docs, id, kind) = (self.docs, &item["id"], variant(&item["inner"]).0);
        let Some(audience) = self.audience_of(id) else {
            let is_free_function = kind == "function" && !docs.origin(id).is_empty();
            return if is_free_function {
                self.refuse(docs.symbols(id), "it is not public", Audience::Nowhere)
            };
        };
        let (scope, symbols, path) = (Scope::new(docs), docs.symbols(id), docs.written(id));
        let home = Home { scope, symbols, path, owner: None, audience, of_trait: None, is_derived: false };
        match kind {
            "function" | "constant" | "static" => self.add_member(item, home),
            "struct" | "enum" => {
                let owner = home.scope.own(item, &home.scope.usual_arguments(item));
                self.add_literals(Home { owner: Some(owner), ..home });
            }
            _ => {}
        }
    }

    /// The ways to write a struct whose fields are all public, or an enum's variants.
    fn add_literals(&mut self, home: Home<'d>) {
        let Some((owner, own)) = home.owner.as_ref().and_then(|owner| Some((owner, owner.class()?))) else {
            return;
        };
        for variant in
            Layout::of(self.docs, own).variants.into_iter().filter(|own| own.is_open && !is_hidden(&own.item))
        {
            let with_name = |outer: &str, between: &str, name: &str| {
                [outer, if own.is_enum { between } else { "" }, name].concat()
            };
            let path = with_name(&with_arguments(&own.path, &own.args), "::", &escaped(&variant.name));
            let param = |name: String| if variant.is_tuple { format!("field{name}") } else { name };
            self.callables.push(Callable {
                symbols: home.symbols.iter().map(|outer| with_name(outer, ".", &variant.name)).collect(),
                operations: Vec::new(),
                file: self.file_of(&variant.item),
                docs: text(&variant.item["docs"]).into(),
                params: variant.fields.into_iter().map(|field| (param(field.name), field.kind)).collect(),
                result: owner.clone(),
                form: if variant.is_tuple { Form::Call(path) } else { Form::Literal(path) },
                owner: Some(owner.clone()),
                lines: None,
                audience: home.audience,
                is_of_trait: false,
            });
        }
    }

    fn add_block(&mut self, item: &'d Json) {
        let (docs, block) = (self.docs, &item["inner"]["impl"]);
        let (of_trait, trait_id) =
            (Some(&block["trait"]).filter(|own| !own.is_null()), &block["trait"]["id"]);
        let (standard, own_trait) = (docs.standard(trait_id), self.audience_of(trait_id));
        let is_known = of_trait.is_none() || own_trait.is_some() || standard.is_some_and(is_callable);
        if !is_known || block["is_synthetic"] == true || !block["blanket_impl"].is_null() {
            return;
        }
        let mut scope = Scope::new(docs).of_block(block, None);
        let (subject, args) = (
            scope.parameter("Self"),
            Vec::from_iter(arguments(&block["trait"]).map(|arg| scope.argument(arg))),
        );
        let types =
            [&subject].into_iter().chain(args.iter().filter(|_| standard.is_some())).map(Type::referent);
        let owner =
            types.filter_map(|own| if let Type::Own(own) = own { Some(own.clone()) } else { None }).next();
        let Some((audience, written)) =
            owner.as_ref().map_or(own_trait, |own| self.audience_of(&own.id)).zip(subject.written())
        else {
            return;
        };
        let definition = &docs.item(trait_id)["inner"]["trait"];
        let mut members = Vec::from_iter(list(&block["items"]).iter().map(|own| docs.item(own)));
        let provided =
            list(&definition["items"]).iter().map(|own| docs.item(own)).filter(|_| own_trait.is_some());
        members.extend(Vec::from_iter(
            provided.filter(|own| members.iter().all(|known| known["name"] != own["name"])),
        ));
        parameters(&definition["generics"])
            .zip(&args)
            .for_each(|(param, arg)| scope.set(text(&param["name"]), arg.clone()));
        let is_derived = has_attribute(item, "automatically_derived");
        let is_rare = standard.is_some_and(|(_, name)| is_incidental(name));
        let ids = owner.iter().map(|own| &own.id).chain(own_trait.map(|_| trait_id));
        let home = Home {
            scope,
            symbols: ids.flat_map(|id| docs.symbols(id)).collect(),
            path: match of_trait {
                Some(_) => format!("<{written} as {}>", with_arguments(&docs.written(trait_id), &args)),
                None => written,
            },
            owner: owner.map(Type::Own),
            audience: match own_trait {
                _ if is_hidden(item) || audience == Audience::Nowhere => Audience::Nowhere,
                _ if is_rare => Audience::Diffs,
                own => own.unwrap_or(audience),
            },
            of_trait: of_trait.map(|_| standard.map(|(_, name)| name)),
            is_derived,
        };
        // What a standard trait hides is for the compiler alone.
        for member in members.into_iter().filter(|own| standard.is_none() || !is_hidden(own)) {
            let name = text(&member["name"]);
            let symbols = Vec::from_iter(home.symbols.iter().map(|outer| match home.of_trait {
                Some(Some("Display")) => format!("{outer}.to_string"),
                _ => format!("{outer}.{name}"),
            }));
            match of_trait.is_some() || member["visibility"] == "public" {
                true => self.add_member(
                    member,
                    Home { symbols, path: format!("{}::{}", home.path, escaped(name)), ..home.clone() },
                ),
                false => self.refuse(symbols, "it is not public", Audience::Nowhere),
            }
        }
    }

    /// A function or a constant. Its home has its own name by now.
    fn add_member(&mut self, item: &'d Json, home: Home<'d>) {
        let (kind, own) = variant(&item["inner"]);
        let (mut scope, audience) = (
            home.scope.with(&own["generics"]),
            if is_hidden(item) { Audience::Nowhere } else { home.audience },
        );
        let input = |(at, input): (usize, &Json)| {
            let name = text(&input[0]).trim_start_matches("mut ").trim_start_matches("r#");
            let name = if crate::lang::is_identifier(name) && name != "_" {
                name.into()
            } else {
                format!("arg{}", at + 1)
            };
            (name, scope.resolve(&input[1]))
        };
        let mut params = Vec::from_iter(list(&own["sig"]["inputs"]).iter().enumerate().map(input));
        let mut result = scope.result(own.get("type").unwrap_or(&own["sig"]["output"]));
        let chosen = parameters(&own["generics"])
            .map(|param| scope.parameter(text(&param["name"])).written().unwrap_or("_".into()));
        let chosen = Vec::from_iter(chosen).join(", ");
        let form = match (kind, home.of_trait.flatten()) {
            ("constant" | "assoc_const", _) => Form::Constant(home.path),
            ("static", _) if result.class().is_some() && own["is_mutable"] != true => {
                result = Type::Ref(super::types::Borrow::Static, result.into());
                Form::Constant(format!("(&{})", home.path))
            }
            ("function", Some("Display")) => Form::Display,
            ("function", Some("Debug")) => Form::Debug,
            ("function", Some("Hash")) if item["name"] == "hash" => Form::Hash,
            ("function", _) if chosen.is_empty() => Form::Call(home.path),
            ("function", _) => Form::Call(format!("{}::<{chosen}>", home.path)),
            _ => return,
        };
        // A plain constant makes no object, but its users see it change.
        let is_plain_constant = matches!(form, Form::Constant(_)) && result.class().is_none();
        let audience =
            if is_plain_constant && audience == Audience::Drafts { Audience::Diffs } else { audience };
        if matches!(form, Form::Display | Form::Debug | Form::Hash) {
            params.truncate(1);
            result = if form == Form::Hash { Type::int("i64") } else { Type::string() };
        }
        for (flag, reason) in [
            ("is_unsafe", "it is `unsafe`, and mumt does not know what it requires"),
            ("is_async", "it is `async`"),
        ] {
            if own["header"][flag] == true {
                return self.refuse(home.symbols, reason, audience);
            }
        }
        let name =
            home.symbols.first().and_then(|symbol| symbol.rsplit('.').next()).unwrap_or_default().to_string();
        let is_method = params.first().is_some_and(|(name, _)| name == "self");
        let sign = home.of_trait.flatten().and_then(|_| operator(&name)).map(String::from);
        let line = |end: &str| item["span"][end][0].as_u64().map(|line| line as usize);
        self.callables.push(Callable {
            symbols: home.symbols,
            operations: is_method.then_some(name).into_iter().chain(sign).collect(),
            params,
            result: drained(&scope, result, home.owner.as_ref()),
            owner: home.owner,
            file: self.file_of(item),
            lines: line("begin").zip(line("end")).filter(|_| !home.is_derived && kind == "function"),
            form,
            docs: text(&item["docs"]).into(),
            audience,
            is_of_trait: home.of_trait.is_some(),
        });
    }
}

/// One of the crate's iterators stands for its items, but in the functions of its own type.
fn drained(scope: &Scope<'_>, result: Type, owner: Option<&Type>) -> Type {
    match result {
        Type::Option(inner) => Type::Option(drained(scope, *inner, owner).into()),
        Type::Result(sides) => {
            let [value, error] = *sides;
            Type::Result([drained(scope, value, owner), error].into())
        }
        Type::Own(own) if owner.and_then(Type::class).is_none_or(|owner| owner.id != own.id) => {
            let item = scope.associated_with(&own, "Item", Some(("iter", "Iterator")));
            item.map_or(Type::Own(own), |item| Type::Items(item.into()))
        }
        other => other,
    }
}
