//! Text as tree-sitter parses it.

use std::path::{Path, PathBuf};

use tree_sitter::{Node, Tree};

use crate::languages::tree;

pub struct File {
    /// Empty for text that is in no file.
    pub path: PathBuf,
    pub text: String,
    tree: Tree,
}

impl File {
    pub fn parse(text: impl Into<String>, grammar: tree_sitter::Language) -> Self {
        let text = text.into();
        Self { path: PathBuf::new(), tree: tree::parse(&text, &grammar), text }
    }

    pub fn at(self, path: &Path) -> Self {
        Self { path: path.into(), ..self }
    }

    pub fn root(&self) -> Syntax<'_> {
        Syntax { file: self, node: self.tree.root_node() }
    }
}

/// A node, with its file.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub file: &'a File,
    pub node: Node<'a>,
}

impl<'a> Syntax<'a> {
    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn text(self) -> &'a str {
        &self.file.text[self.node.byte_range()]
    }

    pub fn unquoted(self) -> &'a str {
        self.text().trim_matches(['"', '\''])
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    pub fn name(self) -> Option<&'a str> {
        self.field("name").map(Self::unquoted)
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| Self { node, ..self })
    }

    pub fn children(self) -> Vec<Self> {
        tree::children(self.node).into_iter().map(|node| Self { node, ..self }).collect()
    }

    /// The children of one of its fields.
    pub fn children_of(self, field: &str) -> Vec<Self> {
        self.field(field).map(Self::children).unwrap_or_default()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().into_iter().find(|child| child.kind() == kind)
    }

    /// Whether a keyword or a sign, such as `static` or `?`, is directly in it.
    pub fn has(self, token: &str) -> bool {
        self.node.children(&mut self.node.walk()).any(|child| !child.is_named() && child.kind() == token)
    }

    /// It and those around it, the nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |inner| inner.parent())
    }

    /// It and all below it, parents first.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            waiting.pop().inspect(|next| waiting.extend(next.children().into_iter().rev()))
        })
    }
}
