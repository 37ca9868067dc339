//! Tests for vitest.

use crate::languages::framework::{Call, Code, Framework, Imports, Test, dotted, enclosed, quoted};
use crate::spec::Runtime;

pub static VITEST: Framework = Framework {
    runtime: Runtime::Node,
    name: "vitest",
    typed: None,
    has_same_values: false,
    operations: &[
        ("==", "same($0, $1, $2)"),
        ("!=", "!same($0, $1, $2)"),
        ("~=", "close($*)"),
        ("is", "(($0 ?? null) === $1)"),
        ("is not", "(($0 ?? null) !== $1)"),
        ("in", "contains($1, $0)"),
        ("not in", "!contains($1, $0)"),
        ("<", "(order($0, $1) < 0)"),
        ("<=", "(order($0, $1) <= 0)"),
        (">", "(order($0, $1) > 0)"),
        (">=", "(order($0, $1) >= 0)"),
        ("+", "add($0, $1)"),
        ("*", "multiply($0, $1)"),
        ("//", "Math.floor($0 / $1)"),
        ("%", "modulo($0, $1)"),
        ("both", "($0 && $1)"),
        ("and", "(truth($0) && $1)"),
        ("or", "(truth($0) ? $0 : $1)"),
        ("not", "!truth($0)"),
        ("negate", "(-$0)"),
        ("identity", "$0"),
        ("truth", "truth($0)"),
        ("bool", "truth($0)"),
        ("if", "(truth($1) ? $0 : $2)"),
        ("for", "list($0).flatMap($1)"),
        ("lambda", "($0) => ($1)"),
        ("[]", "[$*]"),
        ("{}", "setOf([$*])"),
        ("{:}", "({ $* })"),
        (":", "[$0]: $1"),
        ("**:", "...$0"),
        ("*x", "...$0"),
        ("x[i]", "at($0, $1)"),
        ("x[i:j]", "slice($*)"),
        ("field", "at($0, $1)"),
        ("x.method()", "$0.$1($2)"),
        ("x()", "$0($1)"),
        ("raises", "(await raises($*))"),
        ("trace calls", "(await trace($0, $1))"),
        ("apply calls", "(await applied($0, $1))"),
        ("setattr", "($0[$1] = $2)"),
        ("statement", "$0;"),
        ("declare", "const $0 = $1;"),
        ("set", "setOf($0)"),
        ("dict", "Object.fromEntries($0)"),
        ("str", "String($0)"),
        ("float", "Number($0)"),
        ("int", "Math.trunc(Number($0))"),
        ("isnan", "Number.isNaN($0)"),
        ("isfinite", "Number.isFinite($0)"),
        ("tuple", "list($0)"),
        ("reversed", "list($0).reverse()"),
        ("sorted", "sorted($0)"),
        ("min", "sorted($*)[0]"),
        ("max", "sorted($*).at(-1)"),
        ("sum", "list($0).reduce((a, b) => a + b, 0)"),
        ("all", "list($0).every((it) => truth(it))"),
        ("any", "list($0).some((it) => truth(it))"),
        ("same_items", "sameItems($0, $1)"),
        ("fields", "Object.fromEntries(Object.entries($0).filter(([, it]) => typeof it !== \"function\"))"),
        ("items", "Object.entries(plain($0))"),
        ("lower", "$0.toLowerCase()"),
        ("upper", "$0.toUpperCase()"),
        ("strip", "$0.trim()"),
        ("startswith", "$0.startsWith($1)"),
        ("endswith", "$0.endsWith($1)"),
        ("replace", "$0.split($1).join($2)"),
        ("split", "$0.split($1)"),
        ("join", "list($1).join($0)"),
    ],
    natives: &[
        ("($0 $n $1)", "- / **"),
        ("$n($*)", "after len list zip"),
        ("Object.$n(plain($0))", "keys values"),
        ("Math.$n($*)", "abs sign floor ceil trunc sqrt cbrt exp expm1 log2 log10 log1p hypot atan2"),
        ("Math.$n($0)", "log sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"),
    ],
    helpers: include_str!("../../../workers/emit/helpers.mjs"),
    method_name: dotted,
    scalar: |value, _| Some((super::DIALECT.scalar)(value)?.1),
    call,
    keywords,
    test,
    file,
};

fn keywords(named: &[(String, String)]) -> String {
    let fields = named.iter().map(|(name, code)| format!("[{}]: {code}", quoted(name)));
    format!("{{ {} }}", Vec::from_iter(fields).join(", "))
}

fn call(call: &Call<'_>, imports: &mut Imports) -> Code {
    let code = plain_call(call, imports)?;
    match (call.calling.is_async, call.is_in_lambda) {
        (false, true) => Ok(code),
        // A function may return a promise without being declared `async`.
        (_, false) => Ok(format!("(await {code})")),
        (true, true) => Err(format!("`{}` is async, and is called in a comprehension", call.location.symbol)),
    }
}

fn plain_call(call: &Call<'_>, imports: &mut Imports) -> Code {
    let (container, symbol) = (&call.location.container, dotted(&call.location.symbol)?);
    let member = symbol.rsplit('.').next().unwrap_or_default();
    match &call.args[..] {
        [receiver] if call.calling.is_property => return Ok(format!("{receiver}.{member}")),
        [receiver, rest @ ..] if call.has_receiver => {
            return Ok(format!("{receiver}.{member}({})", rest.join(", ")));
        }
        _ => {}
    }
    let file = call.folder.join(container);
    let source = if file.is_file() { specifier(imports.relative(&file)) } else { container.clone() };
    let alias = imports.alias(&source, container);
    imports.lines.insert(match container.as_str() {
        "Math" | "Number" | "JSON" | "String" | "globalThis" => format!("const {alias} = {container};"),
        _ => format!("const {alias} = exported(await import({}));", quoted(&source)),
    });
    let code = format!("{alias}.{symbol}({})", call.args.join(", "));
    Ok(if call.calling.is_constructor { format!("new {code}") } else { code })
}

/// Without a dot in front it would name a package.
fn specifier(path: String) -> String {
    if path.starts_with("../") { path } else { format!("./{path}") }
}

fn test(test: &Test) -> String {
    let guard = test.guard.iter().map(|guard| format!("if (!({guard})) return;"));
    let mut lines: Vec<String> = test.setup.iter().cloned().chain(guard).collect();
    lines.push(format!("expect({}, {}).toBe(true);", test.claim, quoted(&test.about)));
    if !test.rejects.is_empty() {
        let names = Vec::from_iter(test.rejects.iter().map(|name| quoted(name))).join(", ");
        let rethrow = format!("  throwUnless(error, [{names}]);");
        lines = enclosed("try {", &lines, "  ", &["} catch (error) {", &rethrow, "}"]);
    }
    format!("test({}, async () => {{\n  {}\n}});", quoted(&test.name), lines.join("\n  "))
}

fn file(_name: &str, imports: &Imports, helpers: &[&str], tests: &[String]) -> String {
    let head = "// Regression tests, from failures that mumt found.\nimport { createRequire } from \"node:module\";\n\
         import { beforeEach, expect, test } from \"vitest\";";
    let modules = Vec::from_iter(imports.lines.iter().map(String::as_str)).join("\n");
    let parts =
        [head, &modules].into_iter().chain(tests.iter().map(String::as_str)).chain(helpers.iter().copied());
    let equality = super::launch::EQUALITY;
    let equality = format!("// How mumt compares two values.\nconst PARTS = {{\n{equality}}};\n\n{LOADER}");
    let equality = helpers.iter().any(|helper| helper.contains("part(")).then_some(&*equality);
    Vec::from_iter(parts.chain(equality)).join("\n\n") + "\n"
}

const LOADER: &str = "const loadedParts = {};
function part(name) {
  if (!(name in PARTS)) return createRequire(import.meta.url)(name);
  if (!(name in loadedParts)) PARTS[name]((loadedParts[name] = {}), part);
  return loadedParts[name].exports;
}

let running;
beforeEach((context) => void (running = context));";
