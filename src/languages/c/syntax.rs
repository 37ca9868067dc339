//! How C is read and mutated.

use crate::languages::syntax::{Hook, Part, Switch, Syntax};

pub const SYNTAX: Syntax = Syntax {
    nodes: NODES,
    truths: ["0", "1"],
    failure: "__builtin_trap()",
    header: Some("h"),
    marker: Some(Hook { name: "mumt_hit", prelude: "void mumt_hit(int);\n#line 1\n" }),
    switch: Some(Switch::Copies(Hook { name: "mumt_mutant", prelude: "extern int mumt_mutant;\n" })),
    needs_prototypes: true,
    ..Syntax::LIKE_C
};

const NODES: &[(Part, &str)] = &[
    (Part::Routine, "function_definition"),
    (Part::Declaration, "declaration parameter_declaration"),
    (Part::Declarator, "init_declarator"),
    (Part::Block, "compound_statement"),
    (Part::Statement, "declaration"),
    (Part::Case, "case_statement"),
    (Part::Assignment, "assignment_expression"),
    (Part::Reader, "return_statement argument_list"),
    (Part::Number, "number_literal"),
    (Part::Null, "null"),
    (Part::Text, "string_literal concatenated_string"),
    (Part::Quoted, "string_literal"),
];
