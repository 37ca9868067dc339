//! Values into a SOAP envelope, and a reply's envelope into a value.

use indexmap::IndexMap;
use roxmltree::Node;

use super::complaint::Complaint;
use super::http::Request;
use super::operation::{Operation, Schemas, Soap, unknown};
use super::rest::is_sent;
use super::shape::{Field, Kind, Place, Shape, ShapeId, spelt};
use super::xml::{self, INSTANCE, child, elements, escaped};
use crate::lang::{Value, decimal};
use crate::sorting::Sorting;

const ENVELOPES: [&str; 2] =
    ["http://schemas.xmlsoap.org/soap/envelope/", "http://www.w3.org/2003/05/soap-envelope"];

const ADDRESSING: &str = "http://www.w3.org/2005/08/addressing";

/// Each element declares its namespace as the default, where that is not its parent's.
struct Writer<'a> {
    shapes: &'a [Shape],
    nil: &'a [String],
    xml: String,
}

/// `values` has one for each input. The error says why they cannot be sent.
pub fn request(
    (operation, soap): (&Operation, &Soap),
    url: String,
    header: &str,
    values: &[Value],
    nil: &[String],
) -> Result<Request, String> {
    let mut writer = Writer { shapes: &operation.schemas.shapes, nil, xml: String::new() };
    let inputs: Vec<(&Field, &Value)> = operation.inputs.iter().zip(values).collect();
    match &soap.wrapper {
        Some((namespace, name)) => writer.complex((namespace, name), "", &inputs)?,
        None => writer.content("", &inputs)?,
    }
    let action = soap.addressing.as_ref().filter(|_| !header.contains(ADDRESSING));
    let header = action.map_or(Ok(String::new()), |action| addressing(action, &url))? + header;
    let header = &if header.is_empty() { header } else { format!("<soap:Header>{header}</soap:Header>") };
    let mut request = Request::new("POST", url);
    let action = soap.action.replace(|c: char| c == '"' || c.is_control(), "");
    if !soap.is_version_12 {
        request.set_header("Content-Type", "text/xml; charset=utf-8".into());
        request.set_header("SOAPAction", format!("\"{action}\""));
    } else {
        let action = if action.is_empty() { action } else { format!("; action=\"{action}\"") };
        request.set_header("Content-Type", format!("application/soap+xml; charset=utf-8{action}"));
    }
    let (envelope, body) = (ENVELOPES[usize::from(soap.is_version_12)], writer.xml);
    let instance = if [header, &body].iter().any(|it| it.contains(" xsi:")) {
        format!(" xmlns:xsi=\"{INSTANCE}\"")
    } else {
        String::new()
    };
    let content = format!("{header}<soap:Body>{body}</soap:Body>");
    let whole = format!("<soap:Envelope xmlns:soap=\"{envelope}\"{instance}>{content}</soap:Envelope>");
    request.body = Some(whole.into());
    Ok(request)
}

/// The content of the `Header` element for `given`, a record of parts or of XML.
pub fn header(operation: &Operation, soap: &Soap, given: &Value) -> Result<String, String> {
    let mut writer = Writer { shapes: &operation.schemas.shapes, nil: &[], xml: String::new() };
    for name in given.field_names() {
        let value = given.get(&name).unwrap_or(&Value::None);
        match (soap.headers.iter().find(|(part, field)| *part == name || field.name == name), value.as_text())
        {
            (_, Some(raw)) if raw.trim_start().starts_with('<') => {
                writer.xml += &raw.trim().replace(['\r', '\n'], " ")
            }
            (Some((_, field)), _) => writer.content("", &[(field, value)])?,
            (None, _) => {
                return Err(unknown("SOAP header", &name, soap.headers.iter().map(|it| it.0.as_str())));
            }
        }
    }
    Ok(writer.xml)
}

/// The headers of WS-Addressing 1.0. A server may refuse an identifier that it has seen.
fn addressing(action: &str, url: &str) -> Result<String, String> {
    let mut id = [0; 16];
    getrandom::fill(&mut id).map_err(|error| error.to_string())?;
    (id[6], id[8]) = (id[6] & 0x0f | 0x40, id[8] & 0x3f | 0x80);
    let id = [&id[..4], &id[4..6], &id[6..8], &id[8..10], &id[10..]].map(const_hex::encode).join("-");
    let parts =
        [("Action", escaped(action)?), ("MessageID", format!("urn:uuid:{id}")), ("To", escaped(url)?)];
    Ok(parts
        .map(|(name, text)| format!("<wsa:{name} xmlns:wsa=\"{ADDRESSING}\">{text}</wsa:{name}>"))
        .concat())
}

impl<'a> Writer<'a> {
    fn open(&mut self, (namespace, name): (&str, &str), outer: &str) -> Result<(), String> {
        self.xml += &format!("<{name}");
        if namespace != outer {
            self.xml += &format!(" xmlns=\"{}\"", escaped(namespace)?);
        }
        Ok(())
    }

    fn complex(
        &mut self,
        (namespace, name): (&str, &str),
        outer: &str,
        fields: &[(&Field, &Value)],
    ) -> Result<(), String> {
        self.open((namespace, name), outer)?;
        for (at, (field, value)) in fields.iter().enumerate().filter(|(_, it)| *it.1 != Value::None) {
            let Place::Attribute { namespace } = &field.place else { continue };
            let prefix = match namespace.as_str() {
                "" => String::new(),
                roxmltree::NS_XML_URI => "xml:".into(),
                _ => format!("xmlns:a{at}=\"{}\" a{at}:", escaped(namespace)?),
            };
            self.xml += &format!(" {prefix}{}=\"{}\"", field.name, self.scalar(field.shape, value)?);
        }
        self.xml += ">";
        self.content(namespace, fields)?;
        self.xml += &format!("</{name}>");
        Ok(())
    }

    fn content(&mut self, outer: &str, fields: &[(&Field, &Value)]) -> Result<(), String> {
        let mut sent: Vec<_> =
            fields.iter().enumerate().filter(|(_, (field, value))| is_sent(field, value, self.nil)).collect();
        sent.order_by_key(|&(at, (field, _))| {
            let later =
                field.precedes.as_ref().and_then(|name| fields.iter().position(|it| it.0.name == *name));
            later.map_or((at, true), |later| (later, false))
        });
        for (_, &(field, value)) in sent {
            let (shape, items) = match (&self.shapes[field.shape], value.as_list()) {
                (Shape::List(list), Some(items)) => (list.item, items),
                (Shape::List(list), None) => (list.item, std::slice::from_ref(value)),
                _ => (field.shape, std::slice::from_ref(value)),
            };
            for item in items {
                match &field.place {
                    Place::Element { namespace, .. } => {
                        self.element((namespace, &field.name), outer, shape, item)?
                    }
                    Place::Group => self.content(outer, &self.fields_of(shape, &field.name, item)?)?,
                    Place::Content => self.xml += &self.scalar(shape, item)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn fields_of<'v>(
        &self,
        shape: ShapeId,
        name: &str,
        value: &'v Value,
    ) -> Result<Vec<(&'a Field, &'v Value)>, String> {
        let (Shape::Object(fields), Value::Record(_)) = (&self.shapes[shape], value) else {
            return Err(format!("`{name}` must be a record, not {}", value.abridged(40)));
        };
        let known: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        if let Some(stray) = value.field_names().into_iter().find(|key| !known.contains(&key.as_str())) {
            return Err(format!("in `{name}`, {}", unknown("field", &stray, known)));
        }
        Ok(fields.iter().map(|field| (field, value.get(&field.name).unwrap_or(&Value::None))).collect())
    }

    fn element(
        &mut self,
        name: (&str, &str),
        outer: &str,
        shape: ShapeId,
        value: &Value,
    ) -> Result<(), String> {
        if let Shape::Object(_) = self.shapes[shape]
            && *value != Value::None
        {
            return self.complex(name, outer, &self.fields_of(shape, name.1, value)?);
        }
        self.open(name, outer)?;
        self.xml += &match value {
            Value::None => " xsi:nil=\"true\"/>".into(),
            _ => format!(">{}</{}>", self.scalar(shape, value)?, name.1),
        };
        Ok(())
    }

    fn scalar(&self, shape: ShapeId, value: &Value) -> Result<String, String> {
        let is_float = matches!(&self.shapes[shape], Shape::Scalar(it) if it.kind == Kind::Float);
        if let (Shape::Words(list), Some(items)) = (&self.shapes[shape], value.as_list()) {
            let word = |item: &Value| match spelt(item) {
                text if text.is_empty() || text.contains([' ', '\t', '\r', '\n']) => {
                    Err(format!("an `xsd:list` cannot carry {}", item.abridged(40)))
                }
                _ => self.scalar(list.item, item),
            };
            return items.iter().map(word).collect::<Result<Vec<_>, _>>().map(|words| words.join(" "));
        }
        match value {
            Value::Float(x) if x.is_infinite() && is_float => Ok(x.to_string().to_uppercase()),
            _ => escaped(&spelt(value)),
        }
    }
}

/// The value of a reply with a SOAP envelope.
pub fn answer(schemas: &Schemas, soap: &Soap, text: &str) -> Result<Value, Complaint> {
    let document = xml::parse(text).map_err(Complaint::malformed)?;
    let envelope = Some(document.root_element())
        .filter(|it| ENVELOPES.iter().any(|&namespace| it.has_tag_name((namespace, "Envelope"))));
    let body = envelope
        .and_then(|it| child(it, "Body"))
        .ok_or_else(|| Complaint::malformed("it is not a SOAP envelope"))?;
    if let Some(fault) =
        child(body, "Fault").filter(|it| it.tag_name().namespace() == body.tag_name().namespace())
    {
        return Err(complaint(fault));
    }
    let Some(parts) = soap.output.as_deref().filter(|parts| !parts.is_empty()) else {
        return Ok(Value::None);
    };
    let first = elements(body).next().ok_or_else(|| Complaint::malformed("its SOAP body is empty"))?;
    let (mut value, mut fields) = match (parts, soap.is_rpc) {
        (_, true) => (record(schemas, first, parts), parts),
        ([only], _) if first.tag_name().name() != only.name => {
            return Err(Complaint::malformed(format!(
                "it has `{}`, where the WSDL has `{}`",
                first.tag_name().name(),
                only.name
            )));
        }
        _ => (record(schemas, body, parts), parts),
    };
    // A wrapper with one element says nothing, so its content is the result. A derived type may have more.
    while let [only @ Field { place: Place::Element { .. }, .. }] = fields
        && let Ok(Value::Record(outer)) = &value
    {
        let is_substitute = |name: &str| schemas.substitutes.keys().any(|it| it.1 == name);
        let name = outer.keys().next().and_then(|key| key.0.as_text()).unwrap_or(&only.name);
        if outer.len() > 1 || !(name == only.name || is_substitute(name)) {
            break;
        }
        fields = if let Shape::Object(inner) = &schemas.shapes[only.shape] { inner } else { &[] };
        value = Ok(outer.values().next().cloned().unwrap_or_default());
    }
    value.map_err(Complaint::malformed)
}

fn complaint(fault: Node<'_, '_>) -> Complaint {
    let local = |text: String| text.trim().rsplit(':').next().unwrap_or_default().to_string();
    let is_code = |it: &Node<'_, '_>| {
        it.tag_name().name() == "faultcode"
            || (it.tag_name().name() == "Value" && it.ancestors().any(|it| it.tag_name().name() == "Code"))
    };
    let code: Vec<String> = fault.descendants().filter(is_code).map(|it| local(xml::text_of(it))).collect();
    let code = code.join(".");
    let mut names: Vec<String> = code.split('.').map(String::from).chain([code.clone()]).collect();
    // The two versions have other words for one thing.
    for pair in [["Client", "Sender"], ["Server", "Receiver"]]
        .into_iter()
        .filter(|pair| pair.iter().any(|it| code.starts_with(it)))
    {
        names.extend(pair.map(String::from));
    }
    let detail = child(fault, "detail").or(child(fault, "Detail"));
    names.extend(detail.into_iter().flat_map(elements).map(|it| it.tag_name().name().to_string()));
    let reason = child(fault, "faultstring").or_else(|| child(child(fault, "Reason")?, "Text"));
    Complaint {
        title: format!("SOAP fault {code}"),
        message: reason.map(xml::text_of).unwrap_or_default(),
        names,
    }
}

/// An element that is left out has no field, a nil one is `None`, and an empty one is empty text.
fn record(schemas: &Schemas, node: Node<'_, '_>, fields: &[Field]) -> Result<Value, String> {
    let mut found = IndexMap::<&str, Vec<Node<'_, '_>>>::new();
    elements(node).for_each(|it| found.entry(it.tag_name().name()).or_default().push(it));
    let mut values = Vec::new();
    let mut pending: Vec<(&Field, bool)> = fields.iter().rev().map(|field| (field, false)).collect();
    while let Some((field, repeats)) = pending.pop() {
        let (shape, repeats) = if let Shape::List(list) = &schemas.shapes[field.shape] {
            (list.item, true)
        } else {
            (field.shape, repeats)
        };
        let value = match (&field.place, &schemas.shapes[shape]) {
            (Place::Group, Shape::Object(members)) => {
                pending.extend(
                    members.iter().rev().filter(|it| it.place != Place::Group).map(|member| (member, true)),
                );
                None
            }
            (Place::Element { .. }, _) => {
                let nodes = found.shift_remove(field.name.as_str()).unwrap_or_default();
                let mut all =
                    nodes.into_iter().map(|it| element(schemas, it, shape)).collect::<Result<Vec<_>, _>>()?;
                if repeats || all.len() > 1 { Some(Value::list(all)) } else { all.pop() }
            }
            (Place::Attribute { .. }, shape) => node
                .attributes()
                .find(|it| it.name() == field.name)
                .map(|it| it.value())
                .or(default_of(shape))
                .map(|text| scalar(schemas, shape, &field.name, text))
                .transpose()?,
            (Place::Content, shape) => {
                Some(scalar(schemas, shape, node.tag_name().name(), &xml::text_of(node))?)
            }
            _ => None,
        };
        values.extend(value.map(|value| (Value::from(field.name.as_str()), value)));
    }
    let undeclared = |node: Node<'_, '_>| {
        let name = (node.tag_name().namespace().unwrap_or_default().into(), node.tag_name().name().into());
        schemas
            .substitutes
            .get(&name)
            .map_or_else(|| Ok(xml::untyped(node)), |&shape| element(schemas, node, shape))
    };
    for (name, nodes) in found {
        let all = nodes.into_iter().map(undeclared).collect::<Result<Vec<_>, _>>()?;
        values.push((name.into(), xml::one_or_list(all)));
    }
    Ok(Value::record(values))
}

fn element(schemas: &Schemas, node: Node<'_, '_>, declared: ShapeId) -> Result<Value, String> {
    let actual =
        node.attribute((INSTANCE, "type")).and_then(|name| schemas.named.get(&xml::qualified(node, name)));
    match &schemas.shapes[*actual.unwrap_or(&declared)] {
        _ if xml::is_nil(node) => Ok(Value::None),
        Shape::Object(fields) => record(schemas, node, fields),
        shape @ (Shape::Scalar(_) | Shape::Words(_)) => {
            let text = xml::text_of(node);
            let default = default_of(&schemas.shapes[declared]).filter(|_| text.is_empty());
            scalar(schemas, shape, node.tag_name().name(), default.unwrap_or(&text))
        }
        _ => Ok(xml::untyped(node)),
    }
}

fn default_of(shape: &Shape) -> Option<&str> {
    if let Shape::Scalar(scalar) = shape { scalar.default.as_deref() } else { None }
}

fn scalar(schemas: &Schemas, shape: &Shape, name: &str, text: &str) -> Result<Value, String> {
    let Shape::Words(list) = shape else { return atom(shape, name, text) };
    let item = |word| atom(&schemas.shapes[list.item], name, word);
    text.split_ascii_whitespace().map(item).collect::<Result<Vec<_>, _>>().map(Value::list)
}

fn atom(shape: &Shape, name: &str, text: &str) -> Result<Value, String> {
    let (kind, word) = (if let Shape::Scalar(it) = shape { it.kind } else { Kind::Text }, text.trim());
    let (value, expected) = match kind {
        Kind::Int => (
            decimal::parse(word)
                .filter(|it| it.is_integer())
                .map(|it| decimal::whole(&it, decimal::RoundingMode::Down)),
            "an integer",
        ),
        Kind::Float => (word.parse().ok().map(Value::Float), "a number"),
        Kind::Decimal => (decimal::parse(word).map(Value::from), "a decimal"),
        Kind::Bool => (
            ["false", "true", "0", "1"].iter().position(|it| *it == word).map(|at| Value::Bool(at % 2 == 1)),
            "a boolean",
        ),
        Kind::Date => (word.get(..10).and_then(|day| day.parse().ok()).map(Value::Date), "a date"),
        Kind::Text | Kind::Bytes => return Ok(text.into()),
    };
    value.ok_or_else(|| format!("`{name}` is {}, which is not {expected}", Value::from(text).abridged(40)))
}
