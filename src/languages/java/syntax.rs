//! How Java is read and mutated.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use tree_sitter::Node;

use crate::languages::syntax::{Hook, Part, Switch, Syntax, descendants};
use crate::languages::tree::children;

pub const SYNTAX: Syntax = Syntax {
    grammar: |_| tree_sitter_java::LANGUAGE.into(),
    nodes: NODES,
    shifts: &["<<", ">>", ">>>"],
    marker: Some(Hook { name: "mumt.Probe.hit", prelude: "" }),
    switch: Some(Switch::Copies(Hook { name: "mumt.Probe.mutant", prelude: "" })),
    keeps_state,
    files_named: Some(classes_named),
    ..Syntax::LIKE_C
};

const NODES: &[(Part, &str)] = &[
    (Part::Routine, "method_declaration"),
    (Part::Class, "class_declaration record_declaration"),
    (Part::Import, "import_declaration"),
    (Part::Remark, "throw_statement assert_statement switch_label"),
    (Part::Declaration, "local_variable_declaration field_declaration constant_declaration"),
    (Part::Declaration, "formal_parameter enhanced_for_statement"),
    (Part::Declarator, "variable_declarator"),
    (Part::Block, "block constructor_body"),
    (Part::Statement, "local_variable_declaration"),
    (Part::Case, "switch_block_statement_group"),
    (Part::Assignment, "assignment_expression"),
    (Part::Reader, "return_statement argument_list ternary_expression"),
    (Part::Number, "decimal_integer_literal decimal_floating_point_literal"),
    (Part::Null, "null_literal"),
    (Part::Text, "string_literal"),
    (Part::Quoted, "string_literal"),
];

/// Whether a class has a static block, or a field that is more than a plain constant.
fn keeps_state(root: Node<'_>, text: &str) -> bool {
    let is_constant =
        |field: &str| field.contains("final ") && field.contains('=') && !field.contains(['(', '[']);
    descendants(root).into_iter().any(|node| match node.kind() {
        "static_initializer" => true,
        "field_declaration" => !is_constant(&text[node.byte_range()]),
        _ => false,
    })
}

/// The files of the classes that `nodes` name, found as the compiler would find them.
fn classes_named(path: &Path, text: &str, nodes: &[Node<'_>]) -> Vec<PathBuf> {
    let is_name = |node: &Node<'_>| node.kind().ends_with("identifier") || node.kind() == "field_access";
    let as_path = |name: Node<'_>| PathBuf::from(text[name.byte_range()].replace('.', "/"));
    let declared = |kind: &'static str| {
        let declarations = nodes.iter().filter(move |node| node.kind() == kind);
        declarations.filter_map(|declaration| children(*declaration).into_iter().find(is_name)).map(as_path)
    };
    let own = path.with_file_name("");
    let package = declared("package_declaration").next().filter(|package| own.ends_with(package));
    let root = own.ancestors().nth(package.map_or(0, |package| package.iter().count())).unwrap_or(&own);
    // `import a.b.*` makes the classes of a folder known by their own names.
    let imported =
        declared("import_declaration").map(|name| root.join(name)).filter(|folder| folder.is_dir());
    let folders: Vec<PathBuf> = [own.clone(), root.into()].into_iter().chain(imported).collect();
    let names: IndexSet<PathBuf> = nodes.iter().copied().filter(is_name).map(as_path).collect();
    let files = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    files.map(|file| file.with_extension("java")).collect()
}
