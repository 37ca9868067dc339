//! TypeScript files, each parsed when it is first needed.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use crate::source::{Source, children};

const MOST_FILES: usize = 1000;
const MOST_BYTES: usize = 16 << 20;

/// A node, with its file.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub source: &'a Source,
    pub node: Node<'a>,
}

impl<'a> Syntax<'a> {
    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn text(self) -> &'a str {
        self.source.of(self.node)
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
        children(self.node).into_iter().map(|node| Self { node, ..self }).collect()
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

    pub fn is_class(self) -> bool {
        matches!(self.kind(), "class_declaration" | "abstract_class_declaration" | "class")
    }

    pub fn is_private(self) -> bool {
        self.child("accessibility_modifier").is_some_and(|modifier| modifier.text() != "public")
    }
}

pub struct Files {
    /// These never move, so nodes of one file stay valid while others are read.
    slots: Vec<OnceCell<Option<Source>>>,
    places: RefCell<HashMap<PathBuf, usize>>,
    bytes: Cell<usize>,
}

impl Files {
    pub fn new() -> Self {
        let slots = (0..MOST_FILES).map(|_| OnceCell::new()).collect();
        Self { slots, places: RefCell::default(), bytes: Cell::new(0) }
    }

    /// The file's root. `None` if it cannot be read, or too much has been.
    pub fn read(&self, path: &Path) -> Option<Syntax<'_>> {
        let path = path.canonicalize().ok().filter(|path| path.is_file())?;
        let next = self.places.borrow().len();
        let place = *self.places.borrow_mut().entry(path.clone()).or_insert(next);
        let source = self.slots.get(place)?.get_or_init(|| {
            let source = (self.bytes.get() < MOST_BYTES).then(|| Source::read(&path).ok())??;
            self.bytes.set(self.bytes.get() + source.text.len());
            Some(source)
        });
        source.as_ref().map(|source| Syntax { source, node: source.root() })
    }

    /// The file that the string of a relative import names. It may have the compiled file's extension, or none.
    pub fn imported(&self, specifier: Syntax<'_>) -> Option<Syntax<'_>> {
        let written = Some(specifier.unquoted()).filter(|text| text.starts_with('.'))?;
        let (stem, extension) = match written.rsplit_once('.') {
            Some((stem, "js" | "jsx" | "ts" | "tsx")) => (stem, "ts"),
            Some((stem, "mjs" | "mts")) => (stem, "mts"),
            Some((stem, "cjs" | "cts")) => (stem, "cts"),
            _ => (written, "ts"),
        };
        let folder = specifier.source.path.parent()?;
        let endings = [
            &format!(".{extension}"),
            &format!(".d.{extension}"),
            ".tsx",
            ".d.ts",
            "/index.ts",
            "/index.d.ts",
        ];
        endings.into_iter().find_map(|ending| self.read(&folder.join(format!("{stem}{ending}"))))
    }
}
