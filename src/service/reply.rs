//! From a reply to a function's result: decode it, select a part, and find the next page.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::complaint::Complaint;
use super::http::{Reply, Request};
use super::operation::{Binding, Operation};
use super::shape::spelt;
use super::{soap, xml};
use crate::lang::Value;
use crate::lang::json::parse_plain;

/// The names of fields, or positions in lists, from the outside in.
pub type Path = Vec<String>;

#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// What the spec says that a reply is, whatever its media type.
    pub format: Option<Format>,
    pub select: Path,
    pub ignore: Vec<Path>,
    pub pages: Option<Pages>,
    /// The most that one call has read.
    pub most_pages: Arc<AtomicUsize>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Text,
}

#[derive(Clone, Debug)]
pub enum Pages {
    /// The `Link` header.
    Link,
    /// A field of the reply has the next page's URL.
    Next(Path),
    /// A field of the reply has the value for this query parameter.
    Cursor(Path, String),
    /// This query parameter counts pages, from this number.
    Number(String, i64),
    /// This query parameter counts items.
    Offset(String),
}

/// Reads `data.items`, `$.data.items[0]` or `/data/items`.
pub fn path_of(text: &str) -> Path {
    let separators: &[char] = if text.starts_with('/') { &['/'] } else { &['.', '[', ']'] };
    let steps = text
        .trim()
        .split(separators)
        .enumerate()
        .filter(|(at, step)| !matches!((at, *step), (_, "" | "*") | (0, "$")));
    steps.map(|(_, step)| step.to_string()).collect()
}

/// A name after a list is taken from each of its items.
fn at(value: &Value, path: &[String]) -> Result<Value, String> {
    let Some((step, rest)) = path.split_first() else { return Ok(value.clone()) };
    match (value.as_list(), step.parse::<usize>()) {
        (Some(items), Ok(index)) => items.get(index).map_or(Ok(Value::None), |item| at(item, rest)),
        (Some(items), Err(_)) => {
            items.iter().map(|item| at(item, path)).collect::<Result<Vec<_>, _>>().map(Value::list)
        }
        _ => at(
            value.get(step).ok_or_else(|| format!("there is no `{step}` in {}", value.abridged(200)))?,
            rest,
        ),
    }
}

impl Operation {
    pub fn answer(&self, reply: &Reply, format: Option<Format>) -> Result<Value, Complaint> {
        let (media, is_empty) = (reply.media_type(), reply.body.trim_ascii().is_empty());
        let rest = match &self.binding {
            Binding::Rest(rest) => rest,
            Binding::Soap(soap) if reply.is_success() && is_empty && soap.output.is_none() => {
                return Ok(Value::None);
            }
            Binding::Soap(soap) => {
                return match soap::answer(&self.schemas, soap, &reply.text()) {
                    Err(fault) if !fault.names.is_empty() => Err(fault),
                    _ if !reply.is_success() => Err(Complaint::of_status(reply)),
                    answer => answer,
                };
            }
        };
        let (is_json, text) = (media.contains("json") || format == Some(Format::Json), reply.text());
        let is_plain = media == "text/plain" && !is_json && !rest.answers_json;
        match parse_plain(&text) {
            _ if !reply.is_success() => Err(Complaint::of_status(reply)),
            _ if format == Some(Format::Text) => Ok(text.into()),
            _ if ["ndjson", "jsonl", "json-lines", "json-seq"].iter().any(|kind| media.contains(kind)) => {
                let lines = text.split(['\n', '\x1e']).filter(|line| !line.trim().is_empty());
                let items = lines.map(parse_plain).collect::<Result<Vec<_>, _>>();
                items
                    .map(Value::list)
                    .map_err(|error| Complaint::malformed(format!("a line is not JSON ({error}): {text}")))
            }
            // Servers that name no type for their JSON call it plain text, so a record or a list counts as JSON.
            Ok(value @ (Value::List(_) | Value::Record(_))) => Ok(value),
            _ if is_plain && (!is_empty || reply.status == 200 && self.method == "GET") => Ok(text.into()),
            _ if is_empty
                && (reply.status != 200 || self.method != "GET" || !(is_json || rest.answers_json)) =>
            {
                Ok(Value::None)
            }
            Ok(value) => Ok(value),
            Err(error) if is_json || rest.answers_json => {
                Err(Complaint::malformed(format!("it is not JSON ({error}): {text}")))
            }
            Err(_) if media.ends_with("xml") => {
                Ok(xml::untyped(xml::parse(&text).map_err(Complaint::malformed)?.root_element()))
            }
            Err(_) if media.is_empty() || media.starts_with("text/") => Ok(text.into()),
            Err(_) => Ok(Value::Bytes(reply.body.as_slice().into())),
        }
    }
}

impl Reading {
    pub fn result(&self, answer: &Value) -> Result<Value, Complaint> {
        at(&answer.without(&self.ignore), &self.select)
            .map_err(|cause| Complaint::new("nothing to select", cause))
    }
}

impl Pages {
    pub fn begin(&self, request: &mut Request) {
        if let Self::Number(name, first) = self {
            request.set_query(name, &first.to_string());
        }
    }

    /// Whether only a page with no items shows that the last has been read.
    pub fn ends_when_empty(&self) -> bool {
        matches!(self, Self::Number(..) | Self::Offset(_))
    }

    /// The request after `last`, once this many pages and items have been read.
    pub fn next(
        &self,
        last: &Request,
        (reply, answer): (&Reply, &Value),
        (pages, items): (usize, usize),
    ) -> Option<Request> {
        let with = |name: &str, value: String| {
            let mut next = last.clone();
            next.set_query(name, &value);
            next
        };
        let field = |path: &Path| {
            at(answer, path)
                .ok()
                .filter(|it| *it != Value::Bool(false))
                .map(|it| spelt(&it))
                .filter(|it| !it.is_empty())
        };
        match self {
            Self::Link => last.following(reply.next_link()?),
            Self::Next(path) => last.following(&field(path)?),
            Self::Cursor(path, name) => Some(with(name, field(path)?)),
            Self::Number(name, first) => Some(with(name, first.saturating_add(pages as i64).to_string())),
            Self::Offset(name) => Some(with(name, items.to_string())),
        }
    }
}
