//! How C is read and mutated.

use crate::languages::syntax::{Hook, Part, Syntax};

pub const SYNTAX: Syntax = Syntax {
    nodes: NODES,
    truths: ["0", "1"],
    failure: "__builtin_trap()",
    header: Some("h"),
    marker: Some(Hook { name: "mumt_hit", prelude: "void mumt_hit(int);\n#line 1\n" }),
    switch: Some(Hook { name: "mumt_mutant", prelude: "extern int mumt_mutant;\n" }),
    needs_prototypes: true,
    ..Syntax::LIKE_C
};

const NODES: &[(Part, &str)] = &[
    (Part::Routine, "function_definition"),
    (Part::Declaration, "declaration parameter_declaration"),
    (Part::Declarator, "init_declarator"),
    (Part::Block, "compound_statement"),
    (Part::Statement, "*_statement declaration"),
    (Part::ExpressionStatement, "expression_statement"),
    (Part::Return, "return_statement"),
    (Part::Jump, "break_statement continue_statement"),
    (Part::If, "if_statement"),
    (Part::Else, "else_clause"),
    (Part::Loop, "for_statement while_statement"),
    (Part::Case, "case_statement"),
    (Part::Binary, "binary_expression"),
    (Part::Unary, "unary_expression"),
    (Part::Increment, "update_expression"),
    (Part::Assignment, "assignment_expression"),
    (Part::Brackets, "parenthesized_expression"),
    (Part::Reader, "return_statement argument_list"),
    (Part::Name, "*identifier"),
    (Part::Variable, "identifier"),
    (Part::Number, "number_literal"),
    (Part::Truth, "true false"),
    (Part::Null, "null"),
    (Part::Text, "string_literal concatenated_string"),
    (Part::Quoted, "string_literal"),
];
