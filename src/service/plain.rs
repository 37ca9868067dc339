//! An endpoint with no description: `GET /posts/{id}?_sort={order}`.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::operation::{Binding, Operation, Rest, Schemas};
use super::shape::{Field, Place, Shape, Style};

/// A hole, or with its `$` an environment variable.
pub static HOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\$?)\{([^{}]+)\}").expect("the pattern is valid"));

struct Template<'a> {
    method: String,
    server: &'a str,
    path: &'a str,
    pairs: Vec<&'a str>,
}

fn split(template: &str) -> Result<Template<'_>, String> {
    let usage = "write a method and a URL, such as \"GET /posts/{id}?_sort={order}\"";
    let (method, url) = template.trim().split_once(char::is_whitespace).ok_or(usage)?;
    let (url, query) = url.trim().split_once('?').unwrap_or((url.trim(), ""));
    let after_scheme = url.find("://").map_or(0, |at| at + 3);
    let (server, path) =
        url.split_at(url[after_scheme..].find('/').map_or(url.len(), |at| after_scheme + at));
    if !method.chars().all(|c| c.is_ascii_alphabetic())
        || !(server.is_empty() || after_scheme > 0 || server.starts_with("${"))
    {
        return Err(usage.into());
    }
    if HOLE.captures_iter(server).any(|hole| hole[1].is_empty() && &hole[2] != "port") {
        return Err("a parameter cannot choose the server".into());
    }
    Ok(Template {
        method: method.to_uppercase(),
        server,
        path,
        pairs: query.split('&').filter(|pair| !pair.is_empty()).collect(),
    })
}

/// The key and the parameter of `key={parameter}`.
fn filled_pair(pair: &str) -> Option<(&str, &str)> {
    let (key, value) = pair.split_once('=')?;
    Some((key, value.strip_prefix('{')?.strip_suffix('}')?))
}

/// Of `names`, those that the template has no hole for go in the query, or in a JSON body if the method has one.
pub fn operation(template: &str, names: &[String]) -> Result<Operation, String> {
    let Template { method, server, path, pairs } = split(template)?;
    let mut schemas = Schemas::default();
    let any = schemas.add(Shape::Any);
    let holes = HOLE.captures_iter(path).filter(|hole| hole[1].is_empty());
    let mut inputs: Vec<Field> =
        holes.map(|hole| Field::new(&hole[2], any, Place::Path(Style::SIMPLE))).collect();
    let (mut query, mut filled) = (Vec::new(), Vec::new());
    for pair in pairs {
        match filled_pair(pair) {
            Some((key, name)) => {
                inputs.push(Field::new(key, any, Place::Query(Style::FORM)));
                filled.push(name);
            }
            None if HOLE.captures_iter(pair).any(|hole| hole[1].is_empty()) => {
                return Err(format!(
                    "in `{pair}`, the parameter must be the whole value, as in `key={{name}}`"
                ));
            }
            None => query.push(pair.to_string()),
        }
    }
    let has_body = matches!(method.as_str(), "POST" | "PUT" | "PATCH");
    let in_path = |name: &String| path.contains(&format!("{{{name}}}"));
    for name in names.iter().filter(|name| !filled.contains(&name.as_str()) && !in_path(name)) {
        let place = match has_body {
            true if name == "body" => Place::Body,
            true => Place::Property,
            false => Place::Query(Style::FORM),
        };
        inputs.push(Field { is_optional: true, ..Field::new(name, any, place) });
    }
    let media = inputs
        .iter()
        .any(|it| matches!(it.place, Place::Body | Place::Property))
        .then(|| "application/json".into());
    Ok(Operation {
        name: template.into(),
        method,
        address: (!server.is_empty()).then(|| server.into()),
        inputs,
        binding: Binding::Rest(Rest { path: path.into(), query, media, ..Rest::default() }),
        schemas: Arc::new(schemas),
        ..Operation::default()
    })
}

/// For each input of [`operation`], the parameter that fills it.
pub fn fillers(template: &str, inputs: &[Field]) -> Vec<String> {
    let pairs = split(template).map(|it| it.pairs).unwrap_or_default();
    let mut filled = pairs.into_iter().filter_map(filled_pair);
    let filler = |input: &Field| {
        let named = matches!(input.place, Place::Query(_)).then(|| filled.next()).flatten();
        named.map_or(input.name.clone(), |(_, name)| name.into())
    };
    inputs.iter().map(filler).collect()
}
