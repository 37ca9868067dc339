//! What a crate exports: all that can be called, and what its objects hold.

mod callable;
mod docs;
mod fields;
mod functions;
mod resolve;
mod standard;
mod types;

use std::path::Path;

use serde_json::Value as Json;

pub use callable::{Audience, Callable, Form};
pub use docs::escaped;
pub use fields::{Layout, Variant};
pub use functions::Uncallable;
pub use types::{Borrow, Type, Wrapper};

use docs::{Docs, text, variant};
use functions::Finder;

pub struct Api {
    /// The crate's, as code writes it.
    pub name: String,
    pub callables: Vec<Callable>,
    pub uncallable: Vec<Uncallable>,
    pub layouts: Vec<Layout>,
    /// Of its modules and types.
    pub docs: Vec<String>,
}

impl Api {
    /// `folder` is where rustdoc saw the package. `None` if the format is not known.
    pub fn read(json: Json, folder: &Path) -> Option<Self> {
        let docs = Docs::new(json)?;
        let Finder { mut callables, uncallable, .. } = Finder::run(&docs, folder);
        let layouts = fields::layouts(&docs, &callables);
        callables.extend(fields::accessors(&layouts));
        let around = docs
            .items()
            .into_iter()
            .filter(|item| ["module", "struct", "enum", "trait"].contains(&variant(&item["inner"]).0));
        let texts =
            around.map(|item| text(&item["docs"]).to_string()).filter(|own| !own.is_empty()).collect();
        Some(Self { name: docs.name.clone(), callables, uncallable, layouts, docs: texts })
    }

    /// Whether the laws of a type are tried with this function: the first that makes varied objects of it, the one
    /// that makes empty ones, and the one that reads them from text.
    pub fn is_constructor(&self, callable: &Callable) -> bool {
        let Some(made) = callable.made().filter(|_| callable.receiver().is_none()) else { return false };
        let is_varied_maker = |other: &&Callable| {
            other.made() == Some(made) && other.receiver().is_none() && !other.params.is_empty()
        };
        let is_first =
            self.callables.iter().find(is_varied_maker).is_some_and(|first| std::ptr::eq(first, callable));
        is_first || (callable.owner.as_ref() == Some(made) && ["new", "from_str"].contains(&callable.name()))
    }
}
