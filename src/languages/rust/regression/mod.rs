//! Tests for `cargo test`. A relation has no types, so each of its parts takes that of the call which it comes from.

mod calls;
mod expressions;
mod operators;
mod terms;

use super::build::Crate;
use crate::languages::framework::{Body, Failed, Framework, Imports, Test};
use crate::spec::Runtime;
use expressions::Translator;

pub static CARGO_TEST: Framework = Framework {
    runtime: Runtime::Rust,
    name: "rust",
    typed: Some(translate),
    has_same_values: false,
    operations: &[],
    natives: &[],
    helpers: include_str!("../../../../workers/emit/helpers.rs"),
    method_name: |name| Ok(name.into()),
    scalar: |_, _| None,
    call: |_, _| Err("a call needs its types".into()),
    keywords: |_| String::new(),
    test,
    file,
};

fn translate(failed: &Failed<'_>) -> Result<Body, String> {
    let Failed { spec, relation, .. } = failed;
    if relation.functions.iter().any(|&at| spec.functions[at].is_stateful()) {
        return Err("its functions keep state".into());
    }
    let api_of = |function: &crate::spec::Function| {
        let is_rust = function.location.runtime == Runtime::Rust;
        is_rust
            .then(|| Crate::build(spec.folder(), &function.location).and_then(|own| own.api()).ok())
            .flatten()
    };
    let mut apis = indexmap::IndexMap::new();
    for function in &spec.functions {
        apis.entry(function.location.container.as_str()).or_insert_with(|| api_of(function));
    }
    let apis = Vec::from_iter(apis.into_iter().filter_map(|(container, api)| Some((container, api?))));
    let mut translator = Translator { failed, apis: &apis, locals: Vec::new() };
    let guard = relation.when.as_ref().map(|(when, _)| when).filter(|when| (failed.fixed)(when).is_none());
    Ok((
        Vec::new(),
        guard.map(|when| translator.condition(when)).transpose()?,
        translator.condition(&relation.holds)?,
    ))
}

/// A call that refuses its input ends the relation, which then says nothing.
fn test(Test { name, about, guard, claim, .. }: &Test) -> String {
    let guard =
        guard.as_ref().map(|guard| format!("        if !{guard} {{\n            return None;\n        }}\n"));
    format!(
        "#[test]\nfn test_{name}() {{\n    let holds = || -> Option<bool> {{\n{}        Some({claim})\n    }};\n    \
         assert_ne!(holds(), Some(false), \"{{}}\", {about:?});\n}}",
        guard.unwrap_or_default(),
    )
}

fn file(_: &str, _: &Imports, helpers: &[&str], tests: &[String]) -> String {
    let head = "//! Regression tests, from failures that mumt found.\n#![allow(unused, non_snake_case, deprecated, clippy::all)]";
    Vec::from_iter([head].into_iter().chain(tests.iter().map(String::as_str)).chain(helpers.iter().copied()))
        .join("\n\n")
        + "\n"
}
