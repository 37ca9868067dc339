//! A service's operations, whichever language described them.

use std::collections::HashMap;
use std::sync::Arc;

use super::shape::{Field, Shape, ShapeId, Style};
use crate::lang::Value;
use crate::lang::rewrite::{identifier, unused_name};
pub(super) use crate::lang::suggest::unknown;
use crate::sorting::Sorting;

/// The paths or ports whose operations are not known, each with the cause.
pub type Unread = Vec<(String, String)>;

#[derive(Debug, Default)]
pub struct Schemas {
    pub shapes: Vec<Shape>,
    /// XML types by namespace and name, for a reply's `xsi:type`.
    pub named: HashMap<(String, String), ShapeId>,
    /// The elements that may stand in for another, by namespace and name.
    pub substitutes: HashMap<(String, String), ShapeId>,
}

#[derive(Debug, Default)]
pub struct Operation {
    pub name: String,
    pub about: String,
    /// All that the description says of it, for a reader.
    pub docs: String,
    pub method: String,
    /// The address that the description gives. It is never contacted.
    pub address: Option<String>,
    pub inputs: Vec<Field>,
    /// The inputs' names for a person. A body that is no object has none.
    pub listed: Vec<String>,
    pub binding: Binding,
    pub schemas: Arc<Schemas>,
    /// Its examples and defaults.
    pub examples: Vec<Value>,
    /// The construct that keeps it from being called.
    pub unsupported: Option<String>,
}

#[derive(Debug)]
pub enum Binding {
    Rest(Rest),
    Soap(Soap),
}

#[derive(Debug, Default)]
pub struct Rest {
    /// With a `{name}` for each input in it.
    pub path: String,
    /// Pairs that are always in the query, as they are written there.
    pub query: Vec<String>,
    /// The body's media type, if it has a body.
    pub media: Option<String>,
    /// How a form's fields are written, where the description says.
    pub styles: Vec<(String, Style)>,
    pub answers_json: bool,
    /// What one way to sign in needs.
    pub credentials: Vec<Credential>,
}

/// A header or a query parameter that says who is calling.
#[derive(Clone, Debug, PartialEq)]
pub struct Credential {
    pub is_in_query: bool,
    pub name: String,
    /// With an environment variable for the secret.
    pub value: String,
}

#[derive(Debug, Default)]
pub struct Soap {
    pub port: String,
    pub is_version_12: bool,
    pub action: String,
    /// Its WS-Addressing action, if the description asks for those headers.
    pub addressing: Option<String>,
    /// The element around the inputs, as a namespace and a name.
    pub wrapper: Option<(String, String)>,
    /// Each part's name, and its element.
    pub headers: Vec<(String, Field)>,
    /// The reply's parts; `None` if it has no reply.
    pub output: Option<Vec<Field>>,
    /// The parts of an RPC reply stand in one more element.
    pub is_rpc: bool,
}

impl Default for Binding {
    fn default() -> Self {
        Self::Rest(Rest::default())
    }
}

impl Schemas {
    pub fn without_null(&self, kinds: &[ShapeId]) -> Vec<ShapeId> {
        kinds.iter().copied().filter(|&kind| !matches!(self.shapes[kind], Shape::Null)).collect()
    }

    pub fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        self.shapes.len() - 1
    }
}

impl Operation {
    pub fn port(&self) -> Option<&str> {
        if let Binding::Soap(soap) = &self.binding { Some(&soap.port) } else { None }
    }

    /// Why it cannot be called without a `url`.
    pub fn why_url_is_needed(&self) -> String {
        let described = self.address.as_ref().map(|address| format!(" (the description has {address})"));
        format!("mumt contacts only an address that you give{}", described.unwrap_or_default())
    }

    pub fn soap_headers(&self) -> Vec<&str> {
        let Binding::Soap(soap) = &self.binding else { return Vec::new() };
        soap.headers.iter().map(|(part, _)| part.as_str()).collect()
    }

    pub fn credentials(&self) -> &[Credential] {
        if let Binding::Rest(rest) = &self.binding { &rest.credentials } else { &[] }
    }

    pub fn function_name(&self) -> String {
        let name = self.name.strip_prefix(&format!("{} /", self.method));
        simple_name(&name.map_or(self.name.clone(), |path| format!("{} {path}", self.method.to_lowercase())))
    }

    /// For each input, its name in the language. Names that need no change are given out first.
    pub fn param_names(&self) -> Vec<String> {
        let mut names = vec![String::new(); self.inputs.len()];
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.order_by_key(|&at| simple_name(&self.inputs[at].name) != self.inputs[at].name);
        for at in order {
            names[at] = unused_name(&simple_name(&self.inputs[at].name), |name| {
                names.iter().any(|taken| taken == name)
            });
        }
        names
    }
}

/// `page_size` for `page[size]`.
fn simple_name(name: &str) -> String {
    let words: Vec<&str> =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    identifier(&words.join("_"))
}
