//! What a docstring says of parameters and errors, in Sphinx's, Google's or numpy's style.

use super::code::literals;
use crate::domain::{Type, TypeKind};
use crate::lang::ast::BinaryOp;
use crate::lang::{Expr, Kind, Value, parse};
use crate::languages::reading::regex;
use crate::languages::{Meaning, Names, Signatures};

pub fn complete(listing: &mut Signatures) {
    for signature in &mut listing.functions {
        let doc = signature.docs.join("\n\n");
        signature.raises = listed_errors(&doc, &listing.names);
        for param in signature.arguments() {
            let (written, text) = entry(&doc, &param.name);
            let is_unknown = param.kind.kind == TypeKind::Unknown;
            let documented = documented_type(&written, &listing.names);
            let unread = if documented.is_some() { "" } else { &written };
            if let Some(documented) = documented.filter(|_| is_unknown) {
                param.kind = documented;
            }
            // Choices and ranges often stand in place of the type.
            param.description = match choices(&written) {
                Some(values)
                    if matches!(
                        param.kind.present().kind,
                        TypeKind::Unknown | TypeKind::Text | TypeKind::Int
                    ) =>
                {
                    let default = Some(param.default.clone())
                        .filter(|own| *own != Value::None && !values.contains(own));
                    *param.kind.present() = Type::listing(TypeKind::OneOf, values.into_iter().chain(default));
                    text
                }
                _ => format!("{unread} {text}"),
            };
        }
    }
}

/// A parameter's type as it is written, and its description.
fn entry(doc: &str, name: &str) -> (String, String) {
    let field = regex!(r"^[:@](?:param|parameter|arg|keyword) (?:(?<type>[^:]+) )?(?<names>\w+):(?<text>.*)");
    let numpy = regex!(r"^(?<names>(?:\w+, )*\w+) :(?<type>.*)");
    let google = regex!(r"^(?:[-*] )?[`*]*(?<names>\w+)[`*]*(?: ?\((?<type>.*?)\))?(?::| --? )(?<text>.*)");
    let (lines, mut written, mut text) = (Vec::from_iter(doc.lines()), "", String::new());
    let indent = |line: &str| line.len() - line.trim_start().len();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.contains(name)) {
        if let Some(found) =
            regex!(r"^\s*[:@]type (\w+):(.*)").captures(line).filter(|found| found[1] == *name)
        {
            written = &line[found.get_match().end() - found[2].len()..];
        }
        // A field overrules what only looks like an entry.
        let styles = if text.is_empty() { &[field, numpy, google][..] } else { &[field][..] };
        let mut matches = styles.iter().filter_map(|style| style.captures(line.trim()));
        if let Some(found) = matches.find(|found| found["names"].split(", ").any(|own| own == name)) {
            let part = |name: &str| found.name(name).map_or("", |part| part.as_str());
            let below = lines[at + 1..].iter().take_while(|next| indent(next) > indent(line));
            let paragraph: Vec<&str> =
                [part("text")].into_iter().chain(below.copied()).map(str::trim).collect();
            text = paragraph.join(" ").trim().into();
            written = if written.is_empty() { part("type") } else { written };
        }
    }
    (written.trim().into(), text)
}

/// `{'a', 'b'}`, or `'a' or 'b'`.
fn choices(written: &str) -> Option<Vec<Value>> {
    if let Some(found) = regex!(r"^\{(.+?)\}").captures(written) {
        return literals(&found[1]);
    }
    let quoted = regex!(r#""[^"]+"|'[^']+'"#);
    let texts: Vec<&str> = quoted.find_iter(written).map(|text| text.as_str()).collect();
    let has_no_more = regex!(r"^(\W|or|optional)*$").is_match(&quoted.replace_all(written, ""));
    literals(&texts.join(", ")).filter(|_| has_no_more && texts.len() > 1)
}

/// Reads `list of strings, optional` as the hint `list[string]`.
fn documented_type(written: &str, names: &Names) -> Option<Type> {
    let plain = regex!(r":\w+:|[`~]|,? *\b(optional$|optional,|default\b).*").replace_all(written, "");
    let hint = |member: &str| {
        let words: Vec<&str> = member.split(" of ").map(str::trim).collect();
        let nested = words.join("[").replace("array-like", "list");
        let end = if words[0] == "tuple" && words.len() > 1 { ", ...]" } else { "]" };
        nested + &end.repeat(words.len() - 1)
    };
    let members: Vec<String> = regex!(",? or ").split(plain.trim()).map(hint).collect();
    let documented = hinted(&parse(&members.join(" | ")).ok()?, names);
    (!matches!(documented.kind, TypeKind::Unknown | TypeKind::Unsupported)).then_some(documented)
}

fn hinted(hint: &Expr, names: &Names) -> Type {
    let (head, args) = match &hint.kind {
        Kind::Binary(BinaryOp::BitOr, sides) => return union(sides.iter().map(|side| hinted(side, names))),
        Kind::Literal(Value::None) => return TypeKind::Optional.into(),
        Kind::Index(parts) => (&parts[0], &parts[1..]),
        Kind::Pick(parts) => (&parts[0], &parts[1..]),
        _ => (hint, &[][..]),
    };
    let (Kind::Name(name, _) | Kind::Field(_, name)) = &head.kind else {
        return TypeKind::Unsupported.into();
    };
    let parts = args.iter().map(|arg| hinted(arg, names));
    if let Some(Meaning::Listed(class)) =
        names.get(&head.to_string()).filter(|_| name.starts_with(char::is_uppercase))
    {
        return Type::named(TypeKind::Object, class);
    }
    let word = name.to_lowercase();
    let is_fixed = args.last().is_some_and(|last| !matches!(last.kind, Kind::Ellipsis));
    Type::from(match word.strip_suffix('s').unwrap_or(&word) {
        "optional" => return union(parts.chain([TypeKind::Optional.into()])),
        "union" => return union(parts),
        "literal" => return Type::listing(TypeKind::OneOf, args.iter().filter_map(Expr::constant)),
        "tuple" if is_fixed => return Type::holding(TypeKind::Tuple, parts),
        "list" | "tuple" | "set" | "frozenset" | "sequence" | "iterable" | "iterator" | "array_like" => {
            return Type::holding(TypeKind::List, parts.chain([Type::default()]).take(1));
        }
        "dict" | "dictionary" | "mapping" => {
            return Type::holding(
                TypeKind::Map,
                parts.chain([TypeKind::Text.into()]).take(args.len().clamp(1, 2)),
            );
        }
        "str" | "string" | "text" | "unicode" => TypeKind::Text,
        "int" | "integer" => TypeKind::Int,
        "float" | "number" | "numeric" | "real" | "double" => TypeKind::Float,
        "bool" | "boolean" => TypeKind::Bool,
        "byte" | "bytearray" => TypeKind::Bytes,
        "decimal" => TypeKind::Decimal,
        "date" => TypeKind::Date,
        "datetime" => TypeKind::Datetime,
        "timedelta" => TypeKind::Duration,
        "ndarray" => TypeKind::Array,
        "object" => TypeKind::Json,
        _ if name == "Any" => TypeKind::Json,
        _ if names.contains_key(name) => TypeKind::Unsupported,
        _ => TypeKind::Unknown,
    })
}

/// As for a hint, a float stands for the union, or else the first member that is supported. `None` is an empty `Optional`.
fn union(members: impl Iterator<Item = Type>) -> Type {
    let (optional, others): (Vec<Type>, Vec<Type>) =
        members.partition(|member| member.kind == TypeKind::Optional);
    let present = optional.iter().flat_map(|member| member.of.clone()).chain(others);
    let first =
        present.min_by_key(|member| (member.kind == TypeKind::Unsupported, member.kind != TypeKind::Float));
    if optional.is_empty() { first.unwrap_or_default() } else { Type::holding(TypeKind::Optional, first) }
}

/// Those of `:raises:` fields and of a section `Raises`.
fn listed_errors(doc: &str, names: &Names) -> Vec<String> {
    let fields = regex!(r"[:@](?:raises?|except|exception) ([^:\n]+):").captures_iter(doc);
    let mut written: Vec<String> =
        fields.flat_map(|field| field[1].split(',').map(String::from).collect::<Vec<_>>()).collect();
    for below in regex!(r"(?m)^\s*Raises:?\s*$").split(doc).skip(1) {
        let section = regex!(r"\n\s*\n\S.*(?::\n|\n-{3})").split(below).next().unwrap_or_default();
        let entries = regex!(r"(?m)^\s*(?:[-*] )?([\w.]*[A-Z]\w*[a-z]\w*)(?::|$)").captures_iter(section);
        written.extend(entries.map(|entry| entry[1].into()));
    }
    let error = |path: &String| {
        let path = path.trim_matches([' ', '`', '~']);
        let is_error =
            names.get(path).map_or(regex!(r"^[\w.]+(Error|Exception)$").is_match(path), |meaning| {
                *meaning == Meaning::Error
            });
        path.rsplit('.').next().filter(|_| is_error).map(String::from)
    };
    written.iter().filter_map(error).collect()
}
