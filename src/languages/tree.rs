//! Trees as tree-sitter parses them.

use tree_sitter::{Language, Node, Parser, Tree};

pub fn parse(text: &str, grammar: &Language) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(grammar).expect("the grammar was built for this version of tree-sitter");
    parser.parse(text, None).expect("a parser with a grammar and no time limit gives a tree")
}

/// Every grammar ends the names of its comments so.
pub fn is_comment(node: Node<'_>) -> bool {
    node.kind().ends_with("comment")
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !is_comment(*child)).collect()
}
