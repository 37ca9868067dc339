//! The SOAP operations of a WSDL 1.1 description.

mod addressing;
mod facets;
mod schema;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use roxmltree::{Document, Node};
use url::Url;

use super::documents::{Documents, MOST_DOCUMENTS};
use super::operation::{Binding, Operation, Soap, Unread};
use super::shape::{Field, Place, Shape};
use super::xml::{self, attribute, child, children, qualified};
use schema::{Reader, XSD};

const WSDL: &str = "http://schemas.xmlsoap.org/wsdl/";
const SOAP_11: &str = "http://schemas.xmlsoap.org/wsdl/soap/";
const SOAP_12: &str = "http://schemas.xmlsoap.org/wsdl/soap12/";

/// Each document's text with the namespace of the schema that included it; and by namespace, why one is missing.
type Imports = (Vec<(String, String)>, HashMap<String, String>);

fn imports(documents: &Documents, text: String) -> Result<Imports, String> {
    let mut texts: IndexMap<Url, (String, String)> =
        IndexMap::from([(documents.root.clone(), (text, String::new()))]);
    let (mut missing, mut done) = (HashMap::new(), 0);
    while let Some((base, (text, inherited))) =
        texts.get_index(done).map(|(base, it)| (base.clone(), it.clone()))
    {
        done += 1;
        let document = xml::parse(&text)?;
        for node in document.descendants().filter(|it| {
            matches!(
                (it.tag_name().namespace(), it.tag_name().name()),
                (Some(WSDL | XSD), "import" | "include" | "redefine")
            )
        }) {
            let Some(location) = node.attribute("schemaLocation").or(node.attribute("location")) else {
                continue;
            };
            let own = node.parent().and_then(|it| it.attribute("targetNamespace")).unwrap_or(&inherited);
            let is_import = node.tag_name().name() == "import";
            let namespace = if is_import { attribute(node, "namespace") } else { own };
            let Some(url) =
                base.join(&location.replace('\\', "/")).ok().filter(|url| !texts.contains_key(url))
            else {
                continue;
            };
            if texts.len() > MOST_DOCUMENTS {
                return Err(format!("it imports more files than the limit of {MOST_DOCUMENTS}"));
            }
            match documents.text(&url).and_then(|text| xml::parse(&text).map(drop).map(|()| text.clone())) {
                Ok(text) => drop(texts.insert(url, (text, if is_import { "" } else { own }.into()))),
                Err(cause) => {
                    drop(missing.insert(namespace.to_string(), format!("{location} cannot be read: {cause}")))
                }
            }
        }
    }
    Ok((texts.into_values().collect(), missing))
}

struct Definitions<'a> {
    roots: Vec<Node<'a, 'a>>,
    types: Reader<'a>,
}

pub fn read(documents: &Documents, text: String, unread: &mut Unread) -> Result<Vec<Operation>, String> {
    let (texts, missing) = imports(documents, text)?;
    let parsed = texts
        .iter()
        .map(|(text, includer)| Ok((xml::parse(text)?, includer.clone())))
        .collect::<Result<Vec<(Document<'_>, String)>, String>>()?;
    match parsed[0].0.root_element().tag_name() {
        root if root.name() == "description" => return Err("it is WSDL 2.0, and mumt reads WSDL 1.1".into()),
        root if root != (WSDL, "definitions").into() => {
            return Err(format!("it is not a WSDL: its first element is `{}`", root.name()));
        }
        _ => {}
    }
    let mut all = Definitions {
        roots: parsed.iter().map(|it| it.0.root_element()).collect(),
        types: Reader::new(&parsed),
    };
    all.types.missing = missing;
    let mut ports = Vec::new();
    let fault = |port: Node<'_, '_>, cause| (attribute(port, "name").into(), format!("it has {cause}"));
    for port in all.every("service").flat_map(|service| children(service, "port")) {
        let address = child(port, "address").and_then(|it| it.attribute("location"));
        match all.find("binding", port, "binding") {
            Ok(binding) => ports.push((port, binding, address)),
            Err(cause) => unread.push(fault(port, cause)),
        }
    }
    if ports.is_empty() || !unread.is_empty() {
        let unused: Vec<_> =
            all.every("binding").filter(|it| ports.iter().all(|port| port.1 != *it)).collect();
        ports.extend(unused.into_iter().map(|binding| (binding, binding, None)));
    }
    let mut operations = Vec::new();
    for (port, binding, address) in ports {
        let Some(protocol) = child(binding, "binding")
            .filter(|it| matches!(it.tag_name().namespace(), Some(SOAP_11 | SOAP_12)))
        else {
            continue;
        };
        let port_type =
            all.find("portType", binding, "type").map_err(|cause| unread.push(fault(port, cause)));
        let Ok(port_type) = port_type else { continue };
        for bound in children(binding, "operation") {
            let Some(declared) =
                children(port_type, "operation").find(|it| it.attribute("name") == bound.attribute("name"))
            else {
                continue;
            };
            let details = child(bound, "operation");
            let mut soap = Soap {
                port: attribute(port, "name").into(),
                is_version_12: protocol.tag_name().namespace() == Some(SOAP_12),
                action: details.and_then(|it| it.attribute("soapAction")).unwrap_or_default().into(),
                is_rpc: details.and_then(|it| it.attribute("style")).or(protocol.attribute("style"))
                    == Some("rpc"),
                ..Soap::default()
            };
            soap.addressing = addressing::action(&all.roots, [port, binding, bound], declared, &soap.action);
            let inputs = all.bind((declared, bound), &mut soap);
            let is_encoded = bound
                .descendants()
                .any(|it| it.tag_name().name() == "body" && it.attribute("use") == Some("encoded"));
            let has_attachments = bound.descendants().any(|it| it.tag_name().name() == "multipartRelated");
            let construct = inputs
                .as_ref()
                .err()
                .map(String::as_str)
                .or(is_encoded.then_some("SOAP encoding (`use=\"encoded\"`)"))
                .or(has_attachments.then_some("MIME attachments"));
            operations.push(Operation {
                name: attribute(declared, "name").into(),
                about: child(declared, "documentation").map(xml::text_of).unwrap_or_default().trim().into(),
                docs: child(declared, "documentation").map(xml::text_of).unwrap_or_default().trim().into(),
                method: "POST".into(),
                address: address.map(String::from),
                unsupported: construct.map(|it| format!("it has {it}")),
                listed: inputs.iter().flatten().map(|input| input.name.clone()).collect(),
                inputs: inputs.unwrap_or_default(),
                binding: Binding::Soap(soap),
                ..Operation::default()
            });
        }
    }
    let schemas = Arc::new(all.types.finish());
    Ok(operations.into_iter().map(|it| Operation { schemas: schemas.clone(), ..it }).collect())
}

impl<'a> Definitions<'a> {
    fn every(&self, kind: &'a str) -> impl Iterator<Item = Node<'a, 'a>> + use<'a, '_> {
        self.roots.iter().flat_map(move |root| children(*root, kind))
    }

    /// What the attribute `key` of `node` names. Hand-written files often get the prefix wrong, so a name alone
    /// will do.
    fn find(&self, kind: &'a str, node: Node<'a, 'a>, key: &str) -> Result<Node<'a, 'a>, String> {
        let (namespace, name) = qualified(node, attribute(node, key));
        let named = self.every(kind).filter(|it| it.attribute("name") == Some(&name));
        named
            .min_by_key(|it| it.parent().and_then(|it| it.attribute("targetNamespace")) != Some(&namespace))
            .ok_or_else(|| {
                let cause =
                    self.types.missing.get(&namespace).map(|cause| format!(": {cause}")).unwrap_or_default();
                format!("the {kind} `{name}`, which is not defined{cause}")
            })
    }

    fn part(&mut self, part: Node<'a, 'a>) -> Result<(String, Field), String> {
        let name = attribute(part, "name");
        let field = match (part.attribute("element"), part.attribute("type")) {
            (Some(element), _) => self.types.global(part, element)?,
            (_, kind) => Field::new(
                name,
                self.types.named(part, kind.unwrap_or_default()),
                Place::Element { namespace: String::new(), is_nillable: false },
            ),
        };
        Ok((name.into(), field))
    }

    /// The parts of the `input` or `output` message that stand in the body, by their names.
    fn body(
        &mut self,
        (declared, bound): (Node<'a, 'a>, Node<'a, 'a>),
        direction: &'a str,
    ) -> Result<Option<Vec<(String, Field)>>, String> {
        let Some(message) =
            child(declared, direction).map(|it| self.find("message", it, "message")).transpose()?
        else {
            return Ok(None);
        };
        let bound = child(bound, direction);
        let chosen = bound.and_then(|it| child(it, "body")?.attribute("parts"));
        let headers = bound.into_iter().flat_map(|it| children(it, "header"));
        let in_header: Vec<_> = headers
            .filter(|it| self.find("message", *it, "message") == Ok(message))
            .map(|it| it.attribute("part"))
            .collect();
        let is_in_body = |part: &Node<'a, 'a>| {
            let name = part.attribute("name");
            chosen.map_or(!in_header.contains(&name), |chosen| {
                chosen.split_whitespace().any(|it| Some(it) == name)
            })
        };
        children(message, "part")
            .filter(is_in_body)
            .map(|part| self.part(part))
            .collect::<Result<_, _>>()
            .map(Some)
    }

    /// Completes `soap`, and returns the inputs. The error is a construct that is not supported.
    fn bind(
        &mut self,
        (declared, bound): (Node<'a, 'a>, Node<'a, 'a>),
        soap: &mut Soap,
    ) -> Result<Vec<Field>, String> {
        let fields = |parts: Vec<(String, Field)>| parts.into_iter().map(|it| it.1).collect::<Vec<_>>();
        let inputs = fields(self.body((declared, bound), "input")?.ok_or("no input message")?);
        soap.output = self.body((declared, bound), "output")?.map(fields);
        for header in child(bound, "input").into_iter().flat_map(|it| children(it, "header")) {
            let message = self.find("message", header, "message").ok();
            let part = message.and_then(|it| {
                children(it, "part").find(|part| part.attribute("name") == header.attribute("part"))
            });
            soap.headers.extend(part.and_then(|part| self.part(part).ok()));
        }
        if soap.is_rpc {
            let namespace = child(bound, "input").and_then(|it| child(it, "body")?.attribute("namespace"));
            soap.wrapper = Some((namespace.unwrap_or_default().into(), attribute(declared, "name").into()));
        } else if let [Field { name, shape, place: Place::Element { namespace, .. }, .. }] = &inputs[..]
            && let Shape::Object(fields) = &self.types.schemas.shapes[*shape]
        {
            soap.wrapper = Some((namespace.clone(), name.clone()));
            return Ok(fields.clone());
        }
        Ok(inputs)
    }
}
