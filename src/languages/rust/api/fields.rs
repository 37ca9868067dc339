//! What the crate's objects hold.

use serde_json::Value as Json;

use super::callable::{Audience, Callable, Form};
use super::docs::{Docs, has_attribute, list, text, variant};
use super::resolve::Scope;
use super::types::{Borrow, Own, Type};

/// A type may hold ever larger forms of itself.
const MOST_LAYOUTS: usize = 400;

pub struct Layout {
    pub own: Own,
    /// A struct has one, with no name.
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub name: String,
    pub fields: Vec<Field>,
    pub is_tuple: bool,
    /// Whether code outside the crate can write one.
    pub is_open: bool,
    pub item: Json,
}

pub struct Field {
    pub name: String,
    pub kind: Type,
    pub is_public: bool,
}

impl Layout {
    pub fn of(docs: &Docs, own: &Own) -> Self {
        let item = docs.item(&own.id);
        let definition = variant(&item["inner"]).1;
        let mut scope = Scope::new(docs).within(&definition["generics"], &own.args);
        scope.set("Self", Type::Own(own.clone()));
        let mut read = |item: &Json, name: &str| {
            let (shape, fields) = variant(&variant(&item["inner"]).1["kind"]);
            let field = |id: &Json| {
                let own_field = docs.item(id);
                let (name, kind) =
                    (text(&own_field["name"]).into(), scope.resolve(&own_field["inner"]["struct_field"]));
                Field { name, kind, is_public: own.is_enum || own_field["visibility"] == "public" }
            };
            let fields = Vec::from_iter(list(fields.get("fields").unwrap_or(fields)).iter().map(field));
            let is_open =
                fields.iter().all(|field| field.is_public) && (!has_attribute(item, "non_exhaustive"));
            Variant { name: name.into(), fields, is_tuple: shape == "tuple", is_open, item: item.clone() }
        };
        let variants = match own.is_enum {
            true => list(&definition["variants"])
                .iter()
                .map(|id| read(docs.item(id), text(&docs.item(id)["name"])))
                .collect(),
            false => vec![read(item, "")],
        };
        Self { own: own.clone(), variants }
    }
}

/// Those of all objects that calls take and give, and of the objects within them.
pub fn layouts(docs: &Docs, callables: &[Callable]) -> Vec<Layout> {
    let classes_in = |own: &Type| Vec::from_iter(own.within().into_iter().filter_map(Type::class).cloned());
    let used =
        callables.iter().flat_map(|own| own.params.iter().map(|(_, param)| param).chain([&own.result]));
    let (mut waiting, mut all) =
        (std::collections::VecDeque::from_iter(used.flat_map(classes_in)), Vec::<Layout>::new());
    while let Some(own) = waiting.pop_front().filter(|_| all.len() < MOST_LAYOUTS) {
        if all.iter().all(|known| known.own != own) {
            let layout = Layout::of(docs, &own);
            waiting.extend(
                layout.variants.iter().flat_map(|own| &own.fields).flat_map(|field| classes_in(&field.kind)),
            );
            all.push(layout);
        }
    }
    all
}

/// For each public field of a struct, what reads it.
pub fn accessors(layouts: &[Layout]) -> impl Iterator<Item = Callable> {
    layouts.iter().filter(|layout| !layout.own.is_enum).flat_map(|layout| {
        let borrowed = |own: Type| Type::Ref(Borrow::Shared, own.into());
        layout.variants.iter().flat_map(|own| &own.fields).filter(|field| field.is_public).map(move |field| {
            Callable {
                symbols: Vec::new(),
                operations: vec![format!(".{}", field.name)],
                params: vec![("self".into(), borrowed(Type::Own(layout.own.clone())))],
                result: borrowed(field.kind.clone()),
                form: Form::Field(field.name.clone()),
                owner: Some(Type::Own(layout.own.clone())),
                file: Default::default(),
                lines: None,
                docs: String::new(),
                audience: Audience::Nowhere,
                is_of_trait: false,
            }
        })
    })
}
