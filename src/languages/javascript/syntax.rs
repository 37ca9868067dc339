//! How JavaScript and TypeScript are read and mutated.

use crate::languages::syntax::{Hook, Part, Syntax, Topic};

pub const SYNTAX: Syntax = Syntax {
    grammar: |path| match path.extension().and_then(|extension| extension.to_str()) {
        Some("ts" | "cts" | "mts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX.into(),
        _ => tree_sitter_javascript::LANGUAGE.into(),
    },
    nodes: NODES,
    shifts: &["<<", ">>", ">>>"],
    is_typed: false,
    constructors: &["constructor"],
    marker: Some(Hook { name: "mumt_hit", prelude: "" }),
    testing: Some(&super::testing::TESTING),
    topics: &[
        (Topic::Functions, r#"===?\s*["']function["']"#),
        (Topic::Absence, r"(?:[!=]==?\s*)?\b(?:null|undefined)\b|\?\?|\?\.|\|\||\bin\b|\.\.\.|\bhasOwn"),
        (
            Topic::Zones,
            r"UTC|\bnew Date\b|\bto(?:ISO|Locale\w*|Date|Time)String\b|\b[gs]et(?:FullYear|Month|Date|Day|Hours|Minutes)\b",
        ),
    ],
    record_reads: &[
        r"(?<record>[\w$]+)(?:\??\.(?:length\b|(?<fields>[\w$]+)(?<call>\()?)|\[(?<key>[\w$]+)\])",
        r"\{(?<fields>[^{}]*)\}\s*=\s*(?<record>[\w$]+)",
    ],
    is_public: |_, statement, _| {
        ["export ", "exports.", "module.exports."].iter().any(|start| statement.starts_with(start))
    },
    ..Syntax::LIKE_C
};

const NODES: &[(Part, &str)] = &[
    (Part::Routine, "*function_declaration function_expression arrow_function method_definition"),
    (Part::Arrow, "arrow_function"),
    (Part::Class, "class *class_declaration"),
    (Part::Import, "import_statement import_alias"),
    (Part::Type, "type_annotation type_predicate_annotation asserts_annotation"),
    (Part::Type, "type_arguments type_parameters implements_clause"),
    (Part::Type, "function_signature *method_signature index_signature"),
    // An enum becomes a table of constants.
    (Part::Type, "type_alias_declaration interface_declaration ambient_declaration enum_declaration"),
    (Part::Cast, "as_expression satisfies_expression"),
    (Part::Remark, "throw_statement"),
    (Part::Declaration, "required_parameter optional_parameter"),
    (Part::Block, "statement_block"),
    (Part::Statement, "lexical_declaration variable_declaration"),
    (Part::Loop, "for_in_statement"),
    (Part::Case, "switch_case switch_default"),
    (Part::Assignment, "augmented_assignment_expression"),
    (Part::Reader, "return_statement ternary_expression"),
    (Part::Super, "super"),
    (Part::Number, "number"),
    (Part::Null, "null non_null_expression"),
    (Part::Text, "string template_string"),
    (Part::Quoted, "string"),
    (Part::Docstring, "string"),
    (Part::Call, "call_expression new_expression"),
    (Part::Spread, "spread_element"),
    (Part::List, "array"),
    (Part::Binding, "variable_declarator"),
    (Part::Shorthand, "shorthand_property_identifier shorthand_property_identifier_pattern"),
    (Part::Await, "await_expression"),
    (Part::ExportList, "export_clause"),
];
