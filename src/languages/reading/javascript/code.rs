//! The syntax of JavaScript and TypeScript as `Code`.

use num_bigint::BigInt;

use crate::lang::json::SAFE_INTEGER;
use crate::lang::{Kind, Value};
use crate::languages::reading::code::{Code, Lowering};
use crate::languages::reading::{File, Syntax, regex};

pub const LOWERING: Lowering = Lowering::by(rule);

/// Examples may have types, and TypeScript's grammar reads JavaScript too.
pub fn parse(text: &str) -> File {
    File::parse(text, tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into())
}

/// The source of a method is valid only inside an object.
pub fn parse_function(source: &str) -> File {
    let is_expression = regex!(r"^(async\s*)?(function\b|\(|[\w$]+\s*=>)|^class\b").is_match(source);
    parse(&if is_expression { format!("({source})") } else { format!("({{{source}}})") })
}

/// The function that has the parameters: of a class, its constructor.
pub fn definition(within: Syntax<'_>) -> Option<Syntax<'_>> {
    let has_params = |part: &Syntax<'_>| part.field("parameters").or(part.field("parameter")).is_some();
    let found = within.descendants().find(|part| part.is_class() || has_params(part))?;
    let mut members = found.children_of("body").into_iter();
    if found.is_class() { members.find(|member| member.name() == Some("constructor")) } else { Some(found) }
}

/// Each parameter's pattern, and its default.
pub fn params(function: Syntax<'_>) -> Vec<(Syntax<'_>, Option<Syntax<'_>>)> {
    let listed = function.children_of("parameters").into_iter();
    let listed = listed.filter_map(|param| Some((param.field("pattern")?, param.field("value"))));
    function.field("parameter").map(|only| (only, None)).into_iter().chain(listed).collect()
}

pub fn literal(syntax: Syntax<'_>) -> Option<Value> {
    LOWERING.of(syntax).constant()
}

/// A whole number is an integer, however it is written.
pub fn number(x: f64) -> Value {
    if x.fract() == 0.0 && x.abs() <= SAFE_INTEGER as f64 { Value::Int(x as i64) } else { Value::Float(x) }
}

fn rule(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let text = syntax.text();
    Some(match syntax.kind() {
        "number" => {
            Code::Literal(match (text.strip_suffix('n'), crate::lang::parse(text).map(|expr| expr.kind)) {
                (Some(digits), _) => digits.parse::<BigInt>().ok()?.into(),
                (None, Ok(Kind::Literal(value))) => number(value.as_f64()?),
                _ => return None,
            })
        }
        "string" | "template_string" => Code::text(&unescaped(syntax)?),
        "true" | "false" => Code::Literal(Value::Bool(text == "true")),
        "null" => Code::Literal(Value::None),
        "regex" => Code::Pattern(vec![Code::text(syntax.field("pattern")?.text())]),
        "identifier" | "this" => Code::Name(text.into()),
        "property_identifier" => Code::text(text),
        "member_expression" => {
            Code::Member(lower.field(syntax, "object")?.into(), syntax.field("property")?.text().into())
        }
        "subscript_expression" => Code::Index(lower.fields(syntax, ["object", "index"])?),
        "array" | "array_pattern" => Code::List(lower.children(syntax)),
        "object" | "object_pattern" => Code::Record(lower.children(syntax)),
        "pair" | "pair_pattern" => {
            let key = syntax.field("key")?;
            let key = if key.kind() == "number" { Code::text(key.text()) } else { lower.of(key) };
            Code::Pair([key, lower.field(syntax, "value")?].into())
        }
        "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            Code::Pair([Code::text(text), Code::Name(text.into())].into())
        }
        "spread_element" => Code::Spread(lower.first(syntax)?.into()),
        "parenthesized_expression"
        | "await_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "expression_statement" => lower.first(syntax)?,
        "program" if syntax.children().len() == 1 => lower.first(syntax)?,
        // Compilers write a call of an import as `(0, a.b)(x)`.
        "sequence_expression" if text.starts_with("0,") => lower.children(syntax).pop()?,
        "unary_expression" => lower.signed(syntax)?,
        "binary_expression" => match syntax.field("operator")?.text() {
            "==" | "!=" | "===" | "!==" | "in" => comparison(lower, syntax.children()),
            _ => lower.arithmetic(syntax)?,
        },
        "switch_case" => {
            let statements = lower.children(syntax).into_iter().skip(1);
            Code::Other(
                [comparison(lower, vec![syntax.field("value")?])].into_iter().chain(statements).collect(),
            )
        }
        "call_expression" | "new_expression" => call(lower, syntax)?,
        "arrow_function" | "function_expression" | "generator_function" | "method_definition" => {
            function(lower, syntax)?
        }
        "function_declaration" => Code::assign(syntax.name()?, function(lower, syntax)?),
        "variable_declarator" => Code::Assign(lower.fields(syntax, ["name", "value"])?),
        "assignment_expression" => Code::Assign(lower.fields(syntax, ["left", "right"])?),
        "import_statement" => imports(syntax)?,
        "for_in_statement" if syntax.has("of") => {
            Code::Loop(lower.fields(syntax, ["left", "right", "body"])?)
        }
        _ => return None,
    })
}

/// `None` for a template with a substitution, or for half a surrogate pair.
fn unescaped(string: Syntax<'_>) -> Option<String> {
    let mut units: Vec<u16> = Vec::new();
    for part in string.children() {
        let escaped = match part.kind() {
            "string_fragment" => part.text(),
            "escape_sequence" => match &part.text()[1..] {
                "n" => "\n",
                "r" => "\r",
                "t" => "\t",
                "0" => "\0",
                "b" => "\x08",
                "f" => "\x0c",
                "v" => "\x0b",
                "\n" => "",
                code if code.starts_with(['u', 'x']) => {
                    let point = u32::from_str_radix(code[1..].trim_matches(['{', '}']), 16).ok()?;
                    match char::from_u32(point) {
                        Some(letter) => units.extend_from_slice(letter.encode_utf16(&mut [0; 2])),
                        None => units.push(point.try_into().ok()?),
                    }
                    continue;
                }
                itself => itself,
            },
            _ => return None,
        };
        units.extend(escaped.encode_utf16());
    }
    String::from_utf16(&units).ok()
}

/// The name of a type is no word that an input has.
fn comparison(lower: Lowering, sides: Vec<Syntax<'_>>) -> Code {
    let type_name =
        regex!(r#"^["'](string|number|object|function|undefined|boolean|symbol|bigint|\[object \w+\])["']$"#);
    Code::Comparison(
        sides
            .into_iter()
            .filter(|side| !type_name.is_match(side.text()))
            .map(|side| lower.of(side))
            .collect(),
    )
}

fn function(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let names = params(syntax).into_iter().map(|(pattern, _)| pattern.text().into()).collect();
    Some(Code::Function(names, lower.field(syntax, "body")?.into()))
}

fn call(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let written = syntax.field("function").or(syntax.field("constructor"))?;
    let args = syntax.field("arguments").map(|list| lower.children(list)).unwrap_or_default();
    let expects_failure = regex!(r"^(\w+\.)?(throws|rejects)$|^(?s)expect\(.*\)\.(toThrow|rejects)");
    Some(match (written.text(), lower.of(written), &args[..]) {
        ("require" | "import", _, [Code::Literal(module)]) => Code::Import(module.as_text()?.into()),
        ("RegExp", _, [source, ..]) => Code::Pattern(vec![source.clone()]),
        (text, callee, _) if expects_failure.is_match(text) => {
            Code::Failing(Code::Call(callee.into(), args).into())
        }
        (_, Code::Member(callee, method), [_, rest @ ..]) if method == "call" || method == "apply" => {
            Code::call(syntax, *callee, rest.to_vec())
        }
        (_, callee, _) => Code::call(syntax, callee, args),
    })
}

fn imports(statement: Syntax<'_>) -> Option<Code> {
    let module = Code::Import(statement.field("source")?.unquoted().into());
    let binding = |part: Syntax<'_>| match part.kind() {
        "import_specifier" => {
            let member = Code::Member(module.clone().into(), part.name()?.into());
            Some(Code::assign(part.field("alias").map(Syntax::text).or(part.name())?, member))
        }
        "import_clause" | "namespace_import" => {
            Some(Code::assign(part.child("identifier")?.text(), module.clone()))
        }
        _ => None,
    };
    Some(Code::Other(statement.descendants().filter_map(binding).collect()))
}
