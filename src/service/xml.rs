//! XML in and out. A DTD is refused, so there are no entities to expand or fetch.

use indexmap::IndexMap;
use quick_xml::events::Event;
use roxmltree::{Document, Node};

use crate::lang::{Value, limits};

pub const INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// A namespace, which may be empty, and a local name.
pub type Name = (String, String);

pub fn parse(text: &str) -> Result<Document<'_>, String> {
    // The tree's parser recurses, so the depth is measured first by one that does not.
    let (mut events, mut depth) = (quick_xml::Reader::from_str(text), 0usize);
    loop {
        match events.read_event() {
            Ok(Event::Start(_)) if depth >= limits::NESTING => {
                return Err(format!("the XML is nested deeper than the limit of {}", limits::NESTING));
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::DocType(_)) => return Err("the XML has a DOCTYPE, which is not read".into()),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    Document::parse(text.trim_start()).map_err(|error| format!("invalid XML: {error}"))
}

/// Text for an element or an attribute. Line ends are escaped too, or a parser would change them.
pub fn escaped(text: &str) -> Result<String, String> {
    if let Some(c) = text
        .chars()
        .find(|c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'))
    {
        return Err(format!("XML cannot carry the character U+{:04X}", c as u32));
    }
    let spell = |c: char| if c.is_control() { format!("&#{};", c as u32) } else { c.to_string() };
    Ok(quick_xml::escape::escape(text).chars().map(spell).collect())
}

pub fn elements<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(Node::is_element)
}

pub fn children<'a, 'i>(node: Node<'a, 'i>, name: &'a str) -> impl Iterator<Item = Node<'a, 'i>> {
    elements(node).filter(move |it| it.tag_name().name() == name)
}

pub fn child<'a, 'i>(node: Node<'a, 'i>, name: &'a str) -> Option<Node<'a, 'i>> {
    children(node, name).next()
}

/// Empty if the element lacks it.
pub fn attribute<'a>(node: Node<'a, '_>, key: &str) -> &'a str {
    node.attribute(key).unwrap_or_default()
}

/// `prefix:name`, as it reads at `node`.
pub fn qualified(node: Node<'_, '_>, text: &str) -> Name {
    let (prefix, name) =
        text.trim().split_once(':').map_or((None, text.trim()), |(prefix, name)| (Some(prefix), name));
    (node.lookup_namespace_uri(prefix).unwrap_or_default().into(), name.into())
}

pub fn text_of(node: Node<'_, '_>) -> String {
    node.children().filter(Node::is_text).filter_map(|it| it.text()).collect()
}

pub fn is_nil(node: Node<'_, '_>) -> bool {
    matches!(node.attribute((INSTANCE, "nil")), Some("true" | "1"))
}

/// An element with no schema: text, or a record in which a repeated name has a list.
pub fn untyped(node: Node<'_, '_>) -> Value {
    let mut fields = IndexMap::<&str, Vec<Value>>::new();
    for attribute in node.attributes().filter(|it| it.namespace() != Some(INSTANCE)) {
        fields.entry(attribute.name()).or_default().push(attribute.value().into());
    }
    elements(node).for_each(|it| fields.entry(it.tag_name().name()).or_default().push(untyped(it)));
    let text = text_of(node);
    match fields.is_empty() {
        _ if is_nil(node) => return Value::None,
        true => return text.into(),
        false => fields.extend((!text.trim().is_empty()).then(|| ("_value_1", vec![text.into()]))),
    }
    Value::record(fields.into_iter().map(|(name, all)| (name.into(), one_or_list(all))))
}

/// The value of the elements that have one name, where no schema says whether it repeats.
pub fn one_or_list(mut all: Vec<Value>) -> Value {
    if all.len() == 1 { all.remove(0) } else { Value::list(all) }
}
