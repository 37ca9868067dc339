//! How pytest's and unittest's tests are taken apart.

use std::path::{Path, PathBuf};

use tree_sitter::Node;

use crate::languages::reading::regex;
use crate::languages::testing::{Host, QUOTED_BREAK, Script, ScriptStep, Table, Testing};
use crate::languages::tree::children;

pub static TESTING: Testing = Testing {
    imports,
    modules: |code| {
        let found = regex!(r"(?m)^\s*(?:from|import)\s+(\.|\w+)").captures_iter(code);
        found.filter_map(|found| Some(found.get(1)?.as_str())).collect()
    },
    package,
    tables,
    contexts: |node| match node.kind() {
        "with_statement" => children(node).into_iter().take(1).collect(),
        _ => decorators(node),
    },
    bind: |target, value| match value.starts_with("pytest.param(") {
        true => format!("[{target}] = {value}.values"),
        false => format!("{target} = {value}"),
    },
    item: |items, at| format!("list(zip(range({}), {items}))[-1][1]", at + 1),
    setups: &["setUp", "setup_method"],
    receiver: Some(("self", "import types; self = types.SimpleNamespace()")),
    is_runners: |name| {
        name.starts_with("assert")
            || name.starts_with("skip")
            || ["pytest", "raises", "subTest", "given", "settings", "print"].contains(&name)
    },
    error_checks: &["assertRaises", "raises"],
    written: |script| written(script, &script.expression),
    host,
};

fn imports(statement: Node<'_>, text: &str) -> Vec<(String, String)> {
    let of = |node: Node<'_>| &text[node.byte_range()];
    let module = statement.child_by_field_name("module_name");
    let start = module.map_or("import".into(), |module| format!("from {} import", of(module)));
    let import = |item: Node<'_>| {
        let name = of(item.child_by_field_name("alias").unwrap_or(item));
        (name.split('.').next().unwrap_or(name).into(), format!("{start} {}", of(item)))
    };
    children(statement).into_iter().filter(|item| Some(*item) != module).map(import).collect()
}

fn package(file: &Path) -> Option<(PathBuf, String)> {
    let packages = file.ancestors().skip(1).take_while(|folder| folder.join("__init__.py").is_file());
    let top = packages.last().unwrap_or(file);
    Some((top.parent()?.into(), top.file_stem()?.to_string_lossy().into()))
}

/// Those that are calls.
fn decorators(definition: Node<'_>) -> Vec<Node<'_>> {
    let own = children(definition).into_iter().filter(|child| child.kind() == "decorator");
    own.filter_map(|decorator| decorator.named_child(0)).filter(|call| call.kind() == "call").collect()
}

fn tables<'t>(test: Node<'t>, text: &str) -> Vec<Table<'t>> {
    let table = |call: Node<'t>| {
        let callee = &text[call.child_by_field_name("function")?.byte_range()];
        let [names, rows, ..] = children(call.child_by_field_name("arguments")?)[..] else { return None };
        let names = regex!(r"\w+").find_iter(&text[names.byte_range()]).map(|name| name.as_str());
        let target = Vec::from_iter(names).join(", ");
        callee.ends_with("parametrize").then(|| Table { rows, target_of_list: target.clone(), target })
    };
    test.parent().map(decorators).unwrap_or_default().into_iter().filter_map(table).collect()
}

fn written(script: &Script, last: &str) -> String {
    let (mut text, mut indent) = (String::new(), String::new());
    for step in script.steps.iter().chain([&ScriptStep::Statement(last.into())]) {
        let (code, deeper) = match step {
            ScriptStep::Scope => continue,
            ScriptStep::Statement(code) => (code.clone(), ""),
            ScriptStep::Context(code) => (format!("with {code}:"), "    "),
        };
        text.extend(code.lines().map(|line| format!("{indent}{line}\n")));
        indent += deeper;
    }
    text.trim_end().replace(QUOTED_BREAK, "\n")
}

fn host(Host { scripts, roots, .. }: &Host<'_>) -> (String, String) {
    let runnable = |script: &&Script| written(script, &format!("mumt_show(lambda: ({}))", script.expression));
    let scripts = serde_json::Value::from_iter(scripts.iter().map(runnable));
    let roots = serde_json::Value::from_iter(roots.iter().map(|root| root.to_string_lossy()));
    let runner = include_str!("../../../workers/replay/replay.py");
    let pick = format!("SCRIPTS = {scripts}\ndef replay(n):\n    return outcome_of(SCRIPTS[n], {roots})\n");
    ("py".into(), format!("{runner}{pick}"))
}
