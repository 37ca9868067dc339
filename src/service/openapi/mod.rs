//! The operations of a Swagger 2.0 or OpenAPI 3 description.

mod dialect;
mod files;
mod schema;
mod security;
mod yaml;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::documents::Documents;
use super::operation::{Binding, Operation, Rest, Schemas, Unread};
use super::plain::HOLE;
use super::shape::{Field, Form, Kind, List, Place, Scalar, Shape, Style};
use crate::lang::json::from_plain;
use files::{Files, Node, spelling};
use schema::Reader;

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

pub fn read(documents: &Documents, text: &str, unread: &mut Unread) -> Result<Vec<Operation>, String> {
    let files = Files::read(documents, text)?;
    let root = files.root();
    let version = root
        .get("openapi")
        .or(root.get("swagger"))
        .ok_or("it is not OpenAPI: it has no `openapi` or `swagger` key")?;
    if !version.json.to_string().trim_matches('"').starts_with(['2', '3']) {
        return Err(format!("it is version {} of OpenAPI, and mumt reads 2 and 3", version.json));
    }
    let (mut reader, mut operations) = (Reader::new(&files), Vec::new());
    for (path, item) in root.entries("paths").filter(|(path, _)| path.starts_with('/')) {
        let item =
            files.resolved(item).map_err(|cause| unread.push((path.into(), format!("it has {cause}"))));
        let Ok(item) = item else { continue };
        for (method, node) in item.fields().filter(|(key, _)| METHODS.contains(key)) {
            let method = method.to_uppercase();
            let own_name = node.get("operationId").map(|id| spelling(id.json));
            let is_free =
                |name: &String| !name.is_empty() && operations.iter().all(|it: &Operation| it.name != *name);
            let mut operation = Operation {
                name: own_name.filter(is_free).unwrap_or(format!("{method} {path}")),
                about: node.text("summary").unwrap_or_default().into(),
                docs: documentation(&files, &format!("{method} {path}"), [item, node]),
                method,
                address: address([node, item, root]),
                ..Operation::default()
            };
            match inputs(&files, &mut reader, (path, item, node), &mut operation) {
                Ok(rest) => operation.binding = Binding::Rest(rest),
                Err(construct) => operation.unsupported = Some(format!("it has {construct}")),
            }
            operations.push(operation);
        }
    }
    let schemas = Arc::new(reader.schemas);
    Ok(operations.into_iter().map(|it| Operation { schemas: schemas.clone(), ..it }).collect())
}

/// The operation's own part of the description, and the schemas that it refers to, as far as there is room.
fn documentation(files: &Files, title: &str, [item, operation]: [Node<'_>; 2]) -> String {
    const ROOM: usize = 8000;
    let keys = ["summary", "description", "parameters", "requestBody", "responses"];
    let own = item.get("parameters").map(|shared| ("parameters", shared)).into_iter();
    let mut waiting =
        Vec::from_iter(own.chain(keys.into_iter().filter_map(|key| Some((key, operation.get(key)?)))));
    let (mut text, mut done) = (title.to_string(), 0);
    while let Some(&(name, node)) = waiting.get(done).filter(|_| text.len() < ROOM) {
        text +=
            &format!("\n{name}: {}", node.json.as_str().map_or_else(|| node.json.to_string(), String::from));
        let mut inner = vec![node];
        while let Some(part) = inner.pop() {
            let target = part.text("$ref").zip(files.target(part).ok().flatten());
            waiting.extend(target.filter(|(name, _)| waiting.iter().all(|(known, _)| known != name)));
            inner.extend(part.parts());
        }
        done += 1;
    }
    text
}

/// From the innermost of the operation, its path and the description that has one.
fn address(levels: [Node<'_>; 3]) -> Option<String> {
    let Some(server) = levels.iter().find_map(|level| level.items("servers").next()) else {
        let (root, path) = (levels[2], levels[2].text("basePath"));
        let scheme = root.items("schemes").find_map(|it| it.json.as_str()).unwrap_or("https");
        return root
            .text("host")
            .map(|host| format!("{scheme}://{host}{}", path.unwrap_or_default()))
            .or(path.map(String::from));
    };
    let default = |hole: &regex::Captures<'_>| spelling(&server.json["variables"][&hole[2]]["default"]);
    Some(HOLE.replace_all(server.text("url")?, default).into())
}

fn style(parameter: Node<'_>, place: &str) -> Style {
    let usual = if matches!(place, "query" | "cookie") && parameter.get("type").is_none() {
        "form"
    } else {
        "simple"
    };
    let name = parameter.text("style").or(parameter.text("collectionFormat")).unwrap_or(usual);
    let form = match name {
        _ if parameter.entries("content").any(|(media, _)| media.contains("json")) => Form::Json,
        "label" => Form::Label,
        "matrix" => Form::Matrix,
        "deepObject" => Form::Deep,
        "spaceDelimited" | "ssv" => Form::Delimited("%20"),
        "pipeDelimited" | "pipes" => Form::Delimited("%7C"),
        "tsv" => Form::Delimited("%09"),
        _ => Form::Delimited(","),
    };
    Style { form, explodes: parameter.json["explode"].as_bool().unwrap_or(matches!(name, "form" | "multi")) }
}

/// The lower, the better mumt can write it.
fn preference(media: &str) -> usize {
    ["json", FORM, MULTIPART, "*/*", "text/plain", "octet-stream"]
        .iter()
        .position(|it| media.to_lowercase().contains(it))
        .unwrap_or(usize::MAX)
}

/// Outside JSON an empty list is written as no input at all, which a required one must not be.
fn require_an_item(input: &mut Field, rest: &Rest, schemas: &mut Schemas) {
    let is_json = match input.place {
        Place::Path(style) | Place::Query(style) | Place::Header(style) | Place::Cookie(style) => {
            style.form == Form::Json
        }
        _ => rest.media.as_ref().is_some_and(|media| media.contains("json")),
    };
    if let Shape::List(list @ List { min: 0, .. }) = &schemas.shapes[input.shape]
        && !input.is_optional
        && !is_json
    {
        input.shape = schemas.add(Shape::List(List { min: 1, ..list.clone() }));
    }
}

/// Fills in the operation's inputs. The error is a construct that is not supported.
fn inputs<'a>(
    files: &'a Files,
    reader: &mut Reader<'a>,
    (path, item, node): (&str, Node<'a>, Node<'a>),
    operation: &mut Operation,
) -> Result<Rest, String> {
    let mut parameters = IndexMap::new();
    for parameter in item.items("parameters").chain(node.items("parameters")) {
        let parameter = files.resolved(parameter)?;
        let place = parameter.text("in").unwrap_or("query");
        parameters.insert((spelling(&parameter.json["name"]), place), parameter);
    }
    let media_types = |key: &str| {
        node.get(key)
            .map_or(files.root(), |_| node)
            .items(key)
            .filter_map(|it| it.json.as_str())
            .collect::<Vec<_>>()
    };
    let path = path.split('#').next().unwrap_or_default();
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let mut rest = Rest {
        path: path.into(),
        query: query.split('&').filter(|it| !it.is_empty() && !it.contains('{')).map(String::from).collect(),
        credentials: security::credentials(files, node),
        ..Rest::default()
    };
    let mut body = None;
    for ((name, place), parameter) in parameters {
        let schema = parameter
            .get("schema")
            .or_else(|| parameter.entries("content").next()?.1.get("schema"))
            .unwrap_or(parameter);
        let style = style(parameter, place);
        let place = match place {
            "body" => {
                let media = media_types("consumes")
                    .into_iter()
                    .min_by_key(|media| preference(media))
                    .unwrap_or("application/json");
                body = Some((media, Some(schema), parameter.flag("required")));
                continue;
            }
            "formData" => {
                let is_multipart =
                    parameter.text("type") == Some("file") || media_types("consumes") == [MULTIPART];
                if is_multipart || rest.media.is_none() {
                    rest.media = Some(if is_multipart { MULTIPART } else { FORM }.into());
                }
                rest.styles.push((name.clone(), style));
                Place::Property
            }
            "path" => Place::Path(style),
            "header" => Place::Header(style),
            "cookie" => Place::Cookie(style),
            _ => Place::Query(style),
        };
        let examples = [parameter, files.resolved(schema).unwrap_or(schema)].into_iter().flat_map(|it| {
            let named = it.entries("examples").filter_map(|(_, example)| example.get("value"));
            ["example", "default", "x-example"]
                .into_iter()
                .filter_map(move |key| it.get(key))
                .chain(it.items("examples"))
                .chain(named)
        });
        operation.examples.extend(examples.map(|it| from_plain(it.json)));
        let mut shape = reader.shape(&[schema]);
        // Outside a body, null has no spelling.
        if let Shape::Either(kinds) = &reader.schemas.shapes[shape] {
            let kinds = reader.schemas.without_null(kinds);
            shape = if let [only] = kinds[..] { only } else { reader.schemas.add(Shape::Either(kinds)) };
        }
        operation.inputs.push(Field {
            is_optional: !parameter.flag("required") && !matches!(place, Place::Path(_)),
            ..Field::new(&name, shape, place)
        });
    }
    operation.listed = operation.inputs.iter().map(|input| input.name.clone()).collect();
    for hole in HOLE.captures_iter(path) {
        let fills_it = |input: &Field| input.name == hole[2] && matches!(input.place, Place::Path(_));
        if !operation.inputs.iter().any(fills_it) {
            operation.inputs.push(Field::new(&hole[2], reader.shape(&[]), Place::Path(Style::SIMPLE)));
        }
    }
    if let Some(request) = node.get("requestBody").map(|it| files.resolved(it)).transpose()? {
        let content = request.entries("content").min_by_key(|(media, _)| preference(media));
        for (name, encoding) in content.into_iter().flat_map(|(_, content)| content.entries("encoding")) {
            let is_styled = encoding.get("style").or(encoding.get("explode")).is_some();
            let is_json =
                !is_styled && encoding.text("contentType").is_some_and(|media| media.contains("json"));
            let own =
                if is_json { Style { form: Form::Json, explodes: false } } else { style(encoding, "query") };
            rest.styles.push((name.into(), own));
        }
        body = content.map(|(media, content)| (media, content.get("schema"), request.flag("required")));
    }
    if let Some((media, schema, is_required)) = body {
        let is_open = media.contains('*') && preference(media) <= preference("*/*");
        let media = &if is_open { "application/json".into() } else { media.to_lowercase() };
        let shape = match schema {
            None if !media.contains("json") => reader.schemas.add(Shape::Scalar(Scalar::of(Kind::Bytes))),
            _ => reader.shape(schema.as_slice()),
        };
        let shapes = &reader.schemas.shapes;
        let kinds = if let Shape::Either(kinds) = &shapes[shape] { kinds.clone() } else { vec![shape] };
        let kinds: Vec<&Shape> =
            reader.schemas.without_null(&kinds).iter().map(|&kind| &shapes[kind]).collect();
        let properties =
            kinds.iter().flat_map(|kind| if let Shape::Object(fields) = kind { &fields[..] } else { &[] });
        let names: IndexSet<_> =
            properties.filter(|it| it.place == Place::Property).map(|it| it.name.clone()).collect();
        operation.listed.extend(names.iter().cloned());
        match kinds[..] {
            [Shape::Object(_) | Shape::List(_) | Shape::Either(_), ..]
                if preference(media) > preference(MULTIPART) =>
            {
                return Err(format!("a body of type {media}"));
            }
            [Shape::Object(fields)] if !names.is_empty() => operation.inputs.extend(fields.iter().cloned()),
            _ => operation
                .inputs
                .push(Field { is_optional: !is_required, ..Field::new("body", shape, Place::Body) }),
        }
        rest.media = Some(media.into());
    }
    for input in &mut operation.inputs {
        require_an_item(input, &rest, &mut reader.schemas);
    }
    let successes = node
        .entries("responses")
        .filter(|(status, _)| status.starts_with('2'))
        .filter_map(|(_, it)| files.resolved(it).ok());
    let answers = successes.flat_map(|it| {
        it.entries("content")
            .map(|it| it.0)
            .chain(it.get("schema").into_iter().flat_map(|_| media_types("produces")))
    });
    rest.answers_json = answers.into_iter().any(|media| media.contains("json"));
    Ok(rest)
}
