//! Values into a REST request. Every value is encoded for its place, so it stays data.

use percent_encoding::{AsciiSet, utf8_percent_encode};

use super::access::Expand;
use super::http::Request;
use super::http::encoded;
use super::operation::{Operation, Rest};
use super::plain::HOLE;
use super::shape::{Field, Form, Place, Shape, ShapeId, Style, spelt};
use crate::lang::Value;
use crate::lang::json::Plain;

/// What cannot stand in a URL even where its author wrote it.
const UNSAFE: &AsciiSet = &percent_encoding::CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'`')
    .add(b'\\')
    .add(b'^');
const COOKIE: &AsciiSet =
    &percent_encoding::CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');

/// `values` has one for each input. The error says why they cannot be sent.
pub fn request(
    (operation, rest): (&Operation, &Rest),
    base: &str,
    values: &[Value],
    nil: &[String],
    expand: Expand<'_>,
) -> Result<Request, String> {
    let shapes = &operation.schemas.shapes;
    let inputs: Vec<(&Field, Value)> = operation
        .inputs
        .iter()
        .zip(values)
        .map(|(input, value)| (input, pruned(shapes, input.shape, value, nil)))
        .collect();
    let (base, own_query) = base.split_once('?').unwrap_or((base, ""));
    let mut request = Request::new(
        &operation.method,
        base.trim_end_matches('/').to_string() + &filled(&rest.path, &inputs, expand)?,
    );
    let mut query: Vec<String> =
        rest.query.iter().map(|pair| filled(pair, &[], expand)).collect::<Result<_, _>>()?;
    query.extend((!own_query.is_empty()).then(|| own_query.into()));
    let mut cookies = Vec::new();
    for (input, value) in inputs.iter().filter(|(_, value)| *value != Value::None) {
        match input.place {
            Place::Query(style) => query.extend(pairs(&input.name, value, style, &encoded)),
            Place::Cookie(style) => cookies.extend(pairs(&input.name, value, style, &|text| {
                utf8_percent_encode(text, COOKIE).to_string()
            })),
            Place::Header(style) => {
                let text = joined(value, unescaped(style), &str::to_string);
                let is_allowed =
                    |byte: u8| (b' '..=b'~').contains(&byte) || (byte == b'\t' && value.as_list().is_some());
                if !text.bytes().all(is_allowed) || text.trim() != text {
                    return Err(format!("the header `{}` cannot carry {}", input.name, value.abridged(40)));
                }
                request.set_header(&input.name, text);
            }
            _ => {}
        }
    }
    if !query.is_empty() {
        request.url = format!("{}?{}", request.url, query.join("&"));
    }
    if !cookies.is_empty() {
        request.set_header("Cookie", cookies.join("; "));
    }
    if rest.answers_json {
        request.set_header("Accept", "application/json, */*;q=0.5".into());
    }
    let properties =
        inputs.iter().filter(|(input, value)| input.place == Place::Property && is_sent(input, value, nil));
    let whole = inputs.iter().find(|(input, _)| input.place == Place::Body);
    if let Some(media) =
        rest.media.as_ref().filter(|_| whole.is_none_or(|(input, value)| is_sent(input, value, nil)))
    {
        let content = whole.map_or_else(
            || Value::record(properties.map(|(input, value)| (input.name.as_str().into(), value.clone()))),
            |it| it.1.clone(),
        );
        let (media, body) = body(media, &content, &rest.styles);
        request.set_header("Content-Type", media);
        request.body = Some(body);
    }
    Ok(request)
}

pub fn is_sent(field: &Field, value: &Value, nil: &[String]) -> bool {
    *value != Value::None || !field.may_be_absent() || nil.contains(&field.name)
}

/// A part of a URL with its holes and variables filled.
fn filled(template: &str, inputs: &[(&Field, Value)], expand: Expand<'_>) -> Result<String, String> {
    let (mut path, mut done) = (String::new(), 0);
    for hole in HOLE.captures_iter(template) {
        path.extend(utf8_percent_encode(&template[done..hole.get_match().start()], UNSAFE));
        done = hole.get_match().end();
        let found = inputs.iter().find_map(|(input, value)| match input.place {
            Place::Path(style) if input.name == hole[2] && hole[1].is_empty() => Some((style, value)),
            _ => None,
        });
        let Some((style, value)) = found else {
            path += &encoded(&expand(&hole[0])?);
            continue;
        };
        let segment = match style.form {
            Form::Matrix => pairs(&hole[2], value, style, &encoded)
                .iter()
                .map(|pair| format!(";{}", pair.trim_end_matches('=')))
                .collect(),
            Form::Label => format!(".{}", joined(value, style, &encoded)),
            _ => joined(value, style, &encoded),
        };
        // Each of these would address another resource, however it is encoded.
        if ["", ".", ".."].contains(&segment.as_str()) {
            return Err(format!("`{}` cannot be {} in a path", &hole[2], value.abridged(40)));
        }
        path += &segment;
    }
    path.extend(utf8_percent_encode(&template[done..], UNSAFE));
    Ok(path)
}

fn fields(value: &Value) -> Option<impl Iterator<Item = (String, &Value)>> {
    let Value::Record(fields) = value else { return None };
    Some(fields.iter().filter(|(_, it)| **it != Value::None).map(|(key, it)| (key.0.to_python_str(), it)))
}

/// The style for a place that is no URL.
fn unescaped(style: Style) -> Style {
    let form = match style.form {
        Form::Delimited("%20") => Form::Delimited(" "),
        Form::Delimited("%7C") => Form::Delimited("|"),
        Form::Delimited("%09") => Form::Delimited("\t"),
        other => other,
    };
    Style { form, ..style }
}

fn joined(value: &Value, style: Style, encode: &dyn Fn(&str) -> String) -> String {
    let between = match style.form {
        Form::Json => return encode(&serde_json::to_string(&Plain(value)).unwrap_or_default()),
        Form::Delimited(between) => between,
        Form::Label if style.explodes => ".",
        _ => ",",
    };
    let joint = if style.explodes { "=" } else { between };
    let parts: Vec<String> = match (fields(value), value.as_list()) {
        (Some(fields), _) => {
            fields.map(|(key, it)| format!("{}{joint}{}", encode(&key), encode(&spelt(it)))).collect()
        }
        (_, Some(items)) => items.iter().map(|item| encode(&spelt(item))).collect(),
        _ => vec![encode(&spelt(value))],
    };
    parts.join(between)
}

/// The `name=value` pairs of a query, a form, a cookie or a matrix.
fn pairs(name: &str, value: &Value, style: Style, encode: &dyn Fn(&str) -> String) -> Vec<String> {
    let pair = |name: &str, value: &Value| format!("{}={}", encode(name), encode(&spelt(value)));
    match (style.form, fields(value), value.as_list()) {
        (Form::Deep, Some(fields), _) => {
            fields.flat_map(|(key, it)| pairs(&format!("{name}[{key}]"), it, style, encode)).collect()
        }
        (Form::Json, ..) => vec![format!("{}={}", encode(name), joined(value, style, encode))],
        (_, _, Some([])) => Vec::new(),
        (_, Some(fields), _) if style.explodes => fields.map(|(key, it)| pair(&key, it)).collect(),
        (form, _, Some(items)) if style.explodes || form == Form::Deep => {
            items.iter().map(|item| pair(name, item)).collect()
        }
        _ => vec![format!("{}={}", encode(name), joined(value, style, encode))],
    }
}

/// The content type and the bytes.
fn body(media: &str, content: &Value, styles: &[(String, Style)]) -> (String, Vec<u8>) {
    let style = |name: &str| styles.iter().find(|it| it.0 == name).map_or(Style::FORM, |it| it.1);
    let bytes = |value: &Value| {
        if let Value::Bytes(bytes) = value { bytes.to_vec() } else { spelt(value).into_bytes() }
    };
    if media.contains("json") {
        let text = content.map_leaves(&mut |leaf| {
            if let Value::Bytes(_) = leaf { spelt(leaf).into() } else { leaf.clone() }
        });
        return (media.into(), serde_json::to_vec(&Plain(&text)).unwrap_or_default());
    }
    let Some(fields) = fields(content) else { return (media.into(), bytes(content)) };
    if !media.starts_with("multipart/") {
        let form: Vec<_> =
            fields.flat_map(|(name, value)| pairs(&name, value, style(&name), &encoded)).collect();
        return (media.into(), form.join("&").into());
    }
    // No value can contain a digest of all of them.
    let boundary = const_hex::encode(&<sha2::Sha256 as sha2::Digest>::digest(format!("{content:#}"))[..16]);
    let mut body = Vec::new();
    for (name, field) in fields {
        let as_one = (field.as_list().is_some() && !style(&name).explodes)
            .then(|| joined(field, unescaped(style(&name)), &str::to_string).into());
        let field = as_one.as_ref().unwrap_or(field);
        let name = name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
        for value in field.as_list().unwrap_or(std::slice::from_ref(field)) {
            let more = match value {
                Value::Bytes(_) => "; filename=\"file\"\r\nContent-Type: application/octet-stream",
                Value::Record(_) => "\r\nContent-Type: application/json",
                _ => "",
            };
            body.extend(
                format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"{more}\r\n\r\n")
                    .bytes(),
            );
            body.extend(bytes(value).into_iter().chain(*b"\r\n"));
        }
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    (format!("{media}; boundary={boundary}"), body)
}

/// `value` without the optional fields that are `None`.
fn pruned(shapes: &[Shape], shape: ShapeId, value: &Value, nil: &[String]) -> Value {
    match (&shapes[shape], value) {
        (Shape::List(list), Value::List(items)) => {
            Value::list(items.iter().map(|item| pruned(shapes, list.item, item, nil)))
        }
        (Shape::Tuple(parts), Value::List(items)) if parts.len() == items.len() => {
            Value::list(parts.iter().zip(items.iter()).map(|(&part, item)| pruned(shapes, part, item, nil)))
        }
        (Shape::Object(known), Value::Record(given)) => {
            Value::record(given.iter().filter_map(|(key, value)| {
                let Some(field) = known.iter().find(|field| key.0.as_text() == Some(&field.name)) else {
                    return Some((key.0.clone(), value.clone()));
                };
                is_sent(field, value, nil).then(|| (key.0.clone(), pruned(shapes, field.shape, value, nil)))
            }))
        }
        (Shape::Either(kinds), _) => {
            let fits = |kind: &&ShapeId| match (&shapes[**kind], value) {
                (Shape::Object(known), Value::Record(given)) => {
                    given.keys().all(|key| known.iter().any(|field| key.0.as_text() == Some(&field.name)))
                }
                (Shape::List(_) | Shape::Tuple(_), Value::List(_)) => true,
                _ => false,
            };
            let lacks = |kind: &&ShapeId| {
                let Shape::Object(known) = &shapes[**kind] else { return 0 };
                let is_lacking = |field: &&Field| {
                    !field.may_be_absent() && value.get(&field.name).is_none_or(|it| *it == Value::None)
                };
                known.iter().filter(is_lacking).count()
            };
            kinds
                .iter()
                .filter(fits)
                .min_by_key(lacks)
                .map_or_else(|| value.clone(), |&kind| pruned(shapes, kind, value, nil))
        }
        _ => value.clone(),
    }
}
