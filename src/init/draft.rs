//! A spec in the making, and its text.

use std::path::PathBuf;

use crate::domain::DraftDomain;
use crate::lang::Expr;
use crate::lang::rewrite::identifier;
use crate::languages::{Origin, Parameter, Signature};
use crate::service::Credential;

#[derive(Clone, Default)]
pub struct Draft {
    /// Where the spec would stand. Its paths start from there.
    pub path: PathBuf,
    /// One for each class.
    pub domains: Vec<NamedDomain>,
    pub sequences: Vec<Sequence>,
    pub functions: Vec<DraftFunction>,
    /// Functions that were not asked for, and whose examples may serve those that have none.
    pub lenders: std::sync::Arc<[Signature]>,
    /// What it was drafted from.
    pub modules: std::sync::Arc<[super::loading::Module]>,
    /// Another copy of the code, to be tried in place of this one.
    pub elsewhere: Option<crate::spec::Elsewhere>,
    /// What was left out, and why.
    pub skipped: Vec<(String, String)>,
    pub notes: Vec<String>,
    /// The keys of `[service]`, if several functions share one.
    pub service: Option<Vec<(String, toml_edit::Value)>>,
    /// What the service's description asks for, and the user has not given.
    pub credentials: Vec<Credential>,
}

#[derive(Clone, Debug, Default)]
pub struct DraftFunction {
    pub name: String,
    pub about: String,
    /// The file or module that has its code.
    pub container: String,
    /// The keys that say where its code is and how to call it.
    pub keys: Vec<(String, toml_edit::Value)>,
    pub params: Vec<DraftParam>,
    /// Parameters that keep their defaults.
    pub left_out: Vec<String>,
    /// The constraints that its types declare, and those that were learnt.
    pub declared: Vec<Expr>,
    pub requires: Vec<Expr>,
    pub rejects: Vec<String>,
    /// An error that some trial calls ended with, and that the code neither raises itself nor documents.
    pub crash: Option<String>,
    pub is_service: bool,
    /// It is there only to make objects for other functions.
    pub is_helper: bool,
    /// It is a method that changes its object, and stays as a helper while a function takes such objects.
    pub fills_objects: bool,
    /// What its language said of it.
    pub signature: Option<std::sync::Arc<Signature>>,
    /// A call can leave an optional parameter out and give a later one.
    pub has_keywords: bool,
    /// A call can leave any argument out.
    pub may_omit_arguments: bool,
    /// It can be given what another function returned.
    pub has_objects: bool,
}

/// The objects of a class, or the results of one function.
#[derive(Clone, Debug)]
pub struct NamedDomain {
    pub name: String,
    /// The functions whose results it has.
    pub makers: Vec<String>,
    pub is_class: bool,
}

/// Calls of the methods of a class whose objects change.
#[derive(Clone, Debug)]
pub struct Sequence {
    pub name: String,
    /// The domain of its class.
    pub of: String,
    pub calls: DraftDomain,
}

impl DraftFunction {
    /// Its file or module, and its name there.
    pub fn place(&self) -> (&str, &str) {
        (&self.container, self.signature.as_ref().map_or("", |signature| &signature.name))
    }

    /// The source that has it, as far as that is known.
    pub fn file(&self) -> &std::path::Path {
        self.signature
            .as_ref()
            .and_then(|signature| signature.file.as_deref())
            .unwrap_or(self.container.as_ref())
    }

    /// Where a declared parameter is among those that are drafted.
    pub fn position(&self, param: &Parameter) -> Option<usize> {
        self.params.iter().position(|drafted| drafted.name == identifier(&param.name))
    }

    /// The named domains that its parameters use.
    pub fn needs(&self) -> Vec<String> {
        self.params.iter().flat_map(|param| param.domain.names()).collect()
    }

    /// `Span.union`, as its language knows it.
    pub fn label(&self) -> String {
        let has_symbol = |signature: &&std::sync::Arc<Signature>| {
            signature.class.is_some() && !signature.name.starts_with("default")
        };
        self.signature.as_ref().filter(has_symbol).map_or(&self.name, |signature| &signature.name).clone()
    }
}

impl NamedDomain {
    pub fn text(&self) -> String {
        let results: Vec<String> = self.makers.iter().map(|maker| format!("result_of({maker})")).collect();
        if let [only] = &results[..] { only.clone() } else { format!("either({})", results.join(", ")) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct DraftParam {
    pub name: String,
    pub domain: DraftDomain,
    pub is_guess: bool,
    pub is_untyped: bool,
    pub origin: Origin,
}

impl DraftParam {
    /// `name` is as its language has it.
    pub fn new(name: &str, domain: DraftDomain, origin: Origin) -> Self {
        Self { name: identifier(name), domain, origin, ..Self::default() }
    }

    /// Where its domain is from, unless a type gave all of it.
    fn remark(&self) -> Option<&'static str> {
        Some(match self.origin {
            Origin::Type if self.is_untyped => "guess: it has no type",
            Origin::Type => return self.is_guess.then_some("guess: the bounds"),
            Origin::Doctest => "from its doctests",
            Origin::Docs => "from its documentation",
            Origin::Readme => "from the README",
            Origin::Tests => "from the tests",
            Origin::Namesake => "guess: from other functions' examples",
            Origin::Results => "guess: from another function's results",
            Origin::Code => "guess: from the words and patterns in its code",
            Origin::Default => "guess: from its default",
            Origin::Catalog => "guess: from the catalog's entry of this name",
            Origin::Trial => "guess: this kind of value reached most of it",
        })
    }

    pub fn declaration(&self) -> String {
        let has_domain = self.domain != DraftDomain::default();
        if has_domain { format!("{}: {}", self.name, self.domain) } else { self.name.clone() }
    }
}

impl Draft {
    pub fn to_toml(&self) -> String {
        let mut lines = vec![
            "# Check the domains, then run `mumt discover` to find relations and `mumt check` to test them."
                .to_string(),
        ];
        lines.extend(self.skipped.iter().map(|(name, why)| comment(&format!("Left out {name}: {why}"))));
        if let Some(keys) = &self.service {
            lines.push("\n[service]".into());
            lines.extend(assignments(keys).chain(self.service_hints(keys)));
        }
        lines.extend((!self.domains.is_empty()).then(|| "\n[domains]".into()));
        for domain in &self.domains {
            lines.push(format!(
                "{} = {}",
                toml_edit::Key::new(&domain.name),
                toml_edit::Value::from(domain.text())
            ));
            for Sequence { name, of, calls } in self.sequences.iter().filter(|own| own.of == domain.name) {
                lines.push(comment(&format!(
                    "With `a: {of}` and `ops: {name}`, use `trace(a, ops)` or `apply(a, ops)`."
                )));
                lines.push(format!(
                    "{} = {}",
                    toml_edit::Key::new(name),
                    toml_edit::Value::from(calls.to_string())
                ));
            }
        }
        for function in &self.functions {
            lines.push(String::new());
            lines.extend((!function.about.is_empty()).then(|| comment(&function.about)));
            lines.push(format!("[functions.{}]", toml_edit::Key::new(&function.name)));
            lines.extend(assignments(&function.keys));
            lines.extend(
                self.service_hints(&function.keys).filter(|_| function.is_service && self.service.is_none()),
            );
            lines.push(if function.params.is_empty() { "params = []" } else { "params = [" }.into());
            for param in &function.params {
                let remark = param.remark().map(|remark| format!("  # {remark}")).unwrap_or_default();
                lines.push(format!("  {},{remark}", toml_edit::Value::from(param.declaration())));
            }
            lines.extend((!function.params.is_empty()).then(|| "]".into()));
            lines.extend(
                (!function.left_out.is_empty())
                    .then(|| comment(&format!("At their defaults: {}", function.left_out.join(", ")))),
            );
            let requires: Vec<String> =
                function.declared.iter().chain(&function.requires).map(Expr::to_string).collect();
            if function.is_service {
                lines.extend(
                    (!requires.is_empty())
                        .then(|| format!("requires = {}", toml_edit::Array::from_iter(&requires))),
                );
                continue;
            }
            lines.extend(function.crash.iter().map(|error| {
                comment(&format!(
                    "Some inputs crash it with {error}. If that is a bug, let no constraint hide it."
                ))
            }));
            for (key, texts, advice) in [
                ("requires", &requires, "what valid inputs must satisfy, such as \"a < b\""),
                ("rejects", &function.rejects, "errors that mean an input is not valid"),
            ] {
                lines.push(match texts.is_empty() {
                    true => format!("# {key} = []  # {advice}"),
                    false => {
                        format!("{key} = {}  # guess: from calling it", toml_edit::Array::from_iter(texts))
                    }
                });
            }
        }
        lines.join("\n") + "\n"
    }

    /// The keys that would send the credentials.
    pub fn credential_keys(&self) -> Vec<(&'static str, String)> {
        let key = |(key, is_in_query): (&'static str, bool)| {
            let own = self.credentials.iter().filter(|credential| credential.is_in_query == is_in_query);
            let table = toml_edit::InlineTable::from_iter(
                own.map(|credential| (credential.name.as_str(), credential.value.as_str())),
            );
            (!table.is_empty()).then(|| (key, table.to_string()))
        };
        [("headers", false), ("query", true)].into_iter().filter_map(key).collect()
    }

    fn service_hints(&self, keys: &[(String, toml_edit::Value)]) -> impl Iterator<Item = String> {
        let lacks = |key: &str| keys.iter().all(|own| own.0 != key);
        let mut hints = self.credential_keys();
        if hints.is_empty() && lacks("headers") {
            hints.push(("headers", "{ Authorization = \"Bearer ${TOKEN}\" }".into()));
        }
        let url = lacks("url").then(|| ("url", "\"http://localhost:8000\"".into()));
        url.into_iter().chain(hints).map(|(key, value)| comment(&format!("{key} = {value}")))
    }
}

fn assignments(keys: &[(String, toml_edit::Value)]) -> impl Iterator<Item = String> {
    keys.iter().map(|(key, value)| format!("{key} = {value}"))
}

/// Text from the user's code must stay inside its comment.
fn comment(text: &str) -> String {
    format!("# {}", text.replace(char::is_control, " ").chars().take(300).collect::<String>())
}
