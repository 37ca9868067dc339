//! How Rust is read and mutated.

use tree_sitter::Node;

use crate::languages::reading::regex;
use crate::languages::syntax::{Part, Switch, Syntax, descendants};
use crate::languages::tree::{children, is_comment};

pub const SYNTAX: Syntax = Syntax {
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    nodes: NODES,
    plays,
    class_name,
    routine_name,
    qualifiers,
    imported: Some(imported),
    complement: "!",
    opposite_members: OPPOSITE_MEMBERS,
    has_increments: false,
    whole_types: &["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"],
    real_types: &["f32", "f64"],
    constructors: &["new"],
    receiver: "self",
    switch: Some(Switch::Own(super::schemata::join)),
    keeps_state: |_, text| {
        regex!(r"(?m)(^|[^'\w])static\s+(mut\s|ref\s|\w+\s*:[^=]*(Atomic|Mutex|Lock|Cell|Lazy|Once))")
            .is_match(text)
    },
    is_public: |_, statement, _| {
        statement.trim_start().starts_with("pub const ") || statement.contains("\npub const ")
    },
    ..Syntax::LIKE_C
};

const NODES: &[(Part, &str)] = &[
    (Part::Routine, "function_item"),
    (Part::Class, "impl_item trait_item"),
    (Part::Module, "mod_item"),
    (Part::Import, "use_declaration"),
    (Part::Attribute, "attribute_item"),
    (Part::Macro, "macro_definition"),
    (Part::Type, "attribute_item inner_attribute_item type_arguments array_type"),
    (Part::Declaration, "parameter let_declaration"),
    (Part::Block, "block"),
    (Part::If, "if_expression"),
    (Part::Loop, "for_expression while_expression loop_expression"),
    (Part::Assignment, "compound_assignment_expr"),
    (Part::Binding, "let_condition let_chain"),
    (Part::Reader, "return_expression arguments"),
    (Part::Number, "integer_literal float_literal"),
    (Part::Truth, "boolean_literal"),
    (Part::Text, "string_literal raw_string_literal"),
    (Part::Quoted, "string_literal"),
];

const OPPOSITE_MEMBERS: &[[&str; 2]] = &[
    ["min", "max"],
    ["MIN", "MAX"],
    ["Less", "Greater"],
    ["any", "all"],
    ["first", "last"],
    ["floor", "ceil"],
    ["is_some", "is_none"],
    ["is_ok", "is_err"],
    ["starts_with", "ends_with"],
    ["checked_add", "checked_sub"],
    ["saturating_add", "saturating_sub"],
    ["wrapping_add", "wrapping_sub"],
];

fn plays(node: Node<'_>, text: &str, part: Part) -> Option<bool> {
    match part {
        Part::Statement => Some(is_statement(node)),
        Part::Inert => Some(is_inert(node, text)),
        Part::Implicit => Some(node.kind() == "function_item" && trait_of(node).is_some()),
        Part::Remark => Some(is_remark(node, text)),
        _ => None,
    }
}

/// Also a block's value, and the bare result of an arm or a closure.
pub fn is_statement(node: Node<'_>) -> bool {
    let (Some(parent), kind) = (node.parent(), node.kind()) else { return false };
    let is_field = |name: &str| parent.child_by_field_name(name) == Some(node) && kind != "block";
    match parent.kind() {
        "block" => {
            let is_declaration =
                kind.ends_with("_item") || (kind.ends_with("_declaration") && kind != "let_declaration");
            node.is_named()
                && !is_comment(node)
                && !is_declaration
                && !["label", "macro_definition", "empty_statement"].contains(&kind)
        }
        "match_arm" => is_field("value"),
        "closure_expression" => is_field("body"),
        _ => false,
    }
}

/// Whether the compiler works its value out.
pub fn is_constant_context(node: Node<'_>) -> bool {
    let is_length = || node.parent().is_some_and(|array| array.child_by_field_name("length") == Some(node));
    let is_discriminant = || node.kind() == "enum_variant" && node.child_by_field_name("value").is_some();
    matches!(node.kind(), "const_item" | "static_item" | "const_block" | "array_type")
        || (node.kind() == "block" && node.parent().is_some_and(|own| own.kind() == "type_arguments"))
        || is_discriminant()
        || is_length()
}

/// Those before a node, the nearest first.
pub fn attributes_of(node: Node<'_>) -> Vec<Node<'_>> {
    let above = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
    above.filter(|own| !is_comment(*own)).take_while(|own| own.kind() == "attribute_item").collect()
}

pub fn is_test(node: Node<'_>, text: &str) -> bool {
    let marks_test = regex!(r"^#\[\s*((\w+::)*(test|bench)\b|cfg\(\s*(all\(\s*)?(doc)?test\b)");
    let is_item = node.kind().ends_with("_item")
        || ["use_declaration", "macro_invocation", "macro_definition"].contains(&node.kind());
    is_item && attributes_of(node).iter().any(|own| marks_test.is_match(&text[own.byte_range()]))
}

pub fn is_inert(node: Node<'_>, text: &str) -> bool {
    let is_note = regex!(concat!(
        r"^#!?\[\s*(cfg_attr\([^,]*,\s*)?(allow|warn|deny|forbid|expect|doc|inline|cold|must_use|deprecated|track_caller",
        r"|rustfmt|clippy|(\w+::)*test|cfg\(\s*(all\(\s*)?(doc)?test)\b"
    ));
    match node.kind() {
        "attribute_item" | "inner_attribute_item" => is_note.is_match(&text[node.byte_range()]),
        _ => is_test(node, text),
    }
}

/// A message for a panic or a log.
fn is_remark(node: Node<'_>, text: &str) -> bool {
    let field = |owner: Node<'_>, name: &str| {
        owner.child_by_field_name(name).map_or("", |own| &text[own.byte_range()])
    };
    match node.kind() {
        "macro_invocation" => {
            regex!(r"\b(panic|unreachable|todo|unimplemented|(debug_)?assert\w*|e?print(ln)?|trace|debug|info|warn|error)$")
                .is_match(field(node, "macro"))
        }
        "arguments" => node.parent().is_some_and(|call| field(call, "function").ends_with(".expect")),
        _ => false,
    }
}

fn class_name(class: Node<'_>) -> Option<Node<'_>> {
    let written = class.child_by_field_name("name").or(class.child_by_field_name("type"));
    let inner = |own: &Node<'_>| own.kind() != "type_identifier";
    std::iter::successors(written, |own| {
        Some(*own)
            .filter(inner)
            .and_then(|own| own.child_by_field_name("type").or(own.child_by_field_name("name")))
    })
    .last()
}

fn trait_of(member: Node<'_>) -> Option<Node<'_>> {
    member.parent()?.parent()?.child_by_field_name("trait")
}

fn routine_name(routine: Node<'_>, text: &str) -> Option<&'static str> {
    (text[trait_of(routine)?.byte_range()].rsplit("::").next() == Some("Display")).then_some("to_string")
}

/// Its attributes, and the heads of the blocks and modules around it.
fn qualifiers<'t>(node: Node<'t>, text: &str) -> Vec<Node<'t>> {
    let own_and_outer = std::iter::successors(Some(node), Node::parent);
    let heads = |own: Node<'t>| {
        let fields = if own == node { &[][..] } else { &["trait", "type", "name"] };
        attributes_of(own)
            .into_iter()
            .chain(fields.iter().filter_map(move |name| own.child_by_field_name(name)))
    };
    own_and_outer.flat_map(heads).filter(|own| !is_inert(*own, text)).collect()
}

/// A glob binds no name that could be followed.
fn imported(import: Node<'_>, text: &str) -> Vec<(String, String)> {
    let of = |node: Node<'_>| String::from_iter(text[node.byte_range()].split_whitespace());
    let visibility = import.child(0).map(of).unwrap_or_default();
    let is_leaf = |node: &Node<'_>| {
        let is_listed = node.parent().is_some_and(|parent| parent.kind() == "use_list" || parent == import);
        is_listed && !["use_list", "scoped_use_list", "visibility_modifier"].contains(&node.kind())
    };
    let binding = |leaf: Node<'_>| {
        let outer =
            std::iter::successors(leaf.parent(), Node::parent).filter(|own| own.kind() == "scoped_use_list");
        let starts = outer.filter_map(|own| own.child_by_field_name("path"));
        let path = starts.fold(of(leaf), |rest, start| format!("{}::{rest}", of(start)));
        let alias = leaf.child_by_field_name("alias").map(of);
        let last = path.rsplit("::").find(|word| *word != "self").unwrap_or_default();
        (alias.unwrap_or_else(|| last.replace('*', "")), format!("{visibility} {path}"))
    };
    children(import).into_iter().flat_map(descendants).filter(is_leaf).map(binding).collect()
}
