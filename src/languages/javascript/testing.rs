//! How the tests of vitest, jest, mocha, tape, ava and Node's own runner are taken apart.

use std::path::{Path, PathBuf};

use tree_sitter::Node;

use crate::languages::reading::regex;
use crate::languages::syntax::descendants;
use crate::languages::testing::{Host, QUOTED_BREAK, Script, ScriptStep, Table, Testing};
use crate::languages::tree::children;

pub static TESTING: Testing = Testing {
    imports,
    modules: |code| {
        let named = regex!(r#"\b(?:require|import)\(\s*["'](@[^/"']+/[^/"']+|[^/"']*)"#).captures_iter(code);
        // An alias of the project's own settings stands for a path too.
        let is_path = |name: &str| name.starts_with(['.', '#', '~']) || ["", "@"].contains(&name);
        let names = named.filter_map(|found| Some(found.get(1)?.as_str()));
        names.map(|name| if is_path(name) { "." } else { name }).collect()
    },
    package,
    tables: |test, text| Vec::from_iter(table(test, text)),
    contexts: |_| Vec::new(),
    bind: |target, value| format!("const {target} = {value};"),
    item: |items, at| format!("Array.from({items})[{at}]"),
    setups: &["before", "beforeAll", "beforeEach"],
    receiver: None,
    is_runners: |name| {
        ["assert", "expect", "should", "test", "it", "describe", "bench", "console", "vi", "jest"]
            .contains(&name)
    },
    error_checks: &[],
    written: |script| {
        let statements = script.steps.iter().filter_map(|step| match step {
            ScriptStep::Statement(code) => Some(code.as_str()),
            _ => None,
        });
        Vec::from_iter(statements.chain([&*script.expression])).join("\n").replace(QUOTED_BREAK, "\n")
    },
    host,
};

/// As calls, so that a name which one version lacks spoils no other script.
fn imports(statement: Node<'_>, text: &str) -> Vec<(String, String)> {
    let of = |node: Node<'_>| &text[node.byte_range()];
    let Some(module) = statement.child_by_field_name("source").map(of) else { return Vec::new() };
    let import = |node: Node<'_>| {
        let (name, pattern) = match (node.kind(), node.parent()?.kind()) {
            ("identifier", "import_clause") => (of(node), format!("{{ default: {} }}", of(node))),
            ("identifier", "namespace_import") => (of(node), of(node).into()),
            ("import_specifier", _) => {
                let original = of(node.child_by_field_name("name")?);
                match node.child_by_field_name("alias").map(of) {
                    Some(alias) => (alias, format!("{{ {original}: {alias} }}")),
                    None => (original, format!("{{ {original} }}")),
                }
            }
            _ => return None,
        };
        Some((name.into(), format!("const {pattern} = await import({module});")))
    };
    descendants(statement).into_iter().filter_map(import).collect()
}

fn package(file: &Path) -> Option<(PathBuf, String)> {
    let folder = file.ancestors().skip(1).find(|folder| folder.join("package.json").is_file())?;
    let manifest: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
    Some((folder.into(), manifest["name"].as_str()?.into()))
}

/// For `each(rows)(title, test)`, `rows.forEach(test)` and `forEach(rows, test)`.
fn table<'t>(test: Node<'t>, text: &str) -> Option<Table<'t>> {
    let of = |node: Node<'_>| &text[node.byte_range()];
    let first_argument = |call: Node<'t>| children(call.child_by_field_name("arguments")?).first().copied();
    let call = test.parent()?.parent()?;
    let callee = call.child_by_field_name("function")?;
    let params = match test.child_by_field_name("parameter") {
        Some(only) => vec![only],
        None => children(test.child_by_field_name("parameters")?),
    };
    let params =
        Vec::from_iter(params.iter().map(|own| of(own.child_by_field_name("pattern").unwrap_or(*own))));
    let target = params.first()?.to_string();
    if callee.child_by_field_name("function").is_some_and(|inner| of(inner).ends_with(".each")) {
        let target_of_list = format!("[{}]", params.join(", "));
        let is_listed = callee.child_by_field_name("arguments")?.kind() == "arguments";
        return Some(Table { rows: first_argument(callee).filter(|_| is_listed)?, target, target_of_list });
    }
    let rows = callee.child_by_field_name("object").or(first_argument(call))?;
    of(callee).ends_with("forEach").then(|| Table { rows, target_of_list: target.clone(), target })
}

fn host(Host { scripts, test, has_imports, .. }: &Host<'_>) -> (String, String) {
    let function = |script: &&Script| {
        let (mut text, mut ends) = (String::from("async (mumtShow) => {\n"), String::from("}"));
        for step in &script.steps {
            match step {
                ScriptStep::Statement(code) => text += &format!("{code}\n;"),
                _ => (text, ends) = (text + "{\n", ends + "}"),
            }
        }
        format!("{text}return mumtShow(async () => ({}));\n{ends},\n", script.expression)
    };
    let own = test.extension().unwrap_or_default().to_string_lossy();
    let (extension, export) = match (own.contains("ts"), has_imports) {
        (true, _) => (&*own, "export const replay"),
        (_, true) => ("mjs", "export const replay"),
        _ => ("cjs", "exports.replay"),
    };
    let functions = String::from_iter(scripts.iter().map(function)).replace(QUOTED_BREAK, "\n");
    let runner = include_str!("../../../workers/replay/replay.js");
    let pick =
        format!("const mumtScripts = [\n{functions}];\n{export} = (n) => mumtOutcomeOf(mumtScripts[n]);\n");
    (extension.into(), format!("{runner}{pick}"))
}
