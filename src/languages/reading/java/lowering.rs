//! From Java's syntax to the code that harvesting follows.

use crate::lang::ast::BinaryOp;
use crate::lang::{Kind, Value, decimal, parse};
use crate::languages::reading::code::{Code, Lowering};
use crate::languages::reading::{File, Syntax, regex};

const LISTS: [&str; 6] =
    ["Arrays.asList", "asList", "List.of", "Set.of", "Collections.singletonList", "Collections.emptyList"];

pub fn read(text: &str) -> Code {
    lower(File::parse(text, tree_sitter_java::LANGUAGE.into()).root())
}

pub fn lower(syntax: Syntax<'_>) -> Code {
    Lowering::by(rule).of(syntax)
}

/// Documentation shows a call with its result, as in `f(1) = 2`, which is no statement.
pub fn with_semicolons(text: &str) -> String {
    let shown = regex!(r"(?m)^(\s*(?:new )?[\w.]+\(.*?\));? *(?:$|(?:==?|=>|-+>|→|returns|gives) +(.*)$)");
    let ended = shown.replace_all(text, |found: &regex::Captures<'_>| {
        let goes_on = text[found.get_match().end()..].trim_start().starts_with(['.', ')', '{'])
            && found.get(2).is_none();
        let is_whole = found[1].matches('(').count() == found[1].matches(')').count();
        match goes_on || !is_whole {
            true => found[0].to_string(),
            false => format!("{}; // {}", &found[1], found.get(2).map_or("", |result| result.as_str())),
        }
    });
    regex!(r"(?m)^\s*(import|package) .*").replace_all(&ended, "").into()
}

fn rule(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let text = syntax.text();
    Some(match syntax.kind() {
        "decimal_integer_literal" | "hex_integer_literal" => {
            literal(&text.trim_end_matches(['l', 'L']).replace('_', ""))?
        }
        "decimal_floating_point_literal" => Code::Literal(Value::Float(
            text.trim_end_matches(['f', 'F', 'd', 'D']).replace('_', "").parse().ok()?,
        )),
        "string_literal" | "character_literal" => literal(text)?,
        "true" | "false" => Code::Literal(Value::Bool(text == "true")),
        "null_literal" => Code::Literal(Value::None),
        "identifier" | "type_identifier" => Code::Name(text.into()),
        "scoped_type_identifier" => {
            Code::Member(lower.first(syntax)?.into(), text.rsplit('.').next()?.into())
        }
        "field_access" => {
            Code::Member(lower.field(syntax, "object")?.into(), syntax.field("field")?.text().into())
        }
        "generic_type" | "parenthesized_expression" | "expression_statement" => lower.first(syntax)?,
        "cast_expression" | "array_creation_expression" => lower.field(syntax, "value")?,
        "array_initializer" => Code::List(lower.children(syntax)),
        "unary_expression" if syntax.has("-") => Code::Negated(lower.field(syntax, "operand")?.into()),
        "binary_expression" if syntax.has("==") || syntax.has("!=") => {
            Code::Comparison(lower.children(syntax))
        }
        // Whole numbers divide without a fraction.
        "binary_expression" => {
            lower.arithmetic(syntax).filter(|own| !matches!(own, Code::Binary(BinaryOp::Div, _)))?
        }
        "switch_label" => Code::Comparison(lower.children(syntax)),
        "variable_declarator" => Code::Assign(lower.fields(syntax, ["name", "value"])?),
        "assignment_expression" if syntax.has("=") => Code::Assign(lower.fields(syntax, ["left", "right"])?),
        "enhanced_for_statement" => Code::Loop(lower.fields(syntax, ["name", "value", "body"])?),
        // A test of an error catches it, or it would fail.
        "try_statement" if syntax.field("body")?.text().contains("fail(") => {
            Code::Failing(lower.first(syntax)?.into())
        }
        "method_invocation" | "object_creation_expression" => call(lower, syntax)?,
        _ => return None,
    })
}

/// Relations spell these as Java does.
fn literal(text: &str) -> Option<Code> {
    if let Kind::Literal(value) = parse(text).ok()?.kind { Some(Code::Literal(value)) } else { None }
}

fn call(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let (args, name) = (lower.children(syntax.field("arguments")?), syntax.name().unwrap_or_default());
    let callee = match (lower.field(syntax, "type"), lower.field(syntax, "object")) {
        (Some(class), _) => class,
        (_, Some(owner)) => Code::Member(owner.into(), name.into()),
        _ => Code::Name(name.into()),
    };
    let path = callee.path().unwrap_or_default().join(".");
    Some(match (callee, name) {
        _ if LISTS.contains(&&*path) => Code::List(args),
        _ if path == "Pattern.compile" => Code::Pattern(args.into_iter().take(1).collect()),
        _ if path == "BigDecimal" => {
            Code::Literal(decimal::parse(&args.first()?.constant()?.to_python_str())?.into())
        }
        (_, "assertThrows" | "assertThrowsExactly" | "assertThatThrownBy") => {
            Code::Failing(Code::Other(args).into())
        }
        (Code::Member(owner, _), "equals" | "equalsIgnoreCase") => {
            Code::Comparison([vec![*owner], args].concat())
        }
        (Code::Member(owner, _), "getBytes") if let Some(Value::Text(text)) = owner.constant() => {
            Code::Literal(Value::Bytes(text.as_bytes().into()))
        }
        (callee, _) => Code::call(syntax, callee, args),
    })
}
