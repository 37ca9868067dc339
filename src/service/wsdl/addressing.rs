//! Whether a WSDL asks for WS-Addressing headers, and with which action.

use roxmltree::Node;

use crate::service::xml::{attribute, child, elements};

const NAMESPACES: [&str; 2] =
    ["http://www.w3.org/2007/05/addressing/metadata", "http://www.w3.org/2006/05/addressing/wsdl"];

fn is_ours(namespace: Option<&str>) -> bool {
    namespace.is_some_and(|it| NAMESPACES.contains(&it))
}

/// `holders` are the port, the binding and its operation; `declared` is the port type's operation.
pub fn action(
    roots: &[Node<'_, '_>],
    holders: [Node<'_, '_>; 3],
    declared: Node<'_, '_>,
    soap_action: &str,
) -> Option<String> {
    let input = child(declared, "input")?;
    let stated = input.attributes().find(|it| it.name() == "Action" && is_ours(it.namespace()));
    if let Some(stated) = stated {
        return Some(stated.value().into());
    }
    let policy = |reference: Node<'_, '_>| {
        let id = reference.attribute("URI")?.strip_prefix('#')?;
        let is_named = |it: &Node<'_, '_>| {
            it.attributes().any(|own| own.name().eq_ignore_ascii_case("id") && own.value() == id)
        };
        roots.iter().flat_map(|root| elements(*root)).find(is_named).map(|it| asks(it))
    };
    let parts = holders.into_iter().flat_map(elements).filter(|it| it.tag_name().name() != "operation");
    let is_asked =
        parts.into_iter().any(|part| asks(part) || part.descendants().filter_map(policy).any(|it| it));
    is_asked.then(|| if soap_action.is_empty() { usual_action(declared, input) } else { soap_action.into() })
}

fn asks(node: Node<'_, '_>) -> bool {
    node.descendants()
        .map(|it| it.tag_name())
        .any(|it| is_ours(it.namespace()) && it.name().ends_with("Addressing"))
}

/// By the default pattern of WS-Addressing Metadata, section 4.4.4.
fn usual_action(operation: Node<'_, '_>, input: Node<'_, '_>) -> String {
    let name = |node: Node<'_, '_>| attribute(node, "name").to_string();
    let namespace = operation.ancestors().find_map(|it| it.attribute("targetNamespace")).unwrap_or_default();
    let suffix = if child(operation, "output").is_some() { "Request" } else { "" };
    let message = input.attribute("name").map_or(name(operation) + suffix, String::from);
    let parts =
        [namespace.trim_end_matches('/').into(), operation.parent().map(name).unwrap_or_default(), message];
    parts.join(if namespace.starts_with("urn:") { ":" } else { "/" })
}
