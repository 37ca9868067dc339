//! How Python is read and mutated.

use crate::languages::reading::regex;
use crate::languages::syntax::{Part, Syntax, Topic};

pub const SYNTAX: Syntax = Syntax {
    grammar: |_| tree_sitter_python::LANGUAGE.into(),
    nodes: NODES,
    truths: ["False", "True"],
    not: "not ",
    empty_statement: "pass",
    failure: "raise SystemError",
    has_increments: false,
    has_not_in: true,
    is_typed: false,
    declaring_words: &["yield", "global ", "nonlocal "],
    constructors: &["__init__", "__new__", "__post_init__"],
    receiver: "self",
    implicit_methods: Some("__"),
    testing: Some(&super::testing::TESTING),
    topics: &[
        (Topic::Functions, r"\bcallable\("),
        (Topic::Absence, r"\b(?:is (?:not )?)?None\b|\bor\b"),
        (Topic::Floats, r"//?|\bfloat\(|\bmath\.\w+"),
        (Topic::Zones, r"(?i)utc|\b(?:localtime|gmtime|mktime|timegm|astimezone|fromtimestamp|timestamp)\b"),
    ],
    record_reads: &[r#"(?<record>\w+)(?:\[|\.get\()(?:["'](?<fields>\w+)["']|(?<key>\w+))"#],
    is_public: |name, _, file| {
        let listed = regex!(r"(?ms)^__all__\b[^=]*=\s*[\[(].*?[\])]").find(file).map(|list| list.as_str());
        !name.starts_with('_') && listed.is_none_or(|list| list.split(['"', '\'']).any(|own| own == name))
    },
    ..Syntax::LIKE_C
};

const NODES: &[(Part, &str)] = &[
    (Part::Routine, "function_definition"),
    (Part::Class, "class_definition"),
    (Part::Import, "import_statement import_from_statement future_import_statement"),
    (Part::Decorated, "decorated_definition"),
    (Part::Remark, "raise_statement assert_statement type"),
    (Part::Declaration, "typed_parameter typed_default_parameter"),
    (Part::Block, "block"),
    (Part::Scope, "global_statement nonlocal_statement"),
    (Part::Jump, "raise_statement"),
    (Part::Elif, "elif_clause"),
    (Part::Binary, "binary_operator comparison_operator boolean_operator"),
    (Part::Unary, "unary_operator"),
    (Part::Not, "not_operator"),
    (Part::Assignment, "augmented_assignment"),
    (Part::Subscript, "subscript"),
    (Part::Reader, "return_statement argument_list"),
    (Part::Number, "integer float"),
    (Part::Null, "none"),
    (Part::Text, "string concatenated_string"),
    (Part::Quoted, "string"),
    (Part::Docstring, "string"),
    (Part::Call, "call"),
    (Part::Keyword, "keyword_argument"),
    (Part::Spread, "list_splat dictionary_splat"),
    (Part::List, "list tuple"),
    (Part::Binding, "assignment"),
    (Part::Await, "await"),
    (Part::Deletion, "delete_statement"),
    (Part::Assertion, "assert_statement"),
];
