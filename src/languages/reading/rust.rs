//! How Rust's examples are read.

use super::code::{Code, Lowering};
use super::{File, Reading, Syntax, regex};
use crate::lang::ast::BinaryOp;
use crate::lang::{Kind, Value, parse};

pub static RUST: Reading = Reading {
    module_noun: "a crate",
    example: |text| {
        read(&format!("fn example() {{\n{}\n}}", regex!(r"(?m)^\s*#( |$)").replace_all(text, "")))
    },
    function: read,
    fences: &["rust", "rs", "no_run", "ignore", "edition2018", "edition2021", "edition2024"],
    constant: |path| (path == ["None"]).then_some(Value::None),
    searches: &[
        "starts_with",
        "ends_with",
        "strip_prefix",
        "strip_suffix",
        "split",
        "split_once",
        "rsplit_once",
        "find",
        "contains",
        "eq_ignore_ascii_case",
    ],
    ..Reading::PLAIN
};

/// The methods and functions that give their one argument in another form.
const CONVERSIONS: &str = "unwrap expect to_string to_owned into clone to_vec iter into_iter as_str as_ref as_slice cloned copied \
    Some Box.new String.from Vec.from PathBuf.from Path.new";

/// A macro's arguments are only tokens to the parser, so it is read as the call or the list that it looks like.
fn read(text: &str) -> Code {
    let plain = regex!(r"\bvec!\[|(\w)!\(").replace_all(text, |found: &regex::Captures<'_>| {
        found.get(1).map_or("[".into(), |end| format!("{}(", end.as_str()))
    });
    Lowering::by(rule).of(File::parse(plain, tree_sitter_rust::LANGUAGE.into()).root())
}

fn rule(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let member = |owner: &str, name: &str| {
        Some(Code::Member(lower.field(syntax, owner)?.into(), syntax.field(name)?.text().into()))
    };
    Some(match syntax.kind() {
        "integer_literal" | "float_literal" => literal(
            &regex!(r"([iu]\d+|[iu]size|(?<end>^[\d._]+)f\d+)$")
                .replace(syntax.text(), "$end")
                .replace('_', ""),
        )?,
        "string_literal" | "char_literal" => {
            let wide = regex!(r"\\u\{(\w+)\}")
                .replace_all(syntax.text(), |found: &regex::Captures<'_>| format!("\\U{:0>8}", &found[1]));
            literal(&regex!(r"\\\n\s*").replace_all(&wide, "").replace('\n', "\\n"))?
        }
        "raw_string_literal" => Code::text(syntax.child("string_content")?.text()),
        "boolean_literal" => Code::Literal(Value::Bool(syntax.text() == "true")),
        "identifier" | "type_identifier" | "self" => Code::Name(syntax.text().into()),
        "scoped_identifier" | "scoped_type_identifier" => member("path", "name")?,
        "field_expression" => member("value", "field")?,
        "generic_type" => lower.field(syntax, "type")?,
        "generic_function" => lower.field(syntax, "function")?,
        "reference_expression" | "type_cast_expression" => lower.field(syntax, "value")?,
        "array_expression" if syntax.field("length").is_some() => return None,
        "array_expression" | "tuple_expression" | "tuple_pattern" | "range_expression" => {
            Code::List(lower.children(syntax))
        }
        "unary_expression" if syntax.has("-") => Code::Negated(lower.first(syntax)?.into()),
        "parenthesized_expression" | "try_expression" | "expression_statement" => lower.first(syntax)?,
        "binary_expression" if syntax.has("==") || syntax.has("!=") => {
            Code::Comparison(lower.children(syntax))
        }
        // Whole numbers divide without a fraction.
        "binary_expression" => {
            lower.arithmetic(syntax).filter(|own| !matches!(own, Code::Binary(BinaryOp::Div, _)))?
        }
        "match_pattern" | "or_pattern" => Code::Comparison(lower.children(syntax)),
        "let_declaration" => Code::Assign(lower.fields(syntax, ["pattern", "value"])?),
        "for_expression" => Code::Loop(lower.fields(syntax, ["pattern", "value", "body"])?),
        "call_expression" => call(lower, syntax)?,
        "use_declaration" | "attribute_item" => Code::Other(Vec::new()),
        _ => return None,
    })
}

/// Relations spell these as Rust does.
fn literal(text: &str) -> Option<Code> {
    if let Kind::Literal(value) = parse(text).ok()?.kind { Some(Code::Literal(value)) } else { None }
}

fn call(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let (function, callee) = (syntax.field("function")?, lower.field(syntax, "function")?);
    let args = lower.children(syntax.field("arguments")?);
    let is_conversion = |name: &str| CONVERSIONS.split_whitespace().any(|own| own == name);
    let is_method = function.field("function").unwrap_or(function).kind() == "field_expression";
    Some(match (callee, &args[..]) {
        (Code::Member(owner, name), _) if is_method && ["is_err", "unwrap_err"].contains(&&*name) => {
            Code::Failing(owner)
        }
        (Code::Member(owner, name), _) if is_method && is_conversion(&name) => *owner,
        (Code::Member(owner, name), []) if name == "as_bytes" => {
            Code::Literal(Value::Bytes(owner.constant()?.as_text()?.as_bytes().into()))
        }
        (Code::Member(text, name), []) if name == "parse" => {
            let declared = || syntax.ancestors().find(|own| own.kind() == "let_declaration")?.field("type");
            let wanted = function.children_of("type_arguments").first().copied().or_else(declared)?;
            Code::Call(Code::Member(lower.of(wanted).into(), "from_str".into()).into(), vec![*text])
        }
        (callee, [only]) if callee.path().is_some_and(|path| is_conversion(&path.join("."))) => only.clone(),
        (callee, _) => Code::Call(callee.into(), args),
    })
}
