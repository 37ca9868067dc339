//! How a description says to sign in.

use super::files::{Files, Node};
use crate::service::operation::Credential;

/// Those of the first way that the operation allows and that a header or a query can carry.
pub fn credentials<'a>(files: &'a Files, operation: Node<'a>) -> Vec<Credential> {
    let root = files.root();
    let schemes =
        root.get("components").and_then(|it| it.get("securitySchemes")).or(root.get("securityDefinitions"));
    let named = |name: &String| credential(files.resolved(schemes?.get(name)?).ok()?);
    let ways = operation.get("security").map_or(root, |_| operation).items("security");
    let mut ways = ways.filter_map(|way| way.json.as_object()?.keys().map(named).collect::<Option<Vec<_>>>());
    ways.find(|needed| !needed.is_empty()).unwrap_or_default()
}

fn credential(scheme: Node<'_>) -> Option<Credential> {
    let header = |name: &str, value: String| Credential { is_in_query: false, name: name.into(), value };
    let kind = scheme.text("scheme").or(scheme.text("type"))?.to_lowercase();
    Some(match (kind.as_str(), scheme.text("name")) {
        ("bearer" | "oauth2" | "openidconnect", _) => header("Authorization", "Bearer ${TOKEN}".into()),
        ("basic", _) => header("Authorization", "Basic ${USER_AND_PASSWORD_IN_BASE64}".into()),
        ("apikey", Some(name)) => {
            let word = name.to_uppercase().replace(|c: char| !c.is_ascii_alphabetic(), "_");
            let variable = if word == "AUTHORIZATION" { "${TOKEN}".into() } else { format!("${{{word}}}") };
            match scheme.text("in") {
                Some("cookie") => header("Cookie", format!("{name}={variable}")),
                place => Credential { is_in_query: place == Some("query"), ..header(name, variable) },
            }
        }
        _ => return None,
    })
}
