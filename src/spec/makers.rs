//! Completes `result_of(f)`, once all of a spec's functions have been read.

use indexmap::IndexSet;

use super::function::Function;
use super::reader::Reader;
use crate::domain::{MakerInputs, Purpose, Template};
use crate::lang::FunctionId;
use crate::lang::resolve::Scope;

/// `start` and the functions whose results their parameters take, at any depth.
pub fn with_makers(start: IndexSet<FunctionId>, functions: &[Function]) -> IndexSet<FunctionId> {
    let (mut all, mut done) = (start, 0);
    while let Some(&next) = all.get_index(done) {
        all.extend(functions[next].makers());
        done += 1;
    }
    all
}

/// Tells each function's maker what it takes.
pub(super) fn complete(reader: &mut Reader<'_>, functions: &[Function]) {
    for (at, function) in FunctionId::each(functions) {
        if with_makers(function.makers(), functions).contains(&at) {
            let help =
                "declare its code once more under another name, and give one of the two plain parameters"
                    .to_string();
            reader.advise(
                function.location.text.place(),
                format!("`{}` needs its own result as an input", function.name),
                help,
            );
            continue;
        }
        let names = function.param_names().unwrap_or_default();
        let domain = |(at, param): (usize, &super::Param)| {
            let scope = Scope { variables: &names[..at], ..Scope::default() };
            let compiled = param
                .written
                .as_ref()
                .map(|expr| Template::compile_from(expr, scope, &*function.domains, Purpose::Variable));
            compiled.and_then(Result::ok).unwrap_or_default()
        };
        let domains = function.params().iter().enumerate().map(domain).collect();
        let requires = function.requires.iter().map(|(_, expr)| expr.clone()).collect();
        function.domains.makers[at.place()].inputs.get_or_init(|| MakerInputs {
            names: names.into(),
            domains,
            requires,
        });
    }
}
