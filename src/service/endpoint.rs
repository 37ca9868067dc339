//! A spec's function as an operation of a service: from its arguments to a request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::access::Expand;
use super::documents::Documents;
use super::http::Request;
use super::operation::{Binding, unknown};
use super::secrets::Secrets;
use super::shape::{Field, Place};
use super::{Access, Description, Operation, Reading, curl, plain, rest, soap};
use crate::lang::Value;

const HEADERS_OF_HTTP: [&str; 6] =
    ["authorization", "accept", "content-type", "content-length", "host", "transfer-encoding"];

/// The descriptions that a spec has read, by their location.
#[derive(Debug, Default)]
pub struct Library(Mutex<HashMap<String, Arc<Description>>>);

#[derive(Clone, Debug)]
pub enum Source {
    Described {
        location: String,
        operation: String,
        port: Option<String>,
    },
    /// A method and a URL template.
    Plain(String),
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub source: Source,
    pub access: Access,
    pub reading: Reading,
    /// The function's parameters, and a record of the inputs that never change.
    pub params: Vec<String>,
    pub fixed: Value,
    /// A record of values for the header parts, or of XML for headers that the description lacks.
    pub soap_headers: Value,
    /// The optional fields for which `None` is sent as nil or null, and not left out.
    pub nil: Vec<String>,
    pub library: Arc<Library>,
    pub prepared: OnceLock<Prepared>,
}

#[derive(Clone, Debug)]
pub struct Prepared {
    pub operation: Arc<Operation>,
    /// For each of the operation's inputs.
    origins: Vec<Origin>,
}

#[derive(Clone, Debug)]
enum Origin {
    Param(usize),
    Fixed(Value),
    Absent,
}

impl Library {
    pub fn read(&self, location: &str, access: &Access) -> Result<Arc<Description>, String> {
        let mut known = self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if !known.contains_key(location) {
            let read = Documents::new(location, access).and_then(|documents| Description::read(&documents));
            let hidden = |cause: String| access.secrets([location].into_iter()).hide(&cause);
            known.insert(
                location.into(),
                Arc::new(read.map_err(|cause| format!("cannot read {location}: {}", hidden(cause)))?),
            );
        }
        Ok(known[location].clone())
    }
}

impl Access {
    /// Its `url`; or, for a description that came from a server, the operation's path on that server.
    pub fn base_for(&self, location: &str, operation: &Operation) -> Option<String> {
        self.url.clone().or_else(|| {
            let root = Documents::new(location, self).ok().filter(Documents::is_remote)?.root;
            let described = operation.address.as_ref().and_then(|address| root.join(address).ok());
            let usual = if operation.port().is_some() { root.path() } else { "" };
            Some(root.origin().ascii_serialization() + described.as_ref().map_or(usual, |url| url.path()))
        })
    }

    /// Whether its own `headers` or `query` give this input, or HTTP does.
    pub fn supplies(&self, input: &Field) -> bool {
        match input.place {
            Place::Header(_) => {
                let given = self.headers.iter().map(|(name, _)| name.as_str());
                given.chain(HEADERS_OF_HTTP).any(|name| name.eq_ignore_ascii_case(&input.name))
            }
            Place::Query(_) => self.query.iter().any(|(name, _)| *name == input.name),
            _ => false,
        }
    }
}

impl Endpoint {
    pub fn operation(&self) -> Result<Arc<Operation>, String> {
        let operation = match &self.source {
            Source::Described { location, operation, port } => {
                self.library.read(location, &self.access)?.find(operation, port.as_deref())?.clone()
            }
            Source::Plain(template) => Arc::new(plain::operation(
                template,
                &[self.params.clone(), self.fixed.field_names()].concat(),
            )?),
        };
        match &operation.unsupported {
            Some(construct) => Err(format!("`{}` cannot be called: {construct}", operation.name)),
            None => Ok(operation),
        }
    }

    /// The base URL as written.
    pub fn written_base(&self, operation: &Operation) -> Result<String, String> {
        let base = match &self.source {
            Source::Described { location, .. } => self.access.base_for(location, operation),
            Source::Plain(_) => {
                operation.address.clone().filter(|_| !self.access.is_redirected).or(self.access.url.clone())
            }
        };
        base.ok_or_else(|| format!("`{}` has no `url`: {}", operation.name, operation.why_url_is_needed()))
    }

    /// Matches the function's parameters with the operation's inputs.
    pub fn prepare(&self) -> Result<&Prepared, String> {
        if let Some(prepared) = self.prepared.get() {
            return Ok(prepared);
        }
        let operation = self.operation()?;
        let (inputs, mut origins) = (&operation.inputs, vec![Origin::Absent; operation.inputs.len()]);
        let names = match &self.source {
            Source::Plain(template) => plain::fillers(template, inputs),
            Source::Described { .. } => operation.param_names(),
        };
        let params = self.params.iter().enumerate().map(|(at, name)| (Origin::Param(at), name.clone()));
        let fixed = |name: String| (Origin::Fixed(self.fixed.get(&name).cloned().unwrap_or_default()), name);
        for (origin, name) in params.chain(self.fixed.field_names().into_iter().map(fixed)) {
            let mut places: Vec<usize> = (0..inputs.len()).filter(|&at| names[at] == name).collect();
            places.extend(inputs.iter().position(|input| input.name == name).filter(|_| places.is_empty()));
            if places.is_empty() {
                return Err(format!(
                    "in `{}`, {}",
                    operation.name,
                    unknown("input", &name, names.iter().map(String::as_str))
                ));
            }
            places.into_iter().for_each(|at| origins[at] = origin.clone());
        }
        let is_needed = |input: &Field| {
            !input.may_be_absent()
                && !self.access.supplies(input)
                && !matches!(input.place, Place::Element { is_nillable: true, .. })
        };
        if let Some(at) =
            (0..inputs.len()).find(|&at| matches!(origins[at], Origin::Absent) && is_needed(&inputs[at]))
        {
            return Err(format!("`{}` needs `{}`: add it to `params` or `fixed`", operation.name, names[at]));
        }
        let expand: Expand<'_> = &|text| self.access.expand(text);
        if let Binding::Soap(binding) = &operation.binding {
            soap::header(&operation, binding, &expanded(&self.soap_headers, expand)?)?;
        }
        expanded(&self.fixed, expand)?;
        self.access.authorize(&mut Request::new("GET", String::new()), expand)?;
        Ok(self.prepared.get_or_init(|| Prepared { operation, origins }))
    }

    /// The error says why these values cannot be sent.
    pub fn request(&self, args: &[Value]) -> Result<Request, String> {
        self.request_with(args, &|text| self.access.expand(text))
    }

    fn request_with(&self, args: &[Value], expand: Expand<'_>) -> Result<Request, String> {
        let Prepared { operation, origins } = self.prepare()?;
        let value = |origin: &Origin| match origin {
            Origin::Param(at) => Ok(args.get(*at).cloned().unwrap_or_default()),
            Origin::Fixed(value) => expanded(value, expand),
            Origin::Absent => Ok(Value::None),
        };
        let values = origins.iter().map(value).collect::<Result<Vec<_>, _>>()?;
        let base = expand(&self.written_base(operation)?)?;
        let mut request = match &operation.binding {
            Binding::Rest(binding) => rest::request((operation, binding), &base, &values, &self.nil, expand)?,
            Binding::Soap(binding) => {
                let header = soap::header(operation, binding, &expanded(&self.soap_headers, expand)?)?;
                soap::request((operation, binding), base, &header, &values, &self.nil)?
            }
        };
        self.access.authorize(&mut request, expand)?;
        self.reading.pages.iter().for_each(|pages| pages.begin(&mut request));
        Ok(request)
    }

    /// The command that makes this call, or asks for its first page.
    pub fn curl(&self, args: &[Value]) -> Option<String> {
        let request =
            self.request_with(args, &|text| Ok(curl::with_stand_ins(&self.access.with_port(text)))).ok()?;
        Some(curl::command(&request, self.access.ca().as_deref()))
    }

    pub fn secrets(&self) -> Secrets {
        let (Source::Plain(own) | Source::Described { location: own, .. }) = &self.source;
        let mut texts = vec![own.as_str()];
        for value in [&self.fixed, &self.soap_headers] {
            value.for_each_leaf(&mut |leaf| texts.extend(leaf.as_text()));
        }
        self.access.secrets(texts.into_iter())
    }
}

/// `value` with the variables in its texts filled in. In a text that is XML, their values are escaped.
fn expanded(value: &Value, expand: Expand<'_>) -> Result<Value, String> {
    let mut problem = None;
    let filled = value.map_leaves(&mut |leaf| {
        let Some(text) = leaf.as_text() else { return leaf.clone() };
        let is_xml = text.trim_start().starts_with('<');
        let fill = |variable: &regex::Captures<'_>| {
            let value = expand(&variable[0])
                .and_then(|value| if is_xml { super::xml::escaped(&value) } else { Ok(value) });
            value.map_err(|cause| problem = Some(cause)).unwrap_or_default()
        };
        super::secrets::VARIABLE.replace_all(text, fill).as_ref().into()
    });
    problem.map_or(Ok(filled), Err)
}
