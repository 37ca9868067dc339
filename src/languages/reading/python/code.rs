//! Python's syntax as `Code`.

use crate::lang::{Kind, Value, parse};
use crate::languages::reading::code::{Code, Lowering};
use crate::languages::reading::{File, Syntax, regex};

pub fn read(text: &str) -> Code {
    // A method's source is indented.
    let head = if text.starts_with([' ', '\t']) { "if 1:\n" } else { "" };
    Lowering::by(rule).of(File::parse(format!("{head}{text}"), tree_sitter_python::LANGUAGE.into()).root())
}

fn rule(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    Some(match syntax.kind() {
        // Relations spell these as Python does.
        "integer" | "float" | "string" | "true" | "false" | "none" => match parse(syntax.text()).ok()?.kind {
            Kind::Literal(value) => Code::Literal(value),
            _ => return None,
        },
        "concatenated_string" => {
            let parts = lower.children(syntax).into_iter();
            parts.reduce(|left, right| Code::Binary(crate::lang::ast::BinaryOp::Add, [left, right].into()))?
        }
        "identifier" => Code::Name(syntax.text().into()),
        "attribute" => {
            Code::Member(lower.field(syntax, "object")?.into(), syntax.field("attribute")?.text().into())
        }
        "subscript" => Code::Index(lower.fields(syntax, ["value", "subscript"])?),
        "list" | "tuple" | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern" => {
            Code::List(lower.children(syntax))
        }
        "set" => Code::Set(lower.children(syntax)),
        "dictionary" => Code::Record(lower.children(syntax)),
        "pair" => Code::Pair(lower.fields(syntax, ["key", "value"])?),
        "keyword_argument" => Code::Pair([Code::text(syntax.name()?), lower.field(syntax, "value")?].into()),
        "list_splat" | "dictionary_splat" => Code::Spread(lower.first(syntax)?.into()),
        "parenthesized_expression" | "await" => lower.first(syntax)?,
        "expression_statement" | "module" if syntax.children().len() == 1 => lower.first(syntax)?,
        "unary_operator" => lower.signed(syntax)?,
        "binary_operator" => lower.arithmetic(syntax)?,
        "comparison_operator" | "case_pattern" | "union_pattern" => Code::Comparison(lower.children(syntax)),
        "call" => call(lower, syntax)?,
        "lambda" => function(lower, syntax)?,
        "function_definition" => Code::assign(syntax.name()?, function(lower, syntax)?),
        "class_definition" => Code::assign(syntax.name()?, Code::Other(Vec::new())),
        // A decorator's words say nothing of the function's inputs.
        "decorated_definition" => lower.field(syntax, "definition")?,
        "assignment" => Code::Assign(lower.fields(syntax, ["left", "right"])?),
        "augmented_assignment" => {
            Code::Assign([lower.field(syntax, "left")?, lower.arithmetic(syntax)?].into())
        }
        "import_statement" | "import_from_statement" => imports(syntax),
        "for_statement" => Code::Loop(lower.fields(syntax, ["left", "right", "body"])?),
        "list_comprehension" | "generator_expression" => {
            let [body, clause] = syntax.children()[..] else { return None };
            Code::Loop([lower.field(clause, "left")?, lower.field(clause, "right")?, lower.of(body)].into())
        }
        "try_statement" if syntax.child("except_clause").is_some() => failing(lower, syntax),
        "with_statement" if regex!("[Rr]aises").is_match(syntax.child("with_clause")?.text()) => {
            failing(lower, syntax)
        }
        _ => return None,
    })
}

fn failing(lower: Lowering, block: Syntax<'_>) -> Code {
    Code::Failing(Code::Other(lower.children(block)).into())
}

fn function(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let name = |param: Syntax<'_>| {
        param.descendants().find(|part| part.kind() == "identifier").map(|name| name.text().into())
    };
    let params = syntax.children_of("parameters").into_iter().filter_map(name).collect();
    Some(Code::Function(params, lower.field(syntax, "body")?.into()))
}

fn call(lower: Lowering, syntax: Syntax<'_>) -> Option<Code> {
    let (callee, list) = (syntax.field("function")?, syntax.field("arguments")?);
    let mut args = if list.kind() == "argument_list" { lower.children(list) } else { vec![lower.of(list)] };
    let first = args.first().cloned();
    if regex!(r"^re\.(compile|(full)?match|search|subn?|split|find(all|iter))$").is_match(callee.text()) {
        let flags = if regex!(r"\bre\.(X|VERBOSE)\b").is_match(list.text()) { "(?x)" } else { "" };
        args[..first.iter().len()]
            .fill(Code::Pattern([Code::text(flags)].into_iter().chain(first).collect()));
        return Some(Code::Other(args));
    }
    // These call their first argument, with so many values.
    let count = match callee.text() {
        "map" | "filter" => 1,
        "reduce" => 2,
        _ => return Some(Code::call(syntax, lower.of(callee), args)),
    };
    args.extend(first.map(|function| Code::Call(function.into(), vec![Code::Other(Vec::new()); count])));
    Some(Code::Other(args))
}

fn imports(statement: Syntax<'_>) -> Code {
    let from = statement.field("module_name");
    let binding = |imported: Syntax<'_>| {
        let name = imported.name().unwrap_or(imported.text());
        let alias = imported.field("alias").map(Syntax::text);
        match from {
            Some(module) => Code::assign(
                alias.unwrap_or(name),
                Code::Member(Code::Import(module.text().into()).into(), name.into()),
            ),
            None => {
                let module = if alias.is_some() { name } else { name.split('.').next().unwrap_or(name) };
                Code::assign(alias.unwrap_or(module), Code::Import(module.into()))
            }
        }
    };
    Code::Other(statement.children().into_iter().skip(from.iter().len()).map(binding).collect())
}

/// The values of a list of literals, such as `'a', 'b'`.
pub fn literals(text: &str) -> Option<Vec<Value>> {
    Some(read(&format!("[{text}]")).constant()?.as_list()?.to_vec())
}
