//! Drafts a spec from a WSDL or an OpenAPI description. It calls no operation.

use std::path::Path;
use std::sync::Arc;

use super::draft::{Draft, DraftFunction, DraftParam};
use super::target::relative_to_spec;
use crate::domain::DraftDomain;
use crate::lang::rewrite::unused_name;
use crate::lang::{Value, parse};
use crate::service::{Access, Credential, Description, Library, Operation, Parameters};

/// What the user said of the service.
pub struct Wishes<'a> {
    pub location: &'a str,
    pub access: Access,
    pub operations: &'a [String],
    pub port: Option<&'a str>,
}

/// The operations named, or all.
fn chosen<'d>(description: &'d Description, wishes: &Wishes<'_>) -> Result<Vec<&'d Arc<Operation>>, String> {
    match wishes.operations {
        [] => description.offered(wishes.port),
        names => indexmap::IndexSet::<&String>::from_iter(names)
            .into_iter()
            .map(|name| description.find(name, wishes.port))
            .collect(),
    }
}

/// Its parameters, or why it cannot be called. What they leave out is noted in `draft`.
fn parameters(draft: &mut Draft, operation: &Operation, access: &Access) -> Option<Parameters> {
    let found =
        operation.unsupported.clone().map_or_else(|| Parameters::of(operation, access, &Value::None), Err);
    let found = found.map_err(|cause| draft.skipped.push((operation.name.clone(), cause))).ok()?;
    draft.skipped.extend(
        found
            .left_out
            .iter()
            .map(|(field, construct)| (format!("{}.{field}", operation.name), format!("it has {construct}"))),
    );
    Some(found)
}

/// Every operation with its inputs' own names, whether or not it can be called.
pub fn list(wishes: &Wishes<'_>) -> Result<Draft, String> {
    let description = Library::default().read(wishes.location, &wishes.access)?;
    let mut draft = Draft { skipped: description.unread.clone(), ..Draft::default() };
    for operation in chosen(&description, wishes)? {
        parameters(&mut draft, operation, &wishes.access);
        let params =
            operation.listed.iter().map(|name| DraftParam { name: name.clone(), ..DraftParam::default() });
        draft.functions.push(DraftFunction {
            name: operation.name.clone(),
            params: params.collect(),
            ..DraftFunction::default()
        });
    }
    Ok(draft)
}

/// A draft, to stand at `path`, of the operations named, or of those that only read.
pub fn draft(wishes: &Wishes<'_>, path: &Path) -> Result<Draft, String> {
    let description = Library::default().read(wishes.location, &wishes.access)?;
    let mut draft = Draft { path: path.into(), skipped: description.unread.clone(), ..Draft::default() };
    let (wanted, unnamed): (Vec<_>, Vec<_>) = chosen(&description, wishes)?
        .into_iter()
        .partition(|operation| operation.method == "GET" || !wishes.operations.is_empty());
    let (mut first, mut headers) = (None, indexmap::IndexSet::new());
    for operation in wanted {
        let Some(Parameters { params, requires, .. }) = parameters(&mut draft, operation, &wishes.access)
        else {
            continue;
        };
        let mut keys = vec![
            (description.language.into(), relative_to_spec(wishes.location, path).into()),
            ("operation".into(), operation.name.as_str().into()),
        ];
        keys.extend(wishes.port.map(|port| ("port".into(), port.into())));
        draft.functions.push(DraftFunction {
            name: unused_name(&operation.function_name(), |name| {
                draft.functions.iter().any(|other| other.name == name)
            }),
            about: operation.about.clone(),
            keys,
            params: params
                .into_iter()
                .map(|param| DraftParam {
                    origin: Default::default(),
                    name: param.name,
                    domain: DraftDomain::Written(param.domain),
                    is_guess: param.is_guess,
                    is_untyped: false,
                })
                .collect(),
            requires: requires.iter().filter_map(|constraint| parse(constraint).ok()).collect(),
            is_service: true,
            ..DraftFunction::default()
        });
        headers.extend(operation.soap_headers());
        if draft.credentials.is_empty() {
            draft.credentials = operation
                .credentials()
                .iter()
                .filter(|credential| !is_given(credential, &wishes.access))
                .cloned()
                .collect();
        }
        first = first.or(Some(operation));
    }
    draft.notes.extend(headers.iter().map(|name| {
        format!("the SOAP header `{name}` is sent only if you give it: `soap_headers = {{ {name} = ... }}`")
    }));
    let settings: Vec<String> =
        draft.credential_keys().iter().map(|(key, value)| format!("`{key} = {value}`")).collect();
    draft.notes.extend(
        (!settings.is_empty())
            .then(|| format!("the service asks for credentials: add {}", settings.join(" and "))),
    );
    let names: Vec<&str> = unnamed.iter().map(|operation| operation.name.as_str()).collect();
    draft.notes.extend((!names.is_empty()).then(|| {
        let more = if names.len() > 12 { ", and more that `--list` shows" } else { "" };
        format!(
            "an operation that is not a GET may change data, so it is included only if `--operation` \
            names it: {}{more}",
            names[..names.len().min(12)].join(", ")
        )
    }));
    let Some(first) = first else {
        let skipped = draft.skipped.iter().map(|(name, why)| format!("`{name}`: {why}"));
        return Err(format!(
            "no operation is included: {}",
            draft.notes.iter().cloned().chain(skipped).collect::<Vec<_>>().join("; ")
        ));
    };
    add_access(&mut draft, wishes, first);
    Ok(draft)
}

fn is_given(credential: &Credential, access: &Access) -> bool {
    !credential.is_in_query
        && access.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case(&credential.name))
}

fn add_access(draft: &mut Draft, wishes: &Wishes<'_>, operation: &Operation) {
    let (access, mut keys) = (&wishes.access, Vec::<(String, toml_edit::Value)>::new());
    match access.base_for(wishes.location, operation) {
        Some(url) => {
            let path_of = |url: &str| {
                let rest = url.split_once("//").map_or(url, |halves| halves.1);
                rest.split_once('/').map(|halves| halves.1).filter(|path| !path.is_empty()).map(String::from)
            };
            if let Some(path) = operation
                .address
                .as_deref()
                .and_then(path_of)
                .filter(|_| path_of(&url).is_none() && !url.starts_with('$'))
            {
                draft.notes.push(format!(
                    "the description puts the service under /{path}; if yours is there too, add that to `url`"
                ));
            }
            keys.push(("url".into(), url.into()));
        }
        None => draft.notes.push(format!("add `url`, or give `--url`: {}", operation.why_url_is_needed())),
    }
    let headers = toml_edit::InlineTable::from_iter(
        access.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())),
    );
    keys.extend((!headers.is_empty()).then(|| ("headers".into(), headers.into())));
    keys.extend(access.ca.as_ref().map(|file| ("ca".into(), relative_to_spec(file, &draft.path).into())));
    match &mut draft.functions[..] {
        [only] => only.keys.extend(keys),
        _ => draft.service = Some(keys),
    }
}
